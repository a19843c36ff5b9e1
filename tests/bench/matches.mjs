// Whole matches, as a studio runs them: 32 players with tokens and views, a server that sends all
// of their poses ten times a second, and a press by each player every two seconds.
import fs from 'node:fs';
import { join as joinPath } from 'node:path';
import { performance } from 'node:perf_hooks';
import process from 'node:process';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket from 'ws';
import { glb } from '../../schemas/examples/tower/glb.mjs';
import { call, execute, scratchPath, startDetent } from './machine.mjs';
import { KEY, processorUs, range } from './reading.mjs';
import { townOf } from './town.mjs';

const [PLAYERS, POSE_MS, PRESS_MS] = [32, 100, 2000];
// Metres: a town of 80 by 80, with a door every 4 and a zone every 10.
const [TRIANGLES, DOORS_ALONG, DOOR_GAP, ZONES_ALONG, ZONE_GAP] = [64000, 20, 4, 8, 10];
const [WALK_RADIUS, LAP_TICKS] = [8, 100];
const [P99_MS_MAX, FIRST_COUNT, GROWTH] = [50, 20, 1.2];

const settings = { unitsPerMeter: 1, viewDistance: 20, requirePose: true };
const grid = (along, gap, make) =>
    range(along * along, (i) => make(i, ((i % along) + 0.5) * gap, (Math.floor(i / along) + 0.5) * gap));
const doors = grid(DOORS_ALONG, DOOR_GAP, (i, x, y) => ({ id: `d${i}`, preset: 'door', range: 4, position: [x, y, 2] }));

async function importedLevel() {
    const [{ vertices, triangles }] = JSON.parse(townOf(TRIANGLES)).meshes;
    const zone = { preset: 'zone', area: { radius: 3 } };
    const [model, base] = [`${scratchPath()}.glb`, scratchPath()];
    fs.writeFileSync(base, JSON.stringify({ settings }));
    fs.writeFileSync(model, glb([
        { name: 'town', mesh: { vertices: vertices.map((cm) => cm / 100), triangles } },
        ...doors.map(({ id, position, ...extras }) => ({ name: id, translation: position, extras })),
        ...grid(ZONES_ALONG, ZONE_GAP, (i, x, y) => ({ name: `z${i}`, translation: [x, y, 1], extras: zone })),
    ]));
    const importer = joinPath(process.env.DETENT_BUILD_DIR, 'detent-import');
    return (await execute(importer, [model, '--base', base], { maxBuffer: Infinity })).stdout;
}

// Each runs a circle at 5 m a second.
function spotOf(player, tick) {
    const angle = player + (2 * Math.PI * tick) / LAP_TICKS;
    const [x, y] = [14 + (player % 6) * 10.4, 14 + Math.floor(player / 6) * 10.4];
    return [x + WALK_RADIUS * Math.cos(angle), y + WALK_RADIUS * Math.sin(angle)].map((n) => Number(n.toFixed(2)));
}

const posesAt = range(LAP_TICKS, (tick) => JSON.stringify({
    ops: range(PLAYERS, (player) => {
        const [[x, y], [nextX, nextY]] = [spotOf(player, tick), spotOf(player, tick + 1)];
        const facing = [nextX - x, nextY - y, 0].map((n) => Number(n.toFixed(2)));
        return { op: 'actor', actor: `p${player}`, pose: { position: [x, y, 0.2], eye: [x, y, 1.9], facing } };
    }),
}));

class Match {
    tick = 0;

    constructor(server, id, tally) {
        Object.assign(this, { server, id, tally });
    }

    // HTTP by hand, since Node's own would cost more than the service does.
    async start() {
        const { server, id, tally } = this;
        await call(server, 'PUT', `worlds/${id}?level=town`);
        await call(server, 'POST', `worlds/${id}/batch`, posesAt[0]);
        this.host = connect({ port: server.port, host: '127.0.0.1', noDelay: true });
        this.host.on('data', (data) => (tally.faults += /^HTTP\/1.1 [^2]|"error"/.test(data.latin1Slice())));
        this.players = await Promise.all(range(PLAYERS, (player) => this.#join(player)));
        return this;
    }

    async #join(number) {
        const { server, id, tally } = this;
        const { token } = await call(server, 'POST', `worlds/${id}/tokens`, { actor: `p${number}` });
        const url = `ws://127.0.0.1:${server.port}/v1/worlds/${id}/stream?token=${token}`;
        const player = { socket: new WebSocket(url, { skipUTF8Validation: true }), dueMs: 0 };
        player.socket.on('close', () => tally.faults++);
        await new Promise((resolve, reject) => player.socket.once('message', resolve).on('error', reject));
        // Only its own commits are pushed to it.
        player.socket.on('message', (data) => {
            if (player.dueMs && data.includes('"type":"committed"')) {
                tally.delays.push(performance.now() - player.dueMs);
                player.dueMs = 0;
            }
        });
        return player;
    }

    step(dueMs) {
        const [tick, ticksAPress] = [++this.tick, PRESS_MS / POSE_MS];
        const body = posesAt[tick % LAP_TICKS];
        const head = `Host: detent\r\nAuthorization: Bearer ${KEY}\r\nContent-Length: ${body.length}`;
        this.host.write(`POST /v1/worlds/${this.id}/batch HTTP/1.1\r\n${head}\r\n\r\n${body}`);
        for (let number = tick % ticksAPress; number < PLAYERS; number += ticksAPress) {
            const [column, row] = spotOf(number, tick).map((metres) => Math.floor(metres / DOOR_GAP));
            this.players[number].dueMs = dueMs;
            this.players[number].socket.send(`{"op":"press","object":"d${row * DOORS_ALONG + column}","requestId":"r${tick}"}`);
            this.tally.presses++;
        }
    }
}

class Arena {
    matches = [];
    tally = { faults: 0, presses: 0, delays: [] };

    static async open(level) {
        const arena = Object.assign(new Arena(), { server: await startDetent({ key: KEY }) });
        await call(arena.server, 'PUT', 'levels/town', level);
        return arena;
    }

    async growTo(count) {
        while (this.matches.length < count) {
            this.matches.push(await new Match(this.server, `m${this.matches.length}`, this.tally).start());
        }
    }

    // The matches' ticks are spread evenly, and a press is timed from when it was due.
    async play(ms) {
        const { matches, server, tally } = this;
        Object.assign(tally, { presses: 0, delays: [] });
        const [start, serverBefore, loadBefore] = [performance.now(), processorUs(server), process.cpuUsage()];
        for (let i = 0; i < (ms / POSE_MS) * matches.length; i++) {
            const dueMs = start + (i * POSE_MS) / matches.length;
            await (dueMs > performance.now() ? sleep(1) : new Promise(setImmediate));
            while (dueMs > performance.now()) {
                await sleep(1);
            }
            matches[i % matches.length].step(dueMs);
        }
        await call(server, 'GET', `worlds/${matches.at(-1).id}/objects/d0`);
        const { user, system } = process.cpuUsage(loadBefore);
        const elapsedUs = (performance.now() - start) * 1000;
        const delays = tally.delays.toSorted((a, b) => a - b);
        return {
            us: (processorUs(server) - serverBefore) / (ms / 1000) / matches.length,
            p99: delays[Math.floor(delays.length * 0.99)],
            committed: delays.length / tally.presses,
            loadShare: (user + system) / elapsedUs,
        };
    }

    // A view fills its margin in the first seconds of a walk. Some doors are behind a wall.
    async measure(count) {
        await this.growTo(count);
        await this.play(2000);
        const figures = await this.play(4000);
        if (figures.p99 < P99_MS_MAX && (this.tally.faults || figures.committed < 0.5)) {
            throw new Error(`${this.tally.faults} faults, and ${figures.committed} of the presses committed`);
        }
        return figures;
    }

    close() {
        for (const { host, players } of this.matches) {
            host.destroy();
            players.forEach(({ socket }) => socket.terminate());
        }
    }
}

async function cost(level) {
    const arena = await Arena.open(level);
    return arena.measure(FIRST_COUNT).finally(() => arena.close());
}

async function capacity() {
    const arena = await Arena.open(await importedLevel());
    let held = { count: 0 };
    for (let count = FIRST_COUNT; ; count = Math.ceil(count * GROWTH)) {
        // One stall of the machine can spoil a p99, so it has a second try.
        const first = await arena.measure(count);
        const figures = first.p99 < P99_MS_MAX ? first : await arena.measure(count);
        if (!(figures.p99 < P99_MS_MAX)) {
            arena.close();
            return held;
        }
        held = { count, ...figures };
    }
}

export const matchTrials = {
    matches: async () => cost(await importedLevel()),
    matchesBare: () => cost({ settings, objects: doors }),
};
export const matchSingles = { matchCapacity: capacity };
