import { byId, find } from '../dom.js';

const STORAGE_NAME = 'detent.key';

/** @type {Promise<void> | undefined} */
let asking;

export const storedKey = () => sessionStorage.getItem(STORAGE_NAME) ?? '';

/**
 * A token cannot list worlds, but it names its own. The key names none.
 * @param {string} token
 * @returns {string | undefined}
 */
export function worldOfToken(token) {
    try {
        const claims = atob((token.split('.')[1] ?? '').replaceAll('-', '+').replaceAll('_', '/'));
        const bytes = Uint8Array.from(claims, (letter) => letter.charCodeAt(0));
        return JSON.parse(new TextDecoder().decode(bytes)).world;
    } catch {
        return undefined;
    }
}

/**
 * Resolves once the user has entered a key, right or wrong.
 * @param {string} refusal Why the service turned the last one away.
 */
export function askForKey(refusal) {
    return (asking ??= new Promise((resolve) => {
        const dialog = find('key-dialog', HTMLDialogElement);
        const input = find('key-input', HTMLInputElement);
        const error = byId('key-error');
        error.textContent = storedKey() ? refusal : '';
        input.value = '';
        byId('key-form').onsubmit = (event) => {
            event.preventDefault();
            const key = input.value.trim();
            if (!/^[\x20-\x7e]+$/.test(key)) {
                error.textContent = 'A browser can only send a key of printable ASCII characters.';
                return;
            }
            sessionStorage.setItem(STORAGE_NAME, key);
            dialog.close();
        };
        dialog.onclose = () => {
            asking = undefined;
            resolve();
        };
        dialog.showModal();
    }));
}
