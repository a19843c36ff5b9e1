// Views on streams, lists and polls, and changing a socket's filter.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Mirror } from '../../api/clients/js/detent-mirror.js';
import { startServer } from '../support/server.mjs';
import { faultOf, holds, idsOf, KEY, Stage, stand, summary, thing } from './viewing.mjs';

const server = await startServer({ key: KEY, flags: ['--player-burst', '100000'] });
after(() => server.stop());

const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const press = (object, actor = 'ada') => ({ op: 'press', object, actor });
const STREET = [thing('a', 0), thing('b', 5000), thing('c', 10000), { id: 'sky', preset: 'toggle' }];
const street = (t, settings, more = []) => Stage.create(t, server, settings, [...STREET, ...more]);

test('a view follows its pose, whatever types it chose', async (t) => {
    const stage = await street(t);
    await stage.run(stand('ada', 0));
    const ada = await stage.follow(await stage.token('ada'), { query: 'within=1000&types=committed' });
    assert.deepEqual(idsOf(ada), ['a', 'sky']);
    await stage.run(press('b', 'bo'), stand('ada', 5000));
    await holds(ada, 'b', 'sky');
    assert.deepEqual(ada.events.map(summary), ['removed a view', 'spawned b view']);
    assert.equal(ada.objects.get('b').serial, 2);
});

test('within narrows objects and tags, around a fixed place', async (t) => {
    const stage = await street(t, {}, [thing('d', 10, { tags: ['t'] }), thing('e', 9000, { tags: ['t'] })]);
    const viewer = await stage.follow(await stage.token(), { query: 'within=1000&around=0,0,0&tags=t' });
    assert.deepEqual(idsOf(viewer), ['d']);
    const spawn = (object, x, tags) => ({ op: 'spawn', object, ...thing(undefined, x, { tags }) });
    await stage.run(spawn('far', 9000, ['t']), spawn('other', 0, []), spawn('e', 0, ['t']));
    await stage.run(spawn('d', 9000, ['t']), spawn('new', 0, ['t']));
    await holds(viewer, 'e', 'new');
    assert.deepEqual(viewer.events.map(summary), ['spawned e view', 'removed d view', 'spawned new']);
});

test('a pose that wavers makes nothing flicker', async (t) => {
    const stage = await Stage.create(t, server, {}, range(300, (i) => thing(`o${i}`, i * 10)));
    await stage.run(stand('ada', 0));
    const ada = await stage.follow(await stage.token('ada'), { query: 'within=1000' });
    for (const x of [300, 0, 300, 0]) {
        await stage.run(stand('ada', x));
        await ada.call({ op: 'filter', within: 1000 });
    }
    assert.ok(ada.events.length > 0);
    assert.deepEqual(ada.events.filter((event) => event.type === 'removed'), []);
});

test('with no pose a stream starts with the unplaced, and later keeps what it had', async (t) => {
    const stage = await street(t);
    const ada = await stage.follow(await stage.token('ada'), { query: 'within=1000' });
    assert.deepEqual(idsOf(ada), ['sky']);
    await stage.run(stand('ada', 0));
    await holds(ada, 'a', 'sky');
    await stage.run({ op: 'disconnect', actor: 'ada' });
    await ada.call({ op: 'filter', within: 900 });
    await stage.run(press('a', 'bo'));
    await ada.until(() => ada.objects.get('a')?.serial === 2);
});

test('a resume gets a snapshot, and then the events of its own that it missed', async (t) => {
    const stage = await street(t, { publicRuns: true });
    await stage.run(stand('ada', 0));
    for (const binary of [false, true]) {
        const ada = await stage.follow(await stage.token('ada'), { query: 'within=1000', binary });
        ada.drop();
        const tags = [`t${binary}`];
        await stage.run(press('a', 'bo'), press('a'), { op: 'actor', actor: 'ada', tags });
        await ada.connect();
        await stage.run(press('sky', 'bo'));
        await ada.until(() => ada.events.length === 4);
        assert.equal(ada.hello.resumed, false);
        assert.deepEqual(ada.events.map(summary), ['committed a', 'tags', 'state sky', 'committed sky']);
        assert.equal(ada.events[0].actor, 'ada');
    }
});

test('a copy that was kept under a view is not resumed without one', async (t) => {
    const stage = await street(t);
    const narrow = await stage.follow(KEY, { query: 'within=1&around=0,0' });
    const wide = stage.follower(KEY);
    wide.cursor = narrow.cursor;
    await wide.connect();
    assert.deepEqual(idsOf(wide), ['a', 'b', 'c', 'sky']);
});

test("the object of one's own run is in view, however far", async (t) => {
    const stage = await street(t, {}, [thing('valve', 0, { holdMs: 500, range: 10000 })]);
    await stage.run(stand('ada', 5000));
    const ada = await stage.follow(await stage.token('ada'), { query: 'within=100' });
    await stage.run(press('valve'));
    await holds(ada, 'b', 'sky', 'valve');
    await stage.run({ op: 'advance', advanceMs: 500 });
    await holds(ada, 'b', 'sky');
    assert.ok(ada.events.map(summary).includes('committed valve'));
});

for (const binary of [false, true]) {
    test(`filter sends the difference before its reply, ${binary ? 'in binary' : 'in JSON'}`, async (t) => {
        const stage = await street(t);
        await stage.run(stand('ada', 5000));
        const [one, bystander] = [await stage.follow(KEY, { binary }), await stage.follow(KEY, { binary })];
        const steps = [
            [{ objects: ['a', 'b'] }, ['removed sky view', 'removed c view']],
            [{ within: 100, around: [0, 0, 0] }, ['removed b view', 'spawned sky view']],
            [{ within: 100, actor: 'ada' }, ['removed a view', 'spawned b view']],
            [{}, ['spawned a view', 'spawned c view']],
            [{}, []],
        ];
        for (const [filter, difference] of steps) {
            const start = one.events.length;
            const reply = await one.call({ op: 'filter', requestId: 'f', ...filter });
            assert.deepEqual([reply.requestId, reply.error], ['f', undefined]);
            assert.deepEqual(one.events.slice(start).map(summary), difference);
            const results = await stage.run(...STREET.map(({ id }) => press(id, 'bo')));
            const { serial } = results[0].object;
            await one.until(() => one.view().every((entry) => entry.serial === serial));
            await one.catchUp();
        }
        await bystander.until(() => bystander.objects.get('sky').serial === 6);
        one.drop();
        await one.connect();
        assert.equal(one.hello.resumed, true);
    });
}

test('filters that are sent together are answered in order, and a large difference is paged', async (t) => {
    const stage = await Stage.create(t, server, {}, range(3000, (i) => thing(`o${i}`, i)));
    const one = await stage.follow(KEY, { query: 'objects=o1' });
    const filters = [{}, { within: 500, around: [0, 0, 0] }, { within: -1 }, { objects: ['o2'] }];
    const replies = await Promise.all(
        filters.flatMap((filter, i) => [
            one.call({ op: 'filter', requestId: `f${i}`, ...filter }),
            one.call({ ...press('o2'), requestId: `p${i}` }),
        ]),
    );
    assert.deepEqual(
        replies.map((reply) => reply.error?.code ?? reply.requestId),
        ['f0', 'p0', 'f1', 'p1', 'out_of_bounds', 'p2', 'f3', 'p3'],
    );
    await one.until(() => one.objects.get('o2')?.serial === 5);
    assert.deepEqual(idsOf(one), ['o2']);
    const [inBatch] = await stage.run({ op: 'filter' });
    assert.equal(inBatch.error.code, 'unknown_op');
});

test('a socket may close while its filter waits for a pose', async (t) => {
    const stage = await street(t);
    const one = await stage.follow(KEY);
    range(3, () => one.socket.send(JSON.stringify({ op: 'filter', within: 5, actor: 'nobody' })));
    await stage.run(press('a'));
    assert.equal((await stage.call('DELETE', '')).status, 200);
    await assert.rejects(one.until(() => false), /closed with 4004/);
});

test('a list and its polls keep a copy of a view, until that changes', async (t) => {
    const coin = { id: 'coin', preset: 'pickup', item: 'coin', mode: 'destroy', position: [0, 9, 0] };
    const stage = await street(t, {}, [coin]);
    const token = await stage.token('ada');
    await stage.run(stand('ada', 0));
    const list = await stage.read('/objects?within=1000&limit=2', token);
    const rest = await stage.read(`/objects?within=1000&after=${list.next}`, token);
    assert.deepEqual([...list.objects, ...rest.objects].map(({ id }) => id), ['a', 'coin', 'sky']);
    const poll = (cursor, query = '') => stage.read(`/events?within=1000&after=${cursor}${query}`, token);

    const spawn = (object, x) => ({ op: 'spawn', object, ...thing(undefined, x) });
    await stage.run(press('b', 'bo'), press('coin', 'bo'), spawn('near', 5), spawn('far', 9000));
    await stage.run({ op: 'advance', advanceMs: 1000 }, { op: 'remove', object: 'c' }, stand('ada', 30));
    const seen = [];
    let page = list;
    while ((page = await poll(page.cursor, '&limit=1')).events.length) seen.push(...page.events);
    assert.equal(page.reset, undefined);
    assert.deepEqual([...new Set(seen.map(summary))], ['state coin', 'spawned near', 'removed coin']);

    const waiting = poll(page.cursor, '&waitMs=20000');
    await stage.run(press('b', 'bo'));
    await stage.run(press('near', 'bo'));
    page = await waiting;
    assert.deepEqual(page.events.map(summary), ['state near']);

    assert.equal((await stage.read(`/events?after=${page.cursor}`, token)).reset, true);
    const leaving = poll(page.cursor, '&waitMs=20000');
    const [{ cursor }] = await stage.run(stand('ada', 5000), press('a', 'bo'), press('b', 'bo'));
    assert.equal((await leaving).reset, true);
    assert.deepEqual((await poll(cursor)).events.map(summary), ['state b']);
});

test('a wrong view is refused by name', async (t) => {
    const stage = await street(t);
    const [ada, viewer] = [await stage.token('ada'), await stage.token()];
    const cases = [
        [ada, 'within=-1', 400, 'within'],
        [ada, 'within=NaN', 400, 'within'],
        [ada, 'within=1e999', 400, 'within'],
        [ada, 'within=5&around=1,x,3', 400, 'around'],
        [ada, 'within=5&around=1,2,1e999', 400, 'around'],
        [ada, 'within=5&around=1,2,3,4', 400, 'around'],
        [ada, 'within=5&actor=bo', 403, 'actor'],
        [viewer, 'within=5', 400, 'around'],
        [viewer, 'around=1,2,3', 400, 'within'],
        [KEY, 'within=5&around=1,2,3&actor=ada', 400, 'around'],
    ];
    for (const [token, query, status, name] of cases) {
        for (const route of ['objects', 'events']) {
            const answer = await stage.call('GET', `/${route}?${query}`, undefined, token);
            assert.equal(answer.status, status, query);
            assert.ok(answer.body.detail.includes(name), answer.body.detail);
        }
        await assert.rejects(stage.follow(token, { query }), new RegExp(status));
    }
    const settings = { viewDistance: -1 };
    assert.equal((await stage.call('PUT', '', { settings })).status, 422);
});

test("the JavaScript client's mirror is right through a walk", async (t) => {
    const objects = range(200, (i) => thing(`o${i}`, i * 100));
    const stage = await Stage.create(t, server, { viewDistance: 1000 }, objects);
    await stage.run(stand('ada', 0));
    const ada = await stage.follow(await stage.token('ada'));
    for (const x of [700, 9000, 8000]) {
        await stage.run(stand('ada', x), ...objects.map(({ id }) => press(id, 'bo')));
        const entries = (await stage.read('/objects')).objects;
        const within = (limit) => (entry) => Math.abs(entry.position.x - x) <= limit;
        const rule = { mustHave: within(1000), mayHave: within(2000) };
        await ada.until(() => !faultOf(ada.objects, entries, rule));
        const mirror = new Mirror();
        ada.messages.forEach(({ text }) => mirror.feed(JSON.parse(text)));
        assert.equal(faultOf(mirror.objects, entries, rule), undefined);
    }
});

test('a player who teleports gets no more than its rate, and holds nobody up', async (t) => {
    const tight = await startServer({ key: KEY, flags: ['--player-rate', '1', '--player-burst', '2'] });
    const towns = range(3000, (i) => thing(`o${i}`, (i % 3) * 5000));
    const stage = await Stage.create(t, tight, { viewDistance: 100 }, [...towns, thing('a', -900), thing('b', -1800)]);
    t.after(() => tight.stop());
    await stage.run(stand('ada', 0), stand('bo', -900));
    const start = performance.now();
    const [ada, bo] = [await stage.follow(await stage.token('ada')), await stage.follow(await stage.token('bo'))];
    for (let i = 1; i <= 10; i++) {
        await stage.run(stand('ada', (i % 3) * 5000), stand('bo', i % 2 ? -1800 : -900));
        await holds(bo, i % 2 ? 'b' : 'a');
    }
    // The burst, the rate since, and the one jump that may overdraw.
    assert.ok(ada.events.length > 0);
    assert.ok(ada.events.length <= 2000 + (performance.now() - start) + 2000, `${ada.events.length} came`);
});

test('past its limits a view has the nearest, and a poll does not wait with a large one', async (t) => {
    const flags = ['--max-view-objects', '2100', '--max-viewed-objects', '2100'];
    const tight = await startServer({ key: KEY, flags });
    const stage = await Stage.create(t, tight, {}, range(2200, (i) => thing(`o${i}`, i)));
    t.after(() => tight.stop());
    const [token, query] = [await stage.token(), 'within=9000&around=0,0,0'];
    const metric = async (name) => Number(new RegExp(`^${name} (.*)`, 'm').exec((await tight.call('GET', '/metrics')).body)[1]);
    const followers = [await stage.follow(token, { query }), await stage.follow(token, { query }), await stage.follow(KEY, { query })];
    assert.deepEqual(followers.map(({ objects }) => objects.size), [2100, 2000, 2200]);
    assert.deepEqual([followers[1].objects.has('o1999'), await metric('detent_views_cut_total')], [true, 2]);
    assert.deepEqual((await stage.read(`/events?${query}&waitMs=60000`, token)).events, []);
    await Promise.all(followers.slice(1).map((follower) => follower.call({ op: 'filter', objects: ['o1'] })));
    assert.equal(await metric('detent_viewed_objects'), 2100);
});
