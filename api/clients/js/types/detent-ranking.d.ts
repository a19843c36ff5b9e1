export class Ranker {
    /** @param {(subject: Subject) => void} follow Brings one that is under way up to `now`. */
    constructor(follow: (subject: Subject) => void);
    eye: {
        x: number;
        y: number;
        z: number;
    };
    now: number;
    /** The nearest place of each object that the last gather kept. */
    candidates: Shortlist;
    /** @type {Place | undefined} */
    focus: Place | undefined;
    /** Traces ran out before the choice was certain. */
    pending: boolean;
    /**
     * @param {Profile} profile
     * @param {number} unitsPerMeter
     */
    tune(profile: Profile, unitsPerMeter: number): void;
    /**
     * Starts a frame at `now`, and gathers unless the last gather is still fresh.
     * @param {Pose} pose
     * @param {Grid} grid
     */
    begin(pose: Pose, grid: Grid): void;
    /** @param {Place} place */
    locate(place: Place): void;
    /** @param {Place} place Located, in range, and with its priority and whether it is usable. */
    enter(place: Place): void;
    /** @param {CanSee | undefined} canSee */
    choose(canSee: CanSee | undefined): void;
    #private;
}
/**
 * The engine's ray cast, from the eye to a position. The object itself must not stop the ray.
 */
export type CanSee = (eye: Vector, position: Vector, object: Entry) => boolean;
/** A list that stays sorted, and keeps its storage from frame to frame. */
declare class Shortlist {
    /** @param {(a: Place, b: Place) => boolean} precedes */
    constructor(precedes: (a: Place, b: Place) => boolean);
    count: number;
    precedes: (a: Place, b: Place) => boolean;
    /** @param {number} index */
    at(index: number): Place;
    /**
     * @param {Place} place
     * @param {number} most The last drops off past this many.
     */
    add(place: Place, most: number): void;
    #private;
}
import type { Place } from './detent-places.js';
import type { Profile } from './detent-types.js';
import type { Pose } from './detent-types.js';
import type { Grid } from './detent-places.js';
import type { Subject } from './detent-places.js';
import type { Vector } from './detent-types.js';
import type { Entry } from './detent-types.js';
export {};
