#nullable enable
using System;

namespace Xmldef.Runtime
{
    /// <summary>The settings of one connection. Set them before the client is made.</summary>
    public sealed class XmldefOptions
    {
        /// <summary>Where handlers run. With none, that is the transport's thread.</summary>
        public IMainThreadDispatcher? Dispatcher { get; set; }

        /// <summary>Is told what a handler throws, and of a push that does not decode.</summary>
        public Action<Exception> OnError { get; set; } = error => Console.Error.WriteLine(error);

        /// <summary>Decodes each route's pushes into one instance, which is a handler's only until it returns.</summary>
        public bool ReuseMessages { get; set; }

        /// <summary>Bytes of your own for the hello, such as a ticket.</summary>
        public byte[] Application { get; set; } = Array.Empty<byte>();

        /// <summary>How long the handshake may take.</summary>
        public TimeSpan HandshakeTimeout { get; set; } = TimeSpan.FromSeconds(10);

        /// <summary>How long an entity's call waits for its response, and a route's if it has no <c>timeoutMs</c>.</summary>
        public TimeSpan CallTimeout { get; set; } = TimeSpan.FromSeconds(30);

        /// <summary>After this much silence the server is pinged, and after three times as much given up.</summary>
        public TimeSpan Heartbeat { get; set; } = TimeSpan.FromSeconds(15);

        /// <summary>The largest frame that is received. The server is told, and sends none larger.</summary>
        public int MaxFrameBytes { get; set; } = 1 << 20;

        /// <summary>How many bytes may wait to be sent, and how many for the dispatcher.</summary>
        public int MaxQueuedBytes { get; set; } = 4 << 20;

        /// <summary>How many of the server's calls and streams may be open at once.</summary>
        public int MaxCallsInFlight { get; set; } = 256;
    }
}
