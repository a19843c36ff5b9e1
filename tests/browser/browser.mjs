// Opens the console in the machine's own browsers. DETENT_CHROMIUM and DETENT_FIREFOX name others.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import process from 'node:process';

import playwright from 'playwright-core';

import { Window } from './window.mjs';

// The shell has no toolbars to draw, and so takes half the CPU.
const CHROMIUMS = ['chromium-headless-shell', 'chromium', 'chromium-browser'];
// The page needs no network, and the browsers should not reach for one either.
const CHROMIUM_FLAGS = [
    '--disable-gpu',
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
];
const FIREFOX_PREFERENCES = {
    'network.dns.disabled': true,
    'network.trr.mode': 5,
    'network.proxy.type': 0,
    'network.captive-portal-service.enabled': false,
    'network.connectivity-service.enabled': false,
    'services.settings.server': 'data:,#remote-settings-dummy/v1',
    'dom.push.connection.enabled': false,
    'toolkit.telemetry.enabled': false,
};

function findProgram(variable, names) {
    const folders = (process.env.PATH ?? '').split(delimiter);
    const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
    const found = process.env[variable] ?? candidates.find(existsSync);
    if (!found) throw new Error(`There is no ${names[0]} on PATH: run deploy/setup.sh --tests.`);
    return found;
}

export const launchChromium = () =>
    playwright.chromium.launch({
        executablePath: findProgram('DETENT_CHROMIUM', CHROMIUMS),
        args: CHROMIUM_FLAGS,
    });

/** Over WebDriver BiDi, which a stock Firefox speaks. Playwright's usual driver needs its own build. */
export const launchFirefox = () =>
    playwright._bidiFirefox.launch({
        executablePath: findProgram('DETENT_FIREFOX', ['firefox-esr', 'firefox']),
        firefoxUserPrefs: FIREFOX_PREFERENCES,
    });

/** `address` is what follows the `#`. */
export async function openWindow(context, server, address = {}) {
    const window = new Window(await context.newPage(), server.url);
    await window.page.goto(`${server.url}/#${new URLSearchParams(address)}`);
    return window;
}
