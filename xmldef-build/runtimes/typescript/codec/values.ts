// What generated code asks of the values that it is given, which JavaScript does not keep to their types.

import { CodecError, refuse, tooDeep } from "./errors.ts";

function hasTag(value: unknown, tag: string): boolean {
  return (value as { [Symbol.toStringTag]?: string } | undefined)?.[Symbol.toStringTag] === tag;
}

/** Refuses what is no `Uint8Array`, of this frame or of another. */
export function checkBytes(value: Uint8Array): void {
  if (!(value instanceof Uint8Array || hasTag(value, "Uint8Array"))) {
    refuse(value, "a Uint8Array");
  }
}

/** Refuses what is no object, or lies too deep. */
export function checkStruct(value: object, depth: number): void {
  if (typeof value !== "object" || value === null) {
    refuse(value, "an object");
  }
  if (depth < 0) {
    tooDeep();
  }
}

/** The length of what must be an array. */
export function lengthOf(list: readonly unknown[]): number {
  return Array.isArray(list) ? list.length : refuse(list, "an array");
}

/** Refuses what is no number, or is finite and too large for a `float`. */
export function checkFloat(value: number): void {
  if (typeof value !== "number" || Number.isFinite(value) !== Number.isFinite(Math.fround(value))) {
    refuse(value, "a number that fits a float");
  }
}

/** Whether plain `bytes` are written. */
export function hasBytes(value: Uint8Array): boolean {
  checkBytes(value);
  return value.length > 0;
}

/** A field whose name, such as `constructor`, every object inherits. */
export function own<T extends object, K extends keyof T>(value: T, key: K): T[K] {
  return (Object.hasOwn(value, key) ? value[key] : undefined) as T[K];
}

/** Refuses a oneof that is set to none of its members. */
export function checkCase(chosen: { case: string } | undefined, cases: readonly string[]): void {
  if (chosen !== undefined && !cases.includes(chosen?.case)) {
    refuse(chosen?.case ?? chosen, `{ case, value } with one of the cases ${cases.join(", ")}`);
  }
}

/** `value`, if it is one of a closed enum's `items`. */
export function closed<T extends number>(items: readonly T[], value: number): T {
  if (!items.includes(value as T)) {
    throw new CodecError("unknownEnumValue", `${String(value)} is no item of the closed enum`);
  }
  return value as T;
}

/** `value`, if it is within the range of an 8-bit or 16-bit field. */
export function narrow(value: number, min: number, max: number): number {
  if (typeof value === "number" && (value < min || value > max)) {
    throw new CodecError("outOfRange", `${value} is out of range for the field's type`);
  }
  return value;
}

/** Orders numbers by value, and strings by their UTF-8 bytes. */
function compareKeys(a: unknown, b: unknown): number {
  if (typeof a !== "string" || typeof b !== "string") {
    return (a as number) < (b as number) ? -1 : 1;
  }
  // `<` would put U+10000 and above before U+E000.
  const shared = Math.min(a.length, b.length);
  for (let index = 0; index < shared; index++) {
    if (a.charCodeAt(index) !== b.charCodeAt(index)) {
      return (a.codePointAt(index) as number) - (b.codePointAt(index) as number);
    }
  }
  return a.length - b.length;
}

/** Up to this many keys, inserting each in its place is quicker than a call of `sort`. */
const FEW_KEYS = 16;

/** The keys of what must be a `Map`, in the order in which they are written. */
export function sortedKeys<K>(map: ReadonlyMap<K, unknown>): K[] {
  if (!hasTag(map, "Map")) {
    refuse(map, "a Map");
  }
  const keys = [...map.keys()];
  if (keys.length > FEW_KEYS) {
    return keys.sort(compareKeys);
  }
  for (let next = 1; next < keys.length; next++) {
    const key = keys[next] as K;
    let place = next;
    for (; place > 0 && compareKeys(key, keys[place - 1]) < 0; place--) {
      keys[place] = keys[place - 1] as K;
    }
    keys[place] = key;
  }
  return keys;
}
