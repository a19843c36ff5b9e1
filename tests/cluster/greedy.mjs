// Raw connections, for callers who do what no client library would: never read, or never finish.
import { Buffer } from 'node:buffer';
import { once } from 'node:events';
import { connect } from 'node:net';

/** A connection that reads only when it is asked to. */
export class Line {
    #socket;
    #pending = Buffer.alloc(0);

    constructor(server) {
        this.#socket = connect(server.port, '127.0.0.1').on('error', () => {});
        this.opened = once(this.#socket, 'connect').catch(() => {});
    }

    write(data) {
        this.#socket.write(data);
        return this;
    }

    /** `line` is a method and a path, which is under /v1/worlds/ unless it starts with a slash. */
    request(line, token, body = '', headers = {}) {
        const [method, path] = line.split(' ');
        const text = typeof body === 'string' ? body : JSON.stringify(body);
        const all = { host: 'localhost', 'content-length': text.length, ...headers };
        const lines = Object.entries(token ? { ...all, authorization: `Bearer ${token}` } : all);
        const target = path.startsWith('/') ? path : `/v1/worlds/${path}`;
        const head = lines.map(([name, value]) => `${name}: ${value}\r\n`).join('');
        return this.write(`${method} ${target} HTTP/1.1\r\n${head}\r\n${text}`);
    }

    /** Asks for a WebSocket, and gives the answer. */
    upgrade(path, token) {
        return this.request(`GET ${path}`, token, '', {
            connection: 'upgrade',
            upgrade: 'websocket',
            'sec-websocket-version': 13,
            'sec-websocket-key': 'AAAAAAAAAAAAAAAAAAAAAA==',
        }).answer();
    }

    /** Text messages of under 64 KiB, masked with zeros, in one write. */
    send(...messages) {
        const frames = messages.flatMap((message) => {
            const text = Buffer.from(JSON.stringify(message));
            const size = text.length < 126 ? [128 | text.length] : [254, text.length >> 8, text.length & 255];
            return [Buffer.from([0x81, ...size, 0, 0, 0, 0]), text];
        });
        return this.write(Buffer.concat(frames));
    }

    #readMore() {
        const socket = this.#socket;
        const chunk = socket.read();
        if (chunk) {
            return chunk;
        }
        if (socket.readableEnded || socket.destroyed) {
            throw new Error('the connection has ended');
        }
        return new Promise((resolve) => {
            const wake = () => resolve(void socket.off('readable', wake).off('close', wake));
            socket.on('readable', wake).on('close', wake);
        }).then(() => this.#readMore());
    }

    async #take(size) {
        const chunks = [this.#pending];
        for (let have = this.#pending.length; have < size; have += chunks.at(-1).length) {
            chunks.push(await this.#readMore());
        }
        const all = chunks.length > 1 ? Buffer.concat(chunks) : this.#pending;
        this.#pending = all.subarray(size);
        return all.subarray(0, size);
    }

    /** The next answer's head, and not its body. */
    async head() {
        while (!this.#pending.includes('\r\n\r\n')) {
            this.#pending = Buffer.concat([this.#pending, await this.#readMore()]);
        }
        const text = String(await this.#take(this.#pending.indexOf('\r\n\r\n') + 4));
        const size = Number(/^content-length: (\d+)/im.exec(text)?.[1] ?? 0);
        return { status: Number(text.split(' ')[1]), size, saysToWait: /^retry-after:/im.test(text) };
    }

    /** @param {{size: number}} [head] If that has been read already. */
    async answer(head) {
        const { size, ...rest } = head ?? (await this.head());
        return { ...rest, body: size ? JSON.parse(await this.#take(size)) : undefined };
    }

    /** Reads the next answer, and keeps none of it. */
    async skip() {
        for (let { size: left } = await this.head(); left; ) {
            left -= (await this.#take(Math.min(left, this.#pending.length || 1))).length;
        }
    }

    /** The next text message that `wanted` is true of. */
    async message(wanted) {
        for (;;) {
            const [first, short] = await this.#take(2);
            const long = await this.#take({ 126: 2, 127: 8 }[short] ?? 0);
            const data = await this.#take(long.reduce((sum, byte) => sum * 256 + byte, 0) || short);
            const message = first === 0x81 && JSON.parse(data);
            if (message && wanted(message)) {
                return message;
            }
        }
    }

    /** Reads all that comes, and drops it. */
    discard() {
        this.#socket.resume();
    }

    close() {
        this.#socket.destroy();
    }
}

export const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** The body of a batch that asks for far more than anyone could want. */
export const ALL_LISTS = { ops: range(39, () => ({ op: 'list', limit: 10000 })) };

/** Sends all of a batch of this size but its last byte. */
export function startUpload(line, world, token, size) {
    return line.request(`POST ${world}/batch`, token, ' '.repeat(size - 1), { 'content-length': size });
}
