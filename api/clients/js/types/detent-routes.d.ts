export function pathOf(noun: string, id: string): string;
/**
 * `?name=value&…`, with lists and vectors joined by commas, or nothing if no field is given.
 * @param {Record<string, unknown>} fields
 */
export function queryOf(fields: Record<string, unknown>): string;
/**
 * An operation with no route of its own, or with an id that no URL can hold, goes as a batch.
 * @param {string} world
 * @param {Operation} operation
 * @returns {HttpRequest & {batched: boolean}}
 */
export function routeOf(world: string, operation: Operation): HttpRequest & {
    batched: boolean;
};
export function worldPath(world: string): string;
import type { Operation } from './detent-types.js';
import type { HttpRequest } from './detent-http.js';
