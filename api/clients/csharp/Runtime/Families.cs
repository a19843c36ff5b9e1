using System;
using System.Collections.Generic;

namespace Detent
{
    /// <summary>Where an object is at one moment.</summary>
    public struct Location
    {
        internal Frame Frame;

        public Vector Position => Frame.Position;
        public Rotation Rotation => Frame.Rotation;

        /// <summary>The world time from which neither it nor an ancestor is under way.</summary>
        public long RestsAt { get; internal set; }

        /// <summary>
        /// Who carries it, or what it hangs on; or null. Draw it on that character: the position is
        /// only where it was picked up.
        /// </summary>
        public string Carrier { get; internal set; }
    }

    // An object's last move, in the world's frame or in its parent's.
    sealed class Course
    {
        public readonly Frame From, To;
        public readonly long Start, End;

        public Course(Json frames, Json times)
        {
            To = new Frame(frames);
            From = frames["from"].Exists ? new Frame(frames["from"]) : To;
            Start = times["moveStart"].Integer;
            End = times["moveEnd"].Integer;
        }

        public Frame At(double now) => now < End ? From.Toward(To, Math.Max((now - Start) / (End - Start), 0)) : To;
    }

    // What an entry or a `moved` event says of where an object is.
    sealed class Placing
    {
        public readonly Course InWorld, InParent;
        public readonly string Parent, Carrier;
        public readonly bool IsPlain; // It has never been turned, moved or hung on another.

        public Placing(Json json)
        {
            InWorld = new Course(json, json);
            InParent = json["local"].Exists ? new Course(json["local"], json) : InWorld;
            Parent = json["parent"].Text;
            Carrier = json["carrier"].Text;
            IsPlain = !json["rotation"].Exists;
        }
    }

    // Who hangs on whom, and so where each is. One whose parent has not come is where it says itself.
    sealed class Families
    {
        // It also ends a ring, which old and new entries can make in the middle of a snapshot.
        const int AncestorsMax = 8;

        readonly Dictionary<string, WorldObject> objects;
        readonly Dictionary<string, HashSet<WorldObject>> children = new Dictionary<string, HashSet<WorldObject>>();

        public Families(Dictionary<string, WorldObject> objects) { this.objects = objects; }

        public void Place(WorldObject placed, Json json)
        {
            Leave(placed);
            placed.Placing = new Placing(json);
            string parent = placed.Placing.Parent;
            if (parent == null) return;
            if (!children.ContainsKey(parent)) children[parent] = new HashSet<WorldObject>();
            children[parent].Add(placed);
        }

        public void Leave(WorldObject child)
        {
            string parent = child.Placing?.Parent;
            if (parent != null && children[parent].Remove(child) && children[parent].Count == 0) children.Remove(parent);
        }

        public void VisitDescendants(WorldObject of, Action<WorldObject> visit, int depth = 0)
        {
            HashSet<WorldObject> own;
            if (depth == AncestorsMax || !children.TryGetValue(of.Id, out own)) return;
            foreach (WorldObject child in own)
            {
                visit(child);
                VisitDescendants(child, visit, depth + 1);
            }
        }

        public Location Locate(WorldObject link, double now)
        {
            var location = new Location();
            for (int depth = 0; link != null; depth++)
            {
                location.Carrier = link.Placing.Carrier;
                Course course = Climb(ref link, depth);
                location.Frame = depth == 0 ? course.At(now) : course.At(now).OutOf(location.Frame);
                location.RestsAt = Math.Max(location.RestsAt, course.End);
            }
            return location;
        }

        // How far apart any two places can be, from now on, of a point within `arm` of the object.
        public double TravelOf(WorldObject link, double arm, double now)
        {
            double travel = 0;
            for (int depth = 0; link != null; depth++)
            {
                Course course = Climb(ref link, depth);
                Frame from = now < course.End ? course.From : course.To, to = course.To;
                double cosine = from.Rotation.Dot(to.Rotation);
                double chord = 2 * arm * Math.Sqrt(Math.Max(1 - cosine * cosine, 0));
                if (now < course.End) travel += from.Position.Minus(to.Position).Length + chord;
                arm += Math.Max(from.Position.Length, to.Position.Length);
            }
            return travel;
        }

        // Steps to the parent, or to null, and returns the course in that one's frame.
        Course Climb(ref WorldObject link, int depth)
        {
            Placing placing = link.Placing;
            link = null;
            bool hasParent = placing.Parent != null && depth < AncestorsMax && objects.TryGetValue(placing.Parent, out link);
            return hasParent ? placing.InParent : placing.InWorld;
        }
    }
}
