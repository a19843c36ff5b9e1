// Saves what a release stores: a SQLite file, an export and a PostgreSQL dump, and beside them the
// answers that it gives from each. Run it once for each release, with that release's binary. What
// it wrote is never made again.
//
//     DETENT_BINARY=build/detent DETENT_SOURCE_DIR=. \
//         node tests/durability/make_fixture.mjs tests/fixtures/release-1
import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runDetent } from '../cluster/nodes.mjs';
import { UNSYNCED, runProgram, startPostgres } from '../cluster/postgres.mjs';
import { startServer } from '../support/server.mjs';
import { ask, serveCopy, serveExport, withCopy, within } from './fixture.mjs';
import * as script from './fixture_story.mjs';

const [folder] = process.argv.slice(2);
assert.ok(folder, 'name the folder to make');
mkdirSync(folder);
const storePath = join(folder, 'store.db');

// Gives the last cursor.
async function tell(server, world, requests) {
    let answer;
    for (const request of requests) {
        const reply = await ask(server, within(world, request));
        assert.ok(reply.status < 300, JSON.stringify([request, reply]));
        answer = reply.answer;
    }
    return answer.cursor;
}

// One world has its story only in a checkpoint, and one only in its log.
async function saveStore() {
    const server = await startServer({ flags: ['--checkpoint-bytes', '256', '--history-events', '8'] });
    const checkpointed = await tell(server, 'checkpointed', [...script.opening, ...script.story, ...script.padding]);
    await server.stop();
    server.options.flags = [];
    await server.restart();
    const logged = [await tell(server, 'logged', script.opening), await tell(server, 'logged', script.story)];
    const lamp = ['PUT ', { objects: [{ id: 'lamp', preset: 'toggle' }] }];
    await tell(server, 'real-time', [lamp, script.press('lamp', 'ada')]);
    await tell(server, 'deleted', [lamp, 'DELETE ']);
    writeFileSync(join(folder, 'export.json'), await (await fetch(`${server.url}/v1/worlds/logged/export`)).text());
    await server.stop();
    copyFileSync(join(server.directory, 'detent.db'), storePath);
    return { checkpointed: [checkpointed, checkpointed], logged };
}

// The same worlds, so that the same answers hold. A node then adds rows of its own to one.
async function saveDump() {
    const postgres = await startPostgres(UNSYNCED);
    const source = join(withCopy(storePath).directory, 'detent.db');
    assert.equal(runDetent('copy', '--from', source, '--to', postgres.url()).status, 0);
    const node = await startServer({ store: postgres.url() });
    await tell(node, 'real-time', [['PUT actors/ada', { tags: ['clustered'] }]]);
    await node.stop();
    await postgres.sql("UPDATE detent_format SET secret = sha256('published with the tests')");
    const dump = await runProgram('pg_dump', '--no-owner', '--no-privileges', postgres.url());
    await postgres.stop();
    // Comments name the machine's build, and only some versions of psql know \restrict.
    const lines = dump.split('\n').filter((line) => line && !/^(--|\\(un)?restrict )/.test(line));
    writeFileSync(join(folder, 'postgres.sql'), `${lines.join('\n')}\n`);
}

// Each start has a term of its own, so new cursors and run ids are left out. So are error texts,
// the version of an export, and the time on a real clock.
async function saveAnswers(name, server, questionsByWorld) {
    const lines = [];
    for (const [world, questions] of Object.entries(questionsByWorld)) {
        const term = (await ask(server, `GET ${world}`)).answer.cursor?.split('.')[0];
        const passing = ['title', 'detail', 'schemaVersion', world === 'real-time' && 'now'];
        const isPassing = (key, value) => passing.includes(key) || (typeof value === 'string' && value.startsWith(term));
        for (const question of questions) {
            const request = within(world, question);
            const saved = { request, ...(await ask(server, request)) };
            lines.push(JSON.stringify(saved, (key, value) => (isPassing(key, value) ? undefined : value)));
        }
    }
    await server.stop();
    writeFileSync(join(folder, name), `[\n${lines.join(',\n')}\n]\n`);
}

const cursors = await saveStore();
await saveDump();
const questions = ([readFrom, storyEnd]) => [
    ...script.questionsOfState,
    ...script.questionsOfHistory,
    ...script.questionsOfTime,
    `GET events?after=${readFrom}`,
    ['PUT consumers/bank', { cursor: storyEnd }],
    'GET consumers/bank',
];
await saveAnswers('store-answers.json', await serveCopy(storePath), {
    checkpointed: questions(cursors.checkpointed),
    logged: questions(cursors.logged),
    'real-time': ['GET objects'],
    deleted: ['GET '],
});
await saveAnswers('export-answers.json', await serveExport(folder), {
    restored: [...script.questionsOfState, ...script.questionsOfTime],
});
