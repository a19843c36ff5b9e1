// A node that does not own a world answers for it just as the owner does.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { after, before, test } from 'node:test';
import WebSocket from 'ws';
import { Follower } from '../stream/follower.mjs';
import { holds, idsOf, move, Stage, stand, thing } from '../stream/viewing.mjs';
import { call, createNode, insist, loadedWorlds, metric, stopNodes, until } from './nodes.mjs';
import { UNSYNCED, startPostgres } from './postgres.mjs';
import { startProxy } from './proxy.mjs';

const key = 'k'.repeat(40);
const DOCUMENT = {
    settings: { clock: 'manual', guests: true },
    objects: [
        { id: 'door', preset: 'door', position: [0, 0, 0], custom: { secret: 1 } },
        { id: 'coin', preset: 'pickup', item: 'coin', respawnMs: 1000 },
        { id: 'till', preset: 'instant', item: 'cash', payload: { kind: 'manual' } },
        { id: 'valve', preset: 'hold', holdMs: 500 },
    ],
};
const RAMP = { id: 'ramp', vertices: [0, 0, 0, 9, 0, 0, 0, 9, 9], triangles: [0, 1, 2] };
let postgres, link, owner, second, third;

// The others reach the owner through a proxy, which counts what passes.
before(async () => {
    [postgres, link] = await Promise.all([startPostgres(UNSYNCED), startProxy()]);
    const environment = { http_proxy: `http://127.0.0.1:${postgres.port}` };
    const flags = ['--checkpoint-bytes', '4096'];
    const advertise = ['--advertise', `localhost:${link.port}`];
    owner = createNode(postgres.url(), { key, flags: [...flags, ...advertise] });
    [second, third] = [1, 2].map(() => createNode(postgres.url(), { key, flags, environment }));
    await Promise.all([owner, second, third].map((node) => node.restart()));
    link.target = owner.port;
});

after(async () => {
    await stopNodes([owner, second, third]).finally(() => link.close() ?? postgres.stop());
});

const create = (world) => insist(owner, `PUT ${world}`, DOCUMENT);
const press = (node, world, object, actor = 'ada') =>
    insist(node, `POST ${world}/objects/${object}/press`, { actor });
const mint = async (node, world, claims) => (await insist(node, `POST ${world}/tokens`, claims)).token;

async function follow(context, node, world, { query = '', token = key, binary, cursor } = {}) {
    const follower = new Follower(node, world, { binary, query: `token=${token}&${query}` });
    follower.cursor = cursor;
    context.after(() => follower.drop());
    return follower.connect();
}

// RUN and CURSOR stand for the latest run's id and the world's first cursor.
const TOUR = [
    ['GET '],
    ['PUT ?prune=true', DOCUMENT],
    ['POST ', { objects: [{ id: 'bad', preset: 'dor' }] }],
    ['PUT /consumers/bank', {}],
    ['POST /objects/coin/press', { actor: 'ada' }, { 'idempotency-key': 'one' }],
    ['POST /objects/coin/press', { actor: 'ada' }, { 'idempotency-key': 'one' }],
    ['POST /objects/door/press', { actor: 'ada' }, { 'idempotency-key': 'one' }],
    ['POST /objects/coin/press', { actor: 'bob' }],
    ['POST /objects/door/press', { actr: 'ada' }],
    ['POST /objects/door/press', '{"actor":'],
    ['POST /objects/till/press', { actor: 'ada' }],
    ['POST /objects/till/arrive', { actor: 'ada' }],
    ['POST /objects/till/renew', { actor: 'ada' }],
    ['GET /runs/RUN'],
    ['POST /objects/till/commit', { actor: 'ada' }],
    ['POST /objects/valve/press', { actor: 'ada' }],
    ['POST /objects/valve/cancel', { actor: 'ada' }],
    ['POST /objects/door/state', { locked: true }],
    ['POST /objects/door/fire', { actor: 'ada' }],
    ['POST /objects/door/surface', { actor: 'ada' }],
    ['POST /objects/door/move', { position: [0, 5, 0] }],
    ['POST /close'],
    ['POST /open'],
    ['GET /commits?item=coin'],
    ['PUT /objects/a%2Cb%2F%C3%A9', { preset: 'toggle' }],
    ['POST /objects/lamp', { preset: 'toggle' }],
    ['GET /objects/a%2Cb%2F%C3%A9'],
    ['GET /objects/absent'],
    ['GET /objects?limit=2&after=coin'],
    ['GET /objects?limit='],
    ['GET /objects?limit'],
    ['DELETE /objects/lamp'],
    ['PUT ', { meshes: [RAMP] }],
    ['GET /meshes/ramp'],
    ['PUT /blockers/slope', { mesh: 'ramp' }],
    ['POST /blockers/slope', { mesh: 'ramp', scale: [2, 2, 2] }],
    ['DELETE /blockers/slope'],
    ['PUT /actors/ada', { tags: ['staff'] }],
    ['POST /actors/ada', { pose: { position: [0, -50, 0] } }],
    ['GET /actors/ada'],
    ['POST /actors/ada/focus', {}],
    ['POST /actors/ada/disconnect'],
    ['POST /actors/ada/revoke'],
    ['DELETE /actors/ada'],
    ['POST /clock', { advanceMs: 1500 }],
    ['POST /batch', { ops: [{ op: 'time' }, { op: 'nonsense' }, { op: 'get', object: 'door' }] }],
    ['GET /events?after=CURSOR'],
    ['GET /events?after=CURSOR&objects=a%2Cb%2F%C3%A9,coin'],
    ['GET /events?after=CURSOR&objects=door&objects=till%2Ccoin'],
    ['GET /stream'],
    ['GET /consumers/bank'],
    ['POST /consumers/bank', {}],
    ['POST /tokens', { role: 'viewer' }],
    ['GET /export'],
    ['GET /stats'],
    ['DELETE '],
    ['DELETE /consumers/bank'],
    ['DELETE ?force=true'],
    ['GET '],
];

async function tour(world, nodes) {
    const { cursor } = await create(world);
    const transcript = [];
    // An ETag names the world's life, so only which of them are equal can be compared.
    const etags = [];
    let run;
    for (const [index, [line, body, headers]] of TOUR.entries()) {
        const filled = line.replace(' ', ` ${world}`).replace('RUN', run).replace('CURSOR', cursor);
        const answer = await call(nodes[index % nodes.length], filled, body, { headers });
        run = answer.body.run?.id ?? run;
        const isPassing = (name) => ['token', 'expiresAt', 'unixMs'].includes(name);
        const text = JSON.stringify(answer.body, (name, value) => (isPassing(name) ? 0 : value));
        // A token is shorter when the time in it happens to end in 0.
        const size = answer.headers.get('content-length') - (answer.body.token?.length ?? 0);
        etags.push(answer.headers.get('etag'));
        const etag = etags.at(-1) && etags.indexOf(etags.at(-1));
        const shown = { ...Object.fromEntries(answer.headers), 'content-length': size, date: 0, etag };
        const plain = text.replaceAll(cursor.split('.')[0], 'TERM').replaceAll(world, 'WORLD');
        transcript.push([line, answer.status, shown, plain]);
    }
    return transcript;
}

test('every route answers through another node as it does at the owner', async () => {
    const direct = await tour('direct', [owner]);
    const bytesBefore = link.bytesBack;
    assert.deepEqual(await tour('passed', [second, third]), direct);
    assert.ok(link.bytesBack > bytesBefore);
    assert.equal(direct.find(([line]) => line === 'POST /clock')[1], 200);

    const { paths } = (await second.call('GET', '/v1/openapi.json')).body;
    for (const [path, methods] of Object.entries(paths).filter(([path]) => /{world}/.test(path))) {
        const pattern = path.replace('/v1/worlds/{world}', '').replace(/{\w+}/g, '[^/]+');
        for (const method of Object.keys(methods).filter((name) => name !== 'parameters')) {
            const route = new RegExp(`^${method} ${pattern}(\\?|$)`, 'i');
            assert.ok(TOUR.some(([line]) => route.test(line)), `the tour lacks ${method} ${path}`);
        }
    }
});

test('each node lists the worlds of all', async () => {
    for (const [index, node] of [owner, second, third].entries()) {
        await insist(node, `PUT zz${index}`, DOCUMENT);
    }
    const list = async (query) => (await third.call('GET', `/v1/worlds?${query}`)).body;
    const world = (id) => ({ id, now: 0, objectCount: 4, subscriberCount: 0, backlog: 0, backlogAgeMs: 0 });
    assert.deepEqual(await list('after=zz&limit=2'), { worlds: ['zz0', 'zz1'].map(world), next: 'zz1' });
    assert.deepEqual(await list('after=zz1'), { worlds: [world('zz2')] });
});

test('large bodies cross a link in both directions at once', async (context) => {
    const note = 'x'.repeat(3000);
    const objects = Array.from({ length: 1000 }, (_, i) => ({ id: `o${i}`, preset: 'toggle', custom: { note } }));
    await create('large');
    const follower = await follow(context, second, 'large', { query: 'types=spawned' });
    await insist(second, 'PUT large', { objects });
    const [, first, again] = await Promise.all([
        insist(second, 'PUT large', { objects }),
        insist(second, 'GET large/export'),
        insist(second, 'GET large/export'),
    ]);
    assert.equal(first.objects.length, 1004);
    assert.deepEqual(again.objects, first.objects);
    await follower.until(() => follower.objects.size === 1004);
    assert.equal((await follow(context, third, 'large')).objects.size, 1004);
});

test('a long poll and a consumer on one node are woken by a press on another', async () => {
    const { cursor } = await create('polls');
    await insist(third, 'PUT polls/consumers/bank', {});
    const name = 'detent_operations_total{op="events",outcome="ok"}';
    const pollCount = await metric(owner, name);
    const grants = insist(second, 'GET polls/consumers/bank?waitMs=25000');
    const events = insist(second, `GET polls/events?after=${cursor}&waitMs=25000&types=committed`);
    await until('the poll to wait', async () => (await metric(owner, name)) > pollCount);
    const { run } = await press(third, 'polls', 'coin');
    assert.equal((await events).events[0].run, run.id);
    assert.deepEqual((await grants).events, (await events).events);
    await insist(third, 'PUT polls/consumers/bank', { cursor: (await grants).cursor });
    assert.deepEqual((await insist(second, 'GET polls/consumers/bank?waitMs=20')).events, []);
});

test('subscribers on every node see the same, in JSON and in binary', async (context) => {
    await create('sockets');
    await press(owner, 'sockets', 'valve', 'eve');
    const reference = await follow(context, owner, 'sockets');
    const json = await follow(context, second, 'sockets');
    const binary = await follow(context, third, 'sockets', { binary: true });
    assert.deepEqual(json.messages, reference.messages);
    // Enough for several checkpoints to pass through the copies.
    for (let i = 0; i < 100; i++) {
        const reply = await [json, binary][i % 2].call({ op: 'press', object: 'door', actor: 'ada' });
        assert.equal(reply.outcome, 'committed');
    }
    await insist(third, 'PUT sockets/objects/lamp', { preset: 'toggle' });
    await insist(third, 'DELETE sockets/objects/coin');
    await press(second, 'sockets', 'till');
    const { cursor } = await insist(third, 'POST sockets/clock', { advanceMs: 700 });
    for (const follower of [reference, json, binary]) {
        await follower.until(() => follower.cursor === cursor);
    }
    assert.ok((await metric(owner, 'detent_checkpoints_total')) > 0);
    assert.deepEqual(json.events, reference.events);
    assert.deepEqual(binary.view(), reference.view());
    await insist(third, 'POST sockets/clock', { advanceMs: 1 });
    const late = await Promise.all([owner, second].map((node) => follow(context, node, 'sockets')));
    assert.deepEqual(late[1].messages, late[0].messages);
});

test("a socket's replies keep their order through another node", async (context) => {
    await create('order');
    const follower = await follow(context, second, 'order');
    const replies = [];
    follower.socket.on('message', (data) => replies.push(...[JSON.parse(data)].filter((m) => m.requestId)));
    for (let i = 0; i < 300; i++) {
        follower.socket.send(JSON.stringify({ op: 'press', object: 'door', actor: 'ada', requestId: `r${i}` }));
    }
    await until('the replies', () => replies.length === 300);
    replies.forEach(({ requestId, object }, i) => assert.deepEqual([requestId, object.serial], [`r${i}`, i + 2]));
});

test('a subscriber resumes on another node', async (context) => {
    await create('resume');
    let { cursor } = await insist(third, 'GET resume');
    for (const node of [second, third, owner, second]) {
        const missed = await press(owner, 'resume', 'door');
        const follower = await follow(context, node, 'resume', { cursor, query: 'types=committed' });
        assert.equal(follower.hello.resumed, true);
        await follower.until(() => follower.events.length);
        assert.deepEqual(follower.events.map(({ run }) => run), [missed.run.id]);
        cursor = follower.cursor;
        follower.drop();
    }
});

test('a refusal reaches the subscribers of other nodes', async (context) => {
    await create('refusals');
    const socket = new WebSocket(`ws://127.0.0.1:${second.port}/v1/worlds/refusals/stream?token=${key}&types=refused`);
    context.after(() => socket.terminate());
    const events = [];
    socket.on('message', (data) => events.push(...(JSON.parse(data).events ?? [])));
    await once(socket, 'message');
    await press(third, 'refusals', 'coin');
    const { reason, text } = await press(third, 'refusals', 'coin', 'bob');
    await until('the refusal', () => events.length);
    assert.deepEqual(events, [{ at: 0, type: 'refused', actor: 'bob', object: 'coin', reason, text }]);
});

test('deleting a world closes its sockets everywhere, and another node may make it anew', async (context) => {
    const { cursor } = await create('doomed');
    const followers = await Promise.all([second, third].map((node) => follow(context, node, 'doomed')));
    const closings = followers.map(({ socket }) => once(socket, 'close'));
    await insist(third, 'DELETE doomed');
    assert.deepEqual((await Promise.all(closings)).map(([code]) => code), [4004, 4004]);
    await assert.rejects(follow(context, second, 'doomed'), /404/);
    const before = await loadedWorlds(second);
    assert.equal((await call(second, 'PUT doomed', DOCUMENT)).status, 201);
    assert.equal(await loadedWorlds(second), before + 1);
    assert.equal((await follow(context, owner, 'doomed', { cursor })).hello.resumed, false);
});

test('a caller has the same rights through another node', async (context) => {
    await create('roles');
    await create('other');
    const player = await mint(second, 'roles', { role: 'player', actor: 'ada' });
    const viewer = await mint(third, 'roles', { role: 'viewer' });
    const guest = (await insist(second, 'POST roles/tokens', {}, { token: null })).token;
    const cases = [
        [200, player, 'POST roles/objects/door/press', {}],
        [200, guest, 'POST roles/objects/door/press', {}],
        [403, player, 'POST roles/objects/door/press', { actor: 'bob' }],
        [403, player, 'POST roles/objects/door/state', { locked: true }],
        [403, player, 'GET other/objects'],
        [403, viewer, 'POST roles/objects/door/press', { actor: 'ada' }],
        [401, null, 'GET roles/objects'],
    ];
    for (const [status, token, line, body] of cases) {
        assert.equal((await call(third, line, body, { token })).status, status, line);
    }
    assert.ok((await insist(third, 'GET roles/objects/door')).object.custom);
    assert.ok(!(await insist(third, 'GET roles/objects/door', undefined, { token: viewer })).object.custom);
    const set = { op: 'set', object: 'door', locked: true };
    const { results } = await insist(third, 'POST roles/batch', { ops: [set] }, { token: player });
    assert.equal(results[0].error.status, 403);

    const follower = await follow(context, second, 'roles', { token: player });
    assert.ok(!JSON.stringify(follower.messages).includes('secret'));
    assert.equal((await follower.call(set)).error.status, 403);
    await press(third, 'roles', 'door', 'bob');
    assert.equal((await follower.call({ op: 'press', object: 'coin' })).run.actor, 'ada');
    await follower.until(() => follower.events.some(({ type }) => type === 'committed'));
    assert.deepEqual(follower.events.flatMap(({ actor }) => actor ?? []), ['ada']);

    const parent = await insist(second, 'POST roles/tokens', { role: 'server', ttlMs: 100000 });
    const child = await insist(third, 'POST roles/tokens', { role: 'viewer', ttlMs: 900000 }, parent);
    assert.equal(child.expiresAt, parent.expiresAt);
});

test("a token ends with its world, and a guest's is renewed, through any node", async (context) => {
    await create('lives');
    const guest = await insist(second, 'POST lives/tokens', {}, { token: null });
    const renewed = await insist(third, 'POST lives/tokens', {}, guest);
    assert.equal(renewed.actor, guest.actor);
    const tokens = [renewed.token, await mint(second, 'lives', { role: 'viewer' })];
    await insist(third, 'GET lives', undefined, renewed);
    await insist(third, 'DELETE lives');
    await create('lives');
    for (const node of [owner, second, third]) {
        for (const token of tokens) {
            assert.equal((await call(node, 'GET lives/objects', undefined, { token })).status, 401);
            await assert.rejects(follow(context, node, 'lives', { token }), /401/);
        }
    }
});

test("a viewer's allowance and the advice to wait come through another node", async () => {
    await create('waiting');
    const [token, other] = await Promise.all([1, 2].map(() => mint(second, 'waiting', { role: 'viewer' })));
    const get = (token) => call(second, 'GET waiting', undefined, { token });
    const limited = await until('the rate to be spent', async () => {
        const answers = await Promise.all(Array.from({ length: 30 }, () => get(token)));
        return answers.find(({ status }) => status === 429);
    });
    assert.equal(limited.headers.get('retry-after'), '1');
    const others = await Promise.all(Array.from({ length: 30 }, () => get(other)));
    assert.ok(others.every(({ status }) => status === 200));

    for (let i = 0; i < 16; i++) {
        await insist(second, `PUT waiting/consumers/c${i}`, {});
    }
    const full = await call(second, 'PUT waiting/consumers/more', {});
    assert.deepEqual([full.status, full.headers.get('retry-after')], [429, null]);
});

test('a node follows a world once, however many subscribe there', async (context) => {
    await create('crowd');
    const crowd = await Promise.all(Array.from({ length: 20 }, () => follow(context, second, 'crowd')));
    const before = link.bytesBack;
    const note = 'x'.repeat(3000);
    const { cursor } = await insist(owner, 'PUT crowd/objects/sign', { preset: 'toggle', public: { note } });
    await Promise.all(crowd.map((follower) => follower.until(() => follower.cursor === cursor)));
    // The definition and the event each hold the note, and a checkpoint may add it once more.
    const copies = (link.bytesBack - before) / note.length;
    assert.ok(copies >= 1 && copies < 5, `the note crossed the link ${copies} times`);
    assert.equal((await insist(owner, 'GET crowd/stats')).subscribers, 0);
});

test('a broken link closes sockets with 1012, and the next call makes a new one', async (context) => {
    await create('broken');
    const follower = await follow(context, second, 'broken');
    const closing = once(follower.socket, 'close');
    link.reset();
    assert.equal((await closing)[0], 1012);
    assert.equal((await call(second, 'POST broken/objects/door/press', { actor: 'ada' })).status, 200);
});

test('the link takes neither a wrong pass nor an API key', async () => {
    for (const pass of [undefined, '', '0'.repeat(64), key]) {
        const headers = pass === undefined ? {} : { authorization: `Bearer ${pass}` };
        const socket = new WebSocket(`ws://127.0.0.1:${owner.port}/v1/cluster`, 'detent.cluster.v1', { headers });
        await assert.rejects(once(socket, 'open'), /401/);
    }
});

test('the link refuses a request that came through a proxy', async () => {
    for (const name of ['forwarded', 'x-forwarded-for', 'x-real-ip', 'via']) {
        const { status, body } = await owner.call('GET', '/v1/cluster', undefined, { headers: { [name]: '192.0.2.1' } });
        assert.deepEqual([status, /proxy/.test(body.detail)], [403, true]);
    }
});

test('a follower joins a world that has a mesh, and hears of its walls', async (context) => {
    await insist(owner, 'PUT walled', { ...DOCUMENT, meshes: [RAMP] });
    const url = `${second.url.replace('http', 'ws')}/v1/worlds/walled/stream?token=${key}`;
    const socket = new WebSocket(url);
    context.after(() => socket.terminate());
    const heard = [];
    socket.on('message', (data) => heard.push(...(JSON.parse(data).events ?? [])));
    await once(socket, 'message');
    await insist(third, 'PUT walled/blockers/slope', { mesh: 'ramp' });
    await insist(third, 'PUT walled', { meshes: [{ ...RAMP, triangles: [] }] });
    await until('both events', () => heard.length === 2);
    assert.deepEqual([heard[0].blocker, heard[1].type], [{ id: 'slope', mesh: 'ramp' }, 'world']);
});

test('a follower that joins finds the lift halfway and the flag in hand, and follows both', async (context) => {
    const piece = (id, parent) => ({ id, preset: 'instant', position: [1, 0, 0], parent });
    const objects = [piece('button', 'lift'), piece('lift'), piece('flag')];
    const shift = (id, body) => insist(third, `POST lifts/objects/${id}/move`, body);
    await insist(owner, 'PUT lifts', { settings: { clock: 'manual' }, objects });
    await shift('lift', { position: [0, 0, 400], rotation: [0, 0, 1, 0], durationMs: 4000 });
    await shift('flag', { carrier: 'ada' });
    await insist(owner, 'POST lifts/clock', { advanceMs: 2000 });
    const snapshotAt = async (node, query) => {
        const { messages } = await follow(context, node, 'lifts', { query });
        return messages.map(({ text }) => JSON.parse(text)).find(({ type }) => type === 'snapshot').objects;
    };
    const [lift, button] = await snapshotAt(second, 'objects=button');
    assert.deepEqual([lift.from.position.z, lift.moveEnd, button.position], [0, 4000, { x: -1, y: 0, z: 400 }]);
    const both = await Promise.all([owner, second].map((node) => follow(context, node, 'lifts', { binary: true })));
    await insist(third, 'PUT lifts/actors/ada', { pose: { parent: 'lift', position: [0, 0, 0] } });
    await insist(third, 'POST lifts/actors/ada/disconnect', {});
    await shift('button', { detach: true });
    await until('both events', () => both.every(({ events }) => events.length === 2));
    assert.deepEqual(both[1].events, both[0].events);
    assert.deepEqual([both[1].events[0].position.z, both[1].events[0].carrier], [200, undefined]);
    assert.deepEqual(await snapshotAt(second), await snapshotAt(owner));
});

test('a view through another node follows poses, loads and mounts', async (context) => {
    const objects = [thing('a', 0), thing('b', 5000), thing('flag', -5000), thing('lift', 20000), thing('roof', 30000)];
    const stage = await Stage.create(context, owner, { viewDistance: 1000 }, objects);
    await stage.run(stand('ada', 0));
    const token = await stage.token('ada');
    const ada = await stage.follow(token, { server: second, binary: true });
    assert.deepEqual(idsOf(ada), ['a']);
    const { cursor } = (await stage.call('GET', '/objects', undefined, token, third)).body;
    const poll = stage.call('GET', `/events?after=${cursor}&waitMs=20000`, undefined, token, third);
    await stage.run(stand('ada', 5000));
    await holds(ada, 'b');
    assert.equal((await poll).body.reset, true);
    assert.equal((await ada.call({ op: 'get', object: 'a' })).error.code, 'unknown_object');

    await stage.run({ op: 'move', object: 'flag', carrier: 'bo' }, stand('bo', 5000));
    await holds(ada, 'b', 'flag');
    await ada.call({ op: 'filter', objects: ['flag', 'lift', 'roof'] });
    assert.deepEqual(idsOf(ada), ['flag']);
    await stage.run(stand('bo', 0));
    await holds(ada);

    await stage.run({ op: 'actor', actor: 'ada', pose: { position: [0, 0, 0], parent: 'lift' } });
    await holds(ada, 'lift');
    await stage.run(move('lift', 30000, { durationMs: 1000 }), { op: 'advance', advanceMs: 950 });
    await holds(ada, 'lift', 'roof');
});
