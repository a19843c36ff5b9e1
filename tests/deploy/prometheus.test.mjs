// /metrics and the alert rules, as Prometheus's own tool sees them.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { sourcePath, startServer } from '../support/server.mjs';

function promtool(words, input) {
    const { status, stdout, stderr, error } = spawnSync('promtool', words, { input });
    assert.equal(status, 0, `${error ?? ''}${stdout}${stderr}`);
}

test('the metrics are clean, and every one that an alert or the manual names exists', async (t) => {
    const server = await startServer({
        flags: ['--world', sourcePath('schemas/examples/demo.json'), '--max-worlds', '1'],
    });
    t.after(() => server.stop());
    for (const object of ['lever', 'door', 'nothing']) {
        await server.call('POST', `/v1/worlds/demo/objects/${object}/press`, { actor: 'ada' });
    }
    await server.call('PUT', `/v1/worlds/${encodeURIComponent('one "too" \\ många')}`, {});
    const { body: metrics } = await server.call('GET', '/metrics');
    promtool(['check', 'metrics'], metrics);

    const read = (path) => readFileSync(sourcePath(path), 'utf8');
    const manual = read('docs/operations.md');
    const named = (read('deploy/prometheus/alerts.yaml') + manual).match(
        /\bdetent_[a-z_]+\b({flag.*?})?/g,
    );
    for (const name of named) {
        assert.ok(metrics.includes(`\n${name}`), `${name} is not a metric`);
    }
    for (const [, name] of metrics.matchAll(/^# TYPE (\S+)/gm)) {
        assert.ok(manual.includes(name), `the manual lacks ${name}`);
    }
});

test('each alert fires on its fault and not before', () => {
    promtool(['check', 'config', '--syntax-only', sourcePath('deploy/prometheus/scrape.yaml')]);
    promtool(['test', 'rules', sourcePath('tests/deploy/alerts.yaml')]);
});
