using System;
using Xmldef.Runtime;

/// <summary>For each line "type hex", prints what <c>Validate</c> makes of the message. Classes and structs must agree.</summary>
static class Verdicts
{
    public static void Serve()
    {
        var codec = new Tests.Features.XmldefCodec();
        for (string line; (line = Console.ReadLine()) != null;)
        {
            string[] words = line.Split(' ');
            IXmldefMessage[] messages = New(words[0]);
            string verdict = Of(codec.Decode(Check.Bytes(words[1]), messages[0]));
            Check.Equal(Of(codec.Decode(Check.Bytes(words[1]), messages[1])), verdict);
            Console.WriteLine(Check.Hex(System.Text.Encoding.UTF8.GetBytes(verdict)));
        }

        // What only C# can hold.
        var keys = new Tests.Ruled.Keys.Keys { ByText = null, Leaf = new Tests.Ruled.Keys.Leaf { Validate = null } };
        keys.Leaf.Validate();
        keys.Validate();
        keys.Next = keys;
        Check.Contains(Check.Throws<XmldefCodecException>(() => keys.Validate()).Message, "depth");
    }

    static IXmldefMessage[] New(string type) => type switch
    {
        "rules.Hero" => new IXmldefMessage[] { new Tests.Features.Rules.Hero(), new Tests.Values.Rules.Hero() },
        "keys.Needs" => new IXmldefMessage[] { new Tests.Ruled.Keys.Needs(), new Tests.RuledValues.Keys.Needs() },
        "keys.Numbers" => new IXmldefMessage[] { new Tests.Ruled.Keys.Numbers(), new Tests.RuledValues.Keys.Numbers() },
        _ => new IXmldefMessage[] { new Tests.Ruled.Keys.Keys(), new Tests.RuledValues.Keys.Keys() },
    };

    static string Of(IXmldefMessage message)
    {
        try
        {
            message.Validate();
            return "valid";
        }
        catch (XmldefValidationException error)
        {
            Check.Contains(error.Message, error.Path);
            return $"{error.Rule.ToString()} {error.Message}";
        }
    }
}
