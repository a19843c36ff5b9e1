// What the client and browser tests share.
import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';

const PATIENCE_MS = 15_000;
let worldsMade = 0;

export const DOOR_AND_GEM = {
    settings: { clock: 'manual' },
    objects: [
        { id: 'door', preset: 'door' },
        { id: 'gem', preset: 'pickup', item: 'gem.red' },
    ],
};

/** Creates a world that no other test uses. */
export async function createWorld(server, document = DOOR_AND_GEM, id = `world ${++worldsMade}`) {
    const path = `/v1/worlds/${encodeURIComponent(id)}`;
    async function call(method, route, body) {
        const answer = await server.call(method, path + route, body);
        assert.ok(answer.status < 300, JSON.stringify(answer.body));
        return answer.body;
    }
    await call('PUT', '', document);
    return {
        id,
        path,
        call,
        press: (object, actor = 'bob') => call('POST', `/objects/${object}/press`, { actor }),
        get: async (object) => (await call('GET', `/objects/${object}`)).object,
    };
}

/** Waits until `check` returns without throwing. */
export async function eventually(check) {
    for (const deadline = Date.now() + PATIENCE_MS; ; await pause(15)) {
        try {
            return await check();
        } catch (error) {
            if (Date.now() > deadline) throw error;
        }
    }
}
