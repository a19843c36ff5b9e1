// Entering, changing and forgetting the key or token.
import { Access, storedKey } from '../access.js';
import { putInAddress } from '../address.js';
import { byId, find, setText } from '../dom.js';
import { keep } from '../keeping.js';

/** @type {Promise<void> | undefined} */
let asking;

/**
 * Resolves once the user has entered a key, right or wrong, or has closed the dialog.
 * @param {string} [refusal] Why the service turned the last one away.
 */
export function askForKey(refusal = '') {
    return (asking ??= new Promise((resolve) => {
        const dialog = find('key-dialog', HTMLDialogElement);
        const input = find('key-input', HTMLInputElement);
        const error = byId('key-error');
        setText(byId('key-title'), refusal ? 'This service needs a key' : 'Change the key');
        setText(byId('key-limits'), refusal ? '' : new Access().limits);
        setText(error, storedKey() ? refusal : '');
        byId('sign-out').hidden = byId('key-close').hidden = refusal !== '';
        input.value = '';
        byId('key-form').onsubmit = (event) => {
            event.preventDefault();
            const key = input.value.trim().replace(/^Bearer\s+/i, '');
            if (!/^[\x20-\x7e]+$/.test(key)) {
                setText(error, 'A browser can only send a key of printable ASCII characters.');
                return;
            }
            keep('key', key);
            dialog.close();
        };
        dialog.onclose = () => {
            asking = undefined;
            resolve();
        };
        dialog.showModal();
    }));
}

/**
 * For a page that shows a world. It starts afresh if the new key has other rights.
 * @param {string} [refusal]
 */
export async function renewKey(refusal) {
    const before = JSON.stringify(new Access());
    await askForKey(refusal);
    if (JSON.stringify(new Access()) !== before) location.reload();
}

export function showAccount() {
    const { role, actor } = new Access();
    byId('account').hidden = storedKey() === '';
    setText(byId('account-role'), actor === undefined ? role : `${role} ${actor}`);
}

export function mountAccount() {
    byId('account').addEventListener('click', () => renewKey());
    byId('key-close').addEventListener('click', () =>
        find('key-dialog', HTMLDialogElement).close(),
    );
    byId('sign-out').addEventListener('click', () => {
        keep('key', undefined);
        putInAddress({ world: undefined, actor: undefined });
        location.reload();
    });
}
