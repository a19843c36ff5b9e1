// The avatar's body: where it stands and looks, and what stops it.
import { along, bearing, distance } from '../map/plane.js';

/** @import { Entry, Pose, Vector } from '../detent.js' */
/** @import { Point } from '../map/plane.js' */
/** @import { Scene } from '../map/scene.js' */

const METERS_PER_SECOND = 3.5;
const TURN_PER_SECOND = 12;
const BODY_METERS = 0.2;
const STANDING_METERS = 1.3;
const SIGHT_METERS = 5;

export class Walker {
    x = 0;
    y = 0;
    height = 1;
    angle = Math.PI / 2;
    /** Metres a second. */
    speed = 0;
    #scene;

    /** @param {Scene} scene */
    constructor(scene) {
        this.#scene = scene;
    }

    /** @returns {Pose} */
    pose() {
        const { plane } = this.#scene;
        return {
            position: plane.toWorld(this, this.height),
            facing: plane.toWorld(along({ x: 0, y: 0 }, this.angle, 1), 0, 1),
            speed: Math.round(this.speed * plane.unitsPerMeter),
        };
    }

    /** A map has no looking up or down, so the eye takes the height of what is nearest. */
    levelEye() {
        const nearest = this.#scene.nearest(
            this,
            SIGHT_METERS,
            ({ object }) => object.phase !== 'disabled',
        );
        this.height = nearest?.height ?? this.height;
    }

    /**
     * Walks one frame's worth, sliding along what it runs into.
     * @param {number} heading
     * @param {number} seconds
     */
    walk(heading, seconds) {
        const turn = Math.atan2(Math.sin(heading - this.angle), Math.cos(heading - this.angle));
        this.angle += Math.sign(turn) * Math.min(Math.abs(turn), TURN_PER_SECOND * seconds);
        const goal = along(this, heading, METERS_PER_SECOND * seconds);
        // One that a door closed on, or that was put down in a wall, may walk out.
        const isStuck = this.#collides(this);
        const step = [goal, { x: goal.x, y: this.y }, { x: this.x, y: goal.y }].find(
            (point) => isStuck || !this.#collides(point),
        );
        if (seconds > 0) this.speed = distance(this, step ?? this) / seconds;
        if (step) Object.assign(this, step);
    }

    /**
     * An approach goes straight to its spot, as the console has no path finder.
     * @param {Point} spot
     * @param {number} seconds
     * @returns {boolean} Whether it is there.
     */
    approach(spot, seconds) {
        const left = distance(this, spot);
        const step = Math.min(left, METERS_PER_SECOND * seconds);
        if (left > 0) this.angle = bearing(this, spot);
        Object.assign(this, along(this, this.angle, step));
        this.speed = step < left ? METERS_PER_SECOND : 0;
        return step === left;
    }

    /**
     * Stands in sight of the object, in front of it if there is room, and looks at it.
     * @param {Entry} object
     * @param {Vector} position
     */
    standBy({ facing, range = Infinity }, position) {
        const { plane } = this.#scene;
        const spot = plane.toFloor(position);
        const front = plane.angleOf(facing) ?? -Math.PI / 2;
        const gap = Math.min(STANDING_METERS, (0.8 * range) / plane.unitsPerMeter);
        this.height = plane.heightOf(position);
        const isClear = (/** @type {number} */ angle) =>
            [0.4, 0.6, 0.8, 1].every((share) => !this.#collides(along(spot, angle, share * gap)));
        const sides = [0, 1, -1, 2, -2, 3, -3, 4].map((eighths) => front + (eighths * Math.PI) / 4);
        Object.assign(this, along(spot, sides.find(isClear) ?? front, gap));
        this.angle = bearing(this, spot);
    }

    /** @param {Point} point */
    #collides(point) {
        return this.#scene.walls.some(
            (wall) =>
                wall.bottom <= this.height &&
                this.height <= wall.top &&
                wall.covers(point, BODY_METERS) &&
                this.#scene.isSolid(wall),
        );
    }
}
