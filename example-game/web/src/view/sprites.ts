// Avatars and monsters. Each stands on the origin and faces right, and `stride` swings its legs from -1 to 1.

import { box, oval, polygon } from "./shapes.ts";

type Context = CanvasRenderingContext2D;

/** The same name always wears the same colour. */
function hueOf(name: string): number {
  let hue = 0;
  for (const letter of name) {
    hue = (hue * 31 + (letter.codePointAt(0) ?? 0) * 47) % 360;
  }
  return hue;
}

function drawLegs(context: Context, colour: string, stride: number, hips: number[]): void {
  for (const [index, hip] of hips.entries()) {
    const swing = (index % 2 === 0 ? stride : -stride) * 0.14;
    box(context, colour, hip + swing - 0.1, -0.5, 0.2, 0.5);
  }
}

export function drawAvatar(context: Context, name: string, stride: number): void {
  const hue = hueOf(name);
  drawLegs(context, "#3b2f2a", stride, [-0.16, 0.16]);
  polygon(
    context,
    `hsl(${hue} 62% 50%)`,
    [-0.48, -0.35],
    [-0.28, -1.15],
    [0.28, -1.15],
    [0.48, -0.35],
  );
  box(context, "#4a3524", -0.4, -0.68, 0.8, 0.12);
  oval(context, `hsl(${hue} 58% 38%)`, -0.03, -1.45, 0.46);
  oval(context, "#f6d2ac", 0.09, -1.4, 0.31);
  oval(context, "#2a211c", 0.04, -1.43, 0.045);
  oval(context, "#2a211c", 0.26, -1.43, 0.045);
  polygon(
    context,
    "#e6edf2",
    [0.5, -0.75],
    [0.72, -1.5],
    [0.82, -1.58],
    [0.85, -1.44],
    [0.62, -0.7],
  );
  oval(context, "#f6d2ac", 0.54, -0.7, 0.12);
}

export function drawMonster(context: Context, kind: string, stride: number): void {
  if (kind === "wolf") {
    drawWolf(context, stride);
  } else if (kind === "boar") {
    drawBoar(context, stride);
  } else {
    drawGhoul(context);
  }
}

function drawWolf(context: Context, stride: number): void {
  drawLegs(context, "#4d5563", stride, [-0.5, -0.28, 0.24, 0.46]);
  polygon(context, "#5d6675", [-0.55, -0.9], [-1.25, -1.15], [-1.05, -0.7], [-0.6, -0.55]);
  oval(context, "#7b8595", 0, -0.7, 0.74, 0.34);
  polygon(context, "#5d6675", [0.4, -1.1], [0.48, -1.56], [0.76, -1.2]);
  oval(context, "#8b95a5", 0.64, -1, 0.33, 0.29);
  polygon(context, "#c9cfd8", [0.78, -1.05], [1.24, -0.94], [1.16, -0.8], [0.7, -0.74]);
  oval(context, "#20242b", 1.21, -0.92, 0.06);
  oval(context, "#ffe066", 0.76, -1.08, 0.055);
}

function drawBoar(context: Context, stride: number): void {
  drawLegs(context, "#432c1f", stride, [-0.5, -0.26, 0.22, 0.46]);
  polygon(
    context,
    "#432c1f",
    [-0.6, -0.9],
    [-0.4, -1.3],
    [-0.2, -1.1],
    [0, -1.38],
    [0.2, -1.1],
    [0.45, -1.32],
    [0.55, -0.9],
  );
  oval(context, "#7a5236", 0, -0.7, 0.8, 0.47);
  oval(context, "#8a5f40", 0.62, -0.68, 0.38, 0.34);
  oval(context, "#dba08c", 1, -0.6, 0.13, 0.17);
  polygon(context, "#fff6e0", [0.7, -0.45], [0.9, -0.86], [0.87, -0.43]);
  oval(context, "#1d130d", 0.68, -0.8, 0.055);
}

function drawGhoul(context: Context): void {
  polygon(
    context,
    "#7fb8a0",
    [-0.5, -1.3],
    [-0.62, 0],
    [-0.3, -0.25],
    [0, 0],
    [0.3, -0.25],
    [0.62, 0],
    [0.5, -1.3],
  );
  oval(context, "#9ad3b9", 0, -1.3, 0.52);
  oval(context, "#d81e3f", -0.18, -1.38, 0.09);
  oval(context, "#d81e3f", 0.2, -1.38, 0.09);
  oval(context, "#1d2b26", 0, -1.06, 0.16, 0.1);
}

/** What is left of a monster until someone loots it. */
export function drawTreasure(context: Context, seconds: number): void {
  oval(context, "#ffe08a44", 0, -0.3, 0.85 + Math.sin(seconds * 5) * 0.08);
  box(context, "#7a4a22", -0.5, -0.7, 1, 0.7);
  box(context, "#ffd166", -0.5, -0.46, 1, 0.1);
  box(context, "#ffd166", -0.1, -0.52, 0.2, 0.28);
}
