using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Detent
{
    /// <summary><c>Live</c> once the snapshot is whole or the stream has resumed.</summary>
    public enum Status { Unsubscribed, Connecting, Live, Reconnecting, Closed }

    /// <summary>
    /// One world of a Detent service. Use it from one thread, and call <see cref="Pump"/> there
    /// every frame: all callbacks run inside that call. A write gets a request id and keeps it
    /// through every retry, so it happens once.
    /// </summary>
    public sealed class World : IDisposable
    {
        static readonly string[] Reads = { "get", "list", "get_actor", "get_run", "time" };
        static readonly string[] TagFields = { "tags", "addTags", "removeTags" };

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

        /// <summary>The problem is null unless the status is <c>Reconnecting</c>.</summary>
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
            for (int left = posted.Count; left > 0 && Status != Status.Closed; left--)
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

        /// <summary>
        /// Runs any operation that a batch takes. The mirror sees the answer before
        /// <paramref name="done"/> does. Returns the request id; null for a read or a pose.
        /// </summary>
        public string Call(string op, Fields fields, Action<Answer> done = null)
        {
            if (Status == Status.Closed) throw new ObjectDisposedException(nameof(World));
            var operation = new Fields(fields) { ["op"] = op };
            // A pose is out of date before a retry could carry it.
            bool isFleeting = op == "focus" || (op == "actor" && !TagFields.Any(operation.ContainsKey));
            object given;
            operation.TryGetValue("requestId", out given);
            string requestId = given?.ToString() ??
                               (isFleeting || Reads.Contains(op) ? null : Guid.NewGuid().ToString("N"));
            operation["requestId"] = requestId;
            // As a batch of one, ids stay out of the URL, which each runtime normalises its own way.
            string body = Json.Write(new Fields { ["ops"] = new[] { operation } });
            long mark = Mirror.Mark;
            Task.Run(async () =>
            {
                Answer answer = await SendAsync(body, requestId, isFleeting ? TimeSpan.Zero : Options.RetryFor);
                Post(() => Mirror.ApplyAnswer(answer.Json, mark));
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

        async Task<Answer> SendAsync(string body, string requestId, TimeSpan retryFor)
        {
            double deadlineMs = Clock.LocalMs + retryFor.TotalMilliseconds;
            for (int failures = 0; ; failures++)
            {
                Answer batch = await Http.SendAsync(Url + "/batch", body);
                Json result = batch.Json["results"].Items.FirstOrDefault();
                Json error = result["error"];
                Problem problem = error.Exists ? new Problem((int)error["status"].Integer, error) : batch.Problem;
                var answer = new Answer(result, problem, requestId);
                if (problem == null || !problem.IsRetryable) return answer;
                TimeSpan wait = Options.Backoff(failures, problem.RetryAfter);
                if (Clock.LocalMs + wait.TotalMilliseconds >= deadlineMs) return answer;
                await Task.Delay(wait, disposal.Token);
            }
        }
    }
}
