using System;
using System.Threading.Tasks;

/// <summary>What the Rust tests run, under .NET and under Mono. It throws if a check fails.</summary>
static class Program
{
    static void Main(string[] arguments)
    {
        // TLS and ClientWebSocket use the pool, on the platforms that have them.
        if (arguments[0] != "dial-with-pool") BlockedPool.Block();
        Engine.Start();
        string[] rest = arguments.AsSpan(1).ToArray();
        switch (arguments[0])
        {
            case "conformance": Conformance.Serve(); return;
            case "round-trips": RoundTrips.Serve(); return;
            case "verdicts": Verdicts.Serve(); return;
            case "codec": CodecChecks.Run(); break;
            case "play": Engine.Await(Play.Run(int.Parse(rest[0]), int.Parse(rest[1]))); break;
            case "replicas": ReplicaChecks.Run(rest[0]); break;
            case "refusals": Engine.Await(RefusalChecks.Run(int.Parse(rest[0]))); break;
            case "frames": FrameChecks.Run(); break;
            case "endings": EndingChecks.Run(); break;
            case "asks": AskChecks.Run(); break;
            case "pump": PumpChecks.Run(); break;
            case "reconnects": ReconnectChecks.Run(); break;
            case "session": Engine.Await(SessionChecks.Run(int.Parse(rest[0]))); break;
            case "web-session": Engine.Await(WebSessionChecks.Run(int.Parse(rest[0]))); break;
            case "dial" or "dial-with-pool": Engine.Await(SessionChecks.Dial(rest)); break;
            case "console": ConsoleChecks.Run(int.Parse(rest[0])); break;
            case "guild": GuildChecks.Run(int.Parse(rest[0])); break;
            case "time": TimeChecks.Run(rest[0]); break;
            case "transcripts": Replay.Run(rest); break;
            default: throw new ArgumentException(arguments[0]);
        }
        BlockedPool.CheckItStayedBlocked();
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
