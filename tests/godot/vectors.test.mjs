// The add-on's mirror and focus pass the vectors that the other clients do.
import assert from 'node:assert/strict';
import { Buffer } from 'node:buffer';
import { execFileSync } from 'node:child_process';
import { closeSync, openSync, readFileSync, readSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';

import { checkFocusVectors } from '../clients/focus.mjs';
import { checkMirrorVectors } from '../clients/vectors.mjs';
import { sourcePath } from '../support/server.mjs';
import { scratch, startScript } from './godot.mjs';

// Godot takes most of a second to start, so one process serves every case. A driver must answer at
// once, and a named pipe can be read without the event loop.
const [stepsPath, pipePath] = [join(scratch, 'steps.json'), join(scratch, 'pipe')];
execFileSync('mkfifo', [pipePath]);
const [stdout, replies] = [openSync(pipePath, 'r+'), openSync(pipePath, 'r')];
const driver = startScript('driver', [], { stdout });
closeSync(stdout);
after(() => {
    driver.child.stdin.end('\n');
    return driver.ends();
});

function godot(steps) {
    writeFileSync(stepsPath, JSON.stringify(steps));
    driver.child.stdin.write(`${stepsPath}\n`);
    let reply = Buffer.alloc(0);
    while (reply.at(-1) !== '\n'.charCodeAt(0)) {
        const chunk = Buffer.alloc(65536);
        const length = readSync(replies, chunk);
        assert.ok(length > 0, 'the driver has ended');
        reply = Buffer.concat([reply, chunk.subarray(0, length)]);
    }
    return JSON.parse(reply);
}

await checkFocusVectors({ godot });
checkMirrorVectors({ godot });

/** Godot's transforms have 32-bit floats, and do not keep a quaternion's sign. */
function assertSamePlace(seen, wanted) {
    if (wanted === 'where nowhere') return assert.equal(seen, wanted);
    const [ours, theirs] = [seen, wanted].map((line) => line.split(' ').slice(1));
    const [place, thousandths] = [ours, theirs].map((words) => words.slice(0, 7).map(Number));
    const sign = Math.sign(place.reduce((sum, it, i) => sum + (i < 3 ? 0 : it * thousandths[i]), 0));
    const gaps = place.map((it, i) => Math.abs(it * 1000 * (i < 3 ? 1 : sign) - thousandths[i]));
    assert.ok(Math.max(...gaps) <= 1, `${seen} is not ${wanted}`);
    return assert.equal(ours.at(-1), theirs.at(-1));
}

const places = JSON.parse(readFileSync(sourcePath('tests/fixtures/place-vectors.json')));
for (const { name, steps } of places.cases) {
    test(`godot: ${name}`, () => {
        for (const [i, lines] of godot(steps).entries()) {
            if (steps[i].do === 'where') assertSamePlace(lines.at(-1), steps[i].prints[0]);
        }
    });
}
