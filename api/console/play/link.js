// One actor's calls. They go in order, so no pose can arrive after the disconnect that forgets it.

/** @import { Operation, Pose } from '../detent.js' */
/** @import { Session } from '../session.js' */

// One who stands still must still be heard of, or it would drop out of its areas.
const STILL_MS_MOST = 1000;

export class Link {
    /** @type {Promise<unknown>} */
    #last = Promise.resolve();
    #reported = { pose: '', localMs: -Infinity };
    #isReporting = false;
    #session;

    /**
     * @param {Session} session
     * @param {string} actor
     */
    constructor(session, actor) {
        this.#session = session;
        this.actor = actor;
    }

    get run() {
        return this.#session.runs.of(this.actor);
    }

    /** @param {Operation} operation */
    act(operation) {
        return this.#inTurn(() => this.#session.act({ ...operation, actor: this.actor }));
    }

    /**
     * Sends the pose if it is news.
     * @param {Pose} pose
     */
    async report(pose) {
        const { world, info, subscription } = this.#session;
        const [text, localMs] = [JSON.stringify(pose), performance.now()];
        const restMs = Math.min(STILL_MS_MOST, Number(info?.settings.poseTtlMs ?? Infinity) / 3);
        const isNews = text !== this.#reported.pose || localMs - this.#reported.localMs >= restMs;
        if (!isNews || this.#isReporting || subscription.status !== 'live') return;
        this.#reported = { pose: text, localMs };
        this.#isReporting = true;
        // The next pose makes up for a lost one, and the connection's status says why it was lost.
        await this.#inTurn(() =>
            world.call({ op: 'actor', actor: this.actor, pose }).catch(() => {}),
        );
        this.#isReporting = false;
    }

    /**
     * @template Result
     * @param {() => Promise<Result>} call It does not reject.
     * @returns {Promise<Result>}
     */
    #inTurn(call) {
        const result = this.#last.then(call);
        this.#last = result;
        return result;
    }
}
