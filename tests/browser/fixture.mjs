// What each file of browser tests starts with: one browser, one service, and a page for each test.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import process from 'node:process';
import { after } from 'node:test';

import { createWorld } from '../clients/worlds.mjs';
import { startServer } from '../support/server.mjs';
import { launchChromium, openWindow } from './browser.mjs';

export const KEY = 'a-key-for-the-console-0123456789abcdef';
export const settings = {
    clock: 'manual',
    detection: { gatherMs: 0, minHoldMs: 0, losGraceMs: 0 },
};
export const at = (x, y = 0, z = 100) => ({ position: [x, y, z] });

/** A box by its least and its greatest corner. */
export const box = (id, least, most, rest) => ({
    id,
    center: least.map((number, i) => (number + most[i]) / 2),
    size: least.map((number, i) => most[i] - number),
    ...rest,
});

export async function setUp({ launch = launchChromium, ...options } = {}) {
    const [browser, server] = await Promise.all([
        launch(),
        startServer({ store: 'memory', ...options }),
    ]);
    after(() => Promise.all([browser.close(), server.stop()]));
    const permissions =
        launch === launchChromium ? ['clipboard-read', 'clipboard-write'] : undefined;
    const context = await browser.newContext({
        viewport: { width: 1200, height: 760 },
        permissions,
    });

    async function open(t, address, on = server) {
        const window = await openWindow(context, on, address);
        t.after(() => window.close());
        return window;
    }

    async function openLive(t, world, { token = options.key, ...address } = {}) {
        const window = await open(t, { world: world.id, actor: 'ada', ...address });
        if (token) await window.signIn(token);
        await window.shows('#connection', 'Live');
        return window;
    }

    const worldWith = (objects, rest) => createWorld(server, { settings, objects, ...rest });

    /** As it is shipped, but on a manual clock. */
    function example(name, id) {
        const world = JSON.parse(
            readFileSync(new URL(`../../schemas/examples/${name}.json`, import.meta.url)),
        );
        return createWorld(server, { ...world, settings: { ...world.settings, ...settings } }, id);
    }

    return { server, open, openLive, worldWith, example };
}

/** Runs the latest action's curl in a shell. */
export async function runCopiedCurl(window) {
    await window.click('Copy curl');
    await window.shows('#action-log', 'Copied');
    const command = await window.page.evaluate(() => navigator.clipboard.readText());
    const env = { PATH: process.env.PATH, DETENT_KEY: KEY };
    return { command, answer: JSON.parse(execFileSync('sh', { env, input: `${command} -s` })) };
}
