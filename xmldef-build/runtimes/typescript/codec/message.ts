import { CodecError, failed, show } from "./errors.ts";
import { load, reader } from "./reader.ts";
import { checkBytes, checkStruct } from "./values.ts";
import { makeWriter, useWriter, writer } from "./writer.ts";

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
  /** The bytes of `value` with no copy: a view that the next use of any codec may overwrite. */
  encodeView(value: T): Uint8Array<ArrayBuffer>;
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

/** A generated function that writes the fields of `value` at `position`, and returns their end. */
export type WriteFields<T> = (position: number, value: T, depth: number) => number;

/** The default of {@link Limits.maxDepth}. */
export const MAX_DEPTH = 100;
const MAX_MEMORY = 64 << 20;

/** Far more than a receiver takes. It stops a value that holds itself before the stack ends. */
const MAX_WRITTEN_DEPTH = 500;

const MAX_WRITTEN_BYTES = 1 << 30;

/** Whether the writer's buffer is in use. A getter of one value may encode another. */
let isWriting = false;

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

/** The body of every `encodeView`. */
export function encodeView<T>(
  name: string,
  fields: WriteFields<T>,
  value: T,
): Uint8Array<ArrayBuffer> {
  const end = isWriting ? undefined : tryWriting(name, fields, value);
  return end === undefined ? encodeApart(name, fields, value) : writer.bytes.subarray(0, end);
}

/** The body of every `encode`. */
export function encode<T>(name: string, fields: WriteFields<T>, value: T): Uint8Array<ArrayBuffer> {
  const end = isWriting ? undefined : tryWriting(name, fields, value);
  return end === undefined ? encodeApart(name, fields, value) : writer.bytes.slice(0, end);
}

/** Writes `value` and returns its end, or nothing if the buffer is too small. */
function tryWriting<T>(name: string, fields: WriteFields<T>, value: T): number | undefined {
  isWriting = true;
  try {
    const end = fields(0, value, MAX_WRITTEN_DEPTH);
    isWriting = false;
    return end;
  } catch (error) {
    isWriting = false;
    if (error instanceof RangeError) {
      return undefined;
    }
    throw failed(error, "encode", name);
  }
}

/** Encodes in ever larger buffers of its own, and leaves the usual one as it is. */
function encodeApart<T>(name: string, fields: WriteFields<T>, value: T): Uint8Array<ArrayBuffer> {
  const usual = writer;
  const wasWriting = isWriting;
  try {
    for (
      let size = wasWriting ? 256 : 4 * usual.bytes.length;
      size <= MAX_WRITTEN_BYTES;
      size *= 4
    ) {
      useWriter(makeWriter(size));
      const end = tryWriting(name, fields, value);
      if (end !== undefined) {
        return writer.bytes.slice(0, end);
      }
    }
  } finally {
    useWriter(usual);
    isWriting = wasWriting;
  }
  throw failed(new CodecError("tooLarge", "it takes more than 1 GiB"), "encode", name);
}

/** Starts to decode `bytes` into a value that takes about `size` bytes when it is new, and returns their end. */
export function begin(bytes: Uint8Array, size: number, limits: Limits | undefined): number {
  checkBytes(bytes);
  load(bytes);
  reader.memory = limits?.maxMemory ?? MAX_MEMORY;
  reader.spend(size);
  return bytes.length;
}

/** How many levels may nest in a message. */
export function maxDepth(limits: Limits | undefined): number {
  return limits?.maxDepth ?? MAX_DEPTH;
}
