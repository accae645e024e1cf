import type { Stamp } from "./clock.ts";
import { between, type WirePose } from "./pose.ts";

const MAX_SAMPLES = 128;
/** How much older than the shown time a sample is kept, in case the clock goes back. */
const SLACK_MS = 250;

interface Sample {
  readonly time: number;
  readonly pose: WirePose;
}

/** An entity's recent poses, between which it is drawn. */
export class Track {
  #samples: Sample[] = [];

  add(before: WirePose, after: WirePose, stamp: Stamp, delay: number): void {
    const samples = this.#samples;
    const last = samples.at(-1)?.time ?? Number.NEGATIVE_INFINITY;
    // An entity that has stood still sets out in the tick before its move, and not long ago.
    if (stamp.time - last > delay && stamp.timeBefore > last) {
      samples.push({ time: stamp.timeBefore, pose: before });
    }
    samples.push({ time: stamp.time, pose: after });

    const oldest = stamp.time - delay - SLACK_MS;
    while (
      samples.length > MAX_SAMPLES ||
      (samples[1] !== undefined && samples[1].time <= oldest)
    ) {
      samples.shift();
    }
  }

  clear(): void {
    this.#samples = [];
  }

  /** The pose at `time`, unless there are no samples. */
  at(time: number): WirePose | undefined {
    let earlier: Sample | undefined;
    for (const later of this.#samples) {
      if (later.time > time) {
        if (earlier === undefined) {
          return later.pose;
        }
        const share = (time - earlier.time) / (later.time - earlier.time);
        return between(earlier.pose, later.pose, share);
      }
      earlier = later;
    }
    return earlier?.pose;
  }
}
