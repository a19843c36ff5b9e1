// What an apply says that it changes, dry runs, and preconditions.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { startServer } from '../support/server.mjs';

let server;
before(async () => (server = await startServer()));
after(() => server.stop());

const call = (line, body, headers) =>
    server.call(line.split(' ')[0], `/v1/worlds/${line.split(' ')[1]}`, body, { headers });
const tagOf = async (world) => (await call(`GET ${world}`)).headers.get('etag');

/** Only what changed, as in {added: ['a'], presets: true}. */
function brief({ changes }) {
    const entries = Object.entries(changes).map(([key, value]) => [key, value.ids ?? value]);
    return Object.fromEntries(entries.filter(([, value]) => value === true || value.length));
}

const mesh = (height) => ({ id: 'm', vertices: [0, 0, 0, 1, 0, 0, 0, 1, height], triangles: [0, 1, 2] });
const first = {
    settings: { clock: 'manual' },
    presets: [{ id: 'heavy', extends: 'door', holdMs: 900 }],
    meshes: [mesh(1)],
    blockers: [{ id: 'wall', mesh: 'm' }],
    objects: [
        { id: 'gate', preset: 'heavy' },
        { id: 'lamp', preset: 'toggle' },
    ],
};

test('a dry run says what the apply then does, and changes nothing', async () => {
    const [gate, lamp] = first.objects;
    const all = { settings: true, presets: true, blockers: true, meshes: true };
    const steps = [
        ['', first, { added: ['gate', 'lamp'], ...all }],
        ['prune=true', first, {}],
        ['', { presets: [{ ...first.presets[0], holdMs: 5 }] }, { redefined: ['gate'], presets: true }],
        ['', { objects: [{ ...lamp, name: 'Lamp' }, { ...lamp, id: 'bell' }] }, { added: ['bell'], redefined: ['lamp'] }],
        ['', { meshes: [mesh(2)] }, { meshes: true }],
        ['', { blockers: [{ id: 'wall', mesh: 'm', center: [1, 1, 1] }] }, { blockers: true }],
        ['', { custom: 1 }, { settings: true }],
        ['', { destroyed: ['ghost'], objects: [{ ...lamp, id: 'ghost' }, { ...lamp, id: 'x' }] }, { added: ['x'] }],
        ['prune=true', { objects: [{ ...gate, preset: 'door' }] }, { redefined: ['gate'], removed: ['lamp', 'bell', 'x'], ...all }],
    ];
    const look = async () => [(await call('GET w/export')).body, (await call('GET w')).body, await tagOf('w')];
    for (const [query, document, expected] of steps) {
        const earlier = await look();
        const dry = await call(`PUT w?dryRun=true&${query}`, document);
        assert.deepEqual([dry.status, dry.body.dryRun, brief(dry.body)], [200, true, expected]);
        assert.equal(dry.headers.get('etag'), earlier[2]);
        assert.deepEqual(await look(), earlier);
        const real = await call(`PUT w?${query}`, document);
        assert.deepEqual(real.body.changes, dry.body.changes);
        assert.equal(real.headers.get('etag'), await tagOf('w'));
        assert.equal(real.headers.get('etag') !== earlier[2], Object.keys(expected).length > 0);
        // So that the copy has a run to cancel.
        await call('POST w/objects/gate/press', { actor: 'ada' });
    }
    const refused = await call('PUT w?dryRun=true', { settings: { clock: 'real' } });
    assert.equal(refused.body.code, 'clock_fixed');
});

test('changes count every object and name the first hundred', async () => {
    const objects = Array.from({ length: 700 }, (_, i) => ({ id: `o${i}`, preset: 'toggle' }));
    const expected = { count: 700, ids: objects.slice(0, 100).map(({ id }) => id) };
    assert.deepEqual((await call('PUT many', { objects })).body.changes.added, expected);
    assert.deepEqual((await call('PUT many?prune=true&dryRun=true', {})).body.changes.removed, expected);
});

test('of the applies that race under one If-Match, one wins', async () => {
    const tag = (await call('PUT race', first)).headers.get('etag');
    const attempt = (i) => call('PUT race', { public: i }, { 'if-match': tag });
    const answers = await Promise.all([0, 1, 2, 3, 4, 5].map(attempt));
    assert.deepEqual(answers.map(({ status }) => status).sort(), [200, 412, 412, 412, 412, 412]);
    assert.equal((await call('GET race')).body.public, answers.findIndex(({ status }) => status === 200));
});

test('preconditions guard a put and a delete, and a tag outlasts play and a crash', async () => {
    const statusOf = async (...parts) => (await call(...parts)).status;
    assert.equal(await statusOf('PUT p', first, { 'if-match': '*' }), 412);
    assert.equal(await statusOf('DELETE p', undefined, { 'if-match': '*' }), 404);
    assert.equal(await statusOf('PUT p', first, { 'if-none-match': '*' }), 201);
    const old = await tagOf('p');
    const tag = (await call('PUT p', { public: 1 })).headers.get('etag');
    await call('POST p/objects/lamp/press', { actor: 'ada' });
    await server.restart();
    assert.equal(await statusOf('GET p', undefined, { 'if-none-match': tag }), 200);
    const failing = [old, '', `W/${tag}`].map((value) => ({ 'if-match': value }));
    failing.push({ 'if-none-match': '*' }, { 'if-match': tag, 'if-none-match': `W/${tag}` });
    for (const headers of failing) {
        const { body } = await call('PUT p', '{ not even read', headers);
        assert.equal(body.code, 'precondition_failed', JSON.stringify(headers));
        assert.ok(body.detail.includes(tag));
        assert.equal(await statusOf('DELETE p', undefined, headers), 412);
    }
    for (const value of [tag, tag.replaceAll('"', ''), `${old} , ${tag}`, '*']) {
        assert.equal(await statusOf('PUT p', { public: 1 }, { 'if-match': value, 'if-none-match': old }), 200);
    }
    assert.equal(await statusOf(`DELETE p?ifMatch=${encodeURIComponent(tag)}`), 200);
    await call('PUT p', first);
    assert.notEqual(await tagOf('p'), old);
});
