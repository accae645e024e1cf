import { CodecError, tooDeep, within } from "./errors.ts";
import { readUtf8 } from "./text.ts";
import { HALVES, LOW, SIGNED, UNSIGNED } from "./words.ts";

/** A tag and a number are read before their end is checked, so this much follows the input. */
const PADDING = 32;

/** Roughly what a string and a typed array take besides their contents. */
const STRING_BYTES = 16;
const TYPED_ARRAY_BYTES = 200;

/** A struct's fields by id, as the schema names them. */
export type FieldNames = { readonly [id: number]: string };

function truncated(): CodecError {
  return new CodecError("truncated", "the bytes end inside a value");
}

function invalidTag(): never {
  throw new CodecError("invalidTag", "a field tag is malformed");
}

function unmatchedGroup(): never {
  throw new CodecError("unmatchedGroup", "a group's start and end do not match");
}

/** Joins the low seven bits of each of four bytes. */
function gather(word: number): number {
  const pairs = (word & 0x7f007f) | ((word >> 1) & 0x3f803f80);
  return (pairs & 0x3fff) | ((pairs >> 2) & 0xfffc000);
}

/**
 * A cursor over a padded copy of one message, for generated code.
 *
 * Reading a number checks no bound. The caller compares `position` with the message's end before
 * the next field, and calls {@link Reader.finish} after the last.
 */
export class Reader {
  readonly bytes: Uint8Array;
  readonly view: DataView;
  position = 0;
  /** How many more bytes of heap the message may take. */
  memory = 0;
  /** The high half of the last varint that {@link Reader.wide} read. */
  high = 0;

  /** Makes room for a message of `capacity` bytes. */
  constructor(capacity: number) {
    this.bytes = new Uint8Array(capacity + PADDING);
    this.view = new DataView(this.bytes.buffer);
  }

  /** Counts heap that the message is about to take. */
  spend(bytes: number): void {
    this.memory -= bytes;
    if (this.memory < 0) {
      throw new CodecError("tooLarge", "the value needs more than the memory limit");
    }
  }

  /** Refuses a last value that reached past `end`. */
  finish(end: number): void {
    if (this.position > end) {
      throw truncated();
    }
  }

  /** Refuses a packed list whose last item is not whole. */
  finishPacked(stop: number): void {
    if (this.position !== stop) {
      throw truncated();
    }
  }

  /** Adds a step to an error's path. What was read past `end` is no cause of anything. */
  within(error: unknown, end: number, field?: string, key?: unknown): unknown {
    return within(this.position > end ? truncated() : error, field, key);
  }

  /** The next tag. One with the id 0 or no wire type matches no field, and `skip` refuses it. */
  tag(): number {
    const first = this.bytes[this.position] as number;
    if (first < 0x80) {
      this.position++;
      return first;
    }
    return this.longTag();
  }

  longTag(): number {
    const start = this.position;
    const tag = this.wide();
    return this.high !== 0 || this.position - start > 5 ? invalidTag() : tag >>> 0;
  }

  /** Reads a length, and returns where that many bytes end, which must be within `end`. */
  delimited(end: number): number {
    const first = this.bytes[this.position] as number;
    const stop = first < 0x80 ? ++this.position + first : this.longLength() + this.position;
    if (stop > end) {
      throw truncated();
    }
    return stop | 0;
  }

  longLength(): number {
    const length = this.wide();
    return this.high === 0 ? length >>> 0 : 2 ** 32;
  }

  /** Starts on a message inside one that has `depth` levels left, and returns its end. */
  nested(end: number, depth: number): number {
    const stop = this.delimited(end);
    return depth > 0 ? stop : tooDeep();
  }

  /** The low 32 bits of a varint. Its length is hard to predict, so four bytes are taken at once. */
  int32(): number {
    const word = this.view.getInt32(this.position, true);
    const stops = ~word & 0x80808080;
    if (stops === 0) {
      return this.wide();
    }
    const own = stops ^ (stops - 1);
    this.position += 4 - (Math.clz32(own) >> 3);
    return gather(word & own);
  }

  /** Reads a varint of any length. It returns the low half, and leaves the other in `high`. */
  wide(): number {
    const view = this.view;
    const start = this.position;
    const first = view.getInt32(start, true);
    let stops = ~first & 0x80808080;
    let own = stops ^ (stops - 1);
    const low = gather(first & own);
    if (stops !== 0) {
      this.position = start + 4 - (Math.clz32(own) >> 3);
      this.high = 0;
      return low;
    }
    const second = view.getInt32(start + 4, true);
    stops = ~second & 0x80808080;
    own = stops ^ (stops - 1);
    const middle = gather(second & own);
    let top = 0;
    if (stops !== 0) {
      this.position = start + 8 - (Math.clz32(own) >> 3);
    } else {
      top = view.getUint8(start + 8);
      const hasTenth = top >> 7;
      const tenth = view.getUint8(start + 9) * hasTenth;
      this.position = start + 9 + hasTenth;
      if (tenth > 1) {
        throw new CodecError("invalidVarint", "a varint holds more than 64 bits");
      }
      top = (top & 0x7f) | (tenth << 7);
    }
    this.high = (middle >> 4) | (top << 24);
    return low | (middle << 28);
  }

  uint32(): number {
    return this.int32() >>> 0;
  }

  sint32(): number {
    const zigzag = this.int32();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  uint64(): bigint {
    HALVES[LOW] = this.wide();
    HALVES[LOW ^ 1] = this.high;
    return UNSIGNED[0] as bigint;
  }

  int64(): bigint {
    HALVES[LOW] = this.wide();
    HALVES[LOW ^ 1] = this.high;
    return SIGNED[0] as bigint;
  }

  sint64(): bigint {
    const low = this.wide();
    const sign = -(low & 1);
    HALVES[LOW] = ((low >>> 1) | (this.high << 31)) ^ sign;
    HALVES[LOW ^ 1] = (this.high >>> 1) ^ sign;
    return SIGNED[0] as bigint;
  }

  bool(): boolean {
    return (this.wide() | this.high) !== 0;
  }

  /** Steps over `count` bytes, and returns where they start. */
  advance(count: number): number {
    const start = this.position;
    this.position = start + count;
    return start;
  }

  fixed32(): number {
    return this.view.getUint32(this.advance(4), true);
  }

  sfixed32(): number {
    return this.view.getInt32(this.advance(4), true);
  }

  fixed64(): bigint {
    return this.view.getBigUint64(this.advance(8), true);
  }

  sfixed64(): bigint {
    return this.view.getBigInt64(this.advance(8), true);
  }

  float(): number {
    return this.view.getFloat32(this.advance(4), true);
  }

  double(): number {
    return this.view.getFloat64(this.advance(8), true);
  }

  string(end: number): string {
    const stop = this.delimited(end);
    const start = this.position;
    this.spend(stop - start + STRING_BYTES);
    this.position = stop;
    return readUtf8(this.bytes, start, stop);
  }

  /** A copy of a `bytes` value. */
  blob(end: number): Uint8Array {
    const stop = this.delimited(end);
    const start = this.position;
    this.spend(stop - start + TYPED_ARRAY_BYTES);
    this.position = stop;
    return this.bytes.slice(start, stop);
  }

  /** How many varints end before `stop`. */
  countVarints(stop: number): number {
    let count = 0;
    let next = this.position;
    for (; next + 4 <= stop; next += 4) {
      count += Math.imul((~this.view.getInt32(next, true) >> 7) & 0x1010101, 0x1010101) >> 24;
    }
    const own = (1 << ((stop - next) * 8)) - 1;
    const stops = (~this.view.getInt32(next, true) & own) >> 7;
    return count + (Math.imul(stops & 0x1010101, 0x1010101) >> 24);
  }

  /** Skips the value after `tag`, unless the tag has the id of one of `fields`. */
  skip(tag: number, end: number, depth: number, fields: FieldNames): void {
    const id = tag >>> 3;
    const wireType = tag & 7;
    this.finish(end);
    if (id === 0 || wireType > 5) {
      invalidTag();
    } else if (id in fields) {
      throw new CodecError("wrongWireType", "the field was encoded as another type");
    } else if (wireType === 0) {
      this.wide();
    } else if (wireType === 2) {
      this.position = this.delimited(end);
    } else if (wireType === 3) {
      this.skipGroup(tag + 1, end, depth);
    } else if (wireType === 4) {
      unmatchedGroup();
    } else {
      this.position += wireType === 1 ? 8 : 4;
    }
    this.finish(end);
  }

  skipGroup(endTag: number, end: number, depth: number): void {
    if (depth <= 0) {
      tooDeep();
    }
    while (this.position < end) {
      const tag = this.tag();
      if (tag === endTag) {
        return;
      }
      this.skip(tag, end, depth - 1, {});
    }
    unmatchedGroup();
  }
}

/** Skips a field as {@link Reader.skip} does, and returns `kept` with that field after it. */
export function keep(
  reader: Reader,
  tag: number,
  end: number,
  depth: number,
  fields: FieldNames,
  kept: Uint8Array | undefined,
): Uint8Array {
  const start = reader.position;
  reader.skip(tag, end, depth, fields);
  let length = kept?.length ?? 0;
  const most = length + 5 + reader.position - start;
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
  room.set(reader.bytes.subarray(start, reader.position), length);
  return room.subarray(0, length + reader.position - start);
}
