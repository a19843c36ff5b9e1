// Presses in one world at 1,000 a second, beside each kind of greed in another.
import { Buffer } from 'node:buffer';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket from 'ws';
import { ALL_LISTS, Line, range, startUpload } from '../cluster/greedy.mjs';
import { cleanUp, runLoad, startDetent, startLoad } from './machine.mjs';

const key = 'a-key-for-the-benchmark-and-nothing-else';
const PRESSES = { key, doors: 100, rate: 1000, warmMs: 0, measureMs: 60000 };
const LEAST_MS = 3000;

const many = (count, preset, more) => range(count, (i) => ({ id: `d${i}`, preset, ...more }));
const BATCH = JSON.stringify({ ops: range(1000, () => ({ op: 'press', object: 'd0', actor: 'host' })) });

/** The service, as the greedy caller sees it. */
class Greed {
    isOver = false;
    #lines = [];

    constructor(server) {
        this.server = server;
    }

    async call(line, body, token = key) {
        const [method, path] = line.split(' ');
        const answer = await this.server.call(method, `/v1/worlds/${path}`, body, { token });
        if (answer.status >= 300) {
            throw new Error(`${line}: ${JSON.stringify(answer.body)}`);
        }
        return answer.body;
    }

    create(objects, world = 'greedy') {
        return this.call(`PUT ${world}`, { settings: { guests: true }, objects });
    }

    async guest() {
        return (await this.call('POST greedy/tokens', {}, null)).token;
    }

    line() {
        this.#lines.push(new Line(this.server));
        return this.#lines.at(-1);
    }

    /** Asks again as soon as it has the answer, which it does not parse. */
    async repeat(request) {
        const line = this.line();
        for (let i = 0; !this.isOver; i++) {
            await line.request(...request(i)).skip();
        }
    }

    hangUp() {
        this.#lines.forEach((line) => line.close());
    }
}

/** Each prepares, and gives what it does while the presses are measured. */
const cases = {
    async group(greed) {
        const effects = [{ on: 'changed', do: 'open', targetTag: 'all' }];
        await greed.create(many(20000, 'door', { tags: ['all'], effects }));
        return () => greed.call('POST greedy/objects/d0/press', { actor: 'host' });
    },
    async unread(greed) {
        await greed.create(many(10000, 'door'));
        const tokens = await Promise.all(range(25, () => greed.guest()));
        return () => tokens.forEach((token) => greed.line().request('POST greedy/batch', token, ALL_LISTS));
    },
    async uploads(greed) {
        await greed.create([]);
        const token = await greed.guest();
        return async () => {
            for (let i = 0; i < 300; i++) {
                await startUpload(greed.line(), 'greedy', token, 2 ** 20).opened;
            }
        };
    },
    async polls(greed) {
        await greed.create([]);
        const token = await greed.guest();
        return () => range(130, () => greed.line().request('GET greedy/events?waitMs=60000', token));
    },
    async history(greed) {
        const { cursor } = await greed.create(many(1, 'toggle'));
        for (let i = 0; i < 45; i++) {
            await greed.call('POST greedy/batch', BATCH);
        }
        const token = await greed.guest();
        return () => greed.repeat(() => [`GET greedy/events?after=${cursor}&limit=10000`, token]);
    },
    async timers(greed) {
        const effects = [0, 1].map((equals) => ({ on: 'changed', when: { equals }, do: 'set', value: 1 - equals, afterMs: 1 }));
        const starter = { id: 'start', preset: 'instant', effects: [{ do: 'set', value: 1, targetTag: 'all' }] };
        await greed.create([...many(2000, 'toggle', { tags: ['all'], effects }), starter]);
        return () => greed.call('POST greedy/objects/start/press', { actor: 'host' });
    },
    async receipts(greed) {
        await greed.create(many(1, 'toggle'));
        return () => greed.repeat((i) => [`POST greedy/batch?requestId=r${i}`, key, BATCH]);
    },
    async matches(greed) {
        const document = JSON.stringify({ objects: many(1000, 'door') });
        return () => greed.repeat((i) => [`PUT match${i}`, key, document]);
    },
    async deletes(greed) {
        for (let i = 0; i < 40; i++) {
            await greed.create(many(2000, 'door'), `busy${i}`);
            await greed.call(`POST busy${i}/batch?requestId=r`, BATCH);
        }
        return () => Promise.all(range(39, (i) => greed.call(`DELETE busy${i}`)));
    },
    async export(greed) {
        await greed.create(many(200000, 'door'));
        return () => greed.repeat(() => ['GET greedy/export', key]);
    },
    async document(greed) {
        const objects = range(200000, (i) => ({ id: `d${i}`, preset: 'door', custom: { note: `${i}`.padEnd(230, 'x') } }));
        const document = Buffer.from(JSON.stringify({ objects }));
        return async () => {
            const line = greed.line().request('PUT greedy', key, '', { 'content-length': document.length });
            const { status, body } = await line.write(document).answer();
            if (status !== 201) {
                throw new Error(JSON.stringify(body));
            }
        };
    },
    async filters(greed) {
        await greed.create(many(1001, 'toggle'));
        for (let i = 1; i <= 1000; i++) {
            await greed.line().upgrade(`greedy/stream?objects=d${i}`, key);
        }
        return () => greed.repeat(() => ['POST greedy/objects/d0/press', key, { actor: 'host' }]);
    },
    async teleports(greed) {
        const spot = (i) => [(i % 3) * 10000, 0, 0];
        const objects = many(30000, 'door').map((door, i) => ({ ...door, position: spot(i) }));
        await greed.call('PUT greedy', { settings: { viewDistance: 1000, trustPlayerPose: true }, objects });
        const { token } = await greed.call('POST greedy/tokens', { actor: 'ada' });
        const url = `ws://127.0.0.1:${greed.server.port}/v1/worlds/greedy/stream?token=${token}`;
        const socket = new WebSocket(url, { skipUTF8Validation: true });
        await once(socket, 'open');
        return async () => {
            for (let i = 0; !greed.isOver; await sleep(1000 / 60)) {
                socket.send(JSON.stringify({ op: 'actor', pose: { position: spot(i++) } }));
            }
            socket.terminate();
        };
    },
    async joins(greed) {
        await greed.create([...many(100000, 'door'), { id: 'rare', preset: 'door', tags: ['rare'] }]);
        const token = await greed.guest();
        return async () => {
            for (const lister = greed.line(); !greed.isOver; await sleep(100)) {
                const line = greed.line();
                await line.upgrade('greedy/stream?objects=rare', token);
                await lister.request('GET greedy/objects?tag=rare', token).skip();
                line.close();
            }
        };
    },
};

// The measurement lasts until the greed is done. A press that is refused ends the load tool.
async function beside(prepare) {
    const server = await startDetent({ key, flags: ['--max-receipt-bytes', String(64 * 2 ** 20)] });
    const greed = new Greed(server);
    await greed.create(many(PRESSES.doors, 'door'), 'w0');
    await runLoad(server, { key, doors: PRESSES.doors, connections: 8, measureMs: 600 });
    const act = await prepare(greed);
    const load = await startLoad(server, PRESSES);
    await Promise.all([act(), sleep(LEAST_MS).then(() => (greed.isOver = true))]);
    load.interrupt();
    const { answerP99 } = await load.figures().catch(() => ({ answerP99: Infinity }));
    greed.hangUp();
    return { answerP99 };
}

// The best of three, since one stall of the disk here would let every case pass.
async function alone() {
    const runs = [];
    while (runs.length < 3) {
        runs.push(await beside(() => () => {}).finally(cleanUp));
    }
    return { answerP99: Math.min(...runs.map(({ answerP99 }) => answerP99)) };
}

export const neighbours = {
    'neighbour/alone': alone,
    ...Object.fromEntries(Object.entries(cases).map(([name, prepare]) => [`neighbour/${name}`, () => beside(prepare)])),
};
