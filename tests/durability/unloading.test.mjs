// A world that has nothing to do costs disk alone, and comes back as it was.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { call, insist, loadedWorlds, metric, until } from '../cluster/nodes.mjs';
import { startServer } from '../support/server.mjs';

const coin = { id: 'coin', preset: 'pickup', item: 'coin' };
const door = { id: 'door', preset: 'door' };
const listed = async (server, query = '') => (await server.call('GET', `/v1/worlds${query}`)).body;
const allUnloaded = (server) => until('the worlds to be unloaded', async () => (await loadedWorlds(server)) === 0);

async function start(context, flags, options) {
    const server = await startServer({ flags, ...options });
    context.after(() => server.stop());
    return server;
}

test('an unloaded world keeps its cursors, receipts, tokens, grants and manual clock', async (context) => {
    const server = await start(context, ['--idle-unload-ms', '50', '--max-worlds', '1'], { key: 'k'.repeat(40) });
    const { cursor } = await insist(server, 'PUT w', { settings: { clock: 'manual' }, objects: [coin, { ...door, autoCloseMs: 100 }] });
    await insist(server, 'PUT w/consumers/bank', {});
    const { token } = await insist(server, 'POST w/tokens', { actor: 'ada' });
    await insist(server, 'POST w/clock', { advanceMs: 7 });
    const take = () => insist(server, 'POST w/objects/coin/press', { actor: 'ada', requestId: 'r' });
    const { run } = await take();
    await insist(server, 'POST w/objects/door/press', { actor: 'ada' });
    await allUnloaded(server);
    assert.equal(await metric(server, 'detent_consumer_backlog_max'), 1);

    await insist(server, 'PUT second', {});
    await allUnloaded(server);
    const [second, first] = (await listed(server)).worlds;
    assert.deepEqual([second.id, first.id, first.now], ['second', 'w', 7]);
    assert.equal((await call(server, 'GET absent')).status, 404);
    const again = await take();
    assert.deepEqual([again.repeat, again.run.id], [true, run.id]);
    const { events } = await insist(server, `GET w/events?after=${cursor}`, undefined, { token });
    assert.equal(events.filter(({ type }) => type === 'committed').length, 2);
    await insist(server, 'POST w/clock', { advanceMs: 100 });
    assert.equal((await insist(server, 'GET w/objects/door')).object.value, 0);
    await allUnloaded(server);
    await insist(server, 'DELETE second');
    assert.deepEqual((await listed(server)).worlds.map(({ id }) => id), ['w']);
});

test('the time for which a world is unloaded counts against its receipts', async (context) => {
    const server = await start(context, ['--idle-unload-ms', '20', '--retry-window-ms', '500']);
    await insist(server, 'PUT w', { objects: [door] });
    const press = () => insist(server, 'POST w/objects/door/press', { actor: 'ada', requestId: 'r' });
    await press();
    const { now } = await insist(server, 'GET w');
    await until('the window to pass', async () => (await listed(server)).worlds[0].now > now + 500);
    assert.equal((await press()).repeat, undefined);
});

test('a known pose keeps its world loaded', async (context) => {
    const server = await start(context, ['--idle-unload-ms', '20']);
    await insist(server, 'PUT posed', { settings: { clock: 'manual' } });
    await insist(server, 'POST posed/actors/ada/focus', { pose: { position: [0, 0, 0] } });
    await insist(server, 'PUT w', {});
    await until('the other to go', async () => (await loadedWorlds(server)) === 1);
    assert.equal((await insist(server, 'GET posed/stats')).focus.calls, 1);
});

test('a start loads only the worlds that have something to do, and lists all', async (context) => {
    const server = await start(context, []);
    const finished = Array.from({ length: 9 }, (_, i) => `finished${(i * 4) % 9}`);
    for (const world of finished) {
        await insist(server, `PUT ${world}`, { objects: [coin, door] });
    }
    await insist(server, 'PUT expiring', { settings: { expireAfterMs: 600000 } });
    await insist(server, 'PUT held', { settings: { clock: 'manual' }, objects: [{ id: 'door', preset: 'hold' }] });
    await insist(server, 'PUT timed', { objects: [{ ...door, autoCloseMs: 600000 }] });
    for (const world of ['held', 'timed', finished[0]]) {
        await insist(server, `POST ${world}/objects/door/press`, { actor: 'ada' });
    }
    await server.restart();
    assert.equal(await loadedWorlds(server), 3);
    const page = await listed(server, '?limit=2&after=finished0');
    assert.deepEqual(page.worlds.map(({ id, objectCount }) => [id, objectCount]), [['finished1', 2], ['finished2', 2]]);
    assert.equal(page.next, 'finished2');
    assert.equal((await listed(server)).worlds.length, 12);
    assert.equal((await insist(server, `GET ${finished[0]}/objects/door`)).object.value, 1);
    assert.equal(await loadedWorlds(server), 4);
});

test('the memory store unloads nothing', async (context) => {
    const server = await start(context, ['--idle-unload-ms', '1'], { store: 'memory' });
    await insist(server, 'PUT w', {});
    await until('it to have been idle', async () => (await listed(server)).worlds[0].now > 300);
    assert.equal(await loadedWorlds(server), 1);
});
