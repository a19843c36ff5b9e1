/**
 * A copy of a world's objects, kept in step by stream messages and answers. It does no I/O.
 * @extends {Emitter<MirrorEvents>}
 */
export class Mirror extends Emitter<MirrorEvents> {
    constructor();
    /** @readonly */
    readonly clock: Clock;
    /** The local time of the last message. */
    fedAt: number;
    /** @returns {ReadonlyMap<string, Entry>} */
    get objects(): ReadonlyMap<string, Entry>;
    /** Where to resume. There is none until a snapshot is whole. */
    get cursor(): string | undefined;
    /**
     * Milliseconds left of the object's phase.
     * @param {State} object
     */
    countdown(object: State, localMs?: number): number;
    /**
     * Where an object is just now, or undefined if it has no position.
     * @param {Entry} object
     * @param {Location} [out] An earlier result, to write over.
     */
    locate(object: Entry, localMs?: number, out?: Location): Location | undefined;
    /** The text to send on the stream now. Its reply sets the clock. */
    timeRequest(localMs?: number): string;
    /**
     * Applies one parsed message of the stream. Unknown types are ignored.
     * @param {any} message
     */
    feed(message: any, localMs?: number): void;
    /** Take a mark before sending a request, and pass it to `applyAnswer`. */
    mark(): number;
    /**
     * Applies the state in an answer, unless the stream has overtaken it. Serials start again when
     * an object or its world is made anew, so an object delivered since `mark` is left to the stream.
     * @param {{object?: {id: string} & State}} answer
     * @param {number} mark
     */
    applyAnswer({ object }: {
        object?: {
            id: string;
        } & State;
    }, mark: number): void;
    #private;
}
/**
 * `first` marks a delivery that is not a change, so draw it without animating.
 */
export type MirrorEvents = {
    /**
     * An object is new, redefined, or in a snapshot.
     */
    defined: [object: Entry, cause: Cause];
    value: [object: Entry, previous: number, first: boolean];
    /**
     * Also when only its clock moves.
     */
    phase: [object: Entry, previous: Phase, first: boolean];
    /**
     * It has a new place, course or carrier; or an ancestor has one,
     * or has been defined.
     */
    moved: [object: Entry];
    removed: [object: Entry, cause: Cause];
    /**
     * A snapshot is whole; these are its live runs.
     */
    snapshot: [runs: Run[]];
    /**
     * Every event, after it is applied.
     */
    event: [event: WorldEvent];
};
import { Emitter } from './detent-emitter.js';
import { Clock } from './detent-clock.js';
import type { Entry } from './detent-types.js';
import type { State } from './detent-types.js';
import type { Location } from './detent-types.js';
import type { Cause } from './detent-types.js';
import type { Phase } from './detent-types.js';
import type { Run } from './detent-types.js';
import type { WorldEvent } from './detent-types.js';
