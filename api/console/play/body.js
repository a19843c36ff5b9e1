// An avatar's body: where it stands and looks, what carries it, and what stops it.
import { along, bearing, distance, turnBetween } from '../level/plane.js';
import { isWalkable, tiltOf, weighted, weightsAt } from '../level/triangle.js';

/** @import { Contact, Counts, Surface } from '../level/geometry.js' */
/** @import { Point, Spot } from '../level/plane.js' */
/** @import { Scene } from '../level/scene.js' */

/** @typedef {Spot & {support?: Surface}} Stance Where the feet are, and on what. */

const METERS_PER_SECOND = 3.5;
const TURN_PER_SECOND = 12;
export const RADIUS_METERS = 0.2;
export const STEP_METERS = 0.4;
export const EYE_METERS = 1.6;
const HEAD_METERS = 1.7;
// Under the radius, so that no stride can end on the far side of a wall.
const STRIDE_METERS = 0.1;
const SKIN_METERS = 0.005;
const PUSHES_MOST = 4;
const TOES = Array.from({ length: 8 }, (_, i) => (i * Math.PI) / 4);

export class Body {
    x = 0;
    y = 0;
    /** Of the feet. */
    height = 0;
    angle = Math.PI / 2;
    /** Metres a second. */
    speed = 0;
    /**
     * Its place on the triangle that it stands on, which says where a lift has taken it.
     * @type {Surface & {weights: number[]} | undefined}
     */
    #foothold;
    #scene;

    /** @param {Scene} scene */
    constructor(scene) {
        this.#scene = scene;
    }

    /** @param {Stance} stance */
    standAt({ x, y, height, support }) {
        Object.assign(this, { x, y, height });
        const weights = support && weightsAt(support.solid.triangle(support.index), this);
        this.#foothold = support && weights && { ...support, weights };
    }

    /**
     * Where feet that come down at the point from this height end up, if there is room.
     * @type {(point: Point, from: number) => Stance | undefined}
     */
    roomAt(point, from) {
        const { geometry, blocks } = this.#scene;
        const stance = this.#groundAt(point, from, blocks);
        const chest = { ...stance, height: stance.height + 1 };
        const isFree =
            !this.#contactsAt(stance, blocks)[0] && !geometry.blocksAround(chest, blocks)[0];
        return isFree ? stance : undefined;
    }

    /**
     * Walks one frame's worth, sliding along what it runs into.
     * @type {(heading: number, seconds: number, metersMost?: number) => void}
     */
    walk(heading, seconds, metersMost = Infinity) {
        const turn = turnBetween(this.angle, heading);
        this.angle += Math.sign(turn) * Math.min(Math.abs(turn), TURN_PER_SECOND * seconds);
        const start = { x: this.x, y: this.y };
        const meters = Math.min(METERS_PER_SECOND * seconds, metersMost);
        const strides = Math.ceil(meters / STRIDE_METERS);
        for (let i = 0; i < strides; i++) this.#stride(along(this, heading, meters / strides));
        if (seconds > 0) this.speed = distance(this, start) / seconds;
    }

    /** Goes along with what it stands on, or drops if that is gone. */
    ride() {
        const foothold = this.#foothold;
        if (!foothold) return;
        const { geometry, blocks } = this.#scene;
        const { solid, index, weights } = foothold;
        if (!blocks(solid)) this.settle();
        if (!blocks(solid) || !solid.isLoose) return;
        const taken = weighted(solid.triangle(index), weights);
        /** @type {Counts} */
        const stays = (other) => !other.isLoose && blocks(other);
        const chestAt = (/** @type {Point} */ { x, y }) => ({ x, y, height: taken.height + 1 });
        const isStopped =
            distance(this, taken) > SKIN_METERS &&
            (this.#contactsAt(taken, stays)[0] ||
                !geometry.isClear(chestAt(this), chestAt(taken), stays));
        Object.assign(this, isStopped ? { height: taken.height } : taken);
        if (isStopped) this.settle();
    }

    /** Finds the ground again, after the level has changed under it. */
    settle() {
        this.standAt(this.#groundAt(this, this.height, this.#scene.blocks));
    }

    /** @param {Point} goal */
    #stride(goal) {
        const counts = this.#obstacles();
        for (let pushes = 0; pushes <= PUSHES_MOST; pushes++) {
            const stance = this.#groundAt(goal, this.height, counts);
            const [contact] = this.#contactsAt(stance, counts);
            if (!contact) {
                if (!this.#isTooSteep(stance)) this.standAt(stance);
                return;
            }
            goal = along(contact.nearest, bearing(contact.nearest, goal), RADIUS_METERS);
            if (contact.gap === 0 || distance(this, goal) > RADIUS_METERS) return;
        }
    }

    /**
     * It may walk out of a door that has shut on it, and every other wall still stops it.
     * @returns {Counts}
     */
    #obstacles() {
        const { geometry, blocks } = this.#scene;
        const chest = { x: this.x, y: this.y, height: this.height + 1 };
        const touched = this.#contactsAt(this, blocks).filter(({ gap }) => gap < RADIUS_METERS / 2);
        const caughtIn = [
            ...touched.map(({ solid }) => solid),
            ...geometry.blocksAround(chest, blocks),
        ];
        // One mesh may be the whole building.
        const passed = caughtIn.filter((solid) => solid.isBlock || !solid.isFixed);
        return (solid) => blocks(solid) && !passed.includes(solid);
    }

    /** @param {Stance} stance */
    #isTooSteep({ height, support }) {
        const rises = support && height > this.height + SKIN_METERS;
        return rises && !isWalkable(tiltOf(support.solid.triangle(support.index)));
    }

    /** @type {(feet: Spot, counts: Counts) => Contact[]} */
    #contactsAt(feet, counts) {
        const [knee, head] = [feet.height + STEP_METERS, feet.height + HEAD_METERS];
        return this.#scene.geometry.contactsWith(
            feet,
            RADIUS_METERS - SKIN_METERS,
            knee,
            head,
            counts,
        );
    }

    /** @type {(point: Point, from: number, counts: Counts) => Stance} */
    #groundAt({ x, y }, from, counts) {
        const { geometry, floors } = this.#scene;
        const [least, most] = [from - STEP_METERS, from + STEP_METERS];
        const surfaceAt = (/** @type {Point} */ point, /** @type {number} */ bottom) => {
            const all = geometry.surfacesAt(point, bottom, most, counts);
            // Where a lift is flush with the floor, it is the lift that counts.
            return (
                all.find(({ solid, height }) => !solid.isFixed && height > all[0].height - 0.02) ??
                all[0]
            );
        };
        // Its toes carry it over a crack, such as that between a lift and its landing.
        const toes = () =>
            TOES.map((angle) => surfaceAt(along({ x, y }, angle, 0.9 * RADIUS_METERS), least));
        const support =
            surfaceAt({ x, y }, least) ?? toes().find(Boolean) ?? surfaceAt({ x, y }, -Infinity);
        const assumed = floors.filter(({ isAssumed, level }) => isAssumed && level <= most).at(-1);
        if (support && !(assumed && assumed.level > support.height + STEP_METERS)) {
            return { x, y, height: support.height, support };
        }
        return { x, y, height: assumed?.level ?? Math.min(from, floors[0].level) };
    }
}
