#nullable enable
using System;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace Xmldef.Runtime
{
    /// <summary>The entity calls that wait for an answer. They outlive their entities, and any thread may start one.</summary>
    internal sealed class Asks
    {
        private readonly Dictionary<uint, Pending> _open = new Dictionary<uint, Pending>();
        private readonly WaiterList _waiters;
        private uint _lastToken;

        public Asks(WaiterList waiters)
        {
            _waiters = waiters;
        }

        /// <summary>Has <paramref name="send"/> send a new token, and gives what <paramref name="read"/> makes of its answer.</summary>
        public Task<T> Start<T>(Waiter<T> waiter, Action<uint> send, Func<Answer, T> read)
        {
            uint token;
            lock (_open)
            {
                do _lastToken = unchecked(_lastToken + 1);
                while (_open.ContainsKey(_lastToken));
                token = _lastToken;
                _open.Add(token, new Pending(waiter, answer => waiter.Finish(() => read(answer))));
            }
            // Giving up drops the answer, and does not stop the method.
            waiter.Failing = () => Take(token);
            _waiters.Add(waiter);
            try
            {
                send(token);
            }
            catch (Exception error)
            {
                _waiters.Fail(waiter, error);
            }
            return waiter.Task;
        }

        /// <summary>The caller may have given up, so an answer that nobody waits for is no fault.</summary>
        public void Deliver(uint token, Answer answer) => Take(token)?.Finish(answer);

        /// <summary>A server that knows no asks takes one for a call of entity 0, whose method is the token.</summary>
        public bool FailAsMisread(uint token)
        {
            Pending? pending = Take(token);
            pending?.Waiter.Fail(new XmldefStatusException(XmldefCode.InvalidResponse, "the server is too old to answer"));
            return pending != null;
        }

        /// <summary>The link has ended, so the outcome of each is unknown.</summary>
        public void FailAll()
        {
            List<uint> tokens;
            lock (_open) tokens = new List<uint>(_open.Keys);
            tokens.Sort();
            var lost = new XmldefStatusException(XmldefCode.ConnectionLost, "the connection ended before the answer came");
            foreach (uint token in tokens) Take(token)?.Waiter.Fail(lost);
        }

        private Pending? Take(uint token)
        {
            Pending? pending;
            lock (_open) _open.Remove(token, out pending);
            if (pending != null) _waiters.Remove(pending.Waiter);
            return pending;
        }

        private sealed class Pending
        {
            public readonly Waiter Waiter;
            public readonly Action<Answer> Finish;

            public Pending(Waiter waiter, Action<Answer> finish)
            {
                Waiter = waiter;
                Finish = finish;
            }
        }
    }
}
