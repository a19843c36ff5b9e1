// What the examples promise beyond the scenarios that every client plays.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import process from 'node:process';
import { after, test } from 'node:test';

import { sourcePath, startServer } from '../support/server.mjs';
import { built } from './drivers.mjs';
import { launchHost, overLines } from './hosts.mjs';
import { loseTheAnswer, refuseWith } from './proxy.mjs';
import { createWorld, eventually } from './worlds.mjs';

const key = 'a-key-for-the-examples-0123456789abcdef';
const server = await startServer({ key });
after(() => server.stop());

const node = (path) => [process.execPath, sourcePath(path)];
const COMMANDS = {
    js: (url, { id }) => [...node('api/clients/js/examples/watch.mjs'), url, id],
    csharp: (url, { id }) => ['mono', built('Watch.exe'), url, id],
    http: (url, { path }) => [
        ...[process.execPath, '--require', sourcePath('tests/clients/wake-late.cjs')],
        ...[sourcePath('docs/examples/http-only.mjs'), url + path],
    ],
};

function launch(t, language, token = key) {
    const start = overLines((place) => COMMANDS[language](place.url, place.world));
    return launchHost(t, server, start, { token });
}

async function launchLive(t, language) {
    const example = await launch(t, language);
    await example.expect('door is 0', 'gem is 0');
    return example;
}

for (const language of ['js', 'csharp']) {
    test(`${language}: a clean stop is reported as a restart`, async (t) => {
        const { statuses } = await launchLive(t, language);
        await server.stop();
        await server.restart();
        await eventually(() => assert.match(statuses.join('\n'), /^reconnecting restarting/im));
    });

    test(`${language}: a limit is waited out only if the service says that it passes`, async (t) => {
        const { proxy, press, expect } = await launchLive(t, language);
        proxy.meddlers.push(refuseWith(429, 'limit_reached'));
        press('door');
        await expect('limit_reached: No.');
        proxy.meddlers.push(refuseWith(429, 'limit_reached', { 'retry-after': '1' }));
        press('door');
        await expect('door goes from 0 to 1', 'committed');
    });

    test(`${language}: a failure after a lost answer says that the outcome is unknown`, async (t) => {
        const { proxy, press, expect } = await launchLive(t, language);
        proxy.meddlers.push(loseTheAnswer, refuseWith(401, 'unauthorized'));
        press('door');
        await expect('door goes from 0 to 1', 'unauthorized: The outcome is unknown. No.');
    });

    test(`${language}: a late reply does not overwrite a newer push`, async (t) => {
        const { world, proxy, press, expect, finish } = await launchLive(t, language);
        const held = new Promise((resolve) => proxy.meddlers.push((forward) => resolve(forward())));
        press('door');
        const reply = await held;
        await world.press('door');
        await expect('door goes from 0 to 1', 'door goes from 1 to 0');
        reply();
        await expect('committed');
        await world.press('door');
        await expect('door goes from 0 to 1');
        await finish();
    });

    test(`${language}: a proxy's own error page is retried`, async (t) => {
        const { proxy, press, expect } = await launchLive(t, language);
        proxy.meddlers.push((_, response) => response.writeHead(502).end('<h1>Bad Gateway</h1>'));
        press('gem');
        await expect('gem goes from 0 to 3', 'committed gem.red');
    });
}

test('the loop for HTTP-only hosts survives a lost reply, a restart and a new world', async (t) => {
    const { world, proxy, press, expect, finish } = await launch(t, 'http');
    await expect('2 objects');
    await world.press('door');
    await expect('door goes from 0 to 1');
    const loseThePress = async (forward, response) => {
        const reply = await forward();
        if (proxy.posts.at(-1).includes('press')) {
            await server.restart();
            response.destroy();
        } else {
            proxy.meddlers.push(loseThePress);
            reply();
        }
    };
    proxy.meddlers.push(loseThePress);
    press('door');
    await expect('door goes from 1 to 0', 'committed');
    proxy.meddlers.push(async (forward) => {
        await world.call('DELETE', '');
        await world.call('PUT', '', { objects: [] });
        (await forward())();
    });
    await expect('0 objects');
    await finish();
});

test('the loop for HTTP-only hosts gives a press up before its receipt can be gone', async (t) => {
    const { world, proxy, child, press, expect, finish } = await launch(t, 'http');
    await expect('2 objects');
    const sleepThroughTheWindow = async (forward, response) => {
        if (!proxy.posts.at(-1).includes('press')) {
            proxy.meddlers.push(sleepThroughTheWindow);
            (await forward())();
            return;
        }
        await forward();
        await world.call('POST', '/clock', { advanceMs: 400_000 });
        child.kill('SIGUSR2');
        await expect('awake');
        response.destroy();
    };
    proxy.meddlers.push(sleepThroughTheWindow);
    press('door');
    await eventually(() => assert.equal(proxy.posts.join().includes('press'), true));
    await eventually(() => assert.equal(proxy.posts.at(-1).includes('press'), false));
    await expect('The outcome of pressing door is unknown.', 'door goes from 0 to 1');
    assert.equal((await world.get('door')).value, 1);
    await finish();
});

test('the inventory example stops at a limit that waiting does not lift', async (t) => {
    const full = await startServer({ flags: ['--max-consumers', '1'] });
    t.after(() => full.stop());
    const world = await createWorld(full);
    await world.call('PUT', '/consumers/other');
    const [program, script] = node('docs/examples/grant-items.mjs');
    const args = [script, full.url + world.path, join(full.directory, 'save.json')];
    const { status, stderr } = spawnSync(program, args, { encoding: 'utf8', timeout: 30_000 });
    assert.equal(status, 1);
    assert.match(stderr, /--max-consumers/);
});
