export type Vector = {
    x: number;
    y: number;
    z: number;
};
export type VectorInput = {
    x: number;
    y: number;
    z?: number;
} | [x: number, y: number, z?: number];
/**
 * A quaternion.
 */
export type Rotation = Vector & {
    w: number;
};
export type Frame = {
    position: Vector;
    rotation: Rotation;
};
export type Kind = "instant" | "toggle" | "door" | "lever" | "pickup" | "counter" | "zone";
export type TagCount = {
    tag: string;
    count: number;
};
export type ItemCount = {
    item: string;
    count: number;
};
export type Point = {
    id: string;
    position: Vector;
    priority?: number;
};
export type Phase = "idle" | "busy" | "cooldown" | "disabled";
/**
 * Why an object came or went: a snapshot, the edge of a view or a filter, or a change to the world.
 */
export type Cause = "snapshot" | "view" | "change";
/**
 * Where an object is at one moment.
 */
export type Location = {
    position: Vector;
    rotation: Rotation;
    /**
     * The world time from which neither it nor an ancestor is under way.
     */
    restsAt: number;
    /**
     * Who carries it, or what it hangs on. Draw it on that
     * character: the position is only where it was picked up.
     */
    carrier: string | undefined;
};
/**
 * As an entry and a `moved` event have it.
 */
export type Placing = {
    /**
     * In the world, once all moves have ended.
     */
    position?: Vector | undefined;
    rotation?: Rotation | undefined;
    facing?: Vector | undefined;
    parent?: string | undefined;
    /**
     * Its place in the parent's frame.
     */
    local?: (Frame & {
        facing?: Vector;
        from?: Frame;
    }) | undefined;
    /**
     * Where its last move began, if that had a duration.
     */
    from?: Frame | undefined;
    moveStart?: number | undefined;
    moveEnd?: number | undefined;
    carrier?: string | undefined;
};
export type Pose = {
    position: VectorInput;
    eye?: VectorInput | undefined;
    facing?: VectorInput | undefined;
    speed?: number | undefined;
    /**
     * The object in whose frame it is. A local focus takes the world's.
     */
    parent?: string | undefined;
};
export type State = {
    /**
     * The state word.
     */
    value: number;
    phase: Phase;
    phaseStart: number;
    /**
     * 0 when the phase has no deadline.
     */
    phaseEnd: number;
    serial: number;
};
export type Description = {
    id: string;
    handle: number;
    kind: Kind;
    name?: string | undefined;
    prompt?: string | undefined;
    /**
     * Of its frame, if it has a rotation but no position.
     */
    origin?: Vector | undefined;
    tags?: string[] | undefined;
    range?: number | undefined;
    lineOfSight?: false | undefined;
    markerRange?: number | undefined;
    focusBias?: number | undefined;
    /**
     * Of its best command that cannot be hidden.
     */
    priority?: number | undefined;
    /**
     * Only a touch presses it, so it is never a focus.
     */
    touch?: true | undefined;
    points?: Point[] | undefined;
    /**
     * Its points did not fit: `get` has them.
     */
    detail?: boolean | undefined;
    /**
     * A lever's.
     */
    positions?: number | undefined;
    public?: unknown;
    /**
     * For servers only.
     */
    item?: string | undefined;
    /**
     * For servers only.
     */
    custom?: unknown;
};
export type Entry = Description & Placing & State;
export type Command = {
    id: string;
    prompt: string;
    binding: string;
    priority: number;
    icon?: string | undefined;
    point?: string | undefined;
    holdMs?: number | undefined;
    taps?: number | undefined;
    cost?: TagCount[] | undefined;
    enabled?: boolean | undefined;
    public?: unknown;
};
export type Details = Entry & {
    commands: Command[];
    min?: number;
    max?: number;
};
export type Run = {
    /**
     * Never used twice: grant once for each.
     */
    id: string;
    actor: string;
    object: string;
    command: string;
    stage: "queued" | "turn" | "approach" | "input" | "payload" | "finishing" | "ended";
    stageStart?: number | undefined;
    stageEnd?: number | undefined;
    point?: string | undefined;
    result?: "committed" | "cancelled" | "handed_off" | undefined;
    reason?: string | undefined;
    cause?: string | undefined;
    place?: number | undefined;
    holdMs?: number | undefined;
    taps?: number | undefined;
    tapsNeeded?: number | undefined;
    progressMs?: number | undefined;
    progressAt?: number | undefined;
    rate?: number | undefined;
    holders?: number | undefined;
    /**
     * A fellow holder's run, under which it committed.
     */
    committedAs?: string | undefined;
    approach?: {
        spot?: Vector;
        facing?: Vector;
        mode?: string;
        radius?: number;
    } | undefined;
    payload?: {
        kind?: string;
        name?: string;
        durationMs?: number;
        data?: unknown;
    } | undefined;
    restrictions?: Record<string, boolean> | undefined;
};
export type Outcome = "committed" | "started" | "queued" | "tapped" | "arrived" | "handed_off" | "cancelled" | "renewed" | "changed" | "unchanged" | "refused";
/**
 * What a write did. A refusal is an answer, not an error.
 */
export type Answer = {
    outcome: Outcome;
    now: number;
    cursor: string;
    object?: ({
        id: string;
    } & State) | undefined;
    run?: Run | undefined;
    item?: string | undefined;
    /**
     * The whole grant, from `item` or from `loot`.
     */
    items?: ItemCount[] | undefined;
    /**
     * What was paid.
     */
    cost?: TagCount[] | undefined;
    /**
     * After a paid spawn, the `run` of its `paid` event.
     */
    paidAs?: string | undefined;
    place?: number | undefined;
    reason?: string | undefined;
    /**
     * The reason, for a player to read.
     */
    text?: string | undefined;
    cause?: string | undefined;
    retryAfterMs?: number | undefined;
    repeat?: boolean | undefined;
};
export type Verdict = {
    pattern: "press" | "hold" | "taps";
    usable: boolean;
    /**
     * A press must bring a code.
     */
    needsInput?: boolean | undefined;
    reason?: string | undefined;
    text?: string | undefined;
    retryAfterMs?: number | undefined;
};
export type SurfaceCommand = Command & Verdict;
/**
 * What a prompt draws.
 */
export type Surface = {
    commands: SurfaceCommand[];
    page: number;
    pages: number;
    layout: string;
    more?: boolean | undefined;
    back?: boolean | undefined;
    /**
     * When to ask again, if it can change with no event.
     */
    validMs?: number | undefined;
    run?: (Run & {
        progress: number;
        cancellable: boolean;
    }) | undefined;
};
/**
 * What tunes a focus.
 */
export type Profile = {
    radius: number;
    coneDegrees: number;
    maxCandidates: number;
    gatherMs: number;
    losGraceMs: number;
    minHoldMs: number;
    switchMargin: number;
    ranking: "ordered" | "weighted";
    distanceWeight: number;
    viewWeight: number;
};
export type Focus = {
    visible: string[];
    now: number;
    focus?: string | undefined;
    point?: string | undefined;
    pending?: boolean | undefined;
    surface?: Surface | undefined;
};
export type EventHead = {
    type: string;
    at: number;
    seq?: number | undefined;
    run?: string | undefined;
    entry?: Entry | undefined;
    previous?: number | undefined;
    item?: string | undefined;
    text?: string | undefined;
    tags?: string[] | undefined;
    /**
     * With `tags`, those above 1.
     */
    counts?: TagCount[] | undefined;
    items?: ItemCount[] | undefined;
    /**
     * In `committed` and `paid`.
     */
    cost?: TagCount[] | undefined;
    participants?: string[] | undefined;
    /**
     * In `blocker`, with either
     */
    id?: string | undefined;
    /**
     * what it now is,
     */
    blocker?: Blocker | undefined;
    /**
     * or this.
     */
    removed?: boolean | undefined;
};
export type WorldEvent = EventHead & Placing & Partial<State & Omit<Run, "id">>;
export type Blocker = {
    id: string;
    center: Vector;
    /**
     * A box's,
     */
    size?: Vector | undefined;
    /**
     * or else the mesh,
     */
    mesh?: string | undefined;
    /**
     * with its scale.
     */
    scale?: Vector | undefined;
    channel?: string | undefined;
    rotation?: Rotation | undefined;
    /**
     * The object in whose frame it is.
     */
    parent?: string | undefined;
    object?: string | undefined;
};
export type Mesh = {
    id: string;
    vertices: number[];
    triangles: number[];
};
export type WorldInfo = {
    id: string;
    now: number;
    cursor: string;
    objectCount: number;
    settings: {
        clock?: "real" | "manual";
        unitsPerMeter?: number;
        [name: string]: unknown;
    };
    blockers?: Blocker[] | undefined;
    /**
     * The one that it was made from,
     */
    level?: string | undefined;
    /**
     * and which of its revisions it has.
     */
    revision?: number | undefined;
    closed?: boolean | undefined;
    /**
     * For `ifMatch`.
     */
    etag: string;
    public?: unknown;
};
/**
 * The first 100.
 */
export type SomeIds = {
    count: number;
    ids: string[];
};
/**
 * What an apply changed, or would.
 */
export type Changes = {
    added: SomeIds;
    redefined: SomeIds;
    removed: SomeIds;
    settings: boolean;
    presets: boolean;
    blockers: boolean;
    meshes: boolean;
};
export type ApplyOptions = {
    /**
     * Only answer what would change.
     */
    dryRun?: boolean | undefined;
    /**
     * An answer's `etag`, or `*` for a world that exists.
     */
    ifMatch?: string | undefined;
    /**
     * `*` for one that does not.
     */
    ifNoneMatch?: string | undefined;
};
export type Applied = {
    objectCount: number;
    cursor: string;
    findings: Finding[];
    changes: Changes;
    level?: string | undefined;
    revision?: number | undefined;
    etag?: string | undefined;
};
export type Rollout = {
    revision: number;
    updated: number;
    failed: {
        world: string;
        findings: Finding[];
    }[];
    /**
     * The first 100.
     */
    worlds: {
        world: string;
        changes: Changes;
    }[];
};
export type WorldRow = {
    id: string;
    now: number;
    objectCount: number;
    subscriberCount: number;
    backlog: number;
    backlogAgeMs: number;
};
export type CommitSearch = {
    object?: string | undefined;
    /**
     * Any participant.
     */
    actor?: string | undefined;
    item?: string | undefined;
    /**
     * Unix milliseconds.
     */
    since?: number | Date | undefined;
    until?: number | Date | undefined;
    /**
     * Of each page.
     */
    limit?: number | undefined;
};
export type Commit = WorldEvent & {
    world: string;
    unixMs?: number;
};
export type Finding = {
    code: string;
    severity: "error" | "warning" | "info";
    message: string;
    pointer?: string | undefined;
    line?: number | undefined;
    column?: number | undefined;
};
export type Problem = {
    /**
     * 0 if no answer came.
     */
    status: number;
    code: string;
    detail: string;
    pointer?: string | undefined;
    findings?: Finding[] | undefined;
    /**
     * Present if waiting helps.
     */
    retryAfterMs?: number | undefined;
};
export type Operation = {
    op: string;
    [field: string]: unknown;
};
