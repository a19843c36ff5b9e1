/**
 * Named callbacks. One that throws is reported as uncaught, and does not stop the others or leave
 * a message half applied.
 * @template {Record<string, any[]>} Events
 */
export class Emitter<Events extends Record<string, any[]>> {
    /**
     * @template {keyof Events} Name
     * @param {Name} name
     * @param {(...args: Events[Name]) => void} listener
     * @returns {() => void} Removes the listener.
     */
    on<Name extends keyof Events>(name: Name, listener: (...args: Events[Name]) => void): () => void;
    /**
     * @protected
     * @template {keyof Events} Name
     * @param {Name} name
     * @param {Events[Name]} args
     */
    protected emit<Name extends keyof Events>(name: Name, ...args: Events[Name]): void;
    #private;
}
