#nullable enable
using System;
using System.Threading;
using System.Threading.Tasks;

namespace Xmldef.Runtime
{
    /// <summary>An open stream of bytes both ways, of your own making. TCP, TLS and WebSocket need only a URL.</summary>
    /// <remarks>One send and one receive run at a time, from any thread, and must not block it. Disposing it must end both.</remarks>
    public interface IXmldefTransport : IDisposable
    {
        /// <summary>Sends all of <paramref name="bytes"/>, which are at most 64 KiB.</summary>
        ValueTask SendAsync(ReadOnlyMemory<byte> bytes, CancellationToken cancellation);

        /// <summary>Waits for some bytes, and returns how many: 0 at the end of the stream.</summary>
        ValueTask<int> ReceiveAsync(Memory<byte> buffer, CancellationToken cancellation);
    }

    /// <summary>A transport with no thread or callback, whose tasks end only when it is polled.</summary>
    internal interface IPolledTransport : IXmldefTransport
    {
        void Poll();
    }
}
