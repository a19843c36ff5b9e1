// The two cores, and the processes that run on them.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import { join } from 'node:path';
import process from 'node:process';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { sourcePath, startServer } from '../support/server.mjs';

export const execute = promisify(execFile);
export const built = (name) => join(process.env.DETENT_BUILD_DIR, 'tests/bench', name);

/** A figure from one of a process's files in /proc. */
export function figureOf(pid, file, name) {
    const text = fs.readFileSync(`/proc/${pid}/${file}`, 'utf8');
    return Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(text)[1]);
}

export const residentBytes = (server) => figureOf(server.pid, 'status', 'VmRSS') * 1024;

function allowedCores() {
    const [, list] = /Cpus_allowed_list:\s*(.*)/.exec(fs.readFileSync('/proc/self/status', 'utf8'));
    return list.split(',').flatMap((range) => range.split('-'));
}

const [serverCore, loadCore] = [allowedCores()[0], allowedCores().at(-1)];
const moveTo = (core, ...flags) =>
    execFileSync('taskset', [...flags, '-pc', core, String(process.pid)]);

/** Whatever `start` starts inherits these cores. Everything else stays on the load's. */
async function onCores(cores, start) {
    moveTo(cores);
    try {
        return await start();
    } finally {
        moveTo(loadCore);
    }
}

export const onServerCore = (start) => onCores(serverCore, start);
export const onBothCores = (start) => onCores(`${serverCore},${loadCore}`, start);

const children = new Set();
const cleanups = [];
let scratch;

export function prepareMachine() {
    if (serverCore === loadCore) {
        throw new Error('the benchmark needs two cores');
    }
    if (fileSystem() === 'tmpfs') {
        throw new Error(`${os.tmpdir()} is in memory, where nothing is durable: set TMPDIR`);
    }
    moveTo(loadCore, '-a');
    scratch = fs.mkdtempSync(join(os.tmpdir(), 'detent-bench-'));
    process.on('exit', () => {
        children.forEach((child) => child.kill('SIGKILL'));
        fs.rmSync(scratch, { recursive: true, force: true });
    });
}

const printed = (program, ...rest) => execFileSync(program, rest, { encoding: 'utf8' }).trim();
const fileSystem = () => printed('df', '--output=fstype', os.tmpdir()).split('\n')[1];

export function describeMachine() {
    const memory = Math.round(os.totalmem() / 2 ** 30);
    return (
        `${os.cpus()[0].model.trim()}, ${os.cpus().length} cores, ${memory} GiB, ` +
        `Linux ${parseFloat(os.release())}, ${fileSystem()}, ` +
        `Bun ${printed(process.env.BUN, '--version')}`
    );
}

let pathCount = 0;
export const scratchPath = () => join(scratch, String(++pathCount));

/** Ends what the last trial started. */
export async function cleanUp() {
    while (cleanups.length) {
        await cleanups.pop()();
    }
}

function launch(program, rest) {
    const child = spawn(program, rest, { stdio: ['ignore', 'pipe', 'inherit'] });
    const closed = once(child, 'close').then(() => children.delete(child));
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    children.add(child);
    cleanups.push(() => (child.kill('SIGKILL'), closed));
    const nextLine = async () => {
        const { value } = await lines.next();
        if (value === undefined) {
            throw new Error(`${program} failed`);
        }
        return value;
    };
    return { child, nextLine };
}

export async function startDetent(options) {
    const server = await onServerCore(() => startServer(options));
    cleanups.push(() => server.kill().then(() => server.discard()));
    return server;
}

/** One call that must succeed. `path` is under /v1/. */
export async function call(server, method, path, body) {
    const answer = await server.call(method, `/v1/${path}`, body);
    if (answer.status >= 300) {
        throw new Error(`${method} ${path}: ${JSON.stringify(answer.body)}`);
    }
    return answer.body;
}

/** @param {'bun' | 'bare'} name */
export function startBaseline(name) {
    return onServerCore(async () => {
        const { child, nextLine } =
            name === 'bun'
                ? launch(process.env.BUN, [sourcePath('tests/bench/bun.js'), scratchPath()])
                : launch(built('bench_bare'), []);
        return { pid: child.pid, port: Number(await nextLine()), baseline: 1 };
    });
}

/** Resolves once everybody has joined. The plan's members are those in load/main.c. */
export async function startLoad({ pid, port, baseline = 0 }, plan) {
    const settings = Object.entries({ pid, port, baseline, warmMs: 400, ...plan });
    const given = settings.filter(([, value]) => value !== undefined);
    const { child, nextLine } = launch(
        built('bench_load'),
        given.map((setting) => setting.join('=')),
    );
    await nextLine();
    const figures = async () => {
        const raw = JSON.parse(await nextLine());
        return {
            ...raw,
            rate: raw.presses / raw.seconds,
            serverUs: (raw.serverSeconds * 1e6) / raw.presses,
            loadUs: (raw.loadSeconds * 1e6) / raw.presses,
            deliveryNs: (raw.serverSeconds * 1e9) / raw.delivered,
        };
    };
    return { figures, interrupt: () => child.kill('SIGINT') };
}

export const runLoad = async (server, plan) => (await startLoad(server, plan)).figures();
