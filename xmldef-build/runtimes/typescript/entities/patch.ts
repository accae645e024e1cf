import { Cursor } from "../connection/bytes.ts";

/** The server patches only a property that has at least so many bytes. */
export const MIN_PATCHED_BYTES = 32;
export const MAX_PROPERTY_BYTES = 64 << 20;

/** Makes a property's new bytes from its `old` ones. */
export function applyPatch(old: Uint8Array, patch: Uint8Array): Uint8Array {
  // A few bytes can ask for any number of copies, so measure before making room.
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

function* piecesOf(old: Uint8Array, patch: Uint8Array): Generator<Uint8Array> {
  const cursor = new Cursor(patch);
  while (cursor.hasMore) {
    const header = cursor.number();
    const count = header >>> 1;
    if ((header & 1) === 0) {
      yield cursor.take(count);
      continue;
    }
    const offset = cursor.number();
    if (offset + count > old.length) {
      throw new RangeError("a patch copies from beyond the old bytes");
    }
    yield old.subarray(offset, offset + count);
  }
}
