// The searchable list of objects.
import { badge, button, byId, coalesced, element, find, setBadge, setText } from '../dom.js';
import { dotted, grouped, matcherOf, statusText, titleOf } from '../words/basic.js';
import { markOf } from './facts.js';
import { LongList } from './long-list.js';

/** @import { Entry } from '../detent.js' */
/** @import { Session } from '../session.js' */

const REST_MS = 100;
const END_LETTERS = 5;

const collator = new Intl.Collator(undefined, { numeric: true });
/** @type {(a: Entry, b: Entry) => number} */
const byTitle = (a, b) => collator.compare(titleOf(a), titleOf(b));

/** @param {Entry} object */
const placingOf = ({ position, points }) => (position || points ? '' : 'unplaced');

/** @param {Entry} object */
function searchedText(object) {
    const { id, name, kind, tags = [], item } = object;
    return [id, name, kind, ...tags, item, statusText(object), placingOf(object)].join(' ');
}

/**
 * Long ids tend to differ at their ends, so a row that is too narrow cuts the middle.
 * @param {string} text
 */
function withEndKept(text) {
    const letters = [...text];
    if (letters.length <= 2 * END_LETTERS) return [text];
    const end = letters.splice(-END_LETTERS).join('');
    return [element('span', 'start', letters.join('')), element('span', 'end', end)];
}

/**
 * @param {Session} session
 * @param {Entry} object
 * @param {(id: string) => void} choose
 */
function createRow(session, object, choose) {
    const { id, name, kind } = object;
    const status = badge('');
    const subtitle = dotted(name ? id : kind, placingOf(object));
    const names = element(
        'span',
        'names',
        element('b', '', ...withEndKept(titleOf(object))),
        element('small', '', ...withEndKept(subtitle)),
    );
    const node = button('object-row', () => choose(id), markOf(kind), names, status);
    node.dataset.id = id;
    node.title = dotted(name, id);

    function refresh() {
        node.ariaCurrent = String(id === session.selected);
        setBadge(status, statusText(object));
    }
    return { node, refresh };
}

/**
 * @param {Session} session
 * @param {(id: string) => void} choose Selects an object, and brings it into view.
 */
export function mountObjectList(session, choose) {
    const { mirror } = session;
    const search = find('object-search', HTMLInputElement);
    const list = new LongList(
        byId('object-list'),
        (/** @type {Entry} */ object) => createRow(session, object, choose),
        { tabsThrough: true },
    );
    /** @type {Entry[]} */
    let sorted = [];
    /** @type {Map<string, Entry>} */
    const added = new Map();
    let isSorted = true;
    /** @type {Entry[]} */
    let found = [];

    // Sorting what is nearly in order is quick, so a stream of spawns stays cheap.
    function sort() {
        const isCurrent = (/** @type {Entry} */ object) => mirror.objects.get(object.id) === object;
        sorted = [...sorted.filter(isCurrent), ...added.values()].sort(byTitle);
        added.clear();
        isSorted = true;
    }

    function filter() {
        if (!isSorted || added.size > 0) sort();
        const matches = matcherOf(search.value);
        found = matches ? sorted.filter((object) => matches(searchedText(object))) : sorted;

        const part = matches ? `${grouped(found.length)} of ` : '';
        setText(byId('object-count'), part + grouped(sorted.length));
        list.show(found);
    }

    mirror.on('defined', (object) => added.set(object.id, object));
    mirror.on('removed', ({ id }) => {
        added.delete(id);
        isSorted = false;
    });
    session.on('change', coalesced(filter, REST_MS));
    session.on('select', () => list.scrollTo(found.findIndex(({ id }) => id === session.selected)));
    search.addEventListener('input', filter);
    search.addEventListener(
        'keydown',
        ({ key }) => key === 'Enter' && found[0] && choose(found[0].id),
    );
}
