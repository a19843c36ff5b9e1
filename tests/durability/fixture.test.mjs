// Every saved store opens whole, and answers as it did when it was saved. Answers may gain members.
import assert from 'node:assert/strict';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { sourcePath } from '../support/server.mjs';
import { ask, checkAnswers, savedReleases, savedStores, serveCopy, serveExport, within } from './fixture.mjs';
import { advance, press } from './fixture_story.mjs';

for (const path of savedStores()) {
    test(`${basename(path)} gives its saved answers`, async (context) => {
        const server = await serveCopy(path);
        context.after(() => server.stop());
        await checkAnswers([server], path);
    });
}

for (const release of savedReleases()) {
    test(`the store of ${basename(release)} gives its saved answers`, async (context) => {
        const server = await serveCopy(join(release, 'store.db'));
        context.after(() => server.stop());
        await checkAnswers([server], join(release, 'store-answers.json'));
    });

    test(`the store of ${basename(release)} is still whole after this build has had it`, async (context) => {
        const server = await serveCopy(join(release, 'store.db'));
        context.after(() => server.stop());
        await server.stop();
        await server.restart();
        await checkAnswers([server], join(release, 'store-answers.json'));
    });

    test(`the export of ${basename(release)} gives its saved answers`, async (context) => {
        const server = await serveExport(release);
        context.after(() => server.stop());
        await checkAnswers([server], join(release, 'export-answers.json'));
    });
}

// The first release stored only that a pickup was disabled, and not why.
const firstRelease = sourcePath('tests/fixtures/release-1');
const TAKEN = ['respawning', 'emptied'];
const SWITCHED_OFF = ['off-untaken', 'off-after-respawn', 'off-destroy', 'off-in-past-grace'];

for (const world of ['checkpointed', 'logged', 'restored']) {
    test(`the first release's pickups are taken or switched off, in the world ${world}`, async (context) => {
        const server = await (world === 'restored' ? serveExport(firstRelease) : serveCopy(join(firstRelease, 'store.db')));
        context.after(() => server.stop());
        const call = async (request) => (await ask(server, within(world, request))).answer;
        const having = async (fact, ids) => {
            const { objects } = await call('GET export');
            return ids.filter((id) => objects.find((object) => object.id === id).state[fact]);
        };
        const all = [...TAKEN, ...SWITCHED_OFF];
        assert.deepEqual(await having('taken', all), TAKEN);
        assert.deepEqual(await having('switchedOff', all), SWITCHED_OFF);

        await call(press('switch-on', 'ada'));
        assert.deepEqual(await having('enabled', all), SWITCHED_OFF);
        assert.equal((await call(press('off-in-grace', 'ada'))).reason, 'already_taken');
        await call(advance(60000));
        assert.deepEqual(await having('enabled', [...TAKEN, 'in-grace']), ['respawning', 'in-grace']);
        assert.ok((await call('GET export')).destroyed.includes('off-in-grace'));
    });
}
