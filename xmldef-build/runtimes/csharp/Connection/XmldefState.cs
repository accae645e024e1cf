#nullable enable
namespace Xmldef.Runtime
{
    /// <summary>Where a client is in its life.</summary>
    public enum XmldefPhase
    {
        /// <summary>The first handshake has not ended.</summary>
        Connecting,
        /// <summary>Requests can be sent.</summary>
        Connected,
        /// <summary>The link was lost, and the client is trying to resume its session. Requests fail as not sent.</summary>
        Reconnecting,
        /// <summary>The client has ended for good.</summary>
        Closed,
    }

    /// <summary>The state of a client's connection.</summary>
    public sealed class XmldefState
    {
        internal XmldefState(XmldefPhase phase, int attempt = 0, XmldefStatusException? cause = null)
        {
            Phase = phase;
            Attempt = attempt;
            Cause = cause;
        }

        /// <summary>Where the client is in its life.</summary>
        public XmldefPhase Phase { get; }

        /// <summary>While reconnecting, the number of the attempt, from 1. Otherwise 0.</summary>
        public int Attempt { get; }

        /// <summary>While reconnecting or closed, why the last link or attempt ended.</summary>
        public XmldefStatusException? Cause { get; }

        /// <inheritdoc/>
        public override string ToString() => Phase switch
        {
            XmldefPhase.Connecting => "connecting",
            XmldefPhase.Connected => "connected",
            XmldefPhase.Reconnecting => $"reconnecting, attempt {Attempt} ({Cause!.Message})",
            _ => $"closed ({Cause!.Message})",
        };
    }
}
