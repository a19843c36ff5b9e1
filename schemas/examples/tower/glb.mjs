// Writes a scene as binary glTF, in place of a modelling program.

/**
 * @typedef {object} Mesh
 * @property {number[]} vertices x, y and z for each.
 * @property {number[]} triangles Three vertices for each.
 *
 * @typedef {object} Node As in glTF, but it holds its mesh and its children.
 * @property {string} name
 * @property {number[]} [translation]
 * @property {number[]} [rotation]
 * @property {number[]} [scale]
 * @property {Record<string, unknown>} [extras] Its custom properties.
 * @property {Mesh} [mesh]
 * @property {Node[]} [children]
 */

const FLOAT = 5126;
const UNSIGNED_INT = 5125;

/**
 * @param {string} type
 * @param {Buffer} content
 * @param {number} [length]
 */
function headed(type, content, length = content.length) {
    const size = Buffer.alloc(4);
    size.writeUInt32LE(length);
    return Buffer.concat([size, Buffer.from(type), content]);
}

/** @param {number[]} vertices */
function boundsOf(vertices) {
    const axes = [0, 1, 2].map((axis) => vertices.filter((_, at) => at % 3 === axis));
    /** @param {(a: number, b: number) => number} pick */
    const ends = (pick) => axes.map((parts) => Math.fround(parts.reduce((a, b) => pick(a, b))) || 0);
    return { min: ends(Math.min), max: ends(Math.max) };
}

/** @param {Node[]} roots */
export function glb(roots) {
    /** @type {Record<string, object[]>} */
    const lists = { nodes: [], meshes: [], accessors: [], bufferViews: [] };
    /** @type {Map<Mesh, number>} */
    const meshNumbers = new Map();
    /** @type {Buffer[]} */
    const pieces = [];
    let byteOffset = 0;

    /**
     * @param {Float32Array | Uint32Array} words
     * @param {object} accessor
     */
    function addWords(words, accessor) {
        const { byteLength } = words;
        const bufferView = lists.bufferViews.push({ buffer: 0, byteOffset, byteLength }) - 1;
        pieces.push(Buffer.from(words.buffer));
        byteOffset += byteLength;
        return lists.accessors.push({ bufferView, ...accessor }) - 1;
    }

    /** @param {Mesh} mesh */
    function addMesh(mesh) {
        if (!meshNumbers.has(mesh)) {
            const { vertices, triangles } = mesh;
            const POSITION = addWords(Float32Array.from(vertices), {
                componentType: FLOAT, type: 'VEC3', count: vertices.length / 3, ...boundsOf(vertices),
            });
            const indices = addWords(Uint32Array.from(triangles), {
                componentType: UNSIGNED_INT, type: 'SCALAR', count: triangles.length,
            });
            meshNumbers.set(mesh, lists.meshes.length);
            lists.meshes.push({ primitives: [{ attributes: { POSITION }, indices }] });
        }
        return meshNumbers.get(mesh);
    }

    /**
     * @param {Node} node
     * @returns {number}
     */
    function addNode({ mesh, children, ...rest }) {
        const node = { ...rest, mesh: mesh && addMesh(mesh), children: children?.map(addNode) };
        return lists.nodes.push(node) - 1;
    }

    const scenes = [{ nodes: roots.map(addNode) }];
    const buffers = byteOffset ? [{ byteLength: byteOffset }] : [];
    const used = Object.entries({ ...lists, buffers }).filter(([, list]) => list.length);
    const scene = { asset: { version: '2.0' }, scene: 0, scenes, ...Object.fromEntries(used) };
    const text = Buffer.from(JSON.stringify(scene));
    const chunks = Buffer.concat([
        headed('JSON', Buffer.concat([text, Buffer.alloc(-text.length & 3, ' ')])),
        ...(byteOffset ? [headed('BIN\0', Buffer.concat(pieces))] : []),
    ]);
    return Buffer.concat([Buffer.from('glTF\x02\0\0\0'), headed('', chunks, 12 + chunks.length)]);
}
