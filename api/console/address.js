// The address bar names the world, as in `#world=vault&actor=ada`, so a view can be linked to.

const parameters = () => new URLSearchParams(location.hash.slice(1));

/** @param {'world' | 'actor'} name */
export const fromAddress = (name) => parameters().get(name) || undefined;

/**
 * @param {'world' | 'actor'} name
 * @param {string} value
 */
export function putInAddress(name, value) {
    const changed = parameters();
    changed.set(name, value);
    history.replaceState(null, '', `#${changed}`);
}

/**
 * A page shows one world for its whole life, so nothing of one can linger in the next.
 * @param {string} id
 */
export function openWorld(id) {
    putInAddress('world', id);
    location.reload();
}
