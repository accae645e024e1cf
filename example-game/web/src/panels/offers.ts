// The offers that others have made. They are a property of the avatar, so the server keeps the list.

import { trade } from "../../protocol/index.ts";
import type { Avatar, Game } from "../game.ts";
import { byId, create } from "./dom.ts";
import { showNotice } from "./notices.ts";

export function setUpOffers(game: Game): void {
  const list = byId("offers", HTMLUListElement);
  /** An offer stays on the server until it is accepted or replaced, so declining only hides it. */
  let declined: string[] = [];
  let shown = "";

  function refresh(): void {
    const me = game.me;
    const offers = me?.offers ?? [];
    declined = declined.filter((key) => offers.some((offer) => keyOf(offer) === key));
    const rows: HTMLElement[] = [];
    const keys: string[] = [];
    for (const offer of offers) {
      const sender = game.replicas.get(offer.sender, "Avatar");
      if (me && sender && !declined.includes(keyOf(offer))) {
        rows.push(rowOf(me, sender, offer, () => decline(offer)));
        keys.push(keyOf(offer));
      }
    }
    // A button that is replaced under a finger loses its tap.
    if (keys.join(" ") !== shown) {
      shown = keys.join(" ");
      list.replaceChildren(...rows);
    }
  }

  function decline(offer: trade.Offer): void {
    declined.push(keyOf(offer));
    refresh();
  }

  game.replicas.onEntered((replica) => {
    if (replica.is("Avatar") && replica.isOwn) {
      replica.onChanged(refresh);
    }
    refresh();
  });
  // After the leave, when the replicas no longer have it.
  game.replicas.onLeft(() => queueMicrotask(refresh));
}

function keyOf(offer: trade.Offer): string {
  return trade.Offer.encode(offer).join();
}

function rowOf(me: Avatar, sender: Avatar, offer: trade.Offer, onDecline: () => void): HTMLElement {
  const accept = create("button", "Accept");
  accept.className = "primary";
  accept.addEventListener("click", async () => {
    accept.disabled = true;
    try {
      // The answer comes once the trade is in the database.
      await me.base.accept(offer);
      showNotice(`You have traded with ${sender.name}.`);
    } finally {
      accept.disabled = false;
    }
  });

  const decline = create("button", "No");
  decline.addEventListener("click", onDecline);

  const terms = ` offers ${describeGoods(offer.gives)} for ${describeGoods(offer.wants)}`;
  const row = create("li", create("span", create("bdi", sender.name), terms), accept, decline);
  row.className = "card";
  return row;
}

/** An item's name is the sender's own text, whose control characters could reorder the terms. */
function describeGoods({ gold, item, count }: trade.Goods): string {
  const parts: string[] = [];
  if (gold > 0) {
    parts.push(`${gold} gold`);
  }
  if (count > 0) {
    parts.push(`${count} ${item.replace(/\p{C}/gu, "")}`);
  }
  return parts.join(" and ") || "nothing";
}
