// Short-lived marks over the world: damage, finds, and where the player has tapped.

import type { Camera, Point } from "./camera.ts";
import { ring } from "./shapes.ts";

interface Effect {
  readonly start: number;
  readonly milliseconds: number;
  /** `progress` runs from 0 to 1. */
  draw(camera: Camera, progress: number): void;
}

export class Effects {
  #effects: Effect[] = [];

  /** Has `text` rise from so many metres above `place`, and fade. */
  float(text: string, place: Point, colour: string, height = 1): void {
    this.#add(900, (camera, progress) => camera.write(text, place, height + progress, colour, 17));
  }

  ripple(place: Point, colour: string): void {
    this.#add(600, (camera, progress) =>
      camera.at(place, () => ring(camera.context, colour, 0.3 + progress * 0.7)),
    );
  }

  draw(camera: Camera): void {
    const now = performance.now();
    this.#dropFinished(now);
    for (const effect of this.#effects) {
      const progress = (now - effect.start) / effect.milliseconds;
      camera.context.globalAlpha = 1 - progress ** 3;
      effect.draw(camera, progress);
    }
    camera.context.globalAlpha = 1;
  }

  #add(milliseconds: number, draw: Effect["draw"]): void {
    const start = performance.now();
    // A hidden tab draws no frames, and still hears of every blow.
    this.#dropFinished(start);
    this.#effects.push({ start, milliseconds, draw });
  }

  #dropFinished(now: number): void {
    this.#effects = this.#effects.filter((effect) => now < effect.start + effect.milliseconds);
  }
}
