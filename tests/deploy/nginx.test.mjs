// deploy/proxy/nginx.conf, run by real nginx. Only its ports and paths are changed.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { on, once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { createServer } from 'node:net';
import { join } from 'node:path';
import process from 'node:process';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import WebSocket from 'ws';

import { sourcePath, startServer } from '../support/server.mjs';

const KEY = 'a-key-for-the-proxy-0123456789-0123456789';
const NAME = 'detent.example.com';
const WORLD = '/v1/worlds/hall';

async function freePort() {
    const probe = createServer().listen(0, '127.0.0.1');
    await once(probe, 'listening');
    const { port } = probe.address();
    await once(probe.close(), 'close');
    return port;
}

async function until(condition) {
    for (const deadline = Date.now() + 30000; !(await condition()); await pause(10)) {
        assert.ok(Date.now() < deadline, `gave up on ${condition}`);
    }
}

function shippedSite(folder, port, upstreamPort) {
    let site = readFileSync(sourcePath('deploy/proxy/nginx.conf'), 'utf8');
    for (const [shipped, here] of [
        ['127.0.0.1:7770', `127.0.0.1:${upstreamPort}`],
        ['listen 443', `listen 127.0.0.1:${port}`],
        ['/etc/ssl/certs', folder],
        ['/etc/ssl/private', folder],
        ['/var/log/nginx', folder],
    ]) {
        assert.ok(site.includes(shipped), shipped);
        site = site.replace(shipped, here);
    }
    return site;
}

/** What a first attempt looks like: nginx then sends a loopback Host, and no sign of the caller. */
const stockSite = (folder, port, upstreamPort) => `server {
    listen 127.0.0.1:${port} ssl;
    ssl_certificate ${folder}/detent.pem;
    ssl_certificate_key ${folder}/detent.key;
    location / { proxy_pass http://127.0.0.1:${upstreamPort}; }
}`;

function writeConfiguration(folder, site) {
    const kinds = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
    const paths = kinds.map((kind) => `${kind}_temp_path ${kind};`).join('\n');
    const main = 'daemon off; master_process off; pid nginx.pid; error_log error.log; events {}';
    writeFileSync(
        join(folder, 'nginx.conf'),
        `${main}\nhttp { access_log off;\n${paths}\n${site} }`,
    );
}

async function startProxy(t, server, site = shippedSite) {
    const folder = server.directory;
    const port = await freePort();
    const certify = `req -x509 -newkey ed25519 -nodes -subj /CN=${NAME} -keyout detent.key -out detent.pem`;
    execFileSync('openssl', certify.split(' '), { cwd: folder, stdio: 'pipe' });
    writeConfiguration(folder, site(folder, port, server.port));
    const nginx = spawn('nginx', ['-p', folder, '-c', 'nginx.conf'], {
        stdio: 'inherit',
        env: { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` },
    });
    t.after(() => nginx.kill('SIGKILL'));
    const tls = { ca: readFileSync(join(folder, 'detent.pem')), servername: NAME };
    const call = async (method, path, body, { token = KEY, headers, localAddress } = {}) => {
        const authorization = token ? { authorization: `Bearer ${token}` } : {};
        const target = { host: '127.0.0.1', port, method, path, localAddress, agent: false };
        const sent = request({ ...tls, ...target, headers: { ...authorization, ...headers } });
        const [response] = await once(sent.end(JSON.stringify(body)), 'response');
        const isJson = /json/.test(response.headers['content-type']);
        const content = await text(response);
        return { status: response.statusCode, body: isJson ? JSON.parse(content) : content };
    };
    await until(() => call('GET', '/healthz').catch(() => assert.equal(nginx.exitCode, null)));
    return {
        call,
        open: (path) => new WebSocket(`wss://127.0.0.1:${port}${path}`, 'detent.v1.json', tls),
        log: (name) => readFileSync(join(folder, name), 'utf8'),
    };
}

async function nextOfType(messages, type) {
    for (;;) {
        const message = JSON.parse((await messages.next()).value[0]);
        if (message.type === type) return message;
    }
}

test('through nginx', { timeout: 120000 }, async (t) => {
    const flags = ['--trusted-proxy', '127.0.0.1', '--guest-rate', '1'];
    const server = await startServer({ key: KEY, flags });
    t.after(() => server.stop());
    const proxy = await startProxy(t, server);
    const objects = [{ id: 'wing/door', preset: 'toggle' }];
    await proxy.call('PUT', WORLD, { settings: { guests: true }, objects });
    const press = (body) => proxy.call('POST', `${WORLD}/objects/wing%2Fdoor/press`, body);
    const { token } = (await proxy.call('POST', `${WORLD}/tokens`, { role: 'viewer' })).body;
    const httpConnections = async () => {
        const { body } = await server.call('GET', '/metrics');
        return Number(/protocol="http"} (\d+)/.exec(body)[1]);
    };

    await t.test('a kept upstream connection is upgraded, and carries a push', async () => {
        // The one that nginx keeps and the one that asks; then only the one that asks.
        assert.equal(await httpConnections(), 2);
        const socket = proxy.open(`${WORLD}/stream?token=${token}`);
        const messages = on(socket, 'message');
        await nextOfType(messages, 'snapshot');
        await until(async () => (await httpConnections()) === 1);
        assert.equal((await press({ actor: 'ada' })).body.outcome, 'committed');
        assert.equal((await nextOfType(messages, 'events')).events[0].object, 'wing/door');
        socket.close();
        await once(socket, 'close');
    });

    await t.test("a body's limit is Detent's, and so is the refusal", async () => {
        const many = Array.from({ length: 2000 }, (_, i) => ({
            id: `o${i}`,
            preset: 'door',
            custom: { a: 'x'.repeat(600) },
        }));
        assert.equal((await proxy.call('PUT', '/v1/worlds/big', { objects: many })).status, 201);
        assert.equal((await press({ actor: 'a'.repeat(70000) })).body.code, 'too_large');
    });

    await t.test('guests are counted by their own address, whatever they claim', async () => {
        const ask = async (localAddress, claim) => {
            const options = { token: null, localAddress, headers: { 'x-forwarded-for': claim } };
            return (await proxy.call('POST', `${WORLD}/tokens`, {}, options)).body.code;
        };
        assert.equal(await ask('127.0.0.2', '192.0.2.1'), undefined);
        assert.equal(await ask('127.0.0.2', '192.0.2.2'), 'rate_limited');
        assert.equal(await ask('127.0.0.3', '192.0.2.1'), undefined);
    });

    await t.test("nginx itself turns away the cluster's route", async () => {
        for (const path of ['/v1/cluster', '/v1/%63luster?a=b']) {
            const { status, body } = await proxy.call('GET', path);
            assert.equal(status, 404);
            assert.match(body, /nginx/);
        }
    });

    await t.test('a service with no key refuses everyone who comes through it', async () => {
        server.options.key = undefined;
        await server.stop();
        await server.restart();
        const { status } = await proxy.call('GET', WORLD, undefined, {
            headers: { host: 'localhost' },
        });
        assert.equal(status, 403);
    });

    await t.test('no log has a token, even when Detent is down', async () => {
        await server.stop();
        const [error] = await once(proxy.open(`${WORLD}/stream?token=${token}`), 'error');
        assert.match(error.message, /502/);
        await until(() => /stream" 502/.test(proxy.log('detent.log')));
        assert.match(proxy.log('detent.log'), /stream" 101/);
        assert.ok(!(proxy.log('detent.log') + proxy.log('error.log')).includes(token));
    });
});

test('a service with no key refuses whoever comes through a stock nginx', async (t) => {
    const server = await startServer();
    t.after(() => server.stop());
    await server.call('PUT', WORLD, {});
    const proxy = await startProxy(t, server, stockSite);
    const { status, body } = await proxy.call('DELETE', WORLD, undefined, { token: null });
    assert.equal(status, 403);
    assert.match(body.detail, /key/);
    assert.equal((await server.call('GET', WORLD)).status, 200);
});
