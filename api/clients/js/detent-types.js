// The shapes on the wire. The service leaves out what does not apply, and may add members.

/** @typedef {{x: number, y: number, z: number}} Vector */
/** @typedef {{x: number, y: number, z?: number} | [x: number, y: number, z?: number]} VectorInput */
/** @typedef {Vector & {w: number}} Rotation A quaternion. */
/** @typedef {{position: Vector, rotation: Rotation}} Frame */
/** @typedef {'instant' | 'toggle' | 'door' | 'lever' | 'pickup' | 'counter' | 'zone'} Kind */
/** @typedef {{tag: string, count: number}} TagCount */
/** @typedef {{item: string, count: number}} ItemCount */
/** @typedef {{id: string, position: Vector, priority?: number}} Point */
/** @typedef {'idle' | 'busy' | 'cooldown' | 'disabled'} Phase */

/**
 * Why an object came or went: a snapshot, the edge of a view or a filter, or a change to the world.
 * @typedef {'snapshot' | 'view' | 'change'} Cause
 */

/**
 * @typedef {object} Location Where an object is at one moment.
 * @property {Vector} position
 * @property {Rotation} rotation
 * @property {number} restsAt The world time from which neither it nor an ancestor is under way.
 * @property {string | undefined} carrier Who carries it, or what it hangs on. Draw it on that
 *   character: the position is only where it was picked up.
 */

/**
 * @typedef {object} Placing As an entry and a `moved` event have it.
 * @property {Vector} [position] In the world, once all moves have ended.
 * @property {Rotation} [rotation]
 * @property {Vector} [facing]
 * @property {string} [parent]
 * @property {Frame & {facing?: Vector, from?: Frame}} [local] Its place in the parent's frame.
 * @property {Frame} [from] Where its last move began, if that had a duration.
 * @property {number} [moveStart]
 * @property {number} [moveEnd]
 * @property {string} [carrier]
 */

/**
 * @typedef {object} Pose
 * @property {VectorInput} position
 * @property {VectorInput} [eye]
 * @property {VectorInput} [facing]
 * @property {number} [speed]
 * @property {string} [parent] The object in whose frame it is. A local focus takes the world's.
 */

/**
 * @typedef {object} State
 * @property {number} value The state word.
 * @property {Phase} phase
 * @property {number} phaseStart
 * @property {number} phaseEnd 0 when the phase has no deadline.
 * @property {number} serial
 */

/**
 * @typedef {object} Description
 * @property {string} id
 * @property {number} handle
 * @property {Kind} kind
 * @property {string} [name]
 * @property {string} [prompt]
 * @property {Vector} [origin] Of its frame, if it has a rotation but no position.
 * @property {string[]} [tags]
 * @property {number} [range]
 * @property {false} [lineOfSight]
 * @property {number} [markerRange]
 * @property {number} [focusBias]
 * @property {number} [priority] Of its best command that cannot be hidden.
 * @property {true} [touch] Only a touch presses it, so it is never a focus.
 * @property {Point[]} [points]
 * @property {boolean} [detail] Its points did not fit: `get` has them.
 * @property {number} [positions] A lever's.
 * @property {unknown} [public]
 * @property {string} [item] For servers only.
 * @property {unknown} [custom] For servers only.
 */

/** @typedef {Description & Placing & State} Entry */

/**
 * @typedef {object} Command
 * @property {string} id
 * @property {string} prompt
 * @property {string} binding
 * @property {number} priority
 * @property {string} [icon]
 * @property {string} [point]
 * @property {number} [holdMs]
 * @property {number} [taps]
 * @property {TagCount[]} [cost]
 * @property {boolean} [enabled]
 * @property {unknown} [public]
 */

/** @typedef {Entry & {commands: Command[], min?: number, max?: number}} Details */

/**
 * @typedef {object} Run
 * @property {string} id Never used twice: grant once for each.
 * @property {string} actor
 * @property {string} object
 * @property {string} command
 * @property {'queued' | 'turn' | 'approach' | 'input' | 'payload' | 'finishing' | 'ended'} stage
 * @property {number} [stageStart]
 * @property {number} [stageEnd]
 * @property {string} [point]
 * @property {'committed' | 'cancelled' | 'handed_off'} [result]
 * @property {string} [reason]
 * @property {string} [cause]
 * @property {number} [place]
 * @property {number} [holdMs]
 * @property {number} [taps]
 * @property {number} [tapsNeeded]
 * @property {number} [progressMs]
 * @property {number} [progressAt]
 * @property {number} [rate]
 * @property {number} [holders]
 * @property {string} [committedAs] A fellow holder's run, under which it committed.
 * @property {{spot?: Vector, facing?: Vector, mode?: string, radius?: number}} [approach]
 * @property {{kind?: string, name?: string, durationMs?: number, data?: unknown}} [payload]
 * @property {Record<string, boolean>} [restrictions]
 */

/**
 * @typedef {'committed' | 'started' | 'queued' | 'tapped' | 'arrived' | 'handed_off' | 'cancelled'
 *   | 'renewed' | 'changed' | 'unchanged' | 'refused'} Outcome
 */

/**
 * @typedef {object} Answer What a write did. A refusal is an answer, not an error.
 * @property {Outcome} outcome
 * @property {number} now
 * @property {string} cursor
 * @property {{id: string} & State} [object]
 * @property {Run} [run]
 * @property {string} [item]
 * @property {ItemCount[]} [items] The whole grant, from `item` or from `loot`.
 * @property {TagCount[]} [cost] What was paid.
 * @property {string} [paidAs] After a paid spawn, the `run` of its `paid` event.
 * @property {number} [place]
 * @property {string} [reason]
 * @property {string} [text] The reason, for a player to read.
 * @property {string} [cause]
 * @property {number} [retryAfterMs]
 * @property {boolean} [repeat]
 */

/**
 * @typedef {object} Verdict
 * @property {'press' | 'hold' | 'taps'} pattern
 * @property {boolean} usable
 * @property {boolean} [needsInput] A press must bring a code.
 * @property {string} [reason]
 * @property {string} [text]
 * @property {number} [retryAfterMs]
 */

/** @typedef {Command & Verdict} SurfaceCommand */

/**
 * @typedef {object} Surface What a prompt draws.
 * @property {SurfaceCommand[]} commands
 * @property {number} page
 * @property {number} pages
 * @property {string} layout
 * @property {boolean} [more]
 * @property {boolean} [back]
 * @property {number} [validMs] When to ask again, if it can change with no event.
 * @property {Run & {progress: number, cancellable: boolean}} [run]
 */

/**
 * @typedef {object} Profile What tunes a focus.
 * @property {number} radius
 * @property {number} coneDegrees
 * @property {number} maxCandidates
 * @property {number} gatherMs
 * @property {number} losGraceMs
 * @property {number} minHoldMs
 * @property {number} switchMargin
 * @property {'ordered' | 'weighted'} ranking
 * @property {number} distanceWeight
 * @property {number} viewWeight
 */

/**
 * @typedef {object} Focus
 * @property {string[]} visible
 * @property {number} now
 * @property {string} [focus]
 * @property {string} [point]
 * @property {boolean} [pending]
 * @property {Surface} [surface]
 */

/**
 * @typedef {object} EventHead
 * @property {string} type
 * @property {number} at
 * @property {number} [seq]
 * @property {string} [run]
 * @property {Entry} [entry]
 * @property {number} [previous]
 * @property {string} [item]
 * @property {string} [text]
 * @property {string[]} [tags]
 * @property {TagCount[]} [counts] With `tags`, those above 1.
 * @property {ItemCount[]} [items]
 * @property {TagCount[]} [cost] In `committed` and `paid`.
 * @property {string[]} [participants]
 * @property {string} [id] In `blocker`, with either
 * @property {Blocker} [blocker] what it now is,
 * @property {boolean} [removed] or this.
 */

/** @typedef {EventHead & Placing & Partial<State & Omit<Run, 'id'>>} WorldEvent */

/**
 * @typedef {object} Blocker
 * @property {string} id
 * @property {Vector} center
 * @property {Vector} [size] A box's,
 * @property {string} [mesh] or else the mesh,
 * @property {Vector} [scale] with its scale.
 * @property {string} [channel]
 * @property {Rotation} [rotation]
 * @property {string} [parent] The object in whose frame it is.
 * @property {string} [object]
 */

/** @typedef {{id: string, vertices: number[], triangles: number[]}} Mesh */

/**
 * @typedef {object} WorldInfo
 * @property {string} id
 * @property {number} now
 * @property {string} cursor
 * @property {number} objectCount
 * @property {{clock?: 'real' | 'manual', unitsPerMeter?: number, [name: string]: unknown}} settings
 * @property {Blocker[]} [blockers]
 * @property {string} [level] The one that it was made from,
 * @property {number} [revision] and which of its revisions it has.
 * @property {boolean} [closed]
 * @property {string} etag For `ifMatch`.
 * @property {unknown} [public]
 */

/** @typedef {{count: number, ids: string[]}} SomeIds The first 100. */

/**
 * @typedef {object} Changes What an apply changed, or would.
 * @property {SomeIds} added
 * @property {SomeIds} redefined
 * @property {SomeIds} removed
 * @property {boolean} settings
 * @property {boolean} presets
 * @property {boolean} blockers
 * @property {boolean} meshes
 */

/**
 * @typedef {object} ApplyOptions
 * @property {boolean} [dryRun] Only answer what would change.
 * @property {string} [ifMatch] An answer's `etag`, or `*` for a world that exists.
 * @property {string} [ifNoneMatch] `*` for one that does not.
 */

/**
 * @typedef {object} Applied
 * @property {number} objectCount
 * @property {string} cursor
 * @property {Finding[]} findings
 * @property {Changes} changes
 * @property {string} [level]
 * @property {number} [revision]
 * @property {string} [etag]
 */

/**
 * @typedef {object} Rollout
 * @property {number} revision
 * @property {number} updated
 * @property {{world: string, findings: Finding[]}[]} failed
 * @property {{world: string, changes: Changes}[]} worlds The first 100.
 */

/**
 * @typedef {object} WorldRow
 * @property {string} id
 * @property {number} now
 * @property {number} objectCount
 * @property {number} subscriberCount
 * @property {number} backlog
 * @property {number} backlogAgeMs
 */

/**
 * @typedef {object} CommitSearch
 * @property {string} [object]
 * @property {string} [actor] Any participant.
 * @property {string} [item]
 * @property {number | Date} [since] Unix milliseconds.
 * @property {number | Date} [until]
 * @property {number} [limit] Of each page.
 */

/** @typedef {WorldEvent & {world: string, unixMs?: number}} Commit */

/**
 * @typedef {object} Finding
 * @property {string} code
 * @property {'error' | 'warning' | 'info'} severity
 * @property {string} message
 * @property {string} [pointer]
 * @property {number} [line]
 * @property {number} [column]
 */

/**
 * @typedef {object} Problem
 * @property {number} status 0 if no answer came.
 * @property {string} code
 * @property {string} detail
 * @property {string} [pointer]
 * @property {Finding[]} [findings]
 * @property {number} [retryAfterMs] Present if waiting helps.
 */

/** @typedef {{op: string, [field: string]: unknown}} Operation */

export {};
