// Holds, keys, prompts and several actors.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { eventually } from '../clients/worlds.mjs';
import { at, setUp } from './fixture.mjs';

const { openLive, worldWith, example } = await setUp();

const VALVE = { id: 'valve', preset: 'hold', prompt: 'Turn', holdMs: 2000, ...at(0) };
const actorOf = async (world, id = 'ada') => (await world.call('GET', `/actors/${id}`)).actor;

/** A headless page keeps the focus for ever, but it does lose it to a frame. */
async function blur({ page }) {
    const isReal = await page.evaluate(
        () =>
            new Promise((resolve) => {
                addEventListener('blur', ({ isTrusted }) => resolve(isTrusted));
                document.body.appendChild(document.createElement('iframe')).contentWindow.focus();
            }),
    );
    assert.ok(isReal);
}

test('a hold goes on when its window loses the focus, so a second can open the vault', async (t) => {
    const world = await example('heist');
    const windows = {
        left: await openLive(t, world),
        right: await openLive(t, world, { actor: 'bob' }),
    };
    for (const [point, window] of Object.entries(windows)) {
        await window.select('vault');
        await window.click(point);
        await window.shows('#prompt', 'Turn the key');
        await window.keyboard.down('e');
        await window.shows('#prompt', 'Holding');
        await blur(window);
        await window.shows('#prompt', 'hands-free');
    }
    await windows.right.advance('+10 s');
    await windows.left.shows('#inspector .heading', 'open');
});

test('one page races two actors for a pickup, and holds for both', async (t) => {
    const key = { id: 'key', preset: 'pickup', item: 'key.gold', ...at(1000) };
    const window = await openLive(t, await worldWith([key, { ...VALVE, coop: { min: 2 } }]));
    await window.visit('key');
    await window.draws('pickup');
    await window.addActor('bob');
    await window.shows('#prompt', 'key');
    await window.keyboard.press('r');
    await window.shows('#notice', /(ada|bob) Got key.gold/);
    await window.shows('#notice', /(ada|bob) Already taken/);
    await window.draws('pickup', false);

    await window.visit('valve');
    await window.keyboard.down('e');
    await window.shows('#prompt', 'Holding: 1 of 2');
    await window.keyboard.press('n');
    await window.keyboard.up('e');
    await window.visit('valve', 'Turn');
    await window.hold('e', '+10 s');
    await window.shows('#event-log', 'committed valve bob + ada');
    await window.click('Remove this actor');
    await window.shows('#action-log', /^disconnect ada/);
    await window.shows('#actor-title', 'bob');
});

test('a hold ends with the last key, with the pointer, and with the page', async (t) => {
    const world = await worldWith([VALVE]);
    const window = await openLive(t, world);
    const { keyboard, page } = window;
    const isHeld = (wanted) =>
        eventually(async () => assert.equal('run' in (await actorOf(world)), wanted));
    await window.visit('valve', 'Turn hold 2.0 s');

    await keyboard.down('e');
    await window.shows('#prompt', 'Holding');
    await keyboard.press('1');
    await window.advance('+1 s');
    await eventually(async () =>
        assert.equal(await page.$eval('#run-gauge', ({ value }) => value), 0.5),
    );
    await window.draws('busy');
    await keyboard.up('e');
    await window.shows('#notice', 'Cancelled: released');

    await keyboard.press('e');
    await window.shows('#action-log', /^cancel.*press.*cancel/);
    await page.hover('#prompt .command');
    await page.mouse.down();
    await isHeld(true);
    await page.mouse.move(0, 0);
    await page.mouse.up();
    await isHeld(false);

    await keyboard.down('e');
    await isHeld(true);
    await page.reload();
    await isHeld(false);
    await keyboard.up('e');

    await window.select('valve');
    await page.focus('#inspector .command');
    await keyboard.down('Enter');
    await isHeld(true);
    await page.reload();
    await isHeld(false);
    assert.equal((await world.call('GET', '/stats')).commits, 0);
});

test('after Stop or a reload, the actor is the same, keeps its tags, and is nowhere', async (t) => {
    const desk = {
        id: 'desk',
        preset: 'instant',
        claim: 'queue',
        payload: { kind: 'manual' },
        ...at(0),
    };
    const world = await worldWith([desk, { id: 'far', preset: 'toggle', ...at(5000) }]);
    const window = await openLive(t, world, { actor: '' });
    const name = await window.page.inputValue('#actor-name');
    await window.giveTag('pass');
    await world.press('desk');

    for (const leave of [() => window.click('Stop'), () => window.page.reload()]) {
        await window.visit('desk');
        await window.press('e', /queued/);
        await window.shows('#prompt', 'Waiting in place 1');
        await leave();
        await window.select('far');
        await window.page.click('#inspector .command');
        await window.shows('#action-log', /^press far committed/);
    }
    assert.equal(await window.page.inputValue('#actor-name'), name);
    await window.shows('#actor-tags', 'pass');
});

test('the keys that are shown work after Esc, and after a tag was typed', async (t) => {
    const commands = [1, 2, 3, 4, 5].map((n) => ({
        id: `c${n}`,
        prompt: `Order ${n}`,
        payload: { kind: 'manual' },
    }));
    Object.assign(commands[4], { requires: { tag: 'captain' }, deniedText: 'Captains only' });
    const window = await openLive(
        t,
        await worldWith([{ id: 'radio', preset: 'instant', commands, ...at(0) }]),
    );
    await window.visit('radio', /Page 1 of 2.*Order 4/);
    await window.keyboard.press('q');
    await window.shows('#prompt', /Page 2 of 2.*Order 5 Captains only/);
    await window.press('e', /refused.*Captains only · requirement/);
    await window.giveTag('captain');
    await window.walkUntil('w', ({ y }) => y > -130);
    assert.equal(await window.page.inputValue('#actor-tag'), '');

    await window.visit('radio', 'Order 4');
    await window.press('2', /started/);
    await window.press('Escape', /^disconnect ada/);
    await window.shows('#prompt', /^$/);
    for (const [key, outcome] of [
        ['x', /^cancel radio cancelled/],
        ['c', /^commit radio committed/],
    ]) {
        await window.page.click('#inspector .command');
        await window.shows('#prompt', 'C Commit X Cancel');
        await window.press(key, outcome);
    }
});

test('a keypad that a click opens has the keys, and Esc closes only the keypad', async (t) => {
    const safe = { id: 'safe', preset: 'door', requires: { input: 'x1' }, ...at(0) };
    const window = await openLive(t, await worldWith([safe]));
    await window.visit('safe', 'needs a code');
    await window.page.click('#inspector .command');
    await window.shows('#question', 'Code for safe');
    await window.keyboard.press('Escape');
    await window.shows('#question', /^$/);
    await window.page.click('#prompt .command');
    await window.keyboard.type('x1');
    await window.press('Enter');
});

test('an actor waits in a queue, is walked to a spot, taps and commits', async (t) => {
    const desk = { id: 'desk', preset: 'instant', claim: 'queue', taps: 2, item: 'form', ...at(0) };
    const approach = { spot: [60, -60, 0], facing: [1, 0, 0] };
    const world = await worldWith([
        { ...desk, approach, payload: { kind: 'manual', name: 'Sign' } },
    ]);
    for (const actor of ['bob', 'cyd']) await world.press('desk', actor);
    const window = await openLive(t, world);
    const { keyboard } = window;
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
    await eventually(async () =>
        assert.deepEqual((await actorOf(world)).pose.position, { x: 60, y: -60, z: 0 }),
    );
    await keyboard.press('e');
    await window.shows('#prompt', 'Playing Sign');
    await keyboard.press('c');
    await window.shows('#notice', 'Got form');
});

test('the prompt needs no focus call, and the inspector says why one is missing', async (t) => {
    const window = await openLive(t, await example('heist'));
    const asked = [];
    window.page.on('request', (request) => asked.push(request.url()));
    await window.click('Play');
    await window.shows('#prompt', 'Take');
    assert.deepEqual(
        asked.filter((url) => url.endsWith('/focus')),
        [],
    );

    await window.select('staff-door');
    await window.shows('#no-prompt', /\d+° off the direction of view. out_of_cone/);
    await window.shows('.wires', 'Only if the actor has card.red or the actor is at the back');
    await window.shows('.wires', 'Red keycard On a commit: give the actor card.red');
    await window.select('airlock-outer');
    await window.shows('.wires', 'Only if airlock-inner is closed and airlock-inner is idle');
    await window.click('Security terminal', '.wires >> nth=1');
    await window.shows('.wires', 'On a commit: unlock all tagged airlock Outer airlock door Inner');
});
