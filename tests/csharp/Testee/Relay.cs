using System;
using System.Collections.Generic;
using System.Net;
using System.Net.Sockets;
using System.Threading;

/// <summary>Passes bytes to a server's port on the loopback, until the test cuts its links.</summary>
sealed class Relay
{
    readonly Socket _listener = NewSocket();
    readonly List<Socket> _open = new List<Socket>();
    readonly int _serverPort;

    public Relay(int serverPort)
    {
        _serverPort = serverPort;
        _listener.Bind(new IPEndPoint(IPAddress.Loopback, 0));
        _listener.Listen(8);
        Start(Accept);
    }

    public string Url => $"tcp://{_listener.LocalEndPoint}";

    /// <summary>Whether it hangs up on each client at once.</summary>
    public bool IsDown { get; set; }

    public void Cut()
    {
        lock (_open) _open.ForEach(ShutDown);
    }

    static Socket NewSocket() => new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };

    static void Start(ThreadStart work) => new Thread(work) { IsBackground = true }.Start();

    static void ShutDown(Socket socket)
    {
        try { socket.Shutdown(SocketShutdown.Both); }
        catch (SocketException) { }
    }

    static void Copy(Socket from, Socket to)
    {
        var bytes = new byte[16 << 10];
        try
        {
            for (int count; (count = from.Receive(bytes)) > 0;) to.Send(bytes, count, SocketFlags.None);
        }
        catch (SocketException) { }
        ShutDown(to);
    }

    void Accept()
    {
        while (true)
        {
            Socket client = _listener.Accept();
            if (IsDown)
            {
                client.Dispose();
                continue;
            }
            Socket server = NewSocket();
            server.Connect(new IPEndPoint(IPAddress.Loopback, _serverPort));
            lock (_open) _open.AddRange(new[] { client, server });
            Start(() => Copy(client, server));
            Start(() => Copy(server, client));
        }
    }
}
