// The limits on bodies, time and connections, each just under and just over.
#include "gauges.h"

#include <dirent.h>
#include <sys/resource.h>

#define KEY "a-key-for-the-limits-0123456789-0123456789"
#define DOOR "{'id':'door','preset':'toggle'}"

static const char *padded(const char *json, size_t size) {
    return json_text("%-*s", (int)size, json);
}

static const answer *post_chunked(const client *caller, const char *path, const char *body) {
    tcp *connection = tcp_open(caller->server);
    tcp_print(connection, "%s1\r\n%c\r\n%zx\r\n%s\r\n0\r\n\r\n",
              request_head(caller, "POST", path, "Transfer-Encoding: chunked\r\n"), body[0],
              strlen(body) - 1, body + 1);
    const answer *got = tcp_response(connection);
    tcp_close(connection);
    return got;
}

TEST(each_kind_of_body_has_its_own_limit_chunked_or_not) {
    static const struct {
        const char *path, *json, *flag;
        size_t limit;
    } rows[] = {
        {"objects/door/press", "{'actor':'ada'}", "--max-body-bytes", 65536},
        {"batch", "{'ops':[]}", "--max-batch-bytes", 1 << 20},
        {".", "{}", "--max-document-bytes", 2000000},
        {"/v1/check", "{}", "--max-document-bytes", 2000000},
    };
    client *world = world_on(server_start(.flags = "--max-document-bytes 2000000"), DOOR);
    for (size_t i = 0; i < COUNT(rows); i++) {
        const char *under = padded(rows[i].json, rows[i].limit);
        const char *over = padded(rows[i].json, rows[i].limit + 1);
        expect(call_with_bytes(world, "POST", rows[i].path, under, rows[i].limit), "{}");
        expect(post_chunked(world, rows[i].path, under), "{}");
        expect_status(call_with_bytes(world, "POST", rows[i].path, over, rows[i].limit + 1), 413,
                      "{'code':'too_large','detail':'~%s'}", rows[i].flag);
        expect_status(post_chunked(world, rows[i].path, over), 413, "{'detail':'~%s'}",
                      rows[i].flag);
    }
    expect_object(world, "door", "{'value':0}");
}

TEST(a_caller_that_sends_everything_before_reading_still_gets_its_refusal) {
    client *world = world_on(server_start(.key = KEY), DOOR);
    const char *body = padded("{}", 16 << 20);
    tcp *connection = tcp_open(world->server);
    tcp_request(connection, world, "POST objects/door/press %s", body);
    expect_problem(tcp_response(connection), 413, "too_large");
    expect_problem(post_chunked(world, "objects/door/press", body), 413, "too_large");

    // A document's room is not for those who may not send one.
    expect_problem(post_chunked(with_token(world, NULL), ".", body), 401, "unauthorized");
    expect_problem(post_chunked(as_role(world, "player", "ada"), ".", body), 403, "forbidden");

    connection = tcp_open(world->server);
    tcp_print(
        connection, "%s",
        request_head(world, "PUT", ".", "Content-Length: 99999999999\r\nExpect: 100-continue\r\n"));
    expect_problem(tcp_response(connection), 413, "too_large");
}

static const answer *get_with_head_of(server *target, size_t size) {
    const char *start = "GET /healthz HTTP/1.1\r\nHost: localhost\r\nCookie2: ";
    tcp *connection = tcp_open(target);
    tcp_print(connection, "%s%s\r\n\r\n", start, repeated(size - strlen(start) - 4, "c", ""));
    const answer *got = tcp_response(connection);
    tcp_close(connection);
    return got;
}

TEST(a_head_of_any_size_gets_an_answer) {
    server *target = shared_server();
    expect(get_with_head_of(target, 8192), "{'status':'ok'}");
    expect_status(get_with_head_of(target, 8193), 413, "{'detail':'~--max-head-bytes'}");
    for (size_t size = 8200; size < 12000; size += 13) {
        assert_in_range(get_with_head_of(target, size)->status, 413, 431);
    }
    expect(get_with_head_of(server_start(.flags = "--max-head-bytes 100000"), 100000), "{}");
}

static tcp *start_upload(const client *world, const char *path, const char *start, size_t size) {
    tcp *connection = tcp_open(world->server);
    tcp_print(connection, "%s%s",
              request_head(world, "POST", path, text("Content-Length: %zu\r\n", size)), start);
    return connection;
}

TEST(unfinished_uploads_share_one_budget_and_give_it_back) {
    client *world = world_on(server_start(.flags = "--max-upload-bytes 1000"), DOOR);
    tcp *unfinished = start_upload(world, ".", padded("{}", 900), 901);
    await_metric(world->server, "detent_upload_bytes", 900);
    expect(call(world, "POST /v1/check %s", padded("{}", 100)), "{'findings':[]}");
    expect_status(call(world, "POST /v1/check %s", padded("{}", 101)), 429,
                  "{'code':'limit_reached','detail':'~--max-upload-bytes'}");
    tcp_abort(unfinished);
    await_metric(world->server, "detent_upload_bytes", 0);
    expect(call(world, "POST /v1/check %s", padded("{}", 1000)), "{'findings':[]}");
    expect_problem(call(world, "POST /v1/check %s", padded("{}", 1001)), 413, "too_large");
}

// Never silent for long, so that only a deadline on the whole request can end it.
static void drip_until_answered(tcp *connection) {
    int64_t deadline_ms = monotonic_ms() + PATIENCE_MS;
    while (!tcp_readable(connection, 50)) {
        tcp_send(connection, " ", 1);
        retry_until(deadline_ms, "a dripping request to be shed");
    }
}

TEST(a_dripped_request_is_shed_and_a_document_has_longer) {
    client *world = world_on(server_start(.flags = "--request-timeout-ms 1000"), DOOR);
    tcp *document = start_upload(world, "/v1/check", "{", 2);
    tcp *poll = tcp_open(world->server);
    tcp_request(poll, world, "GET events?waitMs=60000&after=%s", world->cursor);
    tcp *line = tcp_open(world->server);
    tcp_print(line, "GET /hea");
    tcp *head = tcp_open(world->server);
    tcp_print(head, "GET /healthz HTTP/1.1\r\nHost: localhost\r\nX-Slow: ");
    tcp *body = start_upload(world, "objects/door/press", "{", 60000);

    drip_until_answered(body);
    expect_status(tcp_response(body), 408, "{'detail':'~--request-timeout-ms'}");
    expect_status(tcp_response(head), 408, "{'detail':'~--request-timeout-ms'}");
    assert_int_equal(tcp_drain(line)->size, 0);
    tcp_print(document, "}");
    expect(tcp_response(document), "{'findings':[]}");
    press(world, "door", "ada");
    expect(tcp_response(poll), "{'events':[{'type':'state'},'...']}");
}

TEST(a_dripped_document_and_an_idle_connection_are_shed) {
    server *target = server_start(.flags = "--document-timeout-ms 1500 --idle-timeout-ms 1000");
    client *anyone = client_of(target, NULL);
    tcp *document = start_upload(anyone, "/v1/check", "{", 60000);
    tcp *idle = tcp_open(target);
    tcp *busy = tcp_open(target);
    tcp_request(idle, anyone, "GET /healthz");
    expect(tcp_response(idle), "{'status':'ok'}");
    while (!tcp_readable(document, 50)) {
        tcp_send(document, " ", 1);
        tcp_request(busy, anyone, "GET /healthz");
        expect(tcp_response(busy), "{'status':'ok'}");
    }
    expect_status(tcp_response(document), 408,
                  "{'code':'request_timeout','detail':'~--document-timeout-ms'}");
    assert_int_equal(tcp_drain(idle)->size, 0);
}

static const answer *health_on(tcp *connection, server *target) {
    tcp_request(connection, client_of(target, NULL), "GET /healthz");
    return tcp_response(connection);
}

TEST(sockets_count_against_the_connection_limit_and_closing_makes_room) {
    server *target = server_start(.flags = "--max-connections 3");
    client *world = client_of(target, "w");
    tcp *first = tcp_open(target);
    tcp_request(first, world, "PUT . {}");
    expect_status(tcp_response(first), 201, "{}");
    websocket *socket = ws_open(world, NULL, "stream");
    tcp *third = tcp_open(target);
    expect(health_on(third, target), "{}");
    const answer *got = health_on(tcp_open(target), target);
    expect_status(got, 429, "{'code':'limit_reached','detail':'~--max-connections'}");
    assert_non_null(header_of(got, "Retry-After"));
    expect(health_on(first, target), "{}");
    ws_await(socket, "{'type':'snapshot'}");
    tcp_close(third);
    expect(health_on(tcp_open(target), target), "{}");
}

static rlim_t count_descriptors(pid_t process) {
    DIR *folder = opendir(text("/proc/%d/fd", (int)process));
    assert_non_null(folder);
    rlim_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        count += entry->d_name[0] != '.';
    }
    assert_int_equal(closedir(folder), 0);
    return count;
}

TEST(running_out_of_descriptors_sheds_new_callers_and_keeps_the_old) {
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){256, usual.rlim_max}), 0);
    server *target = server_start();
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_true(metric(target, "process_max_fds") > 256);

    client *world = world_on(target, DOOR);
    websocket *socket = ws_open(world, NULL, "stream");
    struct rlimit tight = {count_descriptors(target->pid) + 5, usual.rlim_max};
    assert_int_equal(prlimit(target->pid, RLIMIT_NOFILE, &tight, NULL), 0);
    tcp *callers[20];
    for (size_t i = 0; i < COUNT(callers); i++) {
        callers[i] = tcp_open(target);
    }
    expect_status(tcp_response(callers[COUNT(callers) - 1]), 429, "{'detail':'~descriptors'}");
    expect(health_on(callers[0], target), "{}");
    expect_outcome(press(world, "door", "ada"), "committed");
    ws_await(socket, "{'type':'events'}");
    for (size_t i = 0; i < COUNT(callers); i++) {
        tcp_close(callers[i]);
    }
    expect(health_on(tcp_open(target), target), "{}");
}

static bool says_to_wait(const answer *got, const char *flag) {
    expect_status(got, 429, "{'detail':'~%s'}", flag);
    bool has_header = header_of(got, "Retry-After") != NULL;
    assert_int_equal(matches(got, "{'retryAfterMs':1000}"), has_header);
    return has_header;
}

TEST(retry_after_comes_only_where_waiting_helps) {
    server *target =
        server_start(.key = KEY, .flags = "--max-worlds 1 --max-objects 1 --max-consumers 1 "
                                          "--max-player-sockets 1 --player-rate 1 "
                                          "--player-burst 2 --max-upload-bytes 1000");
    client *world = world_on(target, DOOR);
    client *ada = as_role(world, "player", "ada");
    ws_open(ada, NULL, "stream");
    assert_true(says_to_wait(ws_upgrade(tcp_open(target), ada, NULL, "stream")->handshake,
                             "--max-player-sockets"));
    const answer *got = call(ada, "GET .");
    for (int i = 0; i < 100 && got->status == 200; i++) {
        got = call(ada, "GET .");
    }
    assert_true(says_to_wait(got, "--player-rate"));

    assert_false(says_to_wait(call(world, "PUT /v1/worlds/second {}"), "--max-worlds"));
    assert_false(says_to_wait(call(world, "PUT objects/gate {'preset':'door'}"), "--max-objects"));
    call(world, "PUT consumers/first {}");
    assert_false(says_to_wait(call(world, "PUT consumers/second {}"), "--max-consumers"));

    start_upload(world, ".", padded("{}", 900), 901);
    await_metric(target, "detent_upload_bytes", 900);
    assert_true(says_to_wait(call(world, "PUT . %s", padded("{}", 101)), "--max-upload-bytes"));
}
