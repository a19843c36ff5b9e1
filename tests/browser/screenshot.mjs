// Stages a moment of the heist example and saves the console's picture of it.
//
//     DETENT_BINARY=build/detent node tests/browser/screenshot.mjs docs/console.png
import { readFileSync } from 'node:fs';
import process from 'node:process';

import { createWorld } from '../clients/worlds.mjs';
import { startServer } from '../support/server.mjs';
import { launchChromium, openWindow } from './browser.mjs';

const heist = JSON.parse(
    readFileSync(new URL('../../schemas/examples/heist.json', import.meta.url)),
);
heist.settings = { ...heist.settings, clock: 'manual', detection: { gatherMs: 0, minHoldMs: 0 } };

const [browser, server] = await Promise.all([launchChromium(), startServer({ store: 'memory' })]);
const world = await createWorld(server, heist, 'heist');
const advance = (advanceMs) => world.call('POST', '/clock', { advanceMs });
const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
const window = await openWindow(context, server, { world: 'heist', actor: 'ada' });

await window.shows('#connection', 'Live');
await advance(61_250);
await window.visit('keycard', 'Red keycard');
await window.press('e');
await advance(7400);
await window.visit('airlock-outer', 'Outer airlock');
await window.press('e', /Locked/);
await world.call('POST', '/objects/staff-door/state', { open: true });
for (const actor of ['cyd', 'dov', 'eli']) await world.press('terminal', actor);
await advance(640);
await window.select('vault');
await window.addActor('bob');
for (const point of ['left', 'right']) {
    await window.click(point, '#inspector');
    await window.shows('#prompt', new RegExp(`${point} .* must hold`));
    await window.press('h', /started/);
    if (point === 'left') await window.keyboard.press('n');
}
await window.advance('+1 s');
await window.shows('#prompt', 'Holding: 2 actors');
await window.shows('#notice', /^$/);
await window.page.mouse.move(850, 20);
await window.page.screenshot({ path: process.argv[2] ?? 'console.png' });
await window.close();
await Promise.all([browser.close(), server.stop()]);
