// What only the C# client promises.
// Arguments: the service, a world with a door, a check's name, the key.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Threading;
using Detent;

static class Checks
{
    static World world;

    static void Main(string[] arguments)
    {
        using (world = new World(arguments[0], arguments[1], new Options { Token = arguments[3] }))
        {
            typeof(Checks).GetMethod(arguments[2], BindingFlags.Static | BindingFlags.Public).Invoke(null, null);
        }
    }

    static void Expect(object got, object wanted)
    {
        if (!Equals(got, wanted)) throw new Exception($"Got {got}, wanted {wanted}.");
    }

    static void ExpectThrow<T>(Action action) where T : Exception
    {
        try { action(); }
        catch (T) { return; }
        throw new Exception($"No {typeof(T)} was thrown.");
    }

    static void PumpUntil(Func<bool> condition) =>
        Expect(SpinWait.SpinUntil(() => { world.Pump(); return condition(); }, 30000), true);

    static Answer Await(Action<Action<Answer>> call)
    {
        Answer answer = null;
        call(got => answer = got);
        PumpUntil(() => answer != null);
        return answer;
    }

    static Answer Await(string op, Fields fields) => Await(done => world.Call(op, fields, done));

    static string Column(Json list, string name) => string.Join(" ", list.Items.Select(it => it[name].Text));

    public static void AViewFollowsItsFilterAndWhatMoves()
    {
        var seen = new List<string>();
        Func<double, Fields> around = x => new Fields { ["within"] = 500, ["around"] = new Vector(x, 0.5, 0) };
        Await("spawn", new Fields { ["object"] = "cart", ["preset"] = "toggle", ["position"] = new Vector(0, 0, 0) });
        string cursor = Await(done => world.List(around(0), done)).Json["cursor"].Text;
        Expect(Await(done => world.Events(new Fields(around(9000)) { ["after"] = cursor }, done)).Json["reset"].IsTrue, true);
        world.Options.Binary = true;
        world.Subscribe(objects: new[] { "cart" }, view: around(0));
        world.Mirror.Defined += it => seen.Add($"+{it.Cause}");
        world.Mirror.Moved += it => seen.Add("moved");
        world.Mirror.Removed += it => seen.Add($"-{it.Cause}");
        PumpUntil(() => world.Status == Status.Live);
        var move = new Fields { ["position"] = new Vector(100, 0, 0), ["rotation"] = Rotation.None, ["durationMs"] = 1000 };
        Await(done => world.Move("cart", move, done));
        Await("advance", new Fields { ["advanceMs"] = 250 });
        Expect(Await(done => world.SetFilter(new Fields { ["within"] = -1 }, done)).Problem.Status, 400);
        Await(done => world.SetFilter(new Fields(around(9000)) { ["objects"] = new[] { "cart" } }, done));
        Await(done => world.SetFilter(new Fields { ["objects"] = new[] { "cart" } }, done));
        Expect(string.Join(" ", seen), "+Snapshot moved -View +View");
        Expect(world.Mirror.Locate(world.Mirror.Objects["cart"]).Value.Position.X, 25.0);
    }

    // The test's proxy loses the first reply to a filter, once the mirror has had the difference.
    public static void AFilterThatIsCutOffLeavesNoGap()
    {
        world.Subscribe(objects: new[] { "door" });
        PumpUntil(() => world.Status == Status.Live);
        world.SetFilter(new Fields { ["objects"] = new[] { "gem" } });
        Await(done => world.SetFilter(new Fields { ["objects"] = new[] { "door" } }, done));
        Expect(world.Mirror.Objects.Keys.Single(), "door");
    }

    public static void AMatchIsMadeFromALevelPlayedEndedAndLookedInto()
    {
        const string map = "{\"objects\":[{\"id\":\"gem\",\"preset\":\"pickup\",\"item\":\"ruby\"}]}";
        Service service = world.Service;
        var bag = new List<string>();
        Await(done => world.Delete(null, done));
        Await(done => service.PutLevel("a/map", "{}", done));
        var fresh = new Fields { ["ifNoneMatch"] = "*", ["settings"] = new Fields { ["auditMs"] = 3600000 } };
        string etag = Await(done => world.ApplyLevel("a/map", fresh, done)).ETag;
        Expect(Await(done => world.Apply(map, new Fields { ["dryRun"] = true, ["ifMatch"] = etag }, done)).Json["changes"]["added"]["count"].Integer, 1L);
        Await(done => world.Consumer("bag").Create(done));
        Await(done => service.PutLevel("a/map", map, done));
        Expect(Await(done => service.GetLevel("a/map", null, done)).Json["revision"].Integer, 2L);
        Expect(Await(done => service.Rollout("a/map", null, done)).Json["updated"].Integer, 1L);
        Expect(Await(done => world.Apply(map, new Fields { ["ifMatch"] = etag }, done)).Problem.Code, "precondition_failed");
        Await(done => service.DeleteLevel("a/map", done));
        Expect(Column(Await(done => service.Levels(null, done)).Json["levels"], "id"), "");

        string key = world.Options.Token;
        string token = Await(done => world.MintToken(new Fields { ["actor"] = "ada" }, done)).Json["token"].Text;
        Func<string, Answer> pressWith = credentials =>
        {
            world.Options.Token = credentials;
            Answer answer = Await("press", new Fields { ["object"] = "gem", ["actor"] = "ada" });
            world.Options.Token = key;
            return answer;
        };
        Await(done => world.CloseMatch(done));
        Expect(pressWith(token).Reason, "not_available");
        Await(done => world.OpenMatch(done));
        Expect(pressWith(token).Item, "ruby");
        Await(done => world.Revoke("ada", done));
        Expect(pressWith(token).Problem.Status, 401);
        Expect(Await(done => service.Worlds(new Fields { ["backlog"] = true }, done)).Json["worlds"].Items.Count(), 1);
        Expect(Column(Await(done => world.Commits(null, done)).Json["commits"], "actor"), "ada");

        Expect(Await(done => world.EndMatch(null, null, done)).Problem.Code, "backlog_pending");
        Credit credit = (events, stored) =>
        {
            bag.AddRange(events.Select(it => it["item"].Text));
            ThreadPool.QueueUserWorkItem(state => stored());
        };
        Expect(Await(done => world.EndMatch("bag", credit, done)).Problem, null);
        Expect(bag.Single(), "ruby");
        Expect(Await(world.Describe).Problem.Code, "unknown_world");
        Expect(Column(Await(done => service.Commits(new Fields { ["item"] = "ruby" }, done)).Json["commits"], "actor"), "ada");
    }

    public static void ALargeSnapshotIsSpreadOverFrames()
    {
        var doors = Enumerable.Range(0, 500).Select(i => new Fields { ["id"] = $"d{i}", ["preset"] = "door" });
        Await(done => world.Apply(Json.Write(new Fields { ["objects"] = doors }), null, done));
        int before = 0, most = 0;
        world.Mirror.Defined += it => Thread.Sleep(1); // A game makes a model for each.
        world.Subscribe();
        PumpUntil(() =>
        {
            most = Math.Max(most, world.Mirror.Objects.Count - before);
            before = world.Mirror.Objects.Count;
            return world.Status == Status.Live;
        });
        Expect(before, 502);
        Expect(most < 200, true); // No page has that many.
    }

    public static void AConsumerFollowsUntilItIsDeleted()
    {
        Consumer consumer = world.Consumer("bag");
        Problem end = null;
        Await(done => consumer.Create(done));
        consumer.Follow((events, stored) => consumer.Delete(true, deleted => consumer.Follow(null, problem => end = problem)));
        Await("press", new Fields { ["object"] = "gem", ["actor"] = "ada" });
        PumpUntil(() => end != null);
        Expect(end.Code, "unknown_consumer");
    }

    public static void CallbacksRunOnlyInsidePump()
    {
        var threads = new List<int>();
        Action note = () => threads.Add(Thread.CurrentThread.ManagedThreadId);
        world.StatusChanged += (status, cause) => note();
        world.Mirror.ValueChanged += (door, previous, first) => note();
        world.Subscribe(objects: new[] { "door" });
        PumpUntil(() => world.Status == Status.Live);
        world.Press("door", new Fields { ["actor"] = "ada" }, answer => note());
        PumpUntil(() => threads.Count == 4);
        Expect(threads.Distinct().Single(), Thread.CurrentThread.ManagedThreadId);
    }

    public static void APromptFollowsTheActorsCoinsOverTheBinaryStream()
    {
        var price = new[] { new Fields { ["tag"] = "coin", ["count"] = 3 } };
        var pose = new Gaze(new Vector(0, 0, 0), new Vector(1, 0, 0));
        world.Options.Binary = true;
        world.Subscribe();
        LocalFocus finder = world.LocalFocus("ada");
        Func<bool, bool> shows = usable =>
            finder.Focus(pose) != null && finder.Surface["commands"].Items.Any(it => it["usable"].IsTrue == usable);
        world.Spawn("shop", new Fields { ["preset"] = "counter", ["position"] = new[] { 100, 0, 0 }, ["cost"] = price, ["item"] = "tea" });
        PumpUntil(() => shows(false));
        Expect(finder.Object.Kind, Kind.Counter);
        Expect(world.Call("actor", new Fields { ["actor"] = "ada", ["addCounts"] = price }) != null, true);
        PumpUntil(() => shows(true));
        Answer bought = Await("press", new Fields { ["object"] = "shop", ["actor"] = "ada" });
        Expect($"{bought.Items.Single().Name} for {bought.Cost.Single().Count}", "tea for 3");
        PumpUntil(() => shows(false));
    }

    public static void BlockersAndFireHaveCalls()
    {
        var outcomes = new List<string>();
        Action<Answer> note = answer => outcomes.Add(answer.Outcome ?? answer.Problem.Code);
        world.PutBlocker("wall", new Fields { ["center"] = new[] { 0, 0, 0 }, ["size"] = new[] { 1, 1, 1 } }, note);
        PumpUntil(() => outcomes.Count == 1);
        world.RemoveBlocker("wall", note);
        PumpUntil(() => outcomes.Count == 2);
        world.Fire("door", null, note);
        PumpUntil(() => outcomes.Count == 3);
        world.GetMesh("none", note);
        PumpUntil(() => outcomes.Count == 4);
        Expect(string.Join(" ", outcomes), "changed changed unchanged unknown_mesh");
    }

    public static void AThrowingHandlerLosesNoChange()
    {
        int heard = 0;
        world.Mirror.ValueChanged += (changed, previous, first) => { throw new InvalidOperationException(); };
        world.Mirror.ValueChanged += (changed, previous, first) => heard++;
        world.Subscribe();
        ExpectThrow<AggregateException>(() => PumpUntil(() => false));
        PumpUntil(() => world.Status == Status.Live);
        Expect(heard, 2);
        Expect(world.Mirror.Objects.Count, 2);
    }

    // The test's proxy stalls the stream when the press passes.
    public static void ASilentLinkIsNoticedAndResumed()
    {
        var statuses = new List<Status>();
        bool heardCommit = false;
        world.Options.Heartbeat = TimeSpan.FromMilliseconds(200);
        world.StatusChanged += (status, cause) => statuses.Add(status);
        world.Mirror.EventReceived += it => heardCommit |= it["type"].Text == "committed";
        world.Subscribe();
        PumpUntil(() => world.Status == Status.Live);
        world.Options.Timeout = TimeSpan.FromSeconds(1);
        world.Press("door", new Fields { ["actor"] = "ada" });
        PumpUntil(() => heardCommit);
        Expect(statuses.Contains(Status.Reconnecting), true);
    }

    // The test's proxy loses the first answer.
    public static void AnEmptyRequestIdIsReplaced()
    {
        Answer answer = Await("press", new Fields { ["object"] = "door", ["actor"] = "ada", ["requestId"] = "" });
        Expect(answer.Json["repeat"].IsTrue, true);
    }

    // The test's proxy loses the first answer, and suspends this program while it waits to retry.
    public static void ASuspendedGameDoesNotPressAgainLate()
    {
        Await("time", null);
        world.Options.FirstBackoff = world.Options.LongestBackoff = TimeSpan.FromSeconds(1.5);
        world.Options.RetryFor = TimeSpan.FromSeconds(2);
        Answer answer = Await("press", new Fields { ["object"] = "door", ["actor"] = "ada" });
        Expect(answer.Problem?.IsOutcomeUnknown, true);
    }

    public static void DisconnectingForgetsThePoseAndKeepsTheTags()
    {
        var pose = new Fields { ["position"] = new[] { 1, 2, 3 } };
        Await("actor", new Fields { ["actor"] = "ada", ["tags"] = new[] { "staff" }, ["pose"] = pose });
        bool isDone = false;
        world.Disconnect("ada", answer => isDone = true);
        PumpUntil(() => isDone);
        Json actor = Await("get_actor", new Fields { ["actor"] = "ada" }).Json["actor"];
        Expect($"{actor["tags"]} {actor["pose"]}", "[\"staff\"] null");
    }

    public static void AGuestRenewsItsTokenAndStaysTheSameActor()
    {
        string actor = null;
        world.Options.Token = null;
        world.Options.GuestRenewal = TimeSpan.FromMilliseconds(200);
        world.JoinAsGuest(answer => actor = answer.Json["actor"].Text);
        PumpUntil(() => actor != null);
        string first = world.Options.Token;
        PumpUntil(() => world.Options.Token != first);
        Expect(Await("get_actor", null).Json["actor"]["id"].Text, actor);
    }

    public static void ACommaDecimalCultureDoesNotReachTheWire()
    {
        CultureInfo.DefaultThreadCurrentCulture = CultureInfo.CurrentCulture = new CultureInfo("de-DE");
        var pose = new Fields { ["position"] = new[] { 1.5f, -0.25f, 1e-7f } };
        Expect(Await("actor", new Fields { ["actor"] = "ada", ["pose"] = pose }).Problem, null);
        Json position = Await("get_actor", new Fields { ["actor"] = "ada" }).Json["actor"]["pose"]["position"];
        Expect(position["x"].Number, 1.5);
        Expect(position["y"].Number, -0.25);
    }

    public static void AProblemIsAnAnswerAndNotAnException()
    {
        Answer answer = Await("press", new Fields { ["object"] = "nothing", ["actor"] = "ada" });
        Expect(answer.Problem.Code, "unknown_object");
        Expect(answer.Problem.Status, 404);
        Expect(answer.Outcome, null);
    }

    public static void JsonRoundTripsAndRejectsDamage()
    {
        const string text = "{\"a\":[9007199254740993,-0.5,true,null],\"b\":\"\\\"\\\\\\u000a\u00e9\"}";
        Expect(Json.Parse(text).ToString(), text);
        Expect(Json.Parse("\"\\ud83d\\udeaa\\n\"").Text, "\U0001F6AA\n");
        Expect(Json.Parse(text)["x"]["y"].Exists, false);
        for (int length = 0; length < text.Length; length++)
        {
            ExpectThrow<FormatException>(() => Json.Parse(text.Substring(0, length)));
        }
        ExpectThrow<FormatException>(() => Json.Parse("{} x"));
        ExpectThrow<FormatException>(() => Json.Parse(new string('[', 100000)));
        ExpectThrow<ArgumentException>(() => Json.Write(float.NaN));
        ExpectThrow<ArgumentException>(() => Json.Write(new object()));
    }
}
