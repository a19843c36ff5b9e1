// What just came of the user's press: the item won, or the reason for a no.
import { byId, element, fill } from '../dom.js';
import { seconds, spaced } from '../wording.js';

/** @import { Session } from '../session.js' */

const SHOWN_MS = 4000;

/** @param {Session} session */
export function mountNotices(session) {
    const notice = byId('notice');
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    let timer;

    /**
     * @param {string} tone
     * @param {string} text
     * @param {(string | false | undefined)[]} details
     */
    function show(tone, text, ...details) {
        const detail = details.filter(Boolean).join(' · ');
        fill(notice, element('strong', '', text), detail !== '' && element('code', '', detail));
        notice.dataset.tone = tone;
        notice.hidden = false;
        clearTimeout(timer);
        timer = setTimeout(() => (notice.hidden = true), SHOWN_MS);
    }

    session.on('action', ({ answer, error }) => {
        if (error) show('failed', error);
        if (answer?.outcome === 'started' || answer?.outcome === 'queued') notice.hidden = true;
        if (answer?.outcome !== 'refused') return;
        const { text = 'Refused', reason, cause, retryAfterMs } = answer;
        show('refused', text, reason, cause, retryAfterMs !== undefined && seconds(retryAfterMs));
    });
    session.mirror.on('event', ({ type, actor = '', participants = [actor], ...event }) => {
        if (!participants.includes(session.actor)) return;
        if (type === 'committed') show(type, event.item ? `Got ${event.item}` : 'Done');
        if (type === 'handed_off') show(type, 'Handed off to the game', event.payload?.name);
        if (type === 'cancelled') {
            show(type, `Cancelled: ${spaced(event.reason ?? '')}`, event.cause);
        }
    });
}
