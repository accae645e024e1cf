import { refuse } from "./errors.ts";
import { writeUtf8 } from "./text.ts";
import { checkBytes, checkFloat } from "./values.ts";

/**
 * A buffer, and the steps that generated code takes to encode into it.
 *
 * Each step checks its value, writes it at `position`, and returns the position after it. None
 * checks for room: past the end it throws a `RangeError`, and `encode` starts again with more.
 *
 * It is a closure and not a class because V8 then compiles the buffer in as a constant, which
 * saves a quarter of the time. A module's constants would not do: bundlers turn them into variables.
 */
export function makeWriter(capacity: number) {
  const bytes = new Uint8Array(capacity);
  const view = new DataView(bytes.buffer);
  const { clz32 } = Math;

  // A bigint is split through two views of one memory, which is much quicker than shifts.
  const whole = BigInt64Array.of(1n);
  const halves = new Int32Array(whole.buffer);
  // Where the low half is depends on the processor's byte order.
  const LOW = halves.indexOf(1);

  /** Writes one byte, as most tags are. */
  function byte(position: number, value: number): number {
    view.setUint8(position, value);
    return position + 1;
  }

  /** Writes the length of the bytes from `start` to `end` into the byte that was left before them. */
  function close(start: number, end: number): number {
    if (end - start >= 0x80) {
      return closeLong(start, end);
    }
    view.setUint8(start - 1, end - start);
    return end;
  }

  function closeLong(start: number, end: number): number {
    // The length is written after the end first, which measures it and proves that there is room.
    const more = varint(end, end - start) - end - 1;
    bytes.copyWithin(start + more, start, end);
    for (let index = 0; index <= more; index++) {
      const bits = ((end - start) >> (7 * index)) & 0x7f;
      view.setUint8(start - 1 + index, index < more ? bits | 0x80 : bits);
    }
    return end + more;
  }

  /** Puts seven of the low 28 bits in each of four bytes, and marks each as followed by another. */
  function spread(bits: number): number {
    const pairs = (bits & 0x3fff) | ((bits << 2) & 0x3fff0000);
    return (pairs + (pairs & 0x3f803f80)) | 0x80808080;
  }

  /**
   * Writes 32 bits as a varint. Its length is hard to predict, so there is no loop: four bytes
   * are stored, and then the last one, which may be among them.
   */
  function varint(position: number, bits: number): number {
    const more = ((31 - clz32(bits | 1)) * 37) >> 8; // Divides by 7.
    view.setInt32(position, spread(bits), true);
    view.setUint8(position + more, bits >>> (7 * more));
    return position + more + 1;
  }

  /** Writes 64 bits as a varint: all ten bytes are stored, and the last that counts is unmarked. */
  function wide(position: number, low: number, high: number): number {
    const highZeros = clz32(high);
    const zeros = highZeros + (clz32(low | 1) & -(highZeros >> 5));
    const last = position + (((63 - zeros) * 37) >> 8);
    view.setInt32(position, spread(low), true);
    view.setInt32(position + 4, spread((low >>> 28) | (high << 4)), true);
    view.setUint16(position + 8, (high >>> 24) | 0x180, true);
    view.setUint8(last, view.getUint8(last) & 0x7f);
    return last + 1;
  }

  function uint32(position: number, value: number): number {
    if (typeof value !== "number" || value >>> 0 !== value) {
      notUint32(value);
    }
    return varint(position, value | 0);
  }

  function int32(position: number, value: number): number {
    if (typeof value !== "number" || (value | 0) !== value) {
      notInt32(value);
    }
    return value < 0 ? wide(position, value, -1) : varint(position, value);
  }

  /** Writes an enum's number, which is most often one byte. */
  function item(position: number, value: number): number {
    const isSmall = typeof value === "number" && (value & 0x7f) === value;
    return isSmall ? byte(position, value) : int32(position, value);
  }

  function sint32(position: number, value: number): number {
    if (typeof value !== "number" || (value | 0) !== value) {
      notInt32(value);
    }
    return varint(position, (value << 1) ^ (value >> 31));
  }

  /** Writes the bits of a 64-bit integer as a varint. */
  function bigint(position: number, value: bigint): number {
    whole[0] = value;
    return wide(position, halves[LOW] as number, halves[LOW ^ 1] as number);
  }

  function uint64(position: number, value: bigint): number {
    return bigint(position, unsigned(value));
  }

  function int64(position: number, value: bigint): number {
    return bigint(position, signed(value));
  }

  function bool(position: number, value: boolean): number {
    if (typeof value !== "boolean") {
      refuse(value, "true or false");
    }
    return byte(position, value ? 1 : 0);
  }

  function fixed32(position: number, value: number): number {
    if (typeof value !== "number" || value >>> 0 !== value) {
      notUint32(value);
    }
    return sfixed32(position, value | 0);
  }

  function sfixed32(position: number, value: number): number {
    if (typeof value !== "number" || (value | 0) !== value) {
      notInt32(value);
    }
    view.setInt32(position, value, true);
    return position + 4;
  }

  /** Rounds to 32 bits, but never from a finite number to an infinite one. */
  function float(position: number, value: number): number {
    if (typeof value !== "number" || !(value * value < 1e77)) {
      checkFloat(value);
    }
    view.setFloat32(position, value, true);
    return position + 4;
  }

  /** Whether a plain `float` is written: unless all its 32 bits are zero. */
  function hasFloat(value: number): boolean {
    return typeof value !== "number" || value * value > 1e-89 || !Object.is(Math.fround(value), 0);
  }

  function double(position: number, value: number): number {
    if (typeof value !== "number") {
      refuse(value, "a number");
    }
    view.setFloat64(position, value, true);
    return position + 8;
  }

  function string(position: number, value: string): number {
    if (typeof value !== "string") {
      refuse(value, "a string");
    }
    // A `Uint8Array` would drop in silence what it has no room for.
    view.getUint8(position + 3 * value.length);
    return close(position + 1, writeUtf8(bytes, position + 1, value));
  }

  return {
    bytes,
    view,
    byte,
    close,
    varint,
    uint32,
    int32,
    item,
    sint32,
    uint64,
    int64,
    bool,
    fixed32,
    sfixed32,
    float,
    hasFloat,
    double,
    string,
  };
}

/** The writer of the message that is being encoded. */
export let writer = /* @__PURE__ */ makeWriter(1 << 20);

/** Makes `other` the writer. */
export function useWriter(other: typeof writer): void {
  writer = other;
}

// These steps would gain little in the closure, and out here a bundler can drop them.

export function writeSint64(position: number, value: bigint): number {
  return writer.uint64(position, signed(value) < 0n ? ~(value + value) : value + value);
}

export function writeFixed64(position: number, value: bigint): number {
  writer.view.setBigUint64(position, unsigned(value), true);
  return position + 8;
}

export function writeSfixed64(position: number, value: bigint): number {
  writer.view.setBigInt64(position, signed(value), true);
  return position + 8;
}

export function writeBytes(position: number, value: Uint8Array): number {
  checkBytes(value);
  return writeRaw(writer.varint(position, value.length), value);
}

/** Writes bytes as they are, with no length. */
export function writeRaw(position: number, value: Uint8Array): number {
  checkBytes(value);
  writer.bytes.set(value, position);
  return position + value.length;
}

function notInt32(value: unknown): never {
  refuse(value, "a signed 32-bit integer");
}

function notUint32(value: unknown): never {
  refuse(value, "an unsigned 32-bit integer");
}

function signed(value: bigint): bigint {
  const fits = typeof value === "bigint" && BigInt.asIntN(64, value) === value;
  return fits ? value : refuse(value, "a signed 64-bit bigint");
}

function unsigned(value: bigint): bigint {
  const fits = typeof value === "bigint" && BigInt.asUintN(64, value) === value;
  return fits ? value : refuse(value, "an unsigned 64-bit bigint");
}
