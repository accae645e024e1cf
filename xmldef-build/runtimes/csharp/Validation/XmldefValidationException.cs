#nullable enable
namespace Xmldef.Runtime
{
    /// <summary>An attribute of the schema's <c>validate</c> element.</summary>
    public enum XmldefRule
    {
        /// <summary>The field is unset, empty or zero.</summary>
        Required,
        /// <summary>The number is too small, or NaN.</summary>
        Min,
        /// <summary>The number is too large, or NaN.</summary>
        Max,
        /// <summary>There are too few characters or bytes.</summary>
        MinLength,
        /// <summary>There are too many characters or bytes.</summary>
        MaxLength,
        /// <summary>The list or map has too few items.</summary>
        MinItems,
        /// <summary>The list or map has too many items.</summary>
        MaxItems,
    }

    /// <summary>A message breaks one of the schema's rules.</summary>
    public sealed class XmldefValidationException : XmldefException
    {
        internal XmldefValidationException(XmldefRule rule, string path, string reason) : base($"invalid {path}: {reason}")
        {
            Rule = rule;
            Path = path;
        }

        /// <summary>The rule that is broken.</summary>
        public XmldefRule Rule { get; }

        /// <summary>The place, such as <c>inventory.Bag.items[2].name</c>.</summary>
        public string Path { get; }
    }
}
