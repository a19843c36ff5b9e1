/** Who hangs on whom. A child gets no event, so this keeps its entry as a late joiner's would be. */
export class Families {
    /** @param {Entry} object */
    join(object: Entry): void;
    /** @param {Entry | undefined} object */
    leave(object: Entry | undefined): void;
    /**
     * Takes a `moved` event, and returns the object and its descendants.
     * @param {Entry} object
     * @param {Partial<Entry>} event
     */
    move(object: Entry, event: Partial<Entry>): Entry[];
    /**
     * Puts an object's descendants where it has them, and returns them after those in `family`.
     * @param {Entry} parent
     * @param {Entry[]} family
     */
    bringAlong(parent: Entry, family?: Entry[], depth?: number): Entry[];
    #private;
}
import type { Entry } from './detent-types.js';
