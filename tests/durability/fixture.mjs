// What the maker of a saved store and its test share.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { Server } from '../support/server.mjs';

// Starts a service on a copy, since serving changes a store.
export async function serveCopy(path) {
    const server = new Server({});
    copyFileSync(path, join(server.directory, 'detent.db'));
    await server.restart();
    return server;
}

// A request is "METHOD path", or that and a body in an array.
export async function ask(server, request) {
    const [line, body] = [request].flat();
    const [method, path] = line.split(' ');
    const { status, body: answer } = await server.call(method, `/v1/worlds/${path}`, body);
    return { status, answer };
}
