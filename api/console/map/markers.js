// What belongs to this window alone: the selection, the avatars and the focus.
import { TURN, arc, color, faded, paint, segment, stroke } from './paint.js';
import { along } from '../level/plane.js';

/** @import { Body } from '../play/body.js' */
/** @import { Frame } from './paint.js' */
/** @import { Point } from '../level/plane.js' */
/** @import { Sprite } from '../level/sprite.js' */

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
 * @param {Body} body
 * @param {Point | undefined} focus
 */
export function drawView({ pen, camera }, body, focus) {
    const at = camera.toScreen(body);
    const reach = VIEW_METERS * camera.scale;
    const light = pen.createRadialGradient(at.x, at.y, 0, at.x, at.y, reach);
    light.addColorStop(0, `${color('text')}30`);
    light.addColorStop(1, `${color('text')}00`);
    arc(pen, at, reach, -body.angle - VIEW_ANGLE / 2, -body.angle + VIEW_ANGLE / 2);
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
 * @param {Body} body
 * @param {string} tone
 * @param {boolean} isActive
 */
export function drawAvatar({ pen, camera, size }, body, tone, isActive) {
    const at = camera.toScreen(body);
    const radius = Math.max(size * 0.62, 6);
    const nose = along(at, -body.angle, radius * 1.7);
    arc(pen, at, radius, -body.angle + 0.94, -body.angle - 0.94 + TURN);
    pen.lineTo(nose.x, nose.y);
    pen.closePath();
    stroke(pen, 'floor', 4);
    paint(pen, isActive ? 'text' : 'muted');
    arc(pen, at, radius * 0.6);
    paint(pen, tone);
}
