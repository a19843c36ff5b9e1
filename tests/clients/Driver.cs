// Runs the steps of the client vectors, one to a line of input, and prints what the C# mirror does.
using System;
using System.Linq;
using System.Text;
using Detent;

static class Driver
{
    static readonly Mirror Mirror = new Mirror();
    static readonly BinaryDecoder Decoder = new BinaryDecoder();
    static long mark;
    static bool stampsEvents;
    static LocalFocus finder;

    static string Word(Enum value) => value.ToString().ToLowerInvariant();
    static string Delivery(bool first) => first ? "first" : "change";
    static double CpuMs => System.Diagnostics.Process.GetCurrentProcess().TotalProcessorTime.TotalMilliseconds;
    static void Print(string line) => Console.WriteLine(line);

    static void Main()
    {
        Console.InputEncoding = Console.OutputEncoding = new UTF8Encoding(false);
        Mirror.Defined += it => Print($"defined {it.Id} {Word(it.Kind)}");
        Mirror.ValueChanged += (it, previous, first) =>
            Print($"value {it.Id} {previous} {it.State.Value} {Delivery(first)}");
        Mirror.PhaseChanged += (it, previous, first) =>
            Print($"phase {it.Id} {Word(previous)} {Word(it.State.Phase)} {Delivery(first)}");
        Mirror.Removed += it => Print($"removed {it.Id}");
        Mirror.SnapshotTaken += () => Print("snapshot");
        Mirror.EventReceived += it =>
            Print($"event {it["type"].Text}" + (stampsEvents ? $" {it["seq"].Integer} {it["at"].Integer} {it["object"].Text ?? "-"}" : ""));
        Mirror.EventReceived += PrintDetails;
        for (string line; (line = Console.ReadLine()) != null; Print("--")) Run(Json.Parse(line));
    }

    static void Run(Json step)
    {
        double at = step["at"].Number;
        switch (step["do"].Text)
        {
            case "feed": Mirror.Feed(MessageOf(step), at); break;
            case "track": Track(); break;
            case "where": PrintLocation(Mirror.Locate(Mirror.Objects[step["object"].Text], at)); break;
            case "stamp": stampsEvents = true; break;
            case "objects": Mirror.Objects.Values.ToList().ForEach(PrintObject); break;
            case "begin": finder = new LocalFocus(Mirror, "ada"); break;
            case "look": Look(step, at); break;
            case "question": PrintQuestion(Json.Parse(Json.Write(new Fields(finder.Question(at))))); break;
            case "tell": finder.Answer(step["message"], at); break;
            case "turn": finder.TurnTo((int)step["page"].Integer); break;
            case "walk": Walk((int)step["frames"].Integer); break;
            case "answer": Mirror.ApplyAnswer(Json.Parse(step["text"].Text), mark); break;
            case "mark": mark = Mirror.Mark; break;
            case "ask": Print(Mirror.TimeRequest(at)); break;
            case "cursor": Print($"cursor {Mirror.Cursor ?? "none"}"); break;
            case "now": Print($"now {Mirror.Clock.At(at)?.ToString() ?? "none"}"); break;
            case "countdown": Print($"countdown {new State(step["message"]).Countdown(Mirror.Clock.At(at))}"); break;
            case "decode": PrintWords((int)step["value"].Integer, (int)step["positions"].Integer); break;
        }
    }

    static Json MessageOf(Json step)
    {
        string hex = step["hex"].Text;
        if (hex != null)
        {
            return Decoder.Decode(Enumerable.Range(0, hex.Length / 2).Select(i => Convert.ToByte(hex.Substring(2 * i, 2), 16)).ToArray());
        }
        Json message = Json.Parse(step["text"].Text);
        Decoder.Follow(message);
        return message;
    }

    static void Track()
    {
        Mirror.Moved += it => Print($"moved {it.Id}");
        Mirror.Defined += it => Print($"cause {Word(it.Cause)}");
        Mirror.Removed += it => Print($"cause {Word(it.Cause)}");
    }

    static void PrintLocation(Location? found)
    {
        Location it = found.GetValueOrDefault();
        double[] numbers = { it.Position.X, it.Position.Y, it.Position.Z, it.Rotation.X, it.Rotation.Y, it.Rotation.Z, it.Rotation.W };
        string frame = string.Join(" ", numbers.Select(number => (long)Math.Floor(number * 1000 + 0.5)));
        Print(found == null ? "where nowhere" : $"where {frame} {it.RestsAt} {it.Carrier ?? "-"}");
    }

    static void PrintDetails(Json it)
    {
        foreach (string list in new[] { "items", "cost", "counts" })
        {
            foreach (Amount amount in Amount.ListOf(it[list])) Print($"{list} {amount.Name} {amount.Count}");
        }
        if (it["type"].Text == "blocker") Print($"blocker {it["id"].Text}");
    }

    static void PrintObject(WorldObject it) =>
        Print($"object {it.Id} {it.State.Value} {Word(it.State.Phase)} {it.State.PhaseStart} {it.State.PhaseEnd} {it.State.Serial}");

    static Vector VectorOf(Json list)
    {
        double[] numbers = list.Items.Select(it => it.Number).ToArray();
        return new Vector(numbers.ElementAtOrDefault(0), numbers.ElementAtOrDefault(1), numbers.ElementAtOrDefault(2));
    }

    static void Look(Json step, double at)
    {
        Json pose = step["pose"];
        finder.Focus(new Gaze(VectorOf(pose["eye"].Exists ? pose["eye"] : pose["position"]), VectorOf(pose["facing"])),
                     (eye, position, target) => step["unseen"].Items.All(id => id.Text != target.Id), at);
        string visible = string.Join(",", finder.Visible.Select(it => it.Id).DefaultIfEmpty("-"));
        string point = finder.Point == null ? "" : "/" + finder.Point;
        Print($"focus {finder.Object?.Id ?? "-"}{point} visible {visible}{(finder.IsPending ? " pending" : "")}");
        if (finder.Surface.Exists) Print($"surface {finder.Surface["layout"].Text}");
    }

    static void PrintQuestion(Json it)
    {
        string place = it["page"].Exists ? $"{it["point"].Text ?? "-"} {it["page"].Integer}" : "";
        Print($"ask {it["op"].Text ?? "nothing"} {it["object"].Text} {place}".TrimEnd());
    }

    // Walks in a circle, and prints the processor's microseconds and the bytes allocated for a frame of the second half.
    static void Walk(int frames)
    {
        CanSee canSee = (eye, position, target) => true;
        double started = 0;
        long allocated = 0;
        for (int frame = 0; frame < 2 * frames; frame++)
        {
            if (frame == frames)
            {
                started = CpuMs;
                allocated = GC.GetAllocatedBytesForCurrentThread();
            }
            var facing = new Vector(Math.Cos(frame / 100.0), Math.Sin(frame / 100.0), 0.5);
            finder.Focus(new Gaze(new Vector(1000 * facing.Y, -1000 * facing.X, 0.5), facing), canSee, frame * 16);
        }
        double bytes = GC.GetAllocatedBytesForCurrentThread() - allocated;
        Print(FormattableString.Invariant($"walk {(CpuMs - started) * 1000 / frames} {bytes / frames}"));
    }

    static void PrintWords(int value, int positions) =>
        Print($"door {(Door.IsOpen(value) ? "open" : "closed")} " +
              $"{(Door.IsLocked(value) ? "locked" : "unlocked")}, " +
              $"lever {Lever.Position(value, positions)}, " +
              $"pickup {(Pickup.IsTaken(value) ? "taken" : "there")} {Pickup.Count(value)}");
}
