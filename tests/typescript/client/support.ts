import assert from "node:assert/strict";
import { setImmediate, setTimeout } from "node:timers/promises";

export const bytes = (text) => new Uint8Array(Buffer.from(text.replaceAll(" ", ""), "hex"));
export const hex = (data) =>
  Array.from(data, (byte) => byte.toString(16).padStart(2, "0")).join(" ");

/** Waits for something that must happen, and fails where it would hang. */
export async function until(isDone, what = String(isDone)) {
  const start = Date.now();
  for (let round = 0; !isDone(); round++) {
    assert(Date.now() - start < 60_000, `this never happened: ${what}`);
    await (round < 100 ? setImmediate() : setTimeout(2));
  }
}

/** Lets the client read all that it has been given. */
export async function settle() {
  for (let round = 0; round < 20; round++) {
    await setImmediate();
  }
}

/** A class of WebSocket whose server is the test. */
export function fakeSockets() {
  const sockets = [];
  class WebSocket extends EventTarget {
    binaryType = "blob";
    bufferedAmount = 0;
    sent = [];
    isClosed = false;

    constructor(address) {
      super();
      this.address = address;
      sockets.push(this);
      queueMicrotask(() => this.dispatchEvent(new Event("open")));
    }

    send(data) {
      this.sent.push(hex(data));
    }

    close() {
      this.isClosed = true;
    }

    take() {
      return this.sent.splice(0);
    }

    deliver(data) {
      this.dispatchEvent(Object.assign(new Event("message"), { data }));
    }

    /** Delivers the frames as one message. Each is given without its length. */
    frames(...frames) {
      this.deliver(bytes(frames.map(delimited).join(" ")).buffer);
    }

    hangUp() {
      this.dispatchEvent(new Event("close"));
    }
  }
  return { sockets, WebSocket };
}

export function delimited(text) {
  const length = [];
  let rest = bytes(text).length;
  for (; rest >= 0x80; rest >>= 7) {
    length.push((rest & 0x7f) | 0x80);
  }
  return `${hex([...length, rest])} ${text}`;
}

/** A Send on route 0 with one packet. */
export const packet = (records) => `07 00 ${delimited(records)}`;

/** The members of an Avatar or a Monster's pose, in the whole numbers of the wire. */
export function wirePose({ position, direction }) {
  const steps = Object.values(position).map((axis) => axis * 64);
  const angles = Object.values(direction).map((angle) => Math.round((angle * 128) / Math.PI));
  return [steps.join(","), angles.join(",")];
}

/** A client that has shaken hands with a fake socket. */
export async function connected(schema, { welcome = "", prepare = () => {}, ...options } = {}) {
  const { sockets, WebSocket } = fakeSockets();
  const errors = [];
  const client = new schema.Client(options.addresses ?? "ws://test", {
    WebSocket,
    onError: (error) => errors.push(error),
    ...options,
  });
  const replicas = schema.Replicas && new schema.Replicas(client);
  prepare(client, replicas);
  const connecting = client.connect();
  await settle();
  const [socket] = sockets;
  socket.frames(`02 08 01 ${welcome}`);
  await connecting;
  await settle();
  socket.take();
  return { client, replicas, socket, sockets, errors };
}
