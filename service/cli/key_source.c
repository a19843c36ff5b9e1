#include "cli/key_source.h"

#include "cli/files.h"
#include "observe/logs.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <unistd.h>

enum { FILE_BYTES_MAX = 64 * 1024 };

static void wipe(dt_buffer *text) {
    if (text->data) {
        explicit_bzero(text->data, text->capacity);
    }
    dt_buffer_free(text);
}

// The file alone must hold a key, so that one caught half written does not withdraw its keys.
static bool take_keys(dt_key_source *source, dt_buffer *text, dt_problem *problem) {
    dt_keys *trial = dt_keys_create();
    if (!trial) {
        return dt_fail(problem, DT_ERROR_UNAVAILABLE, NULL, "memory ran out");
    }
    bool is_fit = dt_keys_replace(trial, dt_buffer_bytes(text), problem);
    dt_keys_destroy(trial);
    if (!is_fit) {
        return false;
    }
    dt_buffer_add_char(text, '\n');
    dt_buffer_add_bytes(text, dt_string(getenv("DETENT_KEY")));
    return text->failed ? dt_fail(problem, DT_ERROR_UNAVAILABLE, NULL, "memory ran out")
                        : dt_keys_replace(source->keys, dt_buffer_bytes(text), problem);
}

// Sets `has_changed` if the file, or the reason that it cannot be read, is not as it was.
static bool read_keys(dt_key_source *source, bool *has_changed, dt_problem *problem) {
    dt_buffer text = {0};
    int error = dt_read_file(source->path, FILE_BYTES_MAX, &text);
    dt_bytes parts[] = {dt_buffer_bytes(&text), {(const char *)&error, sizeof error}};
    unsigned char digest[DT_DIGEST_BYTES] = {0};
    *has_changed = !dt_digest(parts, DT_COUNT(parts), digest) ||
                   memcmp(digest, source->digest, sizeof digest) != 0;
    memcpy(source->digest, digest, sizeof digest);
    bool is_taken = error ? dt_fail(problem, DT_ERROR_UNAVAILABLE, NULL, "%s", strerror(error))
                          : take_keys(source, &text, problem);
    wipe(&text);
    return is_taken;
}

bool dt_key_source_load(dt_key_source *source, const char *path) {
    source->path = path;
    dt_problem problem;
    dt_bytes key = dt_string(getenv("DETENT_KEY"));
    if (key.size && !dt_keys_replace(source->keys, key, &problem)) {
        return dt_complain("DETENT_KEY: %s", problem.detail);
    }
    bool has_changed;
    return !path || read_keys(source, &has_changed, &problem) ||
           dt_complain("--key-file %s: %s", path, problem.detail);
}

// The file itself for a change in place, perhaps behind a link or a mount; its folder for a file or
// a link that is renamed over it. libuv's watcher would also wake at each write to a store there.
static bool add_watches(const dt_key_source *source) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", source->path);
    int file = inotify_add_watch(source->watcher, source->path, IN_CLOSE_WRITE | IN_DELETE_SELF);
    return inotify_add_watch(source->watcher, dirname(folder), IN_CLOSE_WRITE | IN_MOVED_TO) >= 0 ||
           file >= 0;
}

static void reload(dt_key_source *source, bool is_asked) {
    if (source->poll.type == UV_POLL) {
        add_watches(source);
    }
    dt_problem problem;
    bool has_changed;
    bool is_taken = read_keys(source, &has_changed, &problem);
    if (!has_changed && !is_asked) {
        return;
    }
    source->reloaded(source, is_taken);
    if (is_taken) {
        dt_log(DT_LOG_INFO, (dt_bytes){0}, "keys reloaded from %s: %zu live", source->path,
               dt_keys_count(source->keys));
    } else {
        dt_log(DT_LOG_ERROR, (dt_bytes){0}, "keys not reloaded from %s, so the old ones stay: %s",
               source->path, problem.detail);
    }
}

void dt_key_source_reload(dt_key_source *source) {
    if (source->path) {
        reload(source, true);
    }
}

static void on_change(uv_poll_t *poll, int status, int events) {
    (void)status;
    (void)events;
    dt_key_source *source = DT_CONTAINER(poll, dt_key_source, poll);
    char notices[4096];
    if (read(source->watcher, notices, sizeof notices) > 0) {
        reload(source, false);
    }
}

void dt_key_source_watch(dt_key_source *source, uv_loop_t *loop) {
    if (!source->path) {
        return;
    }
    source->watcher = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (source->watcher >= 0 && add_watches(source) &&
        uv_poll_init(loop, &source->poll, source->watcher) == 0 &&
        uv_poll_start(&source->poll, UV_READABLE, on_change) == 0) {
        return;
    }
    dt_log(DT_LOG_WARN, (dt_bytes){0}, "cannot watch %s (%s); send SIGHUP after changing it",
           source->path, strerror(errno));
    if (source->watcher >= 0 && source->poll.type != UV_POLL) {
        close(source->watcher);
    }
}

void dt_key_source_unwatch(dt_key_source *source) {
    if (source->poll.type == UV_POLL) {
        uv_close((uv_handle_t *)&source->poll, NULL);
        close(source->watcher);
    }
}
