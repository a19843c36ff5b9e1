// HTTP as callers really send it, and the heads that libmicrohttpd would misread.
#include "gauges.h"

#include <time.h>

#define DOOR "{'id':'door','preset':'door'}"
#define PRESS "{\"actor\":\"ada\"}"

static const char *press_head(const client *world, const char *further) {
    return request_head(world, "POST", "objects/door/press", further);
}

TEST(an_id_in_a_path_is_neither_split_nor_cut) {
    client *world = world_with("{'id':'Map/Hall 2/door.a+b%%','preset':'door'},"
                               "{'id':'door/press','preset':'door'}," DOOR);
    expect(press(world, "Map%2FHall%202%2fdoor%2Ea+b%25", "ada"),
           "{'object':{'id':'Map/Hall 2/door.a+b%%'}}");
    expect(call(world, "GET objects/door%%2Fpress"), "{'object':{'id':'door/press'}}");
    expect_problem(press(world, "door%00x", "ada"), 400, "bad_id");
    expect_problem(press(world, "door%2", "ada"), 400, "bad_request");
    expect_problem(call(world, "GET /v1/worlds/%s%%00x", world->world), 400, "bad_id");
    expect_problem(call(world, "GET /v1/worlds/%s", repeated(129, "w", "")), 400, "bad_id");
    expect_object(world, "door", "{'value':0}");
}

TEST(a_query_is_decoded_once_and_never_ignored) {
    client *world =
        world_with("{'id':'a','preset':'door','tags':['x y&z=%%41']},{'id':'b','preset':'door'}");
    expect(call(world, "GET objects?tag=x+y%%26z%%3D%%2541&"), "{'objects':[{'id':'a'}]}");
    expect(call(world, "GET objects?limit=1.0"), "{'objects':[{'id':'a'}]}");
    expect_problem(call(world, "GET objects?limti=1"), 400, "unknown_field");
    expect_problem(call(world, "GET objects?token=x"), 400, "unknown_field");
    expect_problem(call(world, "GET objects?tag=%%zz"), 400, "bad_request");
    expect_problem(call(world, "GET objects?%s", repeated(40, "a#=1", "&")), 400, "bad_request");
}

TEST(a_wrong_path_or_method_says_what_is_right) {
    client *world = world_with(DOOR);
    static const char *const paths[] = {"/v2/worlds", "objects/door/push", "objects//press",
                                        "objects/door/press/again/and/again", "/v1"};
    for (size_t i = 0; i < COUNT(paths); i++) {
        expect_problem(call(world, "POST %s {}", paths[i]), 404, "unknown_route");
    }
    const answer *got = call(world, "GET objects/door/press");
    expect_problem(got, 405, "method_not_allowed");
    assert_string_equal(header_of(got, "Allow"), "POST, OPTIONS");
    got = call(world, "PATCH objects/door {}");
    assert_string_equal(header_of(got, "Allow"), "POST, GET, PUT, DELETE, HEAD, OPTIONS");
    assert_string_equal(header_of(got, "Cache-Control"), "no-store");
    expect_problem(call(world, "POST /metrics {}"), 405, "method_not_allowed");
}

TEST(head_answers_as_get_does_without_the_body) {
    static const char *const paths[] = {".",          "objects",   "objects/door", "objects/gate",
                                        "actors/ada", "runs/none", "events",       "consumers/bank",
                                        "export",     "stats",     "stream",       "/v1/worlds",
                                        "/readyz"};
    client *world = world_with(DOOR);
    call(world, "PUT consumers/bank {}");
    tcp *connection = tcp_open(world->server);
    for (size_t i = 0; i < COUNT(paths); i++) {
        trying("%s", paths[i]);
        const answer *wanted = call(world, "GET %s", paths[i]);
        const answer *got = call(world, "HEAD %s", paths[i]);
        assert_int_equal(got->status, wanted->status);
        assert_string_equal(header_of(got, "Content-Length"), text("%zu", wanted->size));
        assert_string_equal(header_of(got, "Content-Type"), header_of(wanted, "Content-Type"));
    }
    assert_int_equal(call(world, "HEAD objects/door/press")->status, 405);

    // A handshake that is no GET, and then a refusal that ends the connection.
    tcp_print(connection, "HEAD%s%s", ws_request(world, NULL, "stream") + strlen("GET"),
              request_head(world, "HEAD", ".", "Content-Length: 99999999\r\n"));
    const char *both = tcp_drain(connection)->body;
    expect_contains(both, "HTTP/1.1 400 ");
    expect_contains(both, "\r\n\r\nHTTP/1.1 413 ");
    assert_null(strchr(both, '{'));
}

static time_t date_of(const answer *got) {
    struct tm parts = {0};
    const char *date = header_of(got, "Date");
    assert_non_null(date);
    assert_null(strstr(strstr(got->headers, "Date:") + 1, "Date:"));
    assert_non_null(strptime(date, "%a, %d %b %Y %H:%M:%S GMT", &parts));
    return timegm(&parts);
}

TEST(every_answer_has_the_date) {
    client *world = world_with(DOOR);
    time_t start = time(NULL);
    const answer *answers[] = {call(world, "GET /"), call(world, "GET nowhere"),
                               call(world, "OPTIONS ."),
                               press(world, "door", repeated(70000, "a", ""))};
    for (size_t i = 0; i < COUNT(answers); i++) {
        assert_in_range(date_of(answers[i]), start, time(NULL) + 1);
    }
    // One answer, repeated on one connection, is kept ready.
    time_t first = date_of(call(world, "GET /healthz"));
    for (int64_t end_ms = monotonic_ms() + PATIENCE_MS;
         date_of(call(world, "GET /healthz")) == first;) {
        retry_until(end_ms, "the date to move");
    }
}

// libmicrohttpd 1.0 refuses some of these heads itself, with a page of its own.
static void expect_malformed(const answer *got) {
    if (strstr(got->body, "<html>")) {
        assert_true(got->status == 400 || got->status == 501);
    } else {
        expect_problem(got, 400, "bad_request");
    }
}

TEST(an_ambiguous_head_is_refused_and_ends_the_connection) {
    static const char *const heads[] = {
        "Content-Length: 15\r\nContent-Length: 0\r\n",
        "Content-Length: 0\r\nContent-Length: 15\r\n",
        "Content-Length: 15\r\nTransfer-Encoding: chunked\r\n",
        "Content-Length : 15\r\n",
        "Transfer-Encoding\t: chunked\r\nContent-Length: 15\r\n",
        "Transfer-Encoding: gzip, chunked\r\n",
        "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n",
        "Content-Length: 15\r\nHost: localhost\r\n",
        "Content-Length: 15\r\nIdempotency-Key: a\r\nIdempotency-Key: b\r\n",
    };
    client *world = world_with(DOOR);
    for (size_t i = 0; i < COUNT(heads); i++) {
        tcp *connection = tcp_open(world->server);
        tcp_print(connection, "%s" PRESS "%s" PRESS, press_head(world, heads[i]),
                  press_head(world, "Content-Length: 15\r\n"));
        expect_malformed(tcp_response(connection));
        assert_int_equal(tcp_drain(connection)->size, 0);
    }
    tcp *hostless = tcp_open(world->server);
    tcp_print(hostless, "GET /healthz HTTP/1.1\r\n\r\n");
    expect_malformed(tcp_response(hostless));
    expect_events(world, "[]");
}

TEST(chunks_continues_and_any_content_type_are_read_as_json) {
    client *world = world_with("{'id':'door','preset':'toggle'}");
    tcp *connection = tcp_open(world->server);
    tcp_print(connection, "%s",
              press_head(world, "Transfer-Encoding: Chunked\r\nExpect: 100-continue\r\n"));
    assert_int_equal(tcp_response(connection)->status, 100);
    tcp_print(connection, "9\r\n{\"actor\":\r\n6\r\n\"ada\"}\r\n0\r\n\r\n");
    expect_outcome(tcp_response(connection), "committed");

    static const char *const types[] = {"", " application/x-www-form-urlencoded",
                                        " text/plain; charset=utf-16"};
    for (size_t i = 0; i < COUNT(types); i++) {
        expect_outcome(press(with_headers(world, "Content-Type:%s", types[i]), "door", "ada"),
                       "committed");
    }
    const answer *got = press(with_headers(world, "Content-Encoding: gzip"), "door", "ada");
    expect_contains(string_at(expect_problem(got, 415, "unsupported_encoding"), "detail"), "gzip");
}

TEST(a_quoted_idempotency_key_is_the_same_request_id) {
    client *world = world_with(DOOR);
    expect(press(with_headers(world, "Idempotency-Key: \"{7-A}\""), "door", "ada"),
           "{'outcome':'committed','repeat':null}");
    expect(press(with_headers(world, "idempotency-key: {7-A}"), "door", "ada"), "{'repeat':true}");
    expect(press(world, "door", "ada", "'requestId':'{7-A}'"), "{'repeat':true}");
    assert_int_equal(
        press(with_headers(world, "Idempotency-Key: x"), "door", "ada", "'requestId':'y'")->status,
        400);
}

TEST(pipelined_answers_keep_their_order_bodies_and_headers) {
    client *world = world_with("{'id':'door','preset':'toggle'}");
    const char *one = text("%s" PRESS, press_head(world, "Content-Length: 15\r\n"));
    const char *wrong = request_head(world, "POST", "nowhere", "Content-Length: 15\r\n");
    const char *foreign = press_head(world, "Content-Length: 15\r\nOrigin: http://localhost\r\n");
    tcp *connection = tcp_open(world->server);
    tcp_print(connection, "%s",
              repeated(50, text("%s%s%s" PRESS "%s" PRESS, one, one, foreign, wrong), ""));
    int64_t serial = integer_at(tcp_response(connection), "object.serial");
    for (int i = 1; i < 200; i++) {
        const answer *got = tcp_response(connection);
        assert_int_equal(header_of(got, "Access-Control-Allow-Origin") != NULL, i % 4 == 2);
        if (i % 4 == 3) {
            expect_problem(got, 404, "unknown_route");
        } else {
            assert_int_equal(integer_at(got, "object.serial"), ++serial);
            assert_string_equal(header_of(got, "Content-Type"), "application/json");
        }
    }
    tcp_close(connection);
}

TEST(more_callers_than_can_be_parked_are_all_answered) {
    client *world = world_on(server_start(), "{'id':'door','preset':'toggle'}");
    tcp *callers[600];
    for (size_t i = 0; i < COUNT(callers); i++) {
        callers[i] = tcp_open(world->server);
        tcp_print(callers[i], "%s", press_head(world, "Content-Length: 15\r\n"));
    }
    for (size_t i = 0; i < COUNT(callers); i++) {
        tcp_print(callers[i], PRESS);
        // A reset while the press waits for the disk must not free what the call still uses.
        if (i % 3 == 0) {
            tcp_abort(callers[i]);
        }
    }
    for (size_t i = 0; i < COUNT(callers); i++) {
        if (i % 3) {
            expect_outcome(tcp_response(callers[i]), "committed");
            tcp_close(callers[i]);
        }
    }
    await_metric(world->server, "detent_connections{protocol='http'}", 1);
    assert_true(metric(world->server, "detent_upload_bytes") == 0);
}

TEST(a_long_poll_whose_caller_left_frees_its_connection) {
    client *world = world_on(server_start(), DOOR);
    tcp *pollers[3];
    for (size_t i = 0; i < COUNT(pollers); i++) {
        pollers[i] = tcp_open(world->server);
        tcp_request(pollers[i], world, "GET events?waitMs=60000&after=%s", world->cursor);
    }
    await_metric(world->server, "detent_connections{protocol='http'}", 4);
    tcp_close(pollers[0]);
    tcp_abort(pollers[1]);
    await_metric(world->server, "detent_connections{protocol='http'}", 2);
    press(world, "door", "ada");
    expect(tcp_response(pollers[2]), "{'events':[{'type':'state'},'...']}");
}

TEST(a_bad_handshake_gets_a_problem_and_keeps_the_connection) {
    static const char *const faults[][2] = {
        {"Upgrade: websocket", "Upgrade: h2c"}, {"Connection: Upgrade", "Connection: keep-alive"},
        {"Version: 13", "Version: 8"},          {"Key: ", "Key: !"},
        {"detent.v1.json", "graphql-ws"},
    };
    client *world = world_with(DOOR);
    tcp *connection = tcp_open(world->server);
    const char *good = ws_request(world, "detent.v1.json", "stream");
    for (size_t i = 0; i < COUNT(faults); i++) {
        const char *at = strstr(good, faults[i][0]);
        assert_non_null(at);
        tcp_print(connection, "%.*s%s%s", (int)(at - good), good, faults[i][1],
                  at + strlen(faults[i][0]));
        expect_problem(tcp_response(connection), 400, "bad_request");
    }
    expect_problem(ws_upgrade(connection, world, NULL, "/v1/worlds/none/stream")->handshake, 404,
                   "unknown_world");
    websocket *socket = ws_upgrade(
        connection, world, text("%s, detent.v1.json", repeated(40, "other#", ",")), "stream");
    assert_string_equal(socket->protocol, "detent.v1.json");
    expect(ws_next(socket), "{'type':'hello'}");
    tcp_close(connection);
}

TEST(built_in_files_are_the_sources_and_cannot_be_framed) {
    static const char *const files[][3] = {
        {"/", "api/console/index.html", "text/html"},
        {"/detent.js", "api/clients/js/detent.js", "text/javascript"},
        {"/v1/openapi.json", "schemas/openapi.json", "application/json"},
    };
    client *anyone = client_of(shared_server(), NULL);
    for (size_t i = 0; i < COUNT(files); i++) {
        const answer *got = call(anyone, "GET %s", files[i][0]);
        assert_string_equal(got->body, read_file(source_path(files[i][1])));
        expect_contains(header_of(got, "Content-Type"), files[i][2]);
        expect_contains(header_of(got, "Content-Security-Policy"), "frame-ancestors 'none'");
    }
    tcp *connection = tcp_open(anyone->server);
    tcp_print(connection, "HEAD /healthz HTTP/1.0\r\n\r\n");
    const answer *got = tcp_drain(connection);
    expect_contains(got->body, " 200 ");
    assert_string_equal(got->body + got->size - 4, "\r\n\r\n");
}
