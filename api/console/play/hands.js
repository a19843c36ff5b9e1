// An actor's presses, and the rule that a hold lasts while something keeps it down.
import { newRequestId } from '../detent.js';

/** @import { Operation, Run } from '../detent.js' */
/** @import { Link } from './link.js' */

/** @typedef {{object: string, command?: string, point?: string, layout?: string, input?: string}} Press */

/** The grip of a hold that stays down with no key, until it is cancelled or pressed again. */
export const LATCH = 'latch';

/** @param {Run | undefined} run */
export const isHolding = (run) =>
    run?.stage === 'input' && Boolean(run.holdMs) && (run.taps ?? 0) >= (run.tapsNeeded ?? 0);

export class Hands {
    /**
     * The keys and pointers that are down.
     * @type {Set<string>}
     */
    #grips = new Set();
    /**
     * The run that this page began. One that a game began for the same actor is left alone.
     * @type {string | undefined}
     */
    #ownRun;
    /** @type {{object: string, press: string} | undefined} */
    #unanswered;
    #link;

    /** @param {Link} link */
    constructor(link) {
        this.#link = link;
    }

    get isLatched() {
        return this.#grips.has(LATCH);
    }

    /**
     * @param {Press} press
     * @param {string} grip
     * @param {object} [pose]
     */
    async press(press, grip, pose) {
        const { run } = this.#link;
        const isSame =
            run?.object === press.object && (press.command ?? run.command) === run.command;
        if (!run || isSame) this.#grips.delete(LATCH);
        this.#grips.add(grip);
        if (isSame && isHolding(run) && run.id === this.#ownRun) return;
        const requestId = newRequestId();
        this.#unanswered = { object: press.object, press: requestId };
        const answer = await this.#link.act({ op: 'press', ...press, pose, requestId });
        if (this.#unanswered?.press === requestId) this.#unanswered = undefined;
        if (answer?.run && answer.outcome !== 'refused') this.#ownRun = answer.run.id;
        this.followRun();
    }

    /** @param {string} grip */
    release(grip) {
        if (this.#grips.delete(grip)) this.followRun();
    }

    /** For when the keys will not be heard going up: another window, or another actor, has them. */
    latch() {
        if (this.#grips.size > 0) this.#grips = new Set([LATCH]);
    }

    /** The key may go up before the press is answered, or during an approach that precedes the hold. */
    followRun() {
        const { run } = this.#link;
        if (!run || this.#grips.size > 0 || run.id !== this.#ownRun || !isHolding(run)) return;
        this.#ownRun = undefined;
        void this.#link.act({ op: 'cancel', object: run.object, run: run.id, reason: 'released' });
    }

    /**
     * What would let go of everything, even a press that is still on its way.
     * @returns {Operation[]}
     */
    lettingGo() {
        const { run } = this.#link;
        const own = run && run.id === this.#ownRun ? [{ object: run.object, run: run.id }] : [];
        return [...own, ...(this.#unanswered ? [this.#unanswered] : [])].map((fields) => ({
            op: 'cancel',
            ...fields,
        }));
    }
}
