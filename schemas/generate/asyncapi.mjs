// The AsyncAPI document: what passes over a world's WebSocket.
import { membersOf } from './inputs.mjs';
import { bearer, schemas } from './openapi.mjs';
import { reachable, record, ref, string } from './schema.mjs';
import { tables } from './tables.mjs';

const CHANNEL = '#/channels/stream';

const DESCRIPTION =
    'The server sends hello; then, unless it resumed, a snapshot in pages; then every later ' +
    'matching event exactly once, in order, and never before it is durable. The subprotocol is ' +
    'detent.v1.json, also when none is offered, or detent.v1.bin. Close codes: 4001 the token ' +
    'expired or the key was removed; 4004 the world was deleted; 4008 the subscriber fell out of ' +
    'history or stopped reading; 1002 or 1007 it broke RFC 6455; 1009 its message was too ' +
    'large; 1012 resume after a restart.';

const text = (name, schema) => ({
    name,
    summary: schemas[schema].description,
    payload: ref(schema),
});
const inChannel = (names) => names.map((name) => ({ $ref: `${CHANNEL}/messages/${name}` }));

const messages = {
    hello: text('hello', 'HelloMessage'),
    snapshot: text('snapshot', 'SnapshotMessage'),
    events: text('events', 'EventsMessage'),
    changes: {
        name: 'changes',
        summary: 'Under detent.v1.bin, state events as docs/binary-stream.md lays them out.',
        contentType: 'application/octet-stream',
        payload: { type: 'string', format: 'binary' },
    },
    operation: text('operation', 'Operation'),
    reply: text('reply', 'ReplyMessage'),
};

function channel() {
    const stream = tables.operations.find((operation) => operation.name === 'stream');
    const filters = stream.fields.filter((field) => field.name !== 'requestId');
    const query = record('Lists are comma-separated.', {
        ...membersOf(filters),
        'token?': string('A key or a token, for clients that cannot set a header.'),
    });
    return {
        address: stream.path,
        description: DESCRIPTION,
        parameters: { world: { description: "The world's id, percent-encoded." } },
        bindings: { ws: { method: 'GET', query } },
        messages,
    };
}

export function asyncapi() {
    const channels = { stream: channel() };
    return {
        asyncapi: '3.0.0',
        info: {
            title: 'Detent stream',
            version: tables.version,
            description: "A world's events, and its operations, over one WebSocket.",
            tags: [{ name: 'stream', description: 'Follow a world and act in it.' }],
        },
        defaultContentType: 'application/json',
        servers: {
            local: {
                host: '127.0.0.1:7770',
                protocol: 'ws',
                description: 'The default address.',
                security: [{ $ref: '#/components/securitySchemes/bearer' }],
            },
        },
        channels,
        operations: {
            push: {
                action: 'send',
                description: 'The service keeps the subscriber in step.',
                channel: { $ref: CHANNEL },
                messages: inChannel(['hello', 'snapshot', 'events', 'changes']),
            },
            call: {
                action: 'receive',
                description: 'The client runs an operation, in a text or a binary frame.',
                channel: { $ref: CHANNEL },
                messages: inChannel(['operation']),
                reply: { channel: { $ref: CHANNEL }, messages: inChannel(['reply']) },
            },
        },
        components: { securitySchemes: { bearer }, schemas: reachable(channels, schemas) },
    };
}
