using System;
using System.Collections.Generic;
using System.Globalization;

namespace Detent
{
    /// <summary>
    /// Turns the binary messages of <c>detent.v1.bin</c> into the <c>events</c> messages that they
    /// stand for. It keeps its own copy of each state, since changes are relative to the stream,
    /// which an answer may be ahead of.
    /// </summary>
    public sealed class BinaryDecoder
    {
        const int Restamped = 64, ValueGiven = 3, TimeVarint = 3;
        const long IntegerMax = (1L << 53) - 1;

        sealed class Streamed
        {
            public string Id;
            public long Handle;
            public State State;
        }

        struct Change
        {
            public long Flags, Handle, Seq, At, Zigzag, Duration;
        }

        readonly Dictionary<long, Streamed> byHandle = new Dictionary<long, Streamed>();
        readonly Dictionary<string, Streamed> byId = new Dictionary<string, Streamed>();
        string cursorPrefix;
        long baseSeq, baseAt;

        /// <summary>Every text message of the stream must pass here.</summary>
        public void Follow(Json message)
        {
            string type = message["type"].Text;
            if (type == "hello") Greet(message);
            if (type == "snapshot")
            {
                foreach (Json entry in message["objects"].Items) Keep(entry);
            }
            if (type == "events")
            {
                foreach (Json worldEvent in message["events"].Items) Take(worldEvent);
            }
        }

        /// <summary>Returns a message for <see cref="Mirror.Feed"/>.</summary>
        /// <exception cref="FormatException">The bytes are damaged. Nothing has changed.</exception>
        public Json Decode(byte[] bytes)
        {
            if (cursorPrefix == null) throw new InvalidOperationException("No binary stream has said hello.");
            var events = new List<object>();
            foreach (Change change in ReadChanges(bytes))
            {
                baseSeq = change.Seq;
                baseAt = change.At;
                Streamed changed;
                if (byHandle.TryGetValue(change.Handle, out changed)) events.Add(Apply(change, changed));
            }
            string cursor = cursorPrefix + baseSeq.ToString(CultureInfo.InvariantCulture);
            return new Json(new Fields { ["type"] = "events", ["events"] = events, ["cursor"] = cursor, ["now"] = baseAt });
        }

        void Greet(Json hello)
        {
            cursorPrefix = hello["cursorPrefix"].Text;
            baseSeq = hello["seq"].Integer;
            baseAt = hello["at"].Integer;
            if (hello["resumed"].IsTrue) return;
            byHandle.Clear();
            byId.Clear();
        }

        void Keep(Json entry)
        {
            var kept = new Streamed { Id = entry["id"].Text, Handle = entry["handle"].Integer, State = new State(entry) };
            byId[kept.Id] = byHandle[kept.Handle] = kept;
        }

        void Take(Json worldEvent)
        {
            string type = worldEvent["type"].Text;
            Streamed known;
            if (type == "spawned") Keep(worldEvent["entry"]);
            if (!byId.TryGetValue(worldEvent["object"].Text ?? "", out known)) return;
            if (type == "state") known.State = new State(worldEvent);
            if (type == "removed" && byId.Remove(known.Id)) byHandle.Remove(known.Handle);
        }

        static Fields Apply(Change change, Streamed changed)
        {
            State before = changed.State;
            long[] values = { before.Value, before.Value ^ 1, before.Value + 3L, (change.Zigzag >> 1) ^ -(change.Zigzag & 1) };
            bool isRestamped = (change.Flags & Restamped) != 0;
            long end = change.Duration == 0 ? 0 : change.At + change.Duration - 1;
            var state = new Fields
            {
                ["seq"] = change.Seq,
                ["at"] = change.At,
                ["type"] = "state",
                ["object"] = changed.Id,
                ["value"] = (long)unchecked((int)values[change.Flags & 3]),
                ["previous"] = (long)before.Value,
                ["phase"] = State.PhaseNames[(change.Flags >> 2) & 3],
                ["phaseStart"] = isRestamped ? change.At : before.PhaseStart,
                ["phaseEnd"] = isRestamped ? end : before.PhaseEnd,
                ["serial"] = before.Serial + 1,
            };
            changed.State = new State(new Json(state));
            return state;
        }

        List<Change> ReadChanges(byte[] bytes)
        {
            var changes = new List<Change>();
            var next = new Change { Seq = baseSeq, At = baseAt };
            int offset = 0;
            do
            {
                next.Flags = ReadByte(bytes, ref offset);
                next.Handle = ReadVarint(bytes, ref offset);
                next.Seq += ReadVarint(bytes, ref offset);
                long timeForm = (next.Flags >> 4) & 3;
                if (timeForm > 0) next.At += timeForm == TimeVarint ? ReadVarint(bytes, ref offset) : ReadByte(bytes, ref offset);
                if (timeForm == 2) next.At += 256 * ReadByte(bytes, ref offset);
                next.Zigzag = (next.Flags & 3) == ValueGiven ? ReadVarint(bytes, ref offset) : 0;
                next.Duration = (next.Flags & Restamped) != 0 ? ReadVarint(bytes, ref offset) : 0;
                if (Math.Max(next.Seq, next.At) > IntegerMax || next.Zigzag > uint.MaxValue) throw Damage();
                changes.Add(next);
            } while (offset < bytes.Length);
            return changes;
        }

        static long ReadByte(byte[] bytes, ref int offset)
        {
            if (offset == bytes.Length) throw Damage();
            return bytes[offset++];
        }

        static long ReadVarint(byte[] bytes, ref int offset)
        {
            long number = 0;
            for (int shift = 0; shift < 56; shift += 7)
            {
                long next = ReadByte(bytes, ref offset);
                number |= (next & 127) << shift;
                if (next < 128) return number;
            }
            throw Damage();
        }

        static Exception Damage() => new FormatException("The binary message is cut short, or is not Detent's.");
    }
}
