using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using Tests.Realm;
using Tests.Realm.Entities;
using Xmldef.Runtime;

/// <summary>What becomes of waiting calls and of replicas when a connection ends.</summary>
sealed class EndingChecks
{
    const string WelcomeToOneCallASecond = "050208014801";
    const string OwnAvatarAndMonsterEnter = "0d07000a" + "0180020101" + "0280020200";

    readonly ScriptedTransport _server = new ScriptedTransport(int.MaxValue);
    readonly List<string> _log = new List<string>();
    readonly GatewayClient _client;

    EndingChecks()
    {
        _client = new GatewayClient(_server, null, new XmldefOptions { OnError = error => _log.Add(error.Message) });
        _client.Entities.Left += replica => _log.Add($"{replica.Id} left");
        _server.Give(Check.Bytes(WelcomeToOneCallASecond + OwnAvatarAndMonsterEnter));
        _client.ConnectAsync().Wait();
        WaitUntil(() => _server.IsIdle);
        NextFrame();
    }

    Avatar Own => (Avatar)_client.Entities.Own;

    public static void Run()
    {
        new EndingChecks().WaitingCallsGetTheirTime();
        new EndingChecks().AListenerThatThrowsSilencesNoOther();
        new EndingChecks().AListenerMayCloseInTheMiddleOfAPacket();
        new EndingChecks().AnEntityOfAMalformedPacketNeitherEntersNorLeaves();
    }

    static void WaitUntil(Func<bool> isDone) => Check.Equal(SpinWait.SpinUntil(isDone, TimeSpan.FromSeconds(60)), true);

    string NextFrame()
    {
        byte[] frame = null;
        WaitUntil(() => (frame = _server.TakeFrame(out _)) != null);
        return Check.Hex(frame);
    }

    void ExpectEnd(string log)
    {
        WaitUntil(() => _client.Closed.IsCompleted && _server.IsIdle);
        Check.Equal(string.Join(", ", _log), log);
        Check.Equal(_client.Entities.All.Count, 0);
    }

    void WaitingCallsGetTheirTime()
    {
        for (int count = 0; count < 600; count++) Own.Combat.Cell.Strike();
        Task closed = _client.CloseAsync("");
        for (int count = 0; count < 600; count++) Check.Equal(NextFrame(), "0407000102");
        Check.Equal(NextFrame(), "0304c801");
        // A server would need ten minutes for them.
        Check.Equal(closed.Wait(TimeSpan.FromSeconds(1.5)), false);
        _server.HangUp();
        ExpectEnd("2 left, 1 left");
    }

    void AListenerThatThrowsSilencesNoOther()
    {
        Own.Left += () => throw new InvalidOperationException("thrown");
        Own.Combat.Left += () => _log.Add("combat left");
        _server.HangUp();
        ExpectEnd("2 left, thrown, combat left, 1 left");
    }

    void AListenerMayCloseInTheMiddleOfAPacket()
    {
        Own.Client.OnSaid += _ =>
        {
            _client.Dispose();
            _log.Add("said");
        };
        _server.Give(Check.Bytes("0b070008" + "01820101" + "01820101"));
        WaitUntil(() => _client.Entities.Own == null);
        ExpectEnd("said, said, 2 left, 1 left");
    }

    void AnEntityOfAMalformedPacketNeitherEntersNorLeaves()
    {
        _client.Entities.Entered += replica => _log.Add($"{replica.Id} entered");
        _server.Give(Check.Bytes("0a070007" + "0380020200" + "0340"));
        WaitUntil(() => _client.Closed.IsCompleted);
        Check.Equal(_client.Closed.Result.Code, XmldefCode.ProtocolError);
        Check.Equal(string.Join(", ", _log.FindAll(line => line.EndsWith("left") || line.EndsWith("entered"))), "2 left, 1 left");
    }
}
