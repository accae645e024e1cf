#nullable enable

namespace Xmldef.Runtime
{
    /// <summary>Why the server did not run an entity call. A newer server may send a number that has no name here.</summary>
    public enum XmldefRefusalReason
    {
        /// <summary>This client has no such entity in view, whether or not one exists.</summary>
        NotInView = 1,
        /// <summary>This client may not call that method.</summary>
        NotAllowed = 2,
        /// <summary>The arguments do not fit their types, their rules or the server's limits.</summary>
        Invalid = 3,
        /// <summary>This client's earlier calls took more than its share of the server.</summary>
        Busy = 4,
        /// <summary>The part that was called does not live, or has no behaviour.</summary>
        Unhandled = 5,
        /// <summary>The method ran and failed, and the server undid what it did to the world.</summary>
        Failed = 6,
        /// <summary>This client has called the method more often than its <c>perSecond</c> allows.</summary>
        TooOften = 7,
    }

    /// <summary>A call of this client's that the server did not run, or that failed there.</summary>
    public sealed class XmldefRefusedCall
    {
        internal XmldefRefusedCall(int entityId, string? method, XmldefRefusalReason reason)
        {
            EntityId = entityId;
            Method = method;
            Reason = reason;
        }

        /// <summary>The entity that was called.</summary>
        public int EntityId { get; }

        /// <summary>The method, such as <c>cell.say</c>, if this client still has the entity.</summary>
        public string? Method { get; }

        /// <summary>Why the server refused.</summary>
        public XmldefRefusalReason Reason { get; }

        /// <inheritdoc/>
        public override string ToString() => $"the server refused {Method ?? "a call"} on entity {EntityId}: {Reason}";
    }

    /// <summary>The status of a method with a response that the server did not run, or that failed there.</summary>
    public sealed class XmldefRefusedException : XmldefStatusException
    {
        internal XmldefRefusedException(XmldefRefusedCall call) : base(CodeOf(call.Reason), call.ToString())
        {
            Call = call;
        }

        /// <summary>What was called, and why the server refused.</summary>
        public XmldefRefusedCall Call { get; }

        private static XmldefCode CodeOf(XmldefRefusalReason reason) => reason switch
        {
            XmldefRefusalReason.NotInView or XmldefRefusalReason.NotAllowed or XmldefRefusalReason.Invalid => XmldefCode.InvalidRequest,
            XmldefRefusalReason.Busy or XmldefRefusalReason.TooOften => XmldefCode.Busy,
            XmldefRefusalReason.Unhandled => XmldefCode.Unimplemented,
            _ => XmldefCode.Internal,
        };
    }
}
