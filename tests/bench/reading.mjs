// The trials of what reading costs: filters that match nothing, small answers from a large world,
// and players against viewers. Each gives the service's CPU time.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import WebSocket from 'ws';
import { runLoad, startDetent } from './machine.mjs';

export const KEY = 'a-key-for-the-benchmark-and-nothing-else';
const BATCHES = 1;
const TAGGED = 10;

export const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** A server with the world w0, of whose doors ten, evenly spread, have the tag `few`. */
async function serve(count, key) {
    const server = await startDetent({ key });
    const tagsOf = (i) => (i % (count / TAGGED) ? [] : ['few']);
    const objects = range(count, (i) => ({ id: `d${i}`, preset: 'door', tags: tagsOf(i) }));
    await call(server, 'PUT', '', { objects });
    return server;
}

export async function call(server, method, path, body) {
    const answer = await server.call(method, `/v1/worlds/w0${path}`, body);
    if (answer.status >= 300) {
        throw new Error(`${method} ${path}: ${JSON.stringify(answer.body)}`);
    }
    return answer.body;
}

/** Resolves at the end of the snapshot, with the socket and its numbers of objects and bytes. */
export function join(server, query, protocol) {
    const socket = new WebSocket(`ws://127.0.0.1:${server.port}/v1/worlds/w0/stream?${query}`, protocol, {
        skipUTF8Validation: true,
    });
    return new Promise((resolve, reject) => {
        let [count, bytes] = [0, 0];
        socket.on('error', reject).on('message', (data) => {
            const { objects = [], last } = JSON.parse(data);
            count += objects.length;
            bytes += data.length;
            if (last) {
                resolve({ socket: socket.removeAllListeners('message'), count, bytes });
            }
        });
    });
}

export async function inTurn(count, make) {
    const made = [];
    while (made.length < count) {
        made.push(await make(made.length));
    }
    return made;
}

/** Each is different, so that none shares an allowance. The load tool presses as player-0 and so on. */
export function tokensFor(server, role, count, name = 'player') {
    return inTurn(count, async (i) => {
        const claims = { role, ttlMs: 600000 + i * 1000, ...(role === 'player' && { actor: `${name}-${i}` }) };
        return (await call(server, 'POST', '/tokens', claims)).token;
    });
}

async function pressBefore(sockets, server, plan) {
    const figures = await runLoad(server, { connections: 8, ...plan });
    if (sockets.some((socket) => socket.readyState !== WebSocket.OPEN)) {
        throw new Error('a subscriber was closed');
    }
    sockets.forEach((socket) => socket.terminate());
    return figures;
}

const STEADY = { doors: 1000, rate: 1000 };

async function filters(count) {
    const server = await serve(STEADY.doors);
    const joined = await inTurn(count, (i) => join(server, `${i % 2 ? 'objects' : 'tags'}=x${i}`));
    return pressBefore(joined.map(({ socket }) => socket), server, STEADY);
}

async function polls(count) {
    const server = await serve(STEADY.doors);
    let ended = 0;
    const requests = await inTurn(count, async (i) => {
        const url = `${server.url}/v1/worlds/w0/events?objects=x${i}&waitMs=60000`;
        const request = http.get(url, { agent: false }, () => ended++).on('error', () => ended++);
        await once(request, 'finish');
        return request;
    });
    const figures = await runLoad(server, { connections: 8, ...STEADY });
    if (ended) {
        throw new Error(`${ended} polls did not wait`);
    }
    requests.forEach((request) => request.destroy());
    return figures;
}

export function processorUs({ pid }) {
    const nsOf = (task) => parseInt(fs.readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8'));
    return fs.readdirSync(`/proc/${pid}/task`).reduce((sum, task) => sum + nsOf(task), 0) / 1000;
}

// A press comes before each read, so that none can reuse what the last one captured.
async function reads(doors, expected, read) {
    const [server, rounds] = [await serve(doors), 200];
    const round = async () => {
        await call(server, 'POST', '/objects/d1/press', { actor: 'ada' });
        const before = processorUs(server);
        if ((await read(server)) !== expected) {
            throw new Error('a read gave the wrong objects');
        }
        return processorUs(server) - before;
    };
    const costs = (await inTurn(rounds, round)).sort((a, b) => a - b);
    return { us: costs[rounds / 2] };
}

const joins = (doors) =>
    reads(doors, TAGGED + 1, async (server) => {
        const { socket, count } = await join(server, 'objects=d1&tags=few');
        await once((socket.close(), socket), 'close');
        return count;
    });

const lists = (doors) =>
    reads(doors, TAGGED, async (server) => {
        const { objects, next } = await call(server, 'GET', '/objects?tag=few');
        return next ? NaN : objects.length;
    });

// The load tool presses as player-0 to player-999, so every other press is by one of these. The
// rates leave the service idle between rounds: at full load, both roles would cost the whole core.
async function audience(role, protocol, plan) {
    const server = await serve(100, KEY);
    const tokens = await tokensFor(server, role, 500);
    const sockets = await inTurn(500, async (i) => (await join(server, `token=${tokens[i]}`, protocol)).socket);
    return pressBefore(sockets, server, { key: KEY, doors: 100, ...plan });
}

const SINGLY = ['detent.v1.json', { rate: 30 }];
const IN_BATCHES = ['detent.v1.bin', { way: BATCHES, rate: 2000 }];

export const readingTrials = {
    filtersNone: () => filters(0),
    filters: () => filters(1000),
    polls: () => polls(1000),
    joinSmall: () => joins(1000),
    join: () => joins(100000),
    listSmall: () => lists(1000),
    list: () => lists(100000),
    viewers: () => audience('viewer', ...SINGLY),
    players: () => audience('player', ...SINGLY),
    viewersBatched: () => audience('viewer', ...IN_BATCHES),
    playersBatched: () => audience('player', ...IN_BATCHES),
};
