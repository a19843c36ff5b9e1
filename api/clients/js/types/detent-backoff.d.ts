/**
 * The wait after some failures in a row. Half of it is random, so that clients that lost the
 * service together do not come back together.
 * @param {Backoff} backoff
 * @param {number} failures From 0.
 */
export function backoffMs({ firstMs, mostMs }: Backoff, failures: number): number;
/**
 * Returns a function that gives the milliseconds since this call, and never too few: the steady
 * clock may stand still while the machine sleeps, and the wall clock may be set back.
 */
export function stopwatch(): () => number;
/** @typedef {{firstMs: number, mostMs: number}} Backoff */
/** @type {Backoff} */
export const DEFAULT_BACKOFF: Backoff;
/** @type {(ms: number) => Promise<void>} */
export const pause: (ms: number) => Promise<void>;
export type Backoff = {
    firstMs: number;
    mostMs: number;
};
