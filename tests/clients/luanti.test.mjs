// The Lua client and the mod in Luanti's real server, which listens on loopback and calls nobody.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { appendFileSync, cpSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { createInterface } from 'node:readline';
import { after, test } from 'node:test';

import { startServer } from '../support/server.mjs';
import { pack, script } from './lua.mjs';
import { refuseWith, startProxy } from './proxy.mjs';
import { playScenarios } from './scenarios.mjs';
import { eventually } from './worlds.mjs';

const KEY = 'a-key-for-the-luanti-mod-0123456789abcdef';
const server = await startServer({ key: KEY });
after(() => server.stop());

/** A user's folder, with an empty game, the test's mod, and for `withMod` Detent's. */
function install({ withMod }) {
    const home = mkdtempSync(join(server.directory, 'luanti-'));
    const [game, mods, world] = ['games/empty', 'mods', 'worlds/map'].map((path) => join(home, '.minetest', path));
    for (const folder of [game, mods, world]) mkdirSync(folder, { recursive: true });
    writeFileSync(join(game, 'game.conf'), 'title = Empty\n');
    pack('luanti', mods);
    cpSync(script('luanti'), join(mods, 'tester'), { recursive: true });
    cpSync(script('watch.lua'), join(mods, 'tester/watch.lua'));
    cpSync(join(mods, 'detent/detent.lua'), join(mods, 'tester/detent.lua'));
    writeFileSync(join(mods, 'tester/mod.conf'), 'name = tester\n');
    writeFileSync(join(world, 'world.mt'), `gameid = empty\nload_mod_tester = true\nload_mod_detent = ${withMod}\n`);
    return { home, world };
}

// Luanti takes port 0 to mean its default.
async function freePort() {
    const socket = createSocket('udp4');
    await once(socket.bind(0, '127.0.0.1'), 'listening');
    const { port } = socket.address();
    socket.close();
    return port;
}

async function startLuanti({ home, world }, settings, hear) {
    const [config, input] = [join(home, 'minetest.conf'), join(world, 'input.txt')];
    const all = {
        bind_address: '127.0.0.1',
        ipv6_server: false,
        port: await freePort(),
        server_announce: false,
        serverlist_url: '',
        update_information_url: '',
        mg_name: 'singlenode',
        dedicated_server_step: 0.02,
        'secure.http_mods': 'detent,tester',
        ...settings,
    };
    writeFileSync(config, Object.entries(all).map(([name, value]) => `${name} = ${value}\n`).join(''));
    writeFileSync(input, '');
    const env = { HOME: home, PATH: process.env.PATH };
    const child = spawn('luantiserver', ['--config', config, '--world', world, '--logfile', ''], { env, cwd: home });
    const closed = once(child, 'close');
    const luanti = {
        log: '',
        closed,
        send: (line) => appendFileSync(input, `${line}\n`),
        kill: () => (child.kill('SIGKILL'), closed),
        async stop() {
            child.kill('SIGTERM');
            assert.deepEqual(await closed, [0, null], luanti.log);
            assert.doesNotMatch(luanti.log, /internal error|callback failed|[Uu]ndeclared global|ERROR.*detent: /);
        },
    };
    child.stderr.on('data', (text) => (luanti.log += text));
    createInterface(child.stdout).on('line', (line) => (line.startsWith('> ') ? hear(line.slice(2)) : (luanti.log += `${line}\n`)));
    return luanti;
}

/** A map with the mod, behind a proxy. `start` may be called again, as for a restart. */
async function newMap(t, id) {
    const [folders, proxy] = [install({ withMod: true }), await startProxy(t, server)];
    const map = {
        proxy,
        call: async (method, path, body) => (await server.call(method, `/v1/worlds/${id}${path}`, body)).body,
        async start() {
            const answers = [];
            const settings = { 'secure.detent.url': proxy.url, 'secure.detent.key': KEY, 'detent.world': id };
            const luanti = await startLuanti(folders, settings, (line) => answers.push(line));
            t.after(luanti.kill);
            async function ask(expression) {
                luanti.send(expression);
                await eventually(() => assert.ok(answers.length > 0, luanti.log));
                return answers.shift();
            }
            const until = (expression, wanted) =>
                eventually(async () => assert.equal(await ask(expression), wanted, `${expression}\n${luanti.log}`));
            await eventually(() => assert.match(luanti.log, /in step with the world/));
            await until('node(0) ~= "ignore"', 'true');
            return Object.assign(luanti, { ask, until });
        },
        backlogIs: (count) => eventually(async () => assert.equal((await map.call('GET', '/consumers/luanti')).backlog, count)),
    };
    return map;
}

test('the packed mod makes its world, and a door opens from either side', async (t) => {
    const map = await newMap(t, 'doors');
    let luanti = await map.start();
    await luanti.ask('join("ada"), place(1, "detent:door"), click(1, "ada")');
    await luanti.until('node(1)', 'detent:door_open');
    assert.equal((await map.call('GET', '/objects/1,0,-1')).object.value, 1);
    await map.call('POST', '/objects/1,0,-1/state', { open: false, locked: true });
    await luanti.until('node(1)', 'detent:door');
    await luanti.ask('click(1, "ada")');
    await luanti.until('heard("ada")', 'Locked');

    await luanti.ask('generate(2, "detent:door"), click(2, "ada")');
    await luanti.until('node(2)', 'detent:door_open');
    await luanti.ask('place(2, "air")');
    await eventually(async () => assert.equal((await map.call('GET', '/objects/2,0,-1')).code, 'unknown_object'));

    await map.call('PUT', '/objects/2,0,-1', { preset: 'lever' });
    await luanti.ask('place(2, "detent:door")');
    await eventually(async () => assert.equal((await map.call('GET', '/objects/2,0,-1')).object.kind, 'door'));

    await luanti.stop();
    await map.call('POST', '/objects/1,0,-1/state', { open: true, locked: false });
    luanti = await map.start();
    await luanti.until('node(1)', 'detent:door_open');

    await map.call('PUT', '/actors/ada', { tags: ['staff'] });
    await luanti.ask('detent.world:setActor("ada", { tags = {} })');
    await eventually(async () => assert.deepEqual((await map.call('GET', '/actors/ada')).actor.tags, []));
    assert.equal(await luanti.ask('pcall(detent.service.http.host.request, { url = "elsewhere", headers = {} })'), 'false');
    await luanti.ask('detent.world:endMatch({}, note)');
    await luanti.until('noted', 'method_not_allowed');
    await luanti.ask('detent.world:endMatch({ keepWorld = true }, note)');
    await luanti.until('noted', 'done');
    assert.equal((await map.call('GET', '')).closed, true);

    await map.call('DELETE', '');
    await luanti.until('next(detent.mirror.objects)', 'nil');
    await luanti.ask('place(3, "detent:chest"), join("ada"), click(3, "ada")');
    await luanti.until('bag("ada")', 'detent:gem,');
    await luanti.stop();
});

test("a chest's gem goes to one player once, wherever the game is killed", async (t) => {
    const map = await newMap(t, 'chests');
    let luanti = await map.start();
    async function crash() {
        await luanti.kill();
        map.proxy.meddlers.length = 0;
        luanti = await map.start();
        await map.backlogIs(0);
        await luanti.ask('join("ada")');
    }
    await luanti.ask('join("ada"), join("bob"), place(1, "detent:chest"), click(1, "ada"), click(1, "bob")');
    await luanti.until('bag("ada")', 'detent:gem,');
    await luanti.until('heard("bob")', 'Already taken');
    await luanti.until('detent.mirror.objects["1,0,-1"].phase', 'disabled');
    assert.equal((await map.call('GET', '/objects/1,0,-1')).object.phaseEnd, 0, 'it must not respawn');
    assert.equal(await luanti.ask('bag("bob") .. node(1)'), ',detent:chest_empty');

    // Acknowledged, and the player not yet saved.
    await map.backlogIs(0);
    await crash();
    assert.equal(await luanti.ask('bag("ada")'), 'detent:gem,');

    // Saved, and not yet acknowledged.
    map.proxy.watches = (request) => request.includes('"cursor"');
    map.proxy.meddlers.push(...Array(100).fill(refuseWith(503, 'unavailable')));
    await luanti.ask('place(2, "detent:chest"), click(2, "ada")');
    await luanti.until('bag("ada")', 'detent:gem 2,');
    await luanti.ask('save("ada")');
    await map.backlogIs(1);
    await crash();
    assert.equal(await luanti.ask('bag("ada")'), 'detent:gem 2,');

    // Granted to one who is away, and then has no room for all of it.
    await map.call('PUT', '/objects/hoard', { preset: 'pickup', loot: [{ item: 'detent:gem', count: 150 }] });
    await map.call('POST', '/objects/hoard/press', { actor: 'cy' });
    await map.backlogIs(0);
    await luanti.ask('join("cy")');
    assert.equal(await luanti.ask('bag("cy")'), 'detent:gem 99,detent:gem 51');
    await map.call('PUT', '/objects/more', { preset: 'pickup', loot: [{ item: 'detent:gem', count: 50 }] });
    await map.call('POST', '/objects/more/press', { actor: 'cy' });
    await luanti.until('heard("cy")', 'Your inventory is full. Make room, and the rest will come.');
    assert.equal(await luanti.ask('bag("cy")'), 'detent:gem 99,detent:gem 51');
    await luanti.ask('fill("cy", { "detent:gem 99" })');
    await luanti.until('bag("cy")', 'detent:gem 99,detent:gem 50');

    const cost = [{ tag: 'detent:gem', count: 120 }];
    await map.call('PUT', '/actors/cy', { counts: cost });
    await map.call('PUT', '/objects/dropped', { preset: 'pickup', paidBy: { actor: 'cy', cost } });
    await luanti.until('bag("cy")', 'detent:gem 29,');
    await luanti.stop();
});

test('without HTTP the mod says what to set', async (t) => {
    const luanti = await startLuanti(install({ withMod: true }), { 'secure.http_mods': '' }, () => {});
    t.after(luanti.kill);
    await luanti.closed;
    assert.match(luanti.log, /secure\.http_mods = detent/);
});

async function start({ url, world, token }, hear) {
    const settings = { 'tester.watch': true, 'secure.detent.url': url, 'secure.detent.key': token, 'detent.world': world.id };
    const { send, stop, kill } = await startLuanti(install({ withMod: false }), settings, hear);
    return { press: send, renew: (next) => send(`token ${next}`), stop, kill };
}

await playScenarios({ luanti: { start, lacks: ['stream'] } });
