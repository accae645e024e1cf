// Says what becomes of each case in the file that is named, for the Rust test to compare with its own.
// A case is a struct's name, and either its bytes in hex or its JSON text.

import { readFileSync } from "node:fs";
import * as schema from "../generated/schema/index.ts";

function outcome(type: schema.MessageType<unknown>, bytes: string | undefined, json: string) {
  let value: unknown;
  try {
    value = bytes === undefined ? type.fromJson(json) : type.decode(Buffer.from(bytes, "hex"));
  } catch (error) {
    if (!(error instanceof schema.CodecError)) {
      throw error;
    }
    return { error: error.message };
  }
  let broken: string | undefined;
  try {
    type.validate(value);
  } catch (error) {
    broken = error.message;
  }
  return {
    bytes: Buffer.from(type.encode(value)).toString("hex"),
    json: type.toJson(value),
    broken,
  };
}

const exported = Object.values(schema).flatMap((module) => Object.values(module));
const types = new Map(exported.filter((item) => item?.toJson).map((type) => [type.fullName, type]));
const cases = JSON.parse(readFileSync(process.argv[2], "utf8"));
console.log(
  JSON.stringify(cases.map(({ name, bytes, json }) => outcome(types.get(name), bytes, json))),
);
