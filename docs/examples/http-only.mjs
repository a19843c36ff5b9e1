// A game server that has HTTP alone: one request a tick carries its writes out and the news in.
// It presses each object whose id is typed in. DETENT_KEY holds the key, if there is one.
//
//     node http-only.mjs http://127.0.0.1:7770/v1/worlds/demo
import { randomUUID } from 'node:crypto';
import process from 'node:process';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';

// 300 requests a minute, which leaves room under a limit such as Roblox's 500.
const TICK_MS = 200;
// Well inside the service's retry window. After that window, a repeated press would count again.
const RETRY_FOR_MS = 30_000;
const world = process.argv[2];
const headers = new Headers();
if (process.env.DETENT_KEY) headers.set('Authorization', `Bearer ${process.env.DETENT_KEY}`);

/** @type {Map<string, {value: number, serial: number}>} */
const objects = new Map();
/**
 * Each press that has no result yet. It keeps its request id, so it is safe to send again.
 * @type {Set<{op: {object: string, [field: string]: string}, sentAt?: number}>}
 */
const outbox = new Set();

/** @param {{status: number, retryAfterMs?: number}} problem */
const mayPass = ({ status, retryAfterMs }) => status === 408 || status >= 500 || !!retryAfterMs;

/**
 * One attempt. It gives nothing after a failure that may pass.
 * @param {string} path
 * @param {object} [body]
 */
async function send(path, body) {
    const response = await fetch(world + path, {
        method: body ? 'POST' : 'GET',
        headers,
        body: JSON.stringify(body),
        signal: AbortSignal.timeout(10_000),
    }).catch(() => undefined);
    const answer = await response?.json().catch(() => undefined);
    if (!response || response.ok) return answer;
    if (mayPass(response) || response.headers.has('Retry-After')) return undefined;
    throw new Error(answer?.detail ?? response.statusText);
}

/** The presses to send now. It reads the wall clock, which also runs while the machine sleeps. */
function duePresses() {
    for (const press of outbox) {
        if (press.sentAt !== undefined && Date.now() - press.sentAt >= RETRY_FOR_MS) {
            outbox.delete(press);
            console.log(`The outcome of pressing ${press.op.object} is unknown.`);
        }
    }
    const due = [...outbox].slice(0, 1000);
    for (const press of due) press.sentAt ??= Date.now();
    return due;
}

/** Lists every object, and returns the cursor to follow on from: the first page's. */
async function load() {
    objects.clear();
    let cursor;
    for (let query = ''; ;) {
        const page = await send(`/objects${query}`);
        if (!page) {
            await pause(TICK_MS);
            continue;
        }
        cursor ??= page.cursor;
        for (const object of page.objects) objects.set(object.id, object);
        if (!page.next) break;
        query = `?after=${encodeURIComponent(page.next)}`;
    }
    console.log(`${objects.size} objects`);
    return cursor;
}

/** @param {any} event */
function apply({ type, object: id, entry, ...state }) {
    const known = objects.get(id);
    if (type === 'spawned') objects.set(id, entry);
    if (type === 'removed') objects.delete(id);
    if (type === 'state' && known && state.serial > known.serial) {
        if (state.value !== known.value) {
            console.log(`${id} goes from ${known.value} to ${state.value}`);
        }
        objects.set(id, { ...known, ...state });
    }
}

createInterface(process.stdin)
    .on('line', (object) =>
        outbox.add({ op: { op: 'press', object, actor: 'ada', requestId: randomUUID() } }),
    )
    .on('close', () => process.exit(0));

for (let cursor = await load(); ; await pause(TICK_MS)) {
    const presses = duePresses();
    const answer = await send('/batch', {
        ops: presses.map(({ op }) => op),
        after: cursor,
        types: ['state', 'spawned', 'removed'],
    });
    if (!answer) continue;
    answer.events?.forEach(apply);
    cursor = answer.reset ? await load() : answer.cursor;
    for (const [i, press] of presses.entries()) {
        const { outcome, text, error } = answer.results[i];
        // One operation can be turned away for now while its batch succeeds.
        if (error && mayPass(error)) continue;
        outbox.delete(press);
        console.log(error?.detail ?? text ?? outcome);
    }
}
