// One set of vectors holds all clients to the same behaviour. Each function adds tests for some
// drivers, given by name. drivers.mjs has the steps that a driver takes.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { sourcePath } from '../support/server.mjs';

const casesOf = (name) => JSON.parse(readFileSync(sourcePath(`tests/fixtures/${name}`))).cases;

function checkPrints(file, drivers, tidy) {
    for (const { name, steps } of casesOf(file)) {
        const expected = steps.map(({ prints = [] }) => tidy(prints));
        for (const [language, run] of Object.entries(drivers)) {
            test(`${language}: ${name}`, () => assert.deepEqual(run(steps).map(tidy), expected));
        }
    }
}

export const checkMirrorVectors = (drivers) =>
    checkPrints('client-vectors.json', drivers, (lines) => lines);

/** A family may be announced in any order. */
export const checkPlaceVectors = (drivers) =>
    checkPrints('place-vectors.json', drivers, (lines) =>
        lines.filter((line) => /^(where|moved|cause) /.test(line)).sort(),
    );

const eventLine = ({ type, seq = 0, at, object = '-' }) => `event ${type} ${seq} ${at} ${object}`;
const objectLine = ({ id, value, phase, phaseStart, phaseEnd, serial }) =>
    `object ${id} ${value} ${phase} ${phaseStart} ${phaseEnd} ${serial}`;

export function checkBinaryVectors(drivers) {
    for (const { name, messages, events, objects, cursor } of casesOf('binary-stream.json')) {
        const feeds = messages.map((message) => ({ do: 'feed', ...message }));
        const steps = [{ do: 'stamp' }, ...feeds, { do: 'objects' }, { do: 'cursor' }];
        for (const [language, run] of Object.entries(drivers)) {
            test(`${language}, binary: ${name}`, () => {
                const lines = run(steps).flat();
                const printed = (word) => lines.filter((line) => line.startsWith(`${word} `));
                assert.deepEqual(printed('event'), events.map(eventLine));
                assert.deepEqual(printed('object').sort(), objects.map(objectLine).sort());
                assert.deepEqual(printed('cursor'), [`cursor ${cursor}`]);
            });
        }
    }
}
