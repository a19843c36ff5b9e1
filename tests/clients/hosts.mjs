// A host is a small game around one client. It follows a world, and says what it sees in lines:
//
//     door is 0                 a first delivery of a value
//     door goes from 0 to 1     a change
//     gem is gone
//     committed gem.red         a press's outcome, with its text or else its item, if any
//     unauthorized: DETAIL      a press that failed, with the problem's code
//     live                      the mirror is in step, at first and again after each outage
//     reconnecting CODE: TEXT   it cannot reach the service, or was turned away
//     closed world_deleted: TEXT
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import process from 'node:process';
import { createInterface } from 'node:readline';

import { startProxy } from './proxy.mjs';
import { createWorld, eventually } from './worlds.mjs';

const STATUS_LINE = /^(live|reconnecting|closed|snapshot)|ms left$/i;

/**
 * Starts hosts that are programs. One gets its token in DETENT_TOKEN, and prints its lines. It reads
 * an id to press as "ada", or "token TEXT", from each line of input, and exits with 0 at the end.
 * @param command Gives the program and its arguments, from `{url, world: {id, path}}`.
 */
export function overLines(command, { endsWith } = {}) {
    return (place, hear) => {
        const [program, ...args] = command(place);
        const env = { ...process.env, DETENT_TOKEN: place.token, DETENT_KEY: place.token };
        const child = spawn(program, args, { env, stdio: ['pipe', 'pipe', 'inherit'] });
        const closed = once(child, 'close');
        createInterface(child.stdout).on('line', hear);
        return {
            child,
            press: (id) => child.stdin.write(`${id}\n`),
            renew: (token) => child.stdin.write(`token ${token}\n`),
            kill: () => child.kill('SIGKILL'),
            async stop() {
                if (endsWith) child.kill(endsWith);
                else child.stdin.end();
                assert.deepEqual(await closed, [0, null]);
            },
        };
    };
}

/**
 * Starts a host on a new world, behind a proxy that `prepare` may set up first.
 * @param start `(place, hear) => {press, renew, stop, kill}`, which may be async. See `overLines`.
 */
export async function launchHost(t, server, start, { token, prepare }) {
    const world = await createWorld(server);
    const proxy = await startProxy(t, server);
    const [lines, statuses] = [[], []];
    prepare?.(proxy);
    const place = { url: proxy.url, world, token: await (token.call?.(null, world) ?? token) };
    const host = await start(place, (line) => {
        (STATUS_LINE.test(line) ? statuses : lines).push(line.replace(/ \(.*\)$/, ''));
    });
    t.after(() => host.kill());
    return {
        ...host,
        world,
        proxy,
        statuses,
        /** Takes the next lines that are about objects and presses, in any order. */
        async expect(...wanted) {
            await eventually(() =>
                assert.ok(lines.length >= wanted.length, `only ${lines}; ${statuses}`),
            );
            const seen = lines.splice(0, wanted.length);
            if (wanted[0] instanceof RegExp) assert.match(seen[0], wanted[0]);
            else assert.deepEqual(seen.sort(), wanted.sort());
        },
        /** Takes the statuses up to one that matches. */
        async expectStatus(pattern) {
            const find = () => statuses.findIndex((line) => pattern.test(line));
            await eventually(() => assert.ok(find() >= 0, `no ${pattern} in ${statuses}`));
            statuses.splice(0, find() + 1);
        },
        async finish() {
            await host.stop();
            assert.deepEqual(lines, []);
        },
    };
}
