// What the maker of a saved store and its tests share.
import assert from 'node:assert/strict';
import { copyFileSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Server, sourcePath } from '../support/server.mjs';

// Starts a service on a copy, since serving changes a store.
export async function serveCopy(path) {
    const server = new Server({});
    copyFileSync(path, join(server.directory, 'detent.db'));
    await server.restart();
    return server;
}

// A request is "METHOD path", or that and a body in an array.
export async function ask(server, request) {
    const [line, body] = [request].flat();
    const [method, path] = line.split(' ');
    const { status, body: answer } = await server.call(method, `/v1/worlds/${path}`, body);
    return { status, answer };
}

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

export function savedStores() {
    const folder = sourcePath('tests/fixtures');
    const names = readdirSync(folder).filter((name) => /^store-v\d+\.db$/.test(name));
    assert.ok(names.includes('store-v1.db'));
    return names.map((name) => join(folder, name));
}

// The servers take turns.
export async function checkAnswers(servers, storePath) {
    for (const [index, saved] of JSON.parse(readFileSync(storePath.replace(/db$/, 'json'))).entries()) {
        const answer = await ask(servers[index % servers.length], saved.request);
        assert.deepEqual(narrow({ request: saved.request, ...answer }, saved), saved);
    }
}
