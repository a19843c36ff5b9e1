#if !UNITY_WEBGL || UNITY_EDITOR
using System;
using System.IO;
using System.Net.Http;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Detent
{
    // The default transport: .NET's own HTTP and WebSocket, off the game's thread.
    sealed class NetTransport : ITransport
    {
        readonly HttpClient client = new HttpClient { Timeout = Timeout.InfiniteTimeSpan };

        public void Dispose() => client.Dispose();

        public void Send(HttpCall call, Action<HttpReply> done) => Task.Run(async () => done(await SendAsync(call)));

        public ISocket Open(string url, string protocol, string token, ISocketListener listener)
        {
            var socket = new NetSocket(listener);
            Task.Run(() => socket.RunAsync(url, protocol, token));
            return socket;
        }

        async Task<HttpReply> SendAsync(HttpCall call)
        {
            try
            {
                using (var patience = new CancellationTokenSource(call.Timeout))
                using (HttpRequestMessage request = Describe(call))
                using (HttpResponseMessage response = await client.SendAsync(request, patience.Token))
                {
                    return new HttpReply
                    {
                        Status = (int)response.StatusCode,
                        Body = Encoding.UTF8.GetString(await response.Content.ReadAsByteArrayAsync()),
                        RetryAfter = response.Headers.RetryAfter?.ToString(),
                        ETag = response.Headers.ETag?.ToString(),
                    };
                }
            }
            catch (Exception failure) // Each runtime has its own exceptions for a broken link.
            {
                return new HttpReply { Body = failure.GetBaseException().Message };
            }
        }

        static HttpRequestMessage Describe(HttpCall call)
        {
            var request = new HttpRequestMessage(new HttpMethod(call.Method), call.Url);
            request.Headers.ExpectContinue = false;
            if (call.Token != null) request.Headers.Add("Authorization", "Bearer " + call.Token);
            if (call.Body != null) request.Content = new StringContent(call.Body, Encoding.UTF8, "application/json");
            return request;
        }
    }

    sealed class NetSocket : ISocket
    {
        const int MessageBytes = 16 * 1024, RoomPollMs = 20, Restarting = 1012;

        readonly ClientWebSocket socket = new ClientWebSocket();
        readonly CancellationTokenSource end = new CancellationTokenSource();
        readonly ArraySegment<byte> part = new ArraySegment<byte>(new byte[MessageBytes]);
        readonly ISocketListener listener;
        Task sending = Task.CompletedTask;

        public NetSocket(ISocketListener listener) { this.listener = listener; }

        // Cancelling runs the runtime's own clean-up, which the game's frame should not wait for.
        public void Dispose() => Task.Run(new Action(end.Cancel));

        // One at a time, as the socket demands. A failure shows in the reading.
        public void Send(string text)
        {
            var bytes = new ArraySegment<byte>(Encoding.UTF8.GetBytes(text));
            sending = sending.ContinueWith(before => socket.SendAsync(bytes, WebSocketMessageType.Text, true, end.Token),
                                           TaskScheduler.Default).Unwrap();
        }

        public async Task RunAsync(string url, string protocol, string token)
        {
            bool isOpen = false;
            using (socket)
            using (end.Token.Register(socket.Abort))
            {
                try
                {
                    if (token != null) socket.Options.SetRequestHeader("Authorization", "Bearer " + token);
                    socket.Options.AddSubProtocol(protocol);
                    await socket.ConnectAsync(new Uri(url), end.Token);
                    isOpen = true;
                    while (await PassMessageAsync())
                    {
                        while (!listener.HasRoom) await Task.Delay(RoomPollMs, end.Token);
                    }
                    listener.Close((int?)socket.CloseStatus ?? 0);
                }
                catch (Exception failure) // Each runtime has its own exceptions for a broken link.
                {
                    listener.Close(isOpen && IsRejectedClose(failure) ? Restarting : 0, failure.GetBaseException().Message);
                }
            }
        }

        // Mono and older .NET take 1012 for a protocol fault, and hide the code. The service sends
        // no other frame that they reject, and a broken link has another error code.
        static bool IsRejectedClose(Exception failure) =>
            (failure.GetBaseException() as WebSocketException)?.WebSocketErrorCode == WebSocketError.Faulted;

        // False once the service has closed.
        async Task<bool> PassMessageAsync()
        {
            var whole = new MemoryStream();
            WebSocketReceiveResult received;
            do
            {
                received = await socket.ReceiveAsync(part, end.Token);
                if (received.MessageType == WebSocketMessageType.Close) return false;
                whole.Write(part.Array, 0, received.Count);
            } while (!received.EndOfMessage);
            if (received.MessageType == WebSocketMessageType.Binary) listener.Receive(whole.ToArray());
            else listener.Receive(Encoding.UTF8.GetString(whole.ToArray()));
            return true;
        }
    }
}
#endif
