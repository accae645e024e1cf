// The form that shows until the player is in the game.

import type { Session } from "../play/session.ts";
import { byId, onSubmit, setText } from "./dom.ts";
import { describeError } from "./notices.ts";

export function setUpLogin(session: Session): void {
  const name = byId("login-name", HTMLInputElement);
  const password = byId("login-password", HTMLInputElement);
  const submit = byId("login-submit", HTMLButtonElement);

  session.onEnded = showLogin;
  onSubmit("login", async () => {
    submit.disabled = true;
    try {
      await session.logIn({ account: name.value.trim(), password: password.value });
      setPlaying(true);
    } catch (error) {
      showLogin(error);
    } finally {
      submit.disabled = false;
    }
  });
  name.focus();
}

function showLogin(cause: unknown): void {
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.close();
  }
  setText("login-error", describeError(cause));
  setPlaying(false);
}

function setPlaying(isPlaying: boolean): void {
  byId("login", HTMLElement).hidden = isPlaying;
  byId("game", HTMLElement).hidden = !isPlaying;
}
