// One actor, played as a game would: a body that walks, a focus worked out here, and presses.
import { Emitter } from '../detent-emitter.js';
import { along, bearing, distance } from '../level/plane.js';
import { Body, RADIUS_METERS } from './body.js';
import { canSee, poseOf } from './gaze.js';
import { Hands } from './hands.js';
import { STANDING_METERS, landingAt, landingBy } from './landing.js';
import { Link } from './link.js';

/** @import { Entry, LocalFocus, Operation, Run, Surface, Vector } from '../detent.js' */
/** @import { Plane, Point, Spot } from '../level/plane.js' */
/** @import { Scene } from '../level/scene.js' */
/** @import { Sprite } from '../level/sprite.js' */
/** @import { Session } from '../session.js' */
/** @import { Stance } from './body.js' */
/** @import { Press } from './hands.js' */

/** @typedef {{object?: Entry, point?: string, surface?: Surface, visible: Entry[]}} Sight */

/**
 * `sight` follows a new focus or surface, `walk` a step, and `jump` a move that is not one.
 * @extends {Emitter<{playing: [], sight: [], walk: [], jump: []}>}
 */
export class Player extends Emitter {
    isPlaying = false;
    /** @type {Sight} */
    sight = { visible: [] };
    /**
     * Radians from east, while it is told to walk.
     * @type {number | undefined}
     */
    #heading;
    /** @type {LocalFocus | undefined} */
    #finder;
    /** @type {string | undefined} */
    #approachedRun;
    /**
     * The axes that the body's place is on. None until it has been put down.
     * @type {Plane | undefined}
     */
    #plane;
    #link;
    #session;
    #scene;

    /**
     * @param {Session} session
     * @param {Scene} scene
     * @param {string} actor
     */
    constructor(session, scene, actor) {
        super();
        this.#session = session;
        this.#scene = scene;
        this.#link = new Link(session, actor);
        this.actor = actor;
        this.body = new Body(scene);
        this.hands = new Hands(this.#link);
    }

    get run() {
        return this.#link.run;
    }

    /** Where it last was, or else by the first object of the floor that is shown. */
    start() {
        const scene = this.#scene;
        const first = [...scene.sprites.values()].find(
            (sprite) => scene.shows(sprite) && sprite.object.kind !== 'zone',
        );
        if (this.#plane) {
            this.#land(
                this.body.roomAt(this.body, this.body.height) ??
                    landingAt(scene, this.body, this.body),
            );
        } else if (first) this.visit(first);
        else this.jumpTo({ x: 0, y: 0 });
    }

    stop() {
        if (!this.isPlaying) return;
        this.isPlaying = false;
        this.#finder?.close();
        this.#finder = this.#heading = undefined;
        this.sight = { visible: [] };
        for (const operation of this.parting(true)) void this.#link.act(operation);
        this.emit('playing');
        this.emit('sight');
    }

    /**
     * What leaves no hold, place in a queue or pose of this page's behind.
     * @returns {Operation[]}
     */
    parting(wasPlaying = this.isPlaying) {
        const disconnects = wasPlaying && this.#session.access.isServer;
        return disconnects ? [{ op: 'disconnect' }] : this.hands.lettingGo();
    }

    /**
     * @param {Sprite} sprite
     * @param {Spot} [place] One of its points.
     */
    visit(sprite, place = sprite) {
        const from = this.#plane && this.body;
        const stance = landingBy(this.#scene, this.body, sprite, place, from);
        if (stance) this.body.angle = bearing(stance, place);
        this.#land(stance);
    }

    /**
     * @param {Point} point
     * @param {number} [height] The default is that of the floor that is shown.
     */
    jumpTo(point, height) {
        this.#land(landingAt(this.#scene, this.body, point, height));
    }

    /** @param {Body} other It stands as near to this one's side as it can, and looks at the same place. */
    join(other) {
        const { body } = this;
        body.standAt({ x: other.x, y: other.y, height: other.height });
        body.walk(other.angle - Math.PI / 2, 1, 4 * RADIUS_METERS);
        body.angle = bearing(body, along(other, other.angle, STANDING_METERS));
        this.jumpTo(body, body.height);
    }

    /** @param {number | undefined} heading Radians from east, or none to stand still. */
    steer(heading) {
        this.#heading = heading;
        if (heading !== undefined && this.run?.stage === 'approach') {
            this.cancel('approach_superseded');
        }
    }

    /** After the level was laid out anew. On other axes it stays where it is in the world. */
    followLayout() {
        const [before, { plane }] = [this.#plane, this.#scene];
        if (before === plane) this.body.settle();
        else if (before) this.body.standAt(plane.toSpot(before.toWorld(this.body)));
        if (before && before.isMirrored !== plane.isMirrored) this.body.angle *= -1;
        this.#plane &&= plane;
    }

    turnPage(by = 1) {
        const { page = 1, pages = 1 } = this.sight.surface ?? {};
        this.#finder?.turnTo(((page - 1 + by) % pages) + 1);
    }

    /**
     * What a key would press, if anything.
     * @param {number} index Of a command on the prompt.
     * @returns {Press & {needsInput?: boolean} | undefined}
     */
    promptAt(index) {
        const { run } = this;
        const { object, point, surface } = this.sight;
        const command = surface?.commands[index];
        // Taps go to their run, though an approach or a turn of the head has taken the focus away.
        if (run?.stage === 'input' && (run.tapsNeeded || (!command && index === 0))) {
            return { object: run.object, command: run.command, point: run.point };
        }
        if (!object) return undefined;
        if (!command) return surface || index > 0 ? undefined : { object: object.id, point };
        const { id, needsInput } = command;
        return {
            object: object.id,
            command: id,
            point: command.point ?? point,
            layout: surface?.layout,
            needsInput,
        };
    }

    /**
     * @param {Press} press
     * @param {string} grip
     */
    press({ object, command, point, layout, input }, grip) {
        const pose = this.isPlaying ? poseOf(this.#scene, this.body) : undefined;
        void this.hands.press({ object, command, point, layout, input }, grip, pose);
    }

    /** @param {string} [reason] */
    cancel(reason) {
        this.#callRun('cancel', { reason });
    }

    commit() {
        this.#callRun('commit');
    }

    /** @param {Entry} object One that it carries. */
    drop({ id, position }) {
        const here = this.isPlaying ? this.#scene.plane.toWorld(this.body) : position;
        void this.#session.act({ op: 'move', object: id, position: here });
    }

    /** @param {number} seconds Since the last frame. */
    step(seconds) {
        const { run, body } = this;
        const placeOf = () => `${[body.x, body.y, body.height, body.angle]}`;
        const before = placeOf();
        const isRooted = run?.restrictions?.lockMovement && !['queued', 'turn'].includes(run.stage);
        body.speed = 0;
        body.ride();
        if (run?.stage === 'approach' && run.id !== this.#approachedRun) {
            this.#approach(run, seconds);
        } else if (this.#heading !== undefined && !isRooted) body.walk(this.#heading, seconds);
        if (placeOf() !== before) this.emit('walk');
        this.#look();
    }

    report() {
        const { access, info } = this.#session;
        const isBelieved = access.isServer || info?.settings.trustPlayerPose;
        if (isBelieved) void this.#link.report(poseOf(this.#scene, this.body));
    }

    /** @param {Stance | undefined} stance */
    #land(stance) {
        const { access, world, mirror } = this.#session;
        if (!stance || !access.mayPlay) {
            this.#session.warn(stance ? access.limits : 'There is no room to stand there.');
            return;
        }
        this.body.standAt(stance);
        this.#plane = this.#scene.plane;
        this.isPlaying = true;
        // A new one, so that the last place's focus does not linger.
        this.#finder?.close();
        this.#finder = world.localFocus(mirror, { actor: this.actor });
        this.sight = { visible: [] };
        for (const name of /** @type {const} */ (['playing', 'jump', 'sight'])) this.emit(name);
        this.report();
    }

    /** @type {(op: string, fields?: object) => void} */
    #callRun(op, fields) {
        if (this.run) void this.#link.act({ op, object: this.run.object, ...fields });
    }

    /**
     * It goes straight for the spot, as the console has no path finder.
     * @type {(run: Run, seconds: number) => void}
     */
    #approach(run, seconds) {
        const { body } = this;
        const { plane, sprites } = this.#scene;
        const { spot, facing, mode } = run.approach ?? {};
        const goal = spot && mode !== 'face_only' ? plane.toSpot(spot) : body;
        const left = distance(body, goal);
        if (left > 1e-4) body.walk(bearing(body, goal), seconds, left);
        if (left > 1e-4 && (seconds === 0 || distance(body, goal) < left - 1e-5)) return;
        const sprite = sprites.get(run.object);
        body.angle = plane.angleOf(facing) ?? (sprite ? bearing(body, sprite) : body.angle);
        this.#approachedRun = run.id;
        if (left > 2 * RADIUS_METERS) this.cancel('could_not_reach');
        else if (this.#session.access.isServer) this.#callRun('arrive');
    }

    /** @type {(eye: Vector, position: Vector, object: Entry) => boolean} */
    #canSee = (eye, position, { id }) => {
        const { plane } = this.#scene;
        const { channel } = Object(this.#session.info?.settings.detection);
        return canSee(this.#scene, plane.toSpot(eye), plane.toSpot(position), id, channel);
    };

    #look() {
        const found = this.#finder?.focus(poseOf(this.#scene, this.body), this.#canSee);
        if (!found) return;
        const { object, point, surface, visible } = found;
        const last = this.sight;
        const isSame = object === last.object && point === last.point && surface === last.surface;
        if (isSame && visible[0] === last.visible[0]) return;
        this.sight = { object, point, surface, visible: [...visible] };
        this.emit('sight');
    }
}
