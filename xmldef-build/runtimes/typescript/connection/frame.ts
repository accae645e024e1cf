// The grammar of frames, as docs/frames.md gives it.

import { Cursor, join, NO_BYTES, varint } from "./bytes.ts";
import { platform } from "./platform.ts";
import { StatusError } from "./status.ts";

export const Kind = {
  Hello: 0x01,
  Welcome: 0x02,
  Descriptor: 0x03,
  Close: 0x04,
  Ping: 0x05,
  Pong: 0x06,
  Send: 0x07,
  Call: 0x08,
  Open: 0x09,
  Cancel: 0x0a,
  Credit: 0x0b,
  Opened: 0x0c,
  Item: 0x0d,
  Done: 0x0e,
  Failed: 0x0f,
  Status: 0x10,
  Refused: 0x11,
  Token: 0x12,
  Challenge: 0x13,
  Proof: 0x14,
} as const;

/** A frame. Its `id` and `number` are 0 if its kind has none. */
export interface Frame {
  readonly kind: number;
  readonly id: bigint;
  readonly number: number;
  readonly body: Uint8Array;
}

/** A frame to write, which states only the parts that its kind has. */
export type OutgoingFrame = Pick<Frame, "kind"> & Partial<Frame>;

/** The route of the Sends that carry live entities. */
export const ENTITY_ROUTE = 0;
/** How many items a stream may send before it needs credit. */
export const INITIAL_CREDIT = 64;

const HAS_EXTENSIONS = 0x80;
const MAX_STATUS_BYTES = 1000;

function hasId(kind: number): boolean {
  return kind >= Kind.Call && kind <= Kind.Refused;
}

function hasNumber(kind: number): boolean {
  switch (kind) {
    case Kind.Close:
    case Kind.Send:
    case Kind.Call:
    case Kind.Open:
    case Kind.Credit:
    case Kind.Status:
    case Kind.Refused:
      return true;
    default:
      return false;
  }
}

/** Reads what follows a frame's length. A frame of an unknown kind gives nothing. */
export function readFrame(bytes: Uint8Array): Frame | undefined {
  const cursor = new Cursor(bytes);
  const first = cursor.byte();
  const kind = first & ~HAS_EXTENSIONS;
  if (kind < Kind.Hello || kind > Kind.Proof) {
    return undefined;
  }
  if (first & HAS_EXTENSIONS) {
    cursor.delimited();
  }
  const id = hasId(kind) ? cursor.long() : 0n;
  const number = hasNumber(kind) ? cursor.number() : 0;
  return { kind, id, number, body: cursor.rest() };
}

/** A frame's bytes, and the `length` with which they start. */
export function writeFrame(frame: OutgoingFrame): { bytes: Uint8Array; length: number } {
  const head = [frame.kind];
  if (hasId(frame.kind)) {
    head.push(...varint(frame.id ?? 0));
  }
  if (hasNumber(frame.kind)) {
    head.push(...varint(frame.number ?? 0));
  }
  const body = frame.body ?? NO_BYTES;
  const length = head.length + body.length;
  return { bytes: join([varint(length), head, body]), length };
}

/** The status in a Close, a Status or a Refused. */
export function readStatus(frame: Frame): StatusError {
  return new StatusError(frame.number, new platform.TextDecoder().decode(frame.body));
}

/** The `number` and `body` that carry `status`, with its text cut between two characters. */
export function writeStatus(status: StatusError): Pick<Frame, "number" | "body"> {
  const room = new Uint8Array(MAX_STATUS_BYTES);
  const { written } = new platform.TextEncoder().encodeInto(status.text, room);
  return { number: status.code, body: room.subarray(0, written) };
}
