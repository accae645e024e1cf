using System;
using Tests.Net.Arena;
using Xmldef.Runtime;

/// <summary>When a client dials again, how long it waits, and when it gives up.</summary>
sealed class ReconnectChecks : ScriptedSession
{
    const string Token = "021261";
    const string Resumed = "050208015801";

    ReconnectChecks(XmldefOptions options = null, string token = Token) : base(options)
    {
        Connect();
        Server.Give(token);
        Engine.Frame();
    }

    public static void Run()
    {
        new ReconnectChecks().ItResumesWithTheLatestToken();
        new ReconnectChecks().ItBacksOffAndGivesUp();
        new ReconnectChecks().ALinkThatDiesAtOnceKeepsTheBackoff();
        new ReconnectChecks().APauseDoesNotUseUpItsPatience();
        new ReconnectChecks().ItReconnectsAfterSilence();
        foreach (XmldefCode code in new[] { XmldefCode.TimedOut, XmldefCode.Busy, XmldefCode.ShuttingDown })
        {
            new ReconnectChecks().ItReconnectsAfter(code);
        }
        foreach (uint code in new uint[] { 200, 201, 203, 204, 205, 206, 207, 1000 })
        {
            new ReconnectChecks().ItStaysClosedAfter(code, isAtHandshake: false);
            new ReconnectChecks().ItStaysClosedAfter(code, isAtHandshake: true);
        }
        new ReconnectChecks(token: "").ItStaysClosedAfterALostLink();
        new ReconnectChecks(new XmldefOptions { Reconnect = false }).ItStaysClosedAfterALostLink();
        new ReconnectChecks().ACloseEndsTheAttempts();
    }

    static string Close(uint code) => code < 128 ? $"0204{code:x2}" : $"0304{code & 127 | 128:x2}{code >> 7:x2}";

    /// <summary>Runs frames until the client has dialled or closed, and returns the milliseconds.</summary>
    int AwaitDial()
    {
        int links = Links.Count;
        int waited = 0;
        Engine.Frame();
        for (; Links.Count == links && Client.State.Phase != XmldefPhase.Closed && waited < 100_000; waited += 10) FrameOf(10);
        return waited;
    }

    void ExpectDelay(int attempt)
    {
        Server.HangUp();
        int waited = AwaitDial();
        if (Client.State.Phase == XmldefPhase.Closed) return;
        int longest = Math.Min(100 << Math.Min(attempt, 10), 5000);
        Check.Equal(Client.State.Attempt, attempt);
        Check.Equal(waited >= longest / 2 && waited <= longest ? longest : waited, longest);
    }

    void Resume()
    {
        Server.Give(Resumed);
        Engine.Frame();
        Check.Equal(Client.IsConnected, true);
    }

    void ExpectClosed(XmldefCode code)
    {
        int links = Links.Count;
        Pass(6000);
        Check.Equal(Links.Count, links);
        Check.Equal(Client.State.Phase, XmldefPhase.Closed);
        Check.Equal(Engine.Await(Client.Closed).Code, code);
        Check.Equal(Links.TrueForAll(link => link.IsDisposed), true);
    }

    void ItResumesWithTheLatestToken()
    {
        Client.StateChanged += state => Note(state.ToString());
        _ = EchoAsync();
        // An empty token does not count.
        Server.Give("021262" + "0112");
        Server.HangUp();
        AwaitDial();
        _ = EchoAsync();
        Check.Equal(Check.Throws<XmldefStatusException>(() => Client.SendArenaNote(new Text())).Code, XmldefCode.NotSent);
        ExpectLog("ConnectionLost may have run, reconnecting, attempt 1 (ConnectionLost: the server hung up), NotSent did not run");
        // The token, and `reads_batches`.
        Check.Equal(Server.NextFrame().EndsWith("520162" + "7001"), true);

        Resume();
        Check.Equal(Server.NextFrame(), "");
        _ = EchoAsync();
        Check.Equal(Server.NextFrame(), "03080103");
        Server.Give(Push('a') + "020e01");
        Engine.Frame();
        ExpectLog("connected, push a, reply");
        Check.Equal(Client.Closed.IsCompleted, false);
    }

    void ItBacksOffAndGivesUp()
    {
        for (int attempt = 1; Client.State.Phase != XmldefPhase.Closed; attempt++) ExpectDelay(attempt);
        Check.Equal(Clock.Now, TimeSpan.FromSeconds(60));
        ExpectClosed(XmldefCode.ConnectionLost);
    }

    void ALinkThatDiesAtOnceKeepsTheBackoff()
    {
        for (int attempt = 1; attempt < 5; attempt++)
        {
            ExpectDelay(attempt);
            Resume();
        }
        Pass(5000);
        ExpectDelay(1);
    }

    void APauseDoesNotUseUpItsPatience()
    {
        ExpectDelay(1);
        FrameOf(3_600_000);
        Resume();
    }

    void ItReconnectsAfterSilence()
    {
        AwaitDial();
        Check.Equal(Client.State.Cause.Code, XmldefCode.TimedOut);
        Resume();
    }

    void ItReconnectsAfter(XmldefCode code)
    {
        for (int attempt = 1; attempt <= 2; attempt++)
        {
            Server.Give(Close((uint)code));
            AwaitDial();
            Check.Equal(Client.State.Cause.Code, code);
        }
        Resume();
    }

    void ItStaysClosedAfter(uint code, bool isAtHandshake)
    {
        if (isAtHandshake) ExpectDelay(1);
        Server.Give(Close(code));
        ExpectClosed((XmldefCode)code);
        Check.Equal(Client.ResumeToken == null, code == 206 || code == 207);
    }

    void ItStaysClosedAfterALostLink()
    {
        Server.HangUp();
        ExpectClosed(XmldefCode.ConnectionLost);
    }

    void ACloseEndsTheAttempts()
    {
        Server.HangUp();
        Engine.Frame();
        Client.CloseAsync();
        ExpectClosed(XmldefCode.Closed);
    }
}
