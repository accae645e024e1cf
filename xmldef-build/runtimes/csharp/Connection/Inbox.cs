#nullable enable
using System;
using System.Collections.Concurrent;
using System.Threading.Tasks;

namespace Xmldef.Runtime
{
    /// <summary>Takes what the server asks on one link to the game's handlers, in order.</summary>
    internal sealed class Inbox
    {
        /// <summary>A handler may end on any thread.</summary>
        private readonly ConcurrentDictionary<ulong, ServerRequest> _inFlight = new ConcurrentDictionary<ulong, ServerRequest>();
        private readonly Link _link;
        private readonly XmldefClient _client;
        private readonly XmldefOptions _options;
        private ulong _lastId;

        public Inbox(Link link, XmldefClient client, XmldefOptions options)
        {
            _link = link;
            _client = client;
            _options = options;
        }

        public void Take(Frame frame)
        {
            if (frame.Kind is FrameKind.Call or FrameKind.Open)
            {
                if (frame.Id <= _lastId) throw new FormatException("a call id does not rise");
                _lastId = frame.Id;
            }
            _client.Callbacks.AddCallback(() => Deliver(frame), frame.Body.Count);
        }

        /// <summary>Cancels the token of each handler that still runs.</summary>
        public void CancelAll()
        {
            foreach (ServerRequest request in _inFlight.Values)
            {
                try
                {
                    request.Cancel();
                }
                catch (AggregateException error)
                {
                    _client.Report(error);
                }
            }
        }

        private void Deliver(Frame frame)
        {
            _inFlight.TryGetValue(frame.Id, out ServerRequest? request);
            switch (frame.Kind)
            {
                case FrameKind.Send:
                    _client.Dispatch(frame);
                    break;
                case FrameKind.Refused:
                    _client.TellRefusal(frame);
                    break;
                case FrameKind.Cancel:
                    request?.Cancel();
                    break;
                case FrameKind.Credit:
                    request?.Grant(frame.Number);
                    break;
                default:
                    _ = AnswerAsync(frame);
                    break;
            }
        }

        private async Task AnswerAsync(Frame frame)
        {
            if (!_link.IsOpen) return;
            if (_inFlight.Count >= _options.MaxCallsInFlight)
            {
                var busy = new XmldefStatusException(XmldefCode.Busy, "too many calls are in flight");
                _link.Push(Frame.Of(FrameKind.Status, frame.Id, busy));
                return;
            }
            var request = new ServerRequest(_link, _client, frame);
            _inFlight[frame.Id] = request;
            await request.RunAsync();
            _inFlight.TryRemove(frame.Id, out _);
        }
    }
}
