// Making an offer to another player. It moves nothing until that player accepts.

import type { trade } from "../../protocol/index.ts";
import type { Avatar, Game } from "../game.ts";
import { nearest } from "../view/camera.ts";
import { byId, onClick, onSubmit, setText } from "./dom.ts";
import { describeError, showNotice } from "./notices.ts";

/** Returns the function that opens the dialog. */
export function setUpTrade(game: Game): (partner: Avatar) => void {
  const dialog = byId("trade", HTMLDialogElement);
  const choice = byId("trade-partner", HTMLSelectElement);
  /** Replicas, and not their ids, which may be those of others after the server has restarted. */
  let partners: Avatar[] = [];

  function others(): Avatar[] {
    return game.replicas.all("Avatar").filter((avatar) => !avatar.isOwn);
  }

  function open(partner: Avatar): void {
    partners = others();
    choice.replaceChildren(...partners.map((avatar) => new Option(avatar.name)));
    choice.selectedIndex = partners.indexOf(partner);
    setText("trade-error", "");
    dialog.showModal();
  }

  async function offer(): Promise<void> {
    const partner = partners[choice.selectedIndex];
    if (!game.me || !partner || partner.hasLeft) {
      throw new Error("That player is no longer in sight.");
    }
    await game.me.base.offer({
      partner: partner.id,
      gives: readGoods("gives"),
      wants: readGoods("wants"),
    });
    dialog.close();
    showNotice(`${partner.name} has your offer.`);
  }

  onClick("open-trade", () => {
    const partner = game.me && nearest(game.me.position, others());
    if (partner) {
      open(partner);
    } else {
      showNotice("There is nobody in sight to trade with.");
    }
  });
  onClick("close-trade", () => dialog.close());
  onSubmit("trade-form", () =>
    offer().catch((error) => setText("trade-error", describeError(error))),
  );
  return open;
}

function readGoods(side: "gives" | "wants"): trade.Goods {
  return {
    gold: Number(byId(`${side}-gold`, HTMLInputElement).value),
    item: byId(`${side}-item`, HTMLSelectElement).value,
    count: Number(byId(`${side}-count`, HTMLInputElement).value),
  };
}
