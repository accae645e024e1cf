using System;
using System.Collections.Generic;
using System.IO;

/// <summary>Replays a file of tests/transcripts, whose README has the format.</summary>
sealed class Replay
{
    readonly List<string> _reports = new List<string>();
    readonly bool _trickles;
    Action<string> _obey;

    Replay(bool trickles) => _trickles = trickles;

    public ScriptedTransport Transport { get; } = new ScriptedTransport();

    /// <summary>The token of the file's <c>do resume</c>, which a client needs before it is made.</summary>
    public byte[] ResumeToken { get; private set; }

    public static void Run(string[] paths)
    {
        foreach (string path in paths)
        {
            new Replay(trickles: false).Play(path);
            new Replay(trickles: true).Play(path);
        }
    }

    /// <summary>Takes the first word off <paramref name="text"/>.</summary>
    public static string TakeWord(ref string text)
    {
        string[] parts = text.Split(new[] { ' ' }, 2);
        text = parts.Length > 1 ? parts[1] : "";
        return parts[0];
    }

    /// <summary>A status's code, and its text if a game wrote that.</summary>
    public static string Describe(uint code, string reason) => code == 200 || code >= 1000 ? $"{code} {reason}" : $"{code}";

    public void Report(string report) => _reports.Add(report);

    /// <summary>No transcript expects this report, so it fails the replay.</summary>
    public void ReportError(Exception error) => Report($"error {error}");

    void Play(string path)
    {
        string[] lines = File.ReadAllLines(path);
        const string Resume = "do resume ";
        string resume = Array.Find(lines, line => line.StartsWith(Resume, StringComparison.Ordinal));
        if (resume != null) ResumeToken = System.Text.Encoding.UTF8.GetBytes(resume.Substring(Resume.Length));
        for (int at = 0; at < lines.Length; at++)
        {
            try
            {
                Step(lines[at]);
            }
            catch (Exception error)
            {
                throw new Exception($"{path}:{at + 1}, with these reports left: {ReportsLeft()}", error);
            }
        }
        Engine.Frame();
        Check.Equal($"{path} {ReportsLeft()}{Check.Hex(Transport.TakeFrame(out _))}", $"{path} ");
    }

    string ReportsLeft() => string.Join("; ", _reports);

    void Step(string line)
    {
        string start = TakeWord(ref line);
        switch (start)
        {
            case "":
            case "#":
                break;
            case "schema" when line == "net":
                _obey = new NetPlayer(this).Obey;
                break;
            case "schema" when line == "realm":
                _obey = new RealmPlayer(this).Obey;
                break;
            case "schema" when line == "inn":
                _obey = new InnPlayer(this).Obey;
                break;
            case "do":
                _obey(line);
                break;
            case "server":
            case "forged":
                if (_trickles) Transport.Trickle(line.Replace(" ", ""));
                else Transport.Give(line.Replace(" ", ""));
                Engine.Frame();
                break;
            case "hang-up":
                Transport.HangUp();
                break;
            case "client":
            case "client-status":
                ExpectFrame(line.Replace(" ", ""), hasOwnText: start == "client-status");
                break;
            case "report":
                ExpectReport(line);
                break;
            default:
                throw new FormatException("the line has no known start");
        }
    }

    void ExpectFrame(string expected, bool hasOwnText)
    {
        byte[] frame = null;
        int prefix = 0;
        Engine.RunUntil(() => (frame = Transport.TakeFrame(out prefix)) != null);
        Check.Equal(Check.Hex(hasOwnText ? frame.AsSpan(prefix, expected.Length / 2) : frame.AsSpan()), expected);
    }

    void ExpectReport(string expected)
    {
        string subject = expected.Substring(0, expected.IndexOf(' ') + 1);
        string found = null;
        Engine.RunUntil(() => (found = _reports.Find(report => report.StartsWith(subject, StringComparison.Ordinal))) != null);
        _reports.Remove(found);
        Check.Equal(found, expected);
    }
}
