// Finds which of many boxes touch a given one.

/** @import { Spot } from './plane.js' */

/** @typedef {{least: Spot, most: Spot}} Box */

const FANOUT = 8;
const CELL_BITS = 13;
const INDEXES = 2 ** 26;

/** @returns {Box} */
export const emptyBox = () => ({
    least: { x: Infinity, y: Infinity, height: Infinity },
    most: { x: -Infinity, y: -Infinity, height: -Infinity },
});

/** @type {(box: Box, spot: Spot) => void} */
export function include({ least, most }, { x, y, height }) {
    least.x = Math.min(least.x, x);
    least.y = Math.min(least.y, y);
    least.height = Math.min(least.height, height);
    most.x = Math.max(most.x, x);
    most.y = Math.max(most.y, y);
    most.height = Math.max(most.height, height);
}

/** @param {Iterable<Spot>} spots */
export function boxAround(spots) {
    const box = emptyBox();
    for (const spot of spots) include(box, spot);
    return box;
}

/** @type {(a: Box, b: Box) => boolean} */
export const touches = (a, b) =>
    a.least.x <= b.most.x &&
    b.least.x <= a.most.x &&
    a.least.y <= b.most.y &&
    b.least.y <= a.most.y &&
    a.least.height <= b.most.height &&
    b.least.height <= a.most.height;

/**
 * Its bits, with a zero between each two.
 * @param {number} bits
 */
function spreadOut(bits) {
    bits = (bits | (bits << 8)) & 0x00ff00ff;
    bits = (bits | (bits << 4)) & 0x0f0f0f0f;
    bits = (bits | (bits << 2)) & 0x33333333;
    return (bits | (bits << 1)) & 0x55555555;
}

/** The items lie along a Z-order curve, and each node bounds a run of those on the level below. */
export class BoxTree {
    #order;
    /** @type {Box[][]} */
    #levels = [];
    #boxOf;

    /**
     * @param {number} count
     * @param {(index: number) => Box} boxOf
     * @param {Box} bounds Of them all.
     */
    constructor(count, boxOf, { least, most }) {
        const perMeter = (2 ** CELL_BITS - 1) / Math.max(most.x - least.x, most.y - least.y, 1);
        const keys = Float64Array.from({ length: count }, (_, index) => {
            const { x, y } = boxOf(index).least;
            const [column, row] = [(x - least.x) * perMeter, (y - least.y) * perMeter];
            return (spreadOut(column | 0) + 2 * spreadOut(row | 0)) * INDEXES + index;
        });
        this.#order = Uint32Array.from(keys.sort(), (key) => key % INDEXES);
        this.#boxOf = boxOf;
        for (let below = count; below > FANOUT; below = Math.ceil(below / FANOUT)) {
            const level = Array.from({ length: Math.ceil(below / FANOUT) }, emptyBox);
            for (let i = 0; i < below; i++) {
                const child = this.#boxAt(this.#levels.length - 1, i);
                include(level[Math.floor(i / FANOUT)], child.least);
                include(level[Math.floor(i / FANOUT)], child.most);
            }
            this.#levels.push(level);
        }
    }

    /** @type {(box: Box, visit: (index: number) => void) => void} */
    search(box, visit) {
        this.#descend(this.#levels.length - 1, 0, box, visit);
    }

    /**
     * Depth -1 is that of the items.
     * @type {(depth: number, i: number) => Box}
     */
    #boxAt(depth, i) {
        return depth < 0 ? this.#boxOf(this.#order[i]) : this.#levels[depth][i];
    }

    /** @type {(depth: number, first: number, box: Box, visit: (index: number) => void) => void} */
    #descend(depth, first, box, visit) {
        const end = Math.min(first + FANOUT, (this.#levels[depth] ?? this.#order).length);
        for (let i = first; i < end; i++) {
            if (!touches(box, this.#boxAt(depth, i))) continue;
            if (depth < 0) visit(this.#order[i]);
            else this.#descend(depth - 1, i * FANOUT, box, visit);
        }
    }
}
