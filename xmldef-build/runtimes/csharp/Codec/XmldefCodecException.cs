#nullable enable
using System;
using System.Text;

namespace Xmldef.Runtime
{
    /// <summary>A message could not be encoded or decoded.</summary>
    public sealed class XmldefCodecException : XmldefException
    {
        internal const string TooDeep = "messages nest deeper than the depth limit";

        internal XmldefCodecException(string verb, string path, Exception cause)
            : base($"cannot {verb} {path}: {Reason(cause)}")
        {
            Path = path;
        }

        /// <summary>The place, such as <c>inventory.Bag.items[2].name</c>.</summary>
        public string Path { get; }

        internal static bool Covers(Exception error) =>
            error is FormatException || error is NullReferenceException || error is EncoderFallbackException;

        private static string Reason(Exception cause) => cause switch
        {
            NullReferenceException _ => "it is null, or holds a null",
            EncoderFallbackException _ => "the string holds half a surrogate pair",
            _ => cause.Message,
        };
    }
}
