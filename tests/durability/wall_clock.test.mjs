// Steps the service's wall clock with libfaketime, and leaves its steady clock alone.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { startServer } from '../support/server.mjs';

const WORLD = '/v1/worlds/clock';
const HOUR_MS = 3600 * 1000;
const DAY_MS = 24 * HOUR_MS;

function findFaketime() {
    const command = "find /usr/lib* /usr/local/lib -maxdepth 3 -name 'libfaketimeMT.so.1' || true";
    const [path] = execSync(command, { encoding: 'utf8' }).split('\n');
    assert.ok(path, 'libfaketime is not installed; run deploy/setup.sh --tests');
    return path;
}

async function startWithOwnClock(context) {
    const folder = mkdtempSync(join(tmpdir(), 'detent-clock-'));
    context.after(() => rmSync(folder, { recursive: true }));
    const offset = join(folder, 'offset');
    const setDays = (days) => {
        writeFileSync(`${offset}.new`, `${days < 0 ? '' : '+'}${days}d\n`);
        renameSync(`${offset}.new`, offset);
    };
    setDays(0);
    const environment = {
        LD_PRELOAD: findFaketime(),
        FAKETIME_TIMESTAMP_FILE: offset,
        FAKETIME_NO_CACHE: '1',
        FAKETIME_DONT_FAKE_MONOTONIC: '1',
        ASAN_OPTIONS: 'verify_asan_link_order=0',
    };
    const server = await startServer({ environment, key: 'a-key-that-is-long-enough-for-a-test' });
    context.after(() => server.stop());
    const objects = [
        { id: 'slow', preset: 'door', autoCloseMs: HOUR_MS },
        { id: 'quick', preset: 'door', autoCloseMs: 700 },
    ];
    const created = await server.call('PUT', WORLD, { settings: { expireAfterMs: HOUR_MS }, objects });
    assert.equal(created.status, 201);
    return { server, setDays };
}

const call = async (server, ...request) => (await server.call(...request)).body;
const open = (server, door) => call(server, 'POST', `${WORLD}/objects/${door}/press`, { actor: 'a' });
const get = (server, door) => call(server, 'GET', `${WORLD}/objects/${door}`);

// A token's expiry is in wall time, so it shows whether the step really reached the service.
async function daysOffset(server) {
    const { token } = await call(server, 'POST', `${WORLD}/tokens`, { role: 'viewer', ttlMs: 1000 });
    const { exp } = JSON.parse(Buffer.from(token.split('.')[1], 'base64url'));
    return Math.round((exp * 1000 - Date.now()) / DAY_MS);
}

for (const days of [3, -3]) {
    test(`a step of ${days} days changes no running timer`, async (context) => {
        const { server, setDays } = await startWithOwnClock(context);
        await open(server, 'slow');
        const startedMs = performance.now();
        const opened = await open(server, 'quick');
        setDays(days);
        assert.equal(await daysOffset(server), days);

        const poll = `${WORLD}/events?after=${opened.cursor}&waitMs=20000`;
        const { events, now } = await call(server, 'GET', poll);
        assert.deepEqual(
            events.map(({ object, value, at }) => ({ object, value, at })),
            [{ object: 'quick', value: 0, at: opened.now + 700 }],
        );
        assert.ok(now - opened.now <= performance.now() - startedMs + 2, 'world time ran ahead');
        assert.equal((await get(server, 'slow')).object.value, 1);
    });
}

test('downtime counts forward by the wall clock, and never back', async (context) => {
    const { server, setDays } = await startWithOwnClock(context);
    await server.call('PUT', WORLD, { settings: { expireAfterMs: 0 } });
    const opened = await open(server, 'slow');
    setDays(-3);
    await server.restart();
    const early = await get(server, 'slow');
    assert.equal(early.object.value, 1);
    assert.ok(early.now >= opened.now && early.now < HOUR_MS);

    await server.stop();
    setDays(-2);
    await server.restart();
    const late = await get(server, 'slow');
    assert.deepEqual([late.object.value, Math.round(late.now / DAY_MS)], [0, 1]);
});

test('after downtime an overdue hold is lost, and the rest fires once, in order', async (context) => {
    const { server, setDays } = await startWithOwnClock(context);
    const relock = { on: 'changed', when: { equals: 0 }, do: 'lock', afterMs: HOUR_MS };
    const objects = [
        { id: 'hold', preset: 'toggle', holdMs: HOUR_MS },
        { id: 'door', preset: 'door', autoCloseMs: 2 * HOUR_MS, effects: [relock] },
        { id: 'chest', preset: 'toggle', payload: { kind: 'delay', durationMs: 3 * HOUR_MS } },
    ];
    await server.call('PUT', WORLD, { objects });
    const ops = objects.map(({ id }) => ({ op: 'press', object: id, actor: id }));
    const { results, cursor } = await call(server, 'POST', `${WORLD}/batch`, { ops });
    await server.kill();
    setDays(1);
    await server.restart();

    const poll = `${WORLD}/events?types=state&objects=door,chest&after=${cursor}`;
    const { events } = await call(server, 'GET', poll);
    assert.deepEqual(
        events.map(({ object, value, at }) => ({ object, value, at })),
        [
            { object: 'door', value: 0, at: results[1].now + 2 * HOUR_MS },
            { object: 'chest', value: 1, at: results[2].now + 3 * HOUR_MS },
        ],
    );
    const { run } = await call(server, 'GET', `${WORLD}/runs/${results[0].run.id}`);
    assert.deepEqual([run.result, run.reason], ['cancelled', 'lost']);
    assert.equal((await get(server, 'hold')).object.value, 0);

    // The lock was armed during the catch-up, so its hour counts from the restart.
    const { timers } = await call(server, 'GET', `${WORLD}/export`);
    assert.deepEqual(timers.map(({ kind, inMs }) => [kind, Math.round(inMs / HOUR_MS)]), [['effect', 1]]);
});

test('downtime does not count against a receipt, however often it comes', async (context) => {
    const { server, setDays } = await startWithOwnClock(context);
    await server.call('PUT', WORLD, { settings: { expireAfterMs: 0 } });
    const press = { actor: 'a', requestId: 'once' };
    const send = () => call(server, 'POST', `${WORLD}/objects/slow/press`, press);
    const first = await send();
    for (const days of [1, 2]) {
        await server.kill();
        setDays(days);
        await server.restart();
        const again = await send();
        assert.ok(again.now >= days * DAY_MS);
        assert.deepEqual([again.repeat, again.run.id], [true, first.run.id]);
    }
});
