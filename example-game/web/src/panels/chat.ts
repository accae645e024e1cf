// Talking to everyone: a send to the server, and its pushes back.

import { routes } from "../../protocol/index.ts";
import type { Game } from "../game.ts";
import { byId, create, onSubmit } from "./dom.ts";

const MAX_LINES = 100;

export function setUpChat({ client }: Game): void {
  const log = byId("chat-log", HTMLOListElement);
  const input = byId("chat-text", HTMLInputElement);

  function showNewest(): void {
    log.scrollTop = log.scrollHeight;
  }
  // Lines wrap anew when a phone is turned.
  addEventListener("resize", showNewest);

  client.onPush(routes.chatHeard, ({ speaker, said }) => {
    if (said.content?.case !== "text") {
      return;
    }
    log.append(create("li", create("bdi", speaker), " ", said.content.value));
    if (log.children.length > MAX_LINES) {
      log.firstElementChild?.remove();
    }
    showNewest();
  });

  onSubmit("chat-form", () => {
    const text = input.value.trim();
    if (text !== "") {
      // This throws while the link is lost, and the text then stays in its field.
      client.send(routes.chatSay, { content: { case: "text", value: text } });
    }
    input.value = "";
    input.blur();
  });

  addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target === document.body) {
      event.preventDefault();
      input.focus();
    } else if (event.key === "Escape") {
      input.blur();
    }
  });
}
