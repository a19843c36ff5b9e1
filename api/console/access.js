// The credentials that the user entered, and what they are good for. The service is the judge;
// this only lets the page say so beforehand.
import { kept } from './keeping.js';

/** @returns {string} */
export const storedKey = () => String(kept('key') ?? '');

/**
 * None for a key.
 * @type {(token: string) => {world?: string, role?: string, sub?: string | number}}
 */
function claimsOf(token) {
    try {
        const claims = atob((token.split('.')[1] ?? '').replaceAll('-', '+').replaceAll('_', '/'));
        const text = new TextDecoder().decode(
            Uint8Array.from(claims, (letter) => letter.charCodeAt(0)),
        );
        // A Steam id has more digits than a number keeps.
        return Object(JSON.parse(text.replace(/("sub"\s*:\s*)(\d+)/, '$1"$2"')));
    } catch {
        return {};
    }
}

/** @type {Record<string, string>} */
const LIMITS = {
    key: 'The key may do everything.',
    server: "A server's token may do everything in its own world, and nothing outside it.",
    player: "A player's token presses as its own actor. It may not change objects, tags or the world.",
    viewer: "A viewer's token only watches. It may not play, read tags or change anything.",
};

export class Access {
    constructor(token = storedKey()) {
        const { world, role = 'key', sub } = claimsOf(token);
        this.role = role;
        /** A token cannot list worlds, but it names its own. */
        this.world = world;
        /** The one actor that a player may be. */
        this.actor = role === 'player' ? String(sub) : undefined;
        this.isKey = role === 'key';
        this.isServer = this.isKey || role === 'server';
        this.mayPlay = role !== 'viewer';
        this.limits = LIMITS[role] ?? '';
    }
}
