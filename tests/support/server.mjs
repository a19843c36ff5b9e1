// Runs the binary that DETENT_BINARY names, for tests in JavaScript: the twin of server.h.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import process from 'node:process';
import { createInterface } from 'node:readline';

const PATIENCE_MS = 30000;

/** @type {Set<Server>} */
const servers = new Set();
process.on('exit', () => servers.forEach((server) => server.discard()));
for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => process.exit(1));
}

/**
 * @typedef {object} ServerOptions
 * @property {string} [binary] In place of DETENT_BINARY.
 * @property {string[]} [flags] Further arguments of `detent serve`.
 * @property {Record<string, string>} [environment] Further variables.
 * @property {string} [key] Becomes DETENT_KEY, and the default token of `call`.
 * @property {string} [store] The default is a SQLite file in a temporary directory.
 */

/** @param {string} name */
function requiredVariable(name) {
    const value = process.env[name];
    if (!value) {
        throw new Error(`set ${name}, or run the test with ctest`);
    }
    return value;
}

/** @param {string} relative A path in the source tree, such as `schemas/examples/demo.json`. */
export function sourcePath(relative) {
    return join(requiredVariable('DETENT_SOURCE_DIR'), relative);
}

export class Server {
    url = '';
    port = 0;
    /** What it has written to stderr, over all of its starts. */
    log = '';
    directory = mkdtempSync(join(tmpdir(), 'detent-test-'));
    /** @type {import('node:child_process').ChildProcess | undefined} */
    #child;
    /** @type {Promise<unknown[]>} */
    #closed = Promise.resolve([]);

    /** @param {ServerOptions} options They may be changed before a restart. */
    constructor(options) {
        this.options = options;
        servers.add(this);
    }

    /** Undefined while it is down. */
    get pid() {
        return this.#child?.pid;
    }

    /** Starts it on the same store and port, after a kill -9 if it still runs. */
    async restart() {
        await this.kill();
        const { binary, flags = [], environment, key, store } = this.options;
        const inherited = Object.entries(process.env).filter(([name]) => !/^DETENT_/.test(name));
        const env = { ...Object.fromEntries(inherited), DETENT_KEY: key, ...environment };
        const listen = ['--listen', `127.0.0.1:${this.port}`];
        const storage = ['--store', store ?? join(this.directory, 'detent.db')];
        const command = ['serve', ...listen, ...storage, ...flags];
        const child = spawn(binary ?? requiredVariable('DETENT_BINARY'), command, { env });
        this.#child = child;
        this.#closed = once(child, 'close');
        child.stderr.setEncoding('utf8').on('data', (text) => (this.log += text));
        const signal = AbortSignal.timeout(PATIENCE_MS);
        const firstLine = once(createInterface(child.stdout), 'line', { signal }).catch(() => []);
        const [line] = await Promise.race([firstLine, this.#closed]);
        const listening = /^listening on http:.*:(\d+)$/.exec(String(line));
        if (!listening) {
            await this.kill();
            throw new Error(`the server did not start: ${line}\n${this.log}`);
        }
        this.port = Number(listening[1]);
        this.url = `http://127.0.0.1:${this.port}`;
    }

    /** Sends SIGTERM and requires exit status 0, so that a sanitizer's report fails the test. */
    async stop() {
        if (this.#child) {
            const [status, signal] = await this.#end('SIGTERM');
            if (status !== 0) {
                throw new Error(`the server ended with ${status ?? signal}:\n${this.log}`);
            }
        }
    }

    /** kill -9. */
    async kill() {
        await this.#end('SIGKILL');
    }

    /** @param {NodeJS.Signals} signal */
    async #end(signal) {
        const child = this.#child;
        child?.kill(signal);
        const impatience = setTimeout(() => child?.kill('SIGKILL'), PATIENCE_MS);
        const ending = await this.#closed;
        clearTimeout(impatience);
        this.#child = undefined;
        return ending;
    }

    /** Leaves nothing behind. It runs by itself when the test process ends. */
    discard() {
        this.#child?.kill('SIGKILL');
        rmSync(this.directory, { recursive: true, force: true });
    }

    /**
     * One HTTP call. A body that is not a string is sent as JSON, and a JSON answer is parsed.
     * @param {string} method
     * @param {string} path
     * @param {unknown} [body]
     * @param {{token?: string | null, headers?: Record<string, string>}} [options]
     * @returns {Promise<{status: number, headers: Headers, body: any}>}
     */
    async call(method, path, body, { token = this.options.key, headers } = {}) {
        const response = await fetch(this.url + path, {
            method,
            headers: { ...(token ? { authorization: `Bearer ${token}` } : {}), ...headers },
            body: body === undefined || typeof body === 'string' ? body : JSON.stringify(body),
            signal: AbortSignal.timeout(PATIENCE_MS),
        });
        const isJson = /json/.test(response.headers.get('content-type') ?? '');
        const content = await (isJson ? response.json() : response.text());
        return { status: response.status, headers: response.headers, body: content };
    }
}

/**
 * Resolves once the server listens. End it with `stop`.
 * @param {ServerOptions} [options]
 */
export async function startServer(options = {}) {
    const server = new Server(options);
    await server.restart();
    return server;
}
