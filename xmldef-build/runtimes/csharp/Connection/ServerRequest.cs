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
        private readonly XmldefClient _client;
        private readonly Frame _frame;
        private readonly CancellationTokenSource _cancelled = new CancellationTokenSource();
        private readonly SemaphoreSlim _credit = new SemaphoreSlim(Frame.StreamWindow);

        public ServerRequest(XmldefClient client, Frame frame)
        {
            _client = client;
            _frame = frame;
        }

        public uint RouteId => _frame.Number;

        /// <summary>Is cancelled when the server no longer wants the answer.</summary>
        public CancellationToken Cancellation => _cancelled.Token;

        public void Cancel() => _cancelled.Cancel();

        public void Grant(uint items)
        {
            int granted = (int)Math.Min(items, (uint)(int.MaxValue - _credit.CurrentCount));
            if (granted > 0) _credit.Release(granted);
        }

        public T Read<T>(T empty) where T : IXmldefMessage => _client.Read(_frame, empty, XmldefCode.InvalidRequest);

        public void Reply(IXmldefMessage response) => Send(FrameKind.Done, response);

        public void Fail(IXmldefMessage error) => Send(FrameKind.Failed, error);

        public async Task ReplyAll<T>(IAsyncEnumerable<T> items) where T : IXmldefMessage
        {
            _client.Link.Push(new Frame(FrameKind.Opened, _frame.Id));
            // With no ConfigureAwait, so that the handler goes on in its own thread.
            await foreach (T item in items.WithCancellation(Cancellation))
            {
                await _credit.WaitAsync(Cancellation);
                Send(FrameKind.Item, item);
            }
            _client.Link.Push(new Frame(FrameKind.Done, _frame.Id));
        }

        /// <summary>Runs the handler, and turns what it throws into the answer.</summary>
        public async Task RunAsync(Func<ServerRequest, Task> handler, Action<Exception> report)
        {
            try
            {
                Cancellation.ThrowIfCancellationRequested();
                await handler(this).ConfigureAwait(false);
            }
            catch (Exception) when (Cancellation.IsCancellationRequested)
            {
                // Nobody waits for an answer.
            }
            catch (XmldefStatusException status) when (IsMeantForCaller(status.Code))
            {
                _client.Link.Push(Frame.Of(FrameKind.Status, _frame.Id, status));
            }
            catch (Exception error)
            {
                var status = new XmldefStatusException(XmldefCode.Internal, "the handler failed");
                _client.Link.Push(Frame.Of(FrameKind.Status, _frame.Id, status));
                report(error);
            }
        }

        /// <summary>Any other may be that of an inner call, and would wrongly promise that nothing ran.</summary>
        private static bool IsMeantForCaller(XmldefCode code) =>
            code is XmldefCode.Unimplemented or XmldefCode.InvalidRequest or >= (XmldefCode)1000;

        private void Send(FrameKind kind, IXmldefMessage message) =>
            _client.Link.Send(new Frame(kind, _frame.Id, body: _client.Encode(message)));
    }
}
