// A subscriber on npm's ws, written from the manual alone, that holds the stream to its promise.
import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import WebSocket from 'ws';

const PHASES = ['idle', 'busy', 'cooldown', 'disabled'];
const PATIENCE_MS = 30000;

export const seqOf = (cursor) => Number(cursor.slice(cursor.indexOf('.') + 1));

export function stateOf({ id, handle, value, phase, phaseStart, phaseEnd, serial }) {
    return { id, handle, value, phase, phaseStart, phaseEnd, serial };
}

class Bytes {
    at = 0;

    constructor(data) {
        this.data = data;
    }

    byte() {
        return this.data.readUInt8(this.at++);
    }

    varint() {
        const byte = this.byte();
        return byte < 128 ? byte : byte - 128 + 128 * this.varint();
    }
}

export class Follower extends EventEmitter {
    objects = new Map();
    events = [];
    /** Every push, as the test vectors spell them. */
    messages = [];
    cursor;
    more = false;
    #handles = new Map();
    #pages = [];
    #replies = [];
    #callCount = 0;
    #failure;

    constructor(server, world, { binary = false, query = '' } = {}) {
        super();
        this.url = `ws://127.0.0.1:${server.port}/v1/worlds/${world}/stream?${query}`;
        this.protocol = binary ? 'detent.v1.bin' : 'detent.v1.json';
    }

    /** Resumes if it has a cursor. Resolves once it has a whole view. */
    async connect() {
        this.hello = undefined;
        this.#replies = [];
        this.#callCount = 0;
        const after = this.cursor ? `&after=${this.cursor}` : '';
        this.socket = new WebSocket(this.url + after, this.protocol);
        this.socket.on('upgrade', (response) => (this.tcp = response.socket));
        this.socket.on('error', (error) => this.#note(error));
        this.socket.on('close', (code) => this.#note(new Error(`closed with ${code}`)));
        this.socket.on('message', (data, isBinary) => {
            try {
                this.#receive(data, isBinary);
                this.#note();
            } catch (error) {
                this.#note(error);
            }
        });
        await this.until(() => this.hello && this.cursor);
        return this;
    }

    /** As a lost network does: whatever was on its way is not seen. */
    drop() {
        this.socket.removeAllListeners('message').removeAllListeners('close').terminate();
    }

    async until(isDone) {
        const signal = AbortSignal.timeout(PATIENCE_MS);
        while (!this.#failure && !isDone()) {
            await once(this, 'change', { signal });
        }
        if (this.#failure) {
            throw this.#failure;
        }
    }

    async call(message) {
        this.socket.send(JSON.stringify(message));
        const place = this.#callCount++;
        await this.until(() => this.#replies[place]);
        return this.#replies[place];
    }

    /** A reply may overtake a push, but not by a whole further round trip. */
    async catchUp() {
        await this.call({ op: 'time' });
        await this.call({ op: 'time' });
        assert.equal(this.more, false);
    }

    view() {
        return [...this.objects.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
    }

    #note(failure) {
        this.#failure ??= failure;
        this.emit('change');
    }

    #receive(data, isBinary) {
        const message = isBinary ? undefined : JSON.parse(data);
        if (message?.type === 'reply') {
            this.#replies.push(message);
            return;
        }
        assert.ok(data.length <= 16384);
        this.messages.push(isBinary ? { hex: data.toString('hex') } : { text: String(data) });
        if (isBinary) {
            for (const bytes = new Bytes(data); bytes.at < data.length; ) {
                this.#apply(this.#readChange(bytes));
            }
        } else if (message.type === 'hello') {
            this.hello = message;
            this.base = { seq: message.seq, at: message.at };
            this.cursor = message.resumed ? this.cursor : undefined;
            this.#pages = [];
        } else if (message.type === 'snapshot') {
            this.#takePage(message);
        } else {
            message.events.forEach((event) => this.#apply(event));
            this.cursor = message.cursor;
            this.more = message.more ?? false;
        }
    }

    #takePage({ objects, last, cursor }) {
        this.#pages.push(objects);
        if (last) {
            const entries = this.#pages.flat();
            this.objects.clear();
            this.#handles.clear();
            entries.forEach((entry) => this.#put(entry));
            assert.equal(this.objects.size, entries.length);
            this.cursor = cursor;
        }
    }

    #put(entry) {
        assert.equal(this.#handles.get(entry.handle) ?? entry.id, entry.id);
        this.objects.set(entry.id, stateOf(entry));
        this.#handles.set(entry.handle, entry.id);
    }

    #readChange(bytes) {
        assert.ok(bytes.at === 0 || !this.more, 'more is only for a last change');
        const flags = bytes.byte();
        const known = this.objects.get(this.#handles.get(bytes.varint()));
        const seq = (this.base.seq += bytes.varint());
        const steps = [
            () => 0,
            () => bytes.byte(),
            () => bytes.byte() + 256 * bytes.byte(),
            () => bytes.varint(),
        ];
        const at = (this.base.at += steps[(flags >> 4) & 3]());
        const unzigzag = (n) => (n % 2 ? -(n + 1) / 2 : n / 2);
        const previous = known.value;
        const form = flags & 3;
        const value =
            form === 3 ? unzigzag(bytes.varint()) : [previous, previous ^ 1, previous + 3][form];
        let { phaseStart, phaseEnd } = known;
        if (flags & 64) {
            const duration = bytes.varint();
            phaseStart = at;
            phaseEnd = duration && at + duration - 1;
        }
        this.more = flags >= 128;
        const phase = PHASES[(flags >> 2) & 3];
        const state = { value, previous, phase, phaseStart, phaseEnd, serial: known.serial + 1 };
        return { seq, at, type: 'state', object: known.id, ...state };
    }

    #apply(event) {
        if (event.cause === 'view') {
            assert.equal(event.seq, undefined);
            assert.equal(this.objects.has(event.object), event.type === 'removed', event.object);
        } else {
            assert.ok(event.seq > seqOf(this.cursor), `event ${event.seq} after ${this.cursor}`);
            this.cursor = this.cursor.replace(/\d+$/, event.seq);
        }
        this.events.push(event);
        const known = this.objects.get(event.object);
        if (event.type === 'state') {
            assert.equal(event.serial, known.serial + 1);
            assert.equal(event.previous, known.value);
            this.#put({ ...known, ...event });
        } else if (event.type === 'spawned' || event.type === 'removed') {
            assert.ok(known || event.entry);
            this.#handles.delete(known?.handle);
            this.objects.delete(event.object);
            if (event.entry) {
                this.#put(event.entry);
            }
        }
    }
}

/** Creates a world with a manual clock, and returns a function that runs operations in it. */
export async function createWorld(server, world, objects) {
    const path = `/v1/worlds/${world}`;
    const created = await server.call('PUT', path, { settings: { clock: 'manual' }, objects });
    assert.equal(created.status, 201, JSON.stringify(created.body));
    return async (...ops) => (await server.call('POST', `${path}/batch`, { ops })).body.results;
}
