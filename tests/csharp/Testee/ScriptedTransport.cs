using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

/// <summary>A transport whose other end is the test, on the main thread.</summary>
sealed class ScriptedTransport : Xmldef.Runtime.IXmldefTransport
{
    public const string Welcome = "03020801";

    readonly List<byte> _unread = new List<byte>();
    readonly List<byte> _sent = new List<byte>();
    TaskCompletionSource<int> _reading;
    Memory<byte> _room;
    bool _hasEnded;

    public bool IsDisposed { get; private set; }

    public void Give(string hex) => Give(Check.Bytes(hex));

    public void Give(byte[] bytes)
    {
        _unread.AddRange(bytes);
        Advance();
    }

    /// <summary>Gives one byte in each frame.</summary>
    public void Trickle(string hex)
    {
        foreach (byte next in Check.Bytes(hex))
        {
            Give(new[] { next });
            Engine.Frame();
        }
    }

    public void HangUp()
    {
        _hasEnded = true;
        Advance();
    }

    /// <summary>The next frame that the client has sent, or null. <paramref name="prefix"/> is the size of its length.</summary>
    public byte[] TakeFrame(out int prefix)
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

    /// <summary>The next frame that the client has sent, or an empty text.</summary>
    public string NextFrame() => Check.Hex(TakeFrame(out _));

    public ValueTask SendAsync(ReadOnlyMemory<byte> bytes, CancellationToken cancellation)
    {
        _sent.AddRange(bytes.ToArray());
        return default;
    }

    public ValueTask<int> ReceiveAsync(Memory<byte> buffer, CancellationToken cancellation)
    {
        // Its continuations go to the blocked pool, so only a client that polls sees it end.
        var reading = new TaskCompletionSource<int>(TaskCreationOptions.RunContinuationsAsynchronously);
        _reading = reading;
        _room = buffer;
        Advance();
        return new ValueTask<int>(reading.Task);
    }

    public void Dispose()
    {
        IsDisposed = true;
        HangUp();
    }

    void Advance()
    {
        int count = Math.Min(_unread.Count, _room.Length);
        if (_reading == null || _reading.Task.IsCompleted || (count == 0 && !_hasEnded)) return;
        _unread.GetRange(0, count).ToArray().CopyTo(_room);
        _unread.RemoveRange(0, count);
        _reading.SetResult(count);
    }
}
