// What can be done with a stored level: roll it out, or start a world from it.
import { openWorld } from '../address.js';
import { queryOf, worldPath } from '../detent-routes.js';
import { element } from '../dom.js';
import { counted, grouped } from '../words/basic.js';
import { DOCUMENT_WAIT_MS, applyWithPreview, changesView } from './applying.js';
import { ask } from './question.js';

/** @import { Finding, Service } from '../detent.js' */
/** @import { ActionLog } from './action-log.js' */
/** @import { Changes } from './applying.js' */

/**
 * @typedef {{revision: number, updated: number, failedCount: number,
 *   failed: {world: string, findings: Finding[]}[], worlds: {world: string, changes: Changes}[]}} Rollout
 */

const ROLLOUT_WAIT_MS = 10 * DOCUMENT_WAIT_MS;

/** @param {string} id */
export const levelPath = (id) => `/v1/levels/${encodeURIComponent(id)}`;

/** @param {Rollout} rollout */
const failuresOf = ({ failed }) =>
    failed.map(
        ({ world, findings }) => `${world}: ${findings.map(({ message }) => message).join(' ')}`,
    );

/**
 * Worlds that would change alike are shown together.
 * @param {Rollout} rollout
 */
function previewOf(rollout) {
    const { updated, failedCount, worlds } = rollout;
    /** @type {Map<string, string[]>} */
    const alike = new Map();
    for (const { world, changes } of worlds) {
        const key = JSON.stringify(changes);
        alike.set(key, [...(alike.get(key) ?? []), world]);
    }
    return [
        element(
            'p',
            '',
            `${counted(updated, 'world')} would be updated${failedCount ? `, and ${grouped(failedCount)} would fail` : ''}.`,
        ),
        ...failuresOf(rollout).map((text) => element('p', 'error', text)),
        ...[...alike].flatMap(([key, ids]) => [
            element('h3', '', ids.join(', ')),
            changesView(JSON.parse(key)),
        ]),
    ];
}

/**
 * @param {Service} service
 * @param {ActionLog} actionLog
 * @param {string} id
 * @returns {Promise<string>} How it went.
 */
export async function rollOut(service, actionLog, id) {
    /** @param {Record<string, unknown>} query */
    const requestFor = (query) => ({
        method: 'POST',
        path: `${levelPath(id)}/rollout${queryOf(query)}`,
        waitMs: ROLLOUT_WAIT_MS,
    });
    /** @type {Rollout} */
    const preview = await service.request(requestFor({ dryRun: true }));
    const { revision } = preview;
    if (preview.updated + preview.failedCount === 0) {
        return `No world of ${id} is behind revision ${revision}.`;
    }
    if (
        !(await ask(
            `Roll out revision ${revision} of ${id}?`,
            'Roll out now',
            ...previewOf(preview),
        ))
    ) {
        return '';
    }
    // The revision that was previewed, though another may have been stored since.
    const request = requestFor({ revision });
    /** @type {Rollout} */
    const done = await service.request(request);
    const outcome = [
        `${counted(done.updated, 'world')} updated to revision ${revision}.`,
        ...failuresOf(done),
    ].join('\n');
    actionLog.add(`rollout ${id}`, done.failedCount ? 'failed' : 'changed', request, outcome);
    return outcome;
}

/**
 * @param {Service} service
 * @param {ActionLog} actionLog
 * @param {string} level
 */
export async function startWorld(service, actionLog, level) {
    const name = Object.assign(element('input'), {
        required: true,
        autofocus: true,
        maxLength: 128,
        spellcheck: false,
    });
    if (
        !(await ask(`Start a world from ${level}`, 'Preview', element('label', '', 'World', name)))
    ) {
        return;
    }
    const id = name.value.trim();
    if (!(await applyWithPreview(service, id, '', { level }))) return;
    actionLog.addToNextPage(`apply ${id}`, 'changed', {
        method: 'PUT',
        path: worldPath(id) + queryOf({ level }),
    });
    openWorld(id);
}
