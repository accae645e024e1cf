#nullable enable
using System;
using System.Threading;
using System.Threading.Tasks;

namespace Xmldef.Runtime
{
    /// <summary>Something that the game awaits: a call, a stream, or the answer of an entity's method.</summary>
    internal abstract class Waiter
    {
        /// <summary>How long it may wait from <see cref="Start"/>.</summary>
        public TimeSpan Timeout { get; set; } = global::System.Threading.Timeout.InfiniteTimeSpan;

        public TimeSpan Start { get; set; }

        public CancellationToken Cancellation { get; set; }

        /// <summary>Tells the other side that nobody waits any more. It runs none of the game's code.</summary>
        public Action? Abandon { get; set; }

        /// <summary>Whether its end is on its way, so that its timeout and its token no longer count.</summary>
        public bool IsDecided { get; set; }

        /// <summary>The token that has been cancelled, if one has.</summary>
        public virtual CancellationToken? Cancelled => Cancellation.IsCancellationRequested ? Cancellation : (CancellationToken?)null;

        /// <summary>Ends the wait with this error, unless it has ended.</summary>
        public abstract void Fail(Exception error);

        protected static void Fail<T>(TaskCompletionSource<T> source, Exception error)
        {
            if (error is OperationCanceledException cancelled) source.TrySetCanceled(cancelled.CancellationToken);
            else source.TrySetException(error);
        }
    }

    /// <summary>A wait for one value. The code that awaits it goes on inside the call that ends it, with no thread pool.</summary>
    internal sealed class Waiter<T> : Waiter
    {
        private readonly TaskCompletionSource<T> _source = new TaskCompletionSource<T>();

        public Task<T> Task => _source.Task;

        /// <summary>Runs just before the task fails.</summary>
        public Action? Failing { get; set; }

        /// <summary>Ends the wait with what <paramref name="outcome"/> returns or throws.</summary>
        public void Finish(Func<T> outcome)
        {
            T value;
            try
            {
                value = outcome();
            }
            catch (Exception error)
            {
                Fail(error);
                return;
            }
            _source.TrySetResult(value);
        }

        public override void Fail(Exception error)
        {
            Failing?.Invoke();
            Fail(_source, error);
        }
    }
}
