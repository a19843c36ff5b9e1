// Godot's own analyzer is the linter and the type checker.
import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { sourcePath } from '../support/server.mjs';
import { scratch, startScript } from './godot.mjs';

test('every script compiles with no warning, and all but the tests are typed', async () => {
    const godot = startScript('lint', ['res://addons', 'res://game', 'res://tests']);
    await godot.ends();
    const scripts = ['api/clients/godot', 'tests/godot/scripts']
        .flatMap((folder) => readdirSync(sourcePath(folder), { recursive: true }))
        .filter((name) => name.endsWith('.gd'));
    assert.equal(godot.lines.filter((line) => line.endsWith(' is fit')).length, scripts.length);
});

test('an untyped variable and an unsafe call are errors', async () => {
    const folder = join(scratch, 'faulty');
    mkdirSync(folder);
    writeFileSync(join(folder, 'untyped.gd'), 'var door = 1\n');
    writeFileSync(join(folder, 'unsafe.gd'), 'func open(door: Node) -> void:\n\tdoor.swing()\n');
    const godot = Object.assign(startScript('lint', [folder]), { toleratesFaults: true });
    await godot.says(/untyped\.gd is unfit/);
    await godot.says(/unsafe\.gd is unfit/);
    await godot.kill();
});
