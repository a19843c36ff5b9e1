// The Lua client in every interpreter, as a rock, and in imitations of FiveM and Roblox.
import assert from 'node:assert/strict';
import { execFile, spawnSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { after, test } from 'node:test';
import { promisify } from 'node:util';

import { sourcePath, startServer } from '../support/server.mjs';
import { runProgram } from './drivers.mjs';
import { launchHost, overLines } from './hosts.mjs';
import { LIBRARY, pack, script } from './lua.mjs';
import { playScenarios } from './scenarios.mjs';
import { checkMirrorVectors, checkPlaceVectors } from './vectors.mjs';
import { createWorld } from './worlds.mjs';

const INTERPRETERS = ['lua5.1', 'lua5.2', 'lua5.3', 'lua5.4', 'luajit'];
// Luau is not here. LuaJIT is the nearest: it is Lua 5.1 too, and can yield inside a pcall.
const ENGINES = { fivem: 'lua5.4', roblox: 'luajit' };
const KEY = 'a-key-for-the-lua-client-0123456789abcdef';
const server = await startServer({ key: KEY });
after(() => server.stop());

const packed = { fivem: pack('fivem', join(server.directory, 'fivem')), roblox: pack('roblox', join(server.directory, 'roblox')) };
const run = (program, args, { env, cwd } = {}) =>
    promisify(execFile)(program, args, { cwd, env: { ...process.env, DETENT_KEY: KEY, ...env } }).then(
        ({ stdout }) => stdout,
        ({ message, stdout }) => assert.fail(message + stdout),
    );
const hostIn = (lua, engine) =>
    overLines(({ url, world }) => [lua, script('host.lua'), engine, packed[engine] ?? '', url, world.id]);

const drivers = Object.fromEntries(INTERPRETERS.map((lua) => [lua, (steps) => runProgram([lua, script('driver.lua')], steps)]));
checkMirrorVectors(drivers);
checkPlaceVectors(drivers);

for (const lua of INTERPRETERS) {
    test(`${lua}: batches, retries, polls and consumers on a manual clock`, () => run(lua, [script('checks.lua')]));
}

test('luacheck finds nothing', () => run('luacheck', ['--quiet', '--no-color', '.']));

const hasChecker = spawnSync('lua-language-server', ['--version']).status === 0;
test('the annotations are right', { skip: !hasChecker && 'lua-language-server is not installed' }, async () => {
    const paths = ['--logpath', join(server.directory, 'log'), '--metapath', join(server.directory, 'meta')];
    assert.match(await run('lua-language-server', ['--check', LIBRARY, '--checklevel=Warning', ...paths]), /no problems found/);
});

test('the rock installs outside the checkout, and opens a door in every interpreter', async () => {
    const [copy, tree] = ['source', 'rocks'].map((name) => join(server.directory, name));
    cpSync(LIBRARY, copy, { recursive: true });
    await run('luarocks', ['make', '--tree', tree, '--lua-version', '5.1'], { cwd: copy, env: { LUA_PATH: ';;' } });
    const env = { LUA_PATH: `${tree}/share/lua/5.1/?.lua;${tree}/share/lua/5.1/?/init.lua;;` };
    for (const lua of INTERPRETERS) {
        const world = await createWorld(server);
        const printed = await run(lua, [join(copy, 'examples/open-door.lua'), server.url, world.id], { cwd: tree, env });
        assert.equal(printed, 'The door is open.\n');
        assert.equal((await world.get('door')).value, 1);
    }
});

test('fivem: a match is played and ended, and every grant is booked once', async () => {
    for (const env of [{}, { OLD_FIVEM: '1' }]) {
        const printed = await run(ENGINES.fivem, [script('match.lua'), 'fivem', packed.fivem, server.url], { env });
        assert.match(printed, /^live\tnil\nclosed\tnil\nbusiest minute \d+\n$/);
    }
});

test('roblox: the same, within its share of 500 requests a minute', async () => {
    const printed = await run(ENGINES.roblox, [script('match.lua'), 'roblox', packed.roblox, server.url]);
    const busiest = Number(/^live\tnil\nclosed\tnil\nbusiest minute (\d+)\n$/.exec(printed)?.[1]);
    assert.ok(busiest >= 300 && busiest <= 321, printed);
});

for (const [engine, lua] of Object.entries(ENGINES)) {
    test(`${engine}: the manual's script opens a door`, async () => {
        const world = await createWorld(server);
        const code = readFileSync(sourcePath('docs/lua.md'), 'utf8').split(`\`\`\`lua ${engine}\n`)[1].split('```')[0];
        const here = code.replace('http://127.0.0.1:7770', server.url).replace('"demo"', `"${world.id}"`);
        await run(lua, [script('quick_start.lua'), engine, packed[engine], here]);
        assert.equal((await world.get('door')).value, 1);
    });
}

test('a subscription ends when its poll finds the world deleted', async (t) => {
    const host = await launchHost(t, server, hostIn(ENGINES.fivem, 'fivem'), { token: KEY });
    await host.expect('door is 0', 'gem is 0');
    await host.expectStatus(/^live/);
    await host.world.call('DELETE', '');
    await host.expectStatus(/^closed world_deleted/);
    await host.finish();
});

// luanti.test.mjs plays them in a real engine. DETENT_LONG adds each interpreter on LuaSocket.
const plain = process.env.DETENT_LONG ? INTERPRETERS.map((lua) => ['luasocket', lua]) : [];
await playScenarios(
    Object.fromEntries(
        [...Object.entries(ENGINES), ...plain].map(([engine, lua]) => [
            `${engine} in ${lua}`,
            { start: hostIn(lua, engine), lacks: ['stream'] },
        ]),
    ),
);
