// Planned moves: worlds are spread over the nodes, and a stopping node's go on elsewhere.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { insist, loadedWorlds, startNodes, until } from './nodes.mjs';
import { UNSYNCED, startPostgres } from './postgres.mjs';

const EAGER = ['--lease-ms', '3000', '--rebalance-after-ms', '1'];
const DOCUMENT = {
    settings: { clock: 'manual', requirePose: true },
    objects: [
        { id: 'valve', preset: 'hold', holdMs: 500, item: 'steam', position: [0, 0, 0] },
        { id: 'lift', preset: 'toggle', position: [5000, 0, 0] },
        { id: 'button', preset: 'toggle', parent: 'lift', position: [50, 0, 0] },
    ],
};
let postgres;

before(async () => (postgres = await startPostgres(UNSYNCED)));
after(() => postgres.stop());

// Ada is halfway through a hold, and Bo is riding the lift.
async function startMatch(node, world) {
    await insist(node, `PUT ${world}`, DOCUMENT);
    const { results } = await insist(node, `POST ${world}/batch`, {
        ops: [
            { op: 'press', object: 'valve', actor: 'ada', pose: { position: [0, 50, 0], facing: [0, -1, 0] } },
            { op: 'actor', actor: 'bo', pose: { position: [0, 0, 0], parent: 'lift' } },
            { op: 'move', object: 'lift', position: [5000, 0, 9000], durationMs: 500 },
            { op: 'advance', advanceMs: 250 },
            { op: 'get_actor', actor: 'ada' },
        ],
    });
    return results.at(-1).actor;
}

async function finishMatch(node, world, ada) {
    const { results } = await insist(node, `POST ${world}/batch`, {
        requestId: 'finish',
        ops: [
            { op: 'get_actor', actor: 'ada' },
            { op: 'advance', advanceMs: 250 },
            { op: 'get_run', run: ada.run.id },
            { op: 'press', object: 'button', actor: 'bo' },
        ],
    });
    assert.deepEqual(results[0].actor, ada);
    assert.deepEqual([results[2].run.result, results[3].outcome], ['committed', 'committed']);
}

test('a new node gets its share of the worlds, each once, with their holds and poses', async (context) => {
    const url = postgres.url(await postgres.createDatabase());
    const [first] = await startNodes(context, [url], { flags: EAGER });
    const worlds = Array.from({ length: 100 }, (_, i) => `w${i}`);
    const actors = await Promise.all(worlds.map((world) => startMatch(first, world)));
    const [second] = await startNodes(context, [url], { flags: EAGER });
    await until('the worlds to be spread', async () => (await loadedWorlds(second)) >= 45);
    const renewals = () => second.log.split('renewed this').length;
    const before = renewals();
    await until('some more rounds', () => renewals() > before + 3);

    const counts = await Promise.all([first, second].map(loadedWorlds));
    assert.ok(counts[0] + counts[1] === 100 && counts[0] >= 50, `${counts}`);
    assert.deepEqual([first, second].map(({ log }) => log.split('given to').length - 1), [counts[1], 0]);
    assert.equal(second.log.split('taken over').length - 1, counts[1]);
    await Promise.all(worlds.map((world, i) => finishMatch(i % 2 ? first : second, world, actors[i])));
});

test('a stopping node hands over its holds and poses, and a killed one cannot', async (context) => {
    const url = postgres.url(await postgres.createDatabase());
    const [stopped, killed, heir] = await startNodes(context, Array(3).fill(url));
    const [ada, lost] = [await startMatch(stopped, 'kept'), await startMatch(killed, 'lost')];
    await Promise.all([stopped.stop(), killed.kill()]);
    await finishMatch(heir, 'kept', ada);
    assert.equal((await insist(heir, `GET lost/runs/${lost.run.id}`)).run.reason, 'lost');
});

test('a handover that nobody took up in time is a restart', async (context) => {
    const database = await postgres.createDatabase();
    const [node] = await startNodes(context, [postgres.url(database)]);
    const ada = await startMatch(node, 'w');
    await node.stop();
    await postgres.sql('UPDATE detent_worlds SET written_ms = written_ms - 2001', database);
    await node.restart();
    assert.equal((await insist(node, `GET w/runs/${ada.run.id}`)).run.reason, 'lost');
    assert.equal((await insist(node, 'GET w/actors/ada')).actor.pose, undefined);
});

test('a world that was given to a node which never heard of it is still taken up', async (context) => {
    const database = await postgres.createDatabase();
    const [node] = await startNodes(context, [postgres.url(database)], { flags: [...EAGER, '--idle-unload-ms', '100'] });
    await insist(node, 'PUT w', DOCUMENT);
    await postgres.until('SELECT owner IS NULL FROM detent_worlds', database);
    const head = await postgres.sql('SELECT head FROM detent_worlds', database);
    await postgres.sql('UPDATE detent_worlds SET owner = (SELECT id FROM detent_nodes)', database);
    await postgres.until(`SELECT head > ${head} FROM detent_worlds`, database);
});
