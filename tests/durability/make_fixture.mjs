// Saves a store that holds every kind of record, and beside it the answers that it gives. Run it
// once for each format version; what it wrote for a released version is never made again.
//
//     DETENT_BINARY=build/detent node tests/durability/make_fixture.mjs tests/fixtures/store-v1
import assert from 'node:assert/strict';
import { constants, copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startServer } from '../support/server.mjs';
import { ask, serveCopy } from './fixture.mjs';

const document = {
    settings: { clock: 'manual', reachTolerance: 60, publicRuns: true },
    public: { level: 'Saved' },
    custom: { build: 1 },
    presets: [{ id: 'heavy', extends: 'door', travelMs: 500, autoCloseMs: 9000, tags: ['zone-a'] }],
    blockers: [{ id: 'wall', center: [0, 100, 0], size: [400, 10, 400] }],
    objects: [
        { id: 'gate', preset: 'heavy', name: 'Tür', position: [0, 200, 0], facing: [0, -1, 0] },
        {
            id: 'lever',
            preset: 'lever',
            positions: 3,
            commands: [{ id: 'pull' }, { id: 'oil', operates: false }],
            effects: [
                { do: 'lock', target: 'gate', afterMs: 7000 },
                { do: 'disable', command: 'oil' },
                { do: 'add_tag', tag: 'puller' },
            ],
        },
        { id: 'coin', preset: 'pickup', item: 'coin', respawnMs: 6000, custom: { worth: 5 } },
        { id: 'crown', preset: 'pickup', item: 'crown', mode: 'destroy' },
        { id: 'bell', preset: 'instant', cooldownMs: 8000, cooldownPerActor: true },
        { id: 'till', preset: 'instant', item: 'cash', claim: 'queue', payload: { kind: 'manual' } },
        { id: 'valve', preset: 'hold', holdMs: 60000 },
        { id: 'winch', preset: 'hold', holdMs: 4000, coop: { min: 2, onRelease: 'keep' } },
        { id: 'wand', preset: 'instant', payload: { kind: 'ability', name: 'spark' } },
        { id: 'lamp', preset: 'toggle' },
    ],
};

const press = (object, actor, more) => [`POST objects/${object}/press`, { actor, ...more }];
const advance = (advanceMs) => ['POST clock', { advanceMs }];

const story = [
    ['PUT consumers/bank', {}],
    ['PUT consumers/brief', {}],
    'DELETE consumers/brief',
    ['PUT actors/ada', { tags: ['key.red'] }],
    ['PUT objects/crate', { preset: 'toggle', initial: 1, public: { colour: 'red' } }],
    ['PUT objects/spark', { preset: 'instant' }],
    'DELETE objects/spark',
    press('crown', 'ada', { requestId: 'crown' }),
    press('coin', 'bob'),
    press('gate', 'ada'),
    press('lever', 'bob'),
    press('bell', 'ada'),
    press('wand', 'ada'),
    press('winch', 'fay'),
    press('winch', 'gus'),
    advance(1000),
    ['POST objects/winch/cancel', { actor: 'fay' }],
    ['POST objects/winch/cancel', { actor: 'gus' }],
    press('till', 'cy', { requestId: 'till' }),
    press('till', 'dee'),
    ['POST objects/lamp/cancel', { actor: 'eve', press: 'late' }],
];

// Each of these depends on something that the story stored.
const questions = (cursor) => [
    'GET ',
    'GET export',
    'GET objects',
    'GET objects/lever',
    'GET objects/crown',
    'GET actors/bob',
    'GET actors/dee',
    'GET consumers/bank',
    'GET consumers/brief',
    `GET events?after=${cursor}`,
    press('crown', 'ada', { requestId: 'crown' }),
    press('lamp', 'eve', { requestId: 'late' }),
    press('bell', 'ada'),
    press('gate', 'hal', { pose: { position: [0, 0, 0] } }),
    press('winch', 'fay'),
    press('winch', 'gus'),
    ['POST objects/till/commit', { actor: 'cy' }],
    advance(10000),
    `GET events?after=${cursor}`,
    'GET objects',
];

function within(world, request) {
    const [line, ...body] = [request].flat();
    const [method, path] = line.split(' ');
    return [`${method} ${world}${path && '/'}${path}`, ...body];
}

async function tell(server, world, requests) {
    let answer;
    for (const request of requests) {
        const reply = await ask(server, within(world, request));
        assert.ok(reply.status < 300, JSON.stringify([request, reply]));
        answer = reply.answer;
    }
    return answer.cursor;
}

const [name] = process.argv.slice(2);
assert.ok(name, 'name the files to write, without an extension');

// One world has its story only in a checkpoint, and the other only in its log.
const server = await startServer({ flags: ['--checkpoint-bytes', '256', '--history-events', '8'] });
await tell(server, 'checkpointed', [['PUT ', document], ...story]);
const cursors = {
    checkpointed: await tell(server, 'checkpointed', Array(400).fill(press('lamp', 'ada'))),
};
await server.stop();
server.options.flags = [];
await server.restart();
cursors.logged = await tell(server, 'logged', [['PUT ', document]]);
await tell(server, 'logged', [...story, press('valve', 'ivy')]);
await tell(server, 'deleted', [['PUT ', document], 'DELETE ']);
await server.stop();
copyFileSync(join(server.directory, 'detent.db'), `${name}.db`, constants.COPYFILE_EXCL);

// Each start has a term of its own, so new cursors and run ids are left out, as are error texts.
const copy = await serveCopy(`${name}.db`);
const lines = [];
for (const [world, cursor] of Object.entries(cursors)) {
    const [term] = (await ask(copy, `GET ${world}`)).answer.cursor.split('.');
    const isPassing = (key, value) =>
        ['title', 'detail'].includes(key) || (typeof value === 'string' && value.startsWith(term));
    for (const question of questions(cursor)) {
        const request = within(world, question);
        const saved = { request, ...(await ask(copy, request)) };
        lines.push(JSON.stringify(saved, (key, value) => (isPassing(key, value) ? undefined : value)));
    }
}
await copy.stop();
writeFileSync(`${name}.json`, `[\n${lines.join(',\n')}\n]\n`);
