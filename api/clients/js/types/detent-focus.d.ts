/** One actor's focus, worked out over a mirror in every frame. It does no I/O of its own. */
export class LocalFocus {
    /**
     * @param {Mirror} mirror
     * @param {FocusOptions} options
     */
    constructor(mirror: Mirror, options: FocusOptions);
    /** Stops following the mirror. */
    close(): void;
    /**
     * Call it in every frame. It finds nothing until the world's settings have come.
     * @param {Pose} pose
     * @param {CanSee} [canSee] Called at most twice. Without it, nothing is in the way.
     * @returns {Readonly<Sight>}
     */
    focus(pose: Pose, canSee?: CanSee, localMs?: number): Readonly<Sight>;
    /** @param {number} page Of the focus's surface, from 1. A new focus starts at the first. */
    turnTo(page: number): void;
    /**
     * The operation to send now, if any. There is no other until `answer` has been called.
     * @returns {Operation | undefined}
     */
    question(localMs?: number): Operation | undefined;
    /** @param {any} answer The service's, parsed; or undefined if the call failed. */
    answer(answer: any, localMs?: number): void;
    #private;
}
/**
 * What a frame draws. The next call of `focus` writes over it.
 */
export type Sight = {
    /**
     * The focus.
     */
    object: Entry | undefined;
    point: string | undefined;
    /**
     * Worth a marker, nearest first.
     */
    visible: Entry[];
    /**
     * The focus's, once the service has answered.
     */
    surface: Surface | undefined;
    /**
     * Some lines of sight are left for the next frame.
     */
    pending: boolean;
};
export type FocusOptions = {
    actor: string;
    /**
     * Fields that replace those of the world's `detection`.
     */
    profile?: Partial<Profile> | undefined;
    /**
     * Asks the service. Without it, use
     * `question` and `answer`.
     */
    send?: ((question: Operation) => Promise<any>) | undefined;
};
import type { Pose } from './detent-types.js';
import type { CanSee } from './detent-ranking.js';
import type { Operation } from './detent-types.js';
import type { Mirror } from './detent-mirror.js';
import type { Entry } from './detent-types.js';
import type { Surface } from './detent-types.js';
import type { Profile } from './detent-types.js';
