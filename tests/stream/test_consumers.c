// Consumers, and the end of a world: expiry and deletion.
#include "following.h"

#define LOOT "{'id':'chest','preset':'instant','item':'gold'}," A_DOOR
#define EXPIRING "{'settings':{'expireAfterMs':1000},'objects':[" LOOT "]}"

static const answer *acknowledge(const client *world, const char *cursor) {
    return call(world, "PUT consumers/bank {'cursor':'%s'}", cursor);
}

TEST(a_consumer_starts_at_the_present_and_reads_only_commits_with_items) {
    client *world = world_with(LOOT);
    expect_problem(call(world, "GET consumers/bank"), 404, "unknown_consumer");
    press(world, "chest", "early");
    expect_status(call(world, "PUT consumers/bank"), 201, "{'consumer':{'backlog':0}}");
    press(world, "door", "ada");
    const char *run = run_id(press(world, "chest", "ada"));
    // Creating it again, as a game server does at every start, must not skip the backlog.
    expect_status(call(world, "PUT consumers/bank"), 200, "{'consumer':{'backlog':1}}");
    for (int i = 0; i < 2; i++) {
        expect(
            call(world, "GET consumers/bank"),
            "{'backlog':1,'events':[{'type':'committed','run':'%s','actor':'ada','item':'gold'}]}",
            run);
    }
}

TEST(a_consumer_moves_only_forward_and_only_in_its_own_history) {
    client *world = world_with(LOOT);
    const char *start = string_at(call(world, "PUT consumers/bank"), "cursor");
    expect(call(world, "PUT consumers/audit"), "{}");
    press(world, "chest", "ada");
    press(world, "chest", "bob");
    const answer *first = expect(call(world, "GET consumers/bank?limit=1"), "{'events':[{}]}");
    expect_outcome(acknowledge(world, string_at(first, "cursor")), "changed");
    expect_outcome(acknowledge(world, start), "unchanged");
    expect_problem(acknowledge(world, text("%s0", cursor_now(world))), 409, "foreign_cursor");
    expect_problem(acknowledge(world, cursor_now(world_with(LOOT))), 409, "foreign_cursor");
    expect(call(world, "GET consumers/bank"), "{'events':[{'actor':'bob'}]}");
    expect(call(world, "GET consumers/audit"), "{'backlog':2}");
}

TEST(a_waiting_consumer_wakes_for_a_grant_and_not_for_a_door) {
    client *world = world_with(LOOT);
    expect(call(world, "PUT consumers/bank"), "{}");
    tcp *connection = tcp_open(world->server);
    tcp_request(connection, world, "GET consumers/bank?waitMs=60000");
    press(world, "door", "ada");
    press(world, "door", "ada");
    assert_false(tcp_readable(connection, 0));
    press(world, "chest", "bob");
    expect(tcp_response(connection), "{'events':[{'actor':'bob'}]}");
}

TEST(a_grant_outlasts_history_checkpoints_and_crashes) {
    server *own = server_start(.flags = "--history-events 2 --checkpoint-bytes 256");
    client *world = world_on(own, LOOT);
    expect(call(world, "PUT consumers/bank"), "{}");
    const char *run = run_id(press(world, "chest", "ada"));
    for (int i = 0; i < 10; i++) {
        press_many_times(world, "door", 50);
    }
    server_restart(own);
    const answer *found =
        expect(call(world, "GET consumers/bank"), "{'events':[{'run':'%s'}]}", run);
    server_restart(own);
    expect_outcome(acknowledge(world, string_at(found, "cursor")), "changed");
    server_restart(own);
    expect(call(world, "GET consumers/bank"), "{'events':[],'backlog':0}");
    server_stop(own);
}

TEST(a_full_backlog_refuses_loot_and_nothing_else) {
    server *own = server_start(.flags = "--max-backlog 2 --max-consumers 1");
    client *world = world_on(own, LOOT);
    expect(call(world, "PUT consumers/bank"), "{}");
    expect_problem(call(world, "PUT consumers/audit"), 429, "limit_reached");
    const char *first = string_at(press(world, "chest", "ada"), "cursor");
    expect_outcome(press(world, "chest", "ada"), "committed");
    expect_refused(press(world, "chest", "ada"), "backlog_full");
    expect_outcome(press(world, "door", "ada"), "committed");
    expect(acknowledge(world, first), "{'consumer':{'backlog':1}}");
    expect_outcome(press(world, "chest", "ada"), "committed");
    server_stop(own);
}

TEST(unacknowledged_grants_are_deleted_only_by_force) {
    static const char *const rows[][2] = {{".", "unknown_world"},
                                          {"consumers/bank", "unknown_consumer"}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        client *world = world_with(LOOT);
        expect(call(world, "PUT consumers/bank"), "{}");
        press(world, "chest", "ada");
        expect_problem(call(world, "DELETE %s", rows[i][0]), 409, "backlog_pending");
        expect(call(world, "GET consumers/bank"), "{'backlog':1}");
        expect_outcome(call(world, "DELETE %s?force=true", rows[i][0]), "changed");
        expect_problem(call(world, "GET consumers/bank"), 404, rows[i][1]);
    }
}

// Through the list of worlds, since a request to the world itself would keep it alive.
static bool is_listed(const client *world) {
    return strstr(call(world, "GET /v1/worlds")->body, text("\"%s\"", world->world)) != NULL;
}

static void await_expiry(const client *world) {
    int64_t deadline_ms = monotonic_ms() + PATIENCE_MS;
    while (is_listed(world)) {
        retry_until(deadline_ms, "the world's expiry");
    }
}

TEST(a_world_expires_unless_a_subscriber_or_a_grant_keeps_it) {
    server *own = server_start();
    client *watched = world_from(own, EXPIRING);
    websocket *socket = follow(watched, "");
    client *owing = world_from(own, EXPIRING);
    expect(call(owing, "PUT consumers/bank"), "{}");
    const char *cursor = string_at(press(owing, "chest", "ada"), "cursor");
    // Made last, so the other two were due before it.
    await_expiry(world_from(own, EXPIRING));
    assert_true(is_listed(watched) && is_listed(owing));

    expect_outcome(acknowledge(owing, cursor), "changed");
    ws_close(socket, 1000);
    await_expiry(watched);
    await_expiry(owing);
    server_stop(own);
    server_restart(own);
    expect(call(owing, "GET /v1/worlds"), "{'worlds':[]}");
    server_stop(own);
}

TEST(a_consumer_that_is_created_with_a_cursor_starts_there) {
    server *service = server_start();
    client *world = world_on(service, "{'id':'well','preset':'instant','item':'water'}");
    const char *cursor = string_at(press(world, "well", "ada"), "cursor");
    press(world, "well", "bob");
    press(world, "well", "cy");
    call(world, "PUT consumers/late");
    expect(call(world,
                "POST batch {'ops':[{'op':'press','object':'well','actor':'di'},"
                "{'op':'ack','consumer':'bank','cursor':'%s'}]}",
                cursor),
           "{'results':[{},{'consumer':{'cursor':'%s','backlog':3}}]}", cursor);
    server_restart(service);
    expect(call(world, "GET consumers/bank"),
           "{'events':[{'actor':'bob'},{'actor':'cy'},{'actor':'di'}]}");
    expect(call(world, "GET consumers/late"), "{'events':[{'actor':'di'}]}");
}

TEST(a_consumer_is_not_created_at_a_cursor_that_history_no_longer_reaches) {
    client *world = world_on(server_start(.flags = "--history-events 2"),
                             "{'id':'well','preset':'instant','item':'water'}");
    const char *cursor = string_at(press(world, "well", "ada"), "cursor");
    for (int i = 0; i < 3; i++) {
        press(world, "well", "bob");
    }
    expect_problem(call(world, "PUT consumers/bank {'cursor':'%s'}", cursor), 409,
                   "foreign_cursor");
    expect_problem(call(world, "GET consumers/bank"), 404, "unknown_consumer");
}
