// Stages a moment of the heist example and saves the console's picture of it.
//
//     DETENT_BINARY=build/detent node tests/browser/screenshot.mjs docs/console.png
import { readFileSync } from 'node:fs';
import process from 'node:process';
import { setTimeout as pause } from 'node:timers/promises';

import { createWorld } from '../clients/worlds.mjs';
import { startServer } from '../support/server.mjs';
import { launchBrowser, openWindow } from './browser.mjs';

const heist = JSON.parse(
    readFileSync(new URL('../../schemas/examples/heist.json', import.meta.url)),
);
heist.settings = { ...heist.settings, clock: 'manual', detection: { gatherMs: 0, minHoldMs: 0 } };

const [browser, server] = await Promise.all([launchBrowser(), startServer({ store: 'memory' })]);
const world = await createWorld(server, heist, 'heist');
const advance = (advanceMs) => world.call('POST', '/clock', { advanceMs });
const viewport = { width: 1440, height: 900 };
const window = await openWindow(browser, server, { world: 'heist', actor: 'ada' }, { viewport });
const { keyboard } = window.page;

await window.shows('#connection', 'Live');
await advance(61_250);
await window.visit('keycard', 'Red keycard');
await keyboard.press('e');
await window.shows('#notice', 'Got');
await advance(7400);
await window.visit('airlock-outer', 'Outer airlock');
await keyboard.press('e');
await window.shows('#notice', 'Locked');
await advance(1300);
await world.call('POST', '/objects/staff-door/state', { open: true });
for (const actor of ['bea', 'cyd', 'dov']) await world.press('terminal', actor);
await advance(640);
await world.call('POST', '/objects/vault/press', { actor: 'eli', point: 'left' });
await window.select('vault');
await window.click('right');
await window.shows('#prompt-title', 'Vault');
await keyboard.down('e');
await window.shows('#prompt', 'Holding');
await window.click('+1 s');
await window.page.mouse.move(700, 20);
await pause(600);
await window.page.screenshot({ path: process.argv[2] ?? 'console.png' });
await window.close();
await Promise.all([browser.close(), server.stop()]);
