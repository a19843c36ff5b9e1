// Text on the map: the objects' names, and who holds or waits for each.
import { shortened, titleOf } from '../words/basic.js';
import { color, font, paint, stroke } from './paint.js';
import { distance } from '../level/plane.js';

/** @import { Runs } from '../runs.js' */
/** @import { Frame, Pen } from './paint.js' */
/** @import { Point } from '../level/plane.js' */
/** @import { Sprite } from '../level/sprite.js' */

/** @typedef {Point & {width: number}} Box A line of text, by its middle. */

const LINE_PX = 19;
const CHIPS_MOST = 5;
const NEAR_METERS = 3;
const ACTIVE = { ink: 'busy', edge: 'busy' };
const WAITING = { ink: 'soft', edge: 'wall-edge' };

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
 * Each goes below its object or avatar, or else above. One that would cover another is left out.
 * @param {Frame} frame
 * @param {Sprite[]} sprites The most wanted first.
 * @param {Sprite[]} wanted These have their whole names.
 */
export function drawNames({ pen, camera, size, avatars }, sprites, wanted) {
    /** @type {Box[]} */
    const taken = avatars.map(({ body }) => ({ ...camera.toScreen(body), width: size }));
    const isFree = (/** @type {Box} */ { x, y, width }) =>
        taken.every(
            (box) =>
                Math.abs(box.y - y) >= LINE_PX || Math.abs(box.x - x) >= (box.width + width) / 2,
        );

    /** @type {(text: string, at: Point, gap: number, ink: string) => void} */
    function caption(text, at, gap, ink) {
        const { x, y } = camera.toScreen(at);
        const width = pen.measureText(text).width + 10;
        const box = [y + gap, y - gap].map((row) => ({ x, y: row, width })).find(isFree);
        if (!box) return;
        taken.push(box);
        drawChip(pen, text, box, { ink });
    }

    pen.font = font(11);
    pen.textAlign = 'center';
    for (const { actor, body } of avatars.length > 1 ? avatars : []) {
        caption(shortened(actor), body, size * 0.7 + 14, 'text');
    }
    for (const sprite of sprites) {
        const { carrier } = sprite.location;
        const isWanted = wanted.includes(sprite);
        const title = isWanted ? titleOf(sprite.object) : shortened(titleOf(sprite.object));
        const text = carrier ? `${title}, with ${shortened(carrier)}` : title;
        caption(text, sprite, size * 1.4 + 13, isWanted ? 'text' : 'soft');
    }
}

/**
 * Beside each object, those who use it and then its queue in order.
 * @param {Frame} frame
 * @param {Runs} runs
 */
export function drawRuns({ pen, camera, scene, size, avatars }, runs) {
    pen.font = font(11);
    pen.textAlign = 'center';
    for (const [id, here] of runs.byObject()) {
        const sprite = scene.sprites.get(id);
        if (!sprite || !scene.shows(sprite) || !camera.sees(sprite, 0)) continue;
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
        const isCrowdedEast = avatars.some(
            ({ body }) => body.x > sprite.x && distance(body, sprite) < NEAR_METERS,
        );
        const side = isCrowdedEast ? -1 : 1;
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
