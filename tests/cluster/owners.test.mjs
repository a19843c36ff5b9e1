// Which node has a world, and what holds when that changes.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import process from 'node:process';
import { after, before, test } from 'node:test';
import { Follower } from '../stream/follower.mjs';
import { sourcePath } from '../support/server.mjs';
import { SHORT_LEASE, call, insist, isReady, loadedWorlds, metric, ownerAmong, startNodes, until } from './nodes.mjs';
import { UNSYNCED, startPostgres, urlOf } from './postgres.mjs';
import { startProxy } from './proxy.mjs';

const objects = [
    { id: 'door', preset: 'door' },
    { id: 'coin', preset: 'pickup', item: 'coin', mode: 'disable', graceMs: 1 },
];
let postgres;

before(async () => (postgres = await startPostgres(UNSYNCED)));
after(() => postgres.stop());

async function startCluster(context, flags, count = 3) {
    const url = postgres.url(await postgres.createDatabase());
    return startNodes(context, Array(count).fill(url), { flags });
}

const press = (node, object, requestId) =>
    insist(node, `POST w/objects/${object}/press`, { actor: 'ada', requestId });

test('nodes that start together on an empty database make one world of one file', async (context) => {
    const nodes = await startCluster(context, ['--world', sourcePath('schemas/examples/demo.json')]);
    const worlds = await Promise.all(nodes.map((node) => insist(node, 'GET demo')));
    assert.equal(new Set(worlds.map(({ cursor }) => cursor)).size, 1);
    assert.match(worlds[0].cursor, /\.0$/);
    assert.deepEqual((await Promise.all(nodes.map(loadedWorlds))).sort(), [0, 0, 1]);
});

test('of nodes that race to create a world, one does', async (context) => {
    const nodes = await startCluster(context, []);
    for (let i = 0; i < 20; i++) {
        const racers = nodes.map((node) => call(node, `PUT w${i}`, { objects }));
        const looks = nodes.map((node) => call(node, `GET w${i}`));
        assert.deepEqual((await Promise.all(racers)).map(({ status }) => status).sort(), [200, 200, 201]);
        assert.ok((await Promise.all(looks)).every(({ status }) => status === 200 || status === 404));
    }
});

test('stock, purses, rolls, drops and delays hold when the owner is killed', async (context) => {
    const nodes = await startCluster(context, SHORT_LEASE, 2);
    const coins = (count) => [{ tag: 'coin', count }];
    const shop = {
        id: 'shop', preset: 'counter', initial: 3, max: 3, step: -1, restoreMs: 1000, cost: coins(10),
        loot: [{ item: 'gem', upTo: 1e9 }],
        effects: [{ do: 'add_tag', tag: 'coin', amount: 1, afterMs: 500 }],
    };
    const market = {
        settings: { clock: 'manual', seed: 7 },
        consumers: ['bank'],
        actors: [{ id: 'ada', counts: coins(100) }],
        objects: [shop],
    };
    const drop = { preset: 'pickup', paidBy: { actor: 'ada', cost: coins(5) } };
    await insist(nodes[0], 'PUT w', market);
    const bought = [await press(nodes[0], 'shop', 'first'), await press(nodes[1], 'shop', 'second')];
    await insist(nodes[0], 'PUT w/objects/purse', drop);
    await insist(nodes[0], 'DELETE w/objects/purse');
    const owner = await ownerAmong(nodes);
    const heir = nodes.find((node) => node !== owner);
    await owner.kill();

    assert.deepEqual((await press(heir, 'shop', 'first')).items, bought[0].items);
    assert.equal((await insist(heir, 'PUT w/objects/purse', drop)).outcome, 'unchanged');
    bought.push(await press(heir, 'shop', 'third'));
    assert.equal((await press(heir, 'shop', 'fourth')).reason, 'exhausted');
    await insist(heir, 'POST w/clock', { advanceMs: 1000 });
    assert.equal((await insist(heir, 'GET w/objects/shop')).object.value, 1);
    assert.deepEqual((await insist(heir, 'GET w/actors/ada')).actor.counts, coins(100 - 30 - 5 + 3));
    const { events } = await insist(heir, 'GET w/consumers/bank');
    assert.deepEqual(events.map(({ cost }) => cost), [10, 10, 5, 10].map(coins));

    // A world that never moved rolls the same.
    await insist(heir, 'PUT twin', market);
    for (const { items } of bought) {
        assert.deepEqual((await insist(heir, 'POST twin/objects/shop/press', { actor: 'ada' })).items, items);
    }
});

for (const [how, flags, end] of [
    ['stops', [], (node) => node.stop()],
    // Its lease would outlast the test.
    ['is killed', [], (node) => node.kill()],
]) {
    test(`receipts, cursors and consumers hold when the owner ${how}`, async (context) => {
        const nodes = await startCluster(context, flags);
        const { cursor } = await insist(nodes[0], 'PUT w', { objects });
        await insist(nodes[1], 'PUT w/consumers/bank', {});
        const taken = await press(nodes[2], 'coin', 'take');
        const owner = await ownerAmong(nodes);
        const [second, third] = nodes.filter((node) => node !== owner);
        const follower = await new Follower(second, 'w').connect();
        const closing = once(follower.socket, 'close');
        await end(owner);
        assert.equal((await closing)[0], 1012);

        const again = await press(third, 'coin', 'take');
        assert.deepEqual([again.outcome, again.repeat, again.run.id], ['committed', true, taken.run.id]);
        const grants = await insist(second, 'GET w/consumers/bank');
        assert.deepEqual(grants.events.map(({ run }) => run), [taken.run.id]);
        const past = await insist(second, `GET w/events?after=${cursor}&types=committed`);
        assert.deepEqual(past.events, grants.events);
        const opened = await press(second, 'door', 'open');
        for (const node of [second, third]) {
            const resumed = new Follower(node, 'w', { query: 'types=committed' });
            resumed.cursor = follower.cursor;
            await resumed.connect();
            assert.equal(resumed.hello.resumed, true);
            await resumed.until(() => resumed.events.at(-1)?.run === opened.run.id);
            resumed.drop();
        }
    });
}

test('calls through other nodes wait out a hand-over instead of failing', async (context) => {
    const [owner, ...others] = await startCluster(context, []);
    await insist(owner, 'PUT w', { objects });
    let count = 0;
    let isCalling = true;
    const callers = others.map(async (node) => {
        for (; isCalling; count++) {
            const { status, body } = await call(node, 'POST w/objects/door/press', { actor: 'ada' });
            assert.equal(status, 200, body.detail);
        }
    });
    const handOver = until('some presses', () => count > 10).then(() => owner.stop());
    await Promise.all([...callers, handOver.finally(() => (isCalling = false))]);
    assert.equal((await insist(others[0], 'GET w/objects/door')).object.serial, count + 1);
});

test('a write that reaches a stopping owner too late is made at the next', async (context) => {
    const url = postgres.url(await postgres.createDatabase());
    const link = await startProxy();
    context.after(() => link.close());
    const [owner] = await startNodes(context, [url], { flags: ['--advertise', `127.0.0.1:${link.port}`] });
    const [other] = await startNodes(context, [url]);
    link.target = owner.port;
    await insist(owner, 'PUT w', { objects });
    await press(other, 'door');
    link.cut();
    const late = call(other, 'POST w/objects/door/press', { actor: 'ada' });
    await until('the write to be on its way', () => link.holdsAnything);
    await owner.stop();
    link.mend();
    assert.equal((await late).body.object?.serial, 3);
});

test("a dead owner's timers go on at a survivor, with nobody asking", async (context) => {
    const database = await postgres.createDatabase();
    const nodes = await startNodes(context, Array(3).fill(postgres.url(database)), { flags: SHORT_LEASE });
    await insist(nodes[0], 'PUT w', { objects: [{ id: 'gate', preset: 'door', autoCloseMs: 2500 }] });
    const owner = await ownerAmong(nodes);
    const opened = await press(owner, 'gate', 'open');
    await owner.kill();
    const seq = Number(opened.cursor.split('.')[1]);
    await postgres.until(`SELECT max(last_seq) > ${seq} FROM detent_log`, database);
    const survivor = await ownerAmong(nodes.filter((node) => node !== owner));
    assert.equal((await insist(survivor, 'GET w/objects/gate')).object.value, 0);
});

test('an idle world is unloaded, unless it has a timer, a subscriber or a poll', async (context) => {
    const [owner, second] = await startCluster(context, ['--idle-unload-ms', '300', '--lease-ms', '12000'], 2);
    const unloadings = (world) => owner.log.split('\n').filter((line) => line.includes('"unloaded"') && line.includes(`"${world}"`)).length;
    const keep = async (world) => {
        const socket = await new Follower(owner, world).connect();
        return () => socket.drop();
    };
    const gate = { id: 'gate', preset: 'door', autoCloseMs: 600000 };
    const releases = [];
    for (const world of ['timed', 'watched', 'polled']) {
        await insist(owner, `PUT ${world}`, { objects: [gate] });
        releases.push(await keep(world));
    }
    const before = ['timed', 'watched', 'polled'].map(unloadings);
    await insist(second, 'POST timed/objects/gate/press', { actor: 'ada' });
    const follower = await new Follower(second, 'watched').connect();
    const impatience = new AbortController();
    const url = `${second.url}/v1/worlds/polled/events?waitMs=60000`;
    const poll = fetch(url, impatience).catch(() => {});
    await until('the poll', () => metric(owner, 'detent_operations_total{op="events",outcome="ok"}'));
    releases.forEach((release) => release());

    // Each of these outlasts a whole check of the others.
    for (let i = 0; i < 2; i++) {
        await insist(owner, `PUT w${i}`, { objects });
        await until('the idle world to go', () => unloadings(`w${i}`));
    }
    assert.deepEqual(['timed', 'watched', 'polled'].map(unloadings), before);

    const started = Date.now();
    impatience.abort();
    await poll;
    follower.drop();
    await until('the abandoned worlds to go', async () => (await loadedWorlds(owner)) === 1);
    assert.ok(Date.now() - started < 45000, 'the poll was left to run out');
    assert.equal((await insist(second, 'GET w0')).objectCount, 2);
    assert.equal(unloadings('timed'), before[0]);
});

test('a subscriber gets what is written while its node reads the log', async (context) => {
    const database = await postgres.createDatabase();
    const proxy = await startProxy(postgres.port);
    const [owner, other] = await startNodes(context, [postgres.url(database), urlOf(database, proxy.port)]);
    context.after(() => proxy.close());
    await insist(owner, 'PUT w', { objects });
    await insist(other, 'GET w');
    proxy.cut();
    const joining = new Follower(other, 'w').connect();
    await until('the reading to begin', () => proxy.holdsAnything);
    const { cursor } = await press(other, 'door');
    proxy.mend();
    const follower = await joining;
    await follower.until(() => follower.cursor === cursor);
    assert.equal(follower.objects.get('door').serial, 2);
    follower.drop();
});

test('a join during an overload does not drop those who already follow', async (context) => {
    const database = await postgres.createDatabase();
    const proxy = await startProxy(postgres.port);
    const urls = [urlOf(database, proxy.port), postgres.url(database)];
    const [owner, other] = await startNodes(context, urls, { flags: ['--max-unflushed-bytes', '64'] });
    context.after(() => proxy.close());
    await insist(owner, 'PUT w', { objects });
    const first = await new Follower(other, 'w').connect();
    proxy.cut();
    const pressing = press(owner, 'door');
    await until('the flush to begin', () => proxy.holdsAnything);
    const joining = new Follower(other, 'w').connect();
    for (let round = 0; round < 3; round++) {
        assert.equal((await call(other, 'GET w')).status, 429);
    }
    proxy.mend();
    const { cursor } = await pressing;
    for (const follower of [first, await joining]) {
        await follower.until(() => follower.cursor === cursor);
        follower.drop();
    }
});

test('a node with a short lease keeps its link to one with a long lease', async (context) => {
    const url = postgres.url(await postgres.createDatabase());
    const [owner] = await startNodes(context, [url]);
    const [other] = await startNodes(context, [url], { flags: ['--lease-ms', '3000'] });
    await insist(owner, 'PUT w', { objects });
    const follower = await new Follower(other, 'w').connect();
    const renewals = () => other.log.split('renewed this').length;
    const before = renewals();
    await until('a whole lease to pass', () => renewals() > before + 6);
    const { cursor } = await press(owner, 'door');
    await follower.until(() => follower.cursor === cursor);
    follower.drop();
});

test('a node that is full of worlds still answers for those of others', async (context) => {
    const [full, other] = await startCluster(context, ['--max-worlds', '1'], 2);
    await insist(full, 'PUT mine', { objects });
    await insist(other, 'PUT w', { objects });
    assert.equal((await press(full, 'door')).outcome, 'committed');
    assert.equal((await call(full, 'GET absent')).status, 404);
    assert.match((await call(full, 'PUT another', { objects })).body.detail, /--max-worlds/);
    assert.equal(await loadedWorlds(full), 1);
});

// The world is at rest in these two, so no fenced write tells its old owner that it has moved.
test('an owner that was paused past its lease does not answer from memory', async (context) => {
    const nodes = await startCluster(context, SHORT_LEASE, 2);
    await insist(nodes[0], 'PUT w', { objects });
    const owner = await ownerAmong(nodes);
    process.kill(owner.pid, 'SIGSTOP');
    const { object } = await press(nodes.find((node) => node !== owner), 'door', 'open');
    const seen = insist(owner, 'GET w/objects/door');
    process.kill(owner.pid, 'SIGCONT');
    assert.equal((await seen).object.serial, object.serial);
});

test('nor does one that is cut off from the database', async (context) => {
    const database = await postgres.createDatabase();
    const proxy = await startProxy(postgres.port);
    const urls = [urlOf(database, proxy.port), postgres.url(database)];
    const [owner, other] = await startNodes(context, urls, { flags: SHORT_LEASE });
    context.after(() => proxy.close());
    await insist(owner, 'PUT w', { objects });
    proxy.cut();
    await ownerAmong([other]);
    const { object } = await press(other, 'door', 'open');
    assert.equal((await call(owner, 'GET w/objects/door')).status, 503);
    assert.equal(await isReady(owner), false);
    proxy.mend();
    assert.equal((await insist(owner, 'GET w/objects/door')).object.serial, object.serial);
});

// To the database, this owner looks as if it had been killed.
test('nor does one whose session has ended, long before its lease', async (context) => {
    const database = await postgres.createDatabase();
    const proxy = await startProxy(postgres.port);
    const [owner, other] = await startNodes(context, [urlOf(database, proxy.port), postgres.url(database)]);
    context.after(() => proxy.close());
    await insist(owner, 'PUT w', { objects });
    proxy.cut();
    await postgres.sql(`SELECT pg_terminate_backend(pid) FROM pg_locks JOIN detent_worlds
        ON locktype = 'advisory' AND objid::bigint = owner & 4294967295`, database);
    await ownerAmong([other]);
    assert.match(other.log, /taken over/);
    const { object } = await press(other, 'door', 'open');
    const seen = insist(owner, 'GET w/objects/door');
    await until('the read to be waiting', () => metric(owner, 'detent_waiting_calls'));
    proxy.mend();
    assert.equal((await seen).object.serial, object.serial);
    await insist(owner, 'PUT own', { objects });
    assert.equal(await loadedWorlds(owner), 1);
});

test('an owner that is paused for less than its lease keeps its world, and the holds in it', async (context) => {
    const database = await postgres.createDatabase();
    const [owner, other] = await startNodes(context, Array(2).fill(postgres.url(database)));
    await insist(owner, 'PUT w', { objects: [{ id: 'valve', preset: 'hold', holdMs: 600000 }] });
    const { run } = await press(owner, 'valve');
    process.kill(owner.pid, 'SIGSTOP');
    await postgres.until('SELECT max(expires_ms) - min(expires_ms) > 2000 FROM detent_nodes', database);
    process.kill(owner.pid, 'SIGCONT');
    assert.equal((await insist(other, `GET w/runs/${run.id}`)).run.stage, 'input');
    assert.equal(await loadedWorlds(owner), 1);
});
