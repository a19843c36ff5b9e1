import { button, byId, coalesced, element, find, setBadge, setText } from '../dom.js';
import { clockText, eventText, grouped } from '../wording.js';
import { LongList } from './long-list.js';

/** @import { WorldEvent } from '../detent.js' */
/** @import { Session } from '../session.js' */

const KEPT = 2000;
const ROW_PX = 25;
const REST_MS = 200;

/** @type {(session: Session, event: WorldEvent) => string} */
const textOf = ({ mirror }, event) => eventText(event, mirror.objects.get(event.object ?? ''));

/** @param {Session} session */
function createRow(session) {
    const [time, type, detail] = [
        element('time', 'mono'),
        element('span', 'badge'),
        element('span', 'detail'),
    ];
    const object = button('link', () => session.select(object.textContent ?? ''));

    /** @param {WorldEvent} event */
    function show(event) {
        setText(time, clockText(event.at));
        setBadge(type, event.type);
        setText(object, event.object ?? '');
        setText(detail, textOf(session, event));
    }
    return { node: element('div', 'event-row', time, type, object, detail), show };
}

/** @param {Session} session */
export function mountEventLog(session) {
    const list = new LongList(byId('event-log'), ROW_PX, () => createRow(session));
    const filter = find('event-filter', HTMLInputElement);
    const pause = byId('event-pause');
    /** @type {WorldEvent[]} */
    const events = [];
    /** @type {WorldEvent[]} */
    let newestFirst = [];
    let isPaused = false;
    let count = 0;

    function draw() {
        // Rows must not move under somebody who has scrolled down to read them.
        if (!isPaused && !list.isScrolled) newestFirst = events.slice(-KEPT).reverse();
        const wanted = filter.value.trim().toLowerCase();
        const matches = (/** @type {WorldEvent} */ event) =>
            `${event.type} ${event.object ?? ''} ${textOf(session, event)}`
                .toLowerCase()
                .includes(wanted);
        list.show(wanted ? newestFirst.filter(matches) : newestFirst);
        setText(byId('event-count'), grouped(count));
    }

    const drawSoon = coalesced(draw, REST_MS);
    session.mirror.on('event', (event) => {
        count++;
        if (events.push(event) >= 2 * KEPT) events.splice(0, KEPT);
        drawSoon();
    });
    list.viewport.addEventListener('scroll', drawSoon);
    filter.addEventListener('input', draw);
    pause.addEventListener('click', () => {
        isPaused = !isPaused;
        pause.setAttribute('aria-pressed', String(isPaused));
        draw();
    });
}
