#include "following.h"

enum { BATCH_OPS = 1000 };

websocket *follow(const client *caller, const char *query) {
    websocket *socket = ws_open(caller, NULL, "stream%s%s", *query ? "?" : "", query);
    ws_await(socket, "{'type':'snapshot','last':true}");
    return socket;
}

const answer *next_events(websocket *socket, size_t count) {
    cJSON *events = cJSON_CreateArray();
    while ((size_t)cJSON_GetArraySize(events) < count) {
        const cJSON *event;
        const answer *message = expect(ws_next(socket), "{'type':'events'}");
        const cJSON *list = json_at(message->json, "events");
        cJSON_ArrayForEach(event, list) {
            assert_true(cJSON_AddItemToArray(events, cJSON_Duplicate(event, true)));
        }
    }
    const char *json = json_print(events);
    cJSON_Delete(events);
    return answer_of("the stream's events", json, strlen(json));
}

void expect_nothing_more(websocket *socket) {
    // A reply may overtake a push, but not by a whole further round trip.
    for (int i = 0; i < 2; i++) {
        ws_send(socket, "{'op':'time'}");
        expect(ws_next(socket), "{'type':'reply'}");
    }
}

const char *cursor_now(const client *world) {
    return string_at(call(world, "GET ."), "cursor");
}

void await_subscriber_count(const client *world, int64_t count) {
    int64_t deadline_ms = monotonic_ms() + PATIENCE_MS;
    while (integer_at(call(world, "GET stats"), "subscribers") != count) {
        retry_until(deadline_ms, "the count of subscribers");
    }
}

void press_many_times(const client *world, const char *object, size_t count) {
    const char *op = text("{'op':'press','object':'%s','actor':'ada'}", object);
    for (size_t size; count; count -= size) {
        size = count < BATCH_OPS ? count : BATCH_OPS;
        expect_outcome(
            part_at(call(world, "POST batch {'ops':[%s]}", repeated(size, op, ",")), "results.-1"),
            "committed");
    }
}
