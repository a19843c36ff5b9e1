// Runs the steps of the client vectors, one to a line of input, and prints what the C# mirror does.
using System;
using System.Text;
using Detent;

static class Driver
{
    static readonly Mirror Mirror = new Mirror();
    static long mark;

    static string Word(Enum value) => value.ToString().ToLowerInvariant();
    static string Delivery(bool first) => first ? "first" : "change";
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
        Mirror.EventReceived += worldEvent => Print($"event {worldEvent["type"].Text}");
        for (string line; (line = Console.ReadLine()) != null; Print("--")) Run(Json.Parse(line));
    }

    static void Run(Json step)
    {
        double at = step["at"].Number;
        switch (step["do"].Text)
        {
            case "feed": Mirror.Feed(Json.Parse(step["text"].Text), at); break;
            case "answer": Mirror.ApplyAnswer(Json.Parse(step["text"].Text), mark); break;
            case "mark": mark = Mirror.Mark; break;
            case "ask": Print(Mirror.TimeRequest(at)); break;
            case "cursor": Print($"cursor {Mirror.Cursor ?? "none"}"); break;
            case "now": Print($"now {Mirror.Clock.At(at)?.ToString() ?? "none"}"); break;
            case "countdown": Print($"countdown {new State(step["message"]).Countdown(Mirror.Clock.At(at))}"); break;
            case "decode": PrintWords((int)step["value"].Integer, (int)step["positions"].Integer); break;
        }
    }

    static void PrintWords(int value, int positions) =>
        Print($"door {(Door.IsOpen(value) ? "open" : "closed")} " +
              $"{(Door.IsLocked(value) ? "locked" : "unlocked")}, " +
              $"lever {Lever.Position(value, positions)}, " +
              $"pickup {(Pickup.IsTaken(value) ? "taken" : "there")} {Pickup.Count(value)}");
}
