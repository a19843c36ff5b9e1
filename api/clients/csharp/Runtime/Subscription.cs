using System;
using System.IO;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Detent
{
    // Reads the stream off the game's thread, reconnecting until the world is disposed or deleted.
    // It keeps its own cursor, since the mirror may not have been pumped up to it yet.
    sealed class Subscription
    {
        const int MessageBytes = 16 * 1024;
        const int WaitingMessagesMax = 1024;

        readonly World world;
        readonly string filter;
        readonly CancellationToken disposed;
        // Bounds what a game that stops pumping leaves waiting. It resumes afterwards.
        readonly SemaphoreSlim room = new SemaphoreSlim(WaitingMessagesMax);
        readonly ArraySegment<byte> part = new ArraySegment<byte>(new byte[MessageBytes]);
        readonly BinaryDecoder decoder; // Null for the JSON stream.
        string cursor;
        int failures;
        bool isGreeted;
        bool isLive;

        public Subscription(World world, string filter, CancellationToken disposed)
        {
            this.world = world;
            this.filter = filter;
            this.disposed = disposed;
            decoder = world.Options.Binary ? new BinaryDecoder() : null;
        }

        public async Task RunAsync()
        {
            while (true)
            {
                Problem cause = await FollowAsync();
                disposed.ThrowIfCancellationRequested();
                if (cause.Code == "world_deleted")
                {
                    // A later world with this id is another match.
                    await PostAsync(() => world.Report(Status.Closed, cause));
                    return;
                }
                // ClientWebSocket hides the status of a failed handshake, so ask a route like it.
                if (!isGreeted)
                {
                    cause = (await world.Http.SendAsync($"{world.Url}/events{Query(null)}", null)).Problem ?? cause;
                }
                await PostAsync(() => world.Report(Status.Reconnecting, cause));
                await Task.Delay(world.Options.Backoff(failures++, cause.RetryAfter), disposed);
            }
        }

        string Query(string after)
        {
            string query = after == null ? filter : $"{filter}&after={Uri.EscapeDataString(after)}";
            return query == "" ? "" : "?" + query.TrimStart('&');
        }

        async Task<Problem> FollowAsync()
        {
            isGreeted = isLive = false;
            using (var socket = new ClientWebSocket())
            using (var silence = CancellationTokenSource.CreateLinkedTokenSource(disposed))
            using (silence.Token.Register(socket.Abort))
            {
                try
                {
                    string token = world.Options.Token;
                    if (!string.IsNullOrEmpty(token)) socket.Options.SetRequestHeader("Authorization", "Bearer " + token);
                    socket.Options.AddSubProtocol(decoder == null ? "detent.v1.json" : "detent.v1.bin");
                    silence.CancelAfter(world.Options.Timeout);
                    var address = new Uri($"ws{world.Url.Substring("http".Length)}/stream{Query(cursor)}");
                    await socket.ConnectAsync(address, silence.Token);
                    await ReadAsync(socket, silence);
                    return Closing((int?)socket.CloseStatus);
                }
                catch (WebSocketException failure) when (isGreeted && IsRejectedClose(failure))
                {
                    return Closing(1012);
                }
                catch (Exception failure) // Each runtime has its own exceptions for a broken link.
                {
                    return new Problem(0, "disconnected", failure.GetBaseException().Message);
                }
                finally
                {
                    silence.Cancel();
                }
            }
        }

        // Mono and older .NET take 1012 for a protocol fault, and hide the code. The service sends
        // no other frame that they reject, and a broken link has another error code.
        static bool IsRejectedClose(Exception failure) =>
            (failure.GetBaseException() as WebSocketException)?.WebSocketErrorCode == WebSocketError.Faulted;

        static Problem Closing(int? code)
        {
            switch (code)
            {
                case 1012: return new Problem(0, "restarting", "The service is restarting.");
                case 4001: return new Problem(0, "token_expired", "The token expired, or its key was removed.");
                case 4004: return new Problem(0, "world_deleted", "The world was deleted.");
                case 4008: return new Problem(0, "fell_behind", "The subscriber fell too far behind.");
                default: return new Problem(0, "disconnected", "The connection was lost.");
            }
        }

        // Returns when the service closes. The replies to heartbeats break the silence of an idle world.
        async Task ReadAsync(WebSocket socket, CancellationTokenSource silence)
        {
            Task beat = Task.CompletedTask;
            while (true)
            {
                silence.CancelAfter(world.Options.Heartbeat + world.Options.Timeout);
                Task<object> reading = ReadMessageAsync(socket, silence.Token);
                while (isLive && await Task.WhenAny(beat, reading) == beat)
                {
                    await AskTimeAsync(socket, silence.Token);
                    beat = Task.Delay(world.Options.Heartbeat, silence.Token);
                }
                object message = await reading;
                if (message == null) return;
                await TakeAsync(Decode(message), Clock.LocalMs);
            }
        }

        // Text or bytes; null once the service has closed.
        async Task<object> ReadMessageAsync(WebSocket socket, CancellationToken silence)
        {
            var whole = new MemoryStream();
            WebSocketReceiveResult received;
            do
            {
                received = await socket.ReceiveAsync(part, silence);
                if (received.MessageType == WebSocketMessageType.Close) return null;
                whole.Write(part.Array, 0, received.Count);
            } while (!received.EndOfMessage);
            bool isText = received.MessageType == WebSocketMessageType.Text;
            return isText ? (object)Encoding.UTF8.GetString(whole.ToArray()) : whole.ToArray();
        }

        // Only for a message that will be taken: the decoder must stay exactly at the cursor.
        Json Decode(object message)
        {
            if (message is byte[]) return decoder.Decode((byte[])message);
            Json parsed = Json.Parse((string)message);
            decoder?.Follow(parsed);
            return parsed;
        }

        async Task AskTimeAsync(WebSocket socket, CancellationToken silence)
        {
            double sentMs = Clock.LocalMs;
            await PostAsync(() => world.Mirror.TimeRequest(sentMs));
            var request = new ArraySegment<byte>(Encoding.UTF8.GetBytes(Mirror.TimeRequestText));
            await socket.SendAsync(request, WebSocketMessageType.Text, true, silence);
        }

        async Task TakeAsync(Json message, double receivedMs)
        {
            await PostAsync(() => world.Mirror.Feed(message, receivedMs));
            cursor = Mirror.CursorAfter(message, cursor);
            isGreeted = true;
            if (isLive || cursor == null) return;
            isLive = true;
            failures = 0;
            await PostAsync(() => world.Report(Status.Live, null));
        }

        async Task PostAsync(Action work)
        {
            await room.WaitAsync(disposed);
            world.Post(() =>
            {
                room.Release();
                work();
            });
        }
    }
}
