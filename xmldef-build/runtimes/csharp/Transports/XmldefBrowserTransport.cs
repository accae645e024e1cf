#if UNITY_WEBGL && !UNITY_EDITOR
#nullable enable
using System;
using System.IO;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

namespace Xmldef.Runtime
{
    /// <summary>The browser's WebSocket. It is polled, so JavaScript never calls into the game.</summary>
    internal sealed class XmldefBrowserTransport : IPolledTransport
    {
        // What XmldefSocketReceive returns in place of a count.
        private const int Nothing = 0;
        private const int Ended = -1;
        private const int NotOpened = -2;
        private const int TextMessage = -3;

        private readonly string _url;
        private readonly int _handle;
        private TaskCompletionSource<bool>? _sending;
        private ArraySegment<byte> _unsent;
        private TaskCompletionSource<int>? _receiving;
        private ArraySegment<byte> _room;

        public XmldefBrowserTransport(string url)
        {
            _url = url;
            _handle = BrowserSockets.XmldefSocketOpen(url);
        }

        public ValueTask SendAsync(ReadOnlyMemory<byte> bytes, CancellationToken cancellation)
        {
            MemoryMarshal.TryGetArray(bytes, out _unsent);
            if (TrySend()) return default;
            _sending = new TaskCompletionSource<bool>();
            return new ValueTask(_sending.Task);
        }

        public ValueTask<int> ReceiveAsync(Memory<byte> buffer, CancellationToken cancellation)
        {
            MemoryMarshal.TryGetArray<byte>(buffer, out _room);
            int outcome = Receive();
            if (outcome > 0) return new ValueTask<int>(outcome);
            _receiving = new TaskCompletionSource<int>();
            return new ValueTask<int>(_receiving.Task);
        }

        public void Poll()
        {
            if (_sending is { } sending && TrySend())
            {
                _sending = null;
                sending.SetResult(true);
            }
            if (!(_receiving is { } receiving)) return;
            int outcome = Receive();
            if (outcome == Nothing) return;
            _receiving = null;
            if (outcome >= Ended) receiving.SetResult(Math.Max(outcome, 0));
            else receiving.SetException(new IOException(Describe(outcome)));
        }

        public void Dispose() => BrowserSockets.XmldefSocketClose(_handle);

        private bool TrySend()
        {
            if (BrowserSockets.XmldefSocketIsReady(_handle) == 0) return false;
            BrowserSockets.XmldefSocketSend(_handle, _unsent.Array!, _unsent.Offset, _unsent.Count);
            return true;
        }

        private int Receive() => BrowserSockets.XmldefSocketReceive(_handle, _room.Array!, _room.Offset, _room.Count);

        private string Describe(int failure) => failure switch
        {
            NotOpened => $"cannot reach {_url}; the browser's console says why, and an https page needs wss",
            TextMessage => "the server sent a text message",
            _ => "too much has arrived while the game was not running",
        };
    }
}
#endif
