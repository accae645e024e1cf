// The `<validate>` rules. Generated code calls one function for each.

import { prepend } from "../codec/errors.ts";
import { encode, type WriteFields } from "../codec/message.ts";
import { sortedKeys } from "../codec/values.ts";

/** An attribute of `<validate>`. */
export type Rule = "required" | "min" | "max" | "minLength" | "maxLength" | "minItems" | "maxItems";

/** The first `<validate>` rule that a value breaks. */
export class ValidationError extends Error {
  override name = "ValidationError";
  /** The rule. */
  kind: Rule;
  /** The place, in the schema's names, such as `login.AuthReply.characters[2].nickname`. */
  path: string;

  constructor(kind: Rule, path: string, reason: string) {
    super(reason);
    this.kind = kind;
    this.path = path;
  }
}

/** `required`, given whether the field is set, not empty or not zero. */
export function required(field: string, isSet: boolean): void {
  if (!isSet) {
    throw new ValidationError("required", field, "a value is required");
  }
}

function subject(rule: Rule): string {
  if (rule.endsWith("Items")) {
    return "the number of items";
  }
  return rule.endsWith("Length") ? "the length" : "the value";
}

/** Any other rule. NaN is within no bound, and a `float` is compared as `round` makes it. */
export function bound<T extends number | bigint>(
  field: string,
  rule: Rule,
  value: T,
  limit: T,
  round: (value: T) => number | bigint = (exact) => exact,
): void {
  const isLeast = rule.startsWith("min");
  if (!(isLeast ? round(value) >= round(limit) : round(value) <= round(limit))) {
    const demand = `${subject(rule)} must be at ${isLeast ? "least" : "most"} ${limit}`;
    throw new ValidationError(rule, field, `${demand}, not ${value}`);
  }
}

/** How many Unicode scalars `text` has. */
export function scalarCount(text: string): number {
  let count = 0;
  for (const _ of text) {
    count++;
  }
  return count;
}

/** The rules of a struct or a container in a field, or at an index or a key. */
export function inside<T>(
  field: string | undefined,
  key: unknown,
  value: T,
  check: (value: T) => void,
): void {
  try {
    check(value);
  } catch (error) {
    if (error instanceof ValidationError) {
      error.path = prepend(error.path, field, key);
    }
    throw error;
  }
}

/** Applies `check` to a value if it is set. */
export function ifSet<T>(check: (value: T) => void): (value: T | undefined) => void {
  return (value) => {
    if (value !== undefined) {
      check(value);
    }
  };
}

/** Applies `check` to each item of a list. */
export function eachItem<T>(check: (item: T) => void): (list: readonly T[]) => void {
  return (list) => {
    for (const [index, item] of list.entries()) {
      inside(undefined, index, item, check);
    }
  };
}

/** Applies `check` to each value of a map, in the order of their keys. */
export function eachValue<T>(check: (value: T) => void): (map: ReadonlyMap<unknown, T>) => void {
  return (map) => {
    for (const key of sortedKeys(map)) {
      inside(undefined, key, map.get(key) as T, check);
    }
  };
}

/** The body of every `validate`. A struct with no rule inside it has no `check`. */
export function validate<T>(
  name: string,
  fields: WriteFields<T>,
  value: T,
  check?: (value: T) => void,
): void {
  // Rules are about values of the right types, which hold no cycle.
  encode(name, fields, value);
  try {
    check?.(value);
  } catch (error) {
    if (error instanceof ValidationError) {
      const path = prepend(error.path, name);
      throw new ValidationError(error.kind, path, `invalid ${path}: ${error.message}`);
    }
    throw error;
  }
}
