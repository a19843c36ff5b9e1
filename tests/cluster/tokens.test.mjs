// Tokens while an upgrade is pending. No released binary runs here: a row stands for its lease, and
// an owner is taken for a released one until it has said hello, so for the first call on a link.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { call, insist, metric, startNodes } from './nodes.mjs';
import { UNSYNCED, startPostgres } from './postgres.mjs';

const key = 'k'.repeat(40);
const DOCUMENT = { settings: { guests: true }, objects: [{ id: 'lamp', preset: 'toggle' }] };
let postgres;

before(async () => (postgres = await startPostgres(UNSYNCED)));
after(() => postgres.stop());

test("a node checks a token's life itself before it asks an owner that may not", async (context) => {
    const url = postgres.url();
    await (await startNodes(context, [url]))[0].stop();
    await postgres.sql(`ALTER TABLE detent_nodes DROP CONSTRAINT upgrade_this_node_to_format_2;
        UPDATE detent_format SET version = 1;
        INSERT INTO detent_nodes VALUES (7, '127.0.0.1:1', ${Date.now() + 600000})`);
    const [owner, second, third] = await startNodes(context, [url, url, url], { key });
    await insist(owner, 'PUT w', DOCUMENT);
    const guest = await insist(owner, 'POST w/tokens', {}, { token: null });
    const press = (node) => call(node, 'POST w/objects/lamp/press', {}, guest);
    assert.equal((await press(second)).body.outcome, 'committed');
    assert.equal((await insist(owner, 'GET w/stats')).presses, 1);

    const renewal = await call(second, 'POST w/tokens', {}, guest);
    assert.deepEqual([renewal.body.code, renewal.headers.get('retry-after')], ['upgrade_pending', '1']);

    await insist(owner, 'DELETE w');
    await insist(owner, 'PUT w', DOCUMENT);
    const refusals = (node) => metric(node, 'detent_errors_total{code="unauthorized",status="401"}');
    assert.equal((await press(third)).status, 401);
    assert.deepEqual([await refusals(third), await refusals(owner)], [1, 0]);
    assert.equal((await press(second)).status, 401);
    assert.deepEqual([await refusals(second), await refusals(owner)], [0, 1]);
});
