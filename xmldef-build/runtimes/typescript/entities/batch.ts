import type { Cursor } from "../connection/bytes.ts";

const CODES_A_BYTE = 4;
/** A seat's code if it has no update. With 1 or 2 it has the usual flags, and with 3 its own. */
const NO_UPDATE = 0;
/** In place of the flags, it says that an id comes before them. */
const NEW_OCCUPANT = 0;
/** Of field 1, as a varint. */
const NUMBER_KEY = 0x08;

/** Whom the server last named for each seat of its batches. */
export class Seats {
  readonly #occupants = new Map<number, number>();

  /** Calls `update` for each entity in the batch, to read what its flags announce. */
  readBatch(firstSeat: number, batch: Cursor, update: (id: number, flags: number) => void): void {
    const usualFlags = batch.take(2);
    const codes = batch.delimited();
    for (let place = 0; place < codes.length * CODES_A_BYTE; place++) {
      const seat = firstSeat + place;
      const byte = codes[Math.floor(place / CODES_A_BYTE)] ?? 0;
      const code = (byte >> (2 * (place % CODES_A_BYTE))) & 0b11;
      if (code === NO_UPDATE) {
        continue;
      }
      const flags = usualFlags[code - 1] ?? this.#readFlags(seat, batch);
      const id = this.#occupants.get(seat);
      if (id === undefined) {
        throw new RangeError(`no entity has seat ${seat}`);
      }
      update(id, flags);
    }
  }

  #readFlags(seat: number, batch: Cursor): number {
    const flags = batch.byte();
    if (flags !== NEW_OCCUPANT) {
      return flags;
    }
    this.#occupants.set(seat, batch.number());
    return batch.byte();
  }
}

/** Reads a varint, and returns the bytes of a property that has it as its value. */
export function readNumberProperty(cursor: Cursor): Uint8Array {
  return Uint8Array.of(NUMBER_KEY, ...cursor.varintBytes());
}
