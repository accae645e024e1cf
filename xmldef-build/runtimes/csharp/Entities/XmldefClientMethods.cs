#nullable enable
using System;

namespace Xmldef.Runtime
{
    /// <summary>The base of a replica's <c>Client</c>, which has an event for each method that the server calls.</summary>
    public abstract class XmldefClientMethods
    {
        private protected XmldefClientMethods() { }

        /// <summary>Decodes a call, and returns what raises its event. It is null if this schema has no such method.</summary>
        internal virtual Action<Herald>? XmldefCall(string method, XmldefCodecBase codec, ReadOnlySpan<byte> arguments) => null;

        /// <summary>The listeners are looked up late, as the game subscribes when it hears of an entry in the same packet.</summary>
        private protected static Action<Herald> XmldefRaise<T>(Func<Action<T>?> listeners, T call) => herald => herald.Tell(listeners(), call);
    }
}
