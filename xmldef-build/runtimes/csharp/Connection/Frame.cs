#nullable enable
using System;
using System.Text;

namespace Xmldef.Runtime
{
    internal enum FrameKind : byte
    {
        Hello = 1, Welcome, Descriptor, Close, Ping, Pong, Send, Call, Open, Cancel, Credit, Opened, Item, Done, Failed, Status, Refused,
        Token,
    }

    /// <summary>One frame: <c>length kind [extensions] [id] [number] body</c>.</summary>
    internal readonly struct Frame
    {
        /// <summary>How many items a stream may send ahead of its reader.</summary>
        public const int StreamWindow = 64;

        private const int HasExtensions = 0x80;
        private const int MaxReasonChars = 300;

        public Frame(FrameKind kind, ulong id = 0, uint number = 0, ArraySegment<byte> body = default)
        {
            Kind = kind;
            Id = id;
            Number = number;
            Body = body;
        }

        public FrameKind Kind { get; }

        public ulong Id { get; }

        /// <summary>A route id, a status code or a count.</summary>
        public uint Number { get; }

        public ArraySegment<byte> Body { get; }

        /// <summary>The count of bytes after its length.</summary>
        public int Length => 1 + (HasId(Kind) ? Size(Id) : 0) + (HasNumber(Kind) ? Size(Number) : 0) + Body.Count;

        public static Frame Of(FrameKind kind, ulong id, XmldefStatusException status)
        {
            string reason = status.Reason.Substring(0, Math.Min(status.Reason.Length, MaxReasonChars));
            return new Frame(kind, id, (uint)status.Code, Encoding.UTF8.GetBytes(reason));
        }

        public XmldefStatusException ToStatus() => new XmldefStatusException((XmldefCode)Number, Encoding.UTF8.GetString(Body));

        public void Write(XmldefBuffer buffer)
        {
            buffer.Tag((uint)Length).Tag((uint)Kind);
            if (HasId(Kind)) buffer.UInt64(Id);
            if (HasNumber(Kind)) buffer.UInt64(Number);
            buffer.Raw(Body);
        }

        /// <summary>Takes the first frame of <paramref name="bytes"/>, if it is whole, and returns its size or 0.</summary>
        public static int Read(ReadOnlySpan<byte> bytes, int maxLength, out Frame frame)
        {
            frame = default;
            int prefix = 0;
            while (prefix < bytes.Length && prefix < 10 && bytes[prefix] >= 0x80) prefix++;
            if (prefix++ == bytes.Length) return 0;
            ulong length = new XmldefReader(bytes, 0, 0, null).UInt64();
            if (length > (ulong)maxLength)
            {
                throw new XmldefStatusException(XmldefCode.TooLarge, $"a frame of {length} bytes is over the limit of {maxLength}");
            }
            if (length == 0) XmldefReader.Fail("a frame is empty");
            if (bytes.Length - prefix < (int)length) return 0;

            var kind = (FrameKind)(bytes[prefix] & ~HasExtensions);
            var reader = new XmldefReader(bytes.Slice(prefix + 1, (int)length - 1), 0, 0, null);
            if (kind >= FrameKind.Hello && kind <= FrameKind.Token)
            {
                if (bytes[prefix] >= HasExtensions) reader.Skip((uint)WireType.Delimited);
                ulong id = HasId(kind) ? reader.UInt64() : 0;
                ulong number = HasNumber(kind) ? reader.UInt64() : 0;
                if (number > uint.MaxValue) XmldefReader.Fail("a frame's number has more than 32 bits");
                frame = new Frame(kind, id, (uint)number, reader.Rest.ToArray());
            }
            return prefix + (int)length;
        }

        private static bool HasId(FrameKind kind) => kind is >= FrameKind.Call and <= FrameKind.Refused;

        private static bool HasNumber(FrameKind kind) =>
            kind is FrameKind.Close or FrameKind.Send or FrameKind.Call or FrameKind.Open or FrameKind.Credit or FrameKind.Status
                or FrameKind.Refused;

        private static int Size(ulong value) => value < 0x80 ? 1 : 1 + Size(value >> 7);
    }
}
