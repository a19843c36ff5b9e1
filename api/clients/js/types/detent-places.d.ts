/** @import { Entry, Vector } from './detent-types.js' */
/** A marker that is visible stays so until it is this many times its range away. */
export const MARKER_SLACK: 1.1;
/** An object's own position, or one of its points. */
export class Place {
    /**
     * @param {Subject} subject
     * @param {number} index Among the points, or -1 for the object itself.
     */
    constructor(subject: Subject, index: number);
    /** @type {string | undefined} */
    point: string | undefined;
    /**
     * That of its best command, or undefined if the entry tells of no command here.
     * @type {number | undefined}
     */
    listedPriority: number | undefined;
    /** In its object's frame, */
    offset: {
        x: number;
        y: number;
        z: number;
    };
    /** and in the world, as of the subject's last `follow`. */
    position: {
        x: number;
        y: number;
        z: number;
    };
    cell: number;
    /** Its index in the cell, or -1. */
    slot: number;
    distance: number;
    cosine: number;
    /** The cosine, or the weighted score. */
    aim: number;
    priority: number;
    isUsable: boolean;
    tracedAt: number;
    isClear: boolean;
    /**
     * What the last surface said, and what that was true of.
     * @type {Hearsay | undefined}
     */
    heard: Hearsay | undefined;
    subject: Subject;
    index: number;
}
/** An object, as the focus knows it. */
export class Subject {
    /** @param {Entry} entry */
    constructor(entry: Entry);
    /** @type {Place[]} */
    places: Place[];
    isGone: boolean;
    /** Only the engine knows where its carrier is. */
    isCarried: boolean;
    /** The world time at which its moves end; 0 if they had when it was put in the grid. */
    restsAt: number;
    /** How far its places can get from anywhere on their way. */
    travel: number;
    /** The last gather that met it, */
    metIn: number;
    /** and the last that kept it. */
    keptIn: number;
    /** The mirror's, whose state stays current. */
    entry: Entry;
    /** The entry, or what `get` gave in its place. */
    description: Entry;
    /**
     * A place that stays keeps its identity, so that a redefinition does not move the focus.
     * @param {Entry} description
     */
    describe(description: Entry): void;
    /**
     * Puts its places where they are at a world time.
     * @param {ReadonlyMap<string, Entry>} objects
     * @param {number} now
     */
    follow(objects: ReadonlyMap<string, Entry>, now: number): void;
    /**
     * @param {number} radius
     * @param {Vector} eye
     */
    canComeWithin(radius: number, eye: Vector): boolean;
    /**
     * Does as `follow` does, and works out the rest of its course.
     * @param {ReadonlyMap<string, Entry>} objects
     * @param {number} now
     */
    plot(objects: ReadonlyMap<string, Entry>, now: number): void;
}
/**
 * A place lies in a cell that is at least twice as wide as the distance from which it shows. So a
 * search looks at eight cells of each size in use, and a far marker widens no other's search. One
 * that is under way counts as showing from further, by as far as it can get, so nothing ticks.
 */
export class Grid {
    /** @param {number} radius The profile's. */
    constructor(radius: number);
    radius: number;
    /** @param {Subject} subject */
    add({ description: { markerRange, kind }, places, travel, isCarried }: Subject): void;
    /** @param {Subject} subject */
    remove({ places }: Subject): void;
    /**
     * Visits each object that could show from the eye, some that could not, and some twice.
     * @param {Vector} eye
     * @param {(subject: Subject) => void} visit
     */
    search(eye: Vector, visit: (subject: Subject) => void): void;
    #private;
}
export type Hearsay = {
    hasCommand: boolean;
    isUsable: boolean;
    priority: number;
    serial: number;
    era: number;
    expiresAt: number;
};
import type { Entry } from './detent-types.js';
import type { Vector } from './detent-types.js';
