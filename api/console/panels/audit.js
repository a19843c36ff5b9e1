// Searches the audit trail: who took what, and when.
import { queryOf, worldPath } from '../detent-routes.js';
import { button, byId, element, fill, find, onSubmit, setText } from '../dom.js';
import { clockText, counted, dotted, messageOf, timeOfDay } from '../words/basic.js';
import { tradeText } from '../words/events.js';
import { mountTabs } from './tabs.js';

/** @import { WorldEvent } from '../detent.js' */
/** @import { Session } from '../session.js' */

/** @typedef {WorldEvent & {world: string, unixMs?: number}} Commit */

const PAGE = 100;

/** @type {(session: Session, commit: Commit) => HTMLElement} */
function rowOf(session, commit) {
    const { world, object = '', unixMs, at, actor, participants, command, run } = commit;
    const time = element(
        'time',
        'mono',
        unixMs === undefined ? `world time ${clockText(at)}` : timeOfDay(unixMs),
    );
    if (unixMs !== undefined) time.title = time.dateTime = new Date(unixMs).toISOString();
    const isHere = world === session.world.id;
    const place = isHere
        ? button('link', () => session.select(object), object)
        : `${object} in ${world}`;
    const cells = [
        time,
        participants?.join(' + ') ?? actor,
        place,
        dotted(tradeText(commit), command),
        element('code', '', run),
    ];
    return element('tr', '', ...cells.map((cell) => element('td', '', cell)));
}

/**
 * @param {Session} session
 * @returns {(fields: Record<string, string>) => void} Opens the trail at a search.
 */
export function mountAudit(session) {
    const { service, world, access } = session;
    const form = find('audit-form', HTMLFormElement);
    const [rows, more, note] = ['audit-rows', 'audit-more', 'audit-note'].map(byId);
    /** @type {{path: string, query: Record<string, unknown>} | undefined} */
    let current;

    async function readPage() {
        const own = current;
        more.hidden = true;
        try {
            // A page may be short, or empty, and still not be the last.
            for (
                const goal = rows.childElementCount + PAGE;
                own && rows.childElementCount < goal;
            ) {
                const page = await service.request({
                    method: 'GET',
                    path: own.path + queryOf(own.query),
                });
                if (own !== current) return;
                rows.append(
                    ...page.commits.map((/** @type {Commit} */ commit) => rowOf(session, commit)),
                );
                own.query.after = page.next;
                if (page.next === undefined) break;
            }
        } catch (error) {
            if (own === current) setText(note, messageOf(error));
            return;
        }
        const isKept = session.info?.settings.auditMs || own?.path === '/v1/commits';
        more.hidden = own?.query.after === undefined;
        byId('audit-table').hidden = rows.childElementCount === 0;
        setText(
            note,
            `${counted(rows.childElementCount, 'commit')}${isKept ? '' : ' in recent history. To keep them for longer, set auditMs'}.`,
        );
    }

    function search() {
        const fields = new FormData(form);
        const text = (/** @type {string} */ name) =>
            `${fields.get(name) ?? ''}`.trim() || undefined;
        const time = (/** @type {string} */ name) =>
            text(name) && new Date(`${text(name)}`).getTime();
        const query = {
            object: text('object'),
            actor: text('actor'),
            item: text('item'),
            since: time('since'),
            until: time('until'),
            limit: PAGE,
        };
        current = {
            path: fields.has('everywhere') ? '/v1/commits' : `${worldPath(world.id)}/commits`,
            query,
        };
        fill(rows);
        setText(
            note,
            access.isServer
                ? 'Searching'
                : `Only a server may search the audit trail. ${access.limits}`,
        );
        if (access.isServer) void readPage();
    }

    const openTab = mountTabs('log-tabs', (id) => id === 'audit-tab' && search());
    form.hidden = !access.isServer;
    byId('audit-everywhere').hidden = !access.isKey;
    onSubmit('audit-form', search);
    more.addEventListener('click', readPage);
    return (fields) => {
        form.reset();
        for (const [name, value] of Object.entries(fields)) {
            Object(form.elements.namedItem(name)).value = value;
        }
        openTab('audit-tab');
        form.scrollIntoView({ block: 'nearest' });
    };
}
