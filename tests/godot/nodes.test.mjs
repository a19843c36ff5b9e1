// The nodes, in small scenes against the real service. The cases are in scripts/nodes.gd.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';

import { sourcePath, startServer } from '../support/server.mjs';
import { startScript } from './godot.mjs';

const KEY = 'a-key-for-the-nodes-0123456789abcdef-01';
const server = await startServer({ key: KEY });
after(() => server.stop());
const godot = startScript('nodes', [server.url], { env: { DETENT_KEY: KEY } });

const source = readFileSync(sourcePath('tests/godot/scripts/nodes.gd'), 'utf8');
for (const [, words] of source.matchAll(/^func test_(\w+)/gm)) {
    const name = words.replaceAll('_', ' ');
    test(name, async () => assert.deepEqual(JSON.parse(await godot.says(RegExp(name))).faults, []));
}

test('no script fails, and nothing leaks', () => godot.ends());
