/** @param {number} value */
export function decodeDoor(value: number): {
    open: boolean;
    locked: boolean;
};
/**
 * The lever's position from 0, or -1 if the word is not one of its positions.
 * @param {number} value
 * @param {number} positions
 */
export function decodeLever(value: number, positions: number): number;
/** @param {number} value */
export function decodePickup(value: number): {
    taken: boolean;
    count: number;
};
/**
 * Milliseconds left of a phase: 0 if it has no deadline, and all of it while the time is unknown.
 * @param {{phaseStart: number, phaseEnd: number}} state
 * @param {number | undefined} now World time.
 */
export function countdown({ phaseStart, phaseEnd }: {
    phaseStart: number;
    phaseEnd: number;
}, now: number | undefined): number;
