// Draws the replicas. It keeps no copy of them: each frame reads what the server has said.

import type { Avatar, Game, Monster } from "../game.ts";
import { Camera, distance, type Point } from "./camera.ts";
import { Effects } from "./effects.ts";
import { drawDungeon, drawMeadow } from "./ground.ts";
import { box, oval, ring } from "./shapes.ts";
import { drawAvatar, drawMonster, drawTreasure } from "./sprites.ts";

/** The schema's default for `hp`. */
export const FULL_HEALTH = 30;
/** Wide enough for a finger. */
const TAP_RADIUS = 1.2;
const GOLD = "#ffd166";
const RED = "#ff7b6b";

type Figure = Avatar | Monster;

export class Scene {
  readonly camera: Camera;
  readonly effects = new Effects();
  readonly #game: Game;
  #isInDungeon = false;

  constructor(canvas: HTMLCanvasElement, game: Game) {
    this.camera = new Camera(canvas);
    this.#game = game;
    game.replicas.onEntered((figure) => this.#watch(figure));
  }

  draw(seconds: number, prey: Monster | undefined): void {
    const { camera } = this;
    const { me, replicas, isInDungeon } = this.#game;
    // While the link is lost, the scenery stays as it was.
    if (me) {
      camera.centre = placeOf(me);
      this.#isInDungeon = isInDungeon;
    }
    camera.startFrame();
    if (this.#isInDungeon) {
      drawDungeon(camera, seconds);
    } else {
      drawMeadow(camera);
    }

    // From north to south, so that the nearer covers the further.
    const figures = replicas.all().sort((a, b) => b.position.z - a.position.z);
    for (const figure of figures) {
      camera.at(placeOf(figure), () =>
        drawFigure(camera.context, figure, figure === prey, seconds),
      );
    }
    for (const avatar of replicas.all("Avatar")) {
      camera.write(avatar.name, placeOf(avatar), 2.3, avatar.isOwn ? GOLD : "#ffffff");
    }
    this.effects.draw(camera);
  }

  /** The monster or other player that is drawn at `place`. */
  figureAt(place: Point): Figure | undefined {
    const feet = { x: place.x, z: place.z - 0.8 };
    const gapTo = (figure: Figure): number => distance(feet, placeOf(figure));
    const figures = this.#game.replicas
      .all()
      .filter((figure) => !figure.isOwn && gapTo(figure) < TAP_RADIUS);
    return figures.sort((a, b) => gapTo(a) - gapTo(b))[0];
  }

  /** A replica's listeners end when it leaves the view. */
  #watch(figure: Figure): void {
    figure.combat.client.onHit(({ damage }) => {
      this.effects.float(`−${damage}`, placeOf(figure), figure.isOwn ? RED : "#ffffff");
    });
    if (!figure.is("Avatar") || !figure.isOwn) {
      return;
    }
    let gold = figure.gold;
    figure.onChanged((property) => {
      if (property === "level") {
        this.effects.float(`Level ${figure.level}!`, placeOf(figure), "#b9f6ca", 4);
      } else if (property === "gold") {
        const gain = figure.gold - gold;
        gold = figure.gold;
        this.effects.float(
          `${gain > 0 ? "+" : "−"}${Math.abs(gain)} gold`,
          placeOf(figure),
          GOLD,
          3,
        );
      }
    });
  }
}

/** The server sends 20 poses a second. The interpolated one moves in every frame. */
function placeOf(figure: Figure): Point {
  return figure.interpolatedPose.position;
}

function drawFigure(
  context: CanvasRenderingContext2D,
  figure: Figure,
  isPrey: boolean,
  seconds: number,
): void {
  oval(context, "#0003", 0, 0, 0.7, 0.24);
  if (isPrey) {
    ring(context, RED, 1.05);
  }
  if (figure.combat.hp === 0) {
    drawTreasure(context, seconds);
    return;
  }
  if (figure.combat.hp < FULL_HEALTH) {
    box(context, "#101a14", -0.65, -2.2, 1.3, 0.22);
    box(context, RED, -0.6, -2.16, (1.2 * figure.combat.hp) / FULL_HEALTH, 0.14);
  }

  const { position, direction } = figure.interpolatedPose;
  const isWalking = distance(position, figure.position) > 0.01;
  const stride = isWalking ? Math.sin(seconds * 13 + figure.id) : 0;
  context.translate(0, -Math.abs(stride) * 0.06);
  context.scale(direction.yaw < 0 ? -1 : 1, 1);
  if (figure.is("Avatar")) {
    drawAvatar(context, figure.name, stride);
  } else {
    drawMonster(context, figure.kind, stride);
  }
}
