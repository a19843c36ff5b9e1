// Poses, reach and line of sight.
#include "blackbox.h"

#define AT(position) "'pose':{'position':[" position "]}"
#define BUTTON "{'id':'o','preset':'instant','position':[0,0,0]}"

static client *level(const char *settings, const char *objects, const char *blockers) {
    return world_from(shared_server_with_key(),
                      "{'settings':{'clock':'manual'%s},'objects':[%s],'blockers':[%s]}", settings,
                      objects, blockers);
}

static void expect_verdict(const answer *got, const char *refusal) {
    if (refusal) {
        expect_refused(got, refusal);
    } else {
        expect_committed(got);
    }
}

TEST(reach_is_range_plus_tolerance_from_the_eye) {
    static const char *const rows[][4] = {
        {"", "", AT("300,0,0"), NULL},
        {"", "", AT("300.5,0,0"), "out_of_range"},
        {"", "", AT("-200,100,200"), NULL},
        {"", "", AT("-200,101,200"), "out_of_range"},
        {"", "", "'pose':{'position':[900,0,0],'eye':[9,0,0]}", NULL},
        {"", "", "'pose':{'position':[9,0,0],'eye':[9,0,900]}", "out_of_range"},
        {"", "", "'pose':{'position':[9,0,0],'facing':[1,0,0]}", NULL},
        {"", ",'range':1000", AT("1050,0,0"), NULL},
        {",'reachTolerance':0", "", AT("251,0,0"), "out_of_range"},
        {",'unitsPerMeter':1", "", AT("2.99,0,0"), NULL},
        {",'unitsPerMeter':1", "", AT("3.01,0,0"), "out_of_range"},
        {",'unitsPerMeter':1", ",'range':1", AT("1.6,0,0"), "out_of_range"},
        {",'unitsPerMeter':1", ",'range':5000", AT("101,0,0"), "out_of_range"},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("settings%s, object%s", rows[row][0], rows[row][1]);
        client *world =
            level(rows[row][0],
                  text("{'id':'o','preset':'instant','position':[0,0,0]%s}", rows[row][1]), "");
        expect_verdict(press(world, "o", "ada", "%s", rows[row][2]), rows[row][3]);
    }
}

TEST(reach_is_to_the_commands_point_and_is_not_checked_without_a_position) {
    client *world = level("",
                          "{'id':'o','preset':'instant','position':[0,0,0],'points':[{'id':'tail',"
                          "'position':[2000,0,0]}],'commands':[{'id':'nose'},"
                          "{'id':'tail','point':'tail'}]},{'id':'menu','preset':'instant'}",
                          "");
    expect_refused(press(world, "o", "ada", "'command':'nose'," AT("2000,0,0")), "out_of_range");
    expect(press(world, "o", "ada"), "{'outcome':'committed','run':{'command':'tail'}}");
    expect_committed(press(world, "menu", "ada"));
}

TEST(naming_a_point_does_not_bring_the_objects_own_commands_within_reach) {
    client *world = level("",
                          "{'id':'o','preset':'instant','position':[0,0,0],'points':[{'id':'tail',"
                          "'position':[2000,0,0]}],'commands':[{'id':'nose','priority':1},"
                          "{'id':'tail','point':'tail'}]}",
                          "");
    expect(call(world, "POST actors/ada/focus {" AT("2000,0,0") "}"),
           "{'point':'tail','surface':{'commands':[{'id':'tail'},{'reason':'out_of_range'}]}}");
    expect_refused(press(world, "o", "ada", "'command':'nose','point':'tail'"), "out_of_range");
    expect(press(world, "o", "ada", "'point':'tail'"), "{'run':{'command':'tail'}}");
}

TEST(no_route_skips_the_range_check) {
    static const char *const kinds[] = {
        "instant'", "hold'", "toggle'", "door'", "lever'", "pickup'", "door','locked':true"};
    for (size_t row = 0; row < COUNT(kinds); row++) {
        trying("%s", kinds[row]);
        client *world =
            level("", text("{'id':'o','position':[0,0,0],'preset':'%s}", kinds[row]), "");
        const char *message = "{'op':'press','object':'o','actor':'ada'," AT("5000,0,0") "}";
        expect_refused(press(world, "o", "ada", AT("5000,0,0")), "out_of_range");
        expect(call(world, "POST batch {'ops':[%s]}", message),
               "{'results':[{'reason':'out_of_range'}]}");
        websocket *socket = ws_open(world, NULL, "stream");
        ws_send(socket, "%s", message);
        expect_refused(ws_await(socket, "{'type':'reply'}"), "out_of_range");
        tcp_close(socket->connection);
        expect_story(world, "");
    }
}

TEST(a_pose_counts_even_if_its_press_is_refused_until_it_expires) {
    client *world = level(",'poseTtlMs':1000", BUTTON, "");
    expect_refused(press(world, "o", "ada", AT("5000,0,0")), "out_of_range");
    advance(world, 999);
    expect_refused(press(world, "o", "ada"), "out_of_range");
    advance(world, 2);
    expect_committed(press(world, "o", "ada"));
}

TEST(with_no_pose_only_a_server_is_trusted) {
    client *world = level("", BUTTON, "");
    client *player = as_role(world, "player", "ada");
    expect_refused(press(player, "o", NULL), "no_pose");
    expect_refused(press(player, "o", NULL, AT("0,0,0")), "no_pose");
    expect_committed(press(world, "o", "ada"));
    expect_refused(press(level(",'requirePose':true", BUTTON, ""), "o", "ada"), "no_pose");
}

TEST(a_players_pose_serves_one_press_and_only_near_the_servers) {
    client *world = level("", BUTTON, "");
    client *player = as_role(world, "player", "ada");
    set_actor(world, "ada", AT("440,0,0"));
    expect_committed(press(player, "o", NULL, AT("291,0,0")));
    expect_refused(press(player, "o", NULL), "out_of_range");
    expect_refused(press(player, "o", NULL, AT("289,0,0")), "out_of_range");
    expect_refused(press(player, "o", NULL, "'pose':{'position':[440,0,0],'eye':[0,0,0]}"),
                   "out_of_range");
    expect(call(world, "GET actors/ada"), "{'actor':{'pose':{'position':{'x':440}}}}");
    set_actor(world, "ada", AT("100,0,0"));
    expect_committed(press(player, "o", NULL, AT("9000,0,0")));
}

TEST(a_trusted_player_reports_their_own_pose) {
    client *player = as_role(level(",'trustPlayerPose':true", BUTTON, ""), "player", "ada");
    expect_refused(press(player, "o", NULL, AT("900,0,0")), "out_of_range");
    set_actor(player, "ada", AT("10,0,0"));
    expect_committed(press(player, "o", NULL));
}

TEST(walking_away_breaks_a_hold_or_a_reservation) {
    client *world = level("",
                          "{'id':'o','preset':'toggle','position':[0,0,0],'holdMs':1000,"
                          "'payload':{'kind':'manual'}}",
                          "{'id':'wall','center':[0,100,0],'size':[400,10,400]}");
    const char *run = expect_started(press(world, "o", "ada", AT("100,0,0")));
    advance(world, 500);
    set_actor(world, "ada", AT("300,0,0"));
    expect_stage(world, run, "input");
    set_actor(world, "ada", AT("301,0,0"));
    expect_cancelled(world, run, "out_of_range");

    run = expect_started(press(world, "o", "ada", AT("100,0,0")));
    expect(call(world, "POST actors/ada/focus {" AT("0,150,0") "}"), "{}");
    expect_cancelled(world, run, "out_of_range");

    run = expect_started(press(world, "o", "ada", AT("100,0,0")));
    advance(world, 1000);
    expect(commit(world, "o", "ada", AT("900,0,0")),
           "{'outcome':'cancelled','run':{'id':'%s','reason':'out_of_range'},'object':{'value':0}}",
           run);
}

TEST(moving_cancels_a_hold_that_asks_for_it) {
    static const struct {
        const char *fields;
        const char *pose;
        bool cancels;
    } rows[] = {
        {"'cancelOnMove':true", AT("101,0,0"), false},
        {"'cancelOnMove':true", AT("102,0,0"), true},
        {"'cancelOnMove':true", "'pose':{'position':[100,0,0],'speed':11}", true},
        {"'cancelOnMove':true", "'pose':{'position':[150,0,0],'speed':10}", false},
        {"'cancelOnMove':true,'moveSpeed':600", AT("150,0,0"), false},
        {"'cancelOnMove':false", AT("200,0,0"), false},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("%s, %s", rows[row].fields, rows[row].pose);
        client *world = level(
            "", text("{'id':'o','preset':'hold','position':[0,0,0],%s}", rows[row].fields), "");
        const char *run = expect_started(press(world, "o", "ada", AT("100,0,0")));
        advance(world, 125);
        set_actor(world, "ada", "%s", rows[row].pose);
        expect_run(world, run, "%s",
                   rows[row].cancels ? "{'reason':'moved'}" : "{'stage':'input'}");
    }
}

TEST(a_blocker_stops_only_the_sight_lines_that_cross_it) {
    static const char *const rows[][2] = {
        {"'center':[100,0,0],'size':[10,50,50]", "no_line_of_sight"},
        {"'center':[100,26,0],'size':[10,50,50]", NULL},
        {"'center':[100,0,-26],'size':[10,50,50]", NULL},
        {"'center':[-50,0,0],'size':[10,50,50]", NULL},
        {"'center':[250,0,0],'size':[10,50,50]", NULL},
        {"'center':[100,0,0],'size':[0,50,50]", "no_line_of_sight"},
        {"'center':[100,90000,0],'size':[1,200000,50]", "no_line_of_sight"},
        {"'center':[100,40,0],'size':[100,2,50]", NULL},
        {"'center':[100,40,0],'size':[100,2,50],'rotation':[0,0,0.7071,0.7071]",
         "no_line_of_sight"},
        {"'center':[100,40,0],'size':[100,2,50],'rotation':[0,0,3,3]", "no_line_of_sight"},
        {"'center':[230,50,0],'size':[200,2,50],'rotation':[0,0,0.3827,0.9239]",
         "no_line_of_sight"},
        {"'center':[230,50,0],'size':[200,2,50],'rotation':[0,0,-0.3827,0.9239]", NULL},
        {"'center':[100,0,0],'size':[10,50,50],'object':'o'", NULL},
        {"'center':[100,0,0],'size':[10,50,50],'channel':'glass'", "no_line_of_sight"},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("%s", rows[row][0]);
        client *world = level("", BUTTON, text("{'id':'b',%s}", rows[row][0]));
        expect_verdict(press(world, "o", "ada", AT("200,0,0")), rows[row][1]);
    }
}

TEST(the_worlds_channel_chooses_blockers) {
    static const char *const rows[][2] = {{",'channel':'glass'", NULL},
                                          {",'channel':'use'", "no_line_of_sight"},
                                          {"", "no_line_of_sight"}};
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("%s", rows[row][0]);
        client *world = level(",'detection':{'channel':'use'}", BUTTON,
                              text("{'id':'b','center':[100,0,0],'size':[9,9,9]%s}", rows[row][0]));
        expect_verdict(press(world, "o", "ada", AT("200,0,0")), rows[row][1]);
    }
}

TEST(a_doors_blocker_blocks_while_it_is_closed) {
    client *world = level("",
                          BUTTON ",{'id':'door','preset':'door','position':[100,0,0]},"
                                 "{'id':'radio','preset':'instant','position':[0,0,0],"
                                 "'lineOfSight':false}",
                          "{'id':'leaf','center':[100,0,0],'size':[10,90,90],'object':'door'}");
    set_actor(world, "ada", AT("200,0,0"));
    expect_refused(press(world, "o", "ada"), "no_line_of_sight");
    expect_committed(press(world, "radio", "ada"));
    expect_committed(press(world, "door", "ada"));
    expect_committed(press(world, "o", "ada"));
    set_state(world, "door", "'value':2");
    expect_refused(press(world, "o", "ada"), "no_line_of_sight");
}

TEST(a_moved_blocker_or_object_is_judged_where_it_now_is) {
    client *world = level("", BUTTON, "{'id':'b','center':[100,0,0],'size':[9,9,9]}");
    expect_refused(press(world, "o", "ada", AT("200,0,0")), "no_line_of_sight");
    expect(call(world, "PUT . {'settings':{'clock':'manual'},"
                       "'blockers':[{'id':'b','center':[9100,0,0],'size':[9,9,9]}]}"),
           "{}");
    expect_committed(press(world, "o", "ada"));
    expect(call(world, "PUT objects/o {'preset':'instant','position':[9000,0,0]}"), "{}");
    expect_refused(press(world, "o", "ada"), "out_of_range");
    expect_refused(press(world, "o", "ada", AT("9200,0,0")), "no_line_of_sight");
}

TEST(the_games_own_verdict_blocks_one_press) {
    client *world = level("", BUTTON, "");
    expect_refused(press(world, "o", "ada", "'blocked':['x','o']"), "no_line_of_sight");
    expect_refused(press(world, "o", "ada", "'blocked':['o']," AT("9,0,0")), "no_line_of_sight");
    expect_committed(press(world, "o", "ada", "'blocked':['x']"));
}

TEST(an_absurd_coordinate_is_a_400_and_is_not_kept) {
    static const char *const poses[] = {"'position':[1e999,0,0]",
                                        "'position':[0,NaN,0]",
                                        "'position':[0,0,1e15]",
                                        "'position':[0]",
                                        "'eye':[0,0,0]",
                                        "'position':[0,0,0],'speed':-1",
                                        "'position':[0,0,0],'eye':[-1e300,0,0]"};
    client *world = level("", BUTTON, "");
    for (size_t row = 0; row < COUNT(poses); row++) {
        expect_status(press(world, "o", "ada", "'pose':{%s}", poses[row]), 400, "{'code':'*'}");
    }
    expect(call(world, "GET actors/ada"), "{'actor':{'pose':null}}");
    expect_story(world, "");
}
