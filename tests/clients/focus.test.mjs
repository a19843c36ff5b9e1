// One set of vectors holds the service's focus and the three clients' to the same answers.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';

import { sourcePath, startServer } from '../support/server.mjs';
import { drivers, sightLine } from './drivers.mjs';
import { createWorld } from './worlds.mjs';

const vectors = JSON.parse(readFileSync(sourcePath('tests/fixtures/focus-vectors.json')));
const server = await startServer();
after(() => server.stop());

const ofFocus = (lines) => lines.filter((line) => /^(focus|surface|ask) /.test(line));

/** The operations that leave a small box around each unseen object, and around no other. */
function wallsFor(objects, unseen, earlier) {
    const box = (id) => ({ center: objects.find((it) => it.id === id).position, size: [1, 1, 1] });
    return [
        ...earlier.map((blocker) => ({ op: 'remove_blocker', blocker })),
        ...unseen.map((blocker) => ({ op: 'put_blocker', blocker, ...box(blocker) })),
    ];
}

/** Plays the frames on the service. Returns its answers, and the same as steps for a client. */
async function play({ settings, objects, frames }) {
    const document = { settings: { ...settings, clock: 'manual' }, objects };
    const world = await createWorld(server, document);
    const list = await world.call('GET', '/objects');
    const steps = [
        { do: 'begin' },
        { do: 'feed', at: 0, message: { type: 'hello', resumed: false } },
        { do: 'feed', at: 0, message: { type: 'snapshot', ...list, last: true } },
        { do: 'question', at: 0 },
        { do: 'tell', at: 0, message: await world.call('GET', '') },
    ];
    const answers = [];
    let last = { at: 0, unseen: [], cursor: list.cursor };
    for (const { at, before = [], unseen = [], pose } of frames) {
        const ops = [
            { op: 'advance', advanceMs: at - last.at },
            ...[before].flat(),
            ...wallsFor(objects, unseen, last.unseen),
            { op: 'focus', actor: 'ada', pose },
        ];
        const batch = { ops, after: last.cursor };
        const { results, events, cursor } = await world.call('POST', '/batch', batch);
        assert.deepEqual(results.filter(({ error }) => error), []);
        answers.push(sightLine(results.at(-1)));
        steps.push({ do: 'feed', at, message: { type: 'events', events, cursor } });
        steps.push({ do: 'look', at, pose, unseen });
        last = { at, unseen, cursor };
    }
    return { answers, steps };
}

function expectOfClients(steps, expected) {
    for (const [language, run] of Object.entries(drivers)) {
        const seen = run(steps).flat().filter((line) => line.startsWith('focus '));
        assert.deepEqual({ language, seen }, { language, seen: expected });
    }
}

for (const world of vectors.worlds) {
    test(world.name, async () => {
        const { answers, steps } = await play(world);
        assert.deepEqual(answers, world.frames.map(sightLine));
        expectOfClients(steps, answers);
    });
}

for (const { name, steps } of vectors.conversations) {
    const expected = steps.map(({ prints = [] }) => prints);
    for (const [language, run] of Object.entries(drivers)) {
        test(`${language}: ${name}`, () => assert.deepEqual(run(steps).map(ofFocus), expected));
    }
}

function randomWalk(ranking) {
    let seed = 19;
    const below = (most) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * most);
    const spot = () => [below(1600) - 800, below(1600) - 800, below(60)];
    const objects = Array.from({ length: 150 }, (_, i) => ({
        id: `o${i}`,
        preset: 'door',
        position: spot(),
        priority: below(8) === 0 ? 1 : 0,
        focusBias: (below(5) - 2) / 20,
        ...(i % 5 === 0 && { markerRange: 100 + below(1500) }),
        ...(i > 120 && {
            points: [{ id: 'p', position: spot() }],
            commands: [{ id: 'use' }, { id: 'there', point: 'p', priority: below(2) }],
        }),
    }));
    let [at, x, y, angle] = [0, 0, 0, 0];
    const frames = Array.from({ length: 300 }, (_, i) => {
        [at, angle] = [at + below(90), angle + (below(41) - 19) / 60];
        [x, y] = [x * 0.97 + 30 * Math.cos(angle), y * 0.97 + 30 * Math.sin(angle)];
        const facing = i % 50 > 44 ? [0, 0, 0] : [Math.cos(angle), Math.sin(angle), 0];
        const change = { [below(2) ? 'locked' : 'enabled']: below(2) === 0 };
        const before = { op: 'set', object: `o${below(150)}`, ...change };
        return { at, before, pose: { position: [x, y, 0], eye: [x, y, 160], facing } };
    });
    return { settings: { detection: { ranking, maxCandidates: 12 } }, objects, frames };
}

for (const ranking of ['ordered', 'weighted']) {
    test(`a random walk has the same ${ranking} focus everywhere`, async () => {
        const { answers, steps } = await play(randomWalk(ranking));
        assert.ok(new Set(answers.map((line) => line.split(' ')[1])).size > 20);
        expectOfClients(steps, answers);
    });
}
