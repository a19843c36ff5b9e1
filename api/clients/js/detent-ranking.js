// Choosing a focus among places, step for step as the service does. The vectors hold it to that.
import { MARKER_SLACK } from './detent-places.js';

/** @import { Grid, Place, Subject } from './detent-places.js' */
/** @import { Entry, Pose, Profile, Vector, VectorInput } from './detent-types.js' */

/**
 * The engine's ray cast, from the eye to a position. The object itself must not stop the ray.
 * @typedef {(eye: Vector, position: Vector, object: Entry) => boolean} CanSee
 */

const TRACES_PER_FRAME = 2;
// So that a point exactly on the cone's edge is inside, whatever the rounding.
const EDGE_MARGIN = 1e-12;
const NOWHERE = { x: 0, y: 0, z: 0 };

/**
 * @param {Vector} to
 * @param {VectorInput} from
 */
function copyVector(to, from) {
    const isList = '0' in from;
    to.x = isList ? from[0] : from.x;
    to.y = isList ? from[1] : from.y;
    to.z = (isList ? from[2] : from.z) ?? 0;
}

/**
 * The service compares UTF-8, which is the order of code points and not of UTF-16.
 * @type {(a: string, b: string) => number}
 */
function compareIds(a, b) {
    let i = 0;
    while (i < a.length && a.charCodeAt(i) === b.charCodeAt(i)) i++;
    return (a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1);
}

/** @type {(a: Place, b: Place) => boolean} */
function isNearer(a, b) {
    if (a.distance !== b.distance) return a.distance < b.distance;
    return (compareIds(a.subject.entry.id, b.subject.entry.id) || a.index - b.index) < 0;
}

/** A list that stays sorted, and keeps its storage from frame to frame. */
class Shortlist {
    /** @type {Place[]} */
    #places = [];
    count = 0;

    /** @param {(a: Place, b: Place) => boolean} precedes */
    constructor(precedes) {
        this.precedes = precedes;
    }

    /** @param {number} index */
    at(index) {
        return /** @type {Place} */ (this.#places[index]);
    }

    /**
     * @param {Place} place
     * @param {number} most The last drops off past this many.
     */
    add(place, most) {
        let i = this.count;
        for (; i > 0 && this.precedes(place, this.at(i - 1)); i--) this.#places[i] = this.at(i - 1);
        this.#places[i] = place;
        if (this.count < most) this.count++;
    }
}

export class Ranker {
    eye = { x: NaN, y: NaN, z: NaN };
    #facing = { x: NaN, y: NaN, z: NaN };
    #facingLength = NaN;
    now = NaN;
    /** The nearest place of each object that the last gather kept. */
    candidates = new Shortlist(isNearer);
    #contenders = new Shortlist((a, b) => {
        const standing = this.#byStanding(a, b);
        if (standing !== 0) return standing < 0;
        return a.aim === b.aim ? isNearer(a, b) : a.aim > b.aim;
    });
    /** @type {Place | undefined} */
    focus;
    /** Traces ran out before the choice was certain. */
    pending = false;
    #gathers = 0;
    #gatheredAt = -Infinity;
    #focusedAt = NaN;
    #lostSightAt = Infinity;
    /** Since when frames have been ending with traces still to do. */
    #sweepStart = Infinity;
    #traces = 0;
    #profile = /** @type {Profile} */ ({});
    #unitsPerMeter = 100;
    #isWeighted = false;
    #cosineMin = NaN;
    #follow;

    /** @param {(subject: Subject) => void} follow Brings one that is under way up to `now`. */
    constructor(follow) {
        this.#follow = follow;
    }

    /**
     * @param {Profile} profile
     * @param {number} unitsPerMeter
     */
    tune(profile, unitsPerMeter) {
        this.#profile = profile;
        this.#unitsPerMeter = unitsPerMeter;
        this.#isWeighted = profile.ranking === 'weighted';
        this.#cosineMin = Math.cos((profile.coneDegrees * Math.PI) / 360) - EDGE_MARGIN;
        this.#gatheredAt = -Infinity;
    }

    /**
     * Starts a frame at `now`, and gathers unless the last gather is still fresh.
     * @param {Pose} pose
     * @param {Grid} grid
     */
    begin(pose, grid) {
        const facing = this.#facing;
        copyVector(this.eye, pose.eye ?? pose.position);
        copyVector(facing, pose.facing ?? NOWHERE);
        const { x, y, z } = facing;
        this.#facingLength = Math.sqrt(x * x + y * y + z * z);
        this.#contenders.count = 0;
        if (this.now - this.#gatheredAt < this.#profile.gatherMs) return;
        this.#gatheredAt = this.now;
        this.#gathers++;
        this.candidates.count = 0;
        grid.search(this.eye, this.#consider);
        for (let i = 0; i < this.candidates.count; i++) {
            this.candidates.at(i).subject.keptIn = this.#gathers;
        }
    }

    /** @param {Subject} subject */
    #consider = (subject) => {
        if (subject.metIn === this.#gathers || subject.entry.phase === 'disabled') return;
        subject.metIn = this.#gathers;
        const { markerRange } = subject.description;
        const slack = subject.keptIn === this.#gathers - 1 ? MARKER_SLACK : 1;
        const radius = markerRange ? markerRange * slack : this.#profile.radius;
        if (subject.restsAt) {
            if (!subject.canComeWithin(radius, this.eye)) return;
            this.#follow(subject);
        }
        let best;
        for (let i = 0; i < subject.places.length; i++) {
            const place = /** @type {Place} */ (subject.places[i]);
            this.locate(place);
            const shows = place.distance <= radius && place.cosine >= this.#cosineMin;
            if (shows && (!best || place.distance < best.distance)) best = place;
        }
        if (best) this.candidates.add(best, this.#profile.maxCandidates);
    };

    /** @param {Place} place */
    locate(place) {
        const { position } = place;
        const facing = this.#facing;
        const x = position.x - this.eye.x;
        const y = position.y - this.eye.y;
        const z = position.z - this.eye.z;
        place.distance = Math.sqrt(x * x + y * y + z * z);
        const lengths = this.#facingLength * place.distance;
        const along = facing.x * x + facing.y * y + facing.z * z;
        place.aim = place.cosine = lengths > 0 ? Math.max(-1, Math.min(1, along / lengths)) : 1;
        if (this.#isWeighted) {
            place.aim =
                this.#profile.viewWeight * place.cosine -
                (this.#profile.distanceWeight * place.distance) / this.#unitsPerMeter +
                (place.subject.description.focusBias ?? 0);
        }
    }

    /** @param {Place} place Located, in range, and with its priority and whether it is usable. */
    enter(place) {
        this.#contenders.add(place, 0x3fffffff);
    }

    /** @param {CanSee | undefined} canSee */
    choose(canSee) {
        this.#traces = 0;
        this.pending = false;
        const focus = this.#pick(canSee);
        if (focus !== this.focus) {
            this.focus = focus;
            this.#focusedAt = this.now;
            this.#lostSightAt = Infinity;
        }
        this.#sweepStart = this.pending ? Math.min(this.#sweepStart, this.now) : Infinity;
    }

    /**
     * The keys on which a rival takes the focus without waiting. Negative if `a` is ahead.
     * @param {Place} a
     * @param {Place} b
     */
    #byStanding(a, b) {
        if (a.isUsable !== b.isUsable) return a.isUsable ? -1 : 1;
        return this.#isWeighted ? 0 : b.priority - a.priority;
    }

    /** @param {CanSee | undefined} canSee */
    #pick(canSee) {
        const all = this.#contenders;
        let current, rival;
        for (let i = 0; i < all.count; i++) if (all.at(i) === this.focus) current = this.focus;
        const isClear = current !== undefined && this.#look(current, canSee) === true;
        this.#lostSightAt = current && !isClear ? Math.min(this.#lostSightAt, this.now) : Infinity;
        for (let i = 0; i < all.count && !rival && !this.pending; i++) {
            if (all.at(i) === current && isClear) break;
            const seen = all.at(i) !== current && this.#look(all.at(i), canSee);
            if (seen) rival = all.at(i);
            this.pending = seen === undefined;
        }
        if (!current || this.now - this.#lostSightAt >= this.#profile.losGraceMs) return rival;
        if (!rival) return current;
        const takesOver =
            this.#byStanding(rival, current) < 0 ||
            (isClear && this.#hasEarnedFocus(rival, current));
        return takesOver ? rival : current;
    }

    /**
     * Undefined if the traces have run out. While some are pending, what was found blocked stays
     * so, or a slow game would trace the same two for ever.
     * @param {Place} place
     * @param {CanSee | undefined} canSee
     */
    #look(place, canSee) {
        if (!canSee || place.subject.description.lineOfSight === false) return true;
        const isSwept =
            place !== this.focus && !place.isClear && place.tracedAt >= this.#sweepStart;
        if (this.now - place.tracedAt >= this.#profile.gatherMs && !isSwept) {
            if (this.#traces === TRACES_PER_FRAME) return undefined;
            this.#traces++;
            place.isClear = Boolean(canSee(this.eye, place.position, place.subject.entry));
            place.tracedAt = this.now;
        }
        return place.isClear;
    }

    /**
     * With no facing every aim is equal, and the lead is then in metres.
     * @param {Place} rival
     * @param {Place} current
     */
    #hasEarnedFocus(rival, current) {
        const lead =
            this.#isWeighted || this.#facingLength > 0
                ? rival.aim - current.aim
                : (current.distance - rival.distance) / this.#unitsPerMeter;
        const { switchMargin, minHoldMs } = this.#profile;
        return lead >= switchMargin && this.now - this.#focusedAt >= minHoldMs;
    }
}
