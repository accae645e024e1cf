#nullable enable
using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Xmldef.Runtime
{
    /// <summary>A call or stream of the server's, and the way to answer it.</summary>
    internal sealed class ServerRequest
    {
        private readonly Link _link;
        private readonly XmldefClient _client;
        private readonly Frame _frame;
        private readonly CancellationTokenSource _cancelled = new CancellationTokenSource();
        private readonly object _lock = new object();
        private long _credit = Frame.StreamWindow;
        /// <summary>What a stream with no credit waits for. A semaphore would wake it through the thread pool.</summary>
        private TaskCompletionSource<bool>? _granted;

        public ServerRequest(Link link, XmldefClient client, Frame frame)
        {
            _link = link;
            _client = client;
            _frame = frame;
        }

        public uint RouteId => _frame.Number;

        /// <summary>Is cancelled when the server no longer wants the answer.</summary>
        public CancellationToken Cancellation => _cancelled.Token;

        public void Cancel()
        {
            try
            {
                _cancelled.Cancel();
            }
            finally
            {
                Grant(0);
            }
        }

        public void Grant(uint items)
        {
            TaskCompletionSource<bool>? granted;
            lock (_lock)
            {
                _credit = Math.Min(_credit + items, uint.MaxValue);
                granted = _granted;
                _granted = null;
            }
            granted?.SetResult(true);
        }

        public T Read<T>(T empty) where T : IXmldefMessage => _client.Read(_frame, empty, XmldefCode.InvalidRequest);

        public void Reply(IXmldefMessage response) => Send(FrameKind.Done, response);

        public void Fail(IXmldefMessage error) => Send(FrameKind.Failed, error);

        public async Task ReplyAll<T>(IAsyncEnumerable<T> items) where T : IXmldefMessage
        {
            _link.Push(new Frame(FrameKind.Opened, _frame.Id));
            // With no ConfigureAwait, so that the handler goes on in its own thread.
            await foreach (T item in items.WithCancellation(Cancellation))
            {
                while (TakeCredit() is Task granted) await granted;
                Send(FrameKind.Item, item);
            }
            _link.Push(new Frame(FrameKind.Done, _frame.Id));
        }

        /// <summary>Runs the handler, and turns what it throws into the answer.</summary>
        public async Task RunAsync()
        {
            try
            {
                await _client.Answer(_frame.Kind, this);
            }
            catch (Exception) when (Cancellation.IsCancellationRequested || !_link.IsOpen)
            {
                // Nobody waits for an answer.
            }
            catch (XmldefStatusException status) when (IsMeantForCaller(status.Code))
            {
                _link.Push(Frame.Of(FrameKind.Status, _frame.Id, status));
            }
            catch (Exception error)
            {
                var status = new XmldefStatusException(XmldefCode.Internal, "the handler failed");
                _link.Push(Frame.Of(FrameKind.Status, _frame.Id, status));
                _client.Callbacks.AddCallback(() => _client.Report(error));
            }
        }

        /// <summary>Any other may be that of an inner call, and would wrongly promise that nothing ran.</summary>
        private static bool IsMeantForCaller(XmldefCode code) =>
            code is XmldefCode.Unimplemented or XmldefCode.InvalidRequest or >= (XmldefCode)1000;

        /// <summary>Takes the credit for one item. If there is none, it returns what to wait for before the next try.</summary>
        private Task? TakeCredit()
        {
            lock (_lock)
            {
                Cancellation.ThrowIfCancellationRequested();
                if (_credit == 0) return (_granted = new TaskCompletionSource<bool>()).Task;
                _credit--;
                return null;
            }
        }

        private void Send(FrameKind kind, IXmldefMessage message) =>
            _link.Send(new Frame(kind, _frame.Id, body: _client.Encode(message)));
    }
}
