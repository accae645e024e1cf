#nullable enable
using System;
using System.Collections.Generic;

namespace Xmldef.Runtime
{
    /// <summary>Whom the server last named for each seat of its batches.</summary>
    internal sealed class Seats
    {
        private const int CodesAByte = 4;

        /// <summary>What a seat's two bits say. With 1 or 2, its update has the first or the second of the usual flags.</summary>
        private const int NoUpdate = 0, FlagsFollow = 3;

        /// <summary>In place of the flags, it says that an id comes before them.</summary>
        private const int NewOccupant = 0;

        private readonly Dictionary<int, int> _occupants = new Dictionary<int, int>();
        private readonly Updater _update;

        public Seats(Updater update) => _update = update;

        /// <summary>Reads what the flags of one entity's update announce.</summary>
        public delegate void Updater(int id, int flags, ref Records records);

        public void Clear() => _occupants.Clear();

        public void ReadBatch(int firstSeat, Records batch)
        {
            ReadOnlySpan<byte> usualFlags = batch.Take(2);
            ReadOnlySpan<byte> codes = batch.Take(batch.Number());
            for (int place = 0; place < codes.Length * CodesAByte; place++)
            {
                int seat = unchecked(firstSeat + place);
                int code = (codes[place / CodesAByte] >> (2 * (place % CodesAByte))) & 0b11;
                if (code == NoUpdate) continue;
                int flags = code == FlagsFollow ? ReadFlags(seat, ref batch) : usualFlags[code - 1];
                if (!_occupants.TryGetValue(seat, out int id)) throw new FormatException($"no entity has seat {seat}");
                _update(id, flags, ref batch);
            }
        }

        private int ReadFlags(int seat, ref Records batch)
        {
            int flags = batch.Byte();
            if (flags != NewOccupant) return flags;
            _occupants[seat] = batch.Number();
            return batch.Byte();
        }
    }
}
