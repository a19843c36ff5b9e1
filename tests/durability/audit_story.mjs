// What the audit trail must do on every store. The services run with FLAGS, so that history is short.
import assert from 'node:assert/strict';
import { call, insist, until } from '../cluster/nodes.mjs';

export const FLAGS = ['--history-events', '20'];
export const HOSTILE = `x'); DROP TABLE audit; -- "%_\\* OR é`;
const HOUR = { auditMs: 3600000, clock: 'manual' };
const objects = [
    { id: 'lamp', preset: 'toggle' },
    { id: 'rack', preset: 'instant', item: 'sword', custom: { wear: 1 } },
    { id: 'chest', preset: 'instant', loot: [{ item: 'coin', count: 3 }] },
    { id: 'lift', preset: 'hold', holdMs: 10, coop: { min: 2 }, item: 'gem' },
    { id: HOSTILE, preset: 'instant', item: HOSTILE },
];

/** Every page of a search. `world` is undefined for that of all worlds. */
export async function search(node, world, filter = {}) {
    const found = [];
    for (let after = ''; after !== undefined; ) {
        const path = world ? `/v1/worlds/${world}/commits` : '/v1/commits';
        const { status, body } = await node.call('GET', `${path}?${new URLSearchParams({ ...filter, after })}`);
        assert.equal(status, 200, JSON.stringify(body));
        assert.ok(body.commits.length <= (filter.limit ?? 1000));
        found.push(...body.commits);
        after = body.next;
    }
    return found;
}

const runsOf = (commits) => commits.map(({ run }) => run);

/** Gives what the presses committed, newest first. */
export async function pressAll(node, world, presses) {
    const { results } = await insist(node, `POST ${world}/batch`, { ops: presses.map((press) => ({ op: 'press', ...press })) });
    return results.map(({ run, items = [] }) => ({ world, ...run, run: run.id, items })).reverse();
}

const FILTERS = [
    {},
    { limit: 7 },
    { object: 'rack', limit: 33 },
    { actor: 'p3' },
    { item: 'coin', actor: 'p1', limit: 2 },
    { item: 'sword', object: 'chest' },
    { item: HOSTILE },
    { object: HOSTILE, actor: HOSTILE },
    { actor: '%' },
];

export async function checkSearches(node, made, worlds = []) {
    for (const filter of FILTERS) {
        const { object, actor, item } = filter;
        const due = made.filter(
            (commit) =>
                (!object || commit.object === object) &&
                (!actor || commit.actor === actor) &&
                (!item || commit.items.some((granted) => granted.item === item)),
        );
        assert.deepEqual(runsOf(await search(node, undefined, filter)), runsOf(due), JSON.stringify(filter));
        for (const world of worlds) {
            const own = runsOf(due.filter((commit) => commit.world === world));
            assert.deepEqual(runsOf(await search(node, world, filter)), own, JSON.stringify(filter));
            assert.deepEqual(runsOf(await search(node, undefined, { ...filter, world })), own);
        }
    }
}

/** Fills two worlds, and gives their commits, newest first. */
export async function playMatches(node) {
    const made = [];
    for (const world of ['a', 'b']) {
        await insist(node, `PUT ${world}`, { settings: HOUR, objects });
    }
    for (const [world, count] of [['a', 150], ['b', 40], ['a', 3]]) {
        const presses = Array.from({ length: count }, (_, i) => ({ object: objects[i % 3].id, actor: `p${i % 5}` }));
        made.unshift(...(await pressAll(node, world, [{ object: HOSTILE, actor: HOSTILE }, ...presses])));
    }
    return made;
}

/** `sql` gives a query's rows as lines, with | between the columns. */
export async function checkView(sql, made) {
    const lines = made.map(({ world, run, object, command, actor, items: [granted] }) =>
        [world, run, object, command, actor, granted?.item, granted?.count].join('|'),
    );
    const rows = await sql('SELECT world, run, object, command, actor, item, count FROM detent_commits');
    assert.deepEqual(rows.split('\n').sort(), lines.sort());
    const recent = `SELECT count(*) FROM detent_commits WHERE unix_ms BETWEEN ${Date.now() - 600000} AND ${Date.now()}`;
    assert.equal(await sql(`${recent} AND item IS NULL AND count IS NULL`), `${made.filter(({ items }) => !items.length).length}`);
}

export async function checkTimes(node) {
    const all = await search(node);
    const times = all.map(({ unixMs }) => unixMs);
    assert.deepEqual(times, [...times].sort((x, y) => y - x));
    assert.deepEqual(await search(node, 'a'), all.filter(({ world }) => world === 'a'));
    const [since, until] = [times.at(-20), times[10]];
    for (const range of [{ since }, { until }, { since, until }, { since, until: since }]) {
        const due = all.filter(({ unixMs }) => unixMs >= (range.since ?? 0) && unixMs <= (range.until ?? Infinity));
        assert.deepEqual(await search(node, undefined, range), due);
        assert.deepEqual(await search(node, 'a', { ...range, item: 'coin' }), due.filter(({ world, object }) => world === 'a' && object === 'chest'));
    }
}

export async function checkLives(node) {
    await insist(node, 'PUT c', { settings: HOUR, objects });
    await pressAll(node, 'c', ['ada', 'bo'].map((actor) => ({ object: 'lift', actor })));
    await insist(node, 'POST c/clock', { advanceMs: 10 });
    const [lift] = await search(node, undefined, { actor: 'bo', item: 'gem' });
    assert.deepEqual([lift.actor, lift.participants], ['ada', ['ada', 'bo']]);
    await pressAll(node, 'c', Array(30).fill({ object: 'lamp', actor: 'cy' }));
    const { next } = await insist(node, 'GET c/commits?limit=1');
    await insist(node, 'DELETE c');

    // The new life keeps only its middle third, and history has the end of its last.
    const thirds = [];
    for (const auditMs of [0, HOUR.auditMs, 0]) {
        await insist(node, 'PUT c', { settings: { ...HOUR, auditMs }, objects });
        thirds.push(runsOf(await pressAll(node, 'c', Array(30).fill({ object: 'rack', actor: 'di' }))));
    }
    const own = runsOf(await search(node, 'c', { limit: 4 }));
    assert.ok(own.length > 30 && own.length < 60);
    assert.deepEqual(own, [...thirds[2].slice(0, own.length - 30), ...thirds[1]]);
    assert.equal((await search(node, undefined, { world: 'c' })).length, 61);
    assert.equal((await call(node, `GET c/commits?after=${next}`)).body.code, 'foreign_cursor');
}

/** Leaves as many commits to expire, and waits until `isGone` says that the store has deleted them. */
export async function letExpire(node, count, isGone) {
    await insist(node, 'PUT brief', { settings: { auditMs: 1 }, objects });
    for (let done = 0; done < count; done += 1000) {
        await pressAll(node, 'brief', Array.from({ length: 1000 }, (_, i) => ({ object: 'rack', actor: `a${done + i}` })));
    }
    await insist(node, 'DELETE brief');
    await until('the commits to be deleted', isGone);
    assert.deepEqual(await search(node, undefined, { world: 'brief' }), []);
}
