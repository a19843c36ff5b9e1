// Every saved store opens whole, and answers as it did when it was saved. Answers may gain members.
import { basename } from 'node:path';
import { test } from 'node:test';
import { checkAnswers, savedStores, serveCopy } from './fixture.mjs';

for (const path of savedStores()) {
    test(`${basename(path)} gives its saved answers`, async (context) => {
        const server = await serveCopy(path);
        context.after(() => server.stop());
        await checkAnswers([server], path);
    });
}
