#if !UNITY_WEBGL || UNITY_EDITOR
#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Threading;

namespace Xmldef.Runtime
{
    /// <summary>Dials each address of a host, IPv6 or IPv4, a moment after the one before, and keeps the first that answers.</summary>
    /// <remarks>Mono's <c>TcpClient</c> knows only IPv4, and a network may swallow one of the two without a word.</remarks>
    internal sealed class SocketRace
    {
        /// <summary>The delay between attempts that RFC 8305 recommends.</summary>
        private static readonly TimeSpan HeadStart = TimeSpan.FromMilliseconds(250);

        private readonly List<Socket> _running = new List<Socket>();
        private Socket? _winner;
        private Exception? _failure;

        /// <summary>Blocks until it has a connected socket.</summary>
        public static Socket Connect(string host, int port, CancellationToken cancellation)
        {
            IPAddress[] addresses = IPAddress.TryParse(host, out IPAddress? literal) ? new[] { literal } : Dns.GetHostAddresses(host);
            var race = new SocketRace();
            using (cancellation.Register(race.Wake))
            {
                return race.Run(addresses, port, cancellation)
                    ?? throw new IOException($"cannot reach port {port} of {host}: {race._failure?.Message ?? "no address has answered"}");
            }
        }

        /// <summary>Also ends a call that blocks on the socket in another thread.</summary>
        public static void Close(Socket socket)
        {
            try
            {
                socket.Shutdown(SocketShutdown.Both);
            }
            catch (Exception error) when (error is SocketException or ObjectDisposedException)
            {
                // It has no connection to shut down.
            }
            socket.Dispose();
        }

        private Socket? Run(IPAddress[] addresses, int port, CancellationToken cancellation)
        {
            Socket[] losers;
            Socket? winner;
            lock (_running)
            {
                foreach (IPAddress address in addresses)
                {
                    if (_running.Count > 0) Monitor.Wait(_running, HeadStart);
                    if (_winner != null || cancellation.IsCancellationRequested) break;
                    Start(new IPEndPoint(address, port));
                }
                while (_winner == null && _running.Count > 0 && !cancellation.IsCancellationRequested) Monitor.Wait(_running);
                winner = _winner;
                losers = _running.ToArray();
            }
            foreach (Socket loser in losers) Close(loser);
            return winner;
        }

        private void Start(IPEndPoint address)
        {
            try
            {
                // Frames are batched already, so Nagle's algorithm would only delay them.
                var socket = new Socket(address.AddressFamily, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
                _running.Add(socket);
                WorkerThread.Start("xmldef dialler", () => Attempt(socket, address));
            }
            catch (SocketException error)
            {
                // This device lacks that version of IP.
                _failure = error;
            }
        }

        private void Attempt(Socket socket, IPEndPoint address)
        {
            Exception? failure = null;
            try
            {
                socket.Connect(address);
            }
            catch (Exception error)
            {
                failure = error;
            }
            lock (_running)
            {
                _running.Remove(socket);
                _failure = failure ?? _failure;
                if (failure == null && _winner == null) _winner = socket;
                else socket.Dispose();
                Monitor.Pulse(_running);
            }
        }

        private void Wake()
        {
            lock (_running) Monitor.Pulse(_running);
        }
    }
}
#endif
