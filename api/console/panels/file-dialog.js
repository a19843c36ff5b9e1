// Paste or drop a world document, see what the service finds in it, and apply it.
import { Access } from '../access.js';
import { openWorld } from '../address.js';
import { queryOf, worldPath } from '../detent-routes.js';
import { DetentError } from '../detent.js';
import { byId, element, find, onSubmit } from '../dom.js';
import { keep, kept } from '../keeping.js';
import { DOCUMENT_WAIT_MS, applyWithPreview, dryRun } from './applying.js';
import { mountEditor } from './editor.js';
import { mountFindings } from './findings.js';
import { ask } from './question.js';

/** @import { Finding, Service } from '../detent.js' */
/** @import { Session } from '../session.js' */
/** @import { ActionLog } from './action-log.js' */

const TYPING_PAUSE_MS = 250;
const EDITABLE_BYTES = 2 ** 21;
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

class FileDialog {
    #dialog = find('file-dialog', HTMLDialogElement);
    #name = find('file-world', HTMLInputElement);
    #editor = mountEditor();
    #findings = mountFindings(this.#editor);
    /**
     * Until it is edited, the service gets a file's own bytes, and so judges its encoding too.
     * @type {File | undefined}
     */
    #file;
    /** @type {Session | undefined} */
    #session;
    #edition = 0;
    /** The editor has the only copy of its text. */
    #isUnsaved = false;

    /**
     * @param {Service} service
     * @param {ActionLog} actionLog
     */
    constructor(service, actionLog) {
        const { text } = this.#editor;
        this.service = service;
        this.actionLog = actionLog;
        text.placeholder = HINT;
        text.value = kept('draft') ?? '';
        this.#isUnsaved = text.value !== '';
        text.addEventListener('input', (event) => {
            this.#file = undefined;
            this.#isUnsaved = text.value.trim() !== '';
            const isPaste = event instanceof InputEvent && event.inputType === 'insertFromPaste';
            void this.#check(isPaste ? 0 : TYPING_PAUSE_MS);
        });
        addEventListener('pagehide', () => keep('draft', this.#isUnsaved ? text.value : undefined));
        byId('file-close').addEventListener('click', () => this.#dialog.close());
    }

    /** @param {Session} session */
    follow(session) {
        this.#session = session;
        this.#name.value ||= session.world.id;
    }

    open() {
        if (this.#dialog.open) return;
        const { isKey, isServer, world } = new Access();
        byId('file-export').hidden = !this.#session || !isServer;
        byId('file-level').hidden = !isKey;
        this.#name.readOnly = !isKey;
        this.#name.value = world ?? this.#name.value;
        this.#dialog.showModal();
        void this.#check(0);
    }

    /** @param {File} file */
    async load(file) {
        const { text } = this.#editor;
        const isEditable = file.size <= EDITABLE_BYTES;
        this.open();
        const loss = element('p', '', 'What you typed has not been applied, and will be lost.');
        if (this.#isUnsaved && !(await ask('Replace the text in the editor?', 'Replace', loss))) {
            return;
        }
        text.value = isEditable ? await textOf(file) : '';
        text.placeholder = isEditable ? HINT : `${file.name} is too large to edit here.`;
        this.#file = file;
        this.#isUnsaved = false;
        if (!this.#name.readOnly) this.#name.value = file.name.replace(/\.[^.]*$/, '');
        await this.#check(0);
    }

    /** @type {(id: string, json: string) => Promise<void>} */
    loadJson(id, json) {
        return this.load(new File([inLines(json)], `${id}.json`));
    }

    async loadExport() {
        const world = this.#session?.world;
        if (world) await this.loadJson(world.id, await world.export());
    }

    async apply() {
        const id = this.#name.value.trim();
        const query = { prune: find('file-prune', HTMLInputElement).checked || undefined };
        const request = {
            method: 'PUT',
            path: worldPath(id) + queryOf(query),
            text: await this.#text(),
        };
        if (!(await applyWithPreview(this.service, id, this.#source(), query))) return;
        this.#isUnsaved = false;
        const isOpen =
            id === this.#session?.world.id && this.#session.subscription.status !== 'closed';
        this.actionLog[isOpen ? 'add' : 'addToNextPage'](`apply ${id}`, 'changed', request);
        if (isOpen) this.#dialog.close();
        else openWorld(id);
    }

    /** It changes no world until it is rolled out, so it needs no preview. */
    async saveAsLevel() {
        if (!this.#name.reportValidity()) return;
        const id = this.#name.value.trim();
        const request = { method: 'PUT', path: `/v1/levels/${encodeURIComponent(id)}` };
        const saved = await this.service.request({
            ...request,
            body: this.#source(),
            waitMs: DOCUMENT_WAIT_MS,
        });
        this.#isUnsaved = false;
        this.#findings.show(
            saved.findings ?? [],
            `Saved as revision ${saved.revision} of the level ${id}`,
        );
        this.actionLog.add(`level ${id}`, 'changed', { ...request, text: await this.#text() });
    }

    /** @param {Promise<void>} work If it fails, the dialog says why. */
    attempt(work) {
        work.catch(this.#findings.fail);
    }

    #source() {
        return this.#file ?? this.#editor.text.value;
    }

    async #text() {
        return this.#file ? textOf(this.#file) : this.#editor.text.value;
    }

    /** @param {boolean} isAllowed */
    #allow(isAllowed) {
        for (const id of ['file-apply', 'file-level']) {
            find(id, HTMLButtonElement).disabled = !isAllowed;
        }
    }

    /**
     * Only a key may check a document on its own. A server's token can try it on its world.
     * @type {(world: string | undefined) => Promise<Finding[]>}
     */
    async #findingsFor(world) {
        if (world === undefined) return this.service.check(this.#source());
        try {
            return (await dryRun(this.service, world, this.#source(), {})).findings;
        } catch (error) {
            if (error instanceof DetentError && error.findings.length > 0) return error.findings;
            throw error;
        }
    }

    /** @param {number} delayMs Without one, nobody is typing, so the view may move to an error. */
    async #check(delayMs) {
        const edition = ++this.#edition;
        const { isServer, world, limits } = new Access();
        this.#allow(false);
        await new Promise((resolve) => setTimeout(resolve, delayMs));
        if (edition !== this.#edition) return;
        if (!isServer) {
            this.#findings.fail(`Only a server may check or apply a document. ${limits}`);
        } else if (this.#source() === '') this.#findings.show([], '');
        if (!isServer || this.#source() === '') return;
        try {
            const findings = await this.#findingsFor(world);
            if (edition !== this.#edition) return;
            this.#findings.show(findings);
            const error = findings.find(({ severity }) => severity === 'error');
            if (error && delayMs === 0) this.#editor.scrollTo(error);
            this.#allow(error === undefined);
        } catch (error) {
            if (edition !== this.#edition) return;
            this.#findings.fail(error);
            this.#allow(true);
        }
    }
}

/**
 * @param {Service} service
 * @param {ActionLog} actionLog
 */
export function mountFileDialog(service, actionLog) {
    const dialog = new FileDialog(service, actionLog);
    const chooser = find('file-input', HTMLInputElement);
    byId('open-file').addEventListener('click', () => dialog.open());
    byId('welcome-file').addEventListener('click', () => dialog.open());
    byId('file-export').addEventListener('click', () => dialog.attempt(dialog.loadExport()));
    byId('file-level').addEventListener('click', () => dialog.attempt(dialog.saveAsLevel()));
    byId('file-browse').addEventListener('click', () => chooser.click());
    chooser.addEventListener('change', () => {
        if (chooser.files?.[0]) dialog.attempt(dialog.load(chooser.files[0]));
        chooser.value = '';
    });
    onSubmit('file-form', () => dialog.attempt(dialog.apply()));
    addEventListener('dragover', (event) => event.preventDefault());
    addEventListener('drop', (event) => {
        const file = event.dataTransfer?.files[0];
        if (!file) return;
        event.preventDefault();
        dialog.attempt(dialog.load(file));
    });
    return dialog;
}
