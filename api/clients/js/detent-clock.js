/** Estimates world time. Local times are milliseconds on `performance.now()`. */
export class Clock {
    /** A manual clock stands still between messages. */
    manual = false;
    /**
     * World time minus local time; for a manual clock, world time.
     * @type {number | undefined}
     */
    #offset;
    #bestTripMs = Infinity;

    /** World time, or undefined before the first sample. */
    now(localMs = performance.now()) {
        if (this.#offset === undefined || this.manual) return this.#offset;
        return this.#offset + localMs;
    }

    /**
     * Forgets all samples: after a reconnect the world, or the route to it, may be another.
     * @param {boolean} manual
     */
    reset(manual) {
        this.manual = manual;
        this.#offset = undefined;
        this.#bestTripMs = Infinity;
    }

    /**
     * Takes a pushed time, which only proves that the world has got at least this far.
     * @param {number} worldMs
     * @param {number} receivedMs
     */
    observe(worldMs, receivedMs) {
        const offset = this.manual ? worldMs : worldMs - receivedMs;
        this.#offset = Math.max(this.#offset ?? offset, offset);
    }

    /**
     * Takes a round trip. The quickest one wins, until a later one proves that the clocks drifted.
     * @param {number} worldMs
     * @param {number} sentMs
     * @param {number} receivedMs
     */
    sample(worldMs, sentMs, receivedMs) {
        if (this.manual) {
            this.observe(worldMs, receivedMs);
            return;
        }
        const least = worldMs - receivedMs;
        const most = worldMs - sentMs;
        const plausible =
            this.#offset !== undefined && this.#offset >= least && this.#offset <= most;
        if (plausible && receivedMs - sentMs > this.#bestTripMs) return;
        this.#offset = (least + most) / 2;
        this.#bestTripMs = receivedMs - sentMs;
    }
}
