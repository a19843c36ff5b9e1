// Every saved store opens whole, and answers as it did when it was saved. Answers may gain members.
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { checkAnswers, savedReleases, savedStores, serveCopy, serveExport } from './fixture.mjs';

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
