// A world does not name its floors, so they are found: heights to stand at, one above another.

/** @import { Geometry } from './geometry.js' */
/** @import { Point, Spot } from './plane.js' */
/** @import { Solid } from './solid.js' */

/**
 * @typedef {object} Floor It has everything from its bottom up to the next one's.
 * @property {number} bottom
 * @property {number} top
 * @property {number} level Where most of its ground is.
 * @property {number} highest On a hillside, how high its ground goes.
 * @property {boolean} isAssumed No blocker makes its ground, so `level` stands in for one.
 */

/**
 * @typedef {object} Footing A sign that there is ground at a height.
 * @property {number} height
 * @property {boolean} isAssumed
 * @property {boolean} isStacked Something else is a storey under it.
 */

const STOREY_METERS = 2;
// An object is seldom higher above its floor than this, and as a rule about a metre.
const CEILING_METERS = 3;
const USUAL_METERS = 1;
// A button may be sunk into the ground a little.
const SUNK_METERS = 0.3;
const NEIGHBOUR_METERS = 4;
const SOUNDINGS_ACROSS = 20;
const SOUNDINGS_LEAST = 0.05 * SOUNDINGS_ACROSS ** 2;

/** @param {Solid} solid */
const isFixed = (solid) => solid.isFixed;

/** @type {(geometry: Geometry, point: Point, top: number) => number[]} */
const heightsAt = (geometry, point, top) =>
    geometry.surfacesAt(point, -Infinity, top, isFixed).map(({ height }) => height);

/**
 * What each object stands on: a surface, else the feet of the level's walls, else thin air.
 * @type {(geometry: Geometry, spots: Spot[]) => Footing[]}
 */
function underObjects(geometry, spots) {
    const walls = geometry.solids.filter(
        ({ bounds }) => bounds.most.height - bounds.least.height > 1.5,
    );
    const feet = new Set(walls.map(({ bounds }) => Math.round(bounds.least.height * 10) / 10));
    const highestFirst = [...feet].sort((a, b) => b - a);
    /** @type {Map<number, number>} */
    const lowestByCell = new Map();
    const lowestFirst = [...spots].sort((a, b) => a.height - b.height);
    return lowestFirst.map((spot) => {
        const top = spot.height + 0.05;
        const heights = heightsAt(geometry, spot, top);
        // What hangs above all the walls belongs to the ground beneath it, however far that is.
        const least = top > geometry.bounds.most.height ? -Infinity : top - CEILING_METERS;
        const isUnder = (/** @type {number} */ height) => height >= least && height <= top;
        const real = heights.find(isUnder);
        const height = real ?? highestFirst.find(isUnder) ?? spot.height - USUAL_METERS;

        const cell =
            Math.round(spot.x / NEIGHBOUR_METERS) * 1e6 + Math.round(spot.y / NEIGHBOUR_METERS);
        const lowest = Math.min(lowestByCell.get(cell) ?? height, heights.at(-1) ?? height);
        lowestByCell.set(cell, Math.min(lowestByCell.get(cell) ?? height, height));
        return {
            height,
            isAssumed: real === undefined,
            isStacked: lowest <= height - STOREY_METERS,
        };
    });
}

/**
 * Wide, level surfaces with headroom under a ceiling: floors that may have no object on them.
 * @type {(geometry: Geometry) => Footing[]}
 */
function underCeilings(geometry) {
    const { least, most } = geometry.bounds;
    /** @type {Map<number, Footing[]>} */
    const byDecimeter = new Map();
    for (let i = 0; geometry.solids.length > 0 && i < SOUNDINGS_ACROSS ** 2; i++) {
        const [east, north] = [i % SOUNDINGS_ACROSS, Math.floor(i / SOUNDINGS_ACROSS)];
        const x = least.x + ((east + 0.5) / SOUNDINGS_ACROSS) * (most.x - least.x);
        const y = least.y + ((north + 0.5) / SOUNDINGS_ACROSS) * (most.y - least.y);
        const surfaces = geometry.surfacesAt({ x, y }, -Infinity, Infinity, isFixed);
        for (const [j, { height, solid }] of surfaces.entries()) {
            const ceiling = surfaces[j - 1];
            if (!ceiling || ceiling.height - height < STOREY_METERS) continue;
            if (ceiling.solid === solid && solid.isBlock) continue;
            const isStacked = surfaces[surfaces.length - 1].height <= height - STOREY_METERS;
            const [key, footing] = [
                Math.round(height * 10),
                { height, isAssumed: false, isStacked },
            ];
            if (!byDecimeter.get(key)?.push(footing)) byDecimeter.set(key, [footing]);
        }
    }
    return [...byDecimeter.values()].filter(({ length }) => length >= SOUNDINGS_LEAST).flat();
}

/**
 * Lowest first. There is always one. Ground that only rises, with nothing under it, is one floor.
 * @type {(geometry: Geometry, objects: Spot[]) => Floor[]}
 */
export function findFloors(geometry, objects) {
    const footings = [...underObjects(geometry, objects), ...underCeilings(geometry)];
    /** @type {Footing[][]} */
    const storeys = [];
    for (const footing of footings.sort((a, b) => a.height - b.height)) {
        const storey = storeys.at(-1);
        if (storey && footing.height < storey[0].height + STOREY_METERS) storey.push(footing);
        else storeys.push([footing]);
    }
    /** @type {Floor[]} */
    const floors = [];
    for (const storey of storeys) {
        const [lowest, level] = [storey[0].height, storey[(storey.length - 1) >> 1].height];
        const below = floors.at(-1);
        if (below && !storey.some(({ isStacked }) => isStacked)) {
            below.highest = level;
            continue;
        }
        const bottom = below ? lowest - SUNK_METERS : -Infinity;
        const isAssumed = 2 * storey.filter((one) => one.isAssumed).length > storey.length;
        if (below) below.top = bottom;
        floors.push({ bottom, top: Infinity, level, highest: level, isAssumed });
    }
    if (floors.length > 0) return floors;
    const level = geometry.solids.length > 0 ? geometry.bounds.least.height : 0;
    const ground = { level, highest: level, isAssumed: true };
    return [{ bottom: -Infinity, top: Infinity, ...ground }];
}

/** @type {(floor: Floor, height: number) => boolean} */
export const isOn = ({ bottom, top }, height) => height >= bottom && height < top;
