// What every client must come through, against the real service. hosts.mjs says how to take part.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { startServer } from '../support/server.mjs';
import { launchHost } from './hosts.mjs';
import { loseTheAnswer } from './proxy.mjs';
import { DOOR_AND_GEM } from './worlds.mjs';

const KEY = 'a-key-for-the-scenarios-0123456789abcdef';
const FIRST_LINES = ['door is 0', 'gem is 0'];
const TURNED_AWAY = /^reconnecting (token_expired|unauthorized)/i;

const mint = async (world, ttlMs) =>
    (await world.call('POST', '/tokens', { role: 'server', ttlMs })).token;

/** Adds what a later service might: a member everywhere, a type of event, and a kind of object. */
function fromTheFuture(json) {
    if (Array.isArray(json)) return json.map(fromTheFuture);
    if (json === null || typeof json !== 'object') return json;
    const members = Object.entries(json).map(([name, value]) => [name, fromTheFuture(value)]);
    const changed = { weather: { kind: 'rain', drops: [1, null, {}] }, ...Object.fromEntries(members) };
    if (json.kind === 'pickup') changed.kind = 'meteor';
    if (json.events?.length) {
        const { seq, at } = json.events[0];
        const strange = [{ type: 'eclipse', seq, at, object: 'door', value: 9, serial: 99 }];
        changed.events = [...strange, ...changed.events];
    }
    return changed;
}

const SCENARIOS = {
    async 'it says that the service is away, and joins when it comes'({ launch }) {
        const host = await launch({ prepare: (proxy) => (proxy.isAway = true) });
        await host.expectStatus(/^reconnecting/i);
        host.proxy.isAway = false;
        await host.expect(...FIRST_LINES);
        await host.expectStatus(/^live/i);
        await host.finish();
    },

    async 'a kill -9 and a clean restart lose no change and repeat none'({ launchLive, server }) {
        const { world, proxy, expect, finish } = await launchLive();
        await world.press('door');
        await expect('door goes from 0 to 1');

        proxy.isAway = true;
        await server.restart();
        await world.press('door');
        await world.press('gem');
        proxy.isAway = false;
        await expect('door goes from 1 to 0', 'gem goes from 0 to 3');

        await server.stop();
        await server.restart();
        await world.call('DELETE', '/objects/gem');
        await world.press('door');
        await expect('gem is gone', 'door goes from 0 to 1');
        await finish();
    },

    async 'a world made anew during an outage is delivered afresh'({ launchLive }) {
        const { world, proxy, expect, finish } = await launchLive();
        await world.press('door');
        await expect('door goes from 0 to 1');
        proxy.isAway = true;
        proxy.cutStreams();
        await world.call('DELETE', '');
        await world.call('PUT', '', { objects: DOOR_AND_GEM.objects.slice(0, 1) });
        proxy.isAway = false;
        await expect('door is 0', 'gem is gone');
        await world.press('door');
        await expect('door goes from 0 to 1');
        await finish();
    },

    async 'it says that its token has expired, and resumes with a new one'({ launch, launchLive, can }) {
        const brief = (world) => mint(world, 1000);
        if (!can('renew')) return (await launch({ token: brief })).expectStatus(TURNED_AWAY);
        const { world, proxy, renew, expect, expectStatus, finish } = await launchLive();
        renew(await brief(world));
        // A stream keeps the token that it began with, and the host may not have the new one yet.
        const cutter = setInterval(() => proxy.cutStreams(), 1500);
        await expectStatus(TURNED_AWAY).finally(() => clearInterval(cutter));
        await world.press('door');
        renew(await mint(world));
        await expect('door goes from 0 to 1');
        return finish();
    },

    async 'types, kinds and members that it does not know change nothing'({ launchLive, can }) {
        const host = await launchLive({ prepare: (proxy) => (proxy.rewrite = fromTheFuture) });
        await host.world.press('door');
        await host.expect('door goes from 0 to 1');
        if (can('press')) {
            host.press('gem');
            await host.expect('gem goes from 0 to 3', 'committed gem.red');
        }
        await host.world.call('DELETE', '/objects/gem');
        await host.expect('gem is gone');
        assert.doesNotMatch(host.statuses.join('\n'), /^reconnecting/im);
        await host.finish();
    },

    async 'a wrong key is named, and its press is not retried'({ launch, can }) {
        const { proxy, press, expect, expectStatus } = await launch({ token: 'wrong' });
        if (can('press')) {
            press('door');
            await expect(/^unauthorized: /);
        }
        for (let i = 0; i < 2; i++) await expectStatus(/^reconnecting unauthorized/i);
        assert.ok(proxy.posts.length <= 1, `${proxy.posts}`);
    },
};

const WITH_PRESS = {
    async 'a press while the service is away happens once it is back'({ launchLive, server }) {
        const { world, press, expect, expectStatus, finish } = await launchLive();
        await server.kill();
        press('door');
        await expectStatus(/^reconnecting/i).finally(() => server.restart());
        await expect('door goes from 0 to 1', 'committed');
        assert.equal((await world.get('door')).serial, 2);
        await finish();
    },

    async 'a press whose answer is lost in a kill -9 is granted once'({ launchLive, server }) {
        const { world, proxy, press, expect, finish } = await launchLive();
        await world.call('PUT', '/consumers/bag');
        proxy.meddlers.push(async (forward, response) => {
            await forward();
            // A press on a socket is retried as soon as that closes, and only what gets through counts.
            proxy.isAway = true;
            await server.restart();
            proxy.isAway = false;
            response.destroy();
        }, loseTheAnswer);
        press('gem');
        await expect('gem goes from 0 to 3', 'committed gem.red');
        assert.equal(proxy.posts.length, 3);
        press('gem');
        await expect('refused Already taken');
        assert.equal((await world.call('GET', '/consumers/bag')).events.length, 1);
        await finish();
    },
};

const WITH_STREAM = {
    async 'it stops when its world is deleted'({ launchLive, can }) {
        const { world, press, expect, expectStatus, finish } = await launchLive();
        await world.call('DELETE', '');
        await world.call('PUT', '', DOOR_AND_GEM);
        await expectStatus(/^closed world_deleted/i);
        if (!can('press')) return;
        // A call still gets its answer, and the new world is not delivered.
        await world.press('gem');
        press('gem');
        await expect('refused Already taken');
        await finish();
    },
};

/**
 * Adds the scenarios as tests. Call it at the top of a test file, with `await`.
 * @param {Record<string, {start: Function, lacks?: ('press' | 'renew' | 'stream')[]}>} hosts
 */
export async function playScenarios(hosts) {
    const server = await startServer({ key: KEY });
    after(() => server.stop());
    for (const [name, { start, lacks = [] }] of Object.entries(hosts)) {
        const can = (what) => !lacks.includes(what);
        const all = { ...SCENARIOS, ...(can('press') && WITH_PRESS), ...(can('stream') && WITH_STREAM) };
        for (const [title, play] of Object.entries(all)) {
            test(`${name}: ${title}`, (t) => play({ ...launchersFor(t, server, start), server, can }));
        }
    }
}

function launchersFor(t, server, start) {
    const launch = ({ token = KEY, prepare } = {}) =>
        launchHost(t, server, start, {
            token,
            prepare(proxy) {
                proxy.watches = (request) => /\/press|"press"/.test(request);
                prepare?.(proxy);
            },
        });
    async function launchLive(options) {
        const host = await launch(options);
        await host.expect(...FIRST_LINES);
        await host.expectStatus(/^live/i);
        return host;
    }
    return { launch, launchLive };
}
