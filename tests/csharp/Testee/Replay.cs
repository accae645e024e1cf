using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Threading;

/// <summary>Replays a file of tests/transcripts, whose README has the format.</summary>
sealed class Replay : Xmldef.Runtime.IMainThreadDispatcher
{
    static readonly TimeSpan Patience = TimeSpan.FromSeconds(60);

    readonly ConcurrentQueue<Action> _posted = new ConcurrentQueue<Action>();
    readonly List<string> _reports = new List<string>();
    Action<string> _obey;

    Replay(int pieceLength, bool hasDispatcher)
    {
        Transport = new ScriptedTransport(pieceLength);
        Dispatcher = hasDispatcher ? this : null;
    }

    public ScriptedTransport Transport { get; }

    /// <summary>Null if handlers are to run on the transport's thread.</summary>
    public Replay Dispatcher { get; }

    public static void Run(string[] paths)
    {
        foreach (string path in paths)
        {
            new Replay(int.MaxValue, hasDispatcher: true).Play(path);
            new Replay(1, hasDispatcher: false).Play(path);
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

    public void Post(Action action) => _posted.Enqueue(action);

    public void Report(string report)
    {
        lock (_reports) _reports.Add(report);
    }

    /// <summary>No transcript expects this report, so it fails the replay.</summary>
    public void ReportError(Exception error) => Report($"error {error}");

    void Play(string path)
    {
        string[] lines = File.ReadAllLines(path);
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
        RunUntil(() => true);
        Check.Equal($"{path} {ReportsLeft()}{Check.Hex(Transport.TakeFrame(out _))}", $"{path} ");
    }

    string ReportsLeft()
    {
        lock (_reports) return string.Join("; ", _reports);
    }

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
                Transport.Give(Check.Bytes(line.Replace(" ", "")));
                RunUntil(() => Transport.IsIdle);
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
        RunUntil(() => (frame = Transport.TakeFrame(out prefix)) != null);
        Check.Equal(Check.Hex(hasOwnText ? frame.AsSpan(prefix, expected.Length / 2) : frame.AsSpan()), expected);
    }

    void ExpectReport(string expected)
    {
        string subject = expected.Substring(0, expected.IndexOf(' ') + 1);
        string found = null;
        RunUntil(() =>
        {
            lock (_reports)
            {
                found = _reports.Find(report => report.StartsWith(subject, StringComparison.Ordinal));
                return _reports.Remove(found);
            }
        });
        Check.Equal(found, expected);
    }

    /// <summary>Runs the game's frames.</summary>
    void RunUntil(Func<bool> isDone)
    {
        var clock = Stopwatch.StartNew();
        while (true)
        {
            while (_posted.TryDequeue(out Action action)) action();
            if (isDone()) return;
            if (clock.Elapsed > Patience) throw new TimeoutException();
            Thread.Sleep(1);
        }
    }
}
