// What the player's avatar is trying to do. The server decides what comes of it.

import { movement, routes } from "../../protocol/index.ts";
import type { Avatar, Game, Monster } from "../game.ts";
import { distance, type Point } from "../view/camera.ts";

/** A little under the server's 3 m, since a monster moves on while a blow travels. */
const REACH = 2.4;
/** The schema allows no place that is further out. */
const EDGE = 1000;
const BLOW_MS = 450;
const STEP_MS = 50;
/** How far ahead a held key aims, in seconds. The avatar stops there when the key is let go. */
const LEAD = 0.25;
const WALK_SPEED = 4;
const RUN_SPEED = 12;

export class Hero {
  readonly #game: Game;
  #prey: Monster | undefined;
  #nextStepAt = 0;
  #nextBlowAt = 0;

  constructor(game: Game) {
    this.#game = game;
  }

  /** The monster that the avatar chases, strikes and then loots. */
  get prey(): Monster | undefined {
    return this.#prey?.hasLeft ? undefined : this.#prey;
  }

  hunt(monster: Monster): void {
    this.#prey = monster;
  }

  walkTo(place: Point): void {
    this.#prey = undefined;
    // A tap comes only once, so it does not wait for its turn.
    this.#nextStepAt = 0;
    this.#step(place, false);
  }

  /** Keeps going in `direction` for as long as this is called. */
  steer(direction: Point, isRunning: boolean): void {
    const me = this.#game.me;
    const length = Math.hypot(direction.x, direction.z);
    if (!me || length === 0) {
      return;
    }
    this.#prey = undefined;
    const ahead = ((isRunning ? RUN_SPEED : WALK_SPEED) * LEAD) / length;
    this.#step(
      { x: me.position.x + direction.x * ahead, z: me.position.z + direction.z * ahead },
      isRunning,
    );
  }

  /** Enters a dungeon, or leaves it. */
  travel(): void {
    if (this.#game.isInDungeon) {
      this.#game.me?.cell.goHome();
    } else {
      this.#game.me?.cell.enterDungeon();
    }
  }

  update(now: number): void {
    const me = this.#game.me;
    const prey = this.prey;
    if (!me || !prey) {
      return;
    }
    const gap = distance(me.position, prey.position);
    if (gap > REACH * 0.8) {
      this.#step(between(prey.position, me.position, (REACH * 0.6) / gap), false);
    }
    if (gap <= REACH && now >= this.#nextBlowAt) {
      this.#nextBlowAt = now + BLOW_MS;
      strikeOrLoot(me, prey);
    }
  }

  #step(goal: Point, isRunning: boolean): void {
    const now = performance.now();
    if (!this.#game.me || now < this.#nextStepAt) {
      return;
    }
    this.#nextStepAt = now + STEP_MS;
    this.#game.client.send(routes.avatarMove, {
      position: { x: withinEdge(goal.x), y: 0, z: withinEdge(goal.z) },
      mode: isRunning ? movement.MoveMode.Run : movement.MoveMode.Walk,
    });
  }
}

function strikeOrLoot(me: Avatar, prey: Monster): void {
  if (prey.combat.hp > 0) {
    me.combat.cell.attack({ target: prey.id });
  } else {
    prey.cell.loot();
  }
}

function between(from: Point, to: Point, share: number): Point {
  return { x: from.x + (to.x - from.x) * share, z: from.z + (to.z - from.z) * share };
}

function withinEdge(coordinate: number): number {
  return Math.max(-EDGE, Math.min(EDGE, coordinate));
}
