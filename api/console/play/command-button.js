import { seconds } from '../wording.js';

/** @import { Command } from '../detent.js' */
/** @import { Player } from './player.js' */

/**
 * How the command is pressed; nothing for a plain press.
 * @param {Command} command
 */
export function patternText({ holdMs = 0, taps = 1 }) {
    if (holdMs > 0) return `hold ${seconds(holdMs)}`;
    return taps > 1 ? `tap ${taps} times` : '';
}

/**
 * Makes a button act like a game's key: down presses, and up lets go.
 * @param {HTMLElement} node
 * @param {Player} player
 * @param {() => void} press
 */
export function makePressable(node, player, press) {
    /** @type {(type: 'pointerup' | 'keyup') => void} */
    const pressUntil = (type) => {
        press();
        // On the window, since the button may be gone by then.
        addEventListener(type, () => player.release(), { once: true });
    };
    node.addEventListener('pointerdown', ({ button }) => button === 0 && pressUntil('pointerup'));
    node.addEventListener('keydown', ({ code, repeat }) => {
        if (!repeat && (code === 'Enter' || code === 'Space')) pressUntil('keyup');
    });
}
