// Opens the console in the machine's Chromium, or in the one that DETENT_CHROMIUM names.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import process from 'node:process';

import { chromium } from 'playwright-core';

import { eventually } from '../clients/worlds.mjs';

// The page needs no network, and Chromium should not reach for one either.
const FLAGS = [
    '--disable-gpu',
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
];

function findChromium() {
    const candidates = (process.env.PATH ?? '')
        .split(delimiter)
        .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)));
    const found = process.env.DETENT_CHROMIUM ?? candidates.find(existsSync);
    if (!found) throw new Error('There is no chromium on PATH: run deploy/setup.sh --tests.');
    return found;
}

export const launchBrowser = () => chromium.launch({ executablePath: findChromium(), args: FLAGS });

/** One window of the console. */
class Window {
    /** Uncaught errors, breaches of the page's policy, dialogs, and requests to other origins. */
    faults = [];

    constructor(page, origin) {
        this.page = page;
        page.on('pageerror', (error) => this.faults.push(error.stack));
        page.on('dialog', (dialog) => this.faults.push(`dialog: ${dialog.message()}`));
        page.on('console', (message) => {
            if (/Content Security Policy/.test(message.text())) this.faults.push(message.text());
        });
        page.on('request', (request) => {
            if (!request.url().startsWith(`${origin}/`)) this.faults.push(request.url());
        });
    }

    /** Waits until the element is visible and its text matches a pattern or holds a string. */
    shows(selector, wanted) {
        return eventually(async () => {
            const texts = await this.page.locator(`${selector} >> visible=true`).allInnerTexts();
            const text = texts.join(' ').replace(/\s+/g, ' ');
            const isFound = wanted instanceof RegExp ? wanted.test(text) : text.includes(wanted);
            assert.ok(isFound, `${selector} shows "${text}", not ${wanted}. ${this.faults}`);
        });
    }

    click(name) {
        return this.page.getByRole('button', { name, exact: true }).first().click();
    }

    async select(id) {
        await this.page.fill('#object-search', id);
        await this.page.click(`.object-row[data-id=${JSON.stringify(id)}]`);
        await this.page.fill('#object-search', '');
    }

    /** Puts the avatar in front of an object, and waits for its prompt. */
    async visit(id, title = id) {
        await this.select(id);
        await this.click('Go to');
        await this.shows('#prompt-title', title);
    }

    /** How many of the map's pixels have exactly this colour of the style sheet, and their middle. */
    pixels(colorName) {
        return this.page.evaluate((name) => {
            const map = document.getElementById('map');
            const hex = getComputedStyle(map).getPropertyValue(`--${name}`).trim().slice(1);
            const wanted = Number.parseInt(`ff${hex.match(/../g).reverse().join('')}`, 16);
            const { data } = map.getContext('2d').getImageData(0, 0, map.width, map.height);
            let [count, x, y] = [0, 0, 0];
            new Uint32Array(data.buffer).forEach((pixel, i) => {
                if (pixel !== wanted) return;
                [count, x, y] = [count + 1, x + (i % map.width), y + Math.floor(i / map.width)];
            });
            return { count, x: x / count, y: y / count };
        }, colorName);
    }

    async close() {
        await this.page.context().close();
        assert.deepEqual(this.faults, []);
    }
}

/** `address` is what follows the `#`. */
export async function openWindow(browser, server, address = {}, options = {}) {
    const context = await browser.newContext({
        viewport: { width: 1200, height: 760 },
        ...options,
    });
    const window = new Window(await context.newPage(), server.url);
    await window.page.goto(`${server.url}/#${new URLSearchParams(address)}`);
    return window;
}
