using System;
using System.Collections;
using System.Globalization;
using System.Linq;

namespace Detent
{
    // One HTTP request, sent again while its failure may pass.
    sealed class Request
    {
        readonly HttpCall call;
        // The steady clock may stand still while the machine sleeps, and the wall clock may be set back.
        readonly double startedMs = Clock.LocalMs;
        readonly DateTime started = DateTime.UtcNow;
        int failures;
        bool isInDoubt;

        public bool IsWrite, IsOnce;
        public bool IsRepeatable = true; // A second copy has no second effect.
        public TimeSpan Wait; // How long the service may hold it, beyond the timeout.
        public Func<Answer, Answer> Unwrap = answer => answer;

        public Request(string method, string url, string body = null)
        {
            call = new HttpCall { Method = method, Url = url, Body = body };
        }

        // URLs drop the segments "." and "..", escaped or not, and an empty one names another route.
        public static string Segment(string id)
        {
            if (string.IsNullOrEmpty(id) || id == "." || id == "..") throw new ArgumentException($"A URL cannot name \"{id}\".");
            return Uri.EscapeDataString(id);
        }

        // "?name=value&…", with lists and vectors joined by commas, or nothing if no field is given.
        public static string Query(Fields fields)
        {
            string[] pairs = new Fields(fields).Where(it => it.Value != null).Select(it => $"{it.Key}={Escape(it.Value)}").ToArray();
            return pairs.Length == 0 ? "" : "?" + string.Join("&", pairs);
        }

        public void Send(Service service, Action<Answer> done)
        {
            if (service.Scheduler.IsStopped) throw new ObjectDisposedException("Detent");
            call.Token = service.Token;
            call.Timeout = service.Options.Timeout + Wait;
            service.Transport.Send(call, reply =>
            {
                Answer answer = Unwrap(Read(reply));
                service.Scheduler.Post(() => Settle(service, answer, done));
            });
        }

        static string Escape(object value)
        {
            if (value is Vector) return Escape(((Vector)value).ToArray());
            if (value is string) return Uri.EscapeDataString((string)value);
            if (value is IEnumerable) return string.Join(",", ((IEnumerable)value).Cast<object>().Select(Escape));
            return Uri.EscapeDataString(Json.Write(value));
        }

        Answer Read(HttpReply reply)
        {
            if (reply.Status == 0) return new Answer(new Problem(0, "no_answer", $"No answer from {call.Url}: {reply.Body}"));
            var json = default(Json);
            try { json = Json.Parse(reply.Body ?? ""); }
            catch (FormatException) { /* A proxy's page; its status still says whether to retry. */ }
            if (reply.Status / 100 == 2 && json.Exists) return new Answer(json, null, null) { ETag = reply.ETag };
            var problem = new Problem(reply.Status, json);
            int seconds;
            if (int.TryParse(reply.RetryAfter, NumberStyles.None, CultureInfo.InvariantCulture, out seconds))
            {
                problem.RetryAfter = TimeSpan.FromSeconds(seconds);
            }
            return new Answer(json, problem, null);
        }

        bool IsLateAfter(TimeSpan wait, Options options) =>
            TimeSpan.FromMilliseconds(Clock.LocalMs - startedMs) + wait >= options.RetryFor ||
            DateTime.UtcNow - started + wait >= options.RetryFor;

        void Settle(Service service, Answer answer, Action<Answer> done)
        {
            Options options = service.Options;
            Problem problem = answer.Problem;
            if (problem == null)
            {
                done?.Invoke(answer);
                return;
            }
            isInDoubt |= IsWrite && problem.LeavesDoubt;
            Action giveUp = () => done?.Invoke(isInDoubt ? new Answer(answer.Json, problem.InDoubt(), answer.RequestId) : answer);
            TimeSpan wait = options.Backoff(failures++, problem.RetryAfter);
            if (IsOnce || !problem.IsRetryable || (isInDoubt && !IsRepeatable) || IsLateAfter(wait, options))
            {
                giveUp();
                return;
            }
            service.Scheduler.After(wait, () =>
            {
                // A wait can last far longer than was asked, in a suspended game. The receipt may
                // be gone by then, and the write would happen twice.
                if (IsLateAfter(TimeSpan.Zero, options)) giveUp();
                else Send(service, done);
            });
        }
    }
}
