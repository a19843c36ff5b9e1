// The console as a game would be: it reports a pose, asks for the focus, presses and lets go.
import { Emitter } from '../detent-emitter.js';
import { newRequestId } from '../detent.js';
import { coalesced } from '../dom.js';
import { bearing } from '../map/plane.js';
import { Walker } from './walker.js';

/** @import { Entry, Focus, Run, Vector } from '../detent.js' */
/** @import { Point } from '../map/plane.js' */
/** @import { Scene } from '../map/scene.js' */
/** @import { Session } from '../session.js' */

const LOOK_MS = 80;
// A frame that comes late must not carry the avatar through a wall.
const FRAME_SECONDS_MOST = 0.1;

/**
 * `surface` follows a new focus, `walk` a step, and `jump` a move that is not one.
 * @extends {Emitter<{playing: [], surface: [], walk: [], jump: []}>}
 */
export class Player extends Emitter {
    isPlaying = false;
    /** @type {Focus | undefined} */
    focus;
    #page = 1;
    /** @type {number | undefined} */
    #heading;
    /**
     * The latest press, while a release could still matter to it.
     * @type {{object: string, actor: string, requestId: string, isDown: boolean} | undefined}
     */
    #hold;
    /** @type {string | undefined} */
    #arrivedRun;
    #isPlaced = false;
    #isLooking = false;
    #frameMs = 0;
    #stepSoon = coalesced(() => this.#step());
    #session;
    #scene;

    /**
     * @param {Session} session
     * @param {Scene} scene
     */
    constructor(session, scene) {
        super();
        this.#session = session;
        this.#scene = scene;
        this.walker = new Walker(scene);
        session.on('change', () => this.#followRun());
    }

    get run() {
        return this.#session.runs.of(this.#session.actor);
    }

    start() {
        const [first] = this.#scene.sprites.values();
        if (first?.object.position && !this.#isPlaced) {
            this.walker.standBy(first.object, first.object.position);
        }
        this.#isPlaced = this.isPlaying = true;
        this.emit('playing');
        this.emit('jump');
        void this.#keepLooking();
    }

    stop() {
        this.release();
        this.isPlaying = false;
        this.focus = this.#heading = undefined;
        this.emit('playing');
        this.emit('surface');
    }

    /**
     * @param {Entry} object
     * @param {Vector} position Its own, or that of one of its points.
     */
    visit(object, position) {
        this.walker.standBy(object, position);
        this.jumpTo(this.walker);
    }

    /** @param {Point} point */
    jumpTo({ x, y }) {
        Object.assign(this.walker, { x, y });
        this.#isPlaced = true;
        this.start();
    }

    /** @param {number | undefined} heading Radians from east, or none to stand still. */
    steer(heading) {
        this.#heading = heading;
        if (heading !== undefined && this.run?.stage === 'approach') {
            this.cancel('approach_superseded');
        }
        this.#stepSoon();
    }

    turnPage() {
        const { page = 1, pages = 1 } = this.focus?.surface ?? {};
        this.#page = page < pages ? page + 1 : 1;
    }

    /** @param {number} index Of a command on the prompt. */
    pressPrompt(index) {
        const { run } = this;
        // Taps go to their run, though an approach or a turn of the head has taken the focus away.
        if (run?.stage === 'input' && run.tapsNeeded) {
            this.press(run.object, { id: run.command, point: run.point });
            return;
        }
        const { focus, point, surface } = this.focus ?? {};
        const command = surface?.commands[index];
        if (focus && command) this.press(focus, { point, ...command }, surface?.layout);
    }

    /**
     * @param {string} object
     * @param {{id: string, point?: string}} command
     * @param {string} [layout]
     */
    press(object, { id: command, point }, layout) {
        const { actor } = this.#session;
        const requestId = newRequestId();
        const pose = this.isPlaying ? this.walker.pose() : undefined;
        const hold = (this.#hold = { object, actor, requestId, isDown: true });
        const operation = { op: 'press', object, actor, command, point, layout, pose, requestId };
        void this.#session.act(operation).then((answer) => {
            const isOver =
                !answer?.run || answer.outcome === 'refused' || answer.run.stage === 'ended';
            if (isOver && this.#hold === hold) this.#hold = undefined;
        });
    }

    release() {
        if (this.#hold) this.#hold.isDown = false;
        this.#followRun();
    }

    /** @param {string} [reason] */
    cancel(reason) {
        if (this.run) this.#callRun('cancel', this.run, { reason });
    }

    commit() {
        if (this.run) this.#callRun('commit', this.run);
    }

    /** @type {(op: string, run: Run, fields?: object) => void} */
    #callRun(op, { object, actor }, fields) {
        void this.#session.act({ op, object, actor, ...fields });
    }

    // The key may go up before the press is answered, or during an approach that precedes the hold.
    #followRun() {
        const { run } = this;
        const hold = this.#hold;
        if (run?.stage === 'approach') this.#stepSoon();
        if (!hold || hold.isDown || run?.stage !== 'input' || !run.holdMs) return;
        if (run.object !== hold.object || run.actor !== hold.actor) return;
        this.#hold = undefined;
        this.#callRun('cancel', run, { reason: 'released' });
    }

    #step() {
        const { run, walker } = this;
        const nowMs = performance.now();
        const seconds = Math.min((nowMs - (this.#frameMs || nowMs)) / 1000, FRAME_SECONDS_MOST);
        const isRooted = run?.restrictions?.lockMovement && !['queued', 'turn'].includes(run.stage);
        this.#frameMs = nowMs;
        if (this.isPlaying && run?.stage === 'approach' && run.id !== this.#arrivedRun) {
            this.#approach(run, seconds);
        } else if (this.#heading === undefined) {
            walker.speed = this.#frameMs = 0;
            return;
        } else if (!isRooted) {
            walker.walk(this.#heading, seconds);
        }
        this.emit('walk');
        this.#stepSoon();
    }

    /**
     * @param {Run} run
     * @param {number} seconds
     */
    #approach(run, seconds) {
        const { plane } = this.#scene;
        const { spot, facing, mode } = run.approach ?? {};
        const walks = spot && mode !== 'face_only';
        if (walks && !this.walker.approach(plane.toFloor(spot), seconds)) return;
        const sprite = this.#scene.sprites.get(run.object);
        this.walker.angle =
            plane.angleOf(facing) ?? (sprite ? bearing(this.walker, sprite) : this.walker.angle);
        this.#arrivedRun = run.id;
        this.#callRun('arrive', run);
    }

    async #keepLooking() {
        if (this.#isLooking) return;
        this.#isLooking = true;
        const { actor } = this.#session;
        while (this.isPlaying && actor === this.#session.actor) {
            const focus = await this.#look();
            if (focus?.focus !== this.focus?.focus) this.#page = 1;
            const isNew = JSON.stringify([focus?.focus, focus?.surface]) !== this.#shown();
            this.focus = this.isPlaying ? focus : undefined;
            if (isNew) this.emit('surface');
            await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
        }
        // After the last pose is answered, so that none can arrive later and be remembered.
        await this.#session.act({ op: 'disconnect', actor });
        this.#isLooking = false;
        if (this.isPlaying) void this.#keepLooking();
    }

    #shown() {
        return JSON.stringify([this.focus?.focus, this.focus?.surface]);
    }

    /** While the service is away there is no prompt, and the connection's status says why. */
    async #look() {
        const { world, actor, subscription } = this.#session;
        if (subscription.status !== 'live') return undefined;
        this.walker.levelEye();
        return world
            .focus(actor, { pose: this.walker.pose(), page: this.#page })
            .catch(() => undefined);
    }
}
