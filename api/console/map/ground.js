// The grid under everything, and the scale bar.
import { color, faded, font, segment, stroke } from './paint.js';

/** @import { Camera } from './camera.js' */
/** @import { Frame } from './paint.js' */

const CELL_PX_LEAST = 32;

/**
 * A round number of metres that is wide enough to see.
 * @param {Camera} camera
 */
function cellMeters({ scale }) {
    const power = 10 ** Math.floor(Math.log10(CELL_PX_LEAST / scale));
    return power * ([1, 2, 5].find((step) => step * power * scale >= CELL_PX_LEAST) ?? 10);
}

/** @param {Frame} frame */
export function drawGrid({ pen, camera }) {
    const { width, height } = camera;
    const cell = cellMeters(camera) * camera.scale;
    pen.fillStyle = color('floor');
    pen.fillRect(0, 0, width, height);
    pen.fillStyle = color('grid');
    for (let x = camera.screenX(0) % cell; x < width; x += cell) pen.fillRect(x | 0, 0, 1, height);
    for (let y = camera.screenY(0) % cell; y < height; y += cell) pen.fillRect(0, y | 0, width, 1);
}

/** @param {Frame} frame */
export function drawScaleBar({ pen, camera }) {
    const meters = Number(cellMeters(camera).toPrecision(1));
    const end = { x: camera.width - 16, y: camera.height - 16 };
    const start = { x: end.x - meters * camera.scale, y: end.y };
    faded(pen, 0.8, () => {
        segment(pen, start, end);
        stroke(pen, 'muted', 2);
    });
    pen.font = font(11);
    pen.textAlign = 'right';
    pen.fillStyle = color('muted');
    pen.fillText(`${meters} m`, start.x - 8, end.y);
}
