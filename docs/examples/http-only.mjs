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
const world = process.argv[2];
const headers = new Headers();
if (process.env.DETENT_KEY) headers.set('Authorization', `Bearer ${process.env.DETENT_KEY}`);

/** @type {Map<string, {value: number, serial: number}>} */
const objects = new Map();
/** @type {object[]} */
const outbox = [];

/**
 * Sends the same bytes until an answer comes; the request ids in them make that safe.
 * @param {string} path
 * @param {object} [body]
 */
async function send(path, body) {
    const request = { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) };
    for (; ; await pause(TICK_MS)) {
        const response = await fetch(world + path, {
            ...request,
            signal: AbortSignal.timeout(10_000),
        }).catch(() => undefined);
        if (!response || response.status === 429 || response.status >= 500) continue;
        const answer = await response.json().catch(() => undefined);
        if (!response.ok) throw new Error(answer?.detail ?? response.statusText);
        if (answer) return answer;
    }
}

/** Lists every object, and returns the cursor to follow on from: the first page's. */
async function load() {
    objects.clear();
    let cursor;
    for (let query = ''; ;) {
        const page = await send(`/objects${query}`);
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
        outbox.push({ op: 'press', object, actor: 'ada', requestId: randomUUID() }),
    )
    .on('close', () => process.exit(0));

for (let cursor = await load(); ; await pause(TICK_MS)) {
    const ops = outbox.splice(0, 1000);
    const answer = await send('/batch', {
        ops,
        after: cursor,
        types: ['state', 'spawned', 'removed'],
    });
    answer.events?.forEach(apply);
    cursor = answer.reset ? await load() : answer.cursor;
    for (const [i, { outcome, text, error }] of answer.results.entries()) {
        // One operation can be turned away for now while its batch succeeds.
        if (error?.status === 429 || error?.status === 503) outbox.push(ops[i]);
        else console.log(error?.detail ?? text ?? outcome);
    }
}
