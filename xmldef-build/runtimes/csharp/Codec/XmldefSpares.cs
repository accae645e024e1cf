#nullable enable
using System;
using System.Collections.Generic;
using System.Threading;

namespace Xmldef.Runtime
{
    /// <summary>The parts of messages that were decoded over, waiting to be used again.</summary>
    internal sealed class XmldefSpares
    {
        /// <summary>An array serves only its own length, so the others must not pile up.</summary>
        private const int MaxArrays = 1024;
        private const int ArraysSearched = 16;

        private static int s_typeCount;

        private Stack<object>?[] _byType = Array.Empty<Stack<object>?>();
        private readonly List<byte[]> _arrays = new List<byte[]>();

        private static class Slot<T>
        {
            public static readonly int Index = Interlocked.Increment(ref s_typeCount);
        }

        private Stack<object> Shelf(int index)
        {
            if (index >= _byType.Length) Array.Resize(ref _byType, index * 2);
            return _byType[index] ??= new Stack<object>();
        }

        internal T? Take<T>() where T : class => Shelf(Slot<T>.Index).TryPop(out object? spare) ? (T)spare : null;

        internal void Put<T>(T? spare) where T : class
        {
            if (spare != null) Shelf(Slot<T>.Index).Push(spare);
        }

        /// <summary>The last goes first, so that each is taken for the place that it had.</summary>
        internal void PutAll<T>(List<T> spares) where T : class
        {
            Stack<object> shelf = Shelf(Slot<T>.Index);
            for (int at = spares.Count - 1; at >= 0; at--) shelf.Push(spares[at]);
        }

        internal void PutBytes(byte[]? spare)
        {
            if (_arrays.Count == MaxArrays) _arrays.RemoveRange(0, MaxArrays / 2);
            if (spare?.Length > 0) _arrays.Add(spare);
        }

        internal byte[] Copy(ReadOnlySpan<byte> bytes)
        {
            for (int tried = 0; tried < Math.Min(_arrays.Count, 2 * ArraysSearched); tried++)
            {
                // From both ends: a list gave up its first array first, and a struct its arrays just now.
                int at = tried % 2 == 0 ? _arrays.Count - 1 - tried / 2 : tried / 2;
                byte[] spare = _arrays[at];
                if (spare.Length != bytes.Length) continue;
                _arrays.RemoveAt(at);
                bytes.CopyTo(spare);
                return spare;
            }
            return bytes.ToArray();
        }
    }
}
