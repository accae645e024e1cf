// Routes, entities and members whose names mean something to JavaScript or to the client.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as names from "../generated/names/index.ts";
import { connected, packet, settle } from "./support.ts";

test("any name works, and none makes a thenable", async (t) => {
  const { client, replicas, socket, errors } = await connected(names);
  t.after(() => socket.hangUp());
  for (const route of ["then", "close", "constructor", "proto"]) {
    client.send(names.routes[route], { constructor: 1 });
  }
  assert.deepEqual(
    socket.take(),
    [1, 2, 3, 4].map((id) => `04 07 0${id} 08 01`),
  );

  // Property 2 is `id`, and 4 is `then`.
  socket.frames(packet("09 80 02 00 01 09 40 03 04 08 07 05 04 08 08 00"));
  await settle();
  const entity = await replicas.own;
  assert(entity.is("__proto__") && !entity.is("toString"));
  assert.deepEqual([entity.type, entity.id, entity.id_, entity.then], ["constructor", 9, 7, 8]);
  assert.deepEqual([entity.position.x, entity.position_, entity.proto], [0, 3, 4]);
  assert.deepEqual([entity.constructor_, entity.type_.id, entity.type_.cell_], [5, 6, 0]);

  assert.equal(String(await entity.cell), "[object Object]");
  assert.deepEqual(socket.take(), []);
  entity.cell.then_();
  entity.cell.toString_();
  entity.type_.cell.ask();
  assert.deepEqual(
    socket.take(),
    [0, 1, 2].map((number) => `04 07 00 09 0${number}`),
  );
  assert.deepEqual(errors, []);
});
