import { Code, StatusError } from "../connection/status.ts";

/** Why the server did not run a call of an entity's method, or undid it. */
export const RefusalReason = {
  /** The client has no such entity in view. */
  NotInView: 1,
  /** This client may not call that method. */
  NotAllowed: 2,
  /** The arguments do not fit their types, their rules or the server's limits. */
  Invalid: 3,
  /** The client's earlier calls took more than its share of the server. */
  Busy: 4,
  /** The part that was called does not live, or has no behaviour. */
  Unhandled: 5,
  /** The method ran and failed, and the server undid its turn. */
  Failed: 6,
  /** The method was called more often than its `perSecond` allows. */
  TooOften: 7,
} as const;

/** One of the values of {@link RefusalReason}. */
export type RefusalReason = (typeof RefusalReason)[keyof typeof RefusalReason];

/** The status code and the words for a reason. */
function meaningOf(reason: RefusalReason): [number, string] {
  switch (reason) {
    case RefusalReason.NotInView:
      return [Code.InvalidRequest, "it is not in view"];
    case RefusalReason.NotAllowed:
      return [Code.InvalidRequest, "this client may not call that"];
    case RefusalReason.Invalid:
      return [Code.InvalidRequest, "the arguments are invalid"];
    case RefusalReason.Busy:
      return [Code.Busy, "the client has taken more than its share"];
    case RefusalReason.Unhandled:
      return [Code.Unimplemented, "nothing handles it"];
    case RefusalReason.Failed:
      return [Code.Internal, "it failed"];
    case RefusalReason.TooOften:
      return [Code.Busy, "it was called too often"];
  }
}

/** A call of an entity's method that the server did not run, or that failed there. */
export class RefusedCallError extends StatusError {
  override name = "RefusedCallError";
  /** The id of the entity that was called. */
  readonly entityId: number;
  /** The method, such as `cell.say`, if the client still has the entity. */
  readonly method: string | undefined;
  /** Why the server refused. */
  readonly reason: RefusalReason;

  constructor(entityId: number, method: string | undefined, reasonByte: number) {
    const known = Object.values(RefusalReason).find((reason) => reason === reasonByte);
    const reason = known ?? RefusalReason.Failed;
    const [code, words] = meaningOf(reason);
    super(code, `the server refused ${method ?? "a call"} on entity ${entityId}: ${words}`);
    this.entityId = entityId;
    this.method = method;
    this.reason = reason;
  }
}
