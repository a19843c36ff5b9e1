// What just came of a press: what was won, or the reason for a no. The logs keep it for longer.
import { byId, element, fill } from '../dom.js';
import { dotted, duration, spaced } from '../words/basic.js';
import { tradeOf } from '../words/events.js';

/** @import { Session } from '../session.js' */
/** @import { Cast } from './cast.js' */

const SHOWN_MS = 4000;

/** @type {(session: Session, cast: Cast) => void} */
export function mountNotices(session, cast) {
    /**
     * The latest of each actor.
     * @type {Map<unknown, HTMLElement>}
     */
    const notices = new Map();

    /** @type {(actor: unknown, tone: string, text: string, detail?: string) => void} */
    function show(actor, tone, text, detail) {
        const who =
            cast.players.length > 1 && actor !== undefined && element('span', '', `${actor}`);
        const node = element('div', 'notice');
        fill(
            node,
            who,
            element('strong', '', text),
            Boolean(detail) && element('code', '', detail),
        );
        node.dataset.tone = tone;
        notices.get(actor)?.remove();
        notices.set(actor, byId('notice').appendChild(node));
        setTimeout(() => node.remove(), SHOWN_MS);
    }

    session.on('warning', (text) => show(undefined, 'failed', text));
    session.on('action', ({ operation: { actor }, answer, error }) => {
        if (error) show(actor, 'failed', error);
        if (answer?.outcome === 'started' || answer?.outcome === 'queued') {
            notices.get(actor)?.remove();
        }
        if (answer?.outcome !== 'refused') return;
        const { text = 'Refused', reason, cause, retryAfterMs } = answer;
        const detail = dotted(reason, cause, retryAfterMs && duration(retryAfterMs));
        show(actor, 'refused', text, detail);
    });
    session.mirror.on('event', ({ type, actor = '', participants = [actor], ...event }) => {
        for (const name of participants.filter((one) =>
            cast.players.some((player) => player.actor === one),
        )) {
            const { got, paid } = tradeOf(event);
            if (type === 'committed') {
                show(name, type, got ? `Got ${got}` : 'Done', paid && `paid ${paid}`);
            }
            if (type === 'handed_off') {
                show(name, type, 'Handed off to the game', event.payload?.name);
            }
            if (type === 'cancelled') {
                show(name, type, `Cancelled: ${spaced(event.reason ?? '')}`, event.cause);
            }
        }
    });
}
