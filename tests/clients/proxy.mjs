// Stands between a client and the test's own server, to lose, delay and cut what passes.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';

class Proxy {
    url = '';
    /** The bodies of the POST requests that came. */
    posts = [];
    /** Each takes over one POST: `(forward, response) => …`, where `forward()` gives `reply`. */
    meddlers = [];
    /** While true, new streams are turned away. */
    refusesStreams = false;
    #streams = new Set();
    #listener = createServer((request, response) => {
        this.#relay(request, response).catch(() => response.destroy());
    }).on('upgrade', (request, socket) => this.#tunnel(request, socket));

    constructor(server) {
        this.server = server;
    }

    async listen() {
        await once(this.#listener.listen(0, '127.0.0.1'), 'listening');
        this.url = `http://127.0.0.1:${this.#listener.address().port}`;
    }

    close() {
        this.cutStreams();
        this.#listener.close();
        this.#listener.closeAllConnections();
    }

    cutStreams() {
        for (const socket of this.#streams) socket.destroy();
    }

    /** The open streams go silent without closing, as when a cable is pulled. */
    stallStreams() {
        for (const socket of this.#streams) socket.unpipe();
    }

    async #relay(request, response) {
        const body = (await text(request)) || undefined;
        const token = request.headers.authorization?.replace('Bearer ', '') ?? null;
        const forward = async () => {
            const answer = await this.server.call(request.method, request.url, body, { token });
            const wait = answer.headers.get('retry-after');
            const headers = wait ? { 'retry-after': wait } : {};
            return () =>
                response.writeHead(answer.status, headers).end(JSON.stringify(answer.body));
        };
        const isPost = request.method === 'POST';
        if (isPost) this.posts.push(body);
        if (isPost && this.meddlers.length > 0) await this.meddlers.shift()(forward, response);
        else (await forward())();
    }

    #tunnel(request, client) {
        if (this.refusesStreams) {
            client.destroy();
            return;
        }
        const service = connect(this.server.port, '127.0.0.1');
        const headers = Object.entries(request.headers).map(
            ([name, value]) => `${name}: ${value}\r\n`,
        );
        service.write(`GET ${request.url} HTTP/1.1\r\n${headers.join('')}\r\n`);
        for (const [from, to] of [
            [client, service],
            [service, client],
        ]) {
            this.#streams.add(from);
            from.on('error', () => to.destroy()).on('close', () => to.end());
            from.pipe(to);
        }
    }
}

/** A meddler: the service carries the request out, and the client never hears of it. */
export const loseTheAnswer = (forward, response) => forward().then(() => response.destroy());

/** A meddler that answers with a problem in the service's place. */
export const refuseWith = (status, code, headers) => (_forward, response) =>
    response.writeHead(status, headers).end(JSON.stringify({ status, code, detail: 'No.' }));

/** It closes when the test ends. */
export async function startProxy(t, server) {
    const proxy = new Proxy(server);
    await proxy.listen();
    t.after(() => proxy.close());
    return proxy;
}
