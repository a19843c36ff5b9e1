// Events and answers in words.
import { decodePickup } from '../detent.js';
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

/** @import { Answer, Entry, WorldEvent } from '../detent.js' */

/** @type {(event: WorldEvent) => string} */
function pickupText({ value = 0, previous = value, phase, phaseEnd, at }) {
    const [was, is] = [decodePickup(previous), decodePickup(value)];
    if (is.taken) return was.taken ? `taken, ${phase}` : 'taken';
    if (phase === 'idle') return 'can be taken';
    if (phase !== 'disabled') return `${phase}`;
    if (phaseEnd) return `gone, back in ${duration(phaseEnd - at)}`;
    return was.taken ? 'gone' : 'disabled';
}

/** @type {(event: WorldEvent, object: Entry | undefined) => string} */
function stateText(event, object) {
    if (object?.kind === 'pickup') return pickupText(event);
    const { value = 0, previous = value, phase, phaseEnd, at } = event;
    const word = (/** @type {number} */ v) => (object && valueText(object, v)) || grouped(v);
    return dotted(
        previous !== value && `${word(previous)} → ${word(value)}`,
        (previous === value || phase !== 'idle') &&
            phase + (phaseEnd ? ` for ${duration(phaseEnd - at)}` : ''),
    );
}

/** @type {(event: WorldEvent) => string} */
function moveText({ carrier, parent, position, moveStart = 0, moveEnd = 0 }) {
    if (carrier) return `carried by ${carrier}`;
    return dotted(
        position && `to ${coordinates(position)}`,
        moveEnd > moveStart && `over ${duration(moveEnd - moveStart)}`,
        parent && `on ${parent}`,
    );
}

/** @type {(event: WorldEvent) => string} */
function tagsText({ actor, tags = [], counts = [] }) {
    const held = tags.map((tag) => counts.find((one) => one.tag === tag) ?? { tag, count: 1 });
    return `${actor} has ${amountsText(held) || 'no tags'}`;
}

/**
 * What was granted and what was paid.
 * @param {Pick<Answer, 'item' | 'items' | 'cost'>} commit
 */
export function tradeOf({ item, items, cost }) {
    return { got: items ? amountsText(items) : item, paid: cost && priceText(cost) };
}

/** @param {Pick<Answer, 'item' | 'items' | 'cost'>} commit */
export function tradeText(commit) {
    const { got, paid } = tradeOf(commit);
    return dotted(got && `got ${got}`, paid && `paid ${paid}`);
}

/**
 * What an event says beyond its type and object.
 * @type {(event: WorldEvent, object?: Entry) => string}
 */
export function eventText(event, object) {
    const { type, tapsNeeded } = event;
    if (type === 'state') return stateText(event, object);
    if (type === 'moved') return moveText(event);
    if (type === 'tags') return tagsText(event);
    if (type === 'blocker') return `${event.id} ${event.removed ? 'removed' : 'put up'}`;
    if (type === 'world') return 'its settings or walls changed, or it was closed or opened';
    return dotted(
        event.participants?.join(' + ') ?? event.actor,
        event.command,
        event.entry?.kind,
        (type === 'started' || type === 'stage') && event.stage,
        event.place && `place ${event.place}`,
        tapsNeeded && `tap ${event.taps ?? 0} of ${tapsNeeded}`,
        event.holders && `${event.holders} holding`,
        tradeText(event),
        event.text,
        spaced((type === 'ended' ? event.result : event.reason) ?? ''),
        spaced(event.cause ?? ''),
    );
}

/**
 * Why a call was refused, or what it won.
 * @param {Answer} answer
 */
export function answerText(answer) {
    const { text, reason, cause, retryAfterMs } = answer;
    return dotted(
        text,
        reason,
        cause,
        retryAfterMs && `again in ${duration(retryAfterMs)}`,
        tradeText(answer),
    );
}
