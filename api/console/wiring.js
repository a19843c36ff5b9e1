// What the selected object is wired to: its own effects and conditions, and others' that name it.
import { Emitter } from './detent-emitter.js';
import { coalesced } from './dom.js';
import { priceText } from './words/basic.js';
import { conditionText, effectText } from './words/rules.js';

/** @import { Command, Condition, Details, Effect } from './definitions.js' */
/** @import { Entry } from './detent.js' */
/** @import { Session } from './session.js' */

/**
 * @typedef {object} Rule One effect or condition of an object.
 * @property {string} [command] The command that it belongs to.
 * @property {Effect} [effect]
 * @property {Condition} [condition]
 * @property {string} [lead] What the condition decides.
 * @property {string} [text] In place of the words for its condition.
 *
 * @typedef {object} Wire
 * @property {string} owner The object whose rule it is.
 * @property {string} text
 * @property {string[]} causes
 * @property {string[]} targets
 * @property {boolean} isCondition
 */

// Finding who names an object means reading every definition. Past this many, the user must ask.
const READ_UNASKED_MOST = 2000;
const WIRES_MOST = 200;
const REST_MS = 300;

/** @type {(holder: Partial<Command & Details>, command?: string) => Rule[]} */
function rulesOf({ requires, autoCloseWhen, cost, effects = [], variants = [] }, command) {
    const price = cost?.length ? { all: cost.map(({ tag }) => ({ tag })) } : undefined;
    return [
        ...(requires ? [{ command, condition: requires, lead: 'Only if' }] : []),
        ...(price && cost ? [{ command, condition: price, text: `Costs ${priceText(cost)}` }] : []),
        ...(autoCloseWhen ? [{ condition: autoCloseWhen, lead: 'Closes by itself only if' }] : []),
        ...effects.map((effect) => ({ command, effect })),
        ...variants.flatMap(({ when = {}, ...variant }) => [
            { command, condition: when, lead: `Has another ${Object.keys(variant).join(', ')} if` },
            ...rulesOf(variant, command),
        ]),
    ];
}

/** @type {(details: Details) => Rule[]} */
const allRulesOf = (details) => [
    ...rulesOf(details),
    ...details.commands.flatMap((one) =>
        rulesOf(one, details.commands.length > 1 ? one.id : undefined),
    ),
];

/** @type {(condition: Condition | undefined) => Condition[]} */
export const partsOf = (condition) =>
    condition
        ? [
              condition,
              ...[...(condition.all ?? []), ...(condition.any ?? []), condition.not].flatMap(
                  partsOf,
              ),
          ]
        : [];

/** @type {(rule: Rule) => Condition[]} */
const testsOf = ({ condition, effect }) =>
    [condition, effect?.when, effect?.where].flatMap(partsOf);

/** @type {(effect: Effect | undefined, object: Entry) => boolean} */
const aimsAt = (effect, { id, tags = [] }) =>
    effect?.target === id || tags.includes(effect?.targetTag ?? '');

/** @extends {Emitter<{change: []}>} */
export class Wiring extends Emitter {
    /**
     * The selected object's own come first.
     * @type {Wire[]}
     */
    wires = [];
    /** @type {'whole' | 'reading' | 'unasked'} */
    status = 'whole';
    #isAsked = false;
    #session;

    /** @param {Session} session */
    constructor(session) {
        super();
        this.#session = session;
        const traceSoon = coalesced(() => this.#trace(), REST_MS);
        session.on('select', () => this.#trace());
        session.definitions.on('news', traceSoon);
        session.mirror.on('defined', traceSoon);
        session.mirror.on('removed', traceSoon);
    }

    /** Reads every definition, however many there are. */
    searchAll() {
        this.#isAsked = true;
        this.#trace();
    }

    #trace() {
        const { mirror, definitions, selected, access } = this.#session;
        const object = access.isServer ? mirror.objects.get(selected ?? '') : undefined;
        const before = JSON.stringify([this.wires, this.status]);
        const readsAll = this.#isAsked || mirror.objects.size <= READ_UNASKED_MOST;
        const isRead =
            !object ||
            (definitions.want([object]) &&
                (!readsAll || definitions.want(mirror.objects.values())));
        const details = definitions.of(object);
        this.status = readsAll ? (isRead ? 'whole' : 'reading') : 'unasked';
        this.wires = details
            ? [...this.#own(details), ...this.#others(details)].slice(0, WIRES_MOST)
            : [];
        if (JSON.stringify([this.wires, this.status]) !== before) this.emit('change');
    }

    /** @type {(owner: string, rule: Rule) => string} */
    #textOf(owner, { command, effect, condition = {}, lead, text }) {
        const lookUp = (/** @type {string | undefined} */ id) =>
            this.#session.mirror.objects.get(id ?? owner);
        const words =
            text ??
            (effect ? effectText(effect, lookUp) : `${lead} ${conditionText(condition, lookUp)}`);
        return command ? `${words} · command ${command}` : words;
    }

    /** @type {(details: Details) => Wire[]} */
    #own(details) {
        const { id } = details;
        return allRulesOf(details).map((rule) => {
            const { effect } = rule;
            const read = [...new Set(testsOf(rule).flatMap(({ object }) => object ?? []))];
            const aimed = effect
                ? [...this.#session.mirror.objects.values()].filter((other) =>
                      aimsAt(effect, other),
                  )
                : [];
            const ends = effect
                ? { causes: [id], targets: aimed.map((other) => other.id) }
                : { causes: read, targets: [id] };
            return { owner: id, text: this.#textOf(id, rule), ...ends, isCondition: !effect };
        });
    }

    /**
     * Those that act on it, give or take a tag that it asks for, or read its state.
     * @type {(details: Details) => Wire[]}
     */
    #others(details) {
        const { mirror, definitions } = this.#session;
        const { id } = details;
        const asked = new Set(
            allRulesOf(details)
                .flatMap(testsOf)
                .flatMap(({ tag, count }) => tag ?? count?.tag ?? []),
        );
        /** @type {Wire[]} */
        const wires = [];
        for (const other of mirror.objects.values()) {
            const theirs = other.id === id ? undefined : definitions.of(other);
            for (const rule of theirs && wires.length < WIRES_MOST ? allRulesOf(theirs) : []) {
                const acts = aimsAt(rule.effect, details);
                const isCause = acts || asked.has(rule.effect?.tag ?? '');
                if (!isCause && !testsOf(rule).some(({ object }) => object === id)) continue;
                const [causes, targets] = isCause ? [[other.id], [id]] : [[id], [other.id]];
                wires.push({
                    owner: other.id,
                    text: this.#textOf(other.id, rule),
                    causes,
                    targets,
                    isCondition: !acts,
                });
            }
        }
        return wires;
    }
}
