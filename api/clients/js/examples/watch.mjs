// Follows a world, and presses each object whose id is typed in, until the input ends.
// DETENT_TOKEN holds the key or a token, if any, and the line "token TEXT" replaces it.
// From Node 22 on, "ws" is not needed.
//
//     node watch.mjs http://127.0.0.1:7770 demo
import process from 'node:process';
import { createInterface } from 'node:readline';

import { DetentError, Service, World } from 'detent-client';

const [url, worldId] = process.argv.slice(2);
if (!url || !worldId) {
    console.error('usage: watch.mjs URL WORLD');
    process.exit(2);
}

const WebSocket = globalThis.WebSocket ?? (await import('ws')).WebSocket;
let token = process.env.DETENT_TOKEN ?? '';
const world = new World(new Service(url, { token: () => token, WebSocket }), worldId);
const subscription = world.subscribe();

subscription.on('status', (status, cause) => {
    console.log(cause ? `${status} ${cause.code}: ${cause.message}` : status);
});
subscription.mirror.on('value', ({ id, value }, previous, first) => {
    console.log(first ? `${id} is ${value}` : `${id} goes from ${previous} to ${value}`);
});
subscription.mirror.on('removed', ({ id }) => console.log(`${id} is gone`));

for await (const id of createInterface(process.stdin)) {
    if (id.startsWith('token ')) {
        token = id.slice('token '.length);
        continue;
    }
    try {
        const { outcome, text, item } = await world.press(id, { actor: 'ada' });
        console.log(`${outcome} ${text ?? item ?? ''}`.trim());
    } catch (error) {
        if (!(error instanceof DetentError)) throw error;
        console.log(`${error.code}: ${error.message}`);
    }
}
subscription.close();
