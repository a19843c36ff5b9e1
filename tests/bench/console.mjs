// The console's frame rate in Chromium. A trial has three scenes, and gives the figures of the worst.
import { setTimeout as pause } from 'node:timers/promises';
import { launchChromium, openWindow } from '../browser/browser.mjs';
import { createWorld } from '../clients/worlds.mjs';
import { onBothCores, startDetent } from './machine.mjs';
import { townOf } from './town.mjs';

const SCENE_MS = 3000;
const KINDS = ['door', 'lever', 'pickup', 'toggle', 'instant'];

const gridOf = (side, spacing) =>
    Array.from({ length: side * side }, (_, i) => ({
        id: `object-${i}`,
        preset: KINDS[(i + Math.floor(i / side) * 2) % KINDS.length],
        cooldownMs: 2000,
        position: [(i % side) * spacing, Math.floor(i / side) * spacing, 100],
    }));

/** Runs in the page. It zooms a little in each frame, so that every frame is drawn anew. */
async function frameStamps(sceneMs) {
    const { document, requestAnimationFrame, WheelEvent } = globalThis;
    const map = document.getElementById('map');
    const { left, top, width, height } = map.getBoundingClientRect();
    const middle = { clientX: left + width / 2, clientY: top + height / 2 };
    const stamps = [await new Promise(requestAnimationFrame)];
    while (stamps.at(-1) - stamps[0] < sceneMs) {
        const deltaY = stamps.length % 2 ? 4 : -4;
        map.dispatchEvent(new WheelEvent('wheel', { ...middle, deltaY }));
        stamps.push(await new Promise(requestAnimationFrame));
    }
    return stamps;
}

/** The main thread's CPU time depends far less than the rate on what else the machine is doing. */
async function measure({ page }) {
    const devtools = await page.context().newCDPSession(page);
    await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
    const stamps = await page.evaluate(frameStamps, SCENE_MS);
    const { metrics } = await devtools.send('Performance.getMetrics');
    await devtools.detach();
    const frames = stamps.length - 1;
    return {
        fps: (1000 * frames) / (stamps.at(-1) - stamps[0]),
        frameMs: (1000 * metrics.find(({ name }) => name === 'TaskDuration').value) / frames,
    };
}

async function whileWalking(window, key) {
    const before = await window.text('#actor-place');
    await window.keyboard.down(key);
    const figures = await measure(window);
    await window.keyboard.up(key);
    if ((await window.text('#actor-place')) === before) throw new Error('the avatar did not walk');
    return figures;
}

/** A tenth of the objects each second. */
async function keepPressing(world, objects, signal) {
    for (let next = 0; !signal.aborted;) {
        const ops = Array.from({ length: objects.length / 100 }, () => {
            next = (next + 7919) % objects.length;
            return { op: 'press', object: objects[next].id, actor: 'bot' };
        });
        await Promise.all([world.call('POST', '/batch', { ops }), pause(100)]);
    }
}

async function play(document, middleId, colorName) {
    const server = await startDetent({ store: 'memory' });
    const world = await createWorld(server, document);
    const browser = await onBothCores(launchChromium);
    const done = new AbortController();
    try {
        const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
        const window = await openWindow(context, server, { world: world.id, up: 'z' });
        await window.draws(colorName);
        const openMs = await window.page.evaluate(() => performance.now());
        const pressing = keepPressing(world, document.objects, done.signal);
        const scenes = [await measure(window)];
        await window.visit(middleId, '');
        scenes.push(await whileWalking(window, 'd'));
        await window.click('Zoom out');
        await window.click('Zoom out');
        scenes.push(await whileWalking(window, 'a'));
        done.abort();
        await pressing;
        await window.close();
        return {
            fps: Math.min(...scenes.map(({ fps }) => fps)),
            frameMs: Math.max(...scenes.map(({ frameMs }) => frameMs)),
            openMs,
        };
    } finally {
        done.abort();
        await browser.close();
    }
}

export const consoleTrials = {
    consoleObjects: () => play({ objects: gridOf(100, 300) }, 'object-5050', 'door'),
    consoleTriangles: () =>
        play({ ...JSON.parse(townOf(200_000)), objects: gridOf(20, 700) }, 'object-210', 'ground'),
};
