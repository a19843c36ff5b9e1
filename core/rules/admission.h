// Whether a press would be admitted, and how. The press and the prompt surface both ask here.
#ifndef DT_RULES_ADMISSION_H
#define DT_RULES_ADMISSION_H

#include "rules/conditions.h"
#include "space/reach.h"

typedef struct dt_attempt {
    dt_subject subject;
    dt_reacher reacher;
    dt_run *run; // The actor's live one.
    dt_bytes point;
    dt_bytes override;
    dt_bytes layout;
    int64_t if_serial;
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
    const dt_definition *terms; // The command's, or `varied`.
    dt_bytes point;
    dt_reason reason;
    dt_reason cause;
    dt_way way;
    int64_t retry_after_ms;
    bool hidden; // Or disabled: a surface leaves it out, and a plain press passes over it.
    bool kept_authored_payload;
    dt_definition varied;
} dt_offer;

// An attempt by the actor as it stands, with the pose that the request may reach from.
dt_attempt dt_attempt_by(const dt_world *world, const dt_request *request, const dt_pose *pose);

// Fixes the command's terms for this actor. Then `offer->terms` can be asked for its point.
void dt_resolve_terms(const dt_world *world, const dt_object *object, const dt_command *command,
                      const dt_attempt *attempt, dt_offer *offer);
// Whether a press that names this point, which may be none, can mean these terms.
bool dt_terms_suit_point(const dt_definition *terms, dt_bytes point);
// Whether the terms are used at whichever point the press names, as a seat or a co-op handle is.
bool dt_terms_roam(const dt_design *design, const dt_definition *terms);
// Judges resolved terms: the first refusal that applies, or the way in.
void dt_judge(const dt_world *world, const dt_object *object, const dt_attempt *attempt,
              dt_offer *offer);

// What the player reads of a refusal.
dt_bytes dt_refusal_text(dt_reason reason, const dt_definition *terms);
// Whether the run's `requires` still hold.
bool dt_still_qualifies(const dt_world *world, const dt_run *run);
// The checks that are made again on arrival and at the commit. None if they pass.
dt_reason dt_recheck(const dt_world *world, const dt_run *run);
// The same, for a run that is not stored.
dt_reason dt_recheck_instant(const dt_world *world, const dt_object *object,
                             const dt_definition *terms, const dt_run_view *view,
                             const dt_attempt *attempt);
void dt_layout_text(const dt_design *design, char text[DT_LAYOUT_CHARS]);

#endif
