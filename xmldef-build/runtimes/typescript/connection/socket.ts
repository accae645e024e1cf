import { Code, StatusError } from "./status.ts";

/** What a client needs of a WebSocket. Browsers', Node's and that of the package `ws` all fit. */
export interface Socket {
  binaryType: string;
  readonly bufferedAmount: number;
  send(data: never): void;
  close(): void;
  /** Hangs up with no farewell, where the class can. */
  terminate?(): void;
  addEventListener(type: "open" | "message" | "error" | "close", listener: Listener): void;
}

type Listener = (event: object) => void;

/** The class of a {@link Socket}. */
export type SocketConstructor = new (address: string) => Socket;

export interface SocketEvents {
  opened(): void;
  received(bytes: Uint8Array): void;
  /** The server has sent a message that is not binary. */
  receivedText(): void;
  /** It may be called more than once. */
  ended(cause: StatusError): void;
}

/** The class that the game gave, or else the global one. */
export function socketClass(given: SocketConstructor | undefined): SocketConstructor {
  const found = given ?? (globalThis as { WebSocket?: SocketConstructor }).WebSocket;
  if (found === undefined) {
    throw new TypeError(
      "there is no global WebSocket: use Node 22 or later, run Node 20 with " +
        "--experimental-websocket, or pass a class such as that of `ws` as the option WebSocket",
    );
  }
  return found;
}

/** Returns `address` without spaces around it, or throws if it is no WebSocket's. */
export function checkAddress(address: string): string {
  const trimmed = String(address).trim();
  if (!/^wss?:\/\/[^/]/i.test(trimmed)) {
    throw new TypeError(`the address "${address}" must start with ws:// or wss://, and a host`);
  }
  return trimmed;
}

export function dial(Class: SocketConstructor, address: string, events: SocketEvents): Socket {
  const socket = new Class(address);
  // An address's query may hold a ticket, which errors should not show.
  const place = address.replace(/[?#].*/s, "");
  let failure = `cannot connect to ${place}`;
  socket.binaryType = "arraybuffer";
  socket.addEventListener("open", () => {
    failure = `the link to ${place} was lost`;
    events.opened();
  });
  socket.addEventListener("message", (event) => {
    const { data } = event as { data: string | ArrayBuffer };
    if (typeof data === "string") {
      events.receivedText();
    } else {
      events.received(new Uint8Array(data));
    }
  });
  // Node's own WebSocket sends no `close` after it has failed to connect.
  for (const type of ["error", "close"] as const) {
    socket.addEventListener(type, (event) => {
      const { error } = event as { error?: unknown };
      events.ended(new StatusError(Code.ConnectionLost, failure, { cause: error }));
    });
  }
  return socket;
}
