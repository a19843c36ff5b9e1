// The settings in the image and the manifests, given to the real binary. No engine runs here.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import process from 'node:process';
import { test } from 'node:test';

import { sourcePath, startServer } from '../support/server.mjs';

const key = 'a-key-for-the-manifests-0123456789abcdef';
const read = (path) => readFileSync(sourcePath(path), 'utf8');

test("the image's address takes IPv4 and IPv6, and passes its health check", async (t) => {
    const [, host] = /DETENT_LISTEN=(\S+):7770/.exec(read('deploy/container/Containerfile'));
    const server = await startServer({ key, flags: ['--listen', `${host}:0`] });
    t.after(() => server.stop());
    assert.equal((await server.call('GET', '/readyz')).status, 200);
    const env = { DETENT_LISTEN: `${host}:${server.port}` };
    assert.equal(`${execFileSync(process.env.DETENT_BINARY, ['health'], { env })}`, 'ready\n');
    const skip = !networkInterfaces().lo?.some(({ address }) => address === '::1');
    await t.test('over IPv6', { skip }, async () => {
        assert.equal((await fetch(`http://[::1]:${server.port}/readyz`)).status, 200);
    });
});

const MANIFESTS = [
    'container/compose.yaml',
    'container/compose-cluster.yaml',
    'kubernetes/kustomization.yaml',
    'kubernetes-cluster/kustomization.yaml',
];

for (const manifest of MANIFESTS) {
    // The test is the last proxy, and says that one on a private network came before it.
    test(`with the proxies of ${manifest}, each guest has its own allowance`, async (t) => {
        const [, ranges] = /DETENT_TRUSTED_PROXY[-=]([^}\s]+)/.exec(read(`deploy/${manifest}`));
        const environment = { DETENT_TRUSTED_PROXY: `127.0.0.1,${ranges}`, DETENT_GUEST_RATE: '1' };
        const server = await startServer({ key, environment });
        t.after(() => server.stop());
        await server.call('PUT', '/v1/worlds/hall', { settings: { guests: true } });
        const statuses = [];
        for (const guest of ['192.0.2.1', '192.0.2.2', '192.0.2.1']) {
            const options = { token: null, headers: { 'x-forwarded-for': `${guest}, 172.18.0.1` } };
            statuses.push((await server.call('POST', '/v1/worlds/hall/tokens', {}, options)).status);
        }
        assert.deepEqual(statuses, [200, 200, 429]);
    });
}

test('the shipped scrape finds the port that every manifest serves metrics on', () => {
    const [, port] = /targets: \["127\.0\.0\.1:(\d+)"\]/.exec(read('deploy/prometheus/scrape.yaml'));
    for (const manifest of [...MANIFESTS, 'systemd/detent.service.in']) {
        assert.equal(/DETENT_METRICS_LISTEN.*:(\d+)/.exec(read(`deploy/${manifest}`))[1], port, manifest);
    }
});

test('the key file that the manual makes stays out of commits and images', () => {
    assert.match(read('.gitignore'), /^keys$/m);
    assert.match(read('.dockerignore'), /^\*\*\/keys$/m);
});
