// The --base file.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertRefused, importScene, save, shard, worldOf } from './importer.mjs';

const level = (preset) => [{ name: 'vault', extras: { preset } }, { name: 'wall', mesh: shard }];
const withBase = (text, preset = 'door') => importScene(level(preset), '--base', save('base.json', text));

const base = {
    settings: { guests: true, reachTolerance: 0.25 },
    public: { title: 'Хранилище' },
    presets: [{ id: 'heavy', extends: 'door', holdMs: 2000 }],
    objects: [{ id: 'alarm', preset: 'toggle', effects: [{ do: 'lock', target: 'vault' }] }],
    blockers: [{ id: 'again', mesh: 'wall', center: [5, 0, 0] }],
};

test('all of the base is kept, and it and the level may name each other', () => {
    assert.deepEqual(worldOf(withBase(JSON.stringify(base), 'heavy')), {
        ...base,
        schemaVersion: 2,
        settings: { unitsPerMeter: 1, ...base.settings },
        objects: [...base.objects, { id: 'vault', position: [0, 0, 0], preset: 'heavy' }],
        blockers: [...base.blockers, { id: 'wall', mesh: 'wall' }],
        meshes: [{ id: 'wall', vertices: [0, 0, 0, 0.25, 2, 0, 1, 0, 0, 0.5, 0.25, 3], triangles: [0, 1, 2, 0, 2, 3, 2, 1, 3, 1, 0, 3] }],
    });
});

test('however the base was saved, the bytes are the same', () => {
    const { stdout } = withBase(JSON.stringify(base));
    const typed = `// Notes\r\n${JSON.stringify(base, null, '\t').replaceAll('\n', '\r\n').replace(/}$/, ',}')}`;
    for (const saved of [typed, `\ufeff${typed}`, Buffer.from(`\ufeff${typed}`, 'utf16le')]) {
        assert.equal(withBase(saved).stdout, stdout);
    }
    assert.match(stdout, /Хранилище/);
});

test('what is empty or says metres is as good as nothing', () => {
    const plain = worldOf(importScene(level('door')));
    assert.deepEqual(plain.settings, { unitsPerMeter: 1 });
    const texts = ['{}', '[]', '{"settings":[],"objects":{},"blockers":null}', '{"settings":{"units_per_meter":"1.0"}}'];
    for (const text of texts) {
        assert.deepEqual(worldOf(withBase(text)), plain);
    }
});

test('a fault in the base has its line and column', () => {
    const wrong = [
        ['', /1:1: error: The file is empty/],
        ['{\n "presets": [}', /2:14: error: .*\[syntax\]/],
        ['[1]', /1:1: error: .*must be an object/],
        ['{"settings":\n {"unitsPerMeter": 100}}', /2:20: error: unitsPerMeter is 100, but/],
        ['{"Settings": {"unitsPerMeter": 1, "UNITS_PER_METER": "2"}}', /1:54: error: unitsPerMeter is 2/],
        ['{"settings": {"unitsPerMeter": "one"}}', /1:32: error: unitsPerMeter must be a number/],
        ['{"settings": 5}', /1:2: error: settings must be an object/],
        ['{"objects": {"a": 1}}', /1:2: error: objects must be a list/],
        ['{"presets": [\n\n{"id": "a", "extends": "door", "hold": 1}]}', /3:32: error: "hold" is no field/],
        ['{"objects": [{"id": "a", "preset": "dor"}]}', /1:26: error: .*\[unknown_preset\]/],
        ['{"prests": []}', /1:2: error: "prests" is no field/],
        ['{"schemaVersion": 99}', /1:2: error: .*\[newer_schema\]/],
    ];
    for (const [text, message] of wrong) {
        assertRefused(withBase(text), new RegExp(`^base.json:${message.source}`));
    }
    assertRefused(importScene(level('door'), '--base', 'gone.json'), /cannot read gone.json/, 2);
});

test('an id that the base has too names the node, so an old output is no base', () => {
    const again = withBase(importScene(level('door')).stdout);
    assertRefused(again, /node "vault": error: .*\[duplicate_id\]/);
    assertRefused(again, /node "wall": error: .*\[duplicate_id\]/);
});
