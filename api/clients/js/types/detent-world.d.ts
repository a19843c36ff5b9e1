/** One world. A write gets a request id and keeps it through every retry, so it happens once. */
export class World {
    /**
     * @param {Service} service
     * @param {string} id
     */
    constructor(service: Service, id: string);
    /** @readonly */
    readonly id: string;
    /**
     * Starts following the world. The subscription's mirror also takes the answers to these calls.
     * @param {Filter} [filter]
     */
    subscribe(filter?: Filter): Subscription;
    /**
     * An actor's focus over a mirror, which asks this world for its settings and for surfaces.
     * @param {Mirror} mirror
     * @param {Omit<FocusOptions, 'send'>} options
     */
    localFocus(mirror: Mirror, options: Omit<FocusOptions, "send">): LocalFocus;
    /**
     * Runs any operation that a batch takes, such as `{op: 'remove', object: 'crate'}`.
     * @param {Operation} operation
     * @returns {Promise<any>}
     */
    call(operation: Operation): Promise<any>;
    /** @type {(object: string, fields?: PressFields) => Promise<Answer>} */
    press: (object: string, fields?: PressFields) => Promise<Answer>;
    /** @type {(object: string, fields?: RunFields & {press?: string, reason?: string}) => Promise<Answer>} */
    cancel: (object: string, fields?: RunFields & {
        press?: string;
        reason?: string;
    }) => Promise<Answer>;
    /** @type {(object: string, fields?: RunFields) => Promise<Answer>} */
    commit: (object: string, fields?: RunFields) => Promise<Answer>;
    /** @type {(object: string, fields: StateFields & {ifSerial?: number, requestId?: string}) => Promise<Answer>} */
    set: (object: string, fields: StateFields & {
        ifSerial?: number;
        requestId?: string;
    }) => Promise<Answer>;
    /** @type {(object: string) => Promise<Details>} */
    get: (object: string) => Promise<Details>;
    /** @type {(actor: string, fields?: {pose?: Pose, page?: number, candidates?: string[]}) => Promise<Focus>} */
    focus: (actor: string, fields?: {
        pose?: Pose;
        page?: number;
        candidates?: string[];
    }) => Promise<Focus>;
    /** @type {(object: string, fields?: {actor?: string, point?: string, page?: number}) => Promise<Surface>} */
    surface: (object: string, fields?: {
        actor?: string;
        point?: string;
        page?: number;
    }) => Promise<Surface>;
    /** @type {(object: string, fields?: {actor?: string, requestId?: string}) => Promise<Answer>} */
    fire: (object: string, fields?: {
        actor?: string;
        requestId?: string;
    }) => Promise<Answer>;
    /** @type {(object: string, fields: SpawnOptions & {preset: string, [field: string]: unknown}) => Promise<Answer>} */
    spawn: (object: string, fields: SpawnOptions & {
        preset: string;
        [field: string]: unknown;
    }) => Promise<Answer>;
    /** @type {(object: string, fields: MoveFields) => Promise<Answer>} */
    move: (object: string, fields: MoveFields) => Promise<Answer>;
    /** @type {(blocker: string, fields: Partial<Omit<Blocker, 'id'>>) => Promise<Answer>} */
    putBlocker: (blocker: string, fields: Partial<Omit<Blocker, "id">>) => Promise<Answer>;
    /** @type {(blocker: string) => Promise<Answer>} */
    removeBlocker: (blocker: string) => Promise<Answer>;
    /**
     * @param {string} id
     * @returns {Promise<Mesh>}
     */
    mesh(id: string): Promise<Mesh>;
    /**
     * For a player who has logged out: cancels its run and forgets its pose. It keeps its tags.
     * @type {(actor: string) => Promise<Answer>}
     */
    disconnect: (actor: string) => Promise<Answer>;
    /**
     * Runs operations in order. One that fails gets `{error}` in its place, which has
     * `outcomeUnknown` and `requestId` if the write may have happened.
     * @param {Operation[]} operations
     * @param {{after?: string, types?: string[]}} [follow] Also fetch the events after a cursor.
     * @returns {Promise<{results: any[], cursor: string} & Partial<Polled>>}
     */
    batch(operations: Operation[], follow?: {
        after?: string;
        types?: string[];
    }): Promise<{
        results: any[];
        cursor: string;
    } & Partial<Polled>>;
    /**
     * Every page of the objects, with the cursor from which `events` keeps them right.
     * @param {Omit<Selection, 'objects' | 'tags'> & {tag?: string}} [query]
     * @returns {Promise<{objects: Entry[], cursor: string, now: number}>}
     */
    list(query?: Omit<Selection, "objects" | "tags"> & {
        tag?: string;
    }): Promise<{
        objects: Entry[];
        cursor: string;
        now: number;
    }>;
    /**
     * Waits for the events after a cursor. After `reset`, as when a view has changed, `list` again.
     * @param {Omit<Filter, 'heartbeatMs' | 'binary'> & {after?: string, waitMs?: number, limit?: number}} [query]
     * @returns {Promise<Polled>}
     */
    events(query?: Omit<Filter, "heartbeatMs" | "binary"> & {
        after?: string;
        waitMs?: number;
        limit?: number;
    }): Promise<Polled>;
    /** @returns {Promise<WorldInfo>} */
    describe(): Promise<WorldInfo>;
    /**
     * Creates the world, or applies a document to it again.
     * @param {string | Blob | object} document
     * @param {ApplyOptions & {prune?: boolean}} [options]
     * @returns {Promise<Applied>}
     */
    apply(document: string | Blob | object, options?: ApplyOptions & {
        prune?: boolean;
    }): Promise<Applied>;
    /**
     * The same from a level, whose settings those given replace one by one.
     * @param {string} level
     * @param {ApplyOptions & {revision?: number, settings?: object}} [options]
     */
    applyLevel(level: string, { settings, ...options }?: ApplyOptions & {
        revision?: number;
        settings?: object;
    }): Promise<Applied>;
    /**
     * The document with its live state. It stays text, since parsing would round large numbers.
     * @returns {Promise<string>}
     */
    export(): Promise<string>;
    /**
     * @param {{actor?: string, role?: 'player' | 'viewer' | 'server', ttlMs?: number}} fields
     * @returns {Promise<{token: string}>}
     */
    mintToken(fields: {
        actor?: string;
        role?: "player" | "viewer" | "server";
        ttlMs?: number;
    }): Promise<{
        token: string;
    }>;
    /**
     * Disconnects the actor, and ends every token that it has been given.
     * @type {(actor: string) => Promise<Answer>}
     */
    revoke: (actor: string) => Promise<Answer>;
    /**
     * Refuses every new press. `runs` is the number that go on.
     * @type {() => Promise<Answer & {runs: number}>}
     */
    closeMatch: () => Promise<Answer & {
        runs: number;
    }>;
    /** @type {() => Promise<Answer>} */
    openMatch: () => Promise<Answer>;
    /** @param {string} name */
    consumer(name: string): Consumer;
    /**
     * This world's commits, newest first. Pages are fetched as they are needed.
     * @param {CommitSearch} [query]
     * @returns {AsyncGenerator<Commit>}
     */
    commits(query?: CommitSearch): AsyncGenerator<Commit>;
    /**
     * It is sent again after a lost answer only with an `etag` as `ifMatch`, since by then the id
     * may be another match's.
     * @param {{force?: boolean, ifMatch?: string}} [query]
     */
    delete(query?: {
        force?: boolean;
        ifMatch?: string;
    }): Promise<void>;
    /**
     * Closes the match, waits for its runs, drains its consumers and deletes the world. After a
     * failure nothing is lost, and it can be called again.
     * @param {Record<string, Credit>} [consumers] By name.
     * @param {{waitMs?: number}} [options] How long to wait for the runs; a minute unless given.
     */
    endMatch(consumers?: Record<string, Credit>, { waitMs }?: {
        waitMs?: number;
    }): Promise<void>;
    #private;
}
export type PressFields = {
    /**
     * A player's token supplies it.
     */
    actor?: string | undefined;
    command?: string | undefined;
    point?: string | undefined;
    requestId?: string | undefined;
    ifSerial?: number | undefined;
    layout?: string | undefined;
    /**
     * A code, for a command that has `needsInput`.
     */
    input?: string | number | undefined;
    pose?: Pose | undefined;
    tags?: string[] | undefined;
    blocked?: string[] | undefined;
    override?: object | undefined;
};
export type RunFields = {
    actor?: string;
    run?: string;
    requestId?: string;
    pose?: Pose;
};
export type StateFields = {
    value?: number;
    open?: boolean;
    locked?: boolean;
    enabled?: boolean;
};
export type Polled = {
    events: WorldEvent[];
    cursor: string;
    now: number;
    reset?: boolean;
};
export type MoveFields = {
    /**
     * In the frame of its parent, if it has one.
     */
    position?: VectorInput | undefined;
    rotation?: Rotation | [number, number, number, number] | undefined;
    durationMs?: number | undefined;
    parent?: string | undefined;
    detach?: boolean | undefined;
    carrier?: string | undefined;
    requestId?: string | undefined;
};
export type SpawnOptions = {
    /**
     * Do nothing if the id exists or is remembered.
     */
    once?: boolean | undefined;
    /**
     * Taken in the same transaction.
     */
    paidBy?: {
        actor: string;
        cost: TagCount[];
    } | undefined;
    ifSerial?: number | undefined;
    requestId?: string | undefined;
};
import type { Filter } from './detent-stream.js';
import { Subscription } from './detent-stream.js';
import type { Mirror } from './detent-mirror.js';
import type { FocusOptions } from './detent-focus.js';
import { LocalFocus } from './detent-focus.js';
import type { Operation } from './detent-types.js';
import type { Answer } from './detent-types.js';
import type { Details } from './detent-types.js';
import type { Pose } from './detent-types.js';
import type { Focus } from './detent-types.js';
import type { Surface } from './detent-types.js';
import type { Blocker } from './detent-types.js';
import type { Mesh } from './detent-types.js';
import type { Selection } from './detent-stream.js';
import type { Entry } from './detent-types.js';
import type { WorldInfo } from './detent-types.js';
import type { ApplyOptions } from './detent-types.js';
import type { Applied } from './detent-types.js';
import { Consumer } from './detent-consumer.js';
import type { CommitSearch } from './detent-types.js';
import type { Commit } from './detent-types.js';
import type { Credit } from './detent-consumer.js';
import type { Service } from './detent-http.js';
import type { WorldEvent } from './detent-types.js';
import type { VectorInput } from './detent-types.js';
import type { Rotation } from './detent-types.js';
import type { TagCount } from './detent-types.js';
