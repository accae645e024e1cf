#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics;

namespace Xmldef.Runtime
{
    /// <summary>What waits to be told to the game: callbacks, and the ends of its tasks. They run one at a time, in order.</summary>
    internal sealed class DeliveryQueue
    {
        private readonly Queue<Delivery> _waiting = new Queue<Delivery>();
        /// <summary>Is held while a callback runs, so that <see cref="Silence"/> can wait for it.</summary>
        private readonly object _inCallback = new object();
        /// <summary>Runs while the game's code after an <c>await</c> does.</summary>
        private readonly Stopwatch _inContinuation = new Stopwatch();
        private readonly Action<Exception> _report;
        private int _bytes;
        /// <summary>How many deliveries the thread that runs them has left. Later ones wait for the next frame.</summary>
        private int _due;
        private bool _isRunning;
        private bool _isSilenced;
        /// <summary>Rises when a blocked thread is relieved, which then delivers nothing more.</summary>
        private int _shift;

        public DeliveryQueue(Action<Exception> report)
        {
            _report = report;
        }

        /// <summary>The memory that the waiting deliveries hold.</summary>
        public int Bytes
        {
            get
            {
                lock (_waiting) return _bytes;
            }
        }

        public bool IsEmpty
        {
            get
            {
                lock (_waiting) return _waiting.Count == 0;
            }
        }

        /// <summary>Queues a call of the game's handlers or listeners.</summary>
        public void AddCallback(Action callback, int bytes = 0) => Add(new Delivery(callback, bytes, isCompletion: false));

        /// <summary>Queues the end of a task, within which the code that awaits it goes on.</summary>
        public void AddCompletion(Action completion, int bytes = 0) => Add(new Delivery(completion, bytes, isCompletion: true));

        /// <summary>Delivers what waits now. If a delivery is running, it leaves that to its thread.</summary>
        public void Run()
        {
            int shift;
            lock (_waiting)
            {
                _due = _waiting.Count;
                if (_isRunning) return;
                _isRunning = true;
                shift = _shift;
            }
            while (TryTake(shift, out Delivery next))
            {
                if (next.IsCompletion) next.Action();
                else Call(next.Action);
            }
        }

        /// <summary>Lets another thread deliver, if the code after an <c>await</c> has kept this one for so long.</summary>
        public bool TryRelieve(TimeSpan patience)
        {
            lock (_waiting)
            {
                if (!_inContinuation.IsRunning || _inContinuation.Elapsed < patience) return false;
                _shift++;
                EndRun();
                return true;
            }
        }

        /// <summary>Drops all that waits or comes later. When it returns, no callback runs on another thread.</summary>
        public void Silence()
        {
            lock (_waiting)
            {
                _isSilenced = true;
                _waiting.Clear();
                _bytes = 0;
            }
            lock (_inCallback) { }
        }

        private void Add(Delivery delivery)
        {
            lock (_waiting)
            {
                if (_isSilenced) return;
                _waiting.Enqueue(delivery);
                _bytes += delivery.Bytes;
            }
        }

        private bool TryTake(int shift, out Delivery next)
        {
            lock (_waiting)
            {
                next = default;
                if (shift != _shift) return false;
                if (_due == 0 || !_waiting.TryDequeue(out next))
                {
                    EndRun();
                    return false;
                }
                _due--;
                _bytes -= next.Bytes;
                if (next.IsCompletion) _inContinuation.Restart();
                else _inContinuation.Reset();
                return true;
            }
        }

        private void Call(Action callback)
        {
            lock (_inCallback)
            {
                if (_isSilenced) return;
                try
                {
                    callback();
                }
                catch (Exception error)
                {
                    _report(error);
                }
            }
        }

        private void EndRun()
        {
            _isRunning = false;
            _inContinuation.Reset();
        }

        private readonly struct Delivery
        {
            /// <summary>What a delivery costs besides its message.</summary>
            private const int Overhead = 128;

            public readonly Action Action;
            public readonly int Bytes;
            public readonly bool IsCompletion;

            public Delivery(Action action, int bytes, bool isCompletion)
            {
                Action = action;
                Bytes = bytes + Overhead;
                IsCompletion = isCompletion;
            }
        }
    }
}
