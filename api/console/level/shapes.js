// What blockers are made of: the unit box, or one of the world's meshes.

/** @import { Blocker, Mesh, Vector, World } from '../detent.js' */

/**
 * @typedef {object} Shape
 * @property {Float32Array} vertices
 * @property {Uint32Array} triangles
 * @property {Vector[]} corners Of the box around it.
 * @property {boolean} isCuboid It is that box, as a modelling program's cube is.
 */

const FETCHES_AT_ONCE = 4;
const BOX_FACES = ['0231', '4576', '0154', '2673', '0462', '1375'];

/** @type {(mesh: Omit<Mesh, 'id'>) => Shape} */
function shapeOf({ vertices, triangles }) {
    const ends = [0, 1, 2].map(() => [Infinity, -Infinity]);
    for (const [i, number] of vertices.entries()) {
        const range = ends[i % 3];
        range[0] = Math.min(range[0], number);
        range[1] = Math.max(range[1], number);
    }
    return {
        vertices: Float32Array.from(vertices),
        triangles: Uint32Array.from(triangles),
        corners: ends[2].flatMap((z) => ends[1].flatMap((y) => ends[0].map((x) => ({ x, y, z })))),
        isCuboid: triangles.length === 36 && vertices.every((n, i) => ends[i % 3].includes(n)),
    };
}

const BOX = shapeOf({
    vertices: [0, 1, 2, 3, 4, 5, 6, 7].flatMap((corner) =>
        [1, 2, 4].map((bit) => (corner & bit ? 0.5 : -0.5)),
    ),
    triangles: BOX_FACES.flatMap(([a, b, c, d]) => [a, b, c, a, c, d].map(Number)),
});

export class Shapes {
    /** @type {Map<string, Shape>} */
    #meshes = new Map();
    #world;

    /** @param {World} world */
    constructor(world) {
        this.#world = world;
    }

    /**
     * Undefined for a mesh that could not be had.
     * @param {Blocker} blocker
     */
    of({ mesh }) {
        return mesh === undefined ? BOX : this.#meshes.get(mesh);
    }

    /**
     * Fetches the meshes that it lacks.
     * @param {Blocker[]} blockers
     */
    async load(blockers) {
        const named = new Set(blockers.flatMap(({ mesh }) => mesh ?? []));
        const lacking = [...named].filter((id) => !this.#meshes.has(id)).values();
        const fetchRest = async () => {
            for (const id of lacking) {
                // The map counts the blockers that it does without.
                const mesh = await this.#world.mesh(id).catch(() => undefined);
                if (mesh?.triangles.length) this.#meshes.set(id, shapeOf(mesh));
            }
        };
        await Promise.all(Array.from({ length: FETCHES_AT_ONCE }, fetchRest));
    }
}
