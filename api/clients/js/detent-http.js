import { DEFAULT_BACKOFF, backoffMs } from './detent-backoff.js';

/** @import { Backoff } from './detent-backoff.js' */
/** @import { Finding, Problem } from './detent-types.js' */

/**
 * @typedef {object} ServiceOptions
 * @property {string | (() => string | Promise<string>)} [token] The key or a token. A function is
 *   asked before each request and each connection, so it can renew one that expires.
 * @property {number} [timeoutMs] For one attempt; 10 s unless given.
 * @property {number} [retryForMs] How long to go on trying; 30 s unless given. Keep it under the
 *   service's retry window.
 * @property {Backoff} [backoff]
 * @property {typeof fetch} [fetch]
 * @property {new (url: string, protocol: string) => any} [WebSocket] Needed before Node 22.
 */

/**
 * @typedef {object} HttpRequest
 * @property {string} method
 * @property {string} path With its query.
 * @property {string | Blob | object} [body] Text and bytes are sent as they are; the rest as JSON.
 * @property {number} [waitMs] How long the service may hold the request, beyond the timeout.
 * @property {boolean} [once] Do not retry.
 * @property {boolean} [asText] Do not parse the answer.
 */

const PASSING_STATUSES = new Set([0, 408, 429, 502, 503, 504]);

/** A request that failed. A game's "no" is not one: it is an answer with `outcome: "refused"`. */
export class DetentError extends Error {
    /**
     * @param {Problem} problem
     * @param {number} [retryAfterMs]
     */
    constructor({ status, code, detail, pointer, findings = [] }, retryAfterMs = 0) {
        super(detail);
        this.name = 'DetentError';
        /** The HTTP status, or 0 if no answer came. */
        this.status = status;
        this.code = code;
        this.pointer = pointer;
        this.findings = findings;
        this.retryAfterMs = retryAfterMs;
        /**
         * The id under which a write whose outcome is unknown can still be repeated.
         * @type {string | undefined}
         */
        this.requestId = undefined;
    }

    /** Whether the same request may succeed later. */
    get retryable() {
        return PASSING_STATUSES.has(this.status);
    }
}

/** A fresh request id. Make it yourself to name a press in a cancel before its answer comes. */
export function newRequestId() {
    // Node 18 has no global crypto. The ids need to be distinct, not secret.
    const words =
        globalThis.crypto?.getRandomValues(new Uint32Array(4)) ??
        Uint32Array.from({ length: 4 }, () => Math.random() * 2 ** 32);
    return Array.from(words, (word) => word.toString(36).padStart(7, '0')).join('');
}

/**
 * @param {Response} response
 * @param {string} text
 */
function readAnswer({ ok, status, headers }, text) {
    let parsed;
    try {
        parsed = JSON.parse(text);
    } catch {
        // A proxy's error page, most likely; its status still says whether to retry.
    }
    if (ok && parsed) return parsed;
    const foreign = { code: 'bad_answer', detail: `The answer (HTTP ${status}) is not Detent's.` };
    const retryAfterMs = Number(headers.get('Retry-After')) * 1000 || 0;
    throw new DetentError({ ...(parsed?.code ? parsed : foreign), status }, retryAfterMs);
}

/** One Detent service: its address, the credentials, and how to retry. */
export class Service {
    /**
     * @param {string} url Such as `http://127.0.0.1:7770`.
     * @param {ServiceOptions} [options]
     */
    constructor(url, options = {}) {
        if (!/^https?:\/\//.test(url)) throw new TypeError(`Not an http or https address: ${url}`);
        /** @readonly */
        this.url = url.replace(/\/+$/, '');
        /** @readonly */
        this.options = options;
    }

    async token() {
        const { token } = this.options;
        return typeof token === 'function' ? token() : token;
    }

    /** Every world, in the order of ids. */
    async worlds() {
        /** @type {{id: string, now: number, objectCount: number, subscriberCount: number}[]} */
        const worlds = [];
        for (let path = '/v1/worlds'; ;) {
            const page = await this.request({ method: 'GET', path });
            worlds.push(...page.worlds);
            if (page.next === undefined) return worlds;
            path = `/v1/worlds?after=${encodeURIComponent(page.next)}`;
        }
    }

    /**
     * Validates a world document without applying it.
     * @param {string | Blob | object} document
     * @returns {Promise<Finding[]>}
     */
    async check(document) {
        return (await this.request({ method: 'POST', path: '/v1/check', body: document })).findings;
    }

    /**
     * Calls any route, and sends the same bytes again while the failure may pass.
     * @param {HttpRequest} request
     * @param {(answer: any) => any} [unwrap] May throw a DetentError, which counts as the attempt's.
     * @returns {Promise<any>}
     */
    async request(request, unwrap = (answer) => answer) {
        const { retryForMs = 30_000, backoff = DEFAULT_BACKOFF } = this.options;
        const deadline = performance.now() + (request.once ? 0 : retryForMs);
        const { body } = request;
        const isRaw = body === undefined || typeof body === 'string' || body instanceof Blob;
        const bytes = isRaw ? body : JSON.stringify(body);
        for (let failures = 0; ; failures++) {
            try {
                return unwrap(await this.#attempt(request, bytes));
            } catch (error) {
                if (!(error instanceof DetentError && error.retryable)) throw error;
                const waitMs = Math.max(error.retryAfterMs, backoffMs(backoff, failures));
                if (performance.now() + waitMs >= deadline) throw error;
                await new Promise((resolve) => setTimeout(resolve, waitMs));
            }
        }
    }

    /**
     * @param {HttpRequest} request
     * @param {string | Blob | undefined} body
     */
    async #attempt({ method, path, waitMs = 0, asText }, body) {
        const { fetch: send = fetch, timeoutMs = 10_000 } = this.options;
        const token = await this.token();
        const headers = new Headers(
            body === undefined ? {} : { 'Content-Type': 'application/json' },
        );
        if (token) headers.set('Authorization', `Bearer ${token}`);
        const signal = AbortSignal.timeout(timeoutMs + waitMs);
        let response, text;
        try {
            response = await send(this.url + path, { method, headers, body, signal });
            text = await response.text();
        } catch (error) {
            const cause = error instanceof Error ? error.message : error;
            const detail = `No answer from ${this.url}: ${cause}`;
            throw new DetentError({ status: 0, code: 'no_answer', detail });
        }
        return asText && response.ok ? text : readAnswer(response, text);
    }
}
