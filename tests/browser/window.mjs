// One window of the console, used as a person would.
import assert from 'node:assert/strict';

import { eventually } from '../clients/worlds.mjs';

export class Window {
    /** Uncaught errors, breaches of the page's policy, dialogs, and requests to other origins. */
    faults = [];

    constructor(page, origin) {
        this.page = page;
        this.keyboard = page.keyboard;
        page.on('pageerror', (error) => this.faults.push(error.stack));
        page.on('dialog', (dialog) => this.faults.push(`dialog: ${dialog.message()}`));
        page.on('console', (message) => {
            if (/Content.Security.Policy/.test(message.text())) this.faults.push(message.text());
        });
        page.on('request', (request) => {
            if (!request.url().startsWith(`${origin}/`)) this.faults.push(request.url());
        });
    }

    /** The text of the visible elements that match. */
    text(selector) {
        return this.page.evaluate(
            (wanted) =>
                [...document.querySelectorAll(wanted)]
                    .filter((node) => node.checkVisibility())
                    .map((node) => node.innerText)
                    .join(' ')
                    .replace(/\s+/g, ' ')
                    .trim(),
            selector,
        );
    }

    /** Waits until that text matches a pattern, or holds a string. */
    shows(selector, wanted) {
        return eventually(async () => {
            const text = await this.text(selector);
            const isFound = wanted instanceof RegExp ? wanted.test(text) : text.includes(wanted);
            assert.ok(isFound, `${selector} shows "${text}", not ${wanted}. ${this.faults}`);
        });
    }

    click(name, within = 'body') {
        return this.page.locator(within).getByRole('button', { name, exact: true }).first().click();
    }

    async signIn(key) {
        await this.page.fill('#key-input', key);
        await this.click('Connect');
    }

    async select(id) {
        await this.page.fill('#object-search', id);
        await this.page.click(`.object-row[data-id=${JSON.stringify(id)}]`);
        await this.page.fill('#object-search', '');
    }

    /** Puts the avatar in front of an object, and waits for its prompt. */
    async visit(id, prompt = id) {
        await this.select(id);
        await this.click('Go to');
        await this.shows('#prompt', prompt);
    }

    /** Does something, and waits for the line that it adds to the user's actions. */
    async #act(doIt, outcome) {
        const lines = () => this.page.locator('#action-log li').allInnerTexts();
        const before = (await lines()).length;
        await doIt();
        await eventually(async () => {
            const newestFirst = (await lines()).map((line) => line.replace(/\s+/g, ' '));
            const added = newestFirst.slice(0, newestFirst.length - before);
            assert.ok(
                added.some((line) => outcome.test(line)),
                `no ${outcome} among [${added}]`,
            );
        });
    }

    press(key, outcome = /^press \S+ committed/) {
        return this.#act(() => this.keyboard.press(key), outcome);
    }

    /** `step` is a button of the manual clock. */
    advance(step) {
        return this.#act(() => this.click(step), /^advance/);
    }

    /** Holds a key through a step of the manual clock. */
    async hold(key, step) {
        await this.keyboard.down(key);
        await this.shows('#prompt', 'Holding');
        await this.advance(step);
        await this.shows('#prompt-run', /^$/);
        await this.keyboard.up(key);
    }

    /** The active avatar's feet. */
    async place() {
        const [x, y, z] = (await this.text('#actor-place')).slice(3).split(',').map(Number);
        return { x, y, z };
    }

    /** Walks until a test of the avatar's place holds. */
    async walkUntil(key, isThere) {
        await this.keyboard.down(key);
        await eventually(async () => {
            const place = await this.place();
            assert.ok(isThere(place), `it is at ${JSON.stringify(place)}, not ${isThere}`);
        });
        await this.keyboard.up(key);
    }

    /** Walks until the avatar has stood still for several frames, and says where. */
    async walkIntoWall(key) {
        await this.keyboard.down(key);
        await this.page.evaluate(async () => {
            const read = () => document.getElementById('actor-place').textContent;
            for (
                let [last, frames, since] = [];
                !(frames > 8 && performance.now() > since + 250);
            ) {
                await new Promise(requestAnimationFrame);
                if (read() === last) frames++;
                else [last, frames, since] = [read(), 0, performance.now()];
            }
        });
        await this.keyboard.up(key);
        return this.place();
    }

    async addActor(name) {
        await this.click('Add an actor');
        await this.page.fill('#actor-name', name);
        await this.keyboard.press('Enter');
        await this.shows('#actor-title', name);
    }

    async giveTag(tag, count = '') {
        await this.page.fill('#actor-count', String(count));
        await this.page.fill('#actor-tag', tag);
        await this.keyboard.press('Enter');
        await this.shows('#actor-tags', tag);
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

    /** Waits until the map has, or lacks, a colour. */
    draws(colorName, isDrawn = true) {
        return eventually(async () => {
            const found = await this.pixels(colorName);
            assert.equal(found.count > 0, isDrawn, `${found.count} pixels of ${colorName}`);
            return found;
        });
    }

    async close() {
        await this.page.close();
        assert.deepEqual(this.faults, []);
    }
}
