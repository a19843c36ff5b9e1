// A game server's inventory that books each grant and payment exactly once, wherever it is killed.
//
//     node grant-items.mjs http://127.0.0.1:7770/v1/worlds/demo save.json
import console from 'node:console';
import fs from 'node:fs';
import { dirname } from 'node:path';
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';

/** @typedef {{item: string, count: number}} Stack */
/** @typedef {{inventories: {actor: string, items: Stack[]}[], bookedRuns: string[]}} Save */
/**
 * A `committed` or a `paid` event.
 * @typedef {object} Trade
 * @property {string} run
 * @property {string} actor
 * @property {string[]} [participants]
 * @property {Stack[]} [items]
 * @property {{tag: string, count: number}[]} [cost]
 */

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
 * @param {string} actor
 * @param {string} item
 * @param {number} change
 */
function add(save, actor, item, change) {
    let inventory = save.inventories.find((candidate) => candidate.actor === actor);
    if (!inventory) {
        inventory = { actor, items: [] };
        save.inventories.push(inventory);
    }
    const stack = inventory.items.find((candidate) => candidate.item === item);
    if (stack) {
        stack.count += change;
    } else {
        inventory.items.push({ item, count: change });
    }
    inventory.items = inventory.items.filter(({ count }) => count !== 0);
}

/**
 * In a co-op run everyone has paid, and there is one roll. Here it goes to the longest holder.
 * @param {Save} save
 * @param {Trade} trade
 */
function book(save, { run, actor, participants = [actor], items = [], cost = [] }) {
    if (save.bookedRuns.includes(run)) {
        return;
    }
    for (const payer of participants) {
        cost.forEach(({ tag, count }) => add(save, payer, tag, -count));
    }
    items.forEach(({ item, count }) => add(save, actor, item, count));
    save.bookedRuns.push(run);
}

/** @type {Save} */
const save = fs.existsSync(savePath)
    ? JSON.parse(fs.readFileSync(savePath, 'utf8'))
    : { inventories: [], bookedRuns: [] };

// Creates the consumer the first time, and leaves it where it is after that.
await callConsumer('PUT');
for (;;) {
    /** @type {{events: Trade[], cursor: string}} */
    const { events, cursor } = await callConsumer('GET', { query: `?waitMs=${WAIT_MS}` });
    if (events.length) {
        events.forEach((trade) => book(save, trade));
        store(save);
        await callConsumer('PUT', { body: { cursor } });
        console.log(JSON.stringify(save.inventories));
    }
}
