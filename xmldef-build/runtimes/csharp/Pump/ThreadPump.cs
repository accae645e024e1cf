#if !UNITY_5_3_OR_NEWER
#nullable enable
using System;
using System.Threading;

namespace Xmldef.Runtime
{
    /// <summary>Pumps a client outside Unity: one thread polls it, and hands its deliveries to the game's thread or to another.</summary>
    internal sealed class DefaultPump
    {
        /// <summary>How often deadlines are checked. Bytes that arrive wake the thread at once.</summary>
        private static readonly TimeSpan Step = TimeSpan.FromMilliseconds(15);

        private readonly XmldefClient _client;
        private readonly XmldefOptions _options;
        private readonly ManualResetEventSlim _woken = new ManualResetEventSlim(false, spinCount: 0);
        private int _isStarted;

        public DefaultPump(XmldefClient client, XmldefOptions options)
        {
            _client = client;
            _options = options;
        }

        public static void Log(Exception error) => Console.Error.WriteLine(error);

        public void Wake() => _woken.Set();

        /// <summary>Is called when the client connects or closes.</summary>
        public void Start()
        {
            if (!_client.NeedsPump || Interlocked.Exchange(ref _isStarted, 1) == 1) return;
            SynchronizationContext? context = SynchronizationContext.Current;
            Action<Action>? post = null;
            if (_options.Dispatcher != null) post = _options.Dispatcher.Post;
            else if (context != null) post = action => context.Post(_ => action(), null);

            // With no context, the code that awaits a reply may be the very loop that empties the dispatcher.
            if (_options.Dispatcher != null && context == null) _client.SeparateReplies();
            var callbacks = new Courier(_client.Callbacks, post);
            Courier replies = _client.Replies == _client.Callbacks ? callbacks : new Courier(_client.Replies, null);
            WorkerThread.Start("xmldef pump", () => Run(callbacks, replies));
        }

        private void Run(Courier callbacks, Courier replies)
        {
            while (true)
            {
                _woken.Reset();
                _client.Poll();
                bool isFinished = _client.IsFinished;
                callbacks.Schedule();
                replies.Schedule();
                if (isFinished && !callbacks.MayNeedRelief && !replies.MayNeedRelief) break;
                _woken.Wait(Step);
            }
            callbacks.Dispose();
            replies.Dispose();
        }

        /// <summary>Has a queue run where the game wants it, or else on a thread of its own.</summary>
        private sealed class Courier : IDisposable
        {
            /// <summary>A console program may block after an <c>await</c>, as to read a line. Another thread then takes over.</summary>
            private static readonly TimeSpan Patience = TimeSpan.FromMilliseconds(250);

            private readonly DeliveryQueue _queue;
            private readonly Action<Action>? _post;
            private WorkerThread? _thread;
            private int _isScheduled;

            public Courier(DeliveryQueue queue, Action<Action>? post)
            {
                _queue = queue;
                _post = post;
            }

            public bool MayNeedRelief => _post == null && !_queue.IsEmpty;

            public void Schedule()
            {
                if (_queue.IsEmpty) return;
                if (_post == null && _queue.TryRelieve(Patience))
                {
                    Dispose();
                    _isScheduled = 0;
                }
                if (Interlocked.Exchange(ref _isScheduled, 1) == 1) return;
                try
                {
                    if (_post != null) _post(Run);
                    else (_thread ??= new WorkerThread("xmldef callbacks")).TryPost(Run);
                }
                catch (Exception error)
                {
                    // The game's dispatcher may have been shut down, which must not end the process.
                    Log(error);
                }
            }

            public void Dispose()
            {
                _thread?.Dispose();
                _thread = null;
            }

            private void Run()
            {
                Volatile.Write(ref _isScheduled, 0);
                _queue.Run();
            }
        }
    }
}
#endif
