import { steadyTime } from "./platform.ts";
import { type StopTimer, startTimer } from "./timers.ts";

interface Waiting {
  readonly bytes: Uint8Array;
  readonly isEntityCall: boolean;
  next?: Waiting;
}

/** Keeps entity calls to the server's rate, and each later request behind them. */
export class Pacer {
  readonly #perSecond: number;
  readonly #write: (bytes: Uint8Array) => void;
  #tokens: number;
  #refilledAt = steadyTime();
  #first: Waiting | undefined;
  #last: Waiting | undefined;
  #waitingBytes = 0;
  #stopTimer: StopTimer | undefined;

  /** A rate of 0 is no limit. */
  constructor(perSecond: number, write: (bytes: Uint8Array) => void) {
    this.#perSecond = perSecond;
    this.#write = write;
    this.#tokens = perSecond;
  }

  get waitingBytes(): number {
    return this.#waitingBytes;
  }

  add(bytes: Uint8Array, isEntityCall: boolean): void {
    const waiting = { bytes, isEntityCall: isEntityCall && this.#perSecond > 0 };
    if (this.#last === undefined) {
      this.#first = waiting;
    } else {
      this.#last.next = waiting;
    }
    this.#last = waiting;
    this.#waitingBytes += bytes.length;
    this.writeDue();
  }

  /** Writes what the rate allows by now. A timer does so too, but a background tab delays it. */
  writeDue(): void {
    while (this.#first !== undefined) {
      if (this.#first.isEntityCall && !this.#takeToken()) {
        this.#stopTimer ??= startTimer(((1 - this.#tokens) / this.#perSecond) * 1000, () => {
          this.#stopTimer = undefined;
          this.writeDue();
        });
        return;
      }
      this.#write(this.#shift(this.#first));
    }
  }

  /** Writes all that waits, and returns how many milliseconds the server needs to read it. */
  flush(): number {
    let calls = 0;
    while (this.#first !== undefined) {
      if (this.#first.isEntityCall) {
        calls += 1;
      }
      this.#write(this.#shift(this.#first));
    }
    return calls === 0 ? 0 : (calls / this.#perSecond) * 1000;
  }

  /** Drops all that waits. */
  stop(): void {
    this.#stopTimer?.();
    this.#first = undefined;
    this.#last = undefined;
    this.#waitingBytes = 0;
  }

  #takeToken(): boolean {
    const now = steadyTime();
    const gained = ((now - this.#refilledAt) / 1000) * this.#perSecond;
    this.#tokens = Math.min(this.#perSecond, this.#tokens + gained);
    this.#refilledAt = now;
    if (this.#tokens < 1) {
      return false;
    }
    this.#tokens -= 1;
    return true;
  }

  #shift(first: Waiting): Uint8Array {
    this.#first = first.next;
    if (this.#first === undefined) {
      this.#last = undefined;
    }
    this.#waitingBytes -= first.bytes.length;
    return first.bytes;
  }
}
