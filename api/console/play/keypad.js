import { button, element } from '../dom.js';
import { ask } from '../panels/question.js';

const INPUT_BYTES_MOST = 256;

/**
 * Undefined if the user gives up.
 * @param {string} object
 */
export async function askForCode(object) {
    const input = Object.assign(element('input', 'mono'), {
        id: 'code-input',
        required: true,
        autofocus: true,
        autocomplete: 'off',
        spellcheck: false,
        maxLength: INPUT_BYTES_MOST,
    });
    input.setAttribute('aria-label', 'Code');

    /** @type {(label: string, edit: (code: string) => string) => HTMLElement} */
    function key(label, edit) {
        const node = button('', () => (input.value = edit(input.value)), label);
        // So that Enter still sends the code.
        node.addEventListener('mousedown', (event) => event.preventDefault());
        return node;
    }
    const digit = (/** @type {string} */ label) => key(label, (code) => code + label);
    const keys = [
        ...[...'123456789'].map(digit),
        key('Clear', () => ''),
        digit('0'),
        key('Back', (code) => code.slice(0, -1)),
    ];
    const isSent = await ask(
        `Code for ${object}`,
        'Enter',
        element('div', 'keypad', input, ...keys),
    );
    return isSent ? input.value : undefined;
}
