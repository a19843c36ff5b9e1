// Between the world's three axes and the map's: metres to the east, to the north, and of height.

/** @import { Vector } from '../detent.js' */

/** @typedef {{x: number, y: number}} Point On the map. */
/** @typedef {Point & {height: number}} Spot */

export class Plane {
    /**
     * @param {'y' | 'z'} up
     * @param {number} unitsPerMeter
     * @param {boolean} [isMirrored] Engines differ in handedness, and a world does not say.
     */
    constructor(up, unitsPerMeter, isMirrored = false) {
        this.up = up;
        /** @type {'y' | 'z'} */
        this.north = up === 'z' ? 'y' : 'z';
        this.unitsPerMeter = unitsPerMeter;
        this.isMirrored = isMirrored;
    }

    /** @type {(vector: Vector) => Spot} */
    toSpot(vector) {
        return {
            x: vector.x / this.unitsPerMeter,
            y: vector[this.north] / (this.isMirrored ? -this.unitsPerMeter : this.unitsPerMeter),
            height: vector[this.up] / this.unitsPerMeter,
        };
    }

    /** @type {(spot: Spot, scale?: number) => Vector} */
    toWorld({ x, y, height }, scale = this.unitsPerMeter) {
        const units = (/** @type {number} */ meters) => Math.round(meters * scale * 1e4) / 1e4 || 0;
        const [east, north, up] = [units(x), units(this.isMirrored ? -y : y), units(height)];
        return this.up === 'z' ? { x: east, y: north, z: up } : { x: east, y: up, z: north };
    }

    /**
     * Radians from east; undefined for a direction that points straight up or down.
     * @param {Vector | undefined} direction
     */
    angleOf(direction) {
        if (!direction || (direction.x === 0 && direction[this.north] === 0)) return undefined;
        const { x, y } = this.toSpot(direction);
        return Math.atan2(y, x);
    }
}

/**
 * No setting names the up axis. Fronts are mostly level, so they are the best sign. Failing that,
 * engines that count in metres have y up and the rest z, unless the level lies flat the other way.
 * @param {Vector[]} positions
 * @param {Vector[]} facings
 * @param {number} unitsPerMeter
 * @returns {'y' | 'z'}
 */
export function guessUp(positions, facings, unitsPerMeter) {
    const lean = facings.reduce((sum, { y, z }) => sum + Math.sign(Math.abs(y) - Math.abs(z)), 0);
    if (lean !== 0) return lean > 0 ? 'z' : 'y';

    /** @param {'x' | 'y' | 'z'} axis */
    function spread(axis) {
        let [least, most] = [Infinity, -Infinity];
        for (const position of positions) {
            least = Math.min(least, position[axis]);
            most = Math.max(most, position[axis]);
        }
        return Math.max(most - least, 0) / unitsPerMeter;
    }
    /** @type {['y' | 'z', 'y' | 'z']} */
    const [usual, other] = unitsPerMeter === 1 ? ['y', 'z'] : ['z', 'y'];
    // The metre is for a switch above a table.
    return Math.min(spread('x'), spread(usual)) > 2 * spread(other) + 1 ? other : usual;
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

/**
 * The shorter turn from one angle to another, with its sign.
 * @type {(from: number, to: number) => number}
 */
export const turnBetween = (from, to) => Math.atan2(Math.sin(to - from), Math.cos(to - from));
