import { steadyTime } from "./platform.ts";
import { type StopTimer, startTimer } from "./timers.ts";

const BEATS_UNTIL_DEAD = 3;

/**
 * Pings a silent server, and notices one that stays silent.
 *
 * It counts its timer's beats, and not the time. A background tab or a sleeping laptop may delay a
 * beat by minutes, and the server must still get the chance to answer a ping.
 */
export class Heartbeat {
  readonly #periodMs: number;
  readonly #ping: () => void;
  readonly #giveUp: () => void;
  #lastHeard = steadyTime();
  #silentBeats = 0;
  #stopTimer: StopTimer;

  constructor(periodMs: number, ping: () => void, giveUp: () => void) {
    this.#periodMs = periodMs;
    this.#ping = ping;
    this.#giveUp = giveUp;
    this.#stopTimer = startTimer(periodMs, () => this.#beat());
  }

  heard(): void {
    this.#lastHeard = steadyTime();
    this.#silentBeats = 0;
  }

  stop(): void {
    this.#stopTimer();
  }

  #beat(): void {
    const earlyMs = this.#lastHeard + this.#periodMs - steadyTime();
    this.#stopTimer = startTimer(earlyMs > 0 ? earlyMs : this.#periodMs, () => this.#beat());
    if (earlyMs > 0) {
      return;
    }
    this.#silentBeats += 1;
    if (this.#silentBeats === 1) {
      this.#ping();
    } else if (this.#silentBeats === BEATS_UNTIL_DEAD) {
      this.#giveUp();
    }
  }
}
