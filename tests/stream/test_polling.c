// Staying in step with HTTP alone: long polls and batches.
#include "following.h"

#define PRESS "{'op':'press','object':'door','actor':'ada'}"

static tcp *start_waiting(const client *world, const char *query) {
    tcp *connection = tcp_open(world->server);
    tcp_request(connection, world, "GET events?waitMs=60000&after=%s%s", cursor_now(world), query);
    // Two round trips later the server has read it.
    cursor_now(world);
    cursor_now(world);
    assert_false(tcp_readable(connection, 0));
    return connection;
}

TEST(a_long_poll_waits_through_events_that_it_did_not_ask_for) {
    client *world = world_with(A_DOOR);
    tcp *any = start_waiting(world, "");
    tcp *commits = start_waiting(world, "&types=committed");
    set_state(world, "door", "'open':true");
    expect(tcp_response(any), "{'events':[{'seq':1}],'cursor':'%s'}", cursor_now(world));
    assert_false(tcp_readable(commits, 0));
    press(world, "door", "ada");
    expect(tcp_response(commits), "{'events':[{'seq':3}],'cursor':'%s'}", cursor_now(world));
}

TEST(a_long_poll_that_sleeps_through_all_of_history_is_not_reset) {
    client *world = world_on(server_start(.flags = "--history-events 4"), A_DOOR);
    tcp *removals = start_waiting(world, "&types=removed");
    press_many_times(world, "door", 6);
    call(world, "DELETE objects/door");
    expect(tcp_response(removals), "{'events':[{'seq':13}],'reset':null}");
}

TEST(a_long_poll_that_times_out_still_moves_past_what_it_skipped) {
    client *world = world_with(A_DOOR);
    const char *before = cursor_now(world);
    press(world, "door", "ada");
    expect(call(world, "GET events?after=%s&types=removed&waitMs=20", before),
           "{'events':[],'reset':null,'now':0,'cursor':'%s'}", cursor_now(world));
    expect(call(world, "GET events"), "{'events':[],'cursor':'%s'}", cursor_now(world));
}

TEST(pages_of_events_join_without_gap_or_overlap) {
    client *world = world_with(A_DOOR);
    const char *start = cursor_now(world);
    press_many_times(world, "door", 6);
    for (size_t limit = 1; limit <= 5; limit++) {
        const char *cursor = start;
        for (int64_t seq = 0; seq < 12;) {
            const answer *page = call(world, "GET events?after=%s&limit=%zu", cursor, limit);
            assert_in_range(length_at(page, "events"), 1, limit);
            assert_int_equal(integer_at(page, "events.0.seq"), seq + 1);
            seq += (int64_t)length_at(page, "events");
            assert_true(limit == 1 || seq % 2 == 0);
            cursor = string_at(page, "cursor");
        }
    }
}

TEST(a_bad_poll_is_told_what_is_wrong) {
    client *world = world_with(A_DOOR);
    expect(call(world, "GET events?after=41"), "{'events':[],'reset':true}");
    expect_problem(call(world, "GET events?waitMs=60001"), 400, "out_of_bounds");
    expect_problem(call(world, "GET events?types=state,opened"), 400, "wrong_type");
}

TEST(a_long_poll_whose_caller_has_gone_frees_its_connection) {
    server *own = server_start(.flags = "--max-connections 6");
    client *world = world_on(own, A_DOOR);
    for (int i = 0; i < 20; i++) {
        tcp *connection = tcp_open(own);
        tcp_request(connection, world, "GET .");
        expect(tcp_response(connection), "{'id':'*'}");
        tcp_request(connection, world, "GET events?waitMs=60000");
        cursor_now(world);
        (i % 2 ? tcp_abort : tcp_close)(connection);
        cursor_now(world);
    }
    server_stop(own);
}

TEST(a_long_poll_ends_with_its_world_or_the_service) {
    server *own = server_start();
    client *world = world_on(own, A_DOOR);
    tcp *connection = start_waiting(world, "");
    expect_outcome(call(world, "DELETE ."), "changed");
    expect_problem(tcp_response(connection), 404, "unknown_world");
    connection = start_waiting(world_on(own, A_DOOR), "");
    server_stop(own);
    expect(tcp_response(connection), "{'events':[]}");
}

TEST(a_bad_operation_spoils_only_its_own_place_in_a_batch) {
    client *world = world_with(A_DOOR);
    const answer *got = call(world, "POST batch {'ops':[" PRESS ",{'op':'dance'},7,"
                                    "{'op':'get','object':'gate'},{'op':'batch'}," PRESS "]}");
    expect(got,
           "{'results':[{'object':{'value':1}},{'error':{'code':'unknown_op'}},"
           "{'error':{'status':400}},{'error':{'code':'unknown_object'}},{'error':{'status':400}},"
           "{'object':{'value':0}}],'events':null,'now':0,'cursor':'%s'}",
           cursor_now(world));
}

TEST(a_batch_brings_its_own_events_and_those_that_came_before) {
    client *world = world_with(A_DOOR);
    const char *before = cursor_now(world);
    press(world, "door", "bob");
    const answer *got =
        call(world, "POST batch {'ops':[" PRESS "],'after':'%s','types':['committed']}", before);
    expect(got, "{'events':[{'actor':'bob'},{'actor':'ada'}],'cursor':'%s'}", cursor_now(world));
    expect(call(world, "POST batch {'ops':[],'after':'%s'}", string_at(got, "cursor")),
           "{'results':[],'events':[]}");
    expect(
        call(world, "POST batch {'ops':[" PRESS "],'after':'%s'}", cursor_now(world_with(A_DOOR))),
        "{'results':[{'outcome':'committed'}],'events':[],'reset':true}");
}

TEST(a_batchs_cursor_never_passes_events_that_it_left_out) {
    client *world = world_with(A_DOOR);
    const char *cursor = cursor_now(world);
    press_many_times(world, "door", 6000);
    for (int64_t seq = 0; seq < 12000;) {
        const answer *got = call(world, "POST batch {'ops':[],'after':'%s'}", cursor);
        assert_int_equal(integer_at(got, "events.0.seq"), seq + 1);
        seq = integer_at(got, "events.-1.seq");
        cursor = string_at(got, "cursor");
    }
}

TEST(a_batch_sent_again_repeats_nothing) {
    client *world = world_with(A_DOOR);
    const char *ops =
        repeated(3, "{'op':'press','object':'door','actor':'a','requestId':'r#'}", ",");
    expect(call(world, "POST batch {'ops':[%s]}", ops), "{'results':[{'repeat':null},'...']}");
    expect(call(world, "POST batch {'ops':[%s]}", ops),
           "{'results':[{'repeat':true},{'repeat':true},{'repeat':true}]}");
    expect_object(world, "door", "{'serial':4}");
}

TEST(a_batch_over_its_limit_runs_none_of_its_operations) {
    client *world = world_with(A_DOOR);
    expect_problem(call(world, "POST batch {'ops':[%s]}", repeated(1001, PRESS, ",")), 413,
                   "too_large");
    expect_object(world, "door", "{'serial':1}");
}

TEST(a_players_batch_is_authorised_one_operation_at_a_time) {
    client *world = world_on(shared_server_with_key(), A_DOOR);
    const char *before = cursor_now(world);
    press(world, "door", "bob");
    expect(call(as_role(world, "player", "ada"),
                "POST batch {'after':'%s','types':['committed'],'ops':["
                "{'op':'set','object':'door','locked':true},"
                "{'op':'press','object':'door','actor':'bob'},{'op':'press','object':'door'}]}",
                before),
           "{'results':[{'error':{'status':403}},{'error':{'status':403}},{'outcome':'committed'}],"
           "'events':[{'actor':'ada'}]}");
}
