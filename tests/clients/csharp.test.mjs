// Runs each check of Checks.cs under Mono, against a world of its own.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { promisify } from 'node:util';

import { sourcePath, startServer } from '../support/server.mjs';
import { built } from './drivers.mjs';
import { loseTheAnswer, startProxy } from './proxy.mjs';
import { DOOR_AND_GEM, createWorld } from './worlds.mjs';

const source = readFileSync(sourcePath('tests/clients/Checks.cs'), 'utf8');
const names = source.match(/(?<=public static void )\w+/g);
const key = 'a-key-for-the-checks-0123456789abcdef';
const server = await startServer({ key });
after(() => server.stop());

const pass = async (forward) => (await forward())();

/** What the proxy does to the first requests of the checks that need it. */
const MEDDLING = {
    ASilentLinkIsNoticedAndResumed: (proxy) => [
        (forward) => {
            proxy.stallStreams();
            return pass(forward);
        },
    ],
    AFilterThatIsCutOffLeavesNoGap(proxy) {
        proxy.watches = (message) => message.includes('"filter"');
        return [loseTheAnswer];
    },
    AnEmptyRequestIdIsReplaced: () => [loseTheAnswer],
    ASuspendedGameDoesNotPressAgainLate: (_proxy, game) => [
        pass,
        async (forward, response) => {
            await loseTheAnswer(forward, response);
            // Inside the back-off of 750 ms or more, and for longer than it may go on trying.
            await pause(200);
            game.kill('SIGSTOP');
            await pause(2000);
            game.kill('SIGCONT');
        },
    ],
};

for (const name of names) {
    test(name, async (t) => {
        const settings = { ...DOOR_AND_GEM.settings, guests: true };
        const { id } = await createWorld(server, { ...DOOR_AND_GEM, settings });
        const proxy = await startProxy(t, server);
        const check = promisify(execFile)('mono', [built('Checks.exe'), proxy.url, id, name, key]);
        proxy.meddlers.push(...(MEDDLING[name]?.(proxy, check.child) ?? []));
        await assert.doesNotReject(check);
    });
}
