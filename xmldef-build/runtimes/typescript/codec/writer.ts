import { refuse } from "./errors.ts";
import { writeUtf8 } from "./text.ts";
import { checkBytes } from "./values.ts";
import { HALVES, LOW, SIGNED, UNSIGNED } from "./words.ts";

/** The room that a tag leaves for the number or the length after it, which is written in words. */
const SLACK = 24;

/** Puts seven of 28 bits in each of four bytes. */
function spread(bits: number): number {
  const pairs = (bits & 0x3fff) | ((bits << 2) & 0x3fff0000);
  return (pairs & 0x7f007f) | ((pairs << 1) & 0x7f007f00);
}

function checkInt32(value: number): void {
  if (typeof value !== "number" || (value | 0) !== value) {
    refuse(value, "a signed 32-bit integer");
  }
}

function checkUint32(value: number): void {
  if (typeof value !== "number" || value >>> 0 !== value) {
    refuse(value, "an unsigned 32-bit integer");
  }
}

/** Checks a signed 64-bit integer, and leaves it in `HALVES`. */
function splitSigned(value: bigint): void {
  if (typeof value !== "bigint" || BigInt.asIntN(64, value) !== value) {
    refuse(value, "a signed 64-bit bigint");
  }
  SIGNED[0] = value;
}

/** Checks an unsigned 64-bit integer, and leaves it in `HALVES`. */
function splitUnsigned(value: bigint): void {
  if (typeof value !== "bigint" || BigInt.asUintN(64, value) !== value) {
    refuse(value, "an unsigned 64-bit bigint");
  }
  UNSIGNED[0] = value;
}

/**
 * A buffer that messages are encoded into, and that can be used again.
 *
 * Give it to a message's `write`, and take the bytes with {@link Writer.finish}. The other methods
 * are for generated code: each checks its value, and one that writes a number needs a `tag` or a
 * `reserve` before it.
 */
export class Writer {
  bytes: Uint8Array<ArrayBuffer> = new Uint8Array(256);
  view: DataView = new DataView(this.bytes.buffer);
  position = 0;
  /** The last position that has `SLACK` bytes after it. */
  limit: number = 256 - SLACK;

  /** All that was written since the last call. It is a view, which the next write overwrites. */
  finish(): Uint8Array<ArrayBuffer> {
    const written = this.bytes.subarray(0, this.position);
    this.position = 0;
    return written;
  }

  /** Makes room for `count` bytes, and for a tag and a number after them. */
  reserve(count: number): void {
    if (this.position + count > this.limit) {
      this.grow(count);
    }
  }

  grow(count: number): void {
    const larger = new Uint8Array(Math.max(this.position + count, 2 * this.limit) + SLACK);
    larger.set(this.bytes);
    this.bytes = larger;
    this.view = new DataView(larger.buffer);
    this.limit = larger.length - SLACK;
  }

  /** Writes a tag of one byte, and makes room for a number. */
  tag(tag: number): void {
    this.reserve(0);
    this.bytes[this.position++] = tag;
  }

  /** Writes a tag of any length, and makes room for a number. */
  longTag(tag: number): void {
    this.reserve(0);
    this.uint32(tag);
  }

  /** Leaves a byte for the length of what follows, and returns its start for `close`. */
  open(): number {
    return ++this.position;
  }

  /** Writes the length of all that was written since `open`. */
  close(start: number): void {
    const length = this.position - start;
    if (length < 0x80) {
      this.bytes[start - 1] = length;
    } else {
      this.closeLong(start, length);
    }
  }

  closeLong(start: number, length: number): void {
    const more = ((31 - Math.clz32(length)) / 7) | 0;
    this.reserve(0);
    this.bytes.copyWithin(start + more, start, this.position);
    this.position += more;
    for (let index = 0; index <= more; index++) {
      this.bytes[start - 1 + index] = ((length >>> (7 * index)) & 0x7f) | (index < more ? 0x80 : 0);
    }
  }

  /** Writes a varint below 2^28. Its length is hard to predict, so it is one word with no branch. */
  short(bits: number): void {
    const more = ((31 - Math.clz32(bits | 1)) * 37) >> 8; // Divides by 7.
    this.view.setInt32(this.position, spread(bits) | (0x808080 >> (24 - 8 * more)), true);
    this.position += more + 1;
  }

  /** Writes a varint of any length from its two halves. */
  wide(low: number, high: number): void {
    let last = low & 0xfffffff;
    const middle = ((low >>> 28) | (high << 4)) & 0xfffffff;
    const top = high >>> 24;
    if ((middle | top) !== 0) {
      this.view.setInt32(this.position, spread(last) | 0x80808080, true);
      this.position += 4;
      last = middle;
      if (top !== 0) {
        this.view.setInt32(this.position, spread(middle) | 0x80808080, true);
        this.position += 4;
        last = top;
      }
    }
    this.short(last);
  }

  uint32(value: number): void {
    if (typeof value === "number" && (value & 0xfffffff) === value) {
      this.short(value);
    } else {
      checkUint32(value);
      this.wide(value | 0, 0);
    }
  }

  int32(value: number): void {
    if (typeof value === "number" && (value & 0xfffffff) === value) {
      this.short(value);
    } else {
      checkInt32(value);
      this.wide(value, value >> 31);
    }
  }

  sint32(value: number): void {
    checkInt32(value);
    this.wide((value << 1) ^ (value >> 31), 0);
  }

  uint64(value: bigint): void {
    splitUnsigned(value);
    this.wide(HALVES[LOW] as number, HALVES[LOW ^ 1] as number);
  }

  int64(value: bigint): void {
    splitSigned(value);
    this.wide(HALVES[LOW] as number, HALVES[LOW ^ 1] as number);
  }

  sint64(value: bigint): void {
    splitSigned(value);
    const low = HALVES[LOW] as number;
    const high = HALVES[LOW ^ 1] as number;
    this.wide((low << 1) ^ (high >> 31), ((high << 1) | (low >>> 31)) ^ (high >> 31));
  }

  bool(value: boolean): void {
    if (typeof value !== "boolean") {
      refuse(value, "true or false");
    }
    this.bytes[this.position++] = value ? 1 : 0;
  }

  fixed32(value: number): void {
    checkUint32(value);
    this.sfixed32(value | 0);
  }

  sfixed32(value: number): void {
    checkInt32(value);
    this.view.setInt32(this.position, value, true);
    this.position += 4;
  }

  fixed64(value: bigint): void {
    splitUnsigned(value);
    this.sfixed64(SIGNED[0] as bigint);
  }

  sfixed64(value: bigint): void {
    splitSigned(value);
    this.sfixed32(HALVES[LOW] as number);
    this.sfixed32(HALVES[LOW ^ 1] as number);
  }

  /** Rounds to 32 bits, but never from a finite number to an infinite one. */
  float(value: number): void {
    if (typeof value !== "number" || !(Math.abs(value) < 3.4e38)) {
      checkFloat(value);
    }
    this.view.setFloat32(this.position, value, true);
    this.position += 4;
  }

  double(value: number): void {
    if (typeof value !== "number") {
      refuse(value, "a number");
    }
    this.view.setFloat64(this.position, value, true);
    this.position += 8;
  }

  string(value: string): void {
    if (typeof value !== "string") {
      refuse(value, "a string");
    }
    const start = this.open();
    this.reserve(3 * value.length);
    this.position = writeUtf8(this.bytes, start, value);
    this.close(start);
  }

  /** Writes a `bytes` value. */
  blob(value: Uint8Array): void {
    checkBytes(value);
    this.uint32(value.length);
    this.raw(value);
  }

  /** Writes bytes as they are, with no length. */
  raw(value: Uint8Array): void {
    checkBytes(value);
    this.reserve(value.length);
    this.bytes.set(value, this.position);
    this.position += value.length;
  }
}

/** Refuses what is no number, or is finite and too large for a `float`. */
export function checkFloat(value: number): void {
  if (typeof value !== "number" || Number.isFinite(value) !== Number.isFinite(Math.fround(value))) {
    refuse(value, "a number that fits a float");
  }
}
