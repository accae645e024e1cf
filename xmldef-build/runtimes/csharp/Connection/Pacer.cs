#nullable enable
using System;
using System.Collections.Generic;

namespace Xmldef.Runtime
{
    /// <summary>Keeps entity calls within the server's rate. What is sent after a call that waits, waits behind it.</summary>
    internal sealed class Pacer
    {
        private const uint EntityRoute = 0;

        private readonly Queue<Frame> _waiting = new Queue<Frame>();
        private readonly PumpClock _clock;
        private readonly double _perSecond;
        private double _allowance;
        private TimeSpan _filledAt;

        /// <summary>A rate of 0 sets no limit.</summary>
        public Pacer(uint perSecond, PumpClock clock)
        {
            _clock = clock;
            _filledAt = clock.RealTime;
            _perSecond = perSecond;
            _allowance = perSecond;
        }

        public bool IsEmpty => _waiting.Count == 0;

        public int WaitingBytes { get; private set; }

        /// <summary>How long the server may need for the frames that wait.</summary>
        public TimeSpan Backlog => IsEmpty ? TimeSpan.Zero : TimeSpan.FromSeconds(_waiting.Count / _perSecond);

        /// <summary>Says whether the frame may go now. If not, it is kept.</summary>
        public bool Admit(Frame frame)
        {
            // These answer the server, and need not keep the order of our requests.
            if (frame.Kind < FrameKind.Send || frame.Kind > FrameKind.Cancel) return true;
            if (IsEmpty && Take(frame)) return true;
            // The body may lie in a buffer that is used again.
            _waiting.Enqueue(new Frame(frame.Kind, frame.Id, frame.Number, frame.Body.AsSpan().ToArray()));
            WaitingBytes += frame.Length;
            return false;
        }

        /// <summary>Writes the frames whose time has come, or all of them.</summary>
        public void Release(BufferedTransport transport, bool all)
        {
            while (!IsEmpty && (all || Take(_waiting.Peek())))
            {
                Frame frame = _waiting.Dequeue();
                WaitingBytes -= frame.Length;
                transport.Write(frame);
            }
        }

        private bool Take(Frame frame)
        {
            if (_perSecond == 0 || frame.Kind != FrameKind.Send || frame.Number != EntityRoute) return true;
            TimeSpan now = _clock.RealTime;
            _allowance = Math.Min(_perSecond, _allowance + (now - _filledAt).TotalSeconds * _perSecond);
            _filledAt = now;
            if (_allowance < 1) return false;
            _allowance -= 1;
            return true;
        }
    }
}
