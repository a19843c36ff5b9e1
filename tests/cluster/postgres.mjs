// A real PostgreSQL on loopback, in a temporary folder, that ends with the process that started it.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const PASSWORD = 'not-for-the-logs';
/** Much quicker, and as safe as ever when only processes crash. */
export const UNSYNCED = { settings: ['fsync = off'] };
const PATIENCE_MS = 60000;
const NOBODY = 65534;
const UNPACKED = fileURLToPath(new URL('../../build-tools/postgresql', import.meta.url));

// PostgreSQL refuses to run as root.
const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
const running = new Set();
let home, programs;

function programsUnder(root) {
    const folder = join(root, 'usr/lib/postgresql');
    const versions = fs.existsSync(folder) ? fs.readdirSync(folder).sort((a, b) => b - a) : [];
    const candidates = versions.map((version) => join(folder, version, 'bin'));
    return candidates.find((bin) => fs.existsSync(join(bin, 'initdb')));
}

// The user may have no way into the source tree, so what was unpacked there is copied.
function findPrograms() {
    if (programsUnder('/') || !programsUnder(UNPACKED)) {
        return programsUnder('/') ?? '';
    }
    fs.cpSync(UNPACKED, join(home, 'programs'), { recursive: true });
    return programsUnder(join(home, 'programs'));
}

function moveIn() {
    home = fs.mkdtempSync(join(tmpdir(), 'detent-postgres-'));
    process.on('exit', () => {
        running.forEach((child) => child.kill('SIGQUIT'));
        fs.rmSync(home, { recursive: true, force: true, maxRetries: 20 });
    });
    for (const signal of ['SIGINT', 'SIGTERM']) {
        process.on(signal, () => process.exit(1));
    }
    fs.chownSync(home, user.uid ?? -1, user.gid ?? -1);
    fs.writeFileSync(join(home, 'password'), PASSWORD);
    programs = findPrograms();
}

const asUser = () => ({ ...user, cwd: home, env: { PATH: process.env.PATH, LC_ALL: 'C' } });

/** Runs one of PostgreSQL's programs, and gives what it printed. */
export async function runProgram(name, ...rest) {
    return (await promisify(execFile)(join(programs, name), rest, asUser())).stdout.trim();
}

async function freePort() {
    const server = createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    const { port } = server.address();
    await once(server.close(), 'close');
    return port;
}

/** With several ports, libpq tries each in turn. */
export function urlOf(database, ...ports) {
    const hosts = ports.map((port) => `127.0.0.1:${port}`).join();
    return `postgres://detent:${PASSWORD}@${hosts}/${database}`;
}

export class Postgres {
    port = 0;
    log = '';
    /** @type {Postgres | undefined} */
    standby;
    directory = join(home, `data-${process.hrtime.bigint()}`);
    #child;
    #closed;
    #databaseCount = 0;

    /** It names the standby too, so a node finds that once it has been promoted. */
    url(database = 'postgres') {
        return urlOf(database, this.port, ...(this.standby ? [this.standby.port] : []));
    }

    sql(statement, database = 'postgres') {
        return runProgram('psql', '-XAtq', '-c', statement, urlOf(database, this.port));
    }

    /** Gives the name of a new, empty database. */
    async createDatabase() {
        const name = `test${++this.#databaseCount}`;
        await this.sql(`CREATE DATABASE ${name}`);
        return name;
    }

    /** A new database, filled by the commands that docs/scaling.md gives. */
    async restoreDumpOf(database) {
        const [name, dump] = [await this.createDatabase(), join(this.directory, 'monday.dump')];
        await runProgram('pg_dump', '--format=custom', '--table=detent_*', `--file=${dump}`, this.url(database));
        await runProgram('pg_restore', '--single-transaction', `--dbname=${this.url(name)}`, dump);
        return name;
    }

    /** Waits until the query gives true. */
    async until(query, database) {
        for (const deadline = Date.now() + PATIENCE_MS; (await this.sql(query, database)) !== 't'; ) {
            if (Date.now() > deadline) {
                throw new Error(`gave up waiting for ${query}\n${this.log}`);
            }
            await sleep(20);
        }
    }

    async set(setting, value) {
        await this.sql(`ALTER SYSTEM SET ${setting} = '${value}'`);
        await this.sql('SELECT pg_reload_conf()');
        await this.until(`SELECT current_setting('${setting}') = '${value}'`);
    }

    /** On the same port as before. Another program may have that for a moment. */
    async start() {
        const isNew = !this.port;
        for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(100)) {
            this.port = isNew ? await freePort() : this.port;
            if (await this.#tryToStart()) {
                return;
            }
            if (!/could not bind|pre-existing shared memory/.test(this.log)) {
                break;
            }
        }
        throw new Error(`PostgreSQL did not start:\n${this.log}`);
    }

    // setpriv has the kernel end it even if this process is killed.
    async #tryToStart() {
        const command = [join(programs, 'postgres'), '-D', this.directory, '-p', `${this.port}`];
        const options = { ...asUser(), stdio: ['ignore', 'ignore', 'pipe'] };
        const child = spawn('setpriv', ['--pdeathsig', 'QUIT', ...command], options);
        running.add(child);
        this.#child = child;
        this.#closed = once(child, 'close').then(() => void running.delete(child));
        this.log = '';
        const ready = new Promise((resolve) =>
            child.stderr.setEncoding('utf8').on('data', (text) => {
                this.log += text;
                if (/ready to accept (read.only )?connections/.test(this.log)) {
                    resolve(true);
                }
            }),
        );
        return Promise.race([ready, this.#closed]);
    }

    /** Every process ends at once, with no checkpoint. */
    async crash() {
        this.#child?.kill('SIGQUIT');
        await this.#closed;
    }

    async stop() {
        await Promise.all([this.crash(), this.standby?.crash()]);
    }

    async promote() {
        await this.sql('SELECT pg_promote(false)');
        await this.until('SELECT NOT pg_is_in_recovery()');
    }

    /** Every commit then waits for the standby, which may reach this server through a proxy. */
    async addStandby(port = this.port) {
        const standby = new Postgres();
        const source = ['--dbname', urlOf('postgres', port), '--checkpoint', 'fast'];
        await runProgram('pg_basebackup', ...source, '--no-sync', '-R', '-D', standby.directory);
        await standby.start();
        this.standby = standby;
        await this.set('synchronous_standby_names', '*');
        await this.until("SELECT count(*) = 1 FROM pg_stat_replication WHERE sync_state = 'sync'");
    }
}

/** PgBouncer in front of a server, with the given lines of settings. It ends with the test. */
export async function startPooler(context, postgres, settings) {
    const port = await freePort();
    const [program, file, users] = ['pgbouncer', `${port}.ini`, 'users'].map((name) => join(home, name));
    const folders = [...process.env.PATH.split(':'), '/usr/sbin'];
    if (!fs.existsSync(program)) {
        fs.copyFileSync(folders.map((folder) => join(folder, 'pgbouncer')).find(fs.existsSync), program);
    }
    fs.writeFileSync(users, `"detent" "${PASSWORD}"\n`);
    const usual = ['listen_addr = 127.0.0.1', `listen_port = ${port}`, 'unix_socket_dir =', `auth_file = ${users}`];
    const target = `* = host=127.0.0.1 port=${postgres.port}`;
    fs.writeFileSync(file, ['[databases]', target, '[pgbouncer]', ...usual, ...settings, ''].join('\n'));
    const child = spawn('setpriv', ['--pdeathsig', 'KILL', program, file], asUser());
    context.after(() => void child.kill('SIGKILL'));
    let log = '';
    await new Promise((resolve, reject) => {
        child.stderr.on('data', (text) => /process up/.test((log += text)) && resolve(true));
        child.on('close', () => reject(new Error(`PgBouncer did not start:\n${log}`)));
    });
    return port;
}

/**
 * Resolves once it accepts connections. End it with `stop`.
 * @param {{standby?: boolean, settings?: string[]}} [options] Lines of postgresql.conf.
 */
export async function startPostgres({ standby = false, settings = [] } = {}) {
    if (!home) {
        moveIn();
    }
    const postgres = new Postgres();
    const access = ['-U', 'detent', '--auth', 'password', '--pwfile', 'password'];
    await runProgram('initdb', ...access, '-E', 'UTF8', '--no-sync', '-D', postgres.directory);
    const lines = ["listen_addresses = '127.0.0.1'", "unix_socket_directories = ''", ...settings];
    fs.appendFileSync(join(postgres.directory, 'postgresql.conf'), lines.join('\n') + '\n');
    await postgres.start();
    if (standby) {
        await postgres.addStandby();
    }
    return postgres;
}
