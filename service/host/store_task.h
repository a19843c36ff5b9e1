// Work for the store thread.
#ifndef DT_SERVICE_STORE_TASK_H
#define DT_SERVICE_STORE_TASK_H

#include "host/host.h"

// The first member of one allocation. The host frees a task that is still out when it is destroyed.
typedef struct dt_store_task {
    dt_task base;
    dt_link link;
    dt_host *host;
    dt_store_status status;
    char message[DT_STORE_MESSAGE_BYTES];
    dt_store_status (*work)(struct dt_store_task *task, dt_store *store);
    void (*finish)(struct dt_store_task *task);  // On the loop. Frees it, posts it or keeps it.
    void (*release)(struct dt_store_task *task); // Optional: frees what it holds.
} dt_store_task;

void dt_store_task_post(dt_host *host, dt_store_task *task);
// Posts a copy of the struct that starts with `task`. False if memory ran out.
bool dt_store_task_post_copy(dt_host *host, const dt_store_task *task, size_t size);
void dt_store_task_free(dt_store_task *task);
// Frees it now, or in place of finishing it if it is out.
void dt_store_task_abandon(dt_store_task *task);

#endif
