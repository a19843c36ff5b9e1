// No caller can take the service from the others: on SQLite, and through a node that relays.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { ALL_LISTS, Line, range, startUpload } from './greedy.mjs';
import { call, insist, metric, startNodes, stopNodes, until } from './nodes.mjs';
import { UNSYNCED, startPostgres } from './postgres.mjs';

const key = 'k'.repeat(40);
const MIB = 2 ** 20;
const lamps = (count, more) => range(count, (i) => ({ id: `lamp${i}`, preset: 'toggle', ...more }));
// A list of these is about as large as one of 10,000 doors, and much quicker to make.
const BULKY = lamps(200, { public: { note: 'x'.repeat(6000) } });
let postgres;

before(async () => (postgres = await startPostgres(UNSYNCED)));
after(() => postgres.stop());

function assertRefused({ status, saysToWait, body }, flag) {
    assert.deepEqual([status, saysToWait], [429, true], JSON.stringify(body));
    assert.match(body.detail, new RegExp(`--${flag}`));
}

/** Callers go to `front`, and `owner` has the worlds. On SQLite they are one. */
class Service {
    #lines = [];

    async start(isRelayed, flags) {
        const url = isRelayed ? postgres.url(await postgres.createDatabase()) : undefined;
        const options = { key, flags, environment: { DETENT_LOG_LEVEL: 'info' } };
        this.nodes = await startNodes({ after() {} }, isRelayed ? [url, url] : [url], options);
        [this.owner, this.front] = [this.nodes[0], this.nodes.at(-1)];
        await this.create('calm', lamps(1));
    }

    create(world, objects) {
        return insist(this.owner, `PUT ${world}`, { settings: { guests: true }, objects });
    }

    async token(world, actor, role = 'player') {
        return (await insist(this.front, `POST ${world}/tokens`, { role, actor })).token;
    }

    line() {
        this.#lines.push(new Line(this.front));
        return this.#lines.at(-1);
    }

    hangUp() {
        this.#lines.splice(0).forEach((line) => line.close());
    }

    /** Each on a new connection. */
    async assertServesOthers(...worlds) {
        const lines = ['/healthz', '/readyz'].map((path) => [`GET ${path}`]);
        for (const world of ['calm', ...worlds]) {
            const press = `POST ${world}/objects/lamp0/press`;
            lines.push([press, key, { actor: 'host' }], [press, await this.token(world, 'bob'), {}]);
        }
        for (const request of lines) {
            const line = this.line().request(...request);
            const { status, body } = await line.answer();
            assert.equal(status, 200, `${request[0]}: ${JSON.stringify(body)}`);
            line.close();
        }
    }

    async assertBlamed(node, world, limit) {
        assert.ok(await metric(node, `detent_limit_met_total{world="${world}",limit="${limit}"}`));
        const line = `"world":"${world}","message":"met the limit ${limit} `;
        await until('the log to name the world', () => node.log.includes(line));
    }

    async assertGivenBack(name) {
        this.hangUp();
        for (const node of this.nodes) {
            await until(`${name} to be 0`, async () => (await metric(node, name)) === 0);
        }
    }
}

function serviceWith(isRelayed, flags) {
    const service = new Service();
    before(() => service.start(isRelayed, flags.split(' ')));
    after(() => (service.hangUp(), stopNodes(service.nodes)));
    return service;
}

function testSmallPools(isRelayed) {
    const service = serviceWith(
        isRelayed,
        `--max-connections 128 --max-unread-bytes ${16 * MIB} --player-rate 1 --guest-rate 100`,
    );

    test('guests who never read their batches fill only their share', async () => {
        await service.create('batches', BULKY);
        const lines = [];
        const heads = [];
        while (lines.length < 25) {
            const { token } = await insist(service.front, 'POST batches/tokens', {}, { token: null });
            lines.push(service.line().request('POST batches/batch', token, ALL_LISTS));
        }
        for (const line of lines) {
            heads.push(await line.head());
        }
        for (const node of service.nodes) {
            const held = await metric(node, 'detent_unread_bytes');
            assert.ok(held > MIB && held < 0.65 * 16 * MIB, `${held} bytes are held`);
        }
        await service.assertServesOthers('batches');
        assert.equal((await call(service.front, 'GET batches/objects')).body.objects.length, 200);
        const smallest = heads.findIndex(({ size }) => size < MIB);
        const { results } = (await lines[smallest].answer(heads[smallest])).body;
        assert.match(results[0].error.detail, /--max-unread-bytes/);
        await service.assertBlamed(service.owner, 'batches', 'max-unread-bytes');
        await service.assertGivenBack('detent_unread_bytes');
    });

    test("a server that never reads its socket leaves room for another world's", async () => {
        await Promise.all([service.create('deaf', BULKY), service.create('hearing', BULKY)]);
        const lines = range(16, () => service.line());
        for (const line of lines) {
            assert.equal((await line.upgrade('deaf/stream?objects=none', key)).status, 101);
            line.send({ op: 'list' }, { op: 'list' });
        }
        const refusals = 'detent_limit_met_total{world="deaf",limit="max-unread-bytes"}';
        await until('a refusal', () => metric(service.owner, refusals));
        assert.ok((await metric(service.owner, 'detent_unread_bytes')) < 0.85 * 16 * MIB);
        assert.equal((await call(service.front, 'GET hearing/objects')).body.objects.length, 200);

        // Reading gives the room back, as closing does.
        lines.forEach((line) => line.discard());
        await until('the room', async () => (await metric(service.owner, 'detent_unread_bytes')) === 0);
        service.hangUp();
    });

    test('a player has as many long polls as sockets', async () => {
        await service.create('polls', lamps(1));
        const token = await service.token('polls', 'ada');
        const { cursor } = await insist(service.front, 'GET polls');
        const poll = () => service.line().request(`GET polls/events?waitMs=60000&after=${cursor}`, token);
        const first = range(5, poll).map((line) => line.answer());
        assertRefused(await Promise.race(first), 'max-player-sockets');
        for (const i of range(125, Number)) {
            assertRefused(await poll().answer(), i < 20 ? 'max-player-sockets' : '(max-player|player-rate)');
        }
        await service.assertServesOthers('polls');
        const statuses = (await Promise.all(first)).map(({ status }) => status);
        assert.deepEqual(statuses.sort(), [200, 200, 200, 200, 429]);
        await service.assertBlamed(service.owner, 'polls', 'max-player-sockets');
        service.hangUp();
    });

    test("a viewer's sockets, and all of a world's, leave room", async () => {
        await service.create('crowd', lamps(1));
        const openAll = async (token) => {
            let answer;
            let count = 0;
            while ((answer = await service.line().upgrade('crowd/stream', token)).status === 101) {
                count++;
            }
            assertRefused(answer, 'max-connections');
            return count;
        };
        const tokens = await Promise.all(range(8, () => service.token('crowd', undefined, 'viewer')));
        let total = await openAll(tokens[0]);
        assert.equal(total, 16);
        for (const token of tokens.slice(1)) {
            total += await openAll(token);
        }
        assert.ok(total > 64 && total <= 83, `${total} sockets`);
        await service.assertServesOthers();
        await service.assertBlamed(service.front, 'crowd', 'max-connections');
        await service.assertGivenBack('detent_connections{protocol="websocket"}');
    });

    test('connections that are silent, slow or have no good token give way to new ones', async () => {
        const own = service.line().request('GET calm', key);
        await own.answer();
        const starts = [
            (line) => line,
            (line) => line.write('GET /healthz HTTP/1.1\r\nHost: loc'),
            (line) => line.request('GET /healthz'),
            (line) => line.request('POST calm/batch', 'wrong', '{', { 'content-length': 999 }),
        ];
        const lines = [];
        for (const i of range(400, Number)) {
            lines.push(starts[i % starts.length](service.line()));
            await lines[i].opened;
        }
        await service.assertServesOthers();
        assertRefused(await lines[0].answer(), 'max-connections');
        assert.equal((await own.request('GET calm', key).answer()).status, 200);
        service.hangUp();
    });

    test('reading is charged by what is read, even if a filter passes over it', async () => {
        await service.create('history', lamps(2));
        const { cursor } = await insist(service.front, 'GET history');
        const ops = range(1000, () => ({ op: 'press', object: 'lamp0', actor: 'host' }));
        await Promise.all(range(5, () => insist(service.owner, 'POST history/batch', { ops })));
        const readers = [
            [`GET history/events?after=${cursor}&objects=lamp1&limit=10000`],
            ['POST history/batch', { after: cursor, types: ['removed'], ops: [{ op: 'time' }] }],
        ];
        for (const [i, [path, body]] of readers.entries()) {
            const [line, token] = [service.line(), await service.token('history', `reader${i}`)];
            let answer;
            let count = 0;
            while ((answer = await line.request(path, token, body).answer()).status === 200) {
                assert.ok(++count < 10, 'each read of 10,000 events should cost 11 of the 40');
            }
            assert.ok(count >= 4);
            assertRefused(answer, 'player-rate');
        }
        await service.assertBlamed(service.owner, 'history', 'player-rate');
    });

    test('a caller who goes on sending what is refused is no longer read', async () => {
        await service.create('flood', lamps(1));
        const requests = [
            ['POST flood/batch', await service.token('flood', 'ada'), '{"ops":[{"op":"time"}]}'.padEnd(MIB)],
            ['POST nowhere/tokens', null, '{}'.padEnd(MIB / 16)],
        ];
        for (const request of requests) {
            const line = service.line();
            let answer;
            for (let sent = 0; (answer = await line.request(...request).answer()).status !== 429; ) {
                assert.ok((sent += request[2].length) < 30 * MIB);
            }
            assertRefused(answer, 'player-rate');
            assert.match(answer.body.detail, /not read/);
        }
    });
}

function testUsualLimits(isRelayed) {
    const service = serviceWith(isRelayed, '--trusted-proxy 127.0.0.1');

    test('a full match that joins at once, from one address, meets no limit', async () => {
        await service.create('match', lamps(500));
        const play = async (i) => {
            const [line, socket, poll] = range(3, () => service.line());
            const expect = async (request) => {
                const { status, body } = await request.answer();
                assert.equal(status, 200, JSON.stringify(body));
                return body;
            };
            const { token } = await expect(
                i % 2
                    ? line.request('POST match/tokens', key, { actor: `player${i}` })
                    : line.request('POST match/tokens', null, {}, { 'x-forwarded-for': `192.0.2.${i}` }),
            );
            assert.equal((await socket.upgrade('match/stream', token)).status, 101);
            const { cursor } = await expect(line.request('GET match/objects', token));
            poll.request(`GET match/events?waitMs=60000&after=${cursor}&objects=lamp${i}`, token);
            await socket.message(({ type, last }) => type === 'snapshot' && last);
            socket.send({ op: 'press', object: `lamp${i}` });
            const reply = await socket.message(({ type }) => type === 'reply');
            const press = await expect(line.request(`POST match/objects/lamp${100 + i}/press`, token, {}));
            assert.deepEqual([reply.outcome, press.outcome], ['committed', 'committed']);
            assert.ok((await expect(poll)).events.length);
        };
        await Promise.all(range(100, play));
        for (const node of service.nodes) {
            assert.doesNotMatch((await node.call('GET', '/metrics')).body, /^detent_limit_met_total/m);
        }
        service.hangUp();
    });

    test('a player who never finishes its uploads is the one who is refused', async () => {
        await service.create('uploads', lamps(1));
        const token = await service.token('uploads', 'ada');
        const lines = range(300, () => startUpload(service.line(), 'uploads', token, MIB / 8));
        assertRefused(await Promise.any(lines.map((line) => line.answer())), 'max-upload-bytes');
        assert.ok((await metric(service.front, 'detent_upload_bytes')) < 11 * MIB);
        await service.assertServesOthers('uploads');
        await service.assertBlamed(service.front, 'uploads', 'max-upload-bytes');
        await service.assertGivenBack('detent_upload_bytes');
    });

    test('a list that takes several steps is the same by route, in a batch and on a socket', async () => {
        await service.create('long', lamps(1700));
        const list = { op: 'list', limit: 1501, after: 'lamp1' };
        const ids = range(1700, (i) => `lamp${i}`).sort().slice(2, 1503);
        const socket = service.line();
        await socket.upgrade('long/stream?objects=none', key);
        const { results } = await insist(service.front, 'POST long/batch', { ops: [list, { op: 'time' }, list] });
        const pages = [
            await insist(service.front, 'GET long/objects?limit=1501&after=lamp1'),
            await socket.send(list).message(({ type }) => type === 'reply'),
            results[0],
            results[2],
        ];
        for (const { objects, next, cursor } of pages) {
            assert.deepEqual([objects.map(({ id }) => id), next, cursor], [ids, ids.at(-1), results[1].cursor]);
        }
    });

    test('a focus with many candidates costs several', async () => {
        await service.create('focus', lamps(1));
        await insist(service.owner, 'PUT focus/actors/ada', { pose: { position: [0, 0, 0] } });
        const ops = range(60, () => ({ op: 'focus', candidates: range(1024, (i) => `c${i}`) }));
        const token = await service.token('focus', 'ada');
        const { results } = await insist(service.front, 'POST focus/batch', { ops }, { token });
        const refusals = results.filter(({ error }) => error);
        assert.ok(refusals.length && refusals.length <= 48, `${refusals.length} were refused`);
        assert.match(refusals[0].error.detail, /--player-pose-rate/);
    });

    test("a player's flood on a socket is slowed, and every message is answered", async () => {
        await service.create('spam', lamps(1));
        const socket = service.line();
        await socket.upgrade('spam/stream', await service.token('spam', 'ada'));
        const message = { op: 'time', requestId: 'x', padding: ' '.repeat(60000) };
        socket.send(...range(100, () => message), { op: 'time', requestId: 'last' });
        let count = 0;
        await socket.message(({ type, requestId }) => ((count += type === 'reply'), requestId === 'last'));
        assert.equal(count, 101);
        await service.assertBlamed(service.front, 'spam', 'player-rate');
    });
}

for (const [name, isRelayed] of [['on SQLite', false], ['through a relay', true]]) {
    describe(`${name}, with small pools`, () => testSmallPools(isRelayed));
    describe(`${name}, with the usual limits`, () => testUsualLimits(isRelayed));
}
