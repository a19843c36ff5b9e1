// Between the world's three axes and the floor, whose points are in metres with y to the north.

/** @import { Vector } from '../detent.js' */

/** @typedef {{x: number, y: number}} Point */

export class Plane {
    /**
     * @param {'y' | 'z'} up
     * @param {number} unitsPerMeter
     */
    constructor(up, unitsPerMeter) {
        this.up = up;
        /** @type {'y' | 'z'} */
        this.north = up === 'z' ? 'y' : 'z';
        this.unitsPerMeter = unitsPerMeter;
    }

    /** @param {Vector} vector */
    toFloor(vector) {
        return { x: vector.x / this.unitsPerMeter, y: vector[this.north] / this.unitsPerMeter };
    }

    /** @param {Vector} vector */
    heightOf(vector) {
        return vector[this.up] / this.unitsPerMeter;
    }

    /**
     * Radians from east; undefined for a direction that points straight up or down.
     * @param {Vector | undefined} direction
     */
    angleOf(direction) {
        if (!direction || (direction.x === 0 && direction[this.north] === 0)) return undefined;
        return Math.atan2(direction[this.north], direction.x);
    }

    /**
     * @param {Point} point
     * @param {number} height
     * @returns {[number, number, number]}
     */
    toWorld({ x, y }, height, scale = this.unitsPerMeter) {
        const units = (/** @type {number} */ meters) => Number((meters * scale).toFixed(2));
        const [east, north, up] = [units(x), units(y), units(height)];
        return this.up === 'z' ? [east, north, up] : [east, up, north];
    }
}

/**
 * No setting names the up axis. Levels are wider than they are tall, so it is the one that things
 * spread over less; failing that, engines that count in metres mostly have y up.
 * @param {Vector[]} positions
 * @param {number} unitsPerMeter
 * @returns {'y' | 'z'}
 */
export function guessUp(positions, unitsPerMeter) {
    /** @param {'y' | 'z'} axis */
    function spread(axis) {
        let [least, most] = [Infinity, -Infinity];
        for (const position of positions) {
            least = Math.min(least, position[axis]);
            most = Math.max(most, position[axis]);
        }
        return Math.max(most - least, 0) / unitsPerMeter;
    }
    const [y, z] = [spread('y'), spread('z')];
    // Under a metre, the difference may be no more than a switch above a table.
    if (Math.abs(y - z) < 1) return unitsPerMeter === 1 ? 'y' : 'z';
    return y < z ? 'y' : 'z';
}

/** @type {(from: Point, angle: number, length: number) => Point} */
export const along = ({ x, y }, angle, length) => ({
    x: x + Math.cos(angle) * length,
    y: y + Math.sin(angle) * length,
});

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);

/** @type {(from: Point, to: Point) => number} */
export const bearing = (from, to) => Math.atan2(to.y - from.y, to.x - from.x);
