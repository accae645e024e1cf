#nullable enable
using System;
using System.Text;

namespace Xmldef.Runtime
{
    /// <summary>The unread part of a packet of entity records.</summary>
    internal ref struct Records
    {
        /// <summary>The most that one property takes. A packet holds one of that size, and room for more.</summary>
        public const int MaxBytes = 64 << 20;

        /// <summary>The flag of an update that holds properties, and the kinds of the records that are no updates.</summary>
        public const int Properties = 0x40, Enter = 0x80, Leave = 0x81, Call = 0x82, Reset = 0x83, Names = 0x84, Refused = 0x85, Answer = 0x86;
        public const int Space = 0x87, SpaceData = 0x88, Elsewhere = 0x89, Time = 0x8a, Teleported = 0x8b, Batch = 0x8c;

        /// <summary>The flag of an update in a batch whose properties are each one varint.</summary>
        public const int Numbers = 0x80;

        private static readonly UTF8Encoding StrictUtf8 = new UTF8Encoding(false, throwOnInvalidBytes: true);

        public Records(ReadOnlySpan<byte> bytes) => Rest = bytes;

        public ReadOnlySpan<byte> Rest { get; private set; }

        public bool HasMore => !Rest.IsEmpty;

        public ReadOnlySpan<byte> Take(int count)
        {
            if ((uint)count > (uint)Rest.Length) XmldefReader.Fail("the bytes end inside an entity record");
            ReadOnlySpan<byte> taken = Rest.Slice(0, count);
            Rest = Rest.Slice(count);
            return taken;
        }

        public byte Byte() => Take(1)[0];

        public int Number()
        {
            int value = 0;
            for (int shift = 0; shift < 35; shift += 7)
            {
                byte next = Byte();
                value |= (next & 0x7f) << shift;
                if (next < 0x80) return value;
            }
            throw new FormatException("a number in an entity record holds more than 32 bits");
        }

        public ulong Long()
        {
            ulong value = 0;
            for (int shift = 0; shift < 70; shift += 7)
            {
                byte next = Byte();
                value |= (ulong)(next & 0x7f) << shift;
                if (next < 0x80) return value;
            }
            throw new FormatException("a number in an entity record holds more than 64 bits");
        }

        /// <summary>The bytes of the next varint.</summary>
        public ReadOnlySpan<byte> VarintBytes()
        {
            Records ahead = this;
            ahead.Long();
            return Take(Rest.Length - ahead.Rest.Length);
        }

        public string Text()
        {
            try
            {
                return StrictUtf8.GetString(Take(Number()));
            }
            catch (DecoderFallbackException)
            {
                throw new FormatException("a text in an entity record is not UTF-8");
            }
        }

        public int Signed()
        {
            int zigzag = Number();
            return (int)(unchecked((uint)zigzag) >> 1) ^ -(zigzag & 1);
        }

        /// <summary>Splits off the next packet, if all of it is there.</summary>
        public bool TryPacket(out ReadOnlySpan<byte> packet)
        {
            packet = default;
            int last = 0;
            while (last < Rest.Length && last < 5 && Rest[last] >= 0x80) last++;
            if (last == Rest.Length) return false;
            Records ahead = this;
            int length = ahead.Number();
            if ((uint)length > 2 * MaxBytes) XmldefReader.Fail("a packet of entity records is too large");
            if (length > ahead.Rest.Length) return false;
            packet = ahead.Take(length);
            Rest = ahead.Rest;
            return true;
        }
    }
}
