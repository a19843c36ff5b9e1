// Passing a connection from libmicrohttpd to libwebsockets is no official feature of either.
#include "following.h"

static void expect_live(websocket *socket, const client *world) {
    assert_int_equal(socket->handshake->status, 101);
    expect(ws_next(socket), "{'type':'hello','resumed':false,'clock':'manual'}");
    expect(ws_next(socket), "{'type':'snapshot','last':true}");
    press(world, "door", "ada");
    expect(next_events(socket, 2), "[{'type':'state'},{'type':'committed'}]");
    expect_nothing_more(socket);
    assert_int_equal(ws_close(socket, 1000), 1000);
}

TEST(a_connection_that_has_served_requests_can_be_upgraded) {
    client *world = world_with(A_DOOR);
    tcp *connection = tcp_open(world->server);
    for (int i = 0; i < 3; i++) {
        tcp_request(connection, world, "POST objects/door/press {'actor':'ada'}");
        expect_outcome(tcp_response(connection), "committed");
    }
    expect_live(ws_upgrade(connection, world, NULL, "stream"), world);
}

TEST(an_upgrade_pipelined_behind_a_request_is_answered_after_it) {
    client *world = world_with(A_DOOR);
    tcp *connection = tcp_open(world->server);
    tcp_print(connection, "%s%s", request_head(world, "GET", "objects/door", ""),
              ws_request(world, NULL, "stream"));
    expect(tcp_response(connection), "{'object':{'id':'door'}}");
    expect_live(ws_await_handshake(connection), world);
}

TEST(an_upgrade_that_comes_byte_by_byte_works) {
    client *world = world_with(A_DOOR);
    tcp *connection = tcp_open(world->server);
    for (const char *byte = ws_request(world, NULL, "stream"); *byte; byte++) {
        assert_true(tcp_send(connection, byte, 1));
        // A round trip on the side makes the server read each byte by itself.
        expect(call(world, "GET /healthz"), "{}");
    }
    expect_live(ws_await_handshake(connection), world);
}

TEST(a_refused_upgrade_leaves_the_connection_usable) {
    client *world = world_with(A_DOOR);
    tcp *connection = tcp_open(world->server);
    const client *nowhere = client_of(world->server, "nowhere");
    expect_problem(ws_upgrade(connection, nowhere, NULL, "stream")->handshake, 404,
                   "unknown_world");
    expect_problem(ws_upgrade(connection, world, NULL, "stream?types=opened")->handshake, 400,
                   "wrong_type");
    expect_live(ws_upgrade(connection, world, NULL, "stream"), world);
}

TEST(a_head_larger_than_libwebsockets_takes_is_not_dropped) {
    client *world = world_with(A_DOOR);
    const client *browser = with_headers(world, "X-Padding: %s", repeated(5000, "c", ""));
    websocket *socket = ws_open(
        browser, text("%s, detent.v1.json", repeated(20, "other.protocol.#", ", ")), "stream");
    assert_string_equal(socket->protocol, "detent.v1.json");
    expect_live(socket, world);
}

TEST(only_an_offered_subprotocol_is_answered) {
    client *world = world_with(A_DOOR);
    assert_null(ws_open(world, NULL, "stream")->protocol);
    websocket *socket = ws_open(world, "detent.v1.bin", "stream");
    assert_string_equal(socket->protocol, "detent.v1.bin");
    expect(ws_next(socket), "{'type':'hello','cursorPrefix':'*','seq':0,'at':0}");
}

TEST(clients_who_vanish_at_any_point_leave_nothing_behind) {
    server *own = server_start();
    client *world = world_on(own, A_DOOR);
    for (int i = 0; i < 60; i++) {
        tcp *connection = tcp_open(own);
        tcp_print(connection, "%s", ws_request(world, NULL, "stream"));
        websocket *socket = i % 3 ? ws_await_handshake(connection) : NULL;
        if (i % 3 == 2) {
            ws_send(socket, "{'op':'press','object':'door','actor':'ada'}");
            assert_true(ws_send_frame(socket, WS_TEXT, "{", 1));
        }
        (i % 2 ? tcp_abort : tcp_close)(connection);
    }
    await_subscriber_count(world, 0);
    server_stop(own);
    // Both libraries call a hand-over an error.
    assert_null(strcasestr(server_log(own), "error"));
}
