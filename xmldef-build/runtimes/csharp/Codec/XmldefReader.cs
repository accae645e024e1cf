#nullable enable
using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Text;

namespace Xmldef.Runtime
{
    /// <summary>How a value is laid out, which is all that is needed to skip it.</summary>
    internal enum WireType { Varint, Fixed64, Delimited, StartGroup, EndGroup, Fixed32 }

    /// <summary>The steps that generated code takes to decode. Each throws a <see cref="FormatException"/> on bad bytes.</summary>
    internal ref struct XmldefReader
    {
        private const MethodImplOptions Inline = MethodImplOptions.AggressiveInlining;
        private const string Truncated = "the bytes end inside a value";
        private const string UnmatchedGroup = "a group's start and end do not match";
        private const string MalformedTag = "a field tag is malformed";

        private readonly ReadOnlySpan<byte> _bytes;
        private int _at;
        /// <summary>Where the innermost message or run ends.</summary>
        private int _limit;
        private int _depthLeft;
        private long _memoryLeft;

        internal XmldefReader(ReadOnlySpan<byte> bytes, int maxDepth, long maxMemory, XmldefSpares? spares)
        {
            _bytes = bytes;
            _at = 0;
            _limit = bytes.Length;
            _depthLeft = maxDepth;
            _memoryLeft = maxMemory;
            Spares = spares;
            Path = null;
        }

        internal XmldefSpares? Spares { get; }

        internal string? Path { get; private set; }

        internal bool HasMore => _at < _limit;

        internal ReadOnlySpan<byte> Rest => _bytes.Slice(_at, _limit - _at);

        internal static void Fail(string reason) => throw new FormatException(reason);

        /// <summary>An exception filter that catches nothing, and notes the field on the way out.</summary>
        internal bool Within(string step)
        {
            Path = step + Path;
            return false;
        }

        [MethodImpl(Inline)]
        internal void Spend(long bytes)
        {
            if ((_memoryLeft -= bytes) < 0) Fail("the value needs more than the memory limit");
        }

        /// <summary>Pays for an object, and returns a spare one if there is any.</summary>
        [MethodImpl(Inline)]
        internal T? Take<T>(int bytes) where T : class
        {
            Spend(bytes);
            return Spares?.Take<T>();
        }

        [MethodImpl(Inline)]
        internal uint Tag()
        {
            uint first = _bytes[_at];
            if (first < 8 || first >= 0x80) return LongTag();
            _at++;
            return first;
        }

        private uint LongTag()
        {
            int start = _at;
            ulong tag = UInt64();
            if (tag < 8 || tag > uint.MaxValue || _at - start > 5) Fail(MalformedTag);
            return (uint)tag;
        }

        /// <summary>Other decoders skip a field that has the wrong wire type, and so lose its data in silence.</summary>
        [MethodImpl(Inline)]
        internal void Expect(uint tag, WireType expected)
        {
            if ((tag & 7) != (uint)expected) Refuse(tag);
        }

        private static void Refuse(uint tag) =>
            Fail((tag & 7) > (uint)WireType.Fixed32 ? MalformedTag : "the field was encoded as another type");

        /// <summary>Reads a whole word with no branch for each byte, whose count is hard to predict.</summary>
        internal ulong UInt64()
        {
            if (_bytes.Length - _at < 8) return ByteByByte();
            ulong word = BinaryPrimitives.ReadUInt64LittleEndian(_bytes.Slice(_at, 8));
            ulong stops = ~word & 0x80808080_80808080;
            if (stops == 0) return ByteByByte();
            ulong ours = stops ^ (stops - 1);
            _at += (int)(unchecked((ours & 0x01010101_01010101) * 0x01010101_01010101) >> 56);
            if (_at > _limit) Fail(Truncated);
            word &= ours;
            word = (word & 0x007f007f_007f007f) | (word & 0x7f007f00_7f007f00) >> 1;
            word = (word & 0x00003fff_00003fff) | (word & 0x3fff0000_3fff0000) >> 2;
            return (word & 0x0fffffff) | word >> 32 << 28;
        }

        private ulong ByteByByte()
        {
            ulong value = 0;
            for (int shift = 0; ; shift += 7)
            {
                ulong next = _bytes[Advance(1)];
                if (shift == 63 && next > 1) Fail("a varint holds more than 64 bits");
                value |= (next & 0x7f) << shift;
                if (next < 0x80) return value;
            }
        }

        /// <summary>Reads a varint that is most often one byte.</summary>
        [MethodImpl(Inline)]
        private ulong Small() => _at < _limit && _bytes[_at] < 0x80 ? _bytes[_at++] : UInt64();

        /// <summary>Steps over <paramref name="count"/> bytes, and returns where they start.</summary>
        [MethodImpl(Inline)]
        private int Advance(int count)
        {
            int start = _at;
            if (count > _limit - start) Fail(Truncated);
            _at = start + count;
            return start;
        }

        [MethodImpl(Inline)]
        private int Length()
        {
            ulong length = Small();
            if (length > (ulong)(_limit - _at)) Fail(Truncated);
            return (int)length;
        }

        internal bool Bool() => Small() != 0;

        [MethodImpl(Inline)]
        internal int Enum() => unchecked((int)Small());

        internal int Int32() => unchecked((int)UInt64());

        internal long Int64() => unchecked((long)UInt64());

        internal uint UInt32() => unchecked((uint)UInt64());

        internal int SInt32() => (int)Unzigzag(UInt32());

        internal long SInt64() => Unzigzag(UInt64());

        internal sbyte Int8() => (sbyte)Narrow(SInt32(), sbyte.MinValue, sbyte.MaxValue);

        internal short Int16() => (short)Narrow(SInt32(), short.MinValue, short.MaxValue);

        internal byte UInt8() => (byte)Narrow(UInt32(), 0, byte.MaxValue);

        internal ushort UInt16() => (ushort)Narrow(UInt32(), 0, ushort.MaxValue);

        [MethodImpl(Inline)]
        internal int SFixed32() => BinaryPrimitives.ReadInt32LittleEndian(_bytes.Slice(Advance(4), 4));

        internal long SFixed64() => BinaryPrimitives.ReadInt64LittleEndian(_bytes.Slice(Advance(8), 8));

        internal uint Fixed32() => unchecked((uint)SFixed32());

        internal ulong Fixed64() => unchecked((ulong)SFixed64());

        [MethodImpl(Inline)]
        internal float Float() => BitConverter.Int32BitsToSingle(SFixed32());

        internal double Double() => BitConverter.Int64BitsToDouble(SFixed64());

        private static long Unzigzag(ulong value) => (long)(value >> 1) ^ -(long)(value & 1);

        private static long Narrow(long value, long min, long max)
        {
            if (value < min || value > max) Fail($"{value} is out of range for the field's type");
            return value;
        }

        private ReadOnlySpan<byte> Delimited()
        {
            int length = Length();
            return _bytes.Slice(Advance(length), length);
        }

        internal string String()
        {
            ReadOnlySpan<byte> bytes = Delimited();
            Spend(24 + bytes.Length);
            try
            {
                return XmldefBuffer.StrictUtf8.GetString(bytes);
            }
            catch (DecoderFallbackException)
            {
                throw new FormatException("the string is not UTF-8");
            }
        }

        internal byte[] Bytes()
        {
            ReadOnlySpan<byte> bytes = Delimited();
            Spend(24 + bytes.Length);
            return Spares?.Copy(bytes) ?? bytes.ToArray();
        }

        /// <summary>Enters a nested message. <see cref="EndMessage"/> takes what it returns.</summary>
        [MethodImpl(Inline)]
        internal int BeginMessage(uint tag)
        {
            Expect(tag, WireType.Delimited);
            if (--_depthLeft < 0) Fail(XmldefCodecException.TooDeep);
            int length = Length(), outer = _limit;
            _limit = _at + length;
            return outer;
        }

        [MethodImpl(Inline)]
        internal void EndMessage(int outer)
        {
            _depthLeft++;
            _limit = outer;
        }

        /// <summary>Enters a packed run, or one number as if it were one, and makes room in <paramref name="list"/>.</summary>
        internal int BeginRun<T>(uint tag, WireType item, int itemBytes, List<T> list)
        {
            int count = BeginRun(tag, item, out int outer);
            Spend((long)count * itemBytes);
            if (list.Capacity - list.Count < count) list.Capacity = Math.Max(list.Count + count, list.Capacity * 2);
            return outer;
        }

        private int BeginRun(uint tag, WireType item, out int outer)
        {
            outer = _limit;
            if ((tag & 7) != (uint)WireType.Delimited)
            {
                Expect(tag, item);
                int start = _at;
                Skip(tag);
                (_limit, _at) = (_at, start);
                return 1;
            }
            int length = Length();
            _limit = _at + length;
            if (item != WireType.Varint) return length / (item == WireType.Fixed32 ? 4 : 8);
            foreach (byte next in Rest) length -= next >> 7;
            return length;
        }

        internal void EndRun(int outer) => _limit = outer;

        /// <summary>Steps over the value of a field that the struct does not declare.</summary>
        internal void Skip(uint tag)
        {
            switch ((WireType)(tag & 7))
            {
                case WireType.Varint: UInt64(); break;
                case WireType.Fixed64: Advance(8); break;
                case WireType.Delimited: Advance(Length()); break;
                case WireType.Fixed32: Advance(4); break;
                case WireType.StartGroup: SkipGroup(tag + 1); break;
                case WireType.EndGroup: Fail(UnmatchedGroup); break;
                default: Fail(MalformedTag); break;
            }
        }

        private void SkipGroup(uint end)
        {
            if (--_depthLeft < 0) Fail(XmldefCodecException.TooDeep);
            while (true)
            {
                if (!HasMore) Fail(UnmatchedGroup);
                uint tag = Tag();
                if (tag == end) break;
                Skip(tag);
            }
            _depthLeft++;
        }

        /// <summary>Appends such a field to <paramref name="kept"/>.</summary>
        internal void Keep(uint tag, XmldefBuffer kept)
        {
            int start = _at;
            Skip(tag);
            Spend(5 + _at - start);
            kept.Tag(tag).Raw(_bytes.Slice(start, _at - start));
        }
    }
}
