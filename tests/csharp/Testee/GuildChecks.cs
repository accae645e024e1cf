using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Guild;
using Guild.Entities;
using Guild.Museum;
using Guild.Shop;
using Guild.World;
using Xmldef.Runtime;
using static Engine;

/// <summary>Plays on the server of tests/all/outside/csharp/guild.rs.</summary>
sealed class GuildChecks
{
    readonly GatewayClient _client;

    GuildChecks(int port)
    {
        _client = new GatewayClient($"127.0.0.1:{port}");
        Await(_client.ConnectAsync());
    }

    public static void Run(int port)
    {
        var game = new GuildChecks(port);
        XmldefReplicas entities = game._client.Entities;
        RunUntil(() => entities.All.Count == 2);
        var own = (Avatar)entities.Own;
        CheckAsViewer(entities.All.OfType<Exhibit>().Single());
        game.Asks(own);
        game.Calls(own);

        Check.Equal(Await(own.Base.SellAsync(new Order { Name = "soul" })).Price, 99u);
        RunUntil(() => entities.Own is Exhibit);
        CheckAsOwner((Exhibit)entities.Own);
        Await(game._client.CloseAsync());
    }

    XmldefRefusalReason ReasonOf<T>(Task<T> task) => Check.Throws<XmldefRefusedException>(() => Await(task)).Call.Reason;

    void Asks(Avatar own)
    {
        var order = new Order { Name = "axe", Item = new Item { Count = 2, Rarity = Rarity.Epic, Maker = 5 } };
        Check.Equal(Await(own.Base.BuyAsync(order)).Price, 10u);
        Check.Equal(own.Gold, 5u);
        Check.Equal(own.Bag["axe"].Maker, 5L);
        Check.Equal(Check.Throws<XmldefDeclaredException<Refusal>>(() => Await(own.Base.BuyAsync(order))).Error, Refusal.TooPoor);
        Check.Equal(ReasonOf(own.Base.BuyAsync(new Order())), XmldefRefusalReason.Invalid);
        Check.Equal(ReasonOf(own.Base.SellAsync(order)), XmldefRefusalReason.Failed);
        Check.Equal(Await(own.Combat.Cell.StrikeAsync(own.Id)).Damage, (uint)own.Id);
    }

    void Calls(Avatar own)
    {
        var log = new List<string>();
        own.Client.OnSaid += said => log.Add(said.Text);
        _client.Entities.Refused += refused => log.Add(refused.Reason.ToString());
        own.Cell.Say("hi");
        own.Cell.Greet(new UnitCellGreet { Words = "ho" });
        RunUntil(() => log.Count == 2);
        Check.Equal(string.Join(" ", log), "hi Some(Words(\"ho\"))");

        // The limit is two a second, however slow this machine is.
        for (int count = 0; count < 200; count++) own.Cell.Greet(new UnitCellGreet());
        RunUntil(() => log.Count == 202);
        Check.Equal(log.Contains("TooOften"), true);
    }

    static void CheckAsViewer(Exhibit exhibit)
    {
        Check.Equal($"{exhibit.ABool} {exhibit.AInt8} {exhibit.AInt64} {exhibit.AUint8} {exhibit.AUint16}", $"True -8 {long.MinValue} 255 65535");
        Check.Equal($"{exhibit.ASint32} {exhibit.ASint64} {exhibit.AFixed32} {exhibit.ASfixed64}", "-3 -6 3 -7");
        Check.Equal(exhibit.AFloat == 1.5f && exhibit.ADouble == -2.5, true);
        Check.Equal($"{exhibit.IsOpen} {exhibit.Title} {exhibit.Rarity.ToString()}", "False untitled Common");
        Check.Equal(exhibit.MaybeTags.Count == 0 && exhibit.MaybeItem == null, true);
        Check.Equal($"{exhibit.Tree.Label} {exhibit.Tree.Next.Seeds.Value} {exhibit.Tree.Next.IsRipe}", "root -1 True");
        Check.Equal(exhibit.Numbers[0] == -1 && exhibit.Grid[0].Count == 0 && exhibit.Grid[1][0] == 0.5, true);
        Check.Equal(exhibit.Wings[0] == Wing.West && exhibit.ByRarity[Rarity.Epic].Wing == Wing.East, true);
        Check.Equal(exhibit.Donor == 1L << 40 && exhibit.Keeper == 7, true);
        // Only the owner sees these.
        Check.Equal(exhibit.Wing == Wing.East && exhibit.Maybe == null && exhibit.AString == "", true);
    }

    static void CheckAsOwner(Exhibit exhibit)
    {
        Check.Equal($"{exhibit.AInt16} {exhibit.AInt32} {exhibit.AUint32} {exhibit.AUint64}", $"-16 -32 {uint.MaxValue} {ulong.MaxValue}");
        Check.Equal($"{exhibit.AFixed64} {exhibit.ASfixed32} {exhibit.AString} {Check.Hex(exhibit.ABytes)}", "6 -4 勇 00ff");
        Check.Equal(exhibit.Wing == Wing.West && exhibit.Maybe == 0 && exhibit.Trees[0].Label == "", true);
        Check.Equal($"{Check.Hex(exhibit.ByNumber[-1])} {exhibit.ByFlag[true][0]}", "01 t");
        // Only others see this.
        Check.Equal(exhibit.Rarity, Rarity.Rare);
    }
}
