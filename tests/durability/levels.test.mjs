// Levels on one node. tests/cluster/levels.test.mjs tells the same story on PostgreSQL.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { test } from 'node:test';
import { loadedWorlds, runDetent, until } from '../cluster/nodes.mjs';
import { sourcePath, startServer } from '../support/server.mjs';
import { Studio, arena, checkRevisions, checkRollout, checkSurvivors, crashInRollout, finishRollout } from './levels_story.mjs';

async function open(context, options) {
    const server = await startServer(options);
    context.after(() => server.stop());
    return [server, new Studio([server]), join(server.directory, 'detent.db')];
}

/** About 700 KB as stored, and so in several pieces. */
function terrain(height) {
    const vertices = Array.from({ length: 90000 }, (_, i) => (i % 3 === 2 ? height : 1000 + (i % 977)));
    const meshes = [...arena(50).meshes, { id: 'ground', vertices, triangles: vertices.map((_, i) => i % 30000) }];
    return arena(50, { meshes });
}

test('the memory store has revisions and rollouts', async (context) => {
    const [, studio] = await open(context, { store: 'memory' });
    await checkRevisions(studio);
    await checkRollout(studio);
});

test('worlds outlive their level through checkpoints, a crash and a backup', async (context) => {
    const [server, studio, file] = await open(context, { flags: ['--checkpoint-bytes', '256'] });
    await checkRevisions(studio);
    await checkRollout(studio);
    await server.restart();
    await checkSurvivors(studio);
    for (let i = 0; i < 40; i++) {
        await Promise.all(['manual', 'pinned'].map((world) => studio.ok(`PUT worlds/${world}/actors/bo`, { tags: [`${i}`.repeat(60)] })));
    }
    const backup = join(server.directory, 'backup.db');
    assert.equal(runDetent('backup', '--store', file, backup).status, 0);
    server.options.store = backup;
    await server.restart();
    await checkSurvivors(studio);
    assert.equal((await studio.ok('PUT levels/arena', arena(1))).revision, 5);
});

test('a rollout that a crash cuts short is finished by calling again', async (context) => {
    const [server, studio] = await open(context);
    const worlds = await crashInRollout(studio, () => server.restart());
    const behind = await finishRollout(studio, worlds);
    assert.ok(behind < worlds.length);
    context.diagnostic(`${behind} of ${worlds.length} were behind`);

    // Unloaded worlds pass through the one free place, and leave it free.
    await server.stop();
    server.options.flags = ['--max-worlds', '2', '--max-rollouts', '1'];
    await server.restart();
    await studio.ok('GET worlds/m1');
    await studio.ok('PUT levels/crowd', arena(50));
    const both = await Promise.all([0, 1].map(() => studio.call('POST levels/crowd/rollout')));
    assert.deepEqual(both.map(({ body }) => body.updated ?? body.code).sort(), [48, 'limit_reached']);
    await until('the worlds to be unloaded', async () => (await loadedWorlds(server)) === 1);

    // With no free place, each is reported, and only the first is waited for.
    await studio.ok('GET worlds/m2');
    await studio.ok('PUT levels/crowd', arena(60));
    const { updated, failed } = await studio.ok('POST levels/crowd/rollout');
    assert.deepEqual([updated, failed.length], [2, 46]);
    assert.match(failed[0].findings[0].message, /--max-worlds/);
});

// LEVEL_CUTS sets the number of rounds. In each the disk fails at a later write, and the power goes.
test('failed writes and power cuts leave each world with the revision that it shows', async (context) => {
    const binary = process.env.DETENT_BINARY;
    process.env.DETENT_BINARY = join(process.env.DETENT_BUILD_DIR, 'detent_faulty');
    context.after(() => (process.env.DETENT_BINARY = binary));
    const [server, studio] = await open(context);
    const worlds = ['a', 'b', 'c', 'd', 'e', 'f'];
    const map = (revision) => arena(revision % 2 ? 50 : 300, { public: revision });
    await studio.ok('PUT levels/l', map(1));
    await Promise.all(worlds.map((world) => studio.ok(`PUT worlds/${world}?level=l`)));
    const rounds = Number(process.env.LEVEL_CUTS ?? 5);
    let [latest, failures] = [1, 0];
    for (let round = 0; round < rounds; round++) {
        const failAfter = 10 + Math.floor((round * 100) / rounds);
        server.options.environment = { TEST_DISK_SEED: `${round}`, TEST_DISK_FAIL_AFTER: `${failAfter}`, TEST_DISK_FAIL_COUNT: '1000000' };
        await server.restart();
        const put = await studio.call('PUT levels/l', map(latest + 1));
        const rolled = await studio.call('POST levels/l/rollout');
        failures += put.status === 503 || rolled.status === 503 || rolled.body.failedCount > 0;
        server.options.environment = {};
        await server.restart();

        const level = await studio.ok('GET levels/l');
        assert.ok(level.revision === latest + 1 || (level.revision === latest && put.status === 503));
        assert.equal(level.document.public, (latest = level.revision));
        const shown = await Promise.all(worlds.map((world) => studio.ok(`GET worlds/${world}`)));
        for (const { id, revision, public: mark } of shown) {
            assert.deepEqual([mark, await studio.isHidden(id)], [revision, revision % 2 === 1]);
            assert.ok(revision === latest || !rolled.body.worlds?.some(({ world }) => world === id));
        }
        const { updated, failed } = await studio.ok('POST levels/l/rollout');
        assert.deepEqual([updated, failed], [shown.filter(({ revision }) => revision < latest).length, []]);
    }
    context.diagnostic(`the disk failed in ${failures} of ${rounds} rounds, and ${latest - 1} puts held`);
    assert.ok(failures > 0 && latest > 1);
});

test('worlds share meshes in the file, and what nothing needs is freed', async (context) => {
    const flags = ['--max-level-bytes', '1600000', '--max-levels', '2'];
    const [server, studio, file] = await open(context, { flags });
    const sizeAtRest = async () => {
        await server.stop();
        const { size } = statSync(file);
        await server.restart();
        return size;
    };
    await studio.ok('PUT levels/t', terrain(1));
    const alone = await sizeAtRest();
    const worlds = ['a', 'b', 'c', 'd'];
    await Promise.all(worlds.map((world) => studio.ok(`PUT worlds/${world}?level=t`)));
    assert.ok((await sizeAtRest()) - alone < 32768);
    assert.deepEqual(await studio.ok('GET worlds/a/meshes/ground'), terrain(1).meshes[1]);

    await studio.ok('PUT levels/t', terrain(2));
    await studio.refused('PUT levels/t', terrain(3), 'limit_reached', /--max-level-bytes/);
    for (let height = 3; height < 7; height++) {
        await studio.ok('POST levels/t/rollout');
        await studio.ok('PUT levels/t', terrain(height));
    }
    assert.ok((await sizeAtRest()) < 3 * alone);
    await Promise.all(worlds.map((world) => studio.ok(`DELETE worlds/${world}`)));
    await studio.ok('PUT levels/u', terrain(9));
    await studio.refused('PUT levels/v', {}, 'limit_reached', /--max-levels/);

    await server.stop();
    const bytes = readFileSync(file);
    const row = Buffer.from(new Float32Array([1000, 1001, 9, 1003, 1004, 9]).buffer);
    bytes[bytes.indexOf(row)] ^= 1;
    writeFileSync(file, bytes);
    await assert.rejects(server.restart(), /damaged.*revision_pieces/);
});

test('a world from a level is the world from its document, at any scale', async (context) => {
    const key = 'a-key-that-is-long-enough-for-any-check';
    const [, studio] = await open(context, { key });
    const examples = readdirSync(sourcePath('schemas/examples')).filter((name) => name.endsWith('.json'));
    const paths = [...examples.map((name) => `schemas/examples/${name}`), 'tests/fixtures/documents/version-2.json'];
    for (const [i, path] of paths.entries()) {
        const document = JSON.parse(readFileSync(sourcePath(path), 'utf8'));
        const { revision } = await studio.ok('PUT levels/l', document);
        assert.equal((await studio.ok('PUT levels/l', (await studio.ok('GET levels/l')).document)).revision, revision);
        for (const [j, own] of [{ clock: 'manual' }, { clock: 'manual', unitsPerMeter: 1 }].entries()) {
            const [made, uploaded] = [`worlds/made${i}${j}`, `worlds/uploaded${i}${j}`];
            const first = await studio.call(`PUT ${made}?level=l`, { settings: own });
            await studio.ok(`PUT ${uploaded}`, { ...document, settings: { ...document.settings, ...own } });
            assert.deepEqual(await studio.ok(`GET ${made}/export`), await studio.ok(`GET ${uploaded}/export`), path);
            const second = await studio.call(`PUT ${made}?level=l`, { settings: own });
            assert.equal(second.headers.get('etag'), first.headers.get('etag'), path);
        }
    }
    const { token } = await studio.ok('POST worlds/made00/tokens', { role: 'server' });
    for (const line of ['PUT worlds/made00?level=l', 'GET levels/l', 'GET levels', 'POST levels/l/rollout']) {
        await studio.refused(line, undefined, 'forbidden', /token/, { token });
    }
});
