// Runs headless Godot: the one that GODOT names, or else the one that deploy/setup.sh unpacks.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import process from 'node:process';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';

import { sourcePath } from '../support/server.mjs';

const PATIENCE_MS = 180_000;
// Godot goes on after these, and exits with 0.
const FAULT = /SCRIPT ERROR|leaked|still in use|crashed/;

export const scratch = mkdtempSync(join(tmpdir(), 'detent-godot-'));
const children = new Set();
process.on('exit', () => {
    for (const child of children) child.kill('SIGKILL');
    rmSync(scratch, { recursive: true, force: true });
});

class Godot {
    /** What it has printed. */
    lines = [];
    log = '';
    #ended;
    #wake = () => {};
    #hasEnded = false;

    constructor(child) {
        this.child = child;
        children.add(child);
        createInterface(child.stdout ?? Readable.from([])).on('line', (line) => {
            this.lines.push(line);
            this.onLine?.(line);
            this.#wake();
        });
        child.stderr.setEncoding('utf8').on('data', (text) => {
            this.log += text;
            // The function that it struck has returned, and the script may wait for ever.
            if (FAULT.test(this.log) && !this.toleratesFaults) setTimeout(() => this.kill(), 200);
        });
        const impatience = setTimeout(() => this.kill(), PATIENCE_MS).unref();
        this.#ended = once(child, 'close').finally(() => {
            clearTimeout(impatience);
            this.#hasEnded = true;
            this.#wake();
        });
    }

    get story() {
        return `${this.lines.join('\n')}\n${this.log}`;
    }

    /** The first line that matches, once it has come. */
    async says(pattern) {
        for (;;) {
            const line = this.lines.find((it) => pattern.test(it));
            if (line) return line;
            assert.ok(!this.#hasEnded, `it never said ${pattern}:\n${this.story}`);
            await new Promise((resolve) => (this.#wake = resolve));
        }
    }

    /** Waits for it to exit, and requires that it went well. */
    async ends(status = 0) {
        assert.deepEqual(await this.#ended, [status, null], this.story);
        assert.doesNotMatch(this.log, FAULT);
    }

    async kill() {
        this.child.kill('SIGKILL');
        await this.#ended;
    }
}

/** `options` are Godot's own, and `args` the script's. */
export function startGodot(options, args = [], { project, env, stdout = 'pipe' } = {}) {
    const path = project ?? join(process.env.DETENT_BUILD_DIR, 'tests/godot/project');
    const homes = { XDG_CONFIG_HOME: scratch, XDG_DATA_HOME: scratch, XDG_CACHE_HOME: scratch };
    const command = ['--headless', '--no-header', '--path', path, ...options, '--', ...args];
    return new Godot(
        spawn(process.env.GODOT || sourcePath('build-tools/godot'), command, {
            env: { ...process.env, DETENT_KEY: undefined, ...homes, ...env },
            stdio: ['pipe', stdout, 'pipe'],
        }),
    );
}

/** Starts one of scripts/. */
export const startScript = (name, args, more) =>
    startGodot(['--max-fps', '120', '--script', `res://tests/${name}.gd`], args, more);
