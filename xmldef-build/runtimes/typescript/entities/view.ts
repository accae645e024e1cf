import { Cursor, fromUtf8 } from "../connection/bytes.ts";
import { readNumberProperty, Seats } from "./batch.ts";
import { HeldEntity, type Surroundings } from "./held.ts";
import { type Numbering, readNames } from "./numbering.ts";
import { Flag, ORIGIN, readPose } from "./pose.ts";
import type { EntitySchema } from "./schema.ts";

/** The kinds of control record. A lower byte in their place is an update's flags. */
const Control = {
  Enter: 0x80,
  Leave: 0x81,
  Call: 0x82,
  Reset: 0x83,
  Names: 0x84,
  Refused: 0x85,
  Answer: 0x86,
  Space: 0x87,
  SpaceData: 0x88,
  Elsewhere: 0x89,
  Time: 0x8a,
  Teleported: 0x8b,
  Batch: 0x8c,
} as const;

/** The space that a client is in. */
export interface Space {
  /** The server's id for it. */
  readonly id: number;
  /** Its name, which may be empty. */
  readonly name: string;
  /** What the game has said of it, such as the map to load. */
  readonly data: ReadonlyMap<string, string>;
}

/** Something that the game must hear of, once all of a packet's state has been applied. */
export type Step =
  | { kind: "enter" | "move" | "leave"; entity: HeldEntity }
  | { kind: "change"; entity: HeldEntity; path: string }
  | { kind: "call"; entity: HeldEntity; path: string; decode(): unknown }
  | { kind: "refusal"; id: number; number: number; path: string | undefined; reason: number }
  | { kind: "answer"; token: number; outcome: number; message: Uint8Array }
  | { kind: "space"; space: Space | undefined }
  | { kind: "spaceData"; key: string; text: string | undefined }
  | { kind: "reset" | "ping" };

/** What one connection has been shown, and the first pass over each packet, which changes that. */
export class View {
  readonly entities = new Map<number, HeldEntity>();
  own: HeldEntity | undefined;
  space: (Space & { data: Map<string, string> }) | undefined;
  readonly #schema: EntitySchema;
  readonly #surroundings: Surroundings;
  readonly #seats = new Seats();
  #numberings: readonly (Numbering | undefined)[];
  #steps: Step[] = [];

  constructor(schema: EntitySchema, surroundings: Surroundings) {
    this.#schema = schema;
    this.#surroundings = surroundings;
    this.#numberings = readNames(schema.names, schema.types);
  }

  /** Applies a packet's state, and returns what to tell the game. It throws if that is malformed. */
  apply(packet: Uint8Array): Step[] {
    const cursor = new Cursor(packet);
    let justEntered: HeldEntity | undefined;
    while (cursor.hasMore) {
      const id = cursor.number();
      const kind = cursor.byte();
      const entity = this.entities.get(id);
      if (kind < Control.Enter) {
        this.#update(entity, kind, cursor, entity !== justEntered);
      } else {
        this.#control(id, kind, new Cursor(cursor.delimited()));
      }
      justEntered = kind === Control.Enter ? this.entities.get(id) : undefined;
    }
    const steps = this.#steps;
    this.#steps = [];
    return steps;
  }

  remove(entity: HeldEntity): void {
    if (this.entities.get(entity.id) === entity) {
      this.entities.delete(entity.id);
    }
    if (this.own === entity) {
      this.own = undefined;
    }
  }

  /** `isNews` is false for the update that holds an entity's first values. */
  #update(entity: HeldEntity | undefined, flags: number, cursor: Cursor, isNews: boolean): void {
    if (flags & ~(Flag.Properties | Flag.Numbers)) {
      const pose = readPose(flags, cursor, entity?.pose ?? ORIGIN);
      const { stamp, delay } = this.#surroundings.clock;
      if (entity !== undefined) {
        if (isNews && stamp !== undefined) {
          entity.track.add(entity.pose, pose, stamp, delay);
        }
        if (isNews) {
          this.#steps.push({ kind: "move", entity });
        }
        entity.pose = pose;
      }
    }
    if (flags & Flag.Properties) {
      for (let number = cursor.number(); number !== 0; number = cursor.number()) {
        const header = cursor.number();
        const bytes = cursor.take(header >>> 1);
        this.#setProperty(entity, number - 1, bytes, (header & 1) === 1, isNews);
      }
    }
    let hasNumber = (flags & Flag.Numbers) !== 0;
    while (hasNumber) {
      const header = cursor.number();
      this.#setProperty(entity, header >>> 1, readNumberProperty(cursor), false, isNews);
      hasNumber = (header & 1) === 1;
    }
  }

  #setProperty(
    entity: HeldEntity | undefined,
    number: number,
    bytes: Uint8Array,
    isPatch: boolean,
    isNews: boolean,
  ): void {
    const property = entity?.numbering.properties[number];
    if (entity === undefined || property === undefined) {
      return;
    }
    try {
      entity.setProperty(property, bytes, isPatch);
    } catch (cause) {
      const place = `${entity.numbering.type.name}.${property.path}`;
      throw new Error(`${place}: ${(cause as Error).message}`, { cause });
    }
    if (isNews) {
      this.#steps.push({ kind: "change", entity, path: property.path });
    }
  }

  #control(id: number, kind: number, contents: Cursor): void {
    const entity = this.entities.get(id);
    switch (kind) {
      case Control.Enter:
        this.#enter(id, contents);
        break;
      case Control.Batch:
        this.#seats.readBatch(id, contents, (occupant, flags) => {
          this.#update(this.entities.get(occupant), flags, contents, true);
        });
        break;
      case Control.Reset:
        this.#steps.push({ kind: "reset" });
        break;
      case Control.Names:
        this.#numberings = readNames(fromUtf8(contents.rest()), this.#schema.types);
        break;
      case Control.Refused: {
        const number = contents.number();
        const path = entity?.numbering.exposedMethods[number]?.path;
        this.#steps.push({ kind: "refusal", id, number, path, reason: contents.byte() });
        break;
      }
      case Control.Answer: {
        const token = contents.number();
        const outcome = contents.byte();
        this.#steps.push({ kind: "answer", token, outcome, message: contents.rest() });
        break;
      }
      case Control.Space:
        this.#setSpace(contents);
        break;
      case Control.SpaceData:
        this.#setSpaceData(contents);
        break;
      case Control.Time:
        if (this.#surroundings.clock.addStamp(contents.roughLong(), contents.roughLong())) {
          this.#steps.push({ kind: "ping" });
        }
        break;
      default:
        if (entity !== undefined) {
          this.#controlEntity(entity, kind, contents);
        }
    }
  }

  #controlEntity(entity: HeldEntity, kind: number, contents: Cursor): void {
    switch (kind) {
      case Control.Leave:
        this.#steps.push({ kind: "leave", entity });
        break;
      case Control.Call: {
        const method = entity.numbering.clientMethods[contents.number()];
        if (method !== undefined) {
          const decode = () => method.member.request.decode(contents.rest());
          this.#steps.push({ kind: "call", entity, path: method.path, decode });
        }
        break;
      }
      case Control.Elsewhere:
        entity.isElsewhere = (contents.byte() & 1) === 1;
        this.#steps.push({ kind: "move", entity });
        break;
      case Control.Teleported:
        entity.track.clear();
        break;
    }
  }

  #enter(id: number, contents: Cursor): void {
    const numbering = this.#numberings[contents.number()];
    const isOwn = (contents.byte() & 1) === 1;
    if (numbering === undefined) {
      return;
    }
    const replaced = this.entities.get(id);
    if (replaced !== undefined) {
      this.#steps.push({ kind: "leave", entity: replaced });
    }
    const entity = new HeldEntity(id, isOwn, numbering, this.#surroundings);
    this.entities.set(id, entity);
    if (isOwn) {
      this.own = entity;
    }
    this.#steps.push({ kind: "enter", entity });
  }

  #setSpace(contents: Cursor): void {
    if (contents.hasMore) {
      const id = contents.number();
      const name = contents.text();
      const data = new Map<string, string>();
      for (let count = contents.number(); count > 0; count--) {
        data.set(contents.text(), contents.text());
      }
      this.space = { id, name, data };
    } else {
      this.space = undefined;
    }
    this.#steps.push({ kind: "space", space: this.space });
  }

  #setSpaceData(contents: Cursor): void {
    if (this.space === undefined) {
      return;
    }
    const key = contents.text();
    const text = contents.hasMore ? contents.text() : undefined;
    if (text === undefined) {
      this.space.data.delete(key);
    } else {
      this.space.data.set(key, text);
    }
    this.#steps.push({ kind: "spaceData", key, text });
  }
}
