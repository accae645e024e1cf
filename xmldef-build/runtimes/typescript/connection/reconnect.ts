// When a client dials again, and how long it waits first.

import { steadyTime } from "./platform.ts";
import { Code, type StatusError } from "./status.ts";

const FIRST_DELAY_MS = 100;
const MAX_DELAY_MS = 5000;
/** A link that ends sooner than this after its Welcome does not start the backoff afresh. */
const STEADY_MS = 5000;

/** Whether another link may succeed where one has ended with `cause`. */
export function isTransient(cause: StatusError): boolean {
  switch (cause.code) {
    case Code.ConnectionLost:
    case Code.TimedOut:
    case Code.Busy:
    case Code.ShuttingDown:
      return true;
    default:
      return false;
  }
}

/** Counts the attempts to reconnect, and spreads them out. */
export class Backoff {
  readonly #limitMs: number;
  #attempt = 0;
  #connectedAt: number | undefined;
  #giveUpAt = 0;

  constructor(limitMs: number) {
    this.#limitMs = limitMs;
  }

  connected(): void {
    this.#connectedAt = steadyTime();
  }

  /** The next attempt, after a link has ended. There is none once the limit has passed. */
  next(): { attempt: number; delayMs: number } | undefined {
    const now = steadyTime();
    if (this.#connectedAt !== undefined) {
      if (now - this.#connectedAt >= STEADY_MS) {
        this.#attempt = 0;
      }
      this.#connectedAt = undefined;
      this.#giveUpAt = now + this.#limitMs;
    }
    if (now >= this.#giveUpAt) {
      return undefined;
    }
    this.#attempt += 1;
    const longestMs = Math.min(FIRST_DELAY_MS * 2 ** this.#attempt, MAX_DELAY_MS);
    const delayMs = (longestMs * (1 + Math.random())) / 2;
    return { attempt: this.#attempt, delayMs: Math.min(delayMs, this.#giveUpAt - now) };
  }
}
