// What nodes do when the database is away, unsafe, newer or damaged.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { SHORT_LEASE, call, insist, isReady, runDetent, startNodes, until } from './nodes.mjs';
import { PASSWORD, UNSYNCED, startPostgres } from './postgres.mjs';
import { startProxy } from './proxy.mjs';

const objects = [{ id: 'coin', preset: 'pickup', item: 'coin', mode: 'disable', graceMs: 1 }];
const TAKE = ['POST w/objects/coin/press', { actor: 'ada', requestId: 'take' }];
const WAITING = "FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
let postgres, replication;

before(async () => {
    postgres = await startPostgres(UNSYNCED);
    replication = await startProxy(postgres.port);
});
after(() => postgres.stop().then(() => replication.close()));

async function startWithWorld(context, count, flags) {
    const database = await postgres.createDatabase();
    const nodes = await startNodes(context, Array(count).fill(postgres.url(database)), { flags });
    await insist(nodes[0], 'PUT w', { objects });
    return { database, nodes };
}

const serve = (store, ...flags) => runDetent('serve', '--listen', '127.0.0.1:0', '--store', store, ...flags);

test('while the database is away calls get 503, and then the nodes recover', async (context) => {
    const { nodes } = await startWithWorld(context, 3, SHORT_LEASE);
    await postgres.crash();
    for (const node of nodes) {
        const { status, headers } = await call(node, ...TAKE);
        assert.deepEqual([status, headers.has('retry-after')], [503, true]);
        await until('it to be unready', async () => !(await isReady(node)));
        assert.equal((await node.call('GET', '/v1/worlds')).status, 503);
        assert.equal((await call(node, 'GET absent')).status, 503);
        assert.equal((await node.call('GET', '/healthz')).status, 200);
    }
    await nodes.pop().stop();
    const refusal = serve(postgres.url());
    assert.equal(refusal.status, 1);
    assert.match(refusal.stderr, /^detent: PostgreSQL: .*refused\n$/);

    await postgres.start();
    await until('them to be ready', async () => (await Promise.all(nodes.map(isReady))).every(Boolean));
    const taken = await insist(nodes[1], ...TAKE);
    assert.equal(taken.outcome, 'committed');
    assert.equal((await insist(nodes[0], ...TAKE)).run.id, taken.run.id);
});

test('a dump taken while nodes serve restores every world as of that moment', async (context) => {
    const { database, nodes: [node] } = await startWithWorld(context, 1, SHORT_LEASE);
    const taken = await insist(node, ...TAKE);
    const restored = postgres.url(await postgres.restoreDumpOf(database));
    await insist(node, 'DELETE w');
    await node.stop();
    const [successor] = await startNodes(context, [restored]);
    assert.equal((await insist(successor, ...TAKE)).run.id, taken.run.id);
    assert.equal((await call(successor, 'PUT next', { objects })).status, 201);
});

test('a newer or damaged format is refused and left as it is', async (context) => {
    const { database, nodes } = await startWithWorld(context, 1);
    await nodes[0].stop();
    const tables = ['format', 'nodes', 'worlds', 'log'].map((name) => `TABLE detent_${name}`).join(';');
    for (const [change, complaint] of [
        ['UPDATE detent_format SET version = 3', /format 3, which is newer/],
        ["UPDATE detent_format SET version = 1, secret = 'short'", /detent_format is damaged/],
        ['DELETE FROM detent_format', /already exists/],
    ]) {
        const before = await postgres.sql(`${change};${tables}`, database);
        const { status, stderr } = serve(postgres.url(database));
        assert.equal(status, 1);
        assert.match(stderr, complaint);
        assert.equal(await postgres.sql(tables, database), before);
    }
});

test('a damaged world is not served, and the others are', async (context) => {
    const { database, nodes: [node] } = await startWithWorld(context, 1);
    for (const world of ['altered', 'holed']) {
        await insist(node, `PUT ${world}`, { objects });
        await insist(node, `POST ${world}/objects/coin/press`, { actor: 'ada' });
    }
    await node.stop();
    const row = (id) => `WHERE number = 2 AND world = (SELECT key FROM detent_worlds WHERE id = '${id}')`;
    await postgres.sql(`UPDATE detent_log SET clock_ms = clock_ms + 1 ${row('altered')};
        DELETE FROM detent_log ${row('holed')}`, database);
    await node.restart();
    for (const [world, cause] of [['altered', 'does not match its checksum'], ['holed', 'is missing']]) {
        assert.equal((await call(node, `GET ${world}`)).status, 503);
        assert.equal((await call(node, `PUT ${world}`, { objects })).status, 503);
        await until('the cause to be logged', () => node.log.includes(cause));
    }
    assert.equal((await insist(node, ...TAKE)).outcome, 'committed');
    assert.equal(await isReady(node), true);
    await postgres.sql(`UPDATE detent_log SET clock_ms = clock_ms - 1 ${row('altered')}`, database);
    assert.equal((await insist(node, 'GET altered/objects/coin')).object.value >> 1, 1);
});

test('a node is not ready while the database takes its lease but not its rows', async (context) => {
    const { database, nodes: [node] } = await startWithWorld(context, 1);
    const epoch = async () => Number(await postgres.sql('SELECT epoch FROM detent_worlds', database));
    await postgres.sql('ALTER TABLE detent_log ADD CONSTRAINT no_room CHECK (false) NOT VALID', database);
    assert.equal((await call(node, ...TAKE)).status, 503);
    await until('several loads', async () => (await epoch()) > 4);
    assert.equal(await isReady(node), false);
    assert.ok(!node.log.includes('loaded again"'), 'a load that cannot write is no recovery');
    await postgres.sql('ALTER TABLE detent_log DROP CONSTRAINT no_room', database);
    assert.equal((await insist(node, ...TAKE)).outcome, 'committed');
    assert.equal(await isReady(node), true);
});

// runDetent looks for the password in all that is printed.
test('no message has the password in it', () => {
    const place = `127.0.0.1:${postgres.port}`;
    for (const [url, complaint] of [
        [`postgres://detent:${PASSWORD}x@${place}/postgres`, /authentication failed/],
        [`postgres://detent@${place}/absent?password=${PASSWORD}`, /does not exist/],
        [`postgres://detent:${PASSWORD}%@${place}/postgres`, /malformed/],
        [`postgres://detent:x@${PASSWORD}@${place}/postgres`, /malformed/],
        [`postgres://127.0.0.1:${PASSWORD}/x@${place}/postgres`, /malformed/],
        [`postgres://detent:x/y?${PASSWORD}=z@${place}/postgres`, /malformed/],
        [`postgres://detent:${PASSWORD}@${place}/postgres?sslmod=require`, /no connection parameter 'sslmod'/],
        [`host=127.0.0.1 port=${postgres.port} user=detent password=${PASSWORD}x`, /authentication failed/],
        [`hots=127.0.0.1 password = ${PASSWORD}`, /no connection parameter 'hots'/],
        [`Host=127.0.0.1;Password=${PASSWORD}`, /no connection parameter 'Host'/],
        [`host=127.0.0.1 password=x ${PASSWORD}`, /malformed/],
        [`postgres:/detent:${PASSWORD}@${place}/postgres`, /must be/],
        [`postgre://detent:${PASSWORD}@${place}/postgres`, /must be/],
    ]) {
        const { status, stderr } = serve(url);
        assert.equal(status, 1);
        assert.match(stderr, complaint);
    }
    const url = postgres.url();
    for (const mistake of [
        [url],
        ['serve', url],
        ['serve', `--stor=${url}`],
        ['serve', '--listen', url],
        ['backup', '--store', url, 'copy.db'],
        ['copy', '--from', url, '--to', 'copy.db'],
        ['copy', 'copy.db', url],
        ['serve', '--store', 'host=127.0.0.1', `password=${PASSWORD}`],
        ['backup', '--store', `password=${PASSWORD}`, 'copy.db'],
        ['accept-loss', '--store', `password=${PASSWORD}`],
        ['copy', '--from', `password=${PASSWORD}`, '--to', url],
    ]) {
        assert.notEqual(runDetent(...mistake).status, 0);
    }
});

test('it warns of a database that can lose writes, and only of that', async (context) => {
    const { nodes: [node] } = await startWithWorld(context, 1);
    const warningsAtStart = async () => {
        await node.stop();
        node.log = '';
        await node.restart();
        await until('its log', () => node.log.includes('serves PostgreSQL'));
        return node.log.split('\n').filter((line) => /"warn".*PostgreSQL/.test(line)).join();
    };
    assert.match(await warningsAtStart(), /fsync off/);
    await postgres.addStandby(replication.port);
    await postgres.set('fsync', 'on');
    assert.equal(await warningsAtStart(), '');
    await postgres.set('synchronous_standby_names', '');
    assert.match(await warningsAtStart(), /no synchronous standby/);
    await postgres.set('synchronous_standby_names', '*');
    await postgres.set('fsync', 'off');
});

// The node renews too seldom here for any commit but the press to be waiting.
test('a commit whose wait for the standby is cancelled is not acknowledged', async (context) => {
    const { nodes: [node] } = await startWithWorld(context, 1, ['--lease-ms', '600000']);
    replication.cut();
    const answer = call(node, ...TAKE);
    await postgres.until(`SELECT bool_or(pg_cancel_backend(pid)) ${WAITING}`);
    const { status } = await answer;
    replication.mend();
    assert.equal(status, 503);
    const again = await insist(node, ...TAKE);
    assert.deepEqual([again.outcome, again.repeat], ['committed', true]);
});

test('a world is not called absent until its deletion has reached the standby', async (context) => {
    const { nodes: [node] } = await startWithWorld(context, 1, ['--lease-ms', '600000']);
    replication.cut();
    const statuses = [];
    for (const line of ['DELETE w', 'GET w']) {
        let status;
        call(node, line).then((answer) => (status = answer.status));
        await until('an answer', async () => {
            await postgres.sql(`SELECT pg_cancel_backend(pid) ${WAITING}`);
            return status;
        });
        statuses.push(status);
    }
    replication.mend();
    assert.deepEqual(statuses, [503, 503]);
    await until('it to be absent', async () => (await call(node, 'GET w')).status === 404);
});

test('a node does not use up connections while commits wait for the standby', async (context) => {
    const { database, nodes: [node] } = await startWithWorld(context, 1, ['--lease-ms', '900']);
    replication.cut();
    const failures = () => node.log.split('cannot renew').length;
    const before = failures();
    await until('several renewals to fail', () => failures() > before + 6);
    const count = await postgres.sql(`SELECT count(*) FROM pg_stat_activity WHERE datname = '${database}'`);
    replication.mend();
    assert.ok(Number(count) <= 4, `it has ${count} connections`);
    await until('it to be ready', () => isReady(node));
});
