/** @import { Camera } from './camera.js' */
/** @import { Point } from '../level/plane.js' */

const CLICK_SLACK_PX = 4;
const ZOOM_PER_PX = 0.0015;
const WHEEL_LINE_PX = 32;

/** @type {(event: MouseEvent) => Point} */
const pixelOf = ({ offsetX, offsetY }) => ({ x: offsetX, y: offsetY });

/**
 * Drag to pan and scroll to zoom. The handlers get points on the floor.
 * @param {HTMLElement} canvas
 * @param {Camera} camera
 * @param {{moved(): void, hover(at: Point): void, click(at: Point): void, doubleClick(at: Point): void}} handlers
 */
export function watchGestures(canvas, camera, handlers) {
    let last = { x: 0, y: 0 };
    let draggedPx = 0;

    canvas.addEventListener('pointerdown', (event) => {
        if (event.button !== 0) return;
        canvas.setPointerCapture(event.pointerId);
        [last, draggedPx] = [pixelOf(event), 0];
    });
    canvas.addEventListener('pointermove', (event) => {
        const pixel = pixelOf(event);
        if (canvas.hasPointerCapture(event.pointerId)) {
            draggedPx += Math.hypot(pixel.x - last.x, pixel.y - last.y);
            camera.drag(pixel.x - last.x, pixel.y - last.y);
            last = pixel;
            handlers.moved();
        } else {
            handlers.hover(camera.toFloor(pixel));
        }
    });
    canvas.addEventListener('click', (event) => {
        if (draggedPx <= CLICK_SLACK_PX) handlers.click(camera.toFloor(pixelOf(event)));
    });
    canvas.addEventListener('dblclick', (event) =>
        handlers.doubleClick(camera.toFloor(pixelOf(event))),
    );

    /** @param {WheelEvent} event */
    function onWheel(event) {
        event.preventDefault();
        const px =
            event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX);
        camera.zoom(Math.exp(-px * ZOOM_PER_PX), pixelOf(event));
        handlers.moved();
    }
    canvas.addEventListener('wheel', onWheel, { passive: false });
}
