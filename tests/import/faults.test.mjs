// Bad input gets an error that names its cause, and no world.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { glb } from '../../schemas/examples/tower/glb.mjs';
import { sourcePath } from '../support/server.mjs';
import { assertRefused, importScene, run, save, shard, worldOf } from './importer.mjs';

const door = (name, more) => ({ name, extras: { preset: 'door' }, ...more });
const wall = (name, more) => ({ name, mesh: shard, ...more });

test('a file that is no model', () => {
    const whole = glb([wall('a')]);
    const files = {
        'empty.glb': '',
        'text.glb': 'This is no model, whatever its name.',
        'world.json': '{"objects": []}',
        'head.glb': whole.subarray(0, 100),
        'most.glb': whole.subarray(0, -20),
        'notes.obj': '# There is nothing in this file but a remark.\n',
    };
    for (const [name, content] of Object.entries(files)) {
        assertRefused(run(save(name, content)), new RegExp(`^${name}: error: .*(no model|no level)`));
    }
    assertRefused(importScene([{ name: 'camera' }]), /error: No node has .* no level/);
});

test('a wrong call', () => {
    assertRefused(run(), /name one model/, 2);
    assertRefused(run('a.glb', 'b.glb'), /name one model/, 2);
    assertRefused(run('gone.glb'), /cannot read gone.glb: No such file/, 2);
    assertRefused(run('.'), /cannot read .: Is a directory/, 2);
    assertRefused(run('a.glb', '--bass', 'b'), /--bass/, 2);
    assertRefused(run('a.glb', '--base', 'b', '--base', 'c'), /--base once/, 2);
    assertRefused(run('a.glb', '--max-triangles', '1e6'), /--max-triangles must be a whole number/, 2);
    assert.match(run('--help').stdout, /^Usage: detent-import/);
});

test('a zero scale, where it matters', () => {
    const scale = [1, 0, 1];
    assertRefused(importScene([wall('floor', { scale })]), /node "floor": error: Its scale is zero/);
    assertRefused(importScene([door('hatch', { scale })]), /node "hatch": error: Its scale is zero/);
    const under = importScene([door('a'), { name: 'wing', scale, children: [wall('floor')] }]);
    assertRefused(under, /node "floor" under "wing": error: It lies under "wing", whose scale is zero/);
    worldOf(importScene([door('a'), { name: 'b', scale }, wall('c', { scale, extras: { blocks: 0 } })]));
});

test('a rotation that is none', () => {
    for (const rotation of [[0, 0, 0, 0], [0, 1, 0, 1]]) {
        assertRefused(importScene([door('a'), wall('b', { rotation })]), /node "b": error: Its rotation is a quaternion/);
    }
});

test('a text that an FBX file cannot carry', () => {
    const model = sourcePath('tests/import/fixtures/long-text.fbx');
    assertRefused(run(model), /node "sign": error: custom is a text of 1023 bytes or more/);
});

test('two objects of one name, and a name that is no id', () => {
    const wings = ['east', 'west'].map((name) => ({ name, children: [door('двері')] }));
    const twice = importScene(wings);
    assertRefused(twice, /node "двері" under "west": error: Two objects have this name/);
    assertRefused(twice, /node "двері" under "east": info: This is the other/);
    assertRefused(importScene([door(undefined)]), /node "nodes.0.": error: An object's name is its id/);
    assertRefused(importScene([door('x'.repeat(129))]), /node "x+": error: An object's name is its id/);
    assertRefused(importScene([door('a\x1b[2J')]), /node "a\?\[2J": error: An object's name is its id/);
});

test('a mesh that is not sound', () => {
    const bent = (change) => importScene([door('a'), { name: 'bent', mesh: { ...shard, ...change } }]);
    assertRefused(bent({ triangles: [0, 1, 2, 0, 1, 4] }), /node "bent": error: .*index that is out of range/);
    for (const far of [NaN, 1e10]) {
        assertRefused(bent({ vertices: [far, ...shard.vertices.slice(1)] }), /node "bent": error: Its mesh has a vertex/);
    }
    const extensions = { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION: 0 } } };
    assertRefused(importScene([wall('forest', { extensions })]), /node "forest": error: .*GPU instances/);
});

test('a shared mesh counts once toward the limit, and the largest is named', () => {
    const small = { name: 'small', mesh: { ...shard, triangles: [0, 1, 2] } };
    const nodes = [door('a'), wall('large'), wall('again'), small];
    worldOf(importScene(nodes, '--max-triangles', '5'));
    assertRefused(importScene(nodes, '--max-triangles', '4'), /node "large": error: .*the 4 triangles.* has 4 of them/);
    assertRefused(importScene(nodes, '--max-document-bytes=200'), /error: .*the 200 that --max-document-bytes/);
    assertRefused(importScene([door('a'), door('b')], '--max-objects', '1'), /error: .*--max-objects/);
});
