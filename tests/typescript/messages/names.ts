// The schema is in outside/typescript/names.rs.

import { deepStrictEqual } from "node:assert";
import * as protocol from "../generated/names/index.ts";

const { rt } = protocol;

const blank: protocol.rt.Object_ = rt.Object_.create({});
deepStrictEqual(blank.constructor, undefined);
// biome-ignore lint/suspicious/noTemplateCurlyInString: it must stay text.
deepStrictEqual(blank.toString, "</script> ${1} ` \\ \u2028 😀 {");
deepStrictEqual(blank.rt, Number.NaN);

const full: protocol.rt.Array_ = rt.Array_.create({
  constructor: "made",
  // biome-ignore lint/suspicious/noThenProperty: the schema has this field.
  then: 1,
  proto: new Map([["__proto__", { message: "polluted" }]]),
  valueOf: { case: "hasOwnProperty", value: [rt.Promise_.Proto] },
});
deepStrictEqual(await rt.Object_.decode(rt.Object_.encode(full)), full);
deepStrictEqual(rt.Object_.fromJson(rt.Object_.toJson(full)), full);
deepStrictEqual("message" in {}, false);

// JavaScript can leave these out, and then its object inherits them.
const sparse = { ...blank };
Reflect.deleteProperty(sparse, "constructor");
Reflect.deleteProperty(sparse, "valueOf");
rt.Object_.validate(sparse);
deepStrictEqual(rt.Object_.encode(sparse), rt.Object_.encode(blank));
deepStrictEqual(rt.Object_.toJson(sparse), rt.Object_.toJson(blank));

const modules = {
  index: protocol.index,
  routes: protocol.routes_,
  Client: protocol.Client_,
  default: protocol.default_,
  con: protocol.con,
  ab: protocol.ab,
  aB: protocol.aB,
  Math: protocol.Math_,
};
for (const [name, module] of Object.entries(modules)) {
  deepStrictEqual(module.Then.fullName, `${name}.then`);
}
deepStrictEqual(protocol.__proto___.Then.create().value, blank);
deepStrictEqual((await protocol).then.Then.create().value, blank);
