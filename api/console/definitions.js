// What entries do not carry: commands, areas, conditions and effects. Each is fetched when wanted.
import { Emitter } from './detent-emitter.js';

/** @import * as Wire from './detent.js' */
/** @import { Entry, Vector, World } from './detent.js' */
/** @import { Access } from './access.js' */

/**
 * @typedef {{all?: Condition[], any?: Condition[], not?: Condition, tag?: string, side?: string,
 *   object?: string, mask?: number, equals?: number, atLeast?: number, atMost?: number,
 *   phase?: string, actor?: string, input?: string,
 *   count?: {tag: string, atLeast?: number, atMost?: number}}} Condition
 * @typedef {{do: string, on?: string, when?: Condition, where?: Condition, target?: string,
 *   targetTag?: string, pick?: number, afterMs?: number, value?: number, amount?: number,
 *   ms?: number, tag?: string, command?: string, position?: Vector, durationMs?: number}} Effect
 * @typedef {{item?: string, count?: number, upTo?: number, weight?: number, oneOf?: Drop[]}} Drop
 * @typedef {{requires?: Condition, effects?: Effect[]}} Rules
 * @typedef {Wire.Command & Rules & {loot?: Drop[], coop?: {min?: number}, touch?: true,
 *   variants?: (Rules & {when?: Condition})[]}} Command
 * @typedef {Entry & Rules & {commands: Command[], min?: number, max?: number,
 *   autoCloseWhen?: Condition, area?: {size?: Vector, radius?: number}}} Details
 */

// A player's and a viewer's reads count against a rate, which its presses need too.
const AT_ONCE = { server: 300, other: 4 };
const REST_MS = { server: 0, other: 500, afterFailure: 2000 };

/** @extends {Emitter<{news: []}>} */
export class Definitions extends Emitter {
    /**
     * The mirror replaces an entry when its object is defined anew, which outdates what is here.
     * @type {WeakMap<Entry, Details>}
     */
    #known = new WeakMap();
    #isFetching = false;
    #world;
    #isServer;

    /**
     * @param {World} world
     * @param {Access} access
     */
    constructor(world, { isServer }) {
        super();
        this.#world = world;
        this.#isServer = isServer;
    }

    /** @param {Entry | undefined} object */
    of(object) {
        return object && this.#known.get(object);
    }

    /**
     * Fetches some of those that it lacks. Ask again at `news`, until none is lacking.
     * @param {Iterable<Entry>} objects
     * @returns {boolean} Whether it has them all.
     */
    want(objects) {
        const lacking = [];
        for (const object of objects) {
            if (!this.#known.has(object)) lacking.push(object);
            if (lacking.length === AT_ONCE[this.#isServer ? 'server' : 'other']) break;
        }
        if (lacking.length > 0 && !this.#isFetching) void this.#fetch(lacking);
        return lacking.length === 0;
    }

    /** @param {Entry[]} objects */
    async #fetch(objects) {
        this.#isFetching = true;
        const gets = objects.map(({ id }) => ({ op: 'get', object: id }));
        const answers = this.#isServer
            ? this.#world.batch(gets).then(
                  ({ results }) => results,
                  () => [],
              )
            : Promise.all(gets.map((get) => this.#world.call(get).catch(() => ({}))));
        const found = (await answers).map(({ object }) => object);
        found.forEach((details, i) => details && this.#known.set(objects[i], details));
        const cause = !found.some(Boolean) ? 'afterFailure' : this.#isServer ? 'server' : 'other';
        await new Promise((resolve) => setTimeout(resolve, REST_MS[cause]));
        this.#isFetching = false;
        this.emit('news');
    }
}
