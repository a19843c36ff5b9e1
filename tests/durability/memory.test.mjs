// Fails each allocation in turn that a request causes in the real service: in HTTP, WebSocket, the
// host, the links and the stores. The caller tries again, and nothing may be lost, doubled or leaked.
import assert from 'node:assert/strict';
import { mkdtempSync, openSync, readSync, rmSync, writeSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import process from 'node:process';
import { after, test } from 'node:test';
import { until } from '../cluster/nodes.mjs';
import { UNSYNCED, startPostgres } from '../cluster/postgres.mjs';
import { Follower } from '../stream/follower.mjs';
import { startServer } from '../support/server.mjs';

process.env.DETENT_BINARY = join(process.env.DETENT_BUILD_DIR, 'detent_starved');
const key = 'k'.repeat(40);
const folder = mkdtempSync(join(tmpdir(), 'detent-heap-'));
after(() => rmSync(folder, { recursive: true }));

async function startStarved(context, store) {
    const path = join(mkdtempSync(join(folder, 'node-')), 'plan');
    const file = openSync(path, 'w+');
    const plan = new Int32Array(1);
    const failAt = (count) => writeSync(file, Int32Array.of(count), 0, 4, 0);
    failAt(0);
    const flags = ['--player-burst', '100000', '--rebalance-after-ms', '0'];
    const server = await startServer({ key, store, flags, environment: { TEST_HEAP_PLAN: path } });
    context.after(() => server.stop());
    return Object.assign(server, { failAt, hasFailed: () => readSync(file, plan, 0, 4, 0) && plan[0] <= 0 });
}

class Unavailable extends Error {}

// On a connection of its own, since that has allocations too.
function call(server, line, body) {
    const [method, path] = line.split(' ');
    const options = { method, agent: false, headers: { authorization: `Bearer ${key}` } };
    return new Promise((resolve, reject) => {
        const sending = request(`${server.url}/v1/${path}`, options, async (response) => {
            const text = (await response.toArray()).join('');
            if (response.statusCode < 300 || (response.statusCode === 404 && method === 'DELETE')) {
                resolve(JSON.parse(text));
            } else {
                reject(new (response.statusCode === 503 ? Unavailable : Error)(`${line}: ${text}`));
            }
        });
        sending.on('error', (error) => reject(new Unavailable(error.message))).end(JSON.stringify(body));
    });
}

async function onSocket(server, requestId) {
    const follower = new Follower(server, 'w', { query: `token=${key}` });
    try {
        await follower.connect();
        const { error, object } = await follower.call({ op: 'press', object: 'till', actor: 'ada', requestId });
        assert.equal(error?.status ?? 0, 0, `unavailable ${error?.status}`);
        await follower.until(() => follower.objects.get('till').value === object.value);
    } catch (error) {
        const isPassing = /unavailable 503|response: 503|closed with 10(06|12)|hang up|ECONNRESET/.test(error.message);
        throw isPassing ? new Unavailable(error.message) : error;
    } finally {
        follower.drop();
    }
}

const insist = (attempt) =>
    until('an answer', () => attempt().then((answer) => answer ?? true, (error) => assert.ok(error instanceof Unavailable, error)));
const DOCUMENT = { settings: { auditMs: 60000 }, objects: [{ id: 'till', preset: 'counter', item: 'coin' }] };
const press = (requestId) => ({ actor: 'ada', requestId });

// Each takes a name that its retries keep, and has the number of presses that it makes.
const STEPS = {
    press: [1, (server, id) => call(server, 'POST worlds/w/objects/till/press', press(id))],
    batch: [1, (server, id) => call(server, 'POST worlds/w/batch', { ops: [{ op: 'press', object: 'till', ...press(id) }] })],
    socket: [1, onSocket],
    poll: [0, (server) => call(server, 'GET worlds/w/events?waitMs=1')],
    search: [0, (server) => call(server, 'GET commits?actor=ada&limit=2')],
    match: [0, async (server, id) => {
        await call(server, `PUT worlds/${id}?level=shop`);
        await call(server, `DELETE worlds/${id}`);
    }],
};

async function starve(context, starved, server, steps) {
    const value = async () => (await insist(() => call(server, 'GET worlds/w/objects/till'))).object.value;
    for (const name of steps) {
        const [presses, step] = STEPS[name];
        let count = 0;
        for (let hasFailed = true; hasFailed; ) {
            const [before, id] = [await value(), `${name}-${starved.port}-${++count}`];
            starved.failAt(count);
            await insist(() => step(server, id));
            hasFailed = starved.hasFailed();
            starved.failAt(0);
            assert.equal(await value(), before + presses, `${id}\n${starved.log.slice(-1000)}`);
        }
        assert.ok(count > 3, name);
        context.diagnostic(`${name}: ${count - 1} allocations`);
    }
    const { commits } = await insist(() => call(server, 'GET worlds/w/commits?limit=1000'));
    assert.equal(new Set(commits.map(({ run }) => run)).size, await value());
}

async function open(server) {
    await call(server, 'PUT levels/shop', DOCUMENT);
    await call(server, 'PUT worlds/w?level=shop');
}

test('on SQLite', async (context) => {
    const server = await startStarved(context);
    await open(server);
    await starve(context, server, server, Object.keys(STEPS));
});

test('on PostgreSQL, at the owner and at a node that relays', async (context) => {
    const postgres = await startPostgres(UNSYNCED);
    const [owner, relay] = [await startStarved(context, postgres.url()), await startStarved(context, postgres.url())];
    context.after(() => postgres.stop());
    await open(owner);
    await starve(context, owner, owner, ['press', 'search', 'match']);
    await starve(context, relay, relay, ['press', 'socket']);
});
