// Each kind of object, up close.
import { countdown, decodeDoor } from '../detent.js';
import { TURN, arc, color, drawIcon, faded, font, paint, segment, stroke } from './paint.js';
import { along, bearing, distance } from '../level/plane.js';
import { stamp } from './stamps.js';

/** @import { Frame } from './paint.js' */
/** @import { Point } from '../level/plane.js' */
/** @import { Sprite } from '../level/sprite.js' */

/** @typedef {(frame: Frame, sprite: Sprite, at: Point, pose: number) => void} Glyph */

const DOOR_METERS = 1;
const UP = -TURN / 4;

const compact = new Intl.NumberFormat('en-US', { notation: 'compact' });

/** @param {Sprite} sprite */
const isLocked = ({ object }) => object.kind === 'door' && decodeDoor(object.value).locked;

/** @type {(frame: Frame, at: Point, colorName: string, radius?: number) => void} */
function disc({ pen, size }, at, colorName, radius = size) {
    arc(pen, at, radius);
    paint(pen, 'raised');
    stroke(pen, colorName, 1.5);
}

/**
 * The hinge and the closed leaf, on the canvas. A door with a blocker fills that blocker's gap.
 * @param {Frame} frame
 * @param {Sprite} sprite
 */
function leafOf({ scene, camera }, sprite) {
    const leaf = scene.leafOf(sprite.object.id);
    const across = (scene.plane.angleOf(sprite.object.facing) ?? UP) + TURN / 4;
    const span = leaf?.span;
    const lying = span ? bearing(span.from, span.to) : across;
    const angle = -(Math.cos(lying - across) < 0 ? lying + TURN / 2 : lying);
    const length = (span ? distance(span.from, span.to) : DOOR_METERS) * camera.scale;
    return {
        hinge: along(camera.toScreen(leaf?.middle ?? sprite), angle, -length / 2),
        angle,
        length,
    };
}

/** @type {(frame: Frame, sprite: Sprite, pose: number) => void} */
function drawLeaf(frame, sprite, pose) {
    const { pen, size } = frame;
    const { hinge, angle, length } = leafOf(frame, sprite);
    const tone = isLocked(sprite) ? 'danger' : 'door';
    const swung = angle - (pose * TURN) / 4;
    if (pose > 0) {
        arc(pen, hinge, length, swung, angle);
        faded(pen, 0.45, () => stroke(pen, tone, 1));
        pen.lineTo(hinge.x, hinge.y);
        faded(pen, 0.09, () => paint(pen, tone));
    }
    segment(pen, hinge, along(hinge, swung, length));
    stroke(pen, tone, size * 0.3);
}

/** @type {Glyph} */
function drawDoor(frame, sprite, at) {
    const [name, tone] = isLocked(sprite) ? ['lock', 'danger'] : ['door', 'door'];
    disc(frame, at, tone, frame.size * 0.8);
    drawIcon(frame.pen, name, at, frame.size, tone);
}

/** @type {Glyph} */
function drawLever(frame, _sprite, at, pose) {
    const { pen, size } = frame;
    const pivot = { x: at.x, y: at.y + size * 0.5 };
    const knob = along(pivot, UP + (pose - 0.5) * 1.1, size * 0.85);
    disc(frame, at, 'lever');
    segment(pen, pivot, knob);
    stroke(pen, 'lever', size * 0.12);
    segment(pen, along(pivot, 0, -size * 0.35), along(pivot, 0, size * 0.35));
    stroke(pen, 'lever', size * 0.18);
    arc(pen, knob, size * 0.21);
    paint(pen, 'lever');
}

/** @type {Glyph} */
function drawPickup(frame, _sprite, at, pose) {
    const { pen, size } = frame;
    if (pose < 1) {
        pen.setLineDash([2, 4]);
        arc(pen, at, size * 0.8);
        stroke(pen, 'muted', 1.2);
        pen.setLineDash([]);
    }
    if (pose === 0) return;
    faded(pen, pose, () => {
        disc(frame, at, 'pickup', size * pose);
        drawIcon(pen, 'pickup', at, size * 1.15 * pose, 'pickup');
    });
}

/** @type {Glyph} */
function drawButton(frame, { object }, at, pose) {
    const { pen, size } = frame;
    const isToggle = object.kind === 'toggle';
    const tone = isToggle ? 'toggle' : 'instant';
    const glow = isToggle ? pose : 0;
    disc(frame, at, tone);
    if (glow > 0) faded(pen, glow, () => paint(pen, tone));
    drawIcon(pen, object.kind, at, size * 1.15, glow > 0.5 ? 'floor' : tone);
}

/**
 * A counter or a zone.
 * @type {Glyph}
 */
function drawNumber(frame, { object: { kind, value } }, at) {
    const { pen, size } = frame;
    const text = compact.format(value);
    disc(frame, at, kind, kind === 'zone' ? size * 0.7 : size);
    Object.assign(pen, {
        font: font(size * (text.length > 2 ? 0.62 : 0.85)),
        fillStyle: color(kind),
    });
    Object.assign(pen, { textAlign: 'center', textBaseline: 'middle' }).fillText(
        text,
        at.x,
        at.y + 0.5,
    );
}

/** @type {Map<string, Glyph>} */
const GLYPHS = new Map([
    ['door', drawDoor],
    ['lever', drawLever],
    ['pickup', drawPickup],
    ['counter', drawNumber],
    ['zone', drawNumber],
]);

/**
 * What is left of the phase; a whole ring for a claim with no known end.
 * @type {(frame: Frame, sprite: Sprite, at: Point) => void}
 */
function drawPhaseRing({ pen, size, now }, { object }, at) {
    const { phase, phaseStart, phaseEnd } = object;
    if (phaseEnd === 0 && phase !== 'busy') return;
    const share = phaseEnd > phaseStart ? countdown(object, now) / (phaseEnd - phaseStart) : 1;
    arc(pen, at, size * 1.3);
    faded(pen, 0.2, () => stroke(pen, phase, size * 0.2));
    arc(pen, at, size * 1.3, UP, UP + share * TURN);
    stroke(pen, phase, size * 0.2);
}

/**
 * @param {Frame} frame
 * @param {Sprite} sprite
 */
export function drawSprite(frame, sprite) {
    const { kind, phase, value } = sprite.object;
    const { x, y } = frame.camera.toScreen(sprite);
    // What is carried rides on the shoulder, clear of the avatar.
    const aside = sprite.location.carrier ? frame.size : 0;
    // On whole pixels, as a stamp is, so that its ring is centred on it.
    const at = { x: Math.round(x + aside), y: Math.round(y - aside) };
    const glyph = GLYPHS.get(kind) ?? drawButton;
    const alpha = phase === 'disabled' && kind !== 'pickup' ? 0.35 : 1;
    const pose = sprite.poseAt(frame.localMs);
    faded(frame.pen, alpha, () => {
        if (kind === 'door') drawLeaf(frame, sprite, pose);
        const name = `${kind} ${glyph === drawNumber ? value : pose} ${isLocked(sprite)}`;
        if (pose !== sprite.to) glyph(frame, sprite, at, pose);
        else stamp(frame, name, at, (own, middle) => glyph(own, sprite, middle, pose));
    });
    drawPhaseRing(frame, sprite, at);
}
