/** A named, durable reader of a world's grants and payments. */
export class Consumer {
    /**
     * @param {Service} service
     * @param {string} path
     */
    constructor(service: Service, path: string);
    /** Call it before the first player can press. It leaves one that exists alone. */
    create(): Promise<void>;
    /**
     * Reading acknowledges nothing.
     * @param {{waitMs?: number, limit?: number, signal?: AbortSignal}} [query]
     * @returns {Promise<{events: WorldEvent[], cursor: string, backlog: number}>}
     */
    read({ signal, ...query }?: {
        waitMs?: number;
        limit?: number;
        signal?: AbortSignal;
    }): Promise<{
        events: WorldEvent[];
        cursor: string;
        backlog: number;
    }>;
    /** @param {string | undefined} cursor */
    acknowledge(cursor: string | undefined): Promise<void>;
    /**
     * Credits and acknowledges until nothing waits.
     * @param {Credit} credit
     */
    drain(credit: Credit): Promise<void>;
    /**
     * Credits each event as it comes, through any outage, and resolves once the signal is aborted.
     * It rejects at what waiting cannot mend, such as the world's deletion, or if `credit` does.
     * @param {Credit} credit
     * @param {{signal?: AbortSignal}} [options]
     */
    follow(credit: Credit, { signal }?: {
        signal?: AbortSignal;
    }): Promise<void>;
    /** @param {{force?: boolean}} [query] Without `force`, it fails while events wait. */
    delete(query?: {
        force?: boolean;
    }): Promise<void>;
    #private;
}
/**
 * Stores events in the game's own database, each `run` once, since a crash can bring one again.
 * They are acknowledged only after it has resolved.
 */
export type Credit = (events: WorldEvent[]) => unknown;
import type { WorldEvent } from './detent-types.js';
import type { Service } from './detent-http.js';
