// The limits on what a world holds and on what a player may ask, each just under and just over.
#include "gauges.h"

#define KEY "a-key-for-the-limits-0123456789-0123456789"
#define DOOR "{'id':'door','preset':'toggle'}"

// The refusal names the flag, in its detail or in a finding.
#define expect_limit(got, status, flag) \
    expect_contains(expect_status(got, status, "{}")->body, flag)

static server *limited(const char *flags) {
    return server_start(.flags = flags, .key = KEY);
}

TEST(a_batch_with_one_operation_too_many_does_nothing) {
    client *world = world_on(limited(NULL), DOOR);
    const char *op = "{'op':'press','object':'door','actor':'ada'}";
    expect_limit(call(world, "POST batch {'ops':[%s]}", repeated(1001, op, ",")), 413,
                 "--max-batch-ops");
    expect_events(world, "[]");
    assert_int_equal(
        length_at(call(world, "POST batch {'ops':[%s]}", repeated(1000, op, ",")), "results"),
        1000);
}

static const answer *spawn_nested(const client *world, size_t levels) {
    return call(world, "PUT objects/deep {'preset':'instant','custom':%s1%s}",
                repeated(levels - 1, "{'a':", ""), repeated(levels - 1, "}", ""));
}

TEST(nesting_commands_and_entry_size_are_bounded) {
    client *world = world_on(limited(NULL), DOOR);
    expect(spawn_nested(world, 32), "{}");
    expect_limit(spawn_nested(world, 33), 400, "--max-nesting");
    expect_limit(spawn_nested(world, 5000), 400, "--max-nesting");

    expect(call(world, "PUT objects/a {'preset':'instant','commands':[%s]}",
                repeated(64, "{'id':'c#'}", ",")),
           "{}");
    expect_contains(call(world, "PUT objects/b {'preset':'instant','commands':[%s]}",
                         repeated(65, "{'id':'c#'}", ","))
                        ->body,
                    "--max-commands");
    expect(call(world, "PUT objects/a {'preset':'instant','custom':{'a':'%s'}}",
                repeated(7700, "x", "")),
           "{}");
    expect_limit(call(world, "PUT objects/b {'preset':'instant','custom':{'a':'%s'}}",
                      repeated(8192, "x", "")),
                 413, "--max-entry-bytes");
    expect_problem(call(world, "GET objects/b"), 404, "unknown_object");
}

TEST(objects_are_bounded_by_document_and_by_spawn) {
    client *world = world_on(limited("--max-objects 3"),
                             "{'id':'a','preset':'instant'},{'id':'b','preset':'instant'}");
    expect_status(call(world, "PUT objects/c {'preset':'instant'}"), 201, "{}");
    expect_limit(call(world, "PUT objects/d {'preset':'instant'}"), 429, "--max-objects");
    expect(call(world, "PUT objects/c {'preset':'instant','name':'Still allowed'}"), "{}");
    expect_contains(call(world, "PUT . {'objects':[{'id':'e','preset':'instant'}]}")->body,
                    "--max-objects");
    expect(call(world, "GET ."), "{'objectCount':3}");
    client *other = client_of(world->server, "other");
    expect_contains(
        call(other, "PUT . {'objects':[%s]}", repeated(4, "{'id':'o#','preset':'instant'}", ","))
            ->body,
        "--max-objects");
    expect_status(
        call(other, "PUT . {'objects':[%s]}", repeated(3, "{'id':'o#','preset':'instant'}", ",")),
        201, "{}");
}

TEST(worlds_actors_and_consumers_make_room_when_one_goes) {
    static const char *const rows[][3] = {
        {"actors/", "{'tags':['x']}", "--max-actors"},
        {"consumers/", "{}", "--max-consumers"},
        {"/v1/worlds/", "{}", "--max-worlds"},
    };
    client *world = world_on(limited("--max-actors 2 --max-consumers 2 --max-worlds 3"), DOOR);
    for (size_t i = 0; i < COUNT(rows); i++) {
        const char *path = rows[i][0];
        expect(call(world, "PUT %sa %s", path, rows[i][1]), "{}");
        expect(call(world, "PUT %sb %s", path, rows[i][1]), "{}");
        expect_limit(call(world, "PUT %sc %s", path, rows[i][1]), 429, rows[i][2]);
        expect(call(world, "DELETE %sa", path), "{}");
        expect(call(world, "PUT %sc %s", path, rows[i][1]), "{}");
    }
}

TEST(presses_are_turned_away_while_the_timers_are_full) {
    client *world =
        world_on(limited("--max-timers 2"), "%s",
                 repeated(3, "{'id':'bell#','preset':'instant','cooldownMs':1000}", ","));
    expect_outcome(press(world, "bell0", "ada"), "committed");
    expect_outcome(press(world, "bell1", "ada"), "committed");
    expect_limit(press(world, "bell2", "ada"), 429, "--max-timers");
    advance(world, 1000);
    expect_outcome(press(world, "bell2", "ada"), "committed");
}

TEST(a_full_backlog_refuses_items_until_it_is_acknowledged) {
    client *world =
        world_on(limited("--max-backlog 2"), "{'id':'well','preset':'instant','item':'water'}");
    call(world, "PUT consumers/bank {}");
    const char *first = string_at(press(world, "well", "ada"), "cursor");
    expect_outcome(press(world, "well", "ada"), "committed");
    expect_refused(press(world, "well", "ada"), "backlog_full");
    assert_true(metric(world->server, "detent_consumer_backlog_max") == 2);
    call(world, "PUT consumers/bank {'cursor':'%s'}", first);
    expect_outcome(press(world, "well", "ada"), "committed");
}

TEST(full_receipts_refuse_new_ids_and_drop_none_inside_the_window) {
    client *world = world_on(limited("--max-receipt-bytes 4096 --retry-window-ms 1000"), DOOR);
    const answer *got;
    int count = 0;
    do {
        got = press(world, "door", "ada", "'requestId':'r%d'", count);
    } while (got->status == 200 && ++count < 4096);
    assert_in_range(count, 2, 4095);
    expect_limit(got, 429, "--max-receipt-bytes");
    expect(press(world, "door", "ada"), "{'outcome':'committed'}");
    advance(world, 999);
    expect(press(world, "door", "ada", "'requestId':'r0'"), "{'repeat':true}");
    advance(world, 2);
    expect(press(world, "door", "ada", "'requestId':'r0'"),
           "{'outcome':'committed','repeat':null}");
}

TEST(past_the_unflushed_limit_a_press_is_turned_away_whole) {
    client *world = world_on(limited("--max-unflushed-bytes 2000"), DOOR);
    int64_t serial = integer_at(press(world, "door", "ada"), "object.serial");
    websocket *socket = ws_open(world, NULL, "stream?types=removed");
    // Masked with zeros and sent at once, so that they all come before the first flush ends.
    const char *message = json_text("{'op':'press','object':'door','actor':'ada'}");
    size_t size = 6 + strlen(message);
    char *frames = kept_bytes(200 * size);
    for (char *at = frames; at < frames + 200 * size; at += size) {
        at[0] = (char)(WS_FINAL | WS_TEXT);
        at[1] = (char)(0x80 | (size - 6));
        memcpy(at + 6, message, size - 6);
    }
    assert_true(tcp_send(socket->connection, frames, 200 * size));
    int refused = 0;
    for (int i = 0; i < 200; i++) {
        const answer *reply = ws_await(socket, "{'type':'reply'}");
        if (matches(reply, "{'error':'*'}")) {
            expect(reply, "{'error':{'detail':'~--max-unflushed-bytes'}}");
            refused++;
        }
    }
    assert_in_range(refused, 1, 199);
    assert_int_equal(integer_at(press(world, "door", "ada"), "object.serial"),
                     serial + 201 - refused);
}

TEST(a_checkpoint_waits_for_its_share_of_log) {
    server *targets[] = {limited("--checkpoint-bytes 2000"), limited(NULL)};
    const char *ops = repeated(500, "{'op':'press','object':'door','actor':'ada'}", ",");
    double before[COUNT(targets)];
    for (size_t i = 0; i < COUNT(targets); i++) {
        client *world = world_on(targets[i], DOOR);
        before[i] = metric(targets[i], "detent_checkpoints_total");
        expect(call(world, "POST batch {'ops':[%s]}", ops), "{}");
    }
    int64_t deadline_ms = monotonic_ms() + PATIENCE_MS;
    while (metric(targets[0], "detent_checkpoints_total") == before[0]) {
        retry_until(deadline_ms, "a checkpoint");
    }
    assert_true(metric(targets[1], "detent_checkpoints_total") == before[1]);
}

// In one batch, so that no time to speak of passes between the operations.
static size_t count_allowed(const client *player, const char *op) {
    const answer *got = call(player, "POST batch {'ops':[%s]}", repeated(20, op, ","));
    size_t count = 0;
    while (count < 20 && !matches(part_at(got, text("results.%zu", count)), "{'error':'*'}")) {
        count++;
    }
    expect(part_at(got, "results.-1"), "{'error':{'code':'rate_limited','detail':'~--player-'}}");
    return count;
}

TEST(a_players_rates_are_its_own_and_a_new_token_does_not_refill_them) {
    server *target = limited("--player-rate 1 --player-burst 5 --player-pose-rate 3");
    client *world =
        world_from(target, "{'settings':{'trustPlayerPose':true},'objects':[" DOOR "]}");
    const char *get = "{'op':'get','object':'door'}";
    client *ada = as_role(world, "player", "ada");
    client *ada_again = as_role(world, "player", "ada");
    assert_int_equal(count_allowed(ada, get), 5);
    assert_in_range(count_allowed(ada_again, get), 0, 3);
    assert_int_equal(count_allowed(ada, "{'op':'actor','actor':'ada','pose':{'position':[1,0,0]}}"),
                     3);
    assert_int_equal(count_allowed(as_role(world, "player", "bob"), get), 5);
    int64_t deadline_ms = monotonic_ms() + PATIENCE_MS;
    while (call(ada, "GET objects/door")->status == 429) {
        retry_until(deadline_ms, "the rate to allow another call");
    }
    assert_null(
        strstr(call(world, "POST batch {'ops':[%s]}", repeated(50, get, ","))->body, "error"));
}

TEST(a_player_has_four_sockets) {
    client *world = world_on(limited(NULL), DOOR);
    client *ada = as_role(world, "player", "ada");
    websocket *last = NULL;
    for (int i = 0; i < 4; i++) {
        last = ws_open(ada, NULL, "stream");
    }
    expect_limit(ws_upgrade(tcp_open(world->server), ada, NULL, "stream")->handshake, 429,
                 "--max-player-sockets");
    expect(ws_next(ws_open(as_role(world, "player", "bob"), NULL, "stream")), "{'type':'hello'}");
    ws_close(last, 1000);
    await_metric(world->server, "detent_connections{protocol='websocket'}", 4);
    expect(ws_next(ws_open(ada, NULL, "stream")), "{'type':'hello'}");
}
