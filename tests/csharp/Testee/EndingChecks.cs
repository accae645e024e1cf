using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using Tests.Realm;
using Tests.Realm.Entities;
using Xmldef.Runtime;

/// <summary>What becomes of waiting calls and of replicas when a connection ends.</summary>
sealed class EndingChecks
{
    const string WelcomeToOneCallASecond = "050208014801";
    const string OwnAvatarAndMonsterEnter = "0d07000a" + "0180020101" + "0280020200";

    readonly ScriptedTransport _server = new ScriptedTransport();
    readonly List<string> _log = new List<string>();
    readonly TestClock _clock;
    readonly GatewayClient _client;

    EndingChecks()
    {
        var options = new XmldefOptions { OnError = error => _log.Add(error.Message) };
        _clock = new TestClock(options);
        _client = new GatewayClient(_server, null, options);
        _client.Entities.Left += replica => _log.Add($"{replica.Id} left");
        _server.Give(WelcomeToOneCallASecond + OwnAvatarAndMonsterEnter);
        Engine.Await(_client.ConnectAsync());
        _server.NextFrame();
    }

    Avatar Own => (Avatar)_client.Entities.Own;

    public static void Run()
    {
        new EndingChecks().WaitingCallsGetTheirTime();
        new EndingChecks().AListenerThatThrowsSilencesNoOther();
        new EndingChecks().AListenerMayEndItInTheMiddleOfAPacket(client => client.CloseAsync(), "said, said, 2 left, 1 left");
        new EndingChecks().AListenerMayEndItInTheMiddleOfAPacket(client => client.Dispose(), "said");
        new EndingChecks().CallsKeepToTheServersRate();
        new EndingChecks().AnEntityOfAMalformedPacketNeitherEntersNorLeaves();
    }

    void Pass(int milliseconds)
    {
        for (int passed = 0; passed < milliseconds; passed += 100)
        {
            _clock.Now += TimeSpan.FromMilliseconds(100);
            Engine.Frame();
        }
    }

    void ExpectEnd(string log)
    {
        _server.HangUp();
        Engine.Await(_client.Closed);
        Check.Equal(string.Join(", ", _log), log);
        Check.Equal(_client.Entities.All.Count, 0);
    }

    void WaitingCallsGetTheirTime()
    {
        for (int count = 0; count < 600; count++) Own.Combat.Cell.Strike();
        Task closed = _client.CloseAsync("");
        for (int count = 0; count < 600; count++) Check.Equal(_server.NextFrame(), "0407000102");
        Check.Equal(_server.NextFrame(), "0304c801");
        // A server would need ten minutes for them.
        Pass(30_000);
        Check.Equal(closed.IsCompleted, false);
        ExpectEnd("2 left, 1 left");
    }

    void AListenerThatThrowsSilencesNoOther()
    {
        Own.Left += () => throw new InvalidOperationException("thrown");
        Own.Combat.Left += () => _log.Add("combat left");
        ExpectEnd("2 left, thrown, combat left, 1 left");
    }

    void AListenerMayEndItInTheMiddleOfAPacket(Action<GatewayClient> end, string log)
    {
        Own.Client.OnSaid += _ =>
        {
            end(_client);
            _log.Add("said");
        };
        _server.Give("0b070008" + "01820101" + "01820101");
        Engine.Frame();
        ExpectEnd(log);
    }

    void CallsKeepToTheServersRate()
    {
        for (int count = 0; count < 3; count++) Own.Combat.Cell.Strike();
        for (int count = 0; count < 3; count++)
        {
            Check.Equal(_server.NextFrame() + _server.NextFrame(), "0407000102");
            Pass(1100);
        }
    }

    void AnEntityOfAMalformedPacketNeitherEntersNorLeaves()
    {
        _client.Entities.Entered += replica => _log.Add($"{replica.Id} entered");
        _server.Give(Check.Bytes("0a070007" + "0380020200" + "0340"));
        Engine.Frame();
        _server.HangUp();
        Check.Equal(Engine.Await(_client.Closed).Code, XmldefCode.ProtocolError);
        Check.Equal(string.Join(", ", _log.FindAll(line => line.EndsWith("left") || line.EndsWith("entered"))), "2 left, 1 left");
    }
}
