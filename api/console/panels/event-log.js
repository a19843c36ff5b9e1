import { button, byId, coalesced, element, find, setText } from '../dom.js';
import { clockText, eventText, grouped } from '../wording.js';

/** @import { WorldEvent } from '../detent.js' */
/** @import { Session } from '../session.js' */

/** @typedef {{event: WorldEvent, text?: string, node?: HTMLElement}} Line */

const KEPT = 2000;
const SHOWN = 100;
const REST_MS = 200;

/** @param {Session} session */
export function mountEventLog(session) {
    const list = byId('event-log');
    const filter = find('event-filter', HTMLInputElement);
    const pause = byId('event-pause');
    /** @type {Line[]} */
    const lines = [];
    /** @type {Line[] | undefined} */
    let paused;
    let count = 0;

    /** @param {Line} line */
    function textOf(line) {
        return (line.text ??= eventText(
            line.event,
            session.mirror.objects.get(line.event.object ?? ''),
        ));
    }

    /** @param {Line} line */
    function nodeOf(line) {
        if (line.node) return line.node;
        const { at, type, object } = line.event;
        const badge = element('span', 'badge', type);
        badge.dataset.tone = type;
        return (line.node = element(
            'li',
            '',
            element('time', 'mono', clockText(at)),
            badge,
            object ? button('link', () => session.select(object), object) : element('span'),
            element('span', 'detail', textOf(line)),
        ));
    }

    function draw() {
        const wanted = filter.value.trim().toLowerCase();
        const matches = (/** @type {Line} */ line) =>
            `${line.event.type} ${line.event.object ?? ''} ${textOf(line)}`
                .toLowerCase()
                .includes(wanted);
        const all = paused ?? lines;
        const shown = (wanted ? all.filter(matches) : all).slice(-SHOWN).map(nodeOf);
        // Rows that stay are left in place, so a click or a scroll on them is not lost.
        const staying = new Set(/** @type {Element[]} */ (shown));
        for (const node of [...list.children]) if (!staying.has(node)) node.remove();
        shown.forEach(
            (node, i) => node.isConnected || list.insertBefore(node, shown[i - 1] ?? null),
        );
        setText(byId('event-count'), grouped(count));
    }

    const drawSoon = coalesced(draw, REST_MS);
    session.mirror.on('event', (event) => {
        count++;
        if (lines.push({ event }) >= 2 * KEPT) lines.splice(0, KEPT);
        drawSoon();
    });
    filter.addEventListener('input', draw);
    pause.addEventListener('click', () => {
        paused = paused ? undefined : [...lines];
        pause.setAttribute('aria-pressed', String(Boolean(paused)));
        draw();
    });
}
