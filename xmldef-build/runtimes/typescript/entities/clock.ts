// The server's clock, by the method of docs/replication.md. Times are in milliseconds.

const ROUND_TRIPS_KEPT = 5;
const WINDOW_MS = 2000;
const JUMP_MS = 250;
/** The share by which the clock may run faster or slower, to correct itself. */
const MAX_DRIFT = 0.1;
const PING_PERIOD_MS = 5000;

/** What a client knows of the server's time. Each is in milliseconds, and `undefined` until known. */
export interface Clock {
  /** An estimate of the world's time on the server now. */
  readonly serverTime: number | undefined;
  /** The time for a message to reach the server and come back. */
  readonly roundTrip: number | undefined;
  /** The number of the tick in which the latest packet was written. */
  readonly packetTick: number | undefined;
  /** The world's time in that tick. */
  readonly packetTime: number | undefined;
}

/** The latest Time record. */
export interface Stamp {
  readonly tick: number;
  readonly time: number;
  /** About the time of the tick before. */
  readonly timeBefore: number;
}

export class ServerClock implements Clock {
  /** How far the interpolated poses are behind the packets. */
  readonly delay: number;
  readonly #now: () => number;
  #stamp: Stamp | undefined;
  #roundTrips: number[] = [];
  #local = 0;
  /** Turns the local time into the time that a packet would have if it arrived now. */
  #offset = 0;
  /** The offset of the least delayed packet in this window, and in the one before. */
  #highest = 0;
  #earlier = 0;
  #windowStart = 0;
  #pingedAt = 0;

  constructor(now: () => number, delay: number) {
    this.#now = now;
    this.delay = delay;
  }

  get stamp(): Stamp | undefined {
    return this.#stamp;
  }

  get packetTick(): number | undefined {
    return this.#stamp?.tick;
  }

  get packetTime(): number | undefined {
    return this.#stamp?.time;
  }

  get roundTrip(): number | undefined {
    const sorted = [...this.#roundTrips].sort((a, b) => a - b);
    return sorted[(sorted.length - 1) >> 1];
  }

  get serverTime(): number | undefined {
    if (this.#stamp === undefined) {
      return undefined;
    }
    return Math.max(0, this.#advance() + this.#offset + (this.roundTrip ?? 0) / 2);
  }

  /** The time whose poses are drawn now. */
  get shownTime(): number {
    return this.#advance() + this.#offset - this.delay;
  }

  addRoundTrip(milliseconds: number): void {
    this.#roundTrips = [...this.#roundTrips, milliseconds].slice(-ROUND_TRIPS_KEPT);
  }

  /** Takes a Time record, and says whether the round trip should be measured again. */
  addStamp(ticks: number, milliseconds: number): boolean {
    const local = this.#advance();
    const previous = this.#stamp;
    const time = (previous?.time ?? 0) + milliseconds;
    const timeBefore = time - milliseconds / Math.max(ticks, 1);
    this.#stamp = { tick: (previous?.tick ?? 0) + ticks, time, timeBefore };

    const sample = time - local;
    if (previous === undefined) {
      this.#offset = sample;
      this.#highest = sample;
      this.#earlier = sample;
      this.#windowStart = local;
      this.#pingedAt = time;
    } else if (local - this.#windowStart >= WINDOW_MS) {
      this.#earlier = this.#highest;
      this.#highest = sample;
      this.#windowStart = local;
    } else {
      this.#highest = Math.max(this.#highest, sample);
    }
    if (Math.abs(this.#error()) > JUMP_MS) {
      this.#offset += this.#error();
    }

    const isPingDue = time - this.#pingedAt >= PING_PERIOD_MS;
    if (isPingDue) {
      this.#pingedAt = time;
    }
    return isPingDue;
  }

  /** Forgets the server, as each connection counts its time from 0. */
  reset(): void {
    this.#stamp = undefined;
    this.#roundTrips = [];
  }

  #error(): number {
    return Math.max(this.#highest, this.#earlier) - this.#offset;
  }

  /** Corrects the offset for the time that has passed, and returns the local time. */
  #advance(): number {
    const local = Math.max(this.#local, this.#now());
    const limit = (local - this.#local) * MAX_DRIFT;
    this.#offset += Math.max(-limit, Math.min(limit, this.#error()));
    this.#local = local;
    return local;
  }
}
