// What generated code tells the run time about a schema.

import type { MessageCodec } from "../codec/message.ts";
import { Code, DeclaredError, statusFrom } from "./status.ts";

const MAX_DESCRIPTION_LENGTH = 1000;

/** The codec of any struct. */
export interface BodyCodec extends MessageCodec<unknown> {
  create(fields: never): unknown;
}

/** The declared error of a route or of an entity's method. */
export interface ErrorType {
  readonly codec: MessageCodec<unknown>;
  /** If it is an enum, the name of each item by its number. */
  readonly items?: Readonly<Record<number, string>>;
}

/** What a request can be answered with. */
export interface Answers {
  /** The name of the route or the method, for errors. */
  readonly name: string;
  /** A call's response, or a stream's items. */
  readonly reply?: BodyCodec | undefined;
  readonly error?: ErrorType | undefined;
}

export interface Route extends Answers {
  readonly id: number;
  readonly kind: "send" | "call" | "stream";
  /** Who may start it. */
  readonly from: "client" | "server" | "both";
  readonly request: BodyCodec;
  readonly timeoutMs?: number;
}

export interface Protocol {
  readonly packageId: string;
  readonly version: string;
  /** The hash of the client profile. */
  readonly hash: string;
  /** Each module's name and hash, in the order of the names. */
  readonly moduleHashes: readonly (readonly [string, string])[];
  readonly routes: readonly Route[];
}

/** The types of one route's bodies. `never` stands for one that it does not have. */
export interface Bodies {
  request: unknown;
  reply: unknown;
  error: unknown;
}

/** The types of a schema's routes, by what a client does with them and then by their ids. */
export interface RouteTypes {
  sends: object;
  calls: object;
  streams: object;
  pushes: object;
  serverCalls: object;
  serverStreams: object;
}

/** One body of the route `Id` among `Routes`. */
export type Body<Routes, Id extends keyof Routes, Part extends keyof Bodies> = Routes[Id] extends {
  [Key in Part]: infer Value;
}
  ? Value
  : never;

/** Encodes `fields`, with the schema's default for each that is left out. */
export function encodeFields(codec: BodyCodec, fields: unknown): Uint8Array {
  return codec.encode(codec.create(fields as never));
}

/** Decodes a response or an item, or throws the status for one that does not decode. */
export function decodeReply(answers: Answers, bytes: Uint8Array): unknown {
  try {
    return answers.reply?.decode(bytes);
  } catch (cause) {
    throw statusFrom(Code.InvalidResponse, `the answer to ${answers.name} is invalid`, cause);
  }
}

/** The declared error in `bytes`, or the status for one that does not decode. */
export function decodeFailure(answers: Answers, bytes: Uint8Array): Error {
  const what = `the error of ${answers.name} is invalid`;
  if (answers.error === undefined) {
    return statusFrom(Code.InvalidResponse, what, "it declares none");
  }
  try {
    return declaredError(answers.error, answers.error.codec.decode(bytes));
  } catch (cause) {
    return statusFrom(Code.InvalidResponse, what, cause);
  }
}

export function declaredError({ codec, items }: ErrorType, value: unknown): DeclaredError {
  const description = items?.[value as number] ?? JSON.stringify(value, showAsJson);
  return new DeclaredError(codec.fullName, value, description.slice(0, MAX_DESCRIPTION_LENGTH));
}

function showAsJson(_key: string, value: unknown): unknown {
  if (value instanceof Uint8Array) {
    return `${value.length} bytes`;
  }
  if (value instanceof Map) {
    return [...value];
  }
  return typeof value === "bigint" ? String(value) : value;
}
