#nullable enable
using System;

namespace Xmldef.Runtime
{
    /// <summary>Gives every message <c>Validate()</c>. As an extension, it leaves that name free for a field or a partial class.</summary>
    public static class XmldefValidation
    {
        /// <summary>Checks the schema's rules, in the message and in each struct that it holds, as the server will.</summary>
        /// <exception cref="XmldefValidationException">The first rule that is broken, in the order of the fields.</exception>
        public static void Validate(this IXmldefMessage message)
        {
            if (message == null) throw new ArgumentNullException(nameof(message));
            BrokenRule? broken;
            try
            {
                broken = (message as IXmldefRules)?.XmldefValidate(depth: 0);
            }
            catch (FormatException error)
            {
                throw new XmldefCodecException("validate", message.XmldefName(), error);
            }
            if (broken != null) throw new XmldefValidationException(broken.Rule, message.XmldefName() + broken.Path, broken.Reason);
        }
    }

    /// <summary>A struct that has rules, or holds one that has.</summary>
    internal interface IXmldefRules
    {
        BrokenRule? XmldefValidate(int depth);
    }
}
