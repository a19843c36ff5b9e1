// An object's further points. Entries do not carry them, so they are fetched once it is seen up close.
import { arc, faded, paint, segment, stroke } from './paint.js';

/** @import { Details, World } from '../detent.js' */
/** @import { Frame } from './paint.js' */
/** @import { Plane } from './plane.js' */
/** @import { Sprite } from './scene.js' */

/**
 * @param {World} world
 * @param {Plane} plane
 * @param {Sprite[]} sprites
 * @returns {Promise<boolean>} Whether there is something new to draw.
 */
export async function fetchPoints(world, plane, sprites) {
    const unknown = sprites.filter(({ points }) => !points);
    if (unknown.length === 0) return false;
    for (const sprite of unknown) sprite.points = [];
    // Points are only marks, so the map does without those that cannot be had.
    const gets = unknown.map(({ object }) => ({ op: 'get', object: object.id }));
    const answer = await world.batch(gets).catch(() => undefined);
    unknown.forEach((sprite, i) => {
        /** @type {Details['points']} */
        const points = answer?.results[i].object?.points;
        sprite.points =
            points?.map(({ id, position }) => ({ id, ...plane.toFloor(position) })) ?? [];
    });
    return unknown.some(({ points }) => points?.length);
}

/**
 * @param {Frame} frame
 * @param {Sprite} sprite
 */
export function drawPoints({ pen, camera, size }, sprite) {
    for (const point of sprite.points ?? []) {
        const at = camera.toScreen(point);
        segment(pen, camera.toScreen(sprite), at);
        faded(pen, 0.4, () => stroke(pen, sprite.object.kind, 1));
        arc(pen, at, size * 0.36);
        paint(pen, 'raised');
        stroke(pen, sprite.object.kind, 2);
    }
}
