using System;
using System.Collections.Generic;
using System.Linq;

namespace Detent
{
    /// <summary>What came of a call: the game's answer, which may be a refusal, or a problem.</summary>
    public sealed class Answer
    {
        internal Answer(Json json, Problem problem, string requestId)
        {
            Json = json;
            Problem = problem;
            RequestId = requestId;
        }

        internal Answer(Problem problem) : this(default(Json), problem, null) { }

        public Json Json { get; }

        /// <summary>A world's, from describing or applying it, for <c>ifMatch</c>.</summary>
        public string ETag { get; internal set; }

        /// <summary>Null unless the call failed. A refusal is not a failure.</summary>
        public Problem Problem { get; }

        /// <summary>The id under which a write can be repeated, within the service's retry window.</summary>
        public string RequestId { get; }

        /// <summary><c>committed</c>, <c>started</c>, <c>refused</c> and so on; null after a problem.</summary>
        public string Outcome => Json["outcome"].Text;
        public string Reason => Json["reason"].Text;

        /// <summary>The reason, for a player to read.</summary>
        public string Text => Json["text"].Text;
        public string Item => Json["item"].Text;

        /// <summary>The whole grant, from <c>item</c> or from <c>loot</c>.</summary>
        public IEnumerable<Amount> Items => Amount.ListOf(Json["items"]);

        /// <summary>The tags that were paid.</summary>
        public IEnumerable<Amount> Cost => Amount.ListOf(Json["cost"]);

        /// <summary>Never used twice: grant once for each.</summary>
        public string RunId => Json["run"]["id"].Text;

        // From one of a batch's results, or a reply on the socket.
        internal static Answer OfResult(Json result, string requestId, Problem otherwise = null)
        {
            Json error = result["error"];
            return new Answer(result, error.Exists ? new Problem((int)error["status"].Integer, error) : otherwise, requestId);
        }
    }

    /// <summary>A number of an item or of a tag.</summary>
    public struct Amount
    {
        public readonly string Name;
        public readonly long Count;

        Amount(Json json)
        {
            Name = json["item"].Text ?? json["tag"].Text;
            Count = json["count"].Integer;
        }

        /// <summary>Reads the <c>items</c>, <c>cost</c> or <c>counts</c> of an answer, an event or a surface.</summary>
        public static IEnumerable<Amount> ListOf(Json list) => list.Items.Select(item => new Amount(item));
    }

    /// <summary>Why a call or a connection failed.</summary>
    public sealed class Problem
    {
        static readonly int[] PassingStatuses = { 0, 408, 429, 502, 503, 504 };
        // These pass only if the service says how long to wait.
        static readonly string[] LastingCodes = { "limit_reached", "world_deleted" };

        internal TimeSpan RetryAfter;

        internal Problem(int status, string code, string detail)
        {
            Status = status;
            Code = code;
            Detail = detail;
        }

        internal Problem(int status, Json json)
            : this(status, json["code"].Text ?? "bad_answer",
                   json["detail"].Text ?? $"The answer (HTTP {status}) is not Detent's.")
        {
            RetryAfter = TimeSpan.FromMilliseconds(json["retryAfterMs"].Number);
        }

        /// <summary>The HTTP status, or 0 if no answer came.</summary>
        public int Status { get; }
        public string Code { get; }
        public string Detail { get; }

        /// <summary>The write may have happened, whatever the status: some attempt had no clear answer.</summary>
        public bool IsOutcomeUnknown { get; private set; }

        /// <summary>Whether the same request may succeed later.</summary>
        public bool IsRetryable =>
            RetryAfter > TimeSpan.Zero ||
            (Array.IndexOf(PassingStatuses, Status) >= 0 && Array.IndexOf(LastingCodes, Code) < 0);

        internal bool LeavesDoubt => Status < 400 || Status >= 500;

        internal Problem InDoubt() =>
            new Problem(Status, Code, "The outcome is unknown. " + Detail) { IsOutcomeUnknown = true, RetryAfter = RetryAfter };

        public override string ToString() => $"{Code}: {Detail}";
    }
}
