// A blocker in its place, as triangles on the map's axes.
import { outOfFrame } from '../detent-frames.js';
import { BoxTree, boxAround } from './box-tree.js';
import { distance } from './plane.js';
import { tiltOf } from './triangle.js';

/** @import { Blocker, Frame, Vector } from '../detent.js' */
/** @import { Box } from './box-tree.js' */
/** @import { Plane, Spot } from './plane.js' */
/** @import { Shape } from './shapes.js' */
/** @import { Triangle } from './triangle.js' */

const ORIGIN = { x: 0, y: 0, z: 0 };
const UNTURNED = { x: 0, y: 0, z: 0, w: 1 };
const UNSCALED = { x: 1, y: 1, z: 1 };
// A cuboid mesh that is wider than this in every direction may be a room.
const ROOM_METERS = 1.5;

/**
 * A point of a blocker's shape, in the world.
 * @type {(blocker: Blocker, parent: Frame | undefined, point: Vector) => Vector}
 */
export function placed({ center = ORIGIN, rotation = UNTURNED, size, scale }, parent, point) {
    const stretch = size ?? scale ?? UNSCALED;
    const out = { x: point.x * stretch.x, y: point.y * stretch.y, z: point.z * stretch.z };
    outOfFrame(out, { position: center, rotation }, out);
    return parent ? outOfFrame(out, parent, out) : out;
}

export class Solid {
    /** It has moved since the level was laid out. */
    isLoose = false;
    /** @type {Spot[]} */
    corners = [];
    bounds = boxAround([]);
    /** @type {Frame | undefined} */
    #parent;
    /** @type {Float32Array | undefined} */
    #vertices;
    /** @type {BoxTree | undefined} */
    #tree;
    #plane;

    /**
     * @param {Blocker} blocker
     * @param {Shape} shape
     * @param {Plane} plane
     * @param {Frame | undefined} parent
     */
    constructor(blocker, shape, plane, parent) {
        this.blocker = blocker;
        this.shape = shape;
        this.count = shape.triangles.length / 3;
        this.#plane = plane;
        this.place(parent);
    }

    /** @param {Frame | undefined} parent */
    place(parent) {
        this.#parent = parent;
        this.#vertices = this.#tree = undefined;
        this.corners = this.shape.corners.map((corner) => this.#spotOf(corner));
        this.bounds = boxAround(this.corners);
    }

    /** Whether it is part of the building, and not of an object. */
    get isFixed() {
        return this.blocker.object === undefined && this.blocker.parent === undefined;
    }

    /** Whether it is a box that is filled, so that nobody belongs inside. */
    get isBlock() {
        if (!this.shape.isCuboid) return false;
        const [origin] = this.corners;
        const lengthTo = (/** @type {Spot} */ corner) =>
            Math.hypot(distance(corner, origin), corner.height - origin.height);
        const isThin = (/** @type {number} */ bit) => lengthTo(this.corners[bit]) < ROOM_METERS;
        return this.blocker.mesh === undefined || [1, 2, 4].some(isThin);
    }

    /** Whether it is a block with a level top, whose outline is the same at every height. */
    get isUpright() {
        return (
            this.isBlock && [0, 4, 8].every((face) => (tiltOf(this.triangle(face)) + 1) % 90 < 2)
        );
    }

    get middle() {
        const { least, most } = this.bounds;
        return { x: (least.x + most.x) / 2, y: (least.y + most.y) / 2 };
    }

    /** The edge of its box that is longest from above, which for a door's blocker is the leaf. */
    get span() {
        const [from] = this.corners;
        const ends = [1, 2, 4].map((bit) => this.corners[bit]);
        return { from, to: ends.reduce((a, b) => (distance(from, b) > distance(from, a) ? b : a)) };
    }

    /** @type {(index: number) => Triangle} */
    triangle(index) {
        const vertices = (this.#vertices ??= this.#placeVertices());
        const { triangles } = this.shape;
        const corner = (/** @type {number} */ i) => {
            const at = 3 * triangles[3 * index + i];
            return { x: vertices[at], y: vertices[at + 1], height: vertices[at + 2] };
        };
        return [corner(0), corner(1), corner(2)];
    }

    /**
     * Visits the triangles that may touch the box.
     * @type {(box: Box, visit: (index: number) => void) => void}
     */
    search(box, visit) {
        if (this.count <= 12) {
            for (let index = 0; index < this.count; index++) visit(index);
            return;
        }
        this.#tree ??= new BoxTree(this.count, (i) => boxAround(this.triangle(i)), this.bounds);
        this.#tree.search(box, visit);
    }

    /** @param {Vector} point */
    #spotOf(point) {
        return this.#plane.toSpot(placed(this.blocker, this.#parent, point));
    }

    #placeVertices() {
        const vertices = this.shape.vertices.slice();
        for (let at = 0; at < vertices.length; at += 3) {
            const spot = this.#spotOf({
                x: vertices[at],
                y: vertices[at + 1],
                z: vertices[at + 2],
            });
            vertices[at] = spot.x;
            vertices[at + 1] = spot.y;
            vertices[at + 2] = spot.height;
        }
        return vertices;
    }
}
