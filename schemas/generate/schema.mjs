// Small builders for JSON Schema, in the subset that draft 7 and 2020-12 share.

const LOCAL = '#/components/schemas/';

const described = (schema, description) => (description ? { ...schema, description } : schema);

export const ref = (name, description) => described({ $ref: LOCAL + name }, description);
export const string = (description) => described({ type: 'string' }, description);
export const integer = (description) =>
    described({ type: 'integer', format: 'int64' }, description);
export const number = (description) => described({ type: 'number' }, description);
export const boolean = (description) => described({ type: 'boolean' }, description);
export const list = (items, description) => described({ type: 'array', items }, description);
export const oneOf = (names, description) =>
    described({ oneOf: names.map((name) => ref(name)) }, description);
export const words = (names, description) =>
    described({ type: 'string', enum: names.filter(Boolean) }, description);

/** Members whose key ends in `?` are optional. */
export function record(description, members) {
    const keys = Object.keys(members);
    const required = keys.filter((key) => !key.endsWith('?'));
    const properties = Object.fromEntries(keys.map((key) => [key.replace('?', ''), members[key]]));
    return { type: 'object', description, ...(required.length ? { required } : {}), properties };
}

/** The same members, all optional. */
export function optional(members) {
    return Object.fromEntries(
        Object.entries(members).map(([key, value]) => [key.replace(/\??$/, '?'), value]),
    );
}

/** Those of `schemas` that `root` refers to, at any remove, by name. */
export function reachable(root, schemas) {
    const names = new Set();
    const visit = (value) => {
        for (const [, name] of JSON.stringify(value).matchAll(/"#\/components\/schemas\/(\w+)"/g)) {
            if (!schemas[name]) throw new Error(`there is no schema ${name}`);
            if (!names.has(name)) {
                names.add(name);
                visit(schemas[name]);
            }
        }
    };
    visit(root);
    return Object.fromEntries([...names].sort().map((name) => [name, schemas[name]]));
}

/** A copy in which no object may have a member that its schema does not list. */
export function closed(schema) {
    return JSON.parse(JSON.stringify(schema), (_, value) =>
        value?.type === 'object' && value.properties
            ? { ...value, additionalProperties: false }
            : value,
    );
}

/** A copy whose references point into `definitions`. */
export function selfContained(schema) {
    return JSON.parse(JSON.stringify(schema).replaceAll(LOCAL, '#/definitions/'));
}
