// Logging in, and staying in. The client resumes a session by itself, but only the game can begin a new one.

import { type Client, Code, type login, routes, StatusError } from "../../protocol/index.ts";

const RETRY_MS = 3000;

export class Session {
  /** Is told when the player is out, and has to log in by hand. */
  onEnded: (cause: unknown) => void = () => {};
  readonly #client: Client;
  /** Kept while the player is in the game, and only in memory. */
  #credentials: login.LoginRequest | undefined;

  constructor(client: Client) {
    this.#client = client;
    client.onState((state) => {
      const credentials = this.#credentials;
      if (state.kind === "closed" && credentials) {
        this.#credentials = undefined;
        void this.#comeBack(credentials, state.cause);
      }
    });
  }

  async logIn(credentials: login.LoginRequest): Promise<void> {
    try {
      await this.#client.connect();
      await this.#client.call(routes.loginEnter, credentials);
      this.#credentials = credentials;
    } catch (error) {
      await this.#client.close();
      throw error;
    }
  }

  async #comeBack(credentials: login.LoginRequest, firstCause: unknown): Promise<void> {
    let cause = firstCause;
    while (isWorthAnotherLogin(cause)) {
      try {
        await this.logIn(credentials);
        return;
      } catch (error) {
        cause = error;
      }
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.onEnded(cause);
  }
}

/** A server that has restarted says `SessionEnded`. Never `Replaced`, or two tabs would take the avatar in turn for ever. */
function isWorthAnotherLogin(cause: unknown): boolean {
  const codes: number[] = [
    Code.SessionEnded,
    Code.ConnectionLost,
    Code.TimedOut,
    Code.NotSent,
    Code.ShuttingDown,
    Code.Busy,
  ];
  return cause instanceof StatusError && codes.includes(cause.code);
}
