// Real answers, errors, events and messages against the published schemas. The schemas are closed
// for the test, so that a member that they do not list fails it.
import assert from 'node:assert/strict';
import { on } from 'node:events';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import Ajv from 'ajv';
import WebSocket from 'ws';

import { sourcePath, startServer } from '../support/server.mjs';
import { closed } from '../../schemas/generate/schema.mjs';

const KEY = 'a-key-that-is-long-enough-for-any-check';
const read = (path) => JSON.parse(readFileSync(sourcePath(path), 'utf8'));
const openapi = read('schemas/openapi.json');
const asyncapi = read('schemas/asyncapi.json');

const ajv = new Ajv({ strict: false, validateFormats: false, inlineRefs: false });
ajv.addSchema({ components: closed({ schemas: openapi.components.schemas }) }, 'openapi');
ajv.addSchema({ components: closed({ schemas: asyncapi.components.schemas }) }, 'asyncapi');

function conforms(document, schema, value) {
    const validate = ajv.getSchema(document + schema.$ref);
    assert.ok(validate(value), `${JSON.stringify(value)}\n${JSON.stringify(validate.errors)}`);
}

const routes = Object.entries(openapi.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, route]) => ({ path, method, ...route })),
);

/** Calls operations as the OpenAPI document says to, and checks what goes each way. */
class Caller {
    seen = new Set();

    constructor(server) {
        this.server = server;
    }

    async rest(name, members = {}, { body: document, token, status } = {}) {
        const route = routes.find(({ operationId }) => operationId === name);
        const rest = { world: 'w', ...members };
        const take = (key) => [rest[key], delete rest[key]][0];
        let path = route.path.replace(/\{(\w+)\}/g, (_, key) => encodeURIComponent(take(key)));
        take('world');
        const body = route.requestBody ? (document ?? rest) : undefined;
        if (body !== rest) {
            const known = route.parameters?.map((parameter) => parameter.name);
            Object.keys(rest).forEach((key) => assert.ok(known.includes(key), `${name}?${key}`));
            path += `?${new URLSearchParams(rest)}`;
        }
        const got = await this.server.call(route.method.toUpperCase(), path, body, { token });
        assert.ok(status ? got.status === status : got.status < 300, JSON.stringify([name, got]));
        const response = status
            ? openapi.components.responses.Problem
            : route.responses[got.status];
        const { schema } = response.content[got.headers.get('content-type').split(';')[0]];
        if (schema.$ref) conforms('openapi', schema, got.body);
        if (body && !status) {
            conforms('openapi', route.requestBody.content['application/json'].schema, body);
        }
        this.seen.add(name.replace('_by_post', ''));
        return got.body;
    }

    async batch(op, members) {
        const { results } = await this.rest('batch', { ops: [{ op, ...members }] });
        return results[0];
    }
}

/** A socket that checks each message against the AsyncAPI document. */
class Stream {
    types = new Set();

    constructor(server, query, protocol = 'detent.v1.json') {
        const url = `${server.url.replace('http', 'ws')}/v1/worlds/w/stream?${query}`;
        this.socket = new WebSocket(url, protocol);
        this.messages = on(this.socket, 'message', { signal: AbortSignal.timeout(120000) });
    }

    async until(isWanted) {
        for (;;) {
            const [data, isBinary] = (await this.messages.next()).value;
            const message = isBinary ? { type: 'changes' } : JSON.parse(data);
            const { payload } = asyncapi.channels.stream.messages[message.type];
            if (!isBinary) conforms('asyncapi', payload, message);
            [message, ...(message.events ?? [])].forEach(({ type }) => this.types.add(type));
            if (isWanted(message)) return message;
        }
    }

    call(op, members) {
        const message = { op, ...members };
        conforms('asyncapi', asyncapi.channels.stream.messages.operation.payload, message);
        this.socket.send(JSON.stringify(message));
        return this.until(({ type }) => type === 'reply');
    }
}

function level() {
    const document = read('tests/fixtures/documents/version-1.json');
    document.settings.requirePose = false;
    document.settings.auditMs = 3600000;
    document.meshes = [{ id: 'ramp', vertices: [0, 0, 0, 1, 0, 0, 0, 1, 1], triangles: [0, 1, 2] }];
    document.objects.push(
        {
            id: 'chest',
            preset: 'instant',
            claim: 'queue',
            payload: { kind: 'manual' },
            item: 'gold',
        },
        { id: 'seat', preset: 'toggle', position: [0, 0, 0], approach: {}, taps: 2, holdMs: 50 },
        { id: 'lift', preset: 'hold', coop: {}, position: [9, 0, 0], cooldownMs: 5000 },
        { id: 'spell', preset: 'instant', payload: { kind: 'ability', name: 'Cast' } },
    );
    return document;
}

const pose = (x, y) => ({ position: { x, y, z: 0 }, facing: { x: 0, y: 1, z: 0 }, speed: 0 });
const chest = (actor, more) => ({ object: 'chest', actor, ...more });
const seat = { object: 'seat', actor: 'cy' };

const shop = {
    preset: 'counter',
    max: 9,
    position: [1, 1, 0],
    priority: 9,
    custom: { wear: 1 },
    requires: { input: '1' },
    cost: [{ tag: 'coin', count: 2 }],
    loot: [{ item: 'nail', upTo: 3 }],
};

// Every operation that a message may name, with the outcome that it should have.
const STORY = [
    ['ack', { consumer: 'bank' }, 'changed'],
    ['press', chest('ada', { requestId: 'r1' }), 'started'],
    ['press', chest('ada', { requestId: 'r1' }), 'started'],
    ['press', chest('bo'), 'queued'],
    ['renew', chest('ada'), 'renewed'],
    ['commit', chest('ada'), 'committed'],
    ['commit', chest('ada'), 'refused'],
    ['cancel', chest('bo'), 'cancelled'],
    ['press', seat, 'started'],
    ['arrive', seat, 'arrived'],
    ['press', seat, 'tapped'],
    ['focus', { actor: 'cy', pose: pose(0, -1), explain: true }],
    ['get_actor', { actor: 'cy' }],
    ['get_run', undefined],
    ['set', { object: 'seat', enabled: false }, 'changed'],
    ['press', { object: 'lift', actor: 'ada' }, 'started'],
    ['press', { object: 'lift', actor: 'bo' }, 'started'],
    ['advance', { advanceMs: 1000 }, 'changed'],
    ['press', { object: 'lift', actor: 'bo' }, 'refused'],
    ['focus', { actor: 'bo', pose: pose(9, -1), explain: true }],
    ['focus', { actor: 'ada', pose: pose(0, 3), explain: true }],
    ['focus', { actor: 'nobody' }],
    ['press', { object: 'spell', actor: 'bo' }, 'handed_off'],
    ['actor', { actor: 'bo', addTags: ['rich'], pose: pose(1, 1) }, 'changed'],
    ['actor', { actor: 'bo', addCounts: [{ tag: 'coin', count: 9 }] }, 'changed'],
    ['spawn', { object: 'shop', ...shop, paidBy: { actor: 'bo', cost: shop.cost } }, 'changed'],
    ['focus', { actor: 'bo' }],
    ['surface', { object: 'shop', actor: 'bo' }],
    ['press', { object: 'shop', actor: 'bo', input: 1 }, 'committed'],
    ['fire', { object: 'shop' }, 'unchanged'],
    ['disconnect', { actor: 'nobody' }, 'unchanged'],
    ['revoke', { actor: 'nobody' }, 'changed'],
    ['close', {}, 'changed'],
    ['open', {}, 'changed'],
    ['leave', { actor: 'bo' }, 'changed'],
    ['spawn', { object: 'coin', preset: 'pickup', position: [1, 2, 3] }, 'changed'],
    ['get', { object: 'vault' }],
    ['list', { limit: 3 }],
    ['remove', { object: 'coin' }, 'changed'],
    ['put_blocker', { blocker: 'fence', mesh: 'ramp', scale: [1, 2, 1] }, 'changed'],
    ['remove_blocker', { blocker: 'fence' }, 'changed'],
    ['spawn', { object: 'cart', preset: 'instant', position: [0, 0], facing: [1, 0] }, 'changed'],
    ['spawn', { object: 'load', preset: 'instant', position: [1, 0], parent: 'cart' }, 'changed'],
    ['move', { object: 'load', position: [2, 0], durationMs: 100 }, 'changed'],
    ['move', { object: 'cart', carrier: 'cy' }, 'changed'],
    ['actor', { actor: 'cy', pose: { position: [0, 0] } }, 'changed'],
    ['get', { object: 'load' }],
];

async function tell(send) {
    let run;
    for (const [op, members, outcome] of STORY) {
        const answer = await send(op, members ?? { run });
        assert.deepEqual([op, answer.error, answer.outcome], [op, undefined, outcome]);
        run = answer.run?.id ?? run;
    }
}

async function withWorld(play) {
    const server = await startServer({ key: KEY, store: 'memory' });
    try {
        const caller = new Caller(server);
        const { cursor } = await caller.rest('apply', {}, { body: level() });
        await play(caller, cursor);
        await server.stop();
    } finally {
        server.discard();
    }
}

test('every route answers as OpenAPI says', () =>
    withWorld(async (caller, cursor) => {
        await tell((op, members) => caller.rest(op, members));
        assert.ok((await caller.rest('events', { after: cursor })).events.length > 20);
        assert.ok((await caller.rest('events', { after: '000000000000.1' })).reset);
        assert.equal((await caller.rest('read_consumer', { consumer: 'bank' })).backlog, 3);
        await caller.rest('batch', { ops: [{ op: 'time' }], after: cursor, types: ['state'] });
        assert.ok((await caller.rest('commits', { limit: 2 })).next);
        assert.equal((await caller.rest('all_commits', { item: 'nail' })).commits.length, 1);
        await caller.rest('check', {}, { body: { objects: [{ id: 'a', preset: 'none' }] } });
        await caller.rest('apply_by_post', { world: 'second' }, { body: {} });
        assert.ok((await caller.rest('worlds', { limit: 1 })).next);
        const { token } = await caller.rest('tokens', { role: 'player', actor: 'ada' });
        await caller.rest('get', { object: 'vault' }, { token });
        await caller.rest('get_world', {}, { token });
        await caller.rest('get_mesh', { mesh: 'ramp' }, { token });
        await caller.rest('tokens', {}, { token: null });
        for (const name of ['get_world', 'export', 'stats', 'health', 'readiness', 'metrics']) {
            await caller.rest(name);
        }
        assert.deepEqual(await caller.rest('openapi'), openapi);
        await caller.rest('put_level', { level: 'l' }, { body: level() });
        await caller.rest('get_level', { level: 'l' });
        await caller.rest('levels');
        await caller.rest('put_level', { level: 'l' }, { body: {} });
        for (const [world, settings] of [['real', {}], ['manual', { clock: 'manual' }]]) {
            await caller.rest('apply', { world, level: 'l', dryRun: true }, { body: { settings } });
            await caller.rest('apply', { world, level: 'l' }, { body: { settings } });
        }
        await caller.rest('put_level', { level: 'l' }, { body: { settings: { clock: 'manual' } } });
        const { updated, failedCount } = await caller.rest('rollout', { level: 'l', dryRun: true });
        assert.deepEqual([updated, failedCount], [1, 1]);
        await caller.rest('get_world', { world: 'real' });
        await caller.rest('delete_level', { level: 'l' });
        await caller.rest('delete_consumer', { consumer: 'bank', force: true });
        await caller.rest('delete_world');
        const names = routes.map(({ operationId }) => operationId.replace('_by_post', ''));
        assert.deepEqual(
            names.filter((name) => !caller.seen.has(name)),
            ['stream'],
        );
    }));

test('every kind of error is a problem as OpenAPI says', () =>
    withWorld(async (caller) => {
        const { token } = await caller.rest('tokens', { role: 'viewer' });
        await caller.rest('press', chest('ada', { actr: 1 }), { status: 400 });
        await caller.rest('stream', {}, { status: 400 });
        await caller.rest('stats', {}, { token: null, status: 401 });
        await caller.rest('stats', {}, { token, status: 403 });
        await caller.rest('get', { object: 'none' }, { status: 404 });
        await caller.rest('apply', {}, { body: { settings: { clock: 'real' } }, status: 409 });
        await caller.rest(
            'spawn',
            { object: 'a', preset: 'door', custom: 'x'.repeat(9000) },
            { status: 413 },
        );
        const invalid = await caller.rest('apply', {}, { body: { objects: 1 }, status: 422 });
        assert.equal(invalid.findings.length, 1);
        const failed = await caller.batch('spawn', { object: 'a', preset: 'none' });
        assert.equal(failed.error.findings.length, 1);
    }));

test("a batch's results are as OpenAPI says", () =>
    withWorld((caller) => tell((op, members) => caller.batch(op, members))));

test('every message and event on a socket is as AsyncAPI says', () =>
    withWorld(async (caller) => {
        const { schemas } = asyncapi.components;
        const typeOf = ({ $ref }) => schemas[$ref.split('/').at(-1)].properties.type.enum[0];
        const eventTypes = schemas.Event.oneOf.map(typeOf);
        const stream = new Stream(caller.server, `token=${KEY}&types=${eventTypes}`);
        await stream.until(({ last }) => last);
        await tell((op, members) => stream.call(op, members));
        await stream.call('time', { requestId: 'ping' });
        assert.ok((await stream.call('get', { object: 'none', requestId: 'x' })).error);
        await caller.rest('press', { object: 'lift', actor: 'late' });
        await caller.rest('apply', {}, { body: { public: 'night' } });
        await caller.rest('spawn', { object: 'mat', preset: 'zone', position: [0, 0, 0], area: { radius: 9 } });
        await caller.rest('actor', { actor: 'flo', pose: { position: [0, 0, 0] } });
        await caller.rest('disconnect', { actor: 'flo' });
        await caller.rest('press', chest('di'));
        await stream.until(({ events }) => events?.some(({ actor }) => actor === 'di'));

        const binary = new Stream(caller.server, `token=${KEY}`, 'detent.v1.bin');
        assert.equal((await binary.until(({ last }) => last)).runs.length, 1);
        await caller.rest('press', { object: 'dial', actor: 'ed' });
        await binary.until(({ type }) => type === 'changes');

        const expected = [...eventTypes, ...Object.keys(asyncapi.channels.stream.messages)];
        const unseen = expected.filter(
            (type) => !stream.types.has(type) && !binary.types.has(type),
        );
        assert.deepEqual(unseen, ['operation']);
        [stream, binary].forEach(({ socket }) => socket.terminate());
    }));

test('the closed schemas refuse a member that they do not list, at any depth', () => {
    const schema = { $ref: '#/components/schemas/ActorAnswer' };
    const answer = { actor: { id: 'ada', tags: [] }, cursor: 'c', now: 0 };
    conforms('openapi', schema, answer);
    assert.throws(() => conforms('openapi', schema, { ...answer, extra: 1 }));
    assert.throws(() =>
        conforms('openapi', schema, { ...answer, actor: { ...answer.actor, extra: 1 } }),
    );
});
