// What only the JavaScript client promises.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { after, test } from 'node:test';

import { WebSocket } from 'ws';

import { BinaryDecoder, Service, World } from '../../api/clients/js/detent.js';
import { sourcePath, startServer } from '../support/server.mjs';
import { inThousandths } from './drivers.mjs';
import { loseTheAnswer, refuseWith, startProxy } from './proxy.mjs';
import { createWorld, eventually } from './worlds.mjs';

const key = 'a-key-for-the-client-0123456789abcdef';
const server = await startServer({ key });
after(() => server.stop());

function clientOf({ id }, url = server.url, options = {}) {
    const backoff = { firstMs: 10, mostMs: 50 };
    return new World(new Service(url, { token: key, WebSocket, backoff, ...options }), id);
}

async function follow(t, client, filter) {
    const subscription = client.subscribe(filter);
    t.after(() => subscription.close());
    await subscription.ready();
    return subscription;
}

test('ids that a URL would mangle reach the right object', async (t) => {
    const ids = ['.', '..', 'a/b', 'a b+c', '%41', 'x?y#z', '$&', "é'🚪"];
    const objects = [...ids, 'A'].map((id) => ({ id, preset: 'toggle' }));
    const client = clientOf(await createWorld(server, { objects }, 'a/b?é %'));
    const { mirror } = await follow(t, client, { objects: ids });
    for (const id of ids) {
        assert.equal((await client.press(id, { actor: id })).object.id, id);
        assert.equal((await client.get(id)).value, 1);
    }
    assert.deepEqual([...mirror.objects.keys()].sort(), ids.sort());
    await assert.rejects(client.set('..', { vaule: 1 }), { status: 400, code: 'unknown_field' });
    assert.throws(() => clientOf({ id: '..' }), /cannot name the world/);
});

test('a link that goes silent is noticed and resumed', async (t) => {
    const world = await createWorld(server);
    const proxy = await startProxy(t, server);
    const { mirror } = await follow(t, clientOf(world, proxy.url), { heartbeatMs: 300 });
    const changes = [];
    mirror.on('value', ({ id }, _previous, first) => changes.push([id, first]));
    proxy.stallStreams();
    await world.press('door');
    await eventually(() => assert.deepEqual(changes, [['door', false]]));
});

test('a token that expires is renewed through the function', async (t) => {
    const world = await createWorld(server);
    const seen = [];
    async function token() {
        const ttlMs = seen.includes('token_expired') ? undefined : 1500;
        return (await world.call('POST', '/tokens', { role: 'viewer', ttlMs })).token;
    }
    const subscription = clientOf(world, server.url, { token }).subscribe();
    t.after(() => subscription.close());
    subscription.on('status', (status, cause) => seen.push(cause?.code ?? status));
    await eventually(() => assert.deepEqual(seen.slice(-2), ['token_expired', 'live']));
});

test('giving up names the request id, under which the write can still be settled', async (t) => {
    const world = await createWorld(server);
    const proxy = await startProxy(t, server);
    proxy.meddlers.push(loseTheAnswer);
    const client = clientOf(world, proxy.url, { retryForMs: 0 });
    const { code, requestId } = await client.press('gem', { actor: 'ada' }).catch((error) => error);
    assert.equal(code, 'no_answer');
    const { outcome, repeat } = await client.press('gem', { actor: 'ada', requestId });
    assert.deepEqual([outcome, repeat], ['committed', true]);
});

// The wall clock jumps, as it does for a program whose machine has slept.
test('a client that wakes after the retry window does not press again', async (t) => {
    const world = await createWorld(server);
    const proxy = await startProxy(t, server);
    proxy.meddlers.push(loseTheAnswer);
    async function token() {
        if (proxy.posts.length === 1) {
            await world.call('POST', '/clock', { advanceMs: 400_000 });
            const wokenMs = Date.now() + 400_000;
            t.mock.method(Date, 'now', () => wokenMs);
        }
        return key;
    }
    await assert.rejects(clientOf(world, proxy.url, { token }).press('door', { actor: 'ada' }), {
        outcomeUnknown: true,
        message: /^The outcome is unknown/,
    });
    assert.equal((await world.get('door')).value, 1);
});

test('a lost answer leaves the outcome unknown, whatever the next attempt is told', async (t) => {
    const world = await createWorld(server);
    const proxy = await startProxy(t, server);
    const client = clientOf(world, proxy.url);
    const expired = refuseWith(401, 'unauthorized');
    const press = { op: 'press', object: 'gem', actor: 'ada' };
    proxy.meddlers.push(expired, loseTheAnswer, expired);
    await assert.rejects(client.call(press), { status: 401, outcomeUnknown: false });
    const failure = await client.batch([press]).catch((error) => error);
    assert.deepEqual([failure.status, failure.outcomeUnknown], [401, true]);
    assert.equal((await client.batch(failure.operations)).results[0].repeat, true);

    const results = [{ error: { status: 429, code: 'rate_limited' } }];
    proxy.meddlers.push(loseTheAnswer, (_, response) => response.end(JSON.stringify({ results })));
    const { error } = (await client.batch([{ ...press, object: 'door' }])).results[0];
    assert.equal(error.outcomeUnknown, true);
    const { requestId } = error;
    assert.equal((await client.press('door', { actor: 'ada', requestId })).repeat, true);
});

test('a bare request is sent again after a lost answer only if it has a request id', async (t) => {
    const world = await createWorld(server);
    const proxy = await startProxy(t, server);
    const service = new Service(proxy.url, { token: key });
    const press = (body) =>
        service.request({ method: 'POST', path: `${world.path}/objects/door/press`, body });
    proxy.meddlers.push(loseTheAnswer, loseTheAnswer);
    await assert.rejects(press({ actor: 'ada' }), { outcomeUnknown: true });
    assert.equal((await world.get('door')).value, 1);
    assert.equal((await press({ actor: 'ada', requestId: 'shut' })).repeat, true);
});

test('disconnecting forgets the pose and keeps the tags', async () => {
    const client = clientOf(await createWorld(server));
    await client.call({ op: 'actor', actor: 'ada', tags: ['staff'], pose: { position: [1, 2, 3] } });
    assert.equal((await client.disconnect('ada')).outcome, 'changed');
    const { actor } = await client.call({ op: 'get_actor', actor: 'ada' });
    assert.deepEqual([actor.tags, actor.pose], [['staff'], undefined]);
});

test('a guest renews its token, and stays the same actor', async (t) => {
    const world = await createWorld(server, { settings: { guests: true } });
    const service = new Service(server.url);
    const guest = await service.joinAsGuest(world.id, { renewEveryMs: 200 });
    t.after(guest.stop);
    const first = await service.token();
    await eventually(async () => assert.notEqual(await service.token(), first));
    const { actor } = await new World(service, world.id).call({ op: 'get_actor' });
    assert.equal(actor.id, guest.actor);

    const reloaded = new Service(server.url, { token: await service.token() });
    const again = await reloaded.joinAsGuest(world.id);
    again.stop();
    assert.equal(again.actor, guest.actor);
});

// It imitates the WebSocket of Node 22, which fires `error` and then nothing.
test('a failed connection is tried again without waiting for a close', async (t) => {
    let failuresLeft = 2;
    function Socket(url, protocol) {
        if (failuresLeft-- <= 0) return new WebSocket(url, protocol);
        this.close = () => this.onerror();
        setImmediate(() => this.onerror());
    }
    const client = clientOf(await createWorld(server), server.url, { WebSocket: Socket });
    const subscription = client.subscribe({ heartbeatMs: 3_600_000 });
    t.after(() => subscription.close());
    await eventually(() => assert.equal(subscription.status, 'live'));
});

test('a batch whose reply is lost happens once', async (t) => {
    const world = await createWorld(server);
    const proxy = await startProxy(t, server);
    proxy.meddlers.push(loseTheAnswer);
    const client = clientOf(world, proxy.url);
    const { cursor } = await client.describe();
    const { results } = await client.batch([{ op: 'press', object: 'door', actor: 'ada' }]);
    assert.equal(results[0].repeat, true);
    const { events } = await client.events({ after: cursor, types: ['committed', 'cancelled'] });
    assert.equal(events.length, 1);
});

test('waiting for a world that does not exist fails with the reason', async (t) => {
    await assert.rejects(follow(t, clientOf({ id: 'nowhere' })), { code: 'unknown_world' });
});

test('a player gets a prompt with a price, and pays with a code, over the binary stream', async (t) => {
    const cost = [{ tag: 'coin', count: 3 }];
    const safe = { id: 'safe', preset: 'counter', position: [100, 0, 0], cost };
    const secret = { requires: { input: '1234' }, loot: [{ item: 'gold', count: 7 }] };
    const world = await createWorld(server, { objects: [{ ...safe, ...secret }] });
    const { token } = await world.call('POST', '/tokens', { actor: 'ada' });
    const [host, player] = [clientOf(world), clientOf(world, server.url, { token })];
    const { mirror } = await follow(t, player, { binary: true });
    const finder = player.localFocus(mirror, { actor: 'ada' });
    const pose = { position: [0, 0, 0], facing: [1, 0, 0] };
    const expectCommand = (wanted) =>
        eventually(() => {
            const [command] = finder.focus(pose).surface.commands;
            assert.deepEqual(command, { ...command, ...wanted });
        });
    await expectCommand({ usable: false, needsInput: true, cost });
    await host.call({ op: 'actor', actor: 'ada', pose, addCounts: cost });
    await expectCommand({ usable: true });
    const answer = await player.press('safe', { input: 1234 });
    assert.deepEqual([answer.items, answer.cost], [[{ item: 'gold', count: 7 }], cost]);
    await expectCommand({ usable: false });
    await host.set('safe', { value: 2_000_000_000 });
    await eventually(() => assert.equal(mirror.objects.get('safe').value, 2_000_000_000));
});

test('a lost answer neither adds counts twice nor pays twice', async (t) => {
    const world = await createWorld(server);
    const proxy = await startProxy(t, server);
    const client = clientOf(world, proxy.url);
    const coins = (count) => [{ tag: 'coin', count }];
    proxy.meddlers.push(loseTheAnswer);
    await client.call({ op: 'actor', actor: 'ada', addCounts: coins(5) });
    proxy.meddlers.push(loseTheAnswer);
    const paidBy = { actor: 'ada', cost: coins(2) };
    assert.ok((await client.spawn('drop', { preset: 'pickup', paidBy })).paidAs);
    assert.deepEqual((await world.call('GET', '/actors/ada')).actor.counts, coins(3));
});

test('blockers, meshes, fire and surface have calls', async (t) => {
    const mesh = { id: 'm', vertices: [0, 0, 0, 1, 0, 0, 0, 1, 0], triangles: [0, 1, 2] };
    const objects = [{ id: 'door', preset: 'door', effects: [{ on: 'fired', do: 'lock' }] }];
    const client = clientOf(await createWorld(server, { objects, meshes: [mesh] }));
    const { mirror } = await follow(t, client);
    const seen = [];
    mirror.on('event', (it) => it.type === 'blocker' && seen.push(it.removed ?? it.blocker.mesh));
    await client.putBlocker('wall', { mesh: 'm' });
    await client.removeBlocker('wall');
    await eventually(() => assert.deepEqual(seen, ['m', true]));
    assert.deepEqual((await client.mesh('m')).vertices, mesh.vertices);
    await client.fire('door');
    assert.equal((await client.surface('door', { actor: 'ada' })).commands[0].reason, 'locked');
});

const TOWNS = {
    objects: ['west', 'middle', 'east'].map((id, i) => ({ id, preset: 'door', position: [i * 10_000, 0, 0] })),
};

function comingsAndGoings(mirror) {
    const seen = [];
    mirror.on('defined', ({ id }, cause) => seen.push(`+${id} ${cause}`));
    mirror.on('removed', ({ id }, cause) => seen.push(`-${id} ${cause}`));
    return seen;
}

for (const binary of [false, true]) {
    test(`a view follows its actor, and its filter changes, ${binary ? 'in binary' : 'in JSON'}`, async (t) => {
        const world = await createWorld(server, TOWNS);
        const client = clientOf(world);
        const stand = (x) => client.call({ op: 'actor', actor: 'ada', pose: { position: [x, 0, 0] } });
        await stand(0);
        const subscription = await follow(t, client, { within: 500, actor: 'ada', binary });
        const { mirror } = subscription;
        const seen = comingsAndGoings(mirror);
        await world.press('middle');
        await stand(10_000);
        await eventually(() => assert.deepEqual(seen.sort(), ['+middle view', '-west view']));
        await world.press('middle');
        await eventually(() => assert.equal(mirror.objects.get('middle').serial, 3));

        await assert.rejects(subscription.setFilter({ within: -1 }), { pointer: '/within' });
        const places = [0, 10_000, 20_000].map((x) => ({ within: 500, around: { x, y: 0 } }));
        await Promise.all(places.map((place) => subscription.setFilter(place)));
        assert.deepEqual([...mirror.objects.keys()], ['east']);
        await client.call({ op: 'remove', object: 'east' });
        await eventually(() => assert.equal(seen.at(-1), '-east change'));
    });
}

test('a filter outlasts a reconnection, even one in the middle of its change', async (t) => {
    const world = await createWorld(server, TOWNS);
    const proxy = await startProxy(t, server);
    proxy.watches = (message) => message.includes('"filter"');
    const subscription = await follow(t, clientOf(world, proxy.url), { objects: ['west'] });
    const ids = () => [...subscription.mirror.objects.keys()];
    // The mirror gets east and loses west. Resumed under the old filter, it would never hear of either.
    proxy.meddlers.push(loseTheAnswer);
    await Promise.all([['east'], ['west']].map((objects) => subscription.setFilter({ objects })));
    assert.deepEqual(ids(), ['west']);
    await subscription.setFilter({ within: 500, around: [10_000, 0, 0] });
    const seen = comingsAndGoings(subscription.mirror);
    proxy.cutStreams();
    await eventually(() => assert.deepEqual(seen, ['+middle snapshot']));
    const late = subscription.setFilter({});
    subscription.close();
    await assert.rejects(late, /closed/);
});

test('a poll is reset once its view has changed', async () => {
    const client = clientOf(await createWorld(server, TOWNS));
    const view = (x) => ({ within: 500, around: { x, y: 0, z: 0 } });
    const { objects, cursor: after } = await client.list(view(0));
    assert.deepEqual(objects.map(({ id }) => id), ['west']);
    assert.equal((await client.events({ ...view(0), after })).reset, undefined);
    assert.equal((await client.events({ ...view(20_000), after })).reset, true);
    assert.equal((await client.list({ limit: 1 })).objects.length, 3);
});

test("after moves, each entry is a late joiner's, and an area's passages are events", async (t) => {
    const points = [{ id: 'latch', position: [10, 5, 0] }];
    const objects = [
        { id: 'car', preset: 'zone', position: [100, 0, 0], area: { radius: 50 } },
        { id: 'trunk', preset: 'door', parent: 'car', position: [10, 0, 0], facing: [1, 0], points },
        { id: 'hatch', preset: 'door', parent: 'trunk', points },
        { id: 'flag', preset: 'toggle', position: [0, 0, 0] },
    ];
    const client = clientOf(await createWorld(server, { settings: { clock: 'manual' }, objects }));
    const { mirror } = await follow(t, client, { binary: true });
    const passages = [];
    mirror.on('event', ({ type, actor }) => /entered|left/.test(type) && passages.push(`${actor} ${type}`));
    await client.move('trunk', { position: [30, 0, 0], durationMs: 1000 });
    await client.move('car', { position: [300, 0, 0], rotation: [0, 0, 1, 1] });
    await client.move('flag', { carrier: 'ada' });
    await client.call({ op: 'advance', advanceMs: 500 });
    await client.call({ op: 'actor', actor: 'bob', pose: { position: [300, 0, 0] } });
    await client.disconnect('bob');
    await eventually(() => assert.deepEqual(passages, ['bob entered', 'bob left']));

    const round = (_, value) => (typeof value === 'number' ? inThousandths(value) : value);
    const tidy = (entry) => JSON.parse(JSON.stringify({ ...entry, previous: 0 }), round);
    for (const entry of (await client.list()).objects) {
        assert.deepEqual(tidy(mirror.objects.get(entry.id)), tidy(entry));
    }
    assert.equal(inThousandths(mirror.locate(mirror.objects.get('trunk')).position.y), 20_000);
    assert.equal(mirror.locate(mirror.objects.get('flag')).carrier, 'ada');
});

test('a damaged binary message changes nothing', () => {
    const decoder = new BinaryDecoder();
    decoder.follow({ type: 'hello', cursorPrefix: 't.', seq: 0, at: 0 });
    const flip = [0x21, 0x05, 0x02, 0xe8, 0x03];
    for (const bytes of [[], [...flip, 0x21], [0, ...Array(9).fill(0xff), 1]]) {
        assert.throws(() => decoder.decode(Uint8Array.from(bytes)), /cut short/);
    }
    assert.equal(decoder.decode(Uint8Array.from(flip)).cursor, 't.2');
});

const env = { ...process.env, PATH: `${sourcePath('node_modules/.bin')}:${process.env.PATH}` };

test('the type declarations are those of the source', () => {
    const [kept, fresh] = [sourcePath('api/clients/js/types'), join(server.directory, 'types')];
    execFileSync('tsc', ['--project', sourcePath('api/clients/js'), '--outDir', fresh], { env });
    const read = (folder) =>
        readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]);
    assert.deepEqual(read(kept), read(fresh), 'run: npm run --prefix api/clients/js types');
});
