// What the maker of a saved store and its tests share.
import assert from 'node:assert/strict';
import { copyFileSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Server, sourcePath, startServer } from '../support/server.mjs';

// A service that is yet to start, on a copy, since serving changes a store.
export function withCopy(path) {
    const server = new Server({});
    copyFileSync(path, join(server.directory, 'detent.db'));
    return server;
}

export async function serveCopy(path) {
    const server = withCopy(path);
    await server.restart();
    return server;
}

// A service with a release's export as the world `restored`.
export async function serveExport(release) {
    const server = await startServer();
    const { status, answer } = await ask(server, ['PUT restored', readFileSync(join(release, 'export.json'), 'utf8')]);
    assert.equal(status, 201, JSON.stringify(answer));
    return server;
}

export function within(world, request) {
    const [line, ...body] = [request].flat();
    const [method, path] = line.split(' ');
    return [`${method} ${world}${/^\w/.test(path) ? '/' : ''}${path}`, ...body];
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

// The folders that make_fixture.mjs has written.
export function savedReleases() {
    const folder = sourcePath('tests/fixtures');
    const names = readdirSync(folder).filter((name) => /^release-\d+$/.test(name));
    assert.ok(names.includes('release-1'));
    return names.map((name) => join(folder, name));
}

// The servers take turns. `path` names the answers, or a store that has them beside it.
export async function checkAnswers(servers, path) {
    for (const [index, saved] of JSON.parse(readFileSync(path.replace(/db$/, 'json'))).entries()) {
        const answer = await ask(servers[index % servers.length], saved.request);
        delete saved.answer.schemaVersion; // An export has the version of the build that makes it.
        assert.deepEqual(narrow({ request: saved.request, ...answer }, saved), saved);
    }
}
