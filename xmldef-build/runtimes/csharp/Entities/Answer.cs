#nullable enable

namespace Xmldef.Runtime
{
    /// <summary>What the server says to a call of a method that has a response.</summary>
    internal sealed class Answer
    {
        /// <summary>Any other outcome is an <see cref="XmldefRefusalReason"/>.</summary>
        public const byte Response = 0, DeclaredError = 255;

        private readonly byte[] _message;
        private readonly XmldefCodecBase _codec;

        public Answer(byte outcome, byte[] message, XmldefCodecBase codec)
        {
            Outcome = outcome;
            _message = message;
            _codec = codec;
        }

        public byte Outcome { get; }

        /// <summary>No later update builds on an answer, so one that does not decode fails only its call.</summary>
        public T Read<T>(T empty) where T : IXmldefMessage
        {
            try
            {
                return _codec.Decode(_message, empty);
            }
            catch (XmldefCodecException error)
            {
                throw new XmldefStatusException(XmldefCode.InvalidResponse, error.Message);
            }
        }
    }
}
