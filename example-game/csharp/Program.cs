using System;
using System.Collections.Concurrent;
using System.Linq;
using System.Net.Sockets;
using System.Threading.Tasks;
using Game.Protocol;
using Game.Protocol.Chat;
using Game.Protocol.Common;
using Game.Protocol.Entities;
using Game.Protocol.Inventory;
using Game.Protocol.Login;
using Game.Protocol.Movement;
using Xmldef.Runtime;

/// <summary>A console client for <c>example-game serve</c>. Its argument is the port.</summary>
internal sealed class Program : XmldefHandlerBase, IMainThreadDispatcher
{
    private readonly ConcurrentQueue<Action> _waiting = new ConcurrentQueue<Action>();

    public void Post(Action action) => _waiting.Enqueue(action);

    public override void OnChatHeard(Heard heard) => Console.WriteLine($"{heard.Speaker} says: {heard.Said.Text}");

    private static async Task<int> Main(string[] arguments)
    {
        try
        {
            TcpTransport transport = await TcpTransport.ConnectAsync("127.0.0.1", arguments.Length > 0 ? int.Parse(arguments[0]) : 7777);
            var program = new Program();
            using var client = new GatewayClient(transport, program, new XmldefOptions { Dispatcher = program });
            client.Entities.Entered += Greet;
            await client.ConnectAsync();
            await LogIn(client, "guess");
            await LogIn(client, "open sesame");
            await Play(client);
            await program.Hunt(client);
            await client.CloseAsync();
            return 0;
        }
        catch (Exception error) when (error is XmldefException or SocketException or FormatException)
        {
            Console.Error.WriteLine($"error: {error.Message}");
            return 1;
        }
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
    private async Task Hunt(GatewayClient client)
    {
        for (int? firstLevel = null; client.IsConnected; await Task.Delay(50))
        {
            while (_waiting.TryDequeue(out Action? action)) action();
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
