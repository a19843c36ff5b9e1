/**
 * Keeps a mirror in step until it is closed, or its world is deleted. It reconnects with backoff
 * and resumes at the cursor.
 * @extends {Emitter<{status: [status: Status, cause: DetentError | undefined]}>}
 */
export class Subscription extends Emitter<{
    status: [status: Status, cause: DetentError | undefined];
}> {
    /**
     * @param {Service} service
     * @param {string} world
     * @param {Filter} [filter]
     */
    constructor(service: Service, world: string, { heartbeatMs, binary, ...filter }?: Filter);
    /** @readonly */
    readonly mirror: Mirror;
    /** `live` once the snapshot is whole or the stream has resumed. */
    get status(): Status;
    /**
     * Resolves when the subscription is live. Rejects if it is closed or turned away first.
     * @returns {Promise<void>}
     */
    ready(): Promise<void>;
    close(): void;
    #private;
}
export type Filter = {
    /**
     * These objects,
     */
    objects?: string[] | undefined;
    /**
     * and those with one of these tags. With neither, all.
     */
    tags?: string[] | undefined;
    /**
     * Event types. The mirror needs `state`, `spawned` and `removed`.
     */
    types?: string[] | undefined;
    /**
     * Take the binary stream, in which a change is a few bytes.
     */
    binary?: boolean | undefined;
    /**
     * How often to set the clock and test the link; 10 s unless given.
     */
    heartbeatMs?: number | undefined;
};
export type Status = "connecting" | "live" | "reconnecting" | "closed";
import { DetentError } from './detent-error.js';
import { Emitter } from './detent-emitter.js';
import { Mirror } from './detent-mirror.js';
import type { Service } from './detent-http.js';
