// The host's side of levels, shared by its two files.
#ifndef DT_SERVICE_HOST_LEVELS_H
#define DT_SERVICE_HOST_LEVELS_H

#include "host/parts.h"
#include "store/levels.h"

// level_requests.c

void dt_host_ask_levels(dt_host_interface *interface, dt_level_request *request);
void dt_level_answer(dt_level_request *request, dt_level_outcome outcome);
// For a task that failed or was cut short. It logs the cause.
dt_level_outcome dt_level_failure(const dt_store_task *task);

// level_cache.c

// Answers with that revision, now or later. False if this process does not have it.
bool dt_levels_serve_cached(dt_host *host, dt_level_request *request, int64_t number);
// The same, fetching it if need be.
void dt_levels_serve(dt_host *host, dt_level_request *request, const dt_revision *facts,
                     int64_t latest_key);
// Its other revisions then leave memory as soon as nothing uses them.
void dt_levels_note_latest(dt_host *host, dt_bytes id, int64_t latest_key);
// Ends the hold on a revision at the next tidying, unless it is in memory then.
void dt_levels_let_go(dt_host *host, int64_t key);
void dt_levels_tidy(dt_host *host);
void dt_levels_free(dt_host *host);

#endif
