// The HTTP request that carries each operation.

/** @import { HttpRequest } from './detent-http.js' */
/** @import { Operation } from './detent-types.js' */

const ROUTES = new Map([
    ['press', 'POST /objects/{object}/press'],
    ['cancel', 'POST /objects/{object}/cancel'],
    ['commit', 'POST /objects/{object}/commit'],
    ['arrive', 'POST /objects/{object}/arrive'],
    ['renew', 'POST /objects/{object}/renew'],
    ['set', 'POST /objects/{object}/state'],
    ['fire', 'POST /objects/{object}/fire'],
    ['move', 'POST /objects/{object}/move'],
    ['surface', 'POST /objects/{object}/surface'],
    ['get', 'GET /objects/{object}'],
    ['list', 'GET /objects'],
    ['spawn', 'PUT /objects/{object}'],
    ['remove', 'DELETE /objects/{object}'],
    ['get_actor', 'GET /actors/{actor}'],
    ['actor', 'PUT /actors/{actor}'],
    ['disconnect', 'POST /actors/{actor}/disconnect'],
    ['revoke', 'POST /actors/{actor}/revoke'],
    ['leave', 'DELETE /actors/{actor}'],
    ['focus', 'POST /actors/{actor}/focus'],
    ['get_run', 'GET /runs/{run}'],
    ['put_blocker', 'PUT /blockers/{blocker}'],
    ['remove_blocker', 'DELETE /blockers/{blocker}'],
    ['ack', 'PUT /consumers/{consumer}'],
    ['close', 'POST /close'],
    ['open', 'POST /open'],
    ['advance', 'POST /clock'],
]);

/**
 * URLs drop the segments `.` and `..`, escaped or not, and an empty one names another route.
 * @param {unknown} id
 */
const fitsInPath = (id) => !/^\.{0,2}$/.test(String(id ?? ''));

/**
 * Such as `/worlds/a%20b`.
 * @type {(noun: string, id: string) => string}
 */
export function pathOf(noun, id) {
    if (!fitsInPath(id)) throw new TypeError(`A URL cannot name the ${noun} "${id}".`);
    return `/${noun}s/${encodeURIComponent(id)}`;
}

/** @param {string} world */
export const worldPath = (world) => `/v1${pathOf('world', world)}`;

/** @param {any} value */
function listOf(value) {
    if (value instanceof Date) return [value.getTime()];
    return value?.x === undefined ? [value].flat() : [value.x, value.y, value.z ?? 0];
}

/**
 * `?name=value&…`, with lists and vectors joined by commas, or nothing if no field is given.
 * @param {Record<string, unknown>} fields
 */
export function queryOf(fields) {
    const pairs = Object.entries(fields)
        .filter(([, value]) => value !== undefined)
        .map(([name, value]) => `${name}=${listOf(value).map(String).map(encodeURIComponent)}`);
    return pairs.length > 0 ? `?${pairs.join('&')}` : '';
}

/**
 * An operation with no route of its own, or with an id that no URL can hold, goes as a batch.
 * @param {string} world
 * @param {Operation} operation
 * @returns {HttpRequest & {batched: boolean}}
 */
export function routeOf(world, operation) {
    const { op, ...fields } = operation;
    const [method, template] = ROUTES.get(op)?.split(' ') ?? [];
    const idField = template?.match(/\{(\w+)\}/)?.[1];
    if (!method || !template || (idField && !fitsInPath(fields[idField]))) {
        const path = `${worldPath(world)}/batch`;
        return { method: 'POST', path, body: { ops: [operation] }, batched: true };
    }
    let path = worldPath(world) + template;
    if (idField) {
        const id = encodeURIComponent(String(fields[idField]));
        path = path.replace(`{${idField}}`, () => id);
        delete fields[idField];
    }
    return method === 'GET' || method === 'DELETE'
        ? { method, path: path + queryOf(fields), batched: false }
        : { method, path, body: fields, batched: false };
}
