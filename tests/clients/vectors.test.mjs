// One set of vectors holds the three clients to the same behaviour.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { sourcePath } from '../support/server.mjs';
import { drivers } from './drivers.mjs';

const casesOf = (name) => JSON.parse(readFileSync(sourcePath(`tests/fixtures/${name}`))).cases;

for (const { name, steps } of casesOf('client-vectors.json')) {
    const expected = steps.map(({ prints = [] }) => prints);
    for (const [language, run] of Object.entries(drivers)) {
        test(`${language}: ${name}`, () => assert.deepEqual(run(steps), expected));
    }
}

const binaryCases = casesOf('binary-stream.json').flatMap((it) =>
    Object.keys(drivers).map((language) => ({ ...it, language })),
);

for (const { language, name, messages, events, objects, cursor } of binaryCases) {
    test(`${language}, binary: ${name}`, () => {
        const feeds = messages.map((message) => ({ do: 'feed', ...message }));
        const steps = [{ do: 'stamp' }, ...feeds, { do: 'objects' }, { do: 'cursor' }];
        const lines = drivers[language](steps).flat();
        const printed = (word) => lines.filter((line) => line.startsWith(`${word} `));
        const eventLine = ({ type, seq = 0, at, object = '-' }) =>
            `event ${type} ${seq} ${at} ${object}`;
        const objectLine = ({ id, value, phase, phaseStart, phaseEnd, serial }) =>
            `object ${id} ${value} ${phase} ${phaseStart} ${phaseEnd} ${serial}`;
        assert.deepEqual(printed('event'), events.map(eventLine));
        assert.deepEqual(printed('object').sort(), objects.map(objectLine).sort());
        assert.deepEqual(printed('cursor'), [`cursor ${cursor}`]);
    });
}
