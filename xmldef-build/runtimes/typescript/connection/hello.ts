// The bodies of the handshake's two frames.

import { Cursor, join, NO_BYTES, toUtf8, varint } from "./bytes.ts";
import type { Protocol } from "./protocol.ts";

export const FRAME_VERSION = 1;
export const MAX_HANDSHAKE_BYTES = 256 << 10;

/** What a server says of itself when it admits a client. */
export interface Welcome {
  /** The version of the frames that it speaks. */
  frameVersion: number;
  /** The `version` in its manifest. */
  version: string;
  /** The hash of its client profile. */
  hash: string;
  /** Bytes of the game's own. */
  application: Uint8Array;
  /** The largest frame that it accepts, or 0 if it does not say. */
  maxFrameBytes: number;
  /** The rate to which the client keeps its entity calls, or 0 if there is none. */
  maxEntityCallsPerSecond: number;
  /** Whether the client is logged in as it was on an earlier connection. */
  isResumed: boolean;
}

export interface Hello {
  readonly protocol: Protocol;
  readonly application: Uint8Array;
  readonly maxFrameBytes: number;
  readonly resumeToken: Uint8Array | undefined;
}

const VARINT = 0;
const FIXED64 = 1;
const DELIMITED = 2;
const FIXED32 = 5;

export function writeHello(hello: Hello): Uint8Array {
  const { protocol } = hello;
  const fields = [
    numberField(1, FRAME_VERSION),
    bytesField(2, toUtf8(protocol.packageId)),
    bytesField(3, toUtf8(protocol.version)),
    bytesField(4, toUtf8(protocol.hash)),
  ];
  for (const [name, hash] of protocol.moduleHashes) {
    fields.push(bytesField(5, join([bytesField(1, toUtf8(name)), bytesField(2, toUtf8(hash))])));
  }
  fields.push(bytesField(6, hello.application));
  fields.push(numberField(7, hello.maxFrameBytes));
  fields.push(bytesField(10, hello.resumeToken ?? NO_BYTES));
  // `reads_batches`
  fields.push(numberField(14, 1));
  return join(fields);
}

export function readWelcome(body: Uint8Array): Welcome {
  const welcome: Welcome = {
    frameVersion: 0,
    version: "",
    hash: "",
    application: NO_BYTES,
    maxFrameBytes: 0,
    maxEntityCallsPerSecond: 0,
    isResumed: false,
  };
  const cursor = new Cursor(body);
  while (cursor.hasMore) {
    const tag = cursor.number();
    switch (tag) {
      case tagOf(1, VARINT):
        welcome.frameVersion = cursor.number();
        break;
      case tagOf(3, DELIMITED):
        welcome.version = cursor.text();
        break;
      case tagOf(4, DELIMITED):
        welcome.hash = cursor.text();
        break;
      case tagOf(6, DELIMITED):
        welcome.application = cursor.delimited().slice();
        break;
      case tagOf(7, VARINT):
        welcome.maxFrameBytes = cursor.roughLong();
        break;
      case tagOf(9, VARINT):
        welcome.maxEntityCallsPerSecond = cursor.number();
        break;
      case tagOf(11, VARINT):
        welcome.isResumed = cursor.roughLong() !== 0;
        break;
      default:
        skipField(cursor, tag & 7);
    }
  }
  return welcome;
}

function tagOf(field: number, wireType: number): number {
  return (field << 3) | wireType;
}

function numberField(field: number, value: number): Uint8Array {
  return join([[tagOf(field, VARINT)], varint(value)]);
}

function bytesField(field: number, value: Uint8Array): Uint8Array {
  if (value.length === 0) {
    return NO_BYTES;
  }
  return join([[tagOf(field, DELIMITED)], varint(value.length), value]);
}

function skipField(cursor: Cursor, wireType: number): void {
  switch (wireType) {
    case VARINT:
      cursor.roughLong();
      break;
    case FIXED64:
      cursor.take(8);
      break;
    case DELIMITED:
      cursor.delimited();
      break;
    case FIXED32:
      cursor.take(4);
      break;
    default:
      throw new RangeError(`the Welcome has a field of the wire type ${wireType}`);
  }
}
