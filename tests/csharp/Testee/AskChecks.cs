using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using Guild;
using Guild.Entities;
using Guild.Shop;
using Guild.World;
using Xmldef.Runtime;
using static Engine;

/// <summary>Calls of methods that have a response, against a server whose bytes are written by hand.</summary>
sealed class AskChecks
{
    const string OwnAvatarEnters = "0180020001";
    const string GoldIsEight = "01400504080800";
    const string Reset = "008300";

    static readonly Order Tea = new Order { Name = "t" };

    readonly ScriptedTransport _server = new ScriptedTransport();
    readonly GatewayClient _client;
    readonly Avatar _own;

    AskChecks(TimeSpan? callTimeout = null)
    {
        _client = new GatewayClient(_server, null, new XmldefOptions { CallTimeout = callTimeout ?? Patience });
        _server.Give(ScriptedTransport.Welcome);
        Await(_client.ConnectAsync());
        _server.NextFrame();
        Play(OwnAvatarEnters);
        _own = (Avatar)_client.Entities.Own;
    }

    public static void Run()
    {
        new AskChecks().AnswersFindTheirCallsInAnyOrder();
        new AskChecks().AnAnswerComesAfterTheUpdatesBeforeIt();
        new AskChecks().AnAnswerOutlivesItsEntity();
        new AskChecks().RefusalsAreStatuses();
        new AskChecks().ABadAnswerFailsOnlyItsCall();
        new AskChecks().ACallerMayGiveUp();
        new AskChecks(TimeSpan.FromMilliseconds(1)).TheOptionsHaveTheTimeout();
        new AskChecks().TheEndLeavesOutcomesUnknown();
        new AskChecks().AServerMayLackTheMethod();
        new AskChecks().DisposeEndsEachAsk();
        new AskChecks().AReplicaThatHasLeftSendsNothing();
        new AskChecks().EachListenerStandsAlone();
        InheritedMethodsReachEachHeir();
    }

    static string Answer(int token, int outcome, string message = "") => $"0086{2 + message.Length / 2:x2}{token:x2}{outcome:x2}{message}";

    static string Packet(string records) => $"{records.Length / 2:x2}{records}";

    static XmldefCode CodeOf(Task task) => Failure<XmldefStatusException>(task).Code;

    /// <summary>The records arrive, and wait for the next frame.</summary>
    void Give(string records) => _server.Give(Packet("0700" + Packet(records)));

    void Play(string records)
    {
        Give(records);
        Frame();
    }

    void AnswersFindTheirCallsInAnyOrder()
    {
        Task<Receipt> bought = _own.Base.BuyAsync(Tea);
        Task<Receipt> refused = _own.Base.BuyAsync(Tea);
        Task<Blow> struck = _own.Combat.Cell.StrikeAsync(_own.Id);
        Check.Equal(_server.NextFrame(), "0b0700" + "0001" + "0100" + "0a01741200");
        _server.NextFrame();
        Check.Equal(_server.NextFrame(), "080700" + "0003" + "0104" + "0801");
        Play(Answer(3, 0, "0807") + Answer(2, 255, "0802") + Answer(1, 0, "0805"));
        Check.Equal(Await(bought).Price, 5u);
        Check.Equal(Failure<XmldefDeclaredException<Refusal>>(refused).Error, Refusal.SoldOut);
        Check.Equal(Await(struck).Damage, 7u);
    }

    void AnAnswerComesAfterTheUpdatesBeforeIt()
    {
        Task<Receipt> bought = _own.Base.BuyAsync(Tea);
        bool wasEarly = true;
        _own.Changed += _ => wasEarly = bought.IsCompleted;
        Give(GoldIsEight + Answer(1, 0));
        Frame();
        Check.Equal((Await(bought).Price, _own.Gold, wasEarly), (0u, 8u, false));
    }

    void AnAnswerOutlivesItsEntity()
    {
        Task<Receipt> bought = _own.Base.BuyAsync(Tea);
        Play(Reset);
        Check.Equal(_client.Entities.Own, null);
        Play(Answer(1, 0, "0805"));
        Check.Equal(Await(bought).Price, 5u);
    }

    void RefusalsAreStatuses()
    {
        foreach (int reason in new[] { 1, 2, 3, 4, 5, 6, 7, 8 })
        {
            Task<Receipt> bought = _own.Base.BuyAsync(Tea);
            Play(Answer(reason, reason));
            XmldefRefusedException status = Failure<XmldefRefusedException>(bought);
            Check.Equal((int)status.Call.Reason, reason);
            Check.Equal(status.MayHaveRun, reason == 6 || reason == 8);
            Check.Contains(status.Reason, $"base.buy on entity 1: {((XmldefRefusalReason)reason).ToString()}");
        }
    }

    void ABadAnswerFailsOnlyItsCall()
    {
        Task<Receipt> cut = _own.Base.BuyAsync(Tea);
        Task<Receipt> undeclared = _own.Base.SellAsync(Tea);
        Play(Answer(9, 0) + Answer(1, 0, "08") + Answer(2, 255, "0801") + GoldIsEight);
        Check.Equal(CodeOf(cut), XmldefCode.InvalidResponse);
        Check.Equal(CodeOf(undeclared), XmldefCode.InvalidResponse);
        Check.Equal((_client.IsConnected, _own.Gold), (true, 8u));
    }

    void ACallerMayGiveUp()
    {
        var source = new CancellationTokenSource();
        Task<Receipt> cancelled = _own.Base.BuyAsync(Tea, source.Token);
        source.Cancel();
        Failure<OperationCanceledException>(cancelled);
        Failure<OperationCanceledException>(_own.Base.BuyAsync(Tea, source.Token));
        Check.Equal(CodeOf(_own.Base.BuyAsync(Tea, timeout: TimeSpan.FromMilliseconds(1))), XmldefCode.TimedOut);

        Task<Receipt> patient = _own.Base.BuyAsync(Tea, timeout: TimeSpan.MaxValue);
        Play(Answer(1, 0, "0801") + Answer(2, 0, "0802") + Answer(3, 0, "0803"));
        Check.Equal(Await(patient).Price, 3u);
    }

    void TheOptionsHaveTheTimeout() => Check.Equal(Failure<XmldefStatusException>(_own.Base.BuyAsync(Tea)).Reason, "no answer came in 1 ms");

    void TheEndLeavesOutcomesUnknown()
    {
        Task<Receipt> answered = _own.Base.BuyAsync(Tea);
        Task<Receipt> inFlight = _own.Base.BuyAsync(Tea);
        Give(Answer(1, 0, "0805"));
        _server.HangUp();
        Await(_client.Closed);
        Check.Equal(Await(answered).Price, 5u);
        XmldefStatusException lost = Failure<XmldefStatusException>(inFlight);
        Check.Equal((lost.Code, lost.MayHaveRun), (XmldefCode.ConnectionLost, true));
        Check.Equal(CodeOf(_own.Base.BuyAsync(Tea)), XmldefCode.NotSent);
    }

    void DisposeEndsEachAsk()
    {
        Task<Receipt> inFlight = _own.Base.BuyAsync(Tea);
        _client.Dispose();
        Check.Equal(inFlight.IsCompleted, true);
        Check.Equal(CodeOf(inFlight), XmldefCode.ConnectionLost);
    }

    void AReplicaThatHasLeftSendsNothing()
    {
        Play(Reset);
        Play(OwnAvatarEnters);
        Check.Equal((_own.HasLeft, _own.Combat.HasLeft, _client.Entities.Own.HasLeft), (true, true, false));
        Check.Equal(CodeOf(_own.Base.BuyAsync(Tea)), XmldefCode.NotSent);
        Check.Equal(_own.Cell.Say("hello"), false);
    }

    void EachListenerStandsAlone()
    {
        var log = new List<string>();
        _client.Entities.OnError = error => log.Add(error.Message);
        _own.Changed += _ => throw new InvalidOperationException("first");
        _own.Changed += _ => log.Add("second");
        _own.Changed += _ => _client.Dispose();
        _own.Changed += _ => log.Add("after Dispose");
        Play(GoldIsEight);
        Check.Equal(string.Join(", ", log), "first, second");
    }

    void AServerMayLackTheMethod()
    {
        string names = Check.Hex(System.Text.Encoding.UTF8.GetBytes("Avatar||onNews|cell.say\n"));
        Play("0084" + Packet(names) + "0280020000" + "02820100");
        Check.Equal(CodeOf(((Avatar)_client.Entities.Find(2)).Base.BuyAsync(Tea)), XmldefCode.Unimplemented);
    }

    static void InheritedMethodsReachEachHeir()
    {
        var log = new List<string>();
        var entities = new Tests.Mixed.XmldefEntities { Send = call => log.Add(Check.Hex(call)), OnError = error => throw error };
        entities.Receive(Check.Bytes(Packet("0180020000" + "0280020400" + "0380020200")));
        var bear = (Tests.Mixed.Entities.Bear)entities.Find(1);
        var wolf = (Tests.Mixed.Entities.Wolf)entities.Find(2);
        void Hurt(Tests.Mixed.Entities.Types.CreatureClientOnHurt hurt) => log.Add($"hurt {hurt.Arg0}");
        bear.Client.OnHurt += Hurt;
        wolf.Client.OnHurt += Hurt;
        wolf.Client.OnHowl += _ => log.Add("howl");
        wolf.Client.OnNoise += noise => log.Add(noise.Arg0);
        entities.Receive(Check.Bytes(Packet("018203000802" + "02820100" + "028203010804" + "028204020a0178")));
        bear.Cell.Pat(1);
        wolf.Cell.Pat(2);
        Task unanswered = ((Tests.Mixed.Entities.Property_)entities.Find(3)).Cell.GetAsync("", true, 0, timeout: TimeSpan.Zero);
        entities.Update();
        Check.Equal(CodeOf(unanswered), XmldefCode.TimedOut);
        Check.Equal(string.Join(", ", log), "hurt 1, howl, hurt 2, x, 01000801, 02000802, 00010303" + "1001190000000000000000" + "20053003");
    }
}
