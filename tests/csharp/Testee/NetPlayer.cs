using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using Tests.Net;
using Tests.Net.Arena;
using Xmldef.Runtime;

/// <summary>The client of the transcripts whose schema is <c>net</c>.</summary>
sealed class NetPlayer : XmldefHandlerBase
{
    readonly Dictionary<string, CancellationTokenSource> _requests = new Dictionary<string, CancellationTokenSource>();
    readonly Replay _replay;
    readonly GatewayClient _client;

    public NetPlayer(Replay replay)
    {
        _replay = replay;
        _client = new GatewayClient(replay.Transport, this, new XmldefOptions { Dispatcher = replay.Dispatcher, OnError = replay.ReportError });
        _client.Refused += (route, status) => replay.Report($"send refused {route} {Describe(status)}");
    }

    public override void OnArenaNote(Text note) => _replay.Report($"handler Arena.note {note.Text_}");

    public override Task<Text> OnArenaEcho(Text request, CancellationToken cancellation)
    {
        _replay.Report($"handler Arena.echo {request.Text_}");
        return Task.FromResult(new Text { Text_ = request.Text_.ToUpperInvariant() });
    }

    public override async IAsyncEnumerable<Number> OnArenaTally(Number last, [EnumeratorCancellation] CancellationToken cancellation)
    {
        _replay.Report($"handler Arena.tally {last.Value}");
        await Task.Yield();
        if (last.Value == 0) throw new XmldefDeclaredException<Denied>(Denied.Banned);
        for (uint value = 1; value <= last.Value; value++) yield return new Number { Value = value };
    }

    public void Obey(string order)
    {
        switch (Replay.TakeWord(ref order))
        {
            case "connect":
                _ = ConnectAsync();
                break;
            case "close":
                _ = _client.CloseAsync(order);
                break;
            case "send":
                Check.Equal(Replay.TakeWord(ref order), "Arena.note");
                _client.SendArenaNote(new Text { Text_ = order });
                break;
            case "call":
            case "open":
                _ = RequestAsync(order);
                break;
            case "cancel":
                _requests[order].Cancel();
                break;
            default:
                throw new FormatException("there is no such order");
        }
    }

    static string Describe(XmldefStatusException status) => Replay.Describe((uint)status.Code, status.Reason);

    async Task ConnectAsync()
    {
        await _client.ConnectAsync();
        _replay.Report($"connection open {_client.ServerVersion}");
        _replay.Report($"connection closed {Describe(await _client.Closed)}");
    }

    async Task RequestAsync(string request)
    {
        string label = Replay.TakeWord(ref request);
        string route = Replay.TakeWord(ref request);
        var source = new CancellationTokenSource();
        _requests[label] = source;
        try
        {
            if (route == "Arena.count") await CountAsync(label, uint.Parse(request), source.Token);
            else _replay.Report($"{label} done {(await CallAsync(route, new Text { Text_ = request }, source.Token)).Text_}");
        }
        catch (XmldefDeclaredException<Denied> failure)
        {
            _replay.Report($"{label} failed {failure.Error.ToString()}");
        }
        catch (XmldefStatusException status)
        {
            _replay.Report($"{label} status {Describe(status)}");
        }
        catch (Exception error) when (!source.IsCancellationRequested)
        {
            _replay.ReportError(error);
        }
    }

    Task<Text> CallAsync(string route, Text request, CancellationToken cancellation) => route switch
    {
        "Arena.login" => _client.CallArenaLoginAsync(request, cancellation),
        "Arena.whoami" => _client.CallArenaWhoamiAsync(request, cancellation),
        "Arena.echo" => _client.CallArenaEchoAsync(request, cancellation),
        _ => throw new FormatException($"there is no call {route}"),
    };

    async Task CountAsync(string label, uint count, CancellationToken cancellation)
    {
        await foreach (Number item in _client.StreamArenaCountAsync(new Number { Value = count }, cancellation))
        {
            _replay.Report($"{label} item {item.Value}");
        }
        _replay.Report($"{label} done");
    }
}
