#include "client.h"

#include <curl/curl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SET(handle, option, value) \
    assert_int_equal(curl_easy_setopt(handle, CURLOPT_##option, value), CURLE_OK)

typedef struct capture {
    FILE *file;
    char *data;
    size_t size;
} capture;

static char transfer_error[CURL_ERROR_SIZE];

client *client_of(server *target, const char *world) {
    client *created = kept_bytes(sizeof *created);
    *created = (client){.server = target, .world = world, .token = target->options.key};
    return created;
}

client *with_token(const client *original, const char *token) {
    client *copy = kept_bytes(sizeof *copy);
    *copy = *original;
    copy->token = token;
    return copy;
}

client *with_headers(const client *original, const char *headers, ...) {
    client *copy = with_token(original, original->token);
    va_list arguments;
    va_start(arguments, headers);
    copy->headers = text_from(headers, arguments);
    va_end(arguments);
    return copy;
}

const char *full_path(const client *caller, const char *path) {
    if (path[0] == '/') {
        return path;
    }
    if (!caller->world) {
        FAIL("the path %s is relative, and the client has no world", path);
    }
    return path[0] == '.' ? text("/v1/worlds/%s%s", caller->world, path + 1)
                          : text("/v1/worlds/%s/%s", caller->world, path);
}

static void release_handle(void *handle) {
    curl_easy_cleanup(handle);
}

static void release_lines(void *lines) {
    curl_slist_free_all(lines);
}

// One handle keeps connections alive between calls. A forked child must not share them.
static CURL *fresh_handle(void) {
    static CURL *handle;
    static pid_t owner;
    if (owner != getpid()) {
        handle = keep(curl_easy_init(), release_handle);
        owner = getpid();
    }
    curl_easy_reset(handle);
    SET(handle, NOPROXY, "*");
    SET(handle, PATH_AS_IS, 1L);
    SET(handle, TIMEOUT_MS, (long)PATIENCE_MS);
    SET(handle, ERRORBUFFER, transfer_error);
    return handle;
}

static struct curl_slist *header_lines(const client *caller) {
    const char *given = caller->headers ? caller->headers : "";
    char *all = text("%s\n%s\n%s", given,
                     strcasestr(given, "Content-Type") ? "" : "Content-Type: application/json",
                     caller->token ? text("Authorization: Bearer %s", caller->token) : "");
    struct curl_slist *lines = NULL;
    char *rest = NULL;
    for (char *line = strtok_r(all, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        lines = curl_slist_append(lines, line);
        assert_non_null(lines);
    }
    return keep(lines, release_lines);
}

static FILE *capture_open(capture *into) {
    into->file = open_memstream(&into->data, &into->size);
    assert_non_null(into->file);
    return into->file;
}

static const char *capture_close(capture *into) {
    assert_int_equal(fclose(into->file), 0);
    return keep(into->data, free);
}

const answer *try_call_with_bytes(const client *caller, const char *method, const char *path,
                                  const void *body, size_t size) {
    CURL *handle = fresh_handle();
    SET(handle, URL, text("%s%s", caller->server->url, full_path(caller, path)));
    SET(handle, CUSTOMREQUEST, method);
    SET(handle, NOBODY, (long)(strcmp(method, "HEAD") == 0));
    SET(handle, HTTPHEADER, header_lines(caller));
    if (body) {
        SET(handle, POSTFIELDSIZE_LARGE, (curl_off_t)size);
        SET(handle, POSTFIELDS, body);
    }
    capture head = {0};
    capture content = {0};
    SET(handle, HEADERDATA, capture_open(&head));
    SET(handle, WRITEDATA, capture_open(&content));
    CURLcode result = curl_easy_perform(handle);
    const char *headers = capture_close(&head);
    const char *received = capture_close(&content);
    long status = 0;
    if (result != CURLE_OK || curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status)) {
        return NULL;
    }
    const char *origin =
        text("%s %s %.*s", method, path, size < 600 ? (int)size : 600, body ? (char *)body : "");
    answer *got = answer_of(origin, received, content.size);
    got->status = (int)status;
    got->headers = headers;
    return got;
}

const answer *call_with_bytes(const client *caller, const char *method, const char *path,
                              const void *body, size_t size) {
    const answer *got = try_call_with_bytes(caller, method, path, body, size);
    if (!got) {
        FAIL("%s %s got no answer: %s", method, path, transfer_error);
    }
    return got;
}

const answer *call(const client *caller, const char *request, ...) {
    va_list arguments;
    va_start(arguments, request);
    char *rest = json_text_from(request, arguments);
    va_end(arguments);
    const char *method = strsep(&rest, " ");
    const char *path = strsep(&rest, " ");
    if (!path) {
        FAIL("the request \"%s\" has no path", method);
    }
    return call_with_bytes(caller, method, path, rest, rest ? strlen(rest) : 0);
}
