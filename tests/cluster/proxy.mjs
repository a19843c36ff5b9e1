// A TCP proxy on loopback, in front of one of the test's own servers.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

class Proxy {
    port = 0;
    /** The port behind it. */
    target = 0;
    /** How much the server has sent through it. */
    bytesBack = 0;
    #held;
    #sockets = new Set();
    #listener = createServer({ noDelay: true }, (client) => {
        const server = connect({ host: '127.0.0.1', port: this.target, noDelay: true });
        server.on('data', (data) => (this.bytesBack += data.length));
        this.#pass(client, server);
        this.#pass(server, client);
    });

    #pass(from, to) {
        const deliver = (act) => (this.#held ? this.#held.push(act) : act());
        this.#sockets.add(from);
        from.on('error', () => {});
        from.on('data', (data) => deliver(() => to.write(data)));
        from.on('close', () => {
            this.#sockets.delete(from);
            deliver(() => to.end());
        });
    }

    async listen() {
        await once(this.#listener.listen(0, '127.0.0.1'), 'listening');
        this.port = this.#listener.address().port;
    }

    /** As a pulled cable: nothing passes, and neither end is told. */
    cut() {
        this.#held ??= [];
    }

    get holdsAnything() {
        return this.#held?.length > 0;
    }

    /** What was sent meanwhile arrives now, however late. */
    mend() {
        const held = this.#held ?? [];
        this.#held = undefined;
        held.forEach((act) => act());
    }

    /** Breaks the connections that there are. */
    reset() {
        this.#sockets.forEach((socket) => socket.destroy());
    }

    close() {
        this.#listener.close();
        this.reset();
    }
}

export async function startProxy(target = 0) {
    const proxy = Object.assign(new Proxy(), { target });
    await proxy.listen();
    return proxy;
}
