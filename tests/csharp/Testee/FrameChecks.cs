using System;
using System.Collections.Concurrent;
using System.Threading;
using System.Threading.Tasks;
using Tests.Net;
using Tests.Net.Arena;
using Xmldef.Runtime;

/// <summary>A made-up server, which sends what no real one would, one byte at a time.</summary>
sealed class FrameChecks : IXmldefTransport
{
    const string Welcome = "03020801";

    readonly ConcurrentQueue<byte> _bytes = new ConcurrentQueue<byte>();
    readonly SemaphoreSlim _count = new SemaphoreSlim(0);

    void Say(string hex)
    {
        foreach (byte next in Check.Bytes(hex)) _bytes.Enqueue(next);
        _count.Release(hex.Length / 2);
    }

    public ValueTask SendAsync(ReadOnlyMemory<byte> bytes, CancellationToken cancellation) => default;

    public async ValueTask<int> ReceiveAsync(Memory<byte> buffer, CancellationToken cancellation)
    {
        await _count.WaitAsync(cancellation);
        _bytes.TryDequeue(out byte next);
        new[] { next }.CopyTo(buffer);
        return 1;
    }

    public void Dispose() { }

    static async Task<(FrameChecks, GatewayClient)> Join(XmldefOptions options = null)
    {
        var server = new FrameChecks();
        var client = new GatewayClient(server, null, options);
        server.Say(Welcome);
        await client.ConnectAsync();
        return (server, client);
    }

    static async Task Ends(string hex, XmldefCode code)
    {
        var (server, client) = await Join();
        Task call = client.CallArenaEchoAsync(new Text());
        server.Say(hex);
        Check.Equal((await Check.Throws<XmldefStatusException>(call)).Code, XmldefCode.ConnectionLost);
        Check.Equal((await client.Closed).Code, code);
    }

    public static async Task Run()
    {
        var (server, client) = await Join();
        Task<Text> call = client.CallArenaEchoAsync(new Text());
        // An unknown kind, an unknown push, an answer to no call, and then ours with extensions.
        server.Say("0263ff" + "02077f" + "020e09" + "088e02aabb010a0161");
        Check.Equal(((await call).Text_, client.DroppedPushes), ("a", 1L));
        call = client.CallArenaEchoAsync(new Text());
        server.Say("030e02ff");
        Check.Equal((await Check.Throws<XmldefStatusException>(call)).Code, XmldefCode.InvalidResponse);

        Task<(FrameChecks, GatewayClient)> quiet = Join(new XmldefOptions { Heartbeat = TimeSpan.FromMilliseconds(20) });
        var mute = new GatewayClient(new FrameChecks(), null, new XmldefOptions { HandshakeTimeout = TimeSpan.FromMilliseconds(20) });
        Check.Equal((await Check.Throws<XmldefStatusException>(mute.ConnectAsync())).Code, XmldefCode.TimedOut);
        await Task.WhenAll(
            Ends("00", XmldefCode.ProtocolError),
            Ends(Welcome, XmldefCode.ProtocolError),
            Ends("020d01", XmldefCode.ProtocolError),
            Ends("03080103" + "03080103", XmldefCode.ProtocolError),
            Ends("ffffffffffffffffffffff", XmldefCode.ProtocolError),
            Ends("ffffff7f", XmldefCode.TooLarge));
        Check.Equal((await (await quiet).Item2.Closed).Code, XmldefCode.TimedOut);
    }
}
