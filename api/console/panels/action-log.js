// What the user did, each with the curl command that does the same.
import { curlCommand } from '../curl.js';
import { routeOf } from '../detent.js';
import { badge, button, byId, element } from '../dom.js';
import { icon } from '../icons.js';
import { storedKey } from './key-dialog.js';

/** @import { Service } from '../detent.js' */
/** @import { Session } from '../session.js' */

const KEPT = 100;

/**
 * @param {HTMLElement} code
 * @returns {Promise<boolean>}
 */
async function copy(code) {
    try {
        await navigator.clipboard.writeText(code.textContent ?? '');
        return true;
    } catch {
        // Plain HTTP away from loopback has no clipboard interface.
        getSelection()?.selectAllChildren(code);
        return document.execCommand('copy');
    }
}

/** @param {Service} service */
export function mountActionLog(service) {
    const list = byId('action-log');

    /**
     * @param {string} title
     * @param {string} outcome
     * @param {Parameters<typeof curlCommand>[1]} request
     */
    function add(title, outcome, request) {
        const code = element('code', '', curlCommand(service.url, request, storedKey() !== ''));

        const label = element('span', '', 'Copy curl');
        const onCopy = async () =>
            (label.textContent = (await copy(code)) ? 'Copied' : 'Press Ctrl+C');
        const copier = button('quiet', onCopy, icon('copy'), label);
        copier.addEventListener('pointerleave', () => (label.textContent = 'Copy curl'));
        list.prepend(element('li', '', element('b', '', title), badge(outcome), copier, code));
        list.children[KEPT]?.remove();
    }

    /** @param {Session} session */
    function follow(session) {
        session.on('action', ({ operation, answer }) => {
            const { op, object, actor } = operation;
            const outcome = answer ? (answer.outcome ?? 'changed') : 'failed';
            // Under the same request id, the copy would only get this answer again.
            const request = routeOf(session.world.id, { ...operation, requestId: undefined });
            add(`${op} ${object ?? actor ?? 'clock'}`, outcome, request);
        });
    }

    return { add, follow };
}
