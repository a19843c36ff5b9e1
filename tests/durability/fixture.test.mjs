// Every saved store opens whole, and answers as it did when it was saved. Answers may gain members.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { test } from 'node:test';
import { sourcePath } from '../support/server.mjs';
import { ask, serveCopy } from './fixture.mjs';

// As much of `actual` as `saved` has members for.
function narrow(actual, saved) {
    if (Array.isArray(actual) && Array.isArray(saved)) {
        return actual.map((item, index) => narrow(item, saved[index]));
    }
    if (actual instanceof Object && saved instanceof Object) {
        const keys = Object.keys(saved);
        return Object.fromEntries(keys.map((key) => [key, narrow(actual[key], saved[key])]));
    }
    return actual;
}

const folder = sourcePath('tests/fixtures');
const stores = readdirSync(folder).filter((name) => /^store-v\d+\.db$/.test(name));
assert.ok(stores.includes('store-v1.db'));

for (const store of stores) {
    test(`${store} gives its saved answers`, async (context) => {
        const server = await serveCopy(`${folder}/${store}`);
        context.after(() => server.stop());
        const exchanges = JSON.parse(readFileSync(`${folder}/${store.replace(/db$/, 'json')}`));
        for (const saved of exchanges) {
            const actual = { request: saved.request, ...(await ask(server, saved.request)) };
            assert.deepEqual(narrow(actual, saved), saved);
        }
    });
}
