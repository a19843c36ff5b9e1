/** Estimates world time. Local times are milliseconds on `performance.now()`. */
export class Clock {
    /** A manual clock stands still between messages. */
    manual: boolean;
    /** World time, or undefined before the first sample. */
    now(localMs?: number): number | undefined;
    /**
     * Forgets all samples: after a reconnect the world, or the route to it, may be another.
     * @param {boolean} manual
     */
    reset(manual: boolean): void;
    /**
     * Takes a pushed time, which only proves that the world has got at least this far.
     * @param {number} worldMs
     * @param {number} receivedMs
     */
    observe(worldMs: number, receivedMs: number): void;
    /**
     * Takes a round trip. The quickest one wins, until a later one proves that the clocks drifted.
     * @param {number} worldMs
     * @param {number} sentMs
     * @param {number} receivedMs
     */
    sample(worldMs: number, sentMs: number, receivedMs: number): void;
    #private;
}
