// Nothing that anybody saw is undone, and nothing happens twice, however the service dies.
// HISTORY_KILLS sets the length of each run, and HISTORY_SEED the choices (but not the timing).
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { checkHistory } from './history_check.mjs';
import { recordHistory } from './history_record.mjs';

const kills = Number(process.env.HISTORY_KILLS ?? 12);
const seed = Number(process.env.HISTORY_SEED ?? 1);
// A world checkpoints less often as it grows, so a long run is many short games.
const KILLS_PER_GAME = 20;
let sound;

async function recordAndCheck(context, program) {
    process.env.DETENT_BINARY = join(process.env.DETENT_BUILD_DIR, program);
    const totals = {};
    for (let done = 0; done < kills; done += KILLS_PER_GAME) {
        const history = await recordHistory({
            kills: Math.min(KILLS_PER_GAME, kills - done),
            seed: seed + done,
            isDiskFaulty: program !== 'detent',
        });
        checkHistory(history);
        sound = history;
        const { calls, log, counts } = history;
        const repeats = calls.filter(({ answer }) => answer.repeat).length;
        const figures = { calls: calls.length, events: log.length, repeats, ...counts };
        for (const [name, count] of Object.entries(figures)) {
            totals[name] = (totals[name] ?? 0) + count;
        }
    }
    context.diagnostic(JSON.stringify(totals));
    assert.ok(totals.retries > 0 && totals.repeats > 0, 'no kill met a call');
    assert.ok(totals.checkpoints > 0, 'no restart was from a checkpoint');
}

test('kill -9 undoes nothing', (context) => recordAndCheck(context, 'detent'));

test('power cuts and failed writes undo nothing', (context) =>
    recordAndCheck(context, 'detent_faulty'));

test('the checker notices a history that is wrong', () => {
    const pressed = ({ calls }) =>
        calls.find(({ op, answer }) => op === 'press' && answer.outcome === 'committed' && !answer.repeat);
    const grant = ({ log }) => log.find(({ type, item }) => type === 'committed' && item === 'coin');
    const cases = [
        [/gap/, ({ log }) => log.splice(5, 1)],
        [/does not follow/, ({ log }) => log.find(({ type }) => type === 'state').serial++],
        [/not one run/, (h) => h.log.push({ ...grant(h), seq: h.log.length + 1, at: Infinity })],
        [/one winner/, (h) => (grant(h).value += 2)],
        [/was undone/, (h) => (pressed(h).answer.run.id = 'other')],
        [/taken for a new request/, (h) => h.calls.push(pressed(h))],
        [/seen and then undone/, (h) => (h.sightings[0].value ^= 1)],
        [/did not end/, (h) => h.finalObjects[0].serial--],
        [/saw the past/, (h) => h.calls.push({
            op: 'get',
            answer: { object: { id: pressed(h).object, value: 0, phase: 'idle', serial: 1 } },
            sentAt: 1e9,
            answeredAt: 1e9 + 1,
        })],
        [/left the log/, (h) => h.subscribers[1].events.splice(3, 1)],
        [/did not find every grant/, (h) => h.backlog.shift()],
        [/was not given/, (h) => h.consumer.push({ delivered: [grant(h)] })],
        [/differs from the record/, (h) => h.searches[2].found.pop()],
    ];
    assert.ok(sound, 'there is no sound history to spoil');
    for (const [complaint, spoil] of cases) {
        const history = structuredClone(sound);
        spoil(history);
        assert.throws(() => checkHistory(history), complaint);
    }
});
