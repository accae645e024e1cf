#nullable enable
using System;
using System.Diagnostics;
using System.Threading;

namespace Xmldef.Runtime
{
    /// <summary>The time of a client's deadlines, which nearly stands still while the client is not pumped.</summary>
    /// <remarks>So a long frame, a breakpoint or an app in the background is not taken for a silent server.</remarks>
    internal sealed class PumpClock
    {
        private static readonly TimeSpan LongestFrame = TimeSpan.FromMilliseconds(250);
        private static readonly Stopwatch SinceStart = Stopwatch.StartNew();

        private readonly object _lock = new object();
        private readonly Func<TimeSpan> _realTime;
        private TimeSpan _frameStart;
        private TimeSpan _realFrameStart;

        public PumpClock(Func<TimeSpan>? realTime = null)
        {
            _realTime = realTime ?? (() => SinceStart.Elapsed);
            _realFrameStart = _realTime();
        }

        public TimeSpan Now
        {
            get
            {
                lock (_lock) return _frameStart + Counted(_realTime() - _realFrameStart);
            }
        }

        /// <summary>The time with every pause in it.</summary>
        public TimeSpan RealTime => _realTime();

        /// <summary>Starts a frame, and returns how long the last one really took.</summary>
        public TimeSpan Tick()
        {
            lock (_lock)
            {
                TimeSpan length = _realTime() - _realFrameStart;
                _realFrameStart += length;
                _frameStart += Counted(length);
                return length;
            }
        }

        /// <summary>Whether <paramref name="timeout"/>, which may be infinite, has passed since <paramref name="start"/>.</summary>
        public bool HasPassed(TimeSpan timeout, TimeSpan start) => timeout != Timeout.InfiniteTimeSpan && Now - start >= timeout;

        private static TimeSpan Counted(TimeSpan length) => length < LongestFrame ? length : LongestFrame;
    }
}
