#nullable enable
using System;

namespace Xmldef.Runtime
{
    /// <summary>The settings of one client. Set them before the client is made.</summary>
    public sealed class XmldefOptions
    {
        /// <summary>The game calls <see cref="XmldefClient.Update"/> itself, and all callbacks and continuations run there.</summary>
        public bool ManualUpdate { get; set; }

        /// <summary>Where handlers and listeners run, outside Unity and without <see cref="ManualUpdate"/>.</summary>
        /// <remarks>With none, that is the synchronization context of <c>ConnectAsync</c>, or else a thread of the client's.</remarks>
        public IMainThreadDispatcher? Dispatcher { get; set; }

        /// <summary>Whether a lost link is dialled again, once the server has given a resume token.</summary>
        public bool Reconnect { get; set; } = true;

        /// <summary>How long after a lost link the client gives up. A server keeps the session for 60 s by default.</summary>
        public TimeSpan ReconnectTimeout { get; set; } = TimeSpan.FromSeconds(60);

        /// <summary>The <see cref="XmldefClient.ResumeToken"/> of an earlier client, whose session this one goes on with.</summary>
        public byte[]? ResumeToken { get; set; }

        /// <summary>Is told what a handler throws, and of a push that does not decode.</summary>
        public Action<Exception> OnError { get; set; } = DefaultPump.Log;

        /// <summary>Decodes each route's pushes into one instance, which is a handler's only until it returns.</summary>
        public bool ReuseMessages { get; set; }

        /// <summary>Bytes of your own for the hello, such as a ticket.</summary>
        public byte[] Application { get; set; } = Array.Empty<byte>();

        /// <summary>How long dialling and the handshake may take, for each attempt.</summary>
        public TimeSpan HandshakeTimeout { get; set; } = TimeSpan.FromSeconds(10);

        /// <summary>How long an entity's call waits for its response, and a route's if it has no <c>timeoutMs</c>.</summary>
        public TimeSpan CallTimeout { get; set; } = TimeSpan.FromSeconds(30);

        /// <summary>After this much silence the server is pinged, and after three times as much given up.</summary>
        public TimeSpan Heartbeat { get; set; } = TimeSpan.FromSeconds(15);

        /// <summary>The largest frame that is received. The server is told, and sends none larger.</summary>
        public int MaxFrameBytes { get; set; } = 1 << 20;

        /// <summary>How many bytes may wait to be sent, and how many for the game's callbacks.</summary>
        public int MaxQueuedBytes { get; set; } = 4 << 20;

        /// <summary>How many of the server's calls and streams may be open at once.</summary>
        public int MaxCallsInFlight { get; set; } = 256;

        /// <summary>A steady clock in place of the system's.</summary>
        internal Func<TimeSpan>? RealTime { get; set; }
    }
}
