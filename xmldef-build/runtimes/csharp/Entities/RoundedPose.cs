#nullable enable
using System;

namespace Xmldef.Runtime
{
    /// <summary>A position in 1/64 of a unit, and a direction in 1/256 of a turn.</summary>
    internal struct RoundedPose
    {
        private const float Step = 1f / 64, Angle = (float)(2 * Math.PI / 256);

        private int _x, _y, _z;
        private sbyte _yaw, _pitch, _roll;

        public (float, float, float) Position => (_x * Step, _y * Step, _z * Step);

        public (float, float, float) Direction => (_yaw * Angle, _pitch * Angle, _roll * Angle);

        /// <summary>The position and direction at <paramref name="share"/> of the way to <paramref name="to"/>.</summary>
        public ((float, float, float), (float, float, float)) Toward(RoundedPose to, double share)
        {
            var position = (Axis(_x, to._x, share), Axis(_y, to._y, share), Axis(_z, to._z, share));
            var direction = (Turn(_yaw, to._yaw, share), Turn(_pitch, to._pitch, share), Turn(_roll, to._roll, share));
            return (position, direction);
        }

        private static float Axis(int from, int to, double share) => (float)(from + ((double)to - from) * share) * Step;

        /// <summary>It goes the shorter way round.</summary>
        private static float Turn(sbyte from, sbyte to, double share)
        {
            double steps = from + unchecked((sbyte)(to - from)) * share;
            if (steps >= 128) steps -= 256;
            else if (steps < -128) steps += 256;
            return (float)steps * Angle;
        }

        /// <summary>Reads what the flags of an update announce.</summary>
        public void Update(int flags, ref Records records)
        {
            unchecked
            {
                if ((flags & 1) != 0) (_x, _z) = (_x + records.Signed(), _z + records.Signed());
                if ((flags & 2) != 0) _y += records.Signed();
                if ((flags & 4) != 0) (_x, _y, _z) = (records.Signed(), records.Signed(), records.Signed());
                if ((flags & 8) != 0) _yaw = (sbyte)records.Byte();
                if ((flags & 16) != 0) _pitch = (sbyte)records.Byte();
                if ((flags & 32) != 0) _roll = (sbyte)records.Byte();
            }
        }
    }
}
