// Turns keys, the pointer and the buttons into what the hero does.

import type { Avatar, Game } from "../game.ts";
import { onClick } from "../panels/dom.ts";
import { showNotice } from "../panels/notices.ts";
import { nearest, type Point } from "../view/camera.ts";
import type { Scene } from "../view/scene.ts";
import type { Hero } from "./hero.ts";

/** By the key's place on the keyboard, whatever its letter. */
const DIRECTIONS = new Map<string, Point>([
  ["ArrowUp", { x: 0, z: 1 }],
  ["ArrowLeft", { x: -1, z: 0 }],
  ["ArrowDown", { x: 0, z: -1 }],
  ["ArrowRight", { x: 1, z: 0 }],
  ["KeyW", { x: 0, z: 1 }],
  ["KeyA", { x: -1, z: 0 }],
  ["KeyS", { x: 0, z: -1 }],
  ["KeyD", { x: 1, z: 0 }],
]);

export class Controls {
  readonly #game: Game;
  readonly #scene: Scene;
  readonly #hero: Hero;
  readonly #openTrade: (partner: Avatar) => void;
  readonly #heldKeys = new Set<string>();

  constructor(
    canvas: HTMLCanvasElement,
    game: Game,
    scene: Scene,
    hero: Hero,
    openTrade: (partner: Avatar) => void,
  ) {
    this.#game = game;
    this.#scene = scene;
    this.#hero = hero;
    this.#openTrade = openTrade;
    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("keyup", (event) => this.#heldKeys.delete(event.code));
    // No keyup comes for a key that is let go in another window.
    addEventListener("blur", () => this.#heldKeys.clear());
    canvas.addEventListener("click", (event) => this.#tap(event));
    onClick("fight", () => this.#huntNearest());
    onClick("travel", () => hero.travel());
  }

  update(): void {
    const direction = { x: 0, z: 0 };
    for (const key of this.#heldKeys) {
      direction.x += DIRECTIONS.get(key)?.x ?? 0;
      direction.z += DIRECTIONS.get(key)?.z ?? 0;
    }
    this.#hero.steer(
      direction,
      this.#heldKeys.has("ShiftLeft") || this.#heldKeys.has("ShiftRight"),
    );
  }

  #press(event: KeyboardEvent): void {
    const isTyping =
      event.target instanceof Element && event.target.closest("form, dialog") !== null;
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) {
      this.#heldKeys.clear();
    } else if (event.code === "KeyF") {
      this.#huntNearest();
    } else {
      this.#heldKeys.add(event.code);
    }
  }

  #tap(event: MouseEvent): void {
    if (!this.#game.me) {
      return;
    }
    const place = this.#scene.camera.placeUnder(event);
    const figure = this.#scene.figureAt(place);
    if (figure?.is("Monster")) {
      this.#hero.hunt(figure);
    } else if (figure?.is("Avatar")) {
      this.#openTrade(figure);
    } else {
      this.#hero.walkTo(place);
      this.#scene.effects.ripple(place, "#ffffff");
    }
  }

  #huntNearest(): void {
    const me = this.#game.me;
    const monster = me && nearest(me.position, this.#game.replicas.all("Monster"));
    if (monster) {
      this.#hero.hunt(monster);
    } else {
      showNotice("There is no monster in sight.");
    }
  }
}
