using System;
using System.Threading.Tasks;
using Xmldef.Runtime;

/// <summary>The client of a transcript. It obeys the orders that every schema has, and leaves the rest to its heir.</summary>
abstract class TranscriptPlayer
{
    protected TranscriptPlayer(Replay replay)
    {
        Replay = replay;
        Options = new XmldefOptions { ResumeToken = replay.ResumeToken, OnError = replay.ReportError };
    }

    protected Replay Replay { get; }

    protected XmldefOptions Options { get; }

    protected abstract XmldefClient Client { get; }

    public void Obey(string order)
    {
        string verb = Replay.TakeWord(ref order);
        switch (verb)
        {
            case "connect" or "resume":
                _ = ConnectAsync();
                break;
            case "close":
                _ = Client.CloseAsync(order);
                break;
            default:
                Obey(verb, order);
                break;
        }
    }

    protected abstract void Obey(string verb, string rest);

    protected static string Describe(XmldefStatusException status) => Replay.Describe((uint)status.Code, status.Reason);

    protected static Exception Unknown(string what) => new FormatException($"this schema's player does not know {what}");

    async Task ConnectAsync()
    {
        try
        {
            await Client.ConnectAsync();
            Replay.Report($"connection open {Client.ServerVersion}");
            Replay.Report($"connection closed {Describe(await Client.Closed)}");
        }
        catch (XmldefStatusException refusal)
        {
            Replay.Report($"connection refused {Describe(refusal)}");
        }
    }
}
