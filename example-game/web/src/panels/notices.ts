// Short messages to the player, and words for each error.

import {
  Code,
  isDeclared,
  login,
  OutcomeUnknownError,
  RefusalReason,
  RefusedCallError,
  StatusError,
  trade,
} from "../../protocol/index.ts";
import { byId, create } from "./dom.ts";

const NOTICE_MS = 4000;
const MAX_NOTICES = 3;

const LOGIN_ERRORS = new Map<login.LoginError, string>([
  [login.LoginError.WrongPassword, "That is the wrong password."],
  [login.LoginError.AlreadyLoggedIn, "You are logged in already."],
]);

const TRADE_ERRORS = new Map<trade.TradeError, string>([
  [trade.TradeError.NoPartner, "That player has left."],
  [trade.TradeError.NoSuchOffer, "That offer has changed."],
  [trade.TradeError.TooPoor, "One of you lacks the goods, so nothing was traded."],
  [trade.TradeError.NoRoom, "One of you has no room for the goods, so nothing was traded."],
]);

const STATUSES = new Map<number, string>([
  [Code.Replaced, "You have logged in somewhere else."],
  [Code.SchemaMismatch, "The game has been updated. Please reload this page."],
  [Code.ConnectionLost, "The server cannot be reached."],
  [Code.NotSent, "The server cannot be reached, so nothing was sent."],
]);

export function describeError(error: unknown): string {
  if (isDeclared(error, "login.LoginError")) {
    return LOGIN_ERRORS.get(error.value) ?? error.message;
  }
  if (isDeclared(error, "trade.TradeError")) {
    return TRADE_ERRORS.get(error.value) ?? error.message;
  }
  if (error instanceof OutcomeUnknownError) {
    return "The link was lost before the answer came, so that may or may not have happened.";
  }
  if (error instanceof RefusedCallError && error.reason === RefusalReason.NotInView) {
    return "Too late: it is gone.";
  }
  if (error instanceof RefusedCallError && error.reason === RefusalReason.TooOften) {
    return "Not so fast.";
  }
  if (error instanceof StatusError) {
    return STATUSES.get(error.code) ?? error.message;
  }
  return error instanceof Error ? error.message : String(error);
}

export function showNotice(text: string): HTMLElement {
  const list = byId("notices", HTMLUListElement);
  const notice = create("li", text);
  notice.className = "card";
  list.append(notice);
  if (list.children.length > MAX_NOTICES) {
    list.firstElementChild?.remove();
  }
  setTimeout(() => notice.remove(), NOTICE_MS);
  return notice;
}

export function showError(error: unknown): void {
  showNotice(describeError(error)).classList.add("error");
}
