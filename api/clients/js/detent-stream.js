import { DEFAULT_BACKOFF, backoffMs } from './detent-backoff.js';
import { BinaryDecoder } from './detent-binary.js';
import { Emitter } from './detent-emitter.js';
import { DetentError } from './detent-error.js';
import { Mirror } from './detent-mirror.js';
import { queryOf, worldPath } from './detent-routes.js';

/** @import { Service } from './detent-http.js' */

/** @import { Problem, VectorInput } from './detent-types.js' */

/**
 * @typedef {object} Selection
 * @property {string[]} [objects] These objects,
 * @property {string[]} [tags] and those with one of these tags. With neither, all.
 * @property {number} [within] Of those, the ones that are about this near
 * @property {VectorInput} [around] to a fixed place,
 * @property {string} [actor] or to an actor's pose. A player's default is its own.
 */

/**
 * @typedef {object} Change A new selection, and those who wait for it.
 * @property {Selection} selection
 * @property {((failure?: Error) => void)[]} waiters
 */

/**
 * @typedef {object} StreamOptions
 * @property {string[]} [types] Event types. The mirror needs `state`, `spawned`, `removed` and `moved`.
 * @property {boolean} [binary] Take the binary stream, in which a change is a few bytes.
 * @property {number} [heartbeatMs] How often to set the clock and test the link; 10 s unless given.
 */

/** @typedef {Selection & StreamOptions} Filter */
/** @typedef {'connecting' | 'live' | 'reconnecting' | 'closed'} Status */

const FILTER_REQUEST_ID = 'filter';
const WORLD_DELETED = 4004;
const CLOSE_CODES = new Map([
    [1012, ['restarting', 'The service is restarting.']],
    [4001, ['token_expired', 'The token expired or was revoked, or its key was removed.']],
    [WORLD_DELETED, ['world_deleted', 'The world was deleted.']],
    [4008, ['fell_behind', 'The subscriber fell too far behind.']],
]);

/** @param {number} [closeCode] */
function disconnection(closeCode = 0) {
    const [code = 'disconnected', detail = 'The connection was lost.'] =
        CLOSE_CODES.get(closeCode) ?? [];
    return new DetentError({ status: 0, code, detail });
}

/**
 * Keeps a mirror in step until it is closed, or its world is deleted. It reconnects with backoff
 * and resumes at the cursor.
 * @extends {Emitter<{status: [status: Status, cause: DetentError | undefined]}>}
 */
export class Subscription extends Emitter {
    /** @readonly */
    mirror = new Mirror();
    /** @type {Status} */
    #status = 'connecting';
    #service;
    #path;
    #filter;
    /** @type {Change | undefined} */
    #sent;
    /** @type {Change | undefined} */
    #wanted;
    /** A socket was lost in the middle of a change, so a resume could leave objects out. */
    #needsSnapshot = false;
    #heartbeatMs;
    #Socket;
    #decoder;
    /** @type {WebSocket | undefined} */
    #socket;
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    #timer;
    #failures = 0;
    #greeted = false;
    #heard = false;

    /**
     * @param {Service} service
     * @param {string} world
     * @param {Filter} [filter]
     */
    constructor(service, world, { heartbeatMs = 10_000, binary, ...filter } = {}) {
        super();
        this.#Socket = service.options.WebSocket ?? globalThis.WebSocket;
        if (!this.#Socket) {
            throw new TypeError(
                'There is no WebSocket here: pass the one from "ws" to the Service.',
            );
        }
        this.#service = service;
        this.#path = worldPath(world);
        this.#filter = filter;
        this.#heartbeatMs = heartbeatMs;
        this.#decoder = binary ? new BinaryDecoder() : undefined;
        void this.#connect();
    }

    /** `live` once the snapshot is whole or the stream has resumed. */
    get status() {
        return this.#status;
    }

    /**
     * Resolves when the subscription is live. Rejects if it is closed or turned away first.
     * @returns {Promise<void>}
     */
    ready() {
        return new Promise((resolve, reject) => {
            /** @type {(status: Status, cause?: DetentError) => void} */
            const settle = (status, cause) => {
                if (status === 'live') resolve();
                else if (cause && !cause.retryable) reject(cause);
                else if (status === 'closed') reject(new Error('The subscription was closed.'));
                else return;
                stop();
            };
            const stop = this.on('status', settle);
            settle(this.#status);
        });
    }

    /**
     * Replaces the selection. The mirror gets the difference, with the cause `view`, before this
     * resolves. It waits out an outage, and of several calls that wait, the last one counts.
     * @param {Selection} selection
     * @returns {Promise<void>}
     */
    setFilter(selection) {
        return new Promise((resolve, reject) => {
            if (this.#status === 'closed') throw new Error('The subscription was closed.');
            const waiters = this.#wanted?.waiters ?? [];
            waiters.push((failure) => (failure ? reject(failure) : resolve()));
            this.#wanted = { selection: JSON.parse(JSON.stringify(selection)), waiters };
            this.#sendChange();
        });
    }

    close() {
        this.#hangUp();
        this.#report('closed');
    }

    async #connect() {
        try {
            const token = (await this.#service.token()) || undefined;
            if (this.#status === 'closed') return;
            const after = this.#needsSnapshot ? undefined : this.mirror.cursor;
            const query = queryOf({ ...this.#filter, after, token });
            const url = `${this.#service.url.replace(/^http/, 'ws')}${this.#path}/stream${query}`;
            this.#listen(new this.#Socket(url, this.#decoder ? 'detent.v1.bin' : 'detent.v1.json'));
        } catch (error) {
            this.#retry(
                new DetentError({ status: 0, code: 'no_connection', detail: String(error) }),
            );
        }
    }

    /** @param {WebSocket} socket */
    #listen(socket) {
        this.#socket = socket;
        this.#greeted = this.#heard = false;
        socket.binaryType = 'arraybuffer';
        socket.onmessage = ({ data }) => this.#receive(data);
        socket.onclose = ({ code }) => void this.#lose(code);
        // Node 22 fires no close after a failed connection. On an open one, the close has the code.
        socket.onerror = () => void (this.#greeted || this.#lose());
        this.#timer = setTimeout(() => this.#beat(), this.#heartbeatMs);
    }

    /** @param {string | ArrayBuffer} data */
    #receive(data) {
        try {
            const isText = typeof data === 'string';
            const message = isText ? JSON.parse(data) : this.#decoder?.decode(data);
            this.#heard = true;
            this.mirror.feed(message);
            if (isText) this.#decoder?.follow(message);
            if (message.type === 'hello') this.#needsSnapshot = false;
            if (message.requestId === FILTER_REQUEST_ID) this.#settleChange(message);
        } catch {
            // Going on would skip what the message held; the cursor is still before it.
            void this.#lose();
            return;
        }
        if (!this.#socket) return;
        this.#greeted = true;
        if (this.#status !== 'live' && this.mirror.cursor !== undefined) {
            this.#failures = 0;
            // Not sooner: a reply that waits behind a snapshot would set the clock ahead.
            this.#socket.send(this.mirror.timeRequest());
            this.#report('live');
        }
        this.#sendChange();
    }

    #sendChange() {
        if (this.#sent || !this.#wanted || this.#status !== 'live' || !this.#socket) return;
        [this.#sent, this.#wanted] = [this.#wanted, undefined];
        const request = { ...this.#sent.selection, op: 'filter', requestId: FILTER_REQUEST_ID };
        this.#socket.send(JSON.stringify(request));
    }

    /** @param {{error?: Problem}} reply */
    #settleChange({ error }) {
        const failure = error && new DetentError(error);
        if (failure && failure.status >= 500) {
            void this.#lose();
            return;
        }
        const { selection, waiters = [] } = this.#sent ?? {};
        this.#sent = undefined;
        if (!failure) this.#filter = { types: this.#filter.types, ...selection };
        for (const settle of waiters) settle(failure);
    }

    // A browser does not show pings, so only an unanswered request reveals a dead link.
    #beat() {
        if (!this.#heard) {
            void this.#lose();
            return;
        }
        this.#heard = false;
        this.#socket?.send(this.mirror.timeRequest());
        this.#timer = setTimeout(() => this.#beat(), this.#heartbeatMs);
    }

    /** @param {number} [closeCode] */
    async #lose(closeCode) {
        this.#hangUp();
        if (closeCode === WORLD_DELETED) {
            // A later world with this id is another match.
            this.#report('closed', disconnection(closeCode));
            return;
        }
        const refusal = this.#greeted ? undefined : await this.#whyRefused();
        this.#retry(refusal ?? disconnection(closeCode));
    }

    // A browser hides the status of a failed handshake, so ask a route that takes the same filter.
    async #whyRefused() {
        const path = `${this.#path}/events${queryOf(this.#filter)}`;
        try {
            await this.#service.request({ method: 'GET', path, once: true });
        } catch (error) {
            if (error instanceof DetentError) return error;
        }
        return undefined;
    }

    /** @param {DetentError} cause */
    #retry(cause) {
        if (this.#status === 'closed') return;
        const waitMs = backoffMs(
            this.#service.options.backoff ?? DEFAULT_BACKOFF,
            this.#failures++,
        );
        this.#timer = setTimeout(() => void this.#connect(), Math.max(waitMs, cause.retryAfterMs));
        this.#report('reconnecting', cause);
    }

    #hangUp() {
        clearTimeout(this.#timer);
        if (this.#sent) {
            const { selection, waiters = [] } = this.#wanted ?? { selection: this.#sent.selection };
            this.#wanted = { selection, waiters: [...this.#sent.waiters, ...waiters] };
            [this.#sent, this.#needsSnapshot] = [undefined, true];
        }
        if (!this.#socket) return;
        this.#socket.onmessage = this.#socket.onclose = null;
        this.#socket.onerror = () => {}; // "ws" throws if nobody listens.
        this.#socket.close();
        this.#socket = undefined;
    }

    /**
     * @param {Status} status
     * @param {DetentError} [cause]
     */
    #report(status, cause) {
        if (this.#status === 'closed') return;
        this.#status = status;
        for (const settle of (status === 'closed' && this.#wanted?.waiters) || []) {
            settle(cause ?? new Error('The subscription was closed.'));
        }
        this.emit('status', status, cause);
    }
}
