// Keys and roles, documents, levels and backlogs, on a service that has a key.
import assert from 'node:assert/strict';
import { Buffer } from 'node:buffer';
import { test } from 'node:test';

import { eventually } from '../clients/worlds.mjs';
import { startServer } from '../support/server.mjs';
import { KEY, at, box, runCopiedCurl, settings, setUp } from './fixture.mjs';
import { assertUsable } from './usability.mjs';

const { server, open, openLive, worldWith } = await setUp({ key: KEY });

const LAMP = { id: 'lamp', preset: 'toggle', ...at(0) };
const tokenFor = async (world, role, actor) =>
    (await world.call('POST', '/tokens', { role, actor })).token;
const documentOf = (...ids) => ({ settings, objects: ids.map((id) => ({ id, preset: 'door' })) });

async function type(window, text, verdict = 'No problems found') {
    await window.page.fill('#file-text', text);
    await window.shows('#file-verdict', verdict);
}

test("a player's token acts as its actor, and the page says what it may not do", async (t) => {
    const world = await worldWith([LAMP], { actors: [{ id: 'zoe', tags: ['guest'] }] });
    const window = await openLive(t, world, { token: await tokenFor(world, 'player', 'zoe') });
    await window.shows('#account', 'Player zoe');
    await window.shows('#actor-card', /zoe guest Only a server may change tags/);
    await window.visit('lamp');
    await window.shows('#inspector .buttons', /^Go to$/);
    await window.shows('#role-note', 'takes poses only from a server');
    await window.press('e', /refused.*no_pose/);
    await window.shows('#notice', 'No game server has said where you are');
    await window.shows('#event-log', /refused lamp zoe · No game server/);

    await world.call('PUT', '', { settings: { ...settings, trustPlayerPose: true } });
    await window.shows('#role-note', /^$/);
    await window.shows('#prompt', 'lamp');
    await window.press('e');
    await window.shows('#event-log', 'committed lamp zoe');
    await window.click('World file');
    await window.shows('#file-verdict', 'Only a server may check or apply a document.');
});

test("a player's map follows its view, with the walls that are tied to what it sees", async (t) => {
    const world = await worldWith([LAMP, { id: 'statue', preset: 'instant', ...at(9000) }], {
        settings: { ...settings, viewDistance: 1000 },
        blockers: [box('plinth', [8900, 300, 0], [9100, 400, 200], { object: 'statue' })],
    });
    const putAt = (x) => world.call('PUT', '/actors/zoe', { pose: { position: [x, 0, 0] } });
    await world.press('lamp');
    await putAt(0);
    const window = await openLive(t, world, { token: await tokenFor(world, 'player', 'zoe') });
    await window.shows('#object-list', /^lamp toggle on$/);
    await window.shows('#event-log', 'lamp off → on');
    await window.draws('toggle');
    await putAt(9000);
    await window.shows('#object-list', /^statue instant ready$/);
    await window.draws('wall');
});

test("a viewer's token watches, and can be changed for the key or signed out", async (t) => {
    const world = await worldWith([LAMP]);
    await world.press('lamp');
    const window = await openLive(t, world, { token: await tokenFor(world, 'viewer') });
    await window.shows('#role-note', "A viewer's token only watches.");
    await window.shows('#event-log', 'lamp off → on');
    await window.select('lamp');
    await window.shows('#inspector', /Commands Interact .* Only a server may read effects/i);
    await window.shows('#play, #actor-card, #clock-steps, #inspector .buttons', /^$/);
    await window.page.click('#audit-tab');
    await window.shows('#audit-note', 'Only a server may search');

    await window.click('viewer');
    await window.signIn(KEY);
    await window.shows('#account', 'Key');
    await window.shows('#play', 'Play');
    await window.click('key');
    await window.click('Sign out');
    await window.shows('#key-dialog', 'This service needs a key');
    assert.equal(
        await window.page.evaluate((key) => JSON.stringify(sessionStorage).includes(key), KEY),
        false,
    );
});

test("a server's token gets a check, a preview, and a curl that applies the same text", async (t) => {
    const world = await worldWith([{ id: 'old', preset: 'door' }]);
    const window = await openLive(t, world, { token: await tokenFor(world, 'server') });
    const text = (field) =>
        `{ "settings": { "clock": "manual" },\n"objects": [\n{ "id": "gate", "preset": "door", "name": "It's $HOME \\\\n %s ü",\n"${field}": true } ] }`;
    await window.click('World file');
    await type(window, text('lokced'), '1 error');
    await window.shows('#file-lines [data-tone=error]', /^4 .*locked/);
    assert.equal(await window.page.isDisabled('#file-apply'), true);
    await type(window, text('locked'));
    await window.page.check('#file-prune');
    await window.click('Apply');
    await window.shows('#question', /Adds 1 object: gate Removes 1 object: old/);

    await world.call('PUT', '', documentOf('rival'));
    await window.click('Apply changes');
    await window.shows('#file-verdict', 'changed since the preview');
    await window.click('Apply');
    await window.shows('#question', 'Removes 2 objects');
    await window.click('Apply changes');
    await window.shows('#object-count', /^1$/);

    const { name } = await world.get('gate');
    await world.call('PUT', '', documentOf('gate'));
    const { command, answer } = await runCopiedCurl(window);
    assert.equal(command.includes(KEY), false);
    assert.deepEqual(answer.changes.redefined.ids, ['gate']);
    assert.deepEqual([name, (await world.get('gate')).name], Array(2).fill("It's $HOME \\n %s ü"));
});

test('typed text is not lost to the live world, or to a reload', async (t) => {
    const world = await worldWith([LAMP]);
    const loot = '"custom":{"steam":76561198000000001,"note":"a,\\"[b]"}';
    await world.call('PUT', '/objects/chest', `{"preset":"instant",${loot}}`);
    const window = await openLive(t, world);
    const typed = JSON.stringify(documentOf('draft'));
    await window.click('World file');
    await type(window, typed);
    await window.page.reload();
    await window.shows('#connection', 'Live');
    await window.click('World file');
    await window.click('Load the live world');
    await window.click('Cancel', '#question');
    assert.equal(await window.page.inputValue('#file-text'), typed);
    await window.click('Load the live world');
    await window.click('Replace');
    await eventually(async () => {
        const lines = (await window.page.inputValue('#file-text')).split('\n');
        assert.ok(lines.some((line) => line.includes(loot) && !line.includes('lamp')));
    });
});

test('a level is stored, started, edited and rolled out after a preview', async (t) => {
    const window = await openLive(t, await worldWith([]));
    const save = async (document, revision) => {
        await type(window, JSON.stringify(document));
        await window.click('Save as a level');
        await window.shows('#file-verdict', `Saved as revision ${revision} of the level arena`);
        await window.click('Close');
        await window.click('Worlds and levels');
    };
    await window.click('World file');
    await window.page.fill('#file-world', 'arena');
    await save(documentOf('north'), 1);
    await window.click('New world');
    await window.page.fill('#question input', 'match-1');
    await window.click('Preview');
    await window.click('Create');
    await window.shows('#inspector', 'Level arena, revision 1');
    await server.call('PUT', '/v1/worlds/match-2?level=arena');

    await window.click('Worlds and levels');
    await window.click('Edit');
    await window.shows('#file-verdict', 'No problems found');
    assert.equal(JSON.parse(await window.page.inputValue('#file-text')).objects[0].id, 'north');
    await save(documentOf('south'), 2);
    await window.click('Roll out');
    await window.shows(
        '#question',
        /2 worlds would be updated. match-., match-. Adds 1 object: south Removes 1 object: north/,
    );
    await assertUsable(window);
    assert.equal((await server.call('GET', '/v1/worlds/match-2')).body.revision, 1);
    await window.click('Roll out now');
    await window.shows('#operations-note', '2 worlds updated to revision 2.');
    await window.shows('#object-list', /^south/);
    await window.shows('#inspector', 'revision 2');
});

test('a world shows its backlog until a consumer has caught up', async (t) => {
    const world = await worldWith([{ id: 'gem', preset: 'pickup', item: 'ruby' }], {
        consumers: ['bank'],
    });
    const window = await openLive(t, world);
    await window.shows('#backlog', 'Backlog 0');
    const { cursor } = await world.press('gem');
    await window.shows('#backlog', 'Backlog 1');
    await window.click('Worlds and levels');
    await window.shows('#world-rows tr:first-child', `${world.id} 1 1, the oldest`);
    await world.call('PUT', '/consumers/bank', { cursor });
    await window.shows('#backlog', 'Backlog 0');
});

test('it asks for a key, takes a dropped file, and resumes after a restart', async (t) => {
    const durable = await startServer({ key: KEY });
    t.after(() => durable.stop());
    const window = await open(t, {}, durable);
    const { page } = window;
    await window.signIn('wrong');
    await window.shows('#key-error', /\w/);
    await assertUsable(window);
    await window.signIn(` Bearer ${KEY} `);
    await window.shows('#welcome', 'No worlds yet');
    await assertUsable(window);

    const utf16 = Buffer.from('\ufeff{"objects":[{"id":"tür","preset":"door"}]}', 'utf16le');
    await page.evaluate(
        (bytes) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([new Uint8Array(bytes)], 'keep.json'));
            document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
        },
        [...utf16],
    );
    await window.shows('#file-verdict', 'No problems found');
    assert.match(await page.inputValue('#file-text'), /^\{.*tür/);
    await window.click('Apply');
    await window.click('Create');
    await window.shows('#object-list', /tür .* closed/);
    assert.equal((await runCopiedCurl(window)).answer.objectCount, 1);

    await durable.kill();
    await window.shows('#connection', 'Disconnected');
    await window.shows('#banner', 'Reconnecting');
    await durable.restart();
    await durable.call('POST', '/v1/worlds/keep/objects/tür/press', { actor: 'bob' });
    await window.shows('#event-log', 'closed → open');
    await window.shows('#connection', 'Live');
});
