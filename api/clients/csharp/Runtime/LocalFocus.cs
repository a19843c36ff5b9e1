using System;
using System.Collections.Generic;
using System.Linq;

namespace Detent
{
    /// <summary>
    /// One actor's focus, worked out over a mirror in every frame. It does no I/O of its own, and
    /// belongs to the mirror's thread. <see cref="World.LocalFocus"/> makes one that asks by itself.
    /// </summary>
    public sealed class LocalFocus : IDisposable
    {
        // The gap keeps a busy object from spending the player's rate.
        const double QuestionGapMs = 100, AfterFailureMs = 1000;

        readonly Mirror mirror;
        readonly string actor;
        readonly Json ownProfile;
        readonly Ranker ranker;
        readonly Stack<Subject> arrived = new Stack<Subject>(); // This frame has found them at the end of their moves.
        readonly Dictionary<string, Subject> subjects = new Dictionary<string, Subject>();
        readonly List<WorldObject> visible = new List<WorldObject>();
        readonly Queue<Subject> lackingDetail = new Queue<Subject>();
        readonly HashSet<Subject> stillLacking = new HashSet<Subject>();
        Grid grid; // Null until the world's settings are known.
        Place doubted; // A place in range that only a new surface could bring forward.
        Action<Json, double> awaiting; // Takes the answer to the question that is out.
        int page = 1;
        long era; // Counts the events that can outdate every surface.
        bool needsSettings = true, isAskingSettings;
        double quietUntil = double.NegativeInfinity;

        internal Action<Fields> Send;

        /// <param name="mirror">The objects.</param>
        /// <param name="actor">Whose focus it is.</param>
        /// <param name="profile">Fields that replace those of the world's <c>detection</c>.</param>
        public LocalFocus(Mirror mirror, string actor, Fields profile = null)
        {
            if (string.IsNullOrEmpty(actor)) throw new ArgumentException("A focus needs an actor.");
            this.mirror = mirror;
            this.actor = actor;
            ranker = new Ranker(Follow);
            ownProfile = Json.Parse(Json.Write(new Fields(profile)));
            foreach (WorldObject known in mirror.Objects.Values) Define(known);
            mirror.Defined += Define;
            mirror.Moved += Move;
            mirror.Removed += Remove;
            mirror.SnapshotTaken += DoubtSettings; // It may stand for a missed `world` event.
            mirror.EventReceived += TakeEvent;
        }

        /// <summary>The focus, or null.</summary>
        public WorldObject Object => ranker.Focus?.Subject.Object;
        public string Point => ranker.Focus?.Point;

        /// <summary>Worth a marker, nearest first. Each frame writes over it.</summary>
        public IReadOnlyList<WorldObject> Visible => visible;

        /// <summary>The focus's. It exists once the service has answered.</summary>
        public Json Surface { get; private set; }

        /// <summary>Some lines of sight are left for the next frame.</summary>
        public bool IsPending => ranker.IsPending;

        /// <summary>
        /// Call it in every frame. It returns <see cref="Object"/>, and finds nothing until the
        /// world's settings have come. <paramref name="canSee"/> is called at most twice; without
        /// it, nothing is in the way.
        /// </summary>
        public WorldObject Focus(Gaze pose, CanSee canSee = null) => Focus(pose, canSee, Clock.LocalMs);

        public WorldObject Focus(Gaze pose, CanSee canSee, double localMs)
        {
            ranker.Now = localMs;
            if (grid != null) Look(pose, canSee);
            Fields question = Send == null ? null : Question(localMs);
            if (question != null) Send(question);
            return Object;
        }

        /// <summary>Chooses a page of the surface, from 1. A new focus starts at the first.</summary>
        public void TurnTo(int wanted)
        {
            page = Math.Max(wanted, 1);
            era++;
        }

        /// <summary>The operation to send now, or null. There is no other until <see cref="Answer"/> is called.</summary>
        public Fields Question(double localMs)
        {
            Fields question = awaiting != null || localMs < quietUntil ? null : NextQuestion();
            if (question != null) quietUntil = localMs + QuestionGapMs;
            return question;
        }

        /// <summary>Takes the service's answer, or <c>default(Json)</c> if the call failed.</summary>
        public void Answer(Json answer, double localMs)
        {
            Action<Json, double> take = awaiting;
            awaiting = null;
            if (answer["settings"].Exists || answer["surface"].Exists || answer["object"].Exists)
            {
                take?.Invoke(answer, localMs);
                return;
            }
            needsSettings |= isAskingSettings;
            quietUntil = localMs + AfterFailureMs;
        }

        /// <summary>Stops following the mirror.</summary>
        public void Dispose()
        {
            mirror.Defined -= Define;
            mirror.Moved -= Move;
            mirror.Removed -= Remove;
            mirror.SnapshotTaken -= DoubtSettings;
            mirror.EventReceived -= TakeEvent;
        }

        void Look(Gaze pose, CanSee canSee)
        {
            Place before = ranker.Focus;
            ranker.Begin(pose, grid);
            doubted = null;
            visible.Clear();
            for (int i = 0; i < ranker.Candidates.Count; i++)
            {
                Subject subject = ranker.Candidates[i].Subject;
                if (subject.IsGone || subject.IsCarried || subject.Object.State.Phase == Phase.Disabled) continue;
                if (subject.RestsAt > 0) Follow(subject);
                visible.Add(subject.Object);
                foreach (Place place in subject.Places) Judge(place);
            }
            ranker.Choose(canSee);
            while (arrived.Count > 0) Replot(arrived.Pop(), ranker.Now);
            if (ranker.Focus == before) return;
            Surface = default(Json);
            page = 1;
        }

        void Follow(Subject subject)
        {
            double now = mirror.WorldTimeAt(ranker.Now);
            subject.Follow(mirror.Families, now);
            if (now >= subject.RestsAt) arrived.Push(subject);
        }

        void Move(WorldObject moved) => Replot(subjects[moved.Id], mirror.FedAt);

        void Replot(Subject subject, double localMs)
        {
            grid?.Remove(subject);
            subject.Plot(mirror.Families, mirror.WorldTimeAt(localMs));
            grid?.Add(subject);
        }

        static bool SeemsUsable(WorldObject it) =>
            it.State.Phase == Phase.Idle && !(it.Kind == Kind.Door && Door.IsLocked(it.State.Value)) &&
            !(it.Kind == Kind.Pickup && Pickup.IsTaken(it.State.Value));

        // What a surface said stands until the next one comes, so that the prompt does not flicker.
        // Only a rival whose state has changed is taken at face value again.
        void Judge(Place place)
        {
            WorldObject it = place.Subject.Object;
            ranker.Locate(place);
            if (place.Subject.IsTouch || !(place.Distance <= place.Subject.Range)) return;
            if (place.Heard?.HasCommand == true && place.Heard.Serial != it.State.Serial && place != ranker.Focus)
            {
                place.Heard = null;
            }
            Hearsay heard = place.Heard;
            bool hasCommand = heard?.HasCommand ?? place.ListedPriority.HasValue;
            place.IsUsable = heard?.IsUsable ?? SeemsUsable(it);
            place.Priority = heard?.Priority ?? place.ListedPriority ?? 0;
            if (hasCommand) ranker.Enter(place);
            if ((heard?.IsUsable ?? hasCommand) || !IsOutdated(place)) return;
            // The one that has waited longest goes first, so that each gets its turn.
            if (doubted == null || (doubted.Heard != null && (heard == null || heard.ExpiresAt < doubted.Heard.ExpiresAt)))
            {
                doubted = place;
            }
        }

        bool IsOutdated(Place place) =>
            place.Heard == null || place.Heard.Serial != place.Subject.Object.State.Serial ||
            place.Heard.Era != era || place.Heard.ExpiresAt <= ranker.Now;

        Fields NextQuestion()
        {
            Place focus = ranker.Focus;
            isAskingSettings = needsSettings;
            if (needsSettings)
            {
                needsSettings = false;
                awaiting = TakeSettings;
                return new Fields { ["op"] = "get_world" };
            }
            if (focus != null && !focus.Subject.IsGone && (!Surface.Exists || IsOutdated(focus))) return AskForSurface(focus, page);
            while (lackingDetail.Count > 0)
            {
                Subject subject = lackingDetail.Dequeue();
                if (stillLacking.Contains(subject)) return AskForDetail(subject);
            }
            return doubted != null && !doubted.Subject.IsGone && IsOutdated(doubted) ? AskForSurface(doubted, 1) : null;
        }

        void TakeSettings(Json world, double localMs)
        {
            var profile = new Profile(world["settings"], ownProfile);
            ranker.Tune(profile);
            if (grid?.Radius == profile.Radius) return;
            grid = new Grid(profile.Radius);
            foreach (Subject subject in subjects.Values) grid.Add(subject);
        }

        Fields AskForDetail(Subject subject)
        {
            long description = subject.Descriptions;
            lackingDetail.Enqueue(subject); // At the back, so that one which always fails holds up no other.
            awaiting = (answer, localMs) =>
            {
                if (subject.Descriptions == description && !subject.IsGone) Describe(subject, answer["object"]);
            };
            return new Fields { ["op"] = "get", ["object"] = subject.Object.Id };
        }

        Fields AskForSurface(Place place, int askedPage)
        {
            Subject subject = place.Subject;
            long description = subject.Descriptions;
            var heard = new Hearsay { Serial = subject.Object.State.Serial, Era = era };
            awaiting = (answer, localMs) =>
            {
                if (subject.Descriptions != description) return;
                Json surface = answer["surface"];
                heard.ExpiresAt = surface["validMs"].Exists ? localMs + surface["validMs"].Number : double.PositiveInfinity;
                ReadStanding(place, surface, heard);
                place.Heard = heard;
                if (place == ranker.Focus && askedPage == page) Surface = surface;
            };
            return new Fields
            {
                ["op"] = "surface", ["object"] = subject.Object.Id, ["actor"] = actor, ["point"] = place.Point, ["page"] = askedPage,
            };
        }

        // A point's surface also has the object's general commands, which do not rank there. What the
        // actor is in the middle of using counts as usable, so that the focus stays on it.
        static void ReadStanding(Place place, Json surface, Hearsay heard)
        {
            Json best = surface["commands"].Items.FirstOrDefault(it => place.Point == null || it["point"].Text == place.Point);
            if (surface["page"].Integer > 1 || (!best.Exists && surface["more"].IsTrue))
            {
                heard.HasCommand = place.Heard?.HasCommand ?? place.ListedPriority.HasValue;
                heard.IsUsable = heard.HasCommand && place.IsUsable;
                heard.Priority = place.Priority;
                return;
            }
            bool isInUse = best["reason"].Text == "actor_busy" && surface["run"]["object"].Text == place.Subject.Object.Id;
            heard.HasCommand = best.Exists;
            heard.IsUsable = best["usable"].IsTrue || isInUse;
            heard.Priority = best["priority"].Integer;
        }

        void Define(WorldObject defined)
        {
            Subject subject;
            if (!subjects.TryGetValue(defined.Id, out subject)) subjects[defined.Id] = subject = new Subject { Object = defined };
            Describe(subject, defined.Entry);
        }

        void Describe(Subject subject, Json entry)
        {
            grid?.Remove(subject);
            subject.Describe(entry);
            Replot(subject, mirror.FedAt);
            if (!entry["detail"].IsTrue) stillLacking.Remove(subject);
            else if (stillLacking.Add(subject)) lackingDetail.Enqueue(subject);
        }

        void Remove(WorldObject removed)
        {
            Subject subject;
            if (!subjects.TryGetValue(removed.Id, out subject)) return;
            subject.IsGone = true;
            grid?.Remove(subject);
            subjects.Remove(removed.Id);
            stillLacking.Remove(subject);
        }

        void DoubtSettings() => needsSettings = true;

        void TakeEvent(Json worldEvent)
        {
            bool isWorld = worldEvent["type"].Text == "world";
            needsSettings |= isWorld;
            if (isWorld || worldEvent["actor"].Text == actor) era++;
        }
    }
}
