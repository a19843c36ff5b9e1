import { button, byId, fill, setText } from '../dom.js';
import { clockText } from '../wording.js';

/** @import { Session } from '../session.js' */

const STEPS_MS = [100, 1000, 10_000];

/** @param {Session} session */
export function mountClock(session) {
    const { clock } = session.mirror;
    const steps = byId('clock-steps');

    function show() {
        if (session.subscription.status !== 'live') return;
        byId('clock').hidden = false;
        steps.hidden = !clock.manual;
        const text = clockText(session.now);
        setText(byId('clock-kind'), clock.manual ? 'Manual clock' : 'World time');
        setText(byId('clock-time'), clock.manual ? text : text.slice(0, -4));
    }

    /** @param {number} advanceMs */
    async function step(advanceMs) {
        const answer = await session.act({ op: 'advance', advanceMs });
        // A step that fires no timer pushes nothing.
        if (answer) clock.observe(answer.now, performance.now());
        show();
    }

    fill(steps, ...STEPS_MS.map((ms) => button('', () => step(ms), `+${ms / 1000} s`)));
    session.subscription.on('status', show);
    setInterval(show, 250);
}
