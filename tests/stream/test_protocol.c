// RFC 6455, section by section, as far as Detent has a say. docs/staying-in-step.md lists what
// libwebsockets decides otherwise. The handshake (section 4) is in tests/http/test_framing.c.
#include "following.h"

#define TIME "{\"op\":\"time\"}"
#define BYTES(literal) literal, sizeof(literal) - 1

enum { RESERVED_BIT = 0x40, CONTROL_BYTES_MAX = 125, ANSWER_PATIENCE_MS = 5000 };

static websocket *fresh(void) {
    return follow(world_with(A_DOOR), "");
}

static void expect_alive(websocket *socket) {
    ws_send(socket, "{'op':'time','requestId':'alive'}");
    expect(ws_next(socket), "{'requestId':'alive','now':0}");
}

// Reads a close frame and leaves it unanswered. Returns the code.
static int read_close(websocket *socket) {
    uint8_t frame[2 + CONTROL_BYTES_MAX];
    assert_true(tcp_read(socket->connection, frame, 2));
    assert_int_equal(frame[0], WS_FINAL | WS_CLOSE);
    assert_in_range(frame[1], 2, CONTROL_BYTES_MAX);
    assert_true(tcp_read(socket->connection, frame + 2, frame[1]));
    return frame[2] << 8 | frame[3];
}

// Section 7.1.7: the server closes without waiting for an answer.
static void expect_failed(websocket *socket, int code) {
    assert_int_equal(read_close(socket), code);
    assert_true(tcp_readable(socket->connection, ANSWER_PATIENCE_MS / 2));
    assert_int_equal(tcp_drain(socket->connection)->size, 0);
}

TEST(section_5_2_a_length_of_any_width_is_read) {
    static const int sizes[] = {125, 126, 65535, 65536};
    websocket *socket = fresh();
    for (size_t i = 0; i < COUNT(sizes); i++) {
        ws_send(socket, "%-*s", sizes[i], TIME);
        expect(ws_next(socket), "{'type':'reply','now':0}");
    }
}

TEST(section_5_2_a_reserved_bit_or_opcode_closes_with_1002) {
    static const int first_bytes[] = {RESERVED_BIT | WS_TEXT,
                                      RESERVED_BIT / 2 | WS_TEXT,
                                      RESERVED_BIT / 4 | WS_TEXT,
                                      3,
                                      7,
                                      11,
                                      15};
    for (size_t i = 0; i < COUNT(first_bytes); i++) {
        websocket *socket = fresh();
        ws_send_frame(socket, WS_FINAL | first_bytes[i], BYTES(TIME));
        assert_int_equal(ws_await_close(socket), 1002);
    }
}

TEST(section_5_4_fragments_may_split_a_character_and_have_control_frames_between) {
    websocket *socket = fresh();
    ws_send_frame(socket, WS_TEXT, BYTES("{\"op\":\"time\",\"requestId\":\"\xc3"));
    ws_send_frame(socket, WS_FINAL | WS_PONG, BYTES("\xff"));
    ws_send_frame(socket, WS_FINAL | WS_PING, BYTES("\xfe"));
    assert_int_equal(ws_receive(socket).opcode, WS_PONG);
    ws_send_frame(socket, WS_CONTINUATION, BYTES("\xa9\"}"));
    ws_send_frame(socket, WS_FINAL | WS_CONTINUATION, BYTES(""));
    expect(ws_next(socket), "{'requestId':'\xc3\xa9','now':0}");
}

TEST(section_5_4_fragments_out_of_order_close_with_1002) {
    static const int pairs[][2] = {{WS_FINAL | WS_PONG, WS_FINAL | WS_CONTINUATION},
                                   {WS_TEXT, WS_FINAL | WS_TEXT},
                                   {WS_PING, WS_FINAL | WS_CONTINUATION}};
    for (size_t i = 0; i < COUNT(pairs); i++) {
        websocket *socket = fresh();
        ws_send_frame(socket, pairs[i][0], BYTES(" "));
        ws_send_frame(socket, pairs[i][1], BYTES(TIME));
        assert_int_equal(ws_await_close(socket), 1002);
    }
}

TEST(section_5_5_a_ping_of_up_to_125_bytes_comes_back_and_a_longer_one_ends_the_socket) {
    websocket *socket = fresh();
    for (size_t size = 0; size <= CONTROL_BYTES_MAX; size += CONTROL_BYTES_MAX) {
        const char *payload = repeated(size, "\xff", "");
        ws_send_frame(socket, WS_FINAL | WS_PING, payload, size);
        ws_message pong = ws_receive(socket);
        assert_int_equal(pong.opcode, WS_PONG);
        assert_string_equal(pong.data->body, payload);
    }
    expect_alive(socket);
    ws_send_frame(socket, WS_FINAL | WS_PONG, BYTES("\xff unasked"));
    expect_alive(socket);
    ws_send_frame(socket, WS_FINAL | WS_PING, repeated(126, "x", ""), 126);
    assert_int_equal(ws_receive(socket).opcode, WS_CLOSE);
}

TEST(section_5_5_1_a_close_is_answered_with_its_code) {
    static const int codes[] = {1000, 1001, 1003, 1007, 1011, 3000, 4999};
    for (size_t i = 0; i < COUNT(codes); i++) {
        assert_int_equal(ws_close(fresh(), codes[i]), codes[i]);
    }
    websocket *socket = fresh();
    ws_send_frame(socket, WS_FINAL | WS_CLOSE, BYTES(""));
    assert_int_equal(ws_await_close(socket), WS_NO_CODE);
}

TEST(section_5_5_1_no_event_follows_a_close_frame) {
    client *world = world_with(A_DOOR);
    websocket *socket = follow(world, "");
    ws_send_frame(socket, WS_FINAL | RESERVED_BIT | WS_TEXT, BYTES(TIME));
    assert_int_equal(read_close(socket), 1002);
    press(world, "door", "ada");
    await_subscriber_count(world, 0);
    assert_false(tcp_readable(socket->connection, 0) && tcp_drain(socket->connection)->size);
}

TEST(section_7_4_a_malformed_close_is_not_echoed) {
    static const struct {
        const char *payload;
        size_t size;
        int code;
    } rows[] = {
        {BYTES("\x03"), 1002},         {BYTES("\x03\xe7"), 1002}, // 999
        {BYTES("\x03\xed"), 1002},                                // 1005
        {BYTES("\x0b\xb7"), 1002},                                // 2999
        {BYTES("\x13\x88"), 1002},                                // 5000
        {BYTES("\x03\xe8\xff"), 1007}, {BYTES("\x03\xe8 \xc3"), 1007},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        trying("row %zu", i);
        websocket *socket = fresh();
        ws_send_frame(socket, WS_FINAL | WS_CLOSE, rows[i].payload, rows[i].size);
        expect_failed(socket, rows[i].code);
    }
}

TEST(section_8_1_text_that_is_not_utf8_closes_with_1007_after_the_replies_owed) {
    static const char *const endings[] = {"\xff", "\xc3", "\xc0\xaf", "\xed\xa0\x80",
                                          "\xf4\x90\x80\x80"};
    for (size_t i = 0; i < COUNT(endings); i++) {
        client *world = world_with(A_DOOR);
        websocket *socket = follow(world, "");
        const char *message = text("%s // %s", TIME, endings[i]);
        ws_send(socket, TIME);
        ws_send_fragments(socket, WS_TEXT, message, strlen(message), 1 + 4 * i);
        ws_send_frame(socket, WS_FINAL | WS_TEXT, BYTES("{\"op\":\"remove\",\"object\":\"door\"}"));
        expect(ws_next(socket), "{'type':'reply','now':0}");
        expect_failed(socket, 1007);
        expect_object(world, "door", "{'id':'door'}");
    }
    websocket *socket = fresh();
    ws_send_frame(socket, WS_FINAL | WS_BINARY, BYTES("\"\xff\""));
    expect(ws_next(socket), "{'error':{'code':'syntax'}}");
    expect_alive(socket);
}
