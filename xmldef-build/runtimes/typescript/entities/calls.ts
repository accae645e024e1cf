import { join, varint } from "../connection/bytes.ts";
import { Deadline } from "../connection/deadline.ts";
import type { EntityPort } from "../connection/entity-port.ts";
import type { CallOptions } from "../connection/options.ts";
import { type Answers, decodeFailure, decodeReply, encodeFields } from "../connection/protocol.ts";
import { Code, OutcomeUnknownError, StatusError } from "../connection/status.ts";
import type { Numbering } from "./numbering.ts";
import { RefusedCallError } from "./refusal.ts";
import type { Method } from "./schema.ts";

const RESPONSE = 0;
const DECLARED_ERROR = 255;
const MAX_TOKEN = 0xffff_ffff;

/** An entity, as far as calling it goes. */
export interface Callee {
  readonly id: number;
  readonly numbering: Numbering;
  readonly hasLeft: boolean;
}

interface Ask {
  readonly entityId: number;
  readonly answers: Answers;
  readonly deadline: Deadline;
  resolve(response: unknown): void;
  reject(reason: unknown): void;
}

/** Sends the game's calls of entities' methods, and matches asks with their answers. */
export class EntityCalls {
  readonly #port: EntityPort;
  readonly #asks = new Map<number, Ask>();
  #lastToken = 0;

  constructor(port: EntityPort) {
    this.#port = port;
  }

  call(callee: Callee, path: string, method: Method, fields: unknown): void {
    this.#port.send(path, encodeCall(callee, path, method, fields));
  }

  ask(
    callee: Callee,
    path: string,
    method: Method,
    fields: unknown,
    options: CallOptions = {},
  ): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const call = encodeCall(callee, path, method, fields);
      const deadline = new Deadline(path, options, this.#port.settings.callTimeoutMs);
      const token = (this.#lastToken % MAX_TOKEN) + 1;
      this.#port.send(path, join([[0], varint(token), call]));
      this.#lastToken = token;
      const answers = { name: path, reply: method.reply, error: method.error };
      this.#asks.set(token, { entityId: callee.id, answers, deadline, resolve, reject });
      deadline.start((reason) => this.#take(token)?.reject(reason));
    });
  }

  /** Takes an Answer, and says whether an ask was waiting for it. */
  answer(token: number, outcome: number, message: Uint8Array): boolean {
    const ask = this.#take(token);
    if (ask === undefined) {
      return false;
    }
    if (outcome === DECLARED_ERROR) {
      ask.reject(decodeFailure(ask.answers, message));
    } else if (outcome !== RESPONSE) {
      ask.reject(new RefusedCallError(ask.entityId, ask.answers.name, outcome));
    } else {
      try {
        ask.resolve(decodeReply(ask.answers, message));
      } catch (error) {
        ask.reject(error);
      }
    }
    return true;
  }

  /** Fails an ask that will get no answer, and says whether there was one. */
  abandon(token: number, cause: StatusError): boolean {
    const ask = this.#take(token);
    ask?.reject(new OutcomeUnknownError(cause));
    return ask !== undefined;
  }

  end(cause: StatusError): void {
    for (const token of this.#asks.keys()) {
      this.abandon(token, cause);
    }
    this.#lastToken = 0;
  }

  #take(token: number): Ask | undefined {
    const ask = this.#asks.get(token);
    this.#asks.delete(token);
    ask?.deadline.stop();
    return ask;
  }
}

function encodeCall(callee: Callee, path: string, method: Method, fields: unknown): Uint8Array {
  // On a later connection its id may be another entity's.
  if (callee.hasLeft) {
    throw new StatusError(Code.NotSent, `${path} was not sent, as entity ${callee.id} has left`);
  }
  const number = callee.numbering.exposedNumbers.get(path);
  if (number === undefined) {
    const text = `the server's ${callee.numbering.type.name} has no method ${path}`;
    throw new StatusError(Code.Unimplemented, text);
  }
  return join([varint(callee.id), varint(number), encodeFields(method.request, fields)]);
}
