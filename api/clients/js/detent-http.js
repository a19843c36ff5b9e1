import { DEFAULT_BACKOFF, backoffMs, pause, stopwatch } from './detent-backoff.js';
import { DetentError } from './detent-error.js';
import { pathOf, queryOf, worldPath } from './detent-routes.js';

/** @import { Backoff } from './detent-backoff.js' */
/** @import { Commit, CommitSearch, Finding, Rollout, WorldRow } from './detent-types.js' */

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
 * @property {boolean} [safe] It changes nothing. A GET is safe unless this says otherwise.
 * @property {boolean} [repeatable] A second copy has no second effect, so it is sent again after
 *   a lost answer. So is a body with a `requestId`, unless this says otherwise.
 * @property {boolean} [asText] Do not parse the answer.
 * @property {AbortSignal} [signal] Gives the request up.
 */

// A guest's token lasts an hour, so several renewals in a row may fail.
const GUEST_RENEWAL_MS = 10 * 60_000;

/** A document may take long, and sending it twice changes nothing. */
export const OF_DOCUMENTS = { repeatable: true, waitMs: 60_000 };

/** @param {string} id */
const levelPath = (id) => `/v1${pathOf('level', id)}`;

/** @type {<T>(items: AsyncIterable<T>) => Promise<T[]>} */
async function collect(items) {
    const all = [];
    for await (const item of items) all.push(item);
    return all;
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
    const etag = headers.get('ETag');
    if (ok && parsed) return etag ? { ...parsed, etag } : parsed;
    const foreign = { code: 'bad_answer', detail: `The answer (HTTP ${status}) is not Detent's.` };
    const retryAfterMs = Number(headers.get('Retry-After')) * 1000 || undefined;
    throw new DetentError({ ...(parsed?.code ? parsed : foreign), status }, retryAfterMs);
}

/** One Detent service: its address, the credentials, and how to retry. */
export class Service {
    /** @type {{token?: string} | undefined} */
    #guest;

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
        const token = this.#guest?.token ?? this.options.token;
        return typeof token === 'function' ? token() : token;
    }

    /**
     * Gets a guest's token, and uses and renews it until `stop` is called. If the `token`
     * option is a guest's that has not expired, this goes on as the same actor.
     * @param {string} world One with `guests` on.
     * @returns {Promise<{actor: string, stop: () => void}>}
     */
    async joinAsGuest(world, { renewEveryMs = GUEST_RENEWAL_MS } = {}) {
        const request = { method: 'POST', path: `${worldPath(world)}/tokens`, safe: true };
        const guest = await this.request(request);
        this.#guest = guest;
        const renew = async () => (guest.token = (await this.request(request)).token);
        // If every renewal fails, the token ends, and the calls and the stream then say so.
        const timer = setInterval(() => void renew().catch(() => {}), renewEveryMs);
        Object(timer).unref?.(); // It should not keep Node running.
        const stop = () => {
            clearInterval(timer);
            if (this.#guest === guest) this.#guest = undefined;
        };
        return { actor: guest.actor, stop };
    }

    /**
     * Every world, in the order of ids.
     * @param {{backlog?: boolean}} [query] With `backlog`, only those that have grants waiting.
     * @returns {Promise<WorldRow[]>}
     */
    worlds(query) {
        return collect(this.pages('/v1/worlds', 'worlds', query));
    }

    /** @returns {Promise<{id: string, revision: number}[]>} */
    levels() {
        return collect(this.pages('/v1/levels', 'levels'));
    }

    /**
     * Stores a world document as a level's next revision. An equal one keeps its number.
     * @param {string} id
     * @param {string | Blob | object} document
     * @returns {Promise<{revision: number, findings: Finding[]}>}
     */
    putLevel(id, document) {
        return this.request({ method: 'PUT', path: levelPath(id), body: document, ...OF_DOCUMENTS });
    }

    /**
     * @param {string} id
     * @param {{revision?: number}} [query]
     * @returns {Promise<{revision: number, document: any}>}
     */
    level(id, query = {}) {
        const path = levelPath(id) + queryOf(query);
        return this.request({ method: 'GET', path, ...OF_DOCUMENTS });
    }

    /** @param {string} id Its worlds go on. */
    async deleteLevel(id) {
        await this.request({ method: 'DELETE', path: levelPath(id) });
    }

    /**
     * Brings a level's worlds up to date.
     * @param {string} id
     * @param {{dryRun?: boolean, revision?: number}} [query]
     * @returns {Promise<Rollout>}
     */
    rollout(id, query = {}) {
        const path = `${levelPath(id)}/rollout${queryOf(query)}`;
        return this.request({ method: 'POST', path, ...OF_DOCUMENTS });
    }

    /**
     * The audit trail of all worlds, newest first. Pages are fetched as they are needed.
     * @param {CommitSearch & {world?: string}} [query]
     * @returns {AsyncGenerator<Commit>}
     */
    commits(query) {
        return this.pages('/v1/commits', 'commits', query);
    }

    /**
     * The items of any route that answers a list and `next`.
     * @param {string} route
     * @param {string} list The list's name.
     * @param {object} [query]
     * @returns {AsyncGenerator<any>}
     */
    async *pages(route, list, query) {
        let path = route + queryOf({ ...query });
        for (;;) {
            const page = await this.request({ method: 'GET', path });
            yield* page[list];
            if (page.next === undefined) return;
            path = route + queryOf({ ...query, after: page.next });
        }
    }

    /**
     * Validates a world document without applying it.
     * @param {string | Blob | object} document
     * @returns {Promise<Finding[]>}
     */
    async check(document) {
        const request = { method: 'POST', path: '/v1/check', body: document, safe: true };
        return (await this.request(request)).findings;
    }

    /**
     * Calls any route, and sends the same bytes again while the failure may pass.
     * @param {HttpRequest} request
     * @param {(answer: any, isInDoubt: boolean) => any} [unwrap] May throw a DetentError, which
     *   counts as the attempt's. `isInDoubt` says that an earlier attempt may have been carried out.
     * @returns {Promise<any>}
     */
    async request(request, unwrap = (answer) => answer) {
        const { retryForMs = 30_000, backoff = DEFAULT_BACKOFF } = this.options;
        const { body, once, safe = request.method === 'GET' } = request;
        const { repeatable = Boolean(Object(body).requestId) } = request;
        const isRaw = body === undefined || typeof body === 'string' || body instanceof Blob;
        const bytes = isRaw ? body : JSON.stringify(body);
        const elapsedMs = stopwatch();
        /** @type {DetentError | undefined} */
        let failure;
        let isInDoubt = false;
        for (let failures = 0; ; failures++) {
            try {
                const token = await this.token();
                // A wait can last far longer than was asked, in a frozen tab or a sleeping laptop.
                // The receipt may be gone by then, and the write would happen twice.
                if (failure && elapsedMs() >= retryForMs) break;
                return unwrap(await this.#attempt(request, bytes, token), isInDoubt);
            } catch (error) {
                if (error instanceof DetentError) failure = error;
                else if (failure && isInDoubt) break;
                else throw error;
            }
            isInDoubt ||= !safe && (failure.status < 400 || failure.status >= 500);
            if (request.signal?.aborted) break;
            if (once || !failure.retryable || (isInDoubt && !repeatable)) break;
            const waitMs = Math.max(failure.retryAfterMs, backoffMs(backoff, failures));
            if (elapsedMs() + waitMs >= retryForMs) break;
            await pause(waitMs);
        }
        if (isInDoubt) {
            failure.outcomeUnknown = true;
            failure.message = `The outcome is unknown. ${failure.message}`;
        }
        throw failure;
    }

    /**
     * @param {HttpRequest} request
     * @param {string | Blob | undefined} body
     * @param {string | undefined} token
     */
    async #attempt({ method, path, waitMs = 0, asText, signal: own }, body, token) {
        const { fetch: send = fetch, timeoutMs = 10_000 } = this.options;
        const headers = new Headers(
            body === undefined ? {} : { 'Content-Type': 'application/json' },
        );
        if (token) headers.set('Authorization', `Bearer ${token}`);
        const ending = new AbortController();
        const { signal } = ending;
        const end = () => ending.abort(new Error(own?.aborted ? 'given up' : 'timed out'));
        const timer = setTimeout(end, own?.aborted ? 0 : timeoutMs + waitMs);
        own?.addEventListener('abort', end);
        let response, text;
        try {
            response = await send(this.url + path, { method, headers, body, signal });
            text = await response.text();
        } catch (error) {
            const cause = error instanceof Error ? error.message : error;
            const detail = `No answer from ${this.url}: ${cause}`;
            throw new DetentError({ status: 0, code: 'no_answer', detail });
        } finally {
            clearTimeout(timer);
            own?.removeEventListener('abort', end);
        }
        return asText && response.ok ? text : readAnswer(response, text);
    }
}
