// Replays the files that the arguments name, as tests/transcripts/README.md says.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as inn from "../generated/inn/index.ts";
import * as net from "../generated/net/index.ts";
import * as realm from "../generated/realm/index.ts";
import { bytes, fakeSockets, settle, until, wirePose } from "./support.ts";

const SCHEMAS = { inn, net, realm };
/** The one field of each request that the transcripts make. */
const FIELDS = { "Arena.count": "value", "base.buy": "dish" };
const ENTRY_PROPERTIES = {
  Avatar: ["bag", "combat.power", "gold", "hp", "name"],
  Monster: ["hp"],
  Account: [],
};
const CLIENT_METHODS = { Avatar: ["onSaid", "combat.onStruck"], Account: ["onPlaying"] };

const follow = (start, path) => path.split(".").reduce((holder, key) => holder[key], start);
const onlyValue = (message) => Object.values(message ?? {}).join();
const statusOf = ({ code, text }) => (code === 200 || code >= 1000 ? `${code} ${text}` : code);

function requestOf(name, value, field) {
  if (value === "") {
    return {};
  }
  return { [FIELDS[name] ?? field]: /^\d+$/.test(value) ? Number(value) : value };
}

function propertyOf(entity, path) {
  const value = follow(entity, path);
  return `${path}=${path === "bag" ? value.map((item) => `${item.name}*${item.count}`) : value}`;
}

class Replayer {
  reports = new Map();
  aborters = new Map();
  errors = [];

  constructor(name) {
    const { sockets, WebSocket } = fakeSockets();
    const onError = (error) => this.errors.push(error);
    this.sockets = sockets;
    this.schema = SCHEMAS[name];
    this.client = new this.schema.Client("ws://test", { WebSocket, onError, reconnect: false });
    this.client.onRefused((refusal) => {
      this.report(`send refused ${refusal.route} ${statusOf(refusal)}`);
    });
    if (name === "net") {
      this.handleArena();
      return;
    }
    if (name === "realm") {
      this.client.onPush(realm.routes.marketOffer, (offer) => {
        this.report(`handler Market.offer ${offer.price}`);
      });
    }
    this.watchEntities();
  }

  report(line) {
    this.queue(line.split(" ")[0]).push(line.trim());
  }

  queue(subject) {
    this.reports.set(subject, this.reports.get(subject) ?? []);
    return this.reports.get(subject);
  }

  handleArena() {
    const { routes } = net;
    const report = (line) => this.report(`handler ${line}`);
    this.client.onPush(routes.arenaNote, ({ text }) => report(`Arena.note ${text}`));
    this.client.handleCall(routes.arenaEcho, ({ text }) => {
      report(`Arena.echo ${text}`);
      return { text: text.toUpperCase() };
    });
    this.client.handleStream(routes.arenaTally, function* (request, call) {
      report(`Arena.tally ${request.value}`);
      if (request.value === 0) {
        throw call.error(net.arena.Denied.Banned);
      }
      for (let value = 1; value <= request.value; value++) {
        yield { value };
      }
    });
  }

  watchEntities() {
    this.replicas = new this.schema.Replicas(this.client);
    this.replicas.onEntered((entity) => this.watch(entity));
    this.replicas.onRefused(({ entityId, method, reason }) => {
      this.report(`entity ${entityId} refused ${method ?? "?"} ${reason}`);
    });
    this.replicas.onSpace((space) => {
      const data = Array.from(space?.data ?? [], ([key, text]) => ` ${key}=${text}`).join("");
      this.report(space ? `space entered ${space.id} ${space.name}${data}` : "space left");
    });
    this.replicas.onSpaceData((key, text) => {
      this.report(text === undefined ? `space removed ${key}` : `space changed ${key}=${text}`);
    });
  }

  watch(entity) {
    const report = (...words) => this.report(["entity", entity.id, ...words].join(" "));
    entity.onChanged((path) => report("changed", propertyOf(entity, path)));
    if (entity.type === "Guest") {
      return;
    }
    const properties = ENTRY_PROPERTIES[entity.type].map((path) => propertyOf(entity, path));
    const whose = entity.isOwn ? "own" : "other";
    report("entered", entity.type, whose, ...wirePose(entity), ...properties);
    entity.onMoved(() =>
      report("moved", ...wirePose(entity), entity.isElsewhere ? "elsewhere" : ""),
    );
    entity.onLeft(() => report("left"));
    for (const name of CLIENT_METHODS[entity.type] ?? []) {
      const subscribe = follow(entity, name.replace(/\w+$/, "client.$&"));
      subscribe((fields) => report("called", name, onlyValue(fields)));
    }
  }

  route(name) {
    const [service, method] = name.split(".");
    return this.schema.routes[service.toLowerCase() + method[0].toUpperCase() + method.slice(1)];
  }

  async connect(resumeToken) {
    try {
      await this.client.connect({ resumeToken });
    } catch (error) {
      this.report(`connection refused ${statusOf(error)}`);
      return;
    }
    this.report(`connection open ${this.client.state.welcome.version}`);
    this.client.onState((state) => this.report(`connection closed ${statusOf(state.cause)}`));
  }

  async start(label, isAsk, work) {
    const aborter = new AbortController();
    this.aborters.set(label, aborter);
    try {
      this.report(`${label} done ${onlyValue(await work({ signal: aborter.signal }))}`);
    } catch (error) {
      if (error instanceof this.schema.DeclaredError) {
        this.report(`${label} failed ${error.message.split(": ")[1]}`);
      } else if (isAsk && error instanceof this.schema.OutcomeUnknownError) {
        this.report(`${label} unknown`);
      } else if (isAsk) {
        this.report(`${label} refused ${error.reason}`);
      } else if (error !== aborter.signal.reason) {
        this.report(`${label} status ${statusOf(error)}`);
      }
    }
  }

  order([verb, ...words]) {
    const next = () => words.shift();
    const rest = () => words.join(" ");
    const label = ["call", "open", "cancel", "ask"].includes(verb) ? next() : undefined;
    if (verb === "connect" || verb === "resume") {
      this.connect(Buffer.from(rest()));
    } else if (verb === "close") {
      this.client.close(rest());
    } else if (verb === "cancel") {
      this.aborters.get(label).abort();
    } else if (verb === "entity" || verb === "ask") {
      const entity = this.replicas.get(Number(next()));
      const name = next();
      const method = follow(entity, name);
      const fields = requestOf(name, rest(), "arg0");
      if (verb === "ask") {
        this.start(label, true, (options) => (method.ask ?? method)(fields, options));
      } else {
        method(fields);
      }
    } else {
      const name = next();
      this.request(verb, label, this.route(name), requestOf(name, rest(), "text"));
    }
  }

  request(verb, label, route, request) {
    if (verb === "send") {
      this.client.send(route, request);
    } else if (verb === "call") {
      this.start(label, false, (options) => this.client.call(route, request, options));
    } else {
      assert.equal(verb, "open");
      this.start(label, false, async (options) => {
        for await (const item of this.client.stream(route, request, options)) {
          this.report(`${label} item ${onlyValue(item)}`);
        }
      });
    }
  }

  async play(line, pieceLength) {
    const [word, ...words] = line.split(" ");
    const rest = words.join(" ");
    const [socket] = this.sockets;
    if (word === "do") {
      this.order(words);
    } else if (word === "server" || word === "forged") {
      const frame = bytes(rest);
      for (let start = 0; start < frame.length; start += pieceLength) {
        socket.deliver(frame.slice(start, start + pieceLength).buffer);
      }
      await settle();
    } else if (word === "hang-up") {
      socket.hangUp();
    } else if (word === "report") {
      await until(() => this.queue(words[0]).length > 0, line);
      assert.equal(this.queue(words[0]).shift(), rest);
    } else {
      await until(() => socket.sent.length > 0, line);
      const frame = socket.sent.shift();
      if (word === "client") {
        assert.equal(frame, rest);
      } else {
        assert.equal(word, "client-status");
        assert(frame.replace(/^([89a-f]. )*.. /, "").startsWith(rest), frame);
      }
    }
  }
}

const paths = process.argv.slice(2);
assert.notEqual(paths.length, 0);
for (const path of paths) {
  for (const pieceLength of [Number.POSITIVE_INFINITY, 1]) {
    test(`${path}, in pieces of ${pieceLength}`, async () => {
      const lines = readFileSync(path, "utf8").split(/\r?\n/);
      const [first, ...others] = lines.filter((line) => line !== "" && !line.startsWith("#"));
      const replayer = new Replayer(first.split(" ")[1]);
      try {
        for (const line of others) {
          await replayer.play(line, pieceLength);
        }
      } finally {
        replayer.sockets[0].hangUp();
      }
      await settle();
      assert.deepEqual([...replayer.reports.values()].flat(), []);
      assert.deepEqual(replayer.sockets[0].sent, []);
      assert.deepEqual(replayer.errors, []);
    });
  }
}
