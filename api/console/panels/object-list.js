// The searchable list. Only the rows in view exist, so its cost does not grow with the world.
import { button, byId, coalesced, element, fill, find, setText } from '../dom.js';
import { icon } from '../icons.js';
import { grouped, statusText, titleOf } from '../wording.js';

/** @import { Entry } from '../detent.js' */
/** @import { Session } from '../session.js' */

const ROW_PX = 44;
const REST_MS = 100;

const collator = new Intl.Collator(undefined, { numeric: true });
/** @type {(a: Entry, b: Entry) => number} */
const byTitle = (a, b) => collator.compare(titleOf(a), titleOf(b));

/**
 * @param {Entry} object
 * @param {string[]} words In lower case; all must be found.
 */
function matches(object, words) {
    const { id, name = '', kind, tags = [], item = '', position } = object;
    const placing = position ? '' : 'unplaced';
    const text = `${id} ${name} ${kind} ${tags.join(' ')} ${item} ${statusText(object)} ${placing}`;
    const lowered = text.toLowerCase();
    return words.every((word) => lowered.includes(word));
}

/** @param {(id: string) => void} choose */
function createRow(choose) {
    const [mark, title, subtitle] = [element('span', 'mark'), element('b'), element('small')];
    const status = element('span', 'badge');
    const names = element('span', 'names', title, subtitle);
    const node = button('object-row', () => choose(node.dataset.id ?? ''), mark, names, status);

    /** @type {(object: Entry, index: number, isSelected: boolean) => void} */
    const show = (object, index, isSelected) => {
        if (mark.dataset.kind !== object.kind) fill(mark, icon(object.kind));
        mark.dataset.kind = object.kind;
        node.dataset.id = object.id;
        node.style.top = `${index * ROW_PX}px`;
        node.setAttribute('aria-current', String(isSelected));
        setText(title, titleOf(object));
        setText(
            subtitle,
            (object.name ? object.id : object.kind) + (object.position ? '' : ' · unplaced'),
        );
        setText(status, statusText(object));
        status.dataset.tone = statusText(object);
    };
    return { node, show };
}

/**
 * @param {Session} session
 * @param {(id: string) => void} reveal Brings an object into view on the map.
 */
export function mountObjectList(session, reveal) {
    const { mirror } = session;
    const search = find('object-search', HTMLInputElement);
    const [viewport, canvas] = [byId('object-list'), byId('object-rows')];
    /** @type {ReturnType<typeof createRow>[]} */
    const rows = [];
    /** @type {Entry[]} */
    let sorted = [];
    /** @type {Map<string, Entry>} */
    const added = new Map();
    let isSorted = true;
    /** @type {Entry[]} */
    let found = [];

    /** @param {string} id */
    function choose(id) {
        session.select(id);
        reveal(id);
    }

    function draw() {
        const first = Math.floor(viewport.scrollTop / ROW_PX);
        const shown = found.slice(first, first + Math.ceil(viewport.clientHeight / ROW_PX) + 1);
        shown.forEach((object, slot) => {
            const row = (rows[slot] ??= createRow(choose));
            if (!row.node.isConnected) canvas.append(row.node);
            row.show(object, first + slot, object.id === session.selected);
        });
        for (const row of rows.splice(shown.length)) row.node.remove();
    }

    // Sorting what is nearly in order is quick, so a stream of spawns stays cheap.
    function sort() {
        const isCurrent = (/** @type {Entry} */ object) => mirror.objects.get(object.id) === object;
        sorted = [...sorted.filter(isCurrent), ...added.values()].sort(byTitle);
        added.clear();
        isSorted = true;
    }

    function filter() {
        if (!isSorted || added.size > 0) sort();
        const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
        found = words.length > 0 ? sorted.filter((object) => matches(object, words)) : sorted;
        canvas.style.height = `${found.length * ROW_PX}px`;
        const part = words.length > 0 ? `${grouped(found.length)} of ` : '';
        setText(byId('object-count'), part + grouped(sorted.length));
        draw();
    }

    function scrollToSelected() {
        const top = found.findIndex(({ id }) => id === session.selected) * ROW_PX;
        const isHidden =
            top < viewport.scrollTop - ROW_PX || top > viewport.scrollTop + viewport.clientHeight;
        if (top >= 0 && isHidden) viewport.scrollTop = top - viewport.clientHeight / 2;
        draw();
    }

    mirror.on('defined', (object) => added.set(object.id, object));
    mirror.on('removed', ({ id }) => {
        added.delete(id);
        isSorted = false;
    });
    session.on('change', coalesced(filter, REST_MS));
    session.on('select', scrollToSelected);
    search.addEventListener('input', filter);
    search.addEventListener(
        'keydown',
        ({ key }) => key === 'Enter' && found[0] && choose(found[0].id),
    );
    viewport.addEventListener('scroll', draw);
    new ResizeObserver(draw).observe(viewport);
}
