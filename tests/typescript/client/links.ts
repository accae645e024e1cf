// The client against a scripted server: order, faults, limits and timers.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as inn from "../generated/inn/index.ts";
import * as net from "../generated/net/index.ts";
import * as realm from "../generated/realm/index.ts";
import { bytes, connected, fakeSockets, packet, settle } from "./support.ts";

const { Code, routes } = net;
const GUEST_ENTERS = packet("01 80 02 00 01");
const AVATAR_ENTERS = packet("01 80 02 01 01");
const TOKEN = "12 74";
const RESUMED = "02 08 01 58 01";

/** Puts the timers and the clock in the test's hands. */
function fakeTime(t) {
  let now = 0;
  let timers = [];
  t.mock.method(performance, "now", () => now);
  t.mock.method(globalThis, "setTimeout", (fire, delay) => {
    timers.push({ fire, at: now + Math.max(1, delay) });
    return timers.at(-1);
  });
  t.mock.method(globalThis, "clearTimeout", (stopped) => {
    timers = timers.filter((timer) => timer !== stopped);
  });
  const earliest = () => timers.sort((a, b) => a.at - b.at)[0];
  return {
    timerCount: () => timers.length,
    /** Fires the earliest timer, and returns how long that took. */
    async next(lateBy = 0) {
      const wait = Math.max(0, earliest().at - now) + lateBy;
      now += wait;
      timers.shift().fire();
      await settle();
      return wait;
    },
    async pass(milliseconds) {
      const end = now + milliseconds;
      while (earliest()?.at <= end) {
        await this.next();
      }
      now = end;
    },
  };
}

/** Returns `promise` through many awaits, as a game's own functions would. */
async function deeply(promise, depth = 50) {
  return depth === 0 ? await promise : await deeply(promise, depth - 1);
}

test("nothing overtakes the code after an await, even in one message", async (t) => {
  fakeTime(t);
  const { client, socket } = await connected(net);
  const log = [];
  client.onPush(routes.arenaNote, ({ text }) => log.push(text));
  deeply(client.call(routes.arenaEcho, {})).then(() => log.push("reply"));
  deeply(client.call(routes.arenaEcho, {})).catch(() => log.push("status"));
  (async () => {
    for await (const { value } of client.stream(routes.arenaCount, {})) {
      log.push(await deeply(value));
    }
    log.push("end");
  })();
  const note = (letter) => `07 04 0a 01 ${letter}`;
  socket.frames(note("61"), "0e 01", note("62"), "10 02 68", "0d 03 08 07", note("63"), "0e 03");
  socket.frames(note("64"));
  socket.hangUp();
  await settle();
  assert.deepEqual(log, ["a", "reply", "b", "status", 7, "c", "end", "d"]);
});

test("an answer keeps its place among packets", async (t) => {
  fakeTime(t);
  const { replicas, socket } = await connected(inn);
  socket.frames(GUEST_ENTERS);
  const guest = replicas.own;
  const seen = deeply(guest.base.buy()).then(() => [guest.gold, guest.hasLeft]);
  const gold = (amount) => `01 40 01 04 08 ${amount} 00`;
  socket.frames(packet(`${gold("02")} 00 86 02 01 00 01 81 00`), packet(gold("09")));
  assert.deepEqual(await seen, [2, false]);
  await settle();
  assert.throws(() => guest.base.rest(), { code: Code.NotSent });
});

test("code that runs after the socket has gone cannot send, and closes at once", async (t) => {
  const time = fakeTime(t);
  const { client, socket } = await connected(net);
  const reply = client.call(routes.arenaEcho, {});
  socket.frames("0e 01");
  socket.hangUp();
  await reply;
  assert.throws(() => client.send(routes.arenaNote, {}), { code: Code.NotSent });
  await client.close();
  assert.equal(time.timerCount(), 0);
});

test("a listener that throws or rejects costs only itself", async (t) => {
  fakeTime(t);
  const { client, socket, errors } = await connected(net);
  const heard = [];
  client.onPush(routes.arenaNote, () => assert.fail("at once"));
  client.onPush(routes.arenaNote, async () => assert.fail("later"));
  const stop = client.onPush(routes.arenaNote, (note) => heard.push(note.text));
  client.handleCall(routes.arenaEcho, () => assert.fail("secret"));
  socket.frames("07 04 0a 01 61", "07 04 0a 05", "08 01 03", "11 04 67");
  await settle();
  stop();
  socket.frames("07 04 0a 01 62");
  assert.deepEqual(heard, ["a"]);
  const messages = errors.map((error) => error.message).join("\n");
  for (const part of ["at once", "later", "secret", "a push on Arena.note", "refused Arena.note"]) {
    assert(messages.includes(part), part);
  }
  const [status] = socket.take();
  assert.match(status, /^.. 10 01 01/);
  assert(!Buffer.from(bytes(status)).includes("secret"));
  assert.equal(client.state.kind, "connected");
});

test("a listener may close in the middle of a packet", async (t) => {
  const time = fakeTime(t);
  const { client, replicas, socket } = await connected(realm);
  const log = [];
  replicas.onEntered(() => void client.close());
  replicas.onEntered((entity) => log.push(`${entity.id} entered`));
  replicas.onLeft((entity) => log.push(`${entity.id} left`));
  socket.frames(packet("01 80 02 01 01 02 80 02 02 00"), packet("03 80 02 02 00"));
  await settle();
  assert.deepEqual(log, ["1 entered", "1 left"]);
  assert.deepEqual(replicas.all(), []);
  await time.pass(2000);
  assert(socket.isClosed);
  assert.equal(time.timerCount(), 0);
});

for (const [fault, code, message, data] of [
  ["an empty frame", 204, /malformed/, "00"],
  ["a length over the limit", 105, /over the limit of 1048576/, "81 80 40"],
  ["an endless length", 204, /more than 10 bytes/, "ff".repeat(11)],
  ["a frame that ends in its id", 204, /end too soon/, "02 0e 80"],
  ["a route of 33 bits", 204, /32 bits/, "06 07 80 80 80 80 10"],
  ["a second Welcome", 204, /handshake/, "03 02 08 01"],
  ["a packet over the limit", 204, /over the limit/, "06 07 00 81 80 80 40"],
  ["a record that is cut short", 204, /entity update/, "05 07 00 02 01 01"],
  ["a wrong property", 204, /Avatar\.hp/, "09 07 00 06 01 40 07 02 08 00"],
  ["a patch of nothing", 204, /beyond the old bytes/, "0a 07 00 07 01 40 01 05 03 00 00"],
  ["wrong arguments", 204, /entity update/, "09 07 00 06 01 82 03 01 0a 05"],
  ["a space that is no UTF-8", 204, /entity update/, "0a 07 00 07 00 87 04 01 01 ff 00"],
]) {
  test(`${fault} closes the connection for good`, async (t) => {
    fakeTime(t);
    const { client, replicas, socket } = await connected(realm);
    socket.frames(TOKEN, AVATAR_ENTERS);
    socket.deliver(bytes(data).buffer);
    await settle();
    assert.equal(client.state.kind, "closed");
    assert.equal(client.state.cause.code, code);
    assert.match(client.state.cause.message, message);
    assert.equal(replicas.own, undefined);
  });
}

test("a text message, or an item with no credit, closes the connection", async (t) => {
  fakeTime(t);
  const first = await connected(net);
  first.socket.deliver("hello");
  assert.equal(first.client.state.cause.code, Code.ProtocolError);

  const { client, socket } = await connected(net);
  const items = client.stream(routes.arenaCount, {});
  socket.frames(...Array(65).fill("0d 01"));
  assert.match(client.state.cause.message, /no credit/);
  let count = 0;
  await assert.rejects(async () => {
    for await (const _ of items) {
      count += 1;
    }
  }, net.OutcomeUnknownError);
  assert.equal(count, 64);
});

test("damaged packets never throw, and every entity that entered leaves", async (t) => {
  fakeTime(t);
  const whole = bytes(
    "00 8a 02 01 32 02 80 02 02 00 02 7c 80 03 00 7f 00 00 00 01 04 08 3c 02 08 0a 02 10 01 00" +
      "01 82 05 01 0a 02 68 69 00 87 03 01 00 00 02 89 01 01 00 86 02 01 00 02 81 00 00 83 00",
  );
  for (let position = 0; position < whole.length; position++) {
    for (const byte of [0x00, 0x01, 0x80, 0xff]) {
      const { replicas, socket, errors } = await connected(realm);
      let count = 0;
      replicas.onEntered(() => count++);
      replicas.onLeft(() => count--);
      socket.frames(AVATAR_ENTERS, packet(Buffer.from(whole.with(position, byte)).toString("hex")));
      socket.hangUp();
      await settle();
      assert.deepEqual([count, errors], [0, []]);
    }
  }
});

test("a request that cannot go fails at once, and the link lives", async (t) => {
  fakeTime(t);
  const { client, socket } = await connected(net, { welcome: "38 10" });
  await assert.rejects(client.call(routes.arenaEcho, { text: "x".repeat(20) }), { code: 105 });
  await assert.rejects(client.call(routes.arenaEcho, { text: 1 }), /arena\.Text\.text/);
  await assert.rejects(client.call(routes.arenaNote, {}), /Arena.note is not a call/);
  await assert.rejects(client.call(routes.arenaEcho, {}, { signal: AbortSignal.abort("no") }));
  socket.bufferedAmount = 17 << 20;
  assert.throws(() => client.send(routes.arenaNote, {}), { code: Code.Busy, mayHaveRun: false });
  socket.bufferedAmount = 0;
  const garbled = client.call(routes.arenaEcho, {});
  assert.deepEqual(socket.take(), ["03 08 01 03"]);
  socket.frames("0e 01 0a 05");
  await assert.rejects(garbled, { code: Code.InvalidResponse });
  assert.equal(client.state.kind, "connected");
});

test("a timeout is the route's, and ends for a stream once that has opened", async (t) => {
  const time = fakeTime(t);
  const { client, socket } = await connected(net, { heartbeatMs: Number.POSITIVE_INFINITY });
  const late = assert.rejects(client.call(routes.arenaEcho, {}), { code: Code.TimedOut });
  const items = client.stream(routes.arenaCount, {});
  socket.frames("0c 02");
  socket.take();
  assert.equal(await time.next(), 20_000);
  await late;
  assert.equal(time.timerCount(), 0);
  await items.return();
  assert.deepEqual(socket.take(), ["02 0a 01", "02 0a 02"]);
});

test("the server's streams wait for credit, and its calls have a limit", async (t) => {
  fakeTime(t);
  const { client, socket } = await connected(net, { maxCallsInFlight: 1 });
  let signal: AbortSignal;
  let hasEnded = false;
  client.handleStream(routes.arenaTally, function* (_, call) {
    signal = call.signal;
    try {
      while (true) {
        yield {};
      }
    } finally {
      hasEnded = true;
    }
  });
  socket.frames("09 01 08");
  await settle();
  assert.equal(socket.take().length, 1 + 64);
  socket.frames("0b 01 02");
  await settle();
  assert.deepEqual(socket.take(), ["02 0d 01", "02 0d 01"]);
  socket.frames("09 02 08", "0a 01");
  await settle();
  assert.match(socket.take().join(), /^.. 10 02 68[^,]*$/);
  assert(signal.aborted && hasEnded);
});

test("entity calls keep to the rate, and a close loses none", async (t) => {
  const time = fakeTime(t);
  const { client, replicas, socket } = await connected(realm, { welcome: "48 02" });
  socket.frames(AVATAR_ENTERS);
  await settle();
  for (let count = 0; count < 5; count++) {
    replicas.own.cell.say();
  }
  socket.frames("05");
  const say = "04 07 00 01 01";
  assert.deepEqual(socket.take(), [say, say, "01 06"]);
  await time.pass(500);
  assert.deepEqual(socket.take(), [say]);
  const closing = client.close("");
  assert.deepEqual(socket.take(), [say, say, "03 04 c8 01"]);
  assert.equal(await time.next(), 3000);
  await closing;
  assert.equal(time.timerCount(), 0);
});

test("silence brings a ping and then the end, but a late timer alone does not", async (t) => {
  const time = fakeTime(t);
  const { client, socket } = await connected(net);
  for (let minute = 0; minute < 5; minute++) {
    await time.next(60_000);
    assert.deepEqual(socket.take(), ["01 05"]);
    socket.frames("06");
  }
  await time.pass(44_999);
  assert.deepEqual([client.state.kind, socket.take()], ["connected", ["01 05"]]);
  await time.pass(1);
  assert.equal(client.state.cause.code, Code.TimedOut);
  assert(socket.isClosed);
  assert.equal(time.timerCount(), 0);
});

test("attempts back off, take turns among the addresses, and end after 60 s", async (t) => {
  const time = fakeTime(t);
  const { client, socket, sockets } = await connected(net, { addresses: ["ws://a", "ws://b"] });
  socket.frames(TOKEN);
  socket.hangUp();
  let total = 0;
  for (let attempt = 1; client.state.kind !== "closed"; attempt++) {
    assert.equal(client.state.attempt, attempt);
    assert.throws(() => client.send(routes.arenaNote, {}), { code: Code.NotSent });
    const wait = await time.next();
    const longest = Math.min(100 * 2 ** attempt, 5000);
    total += wait;
    assert(wait <= longest && (wait >= longest / 2 || total > 59_999), `${wait} of ${longest}`);
    assert.equal(sockets.at(-1).address, attempt % 2 === 1 ? "ws://b" : "ws://a");
    assert.match(sockets.at(-1).sent[0], /52 01 74 70 01$/);
    sockets.at(-1).hangUp();
  }
  assert.equal(Math.round(total / 10), 6000);
  assert.equal(time.timerCount(), 0);
});

test("only a link that has lived a while starts the backoff afresh", async (t) => {
  const time = fakeTime(t);
  const { client, socket, sockets } = await connected(net);
  socket.frames(TOKEN);
  const attempts = [];
  for (const lifetime of [0, 0, 0, 5000]) {
    await time.pass(lifetime);
    sockets.at(-1).hangUp();
    attempts.push(client.state.attempt);
    await time.next();
    sockets.at(-1).frames(RESUMED);
    await settle();
  }
  assert.deepEqual(attempts, [1, 2, 3, 1]);
  sockets.at(-1).hangUp();
  await client.close();
  assert.deepEqual([client.state.cause.code, time.timerCount()], [Code.Closed, 0]);
});

test("the code of a Close decides whether the client comes back", async (t) => {
  fakeTime(t);
  const after = async (frames, options) => {
    const { client, socket } = await connected(net, options);
    socket.frames(...frames);
    return client.state.kind;
  };
  for (const code of ["02", "68", "6a"]) {
    assert.equal(await after([TOKEN, `04 ${code}`]), "reconnecting");
    assert.equal(await after([TOKEN, `04 ${code}`], { reconnect: false }), "closed");
    assert.equal(await after([`04 ${code}`]), "closed");
  }
  for (const code of ["c8 01", "c9 01", "cb 01", "cc 01", "ce 01", "cf 01", "e8 07"]) {
    assert.equal(await after([TOKEN, `04 ${code}`]), "closed");
  }
});

test("a handshake has a time limit, and can be closed", async (t) => {
  const time = fakeTime(t);
  const client = new net.Client("ws://test", fakeSockets());
  const unanswered = assert.rejects(client.connect(), { code: Code.TimedOut });
  await assert.rejects(client.connect(), /already connecting/);
  assert.equal(await time.next(), 10_000);
  await unanswered;
  const closed = assert.rejects(client.connect(), { code: Code.Closed });
  await client.close();
  await closed;
  assert.equal(time.timerCount(), 0);
});

test("a program's own mistakes are named", async (t) => {
  fakeTime(t);
  assert.throws(() => new net.Client("localhost:7777"), /must start with ws:\/\/ or wss:\/\//);
  assert.throws(() => new net.Client([]), /at least one address/);
  assert.throws(() => new net.Client("ws://test", { heartbeatMs: Number.NaN }), /heartbeatMs/);
  const { client } = await connected({ Client: inn.Client });
  assert.throws(() => new inn.Replicas(client), /before the client connects/);
  delete globalThis.WebSocket;
  await assert.rejects(new net.Client("ws://test").connect(), /--experimental-websocket/);
});
