// Types the guides' commands into bash, and compares what they print with the page.
//
// A block's second word names its terminal: "```sh main" is typed there, and "```text main" is what
// comes out next. Only the port is changed. The block that builds Detent names none, and is not run.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import process from 'node:process';
import { createInterface } from 'node:readline';
import { test } from 'node:test';

import { sourcePath } from '../support/server.mjs';

const PRINTED_ADDRESS = '127.0.0.1:7770';

function blocksOf(name) {
    const page = readFileSync(sourcePath(`docs/${name}.md`), 'utf8');
    const found = [...page.matchAll(/^```(\w*) ?(\w*)\n(.*?)\n```$/gms)];
    assert.equal(2 * found.length, page.match(/```/g).length);
    return found.map(([, language, terminal, text]) => ({ language, terminal, text }));
}

const pages = { tutorial: blocksOf('tutorial'), matches: blocksOf('matches') };

const linesOf = (stream) => createInterface(stream)[Symbol.asyncIterator]();

class Terminal {
    #errors = '';
    #isBusy = false;

    constructor(directory) {
        const inherited = Object.entries(process.env).filter(([name]) => !/^DETENT_/.test(name));
        // Its own process group, so that Ctrl-C reaches its command and nothing else.
        this.shell = spawn('bash', ['-e', '-o', 'pipefail'], {
            cwd: directory,
            env: { ...Object.fromEntries(inherited), no_proxy: '*' },
            detached: true,
            stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
        });
        this.closed = once(this.shell, 'close');
        this.output = linesOf(this.shell.stdout);
        this.prompts = linesOf(this.shell.stdio[3]);
        this.shell.stderr.setEncoding('utf8').on('data', (text) => (this.#errors += text));
        this.shell.stdin.write('trap : INT\n');
    }

    async #next(lines) {
        const { value, done } = await lines.next();
        assert.ok(!done, `a command failed:\n${this.#errors}`);
        return value;
    }

    readLine() {
        return this.#next(this.output);
    }

    type(commands) {
        this.#isBusy = true;
        this.shell.stdin.write(`${commands}\necho >&3\n`);
    }

    async awaitPrompt() {
        await this.#next(this.prompts);
        this.#isBusy = false;
    }

    /** Ctrl-C, if a command is running. */
    async interrupt() {
        if (this.#isBusy) {
            process.kill(-this.shell.pid, 'SIGINT');
            await this.awaitPrompt();
        }
    }

    /** Ends the shell and its command, and answers what was printed and not read. */
    async close() {
        if (this.shell.exitCode === null && this.shell.signalCode === null) {
            process.kill(-this.shell.pid, 'SIGKILL');
        }
        await this.closed;
        const unread = [];
        for await (const line of this.output) unread.push(line);
        return unread;
    }
}

test('only the block that builds Detent is left out', () => {
    const skipped = Object.values(pages).flat().filter(({ terminal }) => !terminal);
    assert.equal(skipped.length, 1);
    assert.match(skipped[0].text, /cmake --build/);
});

async function follow(t, blocks) {
    const root = mkdtempSync(join(tmpdir(), 'detent-tutorial-'));
    mkdirSync(join(root, 'build'));
    symlinkSync(process.env.DETENT_BINARY, join(root, 'build/detent'));
    const [main, service, watcher] = [1, 2, 3].map(() => new Terminal(root));
    const terminals = { main, service, watcher };
    t.after(async () => {
        await Promise.all(Object.values(terminals).map((terminal) => terminal.close()));
        rmSync(root, { recursive: true });
    });

    let address = '127.0.0.1:0';
    for (const { language, terminal: name, text } of blocks.filter((block) => block.terminal)) {
        const terminal = terminals[name];
        if (language === 'sh') {
            await terminal.interrupt();
            terminal.type(
                `export DETENT_LISTEN=${address}\n${text.replaceAll(PRINTED_ADDRESS, address)}`,
            );
            if (terminal === main) await main.awaitPrompt();
            continue;
        }
        for (const shown of text.split('\n')) {
            const line = await terminal.readLine();
            address = /^listening on http:\/\/(.*)/.exec(line)?.[1] ?? address;
            assert.equal(line.replace(address, PRINTED_ADDRESS), shown);
        }
    }

    assert.deepEqual(await main.close(), []);
    assert.deepEqual(await watcher.close(), []);
    await service.interrupt();
    assert.deepEqual(await service.close(), []);
}

for (const [name, blocks] of Object.entries(pages)) {
    test(`the commands of ${name}.md print what it shows`, { timeout: 120_000 }, (t) => follow(t, blocks));
}
