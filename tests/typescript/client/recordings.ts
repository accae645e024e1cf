// Gives replicas the packets that Rust's were given, and expects Rust's numbers and events.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Replicas } from "../generated/realm/index.ts";
import { bytes, wirePose } from "./support.ts";

const [tracePath, recordingsPath] = process.argv.slice(2);

function withNoClient(options) {
  let receiver: unknown;
  const host = {
    attachEntities(given) {
      receiver = given;
      return { settings: { report: assert.ifError }, ping() {} };
    },
  };
  return [new Replicas(host, options), receiver];
}

test("the clock and the poses have the trace's numbers", async () => {
  let local = 0;
  let lookCount = 0;
  const [replicas, receiver] = withNoClient({ now: () => local });
  for (const line of readFileSync(tracePath, "utf8").split(/\r?\n/)) {
    const [word, number, ...rest] = line.split(" ");
    if (word === "round-trip") {
      receiver.measuredRoundTrip(Number(number));
    } else if (word === "receive") {
      local = Number(number);
      await receiver.receive(bytes(rest.join("")));
    } else if (word === "look") {
      local = Number(number);
      const { packetTick, roundTrip, serverTime } = replicas.clock;
      const { position, direction } = replicas.own.interpolatedPose;
      const pose = [...Object.values(position), ...Object.values(direction)];
      for (const [index, value] of [packetTick, roundTrip, serverTime, ...pose].entries()) {
        const decimals = rest[index].split(".")[1]?.length;
        const tolerance = decimals === undefined ? 0 : 1.5 * 10 ** -decimals;
        assert(Math.abs(value - Number(rest[index])) <= tolerance, `${value} in ${line}`);
      }
      lookCount += 1;
    }
  }
  assert(lookCount > 50);
});

function listen(replicas, log) {
  replicas.onSpace((space) => {
    const data = Array.from(space?.data ?? [], ([key, text]) => `${key}=${text}`).sort();
    log.push(space ? `in ${space.name} [${data}]` : "in no space");
  });
  replicas.onSpaceData((key) => log.push(`${key}=${replicas.space.data.get(key) ?? "?"}`));
  replicas.onEntered((avatar) => {
    if (avatar.type !== "Avatar") {
      return;
    }
    const note = (text) => log.push(`${avatar.id} ${text}`);
    note("entered");
    avatar.onLeft(() => note("left"));
    avatar.onMoved(() => note("moved"));
    avatar.onChanged((path) => {
      note(path.replace("combat.", "").replace(/./, (letter) => letter.toUpperCase()));
    });
    avatar.client.onSaid((said) => note(`said ${said.arg0}`));
    avatar.combat.client.onStruck((struck) => note(`struck ${struck.arg0}`));
  });
}

function describe(entity) {
  const item = ({ name, count }) => `${[...name].length}*${count}`;
  const pose = wirePose(entity).join(",");
  const place = entity.isElsewhere ? " elsewhere" : "";
  if (entity.type === "Monster") {
    return `${entity.id}: ${pose} ${entity.hp} ${item(entity.loot)}${place}`;
  }
  const lists = `[${entity.bag.map(item)}] [${entity.mood}]`;
  const texts = `${Buffer.from(entity.title)} ${entity.diary}`;
  const combat = `${entity.combat.power} ${entity.combat.plan}`;
  return `${entity.id}: ${Number(entity.isOwn)} ${pose} ${entity.hp} ${lists} ${texts} ${combat}${place}`;
}

test("random worlds reach Rust's state through Rust's events", async () => {
  const connections = readFileSync(recordingsPath, "utf8").split("\n\n");
  assert(connections.length > 20);
  for (const connection of connections) {
    const [replicas, receiver] = withNoClient();
    const log = [];
    listen(replicas, log);
    for (const line of connection.split("\n").filter((line) => line !== "")) {
      const [packets, expected] = line.split("\t");
      const data = bytes(packets);
      const cut = Math.floor(data.length / 3);
      await receiver.receive(data.subarray(0, cut));
      await receiver.receive(data.subarray(cut));
      const entities = replicas.all().sort((a, b) => a.id - b.id);
      assert.equal(`${log.splice(0).join("; ")} => ${entities.map(describe).join("; ")}`, expected);
    }
  }
});
