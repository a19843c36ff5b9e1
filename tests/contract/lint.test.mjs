// Spectral, the usual linter, passes the OpenAPI and AsyncAPI documents. It uses no network.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';

import { sourcePath } from '../support/server.mjs';

test('the OpenAPI and AsyncAPI documents have no error and no warning', () => {
    const files = ['schemas/openapi.json', 'schemas/asyncapi.json'].map(sourcePath);
    const flags = ['--ruleset', sourcePath('tests/contract/spectral.json'), '--fail-severity=warn'];
    const spectral = sourcePath('node_modules/.bin/spectral');
    const run = spawnSync(spectral, ['lint', ...flags, ...files], { encoding: 'utf8' });
    assert.equal(run.status, 0, `${run.error ?? ''}${run.stdout}${run.stderr}`);
});
