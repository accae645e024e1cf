import type { CallOptions } from "./options.ts";
import type { Signal } from "./platform.ts";
import { Code, StatusError } from "./status.ts";
import { type StopTimer, startTimer } from "./timers.ts";

/** The two ways in which a caller stops waiting: its timeout and its signal. */
export class Deadline {
  readonly #name: string;
  readonly #timeoutMs: number;
  readonly #signal: Signal | undefined;
  #stopTimer: StopTimer | undefined;
  #onAbort = (): void => {};

  /** Throws if the request should not be sent at all. */
  constructor(name: string, options: CallOptions, defaultTimeoutMs: number) {
    this.#name = name;
    this.#timeoutMs = options.timeoutMs ?? defaultTimeoutMs;
    this.#signal = options.signal;
    if (!(this.#timeoutMs >= 0)) {
      throw new RangeError(`the timeoutMs of ${name} must be 0 or more, not ${this.#timeoutMs}`);
    }
    this.#signal?.throwIfAborted();
  }

  start(giveUp: (reason: unknown) => void): void {
    this.#stopTimer = startTimer(this.#timeoutMs, () => {
      const text = `${this.#name} had no answer in ${this.#timeoutMs} ms`;
      giveUp(new StatusError(Code.TimedOut, text));
    });
    this.#onAbort = () => giveUp(this.#signal?.reason);
    this.#signal?.addEventListener("abort", this.#onAbort);
  }

  /** Ends the timeout, and leaves the signal in force. */
  stopTimer(): void {
    this.#stopTimer?.();
  }

  stop(): void {
    this.stopTimer();
    this.#signal?.removeEventListener("abort", this.#onAbort);
  }
}
