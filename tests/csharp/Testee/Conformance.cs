using System;
using System.IO;
using Tests.Conformance;
using Tests.Conformance.Proto3;
using Tests.Conformance.Runner;
using Xmldef.Runtime;

/// <summary>Talks to Google's conformance runner. One value serves every test, so reuse is on trial too.</summary>
static class Conformance
{
    public static void Serve()
    {
        var (input, output) = (new BinaryReader(Console.OpenStandardInput()), new BinaryWriter(Console.OpenStandardOutput()));
        var (codec, message) = (new XmldefCodec(), new AllTypes());
        byte[] Encode(IXmldefMessage value)
        {
            var buffer = new XmldefBuffer();
            codec.Encode(value, buffer);
            return buffer.Written.ToArray();
        }

        for (byte[] length; (length = input.ReadBytes(4)).Length == 4; output.Flush())
        {
            Request request = codec.DecodeInto(input.ReadBytes(BitConverter.ToInt32(length, 0)), new Request());
            var response = new Response { Skipped = "only proto3 in binary" };
            bool isOurs = request.MessageType == "protobuf_test_messages.proto3.TestAllTypesProto3" && request.OutputFormat == Format.Protobuf;
            try
            {
                if (isOurs && request.Binary != null) response.Binary = Encode(codec.DecodeInto(request.Binary, message));
            }
            catch (XmldefCodecException error)
            {
                response.ParseError = error.Message;
            }
            byte[] frame = Encode(response);
            output.Write(frame.Length);
            output.Write(frame);
        }
    }
}
