// One driver for each client. It runs steps on a new mirror and returns what each step printed.
import { Buffer } from 'node:buffer';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import process from 'node:process';
import { getHeapStatistics } from 'node:v8';

import * as client from '../../api/clients/js/detent.js';

export const built = (name) => join(process.env.DETENT_BUILD_DIR, 'tests/clients', name);

export function runProgram([program, ...args], steps) {
    const lines = steps.map((step) =>
        JSON.stringify({ text: JSON.stringify(step.message), ...step }),
    );
    const output = execFileSync(program, args, {
        input: `${lines.join('\n')}\n`,
        encoding: 'utf8',
        maxBuffer: Infinity,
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

export const inThousandths = (number) => Math.floor(number * 1000 + 0.5) + 0;

/** How every driver prints a frame. */
export function sightLine({ focus, point, visible, pending }) {
    const place = `${focus ?? '-'}${point ? `/${point}` : ''}`;
    return `focus ${place} visible ${visible.join(',') || '-'}${pending ? ' pending' : ''}`;
}

/** Walks in a circle, and returns the processor's microseconds and the heap's growth for a frame. */
function walk(finder, frames) {
    const pose = { position: { x: 0.5, y: 0.5, z: 0.5 }, facing: { x: 0.5, y: 0.5, z: 0.5 } };
    const canSee = () => true;
    let frame = 0;
    function lap(count) {
        for (const end = frame + count; frame < end; frame++) {
            pose.facing.x = Math.cos(frame / 100);
            pose.facing.y = Math.sin(frame / 100);
            pose.position.x = 1000 * pose.facing.y;
            pose.position.y = -1000 * pose.facing.x;
            finder.focus(pose, canSee, frame * 16);
        }
    }
    lap(frames);
    const measure = (count) => {
        const [heap, started] = [getHeapStatistics().used_heap_size, process.cpuUsage()];
        lap(count);
        return [process.cpuUsage(started).user, getHeapStatistics().used_heap_size - heap];
    };
    // Measuring allocates a little too.
    const [[, ownBytes], [microseconds, bytes]] = [0, 0, frames].map(measure).slice(1);
    return [microseconds / frames, Math.max(0, bytes - ownBytes) / frames];
}

function focusVerbs(mirror, print) {
    let finder;
    function look({ at, pose, unseen = [] }) {
        const sight = finder.focus(pose, (_eye, _position, { id }) => !unseen.includes(id), at);
        const visible = sight.visible.map(({ id }) => id);
        print(sightLine({ ...sight, focus: sight.object?.id, visible }));
        if (sight.surface) print('surface', sight.surface.layout);
    }
    function question({ at }) {
        const { op = 'nothing', object, point = '-', page } = finder.question(at) ?? {};
        print('ask', op, ...(object ? [object] : []), ...(page ? [point, page] : []));
    }
    return {
        begin: () => (finder = new client.LocalFocus(mirror, { actor: 'ada' })),
        tell: ({ message, at }) => finder.answer(message, at),
        turn: ({ page }) => finder.turnTo(page),
        walk: ({ frames }) => print('walk', ...walk(finder, frames)),
        look,
        question,
    };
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
    let mark, stampsEvents;
    mirror.on('event', ({ type, seq = 0, at, object = '-' }) =>
        print('event', type, ...(stampsEvents ? [seq, at, object] : [])),
    );
    mirror.on('event', (event) => {
        for (const list of ['items', 'cost', 'counts']) {
            for (const { item, tag, count } of event[list] ?? []) print(list, item ?? tag, count);
        }
        if (event.type === 'blocker') print('blocker', event.id);
    });
    const decoder = new client.BinaryDecoder();
    function feed({ text, hex, at, message = text && JSON.parse(text) }) {
        if (message) decoder.follow(message);
        mirror.feed(message ?? decoder.decode(Buffer.from(hex, 'hex')), at);
    }
    const verbs = {
        ...focusVerbs(mirror, print),
        feed,
        track() {
            mirror.on('moved', ({ id }) => print('moved', id));
            for (const name of ['defined', 'removed']) mirror.on(name, (_, cause) => print('cause', cause));
        },
        where({ object, at }) {
            const { position, rotation, restsAt, carrier = '-' } = mirror.locate(mirror.objects.get(object), at) ?? {};
            const numbers = position && [...Object.values(position), ...Object.values(rotation)];
            print('where', ...(numbers ? [...numbers.map(inThousandths), restsAt, carrier] : ['nowhere']));
        },
        stamp: () => (stampsEvents = true),
        objects: () =>
            mirror.objects.forEach(({ id, value, phase, phaseStart, phaseEnd, serial }) =>
                print('object', id, value, phase, phaseStart, phaseEnd, serial),
            ),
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
