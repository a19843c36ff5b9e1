// The binary stream against the JSON one, its byte budgets, and its published test vectors.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import process from 'node:process';
import { after, test } from 'node:test';
import { sourcePath, startServer } from '../support/server.mjs';
import { createWorld, Follower, stateOf } from './follower.mjs';

const server = await startServer();
after(() => server.stop());

const press = (object, actor = 'ada') => ({ op: 'press', object, actor });
const advance = (advanceMs) => ({ op: 'advance', advanceMs });
const set = (object, value) => ({ op: 'set', object, value });
const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const follow = (world, options) => new Follower(server, world, options).connect();

const DEFINITIONS = [
    { preset: 'door', travelMs: 300, autoCloseMs: 5000 },
    { preset: 'pickup', item: 'coin', respawnMs: 700 },
    { preset: 'pickup', item: 'gem', mode: 'destroy' },
    { preset: 'lever', positions: 5, cooldownMs: 70000 },
    { preset: 'hold', claim: 'queue' },
    { preset: 'toggle', payload: { kind: 'manual' } },
    { preset: 'toggle', effects: [{ do: 'cooldown', ms: 90, targetTag: 'north' }] },
];

function randomGame(seed) {
    const below = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
    const pick = (list) => list[below(list.length)];
    const definition = () => ({ ...pick(DEFINITIONS), tags: [pick(['north', 'south'])] });
    const object = () => `o${below(20)}`;
    const actor = () => `a${below(6)}`;
    const moves = [
        ...range(6, () => () => press(object(), actor())),
        () => ({ op: pick(['cancel', 'commit']), object: object(), actor: actor() }),
        () => advance(pick([1, 200, 255, 256, 1000, 65535, 65536])),
        () => set(object(), pick([0, 1, 3, -1, 2147483647, -2147483648, 2147483645])),
        () => ({ op: 'set', object: object(), enabled: below(4) > 0 }),
        () => ({ op: 'spawn', object: object(), ...definition() }),
        () => ({ op: pick(['remove', 'time']), object: object() }),
    ];
    return {
        pick,
        objects: range(20, (i) => ({ id: `o${i}`, ...definition() })),
        turn: () => range(1 + below(8), () => pick(moves)()),
    };
}

for (const [seed, query] of ['', 'types=state,spawned,removed', 'tags=north'].entries()) {
    test(`binary and JSON agree over random game ${seed}, through drops`, async () => {
        const game = randomGame(seed + 1);
        const world = `game${seed}`;
        const run = await createWorld(server, world, game.objects);
        const followers = await Promise.all(
            [false, true, true, true].map((binary) => follow(world, { binary, query })),
        );
        for (let turn = 0; turn < 200; turn++) {
            const dropped = turn % 5 ? undefined : game.pick(followers.slice(2));
            const running = run(...game.turn());
            dropped?.drop();
            await running;
            assert.ok(!dropped || (await dropped.connect()).hello.resumed);
        }
        const [listed] = await run({ op: 'list', tag: query === 'tags=north' ? 'north' : '' });
        for (const follower of followers) {
            await follower.catchUp();
            assert.deepEqual(follower.events, followers[0].events);
            assert.deepEqual(follower.view(), listed.objects.map(stateOf));
            follower.drop();
        }
        assert.ok(followers[1].messages.filter(({ hex }) => hex).length > 50);
    });
}

test('changes keep to their byte budgets, counted on the socket', async () => {
    const run = await createWorld(server, 'budget', [
        ...range(98, (i) => ({ id: `d${i}`, preset: 'door' })),
        { id: 'key', preset: 'pickup', item: 'key', state: { value: 2 * 58 } },
        { id: 'slow', preset: 'toggle', travelMs: 31622400000 },
    ]);
    await run(advance(86400000), ...range(300, () => press('d0')));
    const follower = await follow('budget', { binary: true, query: 'types=state' });
    async function cost(...ops) {
        const [bytes, count] = [follower.tcp.bytesRead, follower.events.length];
        await run(...ops);
        await follower.until(() => follower.events.length > count);
        assert.equal(follower.events.length, count + 1);
        return follower.tcp.bytesRead - bytes;
    }
    assert.equal(await cost(advance(60000), press('d97')), 7);
    assert.equal(await cost(advance(60000), press('d97')), 7);
    assert.equal(await cost(advance(60000), press('key')), 7);
    assert.equal(await cost(advance(250)), 8);
    assert.equal(await cost(advance(10000)), 8);
    assert.ok((await cost(...range(99, () => advance(31622400000)), set('slow', -2147483647))) <= 32);
    follower.drop();
});

test('a binary resume after a restart keeps its handles', async () => {
    const run = await createWorld(server, 'kept', range(4, (i) => ({ id: `d${i}`, preset: 'door' })));
    await run({ op: 'remove', object: 'd1' }, { op: 'spawn', object: 'new', preset: 'door' });
    const follower = await follow('kept', { binary: true, query: 'types=state' });
    follower.drop();
    await run(press('d3'), advance(500));
    await server.restart();
    const [, listed] = await run(press('new'), { op: 'list' });
    assert.ok((await follower.connect()).hello.resumed);
    await follower.catchUp();
    assert.deepEqual(follower.view(), listed.objects.map(stateOf));
    assert.equal(follower.events.length, 2);
    follower.drop();
});

const RESUME = 'resume';
const DOOR = { id: 'door', preset: 'door' };
const VECTORS = {
    'each time form': {
        objects: [DOOR],
        steps: [0, 255, 256, 65535, 65536, 31622400000].map((ms) => [advance(ms), press('door')]),
    },
    'each value form, and the ends of int32': {
        objects: [DOOR],
        steps: [1, 4, 2147483647, -2147483648, -2147483647, -1, 2].map((n) => [set('door', n)]),
    },
    'a pickup is taken, leaves and returns': {
        objects: [{ id: 'key', preset: 'pickup', item: 'key' }],
        steps: [[advance(1000), press('key')], [advance(250)], [advance(10000)]],
    },
    'each phase, and a value that leaves the phase clock alone': {
        objects: [{ id: 'valve', preset: 'hold', cooldownMs: 31622400000 }],
        steps: [[advance(5), press('valve')], [advance(1000)], [advance(7), set('valve', 9)]],
    },
    'several changes in a message, and a long seq step': {
        objects: [DOOR, { id: 'bell', preset: 'instant' }],
        steps: [[press('door'), ...range(130, () => press('bell')), advance(3), press('door')]],
    },
    'a handle is freed and used again': {
        objects: [DOOR],
        steps: [
            [{ op: 'remove', object: 'door' }],
            [{ op: 'spawn', object: 'lamp', preset: 'lever', positions: 3 }],
            [press('lamp')],
        ],
    },
    'a handle of two bytes': {
        objects: range(130, (i) => ({ id: `d${i}`, preset: 'door' })),
        query: 'types=state&objects=d129',
        steps: [[press('d129')]],
    },
    'binary and text in one transaction': {
        objects: [DOOR],
        query: '',
        steps: [[press('door')], [advance(20), set('door', 2)]],
    },
    'a resume gives a new base and keeps the handles': {
        objects: [DOOR],
        steps: [[press('door')], [RESUME, advance(40), press('door'), advance(900)], [press('door')]],
    },
};

async function record(world, { objects, steps, query = 'types=state' }) {
    const run = await createWorld(server, world, objects);
    const follower = await follow(world, { binary: true, query });
    for (const ops of steps) {
        if (ops[0] === RESUME) {
            follower.drop();
            await run(...ops.slice(1));
            await follower.connect();
        } else {
            await run(...ops);
        }
        await follower.catchUp();
    }
    follower.drop();
    const { messages, events, cursor } = follower;
    const recorded = JSON.stringify({ messages, events, objects: follower.view(), cursor });
    return JSON.parse(recorded.replaceAll(cursor.split('.')[0], 'k3f9q0d2m7xa'));
}

test('the test vectors are what the service sends', async () => {
    const cases = [];
    for (const [name, script] of Object.entries(VECTORS)) {
        cases.push({ name, ...(await record(`vector${cases.length}`, script)) });
    }
    const path = sourcePath('tests/fixtures/binary-stream.json');
    if (process.env.DETENT_REWRITE_FIXTURES) {
        writeFileSync(path, `${JSON.stringify({ cases }, null, 1)}\n`);
    }
    assert.deepEqual({ cases }, JSON.parse(readFileSync(path, 'utf8')));
});
