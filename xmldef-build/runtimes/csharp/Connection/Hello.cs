#nullable enable
using System;
using System.Collections.Generic;

namespace Xmldef.Runtime
{
    /// <summary>What each side says of itself in the handshake.</summary>
    internal sealed class Hello
    {
        public const int MaxBytes = 256 << 10;

        private const uint FrameVersion = 1;

        public string PackageId = "";
        public string Version = "";
        public string Hash = "";
        public (string Name, string Hash)[] Modules = Array.Empty<(string, string)>();
        /// <summary>0 if it is not stated.</summary>
        public ulong MaxFrameBytes;
        /// <summary>0 if it is not stated.</summary>
        public uint MaxEntityCallsPerSecond;
        public bool IsResumed;

        public ArraySegment<byte> Encode(XmldefOptions options, byte[]? resumeToken)
        {
            var buffer = new XmldefBuffer();
            buffer.Tag(Key(1, WireType.Varint)).UInt64(FrameVersion);
            buffer.Tag(Key(2)).String(PackageId);
            buffer.Tag(Key(3)).String(Version);
            buffer.Tag(Key(4)).String(Hash);
            var modules = new Dictionary<string, string>();
            foreach ((string name, string hash) in Modules) modules[name] = hash;
            var names = new List<string>(modules.Keys);
            names.Sort(MapOrder.Compare);
            foreach (string name in names)
            {
                int start = buffer.Tag(Key(5)).BeginRun();
                buffer.Tag(Key(1)).String(name);
                buffer.Tag(Key(2)).String(modules[name]);
                buffer.EndRun(start);
            }
            if (options.Application.Length > 0) buffer.Tag(Key(6)).Bytes(options.Application);
            buffer.Tag(Key(7, WireType.Varint)).Int64(options.MaxFrameBytes);
            if (resumeToken != null) buffer.Tag(Key(10)).Bytes(resumeToken);
            // `reads_batches`
            buffer.Tag(Key(14, WireType.Varint)).UInt64(1);
            return buffer.Written;
        }

        public static Hello Decode(ReadOnlySpan<byte> body)
        {
            var hello = new Hello();
            ulong frameVersion = 0;
            var reader = new XmldefReader(body, 100, 4L * MaxBytes, null);
            while (reader.HasMore)
            {
                uint tag = reader.Tag();
                if (tag == Key(1, WireType.Varint)) frameVersion = reader.UInt64();
                else if (tag == Key(3)) hello.Version = reader.String();
                else if (tag == Key(4)) hello.Hash = reader.String();
                else if (tag == Key(7, WireType.Varint)) hello.MaxFrameBytes = reader.UInt64();
                else if (tag == Key(9, WireType.Varint)) hello.MaxEntityCallsPerSecond = (uint)Math.Min(reader.UInt64(), uint.MaxValue);
                else if (tag == Key(11, WireType.Varint)) hello.IsResumed = reader.UInt64() != 0;
                else reader.Skip(tag);
            }
            if (frameVersion == FrameVersion) return hello;
            string reason = $"frames of version {FrameVersion} are spoken here, not {frameVersion}";
            throw new XmldefStatusException(XmldefCode.UnsupportedVersion, reason);
        }

        private static uint Key(uint id, WireType type = WireType.Delimited) => id << 3 | (uint)type;
    }
}
