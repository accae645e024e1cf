#nullable enable
using System;

namespace Xmldef.Runtime
{
    /// <summary>All of the generated <c>XmldefCodec</c> but its table of routes.</summary>
    public abstract class XmldefCodecBase : IXmldefCodec
    {
        private readonly XmldefSpares _spares = new XmldefSpares();

        private protected XmldefCodecBase() { }

        /// <summary>How many levels may nest inside the outermost message.</summary>
        public int MaxDepth { get; set; } = 100;

        /// <summary>Roughly how many bytes of heap one decoded message may take.</summary>
        public long MaxMemory { get; set; } = 64 << 20;

        /// <summary>Appends a message to your buffer, and allocates nothing if it has room.</summary>
        /// <exception cref="XmldefCodecException">It holds a null, half a surrogate pair, or itself.</exception>
        public void Encode<T>(T message, XmldefBuffer buffer) where T : IXmldefMessage
        {
            if (message == null) throw new ArgumentNullException(nameof(message));
            int start = buffer.Start(MaxDepth);
            try
            {
                message.XmldefWrite(buffer);
            }
            catch (Exception error) when (XmldefCodecException.Covers(error))
            {
                throw new XmldefCodecException("encode", message.XmldefName() + buffer.Abandon(start), error);
            }
        }

        /// <summary>Decodes into a message that you have just made, and returns it. Any other is merged into.</summary>
        /// <exception cref="XmldefCodecException">The bytes are no such message.</exception>
        public T Decode<T>(ReadOnlySpan<byte> payload, T empty) where T : IXmldefMessage => Read(payload, empty, null);

        /// <summary>Replaces the contents of <paramref name="message"/>, and returns it.</summary>
        /// <remarks>
        /// The objects and arrays that it held are reused, here or in a later call, so keep no
        /// reference to them. Unlike the other methods, this is for one thread at a time.
        /// </remarks>
        /// <exception cref="XmldefCodecException">The bytes are no such message.</exception>
        public T DecodeInto<T>(ReadOnlySpan<byte> payload, T message) where T : IXmldefMessage
        {
            message.XmldefReset(_spares);
            return Read(payload, message, _spares);
        }

        /// <inheritdoc/>
        public ArraySegment<byte> Encode(uint routeId, object message) => EncodeAs(Request(routeId), message);

        /// <inheritdoc/>
        public object Decode(uint routeId, ReadOnlySpan<byte> payload) => Read(payload, Request(routeId), null);

        /// <summary>Encodes a call's response or a stream's item.</summary>
        public ArraySegment<byte> EncodeReply(uint routeId, object message) => EncodeAs(Reply(routeId), message);

        /// <summary>Decodes a call's response or a stream's item.</summary>
        public object DecodeReply(uint routeId, ReadOnlySpan<byte> payload) => Read(payload, Reply(routeId), null);

        /// <summary>An empty request of this route, if there is such a route.</summary>
        private protected abstract IXmldefMessage? NewRequest(uint routeId);

        /// <summary>An empty reply of this route, if it has one.</summary>
        private protected abstract IXmldefMessage? NewReply(uint routeId);

        /// <summary>Merges into a message that has its defaults.</summary>
        internal T Read<T>(ReadOnlySpan<byte> payload, T message, XmldefSpares? spares) where T : IXmldefMessage
        {
            var reader = new XmldefReader(payload, MaxDepth, MaxMemory, spares);
            try
            {
                message.XmldefRead(ref reader);
                return message;
            }
            catch (FormatException error)
            {
                throw new XmldefCodecException("decode", message.XmldefName() + reader.Path, error);
            }
        }

        private IXmldefMessage Request(uint routeId) =>
            NewRequest(routeId) ?? throw new ArgumentException($"no route has the id 0x{routeId:x}");

        private IXmldefMessage Reply(uint routeId) =>
            NewReply(routeId) ?? throw new ArgumentException($"no call or stream has the route id 0x{routeId:x}");

        private ArraySegment<byte> EncodeAs(IXmldefMessage expected, object message)
        {
            if (!(message is IXmldefMessage given) || given.GetType() != expected.GetType())
            {
                throw new ArgumentException($"the route carries {expected.XmldefName()}, not {message ?? "null"}");
            }
            var buffer = new XmldefBuffer();
            Encode(given, buffer);
            return buffer.Written;
        }
    }
}
