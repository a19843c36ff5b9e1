// A text area with line numbers, and findings written on their lines.
import { byId, element, fill, find } from '../dom.js';

/** @import { Finding } from '../detent.js' */

const LINE_PX = 20;

export function mountEditor() {
    const text = find('file-text', HTMLTextAreaElement);
    const backdrop = byId('file-lines');
    /** @type {Map<number | undefined, Finding>} */
    let findingByLine = new Map();

    /** @param {number} number */
    function line(number) {
        const finding = findingByLine.get(number);
        const note = finding && element('em', '', finding.message);
        const node = element('div', '', element('span', '', String(number)), note);
        if (finding) node.dataset.tone = finding.severity;
        return node;
    }

    function draw() {
        const first = Math.floor(text.scrollTop / LINE_PX) + 1;
        const inView = Math.ceil(text.clientHeight / LINE_PX) + 1;
        const length = Math.min(inView, text.value.split('\n').length - first + 1);
        fill(backdrop, ...Array.from({ length }, (_, i) => line(first + i)));
        backdrop.style.top = `${-(text.scrollTop % LINE_PX)}px`;
    }

    /** @param {Finding[]} findings The last one on a line is written there. */
    function mark(findings) {
        findingByLine = new Map(findings.map((finding) => [finding.line, finding]));
        draw();
    }

    /** @param {Finding} finding */
    function scrollTo({ line: number = 1 }) {
        text.scrollTop = number * LINE_PX - text.clientHeight / 2;
    }

    /** @param {Finding} finding */
    function jumpTo(finding) {
        const { line: number = 1, column = 1 } = finding;
        const before = text.value.split('\n', number - 1);
        const offset = before.reduce((sum, { length }) => sum + length + 1, column - 1);
        text.focus();
        text.setSelectionRange(offset, offset);
        scrollTo(finding);
    }

    text.addEventListener('scroll', draw);
    text.addEventListener('input', draw);
    new ResizeObserver(draw).observe(text);
    return { text, mark, scrollTo, jumpTo };
}
