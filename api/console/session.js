import { Emitter } from './detent-emitter.js';
import { World } from './detent.js';
import { coalesced } from './dom.js';
import { Runs } from './runs.js';
import { messageOf } from './wording.js';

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
];

/**
 * The open world, and what the panels share about it.
 * @extends {Emitter<{info: [], select: [], actor: [], change: [], action: [action: Action]}>}
 */
export class Session extends Emitter {
    /** @type {WorldInfo | undefined} */
    info;
    /** @type {string | undefined} */
    selected;

    /**
     * @param {Service} service
     * @param {string} id
     * @param {string} actor
     */
    constructor(service, id, actor) {
        super();
        this.service = service;
        this.actor = actor;
        this.world = new World(service, id);
        this.subscription = this.world.subscribe({ types: EVENT_TYPES, heartbeatMs: 3000 });
        this.mirror = this.subscription.mirror;
        this.runs = new Runs(this.mirror);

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
        const refresh = coalesced(() => void this.refreshInfo(), 1000);
        this.subscription.on('status', (status) => status === 'live' && refresh());
        this.mirror.on('event', ({ type }) => ['blocker', 'world'].includes(type) && refresh());
        addEventListener('focus', refresh);
    }

    get unitsPerMeter() {
        return this.info?.settings.unitsPerMeter ?? 100;
    }

    get now() {
        return this.mirror.clock.now() ?? 0;
    }

    async refreshInfo() {
        try {
            this.info = await this.world.describe();
        } catch {
            return; // The connection's status shows why, and going live again refreshes.
        }
        this.emit('info');
    }

    /** @param {string | undefined} id */
    select(id) {
        this.selected = id;
        this.emit('select');
    }

    /** @param {string} actor */
    become(actor) {
        this.actor = actor;
        this.emit('actor');
    }

    /**
     * Does something for the user. The `action` event reports its answer or its failure.
     * @param {Operation} operation
     * @returns {Promise<Answer | undefined>}
     */
    async act(operation) {
        try {
            const answer = await this.world.call(operation);
            this.emit('action', { operation, answer });
            return answer;
        } catch (error) {
            this.emit('action', { operation, error: messageOf(error) });
            return undefined;
        }
    }
}
