#nullable enable
using System;

namespace Xmldef.Runtime
{
    /// <summary>Encodes and decodes requests by route.</summary>
    public interface IXmldefCodec
    {
        /// <summary>Encodes a request, which must be of the route's type, into a new array.</summary>
        ArraySegment<byte> Encode(uint routeId, object message);

        /// <summary>Decodes a request into a new message.</summary>
        object Decode(uint routeId, ReadOnlySpan<byte> payload);
    }
}
