/** The cause of a {@link CodecError}. */
export type CodecErrorKind =
  | "truncated"
  | "invalidVarint"
  | "invalidTag"
  | "wrongWireType"
  | "unmatchedGroup"
  | "invalidUtf8"
  | "outOfRange"
  | "unknownEnumValue"
  | "tooDeep"
  | "tooLarge"
  | "invalidValue"
  | "invalidJson";

/** Why a value could not be encoded, or why bytes or JSON are no message of the expected type. */
export class CodecError extends Error {
  override name = "CodecError";
  /** The cause. */
  kind: CodecErrorKind;
  /** The place, in the schema's names, such as `login.AuthReply.characters[2].nickname`. */
  path = "";

  constructor(kind: CodecErrorKind, reason: string) {
    super(reason);
    this.kind = kind;
  }
}

/** A key can be as long as a message, and errors end up in logs. */
const MAX_SHOWN = 48;
/** The path into a value that holds itself has no end. */
const MAX_PATH = 1000;

/** The start of a text that may be too long for an error. */
export function cut(text: string, length = MAX_SHOWN): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/** A value as an error shows it. */
export function show(value: unknown): string {
  if (typeof value === "string") {
    return cut(JSON.stringify(value));
  }
  return Object(value) === value ? {}.toString.call(value) : cut(String(value));
}

/** A path, with a field's name and an item's index or key before it. Either may be absent. */
export function prepend(path: string, field: string | undefined, key?: unknown): string {
  const step = (field ?? "") + (key === undefined ? "" : `[${show(key)}]`);
  const dot = step !== "" && path !== "" && path[0] !== "[" ? "." : "";
  return cut(step + dot + path, MAX_PATH);
}

/** Adds a step to an error's path. Errors learn their paths on the way out, so success pays nothing. */
export function within(error: unknown, field: string | undefined, key?: unknown): unknown {
  if (error instanceof CodecError) {
    error.path = prepend(error.path, field, key);
  }
  return error;
}

/** Completes an error that has reached the outermost type, which is called `name`. */
export function failed(error: unknown, action: string, name: string): unknown {
  if (!(error instanceof CodecError)) {
    return error;
  }
  const path = prepend(error.path, name);
  const whole = new CodecError(error.kind, `cannot ${action} ${path}: ${error.message}`);
  whole.path = path;
  return whole;
}

/** Refuses a value that is not of its field's type. */
export function refuse(value: unknown, expected: string): never {
  const suffix = typeof value === "bigint" ? "n" : "";
  throw new CodecError("invalidValue", `expected ${expected}, not ${show(value)}${suffix}`);
}

/** Refuses what nests too deeply. */
export function tooDeep(): never {
  throw new CodecError("tooDeep", "messages nest deeper than the depth limit");
}
