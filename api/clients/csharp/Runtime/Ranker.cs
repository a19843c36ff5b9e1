using System;
using System.Collections.Generic;

namespace Detent
{
    /// <summary>The engine's ray cast. The target itself must not stop the ray.</summary>
    public delegate bool CanSee(Vector eye, Vector position, WorldObject target);

    /// <summary>Where an actor looks from, and in which direction. A zero facing is none.</summary>
    public struct Gaze
    {
        public readonly Vector Eye, Facing;

        public Gaze(Vector eye, Vector facing)
        {
            Eye = eye;
            Facing = facing;
        }
    }

    // What tunes a focus: the game's own fields, or else the world's, or else the defaults.
    sealed class Profile
    {
        // So that a point exactly on the cone's edge is inside, whatever the rounding.
        const double EdgeMargin = 1e-12;

        public readonly double UnitsPerMeter, Radius, CosineMin, MaxCandidates, GatherMs, LosGraceMs, MinHoldMs;
        public readonly double SwitchMargin, DistanceWeight, ViewWeight;
        public readonly bool IsWeighted;

        public Profile(Json settings, Json own)
        {
            Func<string, Json> field = name => own[name].Exists ? own[name] : settings["detection"][name];
            Func<string, double, double> number = (name, usual) => field(name).Exists ? field(name).Number : usual;
            UnitsPerMeter = settings["unitsPerMeter"].Exists ? settings["unitsPerMeter"].Number : 100;
            Radius = number("radius", 5 * UnitsPerMeter);
            CosineMin = Math.Cos(number("coneDegrees", 120) * Math.PI / 360) - EdgeMargin;
            MaxCandidates = number("maxCandidates", 16);
            GatherMs = number("gatherMs", 100);
            LosGraceMs = number("losGraceMs", 150);
            MinHoldMs = number("minHoldMs", 150);
            SwitchMargin = number("switchMargin", 0.01);
            DistanceWeight = number("distanceWeight", 0.05);
            ViewWeight = number("viewWeight", 1);
            IsWeighted = field("ranking").Text == "weighted";
        }
    }

    // Chooses a focus among places, step for step as the service does. The vectors hold it to that.
    sealed class Ranker
    {
        const int TracesPerFrame = 2;

        readonly List<Place> contenders = new List<Place>();
        readonly Action<Subject> consider, follow;
        Profile profile;
        Gaze pose;
        long gathers;
        int traces;
        double gatheredAt, focusedAt;
        double lostSightAt = double.PositiveInfinity;
        double sweepStart = double.PositiveInfinity; // Since when frames have been ending with traces to do.

        // The nearest place of each object that the last gather kept.
        public readonly List<Place> Candidates = new List<Place>();
        public double Now;

        // `follow` brings a subject that is under way up to Now.
        public Ranker(Action<Subject> follow)
        {
            this.follow = follow;
            consider = Consider;
        }

        public Place Focus { get; private set; }
        public bool IsPending { get; private set; }

        public void Tune(Profile tuning)
        {
            profile = tuning;
            gatheredAt = double.NegativeInfinity;
        }

        // Starts a frame at Now, and gathers unless the last gather is still fresh.
        public void Begin(Gaze from, Grid grid)
        {
            pose = from;
            contenders.Clear();
            if (Now - gatheredAt < profile.GatherMs) return;
            gatheredAt = Now;
            gathers++;
            Candidates.Clear();
            grid.Search(pose.Eye, consider);
            for (int i = 0; i < Candidates.Count; i++) Candidates[i].Subject.KeptIn = gathers;
        }

        public void Locate(Place place)
        {
            Vector toward = place.Position.Minus(pose.Eye);
            place.Distance = toward.Length;
            double lengths = pose.Facing.Length * place.Distance;
            place.Aim = place.Cosine = lengths > 0 ? Math.Max(-1, Math.Min(1, pose.Facing.Dot(toward) / lengths)) : 1;
            if (!profile.IsWeighted) return;
            place.Aim = profile.ViewWeight * place.Cosine - profile.DistanceWeight * place.Distance / profile.UnitsPerMeter +
                        place.Subject.FocusBias;
        }

        // The place is located, in range, and has its priority and whether it is usable.
        public void Enter(Place place)
        {
            int at = contenders.Count;
            while (at > 0 && Outranks(place, contenders[at - 1])) at--;
            contenders.Insert(at, place);
        }

        public void Choose(CanSee canSee)
        {
            traces = 0;
            IsPending = false;
            Place chosen = Pick(canSee);
            if (chosen != Focus)
            {
                Focus = chosen;
                focusedAt = Now;
                lostSightAt = double.PositiveInfinity;
            }
            sweepStart = IsPending ? Math.Min(sweepStart, Now) : double.PositiveInfinity;
        }

        void Consider(Subject subject)
        {
            if (subject.MetIn == gathers || subject.Object.State.Phase == Phase.Disabled) return;
            subject.MetIn = gathers;
            double slack = subject.KeptIn == gathers - 1 ? Subject.MarkerSlack : 1;
            double radius = subject.MarkerRange > 0 ? subject.MarkerRange * slack : profile.Radius;
            if (subject.RestsAt > 0)
            {
                if (!subject.CanComeWithin(radius, pose.Eye)) return;
                follow(subject);
            }
            Place best = null;
            foreach (Place place in subject.Places)
            {
                Locate(place);
                bool shows = place.Distance <= radius && place.Cosine >= profile.CosineMin;
                if (shows && (best == null || place.Distance < best.Distance)) best = place;
            }
            if (best == null) return;
            int at = Candidates.Count;
            while (at > 0 && IsNearer(best, Candidates[at - 1])) at--;
            Candidates.Insert(at, best);
            if (Candidates.Count > profile.MaxCandidates) Candidates.RemoveAt(Candidates.Count - 1);
        }

        // The service compares UTF-8, in which a surrogate pair comes after all else.
        static int CompareIds(string a, string b)
        {
            int i = 0;
            while (i < a.Length && i < b.Length && a[i] == b[i]) i++;
            if (i == a.Length || i == b.Length) return a.Length - b.Length;
            return char.IsSurrogate(a[i]) == char.IsSurrogate(b[i]) ? a[i] - b[i] : char.IsSurrogate(a[i]) ? 1 : -1;
        }

        static bool IsNearer(Place a, Place b)
        {
            if (a.Distance != b.Distance) return a.Distance < b.Distance;
            return a.Subject == b.Subject ? a.Index < b.Index : CompareIds(a.Subject.Object.Id, b.Subject.Object.Id) < 0;
        }

        // The keys on which a rival takes the focus without waiting. Negative if `a` is ahead.
        int ByStanding(Place a, Place b)
        {
            if (a.IsUsable != b.IsUsable) return a.IsUsable ? -1 : 1;
            return profile.IsWeighted ? 0 : b.Priority.CompareTo(a.Priority);
        }

        bool Outranks(Place a, Place b)
        {
            int standing = ByStanding(a, b);
            return standing != 0 ? standing < 0 : a.Aim != b.Aim ? a.Aim > b.Aim : IsNearer(a, b);
        }

        Place Pick(CanSee canSee)
        {
            Place current = null, rival = null;
            for (int i = 0; i < contenders.Count; i++) current = contenders[i] == Focus ? Focus : current;
            bool isClear = current != null && Look(current, canSee) == true;
            lostSightAt = current != null && !isClear ? Math.Min(lostSightAt, Now) : double.PositiveInfinity;
            for (int i = 0; i < contenders.Count && rival == null && !IsPending; i++)
            {
                if (contenders[i] == current && isClear) break;
                bool? seen = contenders[i] == current ? false : Look(contenders[i], canSee);
                if (seen == true) rival = contenders[i];
                IsPending = seen == null;
            }
            if (current == null || Now - lostSightAt >= profile.LosGraceMs) return rival;
            bool takesOver = rival != null && (ByStanding(rival, current) < 0 || (isClear && HasEarnedFocus(rival, current)));
            return takesOver ? rival : current;
        }

        // Null if the traces have run out. While some are pending, what was found blocked stays so,
        // or a slow game would trace the same two for ever.
        bool? Look(Place place, CanSee canSee)
        {
            if (canSee == null || !place.Subject.NeedsSight) return true;
            bool isSwept = place != Focus && !place.IsClear && place.TracedAt >= sweepStart;
            if (Now - place.TracedAt >= profile.GatherMs && !isSwept)
            {
                if (traces == TracesPerFrame) return null;
                traces++;
                place.IsClear = canSee(pose.Eye, place.Position, place.Subject.Object);
                place.TracedAt = Now;
            }
            return place.IsClear;
        }

        // With no facing every aim is equal, and the lead is then in metres.
        bool HasEarnedFocus(Place rival, Place current)
        {
            double lead = profile.IsWeighted || pose.Facing.Length > 0
                ? rival.Aim - current.Aim
                : (current.Distance - rival.Distance) / profile.UnitsPerMeter;
            return lead >= profile.SwitchMargin && Now - focusedAt >= profile.MinHoldMs;
        }
    }
}
