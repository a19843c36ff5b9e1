// The tables of the build, as tables.c prints them.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import process from 'node:process';

const program = join(
    process.env.DETENT_BUILD_DIR ?? 'build-asan',
    'schemas/generate/contract_tables',
);

export const tables = JSON.parse(execFileSync(program, { encoding: 'utf8' }));

// What only the service calls is no part of the contract.
tables.operations = tables.operations.filter(({ path, inMessage }) => path || inMessage);

export const builtInPresets = [...tables.kinds, 'hold'];

/** The fields of a shape, such as `object`. */
export function fieldsOf(name) {
    return tables.shapes.find((shape) => shape.name === name).fields;
}

/** The names of the shapes that can stand in `name`, itself included. */
export function shapesWithin(name, found = new Set()) {
    if (!found.has(name)) {
        found.add(name);
        fieldsOf(name).forEach((field) => field.shape && shapesWithin(field.shape, found));
    }
    return [...found];
}

/** What a field is when it is left out, or undefined. */
export function defaultOf(field) {
    if (field.noDefault || field.required) return undefined;
    if (field.type === 'bool') return field.fallback !== 0;
    if (field.type === 'enum') return field.names[field.fallback];
    return field.type === 'integer' || field.type === 'number'
        ? field.fallback
        : field.fallbackText;
}

/** The request fields that an operation's path holds. */
export function pathIdsOf(operation) {
    return [...(operation.path ?? '').matchAll(/\{(\w+)\}/g)].map((match) => match[1]);
}

export function pascal(name) {
    return name.replace(/(?:^|_)(\w)/g, (_, letter) => letter.toUpperCase());
}
