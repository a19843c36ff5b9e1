// detent copy, from SQLite into PostgreSQL.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { after, before, test } from 'node:test';
import { checkAnswers, savedStores } from '../durability/fixture.mjs';
import { Server, startServer } from '../support/server.mjs';
import { insist, ownerAmong, runDetent, startNodes } from './nodes.mjs';
import { UNSYNCED, startPostgres } from './postgres.mjs';

const objects = [{ id: 'lamp', preset: 'toggle' }];
const fileOf = (server) => join(server.directory, 'detent.db');
let postgres;

before(async () => (postgres = await startPostgres(UNSYNCED)));
after(() => postgres.stop());

const copy = (file, database) => runDetent('copy', '--from', file, '--to', postgres.url(database));

async function storeWith(...worlds) {
    const server = await startServer();
    for (const world of worlds) {
        await insist(server, `PUT ${world}`, { objects });
    }
    await server.stop();
    return server;
}

for (const path of savedStores()) {
    test(`a cluster gives the saved answers of ${basename(path)}`, async (context) => {
        const file = fileOf(new Server({}));
        writeFileSync(file, readFileSync(path));
        const database = await postgres.createDatabase();
        assert.deepEqual(copy(file, database), { status: 0, stdout: 'copied 2 worlds\n', stderr: '' });
        assert.deepEqual(readFileSync(file), readFileSync(path));
        await checkAnswers(await startNodes(context, Array(3).fill(postgres.url(database))), path);
    });
}

test('a long log is copied in few rows, and its time and timers go on', async (context) => {
    const source = await startServer({ flags: ['--checkpoint-bytes', '4096'] });
    const gate = { id: 'gate', preset: 'door', autoCloseMs: 1500 };
    const { cursor } = await insist(source, 'PUT w', { objects: [...objects, gate] });
    for (let i = 0; i < 150; i++) {
        await insist(source, 'POST w/objects/lamp/press', { actor: 'ada' });
    }
    const opened = await insist(source, 'POST w/objects/gate/press', { actor: 'ada' });
    const { events } = await insist(source, `GET w/events?after=${cursor}&limit=302`);
    await source.kill();
    const database = await postgres.createDatabase();
    assert.equal(copy(fileOf(source), database).stdout, 'copied 1 world\n');
    assert.equal(await postgres.sql('SELECT count(*) FROM detent_log', database), '2');

    const node = await ownerAmong(await startNodes(context, [postgres.url(database)]));
    assert.deepEqual((await insist(node, `GET w/events?after=${cursor}&limit=302`)).events, events);
    const [closed] = (await insist(node, `GET w/events?after=${opened.cursor}&waitMs=20000`)).events;
    assert.deepEqual([closed.object, closed.value, closed.at], ['gate', 0, opened.now + 1500]);
});

test('a copy that is refused changes nothing', async (context) => {
    const database = await postgres.createDatabase();
    const source = await storeWith('a', 'b', 'c');
    assert.equal(copy(fileOf(await storeWith('b')), database).status, 0);
    const contents = () => postgres.sql('SELECT id, head FROM detent_worlds; TABLE detent_log', database);
    const expectRefusal = async (file, complaint) => {
        const before = await contents();
        const { status, stdout, stderr } = copy(file, database);
        assert.deepEqual([status, stdout], [1, '']);
        assert.match(stderr, complaint);
        assert.equal(await contents(), before);
    };
    await expectRefusal(fileOf(source), /world 'b': the target already has .*nothing was copied/);

    const [absent, cut, empty] = ['absent', 'cut', 'empty'].map((name) => join(source.directory, name));
    await expectRefusal(absent, /no store/);
    assert.equal(existsSync(absent), false);
    writeFileSync(cut, readFileSync(fileOf(source)).subarray(0, -4096));
    await expectRefusal(cut, /damaged/);
    writeFileSync(empty, '');
    await expectRefusal(empty, /no store/);
    assert.equal(readFileSync(empty).length, 0);

    const [node] = await startNodes(context, [postgres.url(database)]);
    await insist(node, 'GET b');
    await expectRefusal(fileOf(source), /world 'b': the target already has/);
    await source.restart();
    context.after(() => source.stop());
    await expectRefusal(fileOf(source), /in use/);
});
