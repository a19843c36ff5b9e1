// The keyboard, and the buttons that walk. Keys go by their place, so WASD works on any layout.
import { byId } from '../dom.js';
import { LATCH } from './hands.js';
import { makeHoldable, pressWith, releaseAll } from './pressing.js';

/** @import { Cast } from './cast.js' */

const DIRECTIONS = new Map([
    ...['KeyD', 'ArrowRight'].map((code) => /** @type {const} */ ([code, 'east'])),
    ...['KeyA', 'ArrowLeft'].map((code) => /** @type {const} */ ([code, 'west'])),
    ...['KeyW', 'ArrowUp'].map((code) => /** @type {const} */ ([code, 'north'])),
    ...['KeyS', 'ArrowDown'].map((code) => /** @type {const} */ ([code, 'south'])),
]);

/** @param {string[]} directions */
function headingOf(directions) {
    const held = (/** @type {string} */ direction) => Number(directions.includes(direction));
    const [east, north] = [held('east') - held('west'), held('north') - held('south')];
    return east || north ? Math.atan2(north, east) : undefined;
}

/**
 * Which of the prompt's commands a key presses, if any.
 * @param {string} code
 */
function commandIndexOf(code) {
    if (code === 'KeyE') return 0;
    return /^(Digit|Numpad)[1-9]$/.test(code) ? Number(code.at(-1)) - 1 : undefined;
}

/** @type {(event: Event, selector: string) => boolean} */
const isWithin = ({ target }, selector) =>
    target instanceof Element && target.closest(selector) !== null;

/**
 * Every actor that is playing presses its own prompt at the same moment.
 * @param {Cast} cast
 */
export function pressTogether({ playing }) {
    for (const player of playing) {
        const wish = player.promptAt(0);
        if (wish && !wish.needsInput) player.press(wish, LATCH);
    }
}

/** @param {Cast} cast */
export function mountControls(cast) {
    /**
     * The direction of each key or pointer that is down.
     * @type {Map<string, string>}
     */
    const down = new Map();
    const steer = () => cast.active.steer(headingOf([...down.values()]));
    /** @type {(grip: string, direction: string) => void} */
    const start = (grip, direction) => {
        down.set(grip, direction);
        steer();
    };
    const end = (/** @type {string} */ grip) => down.delete(grip) && steer();

    // These follow what the page shows, whether or not the actor is playing.
    const others = new Map([
        ['KeyH', () => void pressWith(cast.active, cast.active.promptAt(0), LATCH)],
        ['KeyQ', () => cast.active.turnPage()],
        ['KeyC', () => cast.active.commit()],
        ['KeyX', () => cast.active.cancel()],
        ['KeyN', () => cast.next()],
        ['KeyR', () => pressTogether(cast)],
        ['Escape', () => cast.active.stop()],
    ]);

    addEventListener('keydown', (event) => {
        const { code, repeat, ctrlKey, metaKey, altKey, defaultPrevented } = event;
        if (ctrlKey || metaKey || altKey || defaultPrevented) return;
        if (document.querySelector('dialog[open]')) return;
        if (isWithin(event, 'input, select')) {
            if (code === 'Escape' && cast.active.isPlaying) byId('map').focus();
            return;
        }
        const direction = cast.active.isPlaying ? DIRECTIONS.get(code) : undefined;
        const index = commandIndexOf(code);
        // Or the key would be typed into the keypad that it opens.
        if (direction || index !== undefined || others.has(code)) event.preventDefault();
        if (repeat) return;
        if (direction) start(code, direction);
        else if (index !== undefined) {
            void pressWith(cast.active, cast.active.promptAt(index), code);
        } else others.get(code)?.();
    });
    addEventListener('keyup', ({ code }) => end(code) || releaseAll(cast, code));
    // A window that loses the focus never hears the keys go up. The walk ends, and the hold goes
    // on, since the user may have gone to another window to join it.
    addEventListener('blur', () => {
        down.clear();
        steer();
        cast.active.hands.latch();
    });
    for (const node of byId('walk-pad').querySelectorAll('button')) {
        makeHoldable(node, (grip) => start(grip, node.value), end);
    }
}
