import { byId } from '../dom.js';

/**
 * Each tab of the list shows the elements that its `aria-controls` names.
 * @param {string} listId
 * @param {(tabId: string) => void} onOpen
 */
export function mountTabs(listId, onOpen) {
    const tabs = [...byId(listId).querySelectorAll('button')];

    /** @param {string} id */
    function open(id) {
        for (const tab of tabs) {
            tab.ariaSelected = String(tab.id === id);
            for (const part of tab.getAttribute('aria-controls')?.split(' ') ?? []) {
                byId(part).hidden = tab.id !== id;
            }
        }
        onOpen(id);
    }

    tabs.forEach((tab, index) => {
        tab.addEventListener('click', () => open(tab.id));
        tab.addEventListener('keydown', (event) => {
            if (event.key !== 'ArrowLeft' && event.key !== 'ArrowRight') return;
            event.preventDefault();
            const next =
                tabs[(index + (event.key === 'ArrowLeft' ? tabs.length - 1 : 1)) % tabs.length];
            next.focus();
            open(next.id);
        });
    });
    return open;
}
