using System;
using System.Linq;

namespace Detent
{
    // The steps of a match's life, for the game's server.
    public sealed partial class World
    {
        static readonly TimeSpan RunsPoll = TimeSpan.FromMilliseconds(250), RunsPatience = TimeSpan.FromMinutes(1);

        /// <summary>
        /// Creates the world, or applies a document to it again. The query may have <c>prune</c>,
        /// <c>dryRun</c>, and as <c>ifMatch</c> or <c>ifNoneMatch</c> an answer's <c>ETag</c> or <c>*</c>.
        /// </summary>
        public void Apply(string document, Fields query = null, Action<Answer> done = null) =>
            new Request("PUT", Url + Request.Query(query), document) { IsWrite = true, Wait = Service.DocumentWait }.Send(Service, done);

        /// <summary>The same from a level. The query may also have a <c>revision</c>, and <c>settings</c> that replace the level's.</summary>
        public void ApplyLevel(string level, Fields query = null, Action<Answer> done = null)
        {
            // Without it, the query would ask for an empty world.
            if (string.IsNullOrEmpty(level)) throw new ArgumentException("A world from a level needs the id of the level.");
            object settings = null;
            query?.TryGetValue("settings", out settings);
            Apply(Json.Write(new Fields { ["settings"] = settings }), new Fields(query) { ["level"] = level, ["settings"] = null }, done);
        }

        /// <summary>The fields are <c>actor</c>, <c>role</c> and <c>ttlMs</c>. The answer has <c>token</c>.</summary>
        public void MintToken(Fields fields, Action<Answer> done) =>
            new Request("POST", Url + "/tokens", Json.Write(new Fields(fields))).Send(Service, done);

        /// <summary>Disconnects the actor, and ends every token that it has been given.</summary>
        public string Revoke(string actor, Action<Answer> done = null) => Call("revoke", new Fields { ["actor"] = actor }, done);

        /// <summary>Refuses every new press. The answer has the number of <c>runs</c> that go on.</summary>
        public string CloseMatch(Action<Answer> done = null) => Call("close", null, done);

        public string OpenMatch(Action<Answer> done = null) => Call("open", null, done);

        public Consumer Consumer(string name) => new Consumer(this, name);

        /// <summary>One page of this world's commits, newest first. For the following one, give <c>next</c> as <c>after</c>.</summary>
        public void Commits(Fields query, Action<Answer> done) => Service.Read(Url + "/commits", query, done);

        /// <summary>
        /// The query may have <c>force</c> and <c>ifMatch</c>. It is sent again after a lost answer only
        /// with an <c>ETag</c> there, since by then the id may be another match's.
        /// </summary>
        public void Delete(Fields query = null, Action<Answer> done = null)
        {
            bool namesLife = new Fields(query).Any(it => it.Key == "ifMatch" && it.Value != null && !"*".Equals(it.Value));
            new Request("DELETE", Url + Request.Query(query)) { IsWrite = true, IsRepeatable = namesLife }.Send(Service, done);
        }

        /// <summary>
        /// Closes the match, waits up to a minute for its runs, drains the consumer, if one is named,
        /// and deletes the world. After a problem nothing is lost, and it can be called again.
        /// </summary>
        public void EndMatch(string consumer, Credit credit, Action<Answer> done = null)
        {
            Consumer reader = consumer == null ? null : Consumer(consumer);
            Func<Action<Answer>, Action<Answer>> unlessFailed = next => answer => (answer.Problem == null ? next : done)?.Invoke(answer);
            Describe(unlessFailed(world =>
            {
                Action<Answer> delete = drained => Delete(new Fields { ["ifMatch"] = world.ETag }, done);
                Action<Answer> drain = closed => reader.Drain(credit, unlessFailed(delete));
                CloseOnceQuiet(Clock.LocalMs + RunsPatience.TotalMilliseconds, unlessFailed(reader == null ? delete : drain));
            }));
        }

        void CloseOnceQuiet(double deadlineMs, Action<Answer> done) =>
            CloseMatch(answer =>
            {
                long runs = answer.Json["runs"].Integer;
                if (runs == 0) done(answer);
                else if (Clock.LocalMs < deadlineMs) Service.Scheduler.After(RunsPoll, () => CloseOnceQuiet(deadlineMs, done));
                else done(new Answer(new Problem(409, "runs_pending", $"The match is closed, and still has runs: {runs}.")));
            });
    }
}
