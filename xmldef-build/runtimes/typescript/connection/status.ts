/** The status codes that xmldef defines. The set is open, and those from 1000 are the game's. */
export const Code = {
  /** The handler failed. */
  Internal: 1,
  /** No answer, or no sign of life, came in time. */
  TimedOut: 2,
  /** The connection ended first. */
  ConnectionLost: 3,
  /** The answer does not decode. */
  InvalidResponse: 4,
  /** The caller no longer wants the answer. */
  Cancelled: 5,
  /** There was no open connection to send it on. */
  NotSent: 100,
  /** The receiver has no such route for this sender. */
  Unimplemented: 101,
  /** The route needs a login. */
  Unauthenticated: 102,
  /** The request does not decode, or breaks a rule. */
  InvalidRequest: 103,
  /** A limit on calls in flight, on a rate or on memory is reached. */
  Busy: 104,
  /** The frame is over the receiver's limit. */
  TooLarge: 105,
  /** The receiver takes no more work. */
  ShuttingDown: 106,
  /** One side ended the connection on purpose. */
  Closed: 200,
  /** The server does not admit the client's schema. */
  SchemaMismatch: 201,
  /** The two sides speak different versions of the frames. */
  UnsupportedVersion: 202,
  /** The server turned the client away for another reason. */
  Refused: 203,
  /** The bytes are not valid frames. */
  ProtocolError: 204,
  /** The peer stopped reading, or fell too far behind. */
  SlowReader: 205,
  /** Another login has taken the session. */
  Replaced: 206,
  /** The resume token is unknown, or the game has ended the session. */
  SessionEnded: 207,
} as const;

/** The lowest status code that belongs to the game. */
export const FIRST_APPLICATION_CODE = 1000;

/** Why a request failed with no declared error, or why a connection ended. */
export class StatusError extends Error {
  override name = "StatusError";
  /** One of {@link Code}, or the game's own. */
  readonly code: number;
  /** The reason, for people. It may come from the server, so show it only as text. */
  readonly text: string;

  constructor(code: number, text: string, options?: { cause?: unknown }) {
    super(text === "" ? nameOf(code) : `${text} (${nameOf(code)})`, options);
    this.code = code;
    this.text = text;
  }

  /** False if the request surely had no effect, so that it is safe to make it again. */
  get mayHaveRun(): boolean {
    return this.code < 100 || this.code > 199;
  }
}

/** A request whose answer will never come, as its link was lost. It is not sent again. */
export class OutcomeUnknownError extends StatusError {
  override name = "OutcomeUnknownError";

  constructor(cause: StatusError) {
    super(Code.ConnectionLost, `the outcome is unknown: ${cause.text}`, { cause });
  }
}

/** The `error` that the schema declares for a route or an entity's method. */
export class DeclaredError<Value = unknown> extends Error {
  override name = "DeclaredError";
  /** The full name of the error's struct or enum, such as `login.LoginError`. */
  readonly type: string;
  /** The struct, or the enum's item. */
  readonly value: Value;

  constructor(type: string, value: Value, description: string) {
    super(`${type}: ${description}`);
    this.type = type;
    this.value = value;
  }
}

/** A status that says what failed, followed by the message of the error that caused it. */
export function statusFrom(code: number, what: string, cause: unknown): StatusError {
  const reason = cause instanceof Error ? cause.message : String(cause);
  return new StatusError(code, `${what}: ${reason}`, { cause });
}

function nameOf(code: number): string {
  for (const [name, known] of Object.entries(Code)) {
    if (known === code) {
      return name;
    }
  }
  return `status ${code}`;
}
