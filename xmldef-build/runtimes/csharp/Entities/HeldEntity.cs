#nullable enable
using System;
using System.Collections.Generic;

namespace Xmldef.Runtime
{
    /// <summary>What is kept of an entity beside its properties.</summary>
    internal sealed class HeldEntity
    {
        /// <summary>A shorter value is never patched.</summary>
        private const int MinPatchedBytes = 32;

        /// <summary>The encodings that the server may patch, by its number for the property.</summary>
        private Dictionary<int, byte[]>? _encoded;

        public RoundedPose Pose;

        public HeldEntity(XmldefReplicas replicas, Numbering numbering, int id, bool isOwn)
        {
            Replicas = replicas;
            Numbering = numbering;
            Id = id;
            IsOwn = isOwn;
        }

        public XmldefReplicas Replicas { get; }

        public Numbering Numbering { get; }

        public int Id { get; }

        public bool HasLeft { get; set; }

        public bool IsOwn { get; }

        public bool IsElsewhere { get; set; }

        /// <summary>It is null for an entity that has not moved since it entered or teleported.</summary>
        public Track? Track { get; set; }

        /// <summary>Whether the game has heard of it. It never does if the entity came in a packet that was malformed.</summary>
        public bool IsAnnounced { get; set; }

        /// <summary>The whole new encoding of a property, of which the server sent <paramref name="bytes"/>.</summary>
        public ReadOnlySpan<byte> Complete(int number, ReadOnlySpan<byte> bytes, bool isPatch)
        {
            byte[]? old = null;
            _encoded?.Remove(number, out old);
            if (isPatch) bytes = Patch(old, bytes);
            if (bytes.Length >= MinPatchedBytes) (_encoded ??= new Dictionary<int, byte[]>())[number] = bytes.ToArray();
            return bytes;
        }

        private static ReadOnlySpan<byte> Patch(ReadOnlySpan<byte> old, ReadOnlySpan<byte> patch)
        {
            var whole = new System.IO.MemoryStream(old.Length);
            for (var steps = new Records(patch); steps.HasMore;)
            {
                int step = steps.Number();
                var source = new Records(old);
                if ((step & 1) == 1) source.Take(steps.Number());
                whole.Write((step & 1) == 1 ? source.Take(step >> 1) : steps.Take(step >> 1));
                if (whole.Length > Records.MaxBytes) XmldefReader.Fail("a patched property is too large");
            }
            return whole.GetBuffer().AsSpan(0, (int)whole.Length);
        }
    }
}
