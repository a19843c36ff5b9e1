// Request ids, run ids, and a cancel that overtakes its press.
#include "blackbox.h"

enum { RETRY_WINDOW_MS = 300000 };

#define ROOM \
    "{'id':'door','preset':'door'},{'id':'valve','preset':'toggle','holdMs':1000}," \
    "{'id':'mash','preset':'toggle','taps':3}," \
    "{'id':'ore','preset':'toggle','item':'ore','payload':{'kind':'manual'}}"

TEST(a_repeat_gets_the_first_outcome_and_the_present_state) {
    client *world = world_with(ROOM);
    const answer *first = press(world, "valve", "ada", "'requestId':'r'");
    expect(first, "{'outcome':'started','repeat':null}");
    advance(world, 1000);
    new_events(world);
    expect(press(world, "valve", "ada", "'requestId':'r'"),
           "{'outcome':'started','repeat':true,'now':1000,'object':{'value':1,'phase':'idle'},"
           "'run':{'id':'%s','stage':'ended','result':'committed'}}",
           run_id(first));
    expect_story(world, "");
}

TEST(an_advance_longer_than_the_retry_window_is_not_made_twice) {
    client *world = world_with(ROOM);
    call(world, "POST clock {'advanceMs':400000,'requestId':'r'}");
    expect(call(world, "POST clock {'advanceMs':400000,'requestId':'r'}"),
           "{'repeat':true,'now':400000}");
}

TEST(a_repeated_take_names_the_same_run_and_item_after_the_pickup_is_gone) {
    client *world = world_with("{'id':'gem','preset':'pickup','item':'ruby','mode':'destroy'}");
    const char *run = run_id(press(world, "gem", "ada", "'requestId':'r'"));
    advance(world, 100000);
    expect(press(world, "gem", "ada", "'requestId':'r'"),
           "{'outcome':'committed','repeat':true,'item':'ruby','run':{'id':'%s'}}", run);
}

TEST(every_write_is_safe_to_repeat) {
    static const char *const rows[][3] = {
        {"POST objects/door/press {'actor':'bob',", "committed"},
        {"POST objects/mash/press {'actor':'cy',", "tapped"},
        {"POST objects/ore/cancel {'actor':'ada',", "cancelled"},
        {"POST objects/ore/commit {'actor':'ada',", "committed"},
        {"POST objects/ore/renew {'actor':'ada',", "renewed"},
        {"POST objects/door/state {'open':true,'ifSerial':1,", "changed"},
        {"PUT objects/new {'preset':'door',", "changed"},
        {"DELETE objects/door {", "changed"},
        {"PUT actors/bob {'addTags':['t'],", "changed"},
        {"DELETE actors/ada {", "changed"},
        {"POST clock {'advanceMs':7,", "changed"},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        client *world = world_with(ROOM);
        expect_outcome(press(world, "ore", "ada"), "started");
        expect_outcome(press(world, "mash", "cy"), "started");
        const answer *first = call(world, "%s'requestId':'r'}", rows[row][0]);
        expect(first, "{'outcome':'%s','repeat':null}", rows[row][1]);
        expect(call(world, "%s'requestId':'r'}", rows[row][0]),
               "{'outcome':'%s','repeat':true,'cursor':'%s','now':%.0f}", rows[row][1],
               string_at(first, "cursor"), number_at(first, "now"));
    }
}

TEST(a_late_repeat_of_a_write_that_changed_nothing_still_changes_nothing) {
    client *world = world_with(ROOM);
    expect_outcome(set_state(world, "door", "'open':false,'requestId':'r'"), "unchanged");
    expect_committed(press(world, "door", "ada"));
    expect(set_state(world, "door", "'open':false,'requestId':'r'"),
           "{'outcome':'unchanged','repeat':true,'object':{'value':1}}");
}

TEST(the_header_and_the_field_are_one_id) {
    client *world = world_with(ROOM);
    expect_committed(press(with_headers(world, "Idempotency-Key: r"), "door", "ada"));
    expect(press(world, "door", "ada", "'requestId':'r'"), "{'repeat':true,'object':{'value':1}}");
}

TEST(only_pose_and_blocked_may_differ_in_a_repeat) {
    static const char *const others[] = {
        "valve/press {'actor':'ada'",
        "door/cancel {'actor':'ada'",
        "door/press {'actor':'ada','command':'use'",
        "door/press {'actor':'ada','tags':['t']",
        "door/press {'actor':'ada','ifSerial':2",
        "door/press {'actor':'ada','override':{'holdMs':1}",
    };
    client *world = world_with(ROOM);
    expect_committed(press(world, "door", "ada", "'requestId':'r'"));
    new_events(world);
    expect(call(world, "POST objects/door/press {'blocked':['door'], 'requestId':'r',"
                       "'pose':{'position':[1,1,1]},'actor':'ada'}"),
           "{'outcome':'committed','repeat':true}");
    for (size_t row = 0; row < COUNT(others); row++) {
        expect_problem(call(world, "POST objects/%s,'requestId':'r'}", others[row]), 422,
                       "request_id_reused");
    }
    expect_story(world, "");
}

TEST(a_refusal_is_not_remembered) {
    client *world = world_with("{'id':'door','preset':'door','locked':true}");
    expect_refused(press(world, "door", "ada", "'requestId':'r'"), "locked");
    set_state(world, "door", "'locked':false");
    expect(press(world, "door", "ada", "'requestId':'r'"), "{'outcome':'committed','repeat':null}");
}

TEST(ids_are_scoped_to_world_actor_and_kind_of_caller) {
    client *world = world_on(shared_server_with_key(), ROOM);
    client *other = world_on(shared_server_with_key(), ROOM);
    client *player = as_role(world, "player", "ada");
    set_actor(world, "ada", "'pose':{'position':[0,0,0]}");
    const char *fresh = "{'outcome':'committed','repeat':null}";
    expect(press(world, "door", "ada", "'requestId':'r'"), "%s", fresh);
    expect(press(world, "door", "bob", "'requestId':'r'"), "%s", fresh);
    expect(press(other, "door", "ada", "'requestId':'r'"), "%s", fresh);
    expect(press(player, "door", "ada", "'requestId':'r'"), "%s", fresh);
    expect(press(player, "door", "ada", "'requestId':'r'"), "{'repeat':true}");
}

TEST(receipts_and_ended_runs_last_for_the_retry_window) {
    client *world = world_with(ROOM);
    expect_committed(press(world, "door", "ada", "'requestId':'r'"));
    const char *run = expect_started(press(world, "ore", "ada"));
    expect_committed(commit(world, "ore", "ada"));
    advance(world, RETRY_WINDOW_MS - 1);
    expect(press(world, "door", "ada", "'requestId':'r'"), "{'repeat':true}");
    expect_run(world, run, "{'result':'committed'}");
    advance(world, 2);
    expect(press(world, "door", "ada", "'requestId':'r'"), "{'repeat':null,'object':{'value':0}}");
    expect_problem(call(world, "GET runs/%s", run), 404, "unknown_run");
    expect_refused(commit(world, "ore", "ada"), "no_run");
}

TEST(a_full_budget_turns_new_ids_away_and_drops_no_receipt) {
    client *world = world_on(server_start(.flags = "--max-receipt-bytes 2000"), ROOM);
    int taken = 0;
    const answer *got;
    while ((got = press(world, "door", "ada", "'requestId':'r%d'", taken))->status == 200) {
        assert_in_range(++taken, 1, 200);
    }
    expect_problem(got, 429, "limit_reached");
    assert_non_null(header_of(got, "Retry-After"));
    expect_object(world, "door", "{'serial':%d}", taken + 1);
    expect(press(world, "door", "ada", "'requestId':'r0'"), "{'repeat':true}");
    expect_committed(press(world, "door", "ada"));
    advance(world, RETRY_WINDOW_MS + 1);
    expect_committed(press(world, "door", "ada", "'requestId':'later'"));
}

TEST(fast_clicks_do_not_multiply_a_payout) {
    client *world = world_on(server_start(), ROOM);
    const char *run = expect_started(press(world, "ore", "ada"));
    for (int click = 0; click < 20; click++) {
        if (click == 10) {
            server_restart(world->server);
        }
        expect(commit(world, "ore", "ada", "'requestId':'pay'"),
               "{'outcome':'committed','item':'ore','repeat':%s,'run':{'id':'%s'}}",
               click ? "true" : "null", run);
    }
    for (int click = 0; click < 20; click++) {
        expect(commit(world, "ore", "ada", "'requestId':'pay-%d'", click),
               "{'reason':'already_committed','item':null,'run':{'id':'%s'}}", run);
    }
    expect_story(world, "state:ore started:ada state:ore committed:ada ended:ada");
}

TEST(a_late_call_that_names_its_run_leaves_a_newer_run_alone) {
    client *world = world_with(ROOM);
    const char *old = expect_started(press(world, "ore", "ada", "'requestId':'first'"));
    expect_outcome(cancel(world, "ore", "ada"), "cancelled");
    const char *newer = expect_started(press(world, "ore", "ada"));
    expect_refused(commit(world, "ore", "ada", "'run':'%s'", old), "already_cancelled");
    expect_refused(cancel(world, "ore", "ada", "'run':'%s'", old), "already_cancelled");
    expect_refused(cancel(world, "ore", "ada", "'press':'first'"), "already_cancelled");
    expect_refused(cancel(world, "ore", "ada", "'run':'no-such-run'"), "no_run");
    expect_stage(world, newer, "payload");
}

TEST(a_cancel_names_its_run_by_any_press_that_joined_it) {
    client *world = world_with(ROOM);
    const char *run = expect_started(press(world, "mash", "ada", "'requestId':'one'"));
    expect_outcome(press(world, "mash", "ada", "'requestId':'two'"), "tapped");
    expect(cancel(world, "mash", "ada", "'press':'two'"),
           "{'outcome':'cancelled','run':{'id':'%s'}}", run);
    expect_committed(press(world, "door", "ada", "'requestId':'three'"));
    expect_refused(cancel(world, "door", "ada", "'press':'three'"), "already_committed");
}

TEST(a_cancel_that_overtakes_its_press_stops_it_within_the_window) {
    client *world = world_with(ROOM);
    expect_refused(cancel(world, "valve", "ada", "'press':'p'"), "no_run");
    expect_refused(cancel(world, "valve", "ada", "'press':'p'"), "no_run");
    advance(world, RETRY_WINDOW_MS - 1);
    expect_refused(press(world, "valve", "ada", "'requestId':'p'"), "already_cancelled");
    expect_refused(press(world, "valve", "ada", "'requestId':'p'"), "already_cancelled");
    expect_story(world, "");
    expect_committed(press(world, "door", "bob", "'requestId':'p'"));
    advance(world, 2);
    expect_outcome(press(world, "valve", "ada", "'requestId':'p'"), "started");
}

TEST(a_batch_lends_its_request_id_to_each_operation_that_has_none) {
    static const char batch[] = "POST batch {'requestId':'%s','ops':["
                                "{'op':'press','object':'door','actor':'ada'},"
                                "{'op':'press','object':'door','actor':'ada'},"
                                "{'op':'press','object':'door','actor':'ada','requestId':'own'}]}";
    client *world = world_with(ROOM);
    expect(call(world, batch, "b"),
           "{'results':[{'repeat':null},{'repeat':null},{'repeat':null}]}");
    new_events(world);
    expect(call(world, batch, "b"),
           "{'results':[{'repeat':true},{'repeat':true},{'repeat':true}]}");
    expect_problem(call(world, batch, text("%0119d", 0)), 413, "too_large");
    expect_story(world, "");
    expect(call(world, batch, text("%0118d", 0)),
           "{'results':[{'repeat':null},{'repeat':null},{'repeat':true}]}");
}

TEST(a_run_id_is_never_used_twice) {
    server *own = server_start();
    client *worlds[] = {client_of(own, "a"), client_of(own, "b")};
    const char *seen = " ";
    for (int round = 0; round < 3; round++) {
        for (size_t index = 0; index < 2 * COUNT(worlds); index++) {
            client *world = worlds[index / 2];
            expect(call(world, "PUT . {'objects':[{'id':'o','preset':'instant'}]}"), "{}");
            const char *run = run_id(press(world, "o", "ada"));
            assert_null(strstr(seen, text(" %s ", run)));
            seen = text("%s%s ", seen, run);
        }
        expect_outcome(call(worlds[0], "DELETE ."), "changed");
        server_restart(own);
    }
}
