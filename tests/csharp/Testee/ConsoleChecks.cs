using System;
using System.Collections.Concurrent;
using System.Threading;
using System.Threading.Tasks;
using Tests.Plain;
using Tests.Plain.Entities;
using Tests.Plain.Market;
using Tests.Plaza.Runtime;

/// <summary>A client outside Unity, on the node of tests/all/outside/csharp/sessions.rs.</summary>
sealed class ConsoleChecks : IMainThreadDispatcher
{
    static readonly Text Cy = new Text { Text_ = "Cy" };

    readonly ConcurrentQueue<Action> _posted = new ConcurrentQueue<Action>();

    public void Post(Action action) => _posted.Enqueue(action);

    public static void Run(int port)
    {
        string url = $"127.0.0.1:{port}";
        Engine.Await(AContextGetsTheCallbacks(url));
        SynchronizationContext.SetSynchronizationContext(null);
        Engine.Await(ItNeedsNoPumping(new Relay(port)));
        new ConsoleChecks().RepliesDoNotWaitForAnIdleDispatcher(url);
        TheGameMayPumpItself(url);
    }

    static void WaitUntil(Func<bool> isDone) => Check.Equal(SpinWait.SpinUntil(isDone, Engine.Patience), true);

    static async Task AContextGetsTheCallbacks(string url)
    {
        using var client = new GatewayClient(url);
        bool isOnMainThread = false;
        client.Entities.Entered += _ => isOnMainThread = Engine.IsMainThread;
        await client.ConnectAsync();
        await client.CallMarketLoginAsync(Cy);
        Check.Equal(isOnMainThread && Engine.IsMainThread, true);
    }

    static async Task ItNeedsNoPumping(Relay relay)
    {
        var client = new GatewayClient(relay.Url);
        int entries = 0;
        client.Entities.Entered += _ => Interlocked.Increment(ref entries);
        Check.Throws<InvalidOperationException>(client.Update);
        await client.ConnectAsync();
        await client.CallMarketLoginAsync(Cy);
        Check.Equal(((Trader)client.Entities.Own).Name, "Cy");

        // The program blocks the thread on which its await has returned.
        Check.Equal(client.CallMarketWhoamiAsync(Cy).Wait(Engine.Patience), true);
        relay.Cut();
        WaitUntil(() => Volatile.Read(ref entries) == 2);
        await client.CloseAsync();
    }

    void RepliesDoNotWaitForAnIdleDispatcher(string url)
    {
        var client = new GatewayClient(url, options: new XmldefOptions { Dispatcher = this });
        Engine.Await(client.ConnectAsync());
        Engine.Await(client.CallMarketLoginAsync(Cy));
        Check.Equal(client.Entities.Own, null);
        while (_posted.TryDequeue(out Action action)) action();
        var own = (Trader)client.Entities.Own;

        own.Changed += _ => throw new InvalidOperationException("a callback ran after Dispose");
        int notes = own.Notes.Count;
        Engine.Await(client.CallMarketJotAsync(Cy));
        WaitUntil(() => !_posted.IsEmpty);
        client.Dispose();
        while (_posted.TryDequeue(out Action action)) action();
        Check.Equal(own.Notes.Count, notes);
    }

    static void TheGameMayPumpItself(string url)
    {
        using var client = new GatewayClient(url, options: new XmldefOptions { ManualUpdate = true });
        async Task<bool> LogIn()
        {
            await client.ConnectAsync();
            await client.CallMarketLoginAsync(Cy);
            return Engine.IsMainThread && client.Entities.Own != null;
        }
        Task<bool> login = LogIn();
        WaitUntil(() =>
        {
            client.Update();
            return login.IsCompleted;
        });
        Check.Equal(login.Result, true);
    }
}
