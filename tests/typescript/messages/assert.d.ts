// Enough of Node's `assert` for a program whose types are checked without Node's.
declare module "node:assert" {
  export function deepStrictEqual(actual: unknown, expected: unknown): void;
}
