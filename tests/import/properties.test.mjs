// Custom properties become an object's fields.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertRefused, importScene, shard, worldOf } from './importer.mjs';

const importDoor = (extras) => importScene([{ name: 'door', extras: { preset: 'door', ...extras } }]);

function assertFields(extras, fields, warnings) {
    const [object] = worldOf(importDoor(extras), warnings).objects;
    assert.deepEqual(object, { id: 'door', position: [0, 0, 0], preset: 'door', ...fields });
}

const nested = {
    tags: ['cells'],
    facing: [0, -1, 0.5],
    requires: { not: { not: { all: [{ tag: 'a' }] } } },
    effects: [{ do: 'lock', afterMs: 5 }],
    commands: [{ id: 'use' }, { id: 'knock', binding: 'alt', operates: false, variants: [] }],
    custom: { list: [[1], [], ['x', -2.5]], 'a"b': { yes: true }, big: 9007199254740991 },
    public: { none: null, empty: {}, a: { a: 1 }, low: -5e9, long: 'é'.repeat(2000) },
};

test('lists and objects come through as they are, or as JSON text', () => {
    assertFields(nested, nested);
    const texts = Object.entries(nested).map(([key, value]) => [key, JSON.stringify(value, null, 2)]);
    assertFields(Object.fromEntries(texts), nested);
});

test('values are read as editors write them', () => {
    assertFields(
        {
            Locked: 1, open: 0, ' hold_ms ': 1500, lineOfSight: 'False', facing: '(0.0, 1.0, 0.0)',
            tags: '\n ["a", /* b */ "c",] // Why.', commands: [{ operates: 0, effects: '[]' }],
            prompt: '[E] Open "it"', custom: 'plain', public: '{"a": null}',
        },
        {
            locked: true, open: false, holdMs: 1500, lineOfSight: false, facing: [0, 1, 0],
            tags: ['a', 'c'], commands: [{ operates: false, effects: [] }],
            prompt: '[E] Open "it"', custom: 'plain', public: { a: null },
        },
    );
});

test('a near miss gets a warning, and other tools\' properties get none', () => {
    const foreign = { health: 5, mass: 2, team: 'red', type: 'prop', note: 'x', cycles: { a: 1 } };
    assertFields({ ...foreign, lock: true, hodlMs: 5, cooldown: 9, block: 0 }, {}, [
        /node "door": warning: The property "lock" is ignored. Did you mean "locked"\?/,
        /"hodlMs".*"holdMs"/,
        /"cooldown".*"cooldownMs"/,
        /"block".*"blocks"/,
    ]);
    const wall = { name: 'wall', mesh: shard, extras: { prest: 'door', lock: 1, locked: 1, preset: '' } };
    const { objects } = worldOf(importScene([wall]), [/node "wall".*"prest".*"preset"/, /only walls/]);
    assert.deepEqual(objects, []);
});

test('the node gives the id and the place, whatever a property says', () => {
    assertFields({ id: 7, position: [1, 2, 3] }, {}, [/"id" is ignored.*name/, /"position" is ignored/]);
});

test('text in a property cannot add a field', () => {
    assertRefused(importDoor({ tags: '["a"], "locked": true' }), /node "door": error: tags must be JSON/);
    assertFields({ prompt: '","locked":true,"x":"' }, { prompt: '","locked":true,"x":"' });
});

test('a wrong value names the node and the field', () => {
    const wrong = [
        [{ tags: 'cells' }, /tags must be JSON, a list in square brackets, not "cells"/],
        [{ requires: '{tag: "a"}' }, /requires must be JSON, in curly brackets/],
        [{ effects: '// later' }, /effects must be JSON/],
        [{ holdMs: 'long' }, /holdMs must be a whole number/],
        [{ locked: 2 }, /locked must be true or false/],
        [{ holdMs: 1, hold_ms: 2 }, /holdMs is given twice/],
        [{ effects: [{ do: 'explode' }] }, /do must be .*explode/],
        [{ preset: 'dor' }, /"dor".*\[unknown_preset\]/],
        [{ blocks: 'maybe' }, /blocks must be true or false/],
        [{ custom: { owner: 2 ** 60 } }, /custom has the number .* too large/],
    ];
    for (const [extras, message] of wrong) {
        assertRefused(importDoor(extras), new RegExp(`^level.glb: node "door": error: .*${message.source}`));
    }
});

test('a warning of the check names the node, and the world is written', () => {
    const effects = [{ do: 'open', target: 'nobody' }];
    assertFields({ effects }, { effects }, [/node "door": warning: .*"nobody".*\[unknown_target\]/]);
});
