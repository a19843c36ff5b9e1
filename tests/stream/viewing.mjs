// What the tests of views share: a world with a key, its players, and what a copy must hold.
import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { Follower, stateOf } from './follower.mjs';

export const KEY = 'k'.repeat(40);

export const thing = (id, x, more) => ({ id, preset: 'toggle', position: [x, 0, 0], ...more });
export const stand = (actor, x, y = 0) => ({ op: 'actor', actor, pose: { position: [x, y, 0] } });
export const move = (object, x, more) => ({ op: 'move', object, position: [x, 0, 0], ...more });
export const summary = ({ type, object, cause }) => [type, object, cause].filter(Boolean).join(' ');
export const idsOf = (follower) => [...follower.objects.keys()].sort();
export const holds = (follower, ...ids) =>
    follower.until(() => isDeepStrictEqual(idsOf(follower), ids.sort()));

let count = 0;

export class Stage {
    id = `stage${count++}`;

    constructor(context, server) {
        this.context = context;
        this.server = server;
    }

    static async create(context, server, settings, objects, more) {
        const stage = new Stage(context, server);
        const document = { settings: { clock: 'manual', ...settings }, objects, ...more };
        const { status, body } = await stage.call('PUT', '', document);
        assert.equal(status, 201, JSON.stringify(body));
        return stage;
    }

    call(method, path, body, token = KEY, server = this.server) {
        return server.call(method, `/v1/worlds/${this.id}${path}`, body, { token });
    }

    async read(path, token) {
        const { status, body } = await this.call('GET', path, undefined, token);
        assert.equal(status, 200, JSON.stringify(body));
        return body;
    }

    async run(...ops) {
        return (await this.call('POST', '/batch', { ops })).body.results;
    }

    /** A viewer's if there is no actor. */
    async token(actor) {
        return (await this.call('POST', '/tokens', actor ? { actor } : { role: 'viewer' })).body.token;
    }

    follower(token, { query = '', binary, server = this.server } = {}) {
        const follower = new Follower(server, this.id, { binary, query: `token=${token}&${query}` });
        this.context.after(() => follower.socket && follower.drop());
        return follower;
    }

    follow(token, options) {
        return this.follower(token, options).connect();
    }
}

/** What is wrong with a copy, given all that a server sees. Undefined if nothing is. */
export function faultOf(copy, entries, { mustHave, mayHave }) {
    const wrong = entries.find((entry) => {
        const known = copy.get(entry.id);
        return known
            ? !mayHave(entry) || !isDeepStrictEqual(stateOf(known), stateOf(entry))
            : mustHave(entry);
    });
    return wrong?.id ?? [...copy.keys()].find((id) => !entries.some((entry) => entry.id === id));
}
