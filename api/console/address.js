// The address bar names the view, as in `#world=vault&actor=ada`, so that it can be linked to.

/** @typedef {'world' | 'actor' | 'up' | 'mirrored'} Name */

const parameters = () => new URLSearchParams(location.hash.slice(1));

/** @param {Name} name */
export const fromAddress = (name) => parameters().get(name) || undefined;

/** @param {Partial<Record<Name, string>>} values One that is undefined is taken out. */
export function putInAddress(values) {
    const changed = parameters();
    for (const [name, value] of Object.entries(values)) {
        if (value === undefined) changed.delete(name);
        else changed.set(name, value);
    }
    history.replaceState(null, '', `#${changed}`);
}

/**
 * A page shows one world for its whole life, so nothing of one can linger in the next.
 * @param {string} id
 */
export function openWorld(id) {
    putInAddress({ world: id, up: undefined, mirrored: undefined });
    location.reload();
}
