using System;
using System.Collections.Generic;

namespace Detent
{
    // Work that waits for the game's next Pump. It stands in for threads and timers.
    sealed class Scheduler
    {
        readonly Queue<Action> posted = new Queue<Action>();
        readonly List<KeyValuePair<double, Action>> timers = new List<KeyValuePair<double, Action>>();

        public bool IsStopped { get; set; }

        public int Waiting
        {
            get { lock (posted) return posted.Count; }
        }

        // The one method that any thread may call.
        public void Post(Action work)
        {
            lock (posted) posted.Enqueue(work);
        }

        public void After(TimeSpan wait, Action work) =>
            timers.Add(new KeyValuePair<double, Action>(Clock.LocalMs + wait.TotalMilliseconds, work));

        // Timers go last, so that after a long frame what came meanwhile is not taken for a silence.
        public void Run(double budgetMs = double.PositiveInfinity)
        {
            double now = Clock.LocalMs;
            for (int i = timers.Count - 1; i >= 0; i--)
            {
                if (timers[i].Key > now) continue;
                Post(timers[i].Value);
                timers.RemoveAt(i);
            }
            for (int left = Waiting; left > 0 && !IsStopped; left--)
            {
                Next()?.Invoke();
                if (Clock.LocalMs - now >= budgetMs) return;
            }
        }

        Action Next()
        {
            lock (posted) return posted.Count > 0 ? posted.Dequeue() : null;
        }
    }
}
