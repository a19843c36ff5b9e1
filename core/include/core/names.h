// Every word on the wire, with its enum. The numbers are stored, so lists only grow at the end.
#ifndef DT_CORE_NAMES_H
#define DT_CORE_NAMES_H

#include "core/bytes.h"
#include "core/op_table.h"
#include "core/rule_table.h"

// The wire names of one enum, by value. A value with no name is "".
typedef struct dt_names {
    const char *const *names;
    int count;
} dt_names;

// clang-format off
#define DT_PHASES(X) X(DT_PHASE_IDLE, "idle") X(DT_PHASE_BUSY, "busy") X(DT_PHASE_COOLDOWN, "cooldown") \
    X(DT_PHASE_DISABLED, "disabled")
#define DT_STAGES(X) X(DT_STAGE_QUEUED, "queued") X(DT_STAGE_TURN, "turn") X(DT_STAGE_APPROACH, "approach") \
    X(DT_STAGE_INPUT, "input") X(DT_STAGE_PAYLOAD, "payload") X(DT_STAGE_FINISHING, "finishing") \
    X(DT_STAGE_ENDED, "ended")
#define DT_OUTCOMES(X) X(DT_OUTCOME_NONE, "") X(DT_OUTCOME_COMMITTED, "committed") \
    X(DT_OUTCOME_STARTED, "started") X(DT_OUTCOME_QUEUED, "queued") X(DT_OUTCOME_TAPPED, "tapped") \
    X(DT_OUTCOME_ARRIVED, "arrived") X(DT_OUTCOME_HANDED_OFF, "handed_off") \
    X(DT_OUTCOME_CANCELLED, "cancelled") X(DT_OUTCOME_RENEWED, "renewed") X(DT_OUTCOME_CHANGED, "changed") \
    X(DT_OUTCOME_UNCHANGED, "unchanged") X(DT_OUTCOME_REFUSED, "refused")
#define DT_EVENT_TYPES(X) X(DT_EVENT_STATE, "state") X(DT_EVENT_SPAWNED, "spawned") \
    X(DT_EVENT_REMOVED, "removed") X(DT_EVENT_QUEUED, "queued") X(DT_EVENT_TURN, "turn") \
    X(DT_EVENT_STARTED, "started") X(DT_EVENT_STAGE, "stage") X(DT_EVENT_COMMITTED, "committed") \
    X(DT_EVENT_CANCELLED, "cancelled") X(DT_EVENT_ENDED, "ended") X(DT_EVENT_HANDED_OFF, "handed_off") \
    X(DT_EVENT_TAGS, "tags") X(DT_EVENT_REFUSED, "refused") \
    X(DT_EVENT_BLOCKER, "blocker") X(DT_EVENT_WORLD, "world") X(DT_EVENT_PAID, "paid") \
    X(DT_EVENT_ENTERED, "entered") X(DT_EVENT_LEFT, "left") X(DT_EVENT_MOVED, "moved")
#define DT_CLOCKS(X) X(DT_CLOCK_REAL, "real") X(DT_CLOCK_MANUAL, "manual")
#define DT_CLAIMS(X) X(DT_CLAIM_EXCLUSIVE, "exclusive") X(DT_CLAIM_QUEUE, "queue") X(DT_CLAIM_SHARED, "shared")
#define DT_SCOPES(X) X(DT_SCOPE_OBJECT, "object") X(DT_SCOPE_POINT, "point") X(DT_SCOPE_COMMAND, "command")
#define DT_PICKUP_MODES(X) X(DT_PICKUP_RESPAWN, "respawn") X(DT_PICKUP_DISABLE, "disable") \
    X(DT_PICKUP_DESTROY, "destroy")
#define DT_ORIGINS(X) X(DT_ORIGIN_DOCUMENT, "document") X(DT_ORIGIN_SINGLE, "single")
#define DT_APPROACH_MODES(X) X(DT_MOVE_AND_FACE, "move_and_face") X(DT_FACE_ONLY, "face_only") \
    X(DT_MOVE_ONLY, "move_only")
#define DT_PAYLOAD_KINDS(X) X(DT_PLAY_NONE, "none") X(DT_PLAY_EVENT, "event") X(DT_PLAY_DELAY, "delay") \
    X(DT_PLAY_MONTAGE, "montage") X(DT_PLAY_MANUAL, "manual") X(DT_PLAY_ABILITY, "ability")
#define DT_RELEASE_RULES(X) X(DT_RELEASE_RESET, "reset") X(DT_RELEASE_KEEP, "keep") X(DT_RELEASE_DECAY, "decay")
#define DT_SIDES(X) X(DT_SIDE_FRONT, "front") X(DT_SIDE_BACK, "back")
#define DT_TRIGGERS(X) X(DT_ON_COMMITTED, "committed") X(DT_ON_STARTED, "started") \
    X(DT_ON_CANCELLED, "cancelled") X(DT_ON_CHANGED, "changed") X(DT_ON_FIRED, "fired") \
    X(DT_ON_SPAWNED, "spawned") X(DT_ON_ENTERED, "entered") X(DT_ON_LEFT, "left")
#define DT_TIMER_KINDS(X) X(DT_TIMER_TRAVEL, "travel") X(DT_TIMER_COOLDOWN, "cooldown") \
    X(DT_TIMER_GRACE, "grace") X(DT_TIMER_RESPAWN, "respawn") X(DT_TIMER_AUTO_CLOSE, "auto_close") \
    X(DT_TIMER_AUTO_LOCK, "auto_lock") X(DT_TIMER_POINT_COOLDOWN, "point_cooldown") \
    X(DT_TIMER_COMMAND_COOLDOWN, "command_cooldown") X(DT_TIMER_EFFECT, "effect") \
    X(DT_TIMER_RESTORE, "restore") X(DT_TIMER_MOVE, "move")
#define DT_RANKINGS(X) X(DT_RANKING_ORDERED, "ordered") X(DT_RANKING_WEIGHTED, "weighted")
#define DT_ROLES(X) X(DT_ROLE_NONE, "") X(DT_ROLE_VIEWER, "viewer") X(DT_ROLE_PLAYER, "player") \
    X(DT_ROLE_SERVER, "server")

// Enum, wire name, what a player reads, whether it refuses or cancels, and when it is given.
#define DT_REASONS(X) \
    X(DT_REASON_NONE, "", "", 0, "") \
    X(DT_REASON_ALREADY_CANCELLED, "already_cancelled", "Cancelled", DT_REFUSES, "A cancel for this press came first, or the run was cancelled before.") \
    X(DT_REASON_NOT_AVAILABLE, "not_available", "Not available", DT_REFUSES, "The world is closed, the object is disabled or destroyed, or the command is disabled or hidden, or is for a touch.") \
    X(DT_REASON_INVALID_SETUP, "invalid_setup", "Not available", DT_REFUSES, "The command was skipped because its payload is incomplete.") \
    X(DT_REASON_ACTOR_BUSY, "actor_busy", "Busy", DT_REFUSES, "The actor has a run past its turn, and this press is not a tap of it.") \
    X(DT_REASON_NO_POSE, "no_pose", "Too far", DT_REFUSES, "The actor's pose is needed and not known.") \
    X(DT_REASON_OUT_OF_RANGE, "out_of_range", "Too far", DT_REFUSES | DT_CANCELS, "The point is beyond the actor's reach; during a run, also out of sight, or out of the area that began it.") \
    X(DT_REASON_NO_LINE_OF_SIGHT, "no_line_of_sight", "Blocked", DT_REFUSES, "A blocker is in the way, or the game listed the object as blocked.") \
    X(DT_REASON_LOCKED, "locked", "Locked", DT_REFUSES, "The door is locked, or, with the cause queue_full, the queue is full.") \
    X(DT_REASON_ALREADY_TAKEN, "already_taken", "Already taken", DT_REFUSES, "Another actor has just taken the pickup.") \
    X(DT_REASON_REQUIREMENT, "requirement", "Not allowed", DT_REFUSES, "The requires condition fails, the input is wrong, or the actor cannot pay the cost. The text is deniedText where that is set.") \
    X(DT_REASON_COOLDOWN, "cooldown", "Not ready", DT_REFUSES, "A cooldown runs; retryAfterMs says how long.") \
    X(DT_REASON_STALE, "stale", "Changed", DT_REFUSES, "ifSerial or layout does not match.") \
    X(DT_REASON_BACKLOG_FULL, "backlog_full", "Not available", DT_REFUSES, "There is an item, loot or a cost, and a consumer's backlog is at its limit.") \
    X(DT_REASON_IN_USE, "in_use", "In use", DT_REFUSES, "The claim is held, the object is travelling, or the co-op group or point is taken.") \
    X(DT_REASON_QUEUE_FULL, "queue_full", "Locked", 0, "Only ever the cause of locked: the queue has no free place.") \
    X(DT_REASON_TOO_EARLY, "too_early", "Not ready", DT_REFUSES, "The run's stage takes no commit or arrival yet.") \
    X(DT_REASON_ALREADY_COMMITTED, "already_committed", "Already done", DT_REFUSES, "The run has committed.") \
    X(DT_REASON_NOT_CANCELLABLE, "not_cancellable", "Cannot cancel", DT_REFUSES, "The run's stage does not take this cancel from this caller.") \
    X(DT_REASON_NO_RUN, "no_run", "Nothing in progress", DT_REFUSES, "No such run is known on this object.") \
    X(DT_REASON_RELEASED, "released", "Released", DT_CANCELS, "The player let go during a hold or taps.") \
    X(DT_REASON_MOVED, "moved", "Moved", DT_CANCELS, "The actor moved faster than moveSpeed during a hold with cancelOnMove.") \
    X(DT_REASON_CANCELLED_BY_ABILITY, "cancelled_by_ability", "Cancelled", DT_CANCELS, "Another of the game's abilities took over.") \
    X(DT_REASON_APPROACH_SUPERSEDED, "approach_superseded", "Cancelled", DT_CANCELS, "The player steered away from an approach.") \
    X(DT_REASON_INTERRUPTED, "interrupted", "Interrupted", DT_CANCELS, "The game broke the run off, or the actor left a queue to press elsewhere.") \
    X(DT_REASON_LOST, "lost", "No longer available", DT_CANCELS, "A check failed at the commit or on arrival, the object, command or actor went away, or the service restarted.") \
    X(DT_REASON_COULD_NOT_REACH, "could_not_reach", "Could not reach", DT_CANCELS, "An approach stalled or ran out of time.") \
    X(DT_REASON_TIMED_OUT, "timed_out", "Timed out", DT_CANCELS, "A turn, a tap window or timeoutMs ran out.") \
    X(DT_REASON_EXHAUSTED, "exhausted", "Not available", DT_REFUSES, "The command's step would take the counter past its min or max.")

// Enum, code, HTTP status, and when it is given.
#define DT_ERRORS(X) \
    X(DT_OK, "", 200, "") \
    X(DT_ERROR_SYNTAX, "syntax", 400, "The body is not well-formed JSON in UTF-8.") \
    X(DT_ERROR_WRONG_TYPE, "wrong_type", 400, "A value has the wrong type, or is not one of the allowed values.") \
    X(DT_ERROR_UNKNOWN_FIELD, "unknown_field", 400, "A field does not exist here. The detail gives the nearest name.") \
    X(DT_ERROR_DUPLICATE_FIELD, "duplicate_field", 400, "A field is given twice, perhaps in two spellings.") \
    X(DT_ERROR_MISSING_FIELD, "missing_field", 400, "A field that the operation needs is missing.") \
    X(DT_ERROR_OUT_OF_BOUNDS, "out_of_bounds", 400, "A number, a text or a list is outside its bounds.") \
    X(DT_ERROR_BAD_ID, "bad_id", 400, "An id is not 1 to 128 bytes of UTF-8 without control characters.") \
    X(DT_ERROR_BAD_CURSOR, "bad_cursor", 400, "The text is not a cursor.") \
    X(DT_ERROR_BAD_REQUEST, "bad_request", 400, "The HTTP request or WebSocket handshake is malformed or ambiguous.") \
    X(DT_ERROR_UNKNOWN_OP, "unknown_op", 400, "A batch or socket message names no known operation.") \
    X(DT_ERROR_UNAUTHORIZED, "unauthorized", 401, "Credentials are missing, wrong or expired.") \
    X(DT_ERROR_FORBIDDEN, "forbidden", 403, "The caller's role, world, actor, host or origin does not allow this.") \
    X(DT_ERROR_UNKNOWN_ROUTE, "unknown_route", 404, "No route has this path.") \
    X(DT_ERROR_UNKNOWN_WORLD, "unknown_world", 404, "No world has this id.") \
    X(DT_ERROR_UNKNOWN_OBJECT, "unknown_object", 404, "The world has no object with this id.") \
    X(DT_ERROR_UNKNOWN_COMMAND, "unknown_command", 404, "The object has no command with this id.") \
    X(DT_ERROR_UNKNOWN_POINT, "unknown_point", 404, "The object has no command at a point with this id.") \
    X(DT_ERROR_UNKNOWN_RUN, "unknown_run", 404, "No run with this id is live, or ended within the retry window.") \
    X(DT_ERROR_UNKNOWN_CONSUMER, "unknown_consumer", 404, "The world has no consumer with this name.") \
    X(DT_ERROR_UNKNOWN_BLOCKER, "unknown_blocker", 404, "The world has no blocker with this id.") \
    X(DT_ERROR_UNKNOWN_MESH, "unknown_mesh", 404, "The world has no mesh with this id.") \
    X(DT_ERROR_UNKNOWN_LEVEL, "unknown_level", 404, "No level has this id.") \
    X(DT_ERROR_UNKNOWN_REVISION, "unknown_revision", 404, "The level has not had this revision, or no longer keeps it.") \
    X(DT_ERROR_METHOD_NOT_ALLOWED, "method_not_allowed", 405, "The route does not take this method.") \
    X(DT_ERROR_REQUEST_TIMEOUT, "request_timeout", 408, "The request did not arrive whole in time. Nothing was done.") \
    X(DT_ERROR_CLOCK_FIXED, "clock_fixed", 409, "The world's clock is real and cannot be advanced, or a document tries to change the clock.") \
    X(DT_ERROR_FOREIGN_CURSOR, "foreign_cursor", 409, "The cursor is not a position in this world's history, or history no longer reaches it.") \
    X(DT_ERROR_BACKLOG_PENDING, "backlog_pending", 409, "A consumer has commits that it has not acknowledged; add force=true to delete them too.") \
    X(DT_ERROR_NO_KEY, "no_key", 409, "Tokens need a key, and the service runs without one.") \
    X(DT_ERROR_UPGRADE_PENDING, "upgrade_pending", 409, "The request uses something new, and a node of an earlier release is still in the cluster.") \
    X(DT_ERROR_TOO_LARGE, "too_large", 413, "A body, batch, document or entry is over its limit, which the detail names.") \
    X(DT_ERROR_UNSUPPORTED_ENCODING, "unsupported_encoding", 415, "The body has a Content-Encoding.") \
    X(DT_ERROR_INVALID_DOCUMENT, "invalid_document", 422, "The document has errors, listed under findings.") \
    X(DT_ERROR_REQUEST_ID_REUSED, "request_id_reused", 422, "The request id was used for another request.") \
    X(DT_ERROR_RATE_LIMITED, "rate_limited", 429, "The caller is over its rate.") \
    X(DT_ERROR_LIMIT_REACHED, "limit_reached", 429, "A count or a memory budget is at its limit, which the detail names.") \
    X(DT_ERROR_UNAVAILABLE, "unavailable", 503, "The store failed, memory ran out or the service is stopping. The outcome is unknown: retry with the same request id.") \
    X(DT_ERROR_PRECONDITION_FAILED, "precondition_failed", 412, "A condition of the request, such as If-None-Match, does not hold.")

// What became of a candidate for the focus.
#define DT_VERDICTS(X) X(DT_VERDICT_FOCUS, "focus") X(DT_VERDICT_NO_POSE, "no_pose") \
    X(DT_VERDICT_NO_POSITION, "no_position") X(DT_VERDICT_DISABLED, "disabled") \
    X(DT_VERDICT_OUT_OF_RADIUS, "out_of_radius") X(DT_VERDICT_OUT_OF_CONE, "out_of_cone") \
    X(DT_VERDICT_TOO_MANY, "too_many") X(DT_VERDICT_OUT_OF_RANGE, "out_of_range") \
    X(DT_VERDICT_NO_COMMAND, "no_command") X(DT_VERDICT_NO_LINE_OF_SIGHT, "no_line_of_sight") \
    X(DT_VERDICT_PENDING, "pending") X(DT_VERDICT_HELD_BACK, "held_back") \
    X(DT_VERDICT_OUTRANKED, "outranked")
// clang-format on

enum { DT_REFUSES = 1, DT_CANCELS = 2 };

#define DT_ENUM_MEMBER(member, ...) member,
// A type's name cannot stand in parentheses.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DT_DECLARE_NAMES(type, list) \
    typedef enum type { list(DT_ENUM_MEMBER) list##_COUNT } type; \
    extern const dt_names type##_names
// NOLINTEND(bugprone-macro-parentheses)

DT_DECLARE_NAMES(dt_kind, DT_KINDS);
DT_DECLARE_NAMES(dt_phase, DT_PHASES);
DT_DECLARE_NAMES(dt_stage, DT_STAGES);
DT_DECLARE_NAMES(dt_outcome, DT_OUTCOMES);
DT_DECLARE_NAMES(dt_event_type, DT_EVENT_TYPES);
DT_DECLARE_NAMES(dt_clock, DT_CLOCKS);
DT_DECLARE_NAMES(dt_claim, DT_CLAIMS);
DT_DECLARE_NAMES(dt_scope, DT_SCOPES);
DT_DECLARE_NAMES(dt_pickup_mode, DT_PICKUP_MODES);
DT_DECLARE_NAMES(dt_origin, DT_ORIGINS);
DT_DECLARE_NAMES(dt_approach_mode, DT_APPROACH_MODES);
DT_DECLARE_NAMES(dt_payload_kind, DT_PAYLOAD_KINDS);
DT_DECLARE_NAMES(dt_release_rule, DT_RELEASE_RULES);
DT_DECLARE_NAMES(dt_side, DT_SIDES);
DT_DECLARE_NAMES(dt_trigger, DT_TRIGGERS);
DT_DECLARE_NAMES(dt_action, DT_ACTIONS);
DT_DECLARE_NAMES(dt_timer_kind, DT_TIMER_KINDS);
DT_DECLARE_NAMES(dt_ranking, DT_RANKINGS);
DT_DECLARE_NAMES(dt_role, DT_ROLES);
DT_DECLARE_NAMES(dt_reason, DT_REASONS);
DT_DECLARE_NAMES(dt_error, DT_ERRORS);
DT_DECLARE_NAMES(dt_op, DT_OPS);
DT_DECLARE_NAMES(dt_verdict, DT_VERDICTS);

_Static_assert(DT_KINDS_COUNT <= 32 && DT_EVENT_TYPES_COUNT <= 32, "sets of these are 32 bits");

// The reasons that a cancel may give, by their dt_reason values.
extern const dt_names dt_cancel_reason_names;

typedef struct dt_reason_row {
    const char *text;
    unsigned uses;
    const char *description;
} dt_reason_row;

typedef struct dt_error_row {
    int status;
    const char *description;
} dt_error_row;

extern const dt_reason_row dt_reason_rows[DT_REASONS_COUNT];
extern const dt_error_row dt_error_rows[DT_ERRORS_COUNT];

// "" for a value outside the enum.
const char *dt_name(const dt_names *names, int64_t value);
// -1 if no value has exactly this name.
int dt_name_find(const dt_names *names, dt_bytes name);

// Why a call failed. Both texts may end in a cut UTF-8 sequence.
typedef struct dt_problem {
    dt_error error;
    bool is_passing; // Waiting helps: the same request may succeed by itself later.
    char detail[512];
    char pointer[256]; // A JSON pointer into the input, or "".
} dt_problem;

// Fills in the problem and returns false. `pointer` may be NULL.
__attribute__((format(printf, 4, 5))) bool dt_fail(dt_problem *problem, dt_error error,
                                                   const char *pointer, const char *format, ...);
// The same for a cause that passes.
__attribute__((format(printf, 3, 4))) bool dt_fail_for_now(dt_problem *problem, dt_error error,
                                                           const char *format, ...);

#endif
