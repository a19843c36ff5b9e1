// Measures the console with 10,000 objects, 1,000 of which change each second.
//
//     DETENT_BINARY=build/detent node tests/browser/frames.mjs
import { setTimeout as pause } from 'node:timers/promises';

import { createWorld } from '../clients/worlds.mjs';
import { startServer } from '../support/server.mjs';
import { launchBrowser, openWindow } from './browser.mjs';

const SIDE = 100;
const FRAMES = 300;
const KINDS = ['door', 'lever', 'pickup', 'toggle', 'instant'];

const objects = Array.from({ length: SIDE * SIDE }, (_, i) => ({
    id: `object-${i}`,
    preset: KINDS[(i + Math.floor(i / SIDE) * 2) % KINDS.length],
    cooldownMs: 2000,
    position: [(i % SIDE) * 300, Math.floor(i / SIDE) * 300, 100],
}));

/** Runs in the page. It zooms a little each frame, so that every frame is drawn anew. */
async function measure(frames) {
    const map = document.getElementById('map');
    const { left, top, width, height } = map.getBoundingClientRect();
    const middle = { clientX: left + width / 2, clientY: top + height / 2 };
    const stamps = [];
    while (stamps.length <= frames) {
        map.dispatchEvent(
            new WheelEvent('wheel', { ...middle, deltaY: stamps.length % 2 ? 4 : -4 }),
        );
        stamps.push(await new Promise(requestAnimationFrame));
    }
    const gaps = stamps
        .slice(1)
        .map((stamp, i) => stamp - stamps[i])
        .sort((a, b) => a - b);
    const rounded = (number) => Number(number.toFixed(1));
    return {
        'frames a second': rounded((frames * 1000) / (stamps.at(-1) - stamps[0])),
        'median ms': rounded(gaps[frames >> 1]),
        'p99 ms': rounded(gaps[Math.floor(frames * 0.99)]),
    };
}

async function keepPressing(world, signal) {
    for (let next = 0; !signal.aborted;) {
        const ops = Array.from({ length: 100 }, () => {
            next = (next + 7919) % objects.length;
            return { op: 'press', object: objects[next].id, actor: 'bot' };
        });
        await Promise.all([world.call('POST', '/batch', { ops }), pause(100)]);
    }
}

const [browser, server] = await Promise.all([launchBrowser(), startServer({ store: 'memory' })]);
const world = await createWorld(server, { objects });
const window = await openWindow(
    browser,
    server,
    { world: world.id },
    { viewport: { width: 1440, height: 900 } },
);
await window.shows('#object-count', '10,000');
console.log(
    `listed ${Math.round(await window.page.evaluate(() => performance.now()))} ms after navigation`,
);

const done = new AbortController();
const pressing = keepPressing(world, done.signal);
const results = { 'all in view': await window.page.evaluate(measure, FRAMES) };
await window.visit('object-5050');
results['playing, close up'] = await window.page.evaluate(measure, FRAMES);
await window.click('Zoom out');
await window.click('Zoom out');
results['playing, most glyphs'] = await window.page.evaluate(measure, FRAMES);
console.table(results);
done.abort();
await pressing;
await window.close();
await Promise.all([browser.close(), server.stop()]);
