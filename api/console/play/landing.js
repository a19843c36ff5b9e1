// Where an avatar is put down. It is never in a wall.
import { along, bearing, distance } from '../level/plane.js';
import { STEP_METERS } from './body.js';
import { canSee, eyeFor, reachOf } from './gaze.js';

/** @import { Point, Spot } from '../level/plane.js' */
/** @import { Scene } from '../level/scene.js' */
/** @import { Sprite } from '../level/sprite.js' */
/** @import { Body, Stance } from './body.js' */

export const STANDING_METERS = 1.3;
const QUARTER = Math.PI / 2;
const EIGHTHS = [0, 2, -2, 4, 1, -1, 3, -3];

/** @type {(middle: Point, first: number, gaps: number[]) => Point[]} */
const ringsAround = (middle, first, gaps) =>
    gaps.flatMap((gap) => EIGHTHS.map((turn) => along(middle, first + (turn * QUARTER) / 2, gap)));

/**
 * At the point, or else the nearest with room.
 * @type {(scene: Scene, body: Body, point: Point, from?: number) => Stance | undefined}
 */
export function landingAt({ floor }, body, point, from) {
    const heights = from === undefined ? [floor.level, floor.highest + 1] : [from];
    for (const near of [point, ...ringsAround(point, -QUARTER, [0.3, 0.6, 1, 1.5, 2.5])]) {
        for (const height of heights) {
            const stance = body.roomAt(near, height);
            if (stance) return stance;
        }
    }
    return undefined;
}

/**
 * In reach and in sight of a place of the object, and if possible in front of it. For an object
 * that has no front, the side that the avatar comes from is preferred.
 * @type {(scene: Scene, body: Body, sprite: Sprite, place: Spot, from?: Point) => Stance | undefined}
 */
export function landingBy(scene, body, { object }, place, from) {
    const side = from ? Math.round(bearing(place, from) / QUARTER) * QUARTER : -QUARTER;
    const reach = reachOf(scene, object);
    const gap = Math.min(STANDING_METERS, 0.6 * reach);
    const points = ringsAround(place, scene.plane.angleOf(object.facing) ?? side, [
        gap,
        gap / 2,
        gap * 1.5,
    ]);
    // The floor comes before the table that the object lies on.
    const { level } = scene.floorAt(place.height);
    const stances = [level, place.height - STEP_METERS + 0.1].flatMap((height) =>
        points.flatMap((point) => body.roomAt(point, height) ?? []),
    );
    const sees = (/** @type {Stance} */ stance) =>
        canSee(scene, eyeFor(stance, place, reach), place, object.id);
    const reaches = (/** @type {Stance} */ stance) =>
        Math.hypot(distance(stance, place), eyeFor(stance, place, reach).height - place.height) <=
        reach;
    return (
        stances.find((stance) => reaches(stance) && sees(stance)) ??
        stances.find(sees) ??
        stances[0]
    );
}
