// States, times and events in words.
import { decodeDoor, decodeLever, decodePickup } from './detent.js';

/** @import { Entry, Vector, WorldEvent } from './detent.js' */

/** @param {Entry} object */
export const titleOf = (object) => object.name || object.id;

/** @param {string} word Such as `out_of_range`. */
export const spaced = (word) => word.replaceAll('_', ' ');

/** @param {number} number */
export const grouped = (number) => number.toLocaleString('en-US');

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;

/** @param {number} ms */
export const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;

/** @param {Vector} vector */
export const coordinates = ({ x, y, z }) => [x, y, z].map((n) => Number(n.toFixed(2))).join(', ');

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * World time as `1:02:03.400`, without the hours while there are none.
 * @param {number} ms
 */
export function clockText(ms) {
    const hours = Math.floor(ms / 3_600_000);
    const rest = new Date(ms % 3_600_000).toISOString().slice(14, 23);
    return hours > 0 ? `${hours}:${rest}` : rest;
}

/**
 * What a state word means for this object; nothing for a kind whose word has no meaning.
 * @param {Entry} object
 */
export function valueText(object, value = object.value) {
    switch (object.kind) {
        case 'door': {
            const { open, locked } = decodeDoor(value);
            if (locked) return open ? 'open, locked' : 'locked';
            return open ? 'open' : 'closed';
        }
        case 'lever': {
            const position = decodeLever(value, object.positions ?? 2);
            return position < 0 ? 'no position' : `position ${position}`;
        }
        case 'pickup':
            return decodePickup(value).taken ? 'taken' : '';
        case 'toggle':
            return value & 1 ? 'on' : 'off';
        default:
            return '';
    }
}

/**
 * The one word that matters most about an object now.
 * @param {Entry} object
 */
export function statusText(object) {
    if (object.phase === 'idle') return valueText(object) || 'ready';
    const returning =
        object.kind === 'pickup' && object.phase === 'disabled' && object.phaseEnd > 0;
    return returning ? 'respawning' : object.phase;
}

/**
 * @param {WorldEvent} event
 * @param {Entry | undefined} object
 */
function stateChangeText({ value = 0, previous = value, phase, phaseEnd, at }, object) {
    const word = (/** @type {number} */ v) => (object && valueText(object, v)) || `value ${v}`;
    const change = previous === value ? '' : `${word(previous)} → ${word(value)} · `;
    return `${change}${phase}${phaseEnd ? ` for ${seconds(phaseEnd - at)}` : ''}`;
}

/**
 * What an event says beyond its type and object.
 * @param {WorldEvent} event
 * @param {Entry | undefined} object
 */
export function eventText(event, object) {
    if (event.type === 'state') return stateChangeText(event, object);
    const parts = [
        event.participants?.join(' + ') ?? event.actor,
        event.command,
        event.entry?.kind,
        event.type === 'started' || event.type === 'stage' ? event.stage : undefined,
        event.place && `place ${event.place}`,
        event.tapsNeeded && `tap ${event.taps ?? 0} of ${event.tapsNeeded}`,
        event.holders && `${event.holders} holding`,
        event.item && `item ${event.item}`,
        event.tags && (event.tags.join(', ') || 'no tags'),
        event.type === 'ended' ? event.result : event.reason,
        event.cause,
    ];
    return parts.filter(Boolean).join(' · ');
}
