// Every generated file, by its path in the source tree.
import { asyncapi } from './asyncapi.mjs';
import { openapi } from './openapi.mjs';
import { referencePages } from './reference.mjs';
import { worldSchema } from './world.mjs';

const LINE_MAX = 120;

const onOneLine = (value) => JSON.stringify(value, null, 1).replace(/\n */g, ' ');

/** Indented JSON in which whatever fits a line stays on one, so that diffs are readable. */
function print(value, indent = '') {
    const line = onOneLine(value);
    if (typeof value !== 'object' || indent.length + line.length <= LINE_MAX) return line;
    const inner = `${indent}  `;
    const isList = Array.isArray(value);
    const lines = Object.entries(value).map(
        ([key, member]) =>
            inner + (isList ? '' : `${JSON.stringify(key)}: `) + print(member, inner),
    );
    return `${isList ? '[' : '{'}\n${lines.join(',\n')}\n${indent}${isList ? ']' : '}'}`;
}

export function generatedFiles() {
    const pages = Object.entries(referencePages());
    return {
        'schemas/world.schema.json': `${print(worldSchema())}\n`,
        'schemas/openapi.json': `${print(openapi())}\n`,
        'schemas/asyncapi.json': `${print(asyncapi())}\n`,
        ...Object.fromEntries(pages.map(([name, text]) => [`docs/reference/${name}`, text])),
    };
}
