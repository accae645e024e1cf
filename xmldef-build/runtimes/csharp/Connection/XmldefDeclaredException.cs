#nullable enable
namespace Xmldef.Runtime
{
    /// <summary>A call or stream failed with the <c>error</c> of its route or method. A handler throws one to fail so.</summary>
    public sealed class XmldefDeclaredException<TError> : XmldefException where TError : notnull
    {
        /// <summary>A failure with this value.</summary>
        public XmldefDeclaredException(TError error)
            : base("the request failed with " + (error is IXmldefError fields ? fields.XmldefDescribe() : $"{error}"))
        {
            Error = error;
        }

        /// <summary>The struct or enum item that was sent.</summary>
        public TError Error { get; }
    }
}
