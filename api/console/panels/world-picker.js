import { openWorld } from '../address.js';
import { byId, find, onSubmit } from '../dom.js';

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
        const chosen = ids.includes(picker.value) ? picker.value : current;
        picker.replaceChildren(...ids.map((id) => new Option(id, id, false, id === chosen)));
        picker.title = current;
    }

    // If the list cannot be had, the old one stays, and the connection's status says why.
    const refresh = () => listIds().then(show, () => {});
    show([]);
    void refresh();
    byId('world-form').hidden = false;
    picker.addEventListener('pointerenter', refresh);
    picker.addEventListener('focus', refresh);
    // A choice alone opens nothing, since the arrow keys make one at each step.
    picker.addEventListener('change', () => (byId('world-open').hidden = picker.value === current));
    const open = () => picker.value !== current && openWorld(picker.value);
    picker.addEventListener('keydown', ({ key }) => key === 'Enter' && open());
    onSubmit('world-form', open);
}
