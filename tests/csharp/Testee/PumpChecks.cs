using System;
using System.Threading;
using System.Threading.Tasks;
using Tests.Net.Arena;
using UnityEditor;
using UnityEngine.LowLevel;
using Xmldef.Runtime;

/// <summary>The order, the thread and the deadlines of a client in Unity, and how it ends there.</summary>
sealed class PumpChecks : ScriptedSession
{
    const string ReplyToFirstCall = "020e01";
    const string Ping = "0105";

    PumpChecks(XmldefOptions options = null) : base(options) { }

    public static void Run()
    {
        new PumpChecks().PushesRepliesAndItemsKeepOneOrder();
        new PumpChecks(new XmldefOptions { Dispatcher = new DeadDispatcher() }).PushesRepliesAndItemsKeepOneOrder();
        new PumpChecks().NothingRunsAfterDispose();
        new PumpChecks().DisposeInACallbackStopsTheRest();
        new PumpChecks().AHandshakeTimesOut();
        new PumpChecks().AHandshakeCanBeCancelled();
        new PumpChecks().ACallTimesOut();
        new PumpChecks().AStreamCanBeCancelledWhileItWaits();
        new PumpChecks().ACloseEndsThoughTheServerNeverHangsUp();
        new PumpChecks().ASilentServerIsGivenUp();
        new PumpChecks().APauseIsNoSilence();
        new PumpChecks(new XmldefOptions { ManualUpdate = true }).TheGameMayPumpItself();
        new PumpChecks().WhatAListenerThrowsIsLogged();
        new PumpChecks().ItJoinsALoopThatWasReplaced();
        new PumpChecks().ItEndsOn(UnityEngine.Application.Quit);
        new PumpChecks().ItEndsOn(AssemblyReloadEvents.Reload);
        new PumpChecks().ItEndsOn(Engine.LeavePlayMode);
        // In edit mode, and then in a second play with the statics of the first.
        new PumpChecks().PushesRepliesAndItemsKeepOneOrder();
        int systems = SystemCount();
        Engine.EnterPlayMode();
        Check.Equal(SystemCount(), systems);
        new PumpChecks().PushesRepliesAndItemsKeepOneOrder();
    }

    static int SystemCount() => PlayerLoop.GetCurrentPlayerLoop().subSystemList[1].subSystemList.Length;

    async Task CountAsync(CancellationToken cancellation = default)
    {
        await foreach (Number item in Client.StreamArenaCountAsync(new Number()).WithCancellation(cancellation)) Note($"item {item.Value}");
        Note("done");
    }

    void PushesRepliesAndItemsKeepOneOrder()
    {
        Connect();
        _ = EchoAsync();
        _ = CountAsync();
        Server.Give(Push('a') + "040d020801" + ReplyToFirstCall + Push('b') + "040d020802" + "020e02" + Push('c'));
        ExpectLog("");
        Engine.Frame();
        ExpectLog("push a, item 1, reply, push b, item 2, done, push c");
    }

    void NothingRunsAfterDispose()
    {
        Connect();
        Client.StateChanged += state => Note(state.ToString());
        _ = EchoAsync();
        Server.Give(Push('a') + ReplyToFirstCall);
        Client.Dispose();
        ExpectLog("ConnectionLost may have run");
        Check.Equal(Client.Closed.IsCompleted, true);
        Server.Give(Push('b'));
        Pass(1100);
        ExpectLog("");
        Check.Equal(Server.IsDisposed, true);
    }

    void DisposeInACallbackStopsTheRest()
    {
        Connect();
        Client.Pushed += (_, _) => Client.Dispose();
        Server.Give(Push('a') + Push('b'));
        Pass(100);
        ExpectLog("push a");
    }

    void AHandshakeTimesOut()
    {
        Task connected = Client.ConnectAsync();
        Pass(9990);
        Check.Equal(connected.IsCompleted, false);
        Pass(10);
        Check.Equal(Engine.Failure<XmldefStatusException>(connected).Code, XmldefCode.TimedOut);
    }

    void AHandshakeCanBeCancelled()
    {
        var source = new CancellationTokenSource();
        Task connected = Client.ConnectAsync(source.Token);
        source.Cancel();
        Engine.Failure<OperationCanceledException>(connected);
        Pass(1100);
        Check.Equal(Client.Closed.IsCompleted && Server.IsDisposed, true);
    }

    void ACallTimesOut()
    {
        Connect();
        _ = EchoAsync(TimeSpan.FromSeconds(1));
        Server.NextFrame();
        Pass(990);
        ExpectLog("");
        Pass(10);
        ExpectLog("TimedOut may have run");
        Check.Equal(Server.NextFrame(), "020a01");
    }

    void AStreamCanBeCancelledWhileItWaits()
    {
        Connect();
        var source = new CancellationTokenSource();
        Task counting = CountAsync(source.Token);
        Server.NextFrame();
        // Once it has opened, its timeout no longer counts.
        Server.Give("020c01");
        Pass(14_000);
        Server.Give("0106");
        source.Cancel();
        Engine.Failure<OperationCanceledException>(counting);
        Check.Equal(Server.NextFrame(), "020a01");
    }

    void ACloseEndsThoughTheServerNeverHangsUp()
    {
        Connect();
        Task closed = Client.CloseAsync();
        Pass(990);
        Check.Equal(closed.IsCompleted, false);
        Pass(10);
        Check.Equal(closed.IsCompleted && Server.IsDisposed, true);
    }

    void ASilentServerIsGivenUp()
    {
        Connect();
        Pass(44_990);
        Check.Equal(Server.NextFrame() + Server.NextFrame() + Server.NextFrame(), Ping + Ping);
        Check.Equal(Client.IsConnected, true);
        Pass(10);
        Check.Equal(Client.State.Cause.Code, XmldefCode.TimedOut);
    }

    void APauseIsNoSilence()
    {
        Connect();
        _ = EchoAsync(TimeSpan.FromSeconds(1));
        Server.NextFrame();
        FrameOf(3_600_000);
        Check.Equal(Server.NextFrame(), Ping);
        Pass(100);
        Server.Give(ReplyToFirstCall);
        Pass(10);
        ExpectLog("reply");
        Check.Equal(Client.IsConnected, true);
    }

    void TheGameMayPumpItself()
    {
        Task connected = Client.ConnectAsync();
        Server.Give(ScriptedTransport.Welcome + Push('a'));
        Pass(100);
        Check.Equal(connected.IsCompleted, false);
        Client.Update();
        Check.Equal(connected.IsCompleted, true);
        ExpectLog("push a");
        Client.Dispose();
        Pass(1100);
        Check.Equal(Server.IsDisposed, true);
    }

    void WhatAListenerThrowsIsLogged()
    {
        Connect();
        Client.Pushed += (_, _) => throw new InvalidOperationException("thrown");
        Server.Give(Push('a') + Push('b'));
        Check.Equal(Check.Throws<Exception>(Engine.Frame).InnerException.Message, "thrown");
        UnityEngine.Debug.Logged.Clear();
        ExpectLog("push a, push b");
    }

    void ItJoinsALoopThatWasReplaced()
    {
        PlayerLoop.SetPlayerLoop(PlayerLoop.GetDefaultPlayerLoop());
        Connect();
        Engine.EnterPlayMode();
    }

    void ItEndsOn(Action end)
    {
        Connect();
        end();
        Check.Contains(Server.NextFrame(), "04c801");
        Check.Equal(Server.IsDisposed && Client.Closed.IsCompleted, true);
    }

    /// <summary>A component whose scene has been unloaded.</summary>
    sealed class DeadDispatcher : IMainThreadDispatcher
    {
        public void Post(Action action) { }
    }
}
