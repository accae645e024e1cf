using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using Tests.Net;
using Tests.Net.Arena;
using Xmldef.Runtime;

/// <summary>A client whose clock, and each of whose links, the test works by hand.</summary>
abstract class ScriptedSession
{
    protected readonly List<ScriptedTransport> Links = new List<ScriptedTransport>();
    protected readonly List<string> Log = new List<string>();
    protected readonly TestClock Clock;
    protected readonly GatewayClient Client;

    protected ScriptedSession(XmldefOptions options)
    {
        options ??= new XmldefOptions();
        Clock = new TestClock(options);
        Client = new GatewayClient(new XmldefEndpoint(_ => Dial()), null, options);
        Client.Pushed += (_, push) => Note($"push {((Text)push).Text_}");
    }

    protected ScriptedTransport Server => Links[Links.Count - 1];

    /// <summary>The frame of <c>Arena.note</c>, with a text of one letter.</summary>
    protected static string Push(char letter) => $"0507040a01{(int)letter:x2}";

    protected void Connect()
    {
        Task connected = Client.ConnectAsync();
        Server.Give(ScriptedTransport.Welcome);
        Engine.Frame();
        Check.Equal(connected.Status, TaskStatus.RanToCompletion);
        Server.NextFrame();
    }

    protected void Note(string line) => Log.Add(Engine.IsMainThread ? line : $"{line} on another thread");

    protected void ExpectLog(string expected)
    {
        Check.Equal(string.Join(", ", Log), expected);
        Log.Clear();
    }

    /// <summary>Runs frames of 10 ms.</summary>
    protected void Pass(int milliseconds)
    {
        for (int passed = 0; passed < milliseconds; passed += 10) FrameOf(10);
    }

    protected void FrameOf(int milliseconds)
    {
        Clock.Now += TimeSpan.FromTicks(milliseconds * TimeSpan.TicksPerMillisecond);
        Engine.Frame();
    }

    protected async Task EchoAsync(TimeSpan? timeout = null)
    {
        try
        {
            await Client.CallArenaEchoAsync(new Text(), timeout: timeout);
            Note("reply");
        }
        catch (XmldefStatusException status)
        {
            Note($"{status.Code.ToString()} {(status.MayHaveRun ? "may have run" : "did not run")}");
        }
    }

    Task<IXmldefTransport> Dial()
    {
        Links.Add(new ScriptedTransport());
        return Task.FromResult<IXmldefTransport>(Server);
    }
}
