import { type Frame, Kind } from "./frame.ts";
import type { Welcome } from "./hello.ts";
import { Link } from "./link.ts";
import { Listeners, type Unsubscribe } from "./listeners.ts";
import type { Settings } from "./options.ts";
import type { Protocol } from "./protocol.ts";
import { Backoff, isTransient } from "./reconnect.ts";
import { checkAddress, socketClass } from "./socket.ts";
import { Code, StatusError, statusFrom } from "./status.ts";
import { type StopTimer, startTimer } from "./timers.ts";

/** Where a client stands with its server. Before its first `connect` it is closed. */
export type ConnectionState =
  | { readonly kind: "connecting" }
  | { readonly kind: "connected"; readonly welcome: Readonly<Welcome> }
  | { readonly kind: "reconnecting"; readonly attempt: number; readonly cause: StatusError }
  | { readonly kind: "closed"; readonly cause: StatusError };

/** What a session tells its client about each link that gets past its handshake. */
export interface SessionEvents {
  opened(link: Link): void;
  received(frame: Frame): Promise<void> | undefined;
  measuredRoundTrip(milliseconds: number): void;
  ended(cause: StatusError): void;
}

/** A `connect` that has not been answered. */
interface Connecting {
  untriedCount: number;
  resolve(): void;
  reject(cause: StatusError): void;
}

/** Keeps a client connected, through one link after another. */
export class Session {
  readonly #protocol: Protocol;
  readonly #addresses: readonly string[];
  readonly #settings: Settings;
  readonly #events: SessionEvents;
  readonly #listeners: Listeners<[ConnectionState]>;
  /** The states that the listeners have yet to hear of. A listener may itself cause the next. */
  readonly #untold: ConnectionState[] = [];
  #isTelling = false;
  #state: ConnectionState = {
    kind: "closed",
    cause: new StatusError(Code.NotSent, "the client has not connected yet"),
  };
  #token: Uint8Array | undefined;
  #link: Link | undefined;
  #dialCount = 0;
  #connecting: Connecting | undefined;
  #backoff: Backoff;
  #stopTimer: StopTimer | undefined;

  constructor(
    protocol: Protocol,
    addresses: readonly string[],
    settings: Settings,
    events: SessionEvents,
  ) {
    if (addresses.length === 0) {
      throw new TypeError("a client needs at least one address");
    }
    this.#protocol = protocol;
    this.#addresses = addresses.map(checkAddress);
    this.#settings = settings;
    this.#events = events;
    this.#listeners = new Listeners(settings.report);
    this.#backoff = new Backoff(settings.reconnectForMs);
  }

  get state(): ConnectionState {
    return this.#state;
  }

  get token(): Uint8Array | undefined {
    return this.#token;
  }

  onState(listener: (state: ConnectionState) => void): Unsubscribe {
    return this.#listeners.add(listener);
  }

  connect(token: Uint8Array | undefined): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.#state.kind !== "closed") {
        throw new Error(`the client is already ${this.#state.kind}`);
      }
      if (token !== undefined && !(token instanceof Uint8Array)) {
        throw new TypeError("a resume token must be a Uint8Array");
      }
      // A missing class is the program's fault, and not a reason to try the next address.
      socketClass(this.#settings.WebSocket);
      this.#token = token?.length ? new Uint8Array(token) : undefined;
      this.#backoff = new Backoff(this.#settings.reconnectForMs);
      this.#connecting = { untriedCount: this.#addresses.length - 1, resolve, reject };
      this.#enter({ kind: "connecting" });
      this.#dial();
      this.#tellStates();
    });
  }

  async close(text: string): Promise<void> {
    const link = this.#link;
    const cause = new StatusError(Code.Closed, text);
    link?.close(cause);
    // Between two attempts there is no link whose end would close the session.
    if (this.#state.kind === "reconnecting") {
      this.#finish(cause);
      this.#tellStates();
    }
    await link?.hungUp;
  }

  #dial(): void {
    const address = this.#addresses[this.#dialCount % this.#addresses.length] as string;
    this.#dialCount += 1;
    const hello = {
      protocol: this.#protocol,
      application: this.#settings.application,
      maxFrameBytes: this.#settings.maxFrameBytes,
      resumeToken: this.#token,
    };
    try {
      const link: Link = new Link(address, hello, this.#settings, {
        welcomed: (welcome) => this.#welcomed(link, welcome),
        received: (frame) => this.#received(frame),
        measuredRoundTrip: (milliseconds) => this.#events.measuredRoundTrip(milliseconds),
        ended: (cause) => this.#ended(cause),
      });
      this.#link = link;
    } catch (cause) {
      this.#ended(statusFrom(Code.ConnectionLost, "the WebSocket cannot be made", cause));
    }
  }

  #welcomed(link: Link, welcome: Welcome): void {
    this.#backoff.connected();
    this.#connecting?.resolve();
    this.#connecting = undefined;
    this.#enter({ kind: "connected", welcome });
    this.#events.opened(link);
    this.#tellStates();
  }

  #received(frame: Frame): Promise<void> | undefined {
    if (frame.kind !== Kind.Token) {
      return this.#events.received(frame);
    }
    if (frame.body.length > 0) {
      this.#token = frame.body.slice();
    }
    return undefined;
  }

  #ended(cause: StatusError): void {
    const wasConnected = this.#state.kind === "connected";
    if (!isTransient(cause) || !this.#tryAgain(cause)) {
      this.#finish(cause);
    }
    if (wasConnected) {
      this.#events.ended(cause);
    }
    this.#tellStates();
  }

  /** Starts or plans the next attempt, and says whether there is one. */
  #tryAgain(cause: StatusError): boolean {
    if (this.#connecting !== undefined) {
      if (this.#connecting.untriedCount === 0) {
        return false;
      }
      this.#connecting.untriedCount -= 1;
      this.#dial();
      return true;
    }
    const mayResume = this.#settings.reconnect && this.#token !== undefined;
    const next = mayResume ? this.#backoff.next() : undefined;
    if (next === undefined) {
      return false;
    }
    this.#enter({ kind: "reconnecting", attempt: next.attempt, cause });
    this.#stopTimer = startTimer(next.delayMs, () => this.#dial());
    return true;
  }

  #finish(cause: StatusError): void {
    this.#stopTimer?.();
    if (cause.code === Code.Replaced || cause.code === Code.SessionEnded) {
      this.#token = undefined;
    }
    this.#connecting?.reject(cause);
    this.#connecting = undefined;
    this.#enter({ kind: "closed", cause });
  }

  #enter(state: ConnectionState): void {
    this.#state = state;
    this.#untold.push(state);
  }

  #tellStates(): void {
    if (this.#isTelling) {
      return;
    }
    this.#isTelling = true;
    for (let state = this.#untold.shift(); state !== undefined; state = this.#untold.shift()) {
      this.#listeners.tell(state);
    }
    this.#isTelling = false;
  }
}
