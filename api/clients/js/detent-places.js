// The places at which objects can be looked at, and a grid that finds those near an eye.
import { distance, frameOf, locate, newLocation, outOfFrame, shiftOf, travelOf } from './detent-frames.js';

/** @import { Entry, Vector } from './detent-types.js' */

/** A marker that is visible stays so until it is this many times its range away. */
export const MARKER_SLACK = 1.1;

/** An object's own position, or one of its points. */
export class Place {
    /** @type {string | undefined} */
    point = undefined;
    /**
     * That of its best command, or undefined if the entry tells of no command here.
     * @type {number | undefined}
     */
    listedPriority = 0;
    /** In its object's frame, */
    offset = { x: NaN, y: NaN, z: NaN };
    /** and in the world, as of the subject's last `follow`. */
    position = { x: NaN, y: NaN, z: NaN };
    cell = 0;
    /** Its index in the cell, or -1. */
    slot = -1;

    // How it stands in this frame.
    distance = Infinity;
    cosine = NaN;
    /** The cosine, or the weighted score. */
    aim = NaN;
    priority = 0;
    isUsable = false;

    // The last trace.
    tracedAt = -Infinity;
    isClear = false;

    /**
     * What the last surface said, and what that was true of.
     * @type {Hearsay | undefined}
     */
    heard = undefined;

    /**
     * @param {Subject} subject
     * @param {number} index Among the points, or -1 for the object itself.
     */
    constructor(subject, index) {
        this.subject = subject;
        this.index = index;
    }
}

/**
 * @typedef {object} Hearsay
 * @property {boolean} hasCommand
 * @property {boolean} isUsable
 * @property {number} priority
 * @property {number} serial
 * @property {number} era
 * @property {number} expiresAt
 */

const LOCATION = newLocation();

/** An object, as the focus knows it. */
export class Subject {
    /** @type {Place[]} */
    places = [];
    isGone = false;
    /** Only the engine knows where its carrier is. */
    isCarried = false;
    /** The world time at which its moves end; 0 if they had when it was put in the grid. */
    restsAt = 0;
    /** How far its places can get from anywhere on their way. */
    travel = 0;
    /** The last gather that met it, */
    metIn = 0;
    /** and the last that kept it. */
    keptIn = -1;

    /** @param {Entry} entry */
    constructor(entry) {
        /** The mirror's, whose state stays current. */
        this.entry = entry;
        /** The entry, or what `get` gave in its place. */
        this.description = entry;
    }

    /**
     * A place that stays keeps its identity, so that a redefinition does not move the focus.
     * @param {Entry} description
     */
    describe(description) {
        const { position, points = [], priority, detail } = description;
        const intoFrame = shiftOf(frameOf(description), frameOf({}));
        const earlier = this.places;
        this.description = description;
        this.places = [];
        for (let index = position ? -1 : 0; index < points.length; index++) {
            const place = earlier.find((old) => old.index === index) ?? new Place(this, index);
            const usual = points.length > 0 || detail ? undefined : 0;
            place.point = points[index]?.id;
            place.listedPriority = index < 0 ? (priority ?? usual) : points[index]?.priority;
            place.heard = undefined;
            const at = points[index]?.position;
            place.offset = at ? outOfFrame({ ...at }, intoFrame, at) : frameOf({}).position;
            this.places.push(place);
        }
    }

    /**
     * Puts its places where they are at a world time.
     * @param {ReadonlyMap<string, Entry>} objects
     * @param {number} now
     */
    follow(objects, now) {
        locate(LOCATION, objects, this.entry, now);
        for (let i = 0; i < this.places.length; i++) {
            const place = /** @type {Place} */ (this.places[i]);
            outOfFrame(place.position, LOCATION, place.offset);
        }
    }

    /**
     * @param {number} radius
     * @param {Vector} eye
     */
    canComeWithin(radius, eye) {
        const reach = radius + this.travel;
        for (let i = 0; i < this.places.length; i++) {
            const { x, y, z } = /** @type {Place} */ (this.places[i]).position;
            if ((x - eye.x) ** 2 + (y - eye.y) ** 2 + (z - eye.z) ** 2 <= reach * reach) return true;
        }
        return false;
    }

    /**
     * Does as `follow` does, and works out the rest of its course.
     * @param {ReadonlyMap<string, Entry>} objects
     * @param {number} now
     */
    plot(objects, now) {
        const { entry, places, description } = this;
        this.follow(objects, now);
        this.isCarried = LOCATION.carrier !== undefined;
        this.restsAt = LOCATION.restsAt > now ? LOCATION.restsAt : 0;
        const arm = places.reduce((most, { offset }) => Math.max(most, distance(offset)), 0);
        this.travel = this.restsAt && travelOf(objects, entry, arm, now);
        // What has never moved keeps its digits, so that ties fall as they do in the service.
        for (const { index, position } of entry.rotation ? [] : places) {
            Object.assign(position, description.points?.[index]?.position);
        }
    }
}

/**
 * Cells may share a number, which only costs a look at some far places.
 * @type {(level: number, x: number, y: number, z: number) => number}
 */
const cellOf = (level, x, y, z) =>
    (Math.imul(Math.imul(Math.imul(level, 40503) + x, 73856093) + y, 19349663) + z) & 0x3fffffff;

/**
 * A place lies in a cell that is at least twice as wide as the distance from which it shows. So a
 * search looks at eight cells of each size in use, and a far marker widens no other's search. One
 * that is under way counts as showing from further, by as far as it can get, so nothing ticks.
 */
export class Grid {
    /** @type {Map<number, Place[]>} */
    #cells = new Map();
    /** @type {number[]} */
    #levels = [];

    /** @param {number} radius The profile's. */
    constructor(radius) {
        this.radius = radius;
    }

    /** @param {Subject} subject */
    add({ description: { markerRange, kind }, places, travel, isCarried }) {
        if (isCarried || kind === 'zone') return;
        const reach = (markerRange ? markerRange * MARKER_SLACK : this.radius) + travel;
        const level = Math.floor(Math.log2(reach)) + 2;
        const size = 2 ** level;
        if (!this.#levels.includes(level)) this.#levels.push(level);
        for (const place of places) {
            const { x, y, z } = place.position;
            const { floor } = Math;
            place.cell = cellOf(level, floor(x / size), floor(y / size), floor(z / size));
            const cell = this.#cells.get(place.cell);
            place.slot = cell?.length ?? 0;
            if (cell) cell.push(place);
            else this.#cells.set(place.cell, [place]);
        }
    }

    /** @param {Subject} subject */
    remove({ places }) {
        for (const place of places) {
            const cell = place.slot < 0 ? undefined : this.#cells.get(place.cell);
            const last = cell?.pop();
            if (!cell || !last) continue;
            last.slot = place.slot;
            if (last !== place) cell[place.slot] = last;
            place.slot = -1;
            if (cell.length === 0) this.#cells.delete(place.cell);
        }
    }

    /**
     * Visits each object that could show from the eye, some that could not, and some twice.
     * @param {Vector} eye
     * @param {(subject: Subject) => void} visit
     */
    search(eye, visit) {
        for (let i = 0; i < this.#levels.length; i++) {
            const level = this.#levels[i] ?? 0;
            const size = 2 ** level;
            const x = Math.floor(eye.x / size - 0.5) | 0;
            const y = Math.floor(eye.y / size - 0.5) | 0;
            const z = Math.floor(eye.z / size - 0.5) | 0;
            for (let corner = 0; corner < 8; corner++) {
                const cell = this.#cells.get(
                    cellOf(level, x + (corner & 1), y + ((corner >> 1) & 1), z + (corner >> 2)),
                );
                for (let j = 0; cell && j < cell.length; j++) {
                    visit(/** @type {Place} */ (cell[j]).subject);
                }
            }
        }
    }
}
