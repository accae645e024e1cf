// What the client uses of a browser or of Node. It is declared here, so that the run time's types
// check whichever of the two a project has told the compiler about.

interface MinimalSignal {
  readonly aborted: boolean;
  readonly reason: unknown;
  throwIfAborted(): void;
  addEventListener(type: "abort", listener: () => void): void;
  removeEventListener(type: "abort", listener: () => void): void;
}

/** An `AbortSignal`. */
export type Signal = typeof globalThis extends { AbortSignal: { prototype: infer Declared } }
  ? Declared
  : MinimalSignal;

export interface Aborter {
  readonly signal: Signal;
  abort(reason: unknown): void;
}

interface Port {
  onmessage: () => void;
  postMessage(message: undefined): void;
  close(): void;
}

interface Platform {
  readonly AbortController: new () => Aborter;
  readonly MessageChannel: new () => { port1: Port; port2: Port };
  readonly TextDecoder: new (
    label?: "utf-8",
    options?: { fatal: boolean; ignoreBOM: boolean },
  ) => { decode(bytes: Uint8Array): string };
  readonly TextEncoder: new () => {
    encode(text: string): Uint8Array;
    encodeInto(text: string, room: Uint8Array): { written: number };
  };
  readonly console: { error(...values: unknown[]): void };
  readonly performance: { now(): number };
  setTimeout(fire: () => void, delayMs: number): unknown;
  clearTimeout(timer: unknown): void;
}

export const platform = globalThis as unknown as Platform;

/** A steady clock, in milliseconds. */
export function steadyTime(): number {
  return platform.performance.now();
}
