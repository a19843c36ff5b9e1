// Two headless players finish the sample, against the real service and through two kill -9s.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { eventually } from '../clients/worlds.mjs';
import { startServer } from '../support/server.mjs';
import { scratch, startGodot } from './godot.mjs';

const KEY = 'a-key-for-the-sample-game-0123456789abcdef';

test('two players take the diamond, and each grant is credited once', async (t) => {
    const detent = await startServer({ key: KEY });
    t.after(() => detent.stop());
    const read = async (route) => (await detent.call('GET', `/v1/worlds/vault${route}`)).body;
    const save = join(scratch, 'bags.json');
    const serving = ['--serve', `--detent=${detent.url}`, '--port=0', `--save=${save}`];
    const server = startGodot([], serving, { env: { DETENT_KEY: KEY } });
    t.after(() => server.kill());
    const port = (await server.says(/listens on port/)).split(' ').at(-1);
    await detent.call('PUT', '/v1/worlds/vault/consumers/witness', {});
    const startPlayer = (name, bot) => startGodot([], [`--port=${port}`, `--name=${name}`, `--bot=${bot}`]);

    const bob = startPlayer('bob', 'partner');
    t.after(() => bob.kill());
    await bob.says(/Security door \| \[E\] Swipe the keycard \| Needs a keycard/);
    const ada = startPlayer('ada', 'lead');
    t.after(() => ada.kill());
    await ada.says(/Vending machine \| \[E\] Buy a keycard 3 coin/);

    // Once while the lift is on its way up, and once in the middle of the two-player hold.
    await ada.says(/Lift \| \[E\] Ride/);
    await eventually(async () => assert.equal((await read('/objects/Lift')).object.value, 1));
    ada.lines.length = 0;
    await detent.kill();
    await ada.says(/Connecting/);
    await detent.restart();
    await ada.says(/The vault .*2 holding/);
    await detent.restart();
    for (const player of [ada, bob]) await player.says(/The diamond is in the bag/);

    const grants = (await read('/consumers/witness')).events;
    assert.deepEqual(grants.map(({ object }) => object), ['Chest', 'Shop', 'Diamond']);
    const gold = grants.flatMap(({ items = [] }) => items).filter(({ item }) => item === 'gold');
    assert.deepEqual(JSON.parse(readFileSync(save)).bags, {
        ada: { gold: gold[0].count + gold[1].count, diamond: 1 },
    });
    await eventually(async () => assert.equal((await read('/consumers/inventory')).backlog, 0));
    assert.deepEqual((await read('/actors/ada')).actor.counts, [{ tag: 'coin', count: 2 }]);
    for (const godot of [server, ada, bob]) assert.doesNotMatch(godot.log, /SCRIPT ERROR/);
});
