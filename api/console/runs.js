/** @import { Mirror, Run, WorldEvent } from './detent.js' */

const STAGE_BY_EVENT = new Map([
    ['queued', 'queued'],
    ['turn', 'turn'],
    ['started', 'input'],
    ['stage', 'input'],
]);
const LAST_EVENTS = new Set(['cancelled', 'ended', 'handed_off']);

/** The world's live runs, oldest first, which is also the order of each queue. */
export class Runs {
    /** @type {Map<string, Run>} */
    #runs = new Map();

    /** @param {Mirror} mirror */
    constructor(mirror) {
        mirror.on('snapshot', (runs) => {
            const ordered = [...runs].sort((a, b) => (a.place ?? 0) - (b.place ?? 0));
            this.#runs = new Map(ordered.map((run) => [run.id, run]));
        });
        mirror.on('event', (event) => this.#follow(event));
    }

    all() {
        return [...this.#runs.values()];
    }

    byObject() {
        /** @type {Map<string, Run[]>} */
        const groups = new Map();
        for (const run of this.#runs.values()) {
            if (!groups.get(run.object)?.push(run)) groups.set(run.object, [run]);
        }
        return groups;
    }

    /** @param {string} object */
    on(object) {
        return this.all().filter((run) => run.object === object);
    }

    /** @param {string} actor */
    of(actor) {
        return this.all().find((run) => run.actor === actor);
    }

    /**
     * From 1. No event renumbers a queue when it moves up, so count those ahead.
     * @param {Run} run
     */
    placeOf(run) {
        const waiting = this.on(run.object).filter((other) => other.stage === 'queued');
        return waiting.indexOf(run) + 1;
    }

    /** @param {WorldEvent} event */
    #follow(event) {
        if (event.run === undefined) return;
        if (LAST_EVENTS.has(event.type)) this.#runs.delete(event.run);
        const stage = STAGE_BY_EVENT.get(event.type);
        if (!stage) return;
        const known = this.#runs.get(event.run);
        const run = { ...known, stage, stageStart: event.at, stageEnd: 0, ...event, id: event.run };
        this.#runs.set(event.run, /** @type {Run} */ (run));
    }
}

/**
 * How far the run's stage has got, from 0 to 1; undefined for a stage with no known end.
 * @param {Run} run
 * @param {number} now
 */
export function progressOf(run, now) {
    const { stageStart = 0, stageEnd = 0, holdMs = 0, progressMs = 0, rate = 0 } = run;
    const share = (/** @type {number} */ part) => Math.min(Math.max(part, 0), 1);
    if (run.stage === 'input' && run.tapsNeeded) return share((run.taps ?? 0) / run.tapsNeeded);
    if (run.stage === 'input' && run.holders !== undefined && holdMs > 0) {
        return share((progressMs + rate * (now - (run.progressAt ?? stageStart))) / holdMs);
    }
    return stageEnd > stageStart ? share((now - stageStart) / (stageEnd - stageStart)) : undefined;
}
