// The trials of levels: what a match costs to make and to keep, and a rollout beside a neighbour.
import fs from 'node:fs';
import { join } from 'node:path';
import { performance } from 'node:perf_hooks';
import { call, residentBytes, startDetent, startLoad } from './machine.mjs';
import { townOf } from './town.mjs';

const MATCHES = 20;

function mapOf(count, name) {
    const door = (_, i) => ({ id: `d${i}`, preset: 'door', name, position: [(i % 70) * 200, Math.floor(i / 70) * 200, 100] });
    return JSON.stringify({ objects: Array.from({ length: count }, door) });
}

async function makeWorlds(server, from, to) {
    for (let first = from; first < to; first += 10) {
        await Promise.all(Array.from({ length: 10 }, (_, i) => call(server, 'PUT', `worlds/m${first + i}?level=map`)));
    }
}

async function timed(work) {
    const start = performance.now();
    const answer = await work();
    return { ms: performance.now() - start, answer };
}

// The level has no objects. The first worlds also fill the store's cache, which then stops growing.
async function levelMeshes() {
    const server = await startDetent();
    await call(server, 'PUT', 'levels/map', townOf(50000));
    const fileBytes = async () => (await server.stop(), fs.statSync(join(server.directory, 'detent.db')).size);
    const fileBefore = await fileBytes();
    await server.restart();
    await makeWorlds(server, 0, 300);
    const before = residentBytes(server);
    await makeWorlds(server, 300, 1000);
    const bytes = (residentBytes(server) - before) / 700;
    return { bytes, diskBytes: ((await fileBytes()) - fileBefore) / 1000 };
}

async function matches(query) {
    const [server, map] = [await startDetent(), mapOf(5000)];
    await call(server, 'PUT', 'levels/map', map);
    const times = [];
    while (times.length < MATCHES) {
        times.push((await timed(() => call(server, 'PUT', `worlds/m${times.length}${query}`, query ? '' : map))).ms);
    }
    return { ms: times.sort((a, b) => a - b)[MATCHES >> 1] };
}

// The patch redefines every door.
async function rollout(count) {
    const server = await startDetent();
    await call(server, 'PUT', 'levels/map', mapOf(100, 'old'));
    await makeWorlds(server, 0, count);
    await call(server, 'PUT', 'levels/map', mapOf(100, 'new'));
    await call(server, 'PUT', 'worlds/w0', mapOf(100));
    const neighbour = await startLoad(server, { doors: 100, rate: 200, warmMs: 0, measureMs: 600000 });
    const { ms, answer } = await timed(() => call(server, 'POST', 'levels/map/rollout'));
    neighbour.interrupt();
    if (answer.updated !== count) {
        throw new Error(`the rollout updated ${answer.updated} of ${count} worlds`);
    }
    const { answerP99, answerMax, presses } = await neighbour.figures();
    return { ms, answerP99, answerMax, presses };
}

export const levelTrials = {
    levelMeshes,
    matchUploaded: () => matches(''),
    matchFromLevel: () => matches('?level=map'),
    rolloutFew: () => rollout(500),
    rollout: () => rollout(5000),
};
