// `JSON.parse` would round integers past 2^53 and hide repeated keys, so it is given only tokens.

import { CodecError, cut, show } from "../codec/errors.ts";

/** A number, a word or any one character, after white space. At the end it matches nothing more. */
const TOKEN = /[ \t\n\r]*([-+.\w]+|.?)/sy;

/** Refuses JSON. */
export function invalidJson(reason: string): never {
  throw new CodecError("invalidJson", reason);
}

/** A JSON text, one token at a time. */
export class Parser {
  readonly text: string;
  position = 0;
  /** The next token as it is written, and at the end an empty one. */
  token = "";
  /** How many structs are open. */
  depth = 0;

  constructor(text: string) {
    this.text = text;
    this.next();
  }

  /** Steps to the next token. */
  next(): void {
    TOKEN.lastIndex = this.position;
    this.token = (TOKEN.exec(this.text) as RegExpExecArray)[1] as string;
    let end = TOKEN.lastIndex;
    if (this.token === '"') {
      const start = end - 1;
      while (end < this.text.length && this.text[end] !== '"') {
        end += this.text[end] === "\\" ? 2 : 1;
      }
      end++;
      this.token = this.text.slice(start, end);
    }
    this.position = end;
  }

  /** Refuses the next token. */
  unexpected(expected: string): never {
    // In quotes, a number or a word would look like a string.
    const shown = /^[\w.+-]+$/.test(this.token) ? cut(this.token) : show(this.token);
    const found = this.token === "" ? "the end" : shown;
    return invalidJson(`expected ${expected}, not ${found}`);
  }

  /** Steps over `token` if it comes next. */
  eat(token: string): boolean {
    const isNext = this.token === token;
    if (isNext) {
      this.next();
    }
    return isNext;
  }

  /** Steps over `token`, which must come next. */
  expect(token: string): void {
    if (!this.eat(token)) {
      this.unexpected(token || "the end");
    }
  }

  /** Reads a scalar through `convert`, which also gets its spelling, and refuses it by returning nothing. */
  scalar<T>(expected: string, convert: (value: unknown, token: string) => T | undefined): T {
    let converted: T | undefined;
    try {
      converted = convert(JSON.parse(this.token), this.token);
    } catch {
      // The error below says what was expected.
    }
    const value = converted ?? this.unexpected(expected);
    this.next();
    return value;
  }

  /** Calls `item` for each item of an array or entry of an object. */
  each(open: string, close: string, item: () => void): void {
    this.expect(open);
    if (!this.eat(close)) {
      do {
        item();
      } while (this.eat(","));
      this.expect(close);
    }
  }
}

/** How the values of one type are written and read. What is written has been checked. */
export interface JsonForm<T> {
  write(value: T): string;
  read(parser: Parser): T;
}
