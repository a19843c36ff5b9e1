// The examples of the JavaScript, C# and C clients are their hosts.
import process from 'node:process';

import { sourcePath } from '../support/server.mjs';
import { built } from './drivers.mjs';
import { overLines } from './hosts.mjs';
import { playScenarios } from './scenarios.mjs';

const [watch, subscriber] = [sourcePath('api/clients/js/examples/watch.mjs'), built('c/detent_subscriber')];
const inC = ({ url, world }) => [subscriber, '127.0.0.1', new URL(url).port, world.id];

await playScenarios({
    js: { start: overLines(({ url, world }) => [process.execPath, watch, url, world.id]) },
    csharp: { start: overLines(({ url, world }) => ['mono', built('Watch.exe'), url, world.id]) },
    // The C mirror does no I/O, and its example only listens.
    c: { start: overLines(inC, { endsWith: 'SIGTERM' }), lacks: ['press', 'renew'] },
});
