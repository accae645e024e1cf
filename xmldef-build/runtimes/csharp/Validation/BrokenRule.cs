#nullable enable
using System;
using System.Collections;
using System.Globalization;
using System.Text;

namespace Xmldef.Runtime
{
    /// <summary>A rule that a field breaks. Its path grows on the way out to the message, and is spelled as Rust's is.</summary>
    internal sealed class BrokenRule
    {
        /// <summary>Far past what can be encoded. It stops a message that holds itself.</summary>
        private const int MaxDepth = 500;

        private const int MaxKeyCharacters = 47;

        public BrokenRule(XmldefRule rule, string field, object? bound = null, object? found = null)
        {
            Rule = rule;
            Path = "." + field;
            string demand = rule switch
            {
                XmldefRule.Min => "the value must be at least",
                XmldefRule.Max => "the value must be at most",
                XmldefRule.MinLength => "the length must be at least",
                XmldefRule.MaxLength => "the length must be at most",
                XmldefRule.MinItems => "the number of items must be at least",
                XmldefRule.MaxItems => "the number of items must be at most",
                _ => "a value is required",
            };
            Reason = bound == null ? demand : FormattableString.Invariant($"{demand} {bound}, not {found}");
        }

        public XmldefRule Rule { get; }

        public string Path { get; private set; }

        public string Reason { get; }

        public static int Deeper(int depth) => depth < MaxDepth ? depth + 1 : throw new FormatException(XmldefCodecException.TooDeep);

        /// <summary>The Unicode characters of a text, in which a surrogate pair is one.</summary>
        public static long Size(string? text)
        {
            long count = 0;
            for (int at = 0; at < text?.Length; at += char.IsSurrogatePair(text, at) ? 2 : 1) count++;
            return count;
        }

        public static long Size(ICollection? items) => items?.Count ?? 0;

        public BrokenRule Within(string field) => Prepend("." + field);

        /// <summary>At an index of a list, or a key of a map. <paramref name="prefix"/> names the type of a reference.</summary>
        public BrokenRule At(object key, string prefix = "")
        {
            string step = key switch
            {
                string text => Quote(text),
                bool flag => flag ? "true" : "false",
                Enum item => Enum.IsDefined(item.GetType(), item) ? item.ToString() : $"Unrecognized({item})",
                _ => prefix + Convert.ToString(key, CultureInfo.InvariantCulture),
            };
            int end = 0;
            for (int count = 0; count < MaxKeyCharacters && end < step.Length; count++) end += char.IsSurrogatePair(step, end) ? 2 : 1;
            return Prepend(end < step.Length ? $"[{step.Substring(0, end)}\u2026]" : $"[{step}]");
        }

        private static string Quote(string text)
        {
            var quoted = new StringBuilder("\"");
            for (int at = 0; at < text.Length; at++)
            {
                int named = "\0\t\n\r\"\\".IndexOf(text[at]);
                bool isPair = char.IsSurrogatePair(text, at);
                if (named >= 0) quoted.Append('\\').Append("0tnr\"\\"[named]);
                else if (IsVisible(text, at)) quoted.Append(text, at, isPair ? 2 : 1);
                else quoted.Append("\\u{").Append((isPair ? char.ConvertToUtf32(text, at) : text[at]).ToString("x")).Append('}');
                if (isPair) at++;
            }
            return quoted.Append('"').ToString();
        }

        private static bool IsVisible(string text, int at) => CharUnicodeInfo.GetUnicodeCategory(text, at) switch
        {
            UnicodeCategory.SpaceSeparator => text[at] == ' ',
            UnicodeCategory.LineSeparator or UnicodeCategory.ParagraphSeparator or UnicodeCategory.Control or UnicodeCategory.Format => false,
            UnicodeCategory.Surrogate or UnicodeCategory.PrivateUse or UnicodeCategory.OtherNotAssigned => false,
            UnicodeCategory.NonSpacingMark or UnicodeCategory.EnclosingMark => false,
            _ => true,
        };

        private BrokenRule Prepend(string step)
        {
            Path = step + Path;
            return this;
        }
    }
}
