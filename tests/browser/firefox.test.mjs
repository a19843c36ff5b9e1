// The rest of the tests run in Chromium. These reach each part of the page once in Firefox.
import { test } from 'node:test';

import { launchFirefox } from './browser.mjs';
import { setUp } from './fixture.mjs';
import { plays } from './plays.mjs';

const { openLive, example } = await setUp({ launch: launchFirefox });

test('the tower is played to its end, searched and changed', async (t) => {
    const window = await openLive(t, await example('tower'));
    await plays.tower(window);

    await window.page.click('#audit-tab');
    await window.shows('#audit-rows', /ada fuse got fuse/);
    await window.click('World file');
    await window.page.fill('#file-text', '{"objects":[{"id":"hatch","preset":"door"}]}');
    await window.shows('#file-verdict', 'No problems found');
    await window.click('Apply');
    await window.shows('#question', 'Adds 1 object: hatch');
    await window.click('Apply changes');
    await window.shows('#object-list', 'hatch');
});
