#include "cli/world_files.h"

#include "cli/files.h"
#include "observe/logs.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

// The file's name without its folder and its last extension.
static dt_bytes name_world(const char *path) {
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    const char *dot = strrchr(name, '.');
    return dot ? (dt_bytes){name, (size_t)(dot - name)} : dt_string(name);
}

static bool read_one(dt_world_files *files, dt_bytes path, int64_t bytes_max) {
    dt_world_file *file = &files->items[files->count++];
    file->path = strndup(path.data, path.size);
    if (!file->path) {
        return dt_complain("memory ran out");
    }
    dt_preload *preload = &file->preload;
    preload->source = file->path;
    preload->world_id = name_world(file->path);
    int error = dt_read_file(file->path, (size_t)bytes_max, &preload->document);
    if (error == EFBIG) {
        return dt_complain("--world %s: it is over %" PRId64 " bytes (--max-document-bytes)",
                           file->path, bytes_max);
    }
    if (error) {
        return dt_complain("--world %s: %s", file->path, strerror(error));
    }
    if (!dt_is_id(preload->world_id)) {
        return dt_complain("--world %s: the file's name cannot be a world's id", file->path);
    }
    for (const dt_world_file *other = files->items; other < file; other++) {
        if (dt_bytes_equal(other->preload.world_id, preload->world_id)) {
            return dt_complain("--world %s and --world %s name the same world", other->path,
                               file->path);
        }
    }
    return true;
}

bool dt_world_files_read(dt_world_files *files, const dt_options *options) {
    *files = (dt_world_files){.items = calloc(options->worlds.count + 1, sizeof *files->items)};
    bool ok = files->items || dt_complain("memory ran out");
    for (size_t i = 0; ok && files->items && i < options->worlds.count; i++) {
        ok = read_one(files, options->worlds.items[i], options->limits.document_bytes);
    }
    return ok;
}

dt_progress dt_world_files_apply(dt_world_files *files, dt_api *api, bool *has_failed) {
    for (;;) {
        const dt_preload *last =
            files->started_count ? &files->items[files->started_count - 1].preload : NULL;
        if (last && !last->is_done) {
            return DT_MORE;
        }
        if (last && last->problem.error != DT_OK) {
            dt_complain("--world %s: %s", last->source, last->problem.detail);
            *has_failed = true;
            return DT_DONE;
        }
        if (files->started_count == files->count) {
            return DT_DONE;
        }
        dt_preload_start(&files->items[files->started_count++].preload, api);
    }
}

void dt_world_files_free(dt_world_files *files) {
    for (size_t i = 0; i < files->count; i++) {
        free(files->items[i].path);
        dt_buffer_free(&files->items[i].preload.document);
    }
    free(files->items);
}
