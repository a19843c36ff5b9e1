// What is remembered for the retry window: the receipts of requests, and runs that have ended.
#ifndef DT_RULES_RECEIPTS_H
#define DT_RULES_RECEIPTS_H

#include "state/world.h"

typedef enum dt_recall {
    DT_RECALL_NEW,      // Decide it, then call dt_keep_receipt.
    DT_RECALL_ANSWERED, // The result is filled in.
    DT_RECALL_FAILED,   // The problem is.
} dt_recall;

// For a write that has a request id.
dt_recall dt_recall_request(dt_world *world, const dt_request *request, dt_result *result,
                            dt_problem *problem);
void dt_keep_receipt(dt_world *world, const dt_request *request, const dt_result *result);

// The receipt of the press that a cancel names. False if it has not come.
bool dt_recall_press(const dt_world *world, const dt_request *cancel, dt_receipt *receipt);
// Makes sure that the press will be refused if it comes.
bool dt_forestall_press(dt_world *world, const dt_request *cancel, dt_problem *problem);

void dt_remember_run(dt_world *world, const dt_run *run);
// A run that ended inside its press is not kept, but is later than any that is.
void dt_note_instant_run(dt_world *world, dt_bytes actor, dt_bytes object);
// A live or ended run.
bool dt_recall_run(const dt_world *world, dt_stamp id, dt_run_view *view);
bool dt_recall_latest_run(const dt_world *world, dt_bytes actor, dt_bytes object,
                          dt_run_view *view);
// What a receipt knows of its run, which is all there is once the run is no longer kept.
void dt_run_from_receipt(const dt_world *world, const dt_request *request,
                         const dt_receipt *receipt, dt_run_view *view);

// An object that no document would bring back is known as destroyed only for a minute.
void dt_remember_destroyed(dt_world *world, dt_bytes object);
bool dt_was_destroyed(const dt_world *world, dt_bytes object);

#endif
