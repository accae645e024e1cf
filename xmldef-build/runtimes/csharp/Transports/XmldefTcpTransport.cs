#if !UNITY_WEBGL || UNITY_EDITOR
#nullable enable
using System;
using System.IO;
using System.Net.Security;
using System.Net.Sockets;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

namespace Xmldef.Runtime
{
    /// <summary>TCP, plain or with TLS. It blocks two threads of its own, so a busy thread pool does not delay it.</summary>
    internal sealed class XmldefTcpTransport : IXmldefTransport
    {
        private readonly Socket _socket;
        private readonly Stream _stream;
        private readonly WorkerThread _reader = new WorkerThread("xmldef reader");
        private readonly WorkerThread _writer = new WorkerThread("xmldef writer");

        private XmldefTcpTransport(Socket socket, Stream stream)
        {
            _socket = socket;
            _stream = stream;
        }

        public static Task<IXmldefTransport> DialAsync(string host, int port, bool hasTls, CancellationToken cancellation)
        {
            var dialled = new TaskCompletionSource<IXmldefTransport>();
            WorkerThread.Start("xmldef dialler", () => Complete(dialled, () => Dial(host, port, hasTls, cancellation)));
            return dialled.Task;
        }

        public ValueTask SendAsync(ReadOnlyMemory<byte> bytes, CancellationToken cancellation) => new ValueTask(RunOn(_writer, () =>
        {
            ArraySegment<byte> array = ArrayOf(bytes);
            _stream.Write(array.Array!, array.Offset, array.Count);
            return array.Count;
        }));

        public ValueTask<int> ReceiveAsync(Memory<byte> buffer, CancellationToken cancellation) => new ValueTask<int>(RunOn(_reader, () =>
        {
            ArraySegment<byte> array = ArrayOf(buffer);
            return _stream.Read(array.Array!, array.Offset, array.Count);
        }));

        public void Dispose()
        {
            SocketRace.Close(_socket);
            // Once the last read has ended.
            _reader.TryPost(_stream.Dispose);
            _reader.Dispose();
            _writer.Dispose();
        }

        private static IXmldefTransport Dial(string host, int port, bool hasTls, CancellationToken cancellation)
        {
            Socket socket = SocketRace.Connect(host, port, cancellation);
            try
            {
                Stream stream = new NetworkStream(socket);
                if (!hasTls) return new XmldefTcpTransport(socket, stream);
                // With no callback, it verifies the chain against the system's roots, and the name.
                var tls = new SslStream(stream);
                using (cancellation.Register(() => SocketRace.Close(socket))) tls.AuthenticateAsClient(host);
                return new XmldefTcpTransport(socket, tls);
            }
            catch
            {
                SocketRace.Close(socket);
                throw;
            }
        }

        /// <summary>Mono's streams would copy a span, in a buffer that they rent.</summary>
        private static ArraySegment<byte> ArrayOf(ReadOnlyMemory<byte> bytes) =>
            MemoryMarshal.TryGetArray(bytes, out ArraySegment<byte> array) ? array : throw new ArgumentException("the bytes are in no array");

        private static Task<int> RunOn(WorkerThread thread, Func<int> work)
        {
            var done = new TaskCompletionSource<int>();
            if (!thread.TryPost(() => Complete(done, work))) done.SetException(new ObjectDisposedException("the transport"));
            return done.Task;
        }

        private static void Complete<T>(TaskCompletionSource<T> source, Func<T> work)
        {
            try
            {
                source.SetResult(work());
            }
            catch (Exception error)
            {
                source.TrySetException(error);
            }
        }
    }
}
#endif
