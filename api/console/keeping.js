// What outlasts a reload. It belongs to this tab, and ends with it.

/** @typedef {'key' | 'actors' | 'draft' | 'action'} Name */

/** @type {(name: Name) => any} */
export function kept(name) {
    const text = sessionStorage.getItem(`detent.${name}`);
    try {
        return JSON.parse(text ?? '');
    } catch {
        return undefined;
    }
}

/**
 * What is too large for the browser's store is not kept.
 * @type {(name: Name, value: unknown) => void}
 */
export function keep(name, value) {
    sessionStorage.removeItem(`detent.${name}`);
    try {
        if (value !== undefined) sessionStorage.setItem(`detent.${name}`, JSON.stringify(value));
    } catch {
        // Nothing stale is left in its place.
    }
}
