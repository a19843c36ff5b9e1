// What a studio might write instead: doors in SQLite, answered and pushed after a shared commit.
// It has no rules, history or credentials. Usage: bun bun.js DATABASE. It prints its port.
/* global Bun */
import { Database } from 'bun:sqlite';

const DOORS = 10000;
const JSON_TYPE = { headers: { 'Content-Type': 'application/json' } };

const database = new Database(Bun.argv[2]);
for (const setting of ['locking_mode = EXCLUSIVE', 'journal_mode = WAL', 'synchronous = FULL']) {
    database.run(`PRAGMA ${setting}`);
}
database.run('CREATE TABLE door (id INTEGER PRIMARY KEY, open INTEGER, serial INTEGER)');
const save = database.prepare(
    'INSERT INTO door VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET open = ?2, serial = ?3',
);
const saveAll = database.transaction((presses) => {
    for (const { door, serial } of presses) {
        save.run(door, serial % 2, serial);
    }
});

const serials = new Uint32Array(DOORS);
const waiting = [];

function commit() {
    const presses = waiting.splice(0);
    saveAll(presses);
    presses.forEach(({ onDurable }) => onDurable());
}

async function press(request) {
    const door = Number(request.params.id.slice(1));
    const { actor } = await request.json();
    if (serials[door] === undefined || typeof actor !== 'string') {
        return new Response('no such door, or no actor', { status: 400 });
    }
    const serial = ++serials[door];
    if (waiting.length === 0) {
        setImmediate(commit);
    }
    await new Promise((onDurable) => waiting.push({ door, serial, onDurable }));
    const change = `{"door":${door},"open":${serial % 2 === 1},"serial":${serial}}`;
    server.publish('changes', change);
    return new Response(change, JSON_TYPE);
}

const server = Bun.serve({
    hostname: '127.0.0.1',
    port: 0,
    routes: {
        '/v1/worlds/w0/objects/:id/press': { POST: press },
        '/v1/worlds/w0/stream': (request) =>
            server.upgrade(request) ? undefined : new Response(null, { status: 426 }),
    },
    websocket: { open: (socket) => socket.subscribe('changes'), message() {} },
});
console.log(String(server.port));
