using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using Tests.Net;
using Tests.Net.Arena;
using Xmldef.Runtime;

/// <summary>Plays against the Rust server, which tests/all/outside/csharp/play.rs describes.</summary>
sealed class Play : XmldefHandlerBase
{
    readonly List<Text> _notes = new List<Text>();

    public override void OnArenaNote(Text note) => _notes.Add(note.Text_ == "throw" ? throw new InvalidOperationException() : note);

    public override async Task<Text> OnArenaEcho(Text request, CancellationToken cancellation)
    {
        await Task.Yield();
        return Say(request.Text_.ToUpper());
    }

    public override async IAsyncEnumerable<Number> OnArenaTally(Number upTo, [EnumeratorCancellation] CancellationToken cancellation)
    {
        await Task.Yield();
        for (uint value = 1; value <= upTo.Value; value++) yield return new Number { Value = value };
        throw new XmldefDeclaredException<Denied>(Denied.Banned);
    }

    static Text Say(string text) => new Text { Text_ = text };

    static async Task<GatewayClient> Join(int port, IXmldefHandler handler = null, XmldefOptions options = null)
    {
        var client = new GatewayClient($"tcp://127.0.0.1:{port}", handler, options);
        await client.ConnectAsync();
        return client;
    }

    static async Task<XmldefCode> CodeOf(Task task) => (await Check.Throws<XmldefStatusException>(task)).Code;

    public static async Task Run(int port, int otherSchemaPort)
    {
        await Calls(await Join(port, new Play()));
        await Streams(await Join(port));
        await Pushes(port);
        await Endings(port);
        XmldefStatusException refusal = await Check.Throws<XmldefStatusException>(Join(otherSchemaPort));
        Check.Equal(refusal.Code, XmldefCode.SchemaMismatch);
        Check.Contains(refusal.Reason, "arena");
    }

    static async Task Calls(GatewayClient client)
    {
        Check.Equal(client.ServerVersion, XmldefSchemaInfo.Version);
        Check.Equal(await CodeOf(client.CallArenaWhoamiAsync(Say(""))), XmldefCode.Unauthenticated);
        Check.Equal((await Check.Throws<XmldefDeclaredException<Denied>>(client.CallArenaLoginAsync(Say("cheat")))).Error, Denied.Banned);
        await client.CallArenaLoginAsync(Say("勇者"));
        Check.Equal((await client.CallArenaWhoamiAsync(Say(""))).Text_, "勇者");
        Check.Equal(await CodeOf(client.CallArenaEchoAsync(Say("thirteen long"))), XmldefCode.InvalidRequest);
        Check.Equal(await CodeOf(client.CallArenaEchoAsync(Say(new string('x', 2 << 20)))), XmldefCode.TooLarge);
        Check.Equal((await client.CallArenaBlobAsync(new Number { Value = 900000 })).Data.Length, 900000);
        Check.Equal((await client.CallArenaEchoAsync(Say("ask"))).Text_, "ASKED");
        Check.Equal((await client.CallArenaEchoAsync(Say("tally"))).Text_, "20100 Banned");

        Check.Equal(await CodeOf(client.CallArenaEchoAsync(Say("wait"), timeout: TimeSpan.FromMilliseconds(20))), XmldefCode.TimedOut);
        var source = new CancellationTokenSource();
        Task cancelled = client.CallArenaEchoAsync(Say("wait"), source.Token);
        source.Cancel();
        await Check.Throws<OperationCanceledException>(cancelled);

        var calls = new Task<Text>[100];
        void CallEverySecond(int first)
        {
            for (int at = first; at < calls.Length; at += 2) calls[at] = client.CallArenaEchoAsync(Say(at.ToString()));
        }
        var other = new Thread(() => CallEverySecond(0));
        other.Start();
        CallEverySecond(1);
        other.Join();
        for (int at = 0; at < calls.Length; at++) Check.Equal((await calls[at]).Text_, at.ToString());
        await NoHandlerIsLeft(client);
    }

    static async Task NoHandlerIsLeft(GatewayClient client)
    {
        while ((await client.CallArenaEchoAsync(Say("running"))).Text_ != "0") Thread.Sleep(10);
    }

    static async Task Streams(GatewayClient client)
    {
        async Task<uint> Count(uint upTo, uint stopAt = uint.MaxValue, TimeSpan? timeout = null)
        {
            uint count = 0;
            await foreach (Number item in client.StreamArenaCountAsync(new Number { Value = upTo }, timeout: timeout))
            {
                Check.Equal(item.Value, count++);
                if (count == stopAt) break;
            }
            return count;
        }
        Check.Equal(await Count(1000), 1000u);
        Check.Equal(await Count(1000, stopAt: 5), 5u);
        await Check.Throws<XmldefDeclaredException<Denied>>(Count(2));
        Check.Equal(await CodeOf(client.CallArenaEchoAsync(Say("ask"))), XmldefCode.Internal);
        await NoHandlerIsLeft(client);
    }

    static async Task Pushes(int port)
    {
        foreach (bool reuse in new[] { false, true })
        {
            var game = new Play();
            var errors = new List<Exception>();
            GatewayClient client = await Join(port, game, new XmldefOptions { OnError = errors.Add, ReuseMessages = reuse, MaxQueuedBytes = 200 });
            foreach (string note in new[] { "one", "throw", "two" }) client.SendArenaNote(Say(note));
            await Engine.Until(() => game._notes.Count == 2);
            Check.Equal($"{game._notes[0].Text_} {game._notes[1].Text_} {errors.Count}", reuse ? "two two 1" : "one two 1");
        }

        GatewayClient bare = await Join(port);
        var pushed = new TaskCompletionSource<object>(TaskCreationOptions.RunContinuationsAsynchronously);
        bare.Pushed += (_, message) => pushed.SetResult(message);
        bare.SendArenaNote(Say("event"));
        Check.Equal(((Text)await pushed.Task).Text_, "event");
    }

    static async Task Endings(int port)
    {
        GatewayClient client = await Join(port);
        Task waiting = client.CallArenaEchoAsync(Say("wait"));
        client.SendArenaNote(Say("kick"));
        Check.Equal(await CodeOf(waiting), XmldefCode.ConnectionLost);
        Check.Equal((await client.Closed).Message, "Closed: kicked");
        Check.Equal(Check.Throws<XmldefStatusException>(() => client.SendArenaNote(Say(""))).MayHaveRun, false);

        client = await Join(port);
        client.SendArenaNote(Say("farewell"));
        await client.CloseAsync();
        Check.Equal(client.IsConnected, false);
    }
}
