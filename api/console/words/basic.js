// Names, numbers, times and states in words.
import { decodeDoor, decodeLever, decodePickup } from '../detent.js';

/** @import { Entry, ItemCount, TagCount, Vector } from '../detent.js' */

/** @param {Entry} object */
export const titleOf = (object) => object.name || object.id;

/** @param {string} word Such as `out_of_range`. */
export const spaced = (word) => word.replaceAll('_', ' ');

/** @param {number} number */
export const grouped = (number) => number.toLocaleString('en-US');

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;

/** @type {(number: number, decimals?: number) => number} */
export const rounded = (number, decimals = 2) => Number(number.toFixed(decimals)) || 0;

/** @param {number} ms */
export function duration(ms) {
    if (ms < 120_000) return `${(ms / 1000).toFixed(1)} s`;
    if (ms < 7_200_000) return `${Math.round(ms / 60_000)} min`;
    return ms < 172_800_000
        ? `${Math.round(ms / 3_600_000)} h`
        : `${Math.round(ms / 86_400_000)} days`;
}

/** @param {Vector} vector */
export const coordinates = ({ x, y, z }) => [x, y, z].map((n) => rounded(n)).join(', ');

/** @param {(TagCount | ItemCount)[]} amounts */
export const amountsText = (amounts) =>
    amounts
        .map(
            (one) =>
                `${one.count === 1 ? '' : `${grouped(one.count)} × `}${'tag' in one ? one.tag : one.item}`,
        )
        .join(', ');

/** @param {TagCount[]} cost */
export const priceText = (cost) =>
    cost.map(({ tag, count = 1 }) => `${grouped(count)} × ${tag}`).join(', ');

/** @param {(string | number | false | undefined)[]} parts Those that are empty are left out. */
export const dotted = (...parts) => parts.filter(Boolean).join(' · ');

/**
 * It loses its middle, since long names mostly differ at their ends.
 * @param {string} text
 */
export function shortened(text, most = 22) {
    const letters = [...text];
    if (letters.length <= most) return text;
    return `${letters.slice(0, most / 2 - 1).join('')}…${letters.slice(-most / 2).join('')}`;
}

/**
 * Whether a text has each word of a search, in any order and any case.
 * @param {string} search
 * @returns {((text: string) => boolean) | undefined} None for an empty search.
 */
export function matcherOf(search) {
    const folded = (/** @type {string} */ text) => text.normalize().toLowerCase();
    const words = folded(search).split(/\s+/).filter(Boolean);
    if (words.length === 0) return undefined;
    return (text) => {
        const whole = folded(text);
        return words.every((word) => whole.includes(word));
    };
}

/**
 * The local time, with the date unless that is today.
 * @param {number} unixMs
 */
export function timeOfDay(unixMs) {
    const date = new Date(unixMs);
    const time = date.toTimeString().slice(0, 8);
    if (date.toDateString() === new Date().toDateString()) return time;
    return `${date.toLocaleDateString('en-US', { month: 'short', day: 'numeric' })} ${time}`;
}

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
        case 'counter':
            return grouped(value);
        case 'zone':
            return value > 0 ? `${grouped(value)} inside` : 'empty';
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
    if (object.carrier) return 'carried';
    if (object.phase === 'idle') return valueText(object) || 'ready';
    const returning =
        object.kind === 'pickup' && object.phase === 'disabled' && object.phaseEnd > 0;
    return returning ? 'respawning' : object.phase;
}
