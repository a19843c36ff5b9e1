// The events from before the page was opened.

/** @import { World, WorldEvent } from './detent.js' */

/**
 * The last events up to a cursor, as many as the service still holds.
 *
 * No route reads backwards. The console is built into its service, so it may know what other
 * programs must not count on: that a cursor ends in the `seq` of the event before it.
 * @param {World} world
 * @param {string} cursor
 * @param {number} most
 */
export async function eventsUpTo(world, cursor, most) {
    const [, stem = '', digits = '0'] = /([^~]*\.)(\d+)$/.exec(cursor) ?? [];
    const end = Number(digits);
    const isHeld = async (/** @type {number} */ seq) =>
        !(await world.events({ after: stem + seq, limit: 1 })).reset;

    let start = Math.max(end - most, 0);
    if (start < end && !(await isHeld(start))) {
        let lost = start;
        for (start = end; start - lost > 1;) {
            const middle = Math.floor((lost + start) / 2);
            if (await isHeld(middle)) start = middle;
            else lost = middle;
        }
    }
    /** @type {WorldEvent[]} */
    const events = [];
    while (start < end) {
        const page = await world.events({ after: stem + start, limit: end - start });
        if (page.reset) break;
        events.push(...page.events.filter(({ seq = 0 }) => seq <= end));
        start = Math.max(Number(/\d+$/.exec(page.cursor)), start + 1);
    }
    return events;
}
