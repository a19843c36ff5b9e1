import { button, byId, element, fill } from '../dom.js';
import { renewKey } from './key-dialog.js';

/** @import { Session } from '../session.js' */

/**
 * @param {string} status
 * @param {string} text
 */
export function showConnection(status, text) {
    const node = byId('connection');
    node.dataset.status = status;
    node.textContent = text;
}

/** @param {Session} session */
export function mountConnection({ subscription }) {
    const banner = byId('banner');
    subscription.on('status', (status, cause) => {
        const isLive = status === 'live';
        showConnection(status, isLive ? 'Live' : 'Disconnected');
        byId('workspace').classList.toggle('stale', !isLive);
        banner.hidden = isLive;
        if (!cause) return;
        const detail = cause.code === 'no_answer' ? 'The service does not answer.' : cause.message;
        if (status === 'closed') {
            const reloader = button('', () => location.reload(), 'Reload');
            fill(banner, element('strong', '', 'Closed'), detail, reloader);
            return;
        }
        fill(banner, element('strong', '', 'Reconnecting'), detail);
        if (cause.status === 401) void renewKey(cause.message);
    });
}
