// What an operator sees: metrics and logs.
#include "gauges.h"

#define LOCKED_DOOR "{'id':'vault','preset':'door','locked':true}"

TEST(operations_are_counted_once_on_every_transport) {
    server *target = server_start();
    client *world = world_on(target, "{'id':'lamp','preset':'toggle'}," LOCKED_DOOR);
    websocket *socket = ws_open(world, NULL, "stream");
    press(world, "lamp", "ada");
    call(world, "POST batch {'ops':[{'op':'press','object':'lamp','actor':'ada'}]}");
    ws_send(socket, "{'op':'press','object':'lamp','actor':'ada'}");
    ws_await(socket, "{'type':'reply'}");
    expect_refused(press(world, "vault", "ada"), "locked");
    press(world, "gate", "ada");
    call(world, "GET nowhere");
    static const struct {
        const char *series;
        int value;
    } rows[] = {
        {"detent_operations_total{op='press',outcome='committed'}", 3},
        {"detent_operations_total{op='press',outcome='refused'}", 1},
        {"detent_refusals_total{op='press',reason='locked'}", 1},
        {"detent_errors_total{code='unknown_object',status='404'}", 1},
        {"detent_errors_total{code='unknown_route',status='404'}", 1},
        {"detent_request_duration_seconds_count{op='press'}", 3},
        {"detent_request_duration_seconds_bucket{op='press',le='+Inf'}", 3},
        {"detent_connections{protocol='websocket'}", 1},
        {"detent_subscribers", 1},
        {"detent_worlds", 1},
        {"detent_objects", 2},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        if (metric(target, rows[i].series) != rows[i].value) {
            FAIL("%s is %g", rows[i].series, metric(target, rows[i].series));
        }
    }
    assert_true(metric(target, "detent_flush_duration_seconds_count") >= 4);
    assert_true(metric(target, "process_resident_memory_bytes") > 1e6);
    const char *all = call(world, "GET /metrics")->body;
    assert_true(!strstr(all, "lamp") && !strstr(all, "\"ada") && !strstr(all, world->world));
}

// The id has a quote, an escape sequence, a new line and a byte that is not UTF-8.
static const char *log_of_odd_world(const char *flags) {
    server *target = server_start(.flags = flags);
    call(client_of(target, NULL), "GET /v1/worlds/a%%22%%1B[2J%%0Ab%%FF");
    server_stop(target);
    return server_log(target);
}

TEST(a_callers_text_cannot_forge_a_log_line) {
    char *rest = text("%s", log_of_odd_world("--log-level debug"));
    int debug_lines = 0;
    while (*rest) {
        const char *line = strsep(&rest, "\n");
        const answer *entry = answer_of("a log line", line, strlen(line));
        expect(entry, "{'time':'~Z','level':'*','message':'*'}");
        debug_lines += matches(entry, "{'level':'debug','world':'~[2J'}");
    }
    assert_int_equal(debug_lines, 1);
    expect_contains(log_of_odd_world("--log-level debug --log-format text"),
                    "Z debug [a\"\\x1b[2J\\x0ab\\xff] get_world");
    assert_string_equal(log_of_odd_world("--log-level error"), "");
}
