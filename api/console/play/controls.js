// The Play button and the keyboard. Keys go by their place, so WASD works on any layout.
import { putInAddress } from '../address.js';
import { byId, find } from '../dom.js';

/** @import { Session } from '../session.js' */
/** @import { Player } from './player.js' */

const DIRECTION_KEYS = {
    east: ['KeyD', 'ArrowRight'],
    west: ['KeyA', 'ArrowLeft'],
    north: ['KeyW', 'ArrowUp'],
    south: ['KeyS', 'ArrowDown'],
};
const WALKING_KEYS = new Set(Object.values(DIRECTION_KEYS).flat());

/** @param {Set<string>} down */
function headingOf(down) {
    const held = (/** @type {string[]} */ codes) => Number(codes.some((code) => down.has(code)));
    const east = held(DIRECTION_KEYS.east) - held(DIRECTION_KEYS.west);
    const north = held(DIRECTION_KEYS.north) - held(DIRECTION_KEYS.south);
    return east || north ? Math.atan2(north, east) : undefined;
}

/**
 * Which of the prompt's commands a key presses, if any.
 * @param {string} code
 */
function commandIndexOf(code) {
    if (code === 'KeyE') return 0;
    return /^Digit[1-9]$/.test(code) ? Number(code.at(-1)) - 1 : undefined;
}

/** @param {KeyboardEvent} event */
function isForTheGame({ target, ctrlKey, metaKey, altKey }) {
    const isTyping = target instanceof Element && target.closest('input, textarea, select, dialog');
    return !isTyping && !ctrlKey && !metaKey && !altKey;
}

/** @param {Player} player */
function watchKeyboard(player) {
    /** @type {Set<string>} */
    const down = new Set();
    const others = new Map([
        ['KeyQ', () => player.turnPage()],
        ['KeyC', () => player.commit()],
        ['KeyX', () => player.cancel()],
        ['Escape', () => player.stop()],
    ]);

    addEventListener('keydown', (event) => {
        if (!player.isPlaying || !isForTheGame(event)) return;
        const { code, repeat } = event;
        const index = commandIndexOf(code);
        if (WALKING_KEYS.has(code)) event.preventDefault();
        if (repeat) return;
        if (WALKING_KEYS.has(code)) player.steer(headingOf(down.add(code)));
        else if (index !== undefined) player.pressPrompt(index);
        else others.get(code)?.();
    });
    addEventListener('keyup', ({ code }) => {
        if (down.delete(code)) player.steer(headingOf(down));
        else if (commandIndexOf(code) !== undefined) player.release();
    });
    // A window that loses the focus never hears the keys go up.
    addEventListener('blur', () => {
        down.clear();
        player.steer(undefined);
        player.release();
    });
}

/**
 * @param {Session} session
 * @param {Player} player
 */
export function mountControls(session, player) {
    const name = find('actor-name', HTMLInputElement);
    const toggle = byId('play-toggle');
    name.value = session.actor;
    name.addEventListener('change', () => {
        name.value = name.value.trim() || session.actor;
        putInAddress('actor', name.value);
        session.become(name.value);
    });
    byId('play').addEventListener('submit', (event) => {
        event.preventDefault();
        if (player.isPlaying) player.stop();
        else player.start();
    });
    player.on('playing', () => {
        toggle.textContent = player.isPlaying ? 'Stop' : 'Play';
        toggle.classList.toggle('primary', !player.isPlaying);
        name.disabled = player.isPlaying;
        byId('key-hints').hidden = !player.isPlaying;
        if (player.isPlaying) byId('map').focus();
    });
    watchKeyboard(player);
}
