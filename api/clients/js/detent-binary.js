// The binary messages of detent.v1.bin, as docs/binary-stream.md lays them out.

/** @import { Entry, Phase, State, WorldEvent } from './detent-types.js' */

/** @type {Phase[]} */
const PHASES = ['idle', 'busy', 'cooldown', 'disabled'];
const RESTAMPED = 64;
const VALUE_GIVEN = 3;
const TIME_VARINT = 3;

/**
 * Reads all of a message first, so that a damaged one changes nothing.
 * @param {Uint8Array} bytes
 * @param {number} seq The base,
 * @param {number} at with its time.
 */
function readChanges(bytes, seq, at) {
    let offset = 0;
    const damage = () => new SyntaxError("The binary message is cut short, or is not Detent's.");
    function byte() {
        if (offset >= bytes.length) throw damage();
        return bytes[offset++] ?? 0;
    }
    // By multiplying, since a shift would cut the number to 32 bits.
    function varint() {
        for (let number = 0, weight = 1; weight < 2 ** 56; weight *= 128) {
            const next = byte();
            number += (next & 127) * weight;
            if (next < 128) return number;
        }
        throw damage();
    }
    const changes = [];
    do {
        const flags = byte();
        const handle = varint();
        const timeForm = (flags >> 4) & 3;
        seq += varint();
        if (timeForm === TIME_VARINT) at += varint();
        else if (timeForm > 0) at += byte() + (timeForm === 2 ? 256 * byte() : 0);
        const zigzag = (flags & 3) === VALUE_GIVEN ? varint() : 0;
        const duration = flags & RESTAMPED ? varint() : 0;
        if (Math.max(seq, at) > Number.MAX_SAFE_INTEGER || zigzag >= 2 ** 32) throw damage();
        changes.push({ flags, handle, seq, at, given: (zigzag >>> 1) ^ -(zigzag & 1), duration });
    } while (offset < bytes.length);
    return changes;
}

/**
 * Turns binary messages into the `events` messages that they stand for. It keeps its own copy of
 * each state, since changes are relative to the stream, which an answer may be ahead of.
 */
export class BinaryDecoder {
    /** @type {Map<number, {id: string} & State>} */
    #byHandle = new Map();
    /** @type {Map<string, number>} */
    #handles = new Map();
    /** @type {string | undefined} */
    #cursorPrefix;
    #seq = 0;
    #at = 0;

    /**
     * Every text message of the stream must pass here, parsed.
     * @param {any} message
     */
    follow(message) {
        if (message.type === 'hello') {
            ({ cursorPrefix: this.#cursorPrefix, seq: this.#seq, at: this.#at } = message);
            if (!message.resumed) [this.#byHandle, this.#handles] = [new Map(), new Map()];
        }
        if (message.type === 'snapshot') for (const entry of message.objects) this.#keep(entry);
        if (message.type === 'events') for (const event of message.events) this.#take(event);
    }

    /**
     * Returns a message for `Mirror.feed`. Throws if the bytes are damaged.
     * @param {ArrayBuffer | Uint8Array} data
     * @returns {{type: 'events', events: WorldEvent[], cursor: string, now: number}}
     */
    decode(data) {
        if (this.#cursorPrefix === undefined) throw new Error('No binary stream has said hello.');
        const events = [];
        for (const change of readChanges(new Uint8Array(data), this.#seq, this.#at)) {
            const { flags, seq, at, duration } = change;
            [this.#seq, this.#at] = [seq, at];
            const state = this.#byHandle.get(change.handle);
            if (!state) continue;
            const previous = state.value;
            const forms = [previous, previous ^ 1, (previous + 3) | 0, change.given];
            state.value = forms[flags & 3] ?? previous;
            state.phase = PHASES[(flags >> 2) & 3] ?? 'idle';
            state.serial++;
            if (flags & RESTAMPED) {
                state.phaseStart = at;
                state.phaseEnd = duration && at + duration - 1;
            }
            const { id, ...now } = state;
            events.push({ seq, at, type: 'state', object: id, previous, ...now });
        }
        return { type: 'events', events, cursor: this.#cursorPrefix + this.#seq, now: this.#at };
    }

    /** @param {Pick<Entry, 'id' | 'handle'> & State} entry */
    #keep({ id, handle, value, phase, phaseStart, phaseEnd, serial }) {
        this.#handles.set(id, handle);
        this.#byHandle.set(handle, { id, value, phase, phaseStart, phaseEnd, serial });
    }

    /** @param {WorldEvent & State} event */
    #take(event) {
        const id = event.object ?? '';
        const handle = this.#handles.get(id);
        if (event.type === 'spawned' && event.entry) this.#keep(event.entry);
        if (handle === undefined) return;
        if (event.type === 'state') this.#keep({ ...event, id, handle });
        if (event.type === 'removed') {
            this.#handles.delete(id);
            this.#byHandle.delete(handle);
        }
    }
}
