import { PieceQueue, TooLargeError } from "./bytes.ts";
import {
  ENTITY_ROUTE,
  type Frame,
  Kind,
  type OutgoingFrame,
  readFrame,
  readStatus,
  writeFrame,
  writeStatus,
} from "./frame.ts";
import { Heartbeat } from "./heartbeat.ts";
import {
  FRAME_VERSION,
  type Hello,
  MAX_HANDSHAKE_BYTES,
  readWelcome,
  type Welcome,
  writeHello,
} from "./hello.ts";
import type { Settings } from "./options.ts";
import { Pacer } from "./pacer.ts";
import { steadyTime } from "./platform.ts";
import { dial, type Socket, socketClass } from "./socket.ts";
import { Code, StatusError, statusFrom } from "./status.ts";
import { afterAwaiters, type StopTimer, startTimer } from "./timers.ts";

/** How long the server has to hang up after our Close. */
const HANG_UP_MS = 2000;
/** How long an unanswered Ping keeps the next from being sent. */
const PING_PATIENCE_MS = 4000;

/** What a link tells its owner. No frame is read while a promise that one returns is pending. */
export interface LinkEvents {
  welcomed(welcome: Welcome): void;
  /** Gets each frame that is not the link's own business. What it throws ends the link with 204. */
  received(frame: Frame): Promise<void> | undefined;
  measuredRoundTrip(milliseconds: number): void;
  /** It is called once, and nothing follows it. */
  ended(cause: StatusError): void;
}

/** One WebSocket from its dialling to its end: the handshake, frames, pings and pacing. */
export class Link {
  /** Resolves once the socket has been let go. */
  readonly hungUp: Promise<void>;
  readonly #hello: Hello;
  readonly #settings: Settings;
  readonly #events: LinkEvents;
  readonly #socket: Socket;
  readonly #input = new PieceQueue();
  #stage: "dialling" | "greeting" | "open" | "ended" = "dialling";
  #isReading = false;
  /** Why the socket ended. The link ends once the frames before that have been read. */
  #socketEnd: StatusError | undefined;
  #maxOutgoingBytes = MAX_HANDSHAKE_BYTES;
  #pacer = new Pacer(0, (bytes) => this.#write(bytes));
  #heartbeat: Heartbeat | undefined;
  /** When the Hello or the Ping that has no answer yet was sent. */
  #askedAt: number | undefined;
  #stopTimer: StopTimer;
  #resolveHungUp: (() => void) | undefined;

  constructor(address: string, hello: Hello, settings: Settings, events: LinkEvents) {
    this.#hello = hello;
    this.#settings = settings;
    this.#events = events;
    this.hungUp = new Promise((resolve) => {
      this.#resolveHungUp = resolve;
    });
    this.#socket = dial(socketClass(settings.WebSocket), address, {
      opened: () => this.#greet(),
      received: (bytes) => this.#receive(bytes),
      receivedText: () => {
        this.#fail(new StatusError(Code.ProtocolError, "the server sent a text message"));
      },
      ended: (cause) => this.#socketEnded(cause),
    });
    this.#stopTimer = startTimer(settings.handshakeTimeoutMs, () => {
      const text = `the server did not shake hands in ${settings.handshakeTimeoutMs} ms`;
      this.#abandon(new StatusError(Code.TimedOut, text));
    });
  }

  /** Writes a Send, a Call or an Open in its turn, or throws the status for one that cannot go. */
  request(frame: OutgoingFrame): void {
    if (this.#socketEnd !== undefined) {
      throw new StatusError(Code.NotSent, this.#socketEnd.text, { cause: this.#socketEnd });
    }
    const bytes = this.#encode(frame);
    const queuedBytes = this.#pacer.waitingBytes + this.#socket.bufferedAmount;
    if (queuedBytes > this.#settings.maxQueuedBytes) {
      throw new StatusError(Code.Busy, `${queuedBytes} bytes already wait to be written`);
    }
    this.#pacer.add(bytes, frame.kind === Kind.Send && frame.number === ENTITY_ROUTE);
  }

  /** Writes a Cancel, which must not overtake its request. */
  cancel(id: bigint): void {
    if (this.#stage === "open") {
      this.#pacer.add(this.#encode({ kind: Kind.Cancel, id }), false);
    }
  }

  /** Writes a frame that need not wait for requests. It throws if the frame is too large. */
  respond(frame: OutgoingFrame): void {
    if (this.#stage !== "open") {
      return;
    }
    // Requests stop at the limit, so only a server that asks and never reads gets this far.
    if (this.#socket.bufferedAmount > 8 * this.#settings.maxQueuedBytes) {
      this.#abandon(new StatusError(Code.SlowReader, "the server has stopped reading"));
      return;
    }
    this.#write(this.#encode(frame));
  }

  /** Measures the round trip, unless a recent Ping is still doing so. */
  ping(): void {
    if (this.#askedAt === undefined || steadyTime() - this.#askedAt >= PING_PATIENCE_MS) {
      this.#sendPing();
    }
  }

  /** Writes all that waits and then a Close, and gives the server the time to read them. */
  close(cause: StatusError): void {
    if (this.#stage === "ended") {
      return;
    }
    if (this.#stage === "dialling" || this.#socketEnd !== undefined) {
      this.#abandon(cause);
      return;
    }
    const readingMs = this.#pacer.flush();
    this.#write(writeFrame({ kind: Kind.Close, ...writeStatus(cause) }).bytes);
    this.#stopTimer();
    this.#stopTimer = startTimer(HANG_UP_MS + readingMs, () => this.#hangUp(true));
    this.#end(cause);
  }

  /** Closes because of the server's fault. What waits is dropped, as it may build on that. */
  #fail(cause: StatusError): void {
    this.#pacer.stop();
    this.close(cause);
  }

  /** Ends a link whose server does not react, and so will not hang up. */
  #abandon(cause: StatusError): void {
    if (this.#stage === "open") {
      this.#write(writeFrame({ kind: Kind.Close, ...writeStatus(cause) }).bytes);
    }
    this.#hangUp(true);
    this.#end(cause);
  }

  #end(cause: StatusError): void {
    if (this.#stage === "ended") {
      return;
    }
    this.#stage = "ended";
    this.#pacer.stop();
    this.#heartbeat?.stop();
    this.#events.ended(cause);
  }

  #hangUp(isAbrupt: boolean): void {
    const resolve = this.#resolveHungUp;
    if (resolve === undefined) {
      return;
    }
    this.#resolveHungUp = undefined;
    this.#stopTimer();
    if (isAbrupt && this.#socket.terminate !== undefined) {
      this.#socket.terminate();
    } else {
      this.#socket.close();
    }
    resolve();
  }

  #socketEnded(cause: StatusError): void {
    if (this.#resolveHungUp === undefined) {
      return;
    }
    this.#socketEnd = cause;
    this.#hangUp(false);
    void this.#read();
  }

  #greet(): void {
    if (this.#stage !== "dialling") {
      return;
    }
    const { bytes, length } = writeFrame({ kind: Kind.Hello, body: writeHello(this.#hello) });
    if (length > MAX_HANDSHAKE_BYTES) {
      const text = `the Hello has ${length} bytes, and may have ${MAX_HANDSHAKE_BYTES}`;
      this.#abandon(new StatusError(Code.TooLarge, text));
      return;
    }
    this.#stage = "greeting";
    this.#askedAt = steadyTime();
    this.#write(bytes);
  }

  #receive(bytes: Uint8Array): void {
    if (this.#stage === "ended") {
      return;
    }
    this.#heartbeat?.heard();
    this.#pacer.writeDue();
    this.#input.add(bytes);
    void this.#read();
  }

  /** Hands on each whole frame. Only one such loop runs, which is what keeps their order. */
  async #read(): Promise<void> {
    if (this.#isReading) {
      return;
    }
    this.#isReading = true;
    try {
      for (let bytes = this.#nextFrame(); bytes !== undefined; bytes = this.#nextFrame()) {
        const frame = readFrame(bytes);
        const pause = frame === undefined ? undefined : this.#handle(frame);
        if (pause !== undefined) {
          await pause;
        }
      }
    } catch (error) {
      this.#fail(faultOf(error));
    }
    this.#isReading = false;
    if (this.#socketEnd !== undefined) {
      this.#end(this.#socketEnd);
    }
  }

  #nextFrame(): Uint8Array | undefined {
    if (this.#stage === "ended") {
      return undefined;
    }
    const isOpen = this.#stage === "open";
    return this.#input.take(isOpen ? this.#settings.maxFrameBytes : MAX_HANDSHAKE_BYTES);
  }

  #handle(frame: Frame): Promise<void> | undefined {
    if (frame.kind === Kind.Close) {
      this.#hangUp(false);
      this.#end(readStatus(frame));
      return undefined;
    }
    if (this.#stage !== "open") {
      return this.#open(frame);
    }
    switch (frame.kind) {
      case Kind.Ping:
        this.respond({ kind: Kind.Pong });
        return undefined;
      case Kind.Pong:
        this.#measureRoundTrip();
        return undefined;
      case Kind.Hello:
      case Kind.Welcome:
      case Kind.Descriptor:
      case Kind.Challenge:
      case Kind.Proof:
        throw new Error("a frame of the handshake came after its end");
      default:
        return this.#events.received(frame);
    }
  }

  #open(frame: Frame): Promise<void> {
    if (frame.kind !== Kind.Welcome) {
      throw new Error(`a frame of the kind ${frame.kind} came before the Welcome`);
    }
    const welcome = readWelcome(frame.body);
    if (welcome.frameVersion !== FRAME_VERSION) {
      const text = `the server speaks version ${welcome.frameVersion} of the frames`;
      throw new StatusError(Code.UnsupportedVersion, `${text}, and not ${FRAME_VERSION}`);
    }
    if (this.#hello.resumeToken !== undefined && !welcome.isResumed) {
      throw new StatusError(Code.SessionEnded, "the server does not resume sessions");
    }
    this.#stage = "open";
    this.#stopTimer();
    this.#maxOutgoingBytes = welcome.maxFrameBytes || Number.POSITIVE_INFINITY;
    this.#pacer = new Pacer(welcome.maxEntityCallsPerSecond, (bytes) => this.#write(bytes));
    this.#heartbeat = new Heartbeat(
      this.#settings.heartbeatMs,
      () => this.#sendPing(),
      () => this.#abandon(new StatusError(Code.TimedOut, "the server has fallen silent")),
    );
    this.#events.welcomed(welcome);
    this.#measureRoundTrip();
    return afterAwaiters();
  }

  #sendPing(): void {
    this.#askedAt = steadyTime();
    this.respond({ kind: Kind.Ping });
  }

  #measureRoundTrip(): void {
    if (this.#askedAt !== undefined && this.#stage === "open") {
      this.#events.measuredRoundTrip(steadyTime() - this.#askedAt);
      this.#askedAt = undefined;
    }
  }

  #encode(frame: OutgoingFrame): Uint8Array {
    const { bytes, length } = writeFrame(frame);
    if (length > this.#maxOutgoingBytes) {
      const text = `a frame of ${length} bytes is over the server's limit`;
      throw new StatusError(Code.TooLarge, `${text} of ${this.#maxOutgoingBytes}`);
    }
    return bytes;
  }

  #write(bytes: Uint8Array): void {
    if (this.#resolveHungUp !== undefined) {
      // Each library has a type of its own for bytes, and every one of them takes these.
      this.#socket.send(bytes as never);
    }
  }
}

function faultOf(error: unknown): StatusError {
  if (error instanceof StatusError) {
    return error;
  }
  if (error instanceof TooLargeError) {
    return statusFrom(Code.TooLarge, "the server's frame is too large", error);
  }
  return statusFrom(Code.ProtocolError, "the server's frame is malformed", error);
}
