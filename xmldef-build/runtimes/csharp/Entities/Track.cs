#nullable enable
using System.Collections.Generic;

namespace Xmldef.Runtime
{
    /// <summary>The poses that an entity has had of late, each at the world's time in milliseconds.</summary>
    internal sealed class Track
    {
        /// <summary>However long the delay and however short the ticks.</summary>
        private const int MaxSamples = 128;

        private readonly List<(double Time, RoundedPose Pose)> _samples = new List<(double, RoundedPose)>();

        /// <summary>Notes that the latest packet has moved the entity.</summary>
        public void Add(RoundedPose from, RoundedPose to, XmldefClock clock)
        {
            double time = clock.PacketMillis;
            double lastTime = _samples.Count == 0 ? double.NegativeInfinity : _samples[_samples.Count - 1].Time;
            double tickBefore = time - clock.TickLength;
            // It has been shown standing, so it sets out from there and not from its last move.
            if (time - lastTime > clock.Delay && tickBefore > lastTime) _samples.Add((tickBefore, from));
            _samples.Add((time, to));

            double earliestShown = time - clock.MaxLag;
            while (_samples.Count > MaxSamples || (_samples.Count > 1 && _samples[1].Time <= earliestShown)) _samples.RemoveAt(0);
        }

        /// <summary>It never goes beyond its first and its last pose.</summary>
        public ((float, float, float), (float, float, float)) PoseAt(double time)
        {
            int next = _samples.Count;
            while (next > 0 && _samples[next - 1].Time > time) next--;
            (double beforeTime, RoundedPose before) = _samples[next == 0 ? 0 : next - 1];
            if (next == 0 || next == _samples.Count) return (before.Position, before.Direction);
            (double afterTime, RoundedPose after) = _samples[next];
            return before.Toward(after, (time - beforeTime) / (afterTime - beforeTime));
        }
    }
}
