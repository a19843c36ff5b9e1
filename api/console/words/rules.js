// Conditions, effects, commands and loot tables in words.
import {
    amountsText,
    priceText,
    coordinates,
    dotted,
    duration,
    grouped,
    spaced,
    valueText,
} from './basic.js';

/** @import { Command, Condition, Drop, Effect } from '../definitions.js' */
/** @import { Entry } from '../detent.js' */

/** @typedef {(id: string | undefined) => Entry | undefined} Lookup With no id, "this object". */

const TRIGGERS = new Map([
    ['committed', 'On a commit'],
    ['started', 'When a run starts'],
    ['cancelled', 'When a run is cancelled'],
    ['changed', 'On a change'],
    ['fired', 'When fired'],
    ['spawned', 'When spawned'],
    ['entered', 'When someone enters'],
    ['left', 'When someone leaves'],
]);

/** @type {(bounds: {atLeast?: number, atMost?: number}) => string} */
function boundsText({ atLeast, atMost }) {
    if (atLeast === undefined) return `at most ${grouped(atMost ?? 0)}`;
    return atMost === undefined
        ? `at least ${grouped(atLeast)}`
        : `from ${grouped(atLeast)} to ${grouped(atMost)}`;
}

/** @type {(condition: Condition, object: Entry | undefined) => string | undefined} */
function wordText(condition, object) {
    const { mask, equals, atLeast, atMost } = condition;
    const bits = mask === undefined ? '' : `, masked by ${mask},`;
    if (atLeast !== undefined || atMost !== undefined) return `${bits} is ${boundsText(condition)}`;
    if (mask === undefined && equals === undefined) return undefined;
    if (object?.kind === 'door' && (mask === 1 || mask === 2)) {
        return ` is ${['closed', 'open', 'unlocked', 'locked'][2 * (mask - 1) + Number(equals !== 0)]}`;
    }
    if (equals === undefined) return `${bits} is not 0`;
    const meaning = mask === undefined && object && valueText(object, equals);
    return `${bits} is ${meaning ? meaning.replace(/^position/, 'at position') : equals}`;
}

/** @type {(condition: Condition, lookUp: Lookup, isInner?: boolean) => string} */
export function conditionText(condition, lookUp, isInner = false) {
    const { all, any, not, tag, count, side, actor, input, object, phase } = condition;
    const inner = (/** @type {Condition} */ part) => conditionText(part, lookUp, true);
    const word = wordText(condition, lookUp(object));
    const parts = [
        ...(all ?? []).map(inner),
        any && (any.map(inner).join(' or ') || 'never'),
        not && `not (${conditionText(not, lookUp)})`,
        tag && `the actor has ${tag}`,
        count && `the actor has ${boundsText(count)} × ${count.tag}`,
        side && `the actor is at the ${side}`,
        actor && `the actor is ${actor}`,
        input !== undefined && 'the code is right',
        word && (object ?? 'it') + word,
        phase && `${object ?? 'it'} is ${phase}`,
    ].flatMap((part) => part || []);
    const isCompound = parts.length > 1 || (any?.length ?? 0) > 1;
    const text = parts.join(' and ') || 'always';
    return isInner && isCompound ? `(${text})` : text;
}

/** @type {(effect: Effect) => string} */
function actionText(effect) {
    const { target, targetTag, pick, tag, amount, command, position, durationMs } = effect;
    const group = targetTag && `${pick ? `${pick} of those` : 'all'} tagged ${targetTag}`;
    const whom = (command ? `the command ${command} of ` : '') + (group ?? target ?? 'itself');
    const tags = tag && amountsText([{ tag, count: amount ?? 1 }]);
    if (effect.do === 'add_tag') return `give the actor ${tags}`;
    if (effect.do === 'remove_tag') return `take ${tags} from the actor`;
    if (effect.do === 'set') return `set ${whom} to ${effect.value ?? 0}`;
    if (effect.do === 'add') return `add ${amount} to ${whom}`;
    if (effect.do === 'cooldown') return `cool ${whom} down for ${duration(effect.ms ?? 0)}`;
    const course =
        (position ? ` to ${coordinates(position)}` : '') +
        (durationMs ? ` over ${duration(durationMs)}` : '');
    return `${spaced(effect.do)} ${whom}${course}`;
}

/** @type {(effect: Effect, lookUp: Lookup) => string} */
export function effectText(effect, lookUp) {
    const { on = 'committed', when, where, afterMs } = effect;
    return [
        TRIGGERS.get(on) ?? on,
        when && `, if ${conditionText(when, lookUp)}`,
        `: ${actionText(effect)}`,
        where && `, where ${conditionText(where, (id) => (id ? lookUp(id) : undefined))}`,
        afterMs && `, after ${duration(afterMs)}`,
    ]
        .filter(Boolean)
        .join('');
}

/**
 * One line for each drop, with its chance.
 * @type {(drops: Drop[], chance?: number) => string[]}
 */
export function lootLines(drops, chance = 1) {
    return drops.flatMap(({ item, count = 1, upTo = count, oneOf }) => {
        if (oneOf) {
            const total = oneOf.reduce((sum, { weight = 1 }) => sum + weight, 0);
            return oneOf.flatMap((drop) =>
                lootLines([drop], (chance * (drop.weight ?? 1)) / total),
            );
        }
        const amount =
            upTo > count
                ? `${grouped(count)} to ${grouped(upTo)} × ${item}`
                : amountsText([{ item: `${item}`, count }]);
        return `${item ? amount : 'nothing'}${chance < 1 ? ` (${Number((100 * chance).toPrecision(3))}%)` : ''}`;
    });
}

/**
 * What a command asks of the player; nothing for a plain press.
 * @type {(command: Command & {needsInput?: boolean}) => string}
 */
export function demandsText({ holdMs = 0, taps = 1, cost, coop, touch, needsInput }) {
    return dotted(
        touch && 'by touch',
        taps > 1 && `tap ${taps} times`,
        holdMs > 0 && `hold ${duration(holdMs)}`,
        coop && `${coop.min ?? 2} must hold`,
        needsInput && 'needs a code',
        cost?.length && `costs ${priceText(cost)}`,
    );
}
