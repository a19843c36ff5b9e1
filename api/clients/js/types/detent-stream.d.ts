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
    /**
     * Replaces the selection. The mirror gets the difference, with the cause `view`, before this
     * resolves. It waits out an outage, and of several calls that wait, the last one counts.
     * @param {Selection} selection
     * @returns {Promise<void>}
     */
    setFilter(selection: Selection): Promise<void>;
    close(): void;
    #private;
}
export type Selection = {
    /**
     * These objects,
     */
    objects?: string[] | undefined;
    /**
     * and those with one of these tags. With neither, all.
     */
    tags?: string[] | undefined;
    /**
     * Of those, the ones that are about this near
     */
    within?: number | undefined;
    /**
     * to a fixed place,
     */
    around?: VectorInput | undefined;
    /**
     * or to an actor's pose. A player's default is its own.
     */
    actor?: string | undefined;
};
/**
 * A new selection, and those who wait for it.
 */
export type Change = {
    selection: Selection;
    waiters: ((failure?: Error) => void)[];
};
export type StreamOptions = {
    /**
     * Event types. The mirror needs `state`, `spawned`, `removed` and `moved`.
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
export type Filter = Selection & StreamOptions;
export type Status = "connecting" | "live" | "reconnecting" | "closed";
import { DetentError } from './detent-error.js';
import { Emitter } from './detent-emitter.js';
import { Mirror } from './detent-mirror.js';
import type { Service } from './detent-http.js';
import type { VectorInput } from './detent-types.js';
