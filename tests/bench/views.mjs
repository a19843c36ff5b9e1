// The trials of views: joining a large world, and presses among players who walk about in one.
import { once } from 'node:events';
import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { runLoad, startDetent } from './machine.mjs';
import { call, inTurn, join, KEY, processorUs, range, tokensFor } from './reading.mjs';

const SPACING_CM = 200;
// A circle of this radius holds 300 doors.
const VIEW_CM = SPACING_CM * Math.sqrt(300 / Math.PI);
const [POSE_MS, WALK_CM_A_SECOND] = [100, 500];

const widthOf = (count) => Math.ceil(Math.sqrt(count)) * SPACING_CM;
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

async function serve(count, settings) {
    const server = await startDetent({ key: KEY });
    const along = (i) => (i * SPACING_CM) % widthOf(count);
    const across = (i) => Math.floor((i * SPACING_CM) / widthOf(count)) * SPACING_CM;
    const objects = range(count, (i) => ({ id: `d${i}`, preset: 'door', position: [along(i), across(i), 100] }));
    await call(server, 'PUT', '', { settings, objects });
    return server;
}

const stand = (server, spots) =>
    call(server, 'POST', '/batch', {
        ops: spots.map(([x, y], i) => ({ op: 'actor', actor: `walker-${i}`, pose: { position: [x, y, 0] } })),
    });

// They are spread evenly, and each walks a circle of 20 m, which stays inside the world.
function spotsOf(players, doors, ms) {
    const [side, radius] = [Math.ceil(Math.sqrt(players)), 2000];
    return range(players, (i) => {
        const angle = i + (WALK_CM_A_SECOND * ms) / 1000 / radius;
        const middle = (place) => 2 * radius + ((widthOf(doors) - 4 * radius) * (place + 0.5)) / side;
        return [middle(i % side) + radius * Math.cos(angle), middle(Math.floor(i / side)) + radius * Math.sin(angle)];
    });
}

// A press comes before each join, so that none can reuse what the last one captured.
async function joining(doors, settings) {
    const server = await serve(doors, settings);
    const tokens = await tokensFor(server, 'player', 200, 'walker');
    await stand(server, spotsOf(tokens.length, 100000, 0));
    const joins = await inTurn(tokens.length, async (i) => {
        await call(server, 'POST', '/objects/d1/press', { actor: 'ada' });
        const [before, start] = [processorUs(server), performance.now()];
        const { socket, count, bytes } = await join(server, `token=${tokens[i]}`);
        const ms = performance.now() - start;
        await once((socket.close(), socket), 'close');
        if (count < 290) {
            throw new Error(`a view had only ${count} objects`);
        }
        return { bytes, ms, us: processorUs(server) - before };
    });
    return Object.fromEntries(Object.keys(joins[0]).map((figure) => [figure, median(joins.map((one) => one[figure]))]));
}

// Walking costs what it does with or without presses, so that is measured apart and taken off.
async function walking(players, doors) {
    const server = await serve(doors, { viewDistance: VIEW_CM });
    const tokens = await tokensFor(server, 'player', players, 'walker');
    const start = performance.now();
    let isOver = false;
    const walk = (async () => {
        for (let due = 0; !isOver; due += POSE_MS) {
            await stand(server, spotsOf(players, doors, due));
            await sleep(start + due + POSE_MS - performance.now());
        }
    })();
    let changes = 0;
    const sockets = await inTurn(players, async (i) => {
        const { socket } = await join(server, `token=${tokens[i]}`);
        return socket.on('message', (data) => (changes += data.latin1Slice().split('"type":"state"').length - 1));
    });
    async function idleUsASecond() {
        const [before, from] = [processorUs(server), performance.now()];
        await sleep(2000);
        return ((processorUs(server) - before) * 1000) / (performance.now() - from);
    }
    // A view fills its margin in the first seconds of a walk.
    await sleep(3000);
    const first = await idleUsASecond();
    const plan = { key: KEY, doors, connections: 8, rate: 2000, warmMs: 0, measureMs: 4000 };
    const { serverSeconds, seconds, presses } = await runLoad(server, plan);
    const idle = (first + (await idleUsASecond())) / 2;
    isOver = true;
    await walk;
    if (!changes || sockets.some((socket) => socket.readyState !== socket.OPEN)) {
        throw new Error('the players did not get their changes');
    }
    sockets.forEach((socket) => socket.terminate());
    return { us: (serverSeconds * 1e6 - idle * seconds) / presses, seenBy: changes / presses, walkUs: idle / players };
}

export const viewTrials = {
    joinWhole: () => joining(300, {}),
    joinView: () => joining(100000, { viewDistance: VIEW_CM }),
    walkersFew: () => walking(100, 10000),
    walkers: () => walking(1000, 100000),
};
