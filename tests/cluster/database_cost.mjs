// Measures what PostgreSQL spends on a press when no two presses share a row, which is the worst case.
//     DETENT_BINARY=build/detent node tests/cluster/database_cost.mjs
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import WebSocket from 'ws';
import { startServer } from '../support/server.mjs';
import { insist, metric } from './nodes.mjs';
import { startPostgres } from './postgres.mjs';

const WORLDS = 200;
const PRESSES = 500;
const ticksPerSecond = Number(execFileSync('getconf', ['CLK_TCK']));

const postgres = await startPostgres({ standby: true });
const node = await startServer({ store: postgres.url() });

// The processor time is that of the one server process that works for the node.
async function readCounters() {
    const row = await postgres.sql(`SELECT pid, pg_current_wal_lsn() - '0/0' FROM pg_stat_activity
        WHERE application_name = 'detent'`);
    const [pid, walBytes] = row.split('|').map(Number);
    const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13).map(Number);
    const commits = await metric(node, 'detent_flush_duration_seconds_count');
    return { microseconds: ((user + system) * 1e6) / ticksPerSecond, walBytes, commits };
}

async function join(world) {
    await insist(node, `PUT ${world}`, { objects: [{ id: 'door', preset: 'door' }] });
    const socket = new WebSocket(`ws://127.0.0.1:${node.port}/v1/worlds/${world}/stream?types=tags`);
    socket.on('message', (data) => JSON.parse(data).outcome === 'committed' && socket.emit('pressed'));
    await once(socket, 'open');
    return socket;
}

async function play(socket) {
    for (let index = 0; index < PRESSES; index++) {
        socket.send(JSON.stringify({ op: 'press', object: 'door', actor: 'ada', requestId: `${index}` }));
        await once(socket, 'pressed');
    }
    socket.close();
}

const sockets = await Promise.all(Array.from({ length: WORLDS }, (_, index) => join(`world-${index}`)));
const before = await readCounters();
await Promise.all(sockets.map(play));
const after = await readCounters();
const each = (name) => (after[name] - before[name]) / (WORLDS * PRESSES);
console.log(
    `a press: ${each('microseconds').toFixed(0)} microseconds, ${each('walBytes').toFixed(0)} bytes of WAL;`,
    `${(1 / each('commits')).toFixed(0)} presses a commit`,
);
await node.stop();
await postgres.stop();
