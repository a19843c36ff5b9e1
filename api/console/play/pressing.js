// From a key or a button to a press, by way of the keypad if the command wants a code.
import { LATCH } from './hands.js';
import { askForCode } from './keypad.js';

/** @import { Cast } from './cast.js' */
/** @import { Press } from './hands.js' */
/** @import { Player } from './player.js' */

/** @typedef {Press & {needsInput?: boolean} | undefined} Wish */

/** @type {(player: Player, wish: Wish) => boolean} */
const needsCode = ({ run }, wish) => Boolean(wish?.needsInput) && run?.object !== wish?.object;

/** @type {(player: Player, wish: Wish, grip: string) => Promise<void>} */
export async function pressWith(player, wish, grip) {
    if (!wish) return;
    if (!needsCode(player, wish)) {
        player.press(wish, grip);
        return;
    }
    player.steer(undefined);
    const input = await askForCode(wish.object);
    // The key has gone up by now, so any hold that follows needs none.
    if (input !== undefined) player.press({ ...wish, input }, LATCH);
}

/** @type {(cast: Cast, grip: string) => void} */
export function releaseAll({ players }, grip) {
    for (const { hands } of players) hands.release(grip);
}

/**
 * Makes a button act like a game's key, which is down for a time.
 * @param {HTMLElement} node
 * @param {(grip: string) => void} down
 * @param {(grip: string) => void} up
 */
export function makeHoldable(node, down, up) {
    /** @type {(grip: string, ends: string[], isOwn: (event: any) => boolean) => void} */
    function hold(grip, ends, isOwn) {
        const listening = new AbortController();
        const end = (/** @type {Event} */ event) => {
            if (event.type !== 'blur' && !isOwn(event)) return;
            listening.abort();
            event.preventDefault();
            up(grip);
        };
        // On the window, since the button may be gone by then.
        for (const type of [...ends, 'blur']) {
            addEventListener(type, end, { signal: listening.signal });
        }
        down(grip);
    }
    node.addEventListener('pointerdown', ({ button, pointerId }) => {
        if (button === 0) {
            hold(
                `pointer ${pointerId}`,
                ['pointerup', 'pointercancel'],
                (end) => end.pointerId === pointerId,
            );
        }
    });
    node.addEventListener('keydown', (event) => {
        const { code, repeat } = event;
        if (code !== 'Enter' && code !== 'Space') return;
        event.preventDefault();
        if (!repeat) hold(code, ['keyup'], (end) => end.code === code);
    });
    node.addEventListener('contextmenu', (event) => event.preventDefault());
}

/** @type {(node: HTMLElement, cast: Cast, wishOf: () => Wish) => void} */
export function makePressable(node, cast, wishOf) {
    const press = (/** @type {string} */ grip) => void pressWith(cast.active, wishOf(), grip);
    // A keypad waits for the click, or the pointer's going down would take the focus from it.
    let awaitsClick = false;
    const down = (/** @type {string} */ grip) => {
        awaitsClick = grip.startsWith('pointer') && needsCode(cast.active, wishOf());
        if (!awaitsClick) press(grip);
    };
    makeHoldable(node, down, (grip) => releaseAll(cast, grip));
    // A screen reader's click has no down and no up.
    node.addEventListener('click', ({ detail }) => (detail === 0 || awaitsClick) && press(LATCH));
}
