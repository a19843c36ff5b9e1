using System;

namespace Detent
{
    /// <summary>
    /// One Detent service, for what is about no one world. Use it from one thread, and call
    /// <see cref="Pump"/> there: all callbacks run inside that call. Each world has one of its own.
    /// </summary>
    public sealed class Service : IDisposable
    {
        internal static readonly TimeSpan DocumentWait = TimeSpan.FromMinutes(1);

        internal readonly Scheduler Scheduler = new Scheduler();
        internal readonly ITransport Transport;
        internal readonly string Url;

        /// <param name="url">Such as <c>http://127.0.0.1:7770</c>.</param>
        /// <param name="options">Null for the defaults.</param>
        public Service(string url, Options options = null)
        {
            var address = new Uri(url);
            if (address.Scheme != Uri.UriSchemeHttp && address.Scheme != Uri.UriSchemeHttps)
            {
                throw new ArgumentException($"Not an http or https address: {url}");
            }
            Url = address.AbsoluteUri.TrimEnd('/') + "/v1";
            Options = options ?? new Options();
            Transport = Options.Transport();
        }

        public Options Options { get; }

        internal string Token => string.IsNullOrEmpty(Options.Token) ? null : Options.Token;

        /// <summary>Runs the callbacks that are waiting. If one throws, the rest wait for the next call.</summary>
        public void Pump() => Scheduler.Run();

        /// <summary>Stores a world document as a level's next revision. An equal one keeps its number.</summary>
        public void PutLevel(string level, string document, Action<Answer> done = null) =>
            new Request("PUT", UrlOf(level), document) { IsWrite = true, Wait = DocumentWait }.Send(this, done);

        /// <summary>The query may have a <c>revision</c>.</summary>
        public void GetLevel(string level, Fields query, Action<Answer> done) => Read(UrlOf(level), query, done, DocumentWait);

        /// <summary>Its worlds go on.</summary>
        public void DeleteLevel(string level, Action<Answer> done = null) =>
            new Request("DELETE", UrlOf(level)) { IsWrite = true, IsRepeatable = false }.Send(this, done);

        /// <summary>Brings a level's worlds up to date. The query may have <c>dryRun</c> and <c>revision</c>.</summary>
        public void Rollout(string level, Fields query = null, Action<Answer> done = null) =>
            new Request("POST", $"{UrlOf(level)}/rollout{Request.Query(query)}", "{}") { IsWrite = true, Wait = DocumentWait }
                .Send(this, done);

        /// <summary>One page. For the following one, give the answer's <c>next</c> as <c>after</c>.</summary>
        public void Levels(Fields query, Action<Answer> done) => Read(Url + "/levels", query, done);

        /// <summary>One page. With <c>backlog</c> true, only the worlds that have grants waiting.</summary>
        public void Worlds(Fields query, Action<Answer> done) => Read(Url + "/worlds", query, done);

        /// <summary>One page of the audit trail of all worlds, or of one <c>world</c>, newest first.</summary>
        public void Commits(Fields query, Action<Answer> done) => Read(Url + "/commits", query, done);

        /// <summary>Drops the calls in flight. No callback follows.</summary>
        public void Dispose()
        {
            Scheduler.IsStopped = true;
            Transport.Dispose();
        }

        internal void Read(string url, Fields query, Action<Answer> done, TimeSpan wait = default(TimeSpan))
        {
            object waitMs = null;
            query?.TryGetValue("waitMs", out waitMs);
            wait += TimeSpan.FromMilliseconds(Json.Parse(Json.Write(waitMs)).Number);
            new Request("GET", url + Request.Query(query)) { Wait = wait }.Send(this, done);
        }

        string UrlOf(string level) => $"{Url}/levels/{Request.Segment(level)}";
    }
}
