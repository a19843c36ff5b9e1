// The world laid out in metres: what the map draws and the avatars walk in.
import { fromAddress, putInAddress } from '../address.js';
import { Emitter } from '../detent-emitter.js';
import { locate, newLocation } from '../detent-frames.js';
import { decodeDoor } from '../detent.js';
import { coalesced } from '../dom.js';
import { boxAround } from './box-tree.js';
import { findFloors, isOn } from './floors.js';
import { Geometry } from './geometry.js';
import { Plane, guessUp } from './plane.js';
import { Shapes } from './shapes.js';
import { Solid, placed } from './solid.js';
import { Sprite } from './sprite.js';

/** @import { Blocker, Entry } from '../detent.js' */
/** @import { Session } from '../session.js' */
/** @import { Floor } from './floors.js' */
/** @import { Spot } from './plane.js' */

// Blockers share meshes, so a small document can place more triangles than a page can hold.
const TRIANGLES_MOST = 3_000_000;
const REST_MS = 500;

/**
 * `layout` follows new walls, floors or axes; `walls` a change in which walls stand still; `floor`
 * another choice of floor; and `motion` each frame in which something has moved.
 * @extends {Emitter<{layout: [], walls: [], floor: [], motion: []}>}
 */
export class Scene extends Emitter {
    plane = new Plane('z', 100);
    /** @type {Map<string, Sprite>} */
    sprites = new Map();
    geometry = new Geometry([]);
    floors = findFloors(this.geometry, []);
    /** The one that the map shows. */
    floor = this.floors[0];
    isLaidOut = false;
    /** How many blockers it has to do without. */
    leftOut = 0;
    /**
     * By the id of the object that they are tied to or hang on.
     * @type {Map<string | undefined, Solid[]>}
     */
    #solidsByObject = new Map();
    /** @type {Set<string>} */
    #moving = new Set();
    /** @type {(actor: string) => Spot | undefined} */
    whereIs = () => undefined;
    #moveSoon = coalesced(() => this.move());
    #shapes;
    #session;

    /** @param {Session} session */
    constructor(session) {
        super();
        this.#session = session;
        this.#shapes = new Shapes(session.world);
        const { mirror } = session;
        const refloorSoon = coalesced(() => this.#findFloors(), REST_MS);
        const layOutSoon = coalesced(() => void this.#layOutOnceLoaded(), REST_MS);
        mirror.on('defined', (object) => {
            const sprite = this.#add(object);
            const above = sprite ? sprite.height - this.floorAt(sprite.height).highest : 0;
            if (this.isLaidOut && (above > 3 || above < -2)) refloorSoon();
            if (this.#solidsByObject.has(object.id)) layOutSoon();
        });
        mirror.on('removed', ({ id }) => {
            this.sprites.delete(id);
            if (this.#solidsByObject.has(id)) this.emit('walls');
        });
        mirror.on('moved', ({ id }) => {
            this.#moving.add(id);
            this.#moveSoon();
        });
        mirror.on('value', ({ id, kind }) => {
            this.sprites.get(id)?.followState(mirror);
            const isWall = kind === 'door' && this.#solidsByObject.has(id) && !this.leafOf(id);
            if (isWall) this.emit('walls');
        });
        mirror.on('phase', ({ id }) => this.sprites.get(id)?.followState(mirror));
        let laidOut = '';
        session.on('info', (mayHaveNewMeshes) => {
            const blockers = JSON.stringify(session.info?.blockers ?? []);
            if (mayHaveNewMeshes) this.#shapes = new Shapes(session.world);
            if (mayHaveNewMeshes || blockers !== laidOut) layOutSoon();
            laidOut = blockers;
        });
    }

    /** @param {{up?: 'y' | 'z', isMirrored?: boolean}} axes */
    setAxes({ up = this.plane.up, isMirrored = this.plane.isMirrored }) {
        putInAddress({ up, mirrored: isMirrored ? 'yes' : undefined });
        this.#layOut();
    }

    /** @param {Floor} floor */
    showFloor(floor) {
        if (floor === this.floor) return;
        this.floor = floor;
        this.emit('floor');
    }

    /** @param {number} height */
    floorAt(height) {
        return this.floors.find((floor) => isOn(floor, height)) ?? this.floor;
    }

    /** @param {Spot} spot */
    shows({ height }) {
        return isOn(this.floor, height);
    }

    /** The box that holds everything, on every floor. */
    bounds() {
        const { solids, bounds } = this.geometry;
        const spots = [
            ...this.sprites.values(),
            ...(solids.length ? [bounds.least, bounds.most] : []),
        ];
        return boxAround(spots.length > 0 ? spots : [{ x: 0, y: 0, height: 0 }]);
    }

    /**
     * The box that a door fills its gap with.
     * @param {string} id
     */
    leafOf(id) {
        if (this.sprites.get(id)?.object.kind !== 'door') return undefined;
        const tied = this.#solidsByObject.get(id)?.filter(({ blocker }) => blocker.object === id);
        const isLeaf = (/** @type {Solid} */ { bounds, shape }) =>
            shape.isCuboid && bounds.most.height - bounds.least.height > 0.5;
        return tied?.length === 1 ? tied.find(isLeaf) : undefined;
    }

    /**
     * A blocker goes with its object, is open with its door, and stops nobody while it is carried.
     * @param {Solid} solid
     */
    blocks = (solid) => {
        if (solid.isFixed) return true;
        const { object, parent = object } = solid.blocker;
        const [owner, holder] = [object ?? parent, parent].map((id) =>
            this.#session.mirror.objects.get(id ?? ''),
        );
        if (!owner || !holder || this.sprites.get(holder.id)?.location.carrier) return false;
        return owner.id !== object || owner.kind !== 'door' || !decodeDoor(owner.value).open;
    };

    /**
     * A door's leaf is drawn with its door.
     * @param {Solid} solid
     */
    isDrawnAsWall(solid) {
        return this.blocks(solid) && solid !== this.leafOf(solid.blocker.object ?? '');
    }

    /** Brings what is under way, or carried, to where it is now. */
    move() {
        const { mirror, now } = this.#session;
        let hasMoved = false;
        for (const id of this.#moving) {
            const sprite = this.sprites.get(id);
            if (!sprite) {
                this.#moving.delete(id);
                continue;
            }
            const placeOf = () =>
                `${[sprite.x, sprite.y, sprite.height, Object.values(sprite.location.rotation)]}`;
            const before = placeOf();
            sprite.locate(mirror, now);
            const { carrier, restsAt } = sprite.location;
            if (carrier) Object.assign(sprite, this.whereIs(carrier));
            else if (restsAt <= now) this.#moving.delete(id);
            if (placeOf() === before) continue;
            hasMoved = true;
            this.#moveSolidsOn(sprite);
        }
        if (hasMoved) this.emit('motion');
        if (this.#moving.size > 0) this.#moveSoon();
    }

    /** @param {Sprite} sprite */
    #moveSolidsOn({ object, location }) {
        const solids = this.#solidsByObject.get(object.id) ?? [];
        const hanging = solids.filter(({ blocker }) => blocker.parent === object.id);
        const wereStill = hanging.some(({ isLoose }) => !isLoose);
        for (const solid of hanging) {
            this.geometry.loosen(solid);
            solid.place(location);
        }
        if (wereStill) this.emit('walls');
    }

    /** @param {Entry} object */
    #add(object) {
        if (!object.position && !object.points?.length) {
            this.sprites.delete(object.id);
            return undefined;
        }
        const sprite = new Sprite(object, this.plane);
        sprite.locate(this.#session.mirror, this.#session.now);
        this.sprites.set(object.id, sprite);
        if (object.parent || object.moveEnd || object.carrier) {
            this.#moving.add(object.id);
            this.#moveSoon();
        }
        return sprite;
    }

    async #layOutOnceLoaded() {
        const shapes = this.#shapes;
        await shapes.load(this.#session.info?.blockers ?? []);
        if (shapes === this.#shapes) this.#layOut();
    }

    /** @param {Blocker} blocker */
    #frameOf({ parent }) {
        const { mirror, now } = this.#session;
        const object = mirror.objects.get(parent ?? '');
        return object && locate(newLocation(), mirror.objects, object, now);
    }

    /** @param {Blocker[]} blockers */
    #choosePlane(blockers) {
        const { mirror, unitsPerMeter } = this.#session;
        const objects = [...mirror.objects.values()];
        const cornersOf = (/** @type {Blocker} */ blocker) =>
            this.#shapes
                .of(blocker)
                ?.corners.map((at) => placed(blocker, this.#frameOf(blocker), at));
        const guess = () =>
            guessUp(
                [
                    ...objects.flatMap(({ position }) => position ?? []),
                    ...blockers.flatMap((one) => cornersOf(one) ?? []),
                ],
                objects.flatMap(({ facing }) => facing ?? []),
                unitsPerMeter,
            );
        const chosen = fromAddress('up');
        const up = chosen === 'y' || chosen === 'z' ? chosen : guess();
        const plane = new Plane(up, unitsPerMeter, fromAddress('mirrored') !== undefined);
        if (JSON.stringify(plane) === JSON.stringify(this.plane)) return;
        this.plane = plane;
        for (const object of objects) this.#add(object);
    }

    #layOut() {
        const blockers = this.#session.info?.blockers ?? [];
        this.#choosePlane(blockers);
        let room = TRIANGLES_MOST;
        const solids = blockers.flatMap((blocker) => {
            const shape = this.#shapes.of(blocker);
            const fits = shape && (room -= shape.triangles.length / 3) >= 0;
            return fits ? new Solid(blocker, shape, this.plane, this.#frameOf(blocker)) : [];
        });
        this.leftOut = blockers.length - solids.length;
        this.geometry = new Geometry(solids);
        this.#solidsByObject.clear();
        for (const solid of solids.filter(({ isFixed }) => !isFixed)) {
            for (const id of new Set([solid.blocker.object, solid.blocker.parent])) {
                if (!this.#solidsByObject.get(id)?.push(solid)) {
                    this.#solidsByObject.set(id, [solid]);
                }
            }
        }
        this.#findFloors();
    }

    #findFloors() {
        // What rides or is carried may be between floors.
        const staying = [...this.sprites.values()].filter(
            ({ object }) => !object.parent && !object.from && !object.carrier,
        );
        this.floors = findFloors(this.geometry, staying);
        this.floor = this.isLaidOut ? this.floorAt(this.floor.level) : this.#firstInUse();
        this.isLaidOut = true;
        this.emit('layout');
    }

    #firstInUse() {
        const { height } = boxAround(this.sprites.values()).least;
        return this.sprites.size > 0 ? this.floorAt(height) : this.floors[0];
    }
}
