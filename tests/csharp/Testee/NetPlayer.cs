using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using Tests.Net;
using Tests.Net.Arena;
using Xmldef.Runtime;

/// <summary>The client of the transcripts whose schema is <c>net</c>.</summary>
sealed class NetPlayer : TranscriptPlayer
{
    readonly Dictionary<string, CancellationTokenSource> _requests = new Dictionary<string, CancellationTokenSource>();
    readonly GatewayClient _client;

    public NetPlayer(Replay replay) : base(replay)
    {
        _client = new GatewayClient(replay.Transport, new Handler(replay), Options);
        _client.Refused += (route, status) => replay.Report($"send refused {route} {Describe(status)}");
    }

    protected override XmldefClient Client => _client;

    protected override void Obey(string verb, string rest)
    {
        switch (verb)
        {
            case "send":
                Check.Equal(Replay.TakeWord(ref rest), "Arena.note");
                _client.SendArenaNote(new Text { Text_ = rest });
                break;
            case "call":
            case "open":
                _ = RequestAsync(rest);
                break;
            case "cancel":
                _requests[rest].Cancel();
                break;
            default:
                throw Unknown(verb);
        }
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
            else Replay.Report($"{label} done {(await CallAsync(route, new Text { Text_ = request }, source.Token)).Text_}");
        }
        catch (XmldefDeclaredException<Denied> failure)
        {
            Replay.Report($"{label} failed {failure.Error.ToString()}");
        }
        catch (XmldefStatusException status)
        {
            Replay.Report($"{label} status {Describe(status)}");
        }
        catch (Exception error) when (!source.IsCancellationRequested)
        {
            Replay.ReportError(error);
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
            Replay.Report($"{label} item {item.Value}");
        }
        Replay.Report($"{label} done");
    }

    sealed class Handler : XmldefHandlerBase
    {
        readonly Replay _replay;

        public Handler(Replay replay) => _replay = replay;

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
    }
}
