// Every relative link in the manual leads to a file, and every #anchor to a heading in it.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { test } from 'node:test';

import { sourcePath } from '../support/server.mjs';

const pagesIn = (folder) =>
    readdirSync(sourcePath(folder), { recursive: true })
        .filter((name) => name.endsWith('.md') && !name.includes('node_modules'))
        .map((name) => `${folder}/${name}`);

const manual = [
    ...readdirSync(sourcePath('.')).filter((name) => name.endsWith('.md')),
    ...pagesIn('docs'),
];
const pages = [...manual, ...pagesIn('api/clients')];

const proseOf = (file) => readFileSync(file, 'utf8').replace(/^ *```.*?^ *```$/gms, '');

/** As GitHub makes them: a heading that comes again gets -1, -2 and so on. */
function anchorsOf(file) {
    const slugs = [...proseOf(file).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
        heading.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, '').replaceAll(' ', '-'),
    );
    return slugs.map((slug, at) => {
        const earlier = slugs.slice(0, at).filter((other) => other === slug).length;
        return earlier ? `${slug}-${earlier}` : slug;
    });
}

function relativeLinksOf(file) {
    const prose = proseOf(file).replace(/`[^`]*`/g, '');
    const targets = [...prose.matchAll(/\]\(([^)\s]+)[^)]*\)/g)].map(([, target]) => target);
    return targets.filter((target) => !/^[a-z]+:/.test(target));
}

function resolves(file, link) {
    const [path, anchor] = link.split('#').map(decodeURIComponent);
    const target = path ? resolve(dirname(file), path) : file;
    return existsSync(target) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

test('every link resolves', () => {
    const broken = pages.flatMap((page) => {
        const file = sourcePath(page);
        const links = relativeLinksOf(file).filter((link) => !resolves(file, link));
        return links.map((link) => `${page}: ${link}`);
    });
    assert.deepEqual(broken, []);
});

test('the README links every page of the manual', () => {
    const linked = relativeLinksOf(sourcePath('README.md'));
    assert.deepEqual(manual.filter((page) => !linked.includes(page)), ['README.md']);
});
