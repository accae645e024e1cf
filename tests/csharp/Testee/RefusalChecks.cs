using System.Collections.Generic;
using System.Threading.Tasks;
using Tests.Plaza;
using Tests.Plaza.Entities;
using Tests.Plaza.Square;

/// <summary>Plays on the server of tests/all/safety.</summary>
static class RefusalChecks
{
    public static async Task Run(int port)
    {
        var client = new GatewayClient($"127.0.0.1:{port}");
        var log = new List<string>();
        client.Refused += (route, status) => log.Add($"{route} {status.Code}");
        client.Entities.Refused += refused => log.Add($"{refused.Method} {refused.Reason}");
        client.Entities.Left += entity => log.Add("left");
        await client.ConnectAsync();
        await client.CallSquareLoginAsync(new Number());
        await Engine.Until(() => client.Entities.Own != null);
        var own = (Player)client.Entities.Own;

        // The server takes 1,000 a second, and the call waits behind those over that.
        for (int count = 0; count < 1200; count++) own.Base.Earn(1);
        Check.Equal((await client.CallSquareBuyAsync(new Number { Value = 1200 })).Value, 0u);

        own.Cell.Fail();
        client.SendSquareNote(new Number { Value = uint.MaxValue });
        await Engine.Until(() => log.Count == 2);
        await client.CloseAsync();
        Check.Equal(string.Join(", ", log.GetRange(0, 3)), "cell.fail Failed, 8 Internal, left");
    }
}
