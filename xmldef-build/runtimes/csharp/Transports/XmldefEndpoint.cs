#nullable enable
using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Xmldef.Runtime
{
    /// <summary>Where a client dials, at first and when it reconnects. A URL, or an array of them, converts to one.</summary>
    public sealed class XmldefEndpoint
    {
        private readonly List<Func<CancellationToken, Task<IXmldefTransport>>> _dials = new List<Func<CancellationToken, Task<IXmldefTransport>>>();

        /// <summary>The URLs of a server, or of several gateways. Each attempt dials the next.</summary>
        /// <remarks>
        /// A URL is <c>tcp://HOST:PORT</c>, <c>tls://HOST:PORT</c>, <c>ws://</c> or <c>wss://</c>, and <c>HOST:PORT</c> alone is TCP.
        /// In a browser, which has only WebSocket, <c>tcp</c> stands for <c>ws</c> and <c>tls</c> for <c>wss</c>.
        /// </remarks>
        /// <exception cref="ArgumentException">There is no URL, or one has another form.</exception>
        public XmldefEndpoint(params string[] urls)
        {
            if (urls.Length == 0) throw new ArgumentException("there is no URL to dial", nameof(urls));
            foreach (string text in urls)
            {
                Uri url = Parse(text);
                _dials.Add(cancellation => Dial(url, cancellation));
            }
        }

        /// <summary>A transport of your own, which <paramref name="dial"/> opens anew for each attempt.</summary>
        public XmldefEndpoint(Func<CancellationToken, Task<IXmldefTransport>> dial) => _dials.Add(dial);

        /// <summary>One open transport, which cannot be dialled again.</summary>
        internal XmldefEndpoint(IXmldefTransport transport) : this(_ => Task.FromResult(transport)) => OnlyTransport = transport;

        internal IXmldefTransport? OnlyTransport { get; }

        internal int Count => _dials.Count;

        /// <summary>The endpoint of one URL.</summary>
        public static implicit operator XmldefEndpoint(string url) => new XmldefEndpoint(url);

        /// <summary>The endpoint of several URLs.</summary>
        public static implicit operator XmldefEndpoint(string[] urls) => new XmldefEndpoint(urls);

        internal Func<CancellationToken, Task<IXmldefTransport>> this[int position] => _dials[position];

        private static Uri Parse(string text)
        {
            string trimmed = text.Trim();
            if (!Uri.TryCreate(trimmed.Contains("://") ? trimmed : "tcp://" + trimmed, UriKind.Absolute, out Uri? url) || url.Host.Length == 0)
            {
                throw new ArgumentException($"\"{text}\" is no URL such as tls://game.example:7777 or tcp://[::1]:7777");
            }
            if (!(url.Scheme is "tcp" or "tls" or "ws" or "wss"))
            {
                throw new ArgumentException($"\"{text}\" must start with tcp://, tls://, ws:// or wss://");
            }
            if (url.Port <= 0) throw new ArgumentException($"\"{text}\" has no port");
            return url;
        }

        private static Task<IXmldefTransport> Dial(Uri url, CancellationToken cancellation)
        {
#if UNITY_WEBGL && !UNITY_EDITOR
            string scheme = url.Scheme is "tls" or "wss" ? "wss" : "ws";
            return Task.FromResult<IXmldefTransport>(new XmldefBrowserTransport($"{scheme}://{url.Host}:{url.Port}{url.PathAndQuery}"));
#else
            if (url.Scheme is "ws" or "wss") return XmldefWebSocketTransport.DialAsync(url, cancellation);
            return XmldefTcpTransport.DialAsync(url.IdnHost, url.Port, url.Scheme == "tls", cancellation);
#endif
        }
    }
}
