import { CodecError, tooDeep, within } from "./errors.ts";
import { readUtf8 } from "./text.ts";

/** A tag and a number are read before their end is checked, so this much follows the input. */
const PADDING = 32;

/** Roughly what a string and a typed array take besides their contents. */
const STRING_BYTES = 16;
const TYPED_ARRAY_BYTES = 200;

/** A struct's fields by id, as the schema names them. */
export type FieldNames = { readonly [id: number]: string };

/**
 * Room for a padded copy of one message, and the steps that generated code takes to decode it.
 * The copy costs less than a `DataView` of each message would. It is a closure for the reason
 * that `makeWriter` gives.
 *
 * Each step reads at the position that it is given. If the value's size is not fixed, it leaves
 * the position after it in `next`. Reading a number checks no bound: the caller compares its
 * position with the message's end before the next field, and calls `finish` after the last.
 */
function makeReader(capacity: number) {
  const bytes = new Uint8Array(capacity + PADDING);
  const view = new DataView(bytes.buffer);
  const { clz32 } = Math;

  // A bigint is joined through views of one memory, which is much quicker than shifts.
  const signed = BigInt64Array.of(1n);
  const unsigned = new BigUint64Array(signed.buffer);
  const halves = new Int32Array(signed.buffer);
  // Where the low half is depends on the processor's byte order.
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
    skip,
  };

  /** Counts heap that the message is about to take. */
  function spend(size: number): void {
    self.memory -= size;
    if (self.memory < 0) {
      tooLarge();
    }
  }

  /** Ends a message or a packed list, whose last value must end where it does. */
  function finish(position: number, end: number): void {
    self.next = position === end ? end : truncated();
  }

  /** Adds a step to the path of an error that came after `tag`, in a message that has `fields`. */
  function located(
    error: unknown,
    end: number,
    fields: FieldNames,
    tag: number,
    key?: unknown,
  ): unknown {
    // What was read past the end is no cause of anything.
    const cause = self.next > end ? truncation() : error;
    self.next = 0;
    return (tag & 7) > 5 ? cause : within(cause, fields[tag >>> 3], key);
  }

  function byte(position: number): number {
    return view.getUint8(position);
  }

  /** A tag of any length. One with the id 0 or no wire type matches no field, and `skip` refuses it. */
  function longTag(position: number, end: number): number {
    const tag = wide(position);
    if (self.next > end || highHalf() !== 0 || self.next - position > 5) {
      invalidTag();
    }
    return tag >>> 0;
  }

  /** Reads a length, and returns where that many bytes end, which must be within `end`. */
  function delimited(position: number, end: number): number {
    const stop = position + 1 + byte(position);
    if (stop - position > 0x80 || stop > end) {
      return longDelimited(position, end);
    }
    self.next = position + 1;
    return stop;
  }

  function longDelimited(position: number, end: number): number {
    const length = wide(position);
    const fits = highHalf() === 0 && length >= 0 && length <= end - self.next;
    return fits ? self.next + length : truncated();
  }

  /** Starts on a message inside one that has `depth` levels left, and returns its end. */
  function nested(position: number, end: number, depth: number): number {
    const stop = delimited(position, end);
    return depth > 0 ? stop : tooDeep();
  }

  /** A mask of the bytes of `word` up to the first that ends a varint, or of all if none does. */
  function ownBits(word: number): number {
    const stops = ~word & 0x80808080;
    return stops ^ (stops - 1);
  }

  /** Joins the low seven bits of each of four bytes. */
  function gather(word: number): number {
    const pairs = (word & 0x7f007f) | ((word >> 1) & 0x3f803f80);
    return (pairs & 0x3fff) | ((pairs >> 16) << 14);
  }

  /** The low 32 bits of a varint. Its length is hard to predict, so four bytes are taken at once. */
  function int32(position: number): number {
    const word = view.getInt32(position, true);
    const own = ownBits(word);
    if ((word & own) < 0) {
      return wide(position);
    }
    self.next = position + 4 - (clz32(own) >> 3);
    return gather(word & own);
  }

  /** An enum's number, which is most often one byte. */
  function item(position: number): number {
    const first = byte(position);
    self.next = position + 1;
    return first < 0x80 ? first : int32(position);
  }

  /**
   * Reads a varint of any length into `halves`, and returns the low one. `gather` is spelled out,
   * because an engine that inlines this much has no allowance left for that.
   */
  function wide(position: number): number {
    let first = view.getInt32(position, true);
    let second = view.getInt32(position + 4, true);
    const firstOwn = ownBits(first);
    first &= firstOwn;
    const secondOwn = ownBits(second) & (first >> 31);
    second &= secondOwn;
    self.next = position + 8 - ((clz32(firstOwn) + clz32(secondOwn)) >> 3);
    const top = second < 0 ? lastBytes(position + 8) : 0;
    first = (first & 0x7f007f) | ((first >> 1) & 0x3f803f80);
    second = (second & 0x7f007f) | ((second >> 1) & 0x3f803f80);
    first = (first & 0x3fff) | ((first >> 16) << 14) | (second << 28);
    halves[LOW] = first;
    halves[LOW ^ 1] = ((second & 0x3fff) >> 4) | ((second >> 16) << 10) | (top << 24);
    return first;
  }

  /** The top eight bits of a varint, from its ninth byte and the tenth if it has one. */
  function lastBytes(position: number): number {
    const ninth = byte(position);
    const tenth = byte(position + 1) * (ninth >> 7);
    self.next = position + 1 + (ninth >> 7);
    if (tenth > 1) {
      throw new CodecError("invalidVarint", "a varint holds more than 64 bits");
    }
    return (ninth & 0x7f) | (tenth << 7);
  }

  /** The high half of what `wide` read last. */
  function highHalf(): number {
    return halves[LOW ^ 1] as number;
  }

  function uint32(position: number): number {
    return int32(position) >>> 0;
  }

  function sint32(position: number): number {
    const zigzag = int32(position);
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  function uint64(position: number): bigint {
    wide(position);
    return unsigned[0] as bigint;
  }

  function int64(position: number): bigint {
    wide(position);
    return signed[0] as bigint;
  }

  function bool(position: number): boolean {
    return item(position) !== 0 || (self.next > position + 4 && highHalf() !== 0);
  }

  function fixed32(position: number): number {
    return view.getUint32(position, true);
  }

  function sfixed32(position: number): number {
    return view.getInt32(position, true);
  }

  function float(position: number): number {
    return view.getFloat32(position, true);
  }

  function double(position: number): number {
    return view.getFloat64(position, true);
  }

  function string(position: number, end: number): string {
    const stop = delimited(position, end);
    const start = self.next;
    spend(stop - start + STRING_BYTES);
    self.next = stop;
    return readUtf8(bytes, start, stop);
  }

  /** How many varints end between `start` and `stop`. */
  function countVarints(start: number, stop: number): number {
    let count = 0;
    for (let position = start; position < stop; position += 4) {
      const past = position + 4 - stop;
      const stops = ~view.getInt32(position, true) << ((past & ~(past >> 31)) << 3);
      count += Math.imul((stops >> 7) & 0x1010101, 0x1010101) >> 24;
    }
    return count;
  }

  /** Skips the value after `tag`, unless the tag has the id of one of `fields`. */
  function skip(
    position: number,
    tag: number,
    end: number,
    depth: number,
    fields: FieldNames,
  ): void {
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

  function skipGroup(position: number, endTag: number, end: number, depth: number): void {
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

const USUAL_CAPACITY = 1 << 20;
const usualReader = /* @__PURE__ */ makeReader(USUAL_CAPACITY);

/** The reader of the message that is being decoded. */
export let reader = usualReader;

/** Starts on `message`. A huge one has a reader of its own, until the next message comes. */
export function load(message: Uint8Array): void {
  if (message.length > USUAL_CAPACITY) {
    reader = makeReader(message.length);
  } else if (reader !== usualReader) {
    reader = usualReader;
  }
  reader.bytes.set(message);
  reader.next = 0;
}

// These steps would gain little in the closure, and out here a bundler can drop them.

export function readSint64(position: number): bigint {
  const zigzag = reader.uint64(position);
  return (zigzag >> 1n) ^ -(zigzag & 1n);
}

export function readFixed64(position: number): bigint {
  return reader.view.getBigUint64(position, true);
}

export function readSfixed64(position: number): bigint {
  return reader.view.getBigInt64(position, true);
}

/** A copy of a `bytes` value. */
export function readBytes(position: number, end: number): Uint8Array {
  const stop = reader.delimited(position, end);
  const start = reader.next;
  reader.spend(stop - start + TYPED_ARRAY_BYTES);
  reader.next = stop;
  return reader.bytes.slice(start, stop);
}

/** `kept`, and after it the field that has just been skipped, whose value began at `start`. */
export function keep(kept: Uint8Array | undefined, tag: number, start: number): Uint8Array {
  const value = reader.bytes.subarray(start, reader.next);
  let length = kept?.length ?? 0;
  const most = length + 5 + value.length;
  let room = new Uint8Array(kept?.buffer ?? new ArrayBuffer(0));
  if (most > room.length) {
    // Doubling keeps the time linear, however many fields there are.
    const capacity = Math.max(most, 2 * room.length);
    reader.spend(capacity - room.length + (kept ? 0 : TYPED_ARRAY_BYTES));
    const larger = new Uint8Array(capacity);
    larger.set(room);
    room = larger;
  }
  let rest = tag;
  for (; rest >= 0x80; rest >>>= 7) {
    room[length++] = rest | 0x80;
  }
  room[length++] = rest;
  room.set(value, length);
  return room.subarray(0, length + value.length);
}

function truncation(): CodecError {
  return new CodecError("truncated", "the bytes end inside a value");
}

function truncated(): never {
  throw truncation();
}

function tooLarge(): never {
  throw new CodecError("tooLarge", "the value needs more than the memory limit");
}

function invalidTag(): never {
  throw new CodecError("invalidTag", "a field tag is malformed");
}

function unmatchedGroup(): never {
  throw new CodecError("unmatchedGroup", "a group's start and end do not match");
}
