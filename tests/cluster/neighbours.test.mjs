// What one world does must not take the service from another: on SQLite, and through a node that relays.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { Follower } from '../stream/follower.mjs';
import { startServer } from '../support/server.mjs';
import { call, insist, metric, startNodes, until } from './nodes.mjs';
import { UNSYNCED, startPostgres } from './postgres.mjs';

const door = { id: 'door', preset: 'door' };
const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const doors = (count) => many(count, (i) => ({ id: `d${i}`, preset: 'door', name: `Door number ${i}` }));
const press = (node, world, object, fields) => call(node, `POST ${world}/objects/${object}/press`, { actor: 'ada', ...fields });
// Records go in pieces of 256 bytes, so a small document takes thousands of flushes.
const SMALL_PIECES = ['--max-unflushed-bytes', '65536'];
let postgres;

before(async () => (postgres = await startPostgres(UNSYNCED)));
after(() => postgres.stop());

// Worlds are made at `owner`, and called at `front`.
function testBoth(name, flags, body) {
    test(`${name}, on SQLite`, async (context) => {
        const server = await startServer({ flags });
        context.after(() => server.stop());
        await body(server, server);
    });
    test(`${name}, through a relay`, async (context) => {
        const url = postgres.url(await postgres.createDatabase());
        await body(...(await startNodes(context, [url, url], { flags })));
    });
}

testBoth('a world whose timers run away takes calls and can be deleted', [], async (owner, front) => {
    const effects = [{ on: 'changed', when: { equals: 1 }, do: 'close', afterMs: 1 }, { on: 'changed', when: { equals: 0 }, do: 'open', afterMs: 1 }];
    const lamps = many(2000, (i) => ({ id: `l${i}`, preset: 'toggle', tags: ['lamps'], effects }));
    const start = { id: 'start', preset: 'toggle', effects: [{ on: 'changed', do: 'open', targetTag: 'lamps' }] };
    await insist(owner, 'PUT w', { objects: [...lamps, start, { id: 'vault', preset: 'hold', holdMs: 60000 }] });
    await press(front, 'w', 'start');
    await until('the world to be named', () => owner.log.includes('late-timers'));
    const { now } = (await owner.call('GET', '/v1/worlds')).body.worlds[0];
    const { run } = (await press(front, 'w', 'vault')).body;
    assert.ok(run.stageStart >= now, `it began at ${run.stageStart}, after ${now}`);
    assert.equal((await call(front, 'DELETE w')).status, 200);
    assert.equal((await call(front, 'GET w')).status, 404);
});

testBoth('a cancel that came in time is not overtaken while it waits', [], async (owner, front) => {
    const holdMs = 1500;
    await insist(owner, 'PUT w', { objects: [...doors(20000), { id: 'vault', preset: 'hold', holdMs }] });
    const began = performance.now();
    const exportOnce = async () => (await fetch(`${owner.url}/v1/worlds/w/export`)).body.cancel();
    await exportOnce();
    const count = Math.ceil((2 * holdMs) / (performance.now() - began));
    await press(front, 'w', 'vault');
    const exports = many(count + 2, exportOnce);
    await until('the exports to wait', async () => (await metric(owner, 'detent_waiting_calls')) > count / 2);
    const { body } = await call(front, 'POST w/objects/vault/cancel', { actor: 'ada' });
    assert.equal(body.outcome, 'cancelled');
    await Promise.all(exports);
});

testBoth('the world with most receipts is refused first', ['--max-receipt-bytes', '20000'], async (owner, front) => {
    await insist(owner, 'PUT greedy', { objects: [door] });
    await insist(owner, 'PUT w', { objects: [door] });
    let count = 0;
    const pressAnew = (world) => press(front, world, 'door', { requestId: `r${count++}` });
    await until('a refusal', async () => (await pressAnew('greedy')).status === 429);
    assert.ok((await metric(owner, 'detent_receipt_bytes')) < 16300);
    for (let i = 0; i < 10; i++) {
        assert.equal((await pressAnew('w')).status, 200);
    }
    assert.match((await pressAnew('greedy')).body.detail, /--max-receipt-bytes/);
});

testBoth('the largest history is cut first', ['--max-history-bytes', '100000'], async (owner, front) => {
    const cursors = {};
    for (const world of ['greedy', 'w']) {
        cursors[world] = (await insist(owner, `PUT ${world}`, { objects: [door] })).cursor;
        await press(front, world, 'door');
    }
    const follower = await new Follower(front, 'greedy').connect();
    const ops = many(100, () => ({ op: 'press', object: 'door', actor: 'ada' }));
    for (let i = 0; i < 40; i++) {
        await insist(front, 'POST greedy/batch', { ops });
    }
    for (const node of [owner, front]) {
        await until('the cut', async () => (await metric(node, 'detent_history_bytes')) < 200000);
        assert.match(node.log, /max-history-bytes/);
    }
    assert.equal((await insist(front, `GET greedy/events?after=${cursors.greedy}`)).reset, true);
    assert.equal((await insist(front, `GET w/events?after=${cursors.w}`)).events.length, 2);
    follower.drop();
});

testBoth('the world with most waiting calls is refused first', ['--max-waiting-calls', '10'], async (owner, front) => {
    await insist(owner, 'PUT greedy', { objects: doors(10000) });
    await insist(owner, 'PUT w', { objects: [door] });
    const answers = many(30, () => call(front, 'GET greedy/export'));
    const refusal = await Promise.any(answers.map(async (each) => ((await each).status === 429 ? each : assert.fail())));
    assert.match(refusal.body.detail, /--max-waiting-calls/);
    assert.ok(refusal.headers.has('retry-after'));
    assert.equal((await press(front, 'w', 'door')).status, 200);
    await Promise.all(answers);
    assert.equal(await metric(owner, 'detent_waiting_calls'), 0);
});

const isFlushingMuch = async (node) => (await metric(node, 'detent_unflushed_bytes')) > 65536;

testBoth('a large document shares its flushes, and only its own world is refused', SMALL_PIECES, async (owner, front) => {
    await insist(owner, 'PUT large', { objects: [door] });
    await insist(owner, 'PUT w', { objects: [door] });
    const follower = await new Follower(front, 'large').connect();
    const applying = call(front, 'PUT large', { objects: doors(2000) });
    await until('its flush to begin', () => isFlushingMuch(owner));
    const [own, other] = await Promise.all([press(front, 'large', 'door'), press(front, 'w', 'door')]);
    assert.match(own.body.detail, /--max-unflushed-bytes/);
    assert.equal(other.status, 200);
    const { body } = await applying;
    await follower.until(() => follower.cursor === body.cursor);
    assert.equal(follower.objects.size, 2001);
    follower.drop();
    await owner.stop();
    await owner.restart();
    assert.equal((await insist(front, 'GET large')).objectCount, 2001);
});

testBoth('a document that a crash cuts short leaves nothing', [...SMALL_PIECES, '--lease-ms', '1800'], async (owner) => {
    const listed = async () => (await owner.call('GET', '/v1/worlds')).body.worlds.map(({ id, objectCount }) => [id, objectCount]);
    await insist(owner, 'PUT old', { objects: [door] });
    const applying = ['old', 'new'].map((world) => call(owner, `PUT ${world}`, { objects: doors(10000) }).catch(() => {}));
    await until('some pieces to be stored', async () => (await metric(owner, 'detent_flushed_bytes_total')) > 20000 && (await metric(owner, 'detent_worlds')) === 2);
    assert.deepEqual(await listed(), [['old', 1]]);
    await owner.restart();
    await Promise.all(applying);
    assert.equal((await insist(owner, 'GET old')).objectCount, 1);
    assert.deepEqual(await listed(), [['old', 1]]);
    await until('the new one to be unknown', async () => (await call(owner, 'GET new')).status === 404);
    await insist(owner, 'PUT old', { objects: doors(50) });
    await owner.restart();
    assert.equal((await insist(owner, 'GET old')).objectCount, 51);
});

test('a large world is deleted a part at a time, to the last row', async (context) => {
    const database = await postgres.createDatabase();
    const [node] = await startNodes(context, [postgres.url(database)], { flags: [...SMALL_PIECES, '--lease-ms', '3000'] });
    await insist(node, 'PUT w', { objects: doors(12000) });
    assert.ok(Number(await postgres.sql('SELECT count(*) FROM detent_log', database)) > 1024);
    await insist(node, 'DELETE w');
    assert.deepEqual((await node.call('GET', '/v1/worlds')).body.worlds, []);
    assert.equal((await call(node, 'PUT w', {})).status, 201);
    await postgres.until('SELECT count(*) = 1 FROM detent_log', database);
    await postgres.until('SELECT count(*) = 1 FROM detent_worlds', database);
});
