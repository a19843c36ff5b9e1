#include "host/loop.h"

#include "api/crypto.h"
#include "system/clock.h"

#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static int64_t steady_us(dt_platform *platform) {
    (void)platform;
    return (int64_t)(uv_hrtime() / 1000);
}

static int64_t wall_ms(dt_platform *platform) {
    (void)platform;
    return dt_wall_ms();
}

static bool draw_random(dt_platform *platform, uint64_t *value) {
    (void)platform;
    return dt_random(value, sizeof *value);
}

// By itself, `free` gives back only what lies above all that is still in use.
static void tidy(dt_platform *platform) {
    (void)platform;
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

static void post(dt_platform *platform, dt_task *task) {
    dt_loop *loop = DT_CONTAINER(platform, dt_loop, platform);
    uv_mutex_lock(&loop->lock);
    dt_list_insert(&loop->posted, &task->link, task->is_urgent ? loop->posted.first : NULL);
    uv_mutex_unlock(&loop->lock);
    // After the unlock, or on one core the thread would wake only to wait for the lock.
    uv_cond_signal(&loop->task_posted);
}

// NULL when the thread is to end.
static dt_task *await_task(dt_loop *loop) {
    uv_mutex_lock(&loop->lock);
    while (!loop->is_ending && loop->posted.count == 0) {
        uv_cond_wait(&loop->task_posted, &loop->lock);
    }
    dt_link *link = loop->is_ending ? NULL : dt_list_pop(&loop->posted);
    uv_mutex_unlock(&loop->lock);
    return link ? DT_CONTAINER(link, dt_task, link) : NULL;
}

// A flush wakes this thread several times, for a moment each. Where it shares a core with a busy
// loop, each waking would wait milliseconds for the loop's time slice to end. Since Linux 6.12 a
// thread that asks for shorter slices goes first, with no greater share. Failing does no harm.
static void ask_for_short_slices(void) {
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice_ns, deadline, period;
    } wish = {sizeof wish, SCHED_OTHER, .nice = getpriority(PRIO_PROCESS, 0), .slice_ns = 100000};
    if (sched_getscheduler(0) == SCHED_OTHER) {
        syscall(SYS_sched_setattr, 0, &wish, 0);
    }
}

static void run_store_thread(void *context) {
    dt_loop *loop = context;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    ask_for_short_slices();
    for (dt_task *task; (task = await_task(loop));) {
        task->work(task);
        uv_mutex_lock(&loop->lock);
        dt_list_append(&loop->worked, &task->link);
        uv_mutex_unlock(&loop->lock);
        uv_async_send(&loop->tasks_finished);
    }
}

static void on_tasks_finished(uv_async_t *handle) {
    dt_loop *loop = DT_CONTAINER(handle, dt_loop, tasks_finished);
    uv_mutex_lock(&loop->lock);
    dt_list worked = loop->worked;
    loop->worked = (dt_list){0};
    uv_mutex_unlock(&loop->lock);
    while (worked.count) {
        dt_task *task = DT_CONTAINER(dt_list_pop(&worked), dt_task, link);
        task->finish(task);
    }
}

// Tasks that these post wait for the next turn.
static void work_in_place(dt_loop *loop) {
    for (size_t count = loop->posted.count; count > 0; count--) {
        dt_task *task = DT_CONTAINER(dt_list_pop(&loop->posted), dt_task, link);
        task->work(task);
        task->finish(task);
    }
}

// The timer only sets how long the loop sleeps.
static void on_timer(uv_timer_t *handle) {
    (void)handle;
}

static void on_turn(uv_prepare_t *handle) {
    dt_loop *loop = DT_CONTAINER(handle, dt_loop, before_sleep);
    if (!loop->has_thread) {
        work_in_place(loop);
    }
    int64_t sleep_ms = loop->step(loop->context);
    if (!loop->has_thread && loop->posted.count) {
        sleep_ms = 0;
    }
    if (sleep_ms < 0) {
        uv_timer_stop(&loop->wake_up);
    } else {
        uv_update_time(&loop->uv);
        uv_timer_start(&loop->wake_up, on_timer, (uint64_t)sleep_ms, 0);
    }
}

static void end_thread(dt_loop *loop) {
    if (loop->has_thread) {
        uv_mutex_lock(&loop->lock);
        loop->is_ending = true;
        uv_mutex_unlock(&loop->lock);
        uv_cond_signal(&loop->task_posted);
        uv_thread_join(&loop->thread);
        loop->has_thread = false;
        // The host frees what is left.
        loop->posted = loop->worked = (dt_list){0};
    }
}

static int start_handles(dt_loop *loop, bool with_thread) {
    // These two cannot fail.
    uv_prepare_init(&loop->uv, &loop->before_sleep);
    uv_timer_init(&loop->uv, &loop->wake_up);
    int error = uv_async_init(&loop->uv, &loop->tasks_finished, on_tasks_finished);
    if (!error && with_thread) {
        error = uv_thread_create(&loop->thread, run_store_thread, loop);
        loop->has_thread = !error;
    }
    return error;
}

int dt_loop_init(dt_loop *loop, bool with_thread) {
    *loop = (dt_loop){.platform = {steady_us, wall_ms, draw_random, post, .tidy = tidy},
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .task_posted = PTHREAD_COND_INITIALIZER};
    int error = uv_loop_init(&loop->uv);
    if (error) {
        return error;
    }
    error = start_handles(loop, with_thread);
    if (error) {
        dt_loop_free(loop);
    }
    return error;
}

static void close_handle(uv_handle_t *handle) {
    if (handle->type != UV_UNKNOWN_HANDLE && !uv_is_closing(handle)) {
        uv_close(handle, NULL);
    }
}

static void retire(dt_loop *loop) {
    end_thread(loop);
    close_handle((uv_handle_t *)&loop->before_sleep);
    close_handle((uv_handle_t *)&loop->wake_up);
    close_handle((uv_handle_t *)&loop->tasks_finished);
}

void dt_loop_run(dt_loop *loop, dt_loop_step *step, void *context) {
    loop->step = step;
    loop->context = context;
    uv_prepare_start(&loop->before_sleep, on_turn);
    uv_run(&loop->uv, UV_RUN_DEFAULT);
    retire(loop);
}

void dt_loop_settle(dt_loop *loop) {
    retire(loop);
    uv_run(&loop->uv, UV_RUN_DEFAULT);
}

void dt_loop_free(dt_loop *loop) {
    dt_loop_settle(loop);
    uv_loop_close(&loop->uv);
}
