#if !UNITY_WEBGL || UNITY_EDITOR
#nullable enable
using System;
using System.IO;
using System.Net.WebSockets;
using System.Threading;
using System.Threading.Tasks;

namespace Xmldef.Runtime
{
    /// <summary>The binary messages of a <see cref="ClientWebSocket"/>, outside browsers.</summary>
    internal sealed class XmldefWebSocketTransport : IXmldefTransport
    {
        private readonly ClientWebSocket _socket = new ClientWebSocket();

        public static async Task<IXmldefTransport> DialAsync(Uri url, CancellationToken cancellation)
        {
            var transport = new XmldefWebSocketTransport();
            try
            {
                // The client has a heartbeat of its own.
                transport._socket.Options.KeepAliveInterval = TimeSpan.Zero;
                await transport._socket.ConnectAsync(url, cancellation).ConfigureAwait(false);
                return transport;
            }
            catch
            {
                transport.Dispose();
                throw;
            }
        }

        public ValueTask SendAsync(ReadOnlyMemory<byte> bytes, CancellationToken cancellation) =>
            _socket.SendAsync(bytes, WebSocketMessageType.Binary, endOfMessage: true, cancellation);

        public async ValueTask<int> ReceiveAsync(Memory<byte> buffer, CancellationToken cancellation)
        {
            while (true)
            {
                ValueWebSocketReceiveResult received = await _socket.ReceiveAsync(buffer, cancellation).ConfigureAwait(false);
                if (received.MessageType == WebSocketMessageType.Close) return 0;
                if (received.MessageType == WebSocketMessageType.Text) throw new IOException("the server sent a text message");
                // An empty message is not the end of the stream.
                if (received.Count > 0) return received.Count;
            }
        }

        public void Dispose() => _socket.Dispose();
    }
}
#endif
