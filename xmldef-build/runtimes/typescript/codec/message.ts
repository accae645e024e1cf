import { CodecError, failed, show } from "./errors.ts";
import { Reader } from "./reader.ts";
import { checkBytes, checkStruct } from "./values.ts";
import { Writer } from "./writer.ts";

/** Bounds on decoding, so that a few hostile bytes cannot exhaust the stack or the heap. */
export interface Limits {
  /** How many structs, map entries, wrappers and groups may nest in a message. The default is 100. */
  readonly maxDepth?: number | undefined;
  /** Roughly how many bytes of heap one message may take. The default is 64 MiB. */
  readonly maxMemory?: number | undefined;
}

/** Turns values of one type into bytes, and back. */
export interface MessageCodec<T> {
  /** The type's name in the schema, such as `avatar.MoveRequest`. */
  readonly fullName: string;
  /** The bytes of `value`. Throws a `CodecError` if a field is not of its type, or out of range. */
  encode(value: T): Uint8Array<ArrayBuffer>;
  /** Appends the bytes of `value` to `writer`, or throws as `encode` does and appends nothing. */
  write(writer: Writer, value: T): void;
  /** The value in `bytes`, which shares no memory with them. Throws a `CodecError` if there is none. */
  decode(bytes: Uint8Array, limits?: Limits): T;
}

/** Some fields of `T`. An object that leaves out a field called `toString` still inherits one. */
export type Init<T> = {
  readonly [K in keyof T]?:
    | T[K]
    | undefined
    // biome-ignore lint/complexity/noBannedTypes: its members are what every object inherits.
    | (K extends keyof Object ? Object[K] : never);
};

/** Makes, encodes and decodes the values of one struct. */
export interface StructCodec<T> extends MessageCodec<T> {
  /** A new value with these fields, and with the schema's defaults for the others. */
  create(fields?: Init<T>): T;
}

/** All that can be done with the values of one struct. */
export interface MessageType<T> extends StructCodec<T> {
  /** Throws a `ValidationError` for the first `<validate>` rule that `value` breaks. */
  validate(value: T): void;
  /** The JSON text of `value`, with the schema's field names. */
  toJson(value: T): string;
  /** The value in a JSON text. Throws a `CodecError` if there is none. */
  fromJson(text: string): T;
}

/** A generated function that writes the fields of `value`, with `depth` levels left below it. */
export type WriteFields<T> = (writer: Writer, value: T, depth: number) => void;

/** A generated function that merges the fields before `end` into `value`. */
export type ReadFields<T> = (reader: Reader, end: number, depth: number, value: T) => T;

/** The default of {@link Limits.maxDepth}. */
export const MAX_DEPTH = 100;
const MAX_MEMORY = 64 << 20;

/** Far more than a receiver takes. It stops a value that holds itself before the stack ends. */
const MAX_WRITTEN_DEPTH = 500;

/** The reader and the writer that all messages share hold no more than this between messages. */
const SHARED_BYTES = 1 << 16;

const sharedReader = /* @__PURE__ */ new Reader(SHARED_BYTES);
let idleWriter: Writer | undefined;

/** The body of every `create`: `value` with the `fields` that are given. */
export function create<T>(name: string, value: T, fields: Init<T> = {} as Init<T>): T {
  try {
    checkStruct(fields, 0);
    for (const key of Object.keys(fields) as (keyof T)[]) {
      if (!Object.hasOwn(value as object, key)) {
        throw new CodecError("invalidValue", `it has no field ${show(key)}`);
      }
      if (fields[key] !== undefined) {
        value[key] = fields[key] as T[keyof T];
      }
    }
    return value;
  } catch (error) {
    throw failed(error, "create", name);
  }
}

/** The body of every `write`. */
export function write<T>(name: string, fields: WriteFields<T>, writer: Writer, value: T): void {
  const start = writer.position;
  try {
    fields(writer, value, MAX_WRITTEN_DEPTH);
  } catch (error) {
    writer.position = start;
    throw failed(error, "encode", name);
  }
}

/** The body of every `encode`. */
export function encode<T>(name: string, fields: WriteFields<T>, value: T): Uint8Array<ArrayBuffer> {
  // It is taken away while in use, because a getter of `value` may encode something else.
  const writer = idleWriter ?? new Writer();
  idleWriter = undefined;
  writer.position = 0;
  write(name, fields, writer, value);
  if (writer.limit <= SHARED_BYTES) {
    idleWriter = writer;
  }
  return writer.bytes.slice(0, writer.position);
}

/** The body of every `decode`. What `blank` makes takes about `size` bytes. */
export function decode<T>(
  name: string,
  fields: ReadFields<T>,
  blank: () => T,
  size: number,
  bytes: Uint8Array,
  limits: Limits | undefined,
): T {
  try {
    checkBytes(bytes);
    const end = bytes.length;
    // A copy costs less than a `DataView` of each message would, and gives reads their padding.
    const reader = end <= SHARED_BYTES ? sharedReader : new Reader(end);
    reader.bytes.set(bytes);
    reader.position = 0;
    reader.memory = limits?.maxMemory ?? MAX_MEMORY;
    reader.spend(size);
    return fields(reader, end, limits?.maxDepth ?? MAX_DEPTH, blank());
  } catch (error) {
    throw failed(error, "decode", name);
  }
}
