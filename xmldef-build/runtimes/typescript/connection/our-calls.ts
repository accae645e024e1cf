import type { Deadline } from "./deadline.ts";
import { type Frame, Kind, readStatus } from "./frame.ts";
import type { Link } from "./link.ts";
import { decodeFailure, decodeReply, type Route } from "./protocol.ts";
import { OutcomeUnknownError, type StatusError } from "./status.ts";
import { Stream } from "./stream.ts";

interface OpenCall {
  readonly route: Route;
  readonly deadline: Deadline;
  readonly stream?: Stream<unknown>;
  succeed(body: Uint8Array): void;
  fail(reason: unknown): void;
}

/** The calls and streams that the client has started on one link, and that have not ended. */
export class OurCalls {
  readonly #link: Link;
  readonly #open = new Map<bigint, OpenCall>();
  #lastId = 0n;

  constructor(link: Link) {
    this.#link = link;
  }

  call(route: Route, body: Uint8Array, deadline: Deadline): Promise<unknown> {
    const id = this.#start(Kind.Call, route, body);
    return new Promise((resolve, reject) => {
      const succeed = (response: Uint8Array): void => {
        try {
          resolve(decodeReply(route, response));
        } catch (error) {
          reject(error);
        }
      };
      this.#open.set(id, { route, deadline, succeed, fail: reject });
      deadline.start((reason) => {
        this.#cancel(id);
        reject(reason);
      });
    });
  }

  stream(route: Route, body: Uint8Array, deadline: Deadline): Stream<unknown> {
    const id = this.#start(Kind.Open, route, body);
    const stream = new Stream(route, {
      grant: (credit) => this.#link.respond({ kind: Kind.Credit, id, number: credit }),
      cancel: () => this.#cancel(id),
    });
    this.#open.set(id, {
      route,
      deadline,
      stream,
      succeed: () => stream.end(),
      fail: (reason) => stream.end({ reason }),
    });
    deadline.start((reason) => stream.abort({ reason }));
    return stream;
  }

  /** Takes an Opened, an Item or an ending, and says whether the game was awaiting it. */
  receive(frame: Frame): boolean {
    const call = this.#open.get(frame.id);
    if (call === undefined) {
      return false;
    }
    const isAwaited = call.stream?.isAwaited ?? true;
    switch (frame.kind) {
      case Kind.Opened:
        if (call.stream !== undefined) {
          call.deadline.stopTimer();
        }
        return false;
      case Kind.Item:
        if (call.stream === undefined) {
          throw new Error(`an item came for ${call.route.name}, which is no stream`);
        }
        call.deadline.stopTimer();
        call.stream.add(frame.body);
        return isAwaited;
      case Kind.Done:
        call.succeed(frame.body);
        break;
      case Kind.Failed:
        call.fail(decodeFailure(call.route, frame.body));
        break;
      default:
        call.fail(readStatus(frame));
    }
    this.#forget(frame.id);
    return isAwaited;
  }

  end(cause: StatusError): void {
    for (const [id, call] of this.#open) {
      this.#forget(id);
      call.fail(new OutcomeUnknownError(cause));
    }
  }

  #start(kind: number, route: Route, body: Uint8Array): bigint {
    const id = this.#lastId + 1n;
    this.#link.request({ kind, id, number: route.id, body });
    this.#lastId = id;
    return id;
  }

  #cancel(id: bigint): void {
    if (this.#forget(id)) {
      this.#link.cancel(id);
    }
  }

  #forget(id: bigint): boolean {
    this.#open.get(id)?.deadline.stop();
    return this.#open.delete(id);
  }
}
