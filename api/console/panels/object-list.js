// The searchable list of objects.
import { button, byId, coalesced, element, fill, find, setBadge, setText } from '../dom.js';
import { icon } from '../icons.js';
import { grouped, statusText, titleOf } from '../wording.js';
import { LongList } from './long-list.js';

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

/**
 * @param {Session} session
 * @param {(id: string) => void} choose
 */
function createRow(session, choose) {
    const [mark, title, subtitle] = [element('span', 'mark'), element('b'), element('small')];
    const status = element('span', 'badge');
    const names = element('span', 'names', title, subtitle);
    const node = button('object-row', () => choose(node.dataset.id ?? ''), mark, names, status);

    /** @param {Entry} object */
    const show = (object) => {
        if (mark.dataset.kind !== object.kind) fill(mark, icon(object.kind));
        mark.dataset.kind = object.kind;
        node.dataset.id = object.id;

        node.setAttribute('aria-current', String(object.id === session.selected));
        setText(title, titleOf(object));
        setText(
            subtitle,
            (object.name ? object.id : object.kind) + (object.position ? '' : ' · unplaced'),
        );
        setBadge(status, statusText(object));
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
    const list = new LongList(byId('object-list'), ROW_PX, () => createRow(session, choose));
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

        const part = words.length > 0 ? `${grouped(found.length)} of ` : '';
        setText(byId('object-count'), part + grouped(sorted.length));
        list.show(found);
    }

    mirror.on('defined', (object) => added.set(object.id, object));
    mirror.on('removed', ({ id }) => {
        added.delete(id);
        isSorted = false;
    });
    session.on('change', coalesced(filter, REST_MS));
    session.on('select', () => list.scrollTo(({ id }) => id === session.selected));
    search.addEventListener('input', filter);
    search.addEventListener(
        'keydown',
        ({ key }) => key === 'Enter' && found[0] && choose(found[0].id),
    );
}
