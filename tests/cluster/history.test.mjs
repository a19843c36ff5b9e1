// The history checker on three nodes, through each fault that a cluster must survive.
// HISTORY_ROUNDS repeats all but the failover, and HISTORY_SEED sets the choices. With
// HISTORY_OLD_BINARY the nodes begin as that, and each is upgraded when it next starts.
import assert from 'node:assert/strict';
import process from 'node:process';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkHistory } from '../durability/history_check.mjs';
import { Game, LONG_RETRY_WINDOW, record } from '../durability/history_record.mjs';
import { SHORT_LEASE, createNode, isReady, metric, ownerAmong, stopNodes, until } from './nodes.mjs';
import { startPostgres, urlOf } from './postgres.mjs';
import { startProxy } from './proxy.mjs';

const rounds = Number(process.env.HISTORY_ROUNDS ?? 1);
const seed = Number(process.env.HISTORY_SEED ?? 1);
const oldBinary = process.env.HISTORY_OLD_BINARY;
const FLAGS = [...SHORT_LEASE, ...LONG_RETRY_WINDOW, '--checkpoint-bytes', '4096', '--log-level', 'info'];

// Each takes the node that owns the world, and ends with all three running.
const FAULTS = {
    async kill(game, owner) {
        await owner.kill();
        await ownerAmong(game.without(owner));
        await game.revive(owner);
    },

    async pause(game, owner) {
        process.kill(owner.pid, 'SIGSTOP');
        await game.overtake(owner, () => process.kill(owner.pid, 'SIGCONT'));
    },

    async cutOff(game, owner) {
        owner.proxy.cut();
        await game.overtake(owner, () => sleep(100).then(() => owner.proxy.mend()));
    },

    async rollingRestart(game, owner) {
        for (const node of [owner, ...game.without(owner)]) {
            await node.stop();
            await game.revive(node);
            await game.letPlay();
        }
    },

    // The standby stops hearing first, so the primary dies with commits that only it has.
    async failover(game) {
        const primary = game.postgres;
        game.replication.cut();
        await sleep(300);
        await primary.crash();
        [game.replication, ...game.nodes.map(({ proxy }) => proxy)].forEach((proxy) => proxy.close());
        game.postgres = primary.standby;
        await game.postgres.promote();
    },
};

class ClusterGame extends Game {
    nodes = [];
    keepsTrail = !oldBinary;

    get log() {
        return this.nodes.map(({ log }) => log.slice(-1500)).join('\n');
    }

    pick() {
        return this.nodes[this.random(this.nodes.length)];
    }

    without(node) {
        return this.nodes.filter((other) => other !== node);
    }

    // On a new port, since another test may have been given the old one.
    revive(node) {
        node.port = 0;
        node.options.binary = undefined;
        return node.restart();
    }

    async addStandby() {
        this.replication = await startProxy(this.postgres.port);
        await this.postgres.addStandby(this.replication.port);
    }

    // Each node has a proxy of its own for the primary, and the standby next in its URL.
    async start() {
        const { postgres } = this;
        await stopNodes(this.nodes);
        if (!postgres.standby && this.isPlaying) {
            await this.addStandby();
        }
        const standby = postgres.standby ? [postgres.standby.port] : [];
        this.nodes.forEach(({ proxy }) => proxy.close());
        const proxies = await Promise.all([1, 2, 3].map(() => startProxy(postgres.port)));
        this.nodes = proxies.map((proxy) => {
            const url = urlOf('postgres', proxy.port, ...standby);
            return Object.assign(createNode(url, { flags: FLAGS }), { proxy });
        });
        this.nodes.forEach(({ options }) => (options.binary = this.isPlaying ? oldBinary : undefined));
        await Promise.all(this.nodes.map((node) => node.restart()));
    }

    // The pause keeps a fast machine from outrunning the world's history.
    async playOnce(actor) {
        await super.playOnce(actor);
        await sleep(10);
    }

    async letPlay() {
        const target = this.history.calls.length + 40 + this.random(80);
        await until('the callers', () => this.history.calls.length >= target);
    }

    // Once a survivor has changed a door, the old owner is asked for it.
    async overtake(owner, release) {
        const survivor = await ownerAmong(this.without(owner));
        const request = { actor: `overtaker-${this.moment}`, requestId: 'press' };
        await this.record('press', 'door-0', request, survivor);
        await Promise.all([this.record('get', 'door-0', undefined, owner), release()]);
    }

    async disturb() {
        const { failover, ...others } = FAULTS;
        for (const fault of [...Array(rounds).fill(Object.values(others)).flat(), failover]) {
            await this.letPlay();
            const owner = await ownerAmong(this.nodes);
            this.history.counts.checkpoints += await metric(owner, 'detent_checkpoints_total');
            await fault(this, owner);
            await until('every node to be ready', async () =>
                (await Promise.all(this.nodes.map(isReady))).every(Boolean));
            await this.readLog();
        }
        await this.letPlay();
    }

    stop() {
        return stopNodes(this.nodes);
    }

    async discard() {
        await Promise.all(this.nodes.map((node) => node.proxy.close() ?? node.kill()));
        this.replication?.close();
        await this.postgres.stop();
    }
}

test('no fault undoes, repeats or hides anything', async (context) => {
    const history = await record(Object.assign(new ClusterGame(seed), { postgres: await startPostgres() }));
    const { calls, log, counts } = history;
    context.diagnostic(JSON.stringify({ calls: calls.length, events: log.length, ...counts }));
    // Only a new node shows an event's item in `items` too.
    const asOld = () => JSON.parse(JSON.stringify(history), (name, value) => (name === 'items' ? undefined : value));
    checkHistory(oldBinary ? asOld() : history, !oldBinary);
    assert.ok(counts.unavailable > 0 && counts.retries > counts.unavailable, 'no fault met a call');
    assert.ok(counts.checkpoints > 0, 'no checkpoint was written');
});
