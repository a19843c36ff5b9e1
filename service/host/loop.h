// The host's platform on libuv: one loop thread, and one thread for the store.
#ifndef DT_SERVICE_LOOP_H
#define DT_SERVICE_LOOP_H

#include "host/host.h"

#include <uv.h>

// Runs once on every turn, before the loop sleeps. Returns how many milliseconds it may sleep
// unless something happens, or -1 for no limit.
typedef int64_t dt_loop_step(void *context);

typedef struct dt_loop {
    dt_platform platform;
    uv_loop_t uv;
    uv_prepare_t before_sleep;
    uv_timer_t wake_up;
    uv_async_t tasks_finished;
    dt_loop_step *step;
    void *context;
    bool has_thread;
    uv_thread_t thread;
    uv_mutex_t lock; // Over the rest.
    uv_cond_t task_posted;
    dt_list posted;
    dt_list worked;
    bool is_ending;
} dt_loop;

// Without a thread, tasks are worked on the loop's next turn. Returns 0 or libuv's error, and after
// an error there is nothing to free.
int dt_loop_init(dt_loop *loop, bool with_thread);
// Until a step calls uv_stop. The store thread has ended when this returns.
void dt_loop_run(dt_loop *loop, dt_loop_step *step, void *context);
// Lets the handles that have been closed finish closing.
void dt_loop_settle(dt_loop *loop);
// After every other handle has been closed.
void dt_loop_free(dt_loop *loop);

#endif
