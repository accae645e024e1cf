#nullable enable
using System;

namespace Xmldef.Runtime
{
    /// <summary>Where messages are encoded. It grows as needed, so keep one and clear it.</summary>
    public sealed partial class XmldefBuffer
    {
        private byte[] _bytes;
        private int _length;

        /// <summary>A buffer with an array of its own.</summary>
        public XmldefBuffer() : this(new byte[256]) { }

        /// <summary>A buffer that writes from the start of your array, until fewer than 16 bytes are left.</summary>
        public XmldefBuffer(byte[] bytes)
        {
            _bytes = bytes;
        }

        /// <summary>All that was written. It is valid until the next change.</summary>
        public ArraySegment<byte> Written => new ArraySegment<byte>(_bytes, 0, _length);

        /// <summary>Forgets what was written, and keeps the room.</summary>
        public void Clear() => _length = 0;

        internal int Length => _length;

        internal void RemoveFirst(int count)
        {
            if (count == 0) return;
            _length -= count;
            Buffer.BlockCopy(_bytes, count, _bytes, 0, _length);
        }

        private void Grow(int needed) => Array.Resize(ref _bytes, Math.Max(checked(_length + needed), _bytes.Length * 2));
    }
}
