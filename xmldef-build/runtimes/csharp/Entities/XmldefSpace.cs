#nullable enable
using System;
using System.Collections.Generic;

namespace Xmldef.Runtime
{
    /// <summary>The space that this client's own entity is in.</summary>
    public sealed class XmldefSpace
    {
        /// <summary>Far more than a world sends. Each key takes memory beside its characters.</summary>
        private const int MaxKeys = 1 << 16;

        private readonly SortedDictionary<string, string> _data = new SortedDictionary<string, string>(StringComparer.Ordinal);
        private long _characters;

        internal XmldefSpace(Records contents)
        {
            Id = unchecked((uint)contents.Number());
            Name = contents.Text();
            for (uint left = unchecked((uint)contents.Number()); left > 0; left--) Set(contents.Text(), contents.Text());
        }

        /// <summary>The space's id, which tells two instances of one name apart.</summary>
        public uint Id { get; }

        /// <summary>The space's name. It is empty if the game has chosen the space's number.</summary>
        public string Name { get; }

        /// <summary>What the game tells the clients in this space, such as the map to load.</summary>
        public IReadOnlyDictionary<string, string> Data => _data;

        /// <summary>Sets or removes one key, and returns it.</summary>
        internal string Change(Records contents)
        {
            string key = contents.Text();
            Set(key, contents.HasMore ? contents.Text() : null);
            return key;
        }

        private void Set(string key, string? text)
        {
            if (_data.TryGetValue(key, out string? old))
            {
                _data.Remove(key);
                _characters -= key.Length + old.Length;
            }
            if (text == null) return;
            _data.Add(key, text);
            _characters += key.Length + text.Length;
            if (_data.Count > MaxKeys || _characters > Records.MaxBytes) XmldefReader.Fail("a space has too much data");
        }
    }
}
