// The console in a real browser, against the real service.
import assert from 'node:assert/strict';
import { Buffer } from 'node:buffer';
import { execFileSync } from 'node:child_process';
import process from 'node:process';
import { after, test } from 'node:test';

import { createWorld, eventually } from '../clients/worlds.mjs';
import { startServer } from '../support/server.mjs';
import { launchBrowser, openWindow } from './browser.mjs';

const [browser, server] = await Promise.all([launchBrowser(), startServer()]);
after(() => Promise.all([browser.close(), server.stop()]));

const settings = { clock: 'manual', detection: { gatherMs: 0, minHoldMs: 0, losGraceMs: 0 } };
const at = (x, y = 0) => ({ position: [x, y, 100] });
const worldWith = (objects, rest) => createWorld(server, { settings, objects, ...rest });

async function open(t, address, on = server) {
    const permissions = ['clipboard-read', 'clipboard-write'];
    const window = await openWindow(browser, on, address, { permissions });
    t.after(() => window.close());
    return window;
}

async function openLive(t, world, actor = 'ada') {
    const window = await open(t, { world: world.id, actor });
    await window.shows('#connection', 'Live');
    return window;
}

async function runCopiedCurl(window, variables = {}) {
    await window.click('Copy curl');
    await window.shows('#action-log', 'Copied');
    const command = await window.page.evaluate(() => navigator.clipboard.readText());
    const env = { PATH: process.env.PATH, ...variables };
    return { command, answer: JSON.parse(execFileSync('sh', ['-c', `${command} -s`], { env })) };
}

test('two windows race for the key, and one reads "Already taken"', async (t) => {
    const world = await worldWith([{ id: 'key', preset: 'pickup', item: 'key.gold', ...at(0) }]);
    const windows = await Promise.all(['ada', 'bob'].map((actor) => openLive(t, world, actor)));
    await Promise.all(windows.map((window) => window.visit('key')));
    assert.ok((await windows[0].pixels('pickup')).count > 0);
    await Promise.all(windows.map(({ page }) => page.keyboard.press('e')));
    await Promise.all(windows.map((window) => window.shows('#notice', /Got|taken/)));
    const notices = await Promise.all(windows.map(({ page }) => page.innerText('#notice strong')));
    assert.deepEqual(notices.sort(), ['Already taken', 'Got key.gold']);
    await eventually(async () => assert.equal((await windows[0].pixels('pickup')).count, 0));
});

test('an actor walks, is stopped by a wall, holds, pages and reads a refusal', async (t) => {
    const commands = [1, 2, 3, 4, 5].map((n) => ({ id: `c${n}`, prompt: `Order ${n}` }));
    commands[4].requires = { tag: 'captain' };
    commands[4].deniedText = 'Captains only';
    const world = await worldWith(
        [
            { id: 'valve', preset: 'hold', prompt: 'Turn', holdMs: 2000, range: 150, ...at(0) },
            { id: 'radio', preset: 'instant', commands, range: 150, ...at(260, -130) },
        ],
        {
            blockers: [
                { id: 'wall', center: [170, -130, 20], size: [20, 400, 40] },
                { id: 'end', center: [200, -130, 150], size: [10, 400, 300], object: 'radio' },
            ],
        },
    );
    const window = await openLive(t, world);
    const { keyboard } = window.page;
    await window.visit('valve');
    await window.shows('#prompt', 'Turn hold 2.0 s');

    await keyboard.down('e');
    await window.shows('#prompt', 'Holding');
    await window.click('+1 s');
    const gauge = () => window.page.$eval('#run-gauge', ({ value }) => value);
    await eventually(async () => assert.equal(await gauge(), 0.5));
    assert.ok((await window.pixels('busy')).count > 0);
    await keyboard.up('e');
    await window.shows('#notice', 'Cancelled: released');
    await keyboard.down('e');
    await window.shows('#prompt', 'Holding');
    await window.click('+10 s');
    await window.shows('#notice', 'Done');
    await keyboard.up('e');

    await keyboard.down('d');
    await window.shows('#prompt', /radio.*Page 1 of 2.*Order 4/);
    const walked = async () => (await world.call('GET', '/actors/ada')).actor.pose;
    await eventually(async () => assert.equal((await walked()).speed, 0));
    await keyboard.up('d');
    const { x } = (await walked()).position;
    assert.ok(
        x > 135 && x < 195,
        `the low blocker is no obstacle and the tall one is, yet x is ${x}`,
    );

    await keyboard.press('q');
    await window.shows('#prompt', /Page 2 of 2.*Order 5 Captains only/);
    await keyboard.press('e');
    await window.shows('#notice', 'Captains only requirement');
    await window.page.fill('#actor-tag', 'captain');
    await keyboard.press('Enter');
    await window.shows('#prompt', /Order 5$/);

    await window.click('Stop');
    await window.shows('#action-log', 'disconnect ada');
    const { tags, pose } = (await world.call('GET', '/actors/ada')).actor;
    assert.deepEqual([tags, pose], [['captain'], undefined]);
});

test('an actor waits in a queue, is walked to a spot, taps and commits', async (t) => {
    const desk = { id: 'desk', preset: 'instant', claim: 'queue', taps: 2, item: 'form', ...at(0) };
    const approach = { spot: [60, -60, 100], facing: [1, 0, 0] };
    const steps = { approach, payload: { kind: 'manual', name: 'Sign' } };
    const world = await worldWith([{ ...desk, ...steps }]);
    for (const actor of ['bob', 'cyd']) await world.press('desk', actor);
    const window = await openLive(t, world);
    const { keyboard } = window.page;
    await window.visit('desk');
    await keyboard.press('e');
    await window.shows('#prompt', 'Waiting in place 2');
    await world.call('POST', '/actors/bob/disconnect');
    await window.shows('#prompt', 'Waiting in place 1');
    await world.call('POST', '/actors/cyd/disconnect');
    await window.shows('#prompt', 'Your turn');
    await keyboard.press('e');
    // It now faces away, so the prompt has no command left, and the taps must still count.
    await window.shows('#prompt', 'desk Tap 1 of 2');
    await eventually(async () => {
        const { position } = (await world.call('GET', '/actors/ada')).actor.pose;
        assert.deepEqual(position, { x: 60, y: -60, z: 100 });
    });
    await keyboard.press('e');
    await window.shows('#prompt', 'Playing Sign');
    await keyboard.press('c');
    await window.shows('#notice', 'Got form');
});

test('the inspector locks and disables, the log follows, and a copied curl works', async (t) => {
    const world = await worldWith([
        { id: 'door', preset: 'door', ...at(0) },
        { id: 'ledger', preset: 'toggle', tags: ['paper'] },
    ]);
    const window = await openLive(t, world);
    await window.select('door');
    const closed = await window.pixels('door');
    await window.click('Open');
    await eventually(async () => assert.ok((await window.pixels('door')).y < closed.y - 10));
    await window.click('Lock');
    await window.shows('#event-log', 'open → open, locked');
    await window.click('Disable');
    await window.shows('#inspector header', 'disabled');
    const { value, phase } = await world.get('door');
    assert.deepEqual([value, phase], [3, 'disabled']);

    await window.page.fill('#object-search', 'paper unplaced');
    await window.shows('#object-count', '1 of 2');
    await window.page.click('.object-row');
    await window.page.click('#inspector .command');
    await window.shows('#object-list', /ledger .* on$/);
    const { answer } = await runCopiedCurl(window);
    assert.deepEqual([answer.outcome, answer.object.value], ['committed', 0]);
    await window.shows('#object-list', /ledger .* off$/);
});

test('a deleted world is not followed into the next one with its id', async (t) => {
    const world = await worldWith([{ id: 'old', preset: 'door' }]);
    const window = await openLive(t, world);
    await world.call('DELETE', '');
    await world.call('PUT', '', { objects: [{ id: 'new', preset: 'door' }] });
    await window.shows('#banner', 'Closed The world was deleted.');
    await window.click('Reload');
    await window.shows('#object-list', 'new');
});

test('names and prompts stay text, on the page and in a shell', async (t) => {
    const markup = `<img src=x onerror=alert(1)><b id="planted">`;
    const id = `${markup}'$(echo run)`;
    const object = {
        id,
        preset: 'pickup',
        name: markup,
        prompt: markup,
        item: markup,
        tags: [markup],
    };
    const document = { settings, objects: [{ ...object, ...at(0) }] };
    const world = await createWorld(server, document, `~${markup}&actor=x`);
    const window = await openLive(t, world, id);
    await window.visit(id, markup);
    await window.page.keyboard.press('e');
    const places = [
        '#notice',
        '#world-picker',
        '#object-list',
        '#inspector dl',
        '#inspector .command',
        '#prompt-commands',
        '#event-log',
        '#action-log',
        '#actor-card',
    ];
    for (const place of places) await window.shows(place, markup);
    const { answer } = await runCopiedCurl(window);
    assert.deepEqual([answer.object.id, answer.reason], [id, 'already_taken']);

    await window.click('World file');
    await window.page.fill('#file-text', JSON.stringify({ '<i id=planted>': 1 }));
    await window.shows('#findings', '<i id=planted>');
    assert.equal(await window.page.locator('#planted, img[onerror]').count(), 0);
});

test('a pasted file shows its findings at their lines, and applies once it is mended', async (t) => {
    const world = await worldWith([]);
    const window = await openLive(t, world);
    const text = (field) =>
        `{ "settings": { "clock": "manual" },\n"objects": [\n{ "id": "gate", "preset": "door",\n"${field}": true } ] }`;
    await window.click('World file');
    await window.page.fill('#file-text', text('lokced'));
    await window.shows('#file-lines [data-tone=error]', /^4 .*locked/);
    assert.equal(await window.page.isDisabled('#file-apply'), true);
    await window.page.fill('#file-text', text('locked'));
    await window.shows('#file-verdict', 'No problems found');
    await window.click('Apply');
    await window.shows('#object-list', /gate .* locked/);

    const loot = '"custom":{"steam":76561198000000001,"note":"a,\\"[b]"}';
    await world.call('PUT', '/objects/chest', `{"preset":"instant",${loot}}`);
    await window.click('World file');
    await window.click('Load the live world');
    await eventually(async () => {
        const lines = (await window.page.inputValue('#file-text')).split('\n');
        assert.ok(lines.some((line) => line.includes(loot) && !line.includes('gate')));
    });
});

test('a y-up world lies on its floor, and the picker leads to another', async (t) => {
    const objects = [
        { id: 'far', preset: 'lever', position: [0, 1, 8] },
        { id: 'near', preset: 'pickup', position: [0, 1.2, 0] },
    ];
    const unity = await createWorld(server, {
        settings: { ...settings, unitsPerMeter: 1 },
        objects,
    });
    const window = await openLive(t, await worldWith([]));
    await window.page.selectOption('#world-picker', unity.id);
    await window.shows('#map-plane', 'y up');
    await eventually(async () => {
        assert.ok((await window.pixels('lever')).y < (await window.pixels('pickup')).y - 200);
    });
    await window.visit('far');
    await window.page.keyboard.press('e');
    await window.shows('#inspector header', 'position 1');
});

test('a world of 10,000 objects keeps the page small, and any one can be found', async (t) => {
    const objects = Array.from({ length: 10_000 }, (_, i) => ({
        id: `door-${i}`,
        preset: 'door',
        ...at((i % 100) * 400, Math.floor(i / 100) * 400),
    }));
    const window = await openLive(t, await worldWith(objects));
    await window.shows('#object-count', '10,000');
    await eventually(async () => assert.ok((await window.pixels('door')).count >= 10_000));
    assert.ok((await window.page.locator('*').count()) < 500);
    await window.visit('door-7777');
});

test('it asks for a key, takes a dropped file, and resumes after a restart', async (t) => {
    const key = 'a-key-for-the-console-0123456789abcdef';
    const guarded = await startServer({ key });
    t.after(() => guarded.stop());
    const window = await open(t, {}, guarded);
    const { page } = window;
    for (const [attempt, place, text] of [
        ['wrong', '#key-error', /\w/],
        [key, '#welcome', 'No worlds yet'],
    ]) {
        await page.fill('#key-input', attempt);
        await window.click('Connect');
        await window.shows(place, text);
    }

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
    await window.shows('#object-list', /tür .* closed/);

    await guarded.kill();
    await window.shows('#connection', 'Disconnected');
    await window.shows('#banner', 'Reconnecting');
    await guarded.restart();
    await guarded.call('POST', '/v1/worlds/keep/objects/tür/press', { actor: 'bob' });
    await window.shows('#event-log', 'closed → open');
    await window.shows('#connection', 'Live');

    await window.select('tür');
    await window.click('Lock');
    const { command, answer } = await runCopiedCurl(window, { DETENT_KEY: key });
    assert.equal(command.includes(key), false);
    assert.equal(answer.object.value, 3);
});
