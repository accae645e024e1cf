#nullable enable
using System;
using System.Collections.Generic;

namespace Xmldef.Runtime
{
    /// <summary>A client's links, one after another: which address is dialled, when, and when to give up.</summary>
    /// <remarks>Its callers hold the client's lock.</remarks>
    internal sealed class Reconnector : ILinkListener
    {
        private const double FirstDelayMillis = 100;

        /// <summary>A link that dies sooner than this does not start the delays again.</summary>
        private static readonly TimeSpan LongestDelay = TimeSpan.FromSeconds(5);

        private readonly XmldefEndpoint _endpoint;
        private readonly Hello _hello;
        private readonly XmldefOptions _options;
        private readonly PumpClock _clock;
        private readonly XmldefClient _client;
        /// <summary>The current link, and those that are still saying goodbye.</summary>
        private readonly List<Link> _links = new List<Link>();
        /// <summary>Mono's own seed is the time, which clients that lost one server would share.</summary>
        private readonly Random _random = new Random(Guid.NewGuid().GetHashCode());
        private int _dialCount;
        private int _attempt;
        private TimeSpan _openedAt;
        private TimeSpan _lostAt;
        private TimeSpan? _dialAt;

        public Reconnector(XmldefEndpoint endpoint, Hello hello, XmldefOptions options, PumpClock clock, XmldefClient client)
        {
            _endpoint = endpoint;
            _hello = hello;
            _options = options;
            _clock = clock;
            _client = client;
            if (options.ResumeToken?.Length > 0) Token = options.ResumeToken;
        }

        public XmldefState State { get; private set; } = new XmldefState(XmldefPhase.Connecting);

        /// <summary>The link that is open or shaking hands.</summary>
        public Link? Current { get; private set; }

        public byte[]? Token { get; private set; }

        public bool IsFinished => State.Phase == XmldefPhase.Closed && _links.Count == 0;

        public void Dial()
        {
            _dialAt = null;
            var transport = new BufferedTransport(_endpoint[_dialCount++ % _endpoint.Count], _client.Wake);
            Current = new Link(transport, _options, _clock, _client.Lock, this);
            _links.Add(Current);
            Current.Greet(_hello, Token);
        }

        public void Poll(bool canRead)
        {
            TimeSpan lastFrame = _clock.Tick();
            foreach (Link link in _links) link.Poll(canRead, lastFrame);
            _links.RemoveAll(link => link.IsFinished);
            if (State.Phase == XmldefPhase.Reconnecting && _clock.HasPassed(_options.ReconnectTimeout, _lostAt))
            {
                Close(new XmldefStatusException(XmldefCode.ConnectionLost, $"gave up reconnecting ({State.Cause!.Message})"));
            }
            if (_clock.Now >= _dialAt) Dial();
        }

        /// <summary>Ends the client for good, and tells the server.</summary>
        public void Close(XmldefStatusException reason)
        {
            if (State.Phase == XmldefPhase.Closed) return;
            _dialAt = null;
            State = new XmldefState(XmldefPhase.Closed, cause: reason);
            Current?.Close(reason.Code, reason.Reason);
            if (_dialCount == 0) _endpoint.OnlyTransport?.Dispose();
            _client.TellState(State);
        }

        /// <summary>After <see cref="Close"/>, does not wait for the server to hang up.</summary>
        public void Drop()
        {
            foreach (Link link in _links) link.Drop();
            _links.Clear();
        }

        void ILinkListener.Opened(Link link)
        {
            _openedAt = _clock.Now;
            _client.Open(link);
            State = new XmldefState(XmldefPhase.Connected);
            _client.TellState(State);
        }

        void ILinkListener.Received(Link link, Frame frame)
        {
            if (frame.Kind != FrameKind.Token) _client.Receive(frame);
            else if (frame.Body.Count > 0) Token = frame.Body.ToArray();
        }

        void ILinkListener.Ended(Link link, XmldefStatusException reason)
        {
            Current = null;
            if (link.Server != null) _client.Lose(reason);
            if (reason.Code is XmldefCode.SessionEnded or XmldefCode.Replaced) Token = null;

            if (State.Phase == XmldefPhase.Closed) return;
            bool mayPass = reason.Code
                is XmldefCode.ConnectionLost or XmldefCode.TimedOut or XmldefCode.NotSent or XmldefCode.Busy or XmldefCode.ShuttingDown;
            bool canResume = _options.Reconnect && Token != null && _endpoint.OnlyTransport == null;
            if (State.Phase == XmldefPhase.Connecting)
            {
                // At first each address gets one try.
                if (mayPass && _dialCount < _endpoint.Count) _dialAt = _clock.Now;
                else Close(reason);
            }
            else if (mayPass && canResume)
            {
                BackOff(reason);
            }
            else
            {
                Close(reason);
            }
        }

        private void BackOff(XmldefStatusException cause)
        {
            if (State.Phase == XmldefPhase.Connected)
            {
                _lostAt = _clock.Now;
                if (_clock.HasPassed(LongestDelay, _openedAt)) _attempt = 0;
            }
            _attempt++;
            double longest = Math.Min(FirstDelayMillis * Math.Pow(2, _attempt), LongestDelay.TotalMilliseconds);
            _dialAt = _clock.Now + TimeSpan.FromMilliseconds(longest * (1 + _random.NextDouble()) / 2);
            State = new XmldefState(XmldefPhase.Reconnecting, _attempt, cause);
            _client.TellState(State);
        }
    }
}
