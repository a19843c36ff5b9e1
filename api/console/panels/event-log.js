import { badge, button, byId, coalesced, element, fill, find, setText } from '../dom.js';
import { KEPT } from '../journal.js';
import { clockText, dotted, grouped, matcherOf, shortened, timeOfDay } from '../words/basic.js';
import { eventText } from '../words/events.js';
import { LongList } from './long-list.js';

/** @import { Journal, Line } from '../journal.js' */
/** @import { Session } from '../session.js' */

const REST_MS = 200;

/**
 * The time of day of a moment on the world's clock. A manual clock has only its own time.
 * @type {(session: Session, at: number) => string}
 */
export const momentText = ({ mirror, now }, at) =>
    mirror.clock.manual ? clockText(at) : timeOfDay(Date.now() - (now - at));

/** @type {(session: Session, line: Line, reveal: (id: string) => void) => {node: HTMLElement}} */
function createRow(session, { event, object }, reveal) {
    const [id, text] = [event.object ?? '', eventText(event, object)];
    const time = momentText(session, event.at);
    const whole = dotted(time, event.type, id, text, `world time ${clockText(event.at)}`);
    const choose = () => {
        fill(byId('event-note'), whole);
        if (id) reveal(id);
    };
    const cells = [
        element('time', 'mono', time),
        badge(event.type),
        element('b', '', shortened(id)),
        element('span', 'detail', text),
    ];
    return { node: Object.assign(button('event-row', choose, ...cells), { title: whole }) };
}

/** @type {(session: Session, journal: Journal, reveal: (id: string) => void) => void} */
export function mountEventLog(session, journal, reveal) {
    const list = new LongList(
        byId('event-log'),
        (/** @type {Line} */ line) => createRow(session, line, reveal),
        { tabsThrough: false },
    );
    const filter = find('event-filter', HTMLInputElement);
    const pause = byId('event-pause');
    /** @type {Line[]} */
    let newestFirst = [];
    let isPaused = false;

    function draw() {
        // Rows must not move under somebody who has scrolled down to read them.
        if (!isPaused && !list.isScrolled) newestFirst = journal.lines.slice(-KEPT).reverse();
        const matches = matcherOf(filter.value);
        const isWanted = (/** @type {Line} */ { event, object }) =>
            matches?.(
                [
                    event.type,
                    event.object,
                    object?.name,
                    event.reason,
                    eventText(event, object),
                ].join(' '),
            );
        const found = matches ? newestFirst.filter(isWanted) : newestFirst;
        list.show(found);
        setText(
            byId('event-count'),
            (matches ? `${grouped(found.length)} of ` : '') + grouped(journal.count),
        );
        byId('event-empty').hidden = found.length > 0;
        setText(
            byId('event-empty'),
            matches ? 'No event has all of those words.' : 'Events appear here as they happen.',
        );
        if (journal.failure) setText(byId('event-note'), journal.failure);
    }

    const drawSoon = coalesced(draw, REST_MS);
    journal.on('change', drawSoon);
    list.viewport.addEventListener('scroll', drawSoon);
    filter.addEventListener('input', () => {
        fill(byId('event-note'));
        draw();
    });
    pause.addEventListener('click', () => {
        isPaused = !isPaused;
        pause.setAttribute('aria-pressed', String(isPaused));
        draw();
    });
}
