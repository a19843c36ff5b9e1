// Levels across a cluster, in detent copy, and in a dump.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { Studio, arena, checkRevisions, checkRollout, checkSurvivors, crashInRollout, finishRollout } from '../durability/levels_story.mjs';
import { startServer } from '../support/server.mjs';
import { insist, runDetent, startNodes, until } from './nodes.mjs';
import { UNSYNCED, startPostgres } from './postgres.mjs';

let postgres;
before(async () => (postgres = await startPostgres(UNSYNCED)));
after(() => postgres.stop());

test('any node serves a level, and a rollout reaches the worlds of all', async (context) => {
    const nodes = await startNodes(context, Array(2).fill(postgres.url(await postgres.createDatabase())));
    const studio = new Studio(nodes);
    await checkRevisions(studio);
    await checkRollout(studio);
    await nodes[0].stop();
    await checkSurvivors(new Studio([nodes[1]]));
});

test('a rollout outlasts the death of a node, and its old revision is then freed', async (context) => {
    const database = await postgres.createDatabase();
    const [first] = await startNodes(context, [postgres.url(database)], { flags: ['--lease-ms', '4000'] });
    const [second] = await startNodes(context, [postgres.url(database)], { flags: ['--lease-ms', '4000'] });
    const worlds = await crashInRollout(new Studio([first, second]), () => first.kill());
    await Promise.all(worlds.map((world) => insist(second, `GET ${world}`)));
    const studio = new Studio([second]);
    context.diagnostic(`${await finishRollout(studio, worlds)} of ${worlds.length} were behind`);
    const holds = (count) => async () =>
        (await postgres.sql('SELECT count(DISTINCT revision) FROM detent_revision_pieces', database)) === count;
    await until('one revision to be left', holds('1'));
    await studio.ok('DELETE levels/crowd');
    await Promise.all(worlds.map((world) => insist(second, `DELETE ${world}`)));
    await until('none to be left', holds('0'));
});

test('a copy and a dump of it have the levels, and the revisions that only worlds keep', async (context) => {
    const source = await startServer();
    context.after(() => source.stop());
    await checkRollout(new Studio([source]));
    await source.call('PUT', '/v1/levels/live', arena(50));
    await source.stop();
    const database = await postgres.createDatabase();
    const copy = () => runDetent('copy', '--from', join(source.directory, 'detent.db'), '--to', postgres.url(database));
    assert.equal(copy().stdout, 'copied 7 worlds\n');
    assert.match(copy().stderr, /level 'arena': the target has.*nothing was copied/);
    const studio = new Studio(await startNodes(context, [postgres.url(await postgres.restoreDumpOf(database))]));
    await checkSurvivors(studio);
    assert.equal((await studio.ok('PUT levels/live', arena(50))).revision, 1);
    assert.equal((await studio.ok('PUT levels/arena', arena(50))).revision, 5);
    assert.equal((await studio.ok('POST levels/arena/rollout')).updated, 6);
});
