// What only JavaScript can get wrong, and the limits.

import assert from "node:assert/strict";
import { runInNewContext } from "node:vm";
import { entities } from "../generated/engine/index.ts";
import { base, rules, shapes } from "../generated/features/index.ts";

function assertRefused(type, fields, path: string) {
  const value = { ...type.create(), ...fields };
  for (const action of [type.encode, type.toJson, type.validate]) {
    assert.throws(() => action(value), { name: "CodecError", path: `${type.fullName}.${path}` });
  }
}

function wrongValuesNameTheirField() {
  const notNumbers = [undefined, null, "1", "", 1n, 0n, true, false, {}, [], Symbol()];
  const notIntegers = [...notNumbers, 1.5, Number.NaN, Infinity];
  const notBigints = [undefined, null, "1", 1, 0, {}];
  const wrong = {
    int32: [...notIntegers, 2 ** 31, -(2 ** 31) - 1],
    uint32: [...notIntegers, 2 ** 32, -1],
    int64: [...notBigints, 2n ** 63n, -(2n ** 63n) - 1n],
    uint64: [...notBigints, 2n ** 64n, 2n ** 64n + 1n, -1n],
    int8: [...notIntegers, 128, -129],
    int16: [...notIntegers, 32768, -32769],
    uint8: [...notIntegers, 256, -1],
    uint16: [...notIntegers, 65536, -1],
    float: [...notNumbers, 1e39, -1e39],
    double: notNumbers,
    bool: [undefined, null, 0, 1, "true"],
    string: [undefined, null, 0, ["a"], "\ud800", "a\udc00b", `${"a".repeat(99)}\ud800`],
    bytes: [undefined, null, "", [], [1], new Uint16Array(1), new ArrayBuffer(1)],
  };
  const alike = {
    sint32: "int32",
    sfixed32: "int32",
    fixed32: "uint32",
    sint64: "int64",
    sfixed64: "int64",
    fixed64: "uint64",
  };
  for (const kind of [...Object.keys(wrong), ...Object.keys(alike)]) {
    const suffix = kind[0].toUpperCase() + kind.slice(1);
    for (const value of wrong[alike[kind] ?? kind]) {
      assertRefused(base.Scalars, { [`one${suffix}`]: value }, `one_${kind}`);
      assertRefused(base.Lists, { [`many${suffix}`]: [value] }, `many_${kind}[0]`);
    }
  }
  assertRefused(base.Scalars, { color: "Red" }, "color");
  assertRefused(base.Defaults, { rank: 15 }, "rank");
  assertRefused(base.Lists, { manyInt32: undefined }, "many_int32");
  assertRefused(base.Lists, { manyString: "abc" }, "many_string");
  assertRefused(base.Lists, { manyInt32: new Array(1) }, "many_int32[0]");
  assertRefused(base.Lists, { points: [{ x: 0, y: 0 }, { x: 1 }] }, "points[1].y");
  assertRefused(base.Lists, { points: [null] }, "points[0]");
  assertRefused(shapes.Optionals, { number: null }, "number");
  assertRefused(shapes.Containers, { byName: { a: 1 } }, "by_name");
  assertRefused(shapes.Containers, { byName: new Map([["a", 0.5]]) }, 'by_name["a"]');
  assertRefused(shapes.Containers, { byName: new Map().set("a", 1).set(7, 1) }, "by_name[7]");
  assertRefused(shapes.Containers, { grid: [[], [1, "2"]] }, "grid[1][1]");
  for (const kind of [null, "joined", {}, { case: "left", value: "" }]) {
    assertRefused(shapes.Event, { kind }, "kind");
  }
  assertRefused(shapes.Event, { kind: { case: "score" } }, "score");
  assert.throws(() => base.Point.encode(undefined), { path: "base.Point" });
  assert.throws(() => base.Point.decode([8]), { kind: "invalidValue" });
  assert.throws(() => base.Point.fromJson({}), { kind: "invalidValue" });
  assert.throws(() => base.Point.fromJson("1"), /, not 1$/);
  assert.throws(() => base.Point.create({ z: 1 }), /base\.Point: it has no field "z"/);
}

function defaultsAreFreshAndInitialValuesAreNotOnTheWire() {
  const defaults = base.Defaults.create({ hp: 0, title: undefined });
  assert.deepEqual(defaults, { ...base.Defaults.decode(new Uint8Array()), hp: 0 });
  assert.deepEqual(base.Defaults.decode(base.Defaults.encode(defaults)), defaults);
  assert.equal(defaults.most, 2n ** 64n - 1n);
  assert.equal(defaults.rank, base.Rank.Bronze);
  defaults.key[0] = 9;
  assert.deepEqual(base.Defaults.create().key, Uint8Array.of(0, 255));

  assert.equal(entities.Bag.create().gold, 5n);
  assert.equal(entities.Bag.decode(new Uint8Array()).gold, 0n);
}

function equalValuesGiveEqualBytes() {
  const keys = ["", "a", "ab", "é", "\uffff", "😀", "😁"];
  for (const extra of [0, 30]) {
    const sorted = [...keys, ...Array.from({ length: extra }, (_, index) => `😂${100 + index}`)];
    const byName = new Map(sorted.toReversed().map((key) => [key, 1]));
    const bytes = shapes.Containers.encode(shapes.Containers.create({ byName }));
    assert.deepEqual([...shapes.Containers.decode(bytes).byName.keys()], sorted);
  }
  assert.equal(base.Point.encode({ x: 1e-60, y: 0 }).length, 0);
  assert.equal(base.Point.decode(base.Point.encode({ x: -0, y: 0 })).x, -0);
  assert.equal(base.Scalars.encode(base.Scalars.create({ oneInt32: -0 })).length, 0);
  rules.Hero.validate(rules.Hero.create({ name: "😀😀😀", id: 1n, speed: 0.1, age: 0 }));
}

function valuesOfEverySizeSurvive() {
  for (const length of [1, 42, 43, 63, 64, 65, 127, 128, 255, 16_383, 16_384, 70_000, 2_100_000]) {
    for (const unit of ["a", "\ufeff", "é😀"]) {
      const tree = shapes.Tree.create({ next: shapes.Tree.create({ label: unit.repeat(length) }) });
      assert.deepEqual(shapes.Tree.decode(shapes.Tree.encode(tree)), tree);
    }
  }
  // The end of the usual buffer falls on each kind of value in turn.
  for (let length = 2 ** 20 - 260; length < 2 ** 20; length += 3) {
    const value = shapes.Everything.create({
      scalars: base.Scalars.create({ oneBytes: new Uint8Array(length), last: 1 }),
      lists: base.Lists.create({ manyString: ["é".repeat(70)], ids: [2n ** 64n - 1n] }),
    });
    assert.deepEqual(shapes.Everything.decode(shapes.Everything.encodeView(value)), value);
  }
}

function nothingIsShared() {
  const bytes = base.Scalars.encode(base.Scalars.create({ oneBytes: Uint8Array.of(1, 2) }));
  const decoded = base.Scalars.decode(bytes);
  base.Scalars.decode(base.Scalars.encode(base.Scalars.create({ oneBytes: Uint8Array.of(8, 9) })));
  assert.deepEqual(bytes, Uint8Array.of(122, 2, 1, 2));
  assert.equal(bytes.buffer.byteLength, bytes.length);
  bytes.fill(0);
  assert.deepEqual(decoded.oneBytes, Uint8Array.of(1, 2));

  const nosy = {
    x: 1,
    get y() {
      return base.Point.encode({ x: 7, y: 7 }).length;
    },
  };
  assert.deepEqual(base.Point.decode(base.Point.encode(nosy)), { x: 1, y: 10 });

  const deep = runInNewContext("new Map([[1, [new Map([[2n, new Uint8Array(1)]])]]])");
  assert.ok(shapes.Containers.encode(shapes.Containers.create({ deep })).length > 0);
}

function limitsHold() {
  const loop = shapes.Tree.create();
  loop.named.set(1, loop);
  for (const action of [shapes.Tree.encode, shapes.Tree.toJson, shapes.Tree.validate]) {
    assert.throws(() => action(loop), { kind: "tooDeep" });
  }
  const twoDeep = Uint8Array.of(10, 2, 10, 0);
  shapes.Tree.decode(twoDeep, { maxDepth: 2 });
  assert.throws(() => shapes.Tree.decode(twoDeep, { maxDepth: 1 }), { kind: "tooDeep" });

  const repeated = (count: number, ...unit: number[]) =>
    Buffer.alloc(count * unit.length, Uint8Array.from(unit));
  assert.throws(() => shapes.Tree.decode(repeated(1_000_000, 18, 0)), { kind: "tooLarge" });
  const small = { maxMemory: 10_000 };
  for (const fields of [
    { manyString: ["a".repeat(10_000)] },
    { manyBool: Array(2000).fill(true) },
    { manyBytes: Array(100).fill(new Uint8Array()) },
  ]) {
    const bytes = base.Lists.encode(base.Lists.create(fields));
    assert.throws(() => base.Lists.decode(bytes, small), { kind: "tooLarge" });
  }
  // A struct that merges into itself takes no more.
  shapes.Tree.decode(repeated(100_000, 10, 0), small);

  const unknown = repeated(300_000, 8, 1);
  assert.ok(unknown.equals(shapes.Relay.encode(shapes.Relay.decode(unknown))));
  assert.throws(() => shapes.Relay.decode(unknown, small), { kind: "tooLarge" });
}

wrongValuesNameTheirField();
defaultsAreFreshAndInitialValuesAreNotOnTheWire();
equalValuesGiveEqualBytes();
valuesOfEverySizeSurvive();
nothingIsShared();
limitsHold();
