#nullable enable
using System;
using System.Diagnostics;
using System.Threading;
using System.Threading.Tasks;

namespace Xmldef.Runtime
{
    /// <summary>Frames over a transport: the handshake, the queue of what is to be sent, and the heartbeat.</summary>
    internal sealed class Link
    {
        private const int MaxWriteBytes = 64 << 10;

        /// <summary>How long the last bytes get to leave.</summary>
        private static readonly TimeSpan Farewell = TimeSpan.FromSeconds(1);

        /// <summary>How often entity calls that wait for the server's rate are looked at.</summary>
        private static readonly TimeSpan PacingStep = TimeSpan.FromMilliseconds(10);

        /// <summary>A Pong names no Ping, and may be left out. So one is waited for this long before the next Ping.</summary>
        private static readonly TimeSpan PongPatience = TimeSpan.FromSeconds(4);

        private readonly IXmldefTransport _transport;
        private readonly XmldefOptions _options;
        private readonly object _lock = new object();
        private readonly SemaphoreSlim _hasOutput = new SemaphoreSlim(0);
        private readonly CancellationTokenSource _stopped = new CancellationTokenSource();
        private readonly TaskCompletionSource<XmldefStatusException?> _greeted = NewSource<XmldefStatusException?>();
        private readonly TaskCompletionSource<XmldefStatusException> _closed = NewSource<XmldefStatusException>();
        /// <summary>Runs from a Hello or a Ping until its answer.</summary>
        private readonly Stopwatch _sinceAsked = new Stopwatch();
        private readonly Func<Frame, Task> _receive;
        private readonly Action<XmldefStatusException> _ended;

        private XmldefBuffer _output = new XmldefBuffer();
        private Pacer _pacer = new Pacer(0);
        private bool _isPacing;
        private XmldefStatusException? _reason;
        private bool _isStarted;
        private TimeSpan? _roundTrip;
        /// <summary>Heartbeats since the last bytes came. It is negative while we choose not to read.</summary>
        private int _silence;

        /// <summary><paramref name="receive"/> gets the frames of requests, and reading waits for its task.</summary>
        public Link(IXmldefTransport transport, XmldefOptions options, Func<Frame, Task> receive, Action<XmldefStatusException> ended)
        {
            _transport = transport;
            _options = options;
            _receive = receive;
            _ended = ended;
        }

        /// <summary>The server's hello, once it has come.</summary>
        public Hello? Server { get; private set; }

        public bool IsOpen => Server != null && _reason == null;

        public Task<XmldefStatusException> Closed => _closed.Task;

        public static TaskCompletionSource<T> NewSource<T>() =>
            new TaskCompletionSource<T>(TaskCreationOptions.RunContinuationsAsynchronously);

        public async Task ConnectAsync(Hello ours, CancellationToken cancellation)
        {
            lock (_lock)
            {
                if (_isStarted || _reason != null) throw new InvalidOperationException("a client connects once; make a new one");
                _isStarted = true;
                _sinceAsked.Start();
            }
            Push(new Frame(FrameKind.Hello, body: ours.Encode(_options)));
            _ = WriteAsync();
            _ = ReadAsync();
            using var timeout = CancellationTokenSource.CreateLinkedTokenSource(cancellation);
            timeout.CancelAfter(_options.HandshakeTimeout);
            using (timeout.Token.Register(() => Close(XmldefCode.TimedOut, "the handshake took too long")))
            {
                XmldefStatusException? refusal = await _greeted.Task.ConfigureAwait(false);
                cancellation.ThrowIfCancellationRequested();
                if (refusal != null) throw refusal;
            }
            _ = BeatAsync();
        }

        /// <summary>Queues a frame that carries a message, or throws why it cannot.</summary>
        public void Send(Frame frame)
        {
            lock (_lock)
            {
                if (!IsOpen) throw new XmldefStatusException(XmldefCode.NotSent, _reason?.Message ?? "the client has not connected yet");
                ulong limit = Server!.MaxFrameBytes;
                if (limit != 0 && (ulong)frame.Length > limit)
                {
                    throw new XmldefStatusException(XmldefCode.TooLarge, $"{frame.Length} bytes are over the server's limit of {limit}");
                }
                if (_output.Length + _pacer.WaitingBytes > _options.MaxQueuedBytes / 2) throw new XmldefStatusException(XmldefCode.Busy, "too much waits to be sent");
                Push(frame);
            }
        }

        /// <summary>Queues a small frame, unless the connection has ended.</summary>
        public void Push(Frame frame)
        {
            lock (_lock)
            {
                if (_reason != null) return;
                if (_pacer.Admit(frame))
                {
                    if (_output.Length == 0) _hasOutput.Release();
                    frame.Write(_output);
                }
                else if (!_isPacing)
                {
                    _isPacing = true;
                    _ = PaceAsync();
                }
            }
        }

        public void MeasureRoundTrip()
        {
            lock (_lock)
            {
                if (!_sinceAsked.IsRunning || _sinceAsked.Elapsed >= PongPatience) Ping();
            }
        }

        /// <summary>The round trip that was measured since the last call. The first is that of the handshake.</summary>
        public TimeSpan? TakeRoundTrip()
        {
            lock (_lock)
            {
                TimeSpan? roundTrip = _roundTrip;
                _roundTrip = null;
                return roundTrip;
            }
        }

        private void Ping()
        {
            lock (_lock)
            {
                _sinceAsked.Restart();
                Push(new Frame(FrameKind.Ping));
            }
        }

        private void EndRoundTrip()
        {
            lock (_lock)
            {
                if (_sinceAsked.IsRunning) _roundTrip = _sinceAsked.Elapsed;
                _sinceAsked.Reset();
            }
        }

        private async Task PaceAsync()
        {
            while (true)
            {
                await Task.Delay(PacingStep).ConfigureAwait(false);
                lock (_lock)
                {
                    if (_output.Length == 0) _hasOutput.Release();
                    _pacer.Release(_output, all: false);
                    _isPacing = !_pacer.IsEmpty;
                    if (!_isPacing) return;
                }
            }
        }

        public void Close(XmldefCode code, string reason) => End(new XmldefStatusException(code, reason), tellServer: true);

        private void End(XmldefStatusException reason, bool tellServer)
        {
            TimeSpan grace = Farewell;
            lock (_lock)
            {
                if (_reason != null) return;
                // The server reads what is over its rate at its own pace, and must not be cut off meanwhile.
                if (reason.Code == XmldefCode.Closed) grace += _pacer.Backlog;
                _pacer.Release(_output, all: true);
                if (tellServer) Push(Frame.Of(FrameKind.Close, 0, reason));
                _reason = reason;
                _hasOutput.Release();
            }
            _greeted.TrySetResult(reason);
            _ended(reason);
            _ = StopAsync(reason, tellServer && _isStarted ? grace : TimeSpan.Zero);
        }

        /// <summary>The server hangs up once it has read our Close. Doing so first could lose what it has not read yet.</summary>
        private async Task StopAsync(XmldefStatusException reason, TimeSpan grace)
        {
            try
            {
                await Task.WhenAny(Task.Delay(grace, _stopped.Token)).ConfigureAwait(false);
                _stopped.Cancel();
                _transport.Dispose();
            }
            finally
            {
                _closed.TrySetResult(reason);
            }
        }

        private void Lose(string reason)
        {
            End(new XmldefStatusException(XmldefCode.ConnectionLost, reason), tellServer: false);
            _stopped.Cancel();
        }

        private async Task WriteAsync()
        {
            var sending = new XmldefBuffer();
            try
            {
                for (bool isLast = false; !isLast; sending.Clear())
                {
                    await _hasOutput.WaitAsync().ConfigureAwait(false);
                    lock (_lock) (sending, _output, isLast) = (_output, sending, _reason != null);
                    for (int at = 0; at < sending.Length; at += MaxWriteBytes)
                    {
                        ArraySegment<byte> part = sending.Written.Slice(at, Math.Min(MaxWriteBytes, sending.Length - at));
                        await _transport.SendAsync(part, _stopped.Token).ConfigureAwait(false);
                    }
                }
            }
            catch (Exception error)
            {
                // The server's reason may still be there to read.
                await Task.WhenAny(Task.Delay(Farewell, _stopped.Token)).ConfigureAwait(false);
                Lose(error.Message);
            }
        }

        private async Task ReadAsync()
        {
            var (bytes, length) = (new byte[4096], 0);
            try
            {
                while (true)
                {
                    if (length == bytes.Length) Array.Resize(ref bytes, length * 2);
                    int count = await _transport.ReceiveAsync(bytes.AsMemory(length), _stopped.Token).ConfigureAwait(false);
                    if (count == 0) break;
                    length += count;
                    Volatile.Write(ref _silence, int.MinValue);
                    int used = await TakeFramesAsync(bytes, length).ConfigureAwait(false);
                    Volatile.Write(ref _silence, 0);
                    length -= used;
                    if (used > 0) Buffer.BlockCopy(bytes, used, bytes, 0, length);
                }
                Lose("the server hung up");
            }
            catch (Exception error)
            {
                Lose(error.Message);
            }
        }

        /// <summary>Returns how many bytes it used.</summary>
        private async ValueTask<int> TakeFramesAsync(byte[] bytes, int length)
        {
            try
            {
                for (int used = 0; _reason == null;)
                {
                    int limit = Server == null ? Hello.MaxBytes : _options.MaxFrameBytes;
                    int size = Frame.Read(bytes.AsSpan(used, length - used), limit, out Frame frame);
                    if (size == 0) return used;
                    used += size;
                    await Take(frame).ConfigureAwait(false);
                }
            }
            catch (FormatException error)
            {
                Close(XmldefCode.ProtocolError, error.Message);
            }
            catch (XmldefStatusException status)
            {
                End(status, tellServer: true);
            }
            return length;
        }

        private Task Take(Frame frame)
        {
            if (frame.Kind == FrameKind.Welcome || frame.Kind == FrameKind.Pong) EndRoundTrip();
            switch (frame.Kind)
            {
                case 0:
                    // A kind from a newer version.
                    break;
                case FrameKind.Close:
                    End(frame.ToStatus(), tellServer: false);
                    break;
                case FrameKind.Welcome when Server == null:
                    Hello server = Hello.Decode(frame.Body);
                    _pacer = new Pacer(server.MaxEntityCallsPerSecond);
                    Server = server;
                    _greeted.TrySetResult(null);
                    break;
                case FrameKind kind when Server == null || kind < FrameKind.Close:
                    throw new FormatException("a frame is out of its place in the handshake");
                case FrameKind.Ping when _output.Length == 0:
                    Push(new Frame(FrameKind.Pong));
                    break;
                case FrameKind kind when kind >= FrameKind.Send:
                    return _receive(frame);
            }
            return Task.CompletedTask;
        }

        /// <summary>It counts beats, not time, so a game that was suspended gets to ask before it gives up.</summary>
        private async Task BeatAsync()
        {
            while (_reason == null)
            {
                await Task.WhenAny(Task.Delay(_options.Heartbeat, _stopped.Token)).ConfigureAwait(false);
                int silence = Interlocked.Increment(ref _silence);
                if (silence > 3) Close(XmldefCode.TimedOut, "the server has gone silent");
                else if (silence != 1) Ping();
            }
        }
    }
}
