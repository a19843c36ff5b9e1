// `viewDistance` and `secret`: no route shows a player what they keep from it.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { tables } from '../../schemas/generate/tables.mjs';
import { startServer } from '../support/server.mjs';
import { holds, idsOf, KEY, move, Stage, stand, summary, thing } from './viewing.mjs';

const flags = ['--player-burst', '100000', '--player-pose-rate', '100000', '--max-player-sockets', '9'];
const server = await startServer({ key: KEY, flags });
after(() => server.stop());

const press = (object, actor = 'bo') => ({ op: 'press', object, actor });
const enable = (object, enabled) => ({ op: 'set', object, enabled });
const wall = (id, object) => ({ id, object, center: [0, 900, 0], size: [1, 1, 1] });

// Whatever the player must not learn of has "hush" in it.
const HIDDEN = [
    thing('hush-far', 5000, { markerRange: 20000, holdMs: 900, name: 'hush' }),
    thing('hush-shut', 50, { secret: true, enabled: false }),
    thing('hush-gone', 5000),
    thing('hush-child', 0, { parent: 'hush-shut' }),
    thing('hush-moved', 0),
];

async function guardedStage(t) {
    const settings = { viewDistance: 1000, publicRuns: true, detection: { radius: 20000 } };
    const blockers = [wall('plain', 'door'), ...HIDDEN.map(({ id }) => wall(`${id}-wall`, id))];
    const stage = await Stage.create(t, server, settings, [thing('door', 99), ...HIDDEN], { blockers });
    await stage.run(stand('ada', 0), move('hush-moved', 5000));
    const { cursor } = await stage.read('');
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
        move('hush-moved', 6000, { durationMs: 500 }),
        press('door', 'cy'),
    );
    return { stage, token, socket, cursor, run: run.id };
}

// Every field that a player may send is in one of these two, so a new one cannot be passed over.
const naming = (id) => ({
    object: id,
    parent: id,
    objects: [id],
    candidates: [id],
    blocked: [id],
    pose: { position: [0, 0, 0], parent: id },
});
const NAMING_NO_OBJECT = `actor requestId command point ifSerial layout tags override input run press
    reason tag after limit within around addTags removeTags counts addCounts page profile explain
    types waitMs mesh ifNoneMatch`.split(/\s+/);

test('to a player, every operation answers for a hidden object as for one that never was', async (t) => {
    const { stage, token, socket, cursor, run } = await guardedStage(t);
    async function answersTo({ name, path, methods }, given) {
        const message = { op: name, ...given };
        const answers = [
            await socket.call(message),
            (await stage.call('POST', '/batch', { ops: [message], after: cursor }, token)).body,
        ];
        if (path && name !== 'stream') {
            const all = { world: stage.id, actor: 'ada', ...given };
            const route = path.replace(/{(\w+)}/g, (_, field) => all[field] ?? 'x');
            const rest = Object.entries(given).filter(([field]) => !path.includes(`{${field}}`));
            const method = methods[0].toUpperCase();
            const [query, body] = method === 'GET' ? [new URLSearchParams(rest)] : ['', Object.fromEntries(rest)];
            answers.push((await server.call(method, `${route}?${query}`, body, { token })).body);
        }
        return JSON.stringify(answers);
    }
    let compared = 0;
    for (const operation of tables.operations) {
        const names = operation.fields.map(({ name }) => name);
        const probes = names.filter((name) => !NAMING_NO_OBJECT.includes(name));
        const usual = {
            ...(names.includes('object') && { object: 'door' }),
            ...(['events', 'batch'].includes(operation.name) && { after: cursor }),
        };
        if (!operation.roles.includes('player')) {
            const answers = await answersTo(operation, usual);
            assert.match(JSON.parse(answers)[0].error.code, /forbidden|unknown_op/, operation.name);
            assert.doesNotMatch(answers, /hush/, operation.name);
            continue;
        }
        for (const field of probes) {
            assert.ok(field in naming(), `can ${field} name an object?`);
            const ask = async (id) =>
                (await answersTo(operation, { ...usual, [field]: naming(id)[field] })).replaceAll(`'${id}'`, 'ID');
            const expected = await ask('never');
            for (const { id } of HIDDEN) {
                assert.equal(await ask(id), expected, `${operation.name} with ${id} in ${field}`);
                compared++;
            }
        }
        const plainly = await answersTo(operation, operation.name === 'get_run' ? { run } : usual);
        assert.doesNotMatch(plainly, /hush/, operation.name);
    }
    assert.ok(compared > 50);
    assert.doesNotMatch(JSON.stringify(socket.messages), /hush/);
    const { blockers } = await stage.read('', token);
    assert.deepEqual(blockers.map(({ id }) => id), ['plain']);
    assert.deepEqual((await stage.read('/objects?limit=1&within=1e9', token)).next, undefined);
    assert.deepEqual(idsOf(await stage.follow(token, { query: 'within=1e9' })), ['door']);
    const { events } = await stage.read(`/events?after=${cursor}`, token);
    assert.deepEqual([...new Set(events.map(summary))], ['state door', 'committed door']);
});

test('servers and viewers see all, and a player may not look from elsewhere', async (t) => {
    const { stage, token, socket } = await guardedStage(t);
    for (const other of [KEY, await stage.token()]) {
        assert.equal((await stage.read('/objects', other)).objects.length, 7);
        assert.equal((await stage.follow(other)).objects.size, 7);
        assert.equal((await stage.read('', other)).blockers.length, 8);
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
