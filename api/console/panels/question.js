import { byId, fill, find, setText } from '../dom.js';

/** @import { Child } from '../dom.js' */

/**
 * Shows something that the user must agree to first.
 * @param {string} title
 * @param {string} yes The label of the button that agrees.
 * @param {Child[]} children
 * @returns {Promise<boolean>}
 */
export function ask(title, yes, ...children) {
    const dialog = find('question', HTMLDialogElement);
    if (dialog.open) return Promise.resolve(false);
    setText(byId('question-title'), title);
    setText(byId('question-yes'), yes);
    fill(byId('question-body'), ...children);
    dialog.showModal();
    return new Promise((resolve) => {
        const answer = (/** @type {boolean} */ agrees) => (/** @type {Event} */ event) => {
            event.preventDefault();
            dialog.close();
            resolve(agrees);
        };
        byId('question-form').onsubmit = answer(true);
        byId('question-no').onclick = dialog.oncancel = answer(false);
    });
}
