// Objects from afar: one small square each, coloured by what it is doing.
import { decodeDoor } from '../detent.js';
import { color } from './paint.js';

/** @import { Frame } from './paint.js' */
/** @import { Sprite } from './scene.js' */

/** @param {Sprite} sprite */
function toneOf({ object: { kind, phase, value }, to }) {
    if (phase === 'disabled' || (kind === 'pickup' && to === 0)) return 'wall';
    if (phase !== 'idle') return phase;
    if (kind === 'door' && decodeDoor(value).locked) return 'danger';
    return kind === 'door' && to === 1 ? 'text' : kind;
}

/**
 * @param {Frame} frame
 * @param {Sprite[]} sprites
 */
export function drawDots({ pen, camera }, sprites) {
    /** @type {Map<string, Sprite[]>} */
    const byTone = new Map();
    for (const sprite of sprites) {
        const tone = toneOf(sprite);
        if (!byTone.get(tone)?.push(sprite)) byTone.set(tone, [sprite]);
    }
    const side = Math.round(
        Math.min(Math.max(camera.scale * 0.7, sprites.length > 2000 ? 2 : 5), 9),
    );
    // Whole pixels and one change of colour for each group keep this on the canvas's quick path.
    for (const [tone, group] of byTone) {
        pen.fillStyle = color(tone);
        for (const { x, y } of group) {
            pen.fillRect(
                (camera.screenX(x) - side / 2) | 0,
                (camera.screenY(y) - side / 2) | 0,
                side,
                side,
            );
        }
    }
}
