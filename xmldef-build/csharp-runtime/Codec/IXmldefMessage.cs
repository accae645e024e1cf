#nullable enable
using System.ComponentModel;

namespace Xmldef.Runtime
{
    /// <summary>A struct of the schema. Only generated code implements or calls these members.</summary>
    [EditorBrowsable(EditorBrowsableState.Never)]
    public interface IXmldefMessage
    {
        /// <summary>Its full name in the schema.</summary>
        string XmldefName();

        /// <summary>Writes every field, in id order.</summary>
        void XmldefWrite(XmldefBuffer buffer);

        /// <summary>Merges every field that is left.</summary>
        void XmldefRead(ref XmldefReader reader);

        /// <summary>Gives each field its default, and what it held to <paramref name="spares"/>.</summary>
        void XmldefReset(XmldefSpares spares);
    }
}
