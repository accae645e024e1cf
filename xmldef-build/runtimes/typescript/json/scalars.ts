import { checkWellFormed, readUtf8, writeUtf8 } from "../codec/text.ts";
import { checkFloat } from "../codec/values.ts";
import type { JsonForm } from "./parser.ts";

// Browsers and Node both have these two.
declare function atob(base64: string): string;
declare function btoa(binary: string): string;

function toInteger(value: unknown, token: string): bigint | undefined {
  const digits = typeof value === "string" ? value : token;
  if (/^[-+]?0*\d{1,20}$/.test(digits)) {
    return BigInt(digits);
  }
  return Number.isSafeInteger(value) ? BigInt(value as number) : undefined;
}

/** An integer of so many bits: a `bigint` if they are 64, and else a `number`. */
export function jsonInteger(bits: number, isSigned: boolean): JsonForm<number | bigint> {
  const expected = `${isSigned ? "a signed" : "an unsigned"} ${bits}-bit integer`;
  return {
    write: String,
    read: (parser) =>
      parser.scalar(expected, (value, token) => {
        const integer = toInteger(value, token);
        const wrap = isSigned ? BigInt.asIntN : BigInt.asUintN;
        if (integer === undefined || wrap(bits, integer) !== integer) {
          return undefined;
        }
        return bits === 64 ? integer : Number(integer);
      }),
  };
}

function toDouble(value: unknown): number | undefined {
  if (typeof value === "string" && /^(NaN|-?Infinity)$/.test(value)) {
    return Number(value);
  }
  const isDecimal = typeof value === "string" && /^[-+.\de]+$/i.test(value);
  const number = isDecimal ? Number(value) : value;
  return Number.isFinite(number) ? (number as number) : undefined;
}

function writeDouble(value: number): string {
  if (Object.is(value, -0)) {
    return "-0.0";
  }
  return Number.isFinite(value) ? `${value}` : `"${value}"`;
}

/** A `double`. */
export const jsonDouble: JsonForm<number> = {
  write: writeDouble,
  read: (parser) => parser.scalar("a number", toDouble),
};

/** A `float`, which is written with the fewest digits that tell it from the other floats. */
export const jsonFloat: JsonForm<number> = {
  write(value) {
    const float = Math.fround(value);
    for (let digits = 1; digits <= 9 && float !== 0; digits++) {
      // Of two that are equally near, Rust writes the even one, and `toPrecision` the larger.
      const longer = float.toExponential(digits);
      const isTie = Number(longer) === float && /[02468]\.?5e/.test(longer);
      const shorter = Number(isTie ? longer.replace("5e", "e") : float.toPrecision(digits));
      if (Math.fround(shorter) === float) {
        return writeDouble(shorter);
      }
    }
    return writeDouble(float);
  },
  read: (parser) =>
    parser.scalar("a number that fits a float", (value) => {
      const double = toDouble(value) as number;
      checkFloat(double);
      return Math.fround(double);
    }),
};

/** A `bool`. As a map's key it is in quotes. */
export const jsonBool: JsonForm<boolean> = {
  write: String,
  read: (parser) =>
    parser.scalar("true or false", (value) =>
      /^(true|false)$/.test(`${value}`) ? `${value}` === "true" : undefined,
    ),
};

/** A `string`. */
export const jsonString: JsonForm<string> = {
  write: (value) => JSON.stringify(value),
  read: (parser) =>
    parser.scalar("a string", (value) => {
      if (typeof value !== "string") {
        return undefined;
      }
      checkWellFormed(value);
      return value;
    }),
};

/** `bytes`, as standard base64 with padding. */
export const jsonBytes: JsonForm<Uint8Array> = {
  write: (value) => `"${btoa(Array.from(value, (byte) => String.fromCharCode(byte)).join(""))}"`,
  read: (parser) =>
    parser.scalar("a base64 string", (value) => {
      const binary = atob(value as string);
      // `atob` alone would also take spaces, and do without padding.
      const isCanonical = btoa(binary) === value;
      return isCanonical ? Uint8Array.from(binary, (char) => char.charCodeAt(0)) : undefined;
    }),
};

/** The engines' `STRING`: a string if it is UTF-8, and else `{"base64": "…"}`. */
export const jsonByteString: JsonForm<Uint8Array> = {
  write(value) {
    try {
      return JSON.stringify(readUtf8(value, 0, value.length));
    } catch {
      return `{"base64":${jsonBytes.write(value)}}`;
    }
  },
  read(parser) {
    if (parser.eat("{")) {
      parser.scalar('"base64"', (key) => (key === "base64" ? key : undefined));
      parser.expect(":");
      const bytes = jsonBytes.read(parser);
      parser.expect("}");
      return bytes;
    }
    const text = jsonString.read(parser);
    const bytes = new Uint8Array(3 * text.length);
    return bytes.slice(0, writeUtf8(bytes, 0, text));
  },
};

/** An enum: an item's name, or the number of an item that an open enum does not know. */
export function jsonEnum(items: [number, string][], isClosed: boolean): JsonForm<number> {
  const names = new Map(items);
  const numbers = new Map<unknown, number>(items.map(([number, name]) => [name, number]));
  return {
    write: (value) => JSON.stringify(names.get(value) ?? value),
    read: (parser) =>
      parser.scalar("the name or number of an item of the enum", (value, token) => {
        const number = numbers.get(value) ?? Number(toInteger(value, token));
        const isValid = isClosed ? names.has(number) : (number | 0) === number;
        return isValid ? number : undefined;
      }),
  };
}
