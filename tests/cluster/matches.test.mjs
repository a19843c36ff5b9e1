// The end of a match and the audit trail, on PostgreSQL and through any node.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import WebSocket from 'ws';
import { FLAGS, checkLives, checkSearches, checkTimes, checkView, letExpire, playMatches } from '../durability/audit_story.mjs';
import { startServer } from '../support/server.mjs';
import { call, insist, loadedWorlds, metric, runDetent, startNodes, until } from './nodes.mjs';
import { UNSYNCED, startPostgres } from './postgres.mjs';

const key = 'k'.repeat(40);
const MATCH = { objects: [{ id: 'rack', preset: 'instant', item: 'sword' }], consumers: ['bank'] };
const SOON = ['--lease-ms', '6000', '--idle-unload-ms', '50'];
let postgres;

before(async () => (postgres = await startPostgres(UNSYNCED)));
after(() => postgres.stop());

const reach = (name) => ({ name, url: postgres.url(name), sql: async (query) => (await postgres.sql(query, name)).trimEnd() });
const newDatabase = async () => reach(await postgres.createDatabase());

async function stranded(node) {
    const { body } = await node.call('GET', '/v1/worlds?backlog=true');
    return body.worlds.map(({ id, backlog }) => `${id}:${backlog}`).join();
}

test('any node searches the audit trail, and expiry leaves nothing behind', async (context) => {
    const { url, sql } = await newDatabase();
    const [owner, other] = await startNodes(context, [url, url], { flags: FLAGS });
    const made = await playMatches(owner);
    await checkView(sql, made);
    await checkSearches(other, made, ['a', 'b']);
    await checkTimes(other);
    const counts = () => sql('SELECT count(*) FROM detent_audit UNION ALL SELECT count(*) FROM detent_audit_keys');
    const atFirst = await counts();
    await letExpire(owner, 1000, async () => (await counts()) === atFirst);
    await checkLives(other);
});

test('a copy brings the audit trail along, once, and so does a dump', async (context) => {
    const { name, url } = await newDatabase();
    const source = await startServer();
    const made = await playMatches(source);
    await Promise.all(['a', 'b'].map((world) => insist(source, `DELETE ${world}`)));
    await source.stop();
    for (let i = 0; i < 2; i++) {
        assert.equal(runDetent('copy', '--from', join(source.directory, 'detent.db'), '--to', url).stderr, '');
    }
    const restored = reach(await postgres.restoreDumpOf(name));
    await checkView(restored.sql, made);
    const [node] = await startNodes(context, [restored.url], { flags: FLAGS });
    await checkSearches(node, made);
    await checkLives(node);
});

test('a revocation through one node ends the sockets on another', async (context) => {
    const { url } = await newDatabase();
    const [owner, other] = await startNodes(context, [url, url], { key });
    await insist(owner, 'PUT w', MATCH);
    const mint = () => insist(other, 'POST w/tokens', { actor: 'ada' });
    const connect = ({ token }) => new WebSocket(`${other.url.replace('http', 'ws')}/v1/worlds/w/stream?token=${token}`);
    const old = await mint();
    const socket = connect(old);
    await once(socket, 'message');
    const closing = once(socket, 'close');
    await insist(other, 'POST w/actors/ada/revoke');
    assert.equal((await closing)[0], 4001);
    assert.equal((await call(other, 'POST w/objects/rack/press', {}, old)).status, 401);
    assert.match((await once(connect(old), 'error'))[0].message, /401/);
    assert.equal((await insist(other, 'POST w/objects/rack/press', {}, await mint())).outcome, 'committed');
});

test('every node knows the backlog of a world that none has loaded', async (context) => {
    const { url, sql } = await newDatabase();
    const [owner, other] = await startNodes(context, [url, url], { flags: SOON });
    for (const world of ['drained', 'gone', 'left', 'unplayed']) {
        await insist(owner, `PUT ${world}`, MATCH);
    }
    for (const world of ['drained', 'gone', 'left', 'left']) {
        await insist(owner, `POST ${world}/objects/rack/press`, { actor: 'ada' });
    }
    assert.equal(await stranded(other), 'drained:1,gone:1,left:2');
    const { cursor } = await insist(other, 'GET drained/consumers/bank');
    await insist(other, 'PUT drained/consumers/bank', { cursor });
    await insist(other, 'DELETE gone?force=true');
    await until('the worlds to be unloaded', async () => !(await loadedWorlds(owner)) && !(await loadedWorlds(other)));
    assert.equal(await stranded(other), 'left:2');
    assert.equal(await sql('SELECT count(*) FROM detent_backlogs'), '1');
    const { worlds } = (await other.call('GET', '/v1/worlds')).body;
    assert.deepEqual(worlds.map(({ backlogAgeMs }) => backlogAgeMs > 0), [false, true, false]);
    await until('the metric', async () => (await metric(other, 'detent_consumer_backlog_age_seconds_max')) > 0);

    // A row stands for the lease of a released node, which keeps no backlogs.
    await sql(`ALTER TABLE detent_nodes DROP CONSTRAINT upgrade_this_node_to_format_2;
        UPDATE detent_format SET version = 1; DELETE FROM detent_backlogs;
        INSERT INTO detent_nodes VALUES (7, '127.0.0.1:1', ${Date.now() + 600000})`);
    const isPending = async () => (await other.call('GET', '/v1/commits')).status === 409;
    await until('the gate', isPending);
    const answers = [await other.call('GET', '/v1/worlds?backlog=true'), await call(other, 'PUT w', { settings: { auditMs: 1 } })];
    for (const line of ['POST left/close', 'POST left/open', 'POST left/actors/ada/revoke', 'GET left/commits']) {
        answers.push(await call(other, line));
    }
    assert.deepEqual(answers.map(({ body }) => body.code), Array(6).fill('upgrade_pending'));
    await sql('DELETE FROM detent_nodes WHERE id = 7');
    await until('the backlog to be found again', async () => !(await isPending()) && (await stranded(other)) === 'left:2');
});
