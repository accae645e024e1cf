#nullable enable
using System;
using System.Collections.Concurrent;
using System.Threading;
using System.Threading.Tasks;

namespace Xmldef.Runtime
{
    /// <summary>The calls and streams that wait for the server's answer.</summary>
    internal sealed class OurCalls
    {
        private readonly ConcurrentDictionary<ulong, Pending> _open = new ConcurrentDictionary<ulong, Pending>();
        private readonly Link _link;
        private ulong _lastId;

        public OurCalls(Link link)
        {
            _link = link;
        }

        public Pending Start(FrameKind kind, uint routeId, ArraySegment<byte> body)
        {
            // Ids must reach the server in rising order.
            lock (_open)
            {
                var pending = new Pending(this, _lastId + 1, kind == FrameKind.Open ? Frame.StreamWindow : 0);
                _link.Send(new Frame(kind, pending.Id, routeId, body));
                return _open[++_lastId] = pending;
            }
        }

        /// <summary>Frames cross on the wire, so one for a call that has ended is no fault.</summary>
        public void Answer(Frame frame)
        {
            Pending? pending;
            lock (_open)
            {
                if (frame.Kind >= FrameKind.Done) _open.TryRemove(frame.Id, out pending);
                else _open.TryGetValue(frame.Id, out pending);
            }
            pending?.Deliver(frame);
        }

        public void FailAll(XmldefStatusException reason)
        {
            var lost = new XmldefStatusException(XmldefCode.ConnectionLost, reason.Message);
            lock (_open)
            {
                foreach (ulong id in _open.Keys) Answer(Frame.Of(FrameKind.Status, id, lost));
            }
        }

        /// <summary>One call or stream. Disposing it before its end cancels it.</summary>
        public sealed class Pending : IDisposable
        {
            private readonly OurCalls _calls;
            private readonly ConcurrentQueue<Frame> _frames = new ConcurrentQueue<Frame>();
            private readonly SemaphoreSlim _arrived = new SemaphoreSlim(0);
            private int _credit;
            private int _consumed;
            private bool _awaitsOpening;

            public Pending(OurCalls calls, ulong id, int credit)
            {
                _calls = calls;
                Id = id;
                _credit = credit;
                _awaitsOpening = credit > 0;
            }

            public ulong Id { get; }

            public void Deliver(Frame frame)
            {
                if (frame.Kind == FrameKind.Opened && !_awaitsOpening) return;
                _awaitsOpening = false;
                if (frame.Kind == FrameKind.Item && Interlocked.Decrement(ref _credit) < 0)
                {
                    _calls._link.Close(XmldefCode.ProtocolError, "an item came without credit");
                    return;
                }
                _frames.Enqueue(frame);
                _arrived.Release();
            }

            public async Task<Frame> NextAsync(TimeSpan timeout, CancellationToken cancellation)
            {
                // A semaphore cannot wait for more than 24 days.
                int milliseconds = (int)Math.Min(timeout.TotalMilliseconds, int.MaxValue);
                if (!await _arrived.WaitAsync(milliseconds, cancellation).ConfigureAwait(false))
                {
                    throw new XmldefStatusException(XmldefCode.TimedOut, $"no answer came in {milliseconds} ms");
                }
                _frames.TryDequeue(out Frame frame);
                if (frame.Kind == FrameKind.Item && ++_consumed == Frame.StreamWindow / 2)
                {
                    Interlocked.Add(ref _credit, _consumed);
                    _calls._link.Push(new Frame(FrameKind.Credit, Id, (uint)_consumed));
                    _consumed = 0;
                }
                return frame;
            }

            public void Dispose()
            {
                if (_calls._open.TryRemove(Id, out _)) _calls._link.Push(new Frame(FrameKind.Cancel, Id));
            }
        }
    }
}
