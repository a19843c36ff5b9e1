// Kills the manual's game server at each of its steps, and starts it again.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { after, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { sourcePath, startServer } from '../support/server.mjs';
import { createWorld } from './follower.mjs';

const key = '0123456789abcdef0123456789abcdef';
const server = await startServer({ key });
after(() => server.stop());

const take = (actor) => ({ op: 'press', object: 'chest', actor });
const gold = (count) => [{ tag: 'gold', count }];
const saveOf = (world) => join(server.directory, `${world}.json`);
const inventoriesOf = (world) => JSON.parse(readFileSync(saveOf(world), 'utf8')).inventories;

/** Step 0 is never. */
function startGame(world, fatalStep) {
    const script = sourcePath('docs/examples/grant-items.mjs');
    const hook = ['--require', sourcePath('tests/stream/die-at-step.cjs')];
    const game = spawn(
        process.execPath,
        [...hook, script, `${server.url}/v1/worlds/${world}`, saveOf(world)],
        { env: { DETENT_KEY: key, FATAL_STEP: String(fatalStep) }, stdio: 'ignore' },
    );
    after(() => game.kill());
    return game;
}

/** Resolves with whether the game is still alive. */
async function untilDeadOrDone(game, world) {
    const deadline = Date.now() + 30000;
    while (game.exitCode === null && game.signalCode === null) {
        const { body } = await server.call('GET', `/v1/worlds/${world}/stats`);
        if (body.backlog === 0) {
            return true;
        }
        assert.ok(Date.now() < deadline, 'the backlog was not worked off');
        await sleep(5);
    }
    return false;
}

async function worldWithGrants(world) {
    const effects = [{ do: 'add_tag', tag: 'gold', amount: 5 }];
    const run = await createWorld(server, world, [
        { id: 'chest', preset: 'instant', loot: [{ item: 'gold', count: 5 }], effects },
        { id: 'shop', preset: 'instant', item: 'potion', cost: gold(3) },
        { id: 'altar', preset: 'instant', cost: gold(1), holdMs: 1, coop: { min: 2 } },
    ]);
    await run({ op: 'ack', consumer: 'inventory' }, take('ada'), take('__proto__'), take('ada'));
    await run(
        { op: 'press', object: 'shop', actor: 'ada' },
        { op: 'spawn', object: 'drop', preset: 'pickup', paidBy: { actor: '__proto__', cost: gold(4) } },
        { op: 'press', object: 'altar', actor: 'ada' },
        { op: 'press', object: 'altar', actor: '__proto__' },
    );
    await run({ op: 'advance', advanceMs: 1 });
    return run;
}

const EXPECTED = [
    { actor: 'ada', items: [{ item: 'gold', count: 6 }, { item: 'potion', count: 1 }] },
    { actor: '__proto__', items: [] },
    { actor: 'bob', items: [{ item: 'gold', count: 5 }] },
];

// Before and after each of: create the consumer, read, write the save, rename it, acknowledge.
for (let step = 1; step <= 10; step++) {
    test(`each grant and payment is booked once when the game server dies at step ${step}`, async () => {
        const world = `step${step}`;
        const run = await worldWithGrants(world);
        assert.deepEqual(await once(startGame(world, step), 'exit'), [null, 'SIGKILL']);
        const [{ consumer }] = await run({ op: 'ack', consumer: 'inventory' }, take('bob'));
        assert.equal(consumer.backlog, step < 10 ? 6 : 0, 'the steps end with the acknowledgement');
        const game = startGame(world, 0);
        assert.ok(await untilDeadOrDone(game, world));
        game.kill();
        assert.deepEqual(inventoriesOf(world), EXPECTED);
    });
}

test('the game server rides out a crash of the service', async () => {
    const run = await worldWithGrants('outage');
    const game = startGame('outage', 0);
    assert.ok(await untilDeadOrDone(game, 'outage'));
    await server.restart();
    await run(take('bob'));
    assert.ok(await untilDeadOrDone(game, 'outage'));
    game.kill();
    assert.deepEqual(inventoriesOf('outage'), EXPECTED);
});
