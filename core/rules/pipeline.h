// The one pipeline:
//   queued -> turn -> approach -> input -> payload -> COMMIT -> finishing -> ended
// A run that ends stays readable, with its result, until the next transaction begins.
#ifndef DT_RULES_PIPELINE_H
#define DT_RULES_PIPELINE_H

#include "query/admission.h"
#include "rules/transaction.h"

// stages.c

// Stores the run as it now is. A deadline that has moved goes last among its equals.
dt_run *dt_store_run(dt_world *world, dt_run_record *record);
// Moves the run to a stage that lasts `length_ms`, or, with -1, that only timeoutMs bounds.
// Emits nothing.
void dt_enter_stage(dt_world *world, dt_run *run, dt_stage stage, int64_t length_ms);
void dt_announce(dt_world *world, dt_event_type type, const dt_run *run);
// Emits `started` with its effects the first time, and `stage` after that.
void dt_mark_stage(dt_world *world, dt_run *run);
// Takes the run from the stage that it has completed to the next that its command has.
void dt_advance_run(dt_world *world, dt_run *run);
void dt_tap(dt_world *world, dt_run *run);
void dt_arrive(dt_world *world, dt_run *run);
void dt_run_falls_due(dt_world *world, dt_run *run);
// Notes where the runs that have just started are heading, now that their effects have run.
void dt_fix_headings(dt_world *world, const dt_object *object);
void dt_move_queue(dt_world *world, dt_object *object);

// endings.c

// The runs of a co-op commit, the longest holder's first, and the list of their actors.
typedef struct dt_commit_group {
    dt_run *const *runs;
    size_t count;
    dt_bytes participants;
} dt_commit_group;

// The transition, the payment, the roll, the cooldown and the effects of a commit, and its event.
// `trade` starts as zero. `group` is NULL unless it is a co-op run.
void dt_commit(dt_world *world, dt_object *object, const dt_definition *params,
               const dt_run_view *view, dt_heading heading, const dt_subject *subject,
               const dt_commit_group *group, const dt_actor *payer, dt_trade *trade);
// It never shortens one that is running.
void dt_start_cooldown(dt_world *world, dt_object *object, const dt_definition *params,
                       dt_bytes point, dt_bytes actor);
// Takes a cost that no commit reports, and tells of it in a `paid` event under the view's id.
void dt_pay_apart(dt_world *world, const dt_object *object, const dt_run_view *view, dt_bytes cost);
// An id for such an event, where there is no run whose own would do.
dt_stamp dt_take_run_id(dt_world *world);
// Pays, and ends a run of an ability that has passed its checks.
void dt_hand_off(dt_world *world, dt_run *run);
// Makes the commit's checks, unless `checked`, and commits or cancels.
void dt_commit_run(dt_world *world, dt_run *run, bool checked);
// Commits runs that have passed their checks as one, under the first.
void dt_commit_together(dt_world *world, dt_run **runs, size_t count);
void dt_end_run(dt_world *world, dt_run *run, dt_outcome result);
void dt_cancel_run(dt_world *world, dt_run *run, dt_reason reason, dt_reason cause);
// The same, leaving its co-op group as it is, for a caller that will see to that.
void dt_drop_out(dt_world *world, dt_run *run, dt_reason reason, dt_reason cause);
// Cancels the object's uncommitted runs as lost, or only those whose command is disabled.
void dt_cancel_runs(dt_world *world, dt_object *object, bool only_disabled_commands);
// Cancels those of its runs that fail `requires` with their actor's new tags.
void dt_judge_retagged_runs(dt_world *world, dt_object *object);

// coop.c

// After a holder has joined or left. `params` are that holder's, and `joiner` may be NULL.
void dt_regroup(dt_world *world, dt_object *object, const dt_definition *params, dt_run *joiner);
// The group's hold or payload is over.
void dt_complete_group(dt_world *world, dt_run *member);
void dt_forget_progress(dt_world *world, dt_object *object, dt_bytes command);

// approach.c

// Notes the pose's progress, and says whether it is at the spot.
bool dt_has_arrived(const dt_world *world, dt_run *run, const dt_pose *pose);
bool dt_has_stalled(const dt_world *world, const dt_run *run);

#endif
