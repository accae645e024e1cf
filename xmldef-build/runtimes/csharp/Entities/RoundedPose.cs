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
