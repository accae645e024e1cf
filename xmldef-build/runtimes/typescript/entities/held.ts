import { NO_BYTES } from "../connection/bytes.ts";
import { Listeners, type Report, type Unsubscribe } from "../connection/listeners.ts";
import type { CallOptions } from "../connection/options.ts";
import type { EntityCalls } from "./calls.ts";
import type { ServerClock } from "./clock.ts";
import { holdersOf, type Numbering, type Placed, pathOf } from "./numbering.ts";
import { applyPatch, MAX_PROPERTY_BYTES, MIN_PATCHED_BYTES } from "./patch.ts";
import {
  type Direction,
  directionOf,
  ORIGIN,
  type Pose,
  type Position,
  positionOf,
  type WirePose,
} from "./pose.ts";
import type { Holder, Method, Property, Slot } from "./schema.ts";
import { Track } from "./track.ts";

type Members = Record<string, unknown>;

/** What all the entities of one client share. */
export interface Surroundings {
  readonly clock: ServerClock;
  readonly calls: EntityCalls;
  readonly report: Report;
}

/** All that the client keeps of one entity. The game sees only its {@link replica}. */
export class HeldEntity {
  readonly id: number;
  readonly isOwn: boolean;
  readonly numbering: Numbering;
  readonly replica: object;
  readonly track = new Track();
  pose: WirePose = ORIGIN;
  isElsewhere = false;
  /** Whether the game has heard of its entry. */
  isAnnounced = false;
  hasLeft = false;
  readonly #surroundings: Surroundings;
  /** By the event: `changed`, `moved`, `left`, or the path of a client method. */
  readonly #listeners = new Map<string, Listeners<unknown[]>>();
  /** The bytes of each property that the server may patch, by its path. */
  readonly #encoded = new Map<string, Uint8Array>();

  constructor(id: number, isOwn: boolean, numbering: Numbering, surroundings: Surroundings) {
    this.id = id;
    this.isOwn = isOwn;
    this.numbering = numbering;
    this.#surroundings = surroundings;
    this.replica = new Replica(this);
    for (const [slot, holder] of holdersOf(numbering.type)) {
      if (slot !== undefined) {
        this.#membersIn(undefined)[slot.key] = {};
      }
      this.#addMembers(slot, holder);
    }
  }

  get interpolatedPose(): WirePose {
    return this.track.at(this.#surroundings.clock.shownTime) ?? this.pose;
  }

  is(kind: string): boolean {
    const { type } = this.numbering;
    return type.name === kind || type.ancestors.includes(kind);
  }

  setProperty({ slot, member, path }: Placed<Property>, sent: Uint8Array, isPatch: boolean): void {
    const bytes = isPatch ? applyPatch(this.#encoded.get(path) ?? NO_BYTES, sent) : sent;
    if (bytes.length > MAX_PROPERTY_BYTES) {
      throw new RangeError(`it has more than ${MAX_PROPERTY_BYTES} bytes`);
    }
    this.#membersIn(slot)[member.key] = member.codec.decode(bytes);
    if (bytes.length >= MIN_PATCHED_BYTES) {
      this.#encoded.set(path, bytes.slice());
    } else {
      this.#encoded.delete(path);
    }
  }

  listen(event: string, listener: (...values: unknown[]) => void): Unsubscribe {
    const listeners = this.#listeners.get(event) ?? new Listeners(this.#surroundings.report);
    this.#listeners.set(event, listeners);
    return listeners.add(listener);
  }

  tell(event: string, ...values: unknown[]): void {
    if (!this.hasLeft) {
      this.#listeners.get(event)?.tell(...values);
    }
  }

  #membersIn(slot: Slot | undefined): Members {
    const members = this.replica as Members;
    return slot === undefined ? members : (members[slot.key] as Members);
  }

  #addMembers(slot: Slot | undefined, holder: Holder): void {
    const members = this.#membersIn(slot);
    for (const property of holder.properties) {
      members[property.key] = property.initial();
    }
    for (const method of holder.methods) {
      if (members[method.side] === undefined) {
        // Not enumerable, so that a copy or a log of a replica has only its properties.
        Object.defineProperty(members, method.side, { value: {} });
      }
      const path = pathOf(slot, method.side, method.key);
      (members[method.side] as Members)[method.key] = this.#functionFor(path, method);
    }
  }

  #functionFor(path: string, method: Method): unknown {
    if (method.side === "client") {
      return (listener: () => void) => this.listen(path, listener);
    }
    const { calls } = this.#surroundings;
    const ask = (fields: unknown, options?: CallOptions) =>
      calls.ask(this, path, method, fields, options);
    if (method.reply !== undefined) {
      return ask;
    }
    return Object.assign((fields: unknown) => calls.call(this, path, method, fields), { ask });
  }
}

/** The members of `BaseReplica`. The generator keeps a schema's names apart from these. */
class Replica {
  readonly type: string;
  readonly id: number;
  readonly isOwn: boolean;
  readonly #held: HeldEntity;

  constructor(held: HeldEntity) {
    this.type = held.numbering.type.name;
    this.id = held.id;
    this.isOwn = held.isOwn;
    this.#held = held;
  }

  get isElsewhere(): boolean {
    return this.#held.isElsewhere;
  }

  get hasLeft(): boolean {
    return this.#held.hasLeft;
  }

  get position(): Position {
    return positionOf(this.#held.pose);
  }

  get direction(): Direction {
    return directionOf(this.#held.pose);
  }

  get interpolatedPose(): Pose {
    const pose = this.#held.interpolatedPose;
    return { position: positionOf(pose), direction: directionOf(pose) };
  }

  is(kind: string): boolean {
    return this.#held.is(kind);
  }

  onChanged(listener: () => void): Unsubscribe {
    return this.#held.listen("changed", listener);
  }

  onMoved(listener: () => void): Unsubscribe {
    return this.#held.listen("moved", listener);
  }

  onLeft(listener: () => void): Unsubscribe {
    return this.#held.listen("left", listener);
  }
}
