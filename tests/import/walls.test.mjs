// Meshes become blockers: placed, welded, shared and named.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { glb } from '../../schemas/examples/tower/glb.mjs';
import { startServer } from '../support/server.mjs';
import { assertBlockerAt, importScene, randomScene, run, save, shard, worldOf } from './importer.mjs';

const marker = { name: 'switch', extras: { preset: 'toggle' } };
const wallsOf = (nodes) => worldOf(importScene([marker, ...nodes]));

test('every vertex of nested, turned, mirrored and stretched nodes is where glTF puts it', () => {
    const { nodes, truth } = randomScene(18, 5);
    const world = wallsOf(nodes);
    assert.equal(world.blockers.length, 363);
    truth.forEach(({ vertices }, name) => assertBlockerAt(world, name, vertices));
});

test('a blocker has its node\'s own numbers, without the noise of floats', () => {
    const rotation = [0, Math.SQRT1_2, 0, Math.SQRT1_2];
    const { blockers } = wallsOf([
        { name: 'a', mesh: shard },
        { name: 'b', mesh: shard, translation: [0.1, 1234.5, -3], rotation, scale: [0.3, 1, 7] },
        { name: 'c', mesh: shard, scale: [1, -2, 1] },
        { name: 'd', mesh: shard, rotation: [0, 0, 1, 0] },
    ]);
    assert.deepEqual(blockers, [
        { id: 'a', mesh: 'a' },
        { id: 'b', mesh: 'a', center: [0.1, 1234.5, -3], rotation: [0, 0.7071068, 0, 0.7071068], scale: [0.3, 1, 7] },
        { id: 'c', mesh: 'a', scale: [1, -2, 1] },
        { id: 'd', mesh: 'a', rotation: [0, 0, 1, 0] },
    ]);
});

test('vertices are welded, and what is unused or has no three corners is left out', () => {
    const vertices = [9, 9, 9, 0, 0, 0, 1, 0, 0, 1, 1, 0, -0, 0, 0, 1, 1, 0, 0, 1, 0];
    const { meshes, blockers } = wallsOf([
        { name: 'quad', mesh: { vertices, triangles: [1, 2, 3, 4, 5, 6, 1, 4, 0] } },
        { name: 'nothing', mesh: { vertices, triangles: [3, 5, 0] } },
    ]);
    const welded = { vertices: [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0], triangles: [0, 1, 2, 0, 2, 3] };
    assert.deepEqual(meshes, [{ id: 'quad', ...welded }]);
    assert.deepEqual(blockers, [{ id: 'quad', mesh: 'quad' }]);
});

test('copies of a mesh are one mesh, and a sheared one is another', () => {
    const sheared = { name: 'sheared', mesh: shard, rotation: [0, 0, 0.6, 0.8] };
    const { blockers } = wallsOf([
        { name: 'first', mesh: shard },
        { name: 'copy', mesh: structuredClone(shard) },
        { name: 'group', scale: [2, 1, 1], children: [sheared, { ...sheared, name: 'again' }] },
    ]);
    assert.deepEqual(blockers.map(({ mesh }) => mesh), ['first', 'first', 'sheared', 'sheared']);
});

test('walls may have any names, the same ones too', () => {
    const names = ['wall~3', 'wall', 'wall', 'wall', 'wall~2', '壁'.repeat(50), '壁'.repeat(51), 'a"\\\nb', '\t'];
    const { blockers } = wallsOf(names.map((name) => ({ name, mesh: shard })));
    assert.deepEqual(blockers.map(({ id }) => id), [
        'wall~3', 'wall', 'wall~2', 'wall~4', 'wall~2~2', '壁'.repeat(42), `${'壁'.repeat(22)}~2`, 'a"\\', 'mesh',
    ]);
});

test('blocks takes each way to say no, and counts for its own node', () => {
    const values = [false, 0, 'false', ' FALSE ', '0', true, 1, ''];
    const nodes = values.map((blocks, at) => ({ name: `n${at}`, mesh: shard, extras: { blocks } }));
    nodes[0].children = [{ name: 'under', mesh: shard }];
    assert.deepEqual(wallsOf(nodes).blockers.map(({ id }) => id), ['under', 'n5', 'n6', 'n7']);
    worldOf(importScene([marker, { name: 'trees', extras: { blocks: false }, children: [nodes[5]] }]), [
        /node "trees": warning: blocks is ignored/,
    ]);
});

test('a .gltf gives what its .glb gives', () => {
    const nodes = [marker, { name: 'group', children: [{ name: 'wall', mesh: shard }] }];
    const model = glb(nodes);
    const end = 20 + model.readUInt32LE(12);
    const scene = JSON.parse(model.subarray(20, end));
    scene.buffers[0].uri = save('level.bin', model.subarray(end + 8));
    assert.deepEqual(worldOf(run(save('level.gltf', JSON.stringify(scene)))), worldOf(importScene(nodes)));
});

test('a file with no properties gets a hint', () => {
    worldOf(importScene([{ name: 'wall', mesh: shard }]), [/warning: No node has the property preset/]);
});

test('the service is blocked by a mirrored slope where the slope is, and not where its box is', async () => {
    const slope = { vertices: [0, 0, -2, 0, 0, 2, 2, 2, 2, 2, 2, -2], triangles: [0, 1, 2, 0, 2, 3] };
    const world = worldOf(importScene([
        { name: 'slope', mesh: slope, scale: [-1, 1, 1] },
        { name: 'over', translation: [-0.5, 1, 0], extras: { preset: 'instant' } },
        { name: 'under', translation: [-1, 0.5, 0], extras: { preset: 'instant' } },
    ]));
    const server = await startServer({ store: 'memory' });
    assert.equal((await server.call('PUT', '/v1/worlds/w', world)).status, 201);
    const body = { actor: 'ada', pose: { position: [0.5, 1.5, 0] } };
    const press = async (id) => (await server.call('POST', `/v1/worlds/w/objects/${id}/press`, body)).body;
    assert.equal((await press('over')).outcome, 'committed');
    assert.equal((await press('under')).reason, 'no_line_of_sight');
    await server.stop();
});
