// The store's file as an operator meets it: backups, restores, and files that must be refused.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startServer } from '../support/server.mjs';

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

function detent(args, environment = {}) {
    const env = { ...process.env, ...environment };
    return new Promise((resolve) => {
        execFile(process.env.DETENT_BINARY, args, { env, timeout: 30000 }, (error, out, err) =>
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
        [(content) => content.writeUInt32BE(2, 60), /written by a newer Detent/],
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
