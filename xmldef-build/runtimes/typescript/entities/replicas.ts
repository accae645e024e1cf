import { PieceQueue } from "../connection/bytes.ts";
import type { EntityHost, EntityPort } from "../connection/entity-port.ts";
import { Listeners, type Unsubscribe } from "../connection/listeners.ts";
import { steadyTime } from "../connection/platform.ts";
import { Code, StatusError, statusFrom } from "../connection/status.ts";
import { afterAwaiters } from "../connection/timers.ts";
import { EntityCalls } from "./calls.ts";
import { type Clock, ServerClock } from "./clock.ts";
import type { HeldEntity, Surroundings } from "./held.ts";
import { RefusedCallError } from "./refusal.ts";
import type { EntitySchema } from "./schema.ts";
import { type Space, type Step, View } from "./view.ts";

const MAX_PACKET_BYTES = 128 << 20;

/** How replicas keep time. */
export interface ReplicaOptions {
  /** How many milliseconds an interpolated pose is behind the packets. By default 100. */
  interpolationDelayMs?: number | undefined;
  /** A steady clock in milliseconds. By default it is `performance.now()`. */
  now?: (() => number) | undefined;
}

/**
 * The entities in a client's view. The generated `Replicas` is this class, with its schema.
 *
 * `Kinds` maps the name of each entity and ancestor to its replicas.
 */
export class BaseReplicas<Kinds> {
  readonly #schema: EntitySchema;
  readonly #port: EntityPort;
  readonly #surroundings: Surroundings;
  readonly #entryListeners: Listeners<[Kinds[keyof Kinds]]>;
  readonly #leaveListeners: Listeners<[Kinds[keyof Kinds]]>;
  readonly #refusalListeners: Listeners<[RefusedCallError]>;
  readonly #spaceListeners: Listeners<[Space | undefined]>;
  readonly #spaceDataListeners: Listeners<[string, string | undefined]>;
  #view: View;
  #input = new PieceQueue();
  /** Whether the game last heard that the client is in a space. */
  #isSpaceAnnounced = false;
  #isTelling = false;
  /** Whether a listener has ended the link, while others had still to hear of the same event. */
  #isEndDue = false;

  constructor(schema: EntitySchema, client: EntityHost, options: ReplicaOptions) {
    const delay = options.interpolationDelayMs ?? 100;
    if (!Number.isFinite(delay) || delay < 0) {
      throw new RangeError(`the option interpolationDelayMs must be 0 or more, not ${delay}`);
    }
    const clock = new ServerClock(options.now ?? steadyTime, delay);
    this.#schema = schema;
    this.#port = client.attachEntities({
      receive: (bytes) => this.#receive(bytes),
      measuredRoundTrip: (milliseconds) => clock.addRoundTrip(milliseconds),
      ended: (cause) => this.#ended(cause),
    });
    const { report } = this.#port.settings;
    this.#surroundings = { clock, calls: new EntityCalls(this.#port), report };
    this.#view = new View(schema, this.#surroundings);
    this.#entryListeners = new Listeners(report);
    this.#leaveListeners = new Listeners(report);
    this.#refusalListeners = new Listeners(report);
    this.#spaceListeners = new Listeners(report);
    this.#spaceDataListeners = new Listeners(report);
  }

  /** The client's own entity, if it has one. */
  get own(): Kinds[keyof Kinds] | undefined {
    return this.#view.own?.replica as Kinds[keyof Kinds] | undefined;
  }

  /** The space that the client is in, if that has a name or data. */
  get space(): Space | undefined {
    return this.#view.space;
  }

  /** The server's time, and the round trip. */
  get clock(): Clock {
    return this.#surroundings.clock;
  }

  /** The entity with this id, if it is in view and, where `kind` is given, is one or inherits from it. */
  get<Kind extends keyof Kinds = keyof Kinds>(id: number, kind?: Kind): Kinds[Kind] | undefined {
    const entity = this.#view.entities.get(id);
    return entity !== undefined && isOfKind(entity, kind) ? replicaOf(entity) : undefined;
  }

  /** The entities in view, in the order of their entries: all, or those of `kind` and its heirs. */
  all<Kind extends keyof Kinds = keyof Kinds>(kind?: Kind): Kinds[Kind][] {
    const entities = [...this.#view.entities.values()];
    return entities.filter((entity) => isOfKind(entity, kind)).map(replicaOf<Kinds[Kind]>);
  }

  /** Calls `listener` with each entity that enters the view, once it has its first values. */
  onEntered(listener: (replica: Kinds[keyof Kinds]) => void): Unsubscribe {
    return this.#entryListeners.add(listener);
  }

  /** Calls `listener` with each entity that leaves the view. All leave when a link ends. */
  onLeft(listener: (replica: Kinds[keyof Kinds]) => void): Unsubscribe {
    return this.#leaveListeners.add(listener);
  }

  /** Calls `listener` for each call that the server refuses. With none, those go to `onError`. */
  onRefused(listener: (refusal: RefusedCallError) => void): Unsubscribe {
    return this.#refusalListeners.add(listener);
  }

  /** Calls `listener` when the client is in another space or in none, before any entity there enters. */
  onSpace(listener: (space: Space | undefined) => void): Unsubscribe {
    return this.#spaceListeners.add(listener);
  }

  /** Calls `listener` with each key of the space's data that changes, and its text unless it is removed. */
  onSpaceData(listener: (key: string, text: string | undefined) => void): Unsubscribe {
    return this.#spaceDataListeners.add(listener);
  }

  async #receive(bytes: Uint8Array): Promise<void> {
    const view = this.#view;
    const input = this.#input;
    input.add(bytes);
    try {
      let packet = input.take(MAX_PACKET_BYTES);
      for (; packet !== undefined; packet = input.take(MAX_PACKET_BYTES)) {
        for (const step of view.apply(packet)) {
          // The code after the game's `await` runs before anything that the server made later.
          if (this.#tell(step)) {
            await afterAwaiters();
          }
          if (view !== this.#view) {
            return;
          }
        }
      }
    } catch (cause) {
      throw statusFrom(Code.ProtocolError, "the server's entity update is malformed", cause);
    }
  }

  #ended(cause: StatusError): void {
    this.#surroundings.calls.end(cause);
    if (this.#isTelling) {
      this.#isEndDue = true;
    } else {
      this.#forgetConnection();
    }
  }

  #forgetConnection(): void {
    this.#isEndDue = false;
    this.#removeAll();
    this.#view = new View(this.#schema, this.#surroundings);
    this.#input = new PieceQueue();
    this.#surroundings.clock.reset();
  }

  /** Tells the game of `step`, and says whether that settled a promise. */
  #tell(step: Step): boolean {
    this.#isTelling = true;
    try {
      return this.#take(step);
    } finally {
      this.#isTelling = false;
      if (this.#isEndDue) {
        this.#forgetConnection();
      }
    }
  }

  #take(step: Step): boolean {
    switch (step.kind) {
      case "answer":
        return this.#surroundings.calls.answer(step.token, step.outcome, step.message);
      case "refusal":
        return this.#refuse(step);
      case "enter":
        this.#announce(step.entity);
        break;
      case "move":
        step.entity.tell("moved");
        break;
      case "change":
        step.entity.tell("changed", step.path);
        break;
      case "call":
        step.entity.tell(step.path, step.decode());
        break;
      case "leave":
        this.#remove(step.entity);
        break;
      case "space":
        this.#announceSpace(step.space);
        break;
      case "spaceData":
        this.#spaceDataListeners.tell(step.key, step.text);
        break;
      case "reset":
        this.#removeAll();
        break;
      case "ping":
        this.#port.ping();
        break;
    }
    return false;
  }

  #refuse({ id, number, path, reason }: Extract<Step, { kind: "refusal" }>): boolean {
    // A server that knows no asks reads one as a call of entity 0, with the token as its method.
    if (id === 0) {
      const cause = new StatusError(Code.Unimplemented, "the server does not answer asks");
      if (this.#surroundings.calls.abandon(number, cause)) {
        return true;
      }
    }
    const refusal = new RefusedCallError(id, path, reason);
    if (this.#refusalListeners.isEmpty) {
      this.#surroundings.report(refusal);
    }
    this.#refusalListeners.tell(refusal);
    return false;
  }

  #announce(entity: HeldEntity): void {
    if (!entity.hasLeft) {
      entity.isAnnounced = true;
      this.#entryListeners.tell(replicaOf(entity));
    }
  }

  #announceSpace(space: Space | undefined): void {
    if (space !== undefined || this.#isSpaceAnnounced) {
      this.#isSpaceAnnounced = space !== undefined;
      this.#spaceListeners.tell(space);
    }
  }

  #remove(entity: HeldEntity): void {
    if (entity.isAnnounced && !entity.hasLeft) {
      entity.tell("left");
      this.#leaveListeners.tell(replicaOf(entity));
    }
    entity.hasLeft = true;
    this.#view.remove(entity);
  }

  #removeAll(): void {
    const entities = [...this.#view.entities.values()];
    entities.sort((a, b) => Number(a.isOwn) - Number(b.isOwn) || a.id - b.id);
    for (const entity of entities) {
      this.#remove(entity);
    }
    this.#view.space = undefined;
    this.#announceSpace(undefined);
  }
}

function isOfKind(entity: HeldEntity, kind: PropertyKey | undefined): boolean {
  return kind === undefined || entity.is(kind as string);
}

function replicaOf<Replica>(entity: HeldEntity): Replica {
  return entity.replica as Replica;
}
