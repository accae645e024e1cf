import { type Frame, INITIAL_CREDIT, Kind, type OutgoingFrame, writeStatus } from "./frame.ts";
import type { Link } from "./link.ts";
import type { Settings } from "./options.ts";
import { type Aborter, platform, type Signal } from "./platform.ts";
import { declaredError, encodeFields, type Route } from "./protocol.ts";
import { Code, DeclaredError, FIRST_APPLICATION_CODE, StatusError, statusFrom } from "./status.ts";
import { afterAwaiters } from "./timers.ts";

/** What a handler gets beside the server's request. */
export interface ServerCall<Failure> {
  /** Aborts when the server cancels, or the link ends. */
  readonly signal: Signal;
  /** Makes the route's declared error, for the handler to throw. */
  error(value: Failure): DeclaredError<Failure>;
}

/** A route that the server may start, and the game's function for it. */
export interface Handler {
  readonly route: Route;
  readonly run: (request: unknown, call: ServerCall<unknown>) => unknown;
}

interface OpenCall {
  readonly id: bigint;
  readonly aborter: Aborter;
  credit: number;
  /** Wakes a stream that waits for credit. */
  wake?: () => void;
}

/** The calls and streams that the server has started on one link, and that have not ended. */
export class TheirCalls {
  readonly #link: Link;
  readonly #handlers: ReadonlyMap<number, Handler>;
  readonly #settings: Settings;
  readonly #open = new Map<bigint, OpenCall>();
  /** The handlers that have not returned, which a cancelled one may be slow to do. */
  #runningCount = 0;
  #lastId = 0n;

  constructor(link: Link, handlers: ReadonlyMap<number, Handler>, settings: Settings) {
    this.#link = link;
    this.#handlers = handlers;
    this.#settings = settings;
  }

  /** Takes a Call or an Open. */
  start(frame: Frame): void {
    const { id } = frame;
    if (id <= this.#lastId) {
      throw new Error(`the id of a call is ${id}, after ${this.#lastId}`);
    }
    this.#lastId = id;
    const handler = this.#handlers.get(frame.number);
    const kind = frame.kind === Kind.Call ? "call" : "stream";
    if (handler?.route.kind !== kind) {
      const text = `the client handles no ${kind} on the route ${frame.number}`;
      this.#refuse(id, new StatusError(Code.Unimplemented, text));
      return;
    }
    if (this.#runningCount >= this.#settings.maxCallsInFlight) {
      this.#refuse(id, new StatusError(Code.Busy, "the client has too many calls in flight"));
      return;
    }
    let request: unknown;
    try {
      request = handler.route.request.decode(frame.body);
    } catch (cause) {
      this.#refuse(id, statusFrom(Code.InvalidRequest, "the request is invalid", cause));
      return;
    }
    const call = { id, aborter: new platform.AbortController(), credit: INITIAL_CREDIT };
    this.#open.set(id, call);
    this.#run(call, handler, request).catch(this.#settings.report);
  }

  grant(id: bigint, credit: number): void {
    const call = this.#open.get(id);
    if (call !== undefined) {
      call.credit += credit;
      call.wake?.();
    }
  }

  cancel(id: bigint, cause: StatusError): void {
    const call = this.#open.get(id);
    this.#open.delete(id);
    call?.aborter.abort(cause);
    call?.wake?.();
  }

  end(cause: StatusError): void {
    for (const id of this.#open.keys()) {
      this.cancel(id, cause);
    }
  }

  async #run(call: OpenCall, { route, run }: Handler, request: unknown): Promise<void> {
    const context = {
      signal: call.aborter.signal,
      error: (value: unknown) => {
        if (route.error === undefined) {
          throw new TypeError(`${route.name} declares no error`);
        }
        return declaredError(route.error, value);
      },
    };
    this.#runningCount += 1;
    try {
      if (route.kind === "stream") {
        this.#answer(call, { kind: Kind.Opened });
        await this.#sendItems(call, route, (await run(request, context)) as AsyncIterable<unknown>);
        this.#answer(call, { kind: Kind.Done });
      } else {
        const response = await run(request, context);
        this.#answer(call, { kind: Kind.Done, body: encodeReply(route, response) });
      }
    } catch (error) {
      this.#fail(call, route, error);
    } finally {
      this.#runningCount -= 1;
      this.#open.delete(call.id);
    }
  }

  async #sendItems(call: OpenCall, route: Route, items: AsyncIterable<unknown>): Promise<void> {
    let sentCount = 0;
    for await (const item of items) {
      while (call.credit === 0 && this.#open.has(call.id)) {
        await new Promise<void>((resolve) => {
          call.wake = resolve;
        });
      }
      if (!this.#open.has(call.id)) {
        return;
      }
      call.credit -= 1;
      this.#answer(call, { kind: Kind.Item, body: encodeReply(route, item) });
      sentCount += 1;
      // With much credit, a handler that never waits would keep the page and its Cancel waiting.
      if (sentCount % INITIAL_CREDIT === 0) {
        await afterAwaiters();
      }
    }
  }

  #fail(call: OpenCall, route: Route, error: unknown): void {
    const { signal } = call.aborter;
    if (signal.aborted && error === signal.reason) {
      return;
    }
    try {
      if (error instanceof DeclaredError && error.type === route.error?.codec.fullName) {
        this.#answer(call, { kind: Kind.Failed, body: route.error.codec.encode(error.value) });
        return;
      }
      // A lower code is of some request that the handler made, and would mislead its caller.
      if (error instanceof StatusError && error.code >= FIRST_APPLICATION_CODE) {
        this.#answer(call, { kind: Kind.Status, ...writeStatus(error) });
        return;
      }
      this.#settings.report(error);
    } catch (unsendable) {
      this.#settings.report(unsendable);
    }
    const status = new StatusError(Code.Internal, `the handler of ${route.name} failed`);
    this.#answer(call, { kind: Kind.Status, ...writeStatus(status) });
  }

  #answer(call: OpenCall, frame: OutgoingFrame): void {
    if (this.#open.has(call.id)) {
      this.#link.respond({ ...frame, id: call.id });
    }
  }

  #refuse(id: bigint, status: StatusError): void {
    this.#link.respond({ kind: Kind.Status, id, ...writeStatus(status) });
  }
}

function encodeReply(route: Route, fields: unknown): Uint8Array {
  if (route.reply === undefined) {
    throw new TypeError(`${route.name} has no reply`);
  }
  return encodeFields(route.reply, fields);
}
