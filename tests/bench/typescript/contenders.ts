// Each library in each of its fastest ways. Writers are reused, and decoders make fresh objects.

import { PbfReader, PbfWriter } from "pbf";
import protobuf from "protobufjs/minimal.js";
import type { Workload } from "./data.ts";
import * as pbfCode from "./generated/pbf.js";
import { bench } from "./generated/protobufjs.js";
import { type MessageCodec, workloads } from "./generated/typescript/index.ts";

/** One way to use a library on one workload. */
export interface Contender {
  library: "xmldef" | "xmldef, copied" | "pbf" | "protobufjs";
  /** Decodes the message at `index`. */
  decode(index: number): unknown;
  /** Encodes what `decode` gave. */
  encode(value: unknown): Uint8Array;
}

function xmldef({ type, messages }: Workload): Contender[] {
  const { decode, encode, encodeView }: MessageCodec<unknown> = workloads[type];
  const decodeAt = (index: number) => decode(messages[index]);
  return [
    { library: "xmldef", decode: decodeAt, encode: encodeView },
    { library: "xmldef, copied", decode: decodeAt, encode },
  ];
}

function pbf({ type, messages }: Workload): Contender[] {
  const { [`read${type}`]: read, [`write${type}`]: write } = pbfCode;
  const writer = new PbfWriter();
  const encode = (value: unknown) => {
    // `finish` has lowered this, and the writer would take itself to be full.
    writer.length = writer.buf.length;
    write(value, writer);
    return writer.finish();
  };

  // One reader over all the messages saves a `DataView` for each.
  const kept = new PbfReader(new Uint8Array(Buffer.concat(messages)));
  const starts = [0];
  for (const message of messages) {
    starts.push(starts[starts.length - 1] + message.length);
  }
  const decodeKept = (index: number) => {
    kept.pos = starts[index];
    return read(kept, starts[index + 1]);
  };
  return [
    { library: "pbf", decode: (index) => read(new PbfReader(messages[index])), encode },
    { library: "pbf", decode: decodeKept, encode },
  ];
}

/** It has one reader and writer for Node's `Buffer`, and another for `Uint8Array`. */
function protobufjs({ type, messages }: Workload): Contender[] {
  const codec = bench.workloads[type];
  const buffers = messages.map((message) => Buffer.from(message));
  const contender = (inputs: Uint8Array[], writer: protobuf.Writer): Contender => ({
    library: "protobufjs",
    decode: (index) => codec.decode(inputs[index]),
    encode: (value) => codec.encode(value, writer.reset()).finish(true),
  });
  return [contender(messages, new protobuf.Writer()), contender(buffers, protobuf.Writer.create())];
}

/** All that take turns on `workload`. */
export function contenders(workload: Workload): Contender[] {
  return [...xmldef(workload), ...pbf(workload), ...protobufjs(workload)];
}
