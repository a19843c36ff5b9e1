// A world that deletes itself must not take a grant with it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { insist, until } from '../cluster/nodes.mjs';
import { startServer } from '../support/server.mjs';

test('a world with a run does not expire, and does once the run has ended', async (context) => {
    const server = await startServer();
    context.after(() => server.stop());
    const settings = { clock: 'manual', expireAfterMs: 500 };
    const objects = [{ id: 'vault', preset: 'hold', holdMs: 1000, item: 'gold' }];
    const listed = async () => (await server.call('GET', '/v1/worlds')).body.worlds.map(({ id }) => id);
    await insist(server, 'PUT busy', { settings, objects });
    await insist(server, 'POST busy/objects/vault/press', { actor: 'ada' });
    await insist(server, 'PUT idle', { settings: { ...settings, expireAfterMs: 700 } });
    await until('the idle world to expire', async () => !(await listed()).includes('idle'));
    assert.deepEqual(await listed(), ['busy']);

    await insist(server, 'POST busy/objects/vault/cancel', { actor: 'ada' });
    await until('it to expire too', async () => (await listed()).length === 0);
});
