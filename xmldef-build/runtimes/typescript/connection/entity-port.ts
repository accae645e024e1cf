// Where live entities plug into a client. The client imports none of their code, so a bundler
// leaves it out of a program that makes no `Replicas`.

import type { Settings } from "./options.ts";
import type { StatusError } from "./status.ts";

/** What a client tells its replicas. */
export interface EntityReceiver {
  /** Takes the body of a Send on route 0. No frame is read until the promise has settled. */
  receive(bytes: Uint8Array): Promise<void>;
  measuredRoundTrip(milliseconds: number): void;
  ended(cause: StatusError): void;
}

/** What replicas ask of their client. */
export interface EntityPort {
  readonly settings: Settings;
  /** Sends on route 0, or throws the status for what cannot be sent. */
  send(name: string, bytes: Uint8Array): void;
  ping(): void;
}

/** A client, as its replicas see it. */
export interface EntityHost {
  attachEntities(receiver: EntityReceiver): EntityPort;
}
