using System;
using System.Threading.Tasks;
using Tests.Inn;
using Tests.Inn.Entities;
using Tests.Inn.Inn;
using Xmldef.Runtime;

/// <summary>The client of the transcripts whose schema is <c>inn</c>.</summary>
sealed class InnPlayer : TranscriptPlayer
{
    readonly GatewayClient _client;

    public InnPlayer(Replay replay) : base(replay)
    {
        _client = new GatewayClient(replay.Transport, null, Options);
        _client.Entities.Entered += replica =>
        {
            var guest = (Guest)replica;
            guest.Changed += _ => replay.Report($"entity {guest.Id} changed gold={guest.Gold}");
        };
    }

    protected override XmldefClient Client => _client;

    protected override void Obey(string verb, string rest)
    {
        if (verb != "ask") throw Unknown(verb);
        string label = Replay.TakeWord(ref rest);
        var guest = (Guest)_client.Entities.Find(int.Parse(Replay.TakeWord(ref rest)));
        string method = Replay.TakeWord(ref rest);
        _ = ReportAsync(label, method == "base.buy" ? BuyAsync(guest, rest) : RestAsync(guest));
    }

    static async Task<string> BuyAsync(Guest guest, string dish) => $"done {(await guest.Base.BuyAsync(dish)).Price}";

    static async Task<string> RestAsync(Guest guest)
    {
        await new RestWithResponse(guest).RestAsync();
        return "done";
    }

    async Task ReportAsync(string label, Task<string> ask)
    {
        try
        {
            Replay.Report($"{label} {await ask}");
        }
        catch (XmldefDeclaredException<Refusal> failure)
        {
            Replay.Report($"{label} failed {failure.Error.ToString()}");
        }
        catch (XmldefRefusedException refusal)
        {
            Replay.Report($"{label} refused {(int)refusal.Call.Reason}");
        }
        catch (XmldefStatusException status) when (status.MayHaveRun)
        {
            Replay.Report($"{label} unknown");
        }
        catch (Exception error)
        {
            Replay.ReportError(error);
        }
    }
}
