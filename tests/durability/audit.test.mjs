// The audit trail on SQLite and in memory. history.test.mjs holds it to the consumers' record.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { call, insist, runDetent, until } from '../cluster/nodes.mjs';
import { startServer } from '../support/server.mjs';
import { FLAGS, checkLives, checkSearches, checkTimes, checkView, letExpire, playMatches, pressAll, search } from './audit_story.mjs';

const fileOf = (server) => join(server.directory, 'detent.db');
const sqlOn = (file, ...flags) => (query) =>
    execFileSync('sqlite3', [...flags, '-cmd', '.timeout 20000', file, query], { encoding: 'utf8' }).trimEnd();

async function start(context, options) {
    const server = await startServer({ flags: FLAGS, ...options });
    context.after(() => server.stop());
    return server;
}

test('the memory store has an audit trail too', async (context) => {
    const server = await start(context, { store: 'memory' });
    assert.deepEqual(await search(server, undefined, { item: 'sword' }), []);
    await checkSearches(server, await playMatches(server), ['a', 'b']);
    await checkLives(server);
});

test('a file keeps it through a kill, the end of its worlds, and a backup', async (context) => {
    const server = await start(context);
    const made = await playMatches(server);
    await checkView(sqlOn(fileOf(server), '-readonly'), made);
    await server.restart();
    await checkSearches(server, made, ['a', 'b']);
    await checkTimes(server);
    await insist(server, 'DELETE a');
    assert.equal((await call(server, 'GET a/commits')).status, 404);

    const backup = join(server.directory, 'backup.db');
    assert.equal(runDetent('backup', '--store', fileOf(server), backup).status, 0);
    await checkView(sqlOn(backup, '-readonly'), made);
    const restored = await start(context, { store: backup });
    await checkSearches(restored, made, ['b']);
    await checkLives(restored);
});

test('expiry frees the space, and spares what is to be kept longer', async (context) => {
    const server = await start(context);
    const sql = sqlOn(fileOf(server), '-readonly');
    const usedPages = () => sql('PRAGMA page_count') - sql('PRAGMA freelist_count');
    const isGone = () => sql("SELECT count(*) FROM audit WHERE world = 'brief'") === '0';
    await until('the tables', () => sql("SELECT count(*) FROM sqlite_schema WHERE name = 'audit'") === '1');
    const atFirst = usedPages();
    await letExpire(server, 3000, isGone);
    assert.ok(usedPages() <= atFirst + 2, `${usedPages()} pages are in use, and were ${atFirst}`);
    const made = await playMatches(server);
    await letExpire(server, 1000, isGone);
    await checkSearches(server, made);
});

test('a search goes on past a slice of history and of the index', async (context) => {
    const server = await start(context, { flags: [] });
    const objects = ['rack', 'bell'].map((id) => ({ id, preset: 'instant' }));
    await insist(server, 'PUT w', { settings: { auditMs: 600000 }, objects });
    const [first] = await pressAll(server, 'w', [{ object: 'rack', actor: 'ada' }]);
    // Each key is in more bundles than the index gives at once, and only the first commit has both.
    for (let round = 0; round < 10; round++) {
        await pressAll(server, 'w', Array(1000).fill(round % 2 ? { object: 'rack', actor: 'bo' } : { object: 'bell', actor: 'ada' }));
    }
    for (const path of ['/v1/commits', '/v1/worlds/w/commits']) {
        const { body } = await server.call('GET', `${path}?object=rack&actor=ada`);
        assert.deepEqual([body.commits.map(({ run }) => run), body.next], [[first.run], undefined]);
    }
    const found = await search(server, undefined, { actor: 'ada', limit: 4999 });
    assert.equal(new Set(found.map(({ run }) => run)).size, 5001);
});

test('a damaged row fails its search and a backup, and nothing else', async (context) => {
    const server = await start(context);
    await playMatches(server);
    await server.stop();
    sqlOn(fileOf(server))("UPDATE audit SET lines = replace(lines, 'p3', 'p4') WHERE world = 'b'");
    assert.match(runDetent('backup', '--store', fileOf(server), `${fileOf(server)}.2`).stderr, /audit trail fails its checksum/);
    await server.restart();
    assert.equal((await server.call('GET', '/v1/commits?world=b')).status, 503);
    assert.equal((await search(server, undefined, { world: 'a' })).length, 155);
    assert.equal((await pressAll(server, 'b', [{ object: 'rack', actor: 'ada' }])).length, 1);
    assert.match(server.log, /row \d+ of the audit trail fails its checksum/);
});
