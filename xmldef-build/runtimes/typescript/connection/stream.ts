import { INITIAL_CREDIT } from "./frame.ts";
import { decodeReply, type Route } from "./protocol.ts";

/** How many used items earn the server as many more. */
const CREDIT_STEP = 32;

/** What a stream asks of its connection. */
export interface StreamControl {
  grant(credit: number): void;
  cancel(): void;
}

interface Reader<Item> {
  resolve(result: IteratorResult<Item, undefined>): void;
  reject(reason: unknown): void;
}

/** The items of a stream that the client has opened. The server gets credit as they are used. */
export class Stream<Item> implements AsyncIterableIterator<Item> {
  readonly #route: Route;
  readonly #control: StreamControl;
  /** Still encoded, so that what waits takes no more memory than its frames did. */
  #items: Uint8Array[] = [];
  readonly #readers: Reader<Item>[] = [];
  #credit = INITIAL_CREDIT;
  #usedCount = 0;
  #isEnded = false;
  #failure: { reason: unknown } | undefined;

  constructor(route: Route, control: StreamControl) {
    this.#route = route;
    this.#control = control;
  }

  /** Whether the game is waiting for the next item. */
  get isAwaited(): boolean {
    return this.#readers.length > 0;
  }

  add(item: Uint8Array): void {
    if (this.#credit === 0) {
      throw new Error(`an item of ${this.#route.name} came with no credit`);
    }
    this.#credit -= 1;
    this.#items.push(item);
    this.#serveReaders();
  }

  /** Ends the stream after the items that have come. */
  end(failure?: { reason: unknown }): void {
    this.#isEnded = true;
    this.#failure = failure;
    this.#serveReaders();
  }

  /** Ends the stream at once, and drops the items that have not been used. */
  abort(failure?: { reason: unknown }): void {
    this.#items = [];
    this.#control.cancel();
    this.end(failure);
  }

  next(): Promise<IteratorResult<Item, undefined>> {
    return new Promise((resolve, reject) => {
      this.#readers.push({ resolve, reject });
      this.#serveReaders();
    });
  }

  /** Cancels the stream. Leaving a `for await` early calls it. */
  async return(): Promise<IteratorResult<Item, undefined>> {
    this.abort();
    return { done: true, value: undefined };
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  #serveReaders(): void {
    while (this.#items.length > 0 || this.#isEnded) {
      const reader = this.#readers.shift();
      if (reader === undefined) {
        return;
      }
      const item = this.#items.shift();
      if (item !== undefined) {
        this.#use(item, reader);
      } else if (this.#failure !== undefined) {
        reader.reject(this.#failure.reason);
        this.#failure = undefined;
      } else {
        reader.resolve({ done: true, value: undefined });
      }
    }
  }

  #use(item: Uint8Array, reader: Reader<Item>): void {
    try {
      reader.resolve({ done: false, value: decodeReply(this.#route, item) as Item });
    } catch (error) {
      reader.reject(error);
      this.abort();
    }
    this.#usedCount += 1;
    if (this.#usedCount % CREDIT_STEP === 0 && !this.#isEnded) {
      this.#credit += CREDIT_STEP;
      this.#control.grant(CREDIT_STEP);
    }
  }
}
