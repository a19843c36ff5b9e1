import { element } from '../dom.js';

/**
 * A scrolling list of which only the rows in view exist, so its cost does not grow with its length.
 * @template Item
 */
export class LongList {
    /** @type {Item[]} */
    #items = [];
    /** @type {{node: HTMLElement, show(item: Item): void}[]} */
    #rows = [];
    #sheet = element('div', 'sheet');
    // Kept here, because asking the page for them would make it lay itself out each time.
    #top = 0;
    #height = 0;

    /**
     * @param {HTMLElement} viewport
     * @param {number} rowPx
     * @param {() => {node: HTMLElement, show(item: Item): void}} createRow
     */
    constructor(viewport, rowPx, createRow) {
        this.viewport = viewport;
        this.rowPx = rowPx;
        this.createRow = createRow;
        const measure = () => {
            [this.#top, this.#height] = [viewport.scrollTop, viewport.clientHeight];
            this.show(this.#items);
        };
        viewport.append(this.#sheet);
        viewport.addEventListener('scroll', measure);
        new ResizeObserver(measure).observe(viewport);
    }

    get isScrolled() {
        return this.#top > 0;
    }

    /** @param {Item[]} items */
    show(items) {
        const { rowPx } = this;
        const first = Math.floor(this.#top / rowPx);
        const shown = items.slice(first, first + Math.ceil(this.#height / rowPx) + 1);
        this.#items = items;
        this.#sheet.style.height = `${items.length * rowPx}px`;
        shown.forEach((item, slot) => {
            const row = (this.#rows[slot] ??= this.createRow());
            if (!row.node.isConnected) this.#sheet.append(row.node);
            row.node.style.top = `${(first + slot) * rowPx}px`;
            row.show(item);
        });
        for (const row of this.#rows.splice(shown.length)) row.node.remove();
    }

    /** @param {(item: Item) => boolean} isWanted */
    scrollTo(isWanted) {
        const top = this.#items.findIndex(isWanted) * this.rowPx;
        const isInView = top > this.#top - this.rowPx && top < this.#top + this.#height;
        if (top >= 0 && !isInView) this.viewport.scrollTop = top - this.#height / 2;
        this.show(this.#items);
    }
}
