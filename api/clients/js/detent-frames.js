// Where things are, as the service works it out. Results go into `out`, which may be an argument
// too, so that a game's frame makes no garbage.

/** @import { Entry, Frame, Location, Rotation, Vector } from './detent-types.js' */

export const ANCESTORS_MAX = 8;
const ORIGIN = { x: 0, y: 0, z: 0 };
const UNTURNED = { x: 0, y: 0, z: 0, w: 1 };

/**
 * A copy of where an entry says that it is. One with only points has an `origin` instead.
 * @type {(of: Partial<Entry>) => Frame}
 */
export const frameOf = ({ origin = ORIGIN, position = origin, rotation = UNTURNED }) => ({
    position: { x: position.x, y: position.y, z: position.z },
    rotation: { x: rotation.x, y: rotation.y, z: rotation.z, w: rotation.w },
});

/** @returns {Location} */
export const newLocation = () => ({ ...frameOf({}), restsAt: 0, carrier: undefined });

/** @type {(out: Vector, q: Rotation, v: Vector) => Vector} */
export function rotate(out, q, { x, y, z }) {
    const scale = 2 / (q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    const onceX = q.y * z - q.z * y;
    const onceY = q.z * x - q.x * z;
    const onceZ = q.x * y - q.y * x;
    out.x = x + scale * (q.w * onceX + q.y * onceZ - q.z * onceY);
    out.y = y + scale * (q.w * onceY + q.z * onceX - q.x * onceZ);
    out.z = z + scale * (q.w * onceZ + q.x * onceY - q.y * onceX);
    return out;
}

/** @type {(out: Vector, frame: Frame, point: Vector) => Vector} */
export function outOfFrame(out, { position, rotation }, point) {
    rotate(out, rotation, point);
    out.x += position.x;
    out.y += position.y;
    out.z += position.z;
    return out;
}

/**
 * `b`, or with `sense` -1 its reverse, and then `a`.
 * @type {(out: Rotation, a: Rotation, b: Rotation, sense: number) => void}
 */
function multiply(out, { x, y, z, w }, b, sense) {
    const bx = sense * b.x;
    const by = sense * b.y;
    const bz = sense * b.z;
    const bw = b.w;
    out.x = w * bx + x * bw + y * bz - z * by;
    out.y = w * by + y * bw + z * bx - x * bz;
    out.z = w * bz + z * bw + x * by - y * bx;
    out.w = w * bw - x * bx - y * by - z * bz;
}

/** @type {(out: Frame, outer: Frame, inner: Frame) => Frame} */
export function compose(out, outer, inner) {
    outOfFrame(out.position, outer, inner.position);
    multiply(out.rotation, outer.rotation, inner.rotation, 1);
    return out;
}

/**
 * What takes each point that went with `before` to where it is with `after`.
 * @type {(before: Frame, after: Frame) => Frame}
 */
export function shiftOf({ position, rotation }, after) {
    const out = frameOf({});
    multiply(out.rotation, after.rotation, rotation, -1);
    const turned = rotate(out.position, out.rotation, position);
    turned.x = after.position.x - turned.x;
    turned.y = after.position.y - turned.y;
    turned.z = after.position.z - turned.z;
    return out;
}

/**
 * Evenly, and the shorter way round.
 * @type {(out: Rotation, a: Rotation, b: Rotation, share: number) => void}
 */
function turnBetween(out, a, b, share) {
    const cosine = a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
    const angle = Math.acos(Math.min(Math.abs(cosine), 1));
    // So slight an arc is as good as its chord, and its sine would divide badly.
    const isSlight = angle < 1e-4;
    const ofA = isSlight ? 1 - share : Math.sin((1 - share) * angle) / Math.sin(angle);
    const ofB = (isSlight ? share : Math.sin(share * angle) / Math.sin(angle)) * (cosine < 0 ? -1 : 1);
    out.x = a.x * ofA + b.x * ofB;
    out.y = a.y * ofA + b.y * ofB;
    out.z = a.z * ofA + b.z * ofB;
    out.w = a.w * ofA + b.w * ofB;
}

/** @type {(out: Frame, object: Entry, isLocal: boolean, now: number) => void} */
function ownFrame(out, object, isLocal, now) {
    const { moveStart = 0, moveEnd = 0 } = object;
    const own = (isLocal && object.local) || object;
    const { position = object.origin ?? ORIGIN, rotation = UNTURNED, from } = own;
    const isUnderWay = from !== undefined && now < moveEnd;
    const share = isUnderWay ? Math.max((now - moveStart) / (moveEnd - moveStart), 0) : 0;
    const start = isUnderWay ? from.position : position;
    out.position.x = start.x + (position.x - start.x) * share;
    out.position.y = start.y + (position.y - start.y) * share;
    out.position.z = start.z + (position.z - start.z) * share;
    turnBetween(out.rotation, isUnderWay ? from.rotation : rotation, rotation, share);
}

/** @type {(objects: ReadonlyMap<string, Entry>, object: Entry, depth: number) => Entry | undefined} */
const parentOf = (objects, { parent }, depth) =>
    parent !== undefined && depth < ANCESTORS_MAX ? objects.get(parent) : undefined;

const OUTER = newLocation();

/**
 * An object whose parent has not come yet is taken to be where its own entry says.
 * @type {(out: Location, objects: ReadonlyMap<string, Entry>, object: Entry, now: number) => Location}
 */
export function locate(out, objects, object, now) {
    out.restsAt = 0;
    for (let depth = 0; ; depth++) {
        const parent = parentOf(objects, object, depth);
        ownFrame(depth > 0 ? OUTER : out, object, parent !== undefined, now);
        if (depth > 0) compose(out, OUTER, out);
        out.restsAt = Math.max(out.restsAt, object.moveEnd ?? 0);
        out.carrier = object.carrier;
        if (!parent) return out;
        object = parent;
    }
}

/** @type {(a: Vector, b?: Vector) => number} */
export const distance = (a, b = ORIGIN) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);

/**
 * How far apart any two places can be, from `now` on, of a point within `arm` of the object.
 * @type {(objects: ReadonlyMap<string, Entry>, object: Entry, arm: number, now: number) => number}
 */
export function travelOf(objects, object, arm, now) {
    for (let depth = 0, travel = 0; ; depth++) {
        const parent = parentOf(objects, object, depth);
        const own = (parent && object.local) || object;
        const to = frameOf(own);
        const from = own.from && now < (object.moveEnd ?? 0) ? own.from : to;
        const [a, b] = [from.rotation, to.rotation];
        const cosine = a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
        const chord = 2 * arm * Math.sqrt(Math.max(1 - cosine * cosine, 0));
        if (from !== to) travel += distance(from.position, to.position) + chord;
        arm += Math.max(distance(from.position), distance(to.position));
        if (!parent) return travel;
        object = parent;
    }
}
