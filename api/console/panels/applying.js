// An apply, with its preview first.
import { queryOf, worldPath } from '../detent-routes.js';
import { DetentError, Service } from '../detent.js';
import { element } from '../dom.js';
import { counted, grouped } from '../words/basic.js';
import { factList } from './facts.js';
import { ask } from './question.js';

/** @import { Finding } from '../detent.js' */

/**
 * @typedef {{count: number, ids: string[]}} Objects
 * @typedef {Record<'added' | 'redefined' | 'removed', Objects>
 *   & Record<'settings' | 'presets' | 'blockers' | 'meshes', boolean>} Changes
 */

export const DOCUMENT_WAIT_MS = 60_000;

/** @param {Changes} changes */
export function changesView({ added, redefined, removed, ...parts }) {
    /** @param {Objects} objects */
    const listed = ({ count, ids }) =>
        count > 0 &&
        `${counted(count, 'object')}: ${ids.join(', ')}${count > ids.length ? `, and ${grouped(count - ids.length)} more` : ''}`;
    const others = Object.entries(parts).flatMap(([name, hasChanged]) => (hasChanged ? name : []));
    const list = factList({
        Adds: listed(added),
        Redefines: listed(redefined),
        Removes: removed.count > 0 && element('span', 'error', listed(removed)),
        Changes: others.join(', '),
    });
    return list.childElementCount > 0 ? list : element('p', '', 'Nothing would change.');
}

/**
 * @param {Service} service
 * @param {string} world
 * @param {string | Blob} document
 * @param {Record<string, unknown>} query
 * @returns {Promise<{changes: Changes, findings: Finding[], tag: string | null}>}
 */
export async function dryRun(service, world, document, query) {
    /** @type {string | null} */
    let tag = null;
    const tagReader = new Service(service.url, {
        ...service.options,
        fetch: async (...request) => {
            const response = await fetch(...request);
            tag = response.headers.get('ETag');
            return response;
        },
    });
    const path = worldPath(world) + queryOf({ ...query, dryRun: true });
    const answer = await tagReader.request({
        method: 'PUT',
        path,
        body: document,
        safe: true,
        waitMs: DOCUMENT_WAIT_MS,
    });
    return { ...answer, tag };
}

/**
 * It goes ahead only if the user agrees, and the world is still as it was for the preview.
 * @param {Service} service
 * @param {string} world
 * @param {string | Blob} document
 * @param {Record<string, unknown>} query
 * @returns {Promise<boolean>} Whether it was applied.
 */
export async function applyWithPreview(service, world, document, query) {
    const { changes, tag } = await dryRun(service, world, document, query);
    const [title, yes] = tag
        ? [`Apply to ${world}?`, 'Apply changes']
        : [`Create ${world}?`, 'Create'];
    const warning =
        changes.redefined.count + changes.removed.count > 0 &&
        'Runs on the objects that it redefines or removes are cancelled.';
    if (!(await ask(title, yes, changesView(changes), warning && element('p', 'step', warning)))) {
        return false;
    }
    const path =
        worldPath(world) +
        queryOf({ ...query, ...(tag ? { ifMatch: tag } : { ifNoneMatch: '*' }) });
    try {
        await service.request({ method: 'PUT', path, body: document, waitMs: DOCUMENT_WAIT_MS });
    } catch (error) {
        if (!(error instanceof DetentError) || error.status !== 412) throw error;
        throw new Error('Nothing was applied: the world has changed since the preview.');
    }
    return true;
}
