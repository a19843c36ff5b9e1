using System;
using System.Linq;

namespace Detent
{
    /// <summary>
    /// Books grants and payments in the game's own database, each <c>run</c> once, since a crash
    /// can bring one again. Then it calls <paramref name="stored"/>, on any thread. Until that, nothing
    /// is acknowledged.
    /// </summary>
    public delegate void Credit(Json[] events, Action stored);

    /// <summary>A named, durable reader of a world's grants and payments.</summary>
    public sealed class Consumer
    {
        const int FollowWaitMs = 30000;

        readonly Service service;
        readonly string url;

        internal Consumer(World world, string name)
        {
            service = world.Service;
            url = $"{world.Url}/consumers/{Request.Segment(name)}";
        }

        /// <summary>Call it before the first player can press. It leaves one that exists alone.</summary>
        public void Create(Action<Answer> done = null) => Acknowledge(null, done);

        /// <summary>The query may have <c>waitMs</c> and <c>limit</c>. Reading acknowledges nothing.</summary>
        public void Read(Fields query, Action<Answer> done) => service.Read(url, query, done);

        public void Acknowledge(string cursor, Action<Answer> done = null) =>
            new Request("PUT", url, Json.Write(new Fields { ["cursor"] = cursor })) { IsWrite = true }.Send(service, done);

        /// <summary>Credits and acknowledges until nothing waits, or a call fails.</summary>
        public void Drain(Credit credit, Action<Answer> done = null) => Take(credit, 0, done);

        /// <summary>
        /// Credits each grant as it comes, through any outage. It stops when the world is disposed, or at
        /// a problem that waiting cannot mend, such as the world's deletion.
        /// </summary>
        public void Follow(Credit credit, Action<Problem> stopped = null) =>
            Take(credit, FollowWaitMs, answer =>
            {
                Problem problem = answer.Problem;
                if (problem == null) Follow(credit, stopped);
                else if (!problem.IsRetryable) stopped?.Invoke(problem);
                else service.Scheduler.After(service.Options.Backoff(0, problem.RetryAfter), () => Follow(credit, stopped));
            });

        /// <summary>Without <paramref name="force"/>, it fails while grants wait.</summary>
        public void Delete(bool force = false, Action<Answer> done = null) =>
            new Request("DELETE", url + Request.Query(new Fields { ["force"] = force })) { IsWrite = true, IsRepeatable = false }
                .Send(service, done);

        void Take(Credit credit, int waitMs, Action<Answer> done) =>
            Read(new Fields { ["waitMs"] = waitMs }, read =>
            {
                Json[] events = read.Json["events"].Items.ToArray();
                Action<Answer> goOn = answer =>
                {
                    if (answer.Problem == null) Take(credit, waitMs, done);
                    else done?.Invoke(answer);
                };
                if (events.Length == 0) done?.Invoke(read);
                else credit(events, () => service.Scheduler.Post(() => Acknowledge(read.Json["cursor"].Text, goOn)));
            });
    }
}
