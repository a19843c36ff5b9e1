// The trials of a long audit trail: its size, what indexing it costs a neighbour, and searching it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { performance } from 'node:perf_hooks';
import { call, runLoad, startDetent, startLoad } from './machine.mjs';

const KEY = 'a-key-for-the-benchmark-and-nothing-else';
const BATCHES = 1;
const DOORS = 10000;
const ROUNDS = 101;

export const AUDITED = { auditMs: 86400000 };

// What each search must find is the same however long the trail is, and lies at its far end.
async function beginTrail(server) {
    const doors = Array.from({ length: DOORS }, (_, i) => ({ id: `d${i}`, preset: 'door' }));
    const rare = [{ id: 'rack', preset: 'instant', item: 'sword' }, { id: 'bell', preset: 'instant' }];
    await call(server, 'PUT', 'worlds/w0', { settings: AUDITED, objects: [...doors, ...rare] });
    const rings = Array.from({ length: 100 }, (_, i) => ({ op: 'press', object: 'bell', actor: `player-${i % 10}` }));
    await call(server, 'POST', 'worlds/w0/batch', { ops: [{ op: 'press', object: 'rack', actor: 'ada' }, ...rings] });
    return (await call(server, 'GET', 'commits?limit=1')).commits[0].unixMs;
}

async function medianMs(server, query, count) {
    const times = [];
    for (let round = 0; round < ROUNDS; round++) {
        const start = performance.now();
        const { commits } = await call(server, 'GET', `commits?${query}`);
        times.push(performance.now() - start);
        assert.equal(commits.length, count, query);
    }
    return times.sort((a, b) => a - b)[ROUNDS >> 1];
}

// The load tool presses only w0, so the neighbour takes that name once the trail's world has gone.
async function indexBesideNeighbour(server) {
    await call(server, 'DELETE', 'worlds/w0');
    await call(server, 'PUT', 'worlds/w0', { objects: [{ id: 'd0', preset: 'door' }] });
    // One connection, since an idle one would be closed; and so slowly that no press waits for another.
    const neighbour = await startLoad(server, { key: KEY, doors: 1, connections: 1, rate: 10, warmMs: 0, measureMs: 600000 });
    while ((await server.call('GET', '/v1/commits?item=sword').catch(() => ({}))).status !== 200) {
        assert.doesNotMatch(server.log, /cannot search/);
    }
    neighbour.interrupt();
    return (await neighbour.figures()).answerMax;
}

export async function trail(presses) {
    const server = await startDetent({ key: KEY });
    const until = await beginTrail(server);
    await runLoad(server, { key: KEY, way: BATCHES, connections: 8, presses, warmMs: 0, measureMs: 3600000 });
    return {
        answerMax: await indexBesideNeighbour(server),
        rareMs: await medianMs(server, 'item=sword', 1),
        actorMs: await medianMs(server, 'actor=player-7&limit=100', 100),
        pairMs: await medianMs(server, 'actor=player-7&object=bell', 10),
        timeMs: await medianMs(server, `until=${until}&limit=100`, 100),
        bytes: fs.statSync(join(server.directory, 'detent.db')).size / presses,
    };
}
