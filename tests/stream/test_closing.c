// Slow readers, pings, and close codes that arrive.
#include "following.h"

// Their events are several times what the kernel holds for a narrow socket.
enum { FLOOD_PRESSES = 4000 };

static websocket *follow_narrowly(const client *world) {
    websocket *socket = ws_upgrade(tcp_open_narrow(world->server), world, NULL, "stream");
    ws_await(socket, "{'last':true}");
    return socket;
}

// Reads until the event `last`, or the close, and returns how far it got without a gap.
static int64_t read_in_order(websocket *socket, int64_t seq, int64_t last) {
    while (seq < last) {
        ws_message message = ws_receive(socket);
        if (message.opcode == WS_CLOSE) {
            break;
        }
        const cJSON *event;
        const cJSON *events = json_at(expect(message.data, "{'type':'*'}")->json, "events");
        cJSON_ArrayForEach(event, events) {
            assert_int_equal((int64_t)cJSON_GetNumberValue(json_at(event, "seq")), ++seq);
        }
    }
    return seq;
}

TEST(a_reader_that_stalls_and_recovers_has_its_frames_intact) {
    server *own = server_start(.flags = "--history-events 10");
    client *world = world_on(own, A_DOOR);
    websocket *stalled = follow_narrowly(world);
    websocket *healthy = follow(world, "");
    int64_t seq = 0;
    for (int i = 0; i < 4; i++) {
        press_many_times(world, "door", FLOOD_PRESSES / 4);
        // Replies and pongs must wait their turn behind a frame that is half sent.
        ws_send(stalled, "{'op':'time'}");
        assert_int_equal(read_in_order(healthy, seq, seq + FLOOD_PRESSES / 2),
                         seq + FLOOD_PRESSES / 2);
        seq += FLOOD_PRESSES / 2;
    }
    assert_int_equal(read_in_order(stalled, 0, seq), seq);
    assert_int_equal(ws_close(stalled, 1000), 1000);
    assert_int_equal(ws_close(healthy, 1000), 1000);
    server_stop(own);
}

TEST(a_reader_that_is_given_up_on_gets_4008_after_a_whole_prefix) {
    static const char *const flags[] = {"--stall-timeout-ms 50",
                                        "--history-events 10 --max-lag-bytes 100000"};
    for (size_t i = 0; i < COUNT(flags); i++) {
        server *own = server_start(.flags = flags[i]);
        client *world = world_on(own, A_DOOR);
        websocket *socket = follow_narrowly(world);
        while (integer_at(call(world, "GET stats"), "subscribers")) {
            assert_true(integer_at(object_of(world, "door"), "serial") < 100L * FLOOD_PRESSES);
            press_many_times(world, "door", 200);
        }
        assert_true(read_in_order(socket, 0, INT64_MAX) > 0);
        assert_int_equal(socket->close_code, 4008);
        server_stop(own);
    }
}

TEST(an_idle_socket_gets_only_pings_and_is_closed_if_it_ignores_them) {
    server *own = server_start(.flags = "--ping-interval-ms 200");
    client *world = world_on(own, A_DOOR);
    websocket *socket = follow(world, "");
    for (int i = 0; i < 4; i++) {
        ws_await_ping(socket);
    }
    socket->ignores_pings = true;
    size_t answered = socket->pings;
    assert_int_equal(ws_receive(socket).opcode, WS_CLOSE);
    assert_int_equal(socket->close_code, 4008);
    assert_int_equal(socket->pings - answered, 2);
    await_subscriber_count(world, 0);
    server_stop(own);
}

TEST(deleting_a_world_closes_its_sockets_with_4004) {
    client *world = world_with(A_DOOR);
    websocket *socket = follow(world, "");
    websocket *elsewhere = follow(world_with(A_DOOR), "");
    expect_outcome(call(world, "DELETE ."), "changed");
    assert_int_equal(ws_await_close(socket), 4004);
    expect_nothing_more(elsewhere);
    ws_close(elsewhere, 1000);
}

TEST(a_clean_stop_sends_what_is_durable_and_then_1012) {
    server *own = server_start();
    client *world = world_on(own, A_DOOR);
    websocket *socket = follow(world, "");
    press(world, "door", "ada");
    server_stop(own);
    assert_int_equal(read_in_order(socket, 0, INT64_MAX), 2);
    assert_int_equal(socket->close_code, 1012);
}

TEST(a_socket_does_not_outlive_its_token) {
    client *world = world_on(shared_server_with_key(), A_DOOR);
    const answer *minted = call(world, "POST tokens {'actor':'ada','ttlMs':2000}");
    websocket *socket =
        ws_open(with_token(world, NULL), NULL, "stream?token=%s", string_at(minted, "token"));
    websocket *lasting = follow(as_role(world, "player", "ada"), "");
    assert_int_equal(ws_await_close(socket), 4001);
    assert_int_equal(socket->pings, 0);
    expect_nothing_more(lasting);
    ws_close(lasting, 1000);
}

TEST(a_players_fifth_socket_waits_for_one_to_close) {
    client *world = world_on(shared_server_with_key(), A_DOOR);
    const client *ada = as_role(world, "player", "ada");
    websocket *first = follow(ada, "");
    for (int i = 1; i < 4; i++) {
        follow(ada, "");
    }
    expect_problem(ws_upgrade(tcp_open(world->server), ada, NULL, "stream")->handshake, 429,
                   "limit_reached");
    follow(as_role(world, "player", "bob"), "");
    follow(as_role(world_on(world->server, A_DOOR), "player", "ada"), "");
    assert_int_equal(ws_close(first, 1000), 1000);
    follow(ada, "");
    await_subscriber_count(world, 5);
}

TEST(a_reader_that_never_reads_again_does_not_keep_its_connection) {
    server *own = server_start(.flags = "--stall-timeout-ms 50");
    client *world = world_on(own, A_DOOR);
    websocket *socket = follow_narrowly(world);
    press_many_times(world, "door", FLOOD_PRESSES);
    // A reset, which is seen without reading.
    assert_true(
        wait_for_descriptor(socket->connection->descriptor, 0, monotonic_ms() + PATIENCE_MS));
    await_subscriber_count(world, 0);
    server_stop(own);
}
