// The connection to the server that has served this page, and the entities that it shows us.

import { Client, type Replica, Replicas } from "../protocol/index.ts";

export type Avatar = Replica<"Avatar">;
export type Monster = Replica<"Monster">;

export interface Game {
  readonly client: Client;
  readonly replicas: Replicas;
  /** The player's avatar. There is none before the login, or while the link is lost. */
  readonly me: Avatar | undefined;
  readonly isInDungeon: boolean;
}

export function createGame(onError: (error: unknown) => void): Game {
  const scheme = location.protocol === "https:" ? "wss" : "ws";
  // When the server sees this in a hello, it starts a few bots for company.
  const application = new TextEncoder().encode("page");
  const client = new Client(`${scheme}://${location.host}/`, { application, onError });
  const replicas = new Replicas(client);
  return {
    client,
    replicas,
    get me() {
      return replicas.own?.is("Avatar") ? replicas.own : undefined;
    },
    get isInDungeon() {
      return replicas.space?.name === "dungeon";
    },
  };
}
