// One set of vectors holds the service's focus and the clients' to the same answers.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';

import { sourcePath, startServer } from '../support/server.mjs';
import { sightLine } from './drivers.mjs';
import { createWorld } from './worlds.mjs';

const vectors = JSON.parse(readFileSync(sourcePath('tests/fixtures/focus-vectors.json')));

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
async function play(server, { settings, objects, frames }) {
    const document = { settings: { ...settings, clock: 'manual' }, objects };
    const world = await createWorld(server, document);
    const list = await world.call('GET', '/objects');
    const steps = [
        { do: 'begin' },
        { do: 'feed', at: 0, message: { type: 'hello', resumed: false, now: 0 } },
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

function expectOf(drivers, steps, expected) {
    for (const [language, run] of Object.entries(drivers)) {
        const seen = run(steps).flat().filter((line) => line.startsWith('focus '));
        assert.deepEqual({ language, seen }, { language, seen: expected });
    }
}

function dice(seed) {
    return (most) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * most);
}

function randomWalk(ranking) {
    const below = dice(19);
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

/** The same walk, while things slide and turn on one another, among zones and touch pickups. */
function walkAmongMovers() {
    const { settings, objects, frames } = randomWalk('ordered');
    const below = dice(18);
    const spot = (reach) => [0, 0, 0].map((_, axis) => (below(2000) / 1000 - 1) * (axis < 2 ? reach : 30));
    const turn = () => [below(3) / 10, 0, below(200) - 100.5, below(100) + 1];
    for (const [i, object] of objects.entries()) {
        if (i >= 30 && i % 3 !== 0) Object.assign(object, { parent: `o${below(i < 60 ? 30 : 60)}`, position: spot(300) });
        if (object.points) object.points[0].position = spot(300);
        if (i % 4 === 0) object.rotation = turn();
        if (i > 140) Object.assign(object, { position: undefined, commands: object.commands.slice(1) });
    }
    for (let i = 0; i < 10; i++) {
        const rest = { position: spot(800), area: { radius: 1 } };
        objects.push({ id: `zone${i}`, preset: 'zone', ...rest });
        objects.push({ id: `coin${i}`, preset: 'pickup', touch: true, ...rest });
    }
    for (const [i, frame] of frames.entries()) {
        const object = `o${below(60)}`;
        const move = { op: 'move', object, position: spot(i % 20 ? 600 : 5000), durationMs: below(4) * 900 };
        if (i % 2) move.rotation = turn();
        const loose = { op: 'move', object: `o${60 + below(80)}` };
        const hang = i % 2 ? { ...loose, parent: object } : { ...loose, detach: true };
        frame.before = [frame.before, move, ...(i % 3 ? [] : [hang])];
    }
    return { settings, objects, frames };
}

/** Adds the tests for some drivers, given by name. Call it at the top of a test file, with `await`. */
export async function checkFocusVectors(drivers) {
    const server = await startServer();
    after(() => server.stop());

    for (const world of vectors.worlds) {
        test(world.name, async () => {
            const { answers, steps } = await play(server, world);
            assert.deepEqual(answers, world.frames.map(sightLine));
            expectOf(drivers, steps, answers);
        });
    }

    for (const { name, steps } of vectors.conversations) {
        const expected = steps.map(({ prints = [] }) => prints);
        for (const [language, run] of Object.entries(drivers)) {
            test(`${language}: ${name}`, () => assert.deepEqual(run(steps).map(ofFocus), expected));
        }
    }

    test('a walk among things that move has the same focus everywhere', async () => {
        const { answers, steps } = await play(server, walkAmongMovers());
        assert.ok(new Set(answers.map((line) => line.split(' ')[1])).size > 20);
        expectOf(drivers, steps, answers);
    });

    for (const ranking of ['ordered', 'weighted']) {
        test(`a random walk has the same ${ranking} focus everywhere`, async () => {
            const { answers, steps } = await play(server, randomWalk(ranking));
            assert.ok(new Set(answers.map((line) => line.split(' ')[1])).size > 20);
            expectOf(drivers, steps, answers);
        });
    }
}
