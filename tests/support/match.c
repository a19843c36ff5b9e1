#include "match.h"

#include <stdlib.h>
#include <strings.h>

#define NUMBER_TOLERANCE 1e-6

static void release_json(void *json) {
    cJSON_Delete(json);
}

static const cJSON *parse(const char *source) {
    cJSON *json = cJSON_ParseWithOpts(source, NULL, true);
    return json ? keep(json, release_json) : NULL;
}

answer *answer_of(const char *origin, const void *body, size_t size) {
    answer *got = kept_bytes(sizeof *got);
    *got = (answer){.origin = origin, .headers = "", .body = kept_copy(body, size), .size = size};
    got->json = parse(got->body);
    return got;
}

const char *header_of(const answer *got, const char *name) {
    size_t size = strlen(name);
    for (const char *end = strchr(got->headers, '\n'); end; end = strchr(end + 1, '\n')) {
        const char *line = end + 1;
        if (strncasecmp(line, name, size) == 0 && line[size] == ':') {
            const char *value = line + size + 1;
            value += strspn(value, " \t");
            return kept_copy(value, strcspn(value, "\r\n"));
        }
    }
    return NULL;
}

const cJSON *json_at(const cJSON *json, const char *path) {
    while (json && *path) {
        size_t size = strcspn(path, ".");
        if (cJSON_IsArray(json)) {
            int index = (int)strtol(path, NULL, 10);
            json = cJSON_GetArrayItem(json, index < 0 ? cJSON_GetArraySize(json) + index : index);
        } else {
            json = cJSON_GetObjectItemCaseSensitive(json, kept_copy(path, size));
        }
        path += size + (path[size] == '.');
    }
    return json;
}

char *json_print(const cJSON *json) {
    return json ? keep(cJSON_PrintUnformatted(json), free) : text("nothing");
}

static const char *differs(const cJSON *json, const cJSON *pattern);

static const char *members_differ(const cJSON *json, const cJSON *pattern) {
    for (const cJSON *member = pattern->child; member; member = member->next) {
        const char *how = differs(cJSON_GetObjectItemCaseSensitive(json, member->string), member);
        if (how) {
            return text(".%s%s", member->string, how);
        }
    }
    return NULL;
}

static bool is_word(const cJSON *json, const char *word) {
    return cJSON_IsString(json) && strcmp(json->valuestring, word) == 0;
}

static const char *elements_differ(const cJSON *json, const cJSON *pattern) {
    const cJSON *element = json->child;
    int index = 0;
    for (const cJSON *wanted = pattern->child; wanted; wanted = wanted->next, index++) {
        if (is_word(wanted, "...")) {
            return NULL;
        }
        const char *how = differs(element, wanted);
        if (how) {
            return text(".%d%s", index, how);
        }
        element = element ? element->next : NULL;
    }
    return element ? text(".%d: expected nothing, got %.500s", index, json_print(element)) : NULL;
}

static bool scalar_matches(const cJSON *json, const cJSON *pattern) {
    if (!json || cJSON_IsNull(pattern)) {
        return !json && cJSON_IsNull(pattern);
    }
    if (cJSON_IsNumber(pattern) && cJSON_IsNumber(json)) {
        double gap = json->valuedouble - pattern->valuedouble;
        return gap < NUMBER_TOLERANCE && gap > -NUMBER_TOLERANCE;
    }
    if (cJSON_IsString(pattern) && cJSON_IsString(json) && pattern->valuestring[0] == '~') {
        return strstr(json->valuestring, pattern->valuestring + 1) != NULL;
    }
    return is_word(pattern, "*") || cJSON_Compare(json, pattern, true);
}

static const char *differs(const cJSON *json, const cJSON *pattern) {
    if (json && cJSON_IsObject(pattern) && cJSON_IsObject(json)) {
        return members_differ(json, pattern);
    }
    if (json && cJSON_IsArray(pattern) && cJSON_IsArray(json)) {
        return elements_differ(json, pattern);
    }
    if (scalar_matches(json, pattern)) {
        return NULL;
    }
    return text(": expected %.500s, got %.500s", json_print(cJSON_IsNull(pattern) ? NULL : pattern),
                json_print(json));
}

const char *json_mismatch(const cJSON *json, const char *pattern) {
    const cJSON *parsed = parse(json_text("%s", pattern));
    if (!parsed) {
        FAIL("the test's pattern is not JSON: %s", pattern);
    }
    return differs(json, parsed);
}

static _Noreturn void reject(source_line where, const answer *got, const char *why) {
    fail_at(where, "%s\n  request: %.600s\n  answer:  %d %.3000s", why, got->origin, got->status,
            got->body);
}

static const cJSON *typed_at(const answer *got, const char *path, int types, const char *type) {
    const cJSON *json = json_at(got->json, path);
    if (!json || !(json->type & types)) {
        reject(HERE, got, text("expected %s at \"%s\"", type, path));
    }
    return json;
}

const char *string_at(const answer *got, const char *path) {
    return typed_at(got, path, cJSON_String, "a string")->valuestring;
}

double number_at(const answer *got, const char *path) {
    return typed_at(got, path, cJSON_Number, "a number")->valuedouble;
}

int64_t integer_at(const answer *got, const char *path) {
    return (int64_t)number_at(got, path);
}

size_t length_at(const answer *got, const char *path) {
    return (size_t)cJSON_GetArraySize(typed_at(got, path, cJSON_Array, "an array"));
}

const answer *part_at(const answer *got, const char *path) {
    const char *body = json_print(typed_at(got, path, ~0, "a value"));
    return answer_of(text("%.600s (at \"%s\")", got->origin, path), body, strlen(body));
}

bool matches(const answer *got, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    const char *filled = text_from(pattern, arguments);
    va_end(arguments);
    return !json_mismatch(got->json, filled);
}

const answer *expect_at(source_line where, const answer *got, int status, const char *pattern,
                        ...) {
    va_list arguments;
    va_start(arguments, pattern);
    const char *filled = text_from(pattern, arguments);
    va_end(arguments);
    if (status ? got->status != status : got->status >= 300) {
        reject(where, got, status ? text("expected status %d", status) : "expected success");
    }
    const char *how = json_mismatch(got->json, filled);
    if (how) {
        reject(where, got, text("answer%s", how));
    }
    return got;
}

const answer *expect_problem_at(source_line where, const answer *got, int status,
                                const char *code) {
    expect_at(where, got, status, "{'status':%d,'code':'%s','detail':'*'}", status, code);
    expect_contains_at(where, header_of(got, "Content-Type"), "application/problem+json");
    return got;
}

void expect_contains_at(source_line where, const char *whole, const char *part) {
    if (!whole || !strstr(whole, part)) {
        fail_at(where, "expected \"%s\" in: %.3000s", part, whole ? whole : "nothing");
    }
}
