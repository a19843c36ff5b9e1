using System;
using System.Collections.Generic;
using System.Linq;

namespace Detent
{
    /// <summary><paramref name="first"/> marks a delivery that is not a change: do not animate it.</summary>
    public delegate void ChangeHandler<T>(WorldObject changed, T previous, bool first);

    /// <summary>
    /// A copy of a world's objects, kept in step by stream messages and answers. It does no I/O,
    /// and belongs to one thread. A handler that throws does not leave a message half applied:
    /// the exceptions come out together, as an <see cref="AggregateException"/>, once it is whole.
    /// </summary>
    public sealed class Mirror
    {
        const string TimeRequestId = "time";
        internal const string TimeRequestText = "{\"op\":\"time\",\"requestId\":\"" + TimeRequestId + "\"}";

        readonly Dictionary<string, WorldObject> objects = new Dictionary<string, WorldObject>();
        readonly List<Exception> failures = new List<Exception>();
        long snapshotMark;
        double? timeAskedMs;

        internal readonly Families Families;
        internal double FedAt; // The local time of the last message.

        public Mirror() { Families = new Families(objects); }

        /// <summary>An object is new, redefined, or in a snapshot.</summary>
        public event Action<WorldObject> Defined;
        public event ChangeHandler<int> ValueChanged;
        /// <summary>Also when only the phase's start or end moves.</summary>
        public event ChangeHandler<Phase> PhaseChanged;
        /// <summary>It has a new place, course or carrier; or an ancestor has one, or has been defined.</summary>
        public event Action<WorldObject> Moved;
        public event Action<WorldObject> Removed;
        public event Action SnapshotTaken;
        /// <summary>Every event, after it is applied.</summary>
        public event Action<Json> EventReceived;

        public IReadOnlyDictionary<string, WorldObject> Objects => objects;
        public Clock Clock { get; } = new Clock();

        /// <summary>Where to resume. Null until a snapshot is whole.</summary>
        public string Cursor { get; private set; }

        /// <summary>Read it before sending a request, and pass it to <see cref="ApplyAnswer"/>.</summary>
        public long Mark { get; private set; }

        /// <summary>Milliseconds left of the object's phase.</summary>
        public double Countdown(WorldObject of) => of.State.Countdown(Clock.Now);

        /// <summary>Where an object is just now, or null if it has no position. It allocates nothing.</summary>
        public Location? Locate(WorldObject it) => Locate(it, Clock.LocalMs);

        public Location? Locate(WorldObject it, double localMs) =>
            it.Entry["position"].Exists ? Families.Locate(it, WorldTimeAt(localMs)) : (Location?)null;

        /// <summary>The text to send on the stream now. Its reply sets the clock.</summary>
        public string TimeRequest(double localMs)
        {
            timeAskedMs = localMs;
            return TimeRequestText;
        }

        /// <summary>Applies one message of the stream. Unknown types are ignored.</summary>
        public void Feed(Json message, double localMs)
        {
            string type = message["type"].Text;
            FedAt = localMs;
            if (type == "hello") Greet(message);
            if (message["now"].Exists) TakeTime(message, localMs);
            if (type == "snapshot") TakePage(message);
            if (type == "reply") Update(message["object"]["id"], message["object"]);
            if (type == "events")
            {
                foreach (Json worldEvent in message["events"].Items) TakeEvent(worldEvent);
            }
            Cursor = CursorAfter(message, Cursor);
            if (type == "snapshot" && message["last"].IsTrue) Raise(SnapshotTaken, call => call());
            ThrowFailures();
        }

        /// <summary>
        /// Applies the state in an answer, unless the stream has overtaken it. Serials start again
        /// when an object or its world is made anew, so one delivered since the mark is left alone.
        /// </summary>
        public void ApplyAnswer(Json answer, long mark)
        {
            Json state = answer["object"];
            if (Find(state["id"])?.DeliveredAt <= mark) Update(state["id"], state);
            ThrowFailures();
        }

        // While the time is unknown, every move counts as ended.
        internal double WorldTimeAt(double localMs) => Clock.At(localMs) ?? double.PositiveInfinity;

        static string CursorAfter(Json message, string cursor)
        {
            string type = message["type"].Text;
            if (type == "hello" && !message["resumed"].IsTrue) return null;
            bool moves = type == "events" || (type == "snapshot" && message["last"].IsTrue);
            return moves ? message["cursor"].Text ?? cursor : cursor;
        }

        void Greet(Json hello)
        {
            Clock.Reset(hello["clock"].Text == "manual");
            timeAskedMs = null;
            snapshotMark = Mark;
        }

        void TakeTime(Json message, double localMs)
        {
            if (message["requestId"].Text == TimeRequestId && timeAskedMs.HasValue)
            {
                Clock.Sample(message["now"].Number, timeAskedMs.Value, localMs);
                timeAskedMs = null;
            }
            else
            {
                Clock.Observe(message["now"].Number, localMs);
            }
        }

        void TakePage(Json page)
        {
            foreach (Json entry in page["objects"].Items) Define(entry, Cause.Snapshot);
            if (!page["last"].IsTrue) return;
            objects.Values.Where(known => known.DeliveredAt <= snapshotMark).ToList().ForEach(known => Remove(known, Cause.Snapshot));
        }

        void TakeEvent(Json worldEvent)
        {
            string type = worldEvent["type"].Text;
            Cause cause = worldEvent["cause"].Text == "view" ? Cause.View : Cause.Change;
            if (type == "state") Update(worldEvent["object"], worldEvent);
            if (type == "spawned") Define(worldEvent["entry"], cause);
            if (type == "removed") Remove(Find(worldEvent["object"]), cause);
            if (type == "moved") Move(Find(worldEvent["object"]), worldEvent);
            Raise(EventReceived, call => call(worldEvent));
        }

        WorldObject Find(Json id)
        {
            WorldObject found;
            return objects.TryGetValue(id.Text ?? "", out found) ? found : null;
        }

        void Define(Json entry, Cause cause)
        {
            WorldObject known = Find(entry["id"]);
            WorldObject defined = known ?? new WorldObject(entry["id"].Text);
            bool first = cause == Cause.Snapshot || known == null;
            objects[defined.Id] = defined;
            defined.Define(entry);
            defined.Cause = cause;
            Families.Place(defined, entry);
            if (first)
            {
                defined.State = new State(entry);
                defined.DeliveredAt = ++Mark;
            }
            Raise(Defined, call => call(defined));
            Families.VisitDescendants(defined, AnnounceMove);
            if (first) Announce(defined, defined.State, true);
            else Update(entry["id"], entry);
        }

        void Move(WorldObject moved, Json worldEvent)
        {
            if (moved == null) return;
            Families.Place(moved, worldEvent);
            AnnounceMove(moved);
            Families.VisitDescendants(moved, AnnounceMove);
        }

        void AnnounceMove(WorldObject moved) => Raise(Moved, call => call(moved));

        void Update(Json id, Json json)
        {
            WorldObject changed = Find(id);
            var state = new State(json);
            if (changed == null || state.Serial <= changed.State.Serial) return;
            State before = changed.State;
            changed.State = state;
            Announce(changed, before, false);
        }

        void Announce(WorldObject changed, State before, bool first)
        {
            State state = changed.State;
            if (first || state.Value != before.Value)
            {
                Raise(ValueChanged, call => call(changed, before.Value, first));
            }
            if (first || state.Phase != before.Phase || state.PhaseStart != before.PhaseStart ||
                state.PhaseEnd != before.PhaseEnd)
            {
                Raise(PhaseChanged, call => call(changed, before.Phase, first));
            }
        }

        void Remove(WorldObject removed, Cause cause)
        {
            if (removed == null || !objects.Remove(removed.Id)) return;
            removed.Cause = cause;
            Families.Leave(removed);
            Raise(Removed, call => call(removed));
        }

        void Raise<THandler>(THandler handlers, Action<THandler> invoke) where THandler : class
        {
            if (handlers == null) return;
            foreach (Delegate handler in ((Delegate)(object)handlers).GetInvocationList())
            {
                try { invoke(handler as THandler); }
                catch (Exception failure) { failures.Add(failure); }
            }
        }

        void ThrowFailures()
        {
            if (failures.Count == 0) return;
            var all = new AggregateException("A mirror's handler threw.", failures);
            failures.Clear();
            throw all;
        }
    }
}
