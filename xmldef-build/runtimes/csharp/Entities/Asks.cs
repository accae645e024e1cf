#nullable enable
using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Xmldef.Runtime
{
    /// <summary>The entity calls that wait for an answer. They outlive their entities, and any thread may end one.</summary>
    internal sealed class Asks
    {
        private readonly Dictionary<uint, Pending> _open = new Dictionary<uint, Pending>();
        private uint _lastToken;
        private bool _isEnded;

        public Pending Start()
        {
            lock (_open)
            {
                if (_isEnded) throw new XmldefStatusException(XmldefCode.NotSent, "the connection has ended");
                do _lastToken = unchecked(_lastToken + 1);
                while (_open.ContainsKey(_lastToken));
                var pending = new Pending(this, _lastToken);
                _open.Add(pending.Token, pending);
                return pending;
            }
        }

        /// <summary>The caller may have given up, so an answer that nobody waits for is no fault.</summary>
        public void Deliver(uint token, Answer answer)
        {
            lock (_open)
            {
                if (_open.Remove(token, out Pending? pending)) pending.Finish(answer);
            }
        }

        /// <summary>A server that knows no asks takes one for a call of entity 0, whose method is the token.</summary>
        public bool FailAsMisread(uint token)
        {
            lock (_open)
            {
                if (!_open.Remove(token, out Pending? pending)) return false;
                pending.Fail(XmldefCode.InvalidResponse, "the server is too old to answer");
                return true;
            }
        }

        /// <summary>The connection has ended, so the outcome of each is unknown.</summary>
        public void End()
        {
            lock (_open)
            {
                _isEnded = true;
                foreach (Pending pending in _open.Values) pending.Fail(XmldefCode.ConnectionLost, "the connection ended before the answer came");
                _open.Clear();
            }
        }

        /// <summary>One call. Disposing it drops its answer, and does not stop the method.</summary>
        public sealed class Pending : IDisposable
        {
            private readonly Asks _asks;
            private readonly TaskCompletionSource<Answer?> _finished = Link.NewSource<Answer?>();
            private XmldefStatusException? _failure;

            public Pending(Asks asks, uint token)
            {
                _asks = asks;
                Token = token;
            }

            public uint Token { get; }

            public void Finish(Answer answer) => _finished.TrySetResult(answer);

            /// <summary>The task does not fail itself, as its caller may just have stopped waiting.</summary>
            public void Fail(XmldefCode code, string reason)
            {
                _failure = new XmldefStatusException(code, reason);
                _finished.TrySetResult(null);
            }

            public async Task<Answer> WaitAsync(TimeSpan timeout, CancellationToken cancellation)
            {
                // A timer cannot wait for more than 24 days. The call is sent, so no timeout may be an error.
                int milliseconds = timeout == Timeout.InfiniteTimeSpan
                    ? Timeout.Infinite
                    : (int)Math.Clamp(timeout.TotalMilliseconds, 0, int.MaxValue);
                using (var timer = CancellationTokenSource.CreateLinkedTokenSource(cancellation))
                {
                    await Task.WhenAny(_finished.Task, Task.Delay(milliseconds, timer.Token)).ConfigureAwait(false);
                    timer.Cancel();
                }
                if (!_finished.Task.IsCompleted)
                {
                    cancellation.ThrowIfCancellationRequested();
                    throw new XmldefStatusException(XmldefCode.TimedOut, $"no answer came in {milliseconds} ms");
                }
                return _finished.Task.Result ?? throw _failure!;
            }

            public void Dispose()
            {
                lock (_asks._open) _asks._open.Remove(Token);
            }
        }
    }
}
