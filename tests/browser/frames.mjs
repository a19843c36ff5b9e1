// Measures the console with 10,000 objects, 1,000 of which are pressed each second.
//
//     DETENT_BINARY=build/detent node tests/browser/frames.mjs
import { setTimeout as pause } from 'node:timers/promises';

import { createWorld } from '../clients/worlds.mjs';
import { startServer } from '../support/server.mjs';
import { launchBrowser, openWindow } from './browser.mjs';

const SIDE = 100;
const SCENE_MS = 5000;
const KINDS = ['door', 'lever', 'pickup', 'toggle', 'instant'];

const objects = Array.from({ length: SIDE * SIDE }, (_, i) => ({
    id: `object-${i}`,
    preset: KINDS[(i + Math.floor(i / SIDE) * 2) % KINDS.length],
    cooldownMs: 2000,
    position: [(i % SIDE) * 300, Math.floor(i / SIDE) * 300, 100],
}));

/** Runs in the page. It zooms a little each frame, so that every frame is drawn anew. */
async function frameGaps(sceneMs) {
    const map = document.getElementById('map');
    const { left, top, width, height } = map.getBoundingClientRect();
    const middle = { clientX: left + width / 2, clientY: top + height / 2 };
    const stamps = [await new Promise(requestAnimationFrame)];
    while (stamps.at(-1) - stamps[0] < sceneMs) {
        map.dispatchEvent(
            new WheelEvent('wheel', { ...middle, deltaY: stamps.length % 2 ? 4 : -4 }),
        );
        stamps.push(await new Promise(requestAnimationFrame));
    }
    return stamps.slice(1).map((stamp, i) => stamp - stamps[i]);
}

/** The main thread's CPU time depends far less than the rate on what else the machine is doing. */
async function measure(page) {
    const devtools = await page.context().newCDPSession(page);
    await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
    const gaps = (await page.evaluate(frameGaps, SCENE_MS)).sort((a, b) => a - b);
    const { metrics } = await devtools.send('Performance.getMetrics');
    await devtools.detach();
    const cpuMs = 1000 * metrics.find(({ name }) => name === 'TaskDuration').value;
    const rounded = (number) => Number(number.toFixed(1));
    return {
        'frames a second': rounded((gaps.length * 1000) / gaps.reduce((sum, gap) => sum + gap)),
        'p99 frame ms': rounded(gaps[Math.floor(gaps.length * 0.99)]),
        'main thread ms a frame': rounded(cpuMs / gaps.length),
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
const results = { 'all in view': await measure(window.page) };
await window.visit('object-5050');
results['playing, close up'] = await measure(window.page);
await window.click('Zoom out');
await window.click('Zoom out');
results['playing, further out'] = await measure(window.page);
console.table(results);
done.abort();
await pressing;
await window.close();
await Promise.all([browser.close(), server.stop()]);
