import { Grid, Subject } from './detent-places.js';
import { Ranker } from './detent-ranking.js';

/** @import { Mirror } from './detent-mirror.js' */
/** @import { Place } from './detent-places.js' */
/** @import { CanSee } from './detent-ranking.js' */
/** @import { Entry, Operation, Pose, Profile, Surface } from './detent-types.js' */

/**
 * What a frame draws. The next call of `focus` writes over it.
 * @typedef {object} Sight
 * @property {Entry | undefined} object The focus.
 * @property {string | undefined} point
 * @property {Entry[]} visible Worth a marker, nearest first.
 * @property {Surface | undefined} surface The focus's, once the service has answered.
 * @property {boolean} pending Some lines of sight are left for the next frame.
 */

/**
 * @typedef {object} FocusOptions
 * @property {string} actor
 * @property {Partial<Profile>} [profile] Fields that replace those of the world's `detection`.
 * @property {(question: Operation) => Promise<any>} [send] Asks the service. Without it, use
 *   `question` and `answer`.
 */

/** @type {Omit<Profile, 'radius'>} */
const USUAL_PROFILE = {
    coneDegrees: 120,
    maxCandidates: 16,
    gatherMs: 100,
    losGraceMs: 150,
    minHoldMs: 150,
    switchMargin: 0.01,
    ranking: 'ordered',
    distanceWeight: 0.05,
    viewWeight: 1,
};
const USUAL_RADIUS_METERS = 5;
// So that a busy object cannot spend the player's rate.
const QUESTION_GAP_MS = 100;
const AFTER_FAILURE_MS = 1000;

/** @param {Entry} object */
const seemsUsable = ({ kind, phase, value }) =>
    phase === 'idle' && !(kind === 'door' && value & 2) && !(kind === 'pickup' && value & 1);

/** One actor's focus, worked out over a mirror in every frame. It does no I/O of its own. */
export class LocalFocus {
    #options;
    #mirror;
    #ranker = new Ranker((subject) => this.#follow(subject));
    /**
     * Those that this frame has found at the end of their moves.
     * @type {Subject[]}
     */
    #arrived = [];
    /** @type {Map<string, Subject>} */
    #subjects = new Map();
    /**
     * None until the world's settings are known.
     * @type {Grid | undefined}
     */
    #grid;
    /** @type {Sight} */
    #sight = {
        object: undefined,
        point: undefined,
        visible: [],
        surface: undefined,
        pending: false,
    };
    #page = 1;
    /** Counts the events that can outdate every surface. */
    #era = 0;
    #needsSettings = true;
    /** @type {Set<Subject>} */
    #lackingDetail = new Set();
    /**
     * A place in range that only a new surface could bring forward.
     * @type {Place | undefined}
     */
    #doubted;
    /**
     * Takes the answer to the question that is out.
     * @type {((answer: any, localMs: number) => void) | undefined}
     */
    #awaiting;
    #quietUntil = -Infinity;
    #listeners;

    /**
     * @param {Mirror} mirror
     * @param {FocusOptions} options
     */
    constructor(mirror, options) {
        if (!options?.actor) throw new TypeError('A focus needs an actor, as in { actor: "ada" }.');
        this.#options = { ...options, actor: String(options.actor) };
        this.#mirror = mirror;
        for (const entry of mirror.objects.values()) this.#define(entry);
        this.#listeners = [
            mirror.on('defined', (entry) => this.#define(entry)),
            mirror.on('moved', ({ id }) => this.#replot(this.#subjects.get(id), mirror.fedAt)),
            mirror.on('removed', ({ id }) => this.#remove(id)),
            // It may stand for a missed `world` event.
            mirror.on('snapshot', () => (this.#needsSettings = true)),
            mirror.on('event', ({ type, actor }) => {
                if (type === 'world') this.#needsSettings = true;
                if (type === 'world' || actor === this.#options.actor) this.#era++;
            }),
        ];
    }

    /** Stops following the mirror. */
    close() {
        for (const stop of this.#listeners) stop();
    }

    /**
     * Call it in every frame. It finds nothing until the world's settings have come.
     * @param {Pose} pose
     * @param {CanSee} [canSee] Called at most twice. Without it, nothing is in the way.
     * @returns {Readonly<Sight>}
     */
    focus(pose, canSee, localMs = performance.now()) {
        this.#ranker.now = localMs;
        if (this.#grid) this.#look(pose, canSee, this.#grid);
        const { send } = this.#options;
        const question = send && this.question(localMs);
        if (question) this.#ask(send, question);
        return this.#sight;
    }

    /** @param {number} page Of the focus's surface, from 1. A new focus starts at the first. */
    turnTo(page) {
        this.#page = Math.max(page, 1);
        this.#era++;
    }

    /**
     * The operation to send now, if any. There is no other until `answer` has been called.
     * @returns {Operation | undefined}
     */
    question(localMs = performance.now()) {
        if (this.#awaiting || localMs < this.#quietUntil) return undefined;
        const question = this.#nextQuestion();
        if (question) this.#quietUntil = localMs + QUESTION_GAP_MS;
        return question;
    }

    /** @param {any} answer The service's, parsed; or undefined if the call failed. */
    answer(answer, localMs = performance.now()) {
        const take = this.#awaiting;
        this.#awaiting = undefined;
        if (answer?.settings || answer?.surface || answer?.object) {
            take?.(answer, localMs);
        } else {
            this.#needsSettings ||= take === this.#takeSettings;
            this.#quietUntil = localMs + AFTER_FAILURE_MS;
        }
    }

    /**
     * @param {NonNullable<FocusOptions['send']>} send
     * @param {Operation} question
     */
    #ask(send, question) {
        send(question).then(
            (answer) => this.answer(answer),
            () => this.answer(undefined),
        );
    }

    /**
     * @param {Pose} pose
     * @param {CanSee | undefined} canSee
     * @param {Grid} grid
     */
    #look(pose, canSee, grid) {
        const ranker = this.#ranker;
        const sight = this.#sight;
        const before = ranker.focus;
        ranker.begin(pose, grid);
        this.#doubted = undefined;
        let count = 0;
        for (let i = 0; i < ranker.candidates.count; i++) {
            const { subject } = ranker.candidates.at(i);
            const { entry, places } = subject;
            if (subject.isGone || subject.isCarried || entry.phase === 'disabled') continue;
            if (subject.restsAt) this.#follow(subject);
            sight.visible[count++] = entry;
            for (let j = 0; j < places.length; j++) this.#judge(/** @type {Place} */ (places[j]));
        }
        if (sight.visible.length !== count) sight.visible.length = count;
        ranker.choose(canSee);
        if (ranker.focus !== before) {
            sight.surface = undefined;
            this.#page = 1;
        }
        sight.object = ranker.focus?.subject.entry;
        sight.point = ranker.focus?.point;
        sight.pending = ranker.pending;
        while (this.#arrived.length > 0) this.#replot(this.#arrived.pop(), ranker.now);
    }

    /** @param {Subject} subject */
    #follow(subject) {
        const now = this.#mirror.clock.now(this.#ranker.now) ?? Infinity;
        subject.follow(this.#mirror.objects, now);
        if (now >= subject.restsAt) this.#arrived.push(subject);
    }

    /**
     * @param {Subject | undefined} subject
     * @param {number} localMs
     */
    #replot(subject, localMs) {
        if (!subject) return;
        this.#grid?.remove(subject);
        subject.plot(this.#mirror.objects, this.#mirror.clock.now(localMs) ?? Infinity);
        this.#grid?.add(subject);
    }

    /**
     * What a surface said stands until the next one comes, so that the prompt does not flicker.
     * Only a rival whose state has changed is taken at face value again.
     * @param {Place} place
     */
    #judge(place) {
        const ranker = this.#ranker;
        const { entry } = place.subject;
        ranker.locate(place);
        if (entry.touch || !(place.distance <= (entry.range ?? 0))) return;
        const hasChanged = place.heard?.hasCommand && place.heard.serial !== entry.serial;
        if (hasChanged && place !== ranker.focus) place.heard = undefined;
        const { heard } = place;
        const hasCommand = heard ? heard.hasCommand : place.listedPriority !== undefined;
        place.isUsable = heard ? heard.isUsable : seemsUsable(entry);
        place.priority = heard ? heard.priority : (place.listedPriority ?? 0);
        if (hasCommand) ranker.enter(place);
        if ((heard ? heard.isUsable : hasCommand) || !this.#isOutdated(place)) return;
        // The one that has waited longest goes first, so that each gets its turn.
        const rival = this.#doubted;
        if (!rival || (rival.heard && (!heard || heard.expiresAt < rival.heard.expiresAt))) {
            this.#doubted = place;
        }
    }

    /** @param {Place} place */
    #isOutdated({ heard, subject }) {
        return (
            !heard ||
            heard.serial !== subject.entry.serial ||
            heard.era !== this.#era ||
            heard.expiresAt <= this.#ranker.now
        );
    }

    /** @returns {Operation | undefined} */
    #nextQuestion() {
        const { focus } = this.#ranker;
        if (this.#needsSettings) {
            this.#needsSettings = false;
            this.#awaiting = this.#takeSettings;
            return { op: 'get_world' };
        }
        if (focus && !focus.subject.isGone && (!this.#sight.surface || this.#isOutdated(focus))) {
            return this.#askForSurface(focus, this.#page);
        }
        if (this.#lackingDetail.size > 0) return this.#askForDetail();
        const doubted = this.#doubted;
        const isDue = doubted && !doubted.subject.isGone && this.#isOutdated(doubted);
        return isDue ? this.#askForSurface(doubted, 1) : undefined;
    }

    /** @param {{settings: {unitsPerMeter?: number, detection?: Partial<Profile>}}} world */
    #takeSettings = ({ settings: { unitsPerMeter = 100, detection } }) => {
        const radius = USUAL_RADIUS_METERS * unitsPerMeter;
        const profile = { ...USUAL_PROFILE, radius, ...detection, ...this.#options.profile };
        this.#ranker.tune(profile, unitsPerMeter);
        if (this.#grid?.radius === profile.radius) return;
        this.#grid = new Grid(profile.radius);
        for (const subject of this.#subjects.values()) this.#grid.add(subject);
    };

    #askForDetail() {
        const subject = /** @type {Subject} */ (this.#lackingDetail.values().next().value);
        const { entry } = subject;
        // To the back, so that one which always fails holds up no other.
        this.#lackingDetail.delete(subject);
        this.#lackingDetail.add(subject);
        this.#awaiting = ({ object }) => {
            if (subject.entry === entry && !subject.isGone) this.#describe(subject, object);
        };
        return { op: 'get', object: entry.id };
    }

    /**
     * @param {Place} place
     * @param {number} page
     */
    #askForSurface(place, page) {
        const { subject, point } = place;
        const { entry } = subject;
        const { serial } = entry;
        const era = this.#era;
        this.#awaiting = (/** @type {{surface: Surface}} */ { surface }, localMs) => {
            if (subject.entry !== entry) return;
            const expiresAt = localMs + (surface.validMs ?? Infinity);
            place.heard = { ...standingOf(place, surface), serial, era, expiresAt };
            if (place === this.#ranker.focus && page === this.#page) this.#sight.surface = surface;
        };
        return { op: 'surface', object: entry.id, actor: this.#options.actor, point, page };
    }

    /** @param {Entry} entry */
    #define(entry) {
        const subject = this.#subjects.get(entry.id) ?? new Subject(entry);
        this.#subjects.set(entry.id, subject);
        subject.entry = entry;
        this.#describe(subject, entry);
    }

    /**
     * @param {Subject} subject
     * @param {Entry} description
     */
    #describe(subject, description) {
        this.#grid?.remove(subject);
        subject.describe(description);
        this.#replot(subject, this.#mirror.fedAt);
        if (description.detail) this.#lackingDetail.add(subject);
        else this.#lackingDetail.delete(subject);
    }

    /** @param {string} id */
    #remove(id) {
        const subject = this.#subjects.get(id);
        if (!subject) return;
        subject.isGone = true;
        this.#grid?.remove(subject);
        this.#subjects.delete(id);
        this.#lackingDetail.delete(subject);
    }
}

/**
 * A point's surface also has the object's general commands, which do not rank there. What the actor
 * is in the middle of using counts as usable, so that the focus stays on it.
 * @param {Place} place
 * @param {Surface} surface
 */
function standingOf(place, { commands, page, more, run }) {
    const best = commands.find(({ point }) => place.point === undefined || point === place.point);
    if (page > 1 || (!best && more)) {
        const hasCommand = place.heard?.hasCommand ?? place.listedPriority !== undefined;
        return { hasCommand, isUsable: hasCommand && place.isUsable, priority: place.priority };
    }
    const isInUse = best?.reason === 'actor_busy' && run?.object === place.subject.entry.id;
    return {
        hasCommand: best !== undefined,
        isUsable: best?.usable || isInUse,
        priority: best?.priority ?? 0,
    };
}
