// The few shapes that frames and records are made of. Messages have a codec of their own.

import { platform } from "./platform.ts";

export const NO_BYTES: Uint8Array = /* @__PURE__ */ new Uint8Array(0);

const MAX_VARINT_BYTES = 10;
const KEPT_QUEUE_BYTES = 64 << 10;

/** Reads from the front of some bytes, and throws where they are malformed. */
export class Cursor {
  readonly #bytes: Uint8Array;
  #position = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  get hasMore(): boolean {
    return this.#position < this.#bytes.length;
  }

  get position(): number {
    return this.#position;
  }

  byte(): number {
    const byte = this.#bytes[this.#position];
    if (byte === undefined) {
      throw new RangeError("the bytes end too soon");
    }
    this.#position += 1;
    return byte;
  }

  /** A varint of up to 32 bits. */
  number(): number {
    const value = this.roughLong();
    if (value > 0xffff_ffff) {
      throw new RangeError("a number has more than 32 bits");
    }
    return value;
  }

  /** A varint of up to 32 bits, in zigzag. */
  signed(): number {
    const zigzag = this.number();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  /** A varint of up to 64 bits, which is exact up to 2^53. */
  roughLong(): number {
    let value = 0;
    let weight = 1;
    for (let count = 0; count < MAX_VARINT_BYTES; count++) {
      const byte = this.byte();
      value += (byte & 0x7f) * weight;
      if (byte < 0x80) {
        return value;
      }
      weight *= 0x80;
    }
    throw new RangeError("a varint has more than 10 bytes");
  }

  /** A varint of up to 64 bits. */
  long(): bigint {
    let value = 0n;
    for (let shift = 0n; shift < 64n; shift += 7n) {
      const byte = this.byte();
      value |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80 && value >> 64n === 0n) {
        return value;
      }
    }
    throw new RangeError("a varint has more than 64 bits");
  }

  /** A view of the bytes of the next varint. */
  varintBytes(): Uint8Array {
    const start = this.#position;
    this.roughLong();
    return this.#bytes.subarray(start, this.#position);
  }

  /** A view of the next `count` bytes. */
  take(count: number): Uint8Array {
    const start = this.#position;
    if (count > this.#bytes.length - start) {
      throw new RangeError("the bytes end too soon");
    }
    this.#position += count;
    return this.#bytes.subarray(start, this.#position);
  }

  /** A count, and a view of so many bytes. */
  delimited(): Uint8Array {
    return this.take(this.number());
  }

  /** A count, and so much UTF-8. */
  text(): string {
    return fromUtf8(this.delimited());
  }

  /** A view of all that is left. */
  rest(): Uint8Array {
    return this.take(this.#bytes.length - this.#position);
  }
}

/** Joins a stream of chunks, and cuts it into pieces that each start with their length. */
export class PieceQueue {
  #buffer = NO_BYTES;
  #start = 0;
  #end = 0;

  /** Appends a copy of `chunk`. The pieces that were taken earlier stay as they are. */
  add(chunk: Uint8Array): void {
    if (chunk.length > this.#buffer.length - this.#end) {
      const waiting = this.#buffer.subarray(this.#start, this.#end);
      this.#buffer = new Uint8Array(2 * waiting.length + chunk.length);
      this.#buffer.set(waiting);
      this.#start = 0;
      this.#end = waiting.length;
    }
    this.#buffer.set(chunk, this.#end);
    this.#end += chunk.length;
  }

  /** The next piece, if it is whole. It throws a {@link TooLargeError} as soon as that is known. */
  take(maxBytes: number): Uint8Array | undefined {
    const waiting = this.#buffer.subarray(this.#start, this.#end);
    const head = waiting.subarray(0, MAX_VARINT_BYTES);
    if (head.length < MAX_VARINT_BYTES && head.every((byte) => byte >= 0x80)) {
      return undefined;
    }
    const cursor = new Cursor(waiting);
    const length = cursor.roughLong();
    if (length > maxBytes) {
      throw new TooLargeError(`${length} bytes are over the limit of ${maxBytes}`);
    }
    if (length > waiting.length - cursor.position) {
      return undefined;
    }
    const piece = cursor.take(length);
    this.#start += cursor.position;
    if (this.#start === this.#end && this.#buffer.length > KEPT_QUEUE_BYTES) {
      this.#buffer = NO_BYTES;
      this.#start = 0;
      this.#end = 0;
    }
    return piece;
  }
}

/** A piece whose length is over its reader's limit. */
export class TooLargeError extends RangeError {}

export function varint(value: number | bigint): number[] {
  const bytes = [];
  let rest = BigInt(value);
  while (rest >= 0x80n) {
    bytes.push(Number(rest & 0x7fn) | 0x80);
    rest >>= 7n;
  }
  bytes.push(Number(rest));
  return bytes;
}

export function join(parts: readonly ArrayLike<number>[]): Uint8Array {
  const joined = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    joined.set(part, offset);
    offset += part.length;
  }
  return joined;
}

/** Throws if `bytes` are not UTF-8. */
export function fromUtf8(bytes: Uint8Array): string {
  return new platform.TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
}

export function toUtf8(text: string): Uint8Array {
  return new platform.TextEncoder().encode(text);
}
