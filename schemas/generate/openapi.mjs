// The OpenAPI document, from the operation table.
import { answerOf, answerSchemas } from './answers.mjs';
import { eventSchemas } from './events.mjs';
import { inputSchemas, schemaOf } from './inputs.mjs';
import { reachable, ref, string } from './schema.mjs';
import { pascal, pathIdsOf, tables } from './tables.mjs';

export const schemas = { ...inputSchemas, ...eventSchemas, ...answerSchemas };

const TAGGED = ['apply', 'get_world', 'get_mesh', 'put_level', 'get_level'];
const HEADERS = { ifMatch: 'If-Match', ifNoneMatch: 'If-None-Match' };
const CREATORS = ['apply', 'spawn', 'ack', 'put_blocker', 'put_level'];

// The first whose pattern fits the path.
const TAGS = [
    ['runs', /\/(press|cancel|commit|arrive|renew|runs\/.*)$/, 'Press, and see a run to its end.'],
    ['objects', /\/objects/, 'Get, list, spawn, set, fire and remove objects.'],
    ['walls', /\/(blockers|meshes)\//, 'What blocks line of sight.'],
    ['actors', /\/actors/, "Actors' tags, poses and focus."],
    ['events', /\/(events|stream|commits|consumers\/.*)$/, 'Follow what happens, and search what has.'],
    ['levels', /^\/v1\/levels/, 'Documents that many worlds are made from.'],
    ['worlds', /^\/v1\/(worlds|check)/, 'Documents, batches, clocks, tokens and counters.'],
    ['service', /./, 'Health, metrics and this document.'],
];

const tagsOf = (path) => [TAGS.find(([, pattern]) => pattern.test(path))[0]];
const json = (schema) => ({ 'application/json': { schema } });
const problem = { $ref: '#/components/responses/Problem' };
const common = (name) => ({ $ref: `#/components/parameters/${name}` });

export function describeRoles(operation) {
    const names = operation.roles.map((role) => (role ? `${role}s` : 'guests')).reverse();
    return names.join(', ');
}

function queryParameter(field) {
    const { description, ...schema } =
        field.type === 'vector'
            ? { description: field.description, type: 'array', items: { type: 'number' }, minItems: 2, maxItems: 3 }
            : schemaOf(field);
    const commas = schema.type === 'array' || field.type === 'id_list' ? { style: 'form', explode: false } : {};
    return { name: field.name, in: 'query', description, ...commas, schema };
}

function headerParameter({ name }) {
    const description = 'A list of entity tags, or *, as in RFC 9110.';
    return { name: HEADERS[name], in: 'header', description, schema: string() };
}

function parametersOf(operation, hasJsonFields) {
    const inPath = pathIdsOf(operation);
    const inQuery = operation.fields.filter(
        (field) => !hasJsonFields && !inPath.includes(field.name) && field.name !== 'requestId',
    );
    return [
        ...inPath.map(common),
        ...inQuery.map(queryParameter),
        ...operation.fields.filter(({ name }) => HEADERS[name]).map(headerParameter),
        ...(operation.name === 'stream' ? [common('token')] : []),
        ...(operation.inMessage && operation.methods[0] !== 'get' ? [common('requestId')] : []),
    ];
}

function responsesOf(operation) {
    if (operation.name === 'stream') {
        const description = 'A WebSocket, as asyncapi.json describes it.';
        return { 101: { description }, default: problem };
    }
    const name = answerOf(operation.name);
    const headers = { ETag: { description: 'Changes when the content does.', schema: string() } };
    const tagged = TAGGED.includes(operation.name) ? { headers } : {};
    const answer = (description) => ({ description, content: json(ref(name)), ...tagged });
    const notModified = { 304: { description: 'If-None-Match has its ETag.', headers } };
    return {
        200: answer(schemas[name].description),
        ...(operation.name === 'get_mesh' ? notModified : {}),
        ...(CREATORS.includes(operation.name) ? { 201: answer('It was created.') } : {}),
        default: problem,
    };
}

function routeOf(operation, method) {
    const isAlias = method === 'post' && operation.methods.includes('put');
    const hasBody = method === 'post' || method === 'put';
    const isDocument = operation.body === 'document';
    const body = ref(isDocument ? 'Document' : `${pascal(operation.name)}Request`);
    return {
        operationId: operation.name + (isAlias ? '_by_post' : ''),
        summary: operation.summary,
        description:
            (isAlias ? 'The same as PUT, for clients that have only POST. ' : '') +
            `For ${describeRoles(operation)}.`,
        tags: tagsOf(operation.path),
        parameters: parametersOf(operation, hasBody && !isDocument),
        ...(hasBody ? { requestBody: { content: json(body) } } : {}),
        responses: responsesOf(operation),
    };
}

function serviceRoute(operationId, summary, content, isOpen) {
    return {
        get: {
            operationId,
            summary,
            description: isOpen ? 'Needs no credentials.' : 'Needs credentials if there is a key.',
            tags: ['service'],
            ...(isOpen ? { security: [] } : {}),
            responses: { 200: { description: summary, content }, default: problem },
        },
    };
}

function paths() {
    const all = {};
    for (const operation of tables.operations) {
        for (const method of operation.methods) {
            (all[operation.path] ??= {})[method] = routeOf(operation, method);
        }
    }
    const health = json(ref('Health'));
    const text = { 'text/plain': { schema: string() } };
    return {
        ...all,
        '/v1/openapi.json': serviceRoute('openapi', 'This document.', json({ type: 'object' })),
        '/healthz': serviceRoute('health', 'The process runs.', health, true),
        '/readyz': serviceRoute('readiness', 'Every world can be served.', health, true),
        '/metrics': serviceRoute('metrics', "Metrics in Prometheus's text format.", text),
    };
}

function parameters() {
    const inPath = (name) => ({
        name,
        in: 'path',
        required: true,
        description: `The ${name}'s id, percent-encoded.`,
        schema: ref('Id'),
    });
    const ids = [...new Set(tables.operations.flatMap(pathIdsOf))];
    return {
        ...Object.fromEntries(ids.map((name) => [name, inPath(name)])),
        requestId: {
            name: 'Idempotency-Key',
            in: 'header',
            description: 'Makes a write safe to repeat; the same as requestId in the body.',
            schema: ref('Id'),
        },
        token: {
            name: 'token',
            in: 'query',
            description: 'A key or a token, for clients that cannot set a header.',
            schema: string(),
        },
    };
}

export const bearer = {
    type: 'http',
    scheme: 'bearer',
    description: 'A key, or an HS256 JWT for one world. A service with no key needs neither.',
};

export function openapi() {
    const responses = {
        Problem: {
            description: "An error. A game's refusal is not one: it has status 200.",
            headers: {
                'Retry-After': {
                    description: 'Seconds to wait. It comes only where waiting may help.',
                    schema: { type: 'integer' },
                },
            },
            content: { 'application/problem+json': { schema: ref('Problem') } },
        },
    };
    const used = { paths: paths(), responses, parameters: parameters() };
    return {
        openapi: '3.1.0',
        info: {
            title: 'Detent',
            version: tables.version,
            description:
                "Owns a multiplayer game's interactable objects. The schemas give the plain " +
                'spelling of input; other cases, snake_case and numbers in quotes are read too, ' +
                'and an unknown field is an error. Ignore what you do not know in an answer.',
        },
        servers: [{ url: 'http://127.0.0.1:7770', description: 'The default address.' }],
        security: [{ bearer: [] }, {}],
        tags: TAGS.map(([name, , description]) => ({ name, description })),
        paths: used.paths,
        components: {
            securitySchemes: { bearer },
            parameters: used.parameters,
            responses,
            schemas: reachable(used, schemas),
        },
    };
}
