// The client against real servers. The arguments are the suite, and then the servers' addresses.

import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { after, describe, test } from "node:test";
import PackageWebSocket from "ws";
import * as bazaar from "../generated/bazaar/index.ts";
import * as guild from "../generated/guild/index.ts";
import * as keep from "../generated/keep/index.ts";
import * as net from "../generated/net/index.ts";
import * as realm from "../generated/realm/index.ts";
import { until } from "./support.ts";

const [suite, ...addresses] = process.argv.slice(2);
const { Code } = net;

// Neither timer keeps Node alive, so each fires only if something else does.
const failAfter = (seconds, fault) =>
  setTimeout(() => {
    console.error(fault);
    process.exit(1);
  }, seconds * 1000).unref();

function clientOf(t, schema, address, WebSocket) {
  const client = new schema.Client(address, { WebSocket, onError: assert.ifError });
  t.after(() => client.close());
  return client;
}

async function enter(t, schema, address, WebSocket) {
  const client = clientOf(t, schema, address, WebSocket);
  const replicas = new schema.Replicas(client);
  await client.connect();
  await until(() => replicas.own !== undefined);
  return replicas;
}

/** Stands before a server, so that a test can cut the link. */
async function relay(t, address) {
  const sockets = [];
  const server = createServer((near) => {
    const far = connect(new URL(address).port, "127.0.0.1");
    for (const socket of [near, far]) {
      socket.on("error", () => {});
      sockets.push(socket);
    }
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cut = () => {
    for (const socket of sockets.splice(0)) {
      socket.destroy();
    }
  };
  t.after(() => server.close());
  return { address: `ws://127.0.0.1:${server.address().port}`, cut };
}

/** An address at which every connection is dropped. */
async function deadEnd(t) {
  const server = createServer((socket) => socket.once("data", () => socket.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return `ws://127.0.0.1:${server.address().port}`;
}

function routes(WebSocket) {
  const { arenaBlob, arenaCount, arenaEcho, arenaLogin, arenaNote, arenaWhoami } = net.routes;
  const join = async (t) => {
    const client = clientOf(t, net, addresses[0], WebSocket);
    await client.connect();
    return client;
  };
  const untilNoHandlerRuns = async (client) => {
    while ((await client.call(arenaEcho, { text: "running" })).text !== "0") {}
  };

  test("calls, with both kinds of error", async (t) => {
    const client = await join(t);
    await assert.rejects(client.call(arenaWhoami, {}), { code: Code.Unauthenticated });
    const denied = await client.call(arenaLogin, { text: "cheat" }).catch((error) => error);
    assert(net.isDeclared(denied, "arena.Denied"));
    assert.equal(denied.value, net.arena.Denied.Banned);
    await client.call(arenaLogin, { text: "勇者" });
    assert.deepEqual(await client.call(arenaWhoami, {}), { text: "勇者" });
    assert.equal((await client.call(arenaBlob, { value: 900_000 })).data.length, 900_000);
  });

  test("a stream outlasts its credit, fails, and is cancelled", async (t) => {
    const client = await join(t);
    let count = 0;
    for await (const item of client.stream(arenaCount, { value: 500 })) {
      assert.equal(item.value, count++);
    }
    assert.equal(count, 500);
    await assert.rejects(async () => {
      for await (const _ of client.stream(arenaCount, { value: 2 })) {
        count += 1;
      }
    }, net.DeclaredError);
    assert.equal(count, 502);
    for await (const _ of client.stream(arenaCount, { value: 1_000_000 })) {
      break;
    }
    await untilNoHandlerRuns(client);
  });

  test("an abort and a timeout end the server's handler", async (t) => {
    const client = await join(t);
    const aborter = new AbortController();
    const aborted = client.call(arenaEcho, { text: "wait" }, { signal: aborter.signal });
    assert.notEqual((await client.call(arenaEcho, { text: "running" })).text, "0");
    aborter.abort();
    await assert.rejects(aborted, { name: "AbortError" });
    const late = client.call(arenaEcho, { text: "wait" }, { timeoutMs: 20 });
    await assert.rejects(late, { code: Code.TimedOut, mayHaveRun: true });
    await untilNoHandlerRuns(client);
  });

  test("pushes, refusals, the server's calls and a kick", async (t) => {
    const client = await join(t);
    const log = [];
    client.onPush(arenaNote, (note) => log.push(note.text));
    client.onRefused((refusal) => log.push(refusal.code));
    client.handleCall(arenaEcho, async ({ text }) => ({ text: text.toUpperCase() }));
    assert.equal((await client.call(arenaEcho, { text: "ask" })).text, "ASKED");
    client.send(arenaNote, { text: "hi" });
    await until(() => log.length === 1);
    client.send(arenaNote, { text: "thirteen long" });
    await until(() => log.length === 2);
    assert.deepEqual(log, ["hi", Code.InvalidRequest]);
    client.send(arenaNote, { text: "kick" });
    await until(() => client.state.kind === "closed");
    assert.equal(client.state.cause.text, "kicked");
  });

  test("another schema is refused", async (t) => {
    const client = clientOf(t, realm, addresses[0], WebSocket);
    await assert.rejects(client.connect(), { code: Code.SchemaMismatch });
  });
}

function entities(WebSocket) {
  test("entities of a module", async (t) => {
    const replicas = await enter(t, guild, addresses[0], WebSocket);
    const avatar = replicas.own;
    assert.deepEqual(
      replicas
        .all("Unit")
        .map((unit) => unit.type)
        .sort(),
      ["Avatar", "Monster"],
    );
    assert.equal(replicas.get(avatar.id, "Monster"), undefined);
    const order = { name: "axe", item: guild.shop.Item.create({ count: 2 }) };
    assert.deepEqual(await avatar.base.buy(order), { price: 10 });
    assert.deepEqual([avatar.gold, avatar.bag.get("axe").count], [5, 2]);
    await assert.rejects(avatar.base.buy(order), { value: guild.shop.Refusal.TooPoor });
    await assert.rejects(avatar.base.buy({}), { reason: guild.RefusalReason.Invalid });
    assert.deepEqual(await avatar.combat.cell.strike({ target: avatar.id }), { damage: avatar.id });

    // More than a second's worth, which the client must spread out.
    const heard = [];
    avatar.client.onSaid((said) => heard.push(said.text));
    const texts = Array.from({ length: 1100 }, (_, number) => String(number));
    for (const text of texts) {
      avatar.cell.say({ text });
    }
    await avatar.cell.say.ask({ text: "last" });
    assert.deepEqual(heard, [...texts, "last"]);
    assert(replicas.clock.serverTime >= 0 && replicas.clock.roundTrip > 0);
  });

  test("KBEngine's entities", async (t) => {
    const replicas = await enter(t, realm, addresses[1], WebSocket);
    const avatar = replicas.own;
    const log = [];
    avatar.onChanged((path) => log.push(path));
    avatar.client.onSaid((said) => log.push(said.arg0));
    replicas.onRefused((refusal) => log.push(refusal.method));
    await avatar.cell.say.ask({ arg0: "hi" });
    avatar.base.spend({ arg0: 1 });
    await until(() => log.length === 3);
    assert.deepEqual(log, ["hp", "hi", "base.spend"]);
    assert.deepEqual([avatar.hp, avatar.combat.power], [99, 5]);
    assert.deepEqual(avatar.position, { x: 1, y: 0, z: -2.5 });
  });

  test("BigWorld's entities", async (t) => {
    const guard = (await enter(t, keep, addresses[2], WebSocket)).own;
    assert.deepEqual([guard.face, guard.hand], [7, undefined]);
    const weapon = { kind: new Uint8Array([97]), edges: [1, -2] };
    await guard.cell.arm.ask({ weapon });
    assert.deepEqual(guard.hand, weapon);
  });
}

function sessions(WebSocket) {
  const { marketJot, marketLogin, marketWhoami } = bazaar.routes;
  const login = async (t, address) => {
    const client = clientOf(t, bazaar, address, WebSocket);
    const replicas = new bazaar.Replicas(client);
    await client.connect();
    await client.call(marketLogin, { text: "Ann" });
    assert.equal(replicas.own.name, "Ann");
    return { client, replicas };
  };

  test("a cut link is resumed at the next address that works", async (t) => {
    const near = await relay(t, addresses[0]);
    const { client, replicas } = await login(t, [await deadEnd(t), near.address]);
    const log = [];
    client.onState((state) =>
      log.push(`${state.kind} ${state.attempt ?? state.welcome?.isResumed}`),
    );
    replicas.onLeft(() => log.push("left"));
    replicas.onEntered(() => log.push("entered"));
    const before = replicas.own;
    const noteCount = before.notes.length;

    const inFlight = [client.call(marketJot, { text: "a" }), before.base.jot({ text: "b" })];
    near.cut();
    await Promise.all(inFlight.map((call) => assert.rejects(call, bazaar.OutcomeUnknownError)));
    await assert.rejects(client.call(marketWhoami, {}), { code: Code.NotSent });
    await until(() => replicas.own !== undefined);
    assert.deepEqual(log, [
      "left",
      "reconnecting 1",
      "reconnecting 2",
      "connected true",
      "entered",
    ]);
    assert.equal((await client.call(marketWhoami, {})).text, "row 1 of Trader");
    await assert.rejects(before.base.jot({}), { code: Code.NotSent });
    await replicas.own.base.jot({ text: "c" });
    assert.deepEqual(replicas.own.notes.slice(noteCount), ["c"]);
  });

  test("a replaced client stays away, and its token is refused", async (t) => {
    const { client } = await login(t, addresses[0]);
    const { resumeToken } = client;
    await login(t, addresses[0]);
    await until(() => client.state.kind !== "connected");
    assert.deepEqual([client.state.kind, client.state.cause.code], ["closed", Code.Replaced]);
    assert.equal(client.resumeToken, undefined);
    const refusal = await client.connect({ resumeToken }).catch((error) => error);
    assert([Code.Replaced, Code.SessionEnded].includes(refusal.code));

    const throughJson = JSON.parse(JSON.stringify(resumeToken));
    await assert.rejects(client.connect({ resumeToken: throughJson }), TypeError);
    const unknown = client.connect({ resumeToken: new Uint8Array(32) });
    await assert.rejects(unknown, { code: Code.SessionEnded });
    await client.connect();
    await client.call(marketLogin, { text: "Ann" });
  });

  test("a list with no live address fails", async (t) => {
    const client = clientOf(t, bazaar, [await deadEnd(t), await deadEnd(t)], WebSocket);
    await assert.rejects(client.connect(), {
      code: Code.ConnectionLost,
      message: /cannot connect/,
    });
  });
}

const define = { routes, entities, sessions }[suite];
describe("with Node's WebSocket", () => define(undefined));
describe("with the package ws", () => define(PackageWebSocket));
failAfter(240, "the tests hang");
after(() => failAfter(10, "a closed client keeps Node alive"));
