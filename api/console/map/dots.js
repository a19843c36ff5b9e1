// Objects from afar: one small square each, coloured by what it is doing. They are written as
// pixels, which is several times quicker than a call to the canvas for each.
import { decodeDoor } from '../detent.js';
import { color } from './paint.js';

/** @import { Frame } from './paint.js' */
/** @import { Sprite } from '../level/sprite.js' */

const sheet = document.createElement('canvas');
let image = new ImageData(1, 1);
/** @type {Map<string, number>} */
const pixelByTone = new Map();

/** @param {Sprite} sprite */
function toneOf({ object: { kind, phase, value }, to }) {
    if (phase === 'disabled' || (kind === 'pickup' && to === 0)) return 'wall';
    if (phase !== 'idle') return phase;
    if (kind === 'door' && decodeDoor(value).locked) return 'danger';
    return kind === 'door' && to === 1 ? 'text' : kind;
}

/** @param {string} tone */
function pixelOf(tone) {
    let pixel = pixelByTone.get(tone);
    if (pixel === undefined) {
        const channels = [1, 3, 5].map((i) => Number.parseInt(color(tone).slice(i, i + 2), 16));
        pixel = new Int32Array(Uint8Array.of(...channels, 255).buffer)[0] ?? 0;
        pixelByTone.set(tone, pixel);
    }
    return pixel;
}

/**
 * @param {Frame} frame
 * @param {Sprite[]} sprites
 */
export function drawDots({ pen, camera }, sprites) {
    const { width, height } = camera;
    if (image.width !== width || image.height !== height) {
        image = new ImageData(width, height);
        Object.assign(sheet, { width, height });
    }
    const pixels = new Int32Array(image.data.buffer).fill(0);
    const side = Math.round(
        Math.min(Math.max(camera.scale * 0.7, sprites.length > 2000 ? 2 : 5), 9),
    );
    for (const sprite of sprites) {
        const pixel = pixelOf(toneOf(sprite));
        const left = Math.floor(camera.screenX(sprite.x) - side / 2);
        const top = Math.floor(camera.screenY(sprite.y) - side / 2);
        const [right, bottom] = [Math.min(left + side, width), Math.min(top + side, height)];
        for (let y = Math.max(top, 0); y < bottom; y++) {
            for (let x = Math.max(left, 0); x < right; x++) pixels[y * width + x] = pixel;
        }
    }
    sheet.getContext('2d')?.putImageData(image, 0, 0);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(sheet, 0, 0);
}
