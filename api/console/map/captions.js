// Text on the map: the objects' names, and who holds or waits for each.
import { titleOf } from '../wording.js';
import { color, font, paint, stroke } from './paint.js';
import { distance } from './plane.js';

/** @import { Runs } from '../runs.js' */
/** @import { Frame, Pen } from './paint.js' */
/** @import { Point } from './plane.js' */
/** @import { Sprite } from './scene.js' */

/** @typedef {Point & {width: number}} Box A line of text, by its middle. */

const LETTERS_MOST = 24;
const LINE_PX = 19;
const CHIPS_MOST = 5;
const NEAR_METERS = 3;
const ACTIVE = { ink: 'busy', edge: 'busy' };
const WAITING = { ink: 'soft', edge: 'wall-edge' };

/** @param {string} text */
function shortened(text) {
    const letters = [...text];
    return letters.length > LETTERS_MOST ? `${letters.slice(0, LETTERS_MOST - 1).join('')}…` : text;
}

/**
 * @param {Pen} pen
 * @param {string} text
 * @param {Box} box
 * @param {{ink: string, edge?: string}} tones
 */
function drawChip(pen, text, { x, y, width }, { ink, edge }) {
    pen.beginPath();
    pen.roundRect(x - width / 2, y - 8.5, width, 17, 5);
    paint(pen, 'floor');
    if (edge) stroke(pen, edge, 1);
    pen.fillStyle = color(ink);
    pen.fillText(text, x, y + 0.5);
}

/**
 * Below the object, or else above it. A name that would cover an earlier one is left out.
 * @param {Frame} frame
 * @param {Sprite[]} sprites The most wanted first.
 * @param {string | undefined} selected
 */
export function drawNames({ pen, camera, size, avatar }, sprites, selected) {
    /** @type {Box[]} */
    const taken = avatar ? [{ ...camera.toScreen(avatar), width: size }] : [];
    const isFree = (/** @type {Box} */ { x, y, width }) =>
        taken.every(
            (box) =>
                Math.abs(box.y - y) >= LINE_PX || Math.abs(box.x - x) >= (box.width + width) / 2,
        );
    pen.font = font(11);
    pen.textAlign = 'center';
    for (const sprite of sprites) {
        const text = shortened(titleOf(sprite.object));
        const { x, y } = camera.toScreen(sprite);
        const width = pen.measureText(text).width + 10;
        const gap = size * 1.4 + 13;
        const box = [y + gap, y - gap].map((row) => ({ x, y: row, width })).find(isFree);
        if (!box) continue;
        taken.push(box);
        drawChip(pen, text, box, { ink: sprite.object.id === selected ? 'text' : 'soft' });
    }
}

/**
 * Beside each object, those who use it and then its queue in order.
 * @param {Frame} frame
 * @param {Runs} runs
 */
export function drawRuns({ pen, camera, scene, size, avatar }, runs) {
    pen.font = font(11);
    pen.textAlign = 'center';
    for (const [id, here] of runs.byObject()) {
        const sprite = scene.sprites.get(id);
        if (!sprite || !camera.sees(sprite, 0)) continue;
        const waiting = here.filter(({ stage }) => stage === 'queued');
        const chips = [
            ...here
                .filter(({ stage }) => stage !== 'queued')
                .map(({ actor }) => ({ text: shortened(actor), ...ACTIVE })),
            ...waiting.map(({ actor }, i) => ({
                text: `${i + 1}. ${shortened(actor)}`,
                ...WAITING,
            })),
        ];
        const spare = chips.splice(CHIPS_MOST);
        if (spare.length > 0) chips.push({ text: `${spare.length} more`, ...WAITING });
        const { x, y } = camera.toScreen(sprite);
        // The stack keeps to the far side from the avatar, and grows away from the name.
        const side =
            avatar && avatar.x > sprite.x && distance(avatar, sprite) < NEAR_METERS ? -1 : 1;
        const top = y + (chips.length > 1 ? 0.5 : 0) * LINE_PX - (chips.length - 1) * (LINE_PX + 1);
        chips.forEach((chip, row) => {
            const width = pen.measureText(chip.text).width + 14;
            const box = {
                x: x + side * (size * 1.5 + 8 + width / 2),
                y: top + row * (LINE_PX + 1),
                width,
            };
            drawChip(pen, chip.text, box, chip);
        });
    }
}
