// The plan of what stands still. A large level takes many frames to draw, so it is drawn a part at
// a time onto a spare canvas, while the map shows the last picture, moved and stretched to fit.
import { touches } from '../level/box-tree.js';
import { Camera } from './camera.js';
import { Plan, viewOf } from './plan.js';

/** @import { Frame, Pen } from './paint.js' */

/** @typedef {{pen: Pen, camera: Camera}} Picture */

const TRIANGLES_A_FRAME = 3000;
// Past each edge, so that a short walk or drag needs no new picture.
const MARGIN_PX = 160;

/** @returns {Picture} */
function newPicture() {
    const pen = /** @type {Pen} */ (document.createElement('canvas').getContext('2d'));
    return { pen, camera: new Camera() };
}

export class PlanPicture {
    #shown = newPicture();
    #spare = newPicture();
    /** @type {Generator<void> | undefined} */
    #drawing;
    #isOutdated = true;
    #isWhole = false;

    outdate() {
        this.#isOutdated = true;
        this.#drawing = undefined;
    }

    /**
     * @param {Frame} frame
     * @returns {boolean} Whether it needs another frame.
     */
    draw(frame) {
        const { pen, camera, scene } = frame;
        if (scene.geometry.solids.length === 0) return false;
        if (!this.#drawing && (this.#isOutdated || !this.#fits(camera))) {
            this.#isWhole &&= !this.#isOutdated;
            this.#isOutdated = false;
            this.#drawing = this.#drawSpare(frame);
        }
        if (this.#drawing?.next().done) {
            [this.#shown, this.#spare] = [this.#spare, this.#shown];
            this.#drawing = undefined;
            this.#isWhole = true;
        }
        // Better a part of the right floor than all of the wrong one.
        const picture = this.#isWhole ? this.#shown : this.#spare;
        const corner = camera.toScreen(picture.camera.toFloor({ x: 0, y: 0 }));
        const stretch = camera.scale / picture.camera.scale;
        const { width, height } = picture.camera;
        pen.imageSmoothingEnabled = false;
        pen.drawImage(picture.pen.canvas, corner.x, corner.y, width * stretch, height * stretch);
        return this.#drawing !== undefined || !this.#fits(camera);
    }

    /** @param {Camera} camera */
    #fits({ x, y, scale, width, height }) {
        const own = this.#shown.camera;
        return (
            own.scale === scale &&
            2 * Math.abs(own.x - x) * scale + width <= own.width - MARGIN_PX / 2 &&
            2 * Math.abs(own.y - y) * scale + height <= own.height - MARGIN_PX / 2
        );
    }

    /** @param {Frame} frame */
    *#drawSpare({ camera: { x, y, scale, ...size }, scene, ratio }) {
        const { pen, camera } = this.#spare;
        const [width, height] = [size.width + 2 * MARGIN_PX, size.height + 2 * MARGIN_PX];
        Object.assign(camera, { x, y, scale, width, height });
        Object.assign(pen.canvas, { width: width * ratio, height: height * ratio });
        Object.assign(pen, { lineCap: 'round', lineJoin: 'round' }).scale(ratio, ratio);
        const view = viewOf(camera, scene.floor);
        let [plan, room] = [new Plan(scene.floor), TRIANGLES_A_FRAME];
        for (const solid of scene.geometry.solidsIn(view, (one) => !one.isLoose)) {
            if (!scene.isDrawnAsWall(solid)) continue;
            /** @type {number[]} */
            const indexes = [];
            solid.search(view, (index) => indexes.push(index));
            for (let first = 0; first < indexes.length;) {
                const part = indexes.slice(first, (first += room));
                plan.add(solid, part);
                room -= part.length;
                if (room > 0) continue;
                plan.draw(pen, camera);
                // Reading makes the canvas do now what it would leave to the last frame.
                pen.getImageData(0, 0, 1, 1);
                yield;
                [plan, room] = [new Plan(scene.floor), TRIANGLES_A_FRAME];
            }
        }
        plan.draw(pen, camera);
    }
}

/**
 * What has moved is drawn anew in each frame.
 * @param {Frame} frame
 */
export function drawMovers({ pen, camera, scene }) {
    const view = viewOf(camera, scene.floor);
    const plan = new Plan(scene.floor);
    for (const solid of scene.geometry.loose) {
        if (touches(solid.bounds, view) && scene.isDrawnAsWall(solid)) {
            plan.add(solid, Array(solid.count).keys());
        }
    }
    plan.draw(pen, camera);
}
