// Each client's example against the real service, through restarts and a bad network.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import process from 'node:process';
import { createInterface } from 'node:readline';
import { after, test } from 'node:test';

import { sourcePath, startServer } from '../support/server.mjs';
import { built } from './drivers.mjs';
import { loseTheAnswer, refuseWith, startProxy } from './proxy.mjs';
import { DOOR_AND_GEM, createWorld, eventually } from './worlds.mjs';

const key = 'a-key-for-the-examples-0123456789abcdef';
const server = await startServer({ key });
after(() => server.stop());

const node = (path) => [process.execPath, sourcePath(path)];
const COMMANDS = {
    js: (url, { id }) => [...node('api/clients/js/examples/watch.mjs'), url, id],
    csharp: (url, { id }) => ['mono', built('Watch.exe'), url, id],
    c: (url, { id }) => [built('c/detent_subscriber'), '127.0.0.1', new URL(url).port, id],
    http: (url, { path }) => [
        ...[process.execPath, '--require', sourcePath('tests/clients/wake-late.cjs')],
        ...[sourcePath('docs/examples/http-only.mjs'), url + path],
    ],
};
const CONNECTION_LINE = /^(live|reconnecting|closed|connected|disconnected|snapshot)|ms left$/i;

/** Starts an example behind a proxy. `expect` takes the next lines that are about objects. */
async function launch(t, language, token = key) {
    const world = await createWorld(server);
    const proxy = await startProxy(t, server);
    const [program, ...args] = COMMANDS[language](proxy.url, world);
    const env = { ...process.env, DETENT_TOKEN: token, DETENT_KEY: token };
    const child = spawn(program, args, { env, stdio: ['pipe', 'pipe', 'inherit'] });
    const closed = once(child, 'close');
    const [lines, statuses] = [[], []];
    createInterface(child.stdout).on('line', (line) => {
        (CONNECTION_LINE.test(line) ? statuses : lines).push(line.replace(/ \(.*\)$/, ''));
    });
    t.after(() => child.kill('SIGKILL'));
    return {
        world,
        proxy,
        statuses,
        child,
        closed,
        type: (id) => child.stdin.write(`${id}\n`),
        async expect(...wanted) {
            await eventually(() =>
                assert.ok(lines.length >= wanted.length, `only ${lines}; ${statuses}`),
            );
            assert.deepEqual(lines.splice(0, wanted.length).sort(), wanted.sort());
        },
        async finish() {
            if (language === 'c') child.kill('SIGTERM');
            else child.stdin.end();
            assert.deepEqual(await closed, [0, null]);
            assert.deepEqual(lines, []);
        },
    };
}

async function launchLive(t, language) {
    const example = await launch(t, language);
    await example.expect('door is 0', 'gem is 0');
    return example;
}

for (const language of ['js', 'csharp', 'c']) {
    test(`${language}: a kill and a clean restart lose no change and repeat none`, async (t) => {
        const { world, proxy, expect, finish } = await launchLive(t, language);
        await world.press('door');
        await expect('door goes from 0 to 1');

        proxy.refusesStreams = true;
        await server.restart();
        await world.press('door');
        await world.press('gem');
        proxy.refusesStreams = false;
        await expect('door goes from 1 to 0', 'gem goes from 0 to 3');

        await server.stop();
        await server.restart();
        await world.call('DELETE', '/objects/gem');
        await world.press('door');
        await expect('gem is gone', 'door goes from 0 to 1');
        await finish();
    });

    test(`${language}: a world made anew during an outage is delivered afresh`, async (t) => {
        const { world, proxy, expect, finish } = await launchLive(t, language);
        await world.press('door');
        await expect('door goes from 0 to 1');
        proxy.refusesStreams = true;
        proxy.cutStreams();
        await world.call('DELETE', '');
        await world.call('PUT', '', { objects: DOOR_AND_GEM.objects.slice(0, 1) });
        proxy.refusesStreams = false;
        await expect('door is 0', 'gem is gone');
        await world.press('door');
        await expect('door goes from 0 to 1');
        await finish();
    });

    test(`${language}: it stops when its world is deleted`, async (t) => {
        const { world, statuses, closed, type, expect, finish } = await launchLive(t, language);
        await world.call('DELETE', '');
        await world.call('PUT', '', DOOR_AND_GEM);
        await eventually(() => assert.match(statuses.join('\n'), /^closed world_deleted/im));
        if (language === 'c') {
            assert.deepEqual(await closed, [0, null]);
        } else {
            // A call still gets its answer, and the new world is not delivered.
            await world.press('gem');
            type('gem');
            await expect('refused Already taken');
        }
        await finish();
    });
}

for (const language of ['js', 'csharp']) {
    test(`${language}: a clean stop is reported as a restart`, async (t) => {
        const { statuses } = await launchLive(t, language);
        await server.stop();
        await server.restart();
        await eventually(() => assert.match(statuses.join('\n'), /^reconnecting restarting/im));
    });

    test(`${language}: a limit is waited out only if the service says that it passes`, async (t) => {
        const { proxy, type, expect } = await launchLive(t, language);
        proxy.meddlers.push(refuseWith(429, 'limit_reached'));
        type('door');
        await expect('limit_reached: No.');
        proxy.meddlers.push(refuseWith(429, 'limit_reached', { 'retry-after': '1' }));
        type('door');
        await expect('door goes from 0 to 1', 'committed');
    });

    test(`${language}: a failure after a lost answer says that the outcome is unknown`, async (t) => {
        const { proxy, type, expect } = await launchLive(t, language);
        proxy.meddlers.push(loseTheAnswer, refuseWith(401, 'unauthorized'));
        type('door');
        await expect('door goes from 0 to 1', 'unauthorized: The outcome is unknown. No.');
    });

    test(`${language}: a late reply does not overwrite a newer push`, async (t) => {
        const { world, proxy, type, expect, finish } = await launchLive(t, language);
        const held = new Promise((resolve) => proxy.meddlers.push((forward) => resolve(forward())));
        type('door');
        const reply = await held;
        await world.press('door');
        await expect('door goes from 0 to 1', 'door goes from 1 to 0');
        reply();
        await expect('committed');
        await world.press('door');
        await expect('door goes from 0 to 1');
        await finish();
    });

    test(`${language}: a press whose reply is lost in a restart is granted once`, async (t) => {
        const { world, proxy, type, expect, finish } = await launchLive(t, language);
        proxy.meddlers.push(
            async (forward, response) => {
                await forward();
                await server.restart();
                response.destroy();
            },
            (_forward, response) => response.writeHead(502).end('<h1>Bad Gateway</h1>'),
        );
        type('gem');
        await expect('gem goes from 0 to 3', 'committed gem.red');
        assert.equal(proxy.posts.length, 3);
        assert.equal(new Set(proxy.posts).size, 1);
        assert.equal((await world.get('gem')).serial, 2);
        type('gem');
        await expect('refused Already taken');
        await finish();
    });

    test(`${language}: a wrong key is named, and its press is not retried`, async (t) => {
        const { proxy, statuses, type } = await launch(t, language, 'wrong');
        type('door');
        const refusals = () => statuses.filter((line) => /^reconnecting unauthorized/i.test(line));
        await eventually(() => assert.ok(refusals().length >= 3, `${statuses}`));
        assert.equal(proxy.posts.length, 1);
    });
}

test('the loop for HTTP-only hosts survives a lost reply, a restart and a new world', async (t) => {
    const { world, proxy, type, expect, finish } = await launch(t, 'http');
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
    type('door');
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
    const { world, proxy, child, type, expect, finish } = await launch(t, 'http');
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
    type('door');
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
