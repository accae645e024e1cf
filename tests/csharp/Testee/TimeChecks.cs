using System;
using System.Globalization;
using System.IO;
using Tests.Realm;
using Xmldef.Runtime;

/// <summary>Replays tests/transcripts/interpolation.trace, whose README has the format.</summary>
static class TimeChecks
{
    public static void Run(string path)
    {
        long now = 0;
        var entities = new XmldefEntities { OnError = error => throw error };
        entities.Clock.LocalTime = () => TimeSpan.FromTicks(now * TimeSpan.TicksPerMillisecond);
        int looks = 0;
        foreach (string line in File.ReadLines(path))
        {
            string rest = line;
            switch (Replay.TakeWord(ref rest))
            {
                case "#":
                    break;
                case "receive":
                    now = long.Parse(Replay.TakeWord(ref rest));
                    entities.Receive(Check.Bytes(rest.Replace(" ", "")));
                    break;
                case "round-trip":
                    entities.Clock.AddRoundTrip(TimeSpan.FromMilliseconds(int.Parse(rest)));
                    break;
                case "look":
                    now = long.Parse(Replay.TakeWord(ref rest));
                    Look(entities, rest.Split(' '), line);
                    looks++;
                    break;
                default:
                    throw new FormatException(line);
            }
        }
        Check.Equal(looks > 100, true);
    }

    static void Look(XmldefEntities entities, string[] expected, string line)
    {
        XmldefClock clock = entities.Clock;
        var ((x, y, z), (yaw, pitch, roll)) = entities.Own.InterpolatedPose;
        double[] found =
        {
            clock.PacketTick.Value, clock.RoundTrip.Value.TotalMilliseconds, clock.ServerTime.Value.TotalMilliseconds,
            x, y, z, yaw, pitch, roll,
        };
        for (int at = 0; at < found.Length; at++)
        {
            double error = Math.Abs(found[at] - double.Parse(expected[at], CultureInfo.InvariantCulture));
            if (!(error <= (at < 3 ? 0.01 : 0.0001))) throw new Exception($"{line}: number {at} is {found[at]}");
        }
    }
}
