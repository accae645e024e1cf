using System;
using System.Net.Sockets;
using System.Threading.Tasks;
using Game.Protocol;
using Game.Protocol.Chat;
using Game.Protocol.Common;
using Game.Protocol.Inventory;
using Game.Protocol.Login;
using Game.Protocol.Movement;
using Xmldef.Runtime;

/// <summary>A console client for <c>example-game serve</c>. Its argument is the port.</summary>
internal sealed class Program : XmldefHandlerBase
{
    public override void OnChatHeard(Heard heard) => Console.WriteLine($"{heard.Speaker} says: {heard.Said.Text}");

    private static async Task<int> Main(string[] arguments)
    {
        try
        {
            TcpTransport transport = await TcpTransport.ConnectAsync("127.0.0.1", arguments.Length > 0 ? int.Parse(arguments[0]) : 7777);
            using var client = new GatewayClient(transport, new Program());
            await client.ConnectAsync();
            await LogIn(client, "guess");
            await LogIn(client, "open sesame");
            await Play(client);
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
        client.SendAvatarMove(new MoveRequest { Position = new Vector3 { X = 10, Z = 30 }, Mode = MoveMode.Run });
        client.SendChatSay(new Say { Text = "is that a goblin?" });
        await foreach (Item item in client.StreamBagLootAsync(new Loot { Chests = 2 }))
        {
            Console.WriteLine($"found {item.Count} {item.Name}");
        }
        Bag bag = await client.CallBagOpenAsync(new OpenBag());
        Console.WriteLine($"the bag holds {bag.Currencies["gold"]} gold");
    }
}
