/** @import { Operation, Problem } from './detent-types.js' */

const PASSING_STATUSES = new Set([0, 408, 429, 502, 503, 504]);
// These pass only if the service says how long to wait.
const LASTING_CODES = new Set(['limit_reached', 'world_deleted']);

/** A request that failed. A game's "no" is not one: it is an answer with `outcome: "refused"`. */
export class DetentError extends Error {
    /**
     * @param {Problem} problem
     * @param {number} [retryAfterMs]
     */
    constructor(problem, retryAfterMs = problem.retryAfterMs ?? 0) {
        super(problem.detail);
        this.name = 'DetentError';
        /** The HTTP status, or 0 if no answer came. */
        this.status = problem.status;
        this.code = problem.code;
        this.pointer = problem.pointer;
        this.findings = problem.findings ?? [];
        this.retryAfterMs = retryAfterMs;
        /** The write may have happened, whatever the status: some attempt had no clear answer. */
        this.outcomeUnknown = false;
        /**
         * The id under which such a write can be repeated, within the service's retry window.
         * @type {string | undefined}
         */
        this.requestId = undefined;
        /**
         * The same for a batch: its operations, with their request ids.
         * @type {Operation[] | undefined}
         */
        this.operations = undefined;
    }

    /** Whether the same request may succeed later. */
    get retryable() {
        if (this.retryAfterMs > 0) return true;
        return PASSING_STATUSES.has(this.status) && !LASTING_CODES.has(this.code);
    }
}
