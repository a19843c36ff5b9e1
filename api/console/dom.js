// Building the page. Strings only ever become text nodes, so no name can become markup.

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function element(tag, className = '', ...children) {
    const node = document.createElement(tag);
    if (className) node.className = className;
    fill(node, ...children);
    return node;
}

/**
 * @param {Element} node
 * @param {Child[]} children
 */
export function fill(node, ...children) {
    node.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

/**
 * @param {string} className
 * @param {() => unknown} onClick
 * @param {Child[]} children
 */
export function button(className, onClick, ...children) {
    const node = element('button', className, ...children);
    node.type = 'button';
    node.addEventListener('click', onClick);
    return node;
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function find(id, kind) {
    const node = document.getElementById(id);
    if (!(node instanceof kind)) throw new Error(`The page has no ${kind.name} #${id}.`);
    return node;
}

/** @param {string} id */
export const byId = (id) => find(id, HTMLElement);

/**
 * Leaves equal text alone, so that a selection in it survives.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
    if (node.textContent !== text) node.textContent = text;
}

/**
 * For a place that may be too narrow for the text. The tooltip has all of it.
 * @template {HTMLElement} Kind
 * @param {Kind} node
 * @param {string} text
 */
export function setLabel(node, text, whole = text) {
    setText(node, text);
    if (node.title !== whole) node.title = whole;
    return node;
}

/**
 * @param {string} id A form's.
 * @param {() => unknown} act
 */
export function onSubmit(id, act) {
    byId(id).addEventListener('submit', (event) => {
        event.preventDefault();
        act();
    });
}

/**
 * A word whose colour the style sheet chooses.
 * @param {HTMLElement} node
 * @param {string} word
 */
export function setBadge(node, word) {
    setText(node, word);
    if (node.dataset.tone !== word) node.dataset.tone = word;
    return node;
}

/** @param {string} word */
export const badge = (word) => setBadge(element('span', 'badge'), word);

/**
 * Any number of calls to the result run `work` once, before the next frame.
 * @param {() => void} work
 * @param {number} [restMs] The least time between two runs.
 */
export function coalesced(work, restMs = 0) {
    let due = false;
    let lastMs = -Infinity;
    const run = () => {
        due = false;
        lastMs = performance.now();
        work();
    };
    return () => {
        if (due) return;
        due = true;
        const waitMs = lastMs + restMs - performance.now();
        if (waitMs > 0) setTimeout(() => requestAnimationFrame(run), waitMs);
        else requestAnimationFrame(run);
    };
}
