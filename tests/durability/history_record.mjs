// Plays a game against the real binary while killing it, and records what everybody saw.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket from 'ws';
import { Server } from '../support/server.mjs';

const WORLD = '/v1/worlds/game';
const CALLERS = 8;
const PATIENCE_MS = 60000;
// Small, so that kills land in checkpoints and trims.
const FLAGS = ['--checkpoint-bytes', '4096', '--history-events', '3000'];
export const LONG_RETRY_WINDOW = ['--retry-window-ms', '3600000'];

const several = (count, name, fields) =>
    Array.from({ length: count }, (_, index) => ({ id: `${name}-${index}`, ...fields }));
const OBJECTS = [
    ...several(4, 'door', { preset: 'door' }),
    ...several(1, 'gate', { preset: 'door', autoCloseMs: 20 }),
    ...several(3, 'coin', { preset: 'pickup', item: 'coin', graceMs: 5, respawnMs: 15 }),
    ...several(1, 'valve', { preset: 'hold', item: 'steam', holdMs: 15 }),
    ...several(2, 'till', {
        preset: 'instant',
        item: 'cash',
        payload: { kind: 'manual' },
        timeoutMs: 400,
    }),
];

function randomFrom(seed) {
    let state = BigInt(seed);
    return (count) => {
        state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
        return Number(state >> 33n) % count;
    };
}

async function until(condition, what) {
    for (const deadline = Date.now() + PATIENCE_MS; !condition(); await sleep(1)) {
        assert.ok(Date.now() < deadline, `gave up waiting for ${what}`);
    }
}

// A subclass says what serves the game and what goes wrong: it has `pick` (the server to ask next),
// `start` (anew, if it is running), `disturb`, `stop`, `discard` and `log`.
export class Game {
    history = {
        log: [], // Each part is read back from the service after the kill that followed it.
        calls: [],
        sightings: [],
        subscribers: [],
        consumer: [],
        backlog: [], // What a consumer finds that has slept through the whole game.
        searches: [], // Of the commits, at the end.
        finalObjects: [],
        counts: { kills: 0, retries: 0, unavailable: 0, resumes: 0, checkpoints: 0 },
    };
    keepsTrail = true;
    isUp = false;
    isPlaying = true;
    isWatching = true;
    moment = 0;

    constructor(seed) {
        this.random = randomFrom(seed);
    }

    // Tries until there is an answer, as a caller with a request id may.
    async call(method, path, body, server) {
        for (const deadline = Date.now() + PATIENCE_MS; ; this.history.counts.retries++) {
            await until(() => this.isUp, 'the service');
            const answer = await (server ?? this.pick()).call(method, WORLD + path, body).catch(() => null);
            if (answer && answer.status !== 503) {
                assert.ok(answer.status < 500, JSON.stringify(answer.body));
                return answer.body;
            }
            this.history.counts.unavailable += answer ? 1 : 0;
            assert.ok(Date.now() < deadline, `no answer to ${method} ${path}`);
            await sleep(5);
        }
    }

    async record(op, object, request, server) {
        const sentAt = ++this.moment;
        const answer = await (op === 'get'
            ? this.call('GET', `/objects/${object}`, undefined, server)
            : this.call('POST', `/objects/${object}/${op}`, request, server));
        const call = { op, object, request, answer, sentAt, answeredAt: ++this.moment };
        this.history.calls.push(call);
        return call;
    }

    // Every press has an actor of its own, so that the log shows which press did what.
    async playOnce(actor) {
        const { random, history } = this;
        const dice = random(20);
        const earlier = history.calls[random(history.calls.length + 1)];
        if (dice < 2 && earlier) {
            await this.record(earlier.op, earlier.object, earlier.request);
        } else if (dice < 3) {
            const chest = { preset: 'pickup', mode: 'disable', item: 'crown', graceMs: 5 };
            const id = `chest-${actor}`;
            const { object } = await this.call('PUT', `/objects/${id}`, chest);
            history.sightings.push(object);
            const take = (racer) => this.record('press', id, { actor: racer, requestId: 'take' });
            await Promise.all(['a', 'b', 'c'].map((racer) => take(`${actor}-${racer}`)));
        } else if (dice < 5) {
            // A world checkpoints once its log is several times its own size.
            const tags = several(60, actor.padEnd(100, '.')).map(({ id }) => id);
            await this.call('PUT', '/actors/ballast', { tags });
        } else if (dice < 8) {
            await this.record('get', earlier?.object ?? 'door-0');
        } else {
            const { id } = OBJECTS[random(OBJECTS.length)];
            const { answer } = await this.record('press', id, { actor, requestId: 'press' });
            if (answer.outcome === 'started' && id.startsWith('till')) {
                const end = (op, requestId) => this.record(op, id, { actor, requestId });
                await Promise.all([end('commit', 'one'), end(random(2) ? 'commit' : 'cancel', 'two')]);
            }
        }
    }

    async play(name) {
        for (let turn = 0; this.isPlaying; turn++) {
            await this.playOnce(`${name}.${turn}`);
        }
    }

    // One connection. `hear` returns true to hang up.
    async listen(query, hear) {
        await until(() => this.isUp, 'the service');
        const socket = new WebSocket(`${this.pick().url.replace('http', 'ws')}${WORLD}/stream${query}`);
        const watch = setInterval(() => this.isWatching || socket.terminate(), 20);
        let hasHungUp = false;
        socket.on('error', () => {});
        socket.on('message', (data) => {
            if (!hasHungUp && hear(JSON.parse(data))) {
                hasHungUp = true;
                socket.terminate();
            }
        });
        await once(socket, 'close').catch(() => {});
        clearInterval(watch);
        await sleep(2);
    }

    async follow(cursor, hangsUpOneIn) {
        const subscriber = { events: [], refusedCursors: [] };
        this.history.subscribers.push(subscriber);
        while (this.isWatching) {
            await this.listen(`?after=${cursor}`, (message) => {
                if (message.type === 'hello') {
                    this.history.counts.resumes++;
                    subscriber.refusedCursors.push(...(message.resumed ? [] : [cursor]));
                } else if (message.type === 'events') {
                    subscriber.events.push(...message.events);
                    cursor = message.cursor;
                }
                return this.random(hangsUpOneIn) === 0;
            });
        }
    }

    async keepJoining() {
        while (this.isWatching) {
            await this.listen('', ({ objects = [], last }) => {
                this.history.sightings.push(...objects.filter(({ id }) => !id.startsWith('chest')));
                return last;
            });
            await sleep(50);
        }
    }

    async consume() {
        while (this.isWatching) {
            const { events = [], cursor } = await this.call('GET', '/consumers/bank?waitMs=50');
            this.history.consumer.push({ delivered: events });
            // Now and then it dies before it acknowledges.
            if (events.length && this.random(5)) {
                await this.call('PUT', '/consumers/bank', { cursor });
                this.history.consumer.push({ acknowledgedSeq: events.at(-1).seq });
            }
        }
    }

    async wakeSleeper() {
        const { events = [], cursor } = await this.call('GET', '/consumers/sleeper');
        if (events.length) {
            this.history.backlog.push(...events);
            await this.call('PUT', '/consumers/sleeper', { cursor });
            await this.wakeSleeper();
        }
    }

    // Over all worlds, only the audit trail answers. In the world, history does where it reaches.
    async search(path, filter) {
        const found = [];
        for (let after = ''; after !== undefined; ) {
            const page = await this.call('GET', `${path}?${new URLSearchParams({ ...filter, limit: 97, after })}`);
            found.push(...page.commits);
            after = page.next;
        }
        this.history.searches.push({ filter, found });
    }

    async readLog() {
        for (let isBehind = true; isBehind; ) {
            const page = await this.call('GET', `/events?after=${this.cursor}&limit=500`);
            assert.ok(page.events && !page.reset, `the log is lost after ${this.cursor}`);
            this.history.log.push(...page.events);
            this.cursor = page.cursor;
            isBehind = page.events.length === 500;
        }
    }

    // Once the timers have run out, and after one more start, the log is final.
    async finish() {
        const { history } = this;
        const list = async (after = '') => {
            const { objects, next } = await this.call('GET', `/objects?limit=500${after}`);
            return next ? [...objects, ...(await list(`&after=${next}`))] : objects;
        };
        const isAtRest = ({ id, phase, value }) =>
            id.startsWith('door') || (id.startsWith('chest') ? phase === 'disabled' : phase === 'idle') && !(value & 1);
        for (const deadline = Date.now() + PATIENCE_MS; !(await list()).every(isAtRest); ) {
            assert.ok(Date.now() < deadline, 'an object is stuck');
            await sleep(20);
        }
        this.isUp = false;
        await this.start();
        this.isUp = true;
        await this.readLog();
        history.finalObjects = await list();
        await this.wakeSleeper();
        if (this.keepsTrail) {
            await this.search('/commits', {});
            for (const filter of [{}, { item: 'coin' }, { item: 'cash', object: 'till-1' }]) {
                await this.search('/../../commits', filter);
            }
        }
        const lastSeq = history.log.at(-1).seq;
        const lastGrant = history.log.findLast(({ type, item }) => type === 'committed' && item).seq;
        const haveAll = () =>
            history.subscribers.every(({ events }) => events.at(-1)?.seq >= lastSeq) &&
            history.consumer.some(({ acknowledgedSeq }) => acknowledgedSeq >= lastGrant);
        await until(haveAll, 'the subscribers and the consumer to catch up');
        this.isWatching = false;
    }

    async run() {
        await this.start();
        this.isUp = true;
        const settings = this.keepsTrail ? { auditMs: 3600000 } : {};
        this.cursor = (await this.call('PUT', '', { settings, objects: OBJECTS })).cursor;
        await this.call('PUT', '/consumers/bank', {});
        await this.call('PUT', '/consumers/sleeper', {});
        const callers = several(CALLERS, 'caller').map(({ id }) => this.play(id));
        await Promise.all([
            this.follow(this.cursor, 1000),
            this.follow(this.cursor, 10),
            this.keepJoining(),
            this.consume(),
            Promise.all([...callers, this.disturb().then(() => (this.isPlaying = false))]).then(() => this.finish()),
        ]);
        await this.stop();
    }
}

class GameOnOneServer extends Game {
    server = new Server({ flags: [...FLAGS, ...LONG_RETRY_WINDOW] });

    get log() {
        return this.server.log.slice(-3000);
    }

    pick() {
        return this.server;
    }

    async start() {
        const { random, server } = this;
        const fails = this.isDiskFaulty && this.isPlaying && this.cursor && random(4) === 0;
        server.options.environment = {
            TEST_DISK_SEED: `${random(1 << 30)}`,
            TEST_DISK_SYNC_US: '1500',
            TEST_DISK_FAIL_AFTER: `${60 + random(100)}`,
            TEST_DISK_FAIL_COUNT: fails ? `${1 + random(2)}` : '0',
        };
        server.port = 0;
        await server.restart();
    }

    async kill() {
        this.isUp = false;
        await this.server.kill();
        this.history.counts.kills++;
    }

    // The service is quicker than its callers, so a kill would mostly find it idle. Here requests
    // pile up while it is paused, and it dies within 2 ms of going on.
    async killAtWork() {
        process.kill(this.server.pid, 'SIGSTOP');
        await sleep(20);
        process.kill(this.server.pid, 'SIGCONT');
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, this.random(2000) / 1000);
        await this.kill();
    }

    async killDuringStart() {
        const starting = this.start().catch(() => {});
        await sleep(5 + this.random(60));
        await this.kill();
        await starting;
    }

    async disturb() {
        const { history, random, kills } = this;
        while (history.counts.kills < kills) {
            const target = history.calls.length + 5 + random(120);
            await until(() => history.calls.length >= target - 5, 'the callers');
            const { body } = await this.server.call('GET', '/metrics');
            history.counts.checkpoints += Number(/^detent_\w*checkpoints_total (\d+)/m.exec(body)[1]);
            await until(() => history.calls.length >= target, 'the callers');
            await (random(3) ? this.killAtWork() : this.kill());
            if (history.counts.kills < kills && random(8) === 0) {
                await this.killDuringStart();
            }
            await this.start();
            this.isUp = true;
            await this.readLog();
        }
    }

    stop() {
        return this.server.stop();
    }

    discard() {
        return this.server.kill();
    }
}

export async function record(game) {
    try {
        await game.run();
        return game.history;
    } catch (error) {
        console.error(`The end of the service's log:\n${game.log}`);
        throw error;
    } finally {
        game.isPlaying = game.isWatching = false;
        await game.discard();
    }
}

export function recordHistory({ kills, seed, isDiskFaulty }) {
    return record(Object.assign(new GameOnOneServer(seed), { kills, isDiskFaulty }));
}
