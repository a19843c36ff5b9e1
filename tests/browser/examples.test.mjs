import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';

import { setUp } from './fixture.mjs';
import { plays } from './plays.mjs';

const { openLive, example } = await setUp();

test('every example has a play', () => {
    const files = readdirSync(new URL('../../schemas/examples', import.meta.url));
    assert.deepEqual(
        files.filter((file) => file.endsWith('.json')).sort(),
        Object.keys(plays)
            .map((name) => `${name}.json`)
            .sort(),
    );
});

for (const [name, play] of Object.entries(plays)) {
    test(`${name} is played to its end`, async (t) => play(await openLive(t, await example(name))));
}
