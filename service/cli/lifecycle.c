// A turn of the loop, and the phases from starting to stopping.
#include "cli/process.h"

#include "observe/logs.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/un.h>
#include <unistd.h>

// For a service of Type=notify. A name that starts with @ is an abstract one.
static void tell_systemd(const char *state) {
    dt_bytes name = dt_string(getenv("NOTIFY_SOCKET"));
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (name.size == 0 || name.size >= sizeof address.sun_path) {
        return;
    }
    memcpy(address.sun_path, name.data, name.size);
    if (name.data[0] == '@') {
        address.sun_path[0] = '\0';
    }
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + name.size);
    if (fd < 0 || sendto(fd, state, strlen(state), 0, (struct sockaddr *)&address, size) < 0) {
        dt_log(DT_LOG_WARN, (dt_bytes){0}, "could not tell systemd %s", state);
    }
    if (fd >= 0) {
        close(fd);
    }
}

static void begin_flushing(dt_process *process) {
    process->phase = DT_PROCESS_FLUSHING;
    process->deadline_ms = dt_steady_ms() + process->options.drain_timeout_ms;
    dt_api_drain(process->api);
    dt_host_stop(process->host);
}

static void announce(dt_process *process) {
    char address[DT_ADDRESS_TEXT_BYTES];
    dt_address_write(&process->address, address);
    size_t key_count = dt_keys_count(process->key_source.keys);
    dt_log(DT_LOG_INFO, (dt_bytes){0}, "detent " DT_VERSION " serves %s on %s, %s",
           process->cluster ? "PostgreSQL" : process->options.store, address,
           key_count ? "with credentials" : "with no key: every local caller is a server");
    if (process->connections_max < process->options.limits.connections / 10 * 9) {
        dt_log(DT_LOG_WARN, (dt_bytes){0},
               "the limit on file descriptors allows only %" PRId64 " connections",
               process->connections_max);
    }
    if (process->options.metrics_listen) {
        char metrics_address[DT_ADDRESS_TEXT_BYTES];
        dt_address_write(&process->metrics_address, metrics_address);
        dt_log(DT_LOG_INFO, (dt_bytes){0}, "metrics are at http://%s/metrics", metrics_address);
    }
    printf("listening on http://%s\n", address);
    fflush(stdout);
    tell_systemd("READY=1");
}

static void open_server(dt_process *process) {
    if (!process->is_open && !process->has_failed &&
        !(process->is_open = dt_server_open(process->server))) {
        dt_complain("cannot watch the listening socket");
        process->has_failed = true;
    }
}

static void go_on_starting(dt_process *process) {
    if (!dt_host_has_started(process->host)) {
        return;
    }
    // A node accepts at once, since two that start together may each own a world of the other's.
    if (process->cluster) {
        open_server(process);
    }
    if (dt_world_files_apply(&process->world_files, process->api, &process->has_failed) ==
        DT_MORE) {
        return;
    }
    open_server(process);
    if (process->has_failed) {
        begin_flushing(process);
    } else {
        process->phase = DT_PROCESS_SERVING;
        announce(process);
    }
}

// Moves to the next phase if this one is over.
static void advance(dt_process *process) {
    bool is_late = process->phase > DT_PROCESS_SERVING && dt_steady_ms() >= process->deadline_ms;
    const char *fatal_error = dt_host_fatal_error(process->host);
    if (fatal_error) {
        dt_complain("%s", fatal_error);
        process->has_failed = true;
        process->phase = DT_PROCESS_OVER;
    } else if (process->phase == DT_PROCESS_STARTING) {
        go_on_starting(process);
    } else if (process->phase == DT_PROCESS_LEAVING && is_late) {
        begin_flushing(process);
    } else if (process->phase == DT_PROCESS_FLUSHING &&
               dt_host_get_phase(process->host) == DT_HOST_STOPPED) {
        process->phase = DT_PROCESS_CLOSING;
        dt_server_stop(process->server);
    } else if (process->phase == DT_PROCESS_FLUSHING && is_late) {
        dt_log(DT_LOG_ERROR, (dt_bytes){0},
               "the last flush did not end in time; nothing that was answered is lost");
        process->has_failed = true;
        process->phase = DT_PROCESS_OVER;
    } else if (process->phase == DT_PROCESS_CLOSING &&
               (is_late || dt_server_is_quiet(process->server))) {
        process->phase = DT_PROCESS_OVER;
    }
}

// -1 is no limit.
static int64_t shorter(int64_t a_ms, int64_t b_ms) {
    return a_ms < 0 || (b_ms >= 0 && b_ms < a_ms) ? b_ms : a_ms;
}

// The server goes first, so that the answers which a flush has released are written, and the next
// requests have joined the next flush, before the host does anything slow.
static int64_t take_turn(void *context) {
    dt_process *process = context;
    dt_server_step(process->server);
    int64_t sleep_ms = dt_host_step(process->host);
    if (process->cluster) {
        sleep_ms = shorter(sleep_ms, dt_cluster_step(process->cluster));
    }
    dt_process_phase phase = process->phase;
    size_t started_count = process->world_files.started_count;
    advance(process);
    if (process->phase == DT_PROCESS_OVER) {
        uv_stop(&process->loop.uv);
    }
    if (process->phase != phase || process->world_files.started_count != started_count) {
        return 0;
    }
    if (phase > DT_PROCESS_SERVING) {
        int64_t left_ms = process->deadline_ms - dt_steady_ms();
        sleep_ms = shorter(sleep_ms, left_ms > 0 ? left_ms : 0);
    }
    return shorter(sleep_ms, dt_server_sleep_ms(process->server));
}

// A second signal skips the delay, or the wait for callers that are not reading.
static void on_signal(uv_signal_t *handle, int number) {
    dt_process *process = handle->data;
    if (number == SIGHUP) {
        dt_key_source_reload(&process->key_source);
    } else if (process->phase <= DT_PROCESS_SERVING) {
        dt_log(DT_LOG_INFO, (dt_bytes){0}, "stopping on %s",
               number == SIGINT ? "SIGINT" : "SIGTERM");
        tell_systemd("STOPPING=1");
        dt_server_drain(process->server);
        int64_t delay_ms =
            process->phase == DT_PROCESS_SERVING ? process->options.drain_delay_ms : 0;
        process->deadline_ms = dt_steady_ms() + delay_ms;
        process->phase = DT_PROCESS_LEAVING;
    } else if (process->phase != DT_PROCESS_FLUSHING) {
        process->deadline_ms = 0;
    }
}

static bool catch_signals(dt_process *process) {
    static const int numbers[DT_SIGNALS_COUNT] = {SIGTERM, SIGINT, SIGHUP};
    for (size_t i = 0; i < DT_SIGNALS_COUNT; i++) {
        uv_signal_t *handle = &process->signals[i];
        int error = uv_signal_init(&process->loop.uv, handle);
        handle->data = process;
        error = error ? error : uv_signal_start(handle, on_signal, numbers[i]);
        if (error) {
            return dt_complain("cannot catch signals: %s", uv_strerror(error));
        }
    }
    return true;
}

// They are blocked first, or a late one would end the process with the store still open.
static void release_signals(dt_process *process) {
    sigset_t late;
    sigemptyset(&late);
    sigaddset(&late, SIGTERM);
    sigaddset(&late, SIGINT);
    sigaddset(&late, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &late, NULL);
    for (size_t i = 0; i < DT_SIGNALS_COUNT; i++) {
        if (process->signals[i].type == UV_SIGNAL) {
            uv_close((uv_handle_t *)&process->signals[i], NULL);
        }
    }
}

void dt_process_run(dt_process *process) {
    if (catch_signals(process)) {
        dt_key_source_watch(&process->key_source, &process->loop.uv);
        dt_loop_run(&process->loop, take_turn, process);
        dt_key_source_unwatch(&process->key_source);
    } else {
        process->has_failed = true;
    }
    release_signals(process);
}
