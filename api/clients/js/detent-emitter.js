/**
 * Named callbacks. One that throws is reported as uncaught, and does not stop the others or leave
 * a message half applied.
 * @template {Record<string, any[]>} Events
 */
export class Emitter {
    /** @type {Map<keyof Events, ((...args: any) => void)[]>} */
    #listeners = new Map();

    /**
     * @template {keyof Events} Name
     * @param {Name} name
     * @param {(...args: Events[Name]) => void} listener
     * @returns {() => void} Removes the listener.
     */
    on(name, listener) {
        const current = () => this.#listeners.get(name) ?? [];
        this.#listeners.set(name, [...current(), listener]);
        return () => {
            const others = current().filter((other) => other !== listener);
            this.#listeners.set(name, others);
        };
    }

    /**
     * @protected
     * @template {keyof Events} Name
     * @param {Name} name
     * @param {Events[Name]} args
     */
    emit(name, ...args) {
        for (const listener of this.#listeners.get(name) ?? []) {
            try {
                listener(...args);
            } catch (error) {
                queueMicrotask(() => {
                    throw error;
                });
            }
        }
    }
}
