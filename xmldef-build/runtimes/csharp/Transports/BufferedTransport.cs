#nullable enable
using System;
using System.Threading;
using System.Threading.Tasks;

namespace Xmldef.Runtime
{
    /// <summary>A transport as two buffers that never make their user wait.</summary>
    /// <remarks>
    /// It awaits nothing, since an <c>await</c> may need the thread pool. It looks at its tasks when it is polled, and also
    /// as soon as one ends, so that a frame is not limited to one read and one write.
    /// </remarks>
    internal sealed class BufferedTransport : IDisposable
    {
        private const int ChunkBytes = 64 << 10;
        private const int MaxUnreadBytes = 1 << 20;

        private readonly object _lock = new object();
        private readonly CancellationTokenSource _disposed = new CancellationTokenSource();
        private readonly Task<IXmldefTransport> _dialling;
        private readonly Action _wake;
        private readonly XmldefBuffer _unread = new XmldefBuffer();
        private XmldefBuffer _unsent = new XmldefBuffer();
        private string? _ending;
        private string? _sendFailure;

        // Only the thread inside Step changes these.
        private readonly byte[] _chunk = new byte[ChunkBytes];
        private XmldefBuffer _batch = new XmldefBuffer();
        private int _batchStart;
        private IXmldefTransport? _transport;
        private Task? _sending;
        private Task<int>? _receiving;
        private bool _isClosed;

        private int _stepsWanted;

        /// <summary><paramref name="wake"/> is called, from any thread, when there may be something new to read.</summary>
        public BufferedTransport(Func<CancellationToken, Task<IXmldefTransport>> dial, Action wake)
        {
            _wake = wake;
            try
            {
                _dialling = dial(_disposed.Token);
            }
            catch (Exception error)
            {
                _dialling = Task.FromException<IXmldefTransport>(error);
            }
            Watch(_dialling);
        }

        public bool IsDialled => _dialling.Status == TaskStatus.RanToCompletion;

        /// <summary>The bytes that wait behind those that are being sent.</summary>
        public int UnsentBytes
        {
            get
            {
                lock (_lock) return _unsent.Length;
            }
        }

        public bool IsSending
        {
            get
            {
                lock (_lock) return IsDialled && _sendFailure == null && _unsent.Length + _batch.Length > 0;
            }
        }

        /// <summary>Why nothing more can be sent. What the server said before may still be there to read.</summary>
        public string? SendFailure => Volatile.Read(ref _sendFailure);

        public void Write(Frame frame)
        {
            lock (_lock) frame.Write(_unsent);
            Advance();
        }

        /// <summary>Appends what has arrived to <paramref name="input"/>. If nothing more will, it returns why.</summary>
        public string? Read(XmldefBuffer input)
        {
            string? ending;
            lock (_lock)
            {
                input.Raw(_unread.Written);
                _unread.Clear();
                ending = _ending;
            }
            Advance();
            return ending;
        }

        public void Poll()
        {
            if (IsDialled && _dialling.Result is IPolledTransport polled) polled.Poll();
            Advance();
        }

        /// <summary>A transport that is still being dialled is disposed when it comes.</summary>
        public void Dispose()
        {
            _disposed.Cancel();
            Advance();
        }

        /// <summary>A transport's own message often says only that something inside it has failed.</summary>
        private static string Describe(Exception error)
        {
            Exception cause = error.GetBaseException();
            return error.Message.Contains(cause.Message) ? error.Message : $"{error.Message} ({cause.Message})";
        }

        private void Watch(Task task) => task.ContinueWith(
            ended =>
            {
                // Nobody asks for the failure of a transport that was disposed, and Unity would log it.
                _ = ended.Exception;
                Advance();
                _wake();
            },
            CancellationToken.None, TaskContinuationOptions.ExecuteSynchronously, TaskScheduler.Default);

        /// <summary>One thread steps at a time. Another leaves its step to that one, as it may hold a lock of the transport's.</summary>
        private void Advance()
        {
            if (Interlocked.Increment(ref _stepsWanted) > 1) return;
            do
            {
                Volatile.Write(ref _stepsWanted, 1);
                Step();
            }
            while (Interlocked.Decrement(ref _stepsWanted) > 0);
        }

        private void Step()
        {
            if (_isClosed || !_dialling.IsCompleted) return;
            try
            {
                _transport ??= _dialling.GetAwaiter().GetResult();
                if (_disposed.IsCancellationRequested)
                {
                    _isClosed = true;
                    _transport.Dispose();
                    return;
                }
                if (_sendFailure == null) SendAll(_transport);
                if (_ending == null) ReceiveAll(_transport);
            }
            catch (Exception error)
            {
                lock (_lock) _ending ??= Describe(error);
            }
        }

        private void SendAll(IXmldefTransport transport)
        {
            try
            {
                while (_sending == null || _sending.IsCompleted)
                {
                    _sending?.GetAwaiter().GetResult();
                    _sending = null;
                    if (_batchStart == _batch.Length && !TakeBatch()) return;
                    ArraySegment<byte> part = _batch.Written.Slice(_batchStart, Math.Min(ChunkBytes, _batch.Length - _batchStart));
                    _batchStart += part.Count;
                    _sending = transport.SendAsync(part, _disposed.Token).AsTask();
                    if (!_sending.IsCompleted) Watch(_sending);
                }
            }
            catch (Exception error)
            {
                Volatile.Write(ref _sendFailure, Describe(error));
            }
        }

        private bool TakeBatch()
        {
            lock (_lock)
            {
                _batch.Clear();
                _batchStart = 0;
                (_batch, _unsent) = (_unsent, _batch);
                return _batch.Length > 0;
            }
        }

        private void ReceiveAll(IXmldefTransport transport)
        {
            while (true)
            {
                if (_receiving == null)
                {
                    lock (_lock)
                    {
                        if (_unread.Length >= MaxUnreadBytes) return;
                    }
                    _receiving = transport.ReceiveAsync(_chunk, _disposed.Token).AsTask();
                    if (!_receiving.IsCompleted) Watch(_receiving);
                }
                if (!_receiving.IsCompleted) return;
                int count = _receiving.GetAwaiter().GetResult();
                _receiving = null;
                lock (_lock)
                {
                    _unread.Raw(_chunk.AsSpan(0, count));
                    if (count == 0) _ending = "the server hung up";
                }
                _wake();
                if (count == 0) return;
            }
        }
    }
}
