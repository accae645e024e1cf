import { CodecError, refuse } from "./errors.ts";

// Browsers and Node both have these two. They are declared here so that neither's types are needed.
declare const TextDecoder: new (
  label: string,
  options: { fatal: boolean; ignoreBOM: boolean },
) => { decode(bytes: Uint8Array): string };
declare const TextEncoder: new () => {
  encodeInto(text: string, bytes: Uint8Array): { written: number };
};

/** Up to this length, a loop is quicker than a call into the host. */
const SHORT = 64;

const decoder = /* @__PURE__ */ new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const encoder = /* @__PURE__ */ new TextEncoder();

/** An array for each length, so that a string is made by one call and with no garbage. */
const unitArrays: number[][] = /* @__PURE__ */ Array.from({ length: SHORT + 1 }, (_, length) =>
  Array.from({ length }, () => 0),
);

function notUtf8(): never {
  throw new CodecError("invalidUtf8", "the string is not UTF-8");
}

/** The text of the bytes from `start` to `end`, which must be UTF-8. */
export function readUtf8(bytes: Uint8Array, start: number, end: number): string {
  const length = end - start;
  if (length > SHORT) {
    try {
      return decoder.decode(bytes.subarray(start, end));
    } catch {
      notUtf8();
    }
  }
  const units = unitArrays[length] as number[];
  let seen = 0;
  for (let index = 0; index < length; index++) {
    const byte = bytes[start + index] as number;
    units[index] = byte;
    seen |= byte;
  }
  return String.fromCharCode.apply(null, seen < 0x80 ? units : toUtf16(units));
}

/** Decodes a short text in place, and returns the array that holds just its units. */
function toUtf16(units: number[]): number[] {
  let count = 0;
  for (let next = 0; next < units.length; ) {
    let point = units[next++] as number;
    if (point >= 0x80) {
      const following = point < 0xe0 ? 1 : point < 0xf0 ? 2 : 3;
      if (point < 0xc2 || point > 0xf4 || next + following > units.length) {
        notUtf8();
      }
      point &= 0x3f >> following;
      for (let left = following; left > 0; left--) {
        const bits = (units[next++] as number) ^ 0x80;
        if (bits > 0x3f) {
          notUtf8();
        }
        point = (point << 6) | bits;
      }
      const isOverlong = point >> (5 * following + 1) === 0;
      if (isOverlong || point >> 11 === 0x1b || point > 0x10ffff) {
        notUtf8();
      }
      if (point > 0xffff) {
        units[count++] = 0xd7c0 + (point >> 10);
        point = 0xdc00 | (point & 0x3ff);
      }
    }
    units[count++] = point;
  }
  const exact = unitArrays[count] as number[];
  for (let index = 0; index < count; index++) {
    exact[index] = units[index] as number;
  }
  return exact;
}

/** Refuses text that UTF-8 cannot hold. */
export function checkWellFormed(text: string): void {
  if (/\p{Cs}/u.test(text)) {
    refuse(text, "a string with no lone surrogate");
  }
}

/** Writes `text` at `start`, where three bytes for each of its units are free, and returns its end. */
export function writeUtf8(bytes: Uint8Array, start: number, text: string): number {
  const length = text.length;
  if (length > SHORT) {
    return writeByHost(bytes, start, text);
  }
  let end = start;
  for (let index = 0; index < length; index++) {
    const unit = text.charCodeAt(index);
    if (unit < 0x80) {
      bytes[end++] = unit;
    } else if (unit < 0x800) {
      bytes[end++] = 0xc0 | (unit >> 6);
      bytes[end++] = 0x80 | (unit & 0x3f);
    } else if (unit >> 11 !== 0x1b) {
      bytes[end++] = 0xe0 | (unit >> 12);
      bytes[end++] = 0x80 | ((unit >> 6) & 0x3f);
      bytes[end++] = 0x80 | (unit & 0x3f);
    } else {
      return writeByHost(bytes, start, text);
    }
  }
  return end;
}

function writeByHost(bytes: Uint8Array, start: number, text: string): number {
  checkWellFormed(text);
  return start + encoder.encodeInto(text, bytes.subarray(start)).written;
}
