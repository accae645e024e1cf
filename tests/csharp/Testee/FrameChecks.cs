using System.Threading.Tasks;
using Tests.Net;
using Tests.Net.Arena;
using Xmldef.Runtime;

/// <summary>A made-up server, which sends what no real one would, one byte at a time.</summary>
sealed class FrameChecks
{
    readonly ScriptedTransport _server = new ScriptedTransport();
    readonly GatewayClient _client;

    FrameChecks()
    {
        _client = new GatewayClient(_server);
        _server.Give(ScriptedTransport.Welcome);
        Engine.Await(_client.ConnectAsync());
    }

    public static void Run()
    {
        new FrameChecks().WhatIsUnknownIsSkipped();
        new FrameChecks().Ends("00", XmldefCode.ProtocolError);
        new FrameChecks().Ends(ScriptedTransport.Welcome, XmldefCode.ProtocolError);
        new FrameChecks().Ends("020d01", XmldefCode.ProtocolError);
        new FrameChecks().Ends("03080103" + "03080103", XmldefCode.ProtocolError);
        new FrameChecks().Ends("ffffffffffffffffffffff", XmldefCode.ProtocolError);
        new FrameChecks().Ends("ffffff7f", XmldefCode.TooLarge);
    }

    void Ends(string hex, XmldefCode code)
    {
        Task call = _client.CallArenaEchoAsync(new Text());
        _server.Trickle(hex);
        Check.Equal(Engine.Failure<XmldefStatusException>(call).Code, XmldefCode.ConnectionLost);
        _server.HangUp();
        Check.Equal(Engine.Await(_client.Closed).Code, code);
    }

    void WhatIsUnknownIsSkipped()
    {
        Task<Text> call = _client.CallArenaEchoAsync(new Text());
        // An unknown kind, an unknown push, an answer to no call, and then ours with extensions.
        _server.Trickle("0263ff" + "02077f" + "020e09" + "088e02aabb010a0161");
        Check.Equal(Engine.Await(call).Text_, "a");
        Check.Equal(_client.DroppedPushes, 1L);
        call = _client.CallArenaEchoAsync(new Text());
        _server.Trickle("030e02ff");
        Check.Equal(Engine.Failure<XmldefStatusException>(call).Code, XmldefCode.InvalidResponse);
    }
}
