using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;
using Tests.Plaza;
using Tests.Plaza.Entities;
using Tests.Plaza.Runtime;
using Tests.Plaza.Square;

/// <summary>Plays on the server of tests/all/safety.</summary>
sealed class RefusalChecks : IMainThreadDispatcher, IXmldefTransport
{
    readonly BlockingCollection<Action> _posted = new BlockingCollection<Action>();
    readonly TcpClient _socket = new TcpClient();
    int _sentBytes;

    public void Post(Action action) => _posted.Add(action);

    public ValueTask SendAsync(ReadOnlyMemory<byte> bytes, CancellationToken cancellation)
    {
        Interlocked.Add(ref _sentBytes, bytes.Length);
        return _socket.GetStream().WriteAsync(bytes, cancellation);
    }

    public ValueTask<int> ReceiveAsync(Memory<byte> buffer, CancellationToken cancellation) => _socket.GetStream().ReadAsync(buffer, cancellation);

    public void Dispose() => _socket.Dispose();

    void RunUntil(Func<bool> isDone)
    {
        while (!isDone())
        {
            if (!_posted.TryTake(out Action action, TimeSpan.FromSeconds(60))) throw new TimeoutException();
            action();
        }
    }

    public static void Run(int port)
    {
        var game = new RefusalChecks();
        game._socket.Connect("127.0.0.1", port);
        var client = new GatewayClient(game, options: new XmldefOptions { Dispatcher = game });
        var log = new List<string>();
        client.Refused += (route, status) => log.Add($"{route} {status.Code}");
        client.Entities.Refused += refused => log.Add($"{refused.Method} {refused.Reason}");
        client.Entities.Left += entity => log.Add("left");
        client.ConnectAsync().Wait();
        client.CallSquareLoginAsync(new Number()).Wait();
        game.RunUntil(() => client.Entities.Own != null);
        var own = (Player)client.Entities.Own;

        // Each call takes 7 bytes, and the server takes 1,000 a second.
        int before = game._sentBytes;
        var clock = System.Diagnostics.Stopwatch.StartNew();
        for (int count = 0; count < 2500; count++) own.Base.Earn(1);
        Task<Number> bought = client.CallSquareBuyAsync(new Number { Value = 2500 });
        Thread.Sleep(100);
        int sentCalls = (Volatile.Read(ref game._sentBytes) - before) / 7;
        Check.Equal(sentCalls <= 1010 + clock.ElapsedMilliseconds, true);
        Check.Equal(bought.Result.Value, 0u);

        own.Cell.Fail();
        client.SendSquareNote(new Number { Value = uint.MaxValue });
        game.RunUntil(() => log.Count == 2);
        client.CloseAsync().Wait();
        game.RunUntil(() => client.Entities.Own == null);
        Check.Equal(string.Join(", ", log.Take(3)), "cell.fail Failed, 8 Internal, left");
    }
}
