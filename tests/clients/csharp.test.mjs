// Runs each check of Checks.cs under Mono, against a world of its own.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { promisify } from 'node:util';

import { sourcePath, startServer } from '../support/server.mjs';
import { built } from './drivers.mjs';
import { startProxy } from './proxy.mjs';
import { createWorld } from './worlds.mjs';

const source = readFileSync(sourcePath('tests/clients/Checks.cs'), 'utf8');
const names = source.match(/(?<=public static void )\w+/g);
const server = await startServer();
after(() => server.stop());

for (const name of names) {
    test(name, async (t) => {
        const { id } = await createWorld(server);
        const proxy = await startProxy(t, server);
        if (name.includes('Silent')) {
            proxy.meddlers.push(async (forward) => {
                proxy.stallStreams();
                (await forward())();
            });
        }
        await assert.doesNotReject(
            promisify(execFile)('mono', [built('Checks.exe'), proxy.url, id, name]),
        );
    });
}
