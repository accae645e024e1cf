// Puts the page together, and runs its frames.

import { DeclaredError, StatusError } from "../protocol/index.ts";
import { createGame } from "./game.ts";
import { setUpChat } from "./panels/chat.ts";
import { byId } from "./panels/dom.ts";
import { setUpLeaderboard } from "./panels/leaderboard.ts";
import { setUpLogin } from "./panels/login.ts";
import { showError } from "./panels/notices.ts";
import { setUpOffers } from "./panels/offers.ts";
import { showStatus } from "./panels/status.ts";
import { setUpTrade } from "./panels/trade.ts";
import { Controls } from "./play/controls.ts";
import { Hero } from "./play/hero.ts";
import { Session } from "./play/session.ts";
import { Scene } from "./view/scene.ts";

// Whatever a listener throws, or a call rejects with, the player sees.
addEventListener("error", (event) => report(event, event.error));
addEventListener("unhandledrejection", (event) => report(event, event.reason));

const game = createGame(showError);
const session = new Session(game.client);
const hero = new Hero(game);
const canvas = byId("world", HTMLCanvasElement);
const scene = new Scene(canvas, game);

setUpLogin(session);
setUpChat(game);
setUpOffers(game);
setUpLeaderboard(game);
const openTrade = setUpTrade(game);
const controls = new Controls(canvas, game, scene, hero, openTrade);

function report(event: Event, error: unknown): void {
  showError(error);
  // The server's refusals and a lost link are part of the game. Anything else is for the console too.
  if (error instanceof StatusError || error instanceof DeclaredError) {
    event.preventDefault();
  }
}

function frame(milliseconds: number): void {
  requestAnimationFrame(frame);
  controls.update();
  hero.update(milliseconds);
  scene.draw(milliseconds / 1000, hero.prey);
  showStatus(game);
}
requestAnimationFrame(frame);
