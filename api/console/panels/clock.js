import { button, byId, fill, setText } from '../dom.js';
import { clockText } from '../words/basic.js';

/** @import { Session } from '../session.js' */

const STEPS_MS = [100, 1000, 10_000];

/** @param {Session} session */
export function mountClock(session) {
    const { clock } = session.mirror;
    const steps = byId('clock-steps');

    function show() {
        if (session.subscription.status !== 'live') return;
        byId('clock').hidden = false;
        steps.hidden = !clock.manual || !session.access.isServer;
        const text = clockText(session.now);
        setText(byId('clock-kind'), clock.manual ? 'Manual clock' : 'World time');
        setText(byId('clock-time'), clock.manual ? text : text.slice(0, -4));
    }

    fill(steps, ...STEPS_MS.map((ms) => button('', () => session.advance(ms), `+${ms / 1000} s`)));
    session.subscription.on('status', show);
    session.on('clock', show);
    setInterval(show, 250);
}
