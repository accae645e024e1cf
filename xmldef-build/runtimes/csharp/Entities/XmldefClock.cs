#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics;

namespace Xmldef.Runtime
{
    /// <summary>This client's estimate of the world's time. Use it only on the thread of the client's callbacks.</summary>
    public sealed class XmldefClock
    {
        // Each time that is a double is in milliseconds.

        /// <summary>The least delayed packet is looked for in two stretches of at least this length.</summary>
        private const double Window = 2000;

        /// <summary>How much faster or slower than the local clock the estimate runs while it is being corrected.</summary>
        private const double Slew = 0.1;

        /// <summary>An estimate that is further off than this is set at once.</summary>
        private const double MaxError = 250;

        /// <summary>Of the world's time in its packets, so that a client that is told nothing sends no ping.</summary>
        private const double PingInterval = 5000;

        private const int KeptRoundTrips = 5;

        private readonly List<TimeSpan> _roundTrips = new List<TimeSpan>();
        private double _local;
        /// <summary>The time in a packet, less the local time at which it arrives.</summary>
        private double _offset;
        private double _windowStart;
        private double _highest;
        private double _earlierHighest;
        private double _measuredAt;

        internal XmldefClock()
        {
            Stopwatch stopwatch = Stopwatch.StartNew();
            LocalTime = () => stopwatch.Elapsed;
        }

        /// <summary>A steady clock of the client's, which may start anywhere. Set it before connecting, if at all.</summary>
        public Func<TimeSpan> LocalTime { get; set; }

        /// <summary>How far interpolated poses are behind the packets.</summary>
        /// <remarks>It should cover the time between two moves of an entity, and the network's jitter.</remarks>
        public TimeSpan InterpolationDelay { get; set; } = TimeSpan.FromMilliseconds(100);

        /// <summary>The number of the tick that wrote the latest packet. A world's first tick is 1.</summary>
        public ulong? PacketTick { get; private set; }

        /// <summary>The world's time in the tick that wrote the latest packet, in whole milliseconds.</summary>
        public TimeSpan? PacketTime => PacketTick == null ? (TimeSpan?)null : ToSpan(PacketMillis);

        /// <summary>The time to the server and back: the median of the last five measurements.</summary>
        public TimeSpan? RoundTrip { get; private set; }

        /// <summary>An estimate of the world's time now. It is null until a packet with a time has come.</summary>
        public TimeSpan? ServerTime =>
            PacketTick == null ? (TimeSpan?)null : ToSpan(ArrivingTime() + ToMillis(RoundTrip ?? TimeSpan.Zero) / 2);

        internal double PacketMillis { get; private set; }

        /// <summary>The mean between the last two packets.</summary>
        internal double TickLength { get; private set; }

        internal double Delay => ToMillis(InterpolationDelay);

        /// <summary>How far before the latest packet's time the shown time can be.</summary>
        internal double MaxLag => Delay + MaxError;

        private double Error => Math.Max(_highest, _earlierHighest) - _offset;

        /// <summary>Takes a measurement of the time to the server and back. A <c>GatewayClient</c> makes these itself.</summary>
        public void AddRoundTrip(TimeSpan roundTrip)
        {
            if (_roundTrips.Count == KeptRoundTrips) _roundTrips.RemoveAt(0);
            _roundTrips.Add(roundTrip);
            var sorted = new List<TimeSpan>(_roundTrips);
            sorted.Sort();
            RoundTrip = sorted[(sorted.Count - 1) / 2];
        }

        /// <summary>A new link counts its ticks and its time from 0, and may take another way.</summary>
        internal void Reset()
        {
            PacketTick = null;
            PacketMillis = 0;
            _roundTrips.Clear();
            RoundTrip = null;
        }

        /// <summary>The world's time that interpolated poses show now.</summary>
        internal double ShownTime() => ArrivingTime() - Delay;

        /// <summary>Takes a packet that is so many ticks and milliseconds after the one before.</summary>
        internal void AddStamp(ulong ticks, ulong elapsed)
        {
            bool isFirst = PacketTick == null;
            PacketTick = unchecked((PacketTick ?? 0) + ticks);
            PacketMillis += elapsed;
            TickLength = (double)elapsed / Math.Max(ticks, 1);
            if (isFirst)
            {
                _local = _windowStart = ToMillis(LocalTime());
                _offset = _highest = _earlierHighest = PacketMillis - _local;
                _measuredAt = PacketMillis;
                return;
            }
            Advance();
            double offset = PacketMillis - _local;
            if (_local - _windowStart >= Window)
            {
                _windowStart = _local;
                _earlierHighest = _highest;
                _highest = offset;
            }
            else
            {
                _highest = Math.Max(_highest, offset);
            }
            if (Math.Abs(Error) > MaxError) _offset += Error;
        }

        /// <summary>Takes the link's last round trip, and has it measure the next when that is due.</summary>
        internal void Follow(Link link)
        {
            if (link.TakeRoundTrip() is TimeSpan roundTrip) AddRoundTrip(roundTrip);
            if (PacketMillis - _measuredAt < PingInterval) return;
            _measuredAt = PacketMillis;
            link.MeasureRoundTrip();
        }

        private static double ToMillis(TimeSpan span) => (double)span.Ticks / TimeSpan.TicksPerMillisecond;

        private static TimeSpan ToSpan(double millis) =>
            TimeSpan.FromTicks((long)Math.Clamp(millis * TimeSpan.TicksPerMillisecond, 0, long.MaxValue / 2));

        /// <summary>The world's time in a packet that would arrive now.</summary>
        private double ArrivingTime()
        {
            Advance();
            return _local + _offset;
        }

        private void Advance()
        {
            double now = ToMillis(LocalTime());
            if (now <= _local) return;
            double most = (now - _local) * Slew;
            _local = now;
            _offset += Math.Clamp(Error, -most, most);
        }
    }
}
