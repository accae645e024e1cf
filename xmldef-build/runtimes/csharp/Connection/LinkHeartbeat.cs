#nullable enable
using System;

namespace Xmldef.Runtime
{
    /// <summary>When a link pings, what the answers measure, and when the server counts as gone.</summary>
    internal sealed class LinkHeartbeat
    {
        private const int SilentBeatsToGiveUp = 3;

        /// <summary>A Pong names no Ping, and may be left out. So one is waited for this long before the next measurement.</summary>
        private static readonly TimeSpan PongPatience = TimeSpan.FromSeconds(4);

        private readonly TimeSpan _interval;
        private readonly PumpClock _clock;
        private readonly Action _sendPing;
        private TimeSpan _beatStart;
        private int _silentBeats;
        /// <summary>The real time of the Hello or Ping that has no answer yet.</summary>
        private TimeSpan? _askedAt;
        private TimeSpan? _roundTrip;

        public LinkHeartbeat(TimeSpan interval, PumpClock clock, Action sendPing)
        {
            _interval = interval;
            _clock = clock;
            _sendPing = sendPing;
        }

        /// <summary>Some bytes have come.</summary>
        public void Hear()
        {
            _beatStart = _clock.Now;
            _silentBeats = 0;
        }

        /// <summary>Pings if that is due, and says whether the server may still be there.</summary>
        public bool Poll(bool isReading, TimeSpan lastFrame)
        {
            // A socket may have died while the app slept, which only a write shows.
            bool hasSlept = _interval > TimeSpan.Zero && lastFrame >= _interval;
            if (_clock.HasPassed(_interval, _beatStart))
            {
                _beatStart = _clock.Now;
                if (isReading && ++_silentBeats >= SilentBeatsToGiveUp) return false;
                Ping();
            }
            else if (hasSlept)
            {
                Ping();
            }
            return true;
        }

        public void Measure()
        {
            if (_askedAt == null || _clock.RealTime - _askedAt >= PongPatience) Ping();
        }

        /// <summary>The Hello has left.</summary>
        public void StartFirstRoundTrip() => _askedAt ??= _clock.RealTime;

        public void EndRoundTrip()
        {
            if (_askedAt != null) _roundTrip = _clock.RealTime - _askedAt;
            _askedAt = null;
        }

        public TimeSpan? TakeRoundTrip()
        {
            TimeSpan? roundTrip = _roundTrip;
            _roundTrip = null;
            return roundTrip;
        }

        private void Ping()
        {
            _askedAt = _clock.RealTime;
            _sendPing();
        }
    }
}
