// What changes under running nodes: the database's format, and the secret of their links.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import WebSocket from 'ws';
import { Follower } from '../stream/follower.mjs';
import { sourcePath, startServer } from '../support/server.mjs';
import { call, insist, isReady, runDetent, startNodes, until } from './nodes.mjs';
import { UNSYNCED, startPostgres } from './postgres.mjs';

const objects = [{ id: 'lamp', preset: 'toggle' }];
const flags = ['--lease-ms', '3000'];
let postgres;

before(async () => (postgres = await startPostgres(UNSYNCED)));
after(() => postgres.stop());

// The statement with which a node of format 1 takes out its lease and renews it.
const oldRenewal = (leaseMs) => `INSERT INTO detent_nodes
    VALUES (7, '127.0.0.1:1', (extract(epoch FROM clock_timestamp()) * 1000)::bigint + ${leaseMs})
    ON CONFLICT (id) DO UPDATE SET expires_ms = excluded.expires_ms`;

// Each of these would store something that a node of format 1 cannot load.
const coin = [{ tag: 'coin', count: 2 }];
const spawnOf = (fields) => ['PUT w/objects/new', { preset: 'door', ...fields }];
const ECONOMY = [
    ['PUT w/actors/ada', { counts: coin }],
    ['PUT w/actors/ada', { addCounts: coin }],
    ['POST w/objects/lamp/fire', {}],
    ['POST w/objects/lamp/press', { actor: 'ada', override: { cost: coin } }],
    ['POST w/objects/lamp/press', { actor: 'ada', override: { loot: [{ item: 'gem' }] } }],
    ['PUT w', { settings: { seed: 1 } }],
    ['PUT w', { presets: [{ id: 'stock', extends: 'counter' }] }],
    ['PUT w2', { actors: [{ id: 'ada', counts: coin }] }],
    ['PUT w3', { consumers: ['bank'] }],
    ['PUT w4', { rolls: 3 }],
    ...[
        { preset: 'counter' },
        { preset: 'detent:counter' },
        { cost: coin },
        { commands: [{ id: 'use', variants: [{ when: {}, loot: [{ item: 'gem' }] }] }] },
        { autoCloseMs: 1, autoCloseWhen: { equals: 1 } },
        { once: true },
        { paidBy: { actor: 'ada', cost: coin } },
        ...[{ input: '1' }, { actor: 'ada' }, { not: { atLeast: 1 } }, { count: { tag: 'coin', atMost: 1 } }]
            .map((requires) => ({ requires })),
        ...[
            { on: 'fired', do: 'open' },
            { on: 'spawned', do: 'open' },
            { do: 'toggle' },
            { do: 'fire' },
            { do: 'remove' },
            { do: 'add_tag', tag: 'coin', amount: 2 },
            { do: 'open', where: { equals: 0 } },
            { do: 'open', pick: 1 },
        ].map((effect) => ({ effects: [effect] })),
    ].map(spawnOf),
];

const renewals = (node) => node.log.split("renewed this node's lease").length;

async function awaitRenewals(node) {
    const count = renewals(node);
    await until('two renewals', () => renewals(node) >= count + 2);
}

test('the format is upgraded once no old node holds a lease, and then refuses one', async (context) => {
    const database = await postgres.createDatabase();
    const url = postgres.url(database);
    const sql = (statement) => postgres.sql(statement, database);
    const format = () => sql('SELECT version FROM detent_format');
    await (await startNodes(context, [url]))[0].stop();
    assert.equal(await format(), '2');
    await sql(`ALTER TABLE detent_nodes DROP CONSTRAINT upgrade_this_node_to_format_2;
        UPDATE detent_format SET version = 1; ${oldRenewal(600000)}`);

    const nodes = await startNodes(context, [url, url], { flags });
    await insist(nodes[0], 'PUT w', { objects });
    await awaitRenewals(nodes[0]);
    await sql(oldRenewal(600000));
    assert.equal(await format(), '1');
    const disconnect = (node) => call(node, 'POST w/actors/ada/disconnect', {});
    for (const node of nodes) {
        const { status, body } = await disconnect(node);
        assert.deepEqual([status, body.code], [409, 'upgrade_pending']);
    }

    // An old owner would tell no poses, and an old follower would keep no secret.
    for (const document of [{ settings: { viewDistance: 9 } }, { objects: [{ id: 's', preset: 'door', secret: true }] }]) {
        assert.equal((await call(nodes[0], 'PUT w', document)).body.code, 'upgrade_pending');
    }
    for (const route of ['objects', 'events']) {
        assert.equal((await call(nodes[1], `GET w/${route}?within=9&actor=ada`)).body.code, 'upgrade_pending');
    }
    await assert.rejects(new Follower(nodes[1], 'w', { query: 'within=9&actor=ada' }).connect(), /409/);
    const follower = await new Follower(nodes[1], 'w').connect();
    assert.equal((await follower.call({ op: 'filter' })).error.code, 'upgrade_pending');
    follower.drop();

    // An old node could load neither a mesh nor the event `world`.
    const meshes = [{ id: 'm', vertices: [], triangles: [] }];
    assert.equal((await call(nodes[0], 'PUT w', { meshes })).body.code, 'upgrade_pending');
    assert.equal((await call(nodes[0], 'DELETE w/blockers/b')).body.code, 'upgrade_pending');
    const placed = { id: 'placed', preset: 'instant', position: [0, 0] };
    for (const [route, body] of [
        [`POST w/objects/${objects[0].id}/move`, {}],
        ['PUT w/actors/ada', { pose: { position: [0, 0], parent: objects[0].id } }],
        ['PUT w', { objects: [{ ...placed, rotation: [0, 0, 1, 0] }] }],
        ['PUT w', { objects: [placed, { ...placed, id: 'child', parent: 'placed' }] }],
        ['PUT w', { objects: [{ ...placed, state: { position: [1, 1] } }] }],
        ['PUT w', { objects: [{ ...placed, effects: [{ do: 'carry' }] }] }],
        ['PUT w?dryRun=true', {}],
        ['DELETE w?ifMatch=*'],
        ['PUT w?level=arena'],
        ['PUT ../levels/arena', {}],
        ['POST ../levels/arena/rollout'],
        ...ECONOMY,
    ]) {
        assert.equal((await call(nodes[0], route, body)).body.code, 'upgrade_pending', JSON.stringify(body));
    }
    const { cursor } = await insist(nodes[0], 'GET w');
    const blockers = [{ id: 'b', center: [0, 0, 0], size: [1, 1, 1] }];
    assert.equal((await insist(nodes[0], 'PUT w', { blockers, public: 1 })).cursor, cursor);

    const source = await startServer();
    await source.stop();
    const copy = (file) => runDetent('copy', '--from', file, '--to', url);
    assert.match(copy(join(source.directory, 'detent.db')).stderr, /nodes that are too old/);
    assert.equal(copy(sourcePath('tests/fixtures/store-v1.db')).status, 0);

    // A dump holds such a lock. The upgrade waits for it, and the nodes do not.
    const dump = sql('BEGIN; LOCK detent_nodes IN ACCESS SHARE MODE; SELECT pg_sleep(60)').catch(() => {});
    const SLEEPER = "FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
    await postgres.until(`SELECT count(*) = 1 ${SLEEPER}`);
    await sql(oldRenewal(-1));
    await awaitRenewals(nodes[0]);
    assert.deepEqual([await format(), await isReady(nodes[0])], ['1', true]);
    await sql(`SELECT pg_cancel_backend(pid) ${SLEEPER}`);
    await dump;

    await until('both to know', () => nodes.every(({ log }) => log.includes('upgraded to format 2')));
    assert.equal(await format(), '2');
    await assert.rejects(sql(oldRenewal(600000)), /upgrade_this_node_to_format_2/);
    assert.equal((await disconnect(nodes[1])).status, 200);
    for (const [line, body] of ECONOMY) {
        await insist(nodes[1], line, body);
    }
});

// As another node would, with what a dump holds.
async function dial(node, sql) {
    const [id, secret] = (await sql(`SELECT id, encode(secret, 'hex') FROM detent_nodes, detent_format
        WHERE address = '127.0.0.1:${node.port}'`)).split('|');
    const digits = `-${id.slice(1).padStart(19, '0')}`;
    const pass = createHash('sha256').update(digits).update(Buffer.from(secret, 'hex')).digest('hex');
    const headers = { authorization: `Bearer ${pass}` };
    return () => new WebSocket(`ws://127.0.0.1:${node.port}/v1/cluster`, 'detent.cluster.v1', { headers });
}

test('the secret is changed with no failed call, and the old one is then useless', async (context) => {
    const database = await postgres.createDatabase();
    const url = postgres.url(database);
    const sql = (statement) => postgres.sql(statement, database);
    const [owner, other] = await startNodes(context, [url, url], { flags });
    await insist(owner, 'PUT w', { objects });
    const follower = await new Follower(other, 'w').connect();
    const connect = await dial(owner, sql);
    const stale = connect();
    await once(stale, 'open');
    // Each beat is sent back, so that the link does not die of silence.
    let beats = 0;
    stale.on('message', (data) => data.length <= 2 && ++beats && stale.send(data));
    await until('it to outlast a silence', () => beats > 10);

    // The statement of docs/scaling.md.
    await sql('UPDATE detent_format SET secret = uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())');
    const [late] = await startNodes(context, [url], { flags });
    await until('the link with the old secret to end', async () => {
        for (const node of [late, other]) {
            assert.equal((await call(node, 'POST w/objects/lamp/press', { actor: 'ada' })).status, 200);
        }
        return stale.readyState === WebSocket.CLOSED;
    });
    assert.match(owner.log, /secret has changed/);
    await assert.rejects(once(connect(), 'open'), /401/);
    await awaitRenewals(owner);
    assert.equal(follower.socket.readyState, WebSocket.OPEN);
    follower.socket.close();
});
