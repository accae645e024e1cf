// What `index.ts` exports of the connection, beside the generated `Client`.

export { RefusedSendError } from "./connection/client.ts";
export type { Welcome } from "./connection/hello.ts";
export type { Unsubscribe } from "./connection/listeners.ts";
export type { CallOptions, ClientOptions } from "./connection/options.ts";
export type { ConnectionState } from "./connection/session.ts";
export { Code, DeclaredError, OutcomeUnknownError, StatusError } from "./connection/status.ts";
export type { ServerCall } from "./connection/their-calls.ts";
