/** @typedef {{firstMs: number, mostMs: number}} Backoff */

/** @type {Backoff} */
export const DEFAULT_BACKOFF = { firstMs: 200, mostMs: 5000 };

/**
 * The wait after some failures in a row. Half of it is random, so that clients that lost the
 * service together do not come back together.
 * @param {Backoff} backoff
 * @param {number} failures From 0.
 */
export function backoffMs({ firstMs, mostMs }, failures) {
    return Math.min(firstMs * 2 ** failures, mostMs) * (0.5 + Math.random() / 2);
}

/** @type {(ms: number) => Promise<void>} */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Returns a function that gives the milliseconds since this call, and never too few: the steady
 * clock may stand still while the machine sleeps, and the wall clock may be set back.
 */
export function stopwatch() {
    const [steadyMs, wallMs] = [performance.now(), Date.now()];
    return () => Math.max(performance.now() - steadyMs, Date.now() - wallMs);
}
