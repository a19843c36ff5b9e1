// The service's worlds, with their backlogs, and its levels.
import { openWorld } from '../address.js';
import { queryOf } from '../detent-routes.js';
import { badge, button, byId, element, fill, find, setText } from '../dom.js';
import { counted, duration, grouped, matcherOf, messageOf } from '../words/basic.js';
import { DOCUMENT_WAIT_MS } from './applying.js';
import { levelPath, rollOut, startWorld } from './levels.js';

/** @import { Service } from '../detent.js' */
/** @import { Child } from '../dom.js' */
/** @import { ActionLog } from './action-log.js' */
/** @import { mountFileDialog } from './file-dialog.js' */

/** @typedef {{id: string, objectCount?: number, backlog?: number, backlogAgeMs?: number}} WorldRow */
/** @typedef {{id: string, revision: number}} LevelRow */

const ROWS_MOST = 200;

/** @type {(...cells: Child[]) => HTMLElement} */
const rowOf = (...cells) => element('tr', '', ...cells.map((cell) => element('td', '', cell)));

/** @param {WorldRow} world */
function worldRow({ id, objectCount, backlog = 0, backlogAgeMs = 0 }) {
    const waiting = badge(`${grouped(backlog)}, the oldest ${duration(backlogAgeMs)}`);
    waiting.dataset.tone = 'warning';
    return rowOf(
        button('link', () => openWorld(id), id),
        objectCount === undefined ? '' : grouped(objectCount),
        backlog > 0 ? waiting : 'none',
    );
}

/** @param {Service} service */
async function allLevels(service) {
    /** @type {LevelRow[]} */
    const levels = [];
    for (let after; ;) {
        const page = await service.request({
            method: 'GET',
            path: `/v1/levels${queryOf({ after })}`,
        });
        levels.push(...page.levels);
        after = page.next;
        if (after === undefined) return levels;
    }
}

/**
 * @param {Service} service
 * @param {ActionLog} actionLog
 * @param {ReturnType<typeof mountFileDialog>} fileDialog
 */
export function mountOperations(service, actionLog, fileDialog) {
    const dialog = find('operations', HTMLDialogElement);
    const filter = find('operations-filter', HTMLInputElement);
    /** @type {{worlds: WorldRow[], levels: LevelRow[]}} */
    let known = { worlds: [], levels: [] };

    /** @param {Promise<string | void>} work */
    async function report(work) {
        setText(byId('operations-note'), '');
        setText(byId('operations-note'), (await work.catch(messageOf)) ?? '');
    }

    /** @param {string} id */
    async function edit(id) {
        // As text, since parsing would round large numbers. The document is the last member.
        const text = await service.request({
            method: 'GET',
            path: levelPath(id),
            asText: true,
            waitMs: DOCUMENT_WAIT_MS,
        });
        dialog.close();
        await fileDialog.loadJson(
            id,
            text
                .replace(/^.*?,"document":/s, '')
                .trimEnd()
                .slice(0, -1),
        );
    }

    /** @param {LevelRow} level */
    function levelRow({ id, revision }) {
        const buttons = [
            button('', () => report(edit(id)), 'Edit'),
            button('', () => report(startWorld(service, actionLog, id)), 'New world'),
            button('', () => report(rollOut(service, actionLog, id)), 'Roll out'),
        ];
        return rowOf(id, String(revision), element('div', 'points', ...buttons));
    }

    function draw() {
        const isWanted = (/** @type {{id: string}} */ { id }) =>
            matcherOf(filter.value)?.(id) ?? true;
        const [worlds, levels] = [known.worlds.filter(isWanted), known.levels.filter(isWanted)];
        const titleOf = (/** @type {number} */ count, /** @type {string} */ noun) =>
            counted(count, noun) + (count > ROWS_MOST ? `, of which ${ROWS_MOST} are shown` : '');
        worlds.sort((a, b) => (b.backlogAgeMs ?? 0) - (a.backlogAgeMs ?? 0));
        fill(byId('world-rows'), ...worlds.slice(0, ROWS_MOST).map(worldRow));
        fill(byId('level-rows'), ...levels.slice(0, ROWS_MOST).map(levelRow));
        setText(byId('world-total'), titleOf(worlds.length, 'world'));
        setText(byId('level-total'), titleOf(levels.length, 'level'));
        byId('level-table').hidden = levels.length === 0;
        byId('no-levels').hidden = known.levels.length > 0;
    }

    async function load() {
        const [worlds, levels] = await Promise.all([service.worlds(), allLevels(service)]);
        known = { worlds, levels };
        draw();
    }

    filter.addEventListener('input', draw);
    byId('operations-close').addEventListener('click', () => dialog.close());
    byId('open-operations').addEventListener('click', () => {
        dialog.showModal();
        void report(load());
    });
}
