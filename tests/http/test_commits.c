// A commit means what the player saw: where it stood, what it could reach, and what it wanted.
#include "blackbox.h"

#define AT(position) "'pose':{'position':[" position "]}"

// A wall along y = 0, in which the door's leaf is 10 cm thick.
static client *vault(const char *door_fields, const char *loot_fields) {
    return world_from(
        shared_server_with_key(),
        "{'settings':{'clock':'manual'},'objects':["
        "{'id':'door','preset':'door','position':[0,0,0],'facing':[0,-1,0]%s},"
        "{'id':'loot','preset':'pickup','item':'gold','position':[0,100,0]%s}],"
        "'blockers':[{'id':'leaf','center':[0,0,0],'size':[120,10,300],'object':'door'}]}",
        door_fields, loot_fields);
}

static client *player_at(client *world, const char *pose) {
    set_actor(world, "ada", "%s", pose);
    return as_role(world, "player", "ada");
}

TEST(a_players_own_pose_does_not_pass_a_blocker) {
    static const char *const poses[] = {AT("0,50,0"), AT("0,0,0"), AT("0,5,0"),
                                        "'pose':{'position':[0,-60,0],'eye':[0,50,0]}"};
    client *ada = player_at(vault(",'locked':true", ""), AT("0,-60,0"));
    for (size_t i = 0; i < COUNT(poses); i++) {
        trying("%s", poses[i]);
        expect_refused(press(ada, "loot", "ada", "%s", poses[i]), "no_line_of_sight");
    }
}

TEST(a_player_may_lean_past_a_blocker_but_not_to_within_two_centimetres_of_it) {
    client *world = vault("", ",'range':100");
    client *ada = player_at(world, AT("70,-100,0"));
    expect_refused(press(ada, "loot", "ada", AT("61.9,4,0")), "out_of_range");
    expect_committed(press(ada, "loot", "ada", AT("62.1,4,0")));
}

TEST(side_is_judged_from_the_servers_pose) {
    client *world = world_from(shared_server_with_key(),
                               "{'objects':[{'id':'gate','preset':'door','position':[0,0,0],"
                               "'facing':[0,-1,0],'requires':{'side':'back'}}]}");
    client *ada = player_at(world, AT("0,-60,0"));
    expect_refused(press(ada, "gate", "ada", AT("0,50,0")), "requirement");
    set_actor(world, "ada", AT("0,10,0"));
    expect_committed(press(ada, "gate", "ada", AT("0,-50,0")));
}

TEST(a_hold_does_not_commit_through_a_door_that_shut_meanwhile) {
    static const char *const waits[] = {
        ",'holdMs':3000", ",'payload':{'kind':'delay','durationMs':3000}",
        ",'holdMs':3000,'coop':{'min':1}",
        ",'holdMs':3000,'payload':{'kind':'ability','name':'Loot'}"};
    for (size_t i = 0; i < COUNT(waits); i++) {
        trying("%s", waits[i]);
        client *world = vault(",'autoCloseMs':1000", waits[i]);
        expect_committed(press(world, "door", "ada", AT("0,-60,0")));
        const char *run = expect_started(press(world, "loot", "ada"));
        advance(world, 3000);
        expect_run(world, run, "{'result':'cancelled','reason':'lost','cause':'no_line_of_sight'}");
        expect_word(world, "loot", 0);
    }
}

TEST(a_players_own_pose_is_checked_again_at_the_commit) {
    for (int shuts = 0; shuts < 2; shuts++) {
        client *world = vault(",'open':true", ",'holdMs':1000,'range':10");
        const char *run =
            expect_started(press(player_at(world, AT("0,-60,0")), "loot", "ada", AT("0,50,0")));
        set_state(world, "door", "'open':%s", shuts ? "false" : "true");
        advance(world, 1000);
        expect_run(world, run,
                   shuts ? "{'reason':'lost','cause':'out_of_range'}" : "{'result':'committed'}");
    }
}

TEST(with_no_pose_known_the_commit_does_not_check_reach) {
    client *world = vault("", ",'holdMs':1000");
    const char *run = expect_started(press(world, "loot", "ada"));
    advance(world, 1000);
    expect_run(world, run, "{'result':'committed'}");
}

TEST(one_who_has_arrived_may_roam_only_in_a_montage_or_a_manual_payload) {
    static const char *const rows[][2] = {
        {"'holdMs':1000", "cancelled"},
        {"'payload':{'kind':'delay','durationMs':1000}", "cancelled"},
        {"'payload':{'kind':'montage','name':'Climb','durationMs':1000}", "committed"},
        {"'payload':{'kind':'manual'}", "committed"},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("%s", rows[row][0]);
        client *world = world_with("{'id':'o','preset':'instant','position':[0,0,0],"
                                   "'approach':{'spot':[900,0,0],'mode':'move_only'},%s}",
                                   rows[row][0]);
        const char *run = expect_started(press(world, "o", "ada", AT("100,0,0")));
        set_actor(world, "ada", AT("900,0,0"));
        set_actor(world, "ada", AT("1150,0,0"));
        expect_run(world, run, "{'result':null}");
        set_actor(world, "ada", AT("1151,0,0"));
        commit(world, "o", "ada");
        expect_run(world, run, "{'result':'%s'}", rows[row][1]);
    }
}

TEST(one_who_has_arrived_and_strayed_is_checked_at_the_commit_like_any_other) {
    client *world = world_with("{'id':'o','preset':'hold','position':[0,0,0],"
                               "'approach':{'spot':[-20,0,0],'mode':'move_only'}}");
    const char *run = expect_started(press(world, "o", "ada", AT("-20,0,0")));
    set_actor(world, "ada", AT("280,0,0"));
    call(world, "PUT blockers/wall {'center':[100,0,0],'size':[10,900,900]}");
    advance(world, 1000);
    expect_run(world, run, "{'reason':'lost','cause':'no_line_of_sight'}");
}

TEST(nobody_arrives_by_stopping_short_or_turning_behind_a_shut_door) {
    static const char *const approaches[] = {"'spot':[0,80,0],'mode':'move_only'",
                                             "'mode':'move_only'", "'mode':'face_only'"};
    for (size_t i = 0; i < COUNT(approaches); i++) {
        trying("%s", approaches[i]);
        client *world = vault(",'open':true", text(",'approach':{%s}", approaches[i]));
        const char *run = expect_started(press(world, "loot", "ada", AT("0,-90,0")));
        set_state(world, "door", "'open':false");
        for (int pose = 0; pose < 2; pose++) {
            advance(world, 100);
            set_actor(world, "ada", "'pose':{'position':[0,-40,0],'facing':[0,1,0]}");
        }
        expect_stage(world, run, "approach");
        set_state(world, "door", "'open':true");
        set_actor(world, "ada", "'pose':{'position':[0,-40,0],'facing':[0,1,0]}");
        expect_run(world, run, "{'result':'committed'}");
    }
}

TEST(an_arrive_call_vouches_for_the_spot) {
    client *world =
        world_with("{'id':'o','preset':'hold','position':[0,0,0],'approach':{'spot':[900,0,0]}}");
    const char *run = expect_started(press(world, "o", "ada", AT("100,0,0")));
    expect_outcome(arrive(world, "o", "ada"), "arrived");
    set_actor(world, "ada", AT("950,0,0"));
    advance(world, 1000);
    expect_run(world, run, "{'result':'committed'}");
}

TEST(a_hold_to_shut_a_door_leaves_it_shut_if_it_shut_by_itself) {
    client *world = world_with("{'id':'door','preset':'door','holdMs':2000,'autoCloseMs':1000}");
    set_state(world, "door", "'open':true");
    const char *run = expect_started(press(world, "door", "ada"));
    advance(world, 2000);
    expect_run(world, run, "{'result':'committed'}");
    expect_word(world, "door", 0);
}

TEST(two_shared_holds_to_open_leave_it_open) {
    static const char *const kinds[] = {"door", "toggle"};
    for (size_t kind = 0; kind < COUNT(kinds); kind++) {
        client *world =
            world_with("{'id':'o','preset':'%s','holdMs':1000,'claim':'shared'}", kinds[kind]);
        press(world, "o", "ada");
        press(world, "o", "bob");
        advance(world, 1000);
        expect(peek_events(world, "committed"), "[{'value':1},{'value':1}]");
    }
}

TEST(a_run_takes_its_heading_after_its_started_effects_and_keeps_it_through_a_crash) {
    server *service = server_start();
    client *world =
        world_on(service, "{'id':'door','preset':'door','payload':{'kind':'delay'},'effects':["
                          "{'on':'started','do':'open','target':'relay'}]},"
                          "{'id':'relay','preset':'toggle','effects':[{'on':'changed','do':'open','"
                          "target':'door'}]}");
    expect(press(world, "door", "ada"), "{'outcome':'started','object':{'value':1}}");
    set_state(world, "door", "'open':false");
    server_restart(service);
    advance(world, 500);
    expect(peek_events(world, "committed"), "[{'value':0}]");
}

TEST(a_change_of_tags_judges_the_run_at_once) {
    client *world = world_with(
        "{'id':'safe','preset':'hold','holdMs':5000,'requires':{'not':{'tag':'downed'}}},"
        "{'id':'gas','preset':'instant','effects':[{'do':'add_tag','tag':'downed','afterMs':1000}]"
        "}");
    const char *run = expect_started(press(world, "safe", "ada"));
    expect(set_actor(world, "ada", "'addTags':['tired']"), "{'actor':{'run':{'stage':'input'}}}");
    expect(set_actor(world, "ada", "'addTags':['downed']"), "{'actor':{'run':null}}");
    expect_run(world, run, "{'reason':'lost','cause':'requirement'}");
    press(world, "gas", "bob");
    run = expect_started(press(world, "safe", "bob"));
    advance(world, 1000);
    expect_run(world, run, "{'reason':'lost','cause':'requirement'}");
}

TEST(an_auto_lock_that_falls_due_while_the_door_is_open_locks_it_when_it_shuts) {
    client *world = world_with("{'id':'door','preset':'door','locked':true,'autoLockMs':1000}");
    set_state(world, "door", "'locked':false");
    press(world, "door", "ada");
    advance(world, 5000);
    client *worlds[] = {world, world_from(shared_server(), "%s", call(world, "GET export")->body)};
    for (size_t i = 0; i < COUNT(worlds); i++) {
        expect_word(worlds[i], "door", 1);
        expect(press(worlds[i], "door", "ada"), "{'outcome':'committed','object':{'value':2}}");
        expect(call(worlds[i], "GET export"), "{'timers':[]}");
    }
}

TEST(other_holders_make_it_busy_for_one_who_has_let_go) {
    client *world =
        world_with("{'id':'alarm','preset':'toggle','initial':1},"
                   "{'id':'wheel','preset':'hold','coop':{'min':2},'effects':["
                   "{'on':'cancelled','when':{'phase':'idle'},'do':'close','target':'alarm'},"
                   "{'when':{'phase':'idle'},'do':'add_tag','tag':'done'}]}");
    press(world, "wheel", "ada");
    press(world, "wheel", "bob");
    cancel(world, "wheel", "ada");
    expect_word(world, "alarm", 1);
    cancel(world, "wheel", "bob");
    expect_word(world, "alarm", 0);
    press(world, "wheel", "ada");
    press(world, "wheel", "bob");
    advance(world, 1000);
    expect(peek_events(world, "tags"), "[{'actor':'ada'},{'actor':'bob'}]");
}
