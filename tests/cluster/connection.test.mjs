// How a node finds its database and its tables.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { call, createNode, insist, runDetent, startNodes } from './nodes.mjs';
import { PASSWORD, UNSYNCED, runProgram, startPooler, startPostgres, urlOf } from './postgres.mjs';
import { startProxy } from './proxy.mjs';

const objects = [{ id: 'lamp', preset: 'toggle' }];
let postgres;

before(async () => (postgres = await startPostgres(UNSYNCED)));
after(() => postgres.stop());

const serve = (store) => runDetent('serve', '--listen', '127.0.0.1:0', '--store', store);

test('a keyword string is a PostgreSQL store, and ps does not show its password', async (context) => {
    const database = await postgres.createDatabase();
    const store = `host=127.0.0.1 port=${postgres.port} dbname=${database} user=detent password=${PASSWORD}`;
    const nodes = await startNodes(context, [store, postgres.url(database)]);
    await insist(nodes[0], 'PUT w', { objects });
    assert.equal((await insist(nodes[1], 'GET w')).objectCount, 1);
    nodes.forEach(({ pid }) => assert.ok(!readFileSync(`/proc/${pid}/cmdline`).includes(PASSWORD)));
});

test("libpq's variables count", async (context) => {
    const start = (url, environment) => createNode(url, { environment }).restart();
    await assert.rejects(start(postgres.url(), { PGTARGETSESSIONATTRS: 'standby' }), /not in hot standby/);
    await assert.rejects(start(postgres.url(), { PGCONNECT_TIMEOUT: 'soon' }), /"soon".*connect_timeout/);

    const silent = await startProxy(postgres.port);
    context.after(() => silent.close());
    silent.cut();
    await assert.rejects(start(urlOf('postgres', silent.port), { PGCONNECT_TIMEOUT: '' }), /timeout expired/);
});

test('the tables are found where they were made', async (context) => {
    const database = await postgres.createDatabase();
    const url = postgres.url(database);
    const [node] = await startNodes(context, [url]);
    await insist(node, 'PUT w', { objects });
    for (const change of [
        'CREATE SCHEMA detent',
        `CREATE SCHEMA "Other one"; ALTER DATABASE ${database} SET search_path = detent`,
    ]) {
        await node.stop();
        await postgres.sql(change, database);
        await node.restart();
        assert.equal((await call(node, 'GET w')).status, 200, change);
    }

    const [apart] = await startNodes(context, [url], { environment: { PGOPTIONS: '-csearch_path="Other\\ one"' } });
    assert.equal((await call(apart, 'GET w')).status, 404);
    assert.match(serve(url).stderr, /the schemas .*Other one.*public.* each have a store/);
});

for (const settings of [['pool_mode = transaction'], ['pool_mode = transaction', 'server_round_robin = 1'], ['pool_mode = statement']]) {
    test(`PgBouncer with ${settings.join(' and ')} is refused, and its sessions are untouched`, async (context) => {
        const database = await postgres.createDatabase();
        const url = urlOf(database, await startPooler(context, postgres, settings));
        const ask = (query) => runProgram('psql', '-XAtq', '-c', query, url);
        await Promise.all([1, 2].map(() => ask('SELECT pg_sleep(0.2)')));
        const { status, stderr } = serve(url);
        assert.equal(status, 1);
        assert.match(stderr, /transaction mode.*PgBouncer/);
        for (let i = 0; i < 2; i++) {
            assert.equal(await ask("SELECT current_setting('enable_seqscan'), to_regclass('detent_format')"), 'on|');
        }
    });
}

test('PgBouncer in session mode serves, even with no connection to spare', async (context) => {
    for (const size of [1, 2]) {
        const port = await startPooler(context, postgres, ['pool_mode = session', `default_pool_size = ${size}`]);
        const [node] = await startNodes(context, [urlOf(await postgres.createDatabase(), port)]);
        assert.equal((await call(node, 'PUT w', { objects })).status, 201);
        await node.stop();
    }
});
