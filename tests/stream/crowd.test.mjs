// Many sockets at once, and many messages on one.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { startServer } from '../support/server.mjs';
import { createWorld, Follower, seqOf, stateOf } from './follower.mjs';

const server = await startServer();
after(() => server.stop());

const doors = (count) => Array.from({ length: count }, (_, i) => ({ id: `d${i}`, preset: 'door' }));
const press = ({ id }) => ({ op: 'press', object: id, actor: 'ada' });

test('no update overtakes a snapshot or comes twice while a crowd joins', async () => {
    const run = await createWorld(server, 'crowd', doors(600));
    const round = doors(50).map(press);
    const followers = [];
    for (let wave = 0; wave < 25; wave++) {
        const joining = Array.from({ length: 8 }, async (_, i) => {
            const options = { binary: i > 0, query: 'types=state' };
            const follower = new Follower(server, 'crowd', options);
            followers.push(follower);
            await Promise.all([follower.connect(), run(...round.slice(i * 7, i * 7 + 7))]);
        });
        await Promise.all(joining);
    }
    const [, listed] = await run(round[0], { op: 'list' });
    const truth = listed.objects.map(stateOf);
    for (const follower of followers) {
        // Each has checked that every serial came once, and in order.
        await follower.until(() => seqOf(follower.cursor) >= seqOf(listed.cursor) - 1);
        assert.deepEqual(follower.view(), truth);
        assert.ok(follower.messages.filter(({ text }) => text?.includes('snapshot')).length > 4);
        follower.drop();
    }
});

test('more pipelined presses than may be in flight are all answered, in order', async () => {
    await createWorld(server, 'pipeline', doors(1));
    const follower = await new Follower(server, 'pipeline', { binary: true }).connect();
    const serials = [];
    follower.socket.on('message', (data, isBinary) => {
        const message = isBinary ? {} : JSON.parse(data);
        if (message.type === 'reply') {
            serials.push(message.object.serial);
            follower.emit('change');
        }
    });
    const count = 12000;
    for (let i = 0; i < count; i++) {
        follower.socket.send(JSON.stringify(press({ id: 'd0' })));
    }
    await follower.until(() => serials.length === count && follower.events.length === 2 * count);
    assert.ok(serials.every((serial, i) => serial === i + 2));
    follower.drop();
});
