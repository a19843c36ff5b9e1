using System;

namespace Detent
{
    /// <summary><c>Other</c> is a kind that a newer service knows and this library does not.</summary>
    public enum Kind { Instant, Toggle, Door, Lever, Pickup, Other, Counter, Zone }

    /// <summary><c>Other</c> is a phase that a newer service knows and this library does not.</summary>
    public enum Phase { Idle, Busy, Cooldown, Disabled, Other }

    /// <summary>Why an object came or went: a snapshot, the edge of a view or a filter, or a change to the world.</summary>
    public enum Cause { Snapshot, View, Change }

    /// <summary>An object's state word and phase clock. Times are world milliseconds.</summary>
    public struct State
    {
        internal static readonly string[] PhaseNames = { "idle", "busy", "cooldown", "disabled" };

        public readonly int Value;
        public readonly Phase Phase;
        public readonly long PhaseStart;
        /// <summary>0 when the phase has no deadline.</summary>
        public readonly long PhaseEnd;
        public readonly long Serial;

        public State(Json json)
        {
            int phase = Array.IndexOf(PhaseNames, json["phase"].Text);
            Value = (int)json["value"].Integer;
            Phase = phase < 0 ? Phase.Other : (Phase)phase;
            PhaseStart = json["phaseStart"].Integer;
            PhaseEnd = json["phaseEnd"].Integer;
            Serial = json["serial"].Integer;
        }

        /// <summary>Milliseconds left: 0 with no deadline, and all while the time is unknown.</summary>
        public double Countdown(double? now)
        {
            double length = Math.Max(PhaseEnd - PhaseStart, 0);
            return Math.Min(Math.Max(PhaseEnd - now ?? length, 0), length);
        }
    }

    /// <summary>One object in a mirror. It stays the same instance until it is removed.</summary>
    public sealed class WorldObject
    {
        static readonly string[] KindNames = { "instant", "toggle", "door", "lever", "pickup", "other", "counter", "zone" };

        internal long DeliveredAt;
        internal Placing Placing;

        internal WorldObject(string id) { Id = id; }

        public string Id { get; }
        public Kind Kind { get; private set; }
        public State State { get; internal set; }

        /// <summary>Its name, position, tags and the rest. The state and the place in here are not kept current.</summary>
        public Json Entry { get; private set; }

        /// <summary>Why it was last defined, or removed.</summary>
        public Cause Cause { get; internal set; }

        /// <summary>The id of the object that it hangs on, or null.</summary>
        public string Parent => Placing.Parent;

        /// <summary>A lever's; otherwise 0.</summary>
        public int Positions => (int)Entry["positions"].Integer;

        internal void Define(Json entry)
        {
            int kind = Array.IndexOf(KindNames, entry["kind"].Text);
            Kind = kind < 0 ? Kind.Other : (Kind)kind;
            Entry = entry;
        }
    }
}
