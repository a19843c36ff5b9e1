// Paste or drop a world document, see what the service finds in it, and apply it.
import { openWorld } from '../address.js';
import { queryOf, worldPath } from '../detent-routes.js';
import { DetentError, World } from '../detent.js';
import { badge, button, byId, element, fill, find } from '../dom.js';
import { counted, messageOf } from '../wording.js';
import { mountEditor } from './editor.js';

/** @import { Finding, Service } from '../detent.js' */
/** @import { Session } from '../session.js' */
/** @import { mountActionLog } from './action-log.js' */

const TYPING_PAUSE_MS = 250;
const EDITABLE_BYTES = 2 ** 21;
const FINDINGS_SHOWN = 200;
const SEVERITIES = ['error', 'warning', 'info'];
const HINT = 'Paste a world document, or drop a file anywhere on the page.';

/** @param {Blob} file */
async function textOf(file) {
    const bytes = new Uint8Array(await file.arrayBuffer());
    const encoding = { 0xff: 'utf-16le', 0xfe: 'utf-16be' }[bytes[0] ?? 0] ?? 'utf-8';
    return new TextDecoder(encoding).decode(bytes);
}

/**
 * Gives each member of a document, and each item of its lists, a line. It only adds white space,
 * where parsing and printing would round large numbers.
 * @param {string} json
 */
function inLines(json) {
    let depth = 0;
    const newLine = () => `\n${'  '.repeat(depth)}`;
    return json.replace(/"(?:[^"\\]|\\.)*"|[[\]{},]/g, (token) => {
        if (token === '{' || token === '[') return ++depth <= 2 ? token + newLine() : token;
        if (token === '}' || token === ']') return --depth < 2 ? newLine() + token : token;
        return token === ',' && depth <= 2 ? token + newLine() : token;
    });
}

/** @param {Finding[]} findings */
function summary(findings) {
    const count = (/** @type {string} */ severity) =>
        findings.filter((finding) => finding.severity === severity).length;
    const parts = ['error', 'warning'].filter(count).map((noun) => counted(count(noun), noun));
    return parts.join(', ') || 'No problems found';
}

class FileDialog {
    #dialog = find('file-dialog', HTMLDialogElement);
    #worldName = find('file-world', HTMLInputElement);
    #applier = find('file-apply', HTMLButtonElement);
    #editor = mountEditor();
    /**
     * Until it is edited, the service gets a file's own bytes, and so judges its encoding too.
     * @type {File | undefined}
     */
    #file;
    /** @type {Session | undefined} */
    #session;
    #edition = 0;

    /**
     * @param {Service} service
     * @param {ReturnType<typeof mountActionLog>} actionLog
     */
    constructor(service, actionLog) {
        this.service = service;
        this.actionLog = actionLog;
        this.#editor.text.placeholder = HINT;
        this.#editor.text.addEventListener('input', (event) => {
            this.#file = undefined;
            const isPaste = event instanceof InputEvent && event.inputType === 'insertFromPaste';
            void this.#check(isPaste ? 0 : TYPING_PAUSE_MS);
        });
        byId('file-close').addEventListener('click', () => this.#dialog.close());
        byId('file-export').hidden = true;
    }

    /** @param {Session} session */
    follow(session) {
        this.#session = session;
        this.#worldName.value ||= session.world.id;
        byId('file-export').hidden = false;
    }

    open() {
        if (!this.#dialog.open) this.#dialog.showModal();
    }

    /** @param {File} file */
    async load(file) {
        const { text } = this.#editor;
        const isEditable = file.size <= EDITABLE_BYTES;
        this.open();
        try {
            text.value = isEditable ? await textOf(file) : '';
        } catch (error) {
            this.#fail(error);
            return;
        }
        text.placeholder = isEditable ? HINT : `${file.name} is too large to edit here.`;
        this.#file = file;
        this.#worldName.value = file.name.replace(/\.[^.]*$/, '');
        await this.#check(0);
    }

    async loadExport() {
        const id = this.#session?.world.id ?? '';
        try {
            const text = (await this.#session?.world.export()) ?? '';
            await this.load(new File([inLines(text)], `${id}.json`));
        } catch (error) {
            this.#fail(error);
        }
    }

    async apply() {
        const id = this.#worldName.value;
        const options = find('file-prune', HTMLInputElement).checked ? { prune: true } : {};
        try {
            await new World(this.service, id).apply(this.#source(), options);
        } catch (error) {
            this.#fail(error);
            return;
        }
        if (id !== this.#session?.world.id || this.#session.subscription.status === 'closed') {
            openWorld(id);
            return;
        }
        const [path, file] = [worldPath(id) + queryOf(options), this.#file?.name ?? `${id}.json`];
        this.actionLog.add(`apply ${id}`, 'changed', { method: 'PUT', path, file });
        this.#dialog.close();
        await this.#session.refreshInfo();
    }

    #source() {
        return this.#file ?? this.#editor.text.value;
    }

    /** @param {number} delayMs Without one, nobody is typing, so the view may move to an error. */
    async #check(delayMs) {
        const edition = ++this.#edition;
        this.#applier.disabled = true;
        await new Promise((resolve) => setTimeout(resolve, delayMs));
        if (edition !== this.#edition) return;
        if (this.#source() === '') {
            this.#show([], '');
            return;
        }
        try {
            const findings = await this.service.check(this.#source());
            if (edition !== this.#edition) return;
            this.#show(findings, summary(findings));
            const error = findings.find(({ severity }) => severity === 'error');
            if (error && delayMs === 0) this.#editor.scrollTo(error);
            this.#applier.disabled = error !== undefined;
        } catch (error) {
            if (edition !== this.#edition) return;
            // A token may apply a document though it may not check one.
            this.#fail(error);
            this.#applier.disabled = false;
        }
    }

    /** @param {unknown} error */
    #fail(error) {
        this.#show(error instanceof DetentError ? error.findings : [], messageOf(error));
        byId('file-verdict').dataset.tone = 'error';
    }

    /**
     * @param {Finding[]} findings
     * @param {string} verdict
     */
    #show(findings, verdict) {
        const rank = (/** @type {Finding} */ { severity }) => SEVERITIES.indexOf(severity);
        const worstFirst = [...findings].sort((a, b) => rank(a) - rank(b));
        this.#editor.mark([...worstFirst].reverse());
        fill(byId('findings'), ...worstFirst.slice(0, FINDINGS_SHOWN).map((one) => this.#row(one)));
        byId('file-verdict').textContent = verdict;
        byId('file-verdict').dataset.tone = worstFirst[0]?.severity ?? 'committed';
    }

    /** @param {Finding} finding */
    #row(finding) {
        const place = element(
            'span',
            'mono',
            finding.line ? `${finding.line}:${finding.column}` : '',
        );
        const parts = [
            badge(finding.severity),
            place,
            element('span', '', finding.message),
            element('code', '', finding.code),
        ];
        return element(
            'li',
            '',
            button('quiet', () => this.#editor.jumpTo(finding), ...parts),
        );
    }
}

/**
 * @param {Service} service
 * @param {ReturnType<typeof mountActionLog>} actionLog
 */
export function mountFileDialog(service, actionLog) {
    const dialog = new FileDialog(service, actionLog);
    const chooser = find('file-input', HTMLInputElement);
    byId('open-file').addEventListener('click', () => dialog.open());
    byId('welcome-file').addEventListener('click', () => dialog.open());
    byId('file-export').addEventListener('click', () => dialog.loadExport());
    byId('file-browse').addEventListener('click', () => chooser.click());
    chooser.addEventListener('change', () => {
        if (chooser.files?.[0]) void dialog.load(chooser.files[0]);
        chooser.value = '';
    });
    byId('file-form').addEventListener('submit', (event) => {
        event.preventDefault();
        void dialog.apply();
    });
    addEventListener('dragover', (event) => event.preventDefault());
    addEventListener('drop', (event) => {
        const file = event.dataTransfer?.files[0];
        if (!file) return;
        event.preventDefault();
        void dialog.load(file);
    });
    return dialog;
}
