// What the tests of the Lua client share.
import { execFileSync } from 'node:child_process';
import process from 'node:process';

import { sourcePath } from '../support/server.mjs';

export const LIBRARY = sourcePath('api/clients/lua');
export const script = (name) => sourcePath(`tests/clients/lua/${name}`);
process.env.LUA_PATH = `${LIBRARY}/?.lua;${LIBRARY}/?/init.lua;${script('?.lua')};;`;

/** Packs the library for an engine, as a user does. */
export function pack(engine, folder) {
    execFileSync(`${LIBRARY}/pack.sh`, [engine, folder]);
    return `${folder}/detent.lua`;
}
