// Follows a world, and presses each object whose id is typed in, until the input ends.
// DETENT_TOKEN holds the key or a token, if any, and the line "token TEXT" replaces it.
//
//     mono Watch.exe http://127.0.0.1:7770 demo
using System;
using System.Threading;
using System.Threading.Tasks;
using Detent;

static class Watch
{
    const int FrameMs = 16;

    static int Main(string[] arguments)
    {
        if (arguments.Length != 2)
        {
            Console.Error.WriteLine("usage: Watch.exe URL WORLD");
            return 2;
        }
        var options = new Options { Token = Environment.GetEnvironmentVariable("DETENT_TOKEN") };
        using (var world = new World(arguments[0], arguments[1], options))
        {
            world.StatusChanged += (status, cause) => Console.WriteLine($"{status} {cause}".Trim());
            world.Mirror.ValueChanged += PrintValue;
            world.Mirror.Removed += removed => Console.WriteLine($"{removed.Id} is gone");
            world.Subscribe();
            RunFrames(world);
        }
        return 0;
    }

    static void RunFrames(World world)
    {
        Func<string> readLine = Console.ReadLine;
        for (Task<string> typed = Task.Run(readLine); ; Thread.Sleep(FrameMs))
        {
            world.Pump();
            if (!typed.IsCompleted) continue;
            if (typed.Result == null) return;
            if (typed.Result.StartsWith("token ")) world.Options.Token = typed.Result.Substring("token ".Length);
            else world.Press(typed.Result, new Fields { ["actor"] = "ada" }, PrintAnswer);
            typed = Task.Run(readLine);
        }
    }

    static void PrintValue(WorldObject changed, int previous, bool first)
    {
        int value = changed.State.Value;
        Console.WriteLine(first ? $"{changed.Id} is {value}" : $"{changed.Id} goes from {previous} to {value}");
    }

    static void PrintAnswer(Answer answer) =>
        Console.WriteLine(answer.Problem?.ToString() ?? $"{answer.Outcome} {answer.Text ?? answer.Item}".Trim());
}
