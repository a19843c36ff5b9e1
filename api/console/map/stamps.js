// Pictures of glyphs at rest. Copying one is far cheaper than stroking its curves again.

/** @import { Frame } from './paint.js' */
/** @import { Point } from '../level/plane.js' */

const STAMPS_MOST = 400;

/** @type {Map<string, HTMLCanvasElement>} */
const stamps = new Map();

/**
 * @param {Frame} frame
 * @param {string} name The same name must mean the same picture.
 * @param {Point} at
 * @param {(frame: Frame, at: Point) => void} draw Keeps within the frame's `size` of the point.
 */
export function stamp(frame, name, at, draw) {
    const { pen, size, ratio } = frame;
    const half = Math.ceil((size + 2) * ratio);
    const key = `${name} ${size} ${ratio}`;
    let picture = stamps.get(key);
    if (!picture) {
        picture = Object.assign(document.createElement('canvas'), {
            width: 2 * half,
            height: 2 * half,
        });
        const ownPen = picture.getContext('2d');
        if (!ownPen) return;
        Object.assign(ownPen, { lineCap: 'round', lineJoin: 'round' }).scale(ratio, ratio);
        draw({ ...frame, pen: ownPen }, { x: half / ratio, y: half / ratio });
        if (stamps.size >= STAMPS_MOST) stamps.clear();
        stamps.set(key, picture);
    }
    const corner = (/** @type {number} */ middle) => (Math.round(middle * ratio) - half) / ratio;
    pen.drawImage(picture, corner(at.x), corner(at.y), (2 * half) / ratio, (2 * half) / ratio);
}
