// What generated code tells the run time about a schema's entities.

import type { MessageCodec } from "../codec/message.ts";
import type { Answers, BodyCodec } from "../connection/protocol.ts";

/** A property, a method or a slot. */
export interface Member {
  /** Its name in the schema. */
  readonly name: string;
  /** Its name in TypeScript. */
  readonly key: string;
}

export interface Property extends Member {
  /** Makes the value with which it starts. */
  initial(): unknown;
  /** The codec of a message whose field 1 is the value. */
  readonly codec: MessageCodec<unknown>;
}

export interface Method extends Member, Answers {
  readonly side: "base" | "cell" | "client";
  readonly request: BodyCodec;
}

/** An entity or a component: what holds properties and methods. */
export interface Holder {
  readonly properties: readonly Property[];
  readonly methods: readonly Method[];
}

export interface Slot extends Member {
  readonly component: Holder;
}

export interface EntityType extends Holder {
  readonly name: string;
  /** The names of those of its ancestors that clients know. */
  readonly ancestors: readonly string[];
  readonly slots: readonly Slot[];
}

export interface EntitySchema {
  /** The name table, as docs/replication.md gives it. */
  readonly names: string;
  readonly types: readonly EntityType[];
}
