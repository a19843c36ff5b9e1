// The PostgreSQL dump of each release opens whole, and answers as that release did.
import assert from 'node:assert/strict';
import { copyFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { after, before, test } from 'node:test';
import { checkAnswers, savedReleases } from '../durability/fixture.mjs';
import { insist, startNodes } from './nodes.mjs';
import { UNSYNCED, runProgram, startPostgres } from './postgres.mjs';

let postgres;

before(async () => (postgres = await startPostgres(UNSYNCED)));
after(() => postgres.stop());

// Gives the URL. PostgreSQL's user may have no way into the source tree, so psql reads a copy.
async function restore(release) {
    const url = postgres.url(await postgres.createDatabase());
    const dump = join(postgres.directory, 'dump.sql');
    copyFileSync(join(release, 'postgres.sql'), dump);
    await runProgram('psql', '-Xq', '-v', 'ON_ERROR_STOP=1', '-f', dump, url);
    return url;
}

for (const release of savedReleases()) {
    test(`the dump of ${basename(release)} gives its saved answers`, async (context) => {
        const nodes = await startNodes(context, Array(2).fill(await restore(release)));
        await checkAnswers(nodes, join(release, 'store-answers.json'));
        assert.deepEqual((await insist(nodes[0], 'GET real-time/actors/ada')).actor.tags, ['clustered']);
        await insist(nodes[1], 'PUT newer', { objects: [] });
    });
}
