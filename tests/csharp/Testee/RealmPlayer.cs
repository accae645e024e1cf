using System;
using System.Linq;
using Tests.Realm;
using Tests.Realm.Entities;
using Tests.Realm.Market;
using Xmldef.Runtime;

/// <summary>The client of the transcripts whose schema is <c>realm</c>.</summary>
sealed class RealmPlayer : TranscriptPlayer
{
    readonly GatewayClient _client;

    public RealmPlayer(Replay replay) : base(replay)
    {
        _client = new GatewayClient(replay.Transport, null, Options);
        _client.Pushed += (_, push) => replay.Report($"handler Market.offer {((Offer)push).Price}");
        _client.Entities.Entered += Watch;
        _client.Entities.SpaceChanged += space => replay.Report(space == null
            ? "space left"
            : $"space entered {space.Id} {space.Name}{string.Concat(space.Data.Select(entry => $" {entry.Key}={entry.Value}"))}");
        _client.Entities.SpaceDataChanged += key =>
            replay.Report(_client.Entities.Space.Data.TryGetValue(key, out string text) ? $"space changed {key}={text}" : $"space removed {key}");
        _client.Entities.Refused += call => replay.Report($"entity {call.EntityId} refused {call.Method ?? "?"} {(int)call.Reason}");
    }

    protected override XmldefClient Client => _client;

    protected override void Obey(string verb, string rest)
    {
        if (verb != "entity") throw Unknown(verb);
        Check.Equal(Call(rest), true);
    }

    static string InSteps(XmldefReplica replica)
    {
        var (x, y, z) = replica.Position;
        var (yaw, pitch, roll) = replica.Direction;
        string Axis(float units) => ((int)Math.Round(units * 64)).ToString();
        string Angle(float radians) => ((int)Math.Round(radians * 128 / Math.PI)).ToString();
        return $"{Axis(x)},{Axis(y)},{Axis(z)} {Angle(yaw)},{Angle(pitch)},{Angle(roll)}";
    }

    static string Bag(Avatar avatar) => string.Join(",", avatar.Bag.ConvertAll(item => $"{item.Name}*{item.Count}"));

    static string Change(Avatar avatar, Avatar.Property property) => property switch
    {
        Avatar.Property.Bag => $"bag={Bag(avatar)}",
        Avatar.Property.Gold => $"gold={avatar.Gold}",
        Avatar.Property.Hp => $"hp={avatar.Hp}",
        Avatar.Property.Name => $"name={avatar.Name}",
        _ => property.ToString(),
    };

    bool Call(string call)
    {
        XmldefReplica replica = _client.Entities.Find(int.Parse(Replay.TakeWord(ref call)));
        return Replay.TakeWord(ref call) switch
        {
            "base.play" => ((Account)replica).Base.Play(call),
            "base.spend" => ((Avatar)replica).Base.Spend(uint.Parse(call)),
            "cell.say" => ((Avatar)replica).Cell.Say(call),
            "combat.cell.strike" => ((Avatar)replica).Combat.Cell.Strike(),
            _ => throw new FormatException("there is no such method"),
        };
    }

    void Watch(XmldefReplica replica)
    {
        void Tell(string news) => Replay.Report($"entity {replica.Id} {news}");
        string standing = $"{(replica.IsOwn ? "own" : "other")} {InSteps(replica)}";
        replica.Moved += () => Tell($"moved {InSteps(replica)}{(replica.IsElsewhere ? " elsewhere" : "")}");
        replica.Left += () => Tell("left");
        switch (replica)
        {
            case Account account:
                Tell($"entered Account {standing}");
                account.Client.OnPlaying += playing => Tell($"called onPlaying {playing.Arg0}");
                break;
            case Monster monster:
                Tell($"entered Monster {standing} hp={monster.Hp}");
                monster.Changed += property => Tell(property == Monster.Property.Hp ? $"changed hp={monster.Hp}" : property.ToString());
                break;
            case Avatar avatar:
                Combat combat = avatar.Combat;
                Tell($"entered Avatar {standing} bag={Bag(avatar)} combat.power={combat.Power} gold={avatar.Gold} hp={avatar.Hp} name={avatar.Name}");
                avatar.Changed += property => Tell($"changed {Change(avatar, property)}");
                avatar.Client.OnSaid += said => Tell($"called onSaid {said.Arg0}");
                combat.Changed += property => Tell(property == Combat.Property.Power ? $"changed combat.power={combat.Power}" : property.ToString());
                combat.Client.OnStruck += struck => Tell($"called combat.onStruck {struck.Arg0}");
                break;
        }
    }
}
