#nullable enable
using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Xmldef.Runtime
{
    /// <summary>A stream of the server's items. Each enumeration opens it anew.</summary>
    /// <remarks>The compiler's own iterator would post each item to Unity's context, where later updates overtake it.</remarks>
    internal sealed class OurStream<T> : IAsyncEnumerable<T> where T : IXmldefMessage
    {
        private readonly XmldefClient _client;
        private readonly uint _routeId;
        private readonly IXmldefMessage _request;
        private readonly Func<T> _empty;
        private readonly Func<Frame, Exception>? _declared;
        private readonly TimeSpan _timeout;
        private readonly CancellationToken _cancellation;

        public OurStream(
            XmldefClient client, uint routeId, IXmldefMessage request, Func<T> empty, Func<Frame, Exception>? declared, TimeSpan timeout,
            CancellationToken cancellation)
        {
            _client = client;
            _routeId = routeId;
            _request = request;
            _empty = empty;
            _declared = declared;
            _timeout = timeout;
            _cancellation = cancellation;
        }

        public IAsyncEnumerator<T> GetAsyncEnumerator(CancellationToken cancellation = default) =>
            new Reader(this, cancellation) { Timeout = _timeout, Cancellation = _cancellation };

        private sealed class Reader : Waiter, IAsyncEnumerator<T>
        {
            private readonly OurStream<T> _stream;
            private readonly CancellationToken _loopCancellation;
            /// <summary>The items and the ending that the game has not asked for yet.</summary>
            private readonly Queue<Frame> _frames = new Queue<Frame>();
            private TaskCompletionSource<bool>? _next;
            private Exception? _failure;
            private bool _isDone;
            private OurCalls? _calls;
            private ulong _id;
            private int _usedItems;

            public Reader(OurStream<T> stream, CancellationToken cancellation)
            {
                _stream = stream;
                _loopCancellation = cancellation;
            }

            public T Current { get; private set; } = default!;

            public override CancellationToken? Cancelled => _loopCancellation.IsCancellationRequested ? _loopCancellation : base.Cancelled;

            private XmldefClient Client => _stream._client;

            public ValueTask<bool> MoveNextAsync()
            {
                var next = new TaskCompletionSource<bool>();
                try
                {
                    Cancelled?.ThrowIfCancellationRequested();
                    if (_calls == null) Open();
                    lock (_frames) _next = next;
                    Advance();
                }
                catch (Exception error)
                {
                    Fail(next, error);
                }
                return new ValueTask<bool>(next.Task);
            }

            public ValueTask DisposeAsync()
            {
                Client.Waiters.Remove(this);
                Abandon?.Invoke();
                return default;
            }

            public override void Fail(Exception error)
            {
                lock (_frames)
                {
                    _failure ??= error;
                    _frames.Clear();
                }
                Advance();
            }

            private void Open()
            {
                ArraySegment<byte> request = Client.Encode(_stream._request);
                _calls = Client.Calls;
                _id = _calls.Start(FrameKind.Open, _stream._routeId, request, this, Add);
            }

            private void Add(Frame frame)
            {
                lock (_frames)
                {
                    if (_failure == null) _frames.Enqueue(frame);
                }
                Advance();
            }

            /// <summary>Ends the game's wait, if it waits and there is something to tell.</summary>
            private void Advance()
            {
                TaskCompletionSource<bool>? next;
                Frame frame;
                lock (_frames)
                {
                    next = _next;
                    if (next == null || (_frames.Count == 0 && _failure == null && !_isDone)) return;
                    _next = null;
                    _frames.TryDequeue(out frame);
                }
                if (frame.Kind == FrameKind.Item)
                {
                    TakeItem(frame, next);
                    return;
                }
                if (frame.Kind == FrameKind.Done) _isDone = true;
                else if (frame.Kind != 0) _failure = XmldefClient.Failure(frame, _stream._declared);

                if (_isDone) next.SetResult(false);
                else Fail(next, _failure!);
            }

            private void TakeItem(Frame item, TaskCompletionSource<bool> next)
            {
                if (++_usedItems == Frame.StreamWindow / 2)
                {
                    _calls!.Grant(_id, _usedItems);
                    _usedItems = 0;
                }
                try
                {
                    Current = Client.Read(item, _stream._empty());
                }
                catch (XmldefStatusException error)
                {
                    Fail(next, error);
                    return;
                }
                next.SetResult(true);
            }
        }
    }
}
