// The world's latest events: those that the service still held, and all since.
import { Emitter } from './detent-emitter.js';
import { eventsUpTo } from './history.js';
import { messageOf } from './words/basic.js';

/** @import { Entry, WorldEvent } from './detent.js' */
/** @import { Session } from './session.js' */

/**
 * @typedef {object} Line
 * @property {WorldEvent} event
 * @property {Entry} [object] It says what a state word means, even after it is removed.
 */

export const KEPT = 2000;

/** @extends {Emitter<{change: []}>} */
export class Journal extends Emitter {
    /**
     * Oldest first.
     * @type {Line[]}
     */
    lines = [];
    /** All that it has had. */
    count = 0;
    /** Why it lacks the past, if it does. */
    failure = '';
    #lastSeq = 0;
    #session;

    /** @param {Session} session */
    constructor(session) {
        super();
        this.#session = session;
        const { mirror } = session;
        mirror.on('snapshot', () => void this.#catchUp(mirror.cursor ?? ''));
        mirror.on('event', (event) => {
            if (event.cause !== 'view') this.#add(event);
        });
        // Only a server's stream has refusals.
        session.on('action', ({ operation: { object, actor }, answer }) => {
            if (answer?.outcome !== 'refused' || session.access.isServer) return;
            const { reason, text, now } = answer;
            this.#add({
                type: 'refused',
                at: now,
                object: `${object}`,
                actor: `${actor}`,
                reason,
                text,
            });
        });
    }

    /** @param {string} id */
    lastCommitOf(id) {
        return this.lines
            .filter(({ event }) => event.type === 'committed' && event.object === id)
            .at(-1)?.event;
    }

    /** @type {(event: WorldEvent) => Line} */
    #lineOf(event) {
        return { event, object: this.#session.mirror.objects.get(event.object ?? '') };
    }

    /** @param {WorldEvent} event */
    #add(event) {
        this.count++;
        this.#lastSeq = event.seq ?? this.#lastSeq;
        if (this.lines.push(this.#lineOf(event)) >= 2 * KEPT) this.lines.splice(0, KEPT);
        this.emit('change');
    }

    /**
     * A snapshot stands for events that the stream did not bring.
     * @param {string} cursor
     */
    async #catchUp(cursor) {
        const [known, last] = [this.#lastSeq, this.lines.at(-1)];
        try {
            const past = await eventsUpTo(this.#session.world, cursor, KEPT);
            const missed = past.filter(({ seq = 0 }) => seq > known);
            this.lines.splice(
                last ? this.lines.indexOf(last) + 1 : 0,
                0,
                ...missed.map((event) => this.#lineOf(event)),
            );
            this.#lastSeq = Math.max(this.#lastSeq, missed.at(-1)?.seq ?? 0);
            this.count += missed.length;
            this.failure = '';
        } catch (error) {
            this.failure = `Earlier events could not be read: ${messageOf(error)}`;
        }
        this.emit('change');
    }
}
