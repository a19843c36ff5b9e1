/** A fresh request id. Make it yourself to name a press in a cancel before its answer comes. */
export function newRequestId(): string;
export namespace OF_DOCUMENTS {
    let repeatable: boolean;
    let waitMs: number;
}
/** One Detent service: its address, the credentials, and how to retry. */
export class Service {
    /**
     * @param {string} url Such as `http://127.0.0.1:7770`.
     * @param {ServiceOptions} [options]
     */
    constructor(url: string, options?: ServiceOptions);
    /** @readonly */
    readonly url: string;
    /** @readonly */
    readonly options: ServiceOptions;
    token(): Promise<string | undefined>;
    /**
     * Gets a guest's token, and uses and renews it until `stop` is called. If the `token`
     * option is a guest's that has not expired, this goes on as the same actor.
     * @param {string} world One with `guests` on.
     * @returns {Promise<{actor: string, stop: () => void}>}
     */
    joinAsGuest(world: string, { renewEveryMs }?: {
        renewEveryMs?: number | undefined;
    }): Promise<{
        actor: string;
        stop: () => void;
    }>;
    /**
     * Every world, in the order of ids.
     * @param {{backlog?: boolean}} [query] With `backlog`, only those that have grants waiting.
     * @returns {Promise<WorldRow[]>}
     */
    worlds(query?: {
        backlog?: boolean;
    }): Promise<WorldRow[]>;
    /** @returns {Promise<{id: string, revision: number}[]>} */
    levels(): Promise<{
        id: string;
        revision: number;
    }[]>;
    /**
     * Stores a world document as a level's next revision. An equal one keeps its number.
     * @param {string} id
     * @param {string | Blob | object} document
     * @returns {Promise<{revision: number, findings: Finding[]}>}
     */
    putLevel(id: string, document: string | Blob | object): Promise<{
        revision: number;
        findings: Finding[];
    }>;
    /**
     * @param {string} id
     * @param {{revision?: number}} [query]
     * @returns {Promise<{revision: number, document: any}>}
     */
    level(id: string, query?: {
        revision?: number;
    }): Promise<{
        revision: number;
        document: any;
    }>;
    /** @param {string} id Its worlds go on. */
    deleteLevel(id: string): Promise<void>;
    /**
     * Brings a level's worlds up to date.
     * @param {string} id
     * @param {{dryRun?: boolean, revision?: number}} [query]
     * @returns {Promise<Rollout>}
     */
    rollout(id: string, query?: {
        dryRun?: boolean;
        revision?: number;
    }): Promise<Rollout>;
    /**
     * The audit trail of all worlds, newest first. Pages are fetched as they are needed.
     * @param {CommitSearch & {world?: string}} [query]
     * @returns {AsyncGenerator<Commit>}
     */
    commits(query?: CommitSearch & {
        world?: string;
    }): AsyncGenerator<Commit>;
    /**
     * The items of any route that answers a list and `next`.
     * @param {string} route
     * @param {string} list The list's name.
     * @param {object} [query]
     * @returns {AsyncGenerator<any>}
     */
    pages(route: string, list: string, query?: object): AsyncGenerator<any>;
    /**
     * Validates a world document without applying it.
     * @param {string | Blob | object} document
     * @returns {Promise<Finding[]>}
     */
    check(document: string | Blob | object): Promise<Finding[]>;
    /**
     * Calls any route, and sends the same bytes again while the failure may pass.
     * @param {HttpRequest} request
     * @param {(answer: any, isInDoubt: boolean) => any} [unwrap] May throw a DetentError, which
     *   counts as the attempt's. `isInDoubt` says that an earlier attempt may have been carried out.
     * @returns {Promise<any>}
     */
    request(request: HttpRequest, unwrap?: (answer: any, isInDoubt: boolean) => any): Promise<any>;
    #private;
}
export type ServiceOptions = {
    /**
     * The key or a token. A function is
     * asked before each request and each connection, so it can renew one that expires.
     */
    token?: string | (() => string | Promise<string>) | undefined;
    /**
     * For one attempt; 10 s unless given.
     */
    timeoutMs?: number | undefined;
    /**
     * How long to go on trying; 30 s unless given. Keep it under the
     * service's retry window.
     */
    retryForMs?: number | undefined;
    backoff?: Backoff | undefined;
    fetch?: typeof fetch | undefined;
    /**
     * Needed before Node 22.
     */
    WebSocket?: (new (url: string, protocol: string) => any) | undefined;
};
export type HttpRequest = {
    method: string;
    /**
     * With its query.
     */
    path: string;
    /**
     * Text and bytes are sent as they are; the rest as JSON.
     */
    body?: string | object | Blob | undefined;
    /**
     * How long the service may hold the request, beyond the timeout.
     */
    waitMs?: number | undefined;
    /**
     * Do not retry.
     */
    once?: boolean | undefined;
    /**
     * It changes nothing. A GET is safe unless this says otherwise.
     */
    safe?: boolean | undefined;
    /**
     * A second copy has no second effect, so it is sent again after
     * a lost answer. So is a body with a `requestId`, unless this says otherwise.
     */
    repeatable?: boolean | undefined;
    /**
     * Do not parse the answer.
     */
    asText?: boolean | undefined;
    /**
     * Gives the request up.
     */
    signal?: AbortSignal | undefined;
};
import type { WorldRow } from './detent-types.js';
import type { Finding } from './detent-types.js';
import type { Rollout } from './detent-types.js';
import type { CommitSearch } from './detent-types.js';
import type { Commit } from './detent-types.js';
import type { Backoff } from './detent-backoff.js';
