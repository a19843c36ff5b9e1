/**
 * Turns binary messages into the `events` messages that they stand for. It keeps its own copy of
 * each state, since changes are relative to the stream, which an answer may be ahead of.
 */
export class BinaryDecoder {
    /**
     * Every text message of the stream must pass here, parsed.
     * @param {any} message
     */
    follow(message: any): void;
    /**
     * Returns a message for `Mirror.feed`. Throws if the bytes are damaged.
     * @param {ArrayBuffer | Uint8Array} data
     * @returns {{type: 'events', events: WorldEvent[], cursor: string, now: number}}
     */
    decode(data: ArrayBuffer | Uint8Array): {
        type: "events";
        events: WorldEvent[];
        cursor: string;
        now: number;
    };
    #private;
}
import type { WorldEvent } from './detent-types.js';
