// The richest avatars, online or not: a call, which the server answers from its database.

import { routes } from "../../protocol/index.ts";
import type { Game } from "../game.ts";
import { byId, create, onClick } from "./dom.ts";

export function setUpLeaderboard({ client }: Game): void {
  onClick("open-leaderboard", async () => {
    const { places } = await client.call(routes.leaderboardRichest, { count: 10 });
    const rows = places.map(({ name, gold }, index) =>
      create(
        "li",
        create("span", `${index + 1}.`),
        create("bdi", name),
        create("b", `${gold} gold`),
      ),
    );
    byId("places", HTMLOListElement).replaceChildren(...rows);
    byId("leaderboard", HTMLDialogElement).showModal();
  });
}
