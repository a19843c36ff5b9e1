// Colours, and the few strokes that every layer of the map is made of.
import { iconPath } from '../icons.js';

/** @import { Player } from '../play/player.js' */
/** @import { Camera } from './camera.js' */
/** @import { Point } from '../level/plane.js' */
/** @import { Scene } from '../level/scene.js' */

/** @typedef {CanvasRenderingContext2D} Pen */

/**
 * @typedef {object} Frame What a layer needs to draw itself.
 * @property {Pen} pen
 * @property {Camera} camera
 * @property {Scene} scene
 * @property {number} now World time.
 * @property {number} localMs
 * @property {number} size The radius of an object's disc, in pixels.
 * @property {number} ratio The screen's pixels to one of the page's.
 * @property {Player[]} avatars Those who play on this floor.
 */

export const TURN = 2 * Math.PI;

const style = getComputedStyle(document.documentElement);
/** @type {Map<string, string>} */
const colors = new Map();
/** @type {Map<string, Path2D>} */
const paths = new Map();

/**
 * One of the style sheet's colours, which include one for each kind and phase.
 * @param {string} name
 */
export function color(name) {
    if (!colors.has(name)) {
        colors.set(name, style.getPropertyValue(`--${name}`).trim() || '#888888');
    }
    return colors.get(name) ?? '';
}

/** @param {number} px */
export const font = (px) => `500 ${px}px ${color('sans')}`;

/** @type {(pen: Pen, name: string, width: number) => void} */
export function stroke(pen, name, width) {
    pen.strokeStyle = color(name);
    pen.lineWidth = width;
    pen.stroke();
}

/** @type {(pen: Pen, name: string) => void} */
export function paint(pen, name) {
    pen.fillStyle = color(name);
    pen.fill();
}

/** @type {(pen: Pen, center: Point, radius: number, from?: number, to?: number) => void} */
export function arc(pen, { x, y }, radius, from = 0, to = TURN) {
    pen.beginPath();
    pen.arc(x, y, radius, from, to);
}

/** @type {(pen: Pen, from: Point, to: Point) => void} */
export function segment(pen, from, to) {
    pen.beginPath();
    pen.moveTo(from.x, from.y);
    pen.lineTo(to.x, to.y);
}

/** @type {(pen: Pen, alpha: number, draw: () => void) => void} */
export function faded(pen, alpha, draw) {
    const before = pen.globalAlpha;
    pen.globalAlpha = before * alpha;
    draw();
    pen.globalAlpha = before;
}

/** @type {(pen: Pen, name: string, center: Point, px: number, colorName: string) => void} */
export function drawIcon(pen, name, { x, y }, px, colorName) {
    const path = paths.get(name) ?? new Path2D(iconPath(name));
    paths.set(name, path);
    pen.save();
    pen.translate(x - px / 2, y - px / 2);
    pen.scale(px / 16, px / 16);
    pen.strokeStyle = color(colorName);
    pen.lineWidth = 1.6;
    pen.stroke(path);
    pen.restore();
}
