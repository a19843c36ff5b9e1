// Runs detent-import on scenes and files, and works out where its output puts things.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import process from 'node:process';

import { glb } from '../../schemas/examples/tower/glb.mjs';

const folder = mkdtempSync(join(tmpdir(), 'detent-import-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));

// It has no symmetry, so a wrong turn or mirroring shows.
export const shard = {
    vertices: [0, 0, 0, 1, 0, 0, 0.25, 2, 0, 0.5, 0.25, 3],
    triangles: [0, 2, 1, 0, 1, 3, 1, 2, 3, 2, 0, 3],
};

export function save(name, content) {
    writeFileSync(join(folder, name), content);
    return name;
}

/** A sanitizer's report gets a status of its own, so that it cannot pass for a refusal. */
export function run(...words) {
    const env = { ...process.env, ASAN_OPTIONS: 'exitcode=99', UBSAN_OPTIONS: 'exitcode=99' };
    const program = join(process.env.DETENT_BUILD_DIR, 'detent-import');
    return spawnSync(program, words, { cwd: folder, env, encoding: 'utf8', maxBuffer: 1 << 28 });
}

export const importScene = (nodes, ...words) => run(save('level.glb', glb(nodes)), ...words);

/** The world of a run that must have succeeded, with exactly these warnings. */
export function worldOf({ status, stdout, stderr }, warnings = []) {
    assert.equal(status, 0, stderr);
    const lines = stderr.split('\n').slice(0, -1);
    assert.equal(lines.length, warnings.length, stderr);
    warnings.forEach((warning, at) => assert.match(lines[at], warning));
    const check = spawnSync(process.env.DETENT_BINARY, ['check', join(folder, save('world.json', stdout))]);
    assert.equal(check.status, 0, String(check.stdout));
    return JSON.parse(stdout);
}

export function assertRefused({ status, stdout, stderr }, message, wanted = 1) {
    assert.equal(status, wanted, stderr);
    assert.equal(stdout, '');
    assert.match(stderr, message);
}

const triples = (list) => list.flatMap((_, at) => (at % 3 ? [] : [list.slice(at, at + 3)]));

function turn([x, y, z, w], [a, b, c]) {
    return [
        (1 - 2 * (y * y + z * z)) * a + 2 * (x * y - z * w) * b + 2 * (x * z + y * w) * c,
        2 * (x * y + z * w) * a + (1 - 2 * (x * x + z * z)) * b + 2 * (y * z - x * w) * c,
        2 * (x * z - y * w) * a + 2 * (y * z + x * w) * b + (1 - 2 * (x * x + y * y)) * c,
    ];
}

/** Takes a point out of a node, an object or a blocker. */
export function outOf(frame, point) {
    const { scale = [1, 1, 1], rotation = [0, 0, 0, 1] } = frame;
    const shift = frame.translation ?? frame.position ?? frame.center ?? [0, 0, 0];
    const turned = turn(rotation, point.map((part, axis) => part * scale[axis]));
    return turned.map((part, axis) => part + shift[axis]);
}

export const byId = (list, id) => list.find((item) => item.id === id);

export function inWorld(world, item, point = [0, 0, 0]) {
    const outside = outOf(item, point);
    return item.parent ? inWorld(world, byId(world.objects, item.parent), outside) : outside;
}

export const verticesOf = (mesh) => triples(mesh.vertices);

export function assertSamePoints(actual, expected, what) {
    assert.equal(actual.length, expected.length, what);
    for (const point of expected) {
        const gaps = actual.map((other) => Math.hypot(...other.map((part, at) => part - point[at])));
        assert.ok(Math.min(...gaps) < 1e-4, `${what}: ${point} is not in ${JSON.stringify(actual)}`);
    }
}

export function assertBlockerAt(world, id, expected) {
    const blocker = byId(world.blockers, id);
    const vertices = verticesOf(byId(world.meshes, blocker.mesh));
    assertSamePoints(vertices.map((vertex) => inWorld(world, blocker, vertex)), expected, id);
}

/** Seeded nodes, `depth` deep, with where each one's origin and vertices belong. */
export function randomScene(seed, depth, extrasOf = () => undefined) {
    const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
    const signed = () => 2 * random() - 1;
    const stretch = () => Math.sign(signed()) * (0.5 + random());
    const truth = new Map();
    const grow = (name, above) => {
        const parts = [signed(), signed(), signed(), signed()];
        const node = {
            name,
            mesh: shard,
            translation: [signed(), signed(), signed()].map((part) => 5 * part),
            rotation: random() < 0.7 ? parts.map((part) => part / Math.hypot(...parts)) : undefined,
            scale: random() < 0.6 ? [stretch(), stretch(), stretch()] : undefined,
            extras: extrasOf(random()),
        };
        const frames = [node, ...above];
        const place = (point) => frames.reduce((inner, frame) => outOf(frame, inner), point);
        truth.set(name, { position: place([0, 0, 0]), vertices: verticesOf(shard).map(place) });
        const names = frames.length < depth ? ['a', 'b', 'c'] : [];
        return { ...node, children: names.map((letter) => grow(name + letter, frames)) };
    };
    return { nodes: ['a', 'b', 'c'].map((name) => grow(name, [])), truth };
}
