#nullable enable
using System;
using System.Collections.Generic;
using System.Threading;

namespace Xmldef.Runtime
{
    /// <summary>The calls and streams that wait for the server's answer on one link.</summary>
    internal sealed class OurCalls
    {
        private readonly Dictionary<ulong, Pending> _open = new Dictionary<ulong, Pending>();
        private readonly Link _link;
        private readonly XmldefClient _client;
        private ulong _lastId;

        public OurCalls(Link link, XmldefClient client)
        {
            _link = link;
            _client = client;
        }

        /// <summary>Sends a Call or an Open. <paramref name="deliver"/> gets each Item and the ending, in their turn.</summary>
        public ulong Start(FrameKind kind, uint routeId, ArraySegment<byte> body, Waiter waiter, Action<Frame> deliver)
        {
            // Ids must reach the server in rising order.
            lock (_client.Lock)
            {
                ulong id = _lastId + 1;
                _link.Send(new Frame(kind, id, routeId, body));
                _lastId = id;
                _open[id] = new Pending(waiter, deliver, isStream: kind == FrameKind.Open);
                waiter.Abandon = () => Cancel(id);
                _client.Waiters.Add(waiter);
                return id;
            }
        }

        /// <summary>Frames cross on the wire, so one for a call that has ended is no fault.</summary>
        public void Answer(Frame frame)
        {
            if (!_open.TryGetValue(frame.Id, out Pending? pending)) return;
            if (frame.Kind == FrameKind.Item && --pending.Credit < 0) throw new FormatException("an item came without credit");
            // A stream's timeout limits only its opening.
            if (pending.IsStream) pending.Waiter.Timeout = Timeout.InfiniteTimeSpan;
            if (frame.Kind == FrameKind.Opened) return;
            if (frame.Kind != FrameKind.Item) _open.Remove(frame.Id);
            _client.Replies.AddCompletion(() => Deliver(pending, frame), frame.Body.Count);
        }

        /// <summary>The game has used so many items of a stream.</summary>
        public void Grant(ulong id, int items)
        {
            lock (_client.Lock)
            {
                if (!_open.TryGetValue(id, out Pending? pending)) return;
                pending.Credit += items;
                _link.Push(new Frame(FrameKind.Credit, id, (uint)items));
            }
        }

        public void FailAll(XmldefStatusException reason)
        {
            string text = reason.Code == XmldefCode.ConnectionLost ? reason.Reason : reason.Message;
            var lost = new XmldefStatusException(XmldefCode.ConnectionLost, text);
            var ids = new List<ulong>(_open.Keys);
            ids.Sort();
            foreach (ulong id in ids) Answer(Frame.Of(FrameKind.Status, id, lost));
        }

        private void Deliver(Pending pending, Frame frame)
        {
            if (frame.Kind != FrameKind.Item) _client.Waiters.Remove(pending.Waiter);
            pending.Deliver(frame);
        }

        private void Cancel(ulong id)
        {
            lock (_client.Lock)
            {
                if (_open.Remove(id)) _link.Push(new Frame(FrameKind.Cancel, id));
            }
        }

        private sealed class Pending
        {
            public readonly Waiter Waiter;
            public readonly Action<Frame> Deliver;
            public readonly bool IsStream;
            public int Credit;

            public Pending(Waiter waiter, Action<Frame> deliver, bool isStream)
            {
                Waiter = waiter;
                Deliver = deliver;
                IsStream = isStream;
                Credit = isStream ? Frame.StreamWindow : 0;
            }
        }
    }
}
