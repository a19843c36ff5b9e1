// What a body, a line of sight and the map each need to know of one triangle.
import { distance } from './plane.js';

/** @import { Point, Spot } from './plane.js' */

/** @typedef {[Spot, Spot, Spot]} Triangle */

const WALKABLE_DEGREES = 46;
// So that nothing slips between two triangles that share an edge.
const EDGE_SLACK = 1e-6;

/** @type {(a: Spot, b: Spot) => Spot} */
const minus = (a, b) => ({ x: a.x - b.x, y: a.y - b.y, height: a.height - b.height });

/** @type {(a: Spot, b: Spot) => number} */
const dot = (a, b) => a.x * b.x + a.y * b.y + a.height * b.height;

/** @type {(a: Spot, b: Spot) => Spot} */
const cross = (a, b) => ({
    x: a.y * b.height - a.height * b.y,
    y: a.height * b.x - a.x * b.height,
    height: a.x * b.y - a.y * b.x,
});

/** @type {(a: Spot, b: Spot, share: number) => Spot} */
const between = (a, b, share) => ({
    x: a.x + (b.x - a.x) * share,
    y: a.y + (b.y - a.y) * share,
    height: a.height + (b.height - a.height) * share,
});

/**
 * Positive when `point` is to the left of the line from `a` to `b`.
 * @type {(a: Point, b: Point, point: Point) => number}
 */
export const leftOf = (a, b, point) =>
    (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);

/**
 * Degrees from the level: 0 for a floor, and 90 for a wall or a triangle with no area.
 * @param {Triangle} triangle
 */
export function tiltOf([a, b, c]) {
    const normal = cross(minus(b, a), minus(c, a));
    const cosine = Math.abs(normal.height) / Math.sqrt(dot(normal, normal)) || 0;
    return (Math.acos(Math.min(cosine, 1)) * 180) / Math.PI;
}

/** @param {number} tilt */
export const isWalkable = (tilt) => tilt <= WALKABLE_DEGREES;

/**
 * The weights of the corners that give this point of the map. They are not finite for a wall.
 * @type {(triangle: Triangle, point: Point) => number[]}
 */
export function weightsAt([a, b, c], point) {
    const whole = leftOf(a, b, c);
    return [leftOf(b, c, point) / whole, leftOf(c, a, point) / whole, leftOf(a, b, point) / whole];
}

/** @type {(triangle: Triangle, weights: number[]) => Spot} */
export const weighted = ([a, b, c], [u, v, w]) => ({
    x: a.x * u + b.x * v + c.x * w,
    y: a.y * u + b.y * v + c.y * w,
    height: a.height * u + b.height * v + c.height * w,
});

/**
 * Undefined unless it lies over or under the point.
 * @type {(triangle: Triangle, point: Point) => number | undefined}
 */
export function heightAt(triangle, point) {
    if (Math.abs(leftOf(...triangle)) < 1e-7) return undefined;
    const weights = weightsAt(triangle, point);
    const isWithin = weights.every((weight) => weight >= -EDGE_SLACK);
    return isWithin ? weighted(triangle, weights).height : undefined;
}

/**
 * The part of a convex shape from one height to another.
 * @type {(corners: Spot[], bottom: number, top: number) => Spot[]}
 */
export const slice = (corners, bottom, top) => cut(cut(corners, bottom, 1), top, -1);

/** @type {(corners: Spot[], height: number, keptSide: 1 | -1) => Spot[]} */
function cut(corners, height, keptSide) {
    const isKept = (/** @type {Spot} */ corner) => (corner.height - height) * keptSide >= 0;
    if (corners.every(isKept)) return corners;
    const kept = [];
    for (const [i, a] of corners.entries()) {
        const b = corners[(i + 1) % corners.length];
        if (isKept(a)) kept.push(a);
        if (isKept(a) !== isKept(b)) {
            kept.push(between(a, b, (height - a.height) / (b.height - a.height)));
        }
    }
    return kept;
}

/**
 * The point of a convex shape that is nearest to another, seen from above.
 * @type {(corners: Spot[], point: Point) => Point}
 */
export function nearestOn(corners, point) {
    let nearest = corners[0];
    let sides = 0;
    for (const [i, a] of corners.entries()) {
        const b = corners[(i + 1) % corners.length];
        const reach = (point.x - a.x) * (b.x - a.x) + (point.y - a.y) * (b.y - a.y);
        const foot = between(a, b, Math.min(Math.max(reach / distance(a, b) ** 2 || 0, 0), 1));
        if (distance(foot, point) < distance(nearest, point)) nearest = foot;
        const side = leftOf(a, b, point);
        if (Math.abs(side) > 1e-9) sides |= side > 0 ? 1 : 2;
    }
    return sides === 1 || sides === 2 ? point : nearest;
}

/**
 * How far along the line it is crossed, from 0 to 1; undefined if it is not.
 * @type {(triangle: Triangle, from: Spot, to: Spot) => number | undefined}
 */
export function crossing([a, b, c], from, to) {
    const [line, first, second, offset] = [
        minus(to, from),
        minus(b, a),
        minus(c, a),
        minus(from, a),
    ];
    const [p, q] = [cross(line, second), cross(offset, first)];
    const whole = dot(first, p);
    const [u, v, share] = [dot(offset, p) / whole, dot(line, q) / whole, dot(second, q) / whole];
    const isWithin = u >= -EDGE_SLACK && v >= -EDGE_SLACK && u + v <= 1 + EDGE_SLACK;
    return isWithin && share >= 0 && share <= 1 ? share : undefined;
}
