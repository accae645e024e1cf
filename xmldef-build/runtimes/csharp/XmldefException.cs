#nullable enable
using System;

namespace Xmldef.Runtime
{
    /// <summary>The base of all that xmldef throws.</summary>
    public abstract class XmldefException : Exception
    {
        private protected XmldefException(string message) : base(message) { }
    }
}
