using System;
using System.Threading;

/// <summary>Keeps every thread of the pool busy for good. So no work item runs and no timer fires, as on the Web.</summary>
static class BlockedPool
{
    static volatile bool s_hasRun;

    public static void Block()
    {
        int count = Environment.ProcessorCount;
        Check.Equal(ThreadPool.SetMinThreads(count, count) && ThreadPool.SetMaxThreads(count, count), true);
        int started = 0;
        // Mono adds threads past its maximum, and each must find one of these.
        for (int at = 0; at < 1000; at++)
        {
            ThreadPool.QueueUserWorkItem(_ =>
            {
                Interlocked.Increment(ref started);
                Thread.Sleep(Timeout.Infinite);
            });
        }
        Check.Equal(SpinWait.SpinUntil(() => Volatile.Read(ref started) >= count, Engine.Patience), true);
        ThreadPool.QueueUserWorkItem(_ => s_hasRun = true);
    }

    public static void CheckItStayedBlocked() => Check.Equal(s_hasRun, false);
}
