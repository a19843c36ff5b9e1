// Snapshots and resuming.
#include "following.h"

static websocket *resume(const client *world, const char *cursor, bool is_resumed) {
    websocket *socket = ws_open(world, NULL, "stream?after=%s", cursor);
    expect(ws_next(socket), "{'type':'hello','resumed':%s}", is_resumed ? "true" : "false");
    return socket;
}

TEST(a_late_joiner_sees_doors_as_they_are_and_a_hold_from_its_start) {
    client *world = world_with("{'id':'a','preset':'door'},{'id':'b','preset':'door'},"
                               "{'id':'c','preset':'door','holdMs':4000}");
    press(world, "a", "ada");
    set_state(world, "b", "'locked':true");
    advance(world, 100);
    const char *run = run_id(press(world, "c", "bob"));
    advance(world, 1500);
    websocket *socket = ws_open(world, "detent.v1.json", "stream");
    expect(ws_next(socket), "{'type':'hello','resumed':false,'now':1600}");
    expect(ws_next(socket),
           "{'type':'snapshot','last':true,'cursor':'%s','now':1600,'objects':["
           "{'id':'a','kind':'door','value':1,'previous':1,'serial':2},"
           "{'id':'b','value':2,'previous':2},"
           "{'id':'c','value':0,'phase':'busy','phaseStart':100,'phaseEnd':4100}],"
           "'runs':[{'id':'%s','actor':'bob','stage':'input','stageStart':100,'stageEnd':4100}]}",
           cursor_now(world), run);
    advance(world, 2500);
    expect(next_events(socket, 3), "[{'type':'state','object':'c','value':1,'at':4100},"
                                   "{'type':'committed'},{'type':'ended'}]");
}

TEST(a_destroyed_object_stays_gone_for_every_joiner) {
    const char *objects = "{'id':'gem','preset':'pickup','mode':'destroy','item':'gem'}";
    client *world = world_with("%s", objects);
    const char *before = cursor_now(world);
    press(world, "gem", "ada");
    advance(world, 250);
    expect(call(world, "PUT . {'settings':{'clock':'manual'},'objects':[%s]}", objects), "{}");
    expect(ws_await(ws_open(world, NULL, "stream"), "{'last':true}"), "{'objects':[]}");
    websocket *returning = resume(world, before, true);
    expect(next_events(returning, 4),
           "[{'type':'state'},{'type':'committed'},{'type':'state','phase':'disabled'},"
           "{'type':'removed','object':'gem'}]");
    expect_nothing_more(returning);
}

TEST(changes_between_a_list_and_a_subscribe_are_not_missed) {
    client *world = world_with(A_DOOR);
    set_state(world, "door", "'value':9");
    const char *cursor = string_at(call(world, "GET objects"), "cursor");
    for (int value = 1; value <= 3; value++) {
        set_state(world, "door", "'value':%d", value);
    }
    websocket *socket = resume(world, cursor, true);
    expect(next_events(socket, 3), "[{'value':1,'previous':9},{'value':2},{'value':3}]");
    expect_nothing_more(socket);
}

TEST(a_cursor_from_a_deleted_world_gets_a_snapshot_of_its_namesake) {
    client *world = world_with(A_DOOR);
    const char *cursors[] = {cursor_now(world), string_at(press(world, "door", "ada"), "cursor")};
    expect_outcome(call(world, "DELETE ."), "changed");
    expect_status(call(world, "PUT . {'objects':[" A_DOOR "]}"), 201, "{}");
    press_many_times(world, "door", 4);
    for (size_t i = 0; i < COUNT(cursors); i++) {
        expect(ws_next(resume(world, cursors[i], false)), "{'objects':[{'serial':5}]}");
        expect(call(world, "GET events?after=%s", cursors[i]), "{'reset':true,'events':[]}");
    }
}

TEST(a_cursor_from_after_a_restored_backup_gets_a_snapshot) {
    const char *directory = temporary_directory();
    const char *live = text("%s/live.db", directory);
    const char *backup = text("%s/backup.db", directory);
    server *own = server_start(.store = live);
    client *world = world_on(own, A_DOOR);
    const char *kept = string_at(press(world, "door", "ada"), "cursor");
    server_stop(own);
    assert_int_equal(run_detent(NULL, "backup --store %s %s", live, backup).status, 0);
    server_restart(own);
    const char *lost = string_at(press(world, "door", "ada"), "cursor");
    server_stop(own);

    own->options.store = backup;
    server_restart(own);
    press_many_times(world, "door", 3);
    expect(ws_next(resume(world, lost, false)), "{'objects':[{'serial':5}]}");
    expect(next_events(resume(world, kept, true), 6), "[{'seq':3},{},{},{},{},{'seq':8}]");
    server_stop(own);
}

TEST(a_resume_spans_crashes_and_checkpoints) {
    server *own = server_start(.flags = "--checkpoint-bytes 256");
    client *world = world_on(own, A_DOOR);
    const char *first = string_at(press(world, "door", "ada"), "cursor");
    for (int i = 0; i < 2; i++) {
        for (int presses = 0; presses < 100; presses += 20) {
            press_many_times(world, "door", 20);
        }
        server_restart(own);
    }
    websocket *socket = resume(world, first, true);
    const answer *message = ws_next(socket);
    int64_t next_seq = integer_at(message, "events.-1.seq") + 1;
    assert_int_equal(integer_at(message, "events.0.seq"), 3);
    assert_true(next_seq <= 402);

    // The cursor of a replayed message is as good as the one that was first given.
    server_restart(own);
    socket = resume(world, string_at(message, "cursor"), true);
    const answer *rest = next_events(socket, (size_t)(403 - next_seq));
    assert_int_equal(integer_at(rest, "0.seq"), next_seq);
    assert_int_equal(integer_at(rest, "-1.seq"), 402);
    server_stop(own);
}

static void expect_edges(const client *world, const char *const cursors[11]) {
    for (size_t seq = 0; seq <= 10; seq++) {
        websocket *socket = resume(world, cursors[seq], seq >= 6);
        const answer *polled = call(world, "GET events?after=%s", cursors[seq]);
        if (seq < 6) {
            expect(ws_next(socket), "{'type':'snapshot','objects':[{'value':10}]}");
            expect(polled, "{'reset':true,'events':[]}");
        } else {
            assert_int_equal(length_at(next_events(socket, 10 - seq), ""), 10 - seq);
            assert_int_equal(length_at(expect(polled, "{'reset':null}"), "events"), 10 - seq);
        }
        expect_nothing_more(socket);
    }
}

TEST(a_replay_is_whole_or_not_at_all_at_each_edge_of_history) {
    server *own = server_start(.flags = "--history-events 4");
    client *world = world_on(own, A_DOOR);
    const char *cursors[11] = {cursor_now(world)};
    for (int seq = 1; seq <= 10; seq++) {
        cursors[seq] = string_at(set_state(world, "door", "'value':%d", seq), "cursor");
    }
    expect_edges(world, cursors);
    server_restart(own);
    expect_edges(world, cursors);
    resume(world, text("%s0", cursor_now(world)), false);
    resume(world, "not-a-cursor", false);
    server_stop(own);
}

TEST(the_largest_entries_still_fit_a_message) {
    const char *large = text("'preset':'door','public':'%s'", repeated(7900, "x", ""));
    client *world = world_with("%s", repeated(9, text("{'id':'d#',%s}", large), ","));
    websocket *socket = ws_open(world, NULL, "stream");
    ws_next(socket);
    size_t count = 0;
    for (bool is_last = false; !is_last;) {
        const answer *page = ws_next(socket);
        assert_in_range(page->size, 1, 16384);
        count += length_at(page, "objects");
        is_last = matches(page, "{'last':true}");
    }
    assert_int_equal(count, 9);
}

TEST(a_player_can_press_while_its_snapshot_is_paced) {
    server *own = server_start(.flags = "--player-rate 1 --player-burst 2",
                               .key = "a-key-that-is-long-enough-to-be-a-key");
    client *world = world_on(own, "%s", repeated(2600, "{'id':'d#','preset':'door'}", ","));
    const client *ada = as_role(world, "player", "ada");
    websocket *socket = ws_open(ada, NULL, "stream");
    expect(ws_next(socket), "{'type':'hello'}");
    size_t count = length_at(ws_next(socket), "objects");
    expect_outcome(press(ada, "d1", "ada"), "committed");
    for (bool is_last = false; !is_last;) {
        const answer *page = ws_next(socket);
        count += length_at(page, "objects");
        is_last = matches(page, "{'last':true}");
    }
    assert_int_equal(count, 2600);
    expect(next_events(socket, 2), "[{'type':'state','object':'d1'},{'type':'committed'}]");
    server_stop(own);
}
