// How many of the open world's grants wait for a consumer.
import { worldPath } from '../detent-routes.js';
import { byId, coalesced, setText } from '../dom.js';
import { grouped } from '../words/basic.js';

/** @import { Session } from '../session.js' */

const REST_MS = 1000;

/** @param {Session} session */
export function mountBacklog({ service, world, mirror, subscription, access }) {
    const chip = byId('backlog');

    async function read() {
        if (subscription.status !== 'live') return;
        const request = { method: 'GET', path: `${worldPath(world.id)}/stats`, once: true };
        // If it cannot be had, the connection's status says why.
        const stats = await service.request(request).catch(() => undefined);
        if (!stats) return;
        chip.hidden = stats.consumers === 0;
        chip.dataset.tone = stats.backlog > 0 ? 'warning' : 'ready';
        setText(chip, `Backlog ${grouped(stats.backlog)}`);
        // No event tells of an acknowledgement.
        if (stats.backlog > 0) readSoon();
    }

    const readSoon = coalesced(() => void read(), REST_MS);
    if (!access.isServer) return;
    subscription.on('status', readSoon);
    mirror.on('event', ({ items, cost }) => (items || cost) && readSoon());
}
