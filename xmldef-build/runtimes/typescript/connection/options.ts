import { NO_BYTES } from "./bytes.ts";
import type { Report } from "./listeners.ts";
import { platform, type Signal } from "./platform.ts";
import type { SocketConstructor } from "./socket.ts";

/** How a client connects, and what it accepts. Times are in milliseconds. */
export interface ClientOptions {
  /** The class to dial with, such as that of the package `ws`. By default it is the global one. */
  WebSocket?: SocketConstructor | undefined;
  /** Bytes of the game's own for the handshake, such as a ticket. */
  application?: Uint8Array | undefined;
  /** Whether to resume the session after a lost link, if the server gave a token. By default true. */
  reconnect?: boolean | undefined;
  /** How long to keep trying to reconnect. By default 60 s. */
  reconnectForMs?: number | undefined;
  /** How long one address has to open and to shake hands. By default 10 s. */
  handshakeTimeoutMs?: number | undefined;
  /** The timeout of an entity's ask, and of a route with no `timeoutMs`. By default 30 s. */
  callTimeoutMs?: number | undefined;
  /** The silence after which the client pings. It gives up after three times that. By default 15 s. */
  heartbeatMs?: number | undefined;
  /** The largest frame that the client accepts. By default 1 MiB. */
  maxFrameBytes?: number | undefined;
  /** How much may wait to be written before a request fails as busy. By default 16 MiB. */
  maxQueuedBytes?: number | undefined;
  /** How many of the server's calls and streams may be open at once. By default 256. */
  maxCallsInFlight?: number | undefined;
  /** Is told what listeners and handlers throw, and of refusals that have no listener. By default it logs. */
  onError?: ((error: unknown) => void) | undefined;
}

/** What one call, stream or ask may be given. */
export interface CallOptions {
  /** Cancels it. It then fails with the signal's `reason`, and may still have run. */
  signal?: Signal | undefined;
  /** How long to wait for the answer, or for a stream to open. `Infinity` is for ever. */
  timeoutMs?: number | undefined;
}

export type Settings = Readonly<ReturnType<typeof settingsFrom>>;

/** Checks `options`, and fills in the defaults. */
export function settingsFrom(options: ClientOptions) {
  return {
    WebSocket: options.WebSocket,
    application: options.application ?? NO_BYTES,
    reconnect: options.reconnect ?? true,
    reconnectForMs: positive("reconnectForMs", options.reconnectForMs ?? 60_000),
    handshakeTimeoutMs: positive("handshakeTimeoutMs", options.handshakeTimeoutMs ?? 10_000),
    callTimeoutMs: positive("callTimeoutMs", options.callTimeoutMs ?? 30_000),
    heartbeatMs: positive("heartbeatMs", options.heartbeatMs ?? 15_000),
    maxFrameBytes: count("maxFrameBytes", options.maxFrameBytes ?? 1 << 20),
    maxQueuedBytes: count("maxQueuedBytes", options.maxQueuedBytes ?? 16 << 20),
    maxCallsInFlight: count("maxCallsInFlight", options.maxCallsInFlight ?? 256),
    report: reportTo(options.onError ?? ((error) => platform.console.error(error))),
  };
}

function positive(name: string, value: number): number {
  if (!(value > 0)) {
    throw new RangeError(`the option ${name} must be above 0, not ${value}`);
  }
  return value;
}

function count(name: string, value: number): number {
  if (!Number.isSafeInteger(value)) {
    throw new RangeError(`the option ${name} must be a whole number, not ${value}`);
  }
  return positive(name, value);
}

function reportTo(onError: (error: unknown) => void): Report {
  return (error) => {
    try {
      onError(error);
    } catch (another) {
      platform.console.error(error, another);
    }
  };
}
