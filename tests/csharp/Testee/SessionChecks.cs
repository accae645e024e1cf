using System;
using System.Collections.Generic;
using System.Threading.Tasks;
#if WEB
using Tests.Web;
using Tests.Web.Entities;
using Tests.Web.Market;
using Tests.Web.Runtime;
#else
using Bazaar;
using Bazaar.Entities;
using Bazaar.Market;
using Xmldef.Runtime;
#endif

/// <summary>Plays on the node of tests/all/outside/csharp/sessions.rs. It is compiled for the Web's run time too.</summary>
#if WEB
static class WebSessionChecks
#else
static class SessionChecks
#endif
{
    public static async Task Run(int port)
    {
        var gone = new Relay(port) { IsDown = true };
        var relay = new Relay(port);
        var client = new GatewayClient(new[] { gone.Url, relay.Url });
        var log = new List<string>();
        void Note(string line) => log.Add(Engine.IsMainThread ? line : $"{line} on another thread");
        client.StateChanged += state => Note(state.Phase.ToString());
        client.Entities.Entered += entity => Note($"{((Trader)entity).Name} entered");
        client.Entities.Left += entity => Note($"{((Trader)entity).Name} left");
        await client.ConnectAsync();
        await LogInAndJot(client, "Ann");
        Check.Equal(string.Join(", ", log), "Connected, Ann entered");

        log.Clear();
        var stale = (Trader)client.Entities.Own;
        relay.Cut();
        await Engine.Until(() => !client.IsConnected);
        Check.Equal((await Check.Throws<XmldefStatusException>(stale.Base.JotAsync(new Text()))).Code, XmldefCode.NotSent);
        await Engine.Until(() => client.Entities.Own != null);
        Check.Equal(string.Join(", ", log), "Ann left, Reconnecting, Reconnecting, Connected, Ann entered");
        await client.CallMarketWhoamiAsync(new Text());
        await Jot(client);

        var rival = new GatewayClient(relay.Url);
        await rival.ConnectAsync();
        await LogInAndJot(rival, "Ann");
        Check.Equal((await client.Closed).Code, XmldefCode.Replaced);
        await rival.CloseAsync();

        var heir = new GatewayClient(relay.Url, options: new XmldefOptions { ResumeToken = rival.ResumeToken });
        await heir.ConnectAsync();
        await heir.CallMarketWhoamiAsync(new Text());
        await heir.CloseAsync();
        Check.Equal((await Refusal(gone.Url)).Code, XmldefCode.ConnectionLost);
    }

    /// <summary>Each URL must lead to the node, but for one that starts with <c>!</c>, whose certificate must be refused.</summary>
    public static async Task Dial(string[] urls)
    {
        foreach (string url in urls)
        {
            if (url[0] == '!')
            {
                string reason = (await Refusal(url.Substring(1))).Reason;
                Check.Contains(reason.ToLowerInvariant(), "certificate");
                continue;
            }
            var client = new GatewayClient(url);
            await client.ConnectAsync();
            await LogInAndJot(client, "Bob");
            await client.CloseAsync();
        }
        foreach (string bad in new[] { "", "http://localhost:1", "tcp://localhost", "::1:7777", "tls://:1" })
        {
            Check.Contains(Check.Throws<ArgumentException>(() => new GatewayClient(bad)).Message, $"\"{bad}\"");
        }
    }

    static async Task<XmldefStatusException> Refusal(string url)
    {
        var client = new GatewayClient(url);
        XmldefStatusException refusal = await Check.Throws<XmldefStatusException>(client.ConnectAsync());
        await client.Closed;
        return refusal;
    }

    static async Task LogInAndJot(GatewayClient client, string name)
    {
        await client.CallMarketLoginAsync(new Text { Text_ = name });
        Check.Equal(((Trader)client.Entities.Own).Name, name);
        await Jot(client);
    }

    /// <summary>The note takes several chunks each way.</summary>
    static async Task Jot(GatewayClient client)
    {
        var own = (Trader)client.Entities.Own;
        int count = own.Notes.Count;
        string note = new string('x', count == 0 ? 150_000 : 1);
        await client.CallMarketJotAsync(new Text { Text_ = note });
        await Engine.Until(() => own.Notes.Count > count);
        Check.Equal(own.Notes[count] == note && Engine.IsMainThread, true);
    }
}
