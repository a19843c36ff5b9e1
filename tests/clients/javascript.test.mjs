// What only the JavaScript client promises.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { after, test } from 'node:test';

import { WebSocket } from 'ws';

import { Service, World } from '../../api/clients/js/detent.js';
import { sourcePath, startServer } from '../support/server.mjs';
import { startProxy } from './proxy.mjs';
import { createWorld, eventually } from './worlds.mjs';

const key = 'a-key-for-the-client-0123456789abcdef';
const server = await startServer({ key });
after(() => server.stop());

function clientOf({ id }, url = server.url, options = {}) {
    const backoff = { firstMs: 10, mostMs: 50 };
    return new World(new Service(url, { token: key, WebSocket, backoff, ...options }), id);
}

async function follow(t, client, filter) {
    const subscription = client.subscribe(filter);
    t.after(() => subscription.close());
    await subscription.ready();
    return subscription;
}

test('ids that a URL would mangle reach the right object', async (t) => {
    const ids = ['.', '..', 'a/b', 'a b+c', '%41', 'x?y#z', '$&', "é'🚪"];
    const objects = [...ids, 'A'].map((id) => ({ id, preset: 'toggle' }));
    const client = clientOf(await createWorld(server, { objects }, 'a/b?é %'));
    const { mirror } = await follow(t, client, { objects: ids });
    for (const id of ids) {
        assert.equal((await client.press(id, { actor: id })).object.id, id);
        assert.equal((await client.get(id)).value, 1);
    }
    assert.deepEqual([...mirror.objects.keys()].sort(), ids.sort());
    await assert.rejects(client.set('..', { vaule: 1 }), { status: 400, code: 'unknown_field' });
    assert.throws(() => clientOf({ id: '..' }), /cannot name the world/);
});

test('a link that goes silent is noticed and resumed', async (t) => {
    const world = await createWorld(server);
    const proxy = await startProxy(t, server);
    const { mirror } = await follow(t, clientOf(world, proxy.url), { heartbeatMs: 300 });
    const changes = [];
    mirror.on('value', ({ id }, _previous, first) => changes.push([id, first]));
    proxy.stallStreams();
    await world.press('door');
    await eventually(() => assert.deepEqual(changes, [['door', false]]));
});

test('a token that expires is renewed through the function', async (t) => {
    const world = await createWorld(server);
    const seen = [];
    async function token() {
        const ttlMs = seen.includes('token_expired') ? undefined : 1500;
        return (await world.call('POST', '/tokens', { role: 'viewer', ttlMs })).token;
    }
    const subscription = clientOf(world, server.url, { token }).subscribe();
    t.after(() => subscription.close());
    subscription.on('status', (status, cause) => seen.push(cause?.code ?? status));
    await eventually(() => assert.deepEqual(seen.slice(-2), ['token_expired', 'live']));
});

test('giving up names the request id, under which the write can still be settled', async (t) => {
    const world = await createWorld(server);
    const proxy = await startProxy(t, server);
    proxy.meddlers.push((forward, response) => forward().then(() => response.destroy()));
    const client = clientOf(world, proxy.url, { retryForMs: 0 });
    const { code, requestId } = await client.press('gem', { actor: 'ada' }).catch((error) => error);
    assert.equal(code, 'no_answer');
    const { outcome, repeat } = await client.press('gem', { actor: 'ada', requestId });
    assert.deepEqual([outcome, repeat], ['committed', true]);
});

test('a batch whose reply is lost happens once', async (t) => {
    const world = await createWorld(server);
    const proxy = await startProxy(t, server);
    proxy.meddlers.push((forward, response) => forward().then(() => response.destroy()));
    const client = clientOf(world, proxy.url);
    const { cursor } = await client.describe();
    const { results } = await client.batch([{ op: 'press', object: 'door', actor: 'ada' }]);
    assert.equal(results[0].repeat, true);
    const { events } = await client.events({ after: cursor, types: ['committed', 'cancelled'] });
    assert.equal(events.length, 1);
});

test('waiting for a world that does not exist fails with the reason', async (t) => {
    await assert.rejects(follow(t, clientOf({ id: 'nowhere' })), { code: 'unknown_world' });
});

test('the packed module imports, and its types catch a mistake', () => {
    const [source, project] = ['source', 'project'].map((name) => join(server.directory, name));
    const installed = join(project, 'node_modules/detent-client');
    const env = { ...process.env, PATH: `${sourcePath('node_modules/.bin')}:${process.env.PATH}` };
    cpSync(sourcePath('api/clients/js'), source, { recursive: true });
    mkdirSync(installed, { recursive: true });
    const packed = execFileSync('npm', ['pack', '--silent'], {
        cwd: source,
        env,
        encoding: 'utf8',
    });
    execFileSync('tar', [
        '-xzf',
        join(source, packed.trim()),
        '--strip-components=1',
        '-C',
        installed,
    ]);

    const game = `import { Service, World, type Answer } from 'detent-client';
    const answer: Answer = await new World(new Service('http://a'), 'w').press('door');
    if (answer.outcome === 'comitted') console.log(answer.item);`;
    writeFileSync(join(project, 'game.mts'), game);
    const flags = ['--strict', '--noEmit', '--module', 'nodenext', '--skipDefaultLibCheck'];
    const { stdout } = spawnSync('tsc', [...flags, 'game.mts'], {
        cwd: project,
        env,
        encoding: 'utf8',
    });
    assert.match(stdout, /^game\.mts\(3,9\): error TS2367: .*"comitted".*\n$/);

    const script =
        "import('detent-client').then((client) => console.log(client.decodeDoor(2).locked))";
    assert.equal(`${execFileSync(process.execPath, ['-e', script], { cwd: project })}`, 'true\n');
});
