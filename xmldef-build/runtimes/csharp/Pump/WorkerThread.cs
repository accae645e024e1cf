#if !UNITY_WEBGL || UNITY_EDITOR
#nullable enable
using System;
using System.Collections.Generic;
using System.Threading;

namespace Xmldef.Runtime
{
    /// <summary>A thread that runs actions in order. A game may keep the thread pool busy, so nothing here waits for that.</summary>
    internal sealed class WorkerThread : IDisposable
    {
        private readonly Queue<Action> _waiting = new Queue<Action>();
        private bool _isDisposed;

        public WorkerThread(string name) => Start(name, Work);

        /// <summary>Runs <paramref name="work"/> on a new thread, which does not keep the program alive.</summary>
        public static void Start(string name, Action work) => new Thread(() => work()) { Name = name, IsBackground = true }.Start();

        /// <summary>Queues an action, and says whether it will run.</summary>
        public bool TryPost(Action action)
        {
            lock (_waiting)
            {
                if (_isDisposed) return false;
                _waiting.Enqueue(action);
                Monitor.Pulse(_waiting);
                return true;
            }
        }

        /// <summary>The thread ends when it has run what was posted.</summary>
        public void Dispose()
        {
            lock (_waiting)
            {
                _isDisposed = true;
                Monitor.Pulse(_waiting);
            }
        }

        private void Work()
        {
            while (Next() is Action action) action();
        }

        private Action? Next()
        {
            lock (_waiting)
            {
                while (_waiting.Count == 0 && !_isDisposed) Monitor.Wait(_waiting);
                return _waiting.Count == 0 ? null : _waiting.Dequeue();
            }
        }
    }
}
#endif
