// The few shapes of which every picture is made, so that the game needs no image files.

type Context = CanvasRenderingContext2D;

export function oval(
  context: Context,
  colour: string,
  x: number,
  y: number,
  radiusX: number,
  radiusY = radiusX,
): void {
  context.fillStyle = colour;
  context.beginPath();
  context.ellipse(x, y, radiusX, radiusY, 0, 0, 2 * Math.PI);
  context.fill();
}

export function box(
  context: Context,
  colour: string,
  x: number,
  y: number,
  width: number,
  height: number,
): void {
  context.fillStyle = colour;
  context.beginPath();
  context.roundRect(x, y, width, height, 0.09);
  context.fill();
}

export function polygon(context: Context, colour: string, ...corners: [number, number][]): void {
  context.fillStyle = colour;
  context.beginPath();
  for (const [x, y] of corners) {
    context.lineTo(x, y);
  }
  context.fill();
}

export function ring(context: Context, colour: string, radius: number): void {
  context.strokeStyle = colour;
  context.lineWidth = 0.08;
  context.beginPath();
  context.ellipse(0, 0, radius, radius * 0.45, 0, 0, 2 * Math.PI);
  context.stroke();
}
