// The world laid out on the floor, in metres: what the map draws and the player walks in.
import { Emitter } from '../detent-emitter.js';
import { decodeDoor, decodeLever, decodePickup } from '../detent.js';
import { Plane, distance, guessUp } from './plane.js';
import { Wall } from './wall.js';

/** @import { Entry } from '../detent.js' */
/** @import { Session } from '../session.js' */
/** @import { Point } from './plane.js' */

/**
 * @typedef {object} Sprite A placed object, moving from one pose to another.
 * @property {Entry} object
 * @property {number} x
 * @property {number} y
 * @property {number} height
 * @property {number} from
 * @property {number} to
 * @property {number} startMs
 * @property {number} endMs
 * @property {(Point & {id: string})[]} [points] Once they have been asked for.
 */

const MOVE_MS = 320;
const TRAVEL_MS_MOST = 10_000;

/**
 * From 0 to 1: how open a door is, how far over a lever, how present a pickup.
 * @param {Entry} object
 */
function restingPose({ kind, value, phase, positions = 2 }) {
    if (kind === 'door') return Number(decodeDoor(value).open);
    if (kind === 'pickup') return Number(!decodePickup(value).taken && phase !== 'disabled');
    if (kind !== 'lever') return value & 1;
    const position = decodeLever(value, positions);
    return position < 0 ? 0.5 : position / (positions - 1);
}

/**
 * @param {Sprite} sprite
 * @param {number} localMs
 */
export function poseOf({ from, to, startMs, endMs }, localMs) {
    if (localMs >= endMs) return to;
    const share = Math.max(localMs - startMs, 0) / (endMs - startMs);
    return from + (to - from) * share * share * (3 - 2 * share);
}

/** @extends {Emitter<{layout: []}>} */
export class Scene extends Emitter {
    plane = new Plane('z', 100);
    /** @type {Map<string, Sprite>} */
    sprites = new Map();
    /** @type {Wall[]} */
    walls = [];
    /**
     * By the id of the object that each is tied to.
     * @type {Map<string | undefined, Wall>}
     */
    tiedWalls = new Map();
    /** @type {'y' | 'z' | undefined} */
    #chosenUp;
    #session;

    /** @param {Session} session */
    constructor(session) {
        super();
        this.#session = session;
        const { mirror } = session;
        mirror.on('defined', (object) => this.#place(object));
        mirror.on('removed', ({ id }) => this.sprites.delete(id));
        mirror.on('value', (object) => this.#move(object));
        mirror.on('phase', (object) => this.#move(object));
        session.on('info', () => this.#layOut());
    }

    swapFloor() {
        this.#chosenUp = this.plane.north;
        this.#layOut();
    }

    /** The corners of the rectangle that holds everything. */
    bounds() {
        const corners = this.walls.flatMap(({ edges }) => edges.map(({ from }) => from));
        const points = [...this.sprites.values(), ...corners];
        const { x, y } = points[0] ?? { x: 0, y: 0 };
        const [least, most] = [
            { x, y },
            { x, y },
        ];
        for (const point of points) {
            [least.x, least.y] = [Math.min(least.x, point.x), Math.min(least.y, point.y)];
            [most.x, most.y] = [Math.max(most.x, point.x), Math.max(most.y, point.y)];
        }
        return { least, most };
    }

    /**
     * @param {Point} point
     * @param {number} within
     * @param {(sprite: Sprite) => boolean} [accepts]
     */
    nearest(point, within, accepts = () => true) {
        let [best, bestGap] = [/** @type {Sprite | undefined} */ (undefined), within];
        for (const sprite of this.sprites.values()) {
            const gap = distance(sprite, point);
            if (gap < bestGap && accepts(sprite)) [best, bestGap] = [sprite, gap];
        }
        return best;
    }

    /**
     * A door's own blocker blocks only while the door is closed.
     * @param {Wall} wall
     */
    isSolid(wall) {
        const object = this.#session.mirror.objects.get(wall.object ?? '');
        return object?.kind !== 'door' || !decodeDoor(object.value).open;
    }

    #layOut() {
        const { mirror, info, unitsPerMeter } = this.#session;
        const objects = [...mirror.objects.values()];
        const blockers = (info?.blockers ?? []).filter((blocker) => !('mesh' in blocker));
        const positions = objects.flatMap(({ position }) => position ?? []);
        positions.push(...blockers.map(({ center }) => center));
        const up = this.#chosenUp ?? guessUp(positions, unitsPerMeter);
        if (up !== this.plane.up || unitsPerMeter !== this.plane.unitsPerMeter) {
            this.plane = new Plane(up, unitsPerMeter);
            for (const object of objects) this.#place(object);
        }
        this.walls = blockers.map((blocker) => new Wall(blocker, this.plane));
        this.tiedWalls = new Map(this.walls.map((wall) => [wall.object, wall]));
        this.emit('layout');
    }

    /**
     * A first delivery starts at rest, so only changes animate.
     * @param {Entry} object
     */
    #place(object) {
        if (!object.position) {
            this.sprites.delete(object.id);
            return;
        }
        const { x, y } = this.plane.toFloor(object.position);
        const [height, to] = [this.plane.heightOf(object.position), restingPose(object)];
        this.sprites.set(object.id, { object, x, y, height, from: to, to, startMs: 0, endMs: 0 });
    }

    /** @param {Entry} object */
    #move(object) {
        const sprite = this.sprites.get(object.id);
        const to = restingPose(object);
        if (!sprite || sprite.to === to) return;
        const travels = object.phase === 'busy' && object.kind !== 'pickup';
        const travelMs = travels ? this.#session.mirror.countdown(object) : 0;
        const startMs = performance.now();
        const endMs = startMs + Math.min(Math.max(travelMs, MOVE_MS), TRAVEL_MS_MOST);
        Object.assign(sprite, { from: poseOf(sprite, startMs), to, startMs, endMs });
    }
}
