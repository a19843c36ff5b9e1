// Stands between a client and the test's own server, to lose, delay and cut what passes.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';

import { WebSocket, WebSocketServer } from 'ws';

class Proxy {
    url = '';
    /** The bodies of the POST requests that came. */
    posts = [];
    /** Each takes over one POST: `(forward, response) => …`, where `forward()` gives `reply`. */
    meddlers = [];
    /** While true, new streams are turned away. */
    refusesStreams = false;
    /** While true, every request is. */
    isAway = false;
    /** Chooses, from its path and body, the POSTs that count as such. A socket's messages may too. */
    watches = undefined;
    /** Changes each JSON answer and text message. Set this, and `watches`, before the client starts. */
    rewrite = (json) => json;
    #streams = new Set();
    #listener = createServer((request, response) => {
        this.#relay(request, response).catch(() => response.destroy());
    }).on('upgrade', (request, socket, head) => {
        if (this.refusesStreams || this.isAway) socket.destroy();
        else if (this.watches) this.#interpose(request, socket, head);
        else this.#tunnel(request, socket);
    });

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
            const headers = Object.fromEntries([...answer.headers].filter(([name]) => ['retry-after', 'etag'].includes(name)));
            return () => {
                if (this.isAway) response.destroy();
                else response.writeHead(answer.status, headers).end(this.#write(answer.body));
            };
        };
        if (this.isAway) throw new Error('away');
        // A long poll is the stream of a host that has only HTTP.
        if (/\/events\?.*waitMs/.test(request.url)) this.#streams.add(request.socket);
        const isPost = request.method === 'POST' && (this.watches?.(request.url + body) ?? true);
        if (isPost) this.posts.push(body);
        if (isPost && this.meddlers.length > 0) await this.meddlers.shift()(forward, response);
        else (await forward())();
    }

    #write(json) {
        return JSON.stringify(this.rewrite(json));
    }

    // Message by message, where the tunnel passes the service's own frames on.
    #interpose(request, socket, head) {
        const { authorization, 'sec-websocket-protocol': protocols } = request.headers;
        const url = this.server.url.replace('http', 'ws') + request.url;
        const headers = authorization ? { authorization } : {};
        const service = new WebSocket(url, protocols?.split(/, */), { headers });
        this.#streams.add(socket);
        socket.on('error', () => {}).on('close', () => service.terminate());
        service.on('error', () => socket.destroy());
        service.on('unexpected-response', (_request, { statusCode }) =>
            socket.end(`HTTP/1.1 ${statusCode} No\r\nContent-Length: 0\r\n\r\n`),
        );
        const acceptor = new WebSocketServer({ noServer: true });
        service.on('open', () =>
            acceptor.handleUpgrade(request, socket, head, (client) => this.#join(client, service)),
        );
    }

    #join(client, service) {
        const held = new Map();
        client.on('error', () => service.terminate());
        client.on('message', (data) => {
            const body = String(data);
            const isPost = this.watches(body);
            if (isPost) this.posts.push(body);
            const meddler = isPost && this.meddlers.shift();
            const forward = () => {
                service.send(body);
                return new Promise((resolve) => held.set(JSON.parse(body).requestId, resolve));
            };
            if (meddler) meddler(forward, { destroy: () => client.terminate() });
            else service.send(body);
        });
        service.on('message', (data, isBinary) => {
            const message = isBinary ? undefined : JSON.parse(data);
            const pass = () => client.send(message ? this.#write(message) : data);
            const take = message?.type === 'reply' && held.get(message.requestId);
            if (take) take(pass);
            else pass();
        });
        service.on('close', (code) => (code === 1006 ? client.terminate() : client.close(code)));
    }

    #tunnel(request, client) {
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
