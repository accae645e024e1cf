// Talks to Google's conformance runner: each frame is a 32-bit length and a message.

import { CodecError, proto3, runner } from "../generated/conformance/index.ts";

function answer(request: runner.Request): runner.Response["outcome"] {
  const isOurs = request.messageType === "protobuf_test_messages.proto3.TestAllTypesProto3";
  if (!isOurs || request.outputFormat !== runner.Format.Protobuf || request.binary === undefined) {
    return { case: "skipped", value: "only proto3 in binary" };
  }
  let message: proto3.AllTypes;
  try {
    message = proto3.AllTypes.decode(request.binary);
  } catch (error) {
    if (!(error instanceof CodecError)) {
      throw error;
    }
    return { case: "parseError", value: error.message };
  }
  return { case: "binary", value: proto3.AllTypes.encode(message) };
}

let unread = Buffer.alloc(0);
for await (const chunk of process.stdin) {
  unread = Buffer.concat([unread, chunk]);
  while (unread.length >= 4 && unread.length >= 4 + unread.readUInt32LE()) {
    const end = 4 + unread.readUInt32LE();
    const request = runner.Request.decode(unread.subarray(4, end));
    unread = unread.subarray(end);
    const response = runner.Response.encode({ outcome: answer(request) });
    const length = Buffer.alloc(4);
    length.writeUInt32LE(response.length);
    process.stdout.write(Buffer.concat([length, response]));
  }
}
