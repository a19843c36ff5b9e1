import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import process from 'node:process';
import { test } from 'node:test';

import { sourcePath } from '../support/server.mjs';
import { run, save, worldOf } from './importer.mjs';

test('the example\'s script still gives the example, byte for byte', () => {
    const model = execFileSync(process.execPath, [sourcePath('schemas/examples/tower/level.mjs')]);
    const result = run(save('tower.glb', model), '--base', sourcePath('schemas/examples/tower/base.json'));
    worldOf(result);
    assert.equal(result.stdout, readFileSync(sourcePath('schemas/examples/tower.json'), 'utf8'));
});
