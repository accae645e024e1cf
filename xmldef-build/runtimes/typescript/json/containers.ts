import { failed, refuse, show, tooDeep, within } from "../codec/errors.ts";
import { encode, MAX_DEPTH, type WriteFields } from "../codec/message.ts";
import { own, sortedKeys } from "../codec/values.ts";
import { invalidJson, type JsonForm, Parser } from "./parser.ts";
import { jsonString } from "./scalars.ts";

function readAt<T>(parser: Parser, form: JsonForm<T>, field?: string, key?: unknown): T {
  try {
    return form.read(parser);
  } catch (error) {
    throw within(error, field, key);
  }
}

/** Calls `entry` at the value of each entry of an object, with its key. */
function readEntries<K>(parser: Parser, keys: JsonForm<K>, entry: (key: K) => void): void {
  const seen = new Set<K>();
  parser.each("{", "}", () => {
    const key = parser.token[0] === '"' ? keys.read(parser) : parser.unexpected("a key");
    if (seen.has(key)) {
      invalidJson(`the key ${show(key)} is repeated`);
    }
    seen.add(key);
    parser.expect(":");
    entry(key);
  });
}

/** A value that may be unset, which is `null`. */
export function jsonOptional<T>(form: JsonForm<T>): JsonForm<T | undefined> {
  return {
    write: (value) => (value === undefined ? "null" : form.write(value)),
    read: (parser) => (parser.eat("null") ? undefined : form.read(parser)),
  };
}

/** A list. */
export function jsonList<T>(items: JsonForm<T>): JsonForm<T[]> {
  return {
    write: (list) => `[${Array.from(list, items.write)}]`,
    read(parser) {
      const list: T[] = [];
      parser.each("[", "]", () => list.push(readAt(parser, items, undefined, list.length)));
      return list;
    },
  };
}

/** A map: an object, whose keys are in quotes whatever their type. */
export function jsonMap<K, V>(keys: JsonForm<K>, values: JsonForm<V>): JsonForm<Map<K, V>> {
  return {
    write(map) {
      const entries = sortedKeys(map).map((key) => {
        const text = keys.write(key);
        return `${text[0] === '"' ? text : `"${text}"`}:${values.write(map.get(key) as V)}`;
      });
      return `{${entries}}`;
    },
    read(parser) {
      const map = new Map<K, V>();
      readEntries(parser, keys, (key) => map.set(key, readAt(parser, values, undefined, key)));
      return map;
    },
  };
}

/** A field. A member of a oneof has the oneof's key, and its own `case`. */
export type JsonField = [name: string, key: string, form: JsonForm<unknown>, member?: string];

type Fields = Record<string, unknown>;
type Chosen = { case: string; value: unknown } | undefined;

/** A struct. Its fields are listed on first use, because they may lead back to it. */
export function jsonStruct<T>(blank: () => T, list: () => JsonField[]): JsonForm<T> {
  let byName: Map<string, JsonField> | undefined;
  const fields = () => (byName ??= new Map(list().map((field) => [field[0], field])));
  return {
    write(struct) {
      const entries: string[] = [];
      for (const [name, key, form, member] of fields().values()) {
        let value = key in {} ? own(struct as Fields, key) : (struct as Fields)[key];
        if (member !== undefined) {
          const chosen = value as Chosen;
          value = chosen?.case === member ? chosen.value : undefined;
        }
        if (value !== undefined) {
          entries.push(`"${name}":${form.write(value)}`);
        }
      }
      return `{${entries}}`;
    },
    read(parser) {
      if (parser.depth++ > MAX_DEPTH) {
        tooDeep();
      }
      const struct = blank() as Fields;
      readEntries(parser, jsonString, (name) => {
        const [, key, form, member] =
          fields().get(name) ?? invalidJson(`it has no field ${show(name)}`);
        const value = readAt(parser, form, name);
        if (member === undefined) {
          struct[key] = value;
        } else if (value !== undefined) {
          if (struct[key] !== undefined) {
            invalidJson(`${name} is a second member of its oneof`);
          }
          struct[key] = { case: member, value };
        }
      });
      parser.depth--;
      return struct as T;
    },
  };
}

/** The body of every `toJson`. */
export function toJson<T>(
  name: string,
  fields: WriteFields<T>,
  form: JsonForm<T>,
  value: T,
): string {
  // Encoding refuses all that is not of its type, so no form has to.
  encode(name, fields, value);
  return form.write(value);
}

/** The body of every `fromJson`. */
export function fromJson<T>(name: string, form: JsonForm<T>, text: string): T {
  try {
    if (typeof text !== "string") {
      refuse(text, "JSON text");
    }
    const parser = new Parser(text);
    parser.eat("\ufeff");
    const value = form.read(parser);
    parser.expect("");
    return value;
  } catch (error) {
    throw failed(error, "read", name);
  }
}
