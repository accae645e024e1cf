using System;
using System.Collections.Generic;
using Tests.Features;
using Tests.Features.Base;
using Tests.Features.Shapes;
using Xmldef.Runtime;

static class CodecChecks
{
    static readonly XmldefCodec Codec = new XmldefCodec();

    public static void Run()
    {
        ValuesAreTheSchemas();
        RoutesTakeTheirOwnType();
        BadValuesNameTheirField();
        DeclaredErrorsSayWhatTheyHold();
        ReuseAllocatesNothing();
    }

    static string Encoded<T>(T message) where T : IXmldefMessage
    {
        var buffer = new XmldefBuffer();
        Codec.Encode(message, buffer);
        return Check.Hex(buffer.Written);
    }

    // A round trip would hide a fault that the encoder and the decoder share.
    static void ValuesAreTheSchemas()
    {
        Check.Equal(Encoded(new Scalars { OneSint32 = -2, OneFloat = 1, OneInt8 = -128, Color = (Color)7 }), "28035d0000803f8001ff01f87f07");
        Check.Equal(Encoded(new Scalars { OneInt32 = -1, OneUint64 = 1UL << 56 }), "08ffffffffffffffffff0120808080808080808001");
        Check.Equal(Encoded(new Tests.Values.Base.Scalars { OneString = "é" }), "7202c3a9");
        Check.Equal(default(Tests.Values.Base.Scalars).OneString, "");
        var defaults = new Defaults();
        Check.Equal((defaults.Hp, defaults.Most, defaults.Rank, defaults.Title), (100, ulong.MaxValue, Rank.Bronze, " a \"b\" \\n 勇者"));
        Check.Equal(BitConverter.SingleToInt32Bits(new Tests.Awkward.Core.Self().Nan), 0x7fc00000);

        var change = new Event { Joined = "a", Score = 0 };
        Check.Equal((change.Kind, change.Joined, change.Score), (Event.KindCase.Score, null, 0));
        change.Joined = null;
        Check.Equal(Encoded(change), "2000");
    }

    static void RoutesTakeTheirOwnType()
    {
        IXmldefCodec codec = Codec;
        Check.Equal(((Point)codec.Decode(RouteIds.TestNotify, codec.Encode(RouteIds.TestNotify, new Point { Y = 2 }))).Y, 2f);
        Check.Equal(((Event)Codec.DecodeReply(RouteIds.TestWatch, Codec.EncodeReply(RouteIds.TestWatch, new Event { Time = 3 }))).Time, 3u);
        Check.Contains(Check.Throws<ArgumentException>(() => codec.Encode(RouteIds.TestNotify, new byte[1])).Message, "carries base.Point");
        Check.Contains(Check.Throws<ArgumentException>(() => codec.Decode(0xffffffff, default)).Message, "no route");
    }

    static void BadValuesNameTheirField()
    {
        string Failure(Tree tree) => Check.Throws<XmldefCodecException>(() => Encoded(tree)).Message;
        Check.Equal(Failure(new Tree { Next = new Tree { Label = null } }), "cannot encode shapes.Tree.next.label: it is null, or holds a null");
        Check.Contains(Failure(new Tree { Label = "\ud800" }), "label: the string holds half a surrogate pair");
        var circle = new Tree();
        circle.Children.Add(circle);
        Check.Contains(Failure(circle), "messages nest deeper than the depth limit");

        byte[] many = Check.Bytes(string.Concat(System.Linq.Enumerable.Repeat("1200", 10000)));
        var small = new XmldefCodec { MaxMemory = 100000 };
        Check.Contains(Check.Throws<XmldefCodecException>(() => small.DecodeInto(many, new Tree())).Message, "memory limit");
    }

    static void DeclaredErrorsSayWhatTheyHold()
    {
        var hero = new Tests.Features.Rules.Hero { Name = "ann", Speed = 0.5f, Tags = { "a" }, Age = 7 };
        Check.Equal(
            new XmldefDeclaredException<Tests.Features.Rules.Hero>(hero).Message,
            "the request failed with rules.Hero { name: \"ann\", level: 1, id: 0, speed: 0.5, tags: [...], age: 7 }");
        Check.Equal(new XmldefDeclaredException<Rank>(Rank.Silver).Message, "the request failed with Silver");
    }

    static Everything Sample(int size)
    {
        var sample = new Everything { Optionals = { Point = size % 2 == 0 ? new Point() : null, Ids = new List<ulong> { 1 } } };
        (sample.Defaults.Title, sample.Scalars.OneBytes) = ("", new byte[size]);
        for (int at = 0; at < size; at++)
        {
            sample.Lists.Colors.Add(Color.Green);
            sample.Lists.Points.Add(new Point { X = at });
            sample.Events.Add(at % 2 == 0 ? new Event { Moved = new Point() } : new Event { Party = new List<ulong> { 5 } });
            sample.Containers.ById[(ulong)(size - at)] = new Point();
            // Mono's full AOT boxes an enum that is a dictionary's key.
            if (Type.GetType("Mono.Runtime") == null) sample.Containers.ByColor[(Color)at] = "";
            sample.Containers.Deep[(sbyte)at] = new List<Dictionary<long, byte[]>> { new Dictionary<long, byte[]> { [1] = new byte[3] } };
            sample.Tree = new Tree { Next = sample.Tree };
        }
        return sample;
    }

    static void ReuseAllocatesNothing()
    {
        byte[][] samples = Array.ConvertAll(new[] { 7, 2, 0, 5 }, size => Check.Bytes(Encoded(Sample(size))));
        var (message, buffer) = (new Everything(), new XmldefBuffer());
        long Allocated(int rounds)
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int round = 0; round < rounds; round++)
            {
                buffer.Clear();
                Codec.Encode(Codec.DecodeInto(samples[round % samples.Length], message), buffer);
            }
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }
        Check.Equal(Allocated(1000) > 0, true);
        Check.Equal(Allocated(10000), 0L);
    }
}
