// Views and their rules, among things that move, hang on others and are carried.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { startServer } from '../support/server.mjs';
import { holds, idsOf, KEY, move, Stage, stand, summary, thing } from './viewing.mjs';

const server = await startServer({ key: KEY, flags: ['--player-burst', '100000'] });
after(() => server.stop());

const advance = (advanceMs) => ({ op: 'advance', advanceMs });
const enable = (object, enabled) => ({ op: 'set', object, enabled });

/** A world with viewDistance, in which ada stands at 0. `sees` checks her stream, a list and `get`. */
async function setUp(t, objects, { settings, ...more } = {}) {
    const stage = await Stage.create(t, server, { viewDistance: 1000, ...settings }, objects, more);
    await stage.run(stand('ada', 0));
    const token = await stage.token('ada');
    const ada = await stage.follow(token);
    async function sees(...ids) {
        await holds(ada, ...ids);
        assert.deepEqual((await stage.read('/objects', token)).objects.map(({ id }) => id), ids);
        for (const { id } of objects) {
            const { status } = await stage.call('GET', `/objects/${id}`, undefined, token);
            assert.equal(status, ids.includes(id) ? 200 : 404, id);
        }
    }
    return { stage, token, ada, sees };
}

test('an object that moves comes and goes, and nobody is told where to', async (t) => {
    const { stage, ada, sees } = await setUp(t, [thing('cart', 5000)]);
    await stage.run(move('cart', 6000), move('cart', 100));
    await sees('cart');
    await stage.run(move('cart', 200));
    await stage.run(move('cart', 7777));
    await sees();
    assert.deepEqual(ada.events.map(summary), ['spawned cart view', 'moved cart', 'removed cart view']);
    assert.doesNotMatch(JSON.stringify(ada.messages), /"x\\":(6000|7777)/);
});

test('a move with a duration is in view while it passes, with all that hangs on it', async (t) => {
    const { stage, ada, sees } = await setUp(t, [thing('seat', 10, { parent: 'train' }), thing('train', -9000)]);
    await stage.run(move('train', 9000, { durationMs: 18000 }), advance(3000));
    await sees();
    await stage.run(advance(6000));
    await sees('seat', 'train');
    assert.equal(ada.events.find(({ object }) => object === 'train').entry.moveEnd, 18000);
    await stage.run(advance(3000));
    await sees();
});

test('on a real clock a view follows a move, and its rider, with no request', async (t) => {
    const objects = [thing('lift', 0), thing('roof', 9000)];
    const { stage, ada } = await setUp(t, objects, { settings: { clock: 'real' } });
    const pose = { position: [0, 0, 0], parent: 'lift' };
    await stage.run({ op: 'actor', actor: 'ada', pose }, move('lift', 9000, { durationMs: 300 }));
    await holds(ada, 'lift', 'roof');
});

test('a far parent is in view for as long as its child is', async (t) => {
    const objects = [thing('bell', -9000, { parent: 'ship' }), thing('hold', 0, { parent: 'ship' })];
    const { stage, ada, sees } = await setUp(t, [...objects, thing('ship', 50000), thing('urn', 0)]);
    await stage.run(move('ship', 9000));
    await sees('bell', 'ship', 'urn');
    await stage.run({ op: 'move', object: 'bell', detach: true });
    await sees('bell', 'urn');
    const start = ada.events.length;
    await stage.run({ op: 'move', object: 'urn', parent: 'hold' });
    await sees('bell', 'hold', 'ship', 'urn');
    assert.deepEqual(ada.events.slice(start).map(summary), ['spawned ship view', 'spawned hold view', 'moved urn']);
    await stage.run({ op: 'remove', object: 'urn' });
    await holds(ada, 'bell');
});

test("what is carried is where its carrier is, and always in that carrier's view", async (t) => {
    const { stage, sees } = await setUp(t, [thing('flag', 5000), thing('pennant', 0, { parent: 'flag' })]);
    await stage.run(stand('bo', 5000), { op: 'move', object: 'flag', carrier: 'bo' });
    await sees();
    await stage.run(stand('bo', 500));
    await sees('flag', 'pennant');
    await stage.run(stand('bo', -5000));
    await sees();
    await stage.run({ op: 'move', object: 'flag', carrier: 'ada' }, stand('ada', 90000));
    await sees('flag', 'pennant');
});

test('a waiting poll is reset when something moves into its view', async (t) => {
    const { stage, token } = await setUp(t, [thing('train', -9000)]);
    await stage.run(move('train', 9000, { durationMs: 18000 }));
    const { cursor } = await stage.read('/objects', token);
    const poll = stage.read(`/events?after=${cursor}&waitMs=20000`, token);
    await stage.run(advance(9000));
    assert.equal((await poll).reset, true);
});

test('what hangs on a secret comes and goes with it', async (t) => {
    const secret = thing('sword', 0, { secret: true, enabled: false });
    const stage = await Stage.create(t, server, {}, [secret, thing('rune', 0, { parent: 'sword' })]);
    const token = await stage.token('ada');
    const [ada, viewer] = [await stage.follow(token), await stage.follow(await stage.token())];
    assert.equal((await stage.call('GET', '/objects/rune', undefined, token)).status, 404);
    await stage.run({ op: 'set', object: 'rune', value: 1 }, enable('sword', true), enable('sword', false));
    await stage.run({ op: 'move', object: 'rune', detach: true });
    await ada.until(() => ada.events.length === 5);
    const told = ['spawned sword', 'spawned rune', 'removed rune', 'removed sword', 'spawned rune'];
    assert.deepEqual(ada.events.map(summary), told.map((event) => `${event} view`));
    await holds(viewer, 'rune', 'sword');
});

test("a filter does not tell a player which chest holds a secret", async (t) => {
    const gem = thing('gem', 0, { parent: 'chest', secret: true, enabled: false, tags: ['loot'] });
    const stage = await Stage.create(t, server, {}, [thing('chest', 0), gem]);
    const follow = async (actor) => stage.follow(await stage.token(actor), { query: 'tags=loot' });
    const [ada, viewer] = [await follow('ada'), await follow()];
    assert.deepEqual([idsOf(ada), idsOf(viewer)], [[], ['chest', 'gem']]);
    await stage.run({ op: 'set', object: 'chest', value: 1 }, enable('gem', true), enable('gem', false));
    await ada.until(() => ada.events.length === 4);
    const told = ['spawned chest', 'spawned gem', 'removed gem', 'removed chest'];
    assert.deepEqual(ada.events.map(summary), told.map((event) => `${event} view`));
    await viewer.until(() => viewer.events.length === 3);
    assert.deepEqual(viewer.events.map(summary), ['state chest', 'state gem', 'state gem']);
});

test('passages and blockers are seen only where their objects are', async (t) => {
    const area = { radius: 100 };
    const zone = (id, x, more) => thing(id, x, { preset: 'zone', area, ...more });
    const objects = [zone('far', 5000), zone('mat', 500), zone('trap', 500, { secret: true, enabled: false })];
    const meshes = [{ id: 'ramp', vertices: [0, 0, 0, 9, 0, 0, 0, 9, 9], triangles: [0, 1, 2] }];
    const { stage, token, ada } = await setUp(t, objects, { settings: { publicRuns: true }, meshes });
    const put = (blocker, ties) => ({ op: 'put_blocker', blocker, mesh: 'ramp', ...ties });
    await stage.run(stand('bo', 5000), put('a', { parent: 'far' }), put('b', { object: 'mat', parent: 'far' }));
    await stage.run(put('c', { parent: 'trap' }), stand('ada', 500), put('d', { parent: 'mat' }));
    await ada.until(() => ada.events.some(({ type }) => type === 'blocker'));
    assert.deepEqual(ada.events.map(summary), ['state mat', 'entered mat', 'blocker']);
    assert.deepEqual((await stage.read('', token)).blockers.map(({ id }) => id), ['d']);
    assert.equal((await stage.read('/meshes/ramp', token)).id, 'ramp');
});

test('a far parent does not stay for a child that is nearly in view', async (t) => {
    const children = [thing('hook', -4900, { parent: 'crane' }), thing('load', -3500, { parent: 'crane' })];
    const { stage, ada } = await setUp(t, [thing('crane', 5000), ...children]);
    await holds(ada, 'crane', 'hook');
    await stage.run({ op: 'remove', object: 'hook' });
    await holds(ada);
});

test('what is carried comes into a view by a new tag, and a secret by being shown again', async (t) => {
    const objects = [thing('cart', 5000), thing('gem', 0, { parent: 'cart' }), thing('orb', 5000, { secret: true, tags: ['loot'] })];
    const stage = await Stage.create(t, server, {}, objects);
    await stage.run(stand('ada', 0), stand('bo', 100), ...['cart', 'orb'].map((object) => ({ op: 'move', object, carrier: 'bo' })));
    const ada = await stage.follow(await stage.token('ada'), { query: 'within=1000&tags=loot' });
    await holds(ada, 'orb');
    await stage.run({ op: 'spawn', object: 'gem', ...thing(undefined, 0, { parent: 'cart', tags: ['loot'] }) });
    await holds(ada, 'cart', 'gem', 'orb');
    await stage.run(enable('orb', false), enable('orb', true));
    await ada.until(() => ada.events.map(summary).join().endsWith('removed orb view,spawned orb view'));
});

test('a view of few types keeps nothing far by a parent that it has not heard of', async (t) => {
    const stage = await Stage.create(t, server, {}, [thing('urn', 500), thing('ship', 9000)]);
    await stage.run(stand('ada', 0));
    const ada = await stage.follow(await stage.token('ada'), { query: 'within=1000&types=state' });
    await stage.run(move('urn', -7500, { parent: 'ship' }));
    await stage.run(move('ship', 90000));
    await holds(ada);
});

test('a poll is not left with an object that came, went and began again far away', async (t) => {
    const { stage, token } = await setUp(t, [thing('cart', 5000)]);
    const { cursor } = await stage.read('/objects', token);
    await stage.run(move('cart', 100), { op: 'remove', object: 'cart' }, { op: 'spawn', object: 'cart', ...thing(undefined, 7777) });
    const { events, reset } = await stage.read(`/events?after=${cursor}`, token);
    assert.deepEqual([events, reset], [[], true]);
});
