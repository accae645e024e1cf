// Colyseus's side of the benchmark, which src/colyseus.rs drives with a line of JSON for each request.

import { createInterface } from "node:readline";
import { Decoder, Encoder, StateView, schema, t } from "@colyseus/schema";

interface Place {
  x: number;
  z: number;
  yaw: number;
}

interface Profile {
  name: string;
  level: number;
  maxHp: number;
  mp: number;
  model: number;
  state: number;
  speed: number;
  guild: number;
  equipment: number[];
  y: number;
}

interface Actor {
  place: Place;
  hp: number;
  profile: Profile;
}

interface Setup {
  actors: Actor[];
  clientCount: number;
  checkedClient: number;
  bounds: { min: number; max: number } | null;
}

interface Tick {
  changes: { actor: number; place: Place | null; hp: number | null }[];
  sightings: { client: number; actor: number; isSeen: boolean }[];
}

interface Cost {
  seconds: number;
  bytes: number;
}

interface Room {
  tick(tick: Tick): Cost;
  decoded(): Actor[];
}

// Room for every client's first packet, so that the encoder never has to grow.
Encoder.BUFFER_SIZE = 32 << 20;

/** Each number has the narrowest type that holds the benchmark's values. */
function defineActor(bounds: Setup["bounds"]) {
  const axis = () => (bounds ? t.quantized(bounds) : t.float32());
  const yaw = bounds
    ? t.quantized({ min: 0, max: 2 * Math.PI, mode: "wrap", bits: 8 })
    : t.float32();
  const fields = {
    x: axis(),
    z: axis(),
    yaw,
    hp: t.uint16(),
    y: t.float32(),
    name: t.string(),
    level: t.uint8(),
    maxHp: t.uint16(),
    mp: t.uint16(),
    model: t.uint16(),
    state: t.uint8(),
    speed: t.float32(),
    guild: t.uint32(),
    equipment: t.array("uint16"),
  };
  return schema(fields, "Actor");
}

function openRoom(setup: Setup): Room {
  const SharedActor = defineActor(setup.bounds);
  const State = schema({ actors: t.map(SharedActor).view() }, "State");
  const state = new State();
  const encoder = new Encoder(state);
  const decoder = new Decoder(new State());
  const views = Array.from({ length: setup.clientCount }, () => new StateView());
  const actors = setup.actors.map(({ place, hp, profile }, number) => {
    const { equipment, ...scalars } = profile;
    const actor = new SharedActor({ ...place, hp, ...scalars });
    actor.equipment.push(...equipment);
    state.actors.set(number.toString(36), actor);
    return actor;
  });

  function apply({ changes, sightings }: Tick): void {
    for (const { actor: number, place, hp } of changes) {
      const actor = actors[number];
      if (place !== null) {
        actor.x = place.x;
        actor.z = place.z;
        actor.yaw = place.yaw;
      }
      if (hp !== null) {
        actor.hp = hp;
      }
    }
    for (const { client, actor, isSeen } of sightings) {
      if (isSeen) {
        views[client].add(actors[actor]);
      } else {
        views[client].remove(actors[actor]);
      }
    }
  }

  function tick(tick: Tick): Cost {
    const start = process.cpuUsage();
    apply(tick);
    const cursor = { offset: 0 };
    encoder.encode(cursor);
    const sharedOffset = cursor.offset;
    const packets = views.map((view) => encoder.encodeView(view, sharedOffset, cursor));
    encoder.discardChanges();
    const { user, system } = process.cpuUsage(start);

    decoder.decode(packets[setup.checkedClient]);
    const bytes = packets.reduce((sum, packet) => sum + packet.length, 0);
    return { seconds: (user + system) / 1e6, bytes };
  }

  function decoded(): Actor[] {
    return Array.from(decoder.state.actors.values(), (actor) => {
      const { x, z, yaw, hp, ...profile } = actor.toJSON();
      return { place: { x, z, yaw }, hp, profile };
    });
  }

  return { tick, decoded };
}

let room: Room | undefined;
for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  let answer: Cost | Actor[] | null = null;
  if (room === undefined) {
    room = openRoom(request);
  } else if (request === "decoded") {
    answer = room.decoded();
  } else {
    answer = room.tick(request);
  }
  console.log(JSON.stringify(answer));
}
