// A game server's inventory that credits each commit exactly once, wherever it is killed.
//
//     node grant-items.mjs http://127.0.0.1:7770/v1/worlds/demo save.json
import console from 'node:console';
import fs from 'node:fs';
import { dirname } from 'node:path';
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';

/** @typedef {{run: string, actor: string, item: string}} Grant */
/** @typedef {{inventories: {actor: string, items: string[]}[], creditedRuns: string[]}} Save */

const WAIT_MS = 30000;
const RETRY_MS = 500;

const [worldUrl, savePath] = process.argv.slice(2);
if (!worldUrl || !savePath || !URL.canParse(worldUrl)) {
    console.error('usage: node grant-items.mjs WORLD_URL SAVE_FILE');
    process.exit(2);
}

/**
 * Every call to a consumer is safe to repeat, so this tries until it has an answer.
 * @param {string} method
 * @param {{query?: string, body?: object}} [request]
 */
async function callConsumer(method, { query = '', body } = {}) {
    const key = process.env.DETENT_KEY;
    for (;;) {
        const answer = await fetch(`${worldUrl}/consumers/inventory${query}`, {
            method,
            headers: key ? { authorization: `Bearer ${key}` } : {},
            body: body && JSON.stringify(body),
            signal: AbortSignal.timeout(2 * WAIT_MS),
        })
            .then(async (response) => ({
                status: response.status,
                waitingHelps: response.status >= 500 || response.headers.has('Retry-After'),
                json: await response.json(),
            }))
            .catch(({ message }) => ({
                status: 503,
                waitingHelps: true,
                json: { detail: message },
            }));
        if (answer.status < 300) {
            return answer.json;
        }
        if (!answer.waitingHelps && answer.status !== 408) {
            console.error(answer.json.detail);
            process.exit(1);
        }
        console.error(`trying again: ${answer.json.detail}`);
        await sleep(RETRY_MS);
    }
}

/** @param {string} path */
function sync(path) {
    const file = fs.openSync(path, 'r');
    fs.fsyncSync(file);
    fs.closeSync(file);
}

/**
 * Stands for one transaction in the game's database: items and run ids are stored together.
 * @param {Save} save
 */
function store(save) {
    fs.writeFileSync(`${savePath}.new`, JSON.stringify(save));
    sync(`${savePath}.new`);
    fs.renameSync(`${savePath}.new`, savePath);
    sync(dirname(savePath));
}

/**
 * @param {Save} save
 * @param {Grant} grant
 */
function credit(save, { run, actor, item }) {
    if (save.creditedRuns.includes(run)) {
        return;
    }
    const inventory = save.inventories.find((candidate) => candidate.actor === actor);
    if (inventory) {
        inventory.items.push(item);
    } else {
        save.inventories.push({ actor, items: [item] });
    }
    save.creditedRuns.push(run);
}

/** @type {Save} */
const save = fs.existsSync(savePath)
    ? JSON.parse(fs.readFileSync(savePath, 'utf8'))
    : { inventories: [], creditedRuns: [] };

// Creates the consumer the first time, and leaves it where it is after that.
await callConsumer('PUT');
for (;;) {
    /** @type {{events: Grant[], cursor: string}} */
    const { events, cursor } = await callConsumer('GET', { query: `?waitMs=${WAIT_MS}` });
    if (events.length) {
        events.forEach((grant) => credit(save, grant));
        store(save);
        await callConsumer('PUT', { body: { cursor } });
        console.log(JSON.stringify(save.inventories));
    }
}
