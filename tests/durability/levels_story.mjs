// What levels do on every store. `nodes` are one service, or those of a cluster, asked in turn.
import assert from 'node:assert/strict';

export const wall = (x, id = 'wall') => ({
    id,
    vertices: [x, -500, -500, x, 500, -500, x, 0, 900],
    triangles: [0, 1, 2],
});

/** The wall hides the lamp from an actor at the origin if `x` is from 0 to 100. */
export const arena = (x, more = {}) => ({
    meshes: [wall(x)],
    blockers: [{ id: 'screen', mesh: 'wall' }],
    objects: [{ id: 'lamp', preset: 'toggle', position: [100, 0, 0] }],
    ...more,
});

export class Studio {
    turn = 0;

    constructor(nodes) {
        this.nodes = nodes;
    }

    /** `line` is a method and a path under /v1/. */
    call(line, body, options) {
        const [method, path] = line.split(' ');
        return this.nodes[this.turn++ % this.nodes.length].call(method, `/v1/${path}`, body, options);
    }

    async ok(line, body, options) {
        const answer = await this.call(line, body, options);
        assert.ok(answer.status < 300, `${line}: ${JSON.stringify(answer.body)}`);
        return answer.body;
    }

    async refused(line, body, code, words, options) {
        const { body: problem } = await this.call(line, body, options);
        assert.equal(problem.code, code, `${line}: ${JSON.stringify(problem)}`);
        assert.match(JSON.stringify(problem), words);
    }

    async isHidden(world) {
        const pose = { position: [0, 0, 0], eye: [0, 0, 0] };
        const { reason, outcome } = await this.ok(`POST worlds/${world}/objects/lamp/press`, { actor: 'ada', pose });
        assert.ok(reason === 'no_line_of_sight' || outcome === 'committed', reason);
        return outcome !== 'committed';
    }

    async revisions(worlds) {
        const shown = await Promise.all(worlds.map((world) => this.ok(`GET worlds/${world}`)));
        return shown.map(({ revision }) => revision);
    }
}

export async function checkRevisions(studio) {
    const put = async (document, options) => {
        const { status, body } = await studio.call('PUT levels/r', document, options);
        return [status, body.revision];
    };
    assert.deepEqual(await put(arena(50)), [201, 1]);
    const respelt = `// the same\n${JSON.stringify(arena(50), null, 4).replace('objects', 'Objects')}`;
    assert.deepEqual(await put(respelt), [200, 1]);
    const got = await studio.call('GET levels/r');
    assert.deepEqual(got.body.document.meshes, [wall(50)]);
    assert.deepEqual(await put(got.body.document), [200, 1]);

    const guarded = { headers: { 'if-match': got.headers.get('etag') } };
    const racers = await Promise.all([60, 70, 80].map((x) => put(arena(x), guarded)));
    assert.deepEqual(racers.map(([status]) => status).sort(), [200, 412, 412]);
    await studio.refused('DELETE levels/r', undefined, 'precondition_failed', /'r'/, guarded);
    assert.deepEqual(await put(arena(50)), [200, 3]);
    const unguarded = await Promise.all([10, 20, 30, 40].map((x) => put(arena(x))));
    assert.deepEqual(unguarded.map(([, revision]) => revision).sort(), [4, 5, 6, 7]);

    await studio.refused('PUT levels/r', { objects: [{ id: 'a', preset: 'dor' }] }, 'invalid_document', /dor/);
    await studio.refused('PUT levels/r', '', 'invalid_document', /empty/);
    await studio.refused('GET levels/r?revision=8', undefined, 'unknown_revision', /revision 8.*latest is 7/);
    await studio.ok('DELETE levels/r');
    for (const line of ['GET levels/r', 'DELETE levels/r', 'POST levels/r/rollout', 'PUT worlds/none?level=r']) {
        await studio.refused(line, undefined, 'unknown_level', /'r'/);
    }
    assert.equal((await studio.call('GET worlds/none')).status, 404);
    assert.deepEqual(await put(arena(40)), [201, 8]);

    const odd = "r'); DROP TABLE levels; --/é";
    await studio.ok(`PUT levels/${encodeURIComponent(odd)}`, {});
    const page = await studio.ok('GET levels?after=q&limit=1');
    assert.deepEqual([page.levels.map(({ id, revision }) => [id, revision]), page.next], [[['r', 8]], 'r']);
    const last = await studio.ok('GET levels?after=r&limit=1');
    assert.deepEqual([last.levels[0].id, last.next], [odd, undefined]);
}

/** It leaves what checkSurvivors expects. */
export async function checkRollout(studio) {
    const settings = { poseTtlMs: 5000, publicRuns: true };
    await studio.ok('PUT levels/arena', arena(50, { settings }));
    const made = await studio.call('PUT worlds/a?level=arena');
    assert.deepEqual([made.status, made.body.level, made.body.revision], [201, 'arena', 1]);
    assert.deepEqual(made.body.changes.added.ids, ['lamp']);
    await studio.ok('PUT worlds/own?level=arena', { settings: { poseTtlMs: 7000 } });
    await studio.ok('PUT worlds/manual?level=arena', { settings: { clock: 'manual' } });
    for (const world of ['stuck', 'detached', 'pinned', 'gone']) {
        await studio.ok(`PUT worlds/${world}?level=arena`);
    }
    const again = await studio.call('PUT worlds/a?level=arena');
    assert.equal(again.headers.get('etag'), made.headers.get('etag'));
    await studio.refused('PUT worlds/a?level=arena', { objects: [] }, 'invalid_document', /only settings/);
    await studio.refused('PUT worlds/a?level=arena&revision=2', '', 'unknown_revision', /revision 2/);
    await studio.refused('PUT worlds/a?level=', '', 'missing_field', /level/);
    assert.equal((await studio.ok('PUT worlds/detached', { public: 1 })).level, undefined);
    await studio.ok('PUT worlds/pinned/blockers/mine', { mesh: 'wall' });
    // The next revision takes the lamp's position, which this needs.
    await studio.ok('PUT worlds/stuck/objects/moth', { preset: 'toggle', parent: 'lamp', position: [0, 0, 1] });
    await studio.ok('DELETE worlds/gone');
    assert.equal(await studio.isHidden('a'), true);

    const bell = { id: 'bell', preset: 'toggle' };
    const faulty = arena(50, { objects: [{ id: 'lamp', preset: 'toggle' }, bell] });
    await studio.ok('PUT levels/arena', faulty);
    const stuck = await studio.ok('GET worlds/stuck/export');
    const dry = await studio.ok('POST levels/arena/rollout?dryRun=true');
    assert.deepEqual(await studio.revisions(['a', 'own', 'stuck']), [1, 1, 1]);
    const real = await studio.ok('POST levels/arena/rollout');
    for (const { updated, failed, failedCount, worlds } of [dry, real]) {
        assert.deepEqual([updated, failedCount, failed[0].world], [4, 1, 'stuck']);
        assert.deepEqual(failed[0].findings.map(({ code, pointer }) => [code, pointer]), [['unknown_parent', '/objects/0']]);
        assert.deepEqual(worlds.map(({ world }) => world).sort(), ['a', 'manual', 'own', 'pinned']);
        assert.deepEqual([worlds[0].changes.added.ids, worlds[0].changes.meshes], [['bell'], false]);
    }
    assert.deepEqual(await studio.ok('GET worlds/stuck/export'), stuck);
    assert.deepEqual(await studio.revisions(['a', 'own', 'stuck', 'detached']), [2, 2, 1, undefined]);

    const moved = { meshes: [wall(300, 'far')], blockers: [{ id: 'screen', mesh: 'far' }] };
    await studio.ok('PUT levels/arena', arena(0, { ...moved, settings: { ...settings, clock: 'real' } }));
    assert.equal((await studio.ok('POST levels/arena/rollout')).updated, 5);
    await studio.ok('PUT levels/arena', arena(60, { settings: { clock: 'manual' } }));
    const { updated, failed } = await studio.ok('POST levels/arena/rollout');
    assert.deepEqual([updated, failed.length, failed[0].findings[0].code], [1, 4, 'clock_fixed']);
    await studio.ok('PUT worlds/late?level=arena&revision=3');
    await studio.ok('DELETE levels/arena');
    await checkSurvivors(studio);
}

/** They have outlived their level. */
export async function checkSurvivors(studio) {
    const worlds = ['a', 'own', 'stuck', 'late', 'pinned', 'manual', 'detached'];
    assert.deepEqual(await studio.revisions(worlds), [3, 3, 3, 3, 3, 4, undefined]);
    const hidden = await Promise.all(worlds.map((world) => studio.isHidden(world)));
    assert.deepEqual(hidden, [false, false, false, false, true, true, true]);
    assert.deepEqual((await studio.ok('GET worlds/pinned/export')).meshes, [wall(50), wall(300, 'far')]);
    const { settings } = await studio.ok('GET worlds/own');
    assert.deepEqual([settings.poseTtlMs, settings.publicRuns], [7000, true]);
    await studio.refused('GET levels/arena', undefined, 'unknown_level', /arena/);
}

/** Makes worlds that are behind, and rolls out until `crash` has ended one of the nodes. */
export async function crashInRollout(studio, crash) {
    const crowd = (name) => ({
        objects: [...arena(0).objects, ...Array.from({ length: 150 }, (_, i) => ({ id: `o${i}`, preset: 'door', name }))],
    });
    const worlds = Array.from({ length: 48 }, (_, i) => `m${i}`);
    await studio.ok('PUT levels/crowd', arena(50, crowd('old')));
    await studio.ok('PUT worlds/m0?level=crowd');
    await Promise.all(worlds.slice(1).map((world) => studio.ok(`PUT worlds/${world}?level=crowd`)));
    await studio.ok('PUT levels/crowd', arena(300, crowd('new')));
    const { cursor } = await studio.ok('GET worlds/m0');
    const rollout = studio.nodes[0].call('POST', '/v1/levels/crowd/rollout').catch(() => {});
    await studio.nodes[0].call('GET', `/v1/worlds/m0/events?after=${cursor}&waitMs=25000&limit=1`);
    await crash();
    await rollout;
    return worlds;
}

/** Each world is wholly at one revision, and calling again updates exactly those that are behind. */
export async function finishRollout(studio, worlds) {
    const revisions = await studio.revisions(worlds);
    for (const [i, world] of worlds.entries()) {
        const { objects } = await studio.ok(`GET worlds/${world}/objects`);
        const names = new Set(objects.filter(({ id }) => id !== 'lamp').map(({ name }) => name));
        assert.deepEqual([...names], [revisions[i] === 1 ? 'old' : 'new']);
        assert.equal(await studio.isHidden(world), revisions[i] === 1);
    }
    const behind = revisions.filter((revision) => revision === 1).length;
    const { updated, failed } = await studio.ok('POST levels/crowd/rollout');
    assert.deepEqual([updated, failed], [behind, []]);
    assert.deepEqual(new Set(await studio.revisions(worlds)), new Set([2]));
    return behind;
}
