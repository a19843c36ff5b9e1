// The pieces that the inspector's views are made of.
import { element } from '../dom.js';
import { icon } from '../icons.js';

/** @import { Child } from '../dom.js' */

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export const section = (title, ...children) =>
    element('section', '', element('h3', '', title), ...children);

/** @param {Record<string, Child>} facts Those with no value are left out. */
export function factList(facts) {
    const given = Object.entries(facts).filter(([, value]) => value);
    const cells = given.flatMap(([name, value]) => [
        element('dt', '', name),
        element('dd', '', value),
    ]);
    return element('dl', '', ...cells);
}

/** @param {string} kind */
export function markOf(kind) {
    const mark = element('span', 'mark', icon(kind));
    mark.dataset.kind = kind;
    return mark;
}

/** @type {(mark: Node, title: string, subtitle: string, badge?: Node) => HTMLElement} */
export function heading(mark, title, subtitle, badge) {
    const names = element('span', 'names', element('b', '', title), element('small', '', subtitle));
    return element('div', 'heading', mark, names, badge);
}

/** @param {unknown} value */
export function sourceView(value) {
    const source = element('pre', '', JSON.stringify(value, null, 2));
    source.tabIndex = 0;
    return element('details', '', element('summary', '', 'As the service has it'), source);
}
