import { DEFAULT_BACKOFF, backoffMs, pause } from './detent-backoff.js';
import { DetentError } from './detent-error.js';
import { queryOf } from './detent-routes.js';

/** @import { Service } from './detent-http.js' */
/** @import { WorldEvent } from './detent-types.js' */

/**
 * Stores events in the game's own database, each `run` once, since a crash can bring one again.
 * They are acknowledged only after it has resolved.
 * @typedef {(events: WorldEvent[]) => unknown} Credit
 */

const FOLLOW_WAIT_MS = 30_000;

/** A named, durable reader of a world's grants and payments. */
export class Consumer {
    #service;
    #path;

    /**
     * @param {Service} service
     * @param {string} path
     */
    constructor(service, path) {
        this.#service = service;
        this.#path = path;
    }

    /** Call it before the first player can press. It leaves one that exists alone. */
    create() {
        return this.acknowledge(undefined);
    }

    /**
     * Reading acknowledges nothing.
     * @param {{waitMs?: number, limit?: number, signal?: AbortSignal}} [query]
     * @returns {Promise<{events: WorldEvent[], cursor: string, backlog: number}>}
     */
    read({ signal, ...query } = {}) {
        const path = this.#path + queryOf(query);
        return this.#service.request({ method: 'GET', path, waitMs: query.waitMs, signal });
    }

    /** @param {string | undefined} cursor */
    async acknowledge(cursor) {
        const request = { method: 'PUT', path: this.#path, body: { cursor }, repeatable: true };
        await this.#service.request(request);
    }

    /**
     * Credits and acknowledges until nothing waits.
     * @param {Credit} credit
     */
    async drain(credit) {
        for (let page; (page = await this.read()).events.length > 0; ) {
            await credit(page.events);
            await this.acknowledge(page.cursor);
        }
    }

    /**
     * Credits each event as it comes, through any outage, and resolves once the signal is aborted.
     * It rejects at what waiting cannot mend, such as the world's deletion, or if `credit` does.
     * @param {Credit} credit
     * @param {{signal?: AbortSignal}} [options]
     */
    async follow(credit, { signal } = {}) {
        const { backoff = DEFAULT_BACKOFF } = this.#service.options;
        while (!signal?.aborted) {
            try {
                const { events, cursor } = await this.read({ waitMs: FOLLOW_WAIT_MS, signal });
                if (events.length === 0) continue;
                await credit(events);
                await this.acknowledge(cursor);
            } catch (error) {
                if (!(error instanceof DetentError && error.retryable)) throw error;
                await pause(Math.max(error.retryAfterMs, backoffMs(backoff, 0)));
            }
        }
    }

    /** @param {{force?: boolean}} [query] Without `force`, it fails while events wait. */
    async delete(query = {}) {
        await this.#service.request({ method: 'DELETE', path: this.#path + queryOf(query) });
    }
}
