import { ANCESTORS_MAX, compose, frameOf, outOfFrame, rotate, shiftOf } from './detent-frames.js';

/** @import { Entry, Frame } from './detent-types.js' */

/** @type {(keyof Entry)[]} */
const PLACING = [
    'position',
    'rotation',
    'facing',
    'parent',
    'local',
    'from',
    'moveStart',
    'moveEnd',
    'carrier',
];

/** @type {(object: Entry, shift: Frame) => void} */
function shiftPoints(object, shift) {
    object.points &&= object.points.map((point) => ({
        ...point,
        position: outOfFrame({ ...point.position }, shift, point.position),
    }));
}

/** @type {(child: Entry, parent: Frame) => void} */
function follow(child, parent) {
    const { local, facing } = child;
    if (!local) return;
    const after = compose(frameOf({}), parent, local);
    const shift = shiftOf(frameOf(child), after);
    child[child.position ? 'position' : 'origin'] = after.position;
    child.rotation = after.rotation;
    if (facing) child.facing = rotate({ ...facing }, shift.rotation, facing);
    if (local.from) child.from = compose(frameOf({}), parent, local.from);
    shiftPoints(child, shift);
}

/** Who hangs on whom. A child gets no event, so this keeps its entry as a late joiner's would be. */
export class Families {
    /** @type {Map<string, Set<Entry>>} */
    #children = new Map();

    /** @param {Entry} object */
    join(object) {
        const { parent } = object;
        if (parent === undefined) return;
        this.#children.set(parent, (this.#children.get(parent) ?? new Set()).add(object));
    }

    /** @param {Entry | undefined} object */
    leave(object) {
        if (object?.parent === undefined) return;
        const siblings = this.#children.get(object.parent);
        siblings?.delete(object);
        if (siblings?.size === 0) this.#children.delete(object.parent);
    }

    /**
     * Takes a `moved` event, and returns the object and its descendants.
     * @param {Entry} object
     * @param {Partial<Entry>} event
     */
    move(object, event) {
        const before = frameOf(object);
        this.leave(object);
        for (const name of PLACING) {
            const isOrigin = name === 'position' && !object.position;
            if (name in event) Object.assign(object, { [isOrigin ? 'origin' : name]: event[name] });
            else delete object[name];
        }
        this.join(object);
        shiftPoints(object, shiftOf(before, frameOf(object)));
        return this.bringAlong(object, [object]);
    }

    /**
     * Puts an object's descendants where it has them, and returns them after those in `family`.
     * @param {Entry} parent
     * @param {Entry[]} family
     */
    bringAlong(parent, family = [], depth = 0) {
        // In the middle of a snapshot, old and new entries can make a ring.
        for (const child of (depth < ANCESTORS_MAX && this.#children.get(parent.id)) || []) {
            follow(child, frameOf(parent));
            family.push(child);
            this.bringAlong(child, family, depth + 1);
        }
        return family;
    }
}
