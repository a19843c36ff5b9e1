// The lists, the inspector and the logs: what they say, and that everyone can use them.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { createWorld, eventually } from '../clients/worlds.mjs';
import { at, runCopiedCurl, settings, setUp } from './fixture.mjs';
import { assertUsable, layoutFaults } from './usability.mjs';

const { server, openLive, worldWith, example } = await setUp({
    flags: ['--history-events', '100'],
});

const TIME_OF_DAY = String.raw`\d\d:\d\d:\d\d`;

test('the inspector locks and disables, the log follows, and a copied curl works', async (t) => {
    const world = await worldWith([
        { id: 'door', preset: 'door', ...at(0) },
        { id: 'ledger', preset: 'toggle', tags: ['paper'] },
        { id: 'shelf', preset: 'counter', max: 9 },
    ]);
    const window = await openLive(t, world);
    await window.select('door');
    const closed = await window.draws('door');
    await window.click('Open');
    await eventually(async () => assert.ok((await window.pixels('door')).y < closed.y - 10));
    await window.click('Lock');
    await window.shows('#event-log', 'open → open, locked');
    await window.click('Disable');
    await window.shows('#inspector .heading', 'disabled');
    const { value, phase } = await world.get('door');
    assert.deepEqual([value, phase], [3, 'disabled']);

    await window.select('shelf');
    await window.page.getByLabel('New value').fill('7');
    await window.click('Set');
    await window.shows('#event-log', 'shelf 0 → 7');

    await window.page.fill('#object-search', 'paper unplaced');
    await window.shows('#object-count', '1 of 3');
    await window.page.click('.object-row');
    await window.page.click('#inspector .command');
    await window.shows('#object-list', /ledger .* on$/);
    const { answer } = await runCopiedCurl(window);
    assert.deepEqual([answer.outcome, answer.object.value], ['committed', 0]);
    await window.shows('#object-list', /ledger .* off$/);
});

test('the log opens with what the service still holds, in words, and is searched by word', async (t) => {
    const objects = [
        { id: 'sword', preset: 'pickup', item: 'blade', graceMs: 0, respawnMs: 600_000 },
        { id: 'lamp', preset: 'toggle' },
    ];
    const world = await worldWith(objects, { settings: { auditMs: 3_600_000 } });
    await world.call('POST', '/batch', {
        ops: Array(150).fill({ op: 'press', object: 'lamp', actor: 'cyd' }),
    });
    await world.press('sword', 'bob');
    const window = await openLive(t, world);
    await window.shows(
        '#event-log',
        new RegExp(`${TIME_OF_DAY} committed sword bob · use · got blade`),
    );
    await window.shows('#event-log', /state sword gone, back in 10 min .* state sword taken /);
    await window.shows('#event-count', /^10\d$/);

    await window.select('sword');
    await window.shows('#inspector', new RegExp(`Last use ${TIME_OF_DAY} · bob · got blade`));
    await window.page.click('#inspector .command');
    await window.shows(
        '#action-log',
        /^press sword refused Copy curl Not available · not_available/,
    );
    await window.page.fill('#event-filter', ' ADA  refused');
    await window.shows(
        '#event-log',
        new RegExp(`^${TIME_OF_DAY} refused sword ada · .*Not available[^:]*$`),
    );

    await window.click('Who used it, and when');
    await window.shows(
        '#audit-rows',
        new RegExp(`^${TIME_OF_DAY} bob sword got blade · use \\S+$`),
    );
    for (const [field, text, found] of [
        ['actor', 'cyd', '100 commits.'],
        ['item', 'blade', '1 commit.'],
        ['since', '2999-01-01T00:00', '0 commits.'],
    ]) {
        await window.page.$eval('#audit-form', (form) => form.reset());
        await window.page.fill(`#audit-form [name=${field}]`, text);
        await window.click('Search');
        await window.shows('#audit-note', found);
        if (field !== 'actor') continue;
        await window.click('Older');
        await window.shows('#audit-note', '150 commits.');
    }
});

test('Tab and the arrows reach each of 86 rows, and the picker waits to be confirmed', async (t) => {
    const ids = Array.from({ length: 86 }, (_, i) => `crate-${i}`);
    const world = await createWorld(
        server,
        { settings, objects: ids.map((id) => ({ id, preset: 'instant' })) },
        'zy',
    );
    await createWorld(server, { objects: [{ id: 'elsewhere', preset: 'door' }] }, 'zz');
    const window = await openLive(t, world);
    const { page, keyboard } = window;
    await page.focus('.object-row');
    await page.evaluate(() => {
        globalThis.visited = [];
        addEventListener('focusin', ({ target }) =>
            globalThis.visited.push(target.dataset.id ?? target.id),
        );
    });
    for (const key of [
        'ArrowUp',
        ...Array(85).fill('Tab'),
        ...Array(30).fill('ArrowUp'),
        'End',
        'Tab',
        'Shift+Tab',
        'Enter',
    ]) {
        await keyboard.press(key);
    }
    const expected = [
        ...ids.slice(1),
        ...ids.slice(55, 85).reverse(),
        'crate-85',
        'map',
        'crate-85',
    ];
    assert.deepEqual(await page.evaluate(() => globalThis.visited), expected);
    await page.$eval('#object-list', (list) => (list.scrollTop = 0));
    await window.shows('#object-list', /^crate-0 /);
    assert.equal(await page.evaluate(() => document.activeElement.dataset.id), 'crate-85');
    await window.shows('#inspector .heading', 'crate-85');

    await page.focus('#world-picker');
    await keyboard.press('ArrowDown');
    await window.shows('#world-open', 'Open world');
    assert.ok(await page.evaluate(() => globalThis.visited), 'the page was not loaded again');
    await window.click('Open world');
    await window.shows('#object-list', 'elsewhere');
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
    const effects = [{ do: 'add_tag', tag: markup }];
    const object = {
        id,
        preset: 'pickup',
        name: markup,
        prompt: markup,
        item: markup,
        tags: [markup],
        effects,
    };
    const document = { settings, objects: [{ ...object, ...at(0) }] };
    const world = await createWorld(server, document, `${markup}&actor=x`);
    const window = await openLive(t, world, { actor: id });
    await window.visit(id, markup);
    await window.keyboard.press('e');
    const places = [
        '#notice',
        '#world-picker',
        '#inspector dl',
        '#inspector .command',
        '.wires',
        '#prompt-commands',
        '#event-log',
        '#action-log',
        '#actor-tags',
    ];
    for (const place of places) await window.shows(place, markup);
    await window.shows('#object-list', '<img src=');
    const { answer } = await runCopiedCurl(window);
    assert.deepEqual([answer.object.id, answer.reason], [id, 'already_taken']);
    await window.click('Who used it, and when');
    await window.shows('#audit-rows', markup);
    await window.click('Worlds and levels');
    await window.shows('#world-rows', markup);
    await window.click('Close');

    await window.click('World file');
    await window.page.fill('#file-text', JSON.stringify({ '<i id=planted>': 1 }));
    await window.shows('#findings', '<i id=planted>');
    await window.page.fill(
        '#file-text',
        JSON.stringify({ objects: [{ id: markup, preset: 'door' }] }),
    );
    await window.click('Apply');
    await window.shows('#question-body', markup);
    assert.equal(await window.page.locator('#planted, img[onerror]').count(), 0);
});

test('long ids, prompts and tags can all be read, and told apart', async (t) => {
    const long = (kind, n) =>
        `${kind}_of_the_eastern_wing_behind_the_second_staircase`.padEnd(58, '_') +
        `${n}`.padStart(2, '0');
    const tags = Array.from({ length: 31 }, (_, n) => long('tag', n));
    const lever = (n) => ({
        id: long('lever', n),
        preset: 'lever',
        prompt: long('Pull', n),
        holdMs: 1000,
        tags,
        ...at(n * 900),
    });
    const world = await worldWith([lever(1), lever(2)], {
        actors: [{ id: long('actor', 1), tags }],
    });
    const window = await openLive(t, world, { actor: long('actor', 1) });
    await window.visit(long('lever', 2), `${long('lever', 2)} E ${long('Pull', 2)}`);
    await window.hold('e', '+1 s');
    await window.shows('#object-list', /_01 lever .*_02 lever/);
    const isInside = (end) =>
        end.getBoundingClientRect().right <= end.parentElement.getBoundingClientRect().right;
    assert.ok(
        await window.page.$eval('.object-row .end', isInside),
        'a row shows its last letters',
    );
    await window.shows('#actor-tags', tags.join(' '));
    await window.page.click('.event-row:has-text("committed")');
    await window.shows('#event-note', `${long('lever', 2)} · ${long('actor', 1)}`);
    assert.deepEqual(await window.page.evaluate(layoutFaults), []);
    await window.page.setViewportSize({ width: 390, height: 800 });
    assert.deepEqual(await window.page.evaluate(layoutFaults), []);
});

for (const width of [1200, 390]) {
    test(`every screen fits, and passes axe, ${width} px wide`, async (t) => {
        const world = await example('tower');
        await world.call('PUT', '/objects/safe', { preset: 'door', requires: { input: '1' } });
        await server.call('PUT', '/v1/levels/annex', { objects: [] });
        const window = await openLive(t, world);
        await window.page.setViewportSize({ width, height: 800 });
        await window.visit('fuse', 'Take');
        await window.page.click('#prompt .command');
        await window.shows('#event-log', 'committed fuse ada · use · got fuse');
        await window.addActor('bob');
        await window.visit('bell', 'Ring');
        await window.click('Hold hands-free');
        await window.shows('#prompt', 'Holding');
        await assertUsable(window);

        await window.page.click('#audit-tab');
        await window.shows('#audit-rows', 'fuse');
        await assertUsable(window);
        await window.select('safe');
        await window.page.click('#inspector .command');
        await window.shows('#question', 'Code for safe');
        await assertUsable(window);
        await window.click('Cancel', '#question');
        await window.click('Worlds and levels');
        await window.shows('#level-rows', 'annex');
        await assertUsable(window);
        await window.click('Close');
        await window.click('World file');
        await window.page.fill('#file-text', '{"objects":[{"id":"a","preset":"dor"}]}');
        await window.shows('#findings', 'door');
        await assertUsable(window);
    });
}
