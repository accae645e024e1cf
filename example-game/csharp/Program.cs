using System;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Game.Protocol;
using Game.Protocol.Chat;
using Game.Protocol.Common;
using Game.Protocol.Entities;
using Game.Protocol.Inventory;
using Game.Protocol.Login;
using Game.Protocol.Movement;
using Xmldef.Runtime;

/// <summary>A console client for <c>example-game serve</c>. Its argument is the port, or a URL.</summary>
internal sealed class Program : XmldefHandlerBase
{
    public override void OnChatHeard(Heard heard) => Console.WriteLine($"{heard.Speaker} says: {heard.Said.Text}");

    private static int Main(string[] arguments)
    {
        string url = arguments.Length > 0 ? arguments[0] : "7777";
        if (int.TryParse(url, out int port)) url = $"tcp://127.0.0.1:{port}";
        try
        {
            // Unity pumps a client by itself. This program has a loop of its own, and wants all to happen in it.
            using var client = new GatewayClient(url, new Program(), new XmldefOptions { ManualUpdate = true });
            client.StateChanged += state => Console.WriteLine(state);
            client.Entities.Entered += Greet;
            Run(client, Visit(client));
            Hunt(client);
            Run(client, client.CloseAsync());
            return 0;
        }
        catch (Exception error) when (error is XmldefException or ArgumentException)
        {
            Console.Error.WriteLine($"error: {error.Message}");
            return 1;
        }
    }

    /// <summary>Runs frames until <paramref name="task"/> has ended.</summary>
    private static void Run(GatewayClient client, Task task)
    {
        while (!task.IsCompleted)
        {
            Thread.Sleep(5);
            client.Update();
        }
        task.GetAwaiter().GetResult();
    }

    private static async Task Visit(GatewayClient client)
    {
        await client.ConnectAsync();
        await LogIn(client, "guess");
        await LogIn(client, "open sesame");
        await Play(client);
    }

    private static async Task LogIn(GatewayClient client, string password)
    {
        try
        {
            LoginReply reply = await client.CallLoginEnterAsync(new LoginRequest { Account = "sharp", Password = password });
            Console.WriteLine($"logged in as player {reply.PlayerId}");
        }
        catch (XmldefDeclaredException<LoginError> refusal)
        {
            Console.WriteLine($"\"{password}\" gets {refusal.Error}");
        }
    }

    private static async Task Play(GatewayClient client)
    {
        client.SendChatSay(new Say { Text = "is that a goblin?" });
        await foreach (Item item in client.StreamBagLootAsync(new Loot { Chests = 2 }))
        {
            Console.WriteLine($"found {item.Count} {item.Name}");
        }
        Bag bag = await client.CallBagOpenAsync(new OpenBag());
        Console.WriteLine($"the bag holds {bag.Currencies["gold"]} gold");
    }

    private static void Greet(XmldefReplica entity)
    {
        if (entity is Monster monster) monster.Combat.Client.OnHit += hit => Console.WriteLine($"a {monster.Kind} takes {hit.Damage} damage");
        if (!(entity is Avatar avatar)) return;
        Console.WriteLine($"{avatar.Name} comes into view");
        avatar.Changed += property =>
        {
            if (property == Avatar.Property.Level) Console.WriteLine($"{avatar.Name} reaches level {avatar.Level}");
        };
    }

    /// <summary>The game loop, until the avatar has gained a level.</summary>
    private static void Hunt(GatewayClient client)
    {
        int? firstLevel = null;
        while (client.State.Phase != XmldefPhase.Closed)
        {
            Thread.Sleep(50);
            client.Update();
            // There is none while the client reconnects.
            if (!(client.Entities.Own is Avatar me)) continue;
            if (me.Level > (firstLevel ??= me.Level)) return;
            Monster? prey = client.Entities.All.OfType<Monster>().Where(monster => monster.Combat.Hp > 0).OrderBy(monster => monster.Id).FirstOrDefault();
            if (prey == null) continue;
            var there = new Vector3 { X = prey.Position.X, Z = prey.Position.Z };
            client.SendAvatarMove(new MoveRequest { Position = there, Mode = MoveMode.Run });
            me.Combat.Cell.Attack(prey.Id);
        }
    }
}
