// Starting nodes, and what the cluster's tests ask of them.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';
import { Server } from '../support/server.mjs';
import { PASSWORD } from './postgres.mjs';

const PATIENCE_MS = 60000;

/** For tests that wait for a lease to run out. On a busy machine it may do so unasked. */
export const SHORT_LEASE = ['--lease-ms', '1800'];

/** Gives the first truthy result. */
export async function until(what, attempt) {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(10)) {
        const result = await attempt();
        if (result) {
            return result;
        }
    }
    assert.fail(`gave up waiting for ${what}`);
}

/** Unless the flags say otherwise, no world moves by accident: the lease is long, and none is given away. */
export function createNode(store, { flags = [], environment, key } = {}) {
    const usual = { DETENT_LEASE_MS: '120000', DETENT_REBALANCE_AFTER_MS: '0', DETENT_LOG_LEVEL: 'debug' };
    return new Server({ store, flags, key, environment: { ...usual, ...environment } });
}

/** Requires each to end well, and to have kept the database's password to itself. */
export async function stopNodes(nodes) {
    const endings = await Promise.allSettled(nodes.map((node) => node.stop()));
    assert.deepEqual(endings.flatMap(({ reason }) => reason?.message ?? []), []);
    nodes.forEach((node) => assert.ok(!node.log.includes(PASSWORD), node.log));
}

/** One node for each URL, all at once. They stop when the test ends. */
export async function startNodes(context, urls, options) {
    const nodes = urls.map((url) => createNode(url, options));
    context.after(() => stopNodes(nodes));
    await Promise.all(nodes.map((node) => node.restart()));
    return nodes;
}

/** `line` is a method and a path under /v1/worlds/. */
export function call(node, line, body, options) {
    const [method, path] = line.split(' ');
    return node.call(method, `/v1/worlds/${path}`, body, options);
}

/** Gives the body of a success, and tries again after a 503 as a caller should. */
export async function insist(node, line, body, options) {
    const answer = await until(`an answer to ${line}`, async () => {
        const attempt = await call(node, line, body, options);
        return attempt.status !== 503 && attempt;
    });
    assert.ok(answer.status < 300, `${line}: ${JSON.stringify(answer.body)}`);
    return answer.body;
}

export async function metric(node, name) {
    const { body } = await node.call('GET', '/metrics');
    return Number(body.split('\n').find((line) => line.startsWith(`${name} `))?.split(' ')[1] ?? 0);
}

export const loadedWorlds = (node) => metric(node, 'detent_worlds');

/** Of the only world there is. It does not ask for the world, which would load it. */
export function ownerAmong(nodes) {
    return until('the world to have an owner', async () => {
        const counts = await Promise.all(nodes.map(loadedWorlds));
        return nodes[counts.indexOf(1)];
    });
}

export const isReady = async (node) => (await node.call('GET', '/readyz')).status === 200;

/** Runs a command to its end, and requires that it keeps the database's password to itself. */
export function runDetent(...command) {
    const options = { encoding: 'utf8', timeout: PATIENCE_MS };
    const { status, stdout, stderr } = spawnSync(process.env.DETENT_BINARY, command, options);
    assert.ok(!(stdout + stderr).includes(PASSWORD), stdout + stderr);
    return { status, stdout, stderr };
}
