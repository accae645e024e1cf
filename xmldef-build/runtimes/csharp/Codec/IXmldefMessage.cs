#nullable enable
namespace Xmldef.Runtime
{
    /// <summary>A struct of the schema. Only generated code can implement it.</summary>
    public interface IXmldefMessage
    {
        /// <summary>Its full name in the schema.</summary>
        internal string XmldefName();

        /// <summary>Writes every field, in id order.</summary>
        internal void XmldefWrite(XmldefBuffer buffer);

        /// <summary>Merges every field that is left.</summary>
        internal void XmldefRead(ref XmldefReader reader);

        /// <summary>Gives each field its default, and what it held to <paramref name="spares"/>.</summary>
        internal void XmldefReset(XmldefSpares spares);
    }
}
