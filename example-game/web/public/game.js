// Generated from src/ by bundle.sh. Do not edit.
var __defProp = Object.defineProperty;
var __export = (target, all) => {
  for (var name in all)
    __defProp(target, name, { get: all[name], enumerable: true });
};

// protocol/runtime/codec/errors.ts
var CodecError = class extends Error {
  name = "CodecError";
  /** The cause. */
  kind;
  /** The place, in the schema's names, such as `login.AuthReply.characters[2].nickname`. */
  path = "";
  constructor(kind, reason) {
    super(reason);
    this.kind = kind;
  }
};
var MAX_SHOWN = 48;
var MAX_PATH = 1e3;
function cut(text, length = MAX_SHOWN) {
  return text.length > length ? `${text.slice(0, length)}\u2026` : text;
}
function show(value) {
  if (typeof value === "string") {
    return cut(JSON.stringify(value));
  }
  return Object(value) === value ? {}.toString.call(value) : cut(String(value));
}
function prepend(path, field, key) {
  const step = (field ?? "") + (key === void 0 ? "" : `[${show(key)}]`);
  const dot = step !== "" && path !== "" && path[0] !== "[" ? "." : "";
  return cut(step + dot + path, MAX_PATH);
}
function within(error, field, key) {
  if (error instanceof CodecError) {
    error.path = prepend(error.path, field, key);
  }
  return error;
}
function failed(error, action, name) {
  if (!(error instanceof CodecError)) {
    return error;
  }
  const path = prepend(error.path, name);
  const whole = new CodecError(error.kind, `cannot ${action} ${path}: ${error.message}`);
  whole.path = path;
  return whole;
}
function refuse(value, expected) {
  const suffix = typeof value === "bigint" ? "n" : "";
  throw new CodecError("invalidValue", `expected ${expected}, not ${show(value)}${suffix}`);
}
function tooDeep() {
  throw new CodecError("tooDeep", "messages nest deeper than the depth limit");
}

// protocol/runtime/codec/text.ts
var SHORT = 64;
var decoder = /* @__PURE__ */ new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
var encoder = /* @__PURE__ */ new TextEncoder();
var unitArrays = /* @__PURE__ */ Array.from(
  { length: SHORT + 1 },
  (_, length) => Array.from({ length }, () => 0)
);
function notUtf8() {
  throw new CodecError("invalidUtf8", "the string is not UTF-8");
}
function readUtf8(bytes, start, end) {
  const length = end - start;
  if (length > SHORT) {
    try {
      return decoder.decode(bytes.subarray(start, end));
    } catch {
      notUtf8();
    }
  }
  const units = unitArrays[length];
  let seen = 0;
  for (let index = 0; index < length; index++) {
    const byte = bytes[start + index];
    units[index] = byte;
    seen |= byte;
  }
  return String.fromCharCode.apply(null, seen < 128 ? units : toUtf16(units));
}
function toUtf16(units) {
  let count2 = 0;
  for (let next = 0; next < units.length; ) {
    let point = units[next++];
    if (point >= 128) {
      const following = point < 224 ? 1 : point < 240 ? 2 : 3;
      if (point < 194 || point > 244 || next + following > units.length) {
        notUtf8();
      }
      point &= 63 >> following;
      for (let left = following; left > 0; left--) {
        const bits = units[next++] ^ 128;
        if (bits > 63) {
          notUtf8();
        }
        point = point << 6 | bits;
      }
      const isOverlong = point >> 5 * following + 1 === 0;
      if (isOverlong || point >> 11 === 27 || point > 1114111) {
        notUtf8();
      }
      if (point > 65535) {
        units[count2++] = 55232 + (point >> 10);
        point = 56320 | point & 1023;
      }
    }
    units[count2++] = point;
  }
  const exact = unitArrays[count2];
  for (let index = 0; index < count2; index++) {
    exact[index] = units[index];
  }
  return exact;
}
function checkWellFormed(text) {
  if (/\p{Cs}/u.test(text)) {
    refuse(text, "a string with no lone surrogate");
  }
}
function writeUtf8(bytes, start, text) {
  const length = text.length;
  if (length > SHORT) {
    return writeByHost(bytes, start, text);
  }
  let end = start;
  for (let index = 0; index < length; index++) {
    const unit = text.charCodeAt(index);
    if (unit < 128) {
      bytes[end++] = unit;
    } else if (unit < 2048) {
      bytes[end++] = 192 | unit >> 6;
      bytes[end++] = 128 | unit & 63;
    } else if (unit >> 11 !== 27) {
      bytes[end++] = 224 | unit >> 12;
      bytes[end++] = 128 | unit >> 6 & 63;
      bytes[end++] = 128 | unit & 63;
    } else {
      return writeByHost(bytes, start, text);
    }
  }
  return end;
}
function writeByHost(bytes, start, text) {
  checkWellFormed(text);
  return start + encoder.encodeInto(text, bytes.subarray(start)).written;
}

// protocol/runtime/codec/reader.ts
var PADDING = 32;
var STRING_BYTES = 16;
var TYPED_ARRAY_BYTES = 200;
function makeReader(capacity) {
  const bytes = new Uint8Array(capacity + PADDING);
  const view = new DataView(bytes.buffer);
  const { clz32 } = Math;
  const signed2 = BigInt64Array.of(1n);
  const unsigned2 = new BigUint64Array(signed2.buffer);
  const halves = new Int32Array(signed2.buffer);
  const LOW = halves.indexOf(1);
  const self = {
    bytes,
    view,
    next: 0,
    /** How many more bytes of heap the message may take. */
    memory: 0,
    spend,
    finish,
    located,
    byte,
    longTag,
    delimited,
    nested,
    int32,
    item,
    uint32,
    sint32,
    uint64,
    int64,
    bool,
    fixed32,
    sfixed32,
    float,
    double,
    string,
    countVarints,
    skip
  };
  function spend(size) {
    self.memory -= size;
    if (self.memory < 0) {
      tooLarge();
    }
  }
  function finish(position, end) {
    self.next = position === end ? end : truncated();
  }
  function located(error, end, fields, tag, key) {
    const cause = self.next > end ? truncation() : error;
    self.next = 0;
    return (tag & 7) > 5 ? cause : within(cause, fields[tag >>> 3], key);
  }
  function byte(position) {
    return view.getUint8(position);
  }
  function longTag(position, end) {
    const tag = wide(position);
    if (self.next > end || highHalf() !== 0 || self.next - position > 5) {
      invalidTag();
    }
    return tag >>> 0;
  }
  function delimited(position, end) {
    const stop = position + 1 + byte(position);
    if (stop - position > 128 || stop > end) {
      return longDelimited(position, end);
    }
    self.next = position + 1;
    return stop;
  }
  function longDelimited(position, end) {
    const length = wide(position);
    const fits = highHalf() === 0 && length >= 0 && length <= end - self.next;
    return fits ? self.next + length : truncated();
  }
  function nested(position, end, depth) {
    const stop = delimited(position, end);
    return depth > 0 ? stop : tooDeep();
  }
  function ownBits(word) {
    const stops = ~word & 2155905152;
    return stops ^ stops - 1;
  }
  function gather(word) {
    const pairs = word & 8323199 | word >> 1 & 1065369472;
    return pairs & 16383 | pairs >> 16 << 14;
  }
  function int32(position) {
    const word = view.getInt32(position, true);
    const own2 = ownBits(word);
    if ((word & own2) < 0) {
      return wide(position);
    }
    self.next = position + 4 - (clz32(own2) >> 3);
    return gather(word & own2);
  }
  function item(position) {
    const first = byte(position);
    self.next = position + 1;
    return first < 128 ? first : int32(position);
  }
  function wide(position) {
    let first = view.getInt32(position, true);
    let second = view.getInt32(position + 4, true);
    const firstOwn = ownBits(first);
    first &= firstOwn;
    const secondOwn = ownBits(second) & first >> 31;
    second &= secondOwn;
    self.next = position + 8 - (clz32(firstOwn) + clz32(secondOwn) >> 3);
    const top = second < 0 ? lastBytes(position + 8) : 0;
    first = first & 8323199 | first >> 1 & 1065369472;
    second = second & 8323199 | second >> 1 & 1065369472;
    first = first & 16383 | first >> 16 << 14 | second << 28;
    halves[LOW] = first;
    halves[LOW ^ 1] = (second & 16383) >> 4 | second >> 16 << 10 | top << 24;
    return first;
  }
  function lastBytes(position) {
    const ninth = byte(position);
    const tenth = byte(position + 1) * (ninth >> 7);
    self.next = position + 1 + (ninth >> 7);
    if (tenth > 1) {
      throw new CodecError("invalidVarint", "a varint holds more than 64 bits");
    }
    return ninth & 127 | tenth << 7;
  }
  function highHalf() {
    return halves[LOW ^ 1];
  }
  function uint32(position) {
    return int32(position) >>> 0;
  }
  function sint32(position) {
    const zigzag = int32(position);
    return zigzag >>> 1 ^ -(zigzag & 1);
  }
  function uint64(position) {
    wide(position);
    return unsigned2[0];
  }
  function int64(position) {
    wide(position);
    return signed2[0];
  }
  function bool(position) {
    return item(position) !== 0 || self.next > position + 4 && highHalf() !== 0;
  }
  function fixed32(position) {
    return view.getUint32(position, true);
  }
  function sfixed32(position) {
    return view.getInt32(position, true);
  }
  function float(position) {
    return view.getFloat32(position, true);
  }
  function double(position) {
    return view.getFloat64(position, true);
  }
  function string(position, end) {
    const stop = delimited(position, end);
    const start = self.next;
    spend(stop - start + STRING_BYTES);
    self.next = stop;
    return readUtf8(bytes, start, stop);
  }
  function countVarints(start, stop) {
    let count2 = 0;
    for (let position = start; position < stop; position += 4) {
      const past = position + 4 - stop;
      const stops = ~view.getInt32(position, true) << ((past & ~(past >> 31)) << 3);
      count2 += Math.imul(stops >> 7 & 16843009, 16843009) >> 24;
    }
    return count2;
  }
  function skip(position, tag, end, depth, fields) {
    const wireType = tag & 7;
    if (tag < 8 || wireType > 5) {
      invalidTag();
    } else if (tag >>> 3 in fields) {
      throw new CodecError("wrongWireType", "the field was encoded as another type");
    } else if (wireType === 0) {
      wide(position);
    } else if (wireType === 2) {
      self.next = delimited(position, end);
    } else if (wireType === 3) {
      skipGroup(position, tag + 1, end, depth);
    } else if (wireType === 4) {
      unmatchedGroup();
    } else {
      self.next = position + (wireType === 1 ? 8 : 4);
    }
  }
  function skipGroup(position, endTag, end, depth) {
    if (depth <= 0) {
      tooDeep();
    }
    self.next = position;
    while (self.next < end) {
      const tag = longTag(self.next, end);
      if (tag === endTag) {
        return;
      }
      skip(self.next, tag, end, depth - 1, {});
    }
    unmatchedGroup();
  }
  return self;
}
var USUAL_CAPACITY = 1 << 20;
var usualReader = /* @__PURE__ */ makeReader(USUAL_CAPACITY);
var reader = usualReader;
function load(message) {
  if (message.length > USUAL_CAPACITY) {
    reader = makeReader(message.length);
  } else if (reader !== usualReader) {
    reader = usualReader;
  }
  reader.bytes.set(message);
  reader.next = 0;
}
function keep(kept, tag, start) {
  const value = reader.bytes.subarray(start, reader.next);
  let length = kept?.length ?? 0;
  const most = length + 5 + value.length;
  let room = new Uint8Array(kept?.buffer ?? new ArrayBuffer(0));
  if (most > room.length) {
    const capacity = Math.max(most, 2 * room.length);
    reader.spend(capacity - room.length + (kept ? 0 : TYPED_ARRAY_BYTES));
    const larger = new Uint8Array(capacity);
    larger.set(room);
    room = larger;
  }
  let rest = tag;
  for (; rest >= 128; rest >>>= 7) {
    room[length++] = rest | 128;
  }
  room[length++] = rest;
  room.set(value, length);
  return room.subarray(0, length + value.length);
}
function truncation() {
  return new CodecError("truncated", "the bytes end inside a value");
}
function truncated() {
  throw truncation();
}
function tooLarge() {
  throw new CodecError("tooLarge", "the value needs more than the memory limit");
}
function invalidTag() {
  throw new CodecError("invalidTag", "a field tag is malformed");
}
function unmatchedGroup() {
  throw new CodecError("unmatchedGroup", "a group's start and end do not match");
}

// protocol/runtime/codec/values.ts
function hasTag(value, tag) {
  return value?.[Symbol.toStringTag] === tag;
}
function checkBytes(value) {
  if (!(value instanceof Uint8Array || hasTag(value, "Uint8Array"))) {
    refuse(value, "a Uint8Array");
  }
}
function checkStruct(value, depth) {
  if (typeof value !== "object" || value === null) {
    refuse(value, "an object");
  }
  if (depth < 0) {
    tooDeep();
  }
}
function lengthOf(list) {
  return Array.isArray(list) ? list.length : refuse(list, "an array");
}
function checkFloat(value) {
  if (typeof value !== "number" || Number.isFinite(value) !== Number.isFinite(Math.fround(value))) {
    refuse(value, "a number that fits a float");
  }
}
function own(value, key) {
  return Object.hasOwn(value, key) ? value[key] : void 0;
}
function checkCase(chosen, cases) {
  if (chosen !== void 0 && !cases.includes(chosen?.case)) {
    refuse(chosen?.case ?? chosen, `{ case, value } with one of the cases ${cases.join(", ")}`);
  }
}
function narrow(value, min, max) {
  if (typeof value === "number" && (value < min || value > max)) {
    throw new CodecError("outOfRange", `${value} is out of range for the field's type`);
  }
  return value;
}
function compareKeys(a, b) {
  if (typeof a !== "string" || typeof b !== "string") {
    return a < b ? -1 : 1;
  }
  const shared = Math.min(a.length, b.length);
  for (let index = 0; index < shared; index++) {
    if (a.charCodeAt(index) !== b.charCodeAt(index)) {
      return a.codePointAt(index) - b.codePointAt(index);
    }
  }
  return a.length - b.length;
}
var FEW_KEYS = 16;
function sortedKeys(map) {
  if (!hasTag(map, "Map")) {
    refuse(map, "a Map");
  }
  const keys = [...map.keys()];
  if (keys.length > FEW_KEYS) {
    return keys.sort(compareKeys);
  }
  for (let next = 1; next < keys.length; next++) {
    const key = keys[next];
    let place = next;
    for (; place > 0 && compareKeys(key, keys[place - 1]) < 0; place--) {
      keys[place] = keys[place - 1];
    }
    keys[place] = key;
  }
  return keys;
}

// protocol/runtime/codec/writer.ts
function makeWriter(capacity) {
  const bytes = new Uint8Array(capacity);
  const view = new DataView(bytes.buffer);
  const { clz32 } = Math;
  const whole = BigInt64Array.of(1n);
  const halves = new Int32Array(whole.buffer);
  const LOW = halves.indexOf(1);
  function byte(position, value) {
    view.setUint8(position, value);
    return position + 1;
  }
  function close(start, end) {
    if (end - start >= 128) {
      return closeLong(start, end);
    }
    view.setUint8(start - 1, end - start);
    return end;
  }
  function closeLong(start, end) {
    const more = varint2(end, end - start) - end - 1;
    bytes.copyWithin(start + more, start, end);
    for (let index = 0; index <= more; index++) {
      const bits = end - start >> 7 * index & 127;
      view.setUint8(start - 1 + index, index < more ? bits | 128 : bits);
    }
    return end + more;
  }
  function spread(bits) {
    const pairs = bits & 16383 | bits << 2 & 1073676288;
    return pairs + (pairs & 1065369472) | 2155905152;
  }
  function varint2(position, bits) {
    const more = (31 - clz32(bits | 1)) * 37 >> 8;
    view.setInt32(position, spread(bits), true);
    view.setUint8(position + more, bits >>> 7 * more);
    return position + more + 1;
  }
  function wide(position, low, high) {
    const highZeros = clz32(high);
    const zeros = highZeros + (clz32(low | 1) & -(highZeros >> 5));
    const last = position + ((63 - zeros) * 37 >> 8);
    view.setInt32(position, spread(low), true);
    view.setInt32(position + 4, spread(low >>> 28 | high << 4), true);
    view.setUint16(position + 8, high >>> 24 | 384, true);
    view.setUint8(last, view.getUint8(last) & 127);
    return last + 1;
  }
  function uint32(position, value) {
    if (typeof value !== "number" || value >>> 0 !== value) {
      notUint32(value);
    }
    return varint2(position, value | 0);
  }
  function int32(position, value) {
    if (typeof value !== "number" || (value | 0) !== value) {
      notInt32(value);
    }
    return value < 0 ? wide(position, value, -1) : varint2(position, value);
  }
  function item(position, value) {
    const isSmall = typeof value === "number" && (value & 127) === value;
    return isSmall ? byte(position, value) : int32(position, value);
  }
  function sint32(position, value) {
    if (typeof value !== "number" || (value | 0) !== value) {
      notInt32(value);
    }
    return varint2(position, value << 1 ^ value >> 31);
  }
  function bigint(position, value) {
    whole[0] = value;
    return wide(position, halves[LOW], halves[LOW ^ 1]);
  }
  function uint64(position, value) {
    return bigint(position, unsigned(value));
  }
  function int64(position, value) {
    return bigint(position, signed(value));
  }
  function bool(position, value) {
    if (typeof value !== "boolean") {
      refuse(value, "true or false");
    }
    return byte(position, value ? 1 : 0);
  }
  function fixed32(position, value) {
    if (typeof value !== "number" || value >>> 0 !== value) {
      notUint32(value);
    }
    return sfixed32(position, value | 0);
  }
  function sfixed32(position, value) {
    if (typeof value !== "number" || (value | 0) !== value) {
      notInt32(value);
    }
    view.setInt32(position, value, true);
    return position + 4;
  }
  function float(position, value) {
    if (typeof value !== "number" || !(value * value < 1e77)) {
      checkFloat(value);
    }
    view.setFloat32(position, value, true);
    return position + 4;
  }
  function hasFloat(value) {
    return typeof value !== "number" || value * value > 1e-89 || !Object.is(Math.fround(value), 0);
  }
  function double(position, value) {
    if (typeof value !== "number") {
      refuse(value, "a number");
    }
    view.setFloat64(position, value, true);
    return position + 8;
  }
  function string(position, value) {
    if (typeof value !== "string") {
      refuse(value, "a string");
    }
    view.getUint8(position + 3 * value.length);
    return close(position + 1, writeUtf8(bytes, position + 1, value));
  }
  return {
    bytes,
    view,
    byte,
    close,
    varint: varint2,
    uint32,
    int32,
    item,
    sint32,
    uint64,
    int64,
    bool,
    fixed32,
    sfixed32,
    float,
    hasFloat,
    double,
    string
  };
}
var writer = /* @__PURE__ */ makeWriter(1 << 20);
function useWriter(other) {
  writer = other;
}
function writeRaw(position, value) {
  checkBytes(value);
  writer.bytes.set(value, position);
  return position + value.length;
}
function notInt32(value) {
  refuse(value, "a signed 32-bit integer");
}
function notUint32(value) {
  refuse(value, "an unsigned 32-bit integer");
}
function signed(value) {
  const fits = typeof value === "bigint" && BigInt.asIntN(64, value) === value;
  return fits ? value : refuse(value, "a signed 64-bit bigint");
}
function unsigned(value) {
  const fits = typeof value === "bigint" && BigInt.asUintN(64, value) === value;
  return fits ? value : refuse(value, "an unsigned 64-bit bigint");
}

// protocol/runtime/codec/message.ts
var MAX_DEPTH = 100;
var MAX_MEMORY = 64 << 20;
var MAX_WRITTEN_DEPTH = 500;
var MAX_WRITTEN_BYTES = 1 << 30;
var isWriting = false;
function create(name, value, fields = {}) {
  try {
    checkStruct(fields, 0);
    for (const key of Object.keys(fields)) {
      if (!Object.hasOwn(value, key)) {
        throw new CodecError("invalidValue", `it has no field ${show(key)}`);
      }
      if (fields[key] !== void 0) {
        value[key] = fields[key];
      }
    }
    return value;
  } catch (error) {
    throw failed(error, "create", name);
  }
}
function encodeView(name, fields, value) {
  const end = isWriting ? void 0 : tryWriting(name, fields, value);
  return end === void 0 ? encodeApart(name, fields, value) : writer.bytes.subarray(0, end);
}
function encode(name, fields, value) {
  const end = isWriting ? void 0 : tryWriting(name, fields, value);
  return end === void 0 ? encodeApart(name, fields, value) : writer.bytes.slice(0, end);
}
function tryWriting(name, fields, value) {
  isWriting = true;
  try {
    const end = fields(0, value, MAX_WRITTEN_DEPTH);
    isWriting = false;
    return end;
  } catch (error) {
    isWriting = false;
    if (error instanceof RangeError) {
      return void 0;
    }
    throw failed(error, "encode", name);
  }
}
function encodeApart(name, fields, value) {
  const usual = writer;
  const wasWriting = isWriting;
  try {
    for (let size = wasWriting ? 256 : 4 * usual.bytes.length; size <= MAX_WRITTEN_BYTES; size *= 4) {
      useWriter(makeWriter(size));
      const end = tryWriting(name, fields, value);
      if (end !== void 0) {
        return writer.bytes.slice(0, end);
      }
    }
  } finally {
    useWriter(usual);
    isWriting = wasWriting;
  }
  throw failed(new CodecError("tooLarge", "it takes more than 1 GiB"), "encode", name);
}
function begin(bytes, size, limits) {
  checkBytes(bytes);
  load(bytes);
  reader.memory = limits?.maxMemory ?? MAX_MEMORY;
  reader.spend(size);
  return bytes.length;
}
function maxDepth(limits) {
  return limits?.maxDepth ?? MAX_DEPTH;
}

// protocol/runtime/json/parser.ts
var TOKEN = /[ \t\n\r]*([-+.\w]+|.?)/sy;
function invalidJson(reason) {
  throw new CodecError("invalidJson", reason);
}
var Parser = class {
  text;
  position = 0;
  /** The next token as it is written, and at the end an empty one. */
  token = "";
  /** How many structs are open. */
  depth = 0;
  constructor(text) {
    this.text = text;
    this.next();
  }
  /** Steps to the next token. */
  next() {
    TOKEN.lastIndex = this.position;
    this.token = TOKEN.exec(this.text)[1];
    let end = TOKEN.lastIndex;
    if (this.token === '"') {
      const start = end - 1;
      while (end < this.text.length && this.text[end] !== '"') {
        end += this.text[end] === "\\" ? 2 : 1;
      }
      end++;
      this.token = this.text.slice(start, end);
    }
    this.position = end;
  }
  /** Refuses the next token. */
  unexpected(expected) {
    const shown = /^[\w.+-]+$/.test(this.token) ? cut(this.token) : show(this.token);
    const found = this.token === "" ? "the end" : shown;
    return invalidJson(`expected ${expected}, not ${found}`);
  }
  /** Steps over `token` if it comes next. */
  eat(token) {
    const isNext = this.token === token;
    if (isNext) {
      this.next();
    }
    return isNext;
  }
  /** Steps over `token`, which must come next. */
  expect(token) {
    if (!this.eat(token)) {
      this.unexpected(token || "the end");
    }
  }
  /** Reads a scalar through `convert`, which also gets its spelling, and refuses it by returning nothing. */
  scalar(expected, convert) {
    let converted;
    try {
      converted = convert(JSON.parse(this.token), this.token);
    } catch {
    }
    const value = converted ?? this.unexpected(expected);
    this.next();
    return value;
  }
  /** Calls `item` for each item of an array or entry of an object. */
  each(open, close, item) {
    this.expect(open);
    if (!this.eat(close)) {
      do {
        item();
      } while (this.eat(","));
      this.expect(close);
    }
  }
};

// protocol/runtime/json/scalars.ts
function toInteger(value, token) {
  const digits = typeof value === "string" ? value : token;
  if (/^[-+]?0*\d{1,20}$/.test(digits)) {
    return BigInt(digits);
  }
  return Number.isSafeInteger(value) ? BigInt(value) : void 0;
}
function jsonInteger(bits, isSigned) {
  const expected = `${isSigned ? "a signed" : "an unsigned"} ${bits}-bit integer`;
  return {
    write: String,
    read: (parser) => parser.scalar(expected, (value, token) => {
      const integer = toInteger(value, token);
      const wrap = isSigned ? BigInt.asIntN : BigInt.asUintN;
      if (integer === void 0 || wrap(bits, integer) !== integer) {
        return void 0;
      }
      return bits === 64 ? integer : Number(integer);
    })
  };
}
function toDouble(value) {
  if (typeof value === "string" && /^(NaN|-?Infinity)$/.test(value)) {
    return Number(value);
  }
  const isDecimal = typeof value === "string" && /^[-+.\de]+$/i.test(value);
  const number = isDecimal ? Number(value) : value;
  return Number.isFinite(number) ? number : void 0;
}
function writeDouble(value) {
  if (Object.is(value, -0)) {
    return "-0.0";
  }
  return Number.isFinite(value) ? `${value}` : `"${value}"`;
}
var jsonFloat = {
  write(value) {
    const float = Math.fround(value);
    for (let digits = 1; digits <= 9 && float !== 0; digits++) {
      const longer = float.toExponential(digits);
      const isTie = Number(longer) === float && /[02468]\.?5e/.test(longer);
      const shorter = Number(isTie ? longer.replace("5e", "e") : float.toPrecision(digits));
      if (Math.fround(shorter) === float) {
        return writeDouble(shorter);
      }
    }
    return writeDouble(float);
  },
  read: (parser) => parser.scalar("a number that fits a float", (value) => {
    const double = toDouble(value);
    checkFloat(double);
    return Math.fround(double);
  })
};
var jsonString = {
  write: (value) => JSON.stringify(value),
  read: (parser) => parser.scalar("a string", (value) => {
    if (typeof value !== "string") {
      return void 0;
    }
    checkWellFormed(value);
    return value;
  })
};
function jsonEnum(items, isClosed) {
  const names = new Map(items);
  const numbers = new Map(items.map(([number, name]) => [name, number]));
  return {
    write: (value) => JSON.stringify(names.get(value) ?? value),
    read: (parser) => parser.scalar("the name or number of an item of the enum", (value, token) => {
      const number = numbers.get(value) ?? Number(toInteger(value, token));
      const isValid = isClosed ? names.has(number) : (number | 0) === number;
      return isValid ? number : void 0;
    })
  };
}

// protocol/runtime/json/containers.ts
function readAt(parser, form, field, key) {
  try {
    return form.read(parser);
  } catch (error) {
    throw within(error, field, key);
  }
}
function readEntries(parser, keys, entry) {
  const seen = /* @__PURE__ */ new Set();
  parser.each("{", "}", () => {
    const key = parser.token[0] === '"' ? keys.read(parser) : parser.unexpected("a key");
    if (seen.has(key)) {
      invalidJson(`the key ${show(key)} is repeated`);
    }
    seen.add(key);
    parser.expect(":");
    entry(key);
  });
}
function jsonStruct(blank, list) {
  let byName;
  const fields = () => byName ??= new Map(list().map((field) => [field[0], field]));
  return {
    write(struct) {
      const entries = [];
      for (const [name, key, form, member] of fields().values()) {
        let value = key in {} ? own(struct, key) : struct[key];
        if (member !== void 0) {
          const chosen = value;
          value = chosen?.case === member ? chosen.value : void 0;
        }
        if (value !== void 0) {
          entries.push(`"${name}":${form.write(value)}`);
        }
      }
      return `{${entries}}`;
    },
    read(parser) {
      if (parser.depth++ > MAX_DEPTH) {
        tooDeep();
      }
      const struct = blank();
      readEntries(parser, jsonString, (name) => {
        const [, key, form, member] = fields().get(name) ?? invalidJson(`it has no field ${show(name)}`);
        const value = readAt(parser, form, name);
        if (member === void 0) {
          struct[key] = value;
        } else if (value !== void 0) {
          if (struct[key] !== void 0) {
            invalidJson(`${name} is a second member of its oneof`);
          }
          struct[key] = { case: member, value };
        }
      });
      parser.depth--;
      return struct;
    }
  };
}
function toJson(name, fields, form, value) {
  encode(name, fields, value);
  return form.write(value);
}
function fromJson(name, form, text) {
  try {
    if (typeof text !== "string") {
      refuse(text, "JSON text");
    }
    const parser = new Parser(text);
    parser.eat("\uFEFF");
    const value = form.read(parser);
    parser.expect("");
    return value;
  } catch (error) {
    throw failed(error, "read", name);
  }
}

// protocol/runtime/validation/rules.ts
var ValidationError = class extends Error {
  name = "ValidationError";
  /** The rule. */
  kind;
  /** The place, in the schema's names, such as `login.AuthReply.characters[2].nickname`. */
  path;
  constructor(kind, path, reason) {
    super(reason);
    this.kind = kind;
    this.path = path;
  }
};
function subject(rule) {
  if (rule.endsWith("Items")) {
    return "the number of items";
  }
  return rule.endsWith("Length") ? "the length" : "the value";
}
function bound(field, rule, value, limit, round = (exact) => exact) {
  const isLeast = rule.startsWith("min");
  if (!(isLeast ? round(value) >= round(limit) : round(value) <= round(limit))) {
    const demand = `${subject(rule)} must be at ${isLeast ? "least" : "most"} ${limit}`;
    throw new ValidationError(rule, field, `${demand}, not ${value}`);
  }
}
function scalarCount(text) {
  let count2 = 0;
  for (const _ of text) {
    count2++;
  }
  return count2;
}
function inside(field, key, value, check) {
  try {
    check(value);
  } catch (error) {
    if (error instanceof ValidationError) {
      error.path = prepend(error.path, field, key);
    }
    throw error;
  }
}
function validate(name, fields, value, check) {
  encode(name, fields, value);
  try {
    check?.(value);
  } catch (error) {
    if (error instanceof ValidationError) {
      const path = prepend(error.path, name);
      throw new ValidationError(error.kind, path, `invalid ${path}: ${error.message}`);
    }
    throw error;
  }
}

// protocol/codecs/common.ts
function blankVector3() {
  return {
    x: 0,
    y: 0,
    z: 0
  };
}
function writeVector3(position, value, depth) {
  checkStruct(value, depth);
  const writer2 = writer;
  let field = "";
  try {
    field = "x";
    if (writer2.hasFloat(value.x)) {
      position = writer2.float(writer2.byte(position, 13), value.x);
    }
    field = "y";
    if (writer2.hasFloat(value.y)) {
      position = writer2.float(writer2.byte(position, 21), value.y);
    }
    field = "z";
    if (writer2.hasFloat(value.z)) {
      position = writer2.float(writer2.byte(position, 29), value.z);
    }
  } catch (error) {
    throw within(error, field);
  }
  return position;
}
var fieldsVector3 = { 1: "x", 2: "y", 3: "z" };
function readVector3(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  if (position + 4 < end && reader2.byte(position) === 13) {
    value.x = reader2.float(position + 1);
    position += 5;
  }
  if (position + 4 < end && reader2.byte(position) === 21) {
    value.y = reader2.float(position + 1);
    position += 5;
  }
  if (position + 4 < end && reader2.byte(position) === 29) {
    value.z = reader2.float(position + 1);
    position += 5;
  }
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 13: {
          value.x = reader2.float(position);
          position += 4;
          break;
        }
        case 21: {
          value.y = reader2.float(position);
          position += 4;
          break;
        }
        case 29: {
          value.z = reader2.float(position);
          position += 4;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, fieldsVector3);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsVector3, tag);
  }
  return value;
}
function checkVector3(value) {
  bound("x", "min", value.x, -1e3, Math.fround);
  bound("x", "max", value.x, 1e3, Math.fround);
  bound("y", "min", value.y, -1e3, Math.fround);
  bound("y", "max", value.y, 1e3, Math.fround);
  bound("z", "min", value.z, -1e3, Math.fround);
  bound("z", "max", value.z, 1e3, Math.fround);
}
var jsonVector3 = /* @__PURE__ */ jsonStruct(blankVector3, () => [
  ["x", "x", jsonFloat],
  ["y", "y", jsonFloat],
  ["z", "z", jsonFloat]
]);

// protocol/messages/login.ts
var login_exports2 = {};
__export(login_exports2, {
  LoginError: () => LoginError2,
  LoginReply: () => LoginReply_exports,
  LoginRequest: () => LoginRequest_exports
});

// protocol/messages/login/LoginRequest.ts
var LoginRequest_exports = {};
__export(LoginRequest_exports, {
  create: () => create2,
  decode: () => decode,
  encode: () => encode2,
  encodeView: () => encodeView2,
  fromJson: () => fromJson2,
  fullName: () => fullName,
  toJson: () => toJson2,
  validate: () => validate2
});

// protocol/codecs/login.ts
var LoginRequest = {
  fullName: "login.LoginRequest",
  encode: (value) => encode("login.LoginRequest", writeLoginRequest, value),
  encodeView: (value) => encodeView("login.LoginRequest", writeLoginRequest, value),
  decode: (bytes, limits) => {
    try {
      return readLoginRequest(begin(bytes, 40, limits), maxDepth(limits), blankLoginRequest());
    } catch (error) {
      throw failed(error, "decode", "login.LoginRequest");
    }
  },
  create: (fields) => create("login.LoginRequest", blankLoginRequest(), fields)
};
function blankLoginRequest() {
  return {
    account: "",
    password: ""
  };
}
function writeLoginRequest(position, value, depth) {
  checkStruct(value, depth);
  const writer2 = writer;
  let field = "";
  try {
    field = "account";
    if (value.account !== "") {
      position = writer2.string(writer2.byte(position, 10), value.account);
    }
    field = "password";
    if (value.password !== "") {
      position = writer2.string(writer2.byte(position, 18), value.password);
    }
  } catch (error) {
    throw within(error, field);
  }
  return position;
}
var fieldsLoginRequest = { 1: "account", 2: "password" };
function readLoginRequest(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 10: {
          value.account = reader2.string(position, end);
          position = reader2.next;
          break;
        }
        case 18: {
          value.password = reader2.string(position, end);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, fieldsLoginRequest);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsLoginRequest, tag);
  }
  return value;
}
function checkLoginRequest(value) {
  bound("account", "minLength", scalarCount(value.account), 1);
  bound("account", "maxLength", scalarCount(value.account), 24);
  bound("password", "maxLength", scalarCount(value.password), 64);
}
var jsonLoginRequest = /* @__PURE__ */ jsonStruct(blankLoginRequest, () => [
  ["account", "account", jsonString],
  ["password", "password", jsonString]
]);
var LoginReply = {
  fullName: "login.LoginReply",
  encode: (value) => encode("login.LoginReply", writeLoginReply, value),
  encodeView: (value) => encodeView("login.LoginReply", writeLoginReply, value),
  decode: (bytes, limits) => {
    try {
      return readLoginReply(begin(bytes, 112, limits), maxDepth(limits), blankLoginReply());
    } catch (error) {
      throw failed(error, "decode", "login.LoginReply");
    }
  },
  create: (fields) => create("login.LoginReply", blankLoginReply(), fields)
};
function blankLoginReply() {
  return {
    playerId: 0n,
    position: blankVector3()
  };
}
function writeLoginReply(position, value, depth) {
  checkStruct(value, depth);
  const writer2 = writer;
  let field = "";
  try {
    field = "player_id";
    if (value.playerId !== 0n) {
      position = writer2.uint64(writer2.byte(position, 8), value.playerId);
    }
    field = "position";
    const start2 = writer2.byte(position, 18) + 1;
    position = writer2.close(start2, writeVector3(start2, value.position, depth - 1));
  } catch (error) {
    throw within(error, field);
  }
  return position;
}
var fieldsLoginReply = { 1: "player_id", 2: "position" };
function readLoginReply(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 8: {
          value.playerId = reader2.uint64(position);
          position = reader2.next;
          break;
        }
        case 18: {
          readVector3(reader2.nested(position, end, depth), depth - 1, value.position);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, fieldsLoginReply);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsLoginReply, tag);
  }
  return value;
}
function checkLoginReply(value) {
  inside("position", void 0, value.position, checkVector3);
}
var jsonLoginReply = /* @__PURE__ */ jsonStruct(blankLoginReply, () => [
  ["player_id", "playerId", jsonInteger(64, false)],
  ["position", "position", jsonVector3]
]);
var LoginError = {
  fullName: "login.LoginError",
  encode: (value) => encode("login.LoginError", writeLoginError, value),
  encodeView: (value) => encodeView("login.LoginError", writeLoginError, value),
  decode: (bytes, limits) => {
    try {
      return readLoginError(begin(bytes, 0, limits), maxDepth(limits), 1);
    } catch (error) {
      throw failed(error, "decode", "login.LoginError");
    }
  }
};
function writeLoginError(position, value, _depth) {
  const writer2 = writer;
  position = writer2.item(writer2.byte(position, 8), value);
  return position;
}
function readLoginError(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 8: {
          value = reader2.item(position);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, { 1: "" });
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, { 1: "" }, tag);
  }
  return value;
}

// protocol/messages/login/LoginRequest.ts
var fullName = "login.LoginRequest";
var encode2 = (value) => encode("login.LoginRequest", writeLoginRequest, value);
var encodeView2 = (value) => encodeView("login.LoginRequest", writeLoginRequest, value);
var decode = (bytes, limits) => {
  try {
    return readLoginRequest(begin(bytes, 40, limits), maxDepth(limits), blankLoginRequest());
  } catch (error) {
    throw failed(error, "decode", "login.LoginRequest");
  }
};
var create2 = (fields) => create("login.LoginRequest", blankLoginRequest(), fields);
var validate2 = (value) => validate("login.LoginRequest", writeLoginRequest, value, checkLoginRequest);
var toJson2 = (value) => toJson("login.LoginRequest", writeLoginRequest, jsonLoginRequest, value);
var fromJson2 = (text) => fromJson("login.LoginRequest", jsonLoginRequest, text);

// protocol/messages/login/LoginReply.ts
var LoginReply_exports = {};
__export(LoginReply_exports, {
  create: () => create3,
  decode: () => decode2,
  encode: () => encode3,
  encodeView: () => encodeView3,
  fromJson: () => fromJson3,
  fullName: () => fullName2,
  toJson: () => toJson3,
  validate: () => validate3
});
var fullName2 = "login.LoginReply";
var encode3 = (value) => encode("login.LoginReply", writeLoginReply, value);
var encodeView3 = (value) => encodeView("login.LoginReply", writeLoginReply, value);
var decode2 = (bytes, limits) => {
  try {
    return readLoginReply(begin(bytes, 112, limits), maxDepth(limits), blankLoginReply());
  } catch (error) {
    throw failed(error, "decode", "login.LoginReply");
  }
};
var create3 = (fields) => create("login.LoginReply", blankLoginReply(), fields);
var validate3 = (value) => validate("login.LoginReply", writeLoginReply, value, checkLoginReply);
var toJson3 = (value) => toJson("login.LoginReply", writeLoginReply, jsonLoginReply, value);
var fromJson3 = (text) => fromJson("login.LoginReply", jsonLoginReply, text);

// protocol/messages/login.ts
var LoginError2 = {
  WrongPassword: 1,
  AlreadyLoggedIn: 2
};

// protocol/messages/movement.ts
var movement_exports2 = {};
__export(movement_exports2, {
  MoveMode: () => MoveMode,
  MoveRequest: () => MoveRequest_exports
});

// protocol/messages/movement/MoveRequest.ts
var MoveRequest_exports = {};
__export(MoveRequest_exports, {
  create: () => create4,
  decode: () => decode3,
  encode: () => encode4,
  encodeView: () => encodeView4,
  fromJson: () => fromJson4,
  fullName: () => fullName3,
  toJson: () => toJson4,
  validate: () => validate4
});

// protocol/codecs/movement.ts
var jsonMoveMode = /* @__PURE__ */ jsonEnum([
  [0, "Walk"],
  [1, "Run"]
], false);
var MoveRequest = {
  fullName: "movement.MoveRequest",
  encode: (value) => encode("movement.MoveRequest", writeMoveRequest, value),
  encodeView: (value) => encodeView("movement.MoveRequest", writeMoveRequest, value),
  decode: (bytes, limits) => {
    try {
      return readMoveRequest(begin(bytes, 88, limits), maxDepth(limits), blankMoveRequest());
    } catch (error) {
      throw failed(error, "decode", "movement.MoveRequest");
    }
  },
  create: (fields) => create("movement.MoveRequest", blankMoveRequest(), fields)
};
function blankMoveRequest() {
  return {
    position: blankVector3(),
    mode: 0
  };
}
function writeMoveRequest(position, value, depth) {
  checkStruct(value, depth);
  const writer2 = writer;
  let field = "";
  try {
    field = "position";
    const start1 = writer2.byte(position, 10) + 1;
    position = writer2.close(start1, writeVector3(start1, value.position, depth - 1));
    field = "mode";
    if (value.mode !== 0) {
      position = writer2.item(writer2.byte(position, 16), value.mode);
    }
  } catch (error) {
    throw within(error, field);
  }
  return position;
}
var fieldsMoveRequest = { 1: "position", 2: "mode" };
function readMoveRequest(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 10: {
          readVector3(reader2.nested(position, end, depth), depth - 1, value.position);
          position = reader2.next;
          break;
        }
        case 16: {
          value.mode = reader2.item(position);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, fieldsMoveRequest);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsMoveRequest, tag);
  }
  return value;
}
function checkMoveRequest(value) {
  inside("position", void 0, value.position, checkVector3);
}
var jsonMoveRequest = /* @__PURE__ */ jsonStruct(blankMoveRequest, () => [
  ["position", "position", jsonVector3],
  ["mode", "mode", jsonMoveMode]
]);

// protocol/messages/movement/MoveRequest.ts
var fullName3 = "movement.MoveRequest";
var encode4 = (value) => encode("movement.MoveRequest", writeMoveRequest, value);
var encodeView4 = (value) => encodeView("movement.MoveRequest", writeMoveRequest, value);
var decode3 = (bytes, limits) => {
  try {
    return readMoveRequest(begin(bytes, 88, limits), maxDepth(limits), blankMoveRequest());
  } catch (error) {
    throw failed(error, "decode", "movement.MoveRequest");
  }
};
var create4 = (fields) => create("movement.MoveRequest", blankMoveRequest(), fields);
var validate4 = (value) => validate("movement.MoveRequest", writeMoveRequest, value, checkMoveRequest);
var toJson4 = (value) => toJson("movement.MoveRequest", writeMoveRequest, jsonMoveRequest, value);
var fromJson4 = (text) => fromJson("movement.MoveRequest", jsonMoveRequest, text);

// protocol/messages/movement.ts
var MoveMode = {
  Walk: 0,
  Run: 1
};

// protocol/codecs/chat.ts
var Say = {
  fullName: "chat.Say",
  encode: (value) => encode("chat.Say", writeSay, value),
  encodeView: (value) => encodeView("chat.Say", writeSay, value),
  decode: (bytes, limits) => {
    try {
      return readSay(begin(bytes, 32, limits), maxDepth(limits), blankSay());
    } catch (error) {
      throw failed(error, "decode", "chat.Say");
    }
  },
  create: (fields) => create("chat.Say", blankSay(), fields)
};
function blankSay() {
  return {
    content: void 0
  };
}
function writeSay(position, value, depth) {
  checkStruct(value, depth);
  const writer2 = writer;
  let field = "";
  try {
    field = "content";
    const $content = value.content;
    checkCase($content, ["text", "ping"]);
    field = "text";
    if ($content?.case === "text") {
      position = writer2.string(writer2.byte(position, 10), $content.value);
    }
    field = "ping";
    if ($content?.case === "ping") {
      const start2 = writer2.byte(position, 18) + 1;
      position = writer2.close(start2, writeVector3(start2, $content.value, depth - 1));
    }
  } catch (error) {
    throw within(error, field);
  }
  return position;
}
var fieldsSay = { 1: "text", 2: "ping" };
function readSay(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 10: {
          if (value.content?.case !== "text") {
            reader2.spend(40);
            value.content = { case: "text", value: "" };
          }
          value.content.value = reader2.string(position, end);
          position = reader2.next;
          break;
        }
        case 18: {
          if (value.content?.case !== "ping") {
            reader2.spend(88);
            value.content = { case: "ping", value: blankVector3() };
          }
          value.content.value = readVector3(reader2.nested(position, end, depth), depth - 1, value.content.value);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, fieldsSay);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsSay, tag);
  }
  return value;
}
var Heard = {
  fullName: "chat.Heard",
  encode: (value) => encode("chat.Heard", writeHeard, value),
  encodeView: (value) => encodeView("chat.Heard", writeHeard, value),
  decode: (bytes, limits) => {
    try {
      return readHeard(begin(bytes, 72, limits), maxDepth(limits), blankHeard());
    } catch (error) {
      throw failed(error, "decode", "chat.Heard");
    }
  },
  create: (fields) => create("chat.Heard", blankHeard(), fields)
};
function blankHeard() {
  return {
    speaker: "",
    said: blankSay()
  };
}
function writeHeard(position, value, depth) {
  checkStruct(value, depth);
  const writer2 = writer;
  let field = "";
  try {
    field = "speaker";
    if (value.speaker !== "") {
      position = writer2.string(writer2.byte(position, 10), value.speaker);
    }
    field = "said";
    const start2 = writer2.byte(position, 18) + 1;
    position = writer2.close(start2, writeSay(start2, value.said, depth - 1));
  } catch (error) {
    throw within(error, field);
  }
  return position;
}
var fieldsHeard = { 1: "speaker", 2: "said" };
function readHeard(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 10: {
          value.speaker = reader2.string(position, end);
          position = reader2.next;
          break;
        }
        case 18: {
          readSay(reader2.nested(position, end, depth), depth - 1, value.said);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, fieldsHeard);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsHeard, tag);
  }
  return value;
}

// protocol/codecs/inventory.ts
var Item = {
  fullName: "inventory.Item",
  encode: (value) => encode("inventory.Item", writeItem, value),
  encodeView: (value) => encodeView("inventory.Item", writeItem, value),
  decode: (bytes, limits) => {
    try {
      return readItem(begin(bytes, 40, limits), maxDepth(limits), blankItem());
    } catch (error) {
      throw failed(error, "decode", "inventory.Item");
    }
  },
  create: (fields) => create("inventory.Item", blankItem(), fields)
};
function blankItem() {
  return {
    name: "",
    count: 1
  };
}
function writeItem(position, value, depth) {
  checkStruct(value, depth);
  const writer2 = writer;
  let field = "";
  try {
    field = "name";
    if (value.name !== "") {
      position = writer2.string(writer2.byte(position, 10), value.name);
    }
    field = "count";
    position = writer2.uint32(writer2.byte(position, 16), narrow(value.count, 0, 65535));
  } catch (error) {
    throw within(error, field);
  }
  return position;
}
var fieldsItem = { 1: "name", 2: "count" };
function readItem(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 10: {
          value.name = reader2.string(position, end);
          position = reader2.next;
          break;
        }
        case 16: {
          value.count = narrow(reader2.uint32(position), 0, 65535);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, fieldsItem);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsItem, tag);
  }
  return value;
}
var OpenBag = {
  fullName: "inventory.OpenBag",
  encode: (value) => encode("inventory.OpenBag", writeOpenBag, value),
  encodeView: (value) => encodeView("inventory.OpenBag", writeOpenBag, value),
  decode: (bytes, limits) => {
    try {
      return readOpenBag(begin(bytes, 24, limits), maxDepth(limits), blankOpenBag());
    } catch (error) {
      throw failed(error, "decode", "inventory.OpenBag");
    }
  },
  create: (fields) => create("inventory.OpenBag", blankOpenBag(), fields)
};
function blankOpenBag() {
  return {};
}
function writeOpenBag(position, value, depth) {
  checkStruct(value, depth);
  return position;
}
var fieldsOpenBag = {};
function readOpenBag(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        default: {
          reader2.skip(position, tag, end, depth, fieldsOpenBag);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsOpenBag, tag);
  }
  return value;
}
var Bag = {
  fullName: "inventory.Bag",
  encode: (value) => encode("inventory.Bag", writeBag, value),
  encodeView: (value) => encodeView("inventory.Bag", writeBag, value),
  decode: (bytes, limits) => {
    try {
      return readBag(begin(bytes, 272, limits), maxDepth(limits), blankBag());
    } catch (error) {
      throw failed(error, "decode", "inventory.Bag");
    }
  },
  create: (fields) => create("inventory.Bag", blankBag(), fields)
};
function blankBag() {
  return {
    items: [],
    currencies: /* @__PURE__ */ new Map()
  };
}
function writeBag(position, value, depth) {
  checkStruct(value, depth);
  const writer2 = writer;
  let field = "";
  let at;
  try {
    field = "items";
    const $items = value.items;
    const count1 = lengthOf($items);
    for (let index = 0; index < count1; index++) {
      at = index;
      const start1 = writer2.byte(position, 10) + 1;
      position = writer2.close(start1, writeItem(start1, $items[index], depth - 1));
    }
    at = void 0;
    field = "currencies";
    const $currencies = value.currencies;
    for (const key of sortedKeys($currencies)) {
      at = key;
      const entry = writer2.byte(position, 18) + 1;
      position = entry;
      position = writer2.string(writer2.byte(position, 10), key);
      position = writer2.uint32(writer2.byte(position, 16), $currencies.get(key));
      position = writer2.close(entry, position);
    }
    at = void 0;
  } catch (error) {
    throw within(error, field, at);
  }
  return position;
}
var fieldsBag = { 1: "items", 2: "currencies" };
function readBag(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  let index;
  try {
    while (position < end) {
      index = void 0;
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 10: {
          index = value.items.length;
          reader2.spend(48);
          value.items.push(readItem(reader2.nested(position, end, depth), depth - 1, blankItem()));
          position = reader2.next;
          break;
        }
        case 18: {
          reader2.spend(48);
          readBag$2(reader2.nested(position, end, depth), depth - 1, value.currencies);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, fieldsBag);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsBag, tag, index);
  }
  return value;
}
function readBag$2(end, depth, map) {
  let key = "";
  let value = 0;
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 10: {
          key = reader2.string(position, end);
          position = reader2.next;
          break;
        }
        case 16: {
          value = reader2.uint32(position);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, { 1: "", 2: "" });
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, { 1: "", 2: "" }, tag, tag >>> 3 === 2 ? key : void 0);
  }
  map.set(key, value);
}
var Loot = {
  fullName: "inventory.Loot",
  encode: (value) => encode("inventory.Loot", writeLoot, value),
  encodeView: (value) => encodeView("inventory.Loot", writeLoot, value),
  decode: (bytes, limits) => {
    try {
      return readLoot(begin(bytes, 32, limits), maxDepth(limits), blankLoot());
    } catch (error) {
      throw failed(error, "decode", "inventory.Loot");
    }
  },
  create: (fields) => create("inventory.Loot", blankLoot(), fields)
};
function blankLoot() {
  return {
    chests: 0
  };
}
function writeLoot(position, value, depth) {
  checkStruct(value, depth);
  const writer2 = writer;
  let field = "";
  try {
    field = "chests";
    if (value.chests !== 0) {
      position = writer2.uint32(writer2.byte(position, 8), narrow(value.chests, 0, 255));
    }
  } catch (error) {
    throw within(error, field);
  }
  return position;
}
var fieldsLoot = { 1: "chests" };
function readLoot(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 8: {
          value.chests = narrow(reader2.uint32(position), 0, 255);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, fieldsLoot);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsLoot, tag);
  }
  return value;
}

// protocol/messages/trade.ts
var trade_exports2 = {};
__export(trade_exports2, {
  Goods: () => Goods_exports,
  Offer: () => Offer_exports,
  Offered: () => Offered_exports,
  Receipt: () => Receipt_exports,
  TradeError: () => TradeError2
});

// protocol/messages/trade/Goods.ts
var Goods_exports = {};
__export(Goods_exports, {
  create: () => create5,
  decode: () => decode4,
  encode: () => encode5,
  encodeView: () => encodeView5,
  fromJson: () => fromJson5,
  fullName: () => fullName4,
  toJson: () => toJson5,
  validate: () => validate5
});

// protocol/codecs/trade.ts
function blankGoods() {
  return {
    gold: 0,
    item: "",
    count: 0
  };
}
function writeGoods(position, value, depth) {
  checkStruct(value, depth);
  const writer2 = writer;
  let field = "";
  try {
    field = "gold";
    if (value.gold !== 0) {
      position = writer2.uint32(writer2.byte(position, 8), value.gold);
    }
    field = "item";
    if (value.item !== "") {
      position = writer2.string(writer2.byte(position, 18), value.item);
    }
    field = "count";
    if (value.count !== 0) {
      position = writer2.uint32(writer2.byte(position, 24), narrow(value.count, 0, 65535));
    }
  } catch (error) {
    throw within(error, field);
  }
  return position;
}
var fieldsGoods = { 1: "gold", 2: "item", 3: "count" };
function readGoods(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 8: {
          value.gold = reader2.uint32(position);
          position = reader2.next;
          break;
        }
        case 18: {
          value.item = reader2.string(position, end);
          position = reader2.next;
          break;
        }
        case 24: {
          value.count = narrow(reader2.uint32(position), 0, 65535);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, fieldsGoods);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsGoods, tag);
  }
  return value;
}
function checkGoods(value) {
  bound("item", "maxLength", scalarCount(value.item), 24);
}
var jsonGoods = /* @__PURE__ */ jsonStruct(blankGoods, () => [
  ["gold", "gold", jsonInteger(32, false)],
  ["item", "item", jsonString],
  ["count", "count", jsonInteger(16, false)]
]);
var Offer = {
  fullName: "trade.Offer",
  encode: (value) => encode("trade.Offer", writeOffer, value),
  encodeView: (value) => encodeView("trade.Offer", writeOffer, value),
  decode: (bytes, limits) => {
    try {
      return readOffer(begin(bytes, 144, limits), maxDepth(limits), blankOffer());
    } catch (error) {
      throw failed(error, "decode", "trade.Offer");
    }
  },
  create: (fields) => create("trade.Offer", blankOffer(), fields)
};
function blankOffer() {
  return {
    sender: 0,
    gives: blankGoods(),
    wants: blankGoods()
  };
}
function writeOffer(position, value, depth) {
  checkStruct(value, depth);
  const writer2 = writer;
  let field = "";
  try {
    field = "sender";
    if (value.sender !== 0) {
      position = writer2.uint32(writer2.byte(position, 8), value.sender);
    }
    field = "gives";
    const start2 = writer2.byte(position, 18) + 1;
    position = writer2.close(start2, writeGoods(start2, value.gives, depth - 1));
    field = "wants";
    const start3 = writer2.byte(position, 26) + 1;
    position = writer2.close(start3, writeGoods(start3, value.wants, depth - 1));
  } catch (error) {
    throw within(error, field);
  }
  return position;
}
var fieldsOffer = { 1: "sender", 2: "gives", 3: "wants" };
function readOffer(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 8: {
          value.sender = reader2.uint32(position);
          position = reader2.next;
          break;
        }
        case 18: {
          readGoods(reader2.nested(position, end, depth), depth - 1, value.gives);
          position = reader2.next;
          break;
        }
        case 26: {
          readGoods(reader2.nested(position, end, depth), depth - 1, value.wants);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, fieldsOffer);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsOffer, tag);
  }
  return value;
}
function checkOffer(value) {
  inside("gives", void 0, value.gives, checkGoods);
  inside("wants", void 0, value.wants, checkGoods);
}
var jsonOffer = /* @__PURE__ */ jsonStruct(blankOffer, () => [
  ["sender", "sender", jsonInteger(32, false)],
  ["gives", "gives", jsonGoods],
  ["wants", "wants", jsonGoods]
]);
var Offered = {
  fullName: "trade.Offered",
  encode: (value) => encode("trade.Offered", writeOffered, value),
  encodeView: (value) => encodeView("trade.Offered", writeOffered, value),
  decode: (bytes, limits) => {
    try {
      return readOffered(begin(bytes, 24, limits), maxDepth(limits), blankOffered());
    } catch (error) {
      throw failed(error, "decode", "trade.Offered");
    }
  },
  create: (fields) => create("trade.Offered", blankOffered(), fields)
};
function blankOffered() {
  return {};
}
function writeOffered(position, value, depth) {
  checkStruct(value, depth);
  return position;
}
var fieldsOffered = {};
function readOffered(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        default: {
          reader2.skip(position, tag, end, depth, fieldsOffered);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsOffered, tag);
  }
  return value;
}
var jsonOffered = /* @__PURE__ */ jsonStruct(blankOffered, () => []);
var Receipt = {
  fullName: "trade.Receipt",
  encode: (value) => encode("trade.Receipt", writeReceipt, value),
  encodeView: (value) => encodeView("trade.Receipt", writeReceipt, value),
  decode: (bytes, limits) => {
    try {
      return readReceipt(begin(bytes, 32, limits), maxDepth(limits), blankReceipt());
    } catch (error) {
      throw failed(error, "decode", "trade.Receipt");
    }
  },
  create: (fields) => create("trade.Receipt", blankReceipt(), fields)
};
function blankReceipt() {
  return {
    number: 0
  };
}
function writeReceipt(position, value, depth) {
  checkStruct(value, depth);
  const writer2 = writer;
  let field = "";
  try {
    field = "number";
    if (value.number !== 0) {
      position = writer2.uint32(writer2.byte(position, 8), value.number);
    }
  } catch (error) {
    throw within(error, field);
  }
  return position;
}
var fieldsReceipt = { 1: "number" };
function readReceipt(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 8: {
          value.number = reader2.uint32(position);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, fieldsReceipt);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsReceipt, tag);
  }
  return value;
}
var jsonReceipt = /* @__PURE__ */ jsonStruct(blankReceipt, () => [
  ["number", "number", jsonInteger(32, false)]
]);
var TradeError = {
  fullName: "trade.TradeError",
  encode: (value) => encode("trade.TradeError", writeTradeError, value),
  encodeView: (value) => encodeView("trade.TradeError", writeTradeError, value),
  decode: (bytes, limits) => {
    try {
      return readTradeError(begin(bytes, 0, limits), maxDepth(limits), 1);
    } catch (error) {
      throw failed(error, "decode", "trade.TradeError");
    }
  }
};
function writeTradeError(position, value, _depth) {
  const writer2 = writer;
  position = writer2.item(writer2.byte(position, 8), value);
  return position;
}
function readTradeError(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 8: {
          value = reader2.item(position);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, { 1: "" });
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, { 1: "" }, tag);
  }
  return value;
}

// protocol/messages/trade/Goods.ts
var fullName4 = "trade.Goods";
var encode5 = (value) => encode("trade.Goods", writeGoods, value);
var encodeView5 = (value) => encodeView("trade.Goods", writeGoods, value);
var decode4 = (bytes, limits) => {
  try {
    return readGoods(begin(bytes, 48, limits), maxDepth(limits), blankGoods());
  } catch (error) {
    throw failed(error, "decode", "trade.Goods");
  }
};
var create5 = (fields) => create("trade.Goods", blankGoods(), fields);
var validate5 = (value) => validate("trade.Goods", writeGoods, value, checkGoods);
var toJson5 = (value) => toJson("trade.Goods", writeGoods, jsonGoods, value);
var fromJson5 = (text) => fromJson("trade.Goods", jsonGoods, text);

// protocol/messages/trade/Offer.ts
var Offer_exports = {};
__export(Offer_exports, {
  create: () => create6,
  decode: () => decode5,
  encode: () => encode6,
  encodeView: () => encodeView6,
  fromJson: () => fromJson6,
  fullName: () => fullName5,
  toJson: () => toJson6,
  validate: () => validate6
});
var fullName5 = "trade.Offer";
var encode6 = (value) => encode("trade.Offer", writeOffer, value);
var encodeView6 = (value) => encodeView("trade.Offer", writeOffer, value);
var decode5 = (bytes, limits) => {
  try {
    return readOffer(begin(bytes, 144, limits), maxDepth(limits), blankOffer());
  } catch (error) {
    throw failed(error, "decode", "trade.Offer");
  }
};
var create6 = (fields) => create("trade.Offer", blankOffer(), fields);
var validate6 = (value) => validate("trade.Offer", writeOffer, value, checkOffer);
var toJson6 = (value) => toJson("trade.Offer", writeOffer, jsonOffer, value);
var fromJson6 = (text) => fromJson("trade.Offer", jsonOffer, text);

// protocol/messages/trade/Offered.ts
var Offered_exports = {};
__export(Offered_exports, {
  create: () => create7,
  decode: () => decode6,
  encode: () => encode7,
  encodeView: () => encodeView7,
  fromJson: () => fromJson7,
  fullName: () => fullName6,
  toJson: () => toJson7,
  validate: () => validate7
});
var fullName6 = "trade.Offered";
var encode7 = (value) => encode("trade.Offered", writeOffered, value);
var encodeView7 = (value) => encodeView("trade.Offered", writeOffered, value);
var decode6 = (bytes, limits) => {
  try {
    return readOffered(begin(bytes, 24, limits), maxDepth(limits), blankOffered());
  } catch (error) {
    throw failed(error, "decode", "trade.Offered");
  }
};
var create7 = (fields) => create("trade.Offered", blankOffered(), fields);
var validate7 = (value) => validate("trade.Offered", writeOffered, value);
var toJson7 = (value) => toJson("trade.Offered", writeOffered, jsonOffered, value);
var fromJson7 = (text) => fromJson("trade.Offered", jsonOffered, text);

// protocol/messages/trade/Receipt.ts
var Receipt_exports = {};
__export(Receipt_exports, {
  create: () => create8,
  decode: () => decode7,
  encode: () => encode8,
  encodeView: () => encodeView8,
  fromJson: () => fromJson8,
  fullName: () => fullName7,
  toJson: () => toJson8,
  validate: () => validate8
});
var fullName7 = "trade.Receipt";
var encode8 = (value) => encode("trade.Receipt", writeReceipt, value);
var encodeView8 = (value) => encodeView("trade.Receipt", writeReceipt, value);
var decode7 = (bytes, limits) => {
  try {
    return readReceipt(begin(bytes, 32, limits), maxDepth(limits), blankReceipt());
  } catch (error) {
    throw failed(error, "decode", "trade.Receipt");
  }
};
var create8 = (fields) => create("trade.Receipt", blankReceipt(), fields);
var validate8 = (value) => validate("trade.Receipt", writeReceipt, value);
var toJson8 = (value) => toJson("trade.Receipt", writeReceipt, jsonReceipt, value);
var fromJson8 = (text) => fromJson("trade.Receipt", jsonReceipt, text);

// protocol/messages/trade.ts
var TradeError2 = {
  NoPartner: 1,
  NoSuchOffer: 2,
  TooPoor: 3,
  NoRoom: 4
};

// protocol/codecs/leaderboard.ts
var Top = {
  fullName: "leaderboard.Top",
  encode: (value) => encode("leaderboard.Top", writeTop, value),
  encodeView: (value) => encodeView("leaderboard.Top", writeTop, value),
  decode: (bytes, limits) => {
    try {
      return readTop(begin(bytes, 32, limits), maxDepth(limits), blankTop());
    } catch (error) {
      throw failed(error, "decode", "leaderboard.Top");
    }
  },
  create: (fields) => create("leaderboard.Top", blankTop(), fields)
};
function blankTop() {
  return {
    count: 10
  };
}
function writeTop(position, value, depth) {
  checkStruct(value, depth);
  const writer2 = writer;
  let field = "";
  try {
    field = "count";
    position = writer2.uint32(writer2.byte(position, 8), narrow(value.count, 0, 255));
  } catch (error) {
    throw within(error, field);
  }
  return position;
}
var fieldsTop = { 1: "count" };
function readTop(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 8: {
          value.count = narrow(reader2.uint32(position), 0, 255);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, fieldsTop);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsTop, tag);
  }
  return value;
}
function blankPlace() {
  return {
    name: "",
    gold: 0
  };
}
function writePlace(position, value, depth) {
  checkStruct(value, depth);
  const writer2 = writer;
  let field = "";
  try {
    field = "name";
    if (value.name !== "") {
      position = writer2.string(writer2.byte(position, 10), value.name);
    }
    field = "gold";
    if (value.gold !== 0) {
      position = writer2.uint32(writer2.byte(position, 16), value.gold);
    }
  } catch (error) {
    throw within(error, field);
  }
  return position;
}
var fieldsPlace = { 1: "name", 2: "gold" };
function readPlace(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 10: {
          value.name = reader2.string(position, end);
          position = reader2.next;
          break;
        }
        case 16: {
          value.gold = reader2.uint32(position);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, fieldsPlace);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsPlace, tag);
  }
  return value;
}
var Leaderboard = {
  fullName: "leaderboard.Leaderboard",
  encode: (value) => encode("leaderboard.Leaderboard", writeLeaderboard, value),
  encodeView: (value) => encodeView("leaderboard.Leaderboard", writeLeaderboard, value),
  decode: (bytes, limits) => {
    try {
      return readLeaderboard(begin(bytes, 64, limits), maxDepth(limits), blankLeaderboard());
    } catch (error) {
      throw failed(error, "decode", "leaderboard.Leaderboard");
    }
  },
  create: (fields) => create("leaderboard.Leaderboard", blankLeaderboard(), fields)
};
function blankLeaderboard() {
  return {
    places: []
  };
}
function writeLeaderboard(position, value, depth) {
  checkStruct(value, depth);
  const writer2 = writer;
  let field = "";
  let at;
  try {
    field = "places";
    const $places = value.places;
    const count1 = lengthOf($places);
    for (let index = 0; index < count1; index++) {
      at = index;
      const start1 = writer2.byte(position, 10) + 1;
      position = writer2.close(start1, writePlace(start1, $places[index], depth - 1));
    }
    at = void 0;
  } catch (error) {
    throw within(error, field, at);
  }
  return position;
}
var fieldsLeaderboard = { 1: "places" };
function readLeaderboard(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  let index;
  try {
    while (position < end) {
      index = void 0;
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 10: {
          index = value.places.length;
          reader2.spend(48);
          value.places.push(readPlace(reader2.nested(position, end, depth), depth - 1, blankPlace()));
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, fieldsLeaderboard);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsLeaderboard, tag, index);
  }
  return value;
}

// protocol/codecs/world.ts
function blankStack() {
  return {
    name: "",
    count: 0,
    $unknown: void 0
  };
}
function writeStack(position, value, depth) {
  checkStruct(value, depth);
  const writer2 = writer;
  let field = "";
  try {
    field = "name";
    if (value.name !== "") {
      position = writer2.string(writer2.byte(position, 10), value.name);
    }
    field = "count";
    if (value.count !== 0) {
      position = writer2.uint32(writer2.byte(position, 16), narrow(value.count, 0, 65535));
    }
    field = "$unknown";
    if (value.$unknown !== void 0) {
      position = writeRaw(position, value.$unknown);
    }
  } catch (error) {
    throw within(error, field);
  }
  return position;
}
var fieldsStack = { 1: "name", 2: "count" };
function readStack(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 10: {
          value.name = reader2.string(position, end);
          position = reader2.next;
          break;
        }
        case 16: {
          value.count = narrow(reader2.uint32(position), 0, 65535);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, fieldsStack);
          value.$unknown = keep(value.$unknown, tag, position);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsStack, tag);
  }
  return value;
}
var CombatCellAttack = {
  fullName: "world.Combat_cell_attack",
  encode: (value) => encode("world.Combat_cell_attack", writeCombatCellAttack, value),
  encodeView: (value) => encodeView("world.Combat_cell_attack", writeCombatCellAttack, value),
  decode: (bytes, limits) => {
    try {
      return readCombatCellAttack(begin(bytes, 32, limits), maxDepth(limits), blankCombatCellAttack());
    } catch (error) {
      throw failed(error, "decode", "world.Combat_cell_attack");
    }
  },
  create: (fields) => create("world.Combat_cell_attack", blankCombatCellAttack(), fields)
};
function blankCombatCellAttack() {
  return {
    target: 0
  };
}
function writeCombatCellAttack(position, value, depth) {
  checkStruct(value, depth);
  const writer2 = writer;
  let field = "";
  try {
    field = "target";
    if (value.target !== 0) {
      position = writer2.uint32(writer2.byte(position, 8), value.target);
    }
  } catch (error) {
    throw within(error, field);
  }
  return position;
}
var fieldsCombatCellAttack = { 1: "target" };
function readCombatCellAttack(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 8: {
          value.target = reader2.uint32(position);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, fieldsCombatCellAttack);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsCombatCellAttack, tag);
  }
  return value;
}
var CombatClientOnHit = {
  fullName: "world.Combat_client_onHit",
  encode: (value) => encode("world.Combat_client_onHit", writeCombatClientOnHit, value),
  encodeView: (value) => encodeView("world.Combat_client_onHit", writeCombatClientOnHit, value),
  decode: (bytes, limits) => {
    try {
      return readCombatClientOnHit(begin(bytes, 32, limits), maxDepth(limits), blankCombatClientOnHit());
    } catch (error) {
      throw failed(error, "decode", "world.Combat_client_onHit");
    }
  },
  create: (fields) => create("world.Combat_client_onHit", blankCombatClientOnHit(), fields)
};
function blankCombatClientOnHit() {
  return {
    damage: 0
  };
}
function writeCombatClientOnHit(position, value, depth) {
  checkStruct(value, depth);
  const writer2 = writer;
  let field = "";
  try {
    field = "damage";
    if (value.damage !== 0) {
      position = writer2.uint32(writer2.byte(position, 8), narrow(value.damage, 0, 65535));
    }
  } catch (error) {
    throw within(error, field);
  }
  return position;
}
var fieldsCombatClientOnHit = { 1: "damage" };
function readCombatClientOnHit(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 8: {
          value.damage = narrow(reader2.uint32(position), 0, 65535);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, fieldsCombatClientOnHit);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsCombatClientOnHit, tag);
  }
  return value;
}
var AvatarBaseOffer = {
  fullName: "world.Avatar_base_offer",
  encode: (value) => encode("world.Avatar_base_offer", writeAvatarBaseOffer, value),
  encodeView: (value) => encodeView("world.Avatar_base_offer", writeAvatarBaseOffer, value),
  decode: (bytes, limits) => {
    try {
      return readAvatarBaseOffer(begin(bytes, 144, limits), maxDepth(limits), blankAvatarBaseOffer());
    } catch (error) {
      throw failed(error, "decode", "world.Avatar_base_offer");
    }
  },
  create: (fields) => create("world.Avatar_base_offer", blankAvatarBaseOffer(), fields)
};
function blankAvatarBaseOffer() {
  return {
    partner: 0,
    gives: blankGoods(),
    wants: blankGoods()
  };
}
function writeAvatarBaseOffer(position, value, depth) {
  checkStruct(value, depth);
  const writer2 = writer;
  let field = "";
  try {
    field = "partner";
    if (value.partner !== 0) {
      position = writer2.uint32(writer2.byte(position, 8), value.partner);
    }
    field = "gives";
    const start2 = writer2.byte(position, 18) + 1;
    position = writer2.close(start2, writeGoods(start2, value.gives, depth - 1));
    field = "wants";
    const start3 = writer2.byte(position, 26) + 1;
    position = writer2.close(start3, writeGoods(start3, value.wants, depth - 1));
  } catch (error) {
    throw within(error, field);
  }
  return position;
}
var fieldsAvatarBaseOffer = { 1: "partner", 2: "gives", 3: "wants" };
function readAvatarBaseOffer(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 8: {
          value.partner = reader2.uint32(position);
          position = reader2.next;
          break;
        }
        case 18: {
          readGoods(reader2.nested(position, end, depth), depth - 1, value.gives);
          position = reader2.next;
          break;
        }
        case 26: {
          readGoods(reader2.nested(position, end, depth), depth - 1, value.wants);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, fieldsAvatarBaseOffer);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsAvatarBaseOffer, tag);
  }
  return value;
}
var AvatarCellEnterDungeon = {
  fullName: "world.Avatar_cell_enterDungeon",
  encode: (value) => encode("world.Avatar_cell_enterDungeon", writeAvatarCellEnterDungeon, value),
  encodeView: (value) => encodeView("world.Avatar_cell_enterDungeon", writeAvatarCellEnterDungeon, value),
  decode: (bytes, limits) => {
    try {
      return readAvatarCellEnterDungeon(begin(bytes, 24, limits), maxDepth(limits), blankAvatarCellEnterDungeon());
    } catch (error) {
      throw failed(error, "decode", "world.Avatar_cell_enterDungeon");
    }
  },
  create: (fields) => create("world.Avatar_cell_enterDungeon", blankAvatarCellEnterDungeon(), fields)
};
function blankAvatarCellEnterDungeon() {
  return {};
}
function writeAvatarCellEnterDungeon(position, value, depth) {
  checkStruct(value, depth);
  return position;
}
var fieldsAvatarCellEnterDungeon = {};
function readAvatarCellEnterDungeon(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        default: {
          reader2.skip(position, tag, end, depth, fieldsAvatarCellEnterDungeon);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsAvatarCellEnterDungeon, tag);
  }
  return value;
}
var AvatarCellGoHome = {
  fullName: "world.Avatar_cell_goHome",
  encode: (value) => encode("world.Avatar_cell_goHome", writeAvatarCellGoHome, value),
  encodeView: (value) => encodeView("world.Avatar_cell_goHome", writeAvatarCellGoHome, value),
  decode: (bytes, limits) => {
    try {
      return readAvatarCellGoHome(begin(bytes, 24, limits), maxDepth(limits), blankAvatarCellGoHome());
    } catch (error) {
      throw failed(error, "decode", "world.Avatar_cell_goHome");
    }
  },
  create: (fields) => create("world.Avatar_cell_goHome", blankAvatarCellGoHome(), fields)
};
function blankAvatarCellGoHome() {
  return {};
}
function writeAvatarCellGoHome(position, value, depth) {
  checkStruct(value, depth);
  return position;
}
var fieldsAvatarCellGoHome = {};
function readAvatarCellGoHome(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        default: {
          reader2.skip(position, tag, end, depth, fieldsAvatarCellGoHome);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsAvatarCellGoHome, tag);
  }
  return value;
}
var MonsterCellLoot = {
  fullName: "world.Monster_cell_loot",
  encode: (value) => encode("world.Monster_cell_loot", writeMonsterCellLoot, value),
  encodeView: (value) => encodeView("world.Monster_cell_loot", writeMonsterCellLoot, value),
  decode: (bytes, limits) => {
    try {
      return readMonsterCellLoot(begin(bytes, 24, limits), maxDepth(limits), blankMonsterCellLoot());
    } catch (error) {
      throw failed(error, "decode", "world.Monster_cell_loot");
    }
  },
  create: (fields) => create("world.Monster_cell_loot", blankMonsterCellLoot(), fields)
};
function blankMonsterCellLoot() {
  return {};
}
function writeMonsterCellLoot(position, value, depth) {
  checkStruct(value, depth);
  return position;
}
var fieldsMonsterCellLoot = {};
function readMonsterCellLoot(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        default: {
          reader2.skip(position, tag, end, depth, fieldsMonsterCellLoot);
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, fieldsMonsterCellLoot, tag);
  }
  return value;
}

// protocol/runtime/connection/status.ts
var Code = {
  /** The handler failed. */
  Internal: 1,
  /** No answer, or no sign of life, came in time. */
  TimedOut: 2,
  /** The connection ended first. */
  ConnectionLost: 3,
  /** The answer does not decode. */
  InvalidResponse: 4,
  /** The caller no longer wants the answer. */
  Cancelled: 5,
  /** There was no open connection to send it on. */
  NotSent: 100,
  /** The receiver has no such route for this sender. */
  Unimplemented: 101,
  /** The route needs a login. */
  Unauthenticated: 102,
  /** The request does not decode, or breaks a rule. */
  InvalidRequest: 103,
  /** A limit on calls in flight, on a rate or on memory is reached. */
  Busy: 104,
  /** The frame is over the receiver's limit. */
  TooLarge: 105,
  /** The receiver takes no more work. */
  ShuttingDown: 106,
  /** One side ended the connection on purpose. */
  Closed: 200,
  /** The server does not admit the client's schema. */
  SchemaMismatch: 201,
  /** The two sides speak different versions of the frames. */
  UnsupportedVersion: 202,
  /** The server turned the client away for another reason. */
  Refused: 203,
  /** The bytes are not valid frames. */
  ProtocolError: 204,
  /** The peer stopped reading, or fell too far behind. */
  SlowReader: 205,
  /** Another login has taken the session. */
  Replaced: 206,
  /** The resume token is unknown, or the game has ended the session. */
  SessionEnded: 207
};
var FIRST_APPLICATION_CODE = 1e3;
var StatusError = class extends Error {
  name = "StatusError";
  /** One of {@link Code}, or the game's own. */
  code;
  /** The reason, for people. It may come from the server, so show it only as text. */
  text;
  constructor(code, text, options) {
    super(text === "" ? nameOf(code) : `${text} (${nameOf(code)})`, options);
    this.code = code;
    this.text = text;
  }
  /** False if the request surely had no effect, so that it is safe to make it again. */
  get mayHaveRun() {
    return this.code < 100 || this.code > 199;
  }
};
var OutcomeUnknownError = class extends StatusError {
  name = "OutcomeUnknownError";
  constructor(cause) {
    super(Code.ConnectionLost, `the outcome is unknown: ${cause.text}`, { cause });
  }
};
var DeclaredError = class extends Error {
  name = "DeclaredError";
  /** The full name of the error's struct or enum, such as `login.LoginError`. */
  type;
  /** The struct, or the enum's item. */
  value;
  constructor(type, value, description) {
    super(`${type}: ${description}`);
    this.type = type;
    this.value = value;
  }
};
function statusFrom(code, what, cause) {
  const reason = cause instanceof Error ? cause.message : String(cause);
  return new StatusError(code, `${what}: ${reason}`, { cause });
}
function nameOf(code) {
  for (const [name, known] of Object.entries(Code)) {
    if (known === code) {
      return name;
    }
  }
  return `status ${code}`;
}

// protocol/runtime/connection/platform.ts
var platform = globalThis;
function steadyTime() {
  return platform.performance.now();
}

// protocol/runtime/connection/timers.ts
var MAX_DELAY_MS = 2147483647;
function startTimer(delayMs, fire) {
  if (delayMs > MAX_DELAY_MS) {
    return () => {
    };
  }
  const timer = platform.setTimeout(fire, Math.max(0, delayMs));
  return () => platform.clearTimeout(timer);
}
function afterAwaiters() {
  return new Promise((resolve) => {
    const { port1, port2 } = new platform.MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(void 0);
  });
}

// protocol/runtime/connection/deadline.ts
var Deadline = class {
  #name;
  #timeoutMs;
  #signal;
  #stopTimer;
  #onAbort = () => {
  };
  /** Throws if the request should not be sent at all. */
  constructor(name, options, defaultTimeoutMs) {
    this.#name = name;
    this.#timeoutMs = options.timeoutMs ?? defaultTimeoutMs;
    this.#signal = options.signal;
    if (!(this.#timeoutMs >= 0)) {
      throw new RangeError(`the timeoutMs of ${name} must be 0 or more, not ${this.#timeoutMs}`);
    }
    this.#signal?.throwIfAborted();
  }
  start(giveUp) {
    this.#stopTimer = startTimer(this.#timeoutMs, () => {
      const text = `${this.#name} had no answer in ${this.#timeoutMs} ms`;
      giveUp(new StatusError(Code.TimedOut, text));
    });
    this.#onAbort = () => giveUp(this.#signal?.reason);
    this.#signal?.addEventListener("abort", this.#onAbort);
  }
  /** Ends the timeout, and leaves the signal in force. */
  stopTimer() {
    this.#stopTimer?.();
  }
  stop() {
    this.stopTimer();
    this.#signal?.removeEventListener("abort", this.#onAbort);
  }
};

// protocol/runtime/connection/bytes.ts
var NO_BYTES = /* @__PURE__ */ new Uint8Array(0);
var MAX_VARINT_BYTES = 10;
var KEPT_QUEUE_BYTES = 64 << 10;
var Cursor = class {
  #bytes;
  #position = 0;
  constructor(bytes) {
    this.#bytes = bytes;
  }
  get hasMore() {
    return this.#position < this.#bytes.length;
  }
  get position() {
    return this.#position;
  }
  byte() {
    const byte = this.#bytes[this.#position];
    if (byte === void 0) {
      throw new RangeError("the bytes end too soon");
    }
    this.#position += 1;
    return byte;
  }
  /** A varint of up to 32 bits. */
  number() {
    const value = this.roughLong();
    if (value > 4294967295) {
      throw new RangeError("a number has more than 32 bits");
    }
    return value;
  }
  /** A varint of up to 32 bits, in zigzag. */
  signed() {
    const zigzag = this.number();
    return zigzag >>> 1 ^ -(zigzag & 1);
  }
  /** A varint of up to 64 bits, which is exact up to 2^53. */
  roughLong() {
    let value = 0;
    let weight = 1;
    for (let count2 = 0; count2 < MAX_VARINT_BYTES; count2++) {
      const byte = this.byte();
      value += (byte & 127) * weight;
      if (byte < 128) {
        return value;
      }
      weight *= 128;
    }
    throw new RangeError("a varint has more than 10 bytes");
  }
  /** A varint of up to 64 bits. */
  long() {
    let value = 0n;
    for (let shift = 0n; shift < 64n; shift += 7n) {
      const byte = this.byte();
      value |= BigInt(byte & 127) << shift;
      if (byte < 128 && value >> 64n === 0n) {
        return value;
      }
    }
    throw new RangeError("a varint has more than 64 bits");
  }
  /** A view of the bytes of the next varint. */
  varintBytes() {
    const start = this.#position;
    this.roughLong();
    return this.#bytes.subarray(start, this.#position);
  }
  /** A view of the next `count` bytes. */
  take(count2) {
    const start = this.#position;
    if (count2 > this.#bytes.length - start) {
      throw new RangeError("the bytes end too soon");
    }
    this.#position += count2;
    return this.#bytes.subarray(start, this.#position);
  }
  /** A count, and a view of so many bytes. */
  delimited() {
    return this.take(this.number());
  }
  /** A count, and so much UTF-8. */
  text() {
    return fromUtf8(this.delimited());
  }
  /** A view of all that is left. */
  rest() {
    return this.take(this.#bytes.length - this.#position);
  }
};
var PieceQueue = class {
  #buffer = NO_BYTES;
  #start = 0;
  #end = 0;
  /** Appends a copy of `chunk`. The pieces that were taken earlier stay as they are. */
  add(chunk) {
    if (chunk.length > this.#buffer.length - this.#end) {
      const waiting = this.#buffer.subarray(this.#start, this.#end);
      this.#buffer = new Uint8Array(2 * waiting.length + chunk.length);
      this.#buffer.set(waiting);
      this.#start = 0;
      this.#end = waiting.length;
    }
    this.#buffer.set(chunk, this.#end);
    this.#end += chunk.length;
  }
  /** The next piece, if it is whole. It throws a {@link TooLargeError} as soon as that is known. */
  take(maxBytes) {
    const waiting = this.#buffer.subarray(this.#start, this.#end);
    const head = waiting.subarray(0, MAX_VARINT_BYTES);
    if (head.length < MAX_VARINT_BYTES && head.every((byte) => byte >= 128)) {
      return void 0;
    }
    const cursor = new Cursor(waiting);
    const length = cursor.roughLong();
    if (length > maxBytes) {
      throw new TooLargeError(`${length} bytes are over the limit of ${maxBytes}`);
    }
    if (length > waiting.length - cursor.position) {
      return void 0;
    }
    const piece = cursor.take(length);
    this.#start += cursor.position;
    if (this.#start === this.#end && this.#buffer.length > KEPT_QUEUE_BYTES) {
      this.#buffer = NO_BYTES;
      this.#start = 0;
      this.#end = 0;
    }
    return piece;
  }
};
var TooLargeError = class extends RangeError {
};
function varint(value) {
  const bytes = [];
  let rest = BigInt(value);
  while (rest >= 0x80n) {
    bytes.push(Number(rest & 0x7fn) | 128);
    rest >>= 7n;
  }
  bytes.push(Number(rest));
  return bytes;
}
function join(parts) {
  const joined = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    joined.set(part, offset);
    offset += part.length;
  }
  return joined;
}
function fromUtf8(bytes) {
  return new platform.TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
}
function toUtf8(text) {
  return new platform.TextEncoder().encode(text);
}

// protocol/runtime/connection/frame.ts
var Kind = {
  Hello: 1,
  Welcome: 2,
  Descriptor: 3,
  Close: 4,
  Ping: 5,
  Pong: 6,
  Send: 7,
  Call: 8,
  Open: 9,
  Cancel: 10,
  Credit: 11,
  Opened: 12,
  Item: 13,
  Done: 14,
  Failed: 15,
  Status: 16,
  Refused: 17,
  Token: 18,
  Challenge: 19,
  Proof: 20
};
var ENTITY_ROUTE = 0;
var INITIAL_CREDIT = 64;
var HAS_EXTENSIONS = 128;
var MAX_STATUS_BYTES = 1e3;
function hasId(kind) {
  return kind >= Kind.Call && kind <= Kind.Refused;
}
function hasNumber(kind) {
  switch (kind) {
    case Kind.Close:
    case Kind.Send:
    case Kind.Call:
    case Kind.Open:
    case Kind.Credit:
    case Kind.Status:
    case Kind.Refused:
      return true;
    default:
      return false;
  }
}
function readFrame(bytes) {
  const cursor = new Cursor(bytes);
  const first = cursor.byte();
  const kind = first & ~HAS_EXTENSIONS;
  if (kind < Kind.Hello || kind > Kind.Proof) {
    return void 0;
  }
  if (first & HAS_EXTENSIONS) {
    cursor.delimited();
  }
  const id = hasId(kind) ? cursor.long() : 0n;
  const number = hasNumber(kind) ? cursor.number() : 0;
  return { kind, id, number, body: cursor.rest() };
}
function writeFrame(frame2) {
  const head = [frame2.kind];
  if (hasId(frame2.kind)) {
    head.push(...varint(frame2.id ?? 0));
  }
  if (hasNumber(frame2.kind)) {
    head.push(...varint(frame2.number ?? 0));
  }
  const body = frame2.body ?? NO_BYTES;
  const length = head.length + body.length;
  return { bytes: join([varint(length), head, body]), length };
}
function readStatus(frame2) {
  return new StatusError(frame2.number, new platform.TextDecoder().decode(frame2.body));
}
function writeStatus(status) {
  const room = new Uint8Array(MAX_STATUS_BYTES);
  const { written } = new platform.TextEncoder().encodeInto(status.text, room);
  return { number: status.code, body: room.subarray(0, written) };
}

// protocol/runtime/connection/listeners.ts
var Listeners = class {
  // Replaced and never changed, so that a listener may subscribe while others are being told.
  #entries = [];
  #report;
  constructor(report2) {
    this.#report = report2;
  }
  get isEmpty() {
    return this.#entries.length === 0;
  }
  add(listener) {
    const entry = { listener, isActive: true };
    this.#entries = [...this.#entries, entry];
    return () => {
      entry.isActive = false;
      this.#entries = this.#entries.filter((other) => other !== entry);
    };
  }
  tell(...values) {
    for (const { listener, isActive } of this.#entries) {
      if (!isActive) {
        continue;
      }
      try {
        const result = listener(...values);
        if (result instanceof Promise) {
          result.catch(this.#report);
        }
      } catch (error) {
        this.#report(error);
      }
    }
  }
};

// protocol/runtime/connection/options.ts
function settingsFrom(options) {
  return {
    WebSocket: options.WebSocket,
    application: options.application ?? NO_BYTES,
    reconnect: options.reconnect ?? true,
    reconnectForMs: positive("reconnectForMs", options.reconnectForMs ?? 6e4),
    handshakeTimeoutMs: positive("handshakeTimeoutMs", options.handshakeTimeoutMs ?? 1e4),
    callTimeoutMs: positive("callTimeoutMs", options.callTimeoutMs ?? 3e4),
    heartbeatMs: positive("heartbeatMs", options.heartbeatMs ?? 15e3),
    maxFrameBytes: count("maxFrameBytes", options.maxFrameBytes ?? 1 << 20),
    maxQueuedBytes: count("maxQueuedBytes", options.maxQueuedBytes ?? 16 << 20),
    maxCallsInFlight: count("maxCallsInFlight", options.maxCallsInFlight ?? 256),
    report: reportTo(options.onError ?? ((error) => platform.console.error(error)))
  };
}
function positive(name, value) {
  if (!(value > 0)) {
    throw new RangeError(`the option ${name} must be above 0, not ${value}`);
  }
  return value;
}
function count(name, value) {
  if (!Number.isSafeInteger(value)) {
    throw new RangeError(`the option ${name} must be a whole number, not ${value}`);
  }
  return positive(name, value);
}
function reportTo(onError) {
  return (error) => {
    try {
      onError(error);
    } catch (another) {
      platform.console.error(error, another);
    }
  };
}

// protocol/runtime/connection/protocol.ts
var MAX_DESCRIPTION_LENGTH = 1e3;
function encodeFields(codec, fields) {
  return codec.encode(codec.create(fields));
}
function decodeReply(answers, bytes) {
  try {
    return answers.reply?.decode(bytes);
  } catch (cause) {
    throw statusFrom(Code.InvalidResponse, `the answer to ${answers.name} is invalid`, cause);
  }
}
function decodeFailure(answers, bytes) {
  const what = `the error of ${answers.name} is invalid`;
  if (answers.error === void 0) {
    return statusFrom(Code.InvalidResponse, what, "it declares none");
  }
  try {
    return declaredError(answers.error, answers.error.codec.decode(bytes));
  } catch (cause) {
    return statusFrom(Code.InvalidResponse, what, cause);
  }
}
function declaredError({ codec, items }, value) {
  const description = items?.[value] ?? JSON.stringify(value, showAsJson);
  return new DeclaredError(codec.fullName, value, description.slice(0, MAX_DESCRIPTION_LENGTH));
}
function showAsJson(_key, value) {
  if (value instanceof Uint8Array) {
    return `${value.length} bytes`;
  }
  if (value instanceof Map) {
    return [...value];
  }
  return typeof value === "bigint" ? String(value) : value;
}

// protocol/runtime/connection/stream.ts
var CREDIT_STEP = 32;
var Stream = class {
  #route;
  #control;
  /** Still encoded, so that what waits takes no more memory than its frames did. */
  #items = [];
  #readers = [];
  #credit = INITIAL_CREDIT;
  #usedCount = 0;
  #isEnded = false;
  #failure;
  constructor(route, control) {
    this.#route = route;
    this.#control = control;
  }
  /** Whether the game is waiting for the next item. */
  get isAwaited() {
    return this.#readers.length > 0;
  }
  add(item) {
    if (this.#credit === 0) {
      throw new Error(`an item of ${this.#route.name} came with no credit`);
    }
    this.#credit -= 1;
    this.#items.push(item);
    this.#serveReaders();
  }
  /** Ends the stream after the items that have come. */
  end(failure) {
    this.#isEnded = true;
    this.#failure = failure;
    this.#serveReaders();
  }
  /** Ends the stream at once, and drops the items that have not been used. */
  abort(failure) {
    this.#items = [];
    this.#control.cancel();
    this.end(failure);
  }
  next() {
    return new Promise((resolve, reject) => {
      this.#readers.push({ resolve, reject });
      this.#serveReaders();
    });
  }
  /** Cancels the stream. Leaving a `for await` early calls it. */
  async return() {
    this.abort();
    return { done: true, value: void 0 };
  }
  [Symbol.asyncIterator]() {
    return this;
  }
  #serveReaders() {
    while (this.#items.length > 0 || this.#isEnded) {
      const reader2 = this.#readers.shift();
      if (reader2 === void 0) {
        return;
      }
      const item = this.#items.shift();
      if (item !== void 0) {
        this.#use(item, reader2);
      } else if (this.#failure !== void 0) {
        reader2.reject(this.#failure.reason);
        this.#failure = void 0;
      } else {
        reader2.resolve({ done: true, value: void 0 });
      }
    }
  }
  #use(item, reader2) {
    try {
      reader2.resolve({ done: false, value: decodeReply(this.#route, item) });
    } catch (error) {
      reader2.reject(error);
      this.abort();
    }
    this.#usedCount += 1;
    if (this.#usedCount % CREDIT_STEP === 0 && !this.#isEnded) {
      this.#credit += CREDIT_STEP;
      this.#control.grant(CREDIT_STEP);
    }
  }
};

// protocol/runtime/connection/our-calls.ts
var OurCalls = class {
  #link;
  #open = /* @__PURE__ */ new Map();
  #lastId = 0n;
  constructor(link) {
    this.#link = link;
  }
  call(route, body, deadline) {
    const id = this.#start(Kind.Call, route, body);
    return new Promise((resolve, reject) => {
      const succeed = (response) => {
        try {
          resolve(decodeReply(route, response));
        } catch (error) {
          reject(error);
        }
      };
      this.#open.set(id, { route, deadline, succeed, fail: reject });
      deadline.start((reason) => {
        this.#cancel(id);
        reject(reason);
      });
    });
  }
  stream(route, body, deadline) {
    const id = this.#start(Kind.Open, route, body);
    const stream = new Stream(route, {
      grant: (credit) => this.#link.respond({ kind: Kind.Credit, id, number: credit }),
      cancel: () => this.#cancel(id)
    });
    this.#open.set(id, {
      route,
      deadline,
      stream,
      succeed: () => stream.end(),
      fail: (reason) => stream.end({ reason })
    });
    deadline.start((reason) => stream.abort({ reason }));
    return stream;
  }
  /** Takes an Opened, an Item or an ending, and says whether the game was awaiting it. */
  receive(frame2) {
    const call = this.#open.get(frame2.id);
    if (call === void 0) {
      return false;
    }
    const isAwaited = call.stream?.isAwaited ?? true;
    switch (frame2.kind) {
      case Kind.Opened:
        if (call.stream !== void 0) {
          call.deadline.stopTimer();
        }
        return false;
      case Kind.Item:
        if (call.stream === void 0) {
          throw new Error(`an item came for ${call.route.name}, which is no stream`);
        }
        call.deadline.stopTimer();
        call.stream.add(frame2.body);
        return isAwaited;
      case Kind.Done:
        call.succeed(frame2.body);
        break;
      case Kind.Failed:
        call.fail(decodeFailure(call.route, frame2.body));
        break;
      default:
        call.fail(readStatus(frame2));
    }
    this.#forget(frame2.id);
    return isAwaited;
  }
  end(cause) {
    for (const [id, call] of this.#open) {
      this.#forget(id);
      call.fail(new OutcomeUnknownError(cause));
    }
  }
  #start(kind, route, body) {
    const id = this.#lastId + 1n;
    this.#link.request({ kind, id, number: route.id, body });
    this.#lastId = id;
    return id;
  }
  #cancel(id) {
    if (this.#forget(id)) {
      this.#link.cancel(id);
    }
  }
  #forget(id) {
    this.#open.get(id)?.deadline.stop();
    return this.#open.delete(id);
  }
};

// protocol/runtime/connection/heartbeat.ts
var BEATS_UNTIL_DEAD = 3;
var Heartbeat = class {
  #periodMs;
  #ping;
  #giveUp;
  #lastHeard = steadyTime();
  #silentBeats = 0;
  #stopTimer;
  constructor(periodMs, ping, giveUp) {
    this.#periodMs = periodMs;
    this.#ping = ping;
    this.#giveUp = giveUp;
    this.#stopTimer = startTimer(periodMs, () => this.#beat());
  }
  heard() {
    this.#lastHeard = steadyTime();
    this.#silentBeats = 0;
  }
  stop() {
    this.#stopTimer();
  }
  #beat() {
    const earlyMs = this.#lastHeard + this.#periodMs - steadyTime();
    this.#stopTimer = startTimer(earlyMs > 0 ? earlyMs : this.#periodMs, () => this.#beat());
    if (earlyMs > 0) {
      return;
    }
    this.#silentBeats += 1;
    if (this.#silentBeats === 1) {
      this.#ping();
    } else if (this.#silentBeats === BEATS_UNTIL_DEAD) {
      this.#giveUp();
    }
  }
};

// protocol/runtime/connection/hello.ts
var FRAME_VERSION = 1;
var MAX_HANDSHAKE_BYTES = 256 << 10;
var VARINT = 0;
var FIXED64 = 1;
var DELIMITED = 2;
var FIXED32 = 5;
function writeHello(hello) {
  const { protocol: protocol2 } = hello;
  const fields = [
    numberField(1, FRAME_VERSION),
    bytesField(2, toUtf8(protocol2.packageId)),
    bytesField(3, toUtf8(protocol2.version)),
    bytesField(4, toUtf8(protocol2.hash))
  ];
  for (const [name, hash] of protocol2.moduleHashes) {
    fields.push(bytesField(5, join([bytesField(1, toUtf8(name)), bytesField(2, toUtf8(hash))])));
  }
  fields.push(bytesField(6, hello.application));
  fields.push(numberField(7, hello.maxFrameBytes));
  fields.push(bytesField(10, hello.resumeToken ?? NO_BYTES));
  fields.push(numberField(14, 1));
  return join(fields);
}
function readWelcome(body) {
  const welcome = {
    frameVersion: 0,
    version: "",
    hash: "",
    application: NO_BYTES,
    maxFrameBytes: 0,
    maxEntityCallsPerSecond: 0,
    isResumed: false
  };
  const cursor = new Cursor(body);
  while (cursor.hasMore) {
    const tag = cursor.number();
    switch (tag) {
      case tagOf(1, VARINT):
        welcome.frameVersion = cursor.number();
        break;
      case tagOf(3, DELIMITED):
        welcome.version = cursor.text();
        break;
      case tagOf(4, DELIMITED):
        welcome.hash = cursor.text();
        break;
      case tagOf(6, DELIMITED):
        welcome.application = cursor.delimited().slice();
        break;
      case tagOf(7, VARINT):
        welcome.maxFrameBytes = cursor.roughLong();
        break;
      case tagOf(9, VARINT):
        welcome.maxEntityCallsPerSecond = cursor.number();
        break;
      case tagOf(11, VARINT):
        welcome.isResumed = cursor.roughLong() !== 0;
        break;
      default:
        skipField(cursor, tag & 7);
    }
  }
  return welcome;
}
function tagOf(field, wireType) {
  return field << 3 | wireType;
}
function numberField(field, value) {
  return join([[tagOf(field, VARINT)], varint(value)]);
}
function bytesField(field, value) {
  if (value.length === 0) {
    return NO_BYTES;
  }
  return join([[tagOf(field, DELIMITED)], varint(value.length), value]);
}
function skipField(cursor, wireType) {
  switch (wireType) {
    case VARINT:
      cursor.roughLong();
      break;
    case FIXED64:
      cursor.take(8);
      break;
    case DELIMITED:
      cursor.delimited();
      break;
    case FIXED32:
      cursor.take(4);
      break;
    default:
      throw new RangeError(`the Welcome has a field of the wire type ${wireType}`);
  }
}

// protocol/runtime/connection/pacer.ts
var Pacer = class {
  #perSecond;
  #write;
  #tokens;
  #refilledAt = steadyTime();
  #first;
  #last;
  #waitingBytes = 0;
  #stopTimer;
  /** A rate of 0 is no limit. */
  constructor(perSecond, write) {
    this.#perSecond = perSecond;
    this.#write = write;
    this.#tokens = perSecond;
  }
  get waitingBytes() {
    return this.#waitingBytes;
  }
  add(bytes, isEntityCall) {
    const waiting = { bytes, isEntityCall: isEntityCall && this.#perSecond > 0 };
    if (this.#last === void 0) {
      this.#first = waiting;
    } else {
      this.#last.next = waiting;
    }
    this.#last = waiting;
    this.#waitingBytes += bytes.length;
    this.writeDue();
  }
  /** Writes what the rate allows by now. A timer does so too, but a background tab delays it. */
  writeDue() {
    while (this.#first !== void 0) {
      if (this.#first.isEntityCall && !this.#takeToken()) {
        this.#stopTimer ??= startTimer((1 - this.#tokens) / this.#perSecond * 1e3, () => {
          this.#stopTimer = void 0;
          this.writeDue();
        });
        return;
      }
      this.#write(this.#shift(this.#first));
    }
  }
  /** Writes all that waits, and returns how many milliseconds the server needs to read it. */
  flush() {
    let calls = 0;
    while (this.#first !== void 0) {
      if (this.#first.isEntityCall) {
        calls += 1;
      }
      this.#write(this.#shift(this.#first));
    }
    return calls === 0 ? 0 : calls / this.#perSecond * 1e3;
  }
  /** Drops all that waits. */
  stop() {
    this.#stopTimer?.();
    this.#first = void 0;
    this.#last = void 0;
    this.#waitingBytes = 0;
  }
  #takeToken() {
    const now = steadyTime();
    const gained = (now - this.#refilledAt) / 1e3 * this.#perSecond;
    this.#tokens = Math.min(this.#perSecond, this.#tokens + gained);
    this.#refilledAt = now;
    if (this.#tokens < 1) {
      return false;
    }
    this.#tokens -= 1;
    return true;
  }
  #shift(first) {
    this.#first = first.next;
    if (this.#first === void 0) {
      this.#last = void 0;
    }
    this.#waitingBytes -= first.bytes.length;
    return first.bytes;
  }
};

// protocol/runtime/connection/socket.ts
function socketClass(given) {
  const found = given ?? globalThis.WebSocket;
  if (found === void 0) {
    throw new TypeError(
      "there is no global WebSocket: use Node 22 or later, run Node 20 with --experimental-websocket, or pass a class such as that of `ws` as the option WebSocket"
    );
  }
  return found;
}
function checkAddress(address) {
  const trimmed = String(address).trim();
  if (!/^wss?:\/\/[^/]/i.test(trimmed)) {
    throw new TypeError(`the address "${address}" must start with ws:// or wss://, and a host`);
  }
  return trimmed;
}
function dial(Class, address, events) {
  const socket = new Class(address);
  const place = address.replace(/[?#].*/s, "");
  let failure = `cannot connect to ${place}`;
  socket.binaryType = "arraybuffer";
  socket.addEventListener("open", () => {
    failure = `the link to ${place} was lost`;
    events.opened();
  });
  socket.addEventListener("message", (event) => {
    const { data } = event;
    if (typeof data === "string") {
      events.receivedText();
    } else {
      events.received(new Uint8Array(data));
    }
  });
  for (const type of ["error", "close"]) {
    socket.addEventListener(type, (event) => {
      const { error } = event;
      events.ended(new StatusError(Code.ConnectionLost, failure, { cause: error }));
    });
  }
  return socket;
}

// protocol/runtime/connection/link.ts
var HANG_UP_MS = 2e3;
var PING_PATIENCE_MS = 4e3;
var Link = class {
  /** Resolves once the socket has been let go. */
  hungUp;
  #hello;
  #settings;
  #events;
  #socket;
  #input = new PieceQueue();
  #stage = "dialling";
  #isReading = false;
  /** Why the socket ended. The link ends once the frames before that have been read. */
  #socketEnd;
  #maxOutgoingBytes = MAX_HANDSHAKE_BYTES;
  #pacer = new Pacer(0, (bytes) => this.#write(bytes));
  #heartbeat;
  /** When the Hello or the Ping that has no answer yet was sent. */
  #askedAt;
  #stopTimer;
  #resolveHungUp;
  constructor(address, hello, settings, events) {
    this.#hello = hello;
    this.#settings = settings;
    this.#events = events;
    this.hungUp = new Promise((resolve) => {
      this.#resolveHungUp = resolve;
    });
    this.#socket = dial(socketClass(settings.WebSocket), address, {
      opened: () => this.#greet(),
      received: (bytes) => this.#receive(bytes),
      receivedText: () => {
        this.#fail(new StatusError(Code.ProtocolError, "the server sent a text message"));
      },
      ended: (cause) => this.#socketEnded(cause)
    });
    this.#stopTimer = startTimer(settings.handshakeTimeoutMs, () => {
      const text = `the server did not shake hands in ${settings.handshakeTimeoutMs} ms`;
      this.#abandon(new StatusError(Code.TimedOut, text));
    });
  }
  /** Writes a Send, a Call or an Open in its turn, or throws the status for one that cannot go. */
  request(frame2) {
    if (this.#socketEnd !== void 0) {
      throw new StatusError(Code.NotSent, this.#socketEnd.text, { cause: this.#socketEnd });
    }
    const bytes = this.#encode(frame2);
    const queuedBytes = this.#pacer.waitingBytes + this.#socket.bufferedAmount;
    if (queuedBytes > this.#settings.maxQueuedBytes) {
      throw new StatusError(Code.Busy, `${queuedBytes} bytes already wait to be written`);
    }
    this.#pacer.add(bytes, frame2.kind === Kind.Send && frame2.number === ENTITY_ROUTE);
  }
  /** Writes a Cancel, which must not overtake its request. */
  cancel(id) {
    if (this.#stage === "open") {
      this.#pacer.add(this.#encode({ kind: Kind.Cancel, id }), false);
    }
  }
  /** Writes a frame that need not wait for requests. It throws if the frame is too large. */
  respond(frame2) {
    if (this.#stage !== "open") {
      return;
    }
    if (this.#socket.bufferedAmount > 8 * this.#settings.maxQueuedBytes) {
      this.#abandon(new StatusError(Code.SlowReader, "the server has stopped reading"));
      return;
    }
    this.#write(this.#encode(frame2));
  }
  /** Measures the round trip, unless a recent Ping is still doing so. */
  ping() {
    if (this.#askedAt === void 0 || steadyTime() - this.#askedAt >= PING_PATIENCE_MS) {
      this.#sendPing();
    }
  }
  /** Writes all that waits and then a Close, and gives the server the time to read them. */
  close(cause) {
    if (this.#stage === "ended") {
      return;
    }
    if (this.#stage === "dialling" || this.#socketEnd !== void 0) {
      this.#abandon(cause);
      return;
    }
    const readingMs = this.#pacer.flush();
    this.#write(writeFrame({ kind: Kind.Close, ...writeStatus(cause) }).bytes);
    this.#stopTimer();
    this.#stopTimer = startTimer(HANG_UP_MS + readingMs, () => this.#hangUp(true));
    this.#end(cause);
  }
  /** Closes because of the server's fault. What waits is dropped, as it may build on that. */
  #fail(cause) {
    this.#pacer.stop();
    this.close(cause);
  }
  /** Ends a link whose server does not react, and so will not hang up. */
  #abandon(cause) {
    if (this.#stage === "open") {
      this.#write(writeFrame({ kind: Kind.Close, ...writeStatus(cause) }).bytes);
    }
    this.#hangUp(true);
    this.#end(cause);
  }
  #end(cause) {
    if (this.#stage === "ended") {
      return;
    }
    this.#stage = "ended";
    this.#pacer.stop();
    this.#heartbeat?.stop();
    this.#events.ended(cause);
  }
  #hangUp(isAbrupt) {
    const resolve = this.#resolveHungUp;
    if (resolve === void 0) {
      return;
    }
    this.#resolveHungUp = void 0;
    this.#stopTimer();
    if (isAbrupt && this.#socket.terminate !== void 0) {
      this.#socket.terminate();
    } else {
      this.#socket.close();
    }
    resolve();
  }
  #socketEnded(cause) {
    if (this.#resolveHungUp === void 0) {
      return;
    }
    this.#socketEnd = cause;
    this.#hangUp(false);
    void this.#read();
  }
  #greet() {
    if (this.#stage !== "dialling") {
      return;
    }
    const { bytes, length } = writeFrame({ kind: Kind.Hello, body: writeHello(this.#hello) });
    if (length > MAX_HANDSHAKE_BYTES) {
      const text = `the Hello has ${length} bytes, and may have ${MAX_HANDSHAKE_BYTES}`;
      this.#abandon(new StatusError(Code.TooLarge, text));
      return;
    }
    this.#stage = "greeting";
    this.#askedAt = steadyTime();
    this.#write(bytes);
  }
  #receive(bytes) {
    if (this.#stage === "ended") {
      return;
    }
    this.#heartbeat?.heard();
    this.#pacer.writeDue();
    this.#input.add(bytes);
    void this.#read();
  }
  /** Hands on each whole frame. Only one such loop runs, which is what keeps their order. */
  async #read() {
    if (this.#isReading) {
      return;
    }
    this.#isReading = true;
    try {
      for (let bytes = this.#nextFrame(); bytes !== void 0; bytes = this.#nextFrame()) {
        const frame2 = readFrame(bytes);
        const pause = frame2 === void 0 ? void 0 : this.#handle(frame2);
        if (pause !== void 0) {
          await pause;
        }
      }
    } catch (error) {
      this.#fail(faultOf(error));
    }
    this.#isReading = false;
    if (this.#socketEnd !== void 0) {
      this.#end(this.#socketEnd);
    }
  }
  #nextFrame() {
    if (this.#stage === "ended") {
      return void 0;
    }
    const isOpen = this.#stage === "open";
    return this.#input.take(isOpen ? this.#settings.maxFrameBytes : MAX_HANDSHAKE_BYTES);
  }
  #handle(frame2) {
    if (frame2.kind === Kind.Close) {
      this.#hangUp(false);
      this.#end(readStatus(frame2));
      return void 0;
    }
    if (this.#stage !== "open") {
      return this.#open(frame2);
    }
    switch (frame2.kind) {
      case Kind.Ping:
        this.respond({ kind: Kind.Pong });
        return void 0;
      case Kind.Pong:
        this.#measureRoundTrip();
        return void 0;
      case Kind.Hello:
      case Kind.Welcome:
      case Kind.Descriptor:
      case Kind.Challenge:
      case Kind.Proof:
        throw new Error("a frame of the handshake came after its end");
      default:
        return this.#events.received(frame2);
    }
  }
  #open(frame2) {
    if (frame2.kind !== Kind.Welcome) {
      throw new Error(`a frame of the kind ${frame2.kind} came before the Welcome`);
    }
    const welcome = readWelcome(frame2.body);
    if (welcome.frameVersion !== FRAME_VERSION) {
      const text = `the server speaks version ${welcome.frameVersion} of the frames`;
      throw new StatusError(Code.UnsupportedVersion, `${text}, and not ${FRAME_VERSION}`);
    }
    if (this.#hello.resumeToken !== void 0 && !welcome.isResumed) {
      throw new StatusError(Code.SessionEnded, "the server does not resume sessions");
    }
    this.#stage = "open";
    this.#stopTimer();
    this.#maxOutgoingBytes = welcome.maxFrameBytes || Number.POSITIVE_INFINITY;
    this.#pacer = new Pacer(welcome.maxEntityCallsPerSecond, (bytes) => this.#write(bytes));
    this.#heartbeat = new Heartbeat(
      this.#settings.heartbeatMs,
      () => this.#sendPing(),
      () => this.#abandon(new StatusError(Code.TimedOut, "the server has fallen silent"))
    );
    this.#events.welcomed(welcome);
    this.#measureRoundTrip();
    return afterAwaiters();
  }
  #sendPing() {
    this.#askedAt = steadyTime();
    this.respond({ kind: Kind.Ping });
  }
  #measureRoundTrip() {
    if (this.#askedAt !== void 0 && this.#stage === "open") {
      this.#events.measuredRoundTrip(steadyTime() - this.#askedAt);
      this.#askedAt = void 0;
    }
  }
  #encode(frame2) {
    const { bytes, length } = writeFrame(frame2);
    if (length > this.#maxOutgoingBytes) {
      const text = `a frame of ${length} bytes is over the server's limit`;
      throw new StatusError(Code.TooLarge, `${text} of ${this.#maxOutgoingBytes}`);
    }
    return bytes;
  }
  #write(bytes) {
    if (this.#resolveHungUp !== void 0) {
      this.#socket.send(bytes);
    }
  }
};
function faultOf(error) {
  if (error instanceof StatusError) {
    return error;
  }
  if (error instanceof TooLargeError) {
    return statusFrom(Code.TooLarge, "the server's frame is too large", error);
  }
  return statusFrom(Code.ProtocolError, "the server's frame is malformed", error);
}

// protocol/runtime/connection/reconnect.ts
var FIRST_DELAY_MS = 100;
var MAX_DELAY_MS2 = 5e3;
var STEADY_MS = 5e3;
function isTransient(cause) {
  switch (cause.code) {
    case Code.ConnectionLost:
    case Code.TimedOut:
    case Code.Busy:
    case Code.ShuttingDown:
      return true;
    default:
      return false;
  }
}
var Backoff = class {
  #limitMs;
  #attempt = 0;
  #connectedAt;
  #giveUpAt = 0;
  constructor(limitMs) {
    this.#limitMs = limitMs;
  }
  connected() {
    this.#connectedAt = steadyTime();
  }
  /** The next attempt, after a link has ended. There is none once the limit has passed. */
  next() {
    const now = steadyTime();
    if (this.#connectedAt !== void 0) {
      if (now - this.#connectedAt >= STEADY_MS) {
        this.#attempt = 0;
      }
      this.#connectedAt = void 0;
      this.#giveUpAt = now + this.#limitMs;
    }
    if (now >= this.#giveUpAt) {
      return void 0;
    }
    this.#attempt += 1;
    const longestMs = Math.min(FIRST_DELAY_MS * 2 ** this.#attempt, MAX_DELAY_MS2);
    const delayMs = longestMs * (1 + Math.random()) / 2;
    return { attempt: this.#attempt, delayMs: Math.min(delayMs, this.#giveUpAt - now) };
  }
};

// protocol/runtime/connection/session.ts
var Session = class {
  #protocol;
  #addresses;
  #settings;
  #events;
  #listeners;
  /** The states that the listeners have yet to hear of. A listener may itself cause the next. */
  #untold = [];
  #isTelling = false;
  #state = {
    kind: "closed",
    cause: new StatusError(Code.NotSent, "the client has not connected yet")
  };
  #token;
  #link;
  #dialCount = 0;
  #connecting;
  #backoff;
  #stopTimer;
  constructor(protocol2, addresses, settings, events) {
    if (addresses.length === 0) {
      throw new TypeError("a client needs at least one address");
    }
    this.#protocol = protocol2;
    this.#addresses = addresses.map(checkAddress);
    this.#settings = settings;
    this.#events = events;
    this.#listeners = new Listeners(settings.report);
    this.#backoff = new Backoff(settings.reconnectForMs);
  }
  get state() {
    return this.#state;
  }
  get token() {
    return this.#token;
  }
  onState(listener) {
    return this.#listeners.add(listener);
  }
  connect(token) {
    return new Promise((resolve, reject) => {
      if (this.#state.kind !== "closed") {
        throw new Error(`the client is already ${this.#state.kind}`);
      }
      if (token !== void 0 && !(token instanceof Uint8Array)) {
        throw new TypeError("a resume token must be a Uint8Array");
      }
      socketClass(this.#settings.WebSocket);
      this.#token = token?.length ? new Uint8Array(token) : void 0;
      this.#backoff = new Backoff(this.#settings.reconnectForMs);
      this.#connecting = { untriedCount: this.#addresses.length - 1, resolve, reject };
      this.#enter({ kind: "connecting" });
      this.#dial();
      this.#tellStates();
    });
  }
  async close(text) {
    const link = this.#link;
    const cause = new StatusError(Code.Closed, text);
    link?.close(cause);
    if (this.#state.kind === "reconnecting") {
      this.#finish(cause);
      this.#tellStates();
    }
    await link?.hungUp;
  }
  #dial() {
    const address = this.#addresses[this.#dialCount % this.#addresses.length];
    this.#dialCount += 1;
    const hello = {
      protocol: this.#protocol,
      application: this.#settings.application,
      maxFrameBytes: this.#settings.maxFrameBytes,
      resumeToken: this.#token
    };
    try {
      const link = new Link(address, hello, this.#settings, {
        welcomed: (welcome) => this.#welcomed(link, welcome),
        received: (frame2) => this.#received(frame2),
        measuredRoundTrip: (milliseconds) => this.#events.measuredRoundTrip(milliseconds),
        ended: (cause) => this.#ended(cause)
      });
      this.#link = link;
    } catch (cause) {
      this.#ended(statusFrom(Code.ConnectionLost, "the WebSocket cannot be made", cause));
    }
  }
  #welcomed(link, welcome) {
    this.#backoff.connected();
    this.#connecting?.resolve();
    this.#connecting = void 0;
    this.#enter({ kind: "connected", welcome });
    this.#events.opened(link);
    this.#tellStates();
  }
  #received(frame2) {
    if (frame2.kind !== Kind.Token) {
      return this.#events.received(frame2);
    }
    if (frame2.body.length > 0) {
      this.#token = frame2.body.slice();
    }
    return void 0;
  }
  #ended(cause) {
    const wasConnected = this.#state.kind === "connected";
    if (!isTransient(cause) || !this.#tryAgain(cause)) {
      this.#finish(cause);
    }
    if (wasConnected) {
      this.#events.ended(cause);
    }
    this.#tellStates();
  }
  /** Starts or plans the next attempt, and says whether there is one. */
  #tryAgain(cause) {
    if (this.#connecting !== void 0) {
      if (this.#connecting.untriedCount === 0) {
        return false;
      }
      this.#connecting.untriedCount -= 1;
      this.#dial();
      return true;
    }
    const mayResume = this.#settings.reconnect && this.#token !== void 0;
    const next = mayResume ? this.#backoff.next() : void 0;
    if (next === void 0) {
      return false;
    }
    this.#enter({ kind: "reconnecting", attempt: next.attempt, cause });
    this.#stopTimer = startTimer(next.delayMs, () => this.#dial());
    return true;
  }
  #finish(cause) {
    this.#stopTimer?.();
    if (cause.code === Code.Replaced || cause.code === Code.SessionEnded) {
      this.#token = void 0;
    }
    this.#connecting?.reject(cause);
    this.#connecting = void 0;
    this.#enter({ kind: "closed", cause });
  }
  #enter(state) {
    this.#state = state;
    this.#untold.push(state);
  }
  #tellStates() {
    if (this.#isTelling) {
      return;
    }
    this.#isTelling = true;
    for (let state = this.#untold.shift(); state !== void 0; state = this.#untold.shift()) {
      this.#listeners.tell(state);
    }
    this.#isTelling = false;
  }
};

// protocol/runtime/connection/their-calls.ts
var TheirCalls = class {
  #link;
  #handlers;
  #settings;
  #open = /* @__PURE__ */ new Map();
  /** The handlers that have not returned, which a cancelled one may be slow to do. */
  #runningCount = 0;
  #lastId = 0n;
  constructor(link, handlers, settings) {
    this.#link = link;
    this.#handlers = handlers;
    this.#settings = settings;
  }
  /** Takes a Call or an Open. */
  start(frame2) {
    const { id } = frame2;
    if (id <= this.#lastId) {
      throw new Error(`the id of a call is ${id}, after ${this.#lastId}`);
    }
    this.#lastId = id;
    const handler = this.#handlers.get(frame2.number);
    const kind = frame2.kind === Kind.Call ? "call" : "stream";
    if (handler?.route.kind !== kind) {
      const text = `the client handles no ${kind} on the route ${frame2.number}`;
      this.#refuse(id, new StatusError(Code.Unimplemented, text));
      return;
    }
    if (this.#runningCount >= this.#settings.maxCallsInFlight) {
      this.#refuse(id, new StatusError(Code.Busy, "the client has too many calls in flight"));
      return;
    }
    let request;
    try {
      request = handler.route.request.decode(frame2.body);
    } catch (cause) {
      this.#refuse(id, statusFrom(Code.InvalidRequest, "the request is invalid", cause));
      return;
    }
    const call = { id, aborter: new platform.AbortController(), credit: INITIAL_CREDIT };
    this.#open.set(id, call);
    this.#run(call, handler, request).catch(this.#settings.report);
  }
  grant(id, credit) {
    const call = this.#open.get(id);
    if (call !== void 0) {
      call.credit += credit;
      call.wake?.();
    }
  }
  cancel(id, cause) {
    const call = this.#open.get(id);
    this.#open.delete(id);
    call?.aborter.abort(cause);
    call?.wake?.();
  }
  end(cause) {
    for (const id of this.#open.keys()) {
      this.cancel(id, cause);
    }
  }
  async #run(call, { route, run }, request) {
    const context = {
      signal: call.aborter.signal,
      error: (value) => {
        if (route.error === void 0) {
          throw new TypeError(`${route.name} declares no error`);
        }
        return declaredError(route.error, value);
      }
    };
    this.#runningCount += 1;
    try {
      if (route.kind === "stream") {
        this.#answer(call, { kind: Kind.Opened });
        await this.#sendItems(call, route, await run(request, context));
        this.#answer(call, { kind: Kind.Done });
      } else {
        const response = await run(request, context);
        this.#answer(call, { kind: Kind.Done, body: encodeReply(route, response) });
      }
    } catch (error) {
      this.#fail(call, route, error);
    } finally {
      this.#runningCount -= 1;
      this.#open.delete(call.id);
    }
  }
  async #sendItems(call, route, items) {
    let sentCount = 0;
    for await (const item of items) {
      while (call.credit === 0 && this.#open.has(call.id)) {
        await new Promise((resolve) => {
          call.wake = resolve;
        });
      }
      if (!this.#open.has(call.id)) {
        return;
      }
      call.credit -= 1;
      this.#answer(call, { kind: Kind.Item, body: encodeReply(route, item) });
      sentCount += 1;
      if (sentCount % INITIAL_CREDIT === 0) {
        await afterAwaiters();
      }
    }
  }
  #fail(call, route, error) {
    const { signal } = call.aborter;
    if (signal.aborted && error === signal.reason) {
      return;
    }
    try {
      if (error instanceof DeclaredError && error.type === route.error?.codec.fullName) {
        this.#answer(call, { kind: Kind.Failed, body: route.error.codec.encode(error.value) });
        return;
      }
      if (error instanceof StatusError && error.code >= FIRST_APPLICATION_CODE) {
        this.#answer(call, { kind: Kind.Status, ...writeStatus(error) });
        return;
      }
      this.#settings.report(error);
    } catch (unsendable) {
      this.#settings.report(unsendable);
    }
    const status = new StatusError(Code.Internal, `the handler of ${route.name} failed`);
    this.#answer(call, { kind: Kind.Status, ...writeStatus(status) });
  }
  #answer(call, frame2) {
    if (this.#open.has(call.id)) {
      this.#link.respond({ ...frame2, id: call.id });
    }
  }
  #refuse(id, status) {
    this.#link.respond({ kind: Kind.Status, id, ...writeStatus(status) });
  }
};
function encodeReply(route, fields) {
  if (route.reply === void 0) {
    throw new TypeError(`${route.name} has no reply`);
  }
  return encodeFields(route.reply, fields);
}

// protocol/runtime/connection/client.ts
var RefusedSendError = class extends StatusError {
  name = "RefusedSendError";
  /** The id of the send's route. The server does not say which send of that route it was. */
  route;
  constructor(route, routeName, status) {
    super(status.code, status.text);
    this.message = `the server refused ${routeName}: ${status.message}`;
    this.route = route;
  }
};
var BaseClient = class {
  #routes = /* @__PURE__ */ new Map();
  #settings;
  #session;
  #pushListeners = /* @__PURE__ */ new Map();
  #refusalListeners;
  #handlers = /* @__PURE__ */ new Map();
  #entities;
  #connection;
  constructor(protocol2, address, options) {
    for (const route of protocol2.routes) {
      this.#routes.set(route.id, route);
    }
    this.#settings = settingsFrom(options);
    this.#refusalListeners = new Listeners(this.#settings.report);
    this.#session = new Session(protocol2, [address].flat(), this.#settings, {
      opened: (link) => this.#opened(link),
      received: (frame2) => this.#received(frame2),
      measuredRoundTrip: (milliseconds) => this.#entities?.measuredRoundTrip(milliseconds),
      ended: (cause) => this.#ended(cause)
    });
  }
  /** Whether the client is connecting, connected, reconnecting or closed, and why. */
  get state() {
    return this.#session.state;
  }
  /** The server's latest resume token. Whoever has it can take the session, so never log it. */
  get resumeToken() {
    return this.#session.token?.slice();
  }
  /**
   * Tries each address once, until one shakes hands. It rejects with a {@link StatusError}.
   *
   * A closed client may connect again, and keeps its listeners. That starts a new session, unless
   * the `resumeToken` of an earlier one is given.
   */
  connect(options = {}) {
    return this.#session.connect(options.resumeToken);
  }
  /** Sends all that waits, and closes. It resolves once the socket has been let go. */
  close(text = "the client has closed") {
    return this.#session.close(text);
  }
  /** Calls `listener` with each new {@link state}. */
  onState(listener) {
    return this.#session.onState(listener);
  }
  /** Sends a request that has no answer. It throws a {@link StatusError} if it cannot. */
  send(route, request) {
    const found = this.#route(route, "client", "send");
    const body = encodeFields(found.request, request);
    this.#connected(found.name).link.request({ kind: Kind.Send, number: found.id, body });
  }
  /** Makes a call. It rejects with a `DeclaredError`, a {@link StatusError} or the signal's reason. */
  call(route, request, options = {}) {
    try {
      const found = this.#route(route, "client", "call");
      const body = encodeFields(found.request, request);
      const deadline = this.#deadline(found, options);
      const response = this.#connected(found.name).ourCalls.call(found, body, deadline);
      return response;
    } catch (error) {
      return Promise.reject(error);
    }
  }
  /**
   * Opens a stream at once, for a `for await`. Leaving the loop cancels it.
   *
   * It throws if the stream cannot be opened. Later the loop throws what a {@link call} rejects with.
   */
  stream(route, request, options = {}) {
    const found = this.#route(route, "client", "stream");
    const body = encodeFields(found.request, request);
    const deadline = this.#deadline(found, options);
    const items = this.#connected(found.name).ourCalls.stream(found, body, deadline);
    return items;
  }
  /** Calls `listener` with each of the server's sends on `route`. */
  onPush(route, listener) {
    const { id } = this.#route(route, "server", "send");
    const listeners = this.#pushListeners.get(id) ?? new Listeners(this.#settings.report);
    this.#pushListeners.set(id, listeners);
    return listeners.add(listener);
  }
  /** Calls `listener` for each send that the server refuses. With none, those go to `onError`. */
  onRefused(listener) {
    return this.#refusalListeners.add(listener);
  }
  /** Answers the server's calls on `route`, in place of any earlier handler. */
  handleCall(route, handler) {
    return this.#handle(this.#route(route, "server", "call"), handler);
  }
  /** Answers the server's streams on `route` with a generator, in place of any earlier handler. */
  handleStream(route, handler) {
    return this.#handle(this.#route(route, "server", "stream"), handler);
  }
  /** Plugs in the replicas. Only the constructor of `Replicas` calls it. */
  attachEntities(receiver) {
    if (this.#entities !== void 0) {
      throw new Error("this client already has its Replicas");
    }
    if (this.state.kind === "connected") {
      throw new Error("make the Replicas before the client connects, or they would miss updates");
    }
    this.#entities = receiver;
    return {
      settings: this.#settings,
      send: (name, body) => {
        this.#connected(name).link.request({ kind: Kind.Send, number: ENTITY_ROUTE, body });
      },
      ping: () => this.#connection?.link.ping()
    };
  }
  #route(id, starter, kind) {
    const route = this.#routes.get(id);
    if (route === void 0) {
      throw new TypeError(`${String(id)} is not the id of a route: pass a member of \`routes\``);
    }
    if (route.kind !== kind || route.from !== starter && route.from !== "both") {
      throw new TypeError(`${route.name} is not a ${kind} that the ${starter} starts`);
    }
    return route;
  }
  #deadline(route, options) {
    return new Deadline(route.name, options, route.timeoutMs ?? this.#settings.callTimeoutMs);
  }
  #connected(requestName) {
    if (this.#connection === void 0) {
      const { state } = this;
      const text = `${requestName} was not sent, as the client is ${state.kind}`;
      throw new StatusError(Code.NotSent, text, "cause" in state ? { cause: state.cause } : {});
    }
    return this.#connection;
  }
  #handle(route, run) {
    const handler = { route, run };
    this.#handlers.set(route.id, handler);
    return () => {
      if (this.#handlers.get(route.id) === handler) {
        this.#handlers.delete(route.id);
      }
    };
  }
  #opened(link) {
    const ourCalls = new OurCalls(link);
    const theirCalls = new TheirCalls(link, this.#handlers, this.#settings);
    this.#connection = { link, ourCalls, theirCalls };
  }
  #ended(cause) {
    const connection = this.#connection;
    this.#connection = void 0;
    connection?.ourCalls.end(cause);
    connection?.theirCalls.end(cause);
    this.#entities?.ended(cause);
  }
  #received(frame2) {
    const connection = this.#connection;
    switch (frame2.kind) {
      case Kind.Send:
        if (frame2.number === ENTITY_ROUTE) {
          return this.#entities?.receive(frame2.body);
        }
        this.#tellPush(frame2);
        return void 0;
      case Kind.Refused:
        this.#tellRefusal(frame2);
        return void 0;
      case Kind.Call:
      case Kind.Open:
        connection?.theirCalls.start(frame2);
        return void 0;
      case Kind.Credit:
        connection?.theirCalls.grant(frame2.id, frame2.number);
        return void 0;
      case Kind.Cancel:
        connection?.theirCalls.cancel(frame2.id, new StatusError(Code.Cancelled, "by the server"));
        return void 0;
      default:
        return connection?.ourCalls.receive(frame2) ? afterAwaiters() : void 0;
    }
  }
  #tellPush(frame2) {
    const route = this.#routes.get(frame2.number);
    const listeners = this.#pushListeners.get(frame2.number);
    if (route === void 0 || listeners === void 0) {
      return;
    }
    try {
      listeners.tell(route.request.decode(frame2.body));
    } catch (cause) {
      const what = `a push on ${route.name} is invalid`;
      this.#settings.report(statusFrom(Code.InvalidRequest, what, cause));
    }
  }
  #tellRefusal(frame2) {
    const id = Number(frame2.id);
    const name = this.#routes.get(id)?.name ?? `a send on the route ${id}`;
    const refusal = new RefusedSendError(id, name, readStatus(frame2));
    if (this.#refusalListeners.isEmpty) {
      this.#settings.report(refusal);
    }
    this.#refusalListeners.tell(refusal);
  }
};

// protocol/client.ts
var routes = {
  loginEnter: 257,
  /** Sets where the player's avatar walks to. */
  avatarMove: 513,
  chatSay: 769,
  chatHeard: 770,
  bagOpen: 1025,
  /** Opens chests, and yields each find as it goes into the bag. */
  bagLoot: 1026,
  /** The avatars with the most gold, online or not. */
  leaderboardRichest: 1281
};
var protocol = {
  packageId: "game",
  version: "1.1.0",
  hash: "ff04f9301f7257e2ab4a214a328d1c5ecaf4513dcd8b7ceb7b495b104855d8aa",
  moduleHashes: [
    ["chat", "e50b056bd24269edd44e5bbd8544d8ad12be50ed0e85c8a88940340431561b0a"],
    ["common", "255d5a9851251a64d2ba3d4fa4c932067128b1eb25869c9482e2e2de7bcb0d4d"],
    ["entities", "1f427dbc62c4a5c47d120085ad32b86befe81c99f47d212aea111ee20c82c5be"],
    ["inventory", "821dcf8a7d332902a360e6b84af0cdc10fe1a4bc07a1a5c03719e64797585868"],
    ["leaderboard", "ca03b4b258c4f18511cce21606bd602c6e6a8535b1a29f0e195b338350f0260d"],
    ["login", "e46193be8c7b8caab385a765d7c08fab2a75a9a4c611b909dbba7a9a478ff0d9"],
    ["movement", "53ada0faab263d683b87e0820cdc55a409f39619bbfc2d7eb5f1044716eaf1e3"],
    ["trade", "c1ccb96bcc0e9efa2aa82a7091712c2caed011dfb85c0b5ed745e96a4ea62f6f"],
    ["world", "e418ba3eed7a1dc5ae9fdbdf36da73fdcc22dfe82fe62d80140e58b43299c34b"]
  ],
  routes: [
    {
      id: 257,
      name: "Login.enter",
      kind: "call",
      from: "client",
      request: LoginRequest,
      reply: LoginReply,
      error: { codec: LoginError, items: { "1": "WrongPassword", "2": "AlreadyLoggedIn" } },
      timeoutMs: 2e4
    },
    {
      id: 513,
      name: "Avatar.move",
      kind: "send",
      from: "client",
      request: MoveRequest
    },
    {
      id: 769,
      name: "Chat.say",
      kind: "send",
      from: "client",
      request: Say
    },
    {
      id: 770,
      name: "Chat.heard",
      kind: "send",
      from: "server",
      request: Heard
    },
    {
      id: 1025,
      name: "Bag.open",
      kind: "call",
      from: "client",
      request: OpenBag,
      reply: Bag
    },
    {
      id: 1026,
      name: "Bag.loot",
      kind: "stream",
      from: "client",
      request: Loot,
      reply: Item
    },
    {
      id: 1281,
      name: "Leaderboard.richest",
      kind: "call",
      from: "client",
      request: Top,
      reply: Leaderboard
    }
  ]
};
var Client = class extends BaseClient {
  /** `address` is such as `ws://127.0.0.1:7777`, or a list of them. Nothing is dialled until `connect`. */
  constructor(address, options = {}) {
    super(protocol, address, options);
  }
};
function isDeclared(error, type) {
  return error instanceof DeclaredError && error.type === type;
}

// protocol/runtime/entities/refusal.ts
var RefusalReason = {
  /** The client has no such entity in view. */
  NotInView: 1,
  /** This client may not call that method. */
  NotAllowed: 2,
  /** The arguments do not fit their types, their rules or the server's limits. */
  Invalid: 3,
  /** The client's earlier calls took more than its share of the server. */
  Busy: 4,
  /** The part that was called does not live, or has no behaviour. */
  Unhandled: 5,
  /** The method ran and failed, and the server undid its turn. */
  Failed: 6,
  /** The method was called more often than its `perSecond` allows. */
  TooOften: 7
};
function meaningOf(reason) {
  switch (reason) {
    case RefusalReason.NotInView:
      return [Code.InvalidRequest, "it is not in view"];
    case RefusalReason.NotAllowed:
      return [Code.InvalidRequest, "this client may not call that"];
    case RefusalReason.Invalid:
      return [Code.InvalidRequest, "the arguments are invalid"];
    case RefusalReason.Busy:
      return [Code.Busy, "the client has taken more than its share"];
    case RefusalReason.Unhandled:
      return [Code.Unimplemented, "nothing handles it"];
    case RefusalReason.Failed:
      return [Code.Internal, "it failed"];
    case RefusalReason.TooOften:
      return [Code.Busy, "it was called too often"];
  }
}
var RefusedCallError = class extends StatusError {
  name = "RefusedCallError";
  /** The id of the entity that was called. */
  entityId;
  /** The method, such as `cell.say`, if the client still has the entity. */
  method;
  /** Why the server refused. */
  reason;
  constructor(entityId, method, reasonByte) {
    const known = Object.values(RefusalReason).find((reason2) => reason2 === reasonByte);
    const reason = known ?? RefusalReason.Failed;
    const [code, words] = meaningOf(reason);
    super(code, `the server refused ${method ?? "a call"} on entity ${entityId}: ${words}`);
    this.entityId = entityId;
    this.method = method;
    this.reason = reason;
  }
};

// protocol/runtime/entities/calls.ts
var RESPONSE = 0;
var DECLARED_ERROR = 255;
var MAX_TOKEN = 4294967295;
var EntityCalls = class {
  #port;
  #asks = /* @__PURE__ */ new Map();
  #lastToken = 0;
  constructor(port) {
    this.#port = port;
  }
  call(callee, path, method, fields) {
    this.#port.send(path, encodeCall(callee, path, method, fields));
  }
  ask(callee, path, method, fields, options = {}) {
    return new Promise((resolve, reject) => {
      const call = encodeCall(callee, path, method, fields);
      const deadline = new Deadline(path, options, this.#port.settings.callTimeoutMs);
      const token = this.#lastToken % MAX_TOKEN + 1;
      this.#port.send(path, join([[0], varint(token), call]));
      this.#lastToken = token;
      const answers = { name: path, reply: method.reply, error: method.error };
      this.#asks.set(token, { entityId: callee.id, answers, deadline, resolve, reject });
      deadline.start((reason) => this.#take(token)?.reject(reason));
    });
  }
  /** Takes an Answer, and says whether an ask was waiting for it. */
  answer(token, outcome, message) {
    const ask = this.#take(token);
    if (ask === void 0) {
      return false;
    }
    if (outcome === DECLARED_ERROR) {
      ask.reject(decodeFailure(ask.answers, message));
    } else if (outcome !== RESPONSE) {
      ask.reject(new RefusedCallError(ask.entityId, ask.answers.name, outcome));
    } else {
      try {
        ask.resolve(decodeReply(ask.answers, message));
      } catch (error) {
        ask.reject(error);
      }
    }
    return true;
  }
  /** Fails an ask that will get no answer, and says whether there was one. */
  abandon(token, cause) {
    const ask = this.#take(token);
    ask?.reject(new OutcomeUnknownError(cause));
    return ask !== void 0;
  }
  end(cause) {
    for (const token of this.#asks.keys()) {
      this.abandon(token, cause);
    }
    this.#lastToken = 0;
  }
  #take(token) {
    const ask = this.#asks.get(token);
    this.#asks.delete(token);
    ask?.deadline.stop();
    return ask;
  }
};
function encodeCall(callee, path, method, fields) {
  if (callee.hasLeft) {
    throw new StatusError(Code.NotSent, `${path} was not sent, as entity ${callee.id} has left`);
  }
  const number = callee.numbering.exposedNumbers.get(path);
  if (number === void 0) {
    const text = `the server's ${callee.numbering.type.name} has no method ${path}`;
    throw new StatusError(Code.Unimplemented, text);
  }
  return join([varint(callee.id), varint(number), encodeFields(method.request, fields)]);
}

// protocol/runtime/entities/clock.ts
var ROUND_TRIPS_KEPT = 5;
var WINDOW_MS = 2e3;
var JUMP_MS = 250;
var MAX_DRIFT = 0.1;
var PING_PERIOD_MS = 5e3;
var ServerClock = class {
  /** How far the interpolated poses are behind the packets. */
  delay;
  #now;
  #stamp;
  #roundTrips = [];
  #local = 0;
  /** Turns the local time into the time that a packet would have if it arrived now. */
  #offset = 0;
  /** The offset of the least delayed packet in this window, and in the one before. */
  #highest = 0;
  #earlier = 0;
  #windowStart = 0;
  #pingedAt = 0;
  constructor(now, delay) {
    this.#now = now;
    this.delay = delay;
  }
  get stamp() {
    return this.#stamp;
  }
  get packetTick() {
    return this.#stamp?.tick;
  }
  get packetTime() {
    return this.#stamp?.time;
  }
  get roundTrip() {
    const sorted = [...this.#roundTrips].sort((a, b) => a - b);
    return sorted[sorted.length - 1 >> 1];
  }
  get serverTime() {
    if (this.#stamp === void 0) {
      return void 0;
    }
    return Math.max(0, this.#advance() + this.#offset + (this.roundTrip ?? 0) / 2);
  }
  /** The time whose poses are drawn now. */
  get shownTime() {
    return this.#advance() + this.#offset - this.delay;
  }
  addRoundTrip(milliseconds) {
    this.#roundTrips = [...this.#roundTrips, milliseconds].slice(-ROUND_TRIPS_KEPT);
  }
  /** Takes a Time record, and says whether the round trip should be measured again. */
  addStamp(ticks, milliseconds) {
    const local = this.#advance();
    const previous = this.#stamp;
    const time = (previous?.time ?? 0) + milliseconds;
    const timeBefore = time - milliseconds / Math.max(ticks, 1);
    this.#stamp = { tick: (previous?.tick ?? 0) + ticks, time, timeBefore };
    const sample = time - local;
    if (previous === void 0) {
      this.#offset = sample;
      this.#highest = sample;
      this.#earlier = sample;
      this.#windowStart = local;
      this.#pingedAt = time;
    } else if (local - this.#windowStart >= WINDOW_MS) {
      this.#earlier = this.#highest;
      this.#highest = sample;
      this.#windowStart = local;
    } else {
      this.#highest = Math.max(this.#highest, sample);
    }
    if (Math.abs(this.#error()) > JUMP_MS) {
      this.#offset += this.#error();
    }
    const isPingDue = time - this.#pingedAt >= PING_PERIOD_MS;
    if (isPingDue) {
      this.#pingedAt = time;
    }
    return isPingDue;
  }
  /** Forgets the server, as each connection counts its time from 0. */
  reset() {
    this.#stamp = void 0;
    this.#roundTrips = [];
  }
  #error() {
    return Math.max(this.#highest, this.#earlier) - this.#offset;
  }
  /** Corrects the offset for the time that has passed, and returns the local time. */
  #advance() {
    const local = Math.max(this.#local, this.#now());
    const limit = (local - this.#local) * MAX_DRIFT;
    this.#offset += Math.max(-limit, Math.min(limit, this.#error()));
    this.#local = local;
    return local;
  }
};

// protocol/runtime/entities/batch.ts
var CODES_A_BYTE = 4;
var NO_UPDATE = 0;
var NEW_OCCUPANT = 0;
var NUMBER_KEY = 8;
var Seats = class {
  #occupants = /* @__PURE__ */ new Map();
  /** Calls `update` for each entity in the batch, to read what its flags announce. */
  readBatch(firstSeat, batch, update) {
    const usualFlags = batch.take(2);
    const codes = batch.delimited();
    for (let place = 0; place < codes.length * CODES_A_BYTE; place++) {
      const seat = firstSeat + place;
      const byte = codes[Math.floor(place / CODES_A_BYTE)] ?? 0;
      const code = byte >> 2 * (place % CODES_A_BYTE) & 3;
      if (code === NO_UPDATE) {
        continue;
      }
      const flags = usualFlags[code - 1] ?? this.#readFlags(seat, batch);
      const id = this.#occupants.get(seat);
      if (id === void 0) {
        throw new RangeError(`no entity has seat ${seat}`);
      }
      update(id, flags);
    }
  }
  #readFlags(seat, batch) {
    const flags = batch.byte();
    if (flags !== NEW_OCCUPANT) {
      return flags;
    }
    this.#occupants.set(seat, batch.number());
    return batch.byte();
  }
};
function readNumberProperty(cursor) {
  return Uint8Array.of(NUMBER_KEY, ...cursor.varintBytes());
}

// protocol/runtime/entities/numbering.ts
function readNames(table, types) {
  const unmatched = new Map(types.map((type) => [type.name, type]));
  const numberings = [];
  for (const line of table.split("\n")) {
    const [name = "", ...lists] = line.split("|");
    const type = unmatched.get(name);
    unmatched.delete(name);
    numberings.push(type === void 0 ? void 0 : match(type, lists));
  }
  return numberings;
}
function pathOf(slot, ...keys) {
  return (slot === void 0 ? keys : [slot.key, ...keys]).join(".");
}
function holdersOf(type) {
  return [[void 0, type], ...type.slots.map((slot) => [slot, slot.component])];
}
function match(type, lists) {
  const properties = /* @__PURE__ */ new Map();
  const clientMethods = /* @__PURE__ */ new Map();
  const exposedMethods = /* @__PURE__ */ new Map();
  for (const [slot, holder] of holdersOf(type)) {
    const prefix = slot === void 0 ? "" : `${slot.name}.`;
    for (const member of holder.properties) {
      properties.set(prefix + member.name, { slot, member, path: pathOf(slot, member.key) });
    }
    for (const member of holder.methods) {
      const placed = { slot, member, path: pathOf(slot, member.side, member.key) };
      if (member.side === "client") {
        clientMethods.set(prefix + member.name, placed);
      } else {
        exposedMethods.set(`${prefix}${member.side}.${member.name}`, placed);
      }
    }
  }
  const exposed = inOrderOf(lists[2], exposedMethods);
  const exposedNumbers = /* @__PURE__ */ new Map();
  for (const [number, method] of exposed.entries()) {
    if (method !== void 0) {
      exposedNumbers.set(method.path, number);
    }
  }
  return {
    type,
    properties: inOrderOf(lists[0], properties),
    clientMethods: inOrderOf(lists[1], clientMethods),
    exposedMethods: exposed,
    exposedNumbers
  };
}
function inOrderOf(list = "", byName) {
  return list.split(",").map((name) => byName.get(name));
}

// protocol/runtime/entities/patch.ts
var MIN_PATCHED_BYTES = 32;
var MAX_PROPERTY_BYTES = 64 << 20;
function applyPatch(old, patch) {
  let length = 0;
  for (const piece of piecesOf(old, patch)) {
    length += piece.length;
    if (length > MAX_PROPERTY_BYTES) {
      throw new RangeError(`a patch makes more than ${MAX_PROPERTY_BYTES} bytes`);
    }
  }
  const patched = new Uint8Array(length);
  let offset = 0;
  for (const piece of piecesOf(old, patch)) {
    patched.set(piece, offset);
    offset += piece.length;
  }
  return patched;
}
function* piecesOf(old, patch) {
  const cursor = new Cursor(patch);
  while (cursor.hasMore) {
    const header = cursor.number();
    const count2 = header >>> 1;
    if ((header & 1) === 0) {
      yield cursor.take(count2);
      continue;
    }
    const offset = cursor.number();
    if (offset + count2 > old.length) {
      throw new RangeError("a patch copies from beyond the old bytes");
    }
    yield old.subarray(offset, offset + count2);
  }
}

// protocol/runtime/entities/pose.ts
var ORIGIN = { x: 0, y: 0, z: 0, yaw: 0, pitch: 0, roll: 0 };
var Flag = {
  StepXz: 1,
  StepY: 2,
  Position: 4,
  Yaw: 8,
  Pitch: 16,
  Roll: 32,
  Properties: 64,
  /** Only in a batch. */
  Numbers: 128
};
var STEPS_PER_UNIT = 64;
var STEPS_PER_TURN = 256;
var HALF_TURN = 128;
function readPose(flags, cursor, before) {
  const pose = { ...before };
  if (flags & Flag.StepXz) {
    pose.x = pose.x + cursor.signed() | 0;
    pose.z = pose.z + cursor.signed() | 0;
  }
  if (flags & Flag.StepY) {
    pose.y = pose.y + cursor.signed() | 0;
  }
  if (flags & Flag.Position) {
    pose.x = cursor.signed();
    pose.y = cursor.signed();
    pose.z = cursor.signed();
  }
  if (flags & Flag.Yaw) {
    pose.yaw = wrapAngle(cursor.byte());
  }
  if (flags & Flag.Pitch) {
    pose.pitch = wrapAngle(cursor.byte());
  }
  if (flags & Flag.Roll) {
    pose.roll = wrapAngle(cursor.byte());
  }
  return pose;
}
function between(a, b, share) {
  const along = (from, to) => from + (to - from) * share;
  const round = (from, to) => wrapAngle(from + wrapAngle(to - from) * share);
  return {
    x: along(a.x, b.x),
    y: along(a.y, b.y),
    z: along(a.z, b.z),
    yaw: round(a.yaw, b.yaw),
    pitch: round(a.pitch, b.pitch),
    roll: round(a.roll, b.roll)
  };
}
function positionOf({ x, y, z }) {
  return { x: x / STEPS_PER_UNIT, y: y / STEPS_PER_UNIT, z: z / STEPS_PER_UNIT };
}
function directionOf({ yaw, pitch, roll }) {
  const step = 2 * Math.PI / STEPS_PER_TURN;
  return { yaw: yaw * step, pitch: pitch * step, roll: roll * step };
}
function wrapAngle(angle) {
  if (angle >= HALF_TURN) {
    return angle - STEPS_PER_TURN;
  }
  return angle < -HALF_TURN ? angle + STEPS_PER_TURN : angle;
}

// protocol/runtime/entities/track.ts
var MAX_SAMPLES = 128;
var SLACK_MS = 250;
var Track = class {
  #samples = [];
  add(before, after, stamp, delay) {
    const samples = this.#samples;
    const last = samples.at(-1)?.time ?? Number.NEGATIVE_INFINITY;
    if (stamp.time - last > delay && stamp.timeBefore > last) {
      samples.push({ time: stamp.timeBefore, pose: before });
    }
    samples.push({ time: stamp.time, pose: after });
    const oldest = stamp.time - delay - SLACK_MS;
    while (samples.length > MAX_SAMPLES || samples[1] !== void 0 && samples[1].time <= oldest) {
      samples.shift();
    }
  }
  clear() {
    this.#samples = [];
  }
  /** The pose at `time`, unless there are no samples. */
  at(time) {
    let earlier;
    for (const later of this.#samples) {
      if (later.time > time) {
        if (earlier === void 0) {
          return later.pose;
        }
        const share = (time - earlier.time) / (later.time - earlier.time);
        return between(earlier.pose, later.pose, share);
      }
      earlier = later;
    }
    return earlier?.pose;
  }
};

// protocol/runtime/entities/held.ts
var HeldEntity = class {
  id;
  isOwn;
  numbering;
  replica;
  track = new Track();
  pose = ORIGIN;
  isElsewhere = false;
  /** Whether the game has heard of its entry. */
  isAnnounced = false;
  hasLeft = false;
  #surroundings;
  /** By the event: `changed`, `moved`, `left`, or the path of a client method. */
  #listeners = /* @__PURE__ */ new Map();
  /** The bytes of each property that the server may patch, by its path. */
  #encoded = /* @__PURE__ */ new Map();
  constructor(id, isOwn, numbering, surroundings) {
    this.id = id;
    this.isOwn = isOwn;
    this.numbering = numbering;
    this.#surroundings = surroundings;
    this.replica = new Replica(this);
    for (const [slot, holder] of holdersOf(numbering.type)) {
      if (slot !== void 0) {
        this.#membersIn(void 0)[slot.key] = {};
      }
      this.#addMembers(slot, holder);
    }
  }
  get interpolatedPose() {
    return this.track.at(this.#surroundings.clock.shownTime) ?? this.pose;
  }
  is(kind) {
    const { type } = this.numbering;
    return type.name === kind || type.ancestors.includes(kind);
  }
  setProperty({ slot, member, path }, sent, isPatch) {
    const bytes = isPatch ? applyPatch(this.#encoded.get(path) ?? NO_BYTES, sent) : sent;
    if (bytes.length > MAX_PROPERTY_BYTES) {
      throw new RangeError(`it has more than ${MAX_PROPERTY_BYTES} bytes`);
    }
    this.#membersIn(slot)[member.key] = member.codec.decode(bytes);
    if (bytes.length >= MIN_PATCHED_BYTES) {
      this.#encoded.set(path, bytes.slice());
    } else {
      this.#encoded.delete(path);
    }
  }
  listen(event, listener) {
    const listeners = this.#listeners.get(event) ?? new Listeners(this.#surroundings.report);
    this.#listeners.set(event, listeners);
    return listeners.add(listener);
  }
  tell(event, ...values) {
    if (!this.hasLeft) {
      this.#listeners.get(event)?.tell(...values);
    }
  }
  #membersIn(slot) {
    const members = this.replica;
    return slot === void 0 ? members : members[slot.key];
  }
  #addMembers(slot, holder) {
    const members = this.#membersIn(slot);
    for (const property of holder.properties) {
      members[property.key] = property.initial();
    }
    for (const method of holder.methods) {
      if (members[method.side] === void 0) {
        Object.defineProperty(members, method.side, { value: {} });
      }
      const path = pathOf(slot, method.side, method.key);
      members[method.side][method.key] = this.#functionFor(path, method);
    }
  }
  #functionFor(path, method) {
    if (method.side === "client") {
      return (listener) => this.listen(path, listener);
    }
    const { calls } = this.#surroundings;
    const ask = (fields, options) => calls.ask(this, path, method, fields, options);
    if (method.reply !== void 0) {
      return ask;
    }
    return Object.assign((fields) => calls.call(this, path, method, fields), { ask });
  }
};
var Replica = class {
  type;
  id;
  isOwn;
  #held;
  constructor(held) {
    this.type = held.numbering.type.name;
    this.id = held.id;
    this.isOwn = held.isOwn;
    this.#held = held;
  }
  get isElsewhere() {
    return this.#held.isElsewhere;
  }
  get hasLeft() {
    return this.#held.hasLeft;
  }
  get position() {
    return positionOf(this.#held.pose);
  }
  get direction() {
    return directionOf(this.#held.pose);
  }
  get interpolatedPose() {
    const pose = this.#held.interpolatedPose;
    return { position: positionOf(pose), direction: directionOf(pose) };
  }
  is(kind) {
    return this.#held.is(kind);
  }
  onChanged(listener) {
    return this.#held.listen("changed", listener);
  }
  onMoved(listener) {
    return this.#held.listen("moved", listener);
  }
  onLeft(listener) {
    return this.#held.listen("left", listener);
  }
};

// protocol/runtime/entities/view.ts
var Control = {
  Enter: 128,
  Leave: 129,
  Call: 130,
  Reset: 131,
  Names: 132,
  Refused: 133,
  Answer: 134,
  Space: 135,
  SpaceData: 136,
  Elsewhere: 137,
  Time: 138,
  Teleported: 139,
  Batch: 140
};
var View = class {
  entities = /* @__PURE__ */ new Map();
  own;
  space;
  #schema;
  #surroundings;
  #seats = new Seats();
  #numberings;
  #steps = [];
  constructor(schema2, surroundings) {
    this.#schema = schema2;
    this.#surroundings = surroundings;
    this.#numberings = readNames(schema2.names, schema2.types);
  }
  /** Applies a packet's state, and returns what to tell the game. It throws if that is malformed. */
  apply(packet) {
    const cursor = new Cursor(packet);
    let justEntered;
    while (cursor.hasMore) {
      const id = cursor.number();
      const kind = cursor.byte();
      const entity = this.entities.get(id);
      if (kind < Control.Enter) {
        this.#update(entity, kind, cursor, entity !== justEntered);
      } else {
        this.#control(id, kind, new Cursor(cursor.delimited()));
      }
      justEntered = kind === Control.Enter ? this.entities.get(id) : void 0;
    }
    const steps = this.#steps;
    this.#steps = [];
    return steps;
  }
  remove(entity) {
    if (this.entities.get(entity.id) === entity) {
      this.entities.delete(entity.id);
    }
    if (this.own === entity) {
      this.own = void 0;
    }
  }
  /** `isNews` is false for the update that holds an entity's first values. */
  #update(entity, flags, cursor, isNews) {
    if (flags & ~(Flag.Properties | Flag.Numbers)) {
      const pose = readPose(flags, cursor, entity?.pose ?? ORIGIN);
      const { stamp, delay } = this.#surroundings.clock;
      if (entity !== void 0) {
        if (isNews && stamp !== void 0) {
          entity.track.add(entity.pose, pose, stamp, delay);
        }
        if (isNews) {
          this.#steps.push({ kind: "move", entity });
        }
        entity.pose = pose;
      }
    }
    if (flags & Flag.Properties) {
      for (let number = cursor.number(); number !== 0; number = cursor.number()) {
        const header = cursor.number();
        const bytes = cursor.take(header >>> 1);
        this.#setProperty(entity, number - 1, bytes, (header & 1) === 1, isNews);
      }
    }
    let hasNumber2 = (flags & Flag.Numbers) !== 0;
    while (hasNumber2) {
      const header = cursor.number();
      this.#setProperty(entity, header >>> 1, readNumberProperty(cursor), false, isNews);
      hasNumber2 = (header & 1) === 1;
    }
  }
  #setProperty(entity, number, bytes, isPatch, isNews) {
    const property = entity?.numbering.properties[number];
    if (entity === void 0 || property === void 0) {
      return;
    }
    try {
      entity.setProperty(property, bytes, isPatch);
    } catch (cause) {
      const place = `${entity.numbering.type.name}.${property.path}`;
      throw new Error(`${place}: ${cause.message}`, { cause });
    }
    if (isNews) {
      this.#steps.push({ kind: "change", entity, path: property.path });
    }
  }
  #control(id, kind, contents) {
    const entity = this.entities.get(id);
    switch (kind) {
      case Control.Enter:
        this.#enter(id, contents);
        break;
      case Control.Batch:
        this.#seats.readBatch(id, contents, (occupant, flags) => {
          this.#update(this.entities.get(occupant), flags, contents, true);
        });
        break;
      case Control.Reset:
        this.#steps.push({ kind: "reset" });
        break;
      case Control.Names:
        this.#numberings = readNames(fromUtf8(contents.rest()), this.#schema.types);
        break;
      case Control.Refused: {
        const number = contents.number();
        const path = entity?.numbering.exposedMethods[number]?.path;
        this.#steps.push({ kind: "refusal", id, number, path, reason: contents.byte() });
        break;
      }
      case Control.Answer: {
        const token = contents.number();
        const outcome = contents.byte();
        this.#steps.push({ kind: "answer", token, outcome, message: contents.rest() });
        break;
      }
      case Control.Space:
        this.#setSpace(contents);
        break;
      case Control.SpaceData:
        this.#setSpaceData(contents);
        break;
      case Control.Time:
        if (this.#surroundings.clock.addStamp(contents.roughLong(), contents.roughLong())) {
          this.#steps.push({ kind: "ping" });
        }
        break;
      default:
        if (entity !== void 0) {
          this.#controlEntity(entity, kind, contents);
        }
    }
  }
  #controlEntity(entity, kind, contents) {
    switch (kind) {
      case Control.Leave:
        this.#steps.push({ kind: "leave", entity });
        break;
      case Control.Call: {
        const method = entity.numbering.clientMethods[contents.number()];
        if (method !== void 0) {
          const decode8 = () => method.member.request.decode(contents.rest());
          this.#steps.push({ kind: "call", entity, path: method.path, decode: decode8 });
        }
        break;
      }
      case Control.Elsewhere:
        entity.isElsewhere = (contents.byte() & 1) === 1;
        this.#steps.push({ kind: "move", entity });
        break;
      case Control.Teleported:
        entity.track.clear();
        break;
    }
  }
  #enter(id, contents) {
    const numbering = this.#numberings[contents.number()];
    const isOwn = (contents.byte() & 1) === 1;
    if (numbering === void 0) {
      return;
    }
    const replaced = this.entities.get(id);
    if (replaced !== void 0) {
      this.#steps.push({ kind: "leave", entity: replaced });
    }
    const entity = new HeldEntity(id, isOwn, numbering, this.#surroundings);
    this.entities.set(id, entity);
    if (isOwn) {
      this.own = entity;
    }
    this.#steps.push({ kind: "enter", entity });
  }
  #setSpace(contents) {
    if (contents.hasMore) {
      const id = contents.number();
      const name = contents.text();
      const data = /* @__PURE__ */ new Map();
      for (let count2 = contents.number(); count2 > 0; count2--) {
        data.set(contents.text(), contents.text());
      }
      this.space = { id, name, data };
    } else {
      this.space = void 0;
    }
    this.#steps.push({ kind: "space", space: this.space });
  }
  #setSpaceData(contents) {
    if (this.space === void 0) {
      return;
    }
    const key = contents.text();
    const text = contents.hasMore ? contents.text() : void 0;
    if (text === void 0) {
      this.space.data.delete(key);
    } else {
      this.space.data.set(key, text);
    }
    this.#steps.push({ kind: "spaceData", key, text });
  }
};

// protocol/runtime/entities/replicas.ts
var MAX_PACKET_BYTES = 128 << 20;
var BaseReplicas = class {
  #schema;
  #port;
  #surroundings;
  #entryListeners;
  #leaveListeners;
  #refusalListeners;
  #spaceListeners;
  #spaceDataListeners;
  #view;
  #input = new PieceQueue();
  /** Whether the game last heard that the client is in a space. */
  #isSpaceAnnounced = false;
  #isTelling = false;
  /** Whether a listener has ended the link, while others had still to hear of the same event. */
  #isEndDue = false;
  constructor(schema2, client, options) {
    const delay = options.interpolationDelayMs ?? 100;
    if (!Number.isFinite(delay) || delay < 0) {
      throw new RangeError(`the option interpolationDelayMs must be 0 or more, not ${delay}`);
    }
    const clock = new ServerClock(options.now ?? steadyTime, delay);
    this.#schema = schema2;
    this.#port = client.attachEntities({
      receive: (bytes) => this.#receive(bytes),
      measuredRoundTrip: (milliseconds) => clock.addRoundTrip(milliseconds),
      ended: (cause) => this.#ended(cause)
    });
    const { report: report2 } = this.#port.settings;
    this.#surroundings = { clock, calls: new EntityCalls(this.#port), report: report2 };
    this.#view = new View(schema2, this.#surroundings);
    this.#entryListeners = new Listeners(report2);
    this.#leaveListeners = new Listeners(report2);
    this.#refusalListeners = new Listeners(report2);
    this.#spaceListeners = new Listeners(report2);
    this.#spaceDataListeners = new Listeners(report2);
  }
  /** The client's own entity, if it has one. */
  get own() {
    return this.#view.own?.replica;
  }
  /** The space that the client is in, if that has a name or data. */
  get space() {
    return this.#view.space;
  }
  /** The server's time, and the round trip. */
  get clock() {
    return this.#surroundings.clock;
  }
  /** The entity with this id, if it is in view and, where `kind` is given, is one or inherits from it. */
  get(id, kind) {
    const entity = this.#view.entities.get(id);
    return entity !== void 0 && isOfKind(entity, kind) ? replicaOf(entity) : void 0;
  }
  /** The entities in view, in the order of their entries: all, or those of `kind` and its heirs. */
  all(kind) {
    const entities = [...this.#view.entities.values()];
    return entities.filter((entity) => isOfKind(entity, kind)).map(replicaOf);
  }
  /** Calls `listener` with each entity that enters the view, once it has its first values. */
  onEntered(listener) {
    return this.#entryListeners.add(listener);
  }
  /** Calls `listener` with each entity that leaves the view. All leave when a link ends. */
  onLeft(listener) {
    return this.#leaveListeners.add(listener);
  }
  /** Calls `listener` for each call that the server refuses. With none, those go to `onError`. */
  onRefused(listener) {
    return this.#refusalListeners.add(listener);
  }
  /** Calls `listener` when the client is in another space or in none, before any entity there enters. */
  onSpace(listener) {
    return this.#spaceListeners.add(listener);
  }
  /** Calls `listener` with each key of the space's data that changes, and its text unless it is removed. */
  onSpaceData(listener) {
    return this.#spaceDataListeners.add(listener);
  }
  async #receive(bytes) {
    const view = this.#view;
    const input = this.#input;
    input.add(bytes);
    try {
      let packet = input.take(MAX_PACKET_BYTES);
      for (; packet !== void 0; packet = input.take(MAX_PACKET_BYTES)) {
        for (const step of view.apply(packet)) {
          if (this.#tell(step)) {
            await afterAwaiters();
          }
          if (view !== this.#view) {
            return;
          }
        }
      }
    } catch (cause) {
      throw statusFrom(Code.ProtocolError, "the server's entity update is malformed", cause);
    }
  }
  #ended(cause) {
    this.#surroundings.calls.end(cause);
    if (this.#isTelling) {
      this.#isEndDue = true;
    } else {
      this.#forgetConnection();
    }
  }
  #forgetConnection() {
    this.#isEndDue = false;
    this.#removeAll();
    this.#view = new View(this.#schema, this.#surroundings);
    this.#input = new PieceQueue();
    this.#surroundings.clock.reset();
  }
  /** Tells the game of `step`, and says whether that settled a promise. */
  #tell(step) {
    this.#isTelling = true;
    try {
      return this.#take(step);
    } finally {
      this.#isTelling = false;
      if (this.#isEndDue) {
        this.#forgetConnection();
      }
    }
  }
  #take(step) {
    switch (step.kind) {
      case "answer":
        return this.#surroundings.calls.answer(step.token, step.outcome, step.message);
      case "refusal":
        return this.#refuse(step);
      case "enter":
        this.#announce(step.entity);
        break;
      case "move":
        step.entity.tell("moved");
        break;
      case "change":
        step.entity.tell("changed", step.path);
        break;
      case "call":
        step.entity.tell(step.path, step.decode());
        break;
      case "leave":
        this.#remove(step.entity);
        break;
      case "space":
        this.#announceSpace(step.space);
        break;
      case "spaceData":
        this.#spaceDataListeners.tell(step.key, step.text);
        break;
      case "reset":
        this.#removeAll();
        break;
      case "ping":
        this.#port.ping();
        break;
    }
    return false;
  }
  #refuse({ id, number, path, reason }) {
    if (id === 0) {
      const cause = new StatusError(Code.Unimplemented, "the server does not answer asks");
      if (this.#surroundings.calls.abandon(number, cause)) {
        return true;
      }
    }
    const refusal = new RefusedCallError(id, path, reason);
    if (this.#refusalListeners.isEmpty) {
      this.#surroundings.report(refusal);
    }
    this.#refusalListeners.tell(refusal);
    return false;
  }
  #announce(entity) {
    if (!entity.hasLeft) {
      entity.isAnnounced = true;
      this.#entryListeners.tell(replicaOf(entity));
    }
  }
  #announceSpace(space) {
    if (space !== void 0 || this.#isSpaceAnnounced) {
      this.#isSpaceAnnounced = space !== void 0;
      this.#spaceListeners.tell(space);
    }
  }
  #remove(entity) {
    if (entity.isAnnounced && !entity.hasLeft) {
      entity.tell("left");
      this.#leaveListeners.tell(replicaOf(entity));
    }
    entity.hasLeft = true;
    this.#view.remove(entity);
  }
  #removeAll() {
    const entities = [...this.#view.entities.values()];
    entities.sort((a, b) => Number(a.isOwn) - Number(b.isOwn) || a.id - b.id);
    for (const entity of entities) {
      this.#remove(entity);
    }
    this.#view.space = void 0;
    this.#announceSpace(void 0);
  }
};
function isOfKind(entity, kind) {
  return kind === void 0 || entity.is(kind);
}
function replicaOf(entity) {
  return entity.replica;
}

// protocol/entities.ts
var Replicas = class extends BaseReplicas {
  /** Make them before `client` connects. They last through its reconnects. */
  constructor(client, options = {}) {
    super(schema, client, options);
  }
};
var Property0 = {
  fullName: "value",
  encode: (value) => encode("value", writeProperty0, value),
  encodeView: (value) => encodeView("value", writeProperty0, value),
  decode: (bytes, limits) => {
    try {
      return readProperty0(begin(bytes, 0, limits), maxDepth(limits), 0);
    } catch (error) {
      throw failed(error, "decode", "value");
    }
  }
};
function writeProperty0(position, value, _depth) {
  const writer2 = writer;
  if (value !== 0) {
    position = writer2.uint32(writer2.byte(position, 8), narrow(value, 0, 65535));
  }
  return position;
}
function readProperty0(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 8: {
          value = narrow(reader2.uint32(position), 0, 65535);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, { 1: "" });
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, { 1: "" }, tag);
  }
  return value;
}
var Property1 = {
  fullName: "value",
  encode: (value) => encode("value", writeProperty1, value),
  encodeView: (value) => encodeView("value", writeProperty1, value),
  decode: (bytes, limits) => {
    try {
      return readProperty1(begin(bytes, 32, limits), maxDepth(limits), []);
    } catch (error) {
      throw failed(error, "decode", "value");
    }
  }
};
function writeProperty1(position, value, depth) {
  const writer2 = writer;
  let at;
  try {
    const count1 = lengthOf(value);
    for (let index = 0; index < count1; index++) {
      at = index;
      const start1 = writer2.byte(position, 10) + 1;
      position = writer2.close(start1, writeStack(start1, value[index], depth - 1));
    }
    at = void 0;
  } catch (error) {
    throw within(error, void 0, at);
  }
  return position;
}
function readProperty1(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  let index;
  try {
    while (position < end) {
      index = void 0;
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 10: {
          index = value.length;
          reader2.spend(48);
          value.push(readStack(reader2.nested(position, end, depth), depth - 1, blankStack()));
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, { 1: "" });
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, { 1: "" }, tag, index);
  }
  return value;
}
var Property2 = {
  fullName: "value",
  encode: (value) => encode("value", writeProperty2, value),
  encodeView: (value) => encodeView("value", writeProperty2, value),
  decode: (bytes, limits) => {
    try {
      return readProperty2(begin(bytes, 0, limits), maxDepth(limits), 0);
    } catch (error) {
      throw failed(error, "decode", "value");
    }
  }
};
function writeProperty2(position, value, _depth) {
  const writer2 = writer;
  if (value !== 0) {
    position = writer2.uint32(writer2.byte(position, 8), value);
  }
  return position;
}
function readProperty2(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 8: {
          value = reader2.uint32(position);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, { 1: "" });
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, { 1: "" }, tag);
  }
  return value;
}
var Property3 = {
  fullName: "value",
  encode: (value) => encode("value", writeProperty3, value),
  encodeView: (value) => encodeView("value", writeProperty3, value),
  decode: (bytes, limits) => {
    try {
      return readProperty3(begin(bytes, 0, limits), maxDepth(limits), "");
    } catch (error) {
      throw failed(error, "decode", "value");
    }
  }
};
function writeProperty3(position, value, _depth) {
  const writer2 = writer;
  if (value !== "") {
    position = writer2.string(writer2.byte(position, 10), value);
  }
  return position;
}
function readProperty3(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  try {
    while (position < end) {
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 10: {
          value = reader2.string(position, end);
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, { 1: "" });
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, { 1: "" }, tag);
  }
  return value;
}
var Property4 = {
  fullName: "value",
  encode: (value) => encode("value", writeProperty4, value),
  encodeView: (value) => encodeView("value", writeProperty4, value),
  decode: (bytes, limits) => {
    try {
      return readProperty4(begin(bytes, 32, limits), maxDepth(limits), []);
    } catch (error) {
      throw failed(error, "decode", "value");
    }
  }
};
function writeProperty4(position, value, depth) {
  const writer2 = writer;
  let at;
  try {
    const count1 = lengthOf(value);
    for (let index = 0; index < count1; index++) {
      at = index;
      const start1 = writer2.byte(position, 10) + 1;
      position = writer2.close(start1, writeOffer(start1, value[index], depth - 1));
    }
    at = void 0;
  } catch (error) {
    throw within(error, void 0, at);
  }
  return position;
}
function readProperty4(end, depth, value) {
  const reader2 = reader;
  let position = reader2.next;
  let tag = 0;
  let index;
  try {
    while (position < end) {
      index = void 0;
      tag = reader2.byte(position++);
      if (tag >= 128) {
        tag = 0;
        tag = reader2.longTag(position - 1, end);
        position = reader2.next;
      }
      switch (tag) {
        case 10: {
          index = value.length;
          reader2.spend(152);
          value.push(readOffer(reader2.nested(position, end, depth), depth - 1, blankOffer()));
          position = reader2.next;
          break;
        }
        default: {
          reader2.skip(position, tag, end, depth, { 1: "" });
          position = reader2.next;
        }
      }
    }
    reader2.finish(position, end);
  } catch (error) {
    throw reader2.located(error, end, { 1: "" }, tag, index);
  }
  return value;
}
var CombatComponent = {
  properties: [
    { name: "hp", key: "hp", codec: Property0, initial: () => 30 },
    { name: "power", key: "power", codec: Property0, initial: () => 10 }
  ],
  methods: [
    {
      name: "attack",
      key: "attack",
      side: "cell",
      request: CombatCellAttack
    },
    {
      name: "onHit",
      key: "onHit",
      side: "client",
      request: CombatClientOnHit
    }
  ]
};
var schema = {
  names: "Avatar|bag,combat.hp,combat.power,gold,level,name,offers,trades|combat.onHit|base.accept,base.offer,cell.enterDungeon,cell.goHome,combat.cell.attack\nMonster|combat.hp,combat.power,kind|combat.onHit|cell.loot,combat.cell.attack\n",
  types: [
    {
      name: "Avatar",
      ancestors: [],
      properties: [
        { name: "bag", key: "bag", codec: Property1, initial: () => [] },
        { name: "gold", key: "gold", codec: Property2, initial: () => 0 },
        { name: "level", key: "level", codec: Property0, initial: () => 1 },
        { name: "name", key: "name", codec: Property3, initial: () => "" },
        { name: "offers", key: "offers", codec: Property4, initial: () => [] },
        { name: "trades", key: "trades", codec: Property2, initial: () => 0 }
      ],
      methods: [
        {
          name: "accept",
          key: "accept",
          side: "base",
          request: Offer,
          reply: Receipt,
          error: { codec: TradeError, items: { "1": "NoPartner", "2": "NoSuchOffer", "3": "TooPoor", "4": "NoRoom" } }
        },
        {
          name: "offer",
          key: "offer",
          side: "base",
          request: AvatarBaseOffer,
          reply: Offered,
          error: { codec: TradeError, items: { "1": "NoPartner", "2": "NoSuchOffer", "3": "TooPoor", "4": "NoRoom" } }
        },
        {
          name: "enterDungeon",
          key: "enterDungeon",
          side: "cell",
          request: AvatarCellEnterDungeon
        },
        {
          name: "goHome",
          key: "goHome",
          side: "cell",
          request: AvatarCellGoHome
        }
      ],
      slots: [
        { name: "combat", key: "combat", component: CombatComponent }
      ]
    },
    {
      name: "Monster",
      ancestors: [],
      properties: [
        { name: "kind", key: "kind", codec: Property3, initial: () => "" }
      ],
      methods: [
        {
          name: "loot",
          key: "loot",
          side: "cell",
          request: MonsterCellLoot
        }
      ],
      slots: [
        { name: "combat", key: "combat", component: CombatComponent }
      ]
    }
  ]
};

// src/game.ts
function createGame(onError) {
  const scheme = location.protocol === "https:" ? "wss" : "ws";
  const application = new TextEncoder().encode("page");
  const client = new Client(`${scheme}://${location.host}/`, { application, onError });
  const replicas = new Replicas(client);
  return {
    client,
    replicas,
    get me() {
      return replicas.own?.is("Avatar") ? replicas.own : void 0;
    },
    get isInDungeon() {
      return replicas.space?.name === "dungeon";
    }
  };
}

// src/panels/dom.ts
function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) {
    throw new Error(`the page has no ${type.name} with the id "${id}"`);
  }
  return element;
}
function create9(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}
function setText(id, text) {
  const element = byId(id, HTMLElement);
  if (element.textContent !== text) {
    element.textContent = text;
  }
}
function onClick(id, listener) {
  const button = byId(id, HTMLButtonElement);
  button.addEventListener("click", (event) => {
    if (event.detail > 0) {
      button.blur();
    }
    listener();
  });
}
function onSubmit(id, listener) {
  byId(id, HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    listener();
  });
}

// src/panels/chat.ts
var MAX_LINES = 100;
function setUpChat({ client }) {
  const log = byId("chat-log", HTMLOListElement);
  const input = byId("chat-text", HTMLInputElement);
  function showNewest() {
    log.scrollTop = log.scrollHeight;
  }
  addEventListener("resize", showNewest);
  client.onPush(routes.chatHeard, ({ speaker, said }) => {
    if (said.content?.case !== "text") {
      return;
    }
    log.append(create9("li", create9("bdi", speaker), " ", said.content.value));
    if (log.children.length > MAX_LINES) {
      log.firstElementChild?.remove();
    }
    showNewest();
  });
  onSubmit("chat-form", () => {
    const text = input.value.trim();
    if (text !== "") {
      client.send(routes.chatSay, { content: { case: "text", value: text } });
    }
    input.value = "";
    input.blur();
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target === document.body) {
      event.preventDefault();
      input.focus();
    } else if (event.key === "Escape") {
      input.blur();
    }
  });
}

// src/panels/leaderboard.ts
function setUpLeaderboard({ client }) {
  onClick("open-leaderboard", async () => {
    const { places } = await client.call(routes.leaderboardRichest, { count: 10 });
    const rows = places.map(
      ({ name, gold }, index) => create9(
        "li",
        create9("span", `${index + 1}.`),
        create9("bdi", name),
        create9("b", `${gold} gold`)
      )
    );
    byId("places", HTMLOListElement).replaceChildren(...rows);
    byId("leaderboard", HTMLDialogElement).showModal();
  });
}

// src/panels/notices.ts
var NOTICE_MS = 4e3;
var MAX_NOTICES = 3;
var LOGIN_ERRORS = /* @__PURE__ */ new Map([
  [login_exports2.LoginError.WrongPassword, "That is the wrong password."],
  [login_exports2.LoginError.AlreadyLoggedIn, "You are logged in already."]
]);
var TRADE_ERRORS = /* @__PURE__ */ new Map([
  [trade_exports2.TradeError.NoPartner, "That player has left."],
  [trade_exports2.TradeError.NoSuchOffer, "That offer has changed."],
  [trade_exports2.TradeError.TooPoor, "One of you lacks the goods, so nothing was traded."],
  [trade_exports2.TradeError.NoRoom, "One of you has no room for the goods, so nothing was traded."]
]);
var STATUSES = /* @__PURE__ */ new Map([
  [Code.Replaced, "You have logged in somewhere else."],
  [Code.SchemaMismatch, "The game has been updated. Please reload this page."],
  [Code.ConnectionLost, "The server cannot be reached."],
  [Code.NotSent, "The server cannot be reached, so nothing was sent."]
]);
function describeError(error) {
  if (isDeclared(error, "login.LoginError")) {
    return LOGIN_ERRORS.get(error.value) ?? error.message;
  }
  if (isDeclared(error, "trade.TradeError")) {
    return TRADE_ERRORS.get(error.value) ?? error.message;
  }
  if (error instanceof OutcomeUnknownError) {
    return "The link was lost before the answer came, so that may or may not have happened.";
  }
  if (error instanceof RefusedCallError && error.reason === RefusalReason.NotInView) {
    return "Too late: it is gone.";
  }
  if (error instanceof RefusedCallError && error.reason === RefusalReason.TooOften) {
    return "Not so fast.";
  }
  if (error instanceof StatusError) {
    return STATUSES.get(error.code) ?? error.message;
  }
  return error instanceof Error ? error.message : String(error);
}
function showNotice(text) {
  const list = byId("notices", HTMLUListElement);
  const notice = create9("li", text);
  notice.className = "card";
  list.append(notice);
  if (list.children.length > MAX_NOTICES) {
    list.firstElementChild?.remove();
  }
  setTimeout(() => notice.remove(), NOTICE_MS);
  return notice;
}
function showError(error) {
  showNotice(describeError(error)).classList.add("error");
}

// src/panels/login.ts
function setUpLogin(session2) {
  const name = byId("login-name", HTMLInputElement);
  const password = byId("login-password", HTMLInputElement);
  const submit = byId("login-submit", HTMLButtonElement);
  session2.onEnded = showLogin;
  onSubmit("login", async () => {
    submit.disabled = true;
    try {
      await session2.logIn({ account: name.value.trim(), password: password.value });
      setPlaying(true);
    } catch (error) {
      showLogin(error);
    } finally {
      submit.disabled = false;
    }
  });
  name.focus();
}
function showLogin(cause) {
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.close();
  }
  setText("login-error", describeError(cause));
  setPlaying(false);
}
function setPlaying(isPlaying) {
  byId("login", HTMLElement).hidden = isPlaying;
  byId("game", HTMLElement).hidden = !isPlaying;
}

// src/panels/offers.ts
function setUpOffers(game2) {
  const list = byId("offers", HTMLUListElement);
  let declined = [];
  let shown = "";
  function refresh() {
    const me = game2.me;
    const offers = me?.offers ?? [];
    declined = declined.filter((key) => offers.some((offer) => keyOf(offer) === key));
    const rows = [];
    const keys = [];
    for (const offer of offers) {
      const sender = game2.replicas.get(offer.sender, "Avatar");
      if (me && sender && !declined.includes(keyOf(offer))) {
        rows.push(rowOf(me, sender, offer, () => decline(offer)));
        keys.push(keyOf(offer));
      }
    }
    if (keys.join(" ") !== shown) {
      shown = keys.join(" ");
      list.replaceChildren(...rows);
    }
  }
  function decline(offer) {
    declined.push(keyOf(offer));
    refresh();
  }
  game2.replicas.onEntered((replica) => {
    if (replica.is("Avatar") && replica.isOwn) {
      replica.onChanged(refresh);
    }
    refresh();
  });
  game2.replicas.onLeft(() => queueMicrotask(refresh));
}
function keyOf(offer) {
  return trade_exports2.Offer.encode(offer).join();
}
function rowOf(me, sender, offer, onDecline) {
  const accept = create9("button", "Accept");
  accept.className = "primary";
  accept.addEventListener("click", async () => {
    accept.disabled = true;
    try {
      await me.base.accept(offer);
      showNotice(`You have traded with ${sender.name}.`);
    } finally {
      accept.disabled = false;
    }
  });
  const decline = create9("button", "No");
  decline.addEventListener("click", onDecline);
  const terms = ` offers ${describeGoods(offer.gives)} for ${describeGoods(offer.wants)}`;
  const row = create9("li", create9("span", create9("bdi", sender.name), terms), accept, decline);
  row.className = "card";
  return row;
}
function describeGoods({ gold, item, count: count2 }) {
  const parts = [];
  if (gold > 0) {
    parts.push(`${gold} gold`);
  }
  if (count2 > 0) {
    parts.push(`${count2} ${item.replace(/\p{C}/gu, "")}`);
  }
  return parts.join(" and ") || "nothing";
}

// src/view/camera.ts
function distance(from, to) {
  return Math.hypot(to.x - from.x, to.z - from.z);
}
function nearest(place, things) {
  return things.toSorted((a, b) => distance(place, a.position) - distance(place, b.position))[0];
}
var Camera = class {
  context;
  centre = { x: 0, z: 0 };
  /** How many CSS pixels make a metre. */
  #scale = 1;
  #canvas;
  constructor(canvas2) {
    const context = canvas2.getContext("2d", { alpha: false });
    if (!context) {
      throw new Error("this browser cannot draw on a canvas");
    }
    this.context = context;
    this.#canvas = canvas2;
  }
  /** How many metres there are from the centre to the screen's edges. */
  get extent() {
    return {
      x: this.#canvas.clientWidth / 2 / this.#scale,
      z: this.#canvas.clientHeight / 2 / this.#scale
    };
  }
  /** Fits the canvas to the window. After this, the context's (x, -z) is the place (x, z). */
  startFrame() {
    const canvas2 = this.#canvas;
    const width = Math.round(canvas2.clientWidth * devicePixelRatio);
    const height = Math.round(canvas2.clientHeight * devicePixelRatio);
    if (canvas2.width !== width || canvas2.height !== height) {
      canvas2.width = width;
      canvas2.height = height;
    }
    this.#scale = Math.max(22, Math.max(canvas2.clientWidth, canvas2.clientHeight) / 44);
    const pixels = this.#scale * devicePixelRatio;
    this.context.setTransform(pixels, 0, 0, pixels, width / 2, height / 2);
    this.context.translate(-this.centre.x, this.centre.z);
  }
  /** Runs `draw` with the origin at `place`. */
  at(place, draw) {
    this.context.save();
    this.context.translate(place.x, -place.z);
    draw();
    this.context.restore();
  }
  /** Writes `text` so many metres above `place`, in a size that does not depend on the scale. */
  write(text, place, height, colour, pixels = 12) {
    this.at({ x: place.x, z: place.z + height }, () => {
      const context = this.context;
      context.scale(1 / this.#scale, 1 / this.#scale);
      context.font = `600 ${pixels}px system-ui, sans-serif`;
      context.textAlign = "center";
      context.lineJoin = "round";
      context.lineWidth = 3;
      context.strokeStyle = "#101a14d0";
      context.strokeText(text, 0, 0);
      context.fillStyle = colour;
      context.fillText(text, 0, 0);
    });
  }
  placeUnder(pointer) {
    return {
      x: this.centre.x + pointer.clientX / this.#scale - this.extent.x,
      z: this.centre.z - pointer.clientY / this.#scale + this.extent.z
    };
  }
};

// src/view/shapes.ts
function oval(context, colour, x, y, radiusX, radiusY = radiusX) {
  context.fillStyle = colour;
  context.beginPath();
  context.ellipse(x, y, radiusX, radiusY, 0, 0, 2 * Math.PI);
  context.fill();
}
function box(context, colour, x, y, width, height) {
  context.fillStyle = colour;
  context.beginPath();
  context.roundRect(x, y, width, height, 0.09);
  context.fill();
}
function polygon(context, colour, ...corners) {
  context.fillStyle = colour;
  context.beginPath();
  for (const [x, y] of corners) {
    context.lineTo(x, y);
  }
  context.fill();
}
function ring(context, colour, radius) {
  context.strokeStyle = colour;
  context.lineWidth = 0.08;
  context.beginPath();
  context.ellipse(0, 0, radius, radius * 0.45, 0, 0, 2 * Math.PI);
  context.stroke();
}

// src/view/effects.ts
var Effects = class {
  #effects = [];
  /** Has `text` rise from so many metres above `place`, and fade. */
  float(text, place, colour, height = 1) {
    this.#add(900, (camera, progress) => camera.write(text, place, height + progress, colour, 17));
  }
  ripple(place, colour) {
    this.#add(
      600,
      (camera, progress) => camera.at(place, () => ring(camera.context, colour, 0.3 + progress * 0.7))
    );
  }
  draw(camera) {
    const now = performance.now();
    this.#dropFinished(now);
    for (const effect of this.#effects) {
      const progress = (now - effect.start) / effect.milliseconds;
      camera.context.globalAlpha = 1 - progress ** 3;
      effect.draw(camera, progress);
    }
    camera.context.globalAlpha = 1;
  }
  #add(milliseconds, draw) {
    const start = performance.now();
    this.#dropFinished(start);
    this.#effects.push({ start, milliseconds, draw });
  }
  #dropFinished(now) {
    this.#effects = this.#effects.filter((effect) => now < effect.start + effect.milliseconds);
  }
};

// src/view/ground.ts
var TILE = 2;
var CLEARING_RADIUS = 20;
var FLOWERS = ["#fff6e0", "#ffd166", "#f7a8c4", "#c3b1ff"];
function noise(place, salt) {
  const wave = Math.sin(place.x * 127.1 + place.z * 311.7 + salt * 74.7) * 43758.5453;
  return wave - Math.floor(wave);
}
function* tiles(camera) {
  const { centre, extent } = camera;
  const west = Math.floor((centre.x - extent.x) / TILE - 2) * TILE;
  const north = Math.ceil((centre.z + extent.z) / TILE + 1) * TILE;
  for (let z = north; z > centre.z - extent.z - 3 * TILE; z -= TILE) {
    for (let x = west; x < centre.x + extent.x + 2 * TILE; x += TILE) {
      yield { x, z };
    }
  }
}
function fill(camera, style) {
  const { centre, extent, context } = camera;
  context.fillStyle = style;
  context.fillRect(
    centre.x - extent.x - 1,
    -centre.z - extent.z - 1,
    2 * extent.x + 2,
    2 * extent.z + 2
  );
}
function drawMeadow(camera) {
  const context = camera.context;
  fill(camera, "#6aa84f");
  for (const tile of tiles(camera)) {
    if (noise(tile, 1) < 0.14) {
      oval(
        context,
        noise(tile, 2) < 0.5 ? "#72b055" : "#63a04b",
        tile.x,
        -tile.z,
        1.6 + noise(tile, 3) * 1.6,
        1.3
      );
    }
  }
  oval(context, "#9db464", 0, 0, 3.9, 2.7);
  oval(context, "#cdb882", 0, 0, 3.4, 2.3);
  for (const tile of tiles(camera)) {
    const place = { x: tile.x + noise(tile, 4) * TILE, z: tile.z + noise(tile, 5) * TILE };
    const fromMiddle = Math.hypot(place.x, place.z);
    if (fromMiddle > CLEARING_RADIUS && noise(tile, 6) < 0.3) {
      camera.at(place, () => drawTree(context));
    } else if (fromMiddle > 4) {
      camera.at(place, () => drawUndergrowth(context, noise(tile, 7)));
    }
  }
}
function drawTree(context) {
  oval(context, "#0002", 0, 0, 1.2, 0.45);
  box(context, "#6b4a2f", -0.18, -0.9, 0.36, 0.95);
  polygon(context, "#2c6640", [-1.3, -0.7], [0, -2.7], [1.3, -0.7]);
  polygon(context, "#377a4a", [-1, -1.7], [0, -3.5], [1, -1.7]);
}
function drawUndergrowth(context, chance) {
  if (chance < 0.35) {
    polygon(
      context,
      "#52903f",
      [-0.2, 0],
      [-0.27, -0.3],
      [-0.07, -0.1],
      [0, -0.42],
      [0.08, -0.1],
      [0.27, -0.3],
      [0.2, 0]
    );
  } else if (chance < 0.5) {
    box(context, "#47803a", -0.025, -0.3, 0.05, 0.3);
    oval(context, FLOWERS[Math.floor(chance * 1e3) % FLOWERS.length] ?? "#fff", 0, -0.35, 0.13);
    oval(context, "#d98e2b", 0, -0.35, 0.05);
  } else if (chance < 0.53) {
    oval(context, "#7f8a84", 0, 0, 0.4, 0.25);
    oval(context, "#a3ada6", -0.06, -0.08, 0.28, 0.16);
  }
}
function drawDungeon(camera, seconds) {
  const context = camera.context;
  fill(camera, "#1d1a26");
  for (const tile of tiles(camera)) {
    const lightness = 22 + noise(tile, 1) * 6;
    box(
      context,
      `hsl(255 12% ${lightness}%)`,
      tile.x + 0.05,
      -tile.z + 0.05,
      TILE - 0.1,
      TILE - 0.1
    );
  }
  box(context, "#a9823c", -1.5, -28, 3, 30);
  box(context, "#6e2434", -1.35, -27.85, 2.7, 29.7);
  for (let z2 = 0; z2 <= 28; z2 += 7) {
    for (const x2 of [-4, 4]) {
      camera.at({ x: x2, z: z2 }, () => drawTorch(context, Math.sin(seconds * 9 + x2 + z2)));
    }
  }
  const { x, z } = camera.centre;
  const darkness = context.createRadialGradient(x, -z, 5, x, -z, 20);
  darkness.addColorStop(0, "#08061000");
  darkness.addColorStop(1, "#080610e8");
  fill(camera, darkness);
}
function drawTorch(context, flicker) {
  oval(context, "#ffb34716", 0, -0.6, 2.4 + flicker * 0.08);
  oval(context, "#ffb34720", 0, -0.9, 1.3 + flicker * 0.08);
  box(context, "#15121c", -0.12, -1.2, 0.24, 1.2);
  oval(context, "#ff8c32", 0, -1.45, 0.24, 0.38 + flicker * 0.05);
  oval(context, "#ffe08a", 0, -1.36, 0.12, 0.2);
}

// src/view/sprites.ts
function hueOf(name) {
  let hue = 0;
  for (const letter of name) {
    hue = (hue * 31 + (letter.codePointAt(0) ?? 0) * 47) % 360;
  }
  return hue;
}
function drawLegs(context, colour, stride, hips) {
  for (const [index, hip] of hips.entries()) {
    const swing = (index % 2 === 0 ? stride : -stride) * 0.14;
    box(context, colour, hip + swing - 0.1, -0.5, 0.2, 0.5);
  }
}
function drawAvatar(context, name, stride) {
  const hue = hueOf(name);
  drawLegs(context, "#3b2f2a", stride, [-0.16, 0.16]);
  polygon(
    context,
    `hsl(${hue} 62% 50%)`,
    [-0.48, -0.35],
    [-0.28, -1.15],
    [0.28, -1.15],
    [0.48, -0.35]
  );
  box(context, "#4a3524", -0.4, -0.68, 0.8, 0.12);
  oval(context, `hsl(${hue} 58% 38%)`, -0.03, -1.45, 0.46);
  oval(context, "#f6d2ac", 0.09, -1.4, 0.31);
  oval(context, "#2a211c", 0.04, -1.43, 0.045);
  oval(context, "#2a211c", 0.26, -1.43, 0.045);
  polygon(
    context,
    "#e6edf2",
    [0.5, -0.75],
    [0.72, -1.5],
    [0.82, -1.58],
    [0.85, -1.44],
    [0.62, -0.7]
  );
  oval(context, "#f6d2ac", 0.54, -0.7, 0.12);
}
function drawMonster(context, kind, stride) {
  if (kind === "wolf") {
    drawWolf(context, stride);
  } else if (kind === "boar") {
    drawBoar(context, stride);
  } else {
    drawGhoul(context);
  }
}
function drawWolf(context, stride) {
  drawLegs(context, "#4d5563", stride, [-0.5, -0.28, 0.24, 0.46]);
  polygon(context, "#5d6675", [-0.55, -0.9], [-1.25, -1.15], [-1.05, -0.7], [-0.6, -0.55]);
  oval(context, "#7b8595", 0, -0.7, 0.74, 0.34);
  polygon(context, "#5d6675", [0.4, -1.1], [0.48, -1.56], [0.76, -1.2]);
  oval(context, "#8b95a5", 0.64, -1, 0.33, 0.29);
  polygon(context, "#c9cfd8", [0.78, -1.05], [1.24, -0.94], [1.16, -0.8], [0.7, -0.74]);
  oval(context, "#20242b", 1.21, -0.92, 0.06);
  oval(context, "#ffe066", 0.76, -1.08, 0.055);
}
function drawBoar(context, stride) {
  drawLegs(context, "#432c1f", stride, [-0.5, -0.26, 0.22, 0.46]);
  polygon(
    context,
    "#432c1f",
    [-0.6, -0.9],
    [-0.4, -1.3],
    [-0.2, -1.1],
    [0, -1.38],
    [0.2, -1.1],
    [0.45, -1.32],
    [0.55, -0.9]
  );
  oval(context, "#7a5236", 0, -0.7, 0.8, 0.47);
  oval(context, "#8a5f40", 0.62, -0.68, 0.38, 0.34);
  oval(context, "#dba08c", 1, -0.6, 0.13, 0.17);
  polygon(context, "#fff6e0", [0.7, -0.45], [0.9, -0.86], [0.87, -0.43]);
  oval(context, "#1d130d", 0.68, -0.8, 0.055);
}
function drawGhoul(context) {
  polygon(
    context,
    "#7fb8a0",
    [-0.5, -1.3],
    [-0.62, 0],
    [-0.3, -0.25],
    [0, 0],
    [0.3, -0.25],
    [0.62, 0],
    [0.5, -1.3]
  );
  oval(context, "#9ad3b9", 0, -1.3, 0.52);
  oval(context, "#d81e3f", -0.18, -1.38, 0.09);
  oval(context, "#d81e3f", 0.2, -1.38, 0.09);
  oval(context, "#1d2b26", 0, -1.06, 0.16, 0.1);
}
function drawTreasure(context, seconds) {
  oval(context, "#ffe08a44", 0, -0.3, 0.85 + Math.sin(seconds * 5) * 0.08);
  box(context, "#7a4a22", -0.5, -0.7, 1, 0.7);
  box(context, "#ffd166", -0.5, -0.46, 1, 0.1);
  box(context, "#ffd166", -0.1, -0.52, 0.2, 0.28);
}

// src/view/scene.ts
var FULL_HEALTH = 30;
var TAP_RADIUS = 1.2;
var GOLD = "#ffd166";
var RED = "#ff7b6b";
var Scene = class {
  camera;
  effects = new Effects();
  #game;
  #isInDungeon = false;
  constructor(canvas2, game2) {
    this.camera = new Camera(canvas2);
    this.#game = game2;
    game2.replicas.onEntered((figure) => this.#watch(figure));
  }
  draw(seconds, prey) {
    const { camera } = this;
    const { me, replicas, isInDungeon } = this.#game;
    if (me) {
      camera.centre = placeOf(me);
      this.#isInDungeon = isInDungeon;
    }
    camera.startFrame();
    if (this.#isInDungeon) {
      drawDungeon(camera, seconds);
    } else {
      drawMeadow(camera);
    }
    const figures = replicas.all().sort((a, b) => b.position.z - a.position.z);
    for (const figure of figures) {
      camera.at(
        placeOf(figure),
        () => drawFigure(camera.context, figure, figure === prey, seconds)
      );
    }
    for (const avatar of replicas.all("Avatar")) {
      camera.write(avatar.name, placeOf(avatar), 2.3, avatar.isOwn ? GOLD : "#ffffff");
    }
    this.effects.draw(camera);
  }
  /** The monster or other player that is drawn at `place`. */
  figureAt(place) {
    const feet = { x: place.x, z: place.z - 0.8 };
    const gapTo = (figure) => distance(feet, placeOf(figure));
    const figures = this.#game.replicas.all().filter((figure) => !figure.isOwn && gapTo(figure) < TAP_RADIUS);
    return figures.sort((a, b) => gapTo(a) - gapTo(b))[0];
  }
  /** A replica's listeners end when it leaves the view. */
  #watch(figure) {
    figure.combat.client.onHit(({ damage }) => {
      this.effects.float(`\u2212${damage}`, placeOf(figure), figure.isOwn ? RED : "#ffffff");
    });
    if (!figure.is("Avatar") || !figure.isOwn) {
      return;
    }
    let gold = figure.gold;
    figure.onChanged((property) => {
      if (property === "level") {
        this.effects.float(`Level ${figure.level}!`, placeOf(figure), "#b9f6ca", 4);
      } else if (property === "gold") {
        const gain = figure.gold - gold;
        gold = figure.gold;
        this.effects.float(
          `${gain > 0 ? "+" : "\u2212"}${Math.abs(gain)} gold`,
          placeOf(figure),
          GOLD,
          3
        );
      }
    });
  }
};
function placeOf(figure) {
  return figure.interpolatedPose.position;
}
function drawFigure(context, figure, isPrey, seconds) {
  oval(context, "#0003", 0, 0, 0.7, 0.24);
  if (isPrey) {
    ring(context, RED, 1.05);
  }
  if (figure.combat.hp === 0) {
    drawTreasure(context, seconds);
    return;
  }
  if (figure.combat.hp < FULL_HEALTH) {
    box(context, "#101a14", -0.65, -2.2, 1.3, 0.22);
    box(context, RED, -0.6, -2.16, 1.2 * figure.combat.hp / FULL_HEALTH, 0.14);
  }
  const { position, direction } = figure.interpolatedPose;
  const isWalking = distance(position, figure.position) > 0.01;
  const stride = isWalking ? Math.sin(seconds * 13 + figure.id) : 0;
  context.translate(0, -Math.abs(stride) * 0.06);
  context.scale(direction.yaw < 0 ? -1 : 1, 1);
  if (figure.is("Avatar")) {
    drawAvatar(context, figure.name, stride);
  } else {
    drawMonster(context, figure.kind, stride);
  }
}

// src/panels/status.ts
function showStatus({ client, me, isInDungeon }) {
  setText("connection", describeState(client.state));
  byId("connection", HTMLElement).classList.toggle(
    "is-connected",
    client.state.kind === "connected"
  );
  for (const button of byId("actions", HTMLElement).querySelectorAll("button")) {
    button.disabled = !me;
  }
  if (!me) {
    return;
  }
  setText("name", me.name);
  setText("level", `level ${me.level}`);
  setText("gold", `${me.gold} gold`);
  setText("bag", me.bag.map((stack) => `${stack.count}\xA0${stack.name}`).join(", "));
  byId("health", HTMLProgressElement).value = me.combat.hp / FULL_HEALTH;
  setText(
    "place",
    `${isInDungeon ? "Dungeon" : "Meadow"} ${Math.round(me.position.x)}, ${Math.round(me.position.z)}`
  );
  setText("travel", isInDungeon ? "Leave" : "Dungeon");
}
function describeState(state) {
  switch (state.kind) {
    case "connected":
      return "Connected";
    case "connecting":
      return "Connecting\u2026";
    case "reconnecting":
      return `Reconnecting, attempt ${state.attempt}\u2026`;
    default:
      return "Offline";
  }
}

// src/panels/trade.ts
function setUpTrade(game2) {
  const dialog = byId("trade", HTMLDialogElement);
  const choice = byId("trade-partner", HTMLSelectElement);
  let partners = [];
  function others() {
    return game2.replicas.all("Avatar").filter((avatar) => !avatar.isOwn);
  }
  function open(partner) {
    partners = others();
    choice.replaceChildren(...partners.map((avatar) => new Option(avatar.name)));
    choice.selectedIndex = partners.indexOf(partner);
    setText("trade-error", "");
    dialog.showModal();
  }
  async function offer() {
    const partner = partners[choice.selectedIndex];
    if (!game2.me || !partner || partner.hasLeft) {
      throw new Error("That player is no longer in sight.");
    }
    await game2.me.base.offer({
      partner: partner.id,
      gives: readGoods2("gives"),
      wants: readGoods2("wants")
    });
    dialog.close();
    showNotice(`${partner.name} has your offer.`);
  }
  onClick("open-trade", () => {
    const partner = game2.me && nearest(game2.me.position, others());
    if (partner) {
      open(partner);
    } else {
      showNotice("There is nobody in sight to trade with.");
    }
  });
  onClick("close-trade", () => dialog.close());
  onSubmit(
    "trade-form",
    () => offer().catch((error) => setText("trade-error", describeError(error)))
  );
  return open;
}
function readGoods2(side) {
  return {
    gold: Number(byId(`${side}-gold`, HTMLInputElement).value),
    item: byId(`${side}-item`, HTMLSelectElement).value,
    count: Number(byId(`${side}-count`, HTMLInputElement).value)
  };
}

// src/play/controls.ts
var DIRECTIONS = /* @__PURE__ */ new Map([
  ["ArrowUp", { x: 0, z: 1 }],
  ["ArrowLeft", { x: -1, z: 0 }],
  ["ArrowDown", { x: 0, z: -1 }],
  ["ArrowRight", { x: 1, z: 0 }],
  ["KeyW", { x: 0, z: 1 }],
  ["KeyA", { x: -1, z: 0 }],
  ["KeyS", { x: 0, z: -1 }],
  ["KeyD", { x: 1, z: 0 }]
]);
var Controls = class {
  #game;
  #scene;
  #hero;
  #openTrade;
  #heldKeys = /* @__PURE__ */ new Set();
  constructor(canvas2, game2, scene2, hero2, openTrade2) {
    this.#game = game2;
    this.#scene = scene2;
    this.#hero = hero2;
    this.#openTrade = openTrade2;
    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("keyup", (event) => this.#heldKeys.delete(event.code));
    addEventListener("blur", () => this.#heldKeys.clear());
    canvas2.addEventListener("click", (event) => this.#tap(event));
    onClick("fight", () => this.#huntNearest());
    onClick("travel", () => hero2.travel());
  }
  update() {
    const direction = { x: 0, z: 0 };
    for (const key of this.#heldKeys) {
      direction.x += DIRECTIONS.get(key)?.x ?? 0;
      direction.z += DIRECTIONS.get(key)?.z ?? 0;
    }
    this.#hero.steer(
      direction,
      this.#heldKeys.has("ShiftLeft") || this.#heldKeys.has("ShiftRight")
    );
  }
  #press(event) {
    const isTyping = event.target instanceof Element && event.target.closest("form, dialog") !== null;
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) {
      this.#heldKeys.clear();
    } else if (event.code === "KeyF") {
      this.#huntNearest();
    } else {
      this.#heldKeys.add(event.code);
    }
  }
  #tap(event) {
    if (!this.#game.me) {
      return;
    }
    const place = this.#scene.camera.placeUnder(event);
    const figure = this.#scene.figureAt(place);
    if (figure?.is("Monster")) {
      this.#hero.hunt(figure);
    } else if (figure?.is("Avatar")) {
      this.#openTrade(figure);
    } else {
      this.#hero.walkTo(place);
      this.#scene.effects.ripple(place, "#ffffff");
    }
  }
  #huntNearest() {
    const me = this.#game.me;
    const monster = me && nearest(me.position, this.#game.replicas.all("Monster"));
    if (monster) {
      this.#hero.hunt(monster);
    } else {
      showNotice("There is no monster in sight.");
    }
  }
};

// src/play/hero.ts
var REACH = 2.4;
var EDGE = 1e3;
var BLOW_MS = 450;
var STEP_MS = 50;
var LEAD = 0.25;
var WALK_SPEED = 4;
var RUN_SPEED = 12;
var Hero = class {
  #game;
  #prey;
  #nextStepAt = 0;
  #nextBlowAt = 0;
  constructor(game2) {
    this.#game = game2;
  }
  /** The monster that the avatar chases, strikes and then loots. */
  get prey() {
    return this.#prey?.hasLeft ? void 0 : this.#prey;
  }
  hunt(monster) {
    this.#prey = monster;
  }
  walkTo(place) {
    this.#prey = void 0;
    this.#nextStepAt = 0;
    this.#step(place, false);
  }
  /** Keeps going in `direction` for as long as this is called. */
  steer(direction, isRunning) {
    const me = this.#game.me;
    const length = Math.hypot(direction.x, direction.z);
    if (!me || length === 0) {
      return;
    }
    this.#prey = void 0;
    const ahead = (isRunning ? RUN_SPEED : WALK_SPEED) * LEAD / length;
    this.#step(
      { x: me.position.x + direction.x * ahead, z: me.position.z + direction.z * ahead },
      isRunning
    );
  }
  /** Enters a dungeon, or leaves it. */
  travel() {
    if (this.#game.isInDungeon) {
      this.#game.me?.cell.goHome();
    } else {
      this.#game.me?.cell.enterDungeon();
    }
  }
  update(now) {
    const me = this.#game.me;
    const prey = this.prey;
    if (!me || !prey) {
      return;
    }
    const gap = distance(me.position, prey.position);
    if (gap > REACH * 0.8) {
      this.#step(between2(prey.position, me.position, REACH * 0.6 / gap), false);
    }
    if (gap <= REACH && now >= this.#nextBlowAt) {
      this.#nextBlowAt = now + BLOW_MS;
      strikeOrLoot(me, prey);
    }
  }
  #step(goal, isRunning) {
    const now = performance.now();
    if (!this.#game.me || now < this.#nextStepAt) {
      return;
    }
    this.#nextStepAt = now + STEP_MS;
    this.#game.client.send(routes.avatarMove, {
      position: { x: withinEdge(goal.x), y: 0, z: withinEdge(goal.z) },
      mode: isRunning ? movement_exports2.MoveMode.Run : movement_exports2.MoveMode.Walk
    });
  }
};
function strikeOrLoot(me, prey) {
  if (prey.combat.hp > 0) {
    me.combat.cell.attack({ target: prey.id });
  } else {
    prey.cell.loot();
  }
}
function between2(from, to, share) {
  return { x: from.x + (to.x - from.x) * share, z: from.z + (to.z - from.z) * share };
}
function withinEdge(coordinate) {
  return Math.max(-EDGE, Math.min(EDGE, coordinate));
}

// src/play/session.ts
var RETRY_MS = 3e3;
var Session2 = class {
  /** Is told when the player is out, and has to log in by hand. */
  onEnded = () => {
  };
  #client;
  /** Kept while the player is in the game, and only in memory. */
  #credentials;
  constructor(client) {
    this.#client = client;
    client.onState((state) => {
      const credentials = this.#credentials;
      if (state.kind === "closed" && credentials) {
        this.#credentials = void 0;
        void this.#comeBack(credentials, state.cause);
      }
    });
  }
  async logIn(credentials) {
    try {
      await this.#client.connect();
      await this.#client.call(routes.loginEnter, credentials);
      this.#credentials = credentials;
    } catch (error) {
      await this.#client.close();
      throw error;
    }
  }
  async #comeBack(credentials, firstCause) {
    let cause = firstCause;
    while (isWorthAnotherLogin(cause)) {
      try {
        await this.logIn(credentials);
        return;
      } catch (error) {
        cause = error;
      }
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.onEnded(cause);
  }
};
function isWorthAnotherLogin(cause) {
  const codes = [
    Code.SessionEnded,
    Code.ConnectionLost,
    Code.TimedOut,
    Code.NotSent,
    Code.ShuttingDown,
    Code.Busy
  ];
  return cause instanceof StatusError && codes.includes(cause.code);
}

// src/main.ts
addEventListener("error", (event) => report(event, event.error));
addEventListener("unhandledrejection", (event) => report(event, event.reason));
var game = createGame(showError);
var session = new Session2(game.client);
var hero = new Hero(game);
var canvas = byId("world", HTMLCanvasElement);
var scene = new Scene(canvas, game);
setUpLogin(session);
setUpChat(game);
setUpOffers(game);
setUpLeaderboard(game);
var openTrade = setUpTrade(game);
var controls = new Controls(canvas, game, scene, hero, openTrade);
function report(event, error) {
  showError(error);
  if (error instanceof StatusError || error instanceof DeclaredError) {
    event.preventDefault();
  }
}
function frame(milliseconds) {
  requestAnimationFrame(frame);
  controls.update();
  hero.update(milliseconds);
  scene.draw(milliseconds / 1e3, hero.prey);
  showStatus(game);
}
requestAnimationFrame(frame);
