// Operations over a socket.
#include "following.h"

#define PRESS "{\"op\":\"press\",\"object\":\"door\",\"actor\":\"ada\"}"
// Nothing here emits `tags`, so only replies come.
#define QUIET "types=tags"

TEST(replies_keep_their_order_whatever_each_waits_for) {
    websocket *socket = follow(world_with(A_DOOR), QUIET);
    static const char *const rows[][2] = {
        {"'op':'press','object':'door','actor':'ada'", "'outcome':'committed'"},
        {"'op':'dance'", "'error':{'code':'unknown_op','status':400}"},
        {"'op':'time'", "'now':0"},
        {"'op':'get','object':'gate'", "'error':{'code':'unknown_object'}"},
        {"'op':'get','object':'door'", "'object':{'id':'door'}"},
    };
    for (size_t i = 0; i < 200; i++) {
        ws_send(socket, "{'requestId':'r%zu',%s}", i, rows[i % COUNT(rows)][0]);
    }
    for (size_t i = 0; i < 200; i++) {
        expect(ws_next(socket), "{'type':'reply','requestId':'r%zu',%s}", i,
               rows[i % COUNT(rows)][1]);
    }
}

TEST(every_operation_is_reachable) {
    websocket *socket = follow(
        world_with("{'id':'chest','preset':'instant','payload':{'kind':'manual'}}"), "types=turn");
    static const char *const rows[][2] = {
        {"'op':'spawn','object':'lamp','preset':'toggle'", "'object':{'kind':'toggle'}"},
        {"'op':'set','object':'lamp','value':1", "'outcome':'changed'"},
        {"'op':'list'", "'objects':[{'id':'chest'},{'id':'lamp','value':1}]"},
        {"'op':'remove','object':'lamp'", "'outcome':'changed'"},
        {"'op':'actor','actor':'ada','tags':['vip']", "'outcome':'changed'"},
        {"'op':'get_actor','actor':'ada'", "'actor':{'tags':['vip']}"},
        {"'op':'focus','actor':'ada'", "'visible':[]"},
        {"'op':'press','object':'chest','actor':'ada'", "'outcome':'started'"},
        {"'op':'renew','object':'chest','actor':'ada'", "'outcome':'renewed'"},
        {"'op':'arrive','object':'chest','actor':'ada'", "'outcome':'unchanged'"},
        {"'op':'commit','object':'chest','actor':'ada'", "'outcome':'committed'"},
        {"'op':'cancel','object':'chest','actor':'ada'", "'reason':'already_committed'"},
        {"'op':'get_run','run':'none'", "'error':{'code':'unknown_run'}"},
        {"'op':'ack','consumer':'bank'", "'consumer':{'name':'bank'}"},
        {"'op':'leave','actor':'ada'", "'outcome':'changed'"},
        {"'op':'advance','advanceMs':70", "'now':70"},
        {"'op':'time'", "'now':70"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        ws_send(socket, "{%s}", rows[i][0]);
        expect(ws_next(socket), "{'type':'reply',%s}", rows[i][1]);
    }
}

TEST(a_bad_message_gets_an_error_and_the_socket_stays_open) {
    websocket *socket = follow(world_with(A_DOOR), QUIET);
    static const char *const messages[] = {"", "{", "[1]", "\xc3\xa9", "{\"op\":7}", (PRESS "x")};
    for (size_t i = 0; i < COUNT(messages); i++) {
        assert_true(ws_send_frame(socket, WS_FINAL | WS_TEXT, messages[i], strlen(messages[i])));
        expect(ws_next(socket), "{'type':'reply','error':{'status':400,'detail':'*'}}");
    }
    ws_send(socket, PRESS);
    expect(ws_next(socket), "{'outcome':'committed','object':{'serial':2}}");
}

TEST(binary_frames_and_fragments_are_read_like_text) {
    websocket *socket = follow(world_with(A_DOOR), QUIET);
    assert_true(ws_send_frame(socket, WS_FINAL | WS_BINARY, PRESS, strlen(PRESS)));
    assert_true(ws_send_fragments(socket, WS_TEXT, PRESS, strlen(PRESS), 1));
    assert_true(ws_send_frame(socket, WS_TEXT, PRESS, strlen(PRESS)));
    assert_true(ws_send_frame(socket, WS_FINAL | WS_PONG, "unasked", 7));
    assert_true(ws_send_frame(socket, WS_FINAL | WS_CONTINUATION, "", 0));
    for (int serial = 2; serial <= 4; serial++) {
        expect(ws_next(socket), "{'outcome':'committed','object':{'serial':%d}}", serial);
    }
    assert_true(ws_send_frame(socket, WS_FINAL | WS_PING, "hi", 2));
    ws_message pong = ws_receive(socket);
    assert_int_equal(pong.opcode, WS_PONG);
    assert_string_equal(pong.data->body, "hi");
}

TEST(one_byte_over_the_limit_closes_with_1009_after_the_replies_owed) {
    enum { LIMIT = 65536 };
    const char *padded = text("%-*s", LIMIT + 1, PRESS);
    static const size_t fragment_sizes[] = {LIMIT + 1, 1000};
    for (size_t i = 0; i < COUNT(fragment_sizes); i++) {
        client *world = world_with(A_DOOR);
        websocket *socket = follow(world, QUIET);
        assert_true(ws_send_fragments(socket, WS_TEXT, padded, LIMIT, fragment_sizes[i]));
        assert_true(ws_send_fragments(socket, WS_TEXT, padded, LIMIT + 1, fragment_sizes[i]));
        ws_send(socket, PRESS);
        expect_outcome(ws_next(socket), "committed");
        assert_int_equal(ws_await_close(socket), 1009);
        expect_object(world, "door", "{'serial':2}");
    }
}

TEST(a_client_that_does_not_read_is_not_read_and_then_loses_nothing) {
    client *world = world_with(A_DOOR ",%s", repeated(300, "{'id':'d#','preset':'door'}", ","));
    websocket *socket = ws_upgrade(tcp_open_narrow(world->server), world, NULL, "stream?" QUIET);
    ws_await(socket, "{'last':true}");
    enum { ROUNDS = 150 };
    for (int i = 0; i < ROUNDS; i++) {
        ws_send(socket, "{'op':'list','requestId':'r%d'}", i);
        ws_send(socket, PRESS);
    }
    // Each of these gives the loop a turn in which it could have read on.
    for (int i = 0; i < ROUNDS; i++) {
        expect(call(world, "GET stats"), "{}");
    }
    assert_in_range(integer_at(object_of(world, "door"), "serial"), 2, ROUNDS / 2);
    for (int i = 0; i < ROUNDS; i++) {
        assert_int_equal(length_at(expect(ws_next(socket), "{'requestId':'r%d'}", i), "objects"),
                         301);
        expect(ws_next(socket), "{'object':{'serial':%d}}", i + 2);
    }
}

TEST(no_route_skips_the_range_check) {
    static const char *const presets[] = {
        "'instant'", "'hold'", "'toggle'", "'door'", "'lever'", "'pickup'", "'door','locked':true"};
    const char *far = "'pose':{'position':[5000,0,0]}";
    for (size_t i = 0; i < COUNT(presets); i++) {
        client *world = world_with("{'id':'thing','position':[0,0,0],'preset':%s}", presets[i]);
        const char *op = text("{'op':'press','object':'thing','actor':'ada',%s}", far);
        expect_refused(press(world, "thing", "ada", "%s", far), "out_of_range");
        expect_refused(part_at(call(world, "POST batch {'ops':[%s]}", op), "results.0"),
                       "out_of_range");
        websocket *socket = follow(world, "");
        ws_send(socket, "%s", op);
        expect_refused(ws_next(socket), "out_of_range");
        expect_events(world, "[]");
    }
}

TEST(unfinished_messages_share_one_budget_and_give_it_back) {
    server *own = server_start(.flags = "--max-upload-bytes 1000");
    client *world = world_on(own, A_DOOR);
    const char *spaces = repeated(600, " ", "");
    websocket *first = follow(world, QUIET);
    for (int i = 0; i < 2; i++) {
        assert_true(ws_send_frame(first, WS_TEXT, spaces, 600));
        assert_true(ws_send_frame(first, WS_FINAL | WS_PING, "", 0));
        assert_int_equal(ws_receive(first).opcode, WS_PONG);
        websocket *second = follow(world, QUIET);
        assert_true(ws_send_frame(second, WS_TEXT, spaces, 600));
        assert_int_equal(ws_await_close(second), 1012);
        assert_true(ws_send_frame(first, WS_FINAL | WS_CONTINUATION, PRESS, strlen(PRESS)));
        expect_outcome(ws_next(first), "committed");
    }
    server_stop(own);
}

TEST(a_frame_that_breaks_the_protocol_ends_only_its_own_socket) {
    client *world = world_with(A_DOOR);
    websocket *bystander = follow(world, QUIET);
    static const int first_bytes[] = {WS_FINAL | 3, WS_FINAL | WS_CONTINUATION, WS_PING,
                                      WS_FINAL | 0x40 | WS_TEXT};
    for (size_t i = 0; i < COUNT(first_bytes); i++) {
        trying("first byte %#x", (unsigned)first_bytes[i]);
        websocket *socket = follow(world, "");
        assert_true(ws_send_frame(socket, first_bytes[i], PRESS, strlen(PRESS)));
        ws_await_close(socket);
        await_subscriber_count(world, 1);
    }
    expect_object(world, "door", "{'serial':1}");
    expect_nothing_more(bystander);
}

TEST(a_length_near_the_top_of_64_bits_is_too_large_and_does_not_wrap) {
    websocket *socket = follow(world_with(A_DOOR), QUIET);
    static const char frame[] = "\x81\xff\x7f\xff\xff\xff\xff\xff\xff\xff\0\0\0\0{}";
    assert_true(tcp_send(socket->connection, frame, sizeof frame - 1));
    assert_int_equal(ws_await_close(socket), 1009);
}
