// Runs a command with POSTGRES_URL naming a PostgreSQL that lasts only as long as the command.
//     node tests/cluster/with_postgres.mjs [--standby] COMMAND [ARGUMENT]...
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import process from 'node:process';
import { startPostgres } from './postgres.mjs';

const standby = process.argv[2] === '--standby';
const [command, ...rest] = process.argv.slice(standby ? 3 : 2);
if (!command) {
    console.error('Usage: node tests/cluster/with_postgres.mjs [--standby] COMMAND [ARGUMENT]...');
    process.exit(2);
}
const postgres = await startPostgres({ standby });
const env = { ...process.env, POSTGRES_URL: postgres.url() };
const child = spawn(command, rest, { env, stdio: 'inherit' });
process.on('exit', () => child.kill());
const [status] = await once(child, 'exit');
await postgres.stop();
process.exitCode = status ?? 1;
