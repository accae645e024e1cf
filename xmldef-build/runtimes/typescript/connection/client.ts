import type { Init } from "../codec/message.ts";
import { Deadline } from "./deadline.ts";
import type { EntityPort, EntityReceiver } from "./entity-port.ts";
import { ENTITY_ROUTE, type Frame, Kind, readStatus } from "./frame.ts";
import type { Link } from "./link.ts";
import { Listeners, type Unsubscribe } from "./listeners.ts";
import { type CallOptions, type ClientOptions, type Settings, settingsFrom } from "./options.ts";
import { OurCalls } from "./our-calls.ts";
import { type Body, encodeFields, type Protocol, type Route, type RouteTypes } from "./protocol.ts";
import { type ConnectionState, Session } from "./session.ts";
import { Code, StatusError, statusFrom } from "./status.ts";
import { type Handler, type ServerCall, TheirCalls } from "./their-calls.ts";
import { afterAwaiters } from "./timers.ts";

/** A send that the server did not handle, or whose handler failed. */
export class RefusedSendError extends StatusError {
  override name = "RefusedSendError";
  /** The id of the send's route. The server does not say which send of that route it was. */
  readonly route: number;

  constructor(route: number, routeName: string, status: StatusError) {
    super(status.code, status.text);
    this.message = `the server refused ${routeName}: ${status.message}`;
    this.route = route;
  }
}

/** What lives only as long as one link. */
interface Connection {
  readonly link: Link;
  readonly ourCalls: OurCalls;
  readonly theirCalls: TheirCalls;
}

/** A connection to a game's server. The generated `Client` is this class, with its schema. */
export class BaseClient<Routes extends RouteTypes> {
  readonly #routes = new Map<number, Route>();
  readonly #settings: Settings;
  readonly #session: Session;
  readonly #pushListeners = new Map<number, Listeners<[unknown]>>();
  readonly #refusalListeners: Listeners<[RefusedSendError]>;
  readonly #handlers = new Map<number, Handler>();
  #entities: EntityReceiver | undefined;
  #connection: Connection | undefined;

  constructor(protocol: Protocol, address: string | readonly string[], options: ClientOptions) {
    for (const route of protocol.routes) {
      this.#routes.set(route.id, route);
    }
    this.#settings = settingsFrom(options);
    this.#refusalListeners = new Listeners(this.#settings.report);
    this.#session = new Session(protocol, [address].flat(), this.#settings, {
      opened: (link) => this.#opened(link),
      received: (frame) => this.#received(frame),
      measuredRoundTrip: (milliseconds) => this.#entities?.measuredRoundTrip(milliseconds),
      ended: (cause) => this.#ended(cause),
    });
  }

  /** Whether the client is connecting, connected, reconnecting or closed, and why. */
  get state(): ConnectionState {
    return this.#session.state;
  }

  /** The server's latest resume token. Whoever has it can take the session, so never log it. */
  get resumeToken(): Uint8Array | undefined {
    return this.#session.token?.slice();
  }

  /**
   * Tries each address once, until one shakes hands. It rejects with a {@link StatusError}.
   *
   * A closed client may connect again, and keeps its listeners. That starts a new session, unless
   * the `resumeToken` of an earlier one is given.
   */
  connect(options: { resumeToken?: Uint8Array | undefined } = {}): Promise<void> {
    return this.#session.connect(options.resumeToken);
  }

  /** Sends all that waits, and closes. It resolves once the socket has been let go. */
  close(text = "the client has closed"): Promise<void> {
    return this.#session.close(text);
  }

  /** Calls `listener` with each new {@link state}. */
  onState(listener: (state: ConnectionState) => void): Unsubscribe {
    return this.#session.onState(listener);
  }

  /** Sends a request that has no answer. It throws a {@link StatusError} if it cannot. */
  send<Id extends keyof Routes["sends"]>(
    route: Id,
    request: Init<Body<Routes["sends"], Id, "request">>,
  ): void {
    const found = this.#route(route, "client", "send");
    const body = encodeFields(found.request, request);
    this.#connected(found.name).link.request({ kind: Kind.Send, number: found.id, body });
  }

  /** Makes a call. It rejects with a `DeclaredError`, a {@link StatusError} or the signal's reason. */
  call<Id extends keyof Routes["calls"]>(
    route: Id,
    request: Init<Body<Routes["calls"], Id, "request">>,
    options: CallOptions = {},
  ): Promise<Body<Routes["calls"], Id, "reply">> {
    try {
      const found = this.#route(route, "client", "call");
      const body = encodeFields(found.request, request);
      const deadline = this.#deadline(found, options);
      const response = this.#connected(found.name).ourCalls.call(found, body, deadline);
      return response as Promise<Body<Routes["calls"], Id, "reply">>;
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /**
   * Opens a stream at once, for a `for await`. Leaving the loop cancels it.
   *
   * It throws if the stream cannot be opened. Later the loop throws what a {@link call} rejects with.
   */
  stream<Id extends keyof Routes["streams"]>(
    route: Id,
    request: Init<Body<Routes["streams"], Id, "request">>,
    options: CallOptions = {},
  ): AsyncIterableIterator<Body<Routes["streams"], Id, "reply">> {
    const found = this.#route(route, "client", "stream");
    const body = encodeFields(found.request, request);
    const deadline = this.#deadline(found, options);
    const items: unknown = this.#connected(found.name).ourCalls.stream(found, body, deadline);
    return items as AsyncIterableIterator<Body<Routes["streams"], Id, "reply">>;
  }

  /** Calls `listener` with each of the server's sends on `route`. */
  onPush<Id extends keyof Routes["pushes"]>(
    route: Id,
    listener: (push: Body<Routes["pushes"], Id, "request">) => void,
  ): Unsubscribe {
    const { id } = this.#route(route, "server", "send");
    const listeners = this.#pushListeners.get(id) ?? new Listeners(this.#settings.report);
    this.#pushListeners.set(id, listeners);
    return listeners.add(listener as (push: unknown) => void);
  }

  /** Calls `listener` for each send that the server refuses. With none, those go to `onError`. */
  onRefused(listener: (refusal: RefusedSendError) => void): Unsubscribe {
    return this.#refusalListeners.add(listener);
  }

  /** Answers the server's calls on `route`, in place of any earlier handler. */
  handleCall<Id extends keyof Routes["serverCalls"]>(
    route: Id,
    handler: (
      request: Body<Routes["serverCalls"], Id, "request">,
      call: ServerCall<Body<Routes["serverCalls"], Id, "error">>,
    ) =>
      | Init<Body<Routes["serverCalls"], Id, "reply">>
      | Promise<Init<Body<Routes["serverCalls"], Id, "reply">>>,
  ): Unsubscribe {
    return this.#handle(this.#route(route, "server", "call"), handler as Handler["run"]);
  }

  /** Answers the server's streams on `route` with a generator, in place of any earlier handler. */
  handleStream<Id extends keyof Routes["serverStreams"]>(
    route: Id,
    handler: (
      request: Body<Routes["serverStreams"], Id, "request">,
      call: ServerCall<Body<Routes["serverStreams"], Id, "error">>,
    ) =>
      | Iterable<Init<Body<Routes["serverStreams"], Id, "reply">>>
      | AsyncIterable<Init<Body<Routes["serverStreams"], Id, "reply">>>,
  ): Unsubscribe {
    return this.#handle(this.#route(route, "server", "stream"), handler as Handler["run"]);
  }

  /** Plugs in the replicas. Only the constructor of `Replicas` calls it. */
  attachEntities(receiver: EntityReceiver): EntityPort {
    if (this.#entities !== undefined) {
      throw new Error("this client already has its Replicas");
    }
    if (this.state.kind === "connected") {
      throw new Error("make the Replicas before the client connects, or they would miss updates");
    }
    this.#entities = receiver;
    return {
      settings: this.#settings,
      send: (name, body) => {
        this.#connected(name).link.request({ kind: Kind.Send, number: ENTITY_ROUTE, body });
      },
      ping: () => this.#connection?.link.ping(),
    };
  }

  #route(id: PropertyKey, starter: "client" | "server", kind: Route["kind"]): Route {
    const route = this.#routes.get(id as number);
    if (route === undefined) {
      throw new TypeError(`${String(id)} is not the id of a route: pass a member of \`routes\``);
    }
    if (route.kind !== kind || (route.from !== starter && route.from !== "both")) {
      throw new TypeError(`${route.name} is not a ${kind} that the ${starter} starts`);
    }
    return route;
  }

  #deadline(route: Route, options: CallOptions): Deadline {
    return new Deadline(route.name, options, route.timeoutMs ?? this.#settings.callTimeoutMs);
  }

  #connected(requestName: string): Connection {
    if (this.#connection === undefined) {
      const { state } = this;
      const text = `${requestName} was not sent, as the client is ${state.kind}`;
      throw new StatusError(Code.NotSent, text, "cause" in state ? { cause: state.cause } : {});
    }
    return this.#connection;
  }

  #handle(route: Route, run: Handler["run"]): Unsubscribe {
    const handler = { route, run };
    this.#handlers.set(route.id, handler);
    return () => {
      if (this.#handlers.get(route.id) === handler) {
        this.#handlers.delete(route.id);
      }
    };
  }

  #opened(link: Link): void {
    const ourCalls = new OurCalls(link);
    const theirCalls = new TheirCalls(link, this.#handlers, this.#settings);
    this.#connection = { link, ourCalls, theirCalls };
  }

  #ended(cause: StatusError): void {
    const connection = this.#connection;
    this.#connection = undefined;
    connection?.ourCalls.end(cause);
    connection?.theirCalls.end(cause);
    this.#entities?.ended(cause);
  }

  #received(frame: Frame): Promise<void> | undefined {
    const connection = this.#connection;
    switch (frame.kind) {
      case Kind.Send:
        if (frame.number === ENTITY_ROUTE) {
          return this.#entities?.receive(frame.body);
        }
        this.#tellPush(frame);
        return undefined;
      case Kind.Refused:
        this.#tellRefusal(frame);
        return undefined;
      case Kind.Call:
      case Kind.Open:
        connection?.theirCalls.start(frame);
        return undefined;
      case Kind.Credit:
        connection?.theirCalls.grant(frame.id, frame.number);
        return undefined;
      case Kind.Cancel:
        connection?.theirCalls.cancel(frame.id, new StatusError(Code.Cancelled, "by the server"));
        return undefined;
      default:
        // The code after the game's `await` runs before anything that the server sent later.
        return connection?.ourCalls.receive(frame) ? afterAwaiters() : undefined;
    }
  }

  #tellPush(frame: Frame): void {
    const route = this.#routes.get(frame.number);
    const listeners = this.#pushListeners.get(frame.number);
    if (route === undefined || listeners === undefined) {
      return;
    }
    try {
      listeners.tell(route.request.decode(frame.body));
    } catch (cause) {
      const what = `a push on ${route.name} is invalid`;
      this.#settings.report(statusFrom(Code.InvalidRequest, what, cause));
    }
  }

  #tellRefusal(frame: Frame): void {
    const id = Number(frame.id);
    const name = this.#routes.get(id)?.name ?? `a send on the route ${id}`;
    const refusal = new RefusedSendError(id, name, readStatus(frame));
    if (this.#refusalListeners.isEmpty) {
      this.#settings.report(refusal);
    }
    this.#refusalListeners.tell(refusal);
  }
}
