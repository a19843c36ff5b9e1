import { element } from '../dom.js';

/** @typedef {{node: HTMLElement, refresh?: () => void}} Row */

/**
 * A scrolling list of which only the rows in view exist, so its cost does not grow with its length.
 * A row belongs to one item for all its life, so the focus stays on what the user put it on.
 * @template Item
 */
export class LongList {
    /** @type {Item[]} */
    #items = [];
    /** @type {Map<Item, Row>} */
    #rows = new Map();
    #sheet = element('div', 'sheet');
    // Kept here, because asking the page for them would make it lay itself out each time.
    #top = 0;
    #height = 0;
    #rowPx = 1;

    /**
     * @param {HTMLElement} viewport Its `--row` is the height of a row.
     * @param {(item: Item) => Row} createRow
     * @param {{tabsThrough: boolean}} options Whether Tab stops at each row, or at one.
     */
    constructor(viewport, createRow, { tabsThrough }) {
        this.viewport = viewport;
        this.createRow = createRow;
        this.tabsThrough = tabsThrough;
        viewport.append(this.#sheet);
        viewport.addEventListener('scroll', () => this.#measure());
        viewport.addEventListener('keydown', (event) => this.#onKey(event));
        new ResizeObserver(() => this.#measure()).observe(viewport);
    }

    get isScrolled() {
        return this.#top > 0;
    }

    /** @param {Item[]} items */
    show(items) {
        this.#items = items;
        const indexes = this.#indexesToShow();
        const wanted = new Set(indexes.map((index) => items[index]));
        for (const [item, { node }] of this.#rows) {
            if (wanted.has(item)) continue;
            node.remove();
            this.#rows.delete(item);
        }
        this.#sheet.style.height = `${items.length * this.#rowPx}px`;
        const stop = this.#focused() ?? items[indexes[0]];
        let next = this.#sheet.firstChild;
        for (const index of indexes) {
            const row = this.#rows.get(items[index]) ?? this.createRow(items[index]);
            this.#rows.set(items[index], row);
            if (row.node === next) next = next.nextSibling;
            else this.#sheet.insertBefore(row.node, next);
            row.node.style.top = `${index * this.#rowPx}px`;
            row.node.tabIndex = this.tabsThrough || items[index] === stop ? 0 : -1;
            row.refresh?.();
        }
    }

    /** @param {number} index */
    scrollTo(index) {
        const top = index * this.#rowPx;
        if (index >= 0) {
            this.viewport.scrollTop = Math.min(
                Math.max(this.#top, top + this.#rowPx - this.#height),
                top,
            );
        }
        this.#measure();
    }

    #measure() {
        const { viewport } = this;
        [this.#top, this.#height] = [viewport.scrollTop, viewport.clientHeight];
        this.#rowPx = Number.parseFloat(getComputedStyle(viewport).getPropertyValue('--row'));
        this.show(this.#items);
    }

    #focused() {
        return [...this.#rows].find(([, { node }]) => node === document.activeElement)?.[0];
    }

    #indexesToShow() {
        const first = Math.floor(this.#top / this.#rowPx);
        const length = Math.min(
            Math.ceil(this.#height / this.#rowPx) + 1,
            this.#items.length - first,
        );
        const indexes = new Set(Array.from({ length }, (_, i) => first + i));
        const focused = this.#focused();
        if (focused) indexes.add(this.#items.indexOf(focused)).delete(-1);
        return [...indexes].sort((a, b) => a - b);
    }

    /** @param {KeyboardEvent} event */
    #onKey(event) {
        const focused = this.#focused();
        if (!focused) return;
        const [from, last] = [this.#items.indexOf(focused), this.#items.length - 1];
        const page = Math.floor(this.#height / this.#rowPx);
        const tab = this.tabsThrough ? (event.shiftKey ? -1 : 1) : 0;
        const steps = {
            ArrowDown: 1,
            ArrowUp: -1,
            PageDown: page,
            PageUp: -page,
            End: last,
            Home: -last,
            Tab: tab,
        };
        const step = Object(steps)[event.key];
        const to = Math.min(Math.max(from + step, 0), last);
        if (step === undefined || (event.key === 'Tab' && to === from)) return;
        event.preventDefault();
        this.scrollTo(to);
        this.#rows.get(this.#items[to])?.node.focus();
    }
}
