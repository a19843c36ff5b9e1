import { Access, storedKey } from './access.js';
import { Definitions } from './definitions.js';
import { Emitter } from './detent-emitter.js';
import { worldPath } from './detent-routes.js';
import { World } from './detent.js';
import { coalesced } from './dom.js';
import { Runs } from './runs.js';
import { messageOf } from './words/basic.js';

/** @import { Answer, Operation, Service, WorldInfo } from './detent.js' */

/**
 * @typedef {object} Action Something that the user did, and how it went.
 * @property {Operation} operation
 * @property {Answer} [answer]
 * @property {string} [error]
 */

// Refusals are sent only to a subscriber that names them, and so must name all the rest.
const EVENT_TYPES = [
    ...['state', 'spawned', 'removed', 'queued', 'turn', 'started', 'stage', 'committed'],
    ...['cancelled', 'ended', 'handed_off', 'tags', 'refused', 'blocker', 'world'],
    ...['paid', 'entered', 'left', 'moved'],
];

/**
 * The open world, and what the panels share about it.
 * `clock` follows a step of a manual clock, and `warning` something that the page itself refused.
 * @extends {Emitter<{info: [mayHaveNewMeshes: boolean], select: [], change: [], clock: [],
 *   action: [action: Action], warning: [text: string]}>}
 */
export class Session extends Emitter {
    /** @type {WorldInfo | undefined} */
    info;
    /** @type {string | undefined} */
    selected;
    access = new Access();
    #mayHaveNewMeshes = false;
    /** The last that worked, so that a page can still leave properly once the user has signed out. */
    #key = '';

    /**
     * @param {Service} service
     * @param {string} id
     */
    constructor(service, id) {
        super();
        this.service = service;
        this.world = new World(service, id);
        this.subscription = this.world.subscribe({ types: EVENT_TYPES, heartbeatMs: 3000 });
        this.mirror = this.subscription.mirror;
        this.runs = new Runs(this.mirror);
        this.definitions = new Definitions(this.world, this.access);

        const changed = coalesced(() => this.emit('change'));
        for (const name of /** @type {const} */ ([
            'value',
            'phase',
            'removed',
            'snapshot',
            'event',
        ])) {
            this.mirror.on(name, changed);
        }
        const refreshSoon = coalesced(() => void this.#refreshInfo(), 1000);
        const refresh = (/** @type {boolean} */ mayHaveNewMeshes) => {
            this.#mayHaveNewMeshes ||= mayHaveNewMeshes;
            refreshSoon();
        };
        // A snapshot may stand for any event that was missed.
        this.mirror.on('snapshot', () => refresh(true));
        this.subscription.on('status', (status) => status === 'live' && refresh(false));
        this.mirror.on('event', ({ type }) => {
            // No event tells of a level's new revision, or of the blockers that a view brings.
            const { level, settings } = Object(this.info);
            const isHint = level || (this.access.actor && settings?.viewDistance);
            if (type === 'blocker' || type === 'world') refresh(type === 'world');
            else if (isHint && (type === 'spawned' || type === 'removed')) refresh(false);
        });
    }

    get unitsPerMeter() {
        return this.info?.settings.unitsPerMeter ?? 100;
    }

    get now() {
        return this.mirror.clock.now() ?? 0;
    }

    async #refreshInfo() {
        try {
            this.info = await this.world.describe();
        } catch {
            return; // The connection's status shows why, and going live again refreshes.
        }
        this.#key = storedKey();
        this.emit('info', this.#mayHaveNewMeshes);
        this.#mayHaveNewMeshes = false;
    }

    /** @param {string | undefined} id */
    select(id) {
        this.selected = id;
        this.emit('select');
    }

    /** @param {string} text */
    warn(text) {
        this.emit('warning', text);
    }

    /** @param {number} advanceMs */
    async advance(advanceMs) {
        const answer = await this.act({ op: 'advance', advanceMs });
        // A step that fires no timer pushes nothing.
        if (answer) this.mirror.clock.observe(answer.now, performance.now());
        this.emit('clock');
    }

    /**
     * For a page that is closing. The browser sends this after the page is gone.
     * @param {Operation[]} ops
     */
    sendLast(ops) {
        void fetch(`${this.service.url}${worldPath(this.world.id)}/batch`, {
            method: 'POST',
            headers: this.#key ? { Authorization: `Bearer ${this.#key}` } : {},
            body: JSON.stringify({ ops }),
            keepalive: true,
        }).catch(() => {});
    }

    /**
     * Does something for the user. The `action` event reports its answer or its failure.
     * @param {Operation} operation
     * @returns {Promise<Answer | undefined>}
     */
    async act(operation) {
        try {
            const answer = await this.world.call(operation);
            // The game's text for this is "Too far", which would send the user walking.
            if (answer.reason === 'no_pose' && !this.access.isServer) {
                answer.text = 'No game server has said where you are';
            }
            this.emit('action', { operation, answer });
            return answer;
        } catch (error) {
            this.emit('action', { operation, error: messageOf(error) });
            return undefined;
        }
    }
}
