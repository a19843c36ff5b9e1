/** @import { Point } from '../level/plane.js' */

const SCALE_LEAST = 1e-4;
const SCALE_MOST = 400;
const FITTED_SCALE_MOST = 90;
const MARGIN_PX = 40;
// The controls float over the top of the map, and the prompt over its bottom.
const TOP_PX = 76;
const BOTTOM_PX = 130;

/** Between the floor and the canvas. `scale` is pixels a metre. */
export class Camera {
    x = 0;
    y = 0;
    scale = 50;
    width = 1;
    height = 1;

    /** @param {Point} point */
    toScreen({ x, y }) {
        return { x: this.screenX(x), y: this.screenY(y) };
    }

    /** @param {number} x */
    screenX(x) {
        return (x - this.x) * this.scale + this.width / 2;
    }

    /** @param {number} y */
    screenY(y) {
        return (this.y - y) * this.scale + this.height / 2;
    }

    /** @param {Point} pixel */
    toFloor({ x, y }) {
        return {
            x: this.x + (x - this.width / 2) / this.scale,
            y: this.y - (y - this.height / 2) / this.scale,
        };
    }

    /**
     * @param {Point} point
     * @param {number} marginPx How far past the edges still counts; negative for inside them.
     */
    sees({ x, y }, marginPx) {
        return (
            Math.abs(x - this.x) * this.scale < this.width / 2 + marginPx &&
            Math.abs(y - this.y) * this.scale < this.height / 2 + marginPx
        );
    }

    /** @type {(rightPx: number, downPx: number) => void} */
    drag(rightPx, downPx) {
        this.x -= rightPx / this.scale;
        this.y += downPx / this.scale;
    }

    /**
     * @param {number} factor
     * @param {Point} pixel It stays over the same spot of the floor.
     */
    zoom(factor, pixel = { x: this.width / 2, y: this.height / 2 }) {
        const spot = this.toFloor(pixel);
        this.scale = Math.min(Math.max(this.scale * factor, SCALE_LEAST), SCALE_MOST);
        this.drag(pixel.x - this.screenX(spot.x), pixel.y - this.screenY(spot.y));
    }

    /** @param {{least: Point, most: Point}} bounds */
    fit({ least, most }) {
        const across = Math.max(this.width - 2 * MARGIN_PX, 1) / (most.x - least.x);
        const down = Math.max(this.height - TOP_PX - BOTTOM_PX, 1) / (most.y - least.y);
        this.scale = Math.max(Math.min(across, down, FITTED_SCALE_MOST), SCALE_LEAST);
        this.x = (least.x + most.x) / 2;
        this.y = (least.y + most.y - (BOTTOM_PX - TOP_PX) / this.scale) / 2;
    }

    /**
     * Moves just enough to keep the point clear of the edges.
     * @param {Point} point
     */
    follow({ x, y }) {
        const reach = (/** @type {number} */ px) => Math.max(px, 0) / this.scale;
        const across = reach(this.width / 2 - MARGIN_PX);
        const [up, down] = [reach(this.height / 2 - TOP_PX), reach(this.height / 2 - BOTTOM_PX)];
        this.x = Math.min(Math.max(this.x, x - across), x + across);
        this.y = Math.min(Math.max(this.y, y - up), y + down);
    }
}
