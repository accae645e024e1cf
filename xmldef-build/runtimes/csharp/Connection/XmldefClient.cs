#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

namespace Xmldef.Runtime
{
    /// <summary>All of the generated <c>GatewayClient</c> but its routes. Any thread may use it.</summary>
    public abstract class XmldefClient : IDisposable
    {
        [ThreadStatic]
        private static XmldefBuffer? t_scratch;

        private readonly Hello _hello;
        private readonly XmldefOptions _options;
        private readonly OurCalls _calls;
        private readonly Inbox _inbox;
        private readonly Dictionary<uint, IXmldefMessage> _reused = new Dictionary<uint, IXmldefMessage>();
        private long _droppedPushes;

        private protected XmldefClient(IXmldefTransport transport, XmldefOptions? options, XmldefCodecBase codec, Hello hello)
        {
            _options = options ?? new XmldefOptions();
            _hello = hello;
            Codec = codec;
            Link = new Link(transport, _options, Receive, End);
            _calls = new OurCalls(Link);
            _inbox = new Inbox(this, _options);
        }

        /// <summary>A push and its route id, if the client has no handler. It comes through the dispatcher.</summary>
        public event Action<uint, object>? Pushed;

        /// <summary>The route id of a send that the server did not handle, and why. It comes through the dispatcher.</summary>
        /// <remarks>With no listener, the reason goes to <see cref="XmldefOptions.OnError"/>.</remarks>
        public event Action<uint, XmldefStatusException>? Refused;

        /// <summary>The codec that it uses, whose limits can be changed.</summary>
        public XmldefCodecBase Codec { get; }

        /// <summary>Whether the handshake has succeeded, and the connection has not ended.</summary>
        public bool IsConnected => Link.IsOpen;

        /// <summary>The version of the server's schema, once connected.</summary>
        public string? ServerVersion => Link.Server?.Version;

        /// <summary>Ends when the connection has, and gives the reason. It never throws.</summary>
        public Task<XmldefStatusException> Closed => Link.Closed;

        /// <summary>How many pushes had a route that this schema does not know, or nobody to take them.</summary>
        public long DroppedPushes => Interlocked.Read(ref _droppedPushes);

        internal Link Link { get; }

        private protected TimeSpan CallTimeout => _options.CallTimeout;

        /// <summary>Shakes hands. A client connects once.</summary>
        /// <exception cref="XmldefStatusException">The server refused, or could not be reached.</exception>
        public Task ConnectAsync(CancellationToken cancellation = default) => Link.ConnectAsync(_hello, cancellation);

        /// <summary>Ends the connection after what is already queued, and disposes the transport.</summary>
        public Task CloseAsync(string reason = "the client left")
        {
            Link.Close(XmldefCode.Closed, reason);
            return Closed;
        }

        /// <summary>Ends the connection as <see cref="CloseAsync"/> does, without waiting.</summary>
        public void Dispose() => CloseAsync();

        /// <summary>Hands a push to the handler, and says whether there is one for it.</summary>
        private protected abstract bool Handle(Frame push);

        /// <summary>Starts the handler of a call or stream, if there is one.</summary>
        private protected abstract Task? Handle(FrameKind kind, ServerRequest request);

        /// <summary>Whether the server may send this route unasked.</summary>
        private protected abstract bool IsPush(uint routeId);

        /// <summary>Forgets all that came from the server.</summary>
        private protected virtual void Forget() { }

        private protected void Post<T>(uint routeId, T request) where T : IXmldefMessage => Post(routeId, Encode(request));

        /// <summary>Sends bytes that are no message.</summary>
        private protected void Post(uint routeId, ArraySegment<byte> body) => Link.Send(new Frame(FrameKind.Send, number: routeId, body: body));

        private protected void Report(Exception error) => _options.OnError(error);

        private protected async Task<TReply> Ask<TReply>(
            uint routeId, IXmldefMessage request, TReply empty, Func<Frame, Exception>? declared, TimeSpan? timeout, CancellationToken cancellation)
            where TReply : IXmldefMessage
        {
            cancellation.ThrowIfCancellationRequested();
            using OurCalls.Pending call = _calls.Start(FrameKind.Call, routeId, Encode(request));
            Frame answer = await call.NextAsync(timeout ?? _options.CallTimeout, cancellation).ConfigureAwait(false);
            return answer.Kind == FrameKind.Done ? Read(answer, empty) : throw Failure(answer, declared);
        }

        private protected async IAsyncEnumerable<TItem> Open<TItem>(
            uint routeId, IXmldefMessage request, Func<TItem> empty, Func<Frame, Exception>? declared, TimeSpan? timeout,
            [EnumeratorCancellation] CancellationToken cancellation)
            where TItem : IXmldefMessage
        {
            cancellation.ThrowIfCancellationRequested();
            using OurCalls.Pending stream = _calls.Start(FrameKind.Open, routeId, Encode(request));
            // The timeout limits only the opening.
            for (TimeSpan wait = timeout ?? _options.CallTimeout; ; wait = Timeout.InfiniteTimeSpan)
            {
                Frame next = await stream.NextAsync(wait, cancellation).ConfigureAwait(false);
                if (next.Kind == FrameKind.Done) yield break;
                if (next.Kind == FrameKind.Item) yield return Read(next, empty());
                else if (next.Kind != FrameKind.Opened) throw Failure(next, declared);
            }
        }

        /// <summary>The message of a push: a new one, or with <c>ReuseMessages</c> its route's own.</summary>
        private protected T ReadPush<T>(Frame push, Func<T> empty) where T : IXmldefMessage
        {
            if (!_options.ReuseMessages) return Codec.Read(push.Body, empty(), null);
            if (!_reused.TryGetValue(push.Number, out IXmldefMessage? reused)) _reused[push.Number] = reused = empty();
            return Codec.DecodeInto(push.Body, (T)reused);
        }

        /// <summary>It is valid until this thread encodes again.</summary>
        internal ArraySegment<byte> Encode<T>(T message) where T : IXmldefMessage
        {
            XmldefBuffer scratch = t_scratch ??= new XmldefBuffer();
            scratch.Clear();
            Codec.Encode(message, scratch);
            return scratch.Written;
        }

        internal T Read<T>(Frame frame, T empty, XmldefCode onFault = XmldefCode.InvalidResponse) where T : IXmldefMessage
        {
            try
            {
                return Codec.Read(frame.Body, empty, null);
            }
            catch (XmldefCodecException error)
            {
                throw new XmldefStatusException(onFault, error.Message);
            }
        }

        internal void Dispatch(Frame push)
        {
            if (Handle(push)) return;
            Action<uint, object>? listeners = IsPush(push.Number) ? Pushed : null;
            if (listeners == null) Interlocked.Increment(ref _droppedPushes);
            else listeners(push.Number, Codec.Decode(push.Number, push.Body));
        }

        internal void TellRefusal(Frame refusal)
        {
            Action<uint, XmldefStatusException>? listeners = Refused;
            if (listeners == null) Report(refusal.ToStatus());
            else listeners(unchecked((uint)refusal.Id), refusal.ToStatus());
        }

        internal Task Answer(FrameKind kind, ServerRequest request) =>
            Handle(kind, request)
            ?? throw new XmldefStatusException(XmldefCode.Unimplemented, $"the route 0x{request.RouteId:x} has no handler here");

        private static Exception Failure(Frame answer, Func<Frame, Exception>? declared) =>
            answer.Kind == FrameKind.Status
                ? answer.ToStatus()
                : declared?.Invoke(answer)
                  ?? new XmldefStatusException(XmldefCode.InvalidResponse, "it failed with an error that this schema does not declare");

        private Task Receive(Frame frame)
        {
            if (frame.Kind < FrameKind.Opened || frame.Kind == FrameKind.Refused) return _inbox.Take(frame);
            _calls.Answer(frame);
            return Task.CompletedTask;
        }

        private void End(XmldefStatusException reason)
        {
            _calls.FailAll(reason);
            _inbox.CancelAll();
            _inbox.Finish(Forget);
        }
    }
}
