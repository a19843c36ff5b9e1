// What belongs to this window alone: the selection, the avatar and its focus.
import { TURN, arc, color, faded, paint, segment, stroke } from './paint.js';
import { along } from './plane.js';

/** @import { Walker } from '../play/walker.js' */
/** @import { Frame } from './paint.js' */
/** @import { Point } from './plane.js' */
/** @import { Sprite } from './scene.js' */

const VIEW_METERS = 2.5;
const VIEW_ANGLE = TURN / 3;

/**
 * @param {Frame} frame
 * @param {Sprite} sprite
 */
export function drawRange({ pen, camera, scene }, sprite) {
    const meters = (sprite.object.range ?? 0) / scene.plane.unitsPerMeter;
    arc(pen, camera.toScreen(sprite), meters * camera.scale);
    faded(pen, 0.035, () => paint(pen, 'accent'));
    faded(pen, 0.3, () => stroke(pen, 'accent', 1));
}

/**
 * Four corners around an object.
 * @param {Frame} frame
 * @param {Point} point
 * @param {string} tone
 */
export function drawBrackets({ pen, camera, size }, point, tone) {
    const { x, y } = camera.toScreen(point);
    const [far, near] = [size * 1.4 + 3, size * 0.9 + 2];
    pen.beginPath();
    for (const across of [-1, 1]) {
        for (const down of [-1, 1]) {
            pen.moveTo(x + across * near, y + down * far);
            pen.lineTo(x + across * far, y + down * far);
            pen.lineTo(x + across * far, y + down * near);
        }
    }
    stroke(pen, tone, 1.5);
}

/**
 * @param {Frame} frame
 * @param {Walker} walker
 * @param {Point | undefined} focus
 */
export function drawView({ pen, camera }, walker, focus) {
    const at = camera.toScreen(walker);
    const reach = VIEW_METERS * camera.scale;
    const light = pen.createRadialGradient(at.x, at.y, 0, at.x, at.y, reach);
    light.addColorStop(0, `${color('text')}30`);
    light.addColorStop(1, `${color('text')}00`);
    arc(pen, at, reach, -walker.angle - VIEW_ANGLE / 2, -walker.angle + VIEW_ANGLE / 2);
    pen.lineTo(at.x, at.y);
    pen.fillStyle = light;
    pen.fill();
    if (!focus) return;
    pen.setLineDash([1, 6]);
    segment(pen, at, camera.toScreen(focus));
    stroke(pen, 'text', 1.5);
    pen.setLineDash([]);
}

/**
 * @param {Frame} frame
 * @param {Walker} walker
 */
export function drawAvatar({ pen, camera, size }, walker) {
    const at = camera.toScreen(walker);
    const radius = Math.max(size * 0.62, 6);
    const nose = along(at, -walker.angle, radius * 1.7);
    arc(pen, at, radius, -walker.angle + 0.94, -walker.angle - 0.94 + TURN);
    pen.lineTo(nose.x, nose.y);
    pen.closePath();
    stroke(pen, 'floor', 4);
    paint(pen, 'text');
    arc(pen, at, radius * 0.5);
    paint(pen, 'accent');
}
