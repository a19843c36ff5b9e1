// Measures how long a node's worlds take to answer again after it goes, with default settings.
//     DETENT_BINARY=build/detent node tests/cluster/takeover.mjs [ROUNDS [WORLDS]]
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';
import { Server } from '../support/server.mjs';
import { Line } from './greedy.mjs';
import { insist, until } from './nodes.mjs';
import { startPostgres } from './postgres.mjs';

const [rounds = 5, worldCount = 100] = process.argv.slice(2).map(Number);
const objects = Array.from({ length: 100 }, (_, index) => ({ id: `door-${index}`, preset: 'door' }));
const worlds = Array.from({ length: worldCount }, (_, index) => `world-${index}`);
const postgres = await startPostgres({ standby: true });

// SIGSTOP stands for a machine that has gone, since no connection is closed or refused.
const ENDS = {
    'kill -9': { signal: 'SIGKILL', targetMs: 2000 },
    silent: { signal: 'SIGSTOP', targetMs: 10000 },
    drained: { signal: 'SIGTERM', targetMs: 1000 },
};

// From the signal until a press has been answered in every world.
async function measure(signal) {
    const store = postgres.url(await postgres.createDatabase());
    const [owner, ...others] = [1, 2, 3].map(() => new Server({ store, flags: ['--rebalance-after-ms', '0'] }));
    await Promise.all([owner, ...others].map((node) => node.restart()));
    // A connection for each world, as its game server has. Fetch would take a third of the time.
    const lines = worlds.map((_, index) => new Line(others[index % 2]));
    const press = async (line, world) =>
        (await line.request(`POST ${world}/objects/door-0/press`, null, { actor: 'ada' }).answer()).status === 200;
    const pressAll = () => Promise.all(worlds.map((world, index) => until(world, () => press(lines[index], world))));
    await Promise.all(worlds.map((world) => insist(owner, `PUT ${world}`, { objects })));
    await pressAll();
    // So that the rounds end at different points between two renewals.
    await sleep(Math.random() * 1000);
    const started = performance.now();
    process.kill(owner.pid, signal);
    while (signal === 'SIGTERM' && !owner.log.includes('stopping')) {
        await sleep(1);
    }
    await pressAll();
    const elapsedMs = Math.round(performance.now() - started);
    lines.forEach((line) => line.close());
    await Promise.all([owner.kill(), ...others.map((node) => node.stop())]);
    return elapsedMs;
}

for (const [name, { signal, targetMs }] of Object.entries(ENDS)) {
    const times = [];
    while (times.length < rounds) {
        times.push(await measure(signal));
    }
    times.sort((a, b) => a - b);
    console.log(`${name}: ${times.join(' ')} ms for ${worldCount} worlds; the target is ${targetMs}`);
}
await postgres.stop();
