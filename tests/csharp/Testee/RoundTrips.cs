using System;
using System.Collections.Generic;
using Xmldef.Runtime;
using Classes = Tests.Features;
using Values = Tests.Values;

/// <summary>For each line "type hex", prints the bytes encoded again, or the error. Every way of decoding must agree.</summary>
static class RoundTrips
{
    static readonly Dictionary<string, Func<IXmldefMessage[]>> Makers = new Dictionary<string, Func<IXmldefMessage[]>>
    {
        ["shapes.Everything"] = () => new IXmldefMessage[] { new Classes.Shapes.Everything(), new Values.Shapes.Everything() },
        ["base.Scalars"] = () => new IXmldefMessage[] { new Classes.Base.Scalars(), new Values.Base.Scalars() },
        ["base.Defaults"] = () => new IXmldefMessage[] { new Classes.Base.Defaults(), new Values.Base.Defaults() },
        ["shapes.Containers"] = () => new IXmldefMessage[] { new Classes.Shapes.Containers(), new Values.Shapes.Containers() },
        ["shapes.Event"] = () => new IXmldefMessage[] { new Classes.Shapes.Event(), new Values.Shapes.Event() },
        ["shapes.Tree"] = () => new IXmldefMessage[] { new Classes.Shapes.Tree(), new Values.Shapes.Tree() },
        ["shapes.Relay"] = () => new IXmldefMessage[] { new Classes.Shapes.Relay(), new Values.Shapes.Relay() },
    };

    public static void Serve()
    {
        var (codec, reused) = (new Classes.XmldefCodec(), new Dictionary<string, IXmldefMessage[]>());
        for (string line; (line = Console.ReadLine()) != null;)
        {
            var (type, bytes) = (line.Split(' ')[0], Check.Bytes(line.Split(' ')[1]));
            IXmldefMessage[] fresh = Makers[type]();
            if (!reused.ContainsKey(type)) reused[type] = Makers[type]();
            string outcome = RoundTrip(new Classes.XmldefCodec(), bytes, fresh[0]);
            Check.Equal(RoundTrip(new Classes.XmldefCodec(), bytes, fresh[1]), outcome);
            foreach (IXmldefMessage message in reused[type]) Check.Equal(RoundTrip(codec, bytes, message), outcome);
            Console.WriteLine(outcome);
        }
    }

    static string RoundTrip(XmldefCodecBase codec, byte[] bytes, IXmldefMessage message)
    {
        try
        {
            var buffer = new XmldefBuffer(new byte[bytes.Length % 3]);
            codec.Encode(codec.DecodeInto(bytes, message), buffer);
            return Check.Hex(buffer.Written);
        }
        catch (XmldefCodecException error)
        {
            return error.Message;
        }
    }
}
