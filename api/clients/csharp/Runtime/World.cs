using System;
using System.Collections.Generic;
using System.Linq;

namespace Detent
{
    /// <summary>
    /// <c>Live</c> once the snapshot is whole or the stream has resumed. <c>Closed</c> once the world
    /// is disposed, or deleted at the service.
    /// </summary>
    public enum Status { Unsubscribed, Connecting, Live, Reconnecting, Closed }

    /// <summary>
    /// One world of a Detent service. Use it from one thread, and call <see cref="Pump"/> there
    /// every frame: all callbacks run inside that call. A write gets a request id and keeps it
    /// through every retry, so it happens once.
    /// </summary>
    public sealed partial class World : IDisposable
    {
        const double JoiningBudgetMs = 4;

        static readonly string[] Reads = { "get", "list", "get_actor", "get_run", "time" };
        static readonly string[] TagFields = { "tags", "addTags", "removeTags", "counts", "addCounts" };

        internal readonly string Url;
        Subscription subscription;

        /// <param name="serviceUrl">Such as <c>http://127.0.0.1:7770</c>.</param>
        /// <param name="id">The world's.</param>
        /// <param name="options">Null for the defaults.</param>
        public World(string serviceUrl, string id, Options options = null)
        {
            string path = "/worlds/" + Request.Segment(id);
            Service = new Service(serviceUrl, options);
            Url = Service.Url + path;
        }

        /// <summary>The problem says why the status is <c>Reconnecting</c> or <c>Closed</c>.</summary>
        public event Action<Status, Problem> StatusChanged;

        public Options Options => Service.Options;

        /// <summary>For levels and the like. It is pumped and disposed of with this world.</summary>
        public Service Service { get; }
        public Mirror Mirror { get; } = new Mirror();
        public Status Status { get; private set; }

        /// <summary>Keeps the mirror in step from now on, reconnecting and resuming by itself.</summary>
        /// <param name="objects">These objects,</param>
        /// <param name="tags">and those with one of these tags. With neither, all.</param>
        /// <param name="types">Event types; null for all.</param>
        /// <param name="view">Of those, the ones <c>within</c> a distance of <c>around</c> or of an <c>actor</c>.</param>
        public void Subscribe(IEnumerable<string> objects = null, IEnumerable<string> tags = null,
                              IEnumerable<string> types = null, Fields view = null)
        {
            if (Status != Status.Unsubscribed) throw new InvalidOperationException("A world subscribes once.");
            var selection = new Fields(view);
            if (objects != null) selection["objects"] = objects.ToArray();
            if (tags != null) selection["tags"] = tags.ToArray();
            subscription = new Subscription(this, selection, types?.ToArray());
            subscription.Connect();
            Status = Status.Connecting;
        }

        /// <summary>
        /// Replaces the subscription's <c>objects</c>, <c>tags</c>, <c>within</c>, <c>around</c> and
        /// <c>actor</c>. The mirror gets the difference before <paramref name="done"/> runs. It waits out
        /// an outage, and of several calls that wait, the last one counts.
        /// </summary>
        public void SetFilter(Fields selection, Action<Answer> done = null)
        {
            if (subscription == null || Status == Status.Closed) throw new InvalidOperationException("There is no subscription.");
            Json.Write(new Fields(selection)); // What cannot be sent fails here, and not in a later Pump.
            subscription.SetFilter(new Fields(selection), done);
        }

        /// <summary>
        /// Runs the callbacks that are waiting. If one throws, the rest wait for the next call. So do
        /// the pages of a snapshot after a few milliseconds, so that joining does not freeze the game.
        /// </summary>
        public void Pump()
        {
            bool isJoining = Status == Status.Connecting || Status == Status.Reconnecting;
            Service.Scheduler.Run(isJoining ? JoiningBudgetMs : double.PositiveInfinity);
        }

        /// <summary>Returns the request id, by which a cancel can name this press.</summary>
        public string Press(string objectId, Fields fields = null, Action<Answer> done = null) =>
            Call("press", new Fields(fields) { ["object"] = objectId }, done);

        public string Cancel(string objectId, Fields fields = null, Action<Answer> done = null) =>
            Call("cancel", new Fields(fields) { ["object"] = objectId }, done);

        public string Commit(string objectId, Fields fields = null, Action<Answer> done = null) =>
            Call("commit", new Fields(fields) { ["object"] = objectId }, done);

        public string Set(string objectId, Fields fields, Action<Answer> done = null) =>
            Call("set", new Fields(fields) { ["object"] = objectId }, done);

        /// <summary>The fields are <c>position</c>, <c>rotation</c>, <c>durationMs</c>, and <c>parent</c>, <c>detach</c> or <c>carrier</c>.</summary>
        public string Move(string objectId, Fields fields, Action<Answer> done = null) =>
            Call("move", new Fields(fields) { ["object"] = objectId }, done);

        public string Fire(string objectId, Fields fields = null, Action<Answer> done = null) =>
            Call("fire", new Fields(fields) { ["object"] = objectId }, done);

        /// <summary>The fields are the object's, with any <c>once</c> or <c>paidBy</c> beside them.</summary>
        public string Spawn(string objectId, Fields fields, Action<Answer> done = null) =>
            Call("spawn", new Fields(fields) { ["object"] = objectId }, done);

        public string PutBlocker(string blockerId, Fields fields, Action<Answer> done = null) =>
            Call("put_blocker", new Fields(fields) { ["blocker"] = blockerId }, done);

        public string RemoveBlocker(string blockerId, Action<Answer> done = null) =>
            Call("remove_blocker", new Fields { ["blocker"] = blockerId }, done);

        /// <summary>Reads the world's settings and blockers. Do so again after a <c>world</c> event.</summary>
        public void Describe(Action<Answer> done) => Service.Read(Url, null, done);

        public void GetMesh(string meshId, Action<Answer> done) =>
            Service.Read($"{Url}/meshes/{Request.Segment(meshId)}", null, done, Service.DocumentWait);

        /// <summary>One page of objects. The query may have a view, and the last page's <c>next</c> as <c>after</c>.</summary>
        public void List(Fields query, Action<Answer> done) => Service.Read(Url + "/objects", query, done);

        /// <summary>A long poll. After an answer with <c>reset</c>, as when a view has changed, list again.</summary>
        public void Events(Fields query, Action<Answer> done) => Service.Read(Url + "/events", query, done);

        /// <summary>An actor's focus over the mirror, which asks this world for its settings and for surfaces.</summary>
        /// <param name="actor">Whose focus it is.</param>
        /// <param name="profile">Fields that replace those of the world's <c>detection</c>.</param>
        public LocalFocus LocalFocus(string actor, Fields profile = null)
        {
            var focus = new LocalFocus(Mirror, actor, profile);
            Action<Answer> done = answer => focus.Answer(answer.Json, Clock.LocalMs);
            focus.Send = question =>
            {
                string op = (string)question["op"];
                if (Status == Status.Closed) return;
                if (op == "get_world") Describe(done);
                else Call(op, question, done);
            };
            return focus;
        }

        /// <summary>For a player who has logged out: cancels its run and forgets its pose. It keeps its tags.</summary>
        public string Disconnect(string actor, Action<Answer> done = null) =>
            Call("disconnect", new Fields { ["actor"] = actor }, done);

        /// <summary>
        /// Gets a guest's token, and keeps it renewed in <c>Options.Token</c> until the world is
        /// disposed. If that holds a guest's token that has not expired, this goes on as the same
        /// actor. The answer has it in <c>Json["actor"]</c>.
        /// </summary>
        public void JoinAsGuest(Action<Answer> done = null) =>
            MintToken(null, answer =>
            {
                if (answer.Problem == null) KeepGuestToken(answer);
                done?.Invoke(answer);
            });

        /// <summary>
        /// Runs any operation that a batch takes. The mirror sees the answer before
        /// <paramref name="done"/> does. Returns the request id; null for a read or a pose.
        /// </summary>
        public string Call(string op, Fields fields, Action<Answer> done = null)
        {
            var operation = new Fields(fields) { ["op"] = op };
            // A pose or a prompt is out of date before a retry could carry it.
            bool isFleeting = op == "focus" || op == "surface" || (op == "actor" && !TagFields.Any(operation.ContainsKey));
            object given;
            operation.TryGetValue("requestId", out given);
            bool isWrite = !isFleeting && !Reads.Contains(op);
            string requestId = given?.ToString();
            if (string.IsNullOrEmpty(requestId)) requestId = isWrite ? Guid.NewGuid().ToString("N") : null;
            operation["requestId"] = requestId;
            // As a batch of one, ids stay out of the URL, which each runtime normalises its own way.
            string body = Json.Write(new Fields { ["ops"] = new[] { operation } });
            long mark = Mirror.Mark;
            var request = new Request("POST", Url + "/batch", body) { IsWrite = isWrite, IsOnce = isFleeting };
            request.Unwrap = batch => Answer.OfResult(batch.Json["results"].Items.FirstOrDefault(), requestId, batch.Problem);
            request.Send(Service, answer =>
            {
                try
                {
                    // Once its world is deleted, an answer can only be about another.
                    if (Status != Status.Closed) Mirror.ApplyAnswer(answer.Json, mark);
                }
                finally
                {
                    if (!Service.Scheduler.IsStopped) done?.Invoke(answer);
                }
            });
            return requestId;
        }

        /// <summary>Closes the stream and drops the calls in flight. No callback follows.</summary>
        public void Dispose()
        {
            Status = Status.Closed;
            subscription?.HangUp();
            Service.Dispose();
        }

        internal void Report(Status status, Problem cause)
        {
            Status = status;
            StatusChanged?.Invoke(status, cause);
        }

        // If every renewal fails, the token ends, and the calls and the stream then say so.
        void KeepGuestToken(Answer answer)
        {
            Options.Token = answer.Json["token"].Text ?? Options.Token;
            Service.Scheduler.After(Options.GuestRenewal, () => MintToken(null, KeepGuestToken));
        }
    }
}
