// The scenery. The server knows nothing of it: each tile's look follows from its place.

import type { Camera, Point } from "./camera.ts";
import { box, oval, polygon } from "./shapes.ts";

const TILE = 2;
/** Trees grow only beyond where the monsters roam. */
const CLEARING_RADIUS = 20;
const FLOWERS = ["#fff6e0", "#ffd166", "#f7a8c4", "#c3b1ff"];

/** A number from 0 to 1 that is always the same for one place and `salt`. */
function noise(place: Point, salt: number): number {
  const wave = Math.sin(place.x * 127.1 + place.z * 311.7 + salt * 74.7) * 43758.5453;
  return wave - Math.floor(wave);
}

/** The tiles on the screen and just beyond it, from north to south. */
function* tiles(camera: Camera): Generator<Point> {
  const { centre, extent } = camera;
  const west = Math.floor((centre.x - extent.x) / TILE - 2) * TILE;
  const north = Math.ceil((centre.z + extent.z) / TILE + 1) * TILE;
  for (let z = north; z > centre.z - extent.z - 3 * TILE; z -= TILE) {
    for (let x = west; x < centre.x + extent.x + 2 * TILE; x += TILE) {
      yield { x, z };
    }
  }
}

function fill(camera: Camera, style: string | CanvasGradient): void {
  const { centre, extent, context } = camera;
  context.fillStyle = style;
  context.fillRect(
    centre.x - extent.x - 1,
    -centre.z - extent.z - 1,
    2 * extent.x + 2,
    2 * extent.z + 2,
  );
}

export function drawMeadow(camera: Camera): void {
  const context = camera.context;
  fill(camera, "#6aa84f");
  for (const tile of tiles(camera)) {
    if (noise(tile, 1) < 0.14) {
      oval(
        context,
        noise(tile, 2) < 0.5 ? "#72b055" : "#63a04b",
        tile.x,
        -tile.z,
        1.6 + noise(tile, 3) * 1.6,
        1.3,
      );
    }
  }
  oval(context, "#9db464", 0, 0, 3.9, 2.7);
  oval(context, "#cdb882", 0, 0, 3.4, 2.3);
  for (const tile of tiles(camera)) {
    const place = { x: tile.x + noise(tile, 4) * TILE, z: tile.z + noise(tile, 5) * TILE };
    const fromMiddle = Math.hypot(place.x, place.z);
    if (fromMiddle > CLEARING_RADIUS && noise(tile, 6) < 0.3) {
      camera.at(place, () => drawTree(context));
    } else if (fromMiddle > 4) {
      camera.at(place, () => drawUndergrowth(context, noise(tile, 7)));
    }
  }
}

function drawTree(context: CanvasRenderingContext2D): void {
  oval(context, "#0002", 0, 0, 1.2, 0.45);
  box(context, "#6b4a2f", -0.18, -0.9, 0.36, 0.95);
  polygon(context, "#2c6640", [-1.3, -0.7], [0, -2.7], [1.3, -0.7]);
  polygon(context, "#377a4a", [-1, -1.7], [0, -3.5], [1, -1.7]);
}

function drawUndergrowth(context: CanvasRenderingContext2D, chance: number): void {
  if (chance < 0.35) {
    polygon(
      context,
      "#52903f",
      [-0.2, 0],
      [-0.27, -0.3],
      [-0.07, -0.1],
      [0, -0.42],
      [0.08, -0.1],
      [0.27, -0.3],
      [0.2, 0],
    );
  } else if (chance < 0.5) {
    box(context, "#47803a", -0.025, -0.3, 0.05, 0.3);
    oval(context, FLOWERS[Math.floor(chance * 1000) % FLOWERS.length] ?? "#fff", 0, -0.35, 0.13);
    oval(context, "#d98e2b", 0, -0.35, 0.05);
  } else if (chance < 0.53) {
    oval(context, "#7f8a84", 0, 0, 0.4, 0.25);
    oval(context, "#a3ada6", -0.06, -0.08, 0.28, 0.16);
  }
}

export function drawDungeon(camera: Camera, seconds: number): void {
  const context = camera.context;
  fill(camera, "#1d1a26");
  for (const tile of tiles(camera)) {
    const lightness = 22 + noise(tile, 1) * 6;
    box(
      context,
      `hsl(255 12% ${lightness}%)`,
      tile.x + 0.05,
      -tile.z + 0.05,
      TILE - 0.1,
      TILE - 0.1,
    );
  }
  // A carpet and torches lead north, to the ghouls.
  box(context, "#a9823c", -1.5, -28, 3, 30);
  box(context, "#6e2434", -1.35, -27.85, 2.7, 29.7);
  for (let z = 0; z <= 28; z += 7) {
    for (const x of [-4, 4]) {
      camera.at({ x, z }, () => drawTorch(context, Math.sin(seconds * 9 + x + z)));
    }
  }

  const { x, z } = camera.centre;
  const darkness = context.createRadialGradient(x, -z, 5, x, -z, 20);
  darkness.addColorStop(0, "#08061000");
  darkness.addColorStop(1, "#080610e8");
  fill(camera, darkness);
}

function drawTorch(context: CanvasRenderingContext2D, flicker: number): void {
  oval(context, "#ffb34716", 0, -0.6, 2.4 + flicker * 0.08);
  oval(context, "#ffb34720", 0, -0.9, 1.3 + flicker * 0.08);
  box(context, "#15121c", -0.12, -1.2, 0.24, 1.2);
  oval(context, "#ff8c32", 0, -1.45, 0.24, 0.38 + flicker * 0.05);
  oval(context, "#ffe08a", 0, -1.36, 0.12, 0.2);
}
