#nullable enable
using System;
using System.Collections.Concurrent;
using System.Threading;
using System.Threading.Tasks;

namespace Xmldef.Runtime
{
    /// <summary>Takes what the server asks of this client to the dispatcher, in order.</summary>
    internal sealed class Inbox
    {
        /// <summary>What a waiting message costs besides its body.</summary>
        private const int Overhead = 128;

        private readonly ConcurrentDictionary<ulong, ServerRequest> _inFlight = new ConcurrentDictionary<ulong, ServerRequest>();
        private readonly XmldefClient _client;
        private readonly XmldefOptions _options;
        private readonly SemaphoreSlim _drained = new SemaphoreSlim(0);
        private readonly object _running = new object();
        private ulong _lastId;
        private int _queuedBytes;

        public Inbox(XmldefClient client, XmldefOptions options)
        {
            _client = client;
            _options = options;
        }

        /// <summary>The task ends when there is room for more.</summary>
        public Task Take(Frame frame)
        {
            _inFlight.TryGetValue(frame.Id, out ServerRequest? request);
            switch (frame.Kind)
            {
                case FrameKind.Send: return Post(frame, () => _client.Dispatch(frame));
                case FrameKind.Refused: return Post(frame, () => _client.TellRefusal(frame));
                case FrameKind.Cancel: Guarded(() => request?.Cancel()); break;
                case FrameKind.Credit: request?.Grant(frame.Number); break;
                default: return Start(frame);
            }
            return Task.CompletedTask;
        }

        /// <summary>Runs <paramref name="handler"/> after all that has arrived.</summary>
        public void Finish(Action handler)
        {
            // With no dispatcher, the transport's thread may be inside a handler.
            if (_options.Dispatcher == null) lock (_running) Guarded(handler);
            else _options.Dispatcher.Post(() => Guarded(handler));
        }

        public void CancelAll()
        {
            foreach (ServerRequest request in _inFlight.Values) Guarded(request.Cancel);
        }

        private Task Start(Frame frame)
        {
            if (frame.Id <= _lastId) throw new FormatException("a call id does not rise");
            _lastId = frame.Id;
            if (_inFlight.Count >= _options.MaxCallsInFlight)
            {
                var busy = new XmldefStatusException(XmldefCode.Busy, "too many calls are in flight");
                _client.Link.Push(Frame.Of(FrameKind.Status, frame.Id, busy));
                return Task.CompletedTask;
            }
            ServerRequest request = _inFlight[frame.Id] = new ServerRequest(_client, frame);
            return Post(frame, () => _ = AnswerAsync(frame, request));
        }

        private async Task AnswerAsync(Frame frame, ServerRequest request)
        {
            await request.RunAsync(_ => _client.Answer(frame.Kind, request), Report).ConfigureAwait(false);
            _inFlight.TryRemove(frame.Id, out _);
        }

        private Task Post(Frame frame, Action handler)
        {
            if (_options.Dispatcher == null)
            {
                lock (_running) Guarded(handler);
                return Task.CompletedTask;
            }
            int size = frame.Body.Count + Overhead, limit = _options.MaxQueuedBytes;
            bool isFull = Interlocked.Add(ref _queuedBytes, size) > limit;
            _options.Dispatcher.Post(() =>
            {
                Interlocked.Add(ref _queuedBytes, -size);
                if (isFull) _drained.Release();
                Guarded(handler);
            });
            return isFull ? _drained.WaitAsync() : Task.CompletedTask;
        }

        private void Guarded(Action handler)
        {
            try
            {
                handler();
            }
            catch (Exception error)
            {
                Report(error);
            }
        }

        private void Report(Exception error) => _options.OnError(error);
    }
}
