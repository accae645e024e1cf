// The types of what a game sees of an entity. Generated code adds each type's own members.

import type { Init } from "../codec/message.ts";
import type { Unsubscribe } from "../connection/listeners.ts";
import type { CallOptions } from "../connection/options.ts";
import type { Direction, Pose, Position } from "./pose.ts";

/**
 * What the replica of every entity has.
 *
 * `Kinds` maps the name of each entity and ancestor to its replicas, and `Property` is the path
 * of any of this one's properties.
 */
export interface BaseReplica<Kinds, Type extends string, Property extends string> {
  /** The name of the entity's type, by which a `switch` or an `if` tells replicas apart. */
  readonly type: Type;
  /** The entity's id, as an `entity[T]` holds it. */
  readonly id: number;
  /** Whether it is the client's own entity. */
  readonly isOwn: boolean;
  /** Whether it is in another space than the client, so that its pose is of that space. */
  readonly isElsewhere: boolean;
  /** Whether it has left the view. It then never changes again, and cannot be called. */
  readonly hasLeft: boolean;
  /** The latest position that the server has sent. */
  readonly position: Position;
  /** The latest direction that the server has sent. */
  readonly direction: Direction;
  /** Where to draw it now: between its recent poses, a little behind the latest. */
  readonly interpolatedPose: Pose;
  /** Whether it is of the type `kind`, or inherits from it. Clients know an ancestor if an `entity[T]` names it. */
  is<Kind extends keyof Kinds>(kind: Kind): this is Kinds[Kind];
  /** Calls `listener` with the path of each property that changes, such as `hp` or `combat.power`. */
  onChanged(listener: (property: Property) => void): Unsubscribe;
  /** Calls `listener` when the position, the direction or `isElsewhere` changes. */
  onMoved(listener: () => void): Unsubscribe;
  /** Calls `listener` when the entity leaves the view, or the link ends. */
  onLeft(listener: () => void): Unsubscribe;
}

/** An exposed method with no response. */
export interface Call<Arguments> {
  /** Calls the method. It throws a `StatusError` if the call cannot be sent. */
  (fields?: Init<Arguments>): void;
  /** Calls the method, and resolves once it has run. */
  ask(fields?: Init<Arguments>, options?: CallOptions): Promise<void>;
}

/** An exposed method with a response. A timeout or an abort ends only the wait. */
export type Ask<Arguments, Response> = (
  fields?: Init<Arguments>,
  options?: CallOptions,
) => Promise<Response>;

/** Subscribes to the server's calls of a client method. */
export type Subscribe<Arguments> = (listener: (fields: Arguments) => void) => Unsubscribe;
