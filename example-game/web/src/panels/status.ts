// The avatar's numbers, where it is, and the state of the connection.

import type { ConnectionState } from "../../protocol/index.ts";
import type { Game } from "../game.ts";
import { FULL_HEALTH } from "../view/scene.ts";
import { byId, setText } from "./dom.ts";

export function showStatus({ client, me, isInDungeon }: Game): void {
  setText("connection", describeState(client.state));
  byId("connection", HTMLElement).classList.toggle(
    "is-connected",
    client.state.kind === "connected",
  );
  for (const button of byId("actions", HTMLElement).querySelectorAll("button")) {
    button.disabled = !me;
  }
  if (!me) {
    return;
  }

  setText("name", me.name);
  setText("level", `level ${me.level}`);
  setText("gold", `${me.gold} gold`);
  setText("bag", me.bag.map((stack) => `${stack.count}\u00a0${stack.name}`).join(", "));
  byId("health", HTMLProgressElement).value = me.combat.hp / FULL_HEALTH;
  setText(
    "place",
    `${isInDungeon ? "Dungeon" : "Meadow"} ${Math.round(me.position.x)}, ${Math.round(me.position.z)}`,
  );
  setText("travel", isInDungeon ? "Leave" : "Dungeon");
}

function describeState(state: ConnectionState): string {
  switch (state.kind) {
    case "connected":
      return "Connected";
    case "connecting":
      return "Connecting…";
    case "reconnecting":
      return `Reconnecting, attempt ${state.attempt}…`;
    default:
      return "Offline";
  }
}
