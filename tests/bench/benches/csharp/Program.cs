#nullable enable
using System;
using System.Buffers;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using Google.Protobuf;
using Xmldef.Runtime;
using Theirs = Bench.Workloads;

/// <summary>Times both codecs on each workload in the working folder.</summary>
internal static class Program
{
    private const int WarmUpRounds = 12, Runs = 5, RoundsInARun = 5;

    private static readonly Ours.XmldefCodec Codec = new();
    private static readonly List<double> Leads = new();
    private static object? s_kept;

    private readonly record struct Cost(double Nanoseconds, double Bytes);

    private static void Main()
    {
        Console.WriteLine("| workload | xmldef ns | Google.Protobuf's time | xmldef bytes | Google.Protobuf bytes |\n|---|--:|--:|--:|--:|");
        Measure("move", () => new Ours.Workloads.MoveRequest(), Theirs.MoveRequest.Parser);
        Measure("login_reply", () => new Ours.Workloads.LoginReply(), Theirs.LoginReply.Parser);
        Measure("snapshot", () => new Ours.Workloads.Snapshot(), Theirs.Snapshot.Parser);
        Measure("inventory", () => new Ours.Workloads.Inventory(), Theirs.Inventory.Parser);
        Measure("path", () => new Ours.Workloads.Path(), Theirs.Path.Parser);
        Console.WriteLine($"| geometric mean | | {Math.Exp(Leads.Average(Math.Log)):F2} | | |");
    }

    private static void Measure<TOurs, TTheirs>(string name, Func<TOurs> empty, MessageParser<TTheirs> parser)
        where TOurs : IXmldefMessage where TTheirs : IMessage<TTheirs>
    {
        if (!File.Exists(name + ".bin")) return;
        byte[][] encoded = ReadFrames(name + ".bin").ToArray();
        TOurs[] ours = encoded.Select(bytes => Codec.Decode(bytes, empty())).ToArray();
        TTheirs[] theirs = encoded.Select(bytes => parser.ParseFrom(bytes)).ToArray();
        var (buffer, writer, array, reused) = (new XmldefBuffer(), new ArrayBufferWriter<byte>(1 << 16), new byte[1 << 16], empty());
        for (int at = 0; at < encoded.Length; at++)
        {
            buffer.Clear();
            Codec.Encode(ours[at], buffer);
            if (!buffer.Written.SequenceEqual(encoded[at]) || !theirs[at].ToByteArray().SequenceEqual(encoded[at]))
            {
                throw new InvalidDataException($"{name}: message {at} is not written back as it was read");
            }
        }

        Cost[] costs = Interleaved(encoded.Length,
            at => { buffer.Clear(); Codec.Encode(ours[at], buffer); },
            at => { writer.ResetWrittenCount(); theirs[at].WriteTo(writer); },
            at => theirs[at].WriteTo(array.AsSpan(0, theirs[at].CalculateSize())),
            at => s_kept = Codec.Decode(encoded[at], empty()),
            at => Codec.DecodeInto(encoded[at], reused),
            at => s_kept = parser.ParseFrom(encoded[at].AsSpan()));
        Report($"{name} encode", costs[0], costs[1..3].MinBy(cost => cost.Nanoseconds));
        Report($"{name} fresh", costs[3], costs[5]);
        // The peer cannot clear a message, so a new one is its best.
        Report($"{name} reuse", costs[4], costs[5]);
    }

    private static IEnumerable<byte[]> ReadFrames(string path)
    {
        using var reader = new BinaryReader(File.OpenRead(path));
        while (reader.BaseStream.Position < reader.BaseStream.Length) yield return reader.ReadBytes(reader.ReadInt32());
    }

    /// <summary>For one message: the median over the runs of the best round, and the last round's allocation.</summary>
    private static Cost[] Interleaved(int count, params Action<int>[] contenders)
    {
        List<Cost>[] rounds = contenders.Select(_ => new List<Cost>()).ToArray();
        for (int round = 0; round < WarmUpRounds + Runs * RoundsInARun; round++)
        {
            foreach ((Action<int> contender, List<Cost> costs) in contenders.Zip(rounds))
            {
                (long bytes, long start) = (GC.GetAllocatedBytesForCurrentThread(), Stopwatch.GetTimestamp());
                for (int at = 0; at < count; at++) contender(at);
                double nanoseconds = Stopwatch.GetElapsedTime(start).TotalNanoseconds;
                costs.Add(new Cost(nanoseconds / count, (GC.GetAllocatedBytesForCurrentThread() - bytes) / (double)count));
            }
        }
        static double Median(IEnumerable<Cost> costs) =>
            costs.Chunk(RoundsInARun).Select(run => run.Min(cost => cost.Nanoseconds)).Order().ElementAt(Runs / 2);
        return rounds.Select(costs => new Cost(Median(costs.Skip(WarmUpRounds)), costs[^1].Bytes)).ToArray();
    }

    private static void Report(string cell, Cost ours, Cost theirs)
    {
        Leads.Add(theirs.Nanoseconds / ours.Nanoseconds);
        Console.WriteLine($"| {cell} | {ours.Nanoseconds:F0} | {Leads[^1]:F2} | {ours.Bytes:F0} | {theirs.Bytes:F0} |");
    }
}
