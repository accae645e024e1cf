// Which part of the ground is on the screen.

/** A place on the ground, in metres. North is up the screen, and is +z. */
export interface Point {
  readonly x: number;
  readonly z: number;
}

export function distance(from: Point, to: Point): number {
  return Math.hypot(to.x - from.x, to.z - from.z);
}

export function nearest<T extends { readonly position: Point }>(
  place: Point,
  things: T[],
): T | undefined {
  return things.toSorted((a, b) => distance(place, a.position) - distance(place, b.position))[0];
}

export class Camera {
  readonly context: CanvasRenderingContext2D;
  centre: Point = { x: 0, z: 0 };
  /** How many CSS pixels make a metre. */
  #scale = 1;
  readonly #canvas: HTMLCanvasElement;

  constructor(canvas: HTMLCanvasElement) {
    const context = canvas.getContext("2d", { alpha: false });
    if (!context) {
      throw new Error("this browser cannot draw on a canvas");
    }
    this.context = context;
    this.#canvas = canvas;
  }

  /** How many metres there are from the centre to the screen's edges. */
  get extent(): Point {
    return {
      x: this.#canvas.clientWidth / 2 / this.#scale,
      z: this.#canvas.clientHeight / 2 / this.#scale,
    };
  }

  /** Fits the canvas to the window. After this, the context's (x, -z) is the place (x, z). */
  startFrame(): void {
    const canvas = this.#canvas;
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height) {
      canvas.width = width;
      canvas.height = height;
    }
    this.#scale = Math.max(22, Math.max(canvas.clientWidth, canvas.clientHeight) / 44);
    const pixels = this.#scale * devicePixelRatio;
    this.context.setTransform(pixels, 0, 0, pixels, width / 2, height / 2);
    this.context.translate(-this.centre.x, this.centre.z);
  }

  /** Runs `draw` with the origin at `place`. */
  at(place: Point, draw: () => void): void {
    this.context.save();
    this.context.translate(place.x, -place.z);
    draw();
    this.context.restore();
  }

  /** Writes `text` so many metres above `place`, in a size that does not depend on the scale. */
  write(text: string, place: Point, height: number, colour: string, pixels = 12): void {
    this.at({ x: place.x, z: place.z + height }, () => {
      const context = this.context;
      context.scale(1 / this.#scale, 1 / this.#scale);
      context.font = `600 ${pixels}px system-ui, sans-serif`;
      context.textAlign = "center";
      context.lineJoin = "round";
      context.lineWidth = 3;
      context.strokeStyle = "#101a14d0";
      context.strokeText(text, 0, 0);
      context.fillStyle = colour;
      context.fillText(text, 0, 0);
    });
  }

  placeUnder(pointer: MouseEvent): Point {
    return {
      x: this.centre.x + pointer.clientX / this.#scale - this.extent.x,
      z: this.centre.z - pointer.clientY / this.#scale + this.extent.z,
    };
  }
}
