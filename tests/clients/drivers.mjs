// One driver for each client. It runs steps on a new mirror and returns what each step printed.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import process from 'node:process';

import * as client from '../../api/clients/js/detent.js';

export const built = (name) => join(process.env.DETENT_BUILD_DIR, 'tests/clients', name);

function runProgram([program, ...args], steps) {
    const lines = steps.map((step) =>
        JSON.stringify({ text: JSON.stringify(step.message), ...step }),
    );
    const output = execFileSync(program, args, {
        input: `${lines.join('\n')}\n`,
        encoding: 'utf8',
    });
    return output
        .split(/^--\n/m)
        .slice(0, -1)
        .map((printed) => printed.split('\n').slice(0, -1));
}

function wordsOf({ value, positions }) {
    const { open, locked } = client.decodeDoor(value);
    const { taken, count } = client.decodePickup(value);
    return [
        `door ${open ? 'open' : 'closed'} ${locked ? 'locked' : 'unlocked'}`,
        `lever ${client.decodeLever(value, positions)}`,
        `pickup ${taken ? 'taken' : 'there'} ${count}`,
    ].join(', ');
}

function runJavaScript(steps) {
    const mirror = new client.Mirror();
    const printed = [];
    const print = (...words) => printed.push(words.join(' '));
    for (const part of ['value', 'phase']) {
        mirror.on(part, (object, previous, first) =>
            print(part, object.id, previous, object[part], first ? 'first' : 'change'),
        );
    }
    mirror.on('defined', ({ id, kind }) => print('defined', id, kind));
    mirror.on('removed', ({ id }) => print('removed', id));
    mirror.on('snapshot', () => print('snapshot'));
    mirror.on('event', ({ type }) => print('event', type));
    let mark;
    const verbs = {
        feed: ({ message, at }) => mirror.feed(message, at),
        answer: ({ message }) => mirror.applyAnswer(message, mark),
        mark: () => (mark = mirror.mark()),
        ask: ({ at }) => print(mirror.timeRequest(at)),
        cursor: () => print('cursor', mirror.cursor ?? 'none'),
        now: ({ at }) => print('now', mirror.clock.now(at) ?? 'none'),
        countdown: ({ message, at }) => print('countdown', mirror.countdown(message, at)),
        decode: (step) => print(wordsOf(step)),
    };
    return steps.map((step) => {
        verbs[step.do](step);
        return printed.splice(0);
    });
}

export const drivers = {
    js: runJavaScript,
    csharp: (steps) => runProgram(['mono', built('Driver.exe')], steps),
    c: (steps) => runProgram([built('clients_driver')], steps),
};
