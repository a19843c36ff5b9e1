// The generated files are fresh, and the format has not changed behind its version.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';

import Ajv from 'ajv';

import { sourcePath } from '../support/server.mjs';
import { answerOf } from '../../schemas/generate/answers.mjs';
import { generatedFiles } from '../../schemas/generate/files.mjs';
import { fieldsOf, tables } from '../../schemas/generate/tables.mjs';
import { fingerprint } from '../../schemas/generate/world.mjs';

const read = (path) => readFileSync(sourcePath(path), 'utf8');
const ledger = JSON.parse(read('schemas/versions.json')).versions;

test('no generated file is stale', () => {
    const files = Object.entries(generatedFiles());
    const stale = files.filter(([path, text]) => read(path) !== text).map(([path]) => path);
    assert.deepEqual(stale, [], 'build the target `contract` and commit what it writes');
});

test('an operation with no schema for its answer is named, with the way out', () => {
    assert.throws(() => answerOf('juggle'), /'juggle' has no schema .*answers\.mjs/);
});

test('the ledger has a row and a fixture for every version', () => {
    const expected = Array.from({ length: tables.schemaVersion }, (_, index) => index + 1);
    assert.deepEqual(
        ledger.map((row) => row.version),
        expected,
    );
    for (const row of ledger) {
        assert.equal(row.fixture, `tests/fixtures/documents/version-${row.version}.json`);
        assert.equal(JSON.parse(read(row.fixture)).schemaVersion, row.version);
    }
});

test('the field table is the one that the ledger records', () => {
    const advice = 'the format changed: add a version, as docs/development.md describes';
    assert.equal(fingerprint(), ledger.at(-1).fingerprint, advice);
});

test('the fingerprint notices an added, removed or retyped field, and no rewording', () => {
    const changed = (edit) => fingerprint((s) => (s === 'coop' ? edit(fieldsOf(s)) : fieldsOf(s)));
    const retyped = (fields) => fields.map((field) => ({ ...field, type: 'text' }));
    const reworded = (fields) => fields.map((field) => ({ ...field, description: '' }));
    assert.notEqual(
        changed((fields) => [...fields, { tag: 99, name: 'extra' }]),
        fingerprint(),
    );
    assert.notEqual(
        changed((fields) => fields.slice(1)),
        fingerprint(),
    );
    assert.notEqual(changed(retyped), fingerprint());
    assert.equal(changed(reworded), fingerprint());
});

test('no request field has a default, which the decoder relies on', () => {
    const fields = tables.operations.flatMap((operation) => operation.fields);
    assert.deepEqual(
        fields.filter((field) => field.fallback || field.fallbackText),
        [],
    );
});

const validateWorld = new Ajv({ strictTypes: false }).compile(
    JSON.parse(read('schemas/world.schema.json')),
);

test('the world schema takes the examples and the current fixture', () => {
    const examples = readdirSync(sourcePath('schemas/examples'))
        .filter((name) => name.endsWith('.json'))
        .map((name) => `schemas/examples/${name}`);
    for (const path of [...examples, ledger.at(-1).fixture]) {
        assert.ok(
            validateWorld(JSON.parse(read(path))),
            path + JSON.stringify(validateWorld.errors),
        );
    }
});

test('the world schema marks what an editor should', () => {
    const wrong = [
        { id: 'a' },
        { id: 'a', preset: 'door', holdMss: 1 },
        { id: 'a', preset: 'lever', locked: true },
        { id: 'a', preset: 'door', position: [1] },
        { id: 'a', preset: 'door', effects: [{ do: 'explode' }] },
    ];
    assert.ok(validateWorld({ objects: [{ id: 'a', preset: 'door', locked: true }] }));
    for (const object of wrong) {
        assert.equal(validateWorld({ objects: [object] }), false, JSON.stringify(object));
    }
});
