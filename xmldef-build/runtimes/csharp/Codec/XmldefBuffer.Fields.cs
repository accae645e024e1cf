#nullable enable
using System;
using System.Buffers.Binary;
using System.Runtime.CompilerServices;
using System.Text;

namespace Xmldef.Runtime
{
    // The steps that generated code takes to encode.
    public sealed partial class XmldefBuffer
    {
        private const MethodImplOptions Inline = MethodImplOptions.AggressiveInlining;
        private const int MaxVarintBytes = 10;

        internal static readonly UTF8Encoding StrictUtf8 = new UTF8Encoding(false, true);

        private int _depthLeft;
        private string? _path;

        internal int Start(int maxDepth)
        {
            _depthLeft = maxDepth;
            return _length;
        }

        /// <summary>Takes back a message that failed, and says where it did.</summary>
        internal string? Abandon(int start)
        {
            string? path = _path;
            (_length, _path) = (start, null);
            return path;
        }

        /// <summary>An exception filter that catches nothing, and notes the field on the way out.</summary>
        internal bool Within(string step)
        {
            _path = step + _path;
            return false;
        }

        // By bits, not by value: -0.0 must be written.
        internal static bool IsSet(float value) => BitConverter.SingleToInt32Bits(value) != 0;

        internal static bool IsSet(double value) => BitConverter.DoubleToInt64Bits(value) != 0;

        [MethodImpl(Inline)]
        private void Reserve(int count)
        {
            if (_bytes.Length - _length < count) Grow(count);
        }

        /// <summary>Writes a varint that is most often one byte: a tag, a length, an enum.</summary>
        [MethodImpl(Inline)]
        internal XmldefBuffer Tag(uint value)
        {
            byte[] bytes = _bytes;
            int at = _length;
            if (value < 0x80 && (uint)at < (uint)bytes.Length)
            {
                bytes[at] = (byte)value;
                _length = at + 1;
            }
            else
            {
                UInt64(value);
            }
            return this;
        }

        /// <summary>Writes a whole word with no branch for each byte, whose count is hard to predict.</summary>
        internal void UInt64(ulong value)
        {
            Reserve(MaxVarintBytes);
            ulong groups = (value & 0x0fffffff) | (value & 0x00ffffff_f0000000) << 4;
            groups = (groups & 0x00003fff_00003fff) | (groups & 0x0fffc000_0fffc000) << 2;
            groups += groups & 0x3f803f80_3f803f80;
            ulong higher = groups >> 8 | value >> 56 << 55 & 0x7f000000_00000000 | (value >> 56 & 1) << 56;
            higher |= higher >> 8;
            higher |= higher >> 16;
            higher |= higher >> 32;
            ulong continued = unchecked(higher + 0x7f7f7f7f_7f7f7f7f) & 0x80808080_80808080;
            BinaryPrimitives.WriteUInt64LittleEndian(new Span<byte>(_bytes, _length, 8), groups | continued);
            _length += 1 + (int)(unchecked((continued >> 7) * 0x01010101_01010101) >> 56);
            if (value >> 56 == 0) return;
            _bytes[_length - 1] = (byte)(value >> 56);
            _bytes[_length] = 1;
            _length += (int)(value >> 63);
        }

        internal void Bool(bool value) => Tag(value ? 1u : 0u);

        [MethodImpl(Inline)]
        internal void Enum(int value)
        {
            if (value >= 0) Tag((uint)value);
            else Int64(value);
        }

        internal void Int64(long value) => UInt64(unchecked((ulong)value));

        internal void EntityId(int value) => UInt64(unchecked((uint)value));

        internal void SInt64(long value) => Int64(value << 1 ^ value >> 63);

        [MethodImpl(Inline)]
        internal void SFixed32(int value)
        {
            Reserve(4);
            BinaryPrimitives.WriteInt32LittleEndian(new Span<byte>(_bytes, _length, 4), value);
            _length += 4;
        }

        [MethodImpl(Inline)]
        internal void SFixed64(long value)
        {
            Reserve(8);
            BinaryPrimitives.WriteInt64LittleEndian(new Span<byte>(_bytes, _length, 8), value);
            _length += 8;
        }

        internal void Fixed32(uint value) => SFixed32(unchecked((int)value));

        internal void Fixed64(ulong value) => SFixed64(unchecked((long)value));

        [MethodImpl(Inline)]
        internal void Float(float value) => SFixed32(BitConverter.SingleToInt32Bits(value));

        internal void Double(double value) => SFixed64(BitConverter.DoubleToInt64Bits(value));

        internal void String(string value)
        {
            int start = BeginRun();
            // Counting first would cost a second pass, so it waits until the worst case does not fit.
            if ((_bytes.Length - _length) / 3 < value.Length) Reserve(StrictUtf8.GetByteCount(value));
            _length += StrictUtf8.GetBytes(value, 0, value.Length, _bytes, _length);
            EndRun(start);
        }

        internal void Bytes(byte[] value) => Tag((uint)value.Length).Raw(value);

        internal void Raw(ReadOnlySpan<byte> bytes)
        {
            Reserve(bytes.Length);
            bytes.CopyTo(_bytes.AsSpan(_length));
            _length += bytes.Length;
        }

        /// <summary>Sets one byte aside for a length. Patching it in afterwards saves a sizing pass.</summary>
        [MethodImpl(Inline)]
        internal int BeginRun() => Tag(0)._length;

        [MethodImpl(Inline)]
        internal void EndRun(int start)
        {
            int length = _length - start;
            if (length < 0x80) _bytes[start - 1] = (byte)length;
            else WidenLength(start, length);
        }

        [MethodImpl(Inline)]
        internal int BeginMessage()
        {
            if (--_depthLeft < 0) XmldefReader.Fail(XmldefCodecException.TooDeep);
            return BeginRun();
        }

        [MethodImpl(Inline)]
        internal void EndMessage(int start)
        {
            _depthLeft++;
            EndRun(start);
        }

        private void WidenLength(int start, int length)
        {
            int shift = 0;
            for (int rest = length >> 7; rest != 0; rest >>= 7) shift++;
            Reserve(shift);
            Buffer.BlockCopy(_bytes, start, _bytes, start + shift, length);
            for (int group = 0; group <= shift; group++)
            {
                _bytes[start - 1 + group] = (byte)(length >> 7 * group & 0x7f | (group < shift ? 0x80 : 0));
            }
            _length += shift;
        }
    }
}
