// Churns worlds, actors, objects and sockets, and fails unless memory, descriptors and the store's
// size level off. Run it on an optimised build, since sanitizers hold on to freed memory:
//
//     DETENT_BINARY=build/detent node tests/durability/soak.mjs [SECONDS]
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket from 'ws';
import { startServer } from '../support/server.mjs';

const seconds = Number(process.argv[2] ?? 1200);
const ROUND_MS = 200;
const SAMPLES = 40;
const MATCHES = 10;
// Small bounds, so that everything that may grow is full early in the run.
const LIMITS = {
    'history-events': 5000,
    'retry-window-ms': 3000,
    'checkpoint-bytes': 128 * 1024,
};
// The service remembers a destroyed id for a minute, and the file fills over two checkpoints.
const WARM_SECONDS = 150;

const flags = Object.entries(LIMITS).flatMap(([name, value]) => [`--${name}`, `${value}`]);
const server = await startServer({ flags });
const totals = { worlds: 0, actors: 0, objects: 0, sockets: 0, operations: 0 };

async function call(method, path, body) {
    const answer = await server.call(method, `/v1/worlds/${path}`, body);
    assert.ok(answer.status < 300, `${method} ${path}: ${JSON.stringify(answer.body)}`);
    return answer.body;
}

async function createWorld(id, settings) {
    const objects = Array.from({ length: 20 }, (_, index) => [
        { id: `door-${index}`, preset: 'door', autoCloseMs: 300, position: [index * 100, 0, 0] },
        { id: `valve-${index}`, preset: 'hold', holdMs: 150, claim: 'queue', turnMs: 100 },
    ]).flat();
    await call('PUT', id, { settings: { poseTtlMs: 1000, ...settings }, objects });
    totals.worlds++;
}

// Some actors leave and some objects are removed. The rest are left for the service to forget.
function visit(index) {
    const actor = `actor-${totals.actors++}`;
    const loot = `loot-${totals.objects++}`;
    const pose = { position: [(index % 20) * 100, -50, 0], facing: [0, 1, 0] };
    const fields = { preset: 'pickup', mode: 'destroy', item: 'coin', graceMs: 20 };
    const leaves = index % 2 === 0;
    return [
        { op: 'actor', actor, pose, ...(leaves && { tags: [`tag-${actor}`] }) },
        { op: 'focus', actor },
        { op: 'spawn', object: loot, ...fields, tags: [`zone-${loot}`] },
        index % 3 ? { op: 'press', actor, object: loot, requestId: 'loot' } : { op: 'remove', object: loot },
        { op: 'press', actor, object: `door-${index % 20}`, requestId: 'door' },
        { op: 'press', actor, object: `valve-${index % 7}` },
        ...(leaves ? [{ op: 'leave', actor }] : []),
    ];
}

async function play(world, visits) {
    const ops = Array.from({ length: visits }, (_, index) => visit(index)).flat();
    const { results } = await call('POST', `${world}/batch`, { ops });
    assert.deepEqual(results.filter(({ error }) => error), []);
    totals.operations += ops.length;
}

// Sockets end in each way: closed, dropped, or closed by the service with their world.
async function subscribe(world, query, ending) {
    const url = `${server.url.replace('http', 'ws')}/v1/worlds/${world}/stream${query}`;
    const socket = new WebSocket(url, totals.sockets++ % 2 ? 'detent.v1.bin' : 'detent.v1.json');
    await once(socket, 'open');
    if (ending) {
        setTimeout(() => socket[ending](), 2 * ROUND_MS);
    }
}

async function playRound(round) {
    await createWorld(`match-${round}`, {});
    await subscribe(`match-${round}`, '');
    await play(`match-${round}`, 5);
    if (round >= MATCHES) {
        await call('DELETE', `match-${round - MATCHES}`);
    }
    await createWorld(`abandoned-${round}`, { expireAfterMs: 1000 });

    await subscribe('shard', `?tags=zone-loot-${totals.objects}`, 'terminate');
    await subscribe('shard', '?types=committed', 'close');
    await play('shard', 30);
    const { cursor } = await call('GET', 'shard/consumers/bank');
    await call('PUT', 'shard/consumers/bank', { cursor });
}

function sample() {
    const status = readFileSync(`/proc/${server.pid}/status`, 'utf8');
    const bytesOf = (name) => statSync(join(server.directory, name)).size;
    return {
        memoryKiB: Number(/VmRSS:\s*(\d+)/.exec(status)[1]),
        descriptors: readdirSync(`/proc/${server.pid}/fd`).length,
        storeKiB: Math.round((bytesOf('detent.db') + bytesOf('detent.db-wal')) / 1024),
    };
}

// After warming up, the peak of the last third may pass that of the first only by a little.
function judge(samples) {
    const slack = { memoryKiB: 1.1, descriptors: 1.2, storeKiB: 1.1 };
    const third = Math.floor(samples.length / 3);
    for (const [name, factor] of Object.entries(slack)) {
        const peak = (part) => Math.max(...part.map((each) => each[name]));
        const [early, late] = [peak(samples.slice(0, third)), peak(samples.slice(-third))];
        const isLevel = late <= early * factor;
        console.log(`${name}: peak ${early} early, ${late} late: ${isLevel ? 'level' : 'GROWING'}`);
        process.exitCode ||= isLevel ? 0 : 1;
    }
}

assert.ok(seconds >= 2 * WARM_SECONDS, `a soak needs at least ${2 * WARM_SECONDS} seconds`);
await createWorld('shard', {});
await call('PUT', 'shard/consumers/bank', {});
const samples = [];
const startedMs = performance.now();
const elapsed = () => (performance.now() - startedMs) / 1000;
for (let round = 0, taken = 0; taken < SAMPLES; round++) {
    await Promise.all([playRound(round), sleep(ROUND_MS)]);
    if (elapsed() >= ((taken + 1) * seconds) / SAMPLES) {
        taken++;
        const figures = sample();
        console.log(`${elapsed().toFixed(0).padStart(5)} s`, JSON.stringify(figures));
        samples.push(...(elapsed() > WARM_SECONDS ? [figures] : []));
    }
}
console.log(JSON.stringify(totals));
judge(samples);
await server.stop();
