// `viewDistance` and `secret`: no route shows a player what they keep from it.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { tables } from '../../schemas/generate/tables.mjs';
import { startServer } from '../support/server.mjs';
import { holds, idsOf, KEY, Stage, stand, thing } from './viewing.mjs';

const flags = ['--player-burst', '100000', '--max-player-sockets', '9'];
const server = await startServer({ key: KEY, flags });
after(() => server.stop());

const press = (object, actor = 'bo') => ({ op: 'press', object, actor });
const enable = (object, enabled) => ({ op: 'set', object, enabled });
const summary = ({ type, object, cause }) => [type, object, cause].filter(Boolean).join(' ');
const wall = (id, object) => ({ id, object, center: [0, 900, 0], size: [1, 1, 1] });

// Whatever the player must not learn of has "hush" in it.
const HIDDEN = [
    thing('hush-far', 5000, { markerRange: 20000, holdMs: 900, name: 'hush' }),
    thing('hush-shut', 50, { secret: true, enabled: false }),
    thing('hush-gone', 5000),
];

async function guardedStage(t) {
    const settings = { viewDistance: 1000, publicRuns: true, detection: { radius: 20000 } };
    const blockers = [wall('plain', 'door'), ...HIDDEN.map(({ id }) => wall(`${id}-wall`, id))];
    const stage = await Stage.create(t, server, settings, [thing('door', 99), ...HIDDEN], { blockers });
    const [{ cursor }] = await stage.run(stand('ada', 0));
    const token = await stage.token('ada');
    const socket = await stage.follow(token);
    const [{ run }] = await stage.run(
        press('hush-far'),
        { op: 'set', object: 'hush-shut', value: 1 },
        { op: 'remove', object: 'hush-gone' },
        { op: 'spawn', object: 'hush-new', ...thing(undefined, 7000) },
        { op: 'spawn', object: 'hush-new2', ...thing(undefined, 0, { secret: true, enabled: false }) },
        { op: 'put_blocker', blocker: 'hush-put', ...wall(undefined, 'hush-far') },
        { op: 'put_blocker', blocker: 'hush-put2', ...wall(undefined, 'hush-shut') },
        press('door', 'cy'),
    );
    return { stage, token, socket, cursor, run: run.id };
}

test('to a player, every operation answers for a hidden object as for one that never was', async (t) => {
    const { stage, token, socket, cursor, run } = await guardedStage(t);
    const neverRun = run.replace(/\d+$/, '999');
    let compared = 0;
    for (const { name, path, methods, fields } of tables.operations) {
        const takes = (field) => fields.some((each) => each.name === field);
        const answersFor = async (object, runId) => {
            const values = { object, candidates: [object], objects: [object] };
            if (name === 'get_run') values.run = runId;
            if (['events', 'batch'].includes(name)) values.after = cursor;
            const given = Object.entries(values).filter(([field]) => takes(field));
            const message = { op: name, ...Object.fromEntries(given) };
            const answers = [
                await socket.call(message),
                (await stage.call('POST', '/batch', { ops: [message], after: cursor }, token)).body,
            ];
            if (path && name !== 'stream') {
                const all = { world: stage.id, actor: 'ada', ...values };
                const route = path.replace(/{(\w+)}/g, (_, field) => all[field] ?? 'x');
                const query = new URLSearchParams(given.filter(([field]) => !path.includes(`{${field}}`)));
                answers.push((await server.call(methods[0].toUpperCase(), `${route}?${query}`, undefined, { token })).body);
            }
            return JSON.stringify(answers).replaceAll(`'${object}'`, 'ID').replaceAll(runId, 'RUN');
        };
        const expected = await answersFor('never', neverRun);
        assert.doesNotMatch(expected, /hush/, name);
        for (const { id } of HIDDEN) {
            assert.equal(await answersFor(id, run), expected, `${name} of ${id}`);
            compared++;
        }
    }
    assert.ok(compared > 100);
    assert.doesNotMatch(JSON.stringify(socket.messages), /hush/);
    const { blockers } = await stage.read('', token);
    assert.deepEqual(blockers.map(({ id }) => id), ['plain']);
    assert.deepEqual((await stage.read('/objects?limit=1&within=1e9', token)).next, undefined);
    assert.deepEqual(idsOf(await stage.follow(token, { query: 'within=1e9' })), ['door']);
    const { events } = await stage.read(`/events?after=${cursor}`, token);
    assert.deepEqual(events.map(summary), ['state door', 'committed door']);
});

test('servers and viewers see all, and a player may not look from elsewhere', async (t) => {
    const { stage, token, socket } = await guardedStage(t);
    for (const other of [KEY, await stage.token()]) {
        assert.equal((await stage.read('/objects', other)).objects.length, 5);
        assert.equal((await stage.follow(other)).objects.size, 5);
        assert.equal((await stage.read('', other)).blockers.length, 6);
    }
    const refused = await stage.call('GET', '/objects?within=5&around=5000,0,0', undefined, token);
    assert.deepEqual([refused.status, refused.body.pointer], [403, '/around']);
    assert.equal((await socket.call({ op: 'filter', around: [5000, 0, 0] })).error.status, 403);
    assert.equal((await socket.call({ op: 'filter', actor: 'bo' })).error.status, 403);
    const lie = { pose: { position: [5000, 0, 0] } };
    assert.equal((await stage.call('POST', '/objects/hush-far/press', lie, token)).status, 404);
});

test('a retry is answered once its object is hidden, but does not show it', async (t) => {
    const gem = { id: 'gem', preset: 'pickup', item: 'gem', position: [9, 0, 0] };
    const stage = await Stage.create(t, server, { viewDistance: 1000 }, [gem]);
    const token = await stage.token('ada');
    const take = async () => (await stage.call('POST', '/objects/gem/press', { requestId: 'r' }, token)).body;
    await stage.run(stand('ada', 0));
    assert.equal((await take()).item, 'gem');
    await stage.run(stand('ada', 5000));
    const { repeat, item, object } = await take();
    assert.deepEqual([repeat, item, object], [true, 'gem', undefined]);
});

test('a secret comes and goes for players with no view, on streams, resumes and polls', async (t) => {
    const gem = thing('gem', 0, { secret: true, enabled: false, tags: ['loot'] });
    const stage = await Stage.create(t, server, { publicRuns: true }, [thing('chest', 0), gem]);
    const token = await stage.token('ada');
    const options = [{}, { binary: true }, { query: 'types=tags' }, { query: 'tags=loot&types=tags' }];
    const players = await Promise.all(options.map((each) => stage.follow(token, each)));
    const [viewer, away] = [await stage.follow(await stage.token()), await stage.follow(token)];
    const list = await stage.read('/objects', token);
    assert.deepEqual([idsOf(away), list.objects.length, viewer.objects.size], [['chest'], 1, 2]);
    assert.equal((await stage.call('GET', '/objects/gem', undefined, token)).status, 404);
    away.drop();
    await stage.run({ op: 'set', object: 'gem', value: 1 }, enable('gem', true));
    await Promise.all(players.map((player) => player.until(() => player.objects.get('gem')?.serial === 3)));
    await stage.run(enable('gem', false), { op: 'set', object: 'gem', value: 0 });
    await stage.run({ op: 'spawn', object: 'gem', ...gem, id: undefined, secret: false });
    await stage.run({ op: 'spawn', object: 'gem', ...gem, id: undefined }, { op: 'remove', object: 'gem' });
    const expected = ['spawned', 'removed', 'spawned', 'removed'].map((type) => `${type} gem view`);
    await away.connect();
    for (const player of [...players, away]) {
        await player.until(() => player.events.length === 4);
        await player.catchUp();
        assert.deepEqual(player.events.map(summary), expected);
    }
    assert.deepEqual((await stage.read(`/events?after=${list.cursor}`, token)).events.map(summary), expected);
    await holds(viewer, 'chest');
});

test('a rule that is turned on holds at once for open streams and waiting polls', async (t) => {
    const stage = await Stage.create(t, server, {}, [thing('door', 0), thing('far', 5000)]);
    const [{ cursor }] = await stage.run(stand('ada', 0));
    const token = await stage.token('ada');
    const [ada, viewer] = [await stage.follow(token), await stage.follow(await stage.token())];
    const poll = stage.read(`/events?after=${cursor}&waitMs=20000`, token);
    await ada.catchUp();
    const settings = { clock: 'manual', viewDistance: 1000 };
    await stage.call('PUT', '', { settings, objects: [thing('hush', 5000)] });
    await assert.rejects(ada.until(() => false), /closed with 1012/);
    assert.doesNotMatch(JSON.stringify([ada.messages, await poll]), /hush/);
    await holds(viewer, 'door', 'far', 'hush');
    const again = stage.follower(token);
    again.cursor = ada.cursor;
    assert.deepEqual(idsOf(await again.connect()), ['door']);
});

test("under trustPlayerPose check warns, and a press's own pose counts", async (t) => {
    const settings = { viewDistance: 1000, trustPlayerPose: true };
    const { body } = await server.call('POST', '/v1/check', { settings });
    assert.deepEqual(body.findings.map(({ code }) => code), ['unguarded_view']);
    const stage = await Stage.create(t, server, settings, [thing('far', 5000)]);
    const pose = { position: [5000, 0, 0] };
    const answer = await stage.call('POST', '/objects/far/press', { pose }, await stage.token('ada'));
    assert.equal(answer.body.outcome, 'committed');
});
