#nullable enable
using System;
using System.Collections.Generic;

namespace Xmldef.Runtime
{
    /// <summary>A map's entries in key order, in a list that is lent until it is disposed.</summary>
    internal readonly struct SortedEntries<TKey, TValue> : IDisposable where TKey : notnull
    {
        [ThreadStatic]
        private static Stack<List<KeyValuePair<TKey, TValue>>>? t_spares;

        private readonly List<KeyValuePair<TKey, TValue>> _entries;

        public SortedEntries(Dictionary<TKey, TValue> map, Comparison<KeyValuePair<TKey, TValue>> order)
        {
            _entries = t_spares?.Count > 0 ? t_spares.Pop() : new List<KeyValuePair<TKey, TValue>>();
            foreach (KeyValuePair<TKey, TValue> entry in map) _entries.Add(entry);
            _entries.Sort(order);
        }

        public List<KeyValuePair<TKey, TValue>>.Enumerator GetEnumerator() => _entries.GetEnumerator();

        public void Dispose()
        {
            _entries.Clear();
            (t_spares ??= new Stack<List<KeyValuePair<TKey, TValue>>>()).Push(_entries);
        }
    }

    internal static class MapOrder
    {
        /// <summary>By UTF-8 bytes, in which a surrogate pair comes after every other character.</summary>
        public static int Compare(string left, string right)
        {
            for (int at = 0; at < left.Length && at < right.Length; at++)
            {
                if (left[at] != right[at]) return Rank(left[at]) - Rank(right[at]);
            }
            return left.Length - right.Length;
        }

        private static int Rank(char unit) => char.IsSurrogate(unit) ? unit + 0x10000 : unit;
    }
}
