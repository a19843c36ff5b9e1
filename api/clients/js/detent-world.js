import { pause, stopwatch } from './detent-backoff.js';
import { Consumer } from './detent-consumer.js';
import { DetentError } from './detent-error.js';
import { LocalFocus } from './detent-focus.js';
import { OF_DOCUMENTS, newRequestId } from './detent-http.js';
import { pathOf, queryOf, routeOf, worldPath } from './detent-routes.js';
import { Subscription } from './detent-stream.js';

/** @import { Credit } from './detent-consumer.js' */
/** @import { Applied, ApplyOptions, Commit, CommitSearch } from './detent-types.js' */
/** @import { Service } from './detent-http.js' */
/** @import { FocusOptions } from './detent-focus.js' */
/** @import { Mirror } from './detent-mirror.js' */
/** @import { Blocker, Entry, Mesh, Rotation, Surface, TagCount, VectorInput } from './detent-types.js' */
/** @import { Filter, Selection } from './detent-stream.js' */
/** @import { Answer, Details, Focus, Operation, Pose } from './detent-types.js' */
/** @import { Problem, WorldEvent, WorldInfo } from './detent-types.js' */

/**
 * @typedef {object} PressFields
 * @property {string} [actor] A player's token supplies it.
 * @property {string} [command]
 * @property {string} [point]
 * @property {string} [requestId]
 * @property {number} [ifSerial]
 * @property {string} [layout]
 * @property {string | number} [input] A code, for a command that has `needsInput`.
 * @property {Pose} [pose]
 * @property {string[]} [tags]
 * @property {string[]} [blocked]
 * @property {object} [override]
 */

/** @typedef {{actor?: string, run?: string, requestId?: string, pose?: Pose}} RunFields */
/** @typedef {{value?: number, open?: boolean, locked?: boolean, enabled?: boolean}} StateFields */
/** @typedef {{events: WorldEvent[], cursor: string, now: number, reset?: boolean}} Polled */

/**
 * @typedef {object} MoveFields
 * @property {VectorInput} [position] In the frame of its parent, if it has one.
 * @property {Rotation | [number, number, number, number]} [rotation]
 * @property {number} [durationMs]
 * @property {string} [parent]
 * @property {boolean} [detach]
 * @property {string} [carrier]
 * @property {string} [requestId]
 */

/**
 * @typedef {object} SpawnOptions
 * @property {boolean} [once] Do nothing if the id exists or is remembered.
 * @property {{actor: string, cost: TagCount[]}} [paidBy] Taken in the same transaction.
 * @property {number} [ifSerial]
 * @property {string} [requestId]
 */

const READS = new Set(['get', 'list', 'get_actor', 'get_run', 'time', 'surface']);
const TAG_FIELDS = ['tags', 'addTags', 'removeTags', 'counts', 'addCounts'];
const RUNS_POLL_MS = 250;

/**
 * A pose is out of date before a retry could carry it.
 * @param {Operation} operation
 */
const isFleeting = (operation) =>
    operation.op === 'focus' ||
    (operation.op === 'actor' && !TAG_FIELDS.some((name) => operation[name]));

/** @param {Operation} operation */
const isWrite = (operation) => !READS.has(operation.op) && !isFleeting(operation);

/** @param {Operation} operation */
function withRequestId(operation) {
    const needsNone = operation.requestId || !isWrite(operation);
    return needsNone ? operation : { ...operation, requestId: newRequestId() };
}

/** @param {{results: [{error?: Problem}]}} batch */
function onlyResult({ results: [result] }) {
    if (result.error) throw new DetentError(result.error);
    return result;
}

/**
 * An operation that is turned away now may have been carried out by an attempt that got no answer.
 * @param {Operation[]} operations
 * @param {{results: {error?: Problem}[]}} batch
 * @param {boolean} isInDoubt
 */
function markDoubts(operations, batch, isInDoubt) {
    for (const [i, operation] of operations.entries()) {
        const error = batch.results[i]?.error;
        if (error && isWrite(operation) && (isInDoubt || error.status >= 500)) {
            Object.assign(error, { outcomeUnknown: true, requestId: operation.requestId });
        }
    }
    return batch;
}

/** One world. A write gets a request id and keeps it through every retry, so it happens once. */
export class World {
    #service;
    #path;
    /** @type {Set<Subscription>} */
    #subscriptions = new Set();

    /**
     * @param {Service} service
     * @param {string} id
     */
    constructor(service, id) {
        this.#service = service;
        this.#path = worldPath(id);
        /** @readonly */
        this.id = id;
    }

    /**
     * Starts following the world. The subscription's mirror also takes the answers to these calls.
     * @param {Filter} [filter]
     */
    subscribe(filter) {
        const subscription = new Subscription(this.#service, this.id, filter);
        this.#subscriptions.add(subscription);
        subscription.on('status', (status) => {
            if (status === 'closed') this.#subscriptions.delete(subscription);
        });
        return subscription;
    }

    /**
     * An actor's focus over a mirror, which asks this world for its settings and for surfaces.
     * @param {Mirror} mirror
     * @param {Omit<FocusOptions, 'send'>} options
     */
    localFocus(mirror, options) {
        /** @param {Operation} question */
        const send = async (question) => {
            if (question.op === 'get_world') return this.describe();
            // One try, since the player may have looked away before another.
            const request = { ...routeOf(this.id, question), once: true, safe: true };
            return this.#service.request(request, request.batched ? onlyResult : undefined);
        };
        return new LocalFocus(mirror, { ...options, send });
    }

    /**
     * Runs any operation that a batch takes, such as `{op: 'remove', object: 'crate'}`.
     * @param {Operation} operation
     * @returns {Promise<any>}
     */
    async call(operation) {
        const named = withRequestId(operation);
        const retrying = { once: isFleeting(named), safe: !isWrite(named), repeatable: true };
        const request = { ...routeOf(this.id, named), ...retrying };
        const apply = this.#expectAnswers();
        try {
            const answer = await this.#service.request(
                request,
                request.batched ? onlyResult : undefined,
            );
            apply(answer);
            return answer;
        } catch (error) {
            if (error instanceof DetentError && named.requestId) {
                error.requestId = `${named.requestId}`;
            }
            throw error;
        }
    }

    /** @type {(object: string, fields?: PressFields) => Promise<Answer>} */
    press = (object, fields) => this.call({ op: 'press', object, ...fields });

    /** @type {(object: string, fields?: RunFields & {press?: string, reason?: string}) => Promise<Answer>} */
    cancel = (object, fields) => this.call({ op: 'cancel', object, ...fields });

    /** @type {(object: string, fields?: RunFields) => Promise<Answer>} */
    commit = (object, fields) => this.call({ op: 'commit', object, ...fields });

    /** @type {(object: string, fields: StateFields & {ifSerial?: number, requestId?: string}) => Promise<Answer>} */
    set = (object, fields) => this.call({ op: 'set', object, ...fields });

    /** @type {(object: string) => Promise<Details>} */
    get = async (object) => (await this.call({ op: 'get', object })).object;

    /** @type {(actor: string, fields?: {pose?: Pose, page?: number, candidates?: string[]}) => Promise<Focus>} */
    focus = (actor, fields) => this.call({ op: 'focus', actor, ...fields });

    /** @type {(object: string, fields?: {actor?: string, point?: string, page?: number}) => Promise<Surface>} */
    surface = async (object, fields) =>
        (await this.call({ op: 'surface', object, ...fields })).surface;

    /** @type {(object: string, fields?: {actor?: string, requestId?: string}) => Promise<Answer>} */
    fire = (object, fields) => this.call({ op: 'fire', object, ...fields });

    /** @type {(object: string, fields: SpawnOptions & {preset: string, [field: string]: unknown}) => Promise<Answer>} */
    spawn = (object, fields) => this.call({ op: 'spawn', object, ...fields });

    /** @type {(object: string, fields: MoveFields) => Promise<Answer>} */
    move = (object, fields) => this.call({ op: 'move', object, ...fields });

    /** @type {(blocker: string, fields: Partial<Omit<Blocker, 'id'>>) => Promise<Answer>} */
    putBlocker = (blocker, fields) => this.call({ op: 'put_blocker', blocker, ...fields });

    /** @type {(blocker: string) => Promise<Answer>} */
    removeBlocker = (blocker) => this.call({ op: 'remove_blocker', blocker });

    /**
     * @param {string} id
     * @returns {Promise<Mesh>}
     */
    mesh(id) {
        const path = `${this.#path}/meshes/${encodeURIComponent(id)}`;
        return this.#service.request({ method: 'GET', path, ...OF_DOCUMENTS });
    }

    /**
     * For a player who has logged out: cancels its run and forgets its pose. It keeps its tags.
     * @type {(actor: string) => Promise<Answer>}
     */
    disconnect = (actor) => this.call({ op: 'disconnect', actor });

    /**
     * Runs operations in order. One that fails gets `{error}` in its place, which has
     * `outcomeUnknown` and `requestId` if the write may have happened.
     * @param {Operation[]} operations
     * @param {{after?: string, types?: string[]}} [follow] Also fetch the events after a cursor.
     * @returns {Promise<{results: any[], cursor: string} & Partial<Polled>>}
     */
    async batch(operations, follow) {
        const ops = operations.map(withRequestId);
        const apply = this.#expectAnswers();
        const request = { method: 'POST', path: `${this.#path}/batch`, body: { ops, ...follow } };
        try {
            const answer = await this.#service.request(
                { ...request, safe: !ops.some(isWrite), repeatable: true },
                (batch, isInDoubt) => markDoubts(ops, batch, isInDoubt),
            );
            answer.results.forEach(apply);
            return answer;
        } catch (error) {
            if (error instanceof DetentError) error.operations = ops;
            throw error;
        }
    }

    /**
     * Every page of the objects, with the cursor from which `events` keeps them right.
     * @param {Omit<Selection, 'objects' | 'tags'> & {tag?: string}} [query]
     * @returns {Promise<{objects: Entry[], cursor: string, now: number}>}
     */
    async list(query = {}) {
        const { next, ...whole } = await this.call({ op: 'list', ...query });
        for (let after = next; after !== undefined; ) {
            const page = await this.call({ op: 'list', ...query, after });
            whole.objects.push(...page.objects);
            after = page.next;
        }
        return whole;
    }

    /**
     * Waits for the events after a cursor. After `reset`, as when a view has changed, `list` again.
     * @param {Omit<Filter, 'heartbeatMs' | 'binary'> & {after?: string, waitMs?: number, limit?: number}} [query]
     * @returns {Promise<Polled>}
     */
    events(query = {}) {
        const path = `${this.#path}/events${queryOf(query)}`;
        return this.#service.request({ method: 'GET', path, waitMs: query.waitMs });
    }

    /** @returns {Promise<WorldInfo>} */
    describe() {
        return this.#service.request({ method: 'GET', path: this.#path });
    }

    /**
     * Creates the world, or applies a document to it again.
     * @param {string | Blob | object} document
     * @param {ApplyOptions & {prune?: boolean}} [options]
     * @returns {Promise<Applied>}
     */
    apply(document, options = {}) {
        const path = this.#path + queryOf(options);
        return this.#service.request({ method: 'PUT', path, body: document, ...OF_DOCUMENTS });
    }

    /**
     * The same from a level, whose settings those given replace one by one.
     * @param {string} level
     * @param {ApplyOptions & {revision?: number, settings?: object}} [options]
     */
    applyLevel(level, { settings, ...options } = {}) {
        // Without it, the query would ask for an empty world.
        if (!level) throw new TypeError('A world from a level needs the id of the level.');
        const query = { ...options, level };
        return this.apply({ settings }, query);
    }

    /**
     * The document with its live state. It stays text, since parsing would round large numbers.
     * @returns {Promise<string>}
     */
    export() {
        const path = `${this.#path}/export`;
        return this.#service.request({ method: 'GET', path, asText: true, ...OF_DOCUMENTS });
    }

    /**
     * @param {{actor?: string, role?: 'player' | 'viewer' | 'server', ttlMs?: number}} fields
     * @returns {Promise<{token: string}>}
     */
    mintToken(fields) {
        const path = `${this.#path}/tokens`;
        return this.#service.request({ method: 'POST', path, body: fields, safe: true });
    }

    /**
     * Disconnects the actor, and ends every token that it has been given.
     * @type {(actor: string) => Promise<Answer>}
     */
    revoke = (actor) => this.call({ op: 'revoke', actor });

    /**
     * Refuses every new press. `runs` is the number that go on.
     * @type {() => Promise<Answer & {runs: number}>}
     */
    closeMatch = () => this.call({ op: 'close' });

    /** @type {() => Promise<Answer>} */
    openMatch = () => this.call({ op: 'open' });

    /** @param {string} name */
    consumer(name) {
        return new Consumer(this.#service, this.#path + pathOf('consumer', name));
    }

    /**
     * This world's commits, newest first. Pages are fetched as they are needed.
     * @param {CommitSearch} [query]
     * @returns {AsyncGenerator<Commit>}
     */
    commits(query) {
        return this.#service.pages(`${this.#path}/commits`, 'commits', query);
    }

    /**
     * It is sent again after a lost answer only with an `etag` as `ifMatch`, since by then the id
     * may be another match's.
     * @param {{force?: boolean, ifMatch?: string}} [query]
     */
    async delete(query = {}) {
        const repeatable = (query.ifMatch ?? '*') !== '*';
        const path = this.#path + queryOf(query);
        await this.#service.request({ method: 'DELETE', path, repeatable });
    }

    /**
     * Closes the match, waits for its runs, drains its consumers and deletes the world. After a
     * failure nothing is lost, and it can be called again.
     * @param {Record<string, Credit>} [consumers] By name.
     * @param {{waitMs?: number}} [options] How long to wait for the runs; a minute unless given.
     */
    async endMatch(consumers = {}, { waitMs = 60_000 } = {}) {
        const { etag } = await this.describe();
        const elapsedMs = stopwatch();
        for (let runs; (runs = (await this.closeMatch()).runs) > 0; await pause(RUNS_POLL_MS)) {
            if (elapsedMs() < waitMs) continue;
            const detail = `The match is closed, and still has runs: ${runs}.`;
            throw new DetentError({ status: 409, code: 'runs_pending', detail });
        }
        for (const [name, credit] of Object.entries(consumers)) {
            await this.consumer(name).drain(credit);
        }
        await this.delete({ ifMatch: etag });
    }

    /** Call it before a request; it returns the function that shows the answer to the mirrors. */
    #expectAnswers() {
        const marks = [...this.#subscriptions].map(({ mirror }) => ({
            mirror,
            mark: mirror.mark(),
        }));
        return (/** @type {Answer} */ answer) => {
            for (const { mirror, mark } of marks) mirror.applyAnswer(answer, mark);
        };
    }
}
