#nullable enable
using System;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;
using Xmldef.Runtime;

/// <summary>Plain TCP. Copy it into your game; for TLS, wrap the stream in an <c>SslStream</c>.</summary>
public sealed class TcpTransport : IXmldefTransport
{
    private readonly TcpClient _socket;
    private readonly NetworkStream _stream;

    private TcpTransport(TcpClient socket)
    {
        _socket = socket;
        _stream = socket.GetStream();
    }

    /// <summary>Opens a connection.</summary>
    public static async Task<TcpTransport> ConnectAsync(string host, int port)
    {
        // Frames are batched already, so Nagle's algorithm would only delay them.
        var socket = new TcpClient { NoDelay = true };
        try
        {
            await socket.ConnectAsync(host, port).ConfigureAwait(false);
            return new TcpTransport(socket);
        }
        catch
        {
            socket.Dispose();
            throw;
        }
    }

    /// <inheritdoc/>
    public ValueTask SendAsync(ReadOnlyMemory<byte> bytes, CancellationToken cancellation) =>
        _stream.WriteAsync(bytes, cancellation);

    /// <inheritdoc/>
    public ValueTask<int> ReceiveAsync(Memory<byte> buffer, CancellationToken cancellation) =>
        _stream.ReadAsync(buffer, cancellation);

    /// <inheritdoc/>
    public void Dispose() => _socket.Dispose();
}
