#include "cli/world_files.h"

#include "api/document.h"
#include "cli/files.h"
#include "observe/logs.h"

#include <cJSON.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

struct dt_world_file {
    char *path;
    dt_bytes world_id;
    dt_buffer document; // Freed when it is done.
    bool is_done;
    dt_problem problem; // Its error is DT_OK if the document was applied.
    dt_call call;
};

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
    file->world_id = name_world(file->path);
    int error = dt_read_file(file->path, (size_t)bytes_max, &file->document);
    if (error == EFBIG) {
        return dt_complain("--world %s: it is over %" PRId64 " bytes (--max-document-bytes)",
                           file->path, bytes_max);
    }
    if (error) {
        return dt_complain("--world %s: %s", file->path, strerror(error));
    }
    if (!dt_is_id(file->world_id)) {
        return dt_complain("--world %s: the file's name cannot be a world's id", file->path);
    }
    for (const dt_world_file *other = files->items; other < file; other++) {
        if (dt_bytes_equal(other->world_id, file->world_id)) {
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

static const char *text_of(const cJSON *object, const char *name) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, name));
    return text ? text : "";
}

static int number_of(const cJSON *object, const char *name) {
    const cJSON *number = cJSON_GetObjectItemCaseSensitive(object, name);
    return cJSON_IsNumber(number) ? number->valueint : 0;
}

static void log_finding(const dt_world_file *file, const cJSON *finding) {
    const char *severity = text_of(finding, "severity");
    dt_log_level level = strcmp(severity, "error") == 0     ? DT_LOG_ERROR
                         : strcmp(severity, "warning") == 0 ? DT_LOG_WARN
                                                            : DT_LOG_INFO;
    dt_log(level, file->world_id, "%s:%d:%d: %s: %s", file->path, number_of(finding, "line"),
           number_of(finding, "column"), text_of(finding, "code"), text_of(finding, "message"));
}

// In a cluster another node may have applied it, and then the answer is all that comes back.
static void on_done(dt_call *call) {
    dt_world_file *file = DT_CONTAINER(call, dt_world_file, call);
    cJSON *answer = cJSON_ParseWithLength(call->answer.data, call->answer.size);
    const cJSON *findings = cJSON_GetObjectItemCaseSensitive(answer, "findings");
    const cJSON *finding;
    cJSON_ArrayForEach(finding, findings) {
        log_finding(file, finding);
    }
    if (call->status >= 400) {
        dt_fail(&file->problem, DT_ERROR_UNAVAILABLE, NULL, "%s",
                answer ? text_of(answer, "detail") : "Memory ran out.");
    } else if (cJSON_HasObjectItem(answer, "repeat")) {
        dt_log(DT_LOG_INFO, file->world_id, "%s is unchanged", file->path);
    } else {
        dt_log(DT_LOG_INFO, file->world_id, "applied %s: %d objects", file->path,
               number_of(answer, "objectCount"));
    }
    cJSON_Delete(answer);
    dt_call_release(call);
    dt_buffer_free(&call->answer);
    dt_buffer_free(&file->document);
    file->is_done = true;
}

// As a server's PUT with prune would, unless it is the one that the process applied last.
static void start(dt_world_file *file, dt_api *api) {
    static const dt_caller process = {.role = DT_ROLE_SERVER};
    static const dt_parameter parameters[] = {
        {{"prune", 5}, {"true", 4}},
        {{"requestId", 9}, {DT_FILE_REQUEST_ID, sizeof DT_FILE_REQUEST_ID - 1}}};
    file->call = (dt_call){
        .op = DT_OP_APPLY,
        .caller = &process,
        .world_id = file->world_id,
        .body = dt_buffer_bytes(&file->document),
        .parameters = parameters,
        .parameter_count = DT_COUNT(parameters),
        .done = on_done,
    };
    dt_api_call(api, &file->call);
}

dt_progress dt_world_files_apply(dt_world_files *files, dt_api *api, bool *has_failed) {
    for (;;) {
        if (files->started_count) {
            const dt_world_file *last = &files->items[files->started_count - 1];
            if (!last->is_done) {
                return DT_MORE;
            }
            if (last->problem.error != DT_OK) {
                dt_complain("--world %s: %s", last->path, last->problem.detail);
                *has_failed = true;
                return DT_DONE;
            }
        }
        if (files->started_count == files->count) {
            return DT_DONE;
        }
        start(&files->items[files->started_count++], api);
    }
}

void dt_world_files_free(dt_world_files *files) {
    for (size_t i = 0; i < files->count; i++) {
        free(files->items[i].path);
        dt_buffer_free(&files->items[i].document);
    }
    free(files->items);
}
