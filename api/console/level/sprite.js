// An object that has a place, as the map shows it.
import { frameOf, locate, newLocation, outOfFrame, shiftOf } from '../detent-frames.js';
import { decodeDoor, decodeLever, decodePickup } from '../detent.js';

/** @import { Entry, Mirror, Vector } from '../detent.js' */
/** @import { Plane } from './plane.js' */

const SWING_MS = 320;
const TRAVEL_MS_MOST = 10_000;

/**
 * From 0 to 1: how open a door is, how far over a lever, how present a pickup.
 * @param {Entry} object
 */
function restingPose({ kind, value, phase, positions = 2 }) {
    if (kind === 'door') return Number(decodeDoor(value).open);
    if (kind === 'pickup') return Number(!decodePickup(value).taken && phase !== 'disabled');
    if (kind === 'zone') return Number(value > 0);
    if (kind !== 'lever') return kind === 'toggle' ? value & 1 : 0;
    const position = decodeLever(value, positions);
    return position < 0 ? 0.5 : position / (positions - 1);
}

export class Sprite {
    x = 0;
    y = 0;
    height = 0;
    /** Where it is just now, in the world. */
    location = newLocation();
    #from = 0;
    #startMs = 0;
    endMs = 0;
    #plane;

    /**
     * It starts at rest, so that only changes animate.
     * @param {Entry} object It has a position or points.
     * @param {Plane} plane
     */
    constructor(object, plane) {
        this.object = object;
        this.to = restingPose(object);
        this.#plane = plane;
    }

    /** @type {(mirror: Mirror, now: number) => void} */
    locate(mirror, now) {
        const { object, location } = this;
        locate(location, mirror.objects, object, now);
        const [point] = object.points ?? [];
        const isAtPoint = point && !object.position;
        Object.assign(
            this,
            isAtPoint ? this.spotOf(point.position) : this.#plane.toSpot(location.position),
        );
    }

    /**
     * Where a point of its entry is just now. The entry is as of the end of any move.
     * @param {Vector} position
     */
    spotOf(position) {
        const { object, location } = this;
        const shift = shiftOf(frameOf(object), location);
        return this.#plane.toSpot(outOfFrame({ ...position }, shift, position));
    }

    /** @param {number} localMs */
    poseAt(localMs) {
        if (localMs >= this.endMs) return this.to;
        const share = Math.max(localMs - this.#startMs, 0) / (this.endMs - this.#startMs);
        return this.#from + (this.to - this.#from) * share * share * (3 - 2 * share);
    }

    /**
     * Sets off for the pose that its object's state now calls for.
     * @param {Mirror} mirror
     */
    followState(mirror) {
        const { object } = this;
        const to = restingPose(object);
        if (to === this.to) return;
        const travels = object.phase === 'busy' && object.kind !== 'pickup';
        const travelMs = travels ? mirror.countdown(object) : 0;
        const startMs = performance.now();
        this.#from = this.poseAt(startMs);
        this.#startMs = startMs;
        this.to = to;
        this.endMs = startMs + Math.min(Math.max(travelMs, SWING_MS), TRAVEL_MS_MOST);
    }
}
