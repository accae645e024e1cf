// All that generated messages and codecs call, which they import as `rt`.

export * from "./codec/errors.ts";
export * from "./codec/message.ts";
export * from "./codec/reader.ts";
export * from "./codec/values.ts";
export * from "./codec/writer.ts";
export * from "./json/containers.ts";
export * from "./json/parser.ts";
export * from "./json/scalars.ts";
export * from "./validation/rules.ts";
