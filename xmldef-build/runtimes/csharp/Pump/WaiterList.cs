#nullable enable
using System;
using System.Collections.Generic;
using System.Threading;

namespace Xmldef.Runtime
{
    /// <summary>All that the game awaits of one client. Timeouts and tokens are polled, as the Web has no timers.</summary>
    internal sealed class WaiterList
    {
        private readonly HashSet<Waiter> _all = new HashSet<Waiter>();
        private readonly PumpClock _clock;
        private readonly Action<Action> _deliver;

        /// <summary><paramref name="deliver"/> runs a failure in its turn, so an answer that has arrived comes first.</summary>
        public WaiterList(PumpClock clock, Action<Action> deliver)
        {
            _clock = clock;
            _deliver = deliver;
        }

        public void Add(Waiter waiter)
        {
            waiter.Start = _clock.Now;
            lock (_all) _all.Add(waiter);
        }

        public void Remove(Waiter waiter)
        {
            lock (_all) _all.Remove(waiter);
        }

        public void Fail(Waiter waiter, Exception error)
        {
            Remove(waiter);
            waiter.Fail(error);
        }

        /// <summary>Gives up each wait that has timed out or was cancelled.</summary>
        public void Poll()
        {
            List<Waiter>? overdue = null;
            lock (_all)
            {
                foreach (Waiter waiter in _all)
                {
                    if (waiter.IsDecided) continue;
                    waiter.IsDecided = waiter.Cancelled != null || _clock.HasPassed(waiter.Timeout, waiter.Start);
                    if (waiter.IsDecided) (overdue ??= new List<Waiter>()).Add(waiter);
                }
            }
            if (overdue == null) return;
            foreach (Waiter waiter in overdue) GiveUp(waiter);
        }

        /// <summary>Fails every wait at once, on this thread.</summary>
        public void FailAll(Exception error)
        {
            List<Waiter> all;
            lock (_all) all = new List<Waiter>(_all);
            foreach (Waiter waiter in all) Fail(waiter, error);
        }

        private void GiveUp(Waiter waiter)
        {
            Exception error = waiter.Cancelled is CancellationToken token
                ? new OperationCanceledException(token)
                : (Exception)new XmldefStatusException(XmldefCode.TimedOut, $"no answer came in {(long)waiter.Timeout.TotalMilliseconds} ms");
            waiter.Abandon?.Invoke();
            _deliver(() => Fail(waiter, error));
        }
    }
}
