// What an avatar sees. A map has no looking up or down, so the head does that by itself.
import { along, bearing, distance, turnBetween } from '../level/plane.js';
import { EYE_METERS } from './body.js';

/** @import { Entry, Pose } from '../detent.js' */
/** @import { Spot } from '../level/plane.js' */
/** @import { Scene } from '../level/scene.js' */
/** @import { Body } from './body.js' */

const CROUCHED_METERS = 0.3;
const AHEAD = Math.PI / 3;
const PITCH_MOST = 1.4;

/** @type {(scene: Scene, object: Entry) => number} */
export const reachOf = ({ plane }, { range = 0 }) => range / plane.unitsPerMeter;

/**
 * Standing, unless the target is too low to be reached that way.
 * @type {(feet: Spot, target: Spot, reach: number) => Spot}
 */
export function eyeFor({ x, y, height }, target, reach) {
    const lowered = Math.max(target.height + 0.7 * reach, height + CROUCHED_METERS);
    return { x, y, height: Math.min(height + EYE_METERS, lowered) };
}

/**
 * The console's ray cast. A floor that is only assumed hides what a slab would.
 * @type {(scene: Scene, eye: Spot, target: Spot, id: string, channel?: string) => boolean}
 */
export function canSee(scene, eye, target, id, channel) {
    const [lower, upper] = [Math.min, Math.max].map((pick) =>
        scene.floorAt(pick(eye.height, target.height)),
    );
    if (lower !== upper && upper.isAssumed) return false;
    return scene.geometry.isClear(eye, target, (solid) => {
        const { object, channel: own = channel } = solid.blocker;
        return object !== id && (channel === undefined || own === channel) && scene.blocks(solid);
    });
}

/**
 * The nearest place ahead that could be used.
 * @type {(scene: Scene, body: Body) => {spot: Spot, reach: number, gap: number} | undefined}
 */
function targetOf(scene, body) {
    const floor = scene.floorAt(body.height + 1);
    let best;
    for (const sprite of scene.sprites.values()) {
        const { points, phase, kind } = sprite.object;
        const reach = reachOf(scene, sprite.object);
        if (!points && distance(body, sprite) > reach) continue;
        if (phase === 'disabled' || kind === 'zone' || sprite.location.carrier) continue;
        for (const spot of [
            sprite,
            ...(points ?? []).map(({ position }) => sprite.spotOf(position)),
        ]) {
            const gap = distance(body, spot);
            const isAhead = Math.abs(turnBetween(body.angle, bearing(body, spot))) <= AHEAD;
            const isCandidate = gap <= reach && isAhead && scene.floorAt(spot.height) === floor;
            if (isCandidate && gap < (best?.gap ?? Infinity)) best = { spot, reach, gap };
        }
    }
    return best;
}

/** @type {(scene: Scene, body: Body) => Pose} */
export function poseOf(scene, body) {
    const { plane } = scene;
    const target = targetOf(scene, body);
    const eye = eyeFor(body, target?.spot ?? body, target?.reach ?? Infinity);
    const aim = target ? Math.atan2(target.spot.height - eye.height, target.gap) : 0;
    const pitch = Math.min(Math.max(aim, -PITCH_MOST), PITCH_MOST);
    const facing = {
        ...along({ x: 0, y: 0 }, body.angle, Math.cos(pitch)),
        height: Math.sin(pitch),
    };
    return {
        position: plane.toWorld(body),
        eye: plane.toWorld(eye),
        facing: plane.toWorld(facing, 1),
        speed: Math.round(body.speed * plane.unitsPerMeter * 100) / 100,
    };
}
