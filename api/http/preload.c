#include "api/preload.h"

#include "api/document.h"
#include "api/log.h"

#include <cJSON.h>

static const char *text_of(const cJSON *object, const char *name) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, name));
    return text ? text : "";
}

static int number_of(const cJSON *object, const char *name) {
    const cJSON *number = cJSON_GetObjectItemCaseSensitive(object, name);
    return cJSON_IsNumber(number) ? number->valueint : 0;
}

static void log_finding(const dt_preload *preload, const cJSON *finding) {
    const char *severity = text_of(finding, "severity");
    dt_log_level level = strcmp(severity, "error") == 0     ? DT_LOG_ERROR
                         : strcmp(severity, "warning") == 0 ? DT_LOG_WARN
                                                            : DT_LOG_INFO;
    dt_log(level, preload->world_id, "%s:%d:%d: %s: %s", preload->source,
           number_of(finding, "line"), number_of(finding, "column"), text_of(finding, "code"),
           text_of(finding, "message"));
}

static void on_done(dt_call *call) {
    dt_preload *preload = DT_CONTAINER(call, dt_preload, call);
    cJSON *answer = cJSON_ParseWithLength(call->answer.data, call->answer.size);
    const cJSON *findings = cJSON_GetObjectItemCaseSensitive(answer, "findings");
    const cJSON *finding;
    cJSON_ArrayForEach(finding, findings) {
        log_finding(preload, finding);
    }
    if (call->status >= 400) {
        int error = dt_name_find(&dt_error_names, dt_string(text_of(answer, "code")));
        dt_fail(&preload->problem, error > DT_OK ? (dt_error)error : DT_ERROR_UNAVAILABLE, NULL,
                "%s", answer ? text_of(answer, "detail") : "Memory ran out.");
    } else if (cJSON_HasObjectItem(answer, "repeat")) {
        dt_log(DT_LOG_INFO, preload->world_id, "%s is unchanged", preload->source);
    } else {
        dt_log(DT_LOG_INFO, preload->world_id, "applied %s: %d objects", preload->source,
               number_of(answer, "objectCount"));
    }
    cJSON_Delete(answer);
    dt_call_release(call);
    dt_buffer_free(&call->answer);
    dt_buffer_free(&preload->document);
    preload->is_done = true;
}

void dt_preload_start(dt_preload *preload, dt_api *api) {
    static const dt_caller process = {.role = DT_ROLE_SERVER};
    static const dt_parameter parameters[] = {
        {{"prune", 5}, {"true", 4}},
        {{"requestId", 9}, {DT_FILE_REQUEST_ID, sizeof DT_FILE_REQUEST_ID - 1}}};
    preload->call = (dt_call){
        .op = DT_OP_APPLY,
        .caller = &process,
        .world_id = preload->world_id,
        .body = dt_buffer_bytes(&preload->document),
        .parameters = parameters,
        .parameter_count = DT_COUNT(parameters),
        .done = on_done,
    };
    dt_api_call(api, &preload->call);
}
