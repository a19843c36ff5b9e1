// What a state word and a phase clock mean. Decoding cannot fail.

/** @param {number} value */
export function decodeDoor(value) {
    return { open: (value & 1) !== 0, locked: (value & 2) !== 0 };
}

/**
 * The lever's position from 0, or -1 if the word is not one of its positions.
 * @param {number} value
 * @param {number} positions
 */
export function decodeLever(value, positions) {
    return value >= 0 && value < positions ? value : -1;
}

/** @param {number} value */
export function decodePickup(value) {
    return { taken: (value & 1) !== 0, count: (value >> 1) & 0x3fffffff };
}

/**
 * Milliseconds left of a phase: 0 if it has no deadline, and all of it while the time is unknown.
 * @param {{phaseStart: number, phaseEnd: number}} state
 * @param {number | undefined} now World time.
 */
export function countdown({ phaseStart, phaseEnd }, now) {
    const length = Math.max(phaseEnd - phaseStart, 0);
    return now === undefined ? length : Math.min(Math.max(phaseEnd - now, 0), length);
}
