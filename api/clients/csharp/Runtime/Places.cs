using System;
using System.Collections.Generic;
using System.Linq;

namespace Detent
{
    // What the last surface said of a place, and what that was true of.
    sealed class Hearsay
    {
        public bool HasCommand, IsUsable;
        public long Priority, Serial, Era;
        public double ExpiresAt;
    }

    // An object's own position, or one of its points.
    sealed class Place
    {
        public Subject Subject;
        public int Index; // Among the points, or -1 for the object itself.
        public string Point;
        public long? ListedPriority; // Null if the entry tells of no command here.
        public long Cell;
        public int Slot = -1; // Its index in the cell.
        public Hearsay Heard;

        // How it stands in this frame. The aim is the cosine, or the weighted score.
        public double Distance, Cosine, Aim;
        public long Priority;
        public bool IsUsable;

        // The last trace.
        public double TracedAt = double.NegativeInfinity;
        public bool IsClear;

        public Vector Offset; // In its object's frame,
        public Vector Position; // and in the world, as of the subject's last Follow.

        public void Describe(Json json, Frame frame, long? usualPriority)
        {
            Position = new Vector(json["position"]);
            Offset = frame.Into(Position);
            Point = Index < 0 ? null : json["id"].Text;
            ListedPriority = json["priority"].Exists ? json["priority"].Integer : usualPriority;
            Heard = null;
        }
    }

    // An object, as the focus knows it.
    sealed class Subject
    {
        // A marker that is visible stays so until it is this many times its range away.
        public const double MarkerSlack = 1.1;

        public WorldObject Object;
        public Place[] Places = { };
        public double Range, MarkerRange, FocusBias;
        public bool NeedsSight, IsGone, IsTouch;
        public bool IsCarried; // Only the engine knows where its carrier is.
        public double RestsAt; // When its moves end; 0 if they had when it was put in the grid.
        public double Travel; // How far its places can get from anywhere on their way.
        public long Descriptions; // Tells an answer about an earlier definition.
        public long MetIn, KeptIn = -1; // The last gathers that met it and that kept it.

        // A place that stays keeps its identity, so that a redefinition does not move the focus.
        public void Describe(Json entry)
        {
            Json[] points = entry["points"].Items.ToArray();
            Place[] earlier = Places;
            int first = entry["position"].Exists ? -1 : 0;
            Range = entry["range"].Number;
            MarkerRange = entry["markerRange"].Number;
            FocusBias = entry["focusBias"].Number;
            NeedsSight = !entry["lineOfSight"].Exists || entry["lineOfSight"].IsTrue;
            IsTouch = entry["touch"].IsTrue;
            Descriptions++;
            Places = new Place[points.Length - first];
            for (int index = first; index < points.Length; index++)
            {
                Place place = Array.Find(earlier, old => old.Index == index) ?? new Place { Subject = this, Index = index };
                place.Describe(index < 0 ? entry : points[index], new Frame(entry),
                               points.Length > 0 || entry["detail"].IsTrue ? (long?)null : 0);
                Places[index - first] = place;
            }
        }

        // Puts its places where they are at a world time. What has never moved keeps its digits, so
        // that ties fall as they do in the service.
        public Location Follow(Families families, double now)
        {
            Location location = families.Locate(Object, now);
            if (Object.Placing.IsPlain) return location;
            foreach (Place place in Places) place.Position = location.Frame.OutOf(place.Offset);
            return location;
        }

        // The same, and works out the rest of its course.
        public void Plot(Families families, double now)
        {
            Location location = Follow(families, now);
            double arm = 0;
            foreach (Place place in Places) arm = Math.Max(arm, place.Offset.Length);
            IsCarried = location.Carrier != null;
            RestsAt = location.RestsAt > now ? location.RestsAt : 0;
            Travel = RestsAt > 0 ? families.TravelOf(Object, arm, now) : 0;
        }

        public bool CanComeWithin(double radius, Vector eye)
        {
            foreach (Place place in Places)
            {
                if (place.Position.Minus(eye).Length <= radius + Travel) return true;
            }
            return false;
        }
    }

    // A place lies in a cell that is at least twice as wide as the distance from which it shows. So
    // a search looks at eight cells of each size in use, and a far marker widens no other's search.
    // One that is under way counts as showing from further, by as far as it can get, so nothing ticks.
    sealed class Grid
    {
        readonly Dictionary<long, List<Place>> cells = new Dictionary<long, List<Place>>();
        readonly List<double> sizes = new List<double>();

        public Grid(double radius) { Radius = radius; }

        public double Radius { get; }

        public void Add(Subject subject)
        {
            if (subject.IsCarried || subject.Object.Kind == Kind.Zone) return;
            double reach = (subject.MarkerRange > 0 ? subject.MarkerRange * Subject.MarkerSlack : Radius) + subject.Travel;
            double size = Math.Pow(2, Math.Floor(Math.Log(reach, 2)) + 2);
            if (!sizes.Contains(size)) sizes.Add(size);
            foreach (Place place in subject.Places)
            {
                List<Place> cell;
                place.Cell = CellOf(sizes.IndexOf(size), place.Position, 0, 0);
                if (!cells.TryGetValue(place.Cell, out cell)) cells[place.Cell] = cell = new List<Place>(1);
                place.Slot = cell.Count;
                cell.Add(place);
            }
        }

        public void Remove(Subject subject)
        {
            foreach (Place place in subject.Places)
            {
                List<Place> cell;
                if (place.Slot < 0 || !cells.TryGetValue(place.Cell, out cell)) continue;
                Place last = cell[place.Slot] = cell[cell.Count - 1];
                last.Slot = place.Slot;
                place.Slot = -1;
                cell.RemoveAt(cell.Count - 1);
                if (cell.Count == 0) cells.Remove(place.Cell);
            }
        }

        // Visits each object that could show from the eye, some that could not, and some twice.
        public void Search(Vector eye, Action<Subject> visit)
        {
            for (int i = 0; i < 8 * sizes.Count; i++)
            {
                List<Place> cell;
                if (!cells.TryGetValue(CellOf(i / 8, eye, -0.5, i % 8), out cell)) continue;
                for (int j = 0; j < cell.Count; j++) visit(cell[j].Subject);
            }
        }

        // Cells may share a number, which only costs a look at some far places.
        long CellOf(int level, Vector at, double shift, int corner)
        {
            double size = sizes[level];
            long x = (long)Math.Floor(at.X / size + shift) + (corner & 1);
            long y = (long)Math.Floor(at.Y / size + shift) + ((corner >> 1) & 1);
            long z = (long)Math.Floor(at.Z / size + shift) + (corner >> 2);
            return unchecked(((level * 40503L + x) * 73856093 + y) * 19349663 + z);
        }
    }
}
