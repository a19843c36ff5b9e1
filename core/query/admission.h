// Whether a press would be admitted, and how. The press and the prompt surface both ask here.
#ifndef DT_QUERY_ADMISSION_H
#define DT_QUERY_ADMISSION_H

#include "query/conditions.h"
#include "query/reach.h"

typedef struct dt_attempt {
    dt_subject subject;
    dt_reacher reacher;
    const dt_actor *actor; // NULL if nothing is known of it.
    dt_run *run;           // The actor's live one.
    dt_bytes point;
    const dt_request_fields *fields; // For `override`, `layout`, `ifSerial` and `input`.
    bool is_trusted;
    bool is_touch; // Nobody pressed: the actor is in the area. The reacher is then empty.
} dt_attempt;

typedef enum dt_way {
    DT_WAY_START,
    DT_WAY_TAKE_TURN,
    DT_WAY_QUEUE,
    DT_WAY_KEEP_PLACE,
    DT_WAY_TAP,
} dt_way;

// It points into itself, so it is not copied.
typedef struct dt_offer {
    const dt_command *command;
    const dt_definition *params; // The command's, or `varied`.
    dt_bytes point;
    dt_reason reason;
    dt_reason cause;
    dt_way way;
    int64_t retry_after_ms;
    bool hidden; // Or disabled, or a touch: a surface leaves it out, and a plain press passes over
                 // it.
    bool kept_authored_payload;
    dt_definition varied;
} dt_offer;

// An attempt by the actor as it stands, with the pose that the request may reach from.
dt_attempt dt_attempt_by(const dt_world *world, const dt_request *request, const dt_pose *pose);

// Fixes the command's params for this actor. Then `offer->params` can be asked for its point.
void dt_resolve_params(const dt_world *world, const dt_object *object, const dt_command *command,
                       const dt_attempt *attempt, dt_offer *offer);
// Whether a press that names this point, which may be none, can mean these params.
bool dt_params_suit_point(const dt_definition *params, dt_bytes point);
// Judges resolved params: the first refusal that applies, or the way in. The input is not read.
void dt_judge(const dt_world *world, const dt_object *object, const dt_attempt *attempt,
              dt_offer *offer);

// Whether `requires` holds with the input judged, which is the very last check of a press.
bool dt_has_right_input(const dt_world *world, const dt_object *object, const dt_definition *params,
                        const dt_attempt *attempt);
static inline bool dt_is_backlog_full(const dt_world *world) {
    return (int64_t)dt_grant_count(world) >= world->limits->backlog;
}

// What the player reads of a refusal.
dt_bytes dt_refusal_text(dt_reason reason, const dt_definition *params);
// Whether the run's `requires` still hold.
bool dt_still_qualifies(const dt_world *world, const dt_run *run);
// The checks that are made again on arrival and at the commit. None if they pass.
dt_reason dt_recheck(const dt_world *world, const dt_run *run);
// The same, for a run that is not stored.
dt_reason dt_recheck_instant(const dt_world *world, const dt_object *object,
                             const dt_definition *params, const dt_run_view *view,
                             const dt_attempt *attempt);
// Whether this caller may cancel the uncommitted run for this reason, which may be none.
bool dt_may_cancel(const dt_run *run, bool trusted, dt_reason reason);
void dt_layout_text(const dt_design *design, char text[DT_LAYOUT_CHARS]);

#endif
