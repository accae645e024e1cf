using System;
using System.Threading.Tasks;

/// <summary>What the Rust tests run, under .NET and under Mono. It throws if a check fails.</summary>
static class Program
{
    static void Main(string[] arguments)
    {
        switch (arguments[0])
        {
            case "conformance": Conformance.Serve(); return;
            case "round-trips": RoundTrips.Serve(); return;
            case "codec": CodecChecks.Run(); break;
            case "play": Play.Run(int.Parse(arguments[1]), int.Parse(arguments[2])).GetAwaiter().GetResult(); break;
            case "replicas": ReplicaChecks.Run(arguments[1]); break;
            case "refusals": RefusalChecks.Run(int.Parse(arguments[1])); break;
            case "frames": FrameChecks.Run().GetAwaiter().GetResult(); break;
            case "endings": EndingChecks.Run(); break;
            case "asks": AskChecks.Run(); break;
            case "guild": GuildChecks.Run(int.Parse(arguments[1])); break;
            case "time": TimeChecks.Run(arguments[1]); break;
            case "transcripts": Replay.Run(arguments.AsSpan(1).ToArray()); break;
            default: throw new ArgumentException(arguments[0]);
        }
        Console.WriteLine("all checks passed");
    }
}

static class Check
{
    public static void Equal<T>(T found, T expected)
    {
        if (!Equals(found, expected)) throw new Exception($"found {found}, expected {expected}");
    }

    public static void Contains(string text, string part) => Equal(text.Contains(part) ? part : text, part);

    public static T Throws<T>(Action action) where T : Exception
    {
        try { action(); }
        catch (T error) { return error; }
        throw new Exception("nothing was thrown");
    }

    public static async Task<T> Throws<T>(Task task) where T : Exception
    {
        try { await task; }
        catch (T error) { return error; }
        throw new Exception("nothing was thrown");
    }

    public static string Hex(ReadOnlySpan<byte> bytes) => BitConverter.ToString(bytes.ToArray()).Replace("-", "").ToLower();

    public static byte[] Bytes(string hex)
    {
        var bytes = new byte[hex.Length / 2];
        for (int at = 0; at < bytes.Length; at++) bytes[at] = Convert.ToByte(hex.Substring(at * 2, 2), 16);
        return bytes;
    }
}
