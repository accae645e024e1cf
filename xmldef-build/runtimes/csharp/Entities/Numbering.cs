#nullable enable
using System;
using System.Collections.Generic;

namespace Xmldef.Runtime
{
    /// <summary>The server's numbers for one kind of entity, mapped to our members by name.</summary>
    internal sealed class Numbering
    {
        /// <summary>From a line of the server's name table, and one of our entities of that name.</summary>
        public Numbering(string[] columns, XmldefReplica sample)
        {
            string[] Column(int at) => at < columns.Length ? columns[at].Split(',') : Array.Empty<string>();
            Name = columns[0];
            Properties = Array.ConvertAll(Column(1), name => Find(sample, name, isMethod: false));
            Methods = Array.ConvertAll(Column(2), name => Find(sample, name, isMethod: true));
            ExposedNames = Column(3);
            for (int number = 0; number < ExposedNames.Length; number++) Exposed[ExposedNames[number]] = number;
        }

        public string Name { get; }

        /// <summary>Null stands for a member that only the server has.</summary>
        public Address?[] Properties { get; }

        public Address?[] Methods { get; }

        public string[] ExposedNames { get; }

        public Dictionary<string, int> Exposed { get; } = new Dictionary<string, int>();

        public static T? At<T>(T?[] all, int number) where T : class => (uint)number < (uint)all.Length ? all[number] : null;

        private static Address? Find(XmldefReplica sample, string name, bool isMethod)
        {
            string prefix = name.Substring(0, name.IndexOf('.') + 1);
            if (prefix.Length > 0 && sample.XmldefComponents?.ContainsKey(prefix) != true) return null;
            string member = name.Substring(prefix.Length);
            if (isMethod) return new Address(prefix, member, 0);
            int position = Array.IndexOf(sample.XmldefNode(prefix).XmldefPropertyNames, member);
            return position < 0 ? null : new Address(prefix, member, position);
        }

        /// <summary>A member of the entity, or of the component whose slot and a dot are its prefix.</summary>
        internal sealed class Address
        {
            public Address(string prefix, string member, int position)
            {
                Prefix = prefix;
                Member = member;
                Position = position;
            }

            public string Prefix { get; }

            public string Member { get; }

            /// <summary>Where a property stands among its holder's.</summary>
            public int Position { get; }
        }
    }
}
