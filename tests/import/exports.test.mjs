// What Blender and Godot really export, against where each program itself says that things are.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, test } from 'node:test';

import { sourcePath, startServer } from '../support/server.mjs';
import {
    assertBlockerAt, assertSamePoints, byId, importScene, randomScene, run, shard, worldOf,
} from './importer.mjs';

const fixture = (name) => sourcePath(`tests/import/fixtures/${name}`);
const truthOf = (name) => new Map(Object.entries(JSON.parse(readFileSync(fixture(name), 'utf8'))));
let server;

before(async () => (server = await startServer({ store: 'memory' })));
after(() => server.stop());

async function serve(name, world) {
    const call = async (method, path, body) => (await server.call(method, `/v1/worlds/${name}${path}`, body)).body;
    assert.equal((await call('PUT', '', world)).code, undefined);
    return call;
}

/** The service works out the objects' places, so its frames and the importer's must agree. */
async function assertAllInPlace(name, world, truth, unblocking = []) {
    const walls = [...truth].filter(([id, node]) => node.vertices.length && !unblocking.includes(id));
    assert.deepEqual(world.blockers.map(({ id }) => id).sort(), walls.map(([id]) => id).sort());
    for (const [id, node] of walls) {
        assertBlockerAt(world, id, node.vertices);
        const { triangles } = byId(world.meshes, byId(world.blockers, id).mesh);
        assert.equal(triangles.length, 3 * (node.triangles ?? 4), id);
    }
    const { objects } = await (await serve(name, world))('GET', '/objects');
    assert.equal(objects.length, world.objects.length);
    for (const { id, position: { x, y, z } } of objects) {
        assertSamePoints([[x, y, z]], [truth.get(id).position], id);
    }
}

function assertHas(item, members) {
    assert.deepEqual(Object.fromEntries(Object.keys(members).map((key) => [key, item[key]])), members);
}

for (const format of ['glb', 'fbx']) {
    test(`Blender's ${format}`, async () => {
        const world = worldOf(run(fixture(`blender.${format}`)), [/"🔑".*"respwanMs".*"respawnMs"/]);
        await assertAllInPlace(format, world, truthOf('blender.json'), ['ivy']);
        assert.deepEqual(world.objects.map(({ id }) => id).sort(), ['car', 'trunk', 'باب', '🔑']);
        assertHas(byId(world.objects, 'باب'), { locked: true, holdMs: 1500, tags: ['cells', '東'], health: undefined });
        assertHas(byId(world.objects, '🔑'), { effects: [{ do: 'unlock', target: 'باب' }] });
        assertHas(byId(world.objects, 'trunk'), { parent: 'car', requires: { not: { not: { tag: 'owner' } } } });
        assertHas(byId(world.blockers, 'handle'), { parent: 'trunk', object: 'trunk' });
    });
}

test("Godot's glb", async () => {
    const world = worldOf(run(fixture('godot.glb')));
    await assertAllInPlace('godot', world, truthOf('godot.json'), ['ivy']);
    assert.deepEqual(world.objects.map(({ id }) => id).sort(), ['car', 'דלת', 'चाबी']);
    assertHas(byId(world.objects, 'דלת'), { holdMs: 1500, facing: [1, 0, 0], custom: { wear: [0.5, -3], by: 'åsa' } });
    assertHas(byId(world.objects, 'चाबी'), { parent: 'car' });
    assertHas(byId(world.blockers, 'leaf'), { parent: 'דלת', object: 'דלת' });
});

test('objects among nested, turned, mirrored and stretched nodes are where glTF puts them', async () => {
    const { nodes, truth } = randomScene(7, 3, (chance) => (chance < 0.5 ? { preset: 'instant' } : undefined));
    const world = worldOf(importScene(nodes));
    assert.ok(world.objects.some(({ parent }) => parent));
    await assertAllInPlace('random', world, truth);
});

test("an object's own mesh does not hide it, hides others, and goes with it", async () => {
    const call = await serve('carried', worldOf(importScene([
        { name: 'crate', mesh: shard, scale: [1, 1, -1], extras: { preset: 'instant' } },
        { name: 'coin', translation: [1.5, 0.5, -0.5], extras: { preset: 'instant' } },
    ])));
    const press = (id) => call('POST', `/objects/${id}/press`, { actor: 'ada', pose: { position: [-0.5, 0.5, -0.5] } });
    assert.equal((await press('crate')).outcome, 'committed');
    assert.equal((await press('coin')).reason, 'no_line_of_sight');
    await call('POST', '/objects/crate/move', { position: [0, 5, 0] });
    assert.equal((await press('coin')).outcome, 'committed');
});
