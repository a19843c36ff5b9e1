// All of a level's solids, and what is asked of them: ground, clearance and sight.
import { BoxTree, boxAround, touches } from './box-tree.js';
import { distance } from './plane.js';
import { crossing, heightAt, nearestOn, slice } from './triangle.js';

/** @import { Box } from './box-tree.js' */
/** @import { Point, Spot } from './plane.js' */
/** @import { Solid } from './solid.js' */

/** @typedef {(solid: Solid) => boolean} Counts Which solids a question is about. */
/** @typedef {{solid: Solid, index: number, height: number}} Surface A triangle, over a point. */
/** @typedef {{solid: Solid, nearest: Point, gap: number}} Contact */

// As in the service, so that a button may sit on a wall.
const END_SLACK_METERS = 0.01;

/** @type {(middle: Point, radius: number, bottom: number, top: number) => Box} */
export const column = ({ x, y }, radius, bottom, top) => ({
    least: { x: x - radius, y: y - radius, height: bottom },
    most: { x: x + radius, y: y + radius, height: top },
});

export class Geometry {
    /**
     * Those that the tree no longer knows the place of.
     * @type {Solid[]}
     */
    loose = [];
    #tree;

    /** @param {Solid[]} solids */
    constructor(solids) {
        const boxes = solids.map(({ bounds }) => bounds);
        this.solids = solids;
        this.bounds = boxAround(boxes.flatMap(({ least, most }) => [least, most]));
        this.#tree = new BoxTree(solids.length, (index) => boxes[index], this.bounds);
    }

    /** @param {Solid} solid It is about to move. */
    loosen(solid) {
        if (!solid.isLoose) this.loose.push(solid);
        solid.isLoose = true;
    }

    /** @type {(box: Box, counts: Counts) => Solid[]} */
    solidsIn(box, counts) {
        const found = this.loose.filter(({ bounds }) => touches(bounds, box));
        this.#tree.search(box, (i) => this.solids[i].isLoose || found.push(this.solids[i]));
        return found.filter(counts);
    }

    /**
     * What lies over and under a point between two heights, highest first.
     * @type {(point: Point, bottom: number, top: number, counts: Counts) => Surface[]}
     */
    surfacesAt(point, bottom, top, counts) {
        /** @type {Surface[]} */
        const surfaces = [];
        this.#search(column(point, 0, bottom, top), counts, (solid, index) => {
            const height = heightAt(solid.triangle(index), point) ?? NaN;
            if (height >= bottom && height <= top) surfaces.push({ solid, index, height });
        });
        return surfaces.sort((a, b) => b.height - a.height);
    }

    /**
     * What reaches into an upright cylinder, deepest first.
     * @type {(middle: Point, radius: number, bottom: number, top: number, counts: Counts) => Contact[]}
     */
    contactsWith(middle, radius, bottom, top, counts) {
        /** @type {Contact[]} */
        const contacts = [];
        this.#search(column(middle, radius, bottom, top), counts, (solid, index) => {
            const part = slice(solid.triangle(index), bottom, top);
            if (part.length === 0) return;
            const nearest = nearestOn(part, middle);
            const gap = distance(nearest, middle);
            if (gap < radius) contacts.push({ solid, nearest, gap });
        });
        return contacts.sort((a, b) => a.gap - b.gap);
    }

    /**
     * The blocks that have the spot inside them.
     * @type {(spot: Spot, counts: Counts) => Solid[]}
     */
    blocksAround(spot, counts) {
        return this.solidsIn(boxAround([spot]), counts).filter((solid) => {
            if (!solid.isBlock) return false;
            const all = this.surfacesAt(spot, -Infinity, Infinity, (other) => other === solid);
            return all[0]?.height > spot.height && all[all.length - 1].height < spot.height;
        });
    }

    /** @type {(from: Spot, to: Spot, counts: Counts) => boolean} */
    isClear(from, to, counts) {
        const slack = END_SLACK_METERS / Math.hypot(distance(from, to), to.height - from.height);
        let isClear = true;
        this.#search(boxAround([from, to]), counts, (solid, index) => {
            const share = crossing(solid.triangle(index), from, to) ?? 0;
            isClear &&= share <= slack || share >= 1 - slack;
        });
        return isClear;
    }

    /** @type {(box: Box, counts: Counts, visit: (solid: Solid, index: number) => void) => void} */
    #search(box, counts, visit) {
        for (const solid of this.solidsIn(box, counts)) solid.search(box, (i) => visit(solid, i));
    }
}
