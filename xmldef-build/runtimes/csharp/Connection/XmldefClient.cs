#nullable enable
using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Xmldef.Runtime
{
    /// <summary>All of the generated <c>GatewayClient</c> but its routes. Any thread may send and call.</summary>
    /// <remarks>
    /// It is pumped: <see cref="Update"/> takes what has arrived, checks the deadlines, and then runs the callbacks and ends
    /// the tasks in the server's order. Unity's player loop does that by itself, and outside Unity a thread does.
    /// </remarks>
    public abstract class XmldefClient : IDisposable
    {
        private const string Left = "the client left";

        [ThreadStatic]
        private static XmldefBuffer? t_scratch;

        private readonly XmldefOptions _options;
        private readonly Reconnector _reconnector;
        private readonly DefaultPump _pump;
        private readonly Herald _herald;
        private readonly TaskCompletionSource<XmldefStatusException> _closed = new TaskCompletionSource<XmldefStatusException>();
        private readonly Dictionary<uint, IXmldefMessage> _reused = new Dictionary<uint, IXmldefMessage>();
        private Waiter<bool>? _connecting;
        private OurCalls? _calls;
        private Inbox? _inbox;
        /// <summary>The inbox of the link that the game has last heard of.</summary>
        private Inbox? _deliveredInbox;
        private long _droppedPushes;
        private volatile bool _isDisposed;

        private protected XmldefClient(XmldefEndpoint endpoint, XmldefOptions? options, XmldefCodecBase codec, Hello hello)
        {
            _options = options ?? new XmldefOptions();
            Codec = codec;
            Callbacks = new DeliveryQueue(Report);
            Replies = Callbacks;
            _herald = new Herald(() => _isDisposed, Report);
            var clock = new PumpClock(_options.RealTime);
            Waiters = new WaiterList(clock, failure => Replies.AddCompletion(failure));
            _reconnector = new Reconnector(endpoint, hello, _options, clock, this);
            _pump = new DefaultPump(this, _options);
        }

        /// <summary>A push and its route id, if the client has no handler.</summary>
        public event Action<uint, object>? Pushed;

        /// <summary>The route id of a send that the server did not handle, and why.</summary>
        /// <remarks>With no listener, the reason goes to <see cref="XmldefOptions.OnError"/>.</remarks>
        public event Action<uint, XmldefStatusException>? Refused;

        /// <summary>The client has connected, has begun an attempt to reconnect, or has closed.</summary>
        public event Action<XmldefState>? StateChanged;

        /// <summary>The codec that it uses, whose limits can be changed.</summary>
        public XmldefCodecBase Codec { get; }

        /// <summary>Whether it is connecting, connected, reconnecting or closed, and why.</summary>
        public XmldefState State => _reconnector.State;

        /// <summary>Whether requests can be sent now.</summary>
        public bool IsConnected => State.Phase == XmldefPhase.Connected;

        /// <summary>The version of the server's schema, once connected.</summary>
        public string? ServerVersion { get; private set; }

        /// <summary>The server's latest token, for <see cref="XmldefOptions.ResumeToken"/>. Whoever has it can take the session.</summary>
        public byte[]? ResumeToken => (byte[]?)_reconnector.Token?.Clone();

        /// <summary>Ends when the client has closed for good, and gives the reason. It never throws.</summary>
        public Task<XmldefStatusException> Closed => _closed.Task;

        /// <summary>How many pushes had a route that this schema does not know, or nobody to take them.</summary>
        public long DroppedPushes => Interlocked.Read(ref _droppedPushes);

        /// <summary>Guards the links and their calls. None of the game's callbacks runs under it.</summary>
        internal object Lock { get; } = new object();

        internal DeliveryQueue Callbacks { get; }

        /// <summary>Where tasks end. It is <see cref="Callbacks"/>, but after <see cref="SeparateReplies"/>.</summary>
        internal DeliveryQueue Replies { get; private set; }

        internal WaiterList Waiters { get; }

        /// <summary>Whether it has closed, and has disposed every transport.</summary>
        internal bool IsFinished { get; private set; }

        /// <summary>Nobody updates a client that is disposed, which still has to say goodbye.</summary>
        internal bool NeedsPump => !_options.ManualUpdate || _isDisposed;

        /// <summary>The calls of the open link.</summary>
        internal OurCalls Calls => _calls ?? throw NotConnected();

        /// <summary>The link that the game has last heard of. Its replicas call on that one, and never on the next.</summary>
        private protected Link? DeliveredLink { get; private set; }

        private protected TimeSpan CallTimeout => _options.CallTimeout;

        /// <summary>Dials and shakes hands. Call it once: from then on the client reconnects by itself.</summary>
        /// <exception cref="XmldefStatusException">The server refused, or could not be reached.</exception>
        public Task ConnectAsync(CancellationToken cancellation = default)
        {
            var connecting = new Waiter<bool> { Cancellation = cancellation };
            connecting.Abandon = () => _reconnector.Close(new XmldefStatusException(XmldefCode.Closed, Left));
            lock (Lock)
            {
                if (_connecting != null || State.Phase == XmldefPhase.Closed)
                {
                    return Task.FromException(new InvalidOperationException("a client connects once; make a new one"));
                }
                _connecting = connecting;
                Waiters.Add(connecting);
                _pump.Start();
                _reconnector.Dial();
            }
            return connecting.Task;
        }

        /// <summary>Pumps the client on this thread, if <see cref="XmldefOptions.ManualUpdate"/> is set. Call it in each frame.</summary>
        /// <exception cref="InvalidOperationException">That option is not set.</exception>
        public void Update()
        {
            if (!_options.ManualUpdate) throw new InvalidOperationException("this client is pumped already; set ManualUpdate to do it yourself");
            Pump();
        }

        /// <summary>Sends what is already queued, and ends the client. Callbacks go on until the task has ended.</summary>
        public Task CloseAsync(string reason = Left)
        {
            lock (Lock)
            {
                _pump.Start();
                _reconnector.Close(new XmldefStatusException(XmldefCode.Closed, reason));
            }
            Wake();
            return Closed;
        }

        /// <summary>Sends what is already queued, and ends the client at once.</summary>
        /// <remarks>Its tasks end inside this call, with the outcome unknown. No callback starts after it.</remarks>
        public void Dispose()
        {
            lock (Lock)
            {
                if (_isDisposed) return;
                _isDisposed = true;
            }
            Callbacks.Silence();
            Replies.Silence();
            CloseAsync();
            Forget(isSilent: true);
            _deliveredInbox?.CancelAll();
            Waiters.FailAll(new XmldefStatusException(XmldefCode.ConnectionLost, "the client was disposed"));
            _closed.TrySetResult(State.Cause!);
        }

        /// <summary>Hands a push to the handler, and says whether there is one for it.</summary>
        private protected abstract bool Handle(Frame push);

        /// <summary>Starts the handler of a call or stream, if there is one.</summary>
        private protected abstract Task? Handle(FrameKind kind, ServerRequest request);

        /// <summary>Whether the server may send this route unasked.</summary>
        private protected abstract bool IsPush(uint routeId);

        /// <summary>Forgets all that came on a link, and tells the listeners so unless <paramref name="isSilent"/>.</summary>
        private protected virtual void Forget(bool isSilent) { }

        private protected void Post<T>(uint routeId, T request) where T : IXmldefMessage =>
            Post(_reconnector.Current, routeId, Encode(request));

        private protected void Post(Link? link, uint routeId, ArraySegment<byte> body)
        {
            if (link == null || !IsConnected) throw NotConnected();
            link.Send(new Frame(FrameKind.Send, number: routeId, body: body));
        }

        private protected Task<TReply> Ask<TReply>(
            uint routeId, IXmldefMessage request, TReply empty, Func<Frame, Exception>? declared, TimeSpan? timeout, CancellationToken cancellation)
            where TReply : IXmldefMessage
        {
            var call = new Waiter<TReply> { Timeout = timeout ?? CallTimeout, Cancellation = cancellation };
            void Deliver(Frame answer) => call.Finish(() => answer.Kind == FrameKind.Done ? Read(answer, empty) : throw Failure(answer, declared));
            try
            {
                cancellation.ThrowIfCancellationRequested();
                Calls.Start(FrameKind.Call, routeId, Encode(request), call, Deliver);
            }
            catch (Exception error)
            {
                call.Fail(error);
            }
            return call.Task;
        }

        private protected IAsyncEnumerable<TItem> Open<TItem>(
            uint routeId, IXmldefMessage request, Func<TItem> empty, Func<Frame, Exception>? declared, TimeSpan? timeout, CancellationToken cancellation)
            where TItem : IXmldefMessage =>
            new OurStream<TItem>(this, routeId, request, empty, declared, timeout ?? CallTimeout, cancellation);

        /// <summary>The message of a push: a new one, or with <c>ReuseMessages</c> its route's own.</summary>
        private protected T ReadPush<T>(Frame push, Func<T> empty) where T : IXmldefMessage
        {
            if (!_options.ReuseMessages) return Codec.Read(push.Body, empty(), null);
            if (!_reused.TryGetValue(push.Number, out IXmldefMessage? reused)) _reused[push.Number] = reused = empty();
            return Codec.DecodeInto(push.Body, (T)reused);
        }

        internal static Exception Failure(Frame answer, Func<Frame, Exception>? declared)
        {
            if (answer.Kind == FrameKind.Status) return answer.ToStatus();
            try
            {
                return declared?.Invoke(answer)
                    ?? new XmldefStatusException(XmldefCode.InvalidResponse, "it failed with an error that this schema does not declare");
            }
            catch (XmldefStatusException undecodable)
            {
                return undecodable;
            }
        }

        internal void Report(Exception error)
        {
            try
            {
                if (!_isDisposed) _options.OnError(error);
            }
            catch (Exception failure)
            {
                DefaultPump.Log(failure);
            }
        }

        internal void Wake() => _pump.Wake();

        /// <summary>Lets tasks end without waiting for the callbacks before them.</summary>
        internal void SeparateReplies() => Replies = new DeliveryQueue(Report);

        internal void Pump()
        {
            Poll();
            Callbacks.Run();
        }

        /// <summary>Takes what has arrived and checks the deadlines. It only queues what the game is to be told.</summary>
        internal void Poll()
        {
            lock (Lock)
            {
                int queuedBytes = Callbacks.Bytes + (Replies == Callbacks ? 0 : Replies.Bytes);
                _reconnector.Poll(canRead: queuedBytes <= _options.MaxQueuedBytes);
                Waiters.Poll();
                if (IsFinished || !_reconnector.IsFinished) return;
                Replies.AddCompletion(() => _closed.TrySetResult(State.Cause!));
                IsFinished = true;
            }
        }

        /// <summary>Disposes the client and its transports now, as it will not be pumped again.</summary>
        internal void Drop()
        {
            Dispose();
            lock (Lock) _reconnector.Drop();
        }

        /// <summary>A link has shaken hands.</summary>
        internal void Open(Link link)
        {
            var inbox = new Inbox(link, this, _options);
            _inbox = inbox;
            _calls = new OurCalls(link, this);
            ServerVersion = link.Server!.Version;
            Callbacks.AddCallback(() =>
            {
                DeliveredLink = link;
                _deliveredInbox = inbox;
            });
        }

        internal void Receive(Frame frame)
        {
            if (frame.Kind < FrameKind.Opened || frame.Kind == FrameKind.Refused) _inbox!.Take(frame);
            else _calls!.Answer(frame);
        }

        /// <summary>The link that was open has ended.</summary>
        internal void Lose(XmldefStatusException reason)
        {
            Callbacks.AddCallback(_inbox!.CancelAll);
            Callbacks.AddCallback(() => Forget(isSilent: false));
            _calls!.FailAll(reason);
            _calls = null;
        }

        internal void TellState(XmldefState state)
        {
            Callbacks.AddCallback(() => _herald.Tell(StateChanged, state));
            if (!(_connecting is { IsDecided: false } connecting)) return;
            // From here on, its token must not close the client.
            connecting.IsDecided = true;
            Replies.AddCompletion(() =>
            {
                Waiters.Remove(connecting);
                connecting.Finish(() => state.Cause == null ? true : throw state.Cause);
            });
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
            else _herald.Tell(listeners, push.Number, Codec.Decode(push.Number, push.Body));
        }

        internal void TellRefusal(Frame refusal)
        {
            Action<uint, XmldefStatusException>? listeners = Refused;
            if (listeners == null) Report(refusal.ToStatus());
            else _herald.Tell(listeners, unchecked((uint)refusal.Id), refusal.ToStatus());
        }

        internal Task Answer(FrameKind kind, ServerRequest request) =>
            Handle(kind, request)
            ?? throw new XmldefStatusException(XmldefCode.Unimplemented, $"the route 0x{request.RouteId:x} has no handler here");

        private XmldefStatusException NotConnected() => new XmldefStatusException(XmldefCode.NotSent, $"the client is {State}");
    }
}
