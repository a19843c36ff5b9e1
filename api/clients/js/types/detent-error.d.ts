/** A request that failed. A game's "no" is not one: it is an answer with `outcome: "refused"`. */
export class DetentError extends Error {
    /**
     * @param {Problem} problem
     * @param {number} [retryAfterMs]
     */
    constructor(problem: Problem, retryAfterMs?: number);
    /** The HTTP status, or 0 if no answer came. */
    status: number;
    code: string;
    pointer: string | undefined;
    findings: import("./detent-types.js").Finding[];
    retryAfterMs: number;
    /** The write may have happened, whatever the status: some attempt had no clear answer. */
    outcomeUnknown: boolean;
    /**
     * The id under which such a write can be repeated, within the service's retry window.
     * @type {string | undefined}
     */
    requestId: string | undefined;
    /**
     * The same for a batch: its operations, with their request ids.
     * @type {Operation[] | undefined}
     */
    operations: Operation[] | undefined;
    /** Whether the same request may succeed later. */
    get retryable(): boolean;
}
import type { Operation } from './detent-types.js';
import type { Problem } from './detent-types.js';
