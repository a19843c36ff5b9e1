// A blocker as the floor sees it: the outline of its box from above, and the heights it spans.
import { distance } from './plane.js';

/** @import { Blocker, Vector } from '../detent.js' */
/** @import { Plane, Point } from './plane.js' */

/** @type {(a: Vector, b: Vector) => Vector} */
const cross = (a, b) => ({
    x: a.y * b.z - a.z * b.y,
    y: a.z * b.x - a.x * b.z,
    z: a.x * b.y - a.y * b.x,
});

/** @param {Blocker} blocker */
function cornersOf(blocker) {
    const { center, size = { x: 0, y: 0, z: 0 } } = blocker;
    const q = blocker.rotation ?? { x: 0, y: 0, z: 0, w: 1 };
    const scale = 2 / (q.x ** 2 + q.y ** 2 + q.z ** 2 + q.w ** 2 || 1);
    return Array.from({ length: 8 }, (_, bits) => {
        const side = (/** @type {number} */ bit) => (bits & bit ? 0.5 : -0.5);
        const v = { x: size.x * side(1), y: size.y * side(2), z: size.z * side(4) };
        const once = cross(q, v);
        const twice = cross(q, once);
        const turned = (/** @type {'x' | 'y' | 'z'} */ axis) =>
            center[axis] + v[axis] + scale * (q.w * once[axis] + twice[axis]);
        return { x: turned('x'), y: turned('y'), z: turned('z') };
    });
}

/**
 * Positive when `point` is to the left of the line from `a` to `b`.
 * @type {(a: Point, b: Point, point: Point) => number}
 */
const leftOf = (a, b, point) => (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);

/**
 * The edges of the convex hull, anticlockwise.
 * @param {Point[]} points
 */
function hullOf(points) {
    /** @param {Point[]} ordered */
    function half(ordered) {
        /** @type {Point[]} */
        const chain = [];
        for (const point of ordered) {
            for (;;) {
                const [a, b] = chain.slice(-2);
                if (!a || !b || leftOf(a, b, point) > 1e-9) break;
                chain.pop();
            }
            chain.push(point);
        }
        return chain.slice(0, -1);
    }
    const sorted = [...points].sort((a, b) => a.x - b.x || a.y - b.y);
    const hull = [...half(sorted), ...half(sorted.reverse())];
    return hull.map((from, i) => ({ from, to: hull[(i + 1) % hull.length] ?? from }));
}

export class Wall {
    /**
     * @param {Blocker} blocker
     * @param {Plane} plane
     */
    constructor(blocker, plane) {
        const corners = cornersOf(blocker);
        const heights = corners.map((corner) => plane.heightOf(corner));
        this.object = blocker.object;
        this.center = plane.toFloor(blocker.center);
        this.edges = hullOf(corners.map((corner) => plane.toFloor(corner)));
        this.radius = Math.max(...this.edges.map(({ from }) => distance(from, this.center)));
        this.bottom = Math.min(...heights);
        this.top = Math.max(...heights);
    }

    /** Its longest edge, which for a door's blocker is the leaf. */
    get span() {
        const length = (/** @type {{from: Point, to: Point}} */ edge) =>
            distance(edge.from, edge.to);
        return this.edges.reduce((longest, edge) =>
            length(edge) > length(longest) ? edge : longest,
        );
    }

    /**
     * Whether the point is inside the outline, or within the margin of it.
     * @param {Point} point
     * @param {number} margin
     */
    covers(point, margin) {
        if (distance(point, this.center) > this.radius + margin) return false;
        return this.edges.every(
            ({ from, to }) => leftOf(from, to, point) >= -margin * distance(from, to),
        );
    }
}
