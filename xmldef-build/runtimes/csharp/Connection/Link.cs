#nullable enable
using System;
using System.Threading;

namespace Xmldef.Runtime
{
    /// <summary>What a <see cref="Link"/> tells its owner. It holds the client's lock meanwhile.</summary>
    internal interface ILinkListener
    {
        void Opened(Link link);

        /// <summary>A token, a request or an answer has come.</summary>
        void Received(Link link, Frame frame);

        void Ended(Link link, XmldefStatusException reason);
    }

    /// <summary>One connection, as frames: the handshake, what is sent, the heartbeat and the end. Nothing in it waits.</summary>
    internal sealed class Link
    {
        /// <summary>How long the last bytes get to leave, or to arrive.</summary>
        private static readonly TimeSpan Farewell = TimeSpan.FromSeconds(1);

        private readonly BufferedTransport _transport;
        private readonly XmldefOptions _options;
        private readonly PumpClock _clock;
        private readonly object _lock;
        private readonly ILinkListener _listener;
        private readonly XmldefBuffer _input = new XmldefBuffer();
        private readonly LinkHeartbeat _heartbeat;
        private readonly TimeSpan _start;

        private Pacer _pacer;
        private bool _isResuming;
        private XmldefStatusException? _reason;
        private TimeSpan? _sendFailedAt;
        private TimeSpan _endedAt;
        private TimeSpan _grace;

        public Link(BufferedTransport transport, XmldefOptions options, PumpClock clock, object clientLock, ILinkListener listener)
        {
            _transport = transport;
            _options = options;
            _clock = clock;
            _lock = clientLock;
            _listener = listener;
            _start = clock.Now;
            _pacer = new Pacer(0, clock);
            _heartbeat = new LinkHeartbeat(options.Heartbeat, clock, () => Push(new Frame(FrameKind.Ping)));
        }

        /// <summary>The server's hello, once it has come.</summary>
        public Hello? Server { get; private set; }

        public bool IsOpen => Server != null && _reason == null;

        /// <summary>Whether it has ended, and its transport is disposed.</summary>
        public bool IsFinished { get; private set; }

        public void Greet(Hello ours, byte[]? resumeToken)
        {
            _isResuming = resumeToken != null;
            Push(new Frame(FrameKind.Hello, body: ours.Encode(_options, resumeToken)));
        }

        /// <summary>Queues a frame that carries a message, or throws why it cannot.</summary>
        public void Send(Frame frame)
        {
            lock (_lock)
            {
                if (!IsOpen) throw new XmldefStatusException(XmldefCode.NotSent, _reason?.Message ?? "the client is not connected");
                ulong limit = Server!.MaxFrameBytes;
                if (limit != 0 && (ulong)frame.Length > limit)
                {
                    throw new XmldefStatusException(XmldefCode.TooLarge, $"{frame.Length} bytes are over the server's limit of {limit}");
                }
                if (_transport.UnsentBytes + _pacer.WaitingBytes > _options.MaxQueuedBytes / 2)
                {
                    throw new XmldefStatusException(XmldefCode.Busy, "too much waits to be sent");
                }
                Push(frame);
            }
        }

        /// <summary>Queues a small frame, unless the connection has ended.</summary>
        public void Push(Frame frame)
        {
            lock (_lock)
            {
                if (_reason == null && _pacer.Admit(frame)) _transport.Write(frame);
            }
        }

        public void MeasureRoundTrip()
        {
            lock (_lock) _heartbeat.Measure();
        }

        /// <summary>The round trip that was measured since the last call. The first is that of the handshake.</summary>
        public TimeSpan? TakeRoundTrip()
        {
            lock (_lock) return _heartbeat.TakeRoundTrip();
        }

        public void Close(XmldefCode code, string reason) => End(new XmldefStatusException(code, reason), tellServer: true);

        /// <summary>Disposes the transport of a link that has ended, once its last bytes have had a moment to leave.</summary>
        public void Drop()
        {
#if !UNITY_WEBGL || UNITY_EDITOR
            SpinWait.SpinUntil(() => !_transport.IsSending, TimeSpan.FromMilliseconds(100));
#endif
            Finish();
        }

        /// <summary>Takes what has arrived, if <paramref name="canRead"/>, and only then checks the deadlines.</summary>
        public void Poll(bool canRead, TimeSpan lastFrame)
        {
            _transport.Poll();
            if (Server == null && _transport.IsDialled) _heartbeat.StartFirstRoundTrip();
            if (canRead || _reason != null) Read();

            if (_reason != null)
            {
                if (_clock.HasPassed(_grace, _endedAt)) Finish();
            }
            else if (_transport.SendFailure is string failure)
            {
                _sendFailedAt ??= _clock.Now;
                if (_clock.HasPassed(Farewell, _sendFailedAt.Value)) Lose(failure);
            }
            else if (Server == null)
            {
                if (_clock.HasPassed(_options.HandshakeTimeout, _start)) Close(XmldefCode.TimedOut, "the handshake took too long");
            }
            else
            {
                _pacer.Release(_transport, all: false);
                if (!_heartbeat.Poll(canRead, lastFrame)) Close(XmldefCode.TimedOut, "the server has gone silent");
            }
        }

        private void Read()
        {
            int before = _input.Length;
            string? ending = _transport.Read(_input);
            if (_input.Length > before)
            {
                _heartbeat.Hear();
                _input.RemoveFirst(TakeFrames());
            }
            if (ending != null) Lose(ending);
        }

        /// <summary>Returns how many bytes it used.</summary>
        private int TakeFrames()
        {
            try
            {
                for (int used = 0; _reason == null;)
                {
                    int limit = Server == null ? Hello.MaxBytes : _options.MaxFrameBytes;
                    int size = Frame.Read(_input.Written.AsSpan(used), limit, out Frame frame);
                    if (size == 0) return used;
                    used += size;
                    Take(frame);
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
            return _input.Length;
        }

        private void Take(Frame frame)
        {
            switch (frame.Kind)
            {
                case 0:
                    // A kind from a newer version.
                    break;
                case FrameKind.Close:
                    End(frame.ToStatus(), tellServer: false);
                    break;
                case FrameKind.Welcome when Server == null:
                    Open(Hello.Decode(frame.Body));
                    break;
                case FrameKind kind when Server == null || kind < FrameKind.Close:
                    throw new FormatException("a frame is out of its place in the handshake");
                case FrameKind.Ping:
                    // Any bytes are a sign of life.
                    if (_transport.UnsentBytes == 0) Push(new Frame(FrameKind.Pong));
                    break;
                case FrameKind.Pong:
                    _heartbeat.EndRoundTrip();
                    break;
                default:
                    _listener.Received(this, frame);
                    break;
            }
        }

        private void Open(Hello server)
        {
            if (_isResuming && !server.IsResumed)
            {
                throw new XmldefStatusException(XmldefCode.SessionEnded, "the server does not resume sessions, so log in again");
            }
            _heartbeat.EndRoundTrip();
            _pacer = new Pacer(server.MaxEntityCallsPerSecond, _clock);
            Server = server;
            _listener.Opened(this);
        }

        private void Lose(string reason)
        {
            End(new XmldefStatusException(XmldefCode.ConnectionLost, reason), tellServer: false);
            Finish();
        }

        private void End(XmldefStatusException reason, bool tellServer)
        {
            lock (_lock)
            {
                if (_reason != null) return;
                // The server hangs up once it has read our Close. Doing so first could lose what it has not read yet.
                if (tellServer && _transport.IsDialled)
                {
                    _grace = Farewell;
                    // It reads what is over its rate at its own pace.
                    if (reason.Code == XmldefCode.Closed) _grace += _pacer.Backlog;
                    _pacer.Release(_transport, all: true);
                    _transport.Write(Frame.Of(FrameKind.Close, 0, reason));
                }
                _reason = reason;
                _endedAt = _clock.Now;
                _listener.Ended(this, reason);
            }
        }

        private void Finish()
        {
            IsFinished = true;
            _transport.Dispose();
        }
    }
}
