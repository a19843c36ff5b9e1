// Opens a door with the client as WebGL builds it, over a transport that calls back only on the
// game's thread. Arguments: the service, and a world with a door.
using System;
using System.Net;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Detent;

sealed class FrameTransport : ITransport, ISocket
{
    readonly ClientWebSocket socket = new ClientWebSocket();
    readonly ArraySegment<byte> buffer = new ArraySegment<byte>(new byte[16 * 1024]);
    Task<WebSocketReceiveResult> reading;
    ISocketListener listener;
    int sent;

    public void Dispose() => socket.Dispose();

    // The first attempt is lost, so the press gets through only if Pump alone can retry it.
    public void Send(HttpCall call, Action<HttpReply> done)
    {
        bool isLost = sent++ == 0;
        done(new HttpReply { Status = isLost ? 0 : 200, Body = isLost ? "Lost." : new WebClient().UploadString(call.Url, call.Method, call.Body) });
    }

    public ISocket Open(string url, string protocol, string token, ISocketListener taker)
    {
        listener = taker;
        socket.Options.AddSubProtocol(protocol);
        socket.ConnectAsync(new Uri(url), CancellationToken.None).Wait();
        reading = socket.ReceiveAsync(buffer, CancellationToken.None);
        return this;
    }

    public void Send(string text) =>
        socket.SendAsync(new ArraySegment<byte>(Encoding.UTF8.GetBytes(text)), WebSocketMessageType.Text, true, CancellationToken.None).Wait();

    public void Poll()
    {
        if (!reading.Wait(10)) return;
        listener.Receive(Encoding.UTF8.GetString(buffer.Array, 0, reading.Result.Count));
        reading = socket.ReceiveAsync(buffer, CancellationToken.None);
    }

    static void Main(string[] arguments)
    {
        try { new World(arguments[0], arguments[1]).Dispose(); }
        catch (PlatformNotSupportedException failure) { Console.WriteLine(failure.Message); }
        var transport = new FrameTransport();
        using (var world = new World(arguments[0], arguments[1], new Options { Transport = () => transport }))
        {
            bool hasHeard = false;
            world.StatusChanged += (status, cause) => world.Press("door", new Fields { ["actor"] = "ada" });
            world.Mirror.EventReceived += it => hasHeard |= it["type"].Text == "committed";
            for (world.Subscribe(); !hasHeard; world.Pump()) transport.Poll();
            Console.WriteLine($"open {Door.IsOpen(world.Mirror.Objects["door"].State.Value)}");
        }
    }
}
