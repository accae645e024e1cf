using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

/// <summary>A transport whose other end is the test.</summary>
sealed class ScriptedTransport : Xmldef.Runtime.IXmldefTransport
{
    readonly object _lock = new object();
    readonly List<byte> _unread = new List<byte>();
    readonly List<byte> _sent = new List<byte>();
    readonly SemaphoreSlim _changed = new SemaphoreSlim(0);
    readonly int _pieceLength;
    bool _isReaderWaiting;
    bool _hasEnded;

    /// <summary>The client reads at most <paramref name="pieceLength"/> bytes at a time.</summary>
    public ScriptedTransport(int pieceLength) => _pieceLength = pieceLength;

    /// <summary>Whether the client has dealt with all that it was given, or reads no more.</summary>
    public bool IsIdle
    {
        get
        {
            lock (_lock) return _isReaderWaiting || _hasEnded;
        }
    }

    public void Give(byte[] bytes)
    {
        lock (_lock)
        {
            _unread.AddRange(bytes);
            _isReaderWaiting = false;
        }
        _changed.Release();
    }

    public void HangUp()
    {
        lock (_lock) _hasEnded = true;
        _changed.Release();
    }

    /// <summary>The next frame that the client has sent, or null. <paramref name="prefix"/> is the size of its length.</summary>
    public byte[] TakeFrame(out int prefix)
    {
        lock (_lock)
        {
            int length = 0;
            prefix = 0;
            do
            {
                if (prefix == _sent.Count) return null;
                length |= (_sent[prefix] & 0x7f) << (7 * prefix);
            }
            while (_sent[prefix++] >= 0x80);
            if (_sent.Count < prefix + length) return null;
            byte[] frame = _sent.GetRange(0, prefix + length).ToArray();
            _sent.RemoveRange(0, frame.Length);
            return frame;
        }
    }

    public ValueTask SendAsync(ReadOnlyMemory<byte> bytes, CancellationToken cancellation)
    {
        lock (_lock) _sent.AddRange(bytes.ToArray());
        return default;
    }

    public async ValueTask<int> ReceiveAsync(Memory<byte> buffer, CancellationToken cancellation)
    {
        while (true)
        {
            lock (_lock)
            {
                int count = Math.Min(Math.Min(_unread.Count, buffer.Length), _pieceLength);
                _unread.GetRange(0, count).ToArray().CopyTo(buffer);
                _unread.RemoveRange(0, count);
                if (count > 0 || _hasEnded) return count;
                _isReaderWaiting = true;
            }
            await _changed.WaitAsync(cancellation);
        }
    }

    public void Dispose() => HangUp();
}
