import { Clock } from './detent-clock.js';
import { Emitter } from './detent-emitter.js';
import { Families } from './detent-families.js';
import { locate, newLocation } from './detent-frames.js';
import { countdown } from './detent-words.js';

/** @import { Cause, Entry, Location, Phase, Run, State, WorldEvent } from './detent-types.js' */

/**
 * `first` marks a delivery that is not a change, so draw it without animating.
 * @typedef {object} MirrorEvents
 * @property {[object: Entry, cause: Cause]} defined An object is new, redefined, or in a snapshot.
 * @property {[object: Entry, previous: number, first: boolean]} value
 * @property {[object: Entry, previous: Phase, first: boolean]} phase Also when only its clock moves.
 * @property {[object: Entry]} moved It has a new place, course or carrier; or an ancestor has one,
 *   or has been defined.
 * @property {[object: Entry, cause: Cause]} removed
 * @property {[runs: Run[]]} snapshot A snapshot is whole; these are its live runs.
 * @property {[event: WorldEvent]} event Every event, after it is applied.
 */

const TIME_REQUEST_ID = 'time';

/** @type {(state: State) => State} */
const stateOf = ({ value, phase, phaseStart, phaseEnd, serial }) => ({
    value,
    phase,
    phaseStart,
    phaseEnd,
    serial,
});

/** @type {(event: WorldEvent) => Cause} */
const causeOf = ({ cause }) => (cause === 'view' ? 'view' : 'change');

/**
 * A copy of a world's objects, kept in step by stream messages and answers. It does no I/O.
 * @extends {Emitter<MirrorEvents>}
 */
export class Mirror extends Emitter {
    /** @type {Map<string, Entry>} */
    #objects = new Map();
    /**
     * The mark at which each object was first delivered.
     * @type {Map<string, number>}
     */
    #deliveredAt = new Map();
    #mark = 0;
    #families = new Families();
    /** @type {{mark: number, runs: Run[]} | undefined} */
    #snapshot;
    /** @type {string | undefined} */
    #cursor;
    /** @type {number | undefined} */
    #timeAskedMs;

    /** @readonly */
    clock = new Clock();
    /** The local time of the last message. */
    fedAt = 0;

    /** @returns {ReadonlyMap<string, Entry>} */
    get objects() {
        return this.#objects;
    }

    /** Where to resume. There is none until a snapshot is whole. */
    get cursor() {
        return this.#cursor;
    }

    /**
     * Milliseconds left of the object's phase.
     * @param {State} object
     */
    countdown(object, localMs = performance.now()) {
        return countdown(object, this.clock.now(localMs));
    }

    /**
     * Where an object is just now, or undefined if it has no position.
     * @param {Entry} object
     * @param {Location} [out] An earlier result, to write over.
     */
    locate(object, localMs = performance.now(), out = newLocation()) {
        const now = this.clock.now(localMs) ?? Infinity;
        return object.position && locate(out, this.#objects, object, now);
    }

    /** The text to send on the stream now. Its reply sets the clock. */
    timeRequest(localMs = performance.now()) {
        this.#timeAskedMs = localMs;
        return JSON.stringify({ op: 'time', requestId: TIME_REQUEST_ID });
    }

    /**
     * Applies one parsed message of the stream. Unknown types are ignored.
     * @param {any} message
     */
    feed(message, localMs = performance.now()) {
        this.fedAt = localMs;
        if (message.type === 'hello') this.#greet(message);
        if (typeof message.now === 'number') this.#takeTime(message, localMs);
        if (message.type === 'snapshot') this.#takePage(message);
        if (message.type === 'reply') this.applyAnswer(message, this.#mark);
        if (message.type === 'events') {
            for (const event of message.events) this.#takeEvent(event);
            this.#cursor = message.cursor ?? this.#cursor;
        }
    }

    /** Take a mark before sending a request, and pass it to `applyAnswer`. */
    mark() {
        return this.#mark;
    }

    /**
     * Applies the state in an answer, unless the stream has overtaken it. Serials start again when
     * an object or its world is made anew, so an object delivered since `mark` is left to the stream.
     * @param {{object?: {id: string} & State}} answer
     * @param {number} mark
     */
    applyAnswer({ object }, mark) {
        if (object && (this.#deliveredAt.get(object.id) ?? Infinity) <= mark) {
            this.#update(object.id, object);
        }
    }

    /** @param {{resumed: boolean, clock?: string}} hello */
    #greet(hello) {
        this.clock.reset(hello.clock === 'manual');
        this.#timeAskedMs = undefined;
        this.#snapshot = undefined;
        if (!hello.resumed) this.#cursor = undefined;
    }

    /**
     * @param {{now: number, requestId?: string}} message
     * @param {number} localMs
     */
    #takeTime({ now, requestId }, localMs) {
        if (requestId === TIME_REQUEST_ID && this.#timeAskedMs !== undefined) {
            this.clock.sample(now, this.#timeAskedMs, localMs);
            this.#timeAskedMs = undefined;
        } else {
            this.clock.observe(now, localMs);
        }
    }

    /** @param {{objects: Entry[], runs?: Run[], last?: boolean, cursor: string}} page */
    #takePage(page) {
        const snapshot = (this.#snapshot ??= { mark: this.#mark, runs: [] });
        for (const entry of page.objects) this.#deliver(entry, 'snapshot');
        snapshot.runs.push(...(page.runs ?? []));
        if (!page.last) return;
        for (const [id, mark] of this.#deliveredAt) {
            if (mark <= snapshot.mark) this.#remove(id, 'snapshot');
        }
        this.#snapshot = undefined;
        this.#cursor = page.cursor;
        this.emit('snapshot', snapshot.runs);
    }

    /** @param {WorldEvent} event */
    #takeEvent(event) {
        const id = event.object ?? '';
        if (event.type === 'state') this.#update(id, /** @type {State} */ (event));
        if (event.type === 'spawned' && event.entry) this.#spawn(event.entry, causeOf(event));
        if (event.type === 'removed') this.#remove(id, causeOf(event));
        if (event.type === 'moved') this.#move(id, event);
        this.emit('event', event);
    }

    /**
     * @param {Entry} object
     * @param {Cause} cause
     */
    #define(object, cause) {
        this.#families.leave(this.#objects.get(object.id));
        this.#objects.set(object.id, object);
        this.#families.join(object);
        const descendants = this.#families.bringAlong(object);
        this.emit('defined', object, cause);
        for (const descendant of descendants) this.emit('moved', descendant);
    }

    /**
     * @param {Entry} entry
     * @param {Cause} cause
     */
    #deliver(entry, cause) {
        const object = { ...entry };
        this.#deliveredAt.set(object.id, ++this.#mark);
        this.#define(object, cause);
        this.emit('value', object, object.value, true);
        this.emit('phase', object, object.phase, true);
    }

    /**
     * @param {Entry} entry
     * @param {Cause} cause
     */
    #spawn(entry, cause) {
        const known = this.#objects.get(entry.id);
        if (!known) {
            this.#deliver(entry, cause);
            return;
        }
        this.#define({ ...entry, ...stateOf(known) }, cause);
        this.#update(entry.id, entry);
    }

    /**
     * @param {string} id
     * @param {WorldEvent} event
     */
    #move(id, event) {
        const object = this.#objects.get(id);
        for (const moved of object ? this.#families.move(object, event) : []) this.emit('moved', moved);
    }

    /**
     * @param {string} id
     * @param {State} state
     */
    #update(id, state) {
        const object = this.#objects.get(id);
        if (!object || !(state.serial > object.serial)) return;
        const { value, phase, phaseStart, phaseEnd } = object;
        Object.assign(object, stateOf(state));
        if (state.value !== value) this.emit('value', object, value, false);
        if (
            state.phase !== phase ||
            state.phaseStart !== phaseStart ||
            state.phaseEnd !== phaseEnd
        ) {
            this.emit('phase', object, phase, false);
        }
    }

    /**
     * @param {string} id
     * @param {Cause} cause
     */
    #remove(id, cause) {
        const object = this.#objects.get(id);
        if (!object) return;
        this.#objects.delete(id);
        this.#deliveredAt.delete(id);
        this.#families.leave(object);
        this.emit('removed', object, cause);
    }
}
