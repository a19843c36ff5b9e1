// Areas, and an object's further points.
import { outOfFrame } from '../detent-frames.js';
import { arc, faded, paint, segment, stroke } from './paint.js';

/** @import { Details } from '../definitions.js' */
/** @import { Point } from '../level/plane.js' */
/** @import { Sprite } from '../level/sprite.js' */
/** @import { Frame } from './paint.js' */

/**
 * The outline of a box from above, which is the sum of its three edges in the order of their angles.
 * @type {(middle: Point, edges: Point[]) => Point[]}
 */
function outlineOf(middle, edges) {
    const upward = edges
        .map(({ x, y }) => (y < 0 || (y === 0 && x < 0) ? { x: -x, y: -y } : { x, y: Math.abs(y) }))
        .sort((a, b) => Math.atan2(a.y, a.x) - Math.atan2(b.y, b.x));
    let at = upward.reduce((sum, { x, y }) => ({ x: sum.x - x / 2, y: sum.y - y / 2 }), middle);
    return [1, -1].flatMap((sense) =>
        upward.map(({ x, y }) => (at = { x: at.x + sense * x, y: at.y + sense * y })),
    );
}

/** @type {(frame: Frame, sprite: Sprite, area: Details['area']) => void} */
export function drawArea({ pen, camera, scene: { plane } }, sprite, area) {
    if (!area) return;
    if (area.size) {
        const { x, y, z } = area.size;
        const turn = { position: { x: 0, y: 0, z: 0 }, rotation: sprite.location.rotation };
        const edges = [
            { x, y: 0, z: 0 },
            { x: 0, y, z: 0 },
            { x: 0, y: 0, z },
        ];
        pen.beginPath();
        for (const corner of outlineOf(
            sprite,
            edges.map((edge) => plane.toSpot(outOfFrame(edge, turn, edge))),
        )) {
            pen.lineTo(camera.screenX(corner.x), camera.screenY(corner.y));
        }
        pen.closePath();
    } else {
        arc(
            pen,
            camera.toScreen(sprite),
            ((area.radius ?? 0) / plane.unitsPerMeter) * camera.scale,
        );
    }
    const isOccupied = sprite.object.kind === 'zone' && sprite.object.value > 0;
    faded(pen, isOccupied ? 0.28 : 0.07, () => paint(pen, 'zone'));
    pen.setLineDash(isOccupied ? [] : [5, 5]);
    stroke(pen, 'zone', 1.2);
    pen.setLineDash([]);
}

/** @type {(frame: Frame, sprite: Sprite, points: Details['points']) => void} */
export function drawPoints({ pen, camera, size }, sprite, points = []) {
    for (const { position } of points) {
        const at = camera.toScreen(sprite.spotOf(position));
        segment(pen, camera.toScreen(sprite), at);
        faded(pen, 0.4, () => stroke(pen, sprite.object.kind, 1));
        arc(pen, at, size * 0.36);
        paint(pen, 'raised');
        stroke(pen, sprite.object.kind, 2);
    }
}
