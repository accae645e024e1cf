// The first messages of the workloads in benches/shared/data.rs, from the same seeds.

import { workloads } from "./generated/typescript/index.ts";

/** SplitMix64. */
class Random {
  state: bigint;

  constructor(seed: bigint) {
    this.state = seed;
  }

  next(): bigint {
    this.state = BigInt.asUintN(64, this.state + 0x9e3779b97f4a7c15n);
    let mixed = BigInt.asUintN(64, (this.state ^ (this.state >> 30n)) * 0xbf58476d1ce4e5b9n);
    mixed = BigInt.asUintN(64, (mixed ^ (mixed >> 27n)) * 0x94d049bb133111ebn);
    return mixed ^ (mixed >> 31n);
  }

  /** Uniform, with both ends included. */
  between(low: number, high: number): number {
    return low + Number(this.next() % BigInt(high - low + 1));
  }

  /** A number whose length in bits is uniform. */
  bits(fewest: number, most: number): bigint {
    const top = 1n << BigInt(this.between(fewest, most) - 1);
    return top | (this.next() & (top - 1n));
  }

  percent(chance: number): boolean {
    return this.between(1, 100) <= chance;
  }

  float(low: number, high: number): number {
    return low + (high - low) * (Number(this.next() >> 40n) / 2 ** 24);
  }

  several<T>(fewest: number, most: number, make: () => T): T[] {
    return Array.from({ length: this.between(fewest, most) }, make);
  }

  text(fewest: number, most: number, first = 0x61, last = 0x7a): string {
    return String.fromCharCode(...this.several(fewest, most, () => this.between(first, last)));
  }

  position(): workloads.Vector3 {
    const x = this.float(-1000, 1000);
    const y = this.percent(10) ? 0 : this.float(0, 100);
    return { x, y, z: this.float(-1000, 1000) };
  }
}

function move(random: Random): Uint8Array {
  return workloads.MoveRequest.encode({
    entityId: random.bits(8, 40),
    position: random.position(),
    mode: random.between(0, 3),
  });
}

function loginReply(random: Random): Uint8Array {
  return workloads.LoginReply.encode({
    token: random.text(32, 32),
    characters: random.several(3, 8, () => ({
      id: random.bits(56, 63),
      nickname: random.percent(40) ? random.text(2, 6, 0x4e00, 0x9fa5) : random.text(4, 16),
      level: random.between(1, 200),
    })),
  });
}

function snapshot(random: Random): Uint8Array {
  return workloads.Snapshot.encode({
    tick: Number(random.bits(8, 28)),
    entities: random.several(100, 100, () => ({
      id: random.bits(8, 40),
      position: random.position(),
      yaw: random.percent(5) ? 0 : random.float(0, 360),
      hp: random.percent(5) ? 0 : Number(random.bits(1, 17)),
      state: random.between(0, 3),
    })),
  });
}

function inventory(random: Random): Uint8Array {
  const attribute = () => Number(random.bits(1, 14)) * (random.percent(2) ? -1 : 1);
  const currency = () => [random.text(4, 12), Number(random.bits(1, 24))] as const;
  return workloads.Inventory.encode({
    items: random.several(200, 200, () => ({
      id: random.between(1, 100_000),
      count: random.percent(50) ? 1 : random.between(2, 999),
      attrs: random.several(0, 6, attribute),
    })),
    currencies: new Map(random.several(8, 16, currency)),
  });
}

function path(random: Random): Uint8Array {
  return workloads.Path.encode({
    coords: random.several(1000, 1000, () => random.float(-1000, 1000)),
    nodes: random.several(1000, 1000, () => Number(random.bits(1, 32))),
  });
}

/** Encoded messages of one type. */
export interface Workload {
  name: string;
  type: "MoveRequest" | "LoginReply" | "Snapshot" | "Inventory" | "Path";
  messages: Uint8Array[];
}

function sample(seed: bigint, count: number, make: (random: Random) => Uint8Array): Uint8Array[] {
  const random = new Random(seed);
  // The Rust draws the count too.
  random.next();
  const messages = Array.from({ length: count }, () => make(random));
  // They lie back to back, as they do in what a socket receives.
  const all = new Uint8Array(Buffer.concat(messages));
  let end = 0;
  return messages.map(({ length }) => {
    end += length;
    return all.subarray(end - length, end);
  });
}

/** The five workloads. */
export function allWorkloads(): Workload[] {
  return [
    { name: "move", type: "MoveRequest", messages: sample(1n, 16_384, move) },
    { name: "login_reply", type: "LoginReply", messages: sample(2n, 2048, loginReply) },
    { name: "snapshot", type: "Snapshot", messages: sample(3n, 128, snapshot) },
    { name: "inventory", type: "Inventory", messages: sample(4n, 128, inventory) },
    { name: "path", type: "Path", messages: sample(5n, 128, path) },
  ];
}
