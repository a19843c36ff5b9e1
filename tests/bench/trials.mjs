// One trial of each thing that is measured. Each starts its own server, and gives named figures.
import fs from 'node:fs';
import { performance } from 'node:perf_hooks';
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';
import { startPostgres } from '../cluster/postgres.mjs';
import { sourcePath } from '../support/server.mjs';
import { consoleTrials } from './console.mjs';
import { AUDITED, trail } from './audit.mjs';
import { levelTrials } from './levels.mjs';
import {
    built,
    call as callService,
    execute,
    figureOf,
    onServerCore,
    residentBytes,
    runLoad,
    scratchPath,
    startBaseline,
    startDetent,
    startLoad,
} from './machine.mjs';
import { godotTrials } from './godot.mjs';
import { matchSingles, matchTrials } from './matches.mjs';
import { KEY, readingTrials, tokensFor } from './reading.mjs';
import { townOf } from './town.mjs';
import { viewTrials } from './views.mjs';

const DOORS = 10000;
const HOUR_MS = 3600000;
const SPACING_CM = 200;
const [BATCHES, SOCKET] = [1, 2];

const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const sideOf = (count) => Math.ceil(Math.sqrt(count));

function placeOf(i, count) {
    return [(i % sideOf(count)) * SPACING_CM, Math.floor(i / sideOf(count)) * SPACING_CM, 100];
}

// They stand on a square grid, so a larger world is no denser.
function doors(count, more = {}) {
    return range(count, (i) => ({
        id: `d${i}`,
        preset: 'door',
        position: placeOf(i, count),
        ...more,
    }));
}

const documents = new Map();
function documentOf(count, settings) {
    const name = JSON.stringify([count, settings]);
    if (!documents.has(name)) {
        documents.set(name, JSON.stringify({ settings, objects: doors(count) }));
    }
    return documents.get(name);
}

const call = (server, method, path, body) => callService(server, method, `worlds/${path}`, body);

async function populate(server, { from = 0, worlds = 1, doors = DOORS }, settings) {
    const create = (i) => call(server, 'PUT', `w${i}`, documentOf(doors, settings));
    for (let first = from; first < worlds; first += 10) {
        await Promise.all(range(Math.min(10, worlds - first), (i) => create(first + i)));
    }
}

/** What the load tool must know of the worlds. Only a small world is sent as a snapshot. */
async function bearings(server, { doors = DOORS }) {
    const { object, cursor } = await call(server, 'GET', 'w0/objects/d0');
    return { firstHandle: object.handle, after: doors > 100 ? cursor : undefined };
}

// A set rate is too low to warm a server up: to let Bun compile its code, and to let SQLite's log
// reach its full length, before which every sync costs more.
const warmUp = (server, { rate }) => rate && runLoad(server, { connections: 8, measureMs: 600 });

async function detent(plan, { settings, ...options } = {}) {
    const server = await startDetent({ key: plan.key, ...options });
    await populate(server, plan, settings);
    await warmUp(server, plan);
    return runLoad(server, { ...plan, ...(await bearings(server, plan)) });
}

// Every subscriber is a player with a token of its own, and every press is by one of them.
async function beforePlayers(plan) {
    const [server, tokens] = [await startDetent({ key: KEY }), scratchPath()];
    await populate(server, plan);
    fs.writeFileSync(tokens, (await tokensFor(server, 'player', plan.subscribers)).join('\n'));
    return runLoad(server, { ...plan, key: KEY, tokens, ...(await bearings(server, plan)) });
}

async function baseline(name, plan) {
    const server = await startBaseline(name);
    await warmUp(server, plan);
    return runLoad(server, plan);
}

let postgres;
async function newDatabase() {
    postgres ??= await onServerCore(startPostgres);
    return postgres.url(await postgres.createDatabase());
}

async function relayed() {
    const store = await newDatabase();
    const [owner, relay] = [await startDetent({ store }), await startDetent({ store })];
    await populate(owner, {});
    return runLoad(relay, { otherPid: owner.pid });
}

async function subscriberMemory() {
    const plan = { doors: 100, subscribers: 5000, binary: 1, connections: 0 };
    const server = await startDetent();
    await populate(server, plan);
    const before = residentBytes(server);
    await startLoad(server, plan);
    return { bytes: (residentBytes(server) - before) / plan.subscribers };
}

// The first worlds also fill the store's cache, which then stops growing.
async function worldMemory() {
    const server = await startDetent();
    await populate(server, { worlds: 300, doors: 100 });
    const before = residentBytes(server);
    await populate(server, { from: 300, worlds: 1000, doors: 100 });
    return { bytes: (residentBytes(server) - before) / 700 };
}

async function loading(count) {
    const [server, document] = [await startDetent(), documentOf(count)];
    await populate(server, { doors: 100 });
    const plan = { doors: 100, rate: 200, warmMs: 0, measureMs: 60000 };
    const bystander = await startLoad(server, plan);
    const [before, start] = [residentBytes(server), performance.now()];
    await call(server, 'PUT', 'large', document);
    const ms = performance.now() - start;
    bystander.interrupt();
    const { answerMax } = await bystander.figures();
    return { ms, answerMax, bytes: (residentBytes(server) - before) / count };
}

// Each restart follows a kill -9, and ends when the world answers.
async function restarts(presses, count) {
    const server = await startDetent();
    await populate(server, {});
    await runLoad(server, { way: BATCHES, connections: 8, presses, measureMs: HOUR_MS });
    const results = [];
    while (results.length < count) {
        await server.kill();
        const ms = await onServerCore(async () => {
            const start = performance.now();
            await server.restart();
            return performance.now() - start;
        });
        const { object } = await call(server, 'GET', 'w0/objects/d0');
        if (object.serial < presses / DOORS) {
            throw new Error('a restart lost presses');
        }
        results.push({ ms });
    }
    return results;
}

// Long enough for a round of pings. It begins once the store has folded the world's creation in.
async function idle() {
    const plan = { doors: 100, subscribers: 100, connections: 0, measureMs: 21000 };
    const server = await startDetent();
    await populate(server, plan);
    await sleep(4000);
    const load = await startLoad(server, plan);
    const stamp = () => figureOf(server.pid, 'io', 'write_bytes');
    const before = stamp();
    const { pushedBytes } = await load.figures();
    return { pushedBytes, diskBytes: stamp() - before };
}

function coreCommand(world, operations, rounds, stepMs) {
    const [document, lines] = [scratchPath(), scratchPath()];
    fs.writeFileSync(document, JSON.stringify(world));
    fs.writeFileSync(lines, operations.map((operation) => JSON.stringify(operation)).join('\n'));
    return [built('bench_core'), document, lines, String(rounds), String(stepMs)];
}

async function core(...what) {
    const [program, ...rest] = coreCommand(...what);
    return { ns: Number((await execute(program, rest)).stdout) };
}

async function sight(triangleCount) {
    const document = scratchPath();
    fs.writeFileSync(document, townOf(triangleCount));
    return JSON.parse((await execute(built('bench_sight'), [document])).stdout);
}

async function inCore(program, count) {
    return JSON.parse((await execute(built(program), [String(count)])).stdout);
}

async function localFocus(language, count) {
    const command = ['--min-semi-space-size=256', sourcePath('tests/bench/local-focus.mjs'), language, String(count)];
    return JSON.parse((await execute(process.execPath, command)).stdout);
}

const pressOf = (i) => ({ op: 'press', object: `d${(i * 7919) % DOORS}`, actor: `p${i % 1000}` });

async function instructionsOf(world, operations) {
    const [out, rounds] = [scratchPath(), 2];
    const flags = ['--tool=callgrind', '--toggle-collect=decide_all*', `--callgrind-out-file=${out}`];
    const command = coreCommand(world, operations, rounds, 1);
    const { stderr } = await execute('valgrind', [...flags, ...command]);
    return { count: Number(/Collected : ([1-9]\d*)/.exec(stderr)[1]) / rounds / operations.length };
}

const DROPS = range(20, (i) => ({ item: `item${i}`, count: 1, upTo: 3 }));

// The presses of the door's row, at as many shops.
function purchases(loot) {
    const shop = { id: 'shop', extends: 'counter', initial: 1000, step: -1, loot };
    const presets = [{ ...shop, cost: [{ tag: 'coin', count: 3 }] }];
    const objects = doors(DOORS).map((door) => ({ ...door, preset: 'shop' }));
    const actors = range(1000, (i) => ({ id: `p${i}`, counts: [{ tag: 'coin', count: 5000 }] }));
    return instructionsOf({ presets, objects, actors }, range(DOORS, pressOf));
}

// A button toggles the doors of a group, as far as `narrowing` lets it.
function narrowed(count, narrowing) {
    const effects = [{ do: 'toggle', targetTag: 'group', ...narrowing }];
    const objects = [...doors(count, { tags: ['group'] }), { id: 'button', preset: 'instant', effects }];
    return instructionsOf({ objects }, range(10, () => ({ op: 'press', object: 'button', actor: 'p0' })));
}

const WHERE = { where: { mask: 2, equals: 0 } };

// 100 actors, spread over the whole world, each walk a circle of 3 m. A call comes every 2 ms, so
// each is too long after that actor's last to reuse what it gathered.
function walking(op, count, rounds) {
    const width = sideOf(count) * SPACING_CM;
    const calls = range(10000, (i) => {
        const [actor, angle] = [i % 100, (Math.floor(i / 100) * Math.PI) / 50];
        const [x, y] = [actor % 10, Math.floor(actor / 10)].map((n) => (width * (n + 2)) / 13);
        const position = [x + 300 * Math.cos(angle), y + 300 * Math.sin(angle), 100];
        const facing = [-Math.sin(angle), Math.cos(angle), 0];
        return { op, actor: `p${actor}`, pose: { position, facing } };
    });
    return core({ objects: doors(count) }, calls, rounds, 2);
}

// Both worlds are of one size. `count` doors are open and wait to close, and each
// press of a further 10,000 arms or retires a timer.
function timers(count) {
    const objects = doors(110000, { autoCloseMs: HOUR_MS });
    const timers = objects.slice(DOORS, DOORS + count).map((object, i) => {
        object.open = true;
        return { kind: 'auto_close', object: object.id, inMs: HOUR_MS + ((i * 7919) % count) };
    });
    return core({ objects, timers }, range(DOORS, pressOf), 20, 1);
}

const AUDIENCE = { subscribers: 1000, lagMs: 75, warmMs: 600 };
const LONE = { subscribers: 1, connections: 8, rate: 500, measureMs: 2000 };
const CROWD = { rate: 1000, binary: 1, measureMs: 3000 };
const MANY = { worlds: 1000, doors: 100 };

export const trials = {
    rest: () => detent({}),
    restBun: () => baseline('bun', {}),
    restBare: () => baseline('bare', { measureMs: 1000 }),
    keyed: () => detent({ key: KEY, requestIds: 1, measureMs: 10000 }),
    audited: () => detent({ measureMs: 5000 }, { settings: AUDITED }),
    batches: () => detent({ way: BATCHES }),
    pipelined: () => detent({ way: SOCKET }),
    audienceBinary: () => beforePlayers({ ...AUDIENCE, binary: 1 }),
    audienceJson: () => beforePlayers(AUDIENCE),
    audienceBun: () => baseline('bun', AUDIENCE),
    audienceBare: () => baseline('bare', { ...AUDIENCE, measureMs: 1000 }),
    push: () => detent(LONE),
    pushBun: () => baseline('bun', LONE),
    crowdNone: () => detent(CROWD),
    crowdSmall: () => detent({ ...CROWD, subscribers: 1000, measureMs: 1500 }),
    crowd: () => detent({ ...CROWD, subscribers: 10000 }),
    worldsFew: () => detent({ ...MANY, worlds: 100 }),
    worlds: () => detent(MANY),
    auditedWorlds: () => detent({ ...MANY, measureMs: 5000 }, { settings: AUDITED }),
    worldsWatched: () => detent({ ...MANY, subscribers: 8, binary: 1 }),
    objectsMany: () => detent({ way: BATCHES, doors: 100000 }),
    postgres: async () => detent({}, { store: await newDatabase() }),
    relayed,
    ...readingTrials,
    ...levelTrials,
    ...viewTrials,
    ...matchTrials,
    ...consoleTrials,
    ...godotTrials,
    jsFocusSmall: () => localFocus('js', 1000),
    jsFocus: () => localFocus('js', 100000),
    csharpFocusSmall: () => localFocus('csharp', 1000),
    csharpFocus: () => localFocus('csharp', 100000),
    cFocusSmall: () => localFocus('c', 1000),
    cFocus: () => localFocus('c', 100000),
    subscriberMemory,
    worldMemory,
    loadingSmall: () => loading(25000),
    loading: () => loading(250000),
    areasFew: () => inCore('bench_areas', 1000),
    areas: () => inCore('bench_areas', 10000),
    childrenFew: () => inCore('bench_movement', 100),
    children: () => inCore('bench_movement', 1000),
    sightSmall: () => sight(1e5),
    sight: () => sight(1e6),
    timersFew: () => timers(10000),
    timersMany: () => timers(100000),
    focusSmall: () => walking('focus', 1000, 15),
    focus: () => walking('focus', 100000, 15),
    poseSmall: () => walking('actor', 1000, 400),
    pose: () => walking('actor', 100000, 400),
};

/** These run once: they give exact counts, or all of their trials from one long preparation. */
export const singles = {
    instructions: () => instructionsOf({ objects: doors(DOORS) }, range(DOORS, pressOf)),
    purchase: () => purchases([{ oneOf: DROPS.map((drop, i) => ({ ...drop, weight: i + 1 })) }]),
    purchaseOfAll: () => purchases(DROPS),
    whereFew: () => narrowed(1000, WHERE),
    where: () => narrowed(10000, WHERE),
    pickFew: () => narrowed(1000, { pick: 500 }),
    pick: () => narrowed(10000, { pick: 5000 }),
    idle,
    ...matchSingles,
    restartShort: (count) => restarts(1e6, count),
    restartLong: (count) => restarts(1e7, count),
    trailShort: () => trail(1e6),
    trailLong: () => trail(1e7),
};

export const stopPostgres = () => postgres?.stop();
