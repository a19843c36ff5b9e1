// Arrows between the selected object and what it is wired to, from cause to effect.
import { along, bearing, distance } from '../level/plane.js';
import { faded, paint, stroke } from './paint.js';

/** @import { Point } from '../level/plane.js' */
/** @import { Wire } from '../wiring.js' */
/** @import { Frame } from './paint.js' */

const ARROWS_MOST = 60;
const BEND = 0.35;
const HEAD_PX = 9;

/** @type {(frame: Frame, from: Point, to: Point, isCondition: boolean) => void} */
function drawArrow({ pen, size }, from, to, isCondition) {
    const [angle, length] = [bearing(from, to), distance(from, to)];
    if (length < 4 * size) return;
    const [start, tip] = [
        along(from, angle - BEND, size * 1.3),
        along(to, angle + BEND, -size * 1.4),
    ];
    const bow = along(from, angle - BEND, length / 2 / Math.cos(BEND));
    const tone = isCondition ? 'lever' : 'busy';
    pen.beginPath();
    pen.moveTo(start.x, start.y);
    pen.quadraticCurveTo(bow.x, bow.y, tip.x, tip.y);
    pen.setLineDash(isCondition ? [4, 5] : []);
    stroke(pen, tone, 1.5);
    pen.setLineDash([]);
    pen.beginPath();
    for (const { x, y } of [
        tip,
        ...[-0.4, 0.4].map((barb) => along(tip, angle + BEND + barb, -HEAD_PX)),
    ]) {
        pen.lineTo(x, y);
    }
    paint(pen, tone);
}

/** @type {(frame: Frame, wires: Wire[]) => void} */
export function drawWires(frame, wires) {
    const { pen, camera, scene } = frame;
    const arrows = wires.flatMap(({ causes, targets, isCondition }) =>
        causes
            .slice(0, ARROWS_MOST)
            .flatMap((cause) =>
                targets
                    .slice(0, ARROWS_MOST)
                    .map((target) => ({ ids: [cause, target], isCondition })),
            ),
    );
    for (const { ids, isCondition } of arrows.slice(0, ARROWS_MOST)) {
        const [from, to] = ids.map((id) => scene.sprites.get(id));
        if (!from || !to || !scene.shows(from) || !scene.shows(to)) continue;
        faded(pen, 0.8, () =>
            drawArrow(frame, camera.toScreen(from), camera.toScreen(to), isCondition),
        );
    }
}
