// What the user did, each with the curl command that does the same.
import { storedKey } from '../access.js';
import { curlCommand } from '../curl.js';
import { routeOf } from '../detent.js';
import { badge, button, byId, element, setLabel } from '../dom.js';
import { icon } from '../icons.js';
import { keep, kept } from '../keeping.js';
import { answerText } from '../words/events.js';

/** @import { Request } from '../curl.js' */
/** @import { Service } from '../detent.js' */
/** @import { Session } from '../session.js' */

const KEPT = 100;
const LETTERS_SHOWN = 1000;

/**
 * @param {string} text
 * @param {HTMLElement} code Where it is shown.
 */
async function copy(text, code) {
    try {
        await navigator.clipboard.writeText(text);
        return true;
    } catch {
        // Plain HTTP away from loopback has no clipboard interface.
        code.textContent = text;
        getSelection()?.selectAllChildren(code);
        return document.execCommand('copy');
    }
}

/**
 * @typedef {(title: string, outcome: string, request: Request, detail?: string) => void} Add
 * @typedef {{add: Add, addToNextPage: Add, follow(session: Session): void}} ActionLog
 */

/** @type {(service: Service) => ActionLog} */
export function mountActionLog(service) {
    const list = byId('action-log');

    /** @type {Add} */
    function add(title, outcome, request, detail) {
        const command = curlCommand(service.url, request, storedKey() !== '');
        const code = setLabel(element('code'), command.slice(0, LETTERS_SHOWN));
        const label = element('span', '', 'Copy curl');
        const onCopy = async () =>
            (label.textContent = (await copy(command, code)) ? 'Copied' : 'Press Ctrl+C');
        const copier = button('quiet', onCopy, icon('copy'), label);
        copier.addEventListener('pointerleave', () => (label.textContent = 'Copy curl'));
        const why = Boolean(detail) && element('p', '', detail);
        list.prepend(element('li', '', element('b', '', title), badge(outcome), copier, why, code));
        list.children[KEPT]?.remove();
    }

    /** @param {Session} session */
    function follow(session) {
        session.on('action', ({ operation, answer, error }) => {
            const { op, object, actor } = operation;
            const outcome = answer ? (answer.outcome ?? 'changed') : 'failed';
            // Under the same request id, the copy would only get this answer again.
            const request = routeOf(session.world.id, { ...operation, requestId: undefined });
            add(
                `${op} ${object ?? actor ?? 'clock'}`,
                outcome,
                request,
                answer ? answerText(answer) : error,
            );
        });
    }

    /** @type {Add} */
    const addToNextPage = (...action) => keep('action', action);

    /** @type {Parameters<Add> | undefined} */
    const last = kept('action');
    keep('action', undefined);
    if (last) add(...last);
    return { add, addToNextPage, follow };
}
