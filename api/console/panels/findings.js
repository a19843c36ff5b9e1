// What the service found in a document: a verdict, a list, and marks in the editor.
import { DetentError } from '../detent.js';
import { badge, button, byId, element, fill } from '../dom.js';
import { counted, messageOf } from '../words/basic.js';

/** @import { Finding } from '../detent.js' */
/** @import { mountEditor } from './editor.js' */

const SHOWN = 200;
const SEVERITIES = ['error', 'warning', 'info'];

/** @param {Finding[]} findings */
function summary(findings) {
    const count = (/** @type {string} */ severity) =>
        findings.filter((finding) => finding.severity === severity).length;
    const parts = ['error', 'warning'].filter(count).map((noun) => counted(count(noun), noun));
    return parts.join(', ') || 'No problems found';
}

/** @param {ReturnType<typeof mountEditor>} editor */
export function mountFindings(editor) {
    const verdict = byId('file-verdict');

    /** @param {Finding} finding */
    function row(finding) {
        const { severity, line, column, message, code } = finding;
        const place = element('span', 'mono', line ? `${line}:${column}` : '');
        const parts = [
            badge(severity),
            place,
            element('span', '', message),
            element('code', '', code),
        ];
        return element(
            'li',
            '',
            button('quiet', () => editor.jumpTo(finding), ...parts),
        );
    }

    /** @param {Finding[]} findings */
    function show(findings, text = summary(findings)) {
        const rank = (/** @type {Finding} */ { severity }) => SEVERITIES.indexOf(severity);
        const worstFirst = [...findings].sort((a, b) => rank(a) - rank(b));
        editor.mark([...worstFirst].reverse());
        fill(byId('findings'), ...worstFirst.slice(0, SHOWN).map(row));
        verdict.textContent = text;
        verdict.dataset.tone = worstFirst[0]?.severity ?? 'committed';
    }

    /** @param {unknown} error */
    function fail(error) {
        show(error instanceof DetentError ? error.findings : [], messageOf(error));
        verdict.dataset.tone = 'error';
    }

    return { show, fail };
}
