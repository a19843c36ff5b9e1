using System;
using System.Collections.Generic;

namespace Detent
{
    // Feeds the mirror from the stream, reconnecting until the world is disposed or deleted.
    sealed class Subscription
    {
        const int WaitingMax = 1024, WorldDeleted = 4004;
        const string FilterRequestId = "filter";

        // One connection. The transport calls it on any thread, so it only parses and posts.
        sealed class Link : ISocketListener
        {
            public Subscription Owner;
            public ISocket Socket;
            public bool IsGreeted, IsLive;
            public double? SilentSinceMs = Clock.LocalMs; // Since it was last given cause to speak.

            public bool HasRoom => Owner.scheduler.Waiting < WaitingMax;

            public void Receive(string text)
            {
                double receivedMs = Clock.LocalMs;
                Json message;
                try { message = Json.Parse(text); }
                catch (FormatException failure)
                {
                    // Going on would skip what the message held; the cursor is still before it.
                    Close(0, failure.Message);
                    return;
                }
                Post(() => Owner.TakeText(message, receivedMs));
                Post(() => Owner.TakeReply(message));
                Post(Owner.GoLive);
            }

            public void Receive(byte[] bytes)
            {
                double receivedMs = Clock.LocalMs;
                Post(() => Owner.TakeBytes(bytes, receivedMs));
            }

            public void Close(int code, string detail) => Post(() => Owner.Lose(code, detail));

            // Each step is posted apart, so that a callback that throws in one does not lose the next.
            void Post(Action work) => Owner.scheduler.Post(() => { if (Owner.link == this) work(); });
        }

        readonly World world;
        readonly Scheduler scheduler;
        readonly BinaryDecoder decoder; // Null for the JSON stream.
        readonly object types;
        Fields selection;
        Link link;
        int failures;

        // A new selection that is on its way and one that waits, each with those who wait for it.
        Fields sent, wanted;
        readonly List<Action<Answer>> sentWaiters = new List<Action<Answer>>(), wantedWaiters = new List<Action<Answer>>();
        bool needsSnapshot; // A socket was lost in the middle of a change, so a resume could leave objects out.

        public Subscription(World world, Fields selection, object types)
        {
            this.world = world;
            this.selection = selection;
            this.types = types;
            scheduler = world.Service.Scheduler;
            decoder = world.Options.Binary ? new BinaryDecoder() : null;
        }

        public void Connect()
        {
            string url = $"ws{world.Url.Substring("http".Length)}/stream{Query(needsSnapshot ? null : world.Mirror.Cursor)}";
            Link opened = link = new Link { Owner = this };
            link.Socket = world.Service.Transport.Open(url, decoder == null ? "detent.v1.json" : "detent.v1.bin", world.Service.Token, link);
            scheduler.After(world.Options.Heartbeat, () => Beat(opened));
        }

        public void SetFilter(Fields next, Action<Answer> done)
        {
            wanted = next;
            if (done != null) wantedWaiters.Add(done);
            SendChange();
        }

        public void HangUp()
        {
            link?.Socket.Dispose();
            link = null;
            if (sent == null) return;
            wanted = wanted ?? sent;
            wantedWaiters.InsertRange(0, sentWaiters);
            sentWaiters.Clear();
            sent = null;
            needsSnapshot = true;
        }

        string Query(string after) => Request.Query(new Fields(selection) { ["types"] = types, ["after"] = after });

        void TakeText(Json message, double receivedMs)
        {
            if (message["type"].Text == "hello") needsSnapshot = false;
            link.IsGreeted = true;
            link.SilentSinceMs = null;
            decoder?.Follow(message);
            world.Mirror.Feed(message, receivedMs);
        }

        void TakeBytes(byte[] bytes, double receivedMs)
        {
            Json message;
            try { message = (decoder ?? new BinaryDecoder()).Decode(bytes); }
            catch (Exception failure) when (failure is FormatException || failure is InvalidOperationException)
            {
                Lose(0, failure.Message);
                return;
            }
            link.SilentSinceMs = null;
            world.Mirror.Feed(message, receivedMs);
        }

        void GoLive()
        {
            if (link.IsLive || world.Mirror.Cursor == null) return;
            link.IsLive = true;
            failures = 0;
            // Not sooner: a reply that waits behind a snapshot would set the clock ahead.
            link.Socket.Send(world.Mirror.TimeRequest(Clock.LocalMs));
            SendChange();
            world.Report(Status.Live, null);
        }

        void SendChange()
        {
            if (sent != null || wanted == null || link == null || !link.IsLive) return;
            sent = wanted;
            wanted = null;
            sentWaiters.AddRange(wantedWaiters);
            wantedWaiters.Clear();
            link.Socket.Send(Json.Write(new Fields(sent) { ["op"] = "filter", ["requestId"] = FilterRequestId }));
        }

        void TakeReply(Json reply)
        {
            if (sent == null || reply["requestId"].Text != FilterRequestId) return;
            Answer answer = Answer.OfResult(reply, null);
            if (answer.Problem?.LeavesDoubt == true)
            {
                Lose(0, answer.Problem.Detail);
                return;
            }
            if (answer.Problem == null) selection = sent;
            sent = null;
            Tell(sentWaiters, answer);
            SendChange();
        }

        void Tell(List<Action<Answer>> waiters, Answer answer)
        {
            waiters.ForEach(done => scheduler.Post(() => done(answer)));
            waiters.Clear();
        }

        // Only an unanswered request reveals a dead link.
        void Beat(Link beating)
        {
            if (link != beating) return;
            double nowMs = Clock.LocalMs;
            if (nowMs - link.SilentSinceMs >= world.Options.Timeout.TotalMilliseconds)
            {
                Lose(0, "The service has gone silent.");
                return;
            }
            if (link.SilentSinceMs == null && link.IsLive) link.Socket.Send(world.Mirror.TimeRequest(nowMs));
            link.SilentSinceMs = link.SilentSinceMs ?? nowMs;
            scheduler.After(world.Options.Heartbeat, () => Beat(beating));
        }

        void Lose(int closeCode, string detail)
        {
            Problem cause = Closing(closeCode, detail);
            bool wasGreeted = link.IsGreeted;
            HangUp();
            if (closeCode == WorldDeleted)
            {
                // A later world with this id is another match.
                Tell(wantedWaiters, new Answer(cause));
                world.Report(Status.Closed, cause);
            }
            else if (wasGreeted)
            {
                Retry(cause);
            }
            else
            {
                // A socket hides the status of a failed handshake, so ask a route that takes the same filter.
                new Request("GET", $"{world.Url}/events{Query(null)}") { IsOnce = true }
                    .Send(world.Service, answer => Retry(answer.Problem ?? cause));
            }
        }

        void Retry(Problem cause)
        {
            scheduler.After(world.Options.Backoff(failures++, cause.RetryAfter), Connect);
            world.Report(Status.Reconnecting, cause);
        }

        static Problem Closing(int code, string detail)
        {
            switch (code)
            {
                case 1012: return new Problem(0, "restarting", "The service is restarting.");
                case 4001: return new Problem(0, "token_expired", "The token expired or was revoked, or its key was removed.");
                case WorldDeleted: return new Problem(0, "world_deleted", "The world was deleted.");
                case 4008: return new Problem(0, "fell_behind", "The subscriber fell too far behind.");
                default: return new Problem(0, "disconnected", detail ?? "The connection was lost.");
            }
        }
    }
}
