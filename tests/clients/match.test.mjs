// A match's life, through the JavaScript client's helpers. Checks.cs has the same for C#.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { Service, World } from '../../api/clients/js/detent.js';
import { startServer } from '../support/server.mjs';
import { DOOR_AND_GEM, createWorld, eventually } from './worlds.mjs';

const key = 'a-key-for-the-matches-0123456789abcdef';
const server = await startServer({ key });
after(() => server.stop());

const service = new Service(server.url, { token: key, backoff: { firstMs: 10, mostMs: 50 } });
const chest = { id: 'chest', preset: 'pickup', item: 'sword', holdMs: 1000 };
const PATCHED = { ...DOOR_AND_GEM, objects: [...DOOR_AND_GEM.objects, chest] };

async function itemsOf(commits) {
    const items = [];
    for await (const { item } of commits) items.push(item);
    return items;
}

test('a match is made from a level, patched, played, ended and looked into', async () => {
    const [level, match] = ['a/map', new World(service, 'match 1')];
    assert.equal((await service.putLevel(level, DOOR_AND_GEM)).revision, 1);
    const made = await match.applyLevel(level, { settings: { auditMs: 3_600_000 }, ifNoneMatch: '*' });
    assert.deepEqual([made.revision, made.changes.added.count], [1, 2]);
    await assert.rejects(match.applyLevel(level, { ifNoneMatch: '*' }), { status: 412 });
    await match.consumer('bag').create();

    await service.putLevel(level, PATCHED);
    assert.deepEqual((await service.levels()).map(({ id, revision }) => [id, revision]), [[level, 2]]);
    assert.deepEqual((await service.level(level)).document, { schemaVersion: 2, ...PATCHED });
    const [preview] = (await service.rollout(level, { dryRun: true })).worlds;
    assert.deepEqual([preview.changes.added.ids, (await match.describe()).revision], [['chest'], 1]);
    assert.equal((await service.rollout(level)).updated, 1);
    await assert.rejects(match.apply(PATCHED, { ifMatch: made.etag }), { code: 'precondition_failed' });
    await service.deleteLevel(level);

    const { token } = await match.mintToken({ actor: 'ada' });
    const ada = new World(new Service(server.url, { token }), match.id);
    await ada.press('gem');
    await match.revoke('ada');
    await assert.rejects(ada.press('door'), { status: 401 });
    await match.closeMatch();
    assert.equal((await match.press('door', { actor: 'bob' })).reason, 'not_available');
    await match.openMatch();
    await match.press('chest', { actor: 'bob' });
    assert.deepEqual((await service.worlds({ backlog: true })).map(({ id }) => id), [match.id]);
    assert.deepEqual(await itemsOf(match.commits({ actor: 'ada' })), ['gem.red']);

    const bag = [];
    const consumers = { bag: (events) => bag.push(...events.map(({ item }) => item)) };
    await assert.rejects(match.endMatch(consumers, { waitMs: 0 }), { code: 'runs_pending' });
    await match.call({ op: 'advance', advanceMs: 1000 });
    await assert.rejects(match.endMatch(), { code: 'backlog_pending' });
    await match.endMatch(consumers);
    assert.deepEqual(bag, ['gem.red', 'sword']);
    await assert.rejects(match.describe(), { code: 'unknown_world' });
    const search = { world: match.id, since: new Date(Date.now() - 600_000), limit: 1 };
    assert.deepEqual(await itemsOf(service.commits(search)), ['sword', 'gem.red']);
});

test('a consumer acknowledges only what was credited, and follows through a kill -9', async () => {
    const world = await createWorld(server, { objects: [{ id: 'tap', preset: 'instant', item: 'ale' }] });
    const consumer = new World(service, world.id).consumer('bag');
    await consumer.create();
    await world.press('tap');
    await assert.rejects(consumer.drain(() => Promise.reject(new Error('disk full'))), /disk full/);
    await assert.rejects(consumer.delete(), { code: 'backlog_pending' });

    const runs = new Set();
    const stopper = new AbortController();
    const impatient = new Service(server.url, { ...service.options, retryForMs: 0 });
    const following = new World(impatient, world.id)
        .consumer('bag')
        .follow((events) => events.forEach(({ run }) => runs.add(run)), stopper);
    await eventually(() => assert.equal(runs.size, 1));
    await server.restart();
    await world.press('tap');
    await eventually(async () => assert.deepEqual([runs.size, (await consumer.read()).backlog], [2, 0]));
    stopper.abort();
    await following;
    await consumer.delete();
    await assert.rejects(consumer.follow(assert.fail), { code: 'unknown_consumer' });
});
