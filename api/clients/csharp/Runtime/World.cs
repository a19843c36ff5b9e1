using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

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
    public sealed class World : IDisposable
    {
        static readonly string[] Reads = { "get", "list", "get_actor", "get_run", "time" };
        static readonly string[] TagFields = { "tags", "addTags", "removeTags", "counts", "addCounts" };

        readonly ConcurrentQueue<Action> posted = new ConcurrentQueue<Action>();
        readonly CancellationTokenSource disposal = new CancellationTokenSource();
        internal readonly string Url;
        internal readonly Http Http;

        /// <param name="serviceUrl">Such as <c>http://127.0.0.1:7770</c>.</param>
        /// <param name="id">The world's.</param>
        /// <param name="options">Null for the defaults.</param>
        public World(string serviceUrl, string id, Options options = null)
        {
            var service = new Uri(serviceUrl);
            if (service.Scheme != Uri.UriSchemeHttp && service.Scheme != Uri.UriSchemeHttps)
            {
                throw new ArgumentException($"Not an http or https address: {serviceUrl}");
            }
            if (string.IsNullOrEmpty(id) || id == "." || id == "..")
            {
                throw new ArgumentException($"A URL cannot name the world \"{id}\".");
            }
            Url = $"{service.AbsoluteUri.TrimEnd('/')}/v1/worlds/{Uri.EscapeDataString(id)}";
            Options = options ?? new Options();
            Http = new Http(Options);
        }

        /// <summary>The problem says why the status is <c>Reconnecting</c> or <c>Closed</c>.</summary>
        public event Action<Status, Problem> StatusChanged;

        public Options Options { get; }
        public Mirror Mirror { get; } = new Mirror();
        public Status Status { get; private set; }

        /// <summary>Keeps the mirror in step from now on, reconnecting and resuming by itself.</summary>
        /// <param name="objects">These objects,</param>
        /// <param name="tags">and those with one of these tags. With neither, all.</param>
        /// <param name="types">Event types; null for all.</param>
        public void Subscribe(IEnumerable<string> objects = null, IEnumerable<string> tags = null,
                              IEnumerable<string> types = null)
        {
            if (Status != Status.Unsubscribed) throw new InvalidOperationException("A world subscribes once.");
            Status = Status.Connecting;
            string filter = QueryList("objects", objects) + QueryList("tags", tags) + QueryList("types", types);
            Task.Run(new Func<Task>(new Subscription(this, filter, disposal.Token).RunAsync));
        }

        /// <summary>Runs the callbacks that are waiting. If one throws, the rest wait for the next call.</summary>
        public void Pump()
        {
            Action work;
            for (int left = posted.Count; left > 0 && !disposal.IsCancellationRequested; left--)
            {
                if (posted.TryDequeue(out work)) work();
            }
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
        public void Describe(Action<Answer> done) => Read(Url, done);

        public void GetMesh(string meshId, Action<Answer> done) => Read($"{Url}/meshes/{Uri.EscapeDataString(meshId)}", done);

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
        public void JoinAsGuest(Action<Answer> done = null)
        {
            Task.Run(async () =>
            {
                Answer first = await MintGuestTokenAsync();
                Post(() => done?.Invoke(first));
                // If every renewal fails, the token ends, and the calls and the stream then say so.
                while (first.Problem == null)
                {
                    await Task.Delay(Options.GuestRenewal, disposal.Token);
                    await MintGuestTokenAsync();
                }
            });
        }

        /// <summary>
        /// Runs any operation that a batch takes. The mirror sees the answer before
        /// <paramref name="done"/> does. Returns the request id; null for a read or a pose.
        /// </summary>
        public string Call(string op, Fields fields, Action<Answer> done = null)
        {
            if (disposal.IsCancellationRequested) throw new ObjectDisposedException(nameof(World));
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
            Task.Run(async () =>
            {
                Answer answer = await RetryAsync(() => SendAloneAsync(body, requestId), isWrite,
                                                 isFleeting ? TimeSpan.Zero : Options.RetryFor);
                // Once its world is deleted, an answer can only be about another.
                Post(() => { if (Status != Status.Closed) Mirror.ApplyAnswer(answer.Json, mark); });
                Post(() => done?.Invoke(answer));
            });
            return requestId;
        }

        /// <summary>Closes the stream and drops the calls in flight. No callback follows.</summary>
        public void Dispose()
        {
            Status = Status.Closed;
            disposal.Cancel();
            Http.Dispose();
        }

        internal void Post(Action work) => posted.Enqueue(work);

        internal void Report(Status status, Problem cause)
        {
            Status = status;
            StatusChanged?.Invoke(status, cause);
        }

        static string QueryList(string name, IEnumerable<string> values) =>
            values == null ? "" : $"&{name}={string.Join(",", values.Select(Uri.EscapeDataString))}";

        void Read(string url, Action<Answer> done) =>
            Task.Run(async () =>
            {
                Answer answer = await RetryAsync(() => Http.SendAsync(url, null), false, Options.RetryFor);
                Post(() => done(answer));
            });

        async Task<Answer> MintGuestTokenAsync()
        {
            Answer answer = await RetryAsync(() => Http.SendAsync(Url + "/tokens", "{}"), false, Options.RetryFor);
            if (answer.Problem == null) Options.Token = answer.Json["token"].Text;
            return answer;
        }

        async Task<Answer> SendAloneAsync(string body, string requestId)
        {
            Answer batch = await Http.SendAsync(Url + "/batch", body);
            Json result = batch.Json["results"].Items.FirstOrDefault();
            Json error = result["error"];
            Problem problem = error.Exists ? new Problem((int)error["status"].Integer, error) : batch.Problem;
            return new Answer(result, problem, requestId);
        }

        async Task<Answer> RetryAsync(Func<Task<Answer>> attempt, bool isWrite, TimeSpan retryFor)
        {
            // The steady clock may stand still while the machine sleeps, and the wall clock may be set back.
            Stopwatch steady = Stopwatch.StartNew();
            DateTime started = DateTime.UtcNow;
            Func<TimeSpan, bool> isLateAfter = wait =>
                steady.Elapsed + wait >= retryFor || DateTime.UtcNow - started + wait >= retryFor;
            bool isInDoubt = false;
            Answer answer;
            for (int failures = 0; ; failures++)
            {
                answer = await attempt();
                if (answer.Problem == null) return answer;
                isInDoubt |= isWrite && answer.Problem.LeavesDoubt;
                TimeSpan wait = Options.Backoff(failures, answer.Problem.RetryAfter);
                if (!answer.Problem.IsRetryable || isLateAfter(wait)) break;
                await Task.Delay(wait, disposal.Token);
                // A wait can last far longer than was asked, in a suspended game. The receipt may
                // be gone by then, and the write would happen twice.
                if (isLateAfter(TimeSpan.Zero)) break;
            }
            return isInDoubt ? new Answer(answer.Json, answer.Problem.InDoubt(), answer.RequestId) : answer;
        }
    }
}
