#nullable enable
namespace Xmldef.Runtime
{
    /// <summary>The kind of a failure. The set is open, and codes from 1000 up are for applications.</summary>
    public enum XmldefCode : uint
    {
        /// <summary>The handler failed.</summary>
        Internal = 1,
        /// <summary>No answer, or no sign of life, came in time.</summary>
        TimedOut = 2,
        /// <summary>The connection ended first, so the outcome of a request is unknown.</summary>
        ConnectionLost = 3,
        /// <summary>The answer does not decode.</summary>
        InvalidResponse = 4,
        /// <summary>The caller no longer wants the answer.</summary>
        Cancelled = 5,
        /// <summary>There was no open connection to send it on.</summary>
        NotSent = 100,
        /// <summary>The receiver has no such route.</summary>
        Unimplemented = 101,
        /// <summary>The route needs a login.</summary>
        Unauthenticated = 102,
        /// <summary>The request does not decode, or breaks a rule.</summary>
        InvalidRequest = 103,
        /// <summary>A limit on calls in flight, on the rate or on a queue is reached.</summary>
        Busy = 104,
        /// <summary>The message is over the receiver's frame limit.</summary>
        TooLarge = 105,
        /// <summary>The receiver takes no more work.</summary>
        ShuttingDown = 106,
        /// <summary>One side ended the connection on purpose.</summary>
        Closed = 200,
        /// <summary>The server does not admit this schema.</summary>
        SchemaMismatch = 201,
        /// <summary>The two sides speak different versions of the frames.</summary>
        UnsupportedVersion = 202,
        /// <summary>The server turned the client away for another reason.</summary>
        Refused = 203,
        /// <summary>The bytes are not valid frames.</summary>
        ProtocolError = 204,
        /// <summary>One side did not read as fast as it was sent to.</summary>
        SlowReader = 205,
        /// <summary>Another login has taken the session. Do not reconnect.</summary>
        Replaced = 206,
        /// <summary>The resume token is unknown, or the game has ended the session. Log in again.</summary>
        SessionEnded = 207,
    }

    /// <summary>A failure that the schema does not declare, or the end of a connection.</summary>
    public class XmldefStatusException : XmldefException
    {
        /// <summary>A status, which a handler may throw to its caller.</summary>
        public XmldefStatusException(XmldefCode code, string reason) : base($"{code}: {reason}")
        {
            Code = code;
            Reason = reason;
        }

        /// <summary>The kind of failure.</summary>
        public XmldefCode Code { get; }

        /// <summary>The details.</summary>
        public string Reason { get; }

        /// <summary>Whether the outcome is unknown. If not, the request can safely be sent again.</summary>
        public bool MayHaveRun => (uint)Code < 100 || (uint)Code >= 200;
    }
}
