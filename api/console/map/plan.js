// One floor's blockers as a plan: its ground, and what stands at the height of a body.
import { column } from '../level/geometry.js';
import { isWalkable, leftOf, slice, tiltOf } from '../level/triangle.js';
import { paint, stroke } from './paint.js';

/** @import { Box } from '../level/box-tree.js' */
/** @import { Floor } from '../level/floors.js' */
/** @import { Spot } from '../level/plane.js' */
/** @import { Solid } from '../level/solid.js' */
/** @import { Camera } from './camera.js' */
/** @import { Pen } from './paint.js' */

const KNEE_METERS = 0.4;
const HEAD_METERS = 1.8;
const PIT_METERS = 1.5;
// A canvas takes more than linear time over the shapes of one path.
const SHAPES_IN_A_PATH = 100;
const GROUND_TONES = ['ground', 'slope', 'slope', 'steep', 'steep'];

/** @type {(floor: Floor) => number} */
const bottomOf = (floor) => (floor.bottom === -Infinity ? floor.bottom : floor.level - PIT_METERS);

/**
 * The box of what a camera sees of a floor.
 * @type {(camera: Camera, floor: Floor) => Box}
 */
export function viewOf(camera, floor) {
    const box = column(camera, 0, bottomOf(floor), floor.top);
    Object.assign(box.least, camera.toFloor({ x: 0, y: camera.height }));
    Object.assign(box.most, camera.toFloor({ x: camera.width, y: 0 }));
    return box;
}

/** Shapes that are sorted by their tone, and then drawn. */
export class Plan {
    /** @type {Record<string, Spot[][]>} */
    #shapes = { ground: [], slope: [], steep: [], deck: [], wall: [] };
    #floor;

    /** @param {Floor} floor */
    constructor(floor) {
        this.#floor = floor;
    }

    /**
     * @param {Solid} solid
     * @param {Iterable<number>} indexes Of its triangles.
     */
    add(solid, indexes) {
        const floor = this.#floor;
        const [knee, head] = [floor.level + KNEE_METERS, floor.highest + HEAD_METERS];
        const { least, most } = solid.bounds;
        // On a hillside, only what is tall can be told from the ground.
        const stands = most.height > knee && least.height < head;
        const isWall =
            stands &&
            solid.isUpright &&
            (floor.highest === floor.level || most.height - least.height > 1);
        for (const index of indexes) {
            const triangle = solid.triangle(index);
            const tilt = tiltOf(triangle);
            if (isWall) {
                if (tilt < 1 && triangle[0].height > most.height - 0.01) {
                    this.#keep('wall', triangle);
                }
            } else if (isWalkable(tilt)) {
                const top = tilt < 1 ? Math.min(head, floor.top - KNEE_METERS) : floor.top;
                this.#keep(
                    solid.blocker.parent ? 'deck' : GROUND_TONES[Math.floor(tilt / 10)],
                    slice(triangle, bottomOf(floor), top),
                );
            } else {
                this.#keep('wall', slice(triangle, knee, head));
            }
        }
    }

    /** @type {(pen: Pen, camera: Camera) => void} */
    draw(pen, camera) {
        const { wall, deck, ...grounds } = this.#shapes;
        // What is steeper is lighter, so it shows whichever part of a level is drawn first.
        pen.globalCompositeOperation = 'lighten';
        for (const [tone, shapes] of Object.entries(grounds)) {
            trace(pen, camera, shapes, () => paint(pen, tone));
        }
        pen.globalCompositeOperation = 'source-over';
        // Filling over the outline hides the seams where blockers touch.
        trace(pen, camera, deck, () => stroke(pen, 'mover', 2));
        trace(pen, camera, deck, () => paint(pen, 'slope'));
        trace(pen, camera, wall, () => stroke(pen, 'wall-edge', 2));
        trace(pen, camera, wall, () => paint(pen, 'wall'));
    }

    /**
     * All go round the same way, or those that overlap would cancel out.
     * @type {(tone: string, corners: Spot[]) => void}
     */
    #keep(tone, corners) {
        if (corners.length < 3) return;
        const isClockwise = leftOf(corners[0], corners[1], corners[corners.length - 1]) < 0;
        this.#shapes[tone].push(isClockwise ? corners.reverse() : corners);
    }
}

/** @type {(pen: Pen, camera: Camera, shapes: Spot[][], finish: () => void) => void} */
function trace(pen, camera, shapes, finish) {
    for (let first = 0; first < shapes.length; first += SHAPES_IN_A_PATH) {
        pen.beginPath();
        for (const corners of shapes.slice(first, first + SHAPES_IN_A_PATH)) {
            const last = corners[corners.length - 1];
            pen.moveTo(camera.screenX(last.x), camera.screenY(last.y));
            for (const { x, y } of corners) pen.lineTo(camera.screenX(x), camera.screenY(y));
        }
        finish();
    }
}
