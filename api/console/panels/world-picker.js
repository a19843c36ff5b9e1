import { openWorld } from '../address.js';
import { find } from '../dom.js';

/**
 * @param {string} current
 * @param {() => Promise<string[]>} listIds
 */
export function mountWorldPicker(current, listIds) {
    const picker = find('world-picker', HTMLSelectElement);

    /** @param {string[]} found */
    function show(found) {
        const ids = found.includes(current) ? found : [current, ...found];
        if (ids.length === picker.length && ids.every((id, i) => picker.options[i]?.value === id)) {
            return;
        }
        picker.replaceChildren(...ids.map((id) => new Option(id, id, false, id === current)));
    }

    // If the list cannot be had, the old one stays, and the connection's status says why.
    const refresh = () => listIds().then(show, () => {});
    show([]);
    void refresh();
    picker.hidden = false;
    picker.addEventListener('pointerenter', refresh);
    picker.addEventListener('focus', refresh);
    picker.addEventListener('change', () => openWorld(picker.value));
}
