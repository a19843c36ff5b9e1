// The store's file as an operator meets it: backups, restores, and files that must be refused.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, copyFileSync, existsSync, mkdirSync, readFileSync, readdirSync } from 'node:fs';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { until } from '../cluster/nodes.mjs';
import { Server, sourcePath, startServer } from '../support/server.mjs';

const WORLD = '/v1/worlds/bank';
const document = {
    objects: [
        { id: 'left', preset: 'toggle' },
        { id: 'right', preset: 'toggle' },
        {
            id: 'both',
            preset: 'toggle',
            effects: ['left', 'right'].flatMap((target) =>
                [0, 1].map((value) => ({ when: { equals: value }, do: 'set', target, value })),
            ),
        },
        { id: 'chest', preset: 'pickup', mode: 'destroy', item: 'a-crown-of-gold', graceMs: 0 },
    ],
};

function detent(args, environment = {}, wrapper = []) {
    const env = { ...process.env, ...environment };
    const [program, ...rest] = [...wrapper, process.env.DETENT_BINARY, ...args];
    return new Promise((resolve) => {
        execFile(program, rest, { env, timeout: 30000 }, (error, out, err) =>
            resolve({ status: error ? error.code : 0, out, err }),
        );
    });
}

async function startBank(context, flags = []) {
    const server = await startServer({ flags });
    context.after(() => server.stop());
    assert.equal((await server.call('PUT', WORLD, document)).status, 201);
    return { server, store: join(server.directory, 'detent.db') };
}

async function press(server, object, requestId) {
    const request = { actor: 'ada', requestId };
    const { body } = await server.call('POST', `${WORLD}/objects/${object}/press`, request);
    assert.equal(body.outcome, 'committed');
    return body;
}

async function serials(server) {
    const { body } = await server.call('GET', `${WORLD}/objects`);
    return Object.fromEntries(body.objects.map(({ id, serial }) => [id, serial]));
}

// The steps of docs/storage.md.
async function restore(server, store, backup) {
    await server.kill();
    for (const suffix of ['', '-wal', '-shm']) {
        rmSync(store + suffix, { force: true });
    }
    copyFileSync(backup, store);
    await server.restart();
}

test('a backup under load is one moment, with all that was answered before it', async (context) => {
    const flags = ['--checkpoint-bytes', '2000', '--history-events', '50'];
    const { server, store } = await startBank(context, flags);
    const loot = await press(server, 'chest', 'loot');
    let answered = 1;
    let isBusy = true;
    const callers = [0, 1, 2, 3].map(async () => {
        while (isBusy) {
            const { object } = await press(server, 'both');
            answered = Math.max(answered, object.serial);
        }
    });
    const backups = [];
    for (const name of ['a', 'b', 'c', 'd']) {
        await press(server, 'both');
        const backup = { path: join(server.directory, `${name}.db`), least: answered };
        const { status, err } = await detent(['backup', '--store', store, backup.path]);
        backups.push({ ...backup, status, err });
    }
    isBusy = false;
    await Promise.all(callers);

    for (const { path, least, status, err } of backups) {
        assert.deepEqual({ status, err }, { status: 0, err: '' });
        await restore(server, store, path);
        const found = await serials(server);
        assert.ok(found.both >= least, `${path} has serial ${found.both}, not ${least}`);
        assert.deepEqual(found, { both: found.both, left: found.both, right: found.both });
        const again = await press(server, 'chest', 'loot');
        assert.deepEqual([again.repeat, again.item], [true, loot.item]);
    }
});

test('a restored store honours no cursor, and reuses no run id, of the lost history', async (context) => {
    const { server, store } = await startBank(context);
    const kept = await press(server, 'left');
    const backup = join(server.directory, 'backup.db');
    assert.equal((await detent(['backup', backup], { DETENT_STORE: store })).status, 0);
    const lost = await press(server, 'left');

    await restore(server, store, backup);
    const anew = [await press(server, 'right'), await press(server, 'right')];
    assert.ok(anew.every(({ run }) => run.id !== lost.run.id));
    const fromLost = await server.call('GET', `${WORLD}/events?after=${lost.cursor}`);
    assert.deepEqual([fromLost.body.reset, fromLost.body.events], [true, []]);
    const fromKept = await server.call('GET', `${WORLD}/events?after=${kept.cursor}&types=state`);
    assert.deepEqual(fromKept.body.events.map(({ object }) => object), ['right', 'right']);
});

test('a backup says what is wrong with its call', async (context) => {
    const { store } = await startBank(context);
    const cases = [
        [[], 2, /file to write is missing/],
        [['--store'], 2, /--store needs a value/],
        [['a', 'b'], 2, /unexpected argument b/],
        [['--force', 'a'], 2, /unexpected argument --force/],
        [[`--store=${store}`, store], 1, /exists already/],
        [['--store', `${store}.absent`, `${store}.copy`], 1, /No such file/],
    ];
    for (const [args, status, words] of cases) {
        const result = await detent(['backup', ...args]);
        assert.equal(result.status, status, args.join(' '));
        assert.match(result.err, words);
    }
});

async function assertRefused(store, words) {
    const contents = () => [store, `${store}-wal`].filter(existsSync).map((f) => readFileSync(f));
    const before = contents();
    const { status, out, err } = await detent(['serve', '--listen', '127.0.0.1:0', '--store', store]);
    assert.deepEqual({ status, out }, { status: 1, out: '' });
    assert.match(err, words);
    assert.deepEqual(contents(), before);
    return err;
}

async function assertNoBackup(store, words) {
    const { status, err } = await detent(['backup', '--store', store, `${store}.backup`]);
    assert.deepEqual([status, existsSync(`${store}.backup`)], [1, false]);
    assert.match(err, words);
}

function change(path, edit) {
    const content = readFileSync(path);
    edit(content);
    writeFileSync(path, content);
}

const spoilItem = (content) => (content[content.indexOf('a-crown-of-gold')] ^= 1);

test('a second service on the same file is refused, and the first goes on', async (context) => {
    const { server, store } = await startBank(context);
    await assertRefused(store, /detent\.db is in use by another process/);
    await press(server, 'left');
});

test('a damaged, newer or foreign file is refused and left untouched', async (context) => {
    const { server, store } = await startBank(context);
    await server.stop();
    const cases = [
        [spoilItem, /is damaged .*checksum.*restore it from a backup/],
        [(content) => content.writeUInt32BE(3, 60), /written by a newer Detent/],
        [(content) => content.writeUInt32BE(7, 68), /not a Detent store/],
    ];
    for (const [edit, words] of cases) {
        const copy = join(server.directory, 'copy.db');
        copyFileSync(store, copy);
        change(copy, edit);
        await assertRefused(copy, words);
    }
});

test('damage in the log that a crash left is not taken for its torn end', async (context) => {
    const { server, store } = await startBank(context);
    await press(server, 'left');
    await press(server, 'left');
    await server.kill();
    change(`${store}-wal`, spoilItem);
    await assertRefused(store, /write-ahead log has lost a commit/);
});

const acceptLoss = (store) => detent(['accept-loss', '--store', store]);

test('a file that has lost its log is refused until the loss is accepted', async (context) => {
    const { server, store } = await startBank(context);
    await server.stop();
    await server.restart();
    await press(server, 'chest');
    assert.match((await acceptLoss(store)).err, /in use/);
    await server.kill();
    assert.match((await acceptLoss(store)).out, /nothing was changed/);

    const moved = join(server.directory, "ada's copy.db");
    copyFileSync(store, moved);
    await assertNoBackup(moved, /copy\.db-wal is missing/);
    await assertRefused(moved, /copy\.db-wal is missing/);
    writeFileSync(`${moved}-wal`, '');
    const [, command] = /with: detent (.*)/.exec(await assertRefused(moved, /is missing or empty/));
    const pasted = await detent([], {}, ['sh', '-c', `"$0" ${command}`]);
    assert.deepEqual([pasted.status, pasted.err], [0, '']);
    server.options.store = moved;
    await server.restart();
    await press(server, 'left');
});

test('a quiet store folds its log in, so that losing the log loses nothing', async (context) => {
    const { server, store } = await startBank(context);
    const loot = await press(server, 'chest', 'the-only-take');
    await until('the fold', () => readFileSync(store).includes('the-only-take'));
    // This waits for the store's thread, which may still be folding.
    await press(server, 'left');
    await server.kill();
    rmSync(`${store}-wal`);
    await assertRefused(store, /accept-loss/);
    assert.equal((await acceptLoss(store)).status, 0);
    await server.restart();
    assert.equal((await press(server, 'chest', 'the-only-take')).run.id, loot.run.id);
});

test('a log from earlier or later in the life of the same store is refused', async (context) => {
    const { server, store } = await startBank(context);
    const save = (name, suffix = '') => copyFileSync(store + suffix, `${store}.${name}${suffix}`);
    for (const name of ['early', 'late']) {
        await press(server, 'left');
        await server.kill();
        save(name, '-wal');
        await server.restart();
        await server.stop();
        save(name);
        await server.restart();
    }
    await server.kill();
    for (const [file, log] of [['late', 'early'], ['early', 'late'], ['late', 'late']]) {
        copyFileSync(`${store}.${file}`, store);
        copyFileSync(`${store}.${log}-wal`, `${store}-wal`);
        await assertRefused(store, /-wal was left by another store, or by this one at another time/);
        await assertNoBackup(store, /-wal was left by another store/);
        assert.equal((await acceptLoss(store)).status, 1);
    }
});

const statusOf = async (server, ...request) => (await server.call(...request)).status;
const tryPress = (server) => statusOf(server, 'POST', `${WORLD}/objects/left/press`, { actor: 'ada' });
const untilReadiness = (server, wanted) =>
    until(`/readyz to be ${wanted}`, async () => (await statusOf(server, 'GET', '/readyz')) === wanted);

for (const [what, spoil, isSaved] of [
    ['files are removed', (store) => ['', '-wal', '-shm'].forEach((suffix) => rmSync(store + suffix))],
    ['file is removed', (store) => rmSync(store)],
    ['file is overwritten', (store) => copyFileSync(sourcePath('tests/fixtures/store-v1.db'), store)],
    ['log is emptied', (store) => writeFileSync(`${store}-wal`, '')],
    ['log is removed', (store) => rmSync(`${store}-wal`), true],
]) {
    test(`nothing is acknowledged once the store's ${what}`, async (context) => {
        const { server, store } = await startBank(context);
        await press(server, 'left');
        spoil(store);
        assert.equal(await tryPress(server), 503);
        await untilReadiness(server, 503);
        await assertNoBackup(store, /No such file|-wal is missing|fails its check|is malformed/);
        if (isSaved) {
            await server.stop();
            await server.restart();
            assert.equal((await serials(server)).left, 2);
        } else {
            await assert.rejects(server.stop(), /ended with 1[^]*was not closed.*removed or replaced/);
        }
    });
}

test('readiness fails unasked while the file is away, and returns with it', async (context) => {
    const { server, store } = await startBank(context);
    renameSync(store, `${store}.away`);
    await untilReadiness(server, 503);
    assert.equal(await tryPress(server), 503);
    renameSync(`${store}.away`, store);
    await untilReadiness(server, 200);
    assert.equal((await press(server, 'left')).object.serial, 2);
});

test('a backup reads a stopped or crashed store in a read-only folder', async (context) => {
    const { server, store } = await startBank(context);
    // Root may write anywhere, until it gives that up.
    const wrapper = process.getuid() === 0 ? ['setpriv', '--bounding-set', '-dac_override'] : [];
    for (const [serial, end] of [[2, 'stop'], [3, 'kill']]) {
        await press(server, 'left');
        await server[end]();
        const folder = join(server.directory, `${end} 100%?`);
        const names = ['detent.db', 'detent.db-wal'].filter((name) => existsSync(join(server.directory, name)));
        mkdirSync(folder);
        for (const name of names) {
            writeFileSync(join(folder, name), readFileSync(join(server.directory, name)), { mode: 0o400 });
        }
        chmodSync(folder, 0o500);
        const backup = join(server.directory, `${end}.db`);
        const { err } = await detent(['backup', '--store', join(folder, 'detent.db'), backup], {}, wrapper);
        chmodSync(folder, 0o700);
        assert.deepEqual([err, readdirSync(folder).sort()], ['', names]);
        await restore(server, store, backup);
        assert.equal((await serials(server)).left, serial);
    }
});

test('a service waits for a backup of its stopped store', async (context) => {
    const { server, store } = await startBank(context);
    await server.stop();
    // The lock that a backup holds, for longer than a second service is waited for.
    const reader = spawn('flock', ['--shared', store, 'sh', '-c', 'echo held; sleep 1.5']);
    await once(reader.stdout, 'data');
    await server.restart();
    await press(server, 'left');
});

test('a format 1 file is upgraded by a start, and not by a backup', async (context) => {
    const server = new Server({});
    context.after(() => server.stop());
    const [store, backup] = ['detent.db', 'backup.db'].map((name) => join(server.directory, name));
    const formatOf = (path) => readFileSync(path).readUInt32BE(60);
    copyFileSync(sourcePath('tests/fixtures/release-1/store.db'), store);
    assert.equal((await detent(['backup', '--store', store, backup])).status, 0);
    assert.deepEqual([store, backup].map(formatOf), [1, 1]);
    await server.restart();
    const ids = async () => (await server.call('GET', '/v1/worlds')).body.worlds.map(({ id }) => id);
    const worlds = await ids();
    assert.ok(worlds.length > 0);
    await until('the upgrade', () => formatOf(store) === 2);
    await restore(server, store, backup);
    assert.deepEqual(await ids(), worlds);
});
