// Which object an actor is looking at: gathering, ranking, sight and steadiness.
#include "blackbox.h"

#define THING(id, position, fields) \
    "{'id':'" id "','preset':'door','position':[" position "]" fields "}"
#define AHEAD "1,0,0"
#define EXPLAIN ",'explain':true"

static client *level(const char *detection, const char *objects, const char *blockers) {
    return world_from(shared_server(),
                      "{'settings':{'clock':'manual','detection':{%s}},'objects':[%s],"
                      "'blockers':[%s]}",
                      detection, objects, blockers);
}

// Ada stands at the origin.
static const answer *look(const client *world, const char *facing, const char *further) {
    return call(world, "POST actors/ada/focus {'pose':{'position':[0,0,0],'facing':[%s]}%s}",
                facing, further);
}

#define expect_focus(got, id) expect(got, "{'focus':'%s'}", id)
#define expect_no_focus(got) expect(got, "{'focus':null}")

TEST(with_no_pose_it_is_empty_and_it_never_emits) {
    client *world = level("", THING("a", "100,0,0", ""), "");
    expect(call(world, "POST actors/ada/focus"), "{'focus':null,'visible':[],'surface':null}");
    expect_focus(look(world, AHEAD, ""), "a");
    expect_focus(call(world, "POST actors/ada/focus"), "a");
    expect_no_focus(call(world, "POST actors/bob/focus"));
    expect_story(world, "");
}

TEST(visible_is_what_lies_within_the_radius_and_the_cone) {
    static const struct {
        const char *position;
        bool visible;
        bool focused;
    } rows[] = {
        {"250,0,0", true, true},      {"320,0,0", true, false},   {"499,0,0", true, false},
        {"501,0,0", false, false},    {"100,170,0", true, true},  {"100,176,0", false, false},
        {"100,0,-176", false, false}, {"-100,0,0", false, false}, {"0,0,0", true, true},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("%s", rows[row].position);
        client *world = level("", text(THING("a", "%s", ""), rows[row].position), "");
        expect(look(world, AHEAD, ""), "{'visible':[%s],'focus':%s}",
               rows[row].visible ? "'a'" : "", rows[row].focused ? "'a'" : "null");
    }
}

TEST(a_zero_facing_sees_all_round) {
    expect_focus(look(level("", THING("a", "-100,0,0", ""), ""), "0,0,0", ""), "a");
}

TEST(disabled_placeless_and_hidden_objects_get_no_focus) {
    client *world =
        level("",
              THING("off", "50,0,0", ",'enabled':false") ",{'id':'menu','preset':'door'}," THING(
                  "secret", "60,0,0", ",'hidden':true,'requires':{'tag':'t'}"),
              "");
    const answer *got = look(world, AHEAD, "");
    expect_no_focus(got);
    assert_null(strstr(got->body, "\"off\""));
    assert_null(strstr(got->body, "\"menu\""));
    set_actor(world, "ada", "'tags':['t']");
    expect_focus(look(world, AHEAD, ""), "secret");
}

TEST(the_profile_resolves_request_then_world_then_built_in) {
    client *world = level("'radius':900,'maxCandidates':2,'gatherMs':0",
                          THING("c", "800,0,0", "") "," THING("a", "600,0,0", "") "," THING(
                              "b", "700,0,0", "") "," THING("behind", "-10,0,0", ""),
                          "");
    expect(look(world, AHEAD, ""), "{'visible':['a','b']}");
    expect(look(world, AHEAD, ",'profile':{'maxCandidates':3}"), "{'visible':['a','b','c']}");
    expect(look(world, AHEAD, ",'profile':{'coneDegrees':360}"), "{'visible':['behind','a']}");
}

TEST(default_distances_follow_the_units) {
    client *world =
        world_from(shared_server(), "{'settings':{'unitsPerMeter':1},'objects':[%s]}",
                   THING("a", "2,0,0", "") "," THING("b", "4,0,0", "") "," THING("c", "6,0,0", ""));
    expect(look(world, AHEAD, ""), "{'focus':'a','visible':['a','b']}");
}

TEST(a_gather_is_reused_but_a_lost_object_is_dropped_at_once) {
    client *world = level("", THING("a", "100,0,0", "") "," THING("b", "100,50,0", ""), "");
    expect(look(world, AHEAD, EXPLAIN), "{'focus':'a','explain':{'calls':1,'gathers':1}}");
    advance(world, 99);
    expect_focus(look(world, AHEAD, ""), "a");
    expect(call(world, "GET stats"), "{'focus':{'calls':2,'gathers':1}}");
    expect(look(world, AHEAD, EXPLAIN), "{'explain':{'calls':3,'gathers':2,'traces':0}}");
    set_state(world, "a", "'enabled':false");
    expect(look(world, AHEAD, ""), "{'focus':'b','visible':['b']}");
    expect_outcome(call(world, "DELETE objects/b"), "changed");
    expect(look(world, AHEAD, ""), "{'focus':null,'visible':[]}");
    expect(call(world, "PUT objects/c {'preset':'door','position':[90,0,0]}"), "{}");
    advance(world, 100);
    expect_focus(look(world, AHEAD, ""), "c");
    expect(call(world, "PUT objects/c {'preset':'door','position':[9000,0,0]}"), "{}");
    advance(world, 100);
    expect(look(world, AHEAD, ""), "{'focus':null,'visible':[]}");
}

TEST(a_games_candidates_replace_the_index_but_still_pass_radius_and_cone) {
    client *world = level("",
                          THING("best", "50,0,0", "") "," THING("given", "100,50,0", "") "," THING(
                              "far", "900,0,0", "") "," THING("behind", "-50,0,0", ""),
                          "");
    expect(look(world, AHEAD, ",'candidates':['nothing','far','given','behind','given']"),
           "{'focus':'given','visible':['given']}");
}

TEST(each_ranking_has_its_keys_in_order) {
    static const char *const rows[][3] = {
        {"", THING("a", "50,0,0", ",'locked':true,'priority':9"), THING("b", "200,99,0", "")},
        {"", THING("a", "50,0,0", ""), THING("b", "200,99,0", ",'priority':1")},
        {"", THING("a", "50,5,0", ""), THING("b", "240,0,0", "")},
        {"", THING("a", "200,0,0", ""), THING("b", "100,0,0", "")},
        {"", THING("c", "100,0,0", ""), THING("b", "100,0,0", "")},
        {"'ranking':'weighted'", THING("a", "240,0,0", ",'priority':9"), THING("b", "50,5,0", "")},
        {"'ranking':'weighted'", THING("a", "50,30,0", ""), THING("b", "240,0,0", "")},
        {"'ranking':'weighted'", THING("a", "50,0,0", ",'locked':true"),
         THING("b", "200,99,0", "")},
        {"'ranking':'weighted','viewWeight':0", THING("a", "99,0,0", ""),
         THING("b", "50,50,0", "")},
        {"'ranking':'weighted','distanceWeight':0", THING("a", "50,5,0", ""),
         THING("b", "240,0,0", "")},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("%s: %s against %s", rows[row][0], rows[row][1], rows[row][2]);
        client *world = level(rows[row][0], text("%s,%s", rows[row][1], rows[row][2]), "");
        expect_focus(look(world, AHEAD, ""), "b");
    }
}

TEST(points_of_one_object_compete) {
    client *world = level("'minHoldMs':0",
                          THING("car", "150,0,0",
                                ",'points':[{'id':'l','position':[100,60,0]},{'id':'r','position':"
                                "[100,-60,0]}],'commands':[{'id':'drive','point':'l'},"
                                "{'id':'ride','point':'r'}]"),
                          "");
    expect(look(world, "1,0.5,0", ""),
           "{'focus':'car','point':'l','visible':['car'],'surface':{'commands':[{'id':'drive'}]}}");
    expect(look(world, "1,-0.5,0", ""), "{'point':'r','surface':{'commands':[{'id':'ride'}]}}");
}

TEST(at_most_two_traces_a_call) {
    client *world = level("",
                          THING("a", "100,0,0", "") "," THING("b", "110,0,0", "") "," THING(
                              "c", "120,0,0", "") "," THING("clear", "100,90,0", ""),
                          "{'id':'w','center':[50,0,0],'size':[9,9,9]}");
    expect(look(world, AHEAD, EXPLAIN), "{'focus':null,'pending':true,'explain':{'traces':2}}");
    expect(look(world, AHEAD, EXPLAIN), "{'focus':'clear','pending':false,'explain':{'traces':2}}");
}

TEST(a_slow_caller_still_gets_past_the_blocked_candidates) {
    client *world = level(
        "",
        THING("a", "100,0,0", "") "," THING("b", "110,0,0", "") "," THING("clear", "100,90,0", ""),
        "{'id':'w','center':[50,0,0],'size':[9,9,9]}");
    expect(look(world, AHEAD, ""), "{'pending':true}");
    advance(world, 500);
    expect_focus(look(world, AHEAD, ""), "clear");
}

TEST(a_profiles_channel_sees_through_other_channels) {
    client *world = level("'gatherMs':0", THING("a", "100,0,0", ""),
                          "{'id':'w','center':[50,0,0],'size':[9,9,9],'channel':'glass'}");
    expect_no_focus(look(world, AHEAD, ""));
    expect_no_focus(look(world, AHEAD, ",'profile':{'channel':'glass'}"));
    expect_focus(look(world, AHEAD, ",'profile':{'channel':'sight'}"), "a");
}

TEST(losing_sight_has_a_grace_that_only_a_higher_rival_ends) {
    const char *blocked = ",'blocked':['a']";
    client *world =
        level("'gatherMs':0", THING("a", "100,0,0", "") "," THING("b", "100,50,0", ""), "");
    expect_focus(look(world, AHEAD, ""), "a");
    advance(world, 1000);
    expect_focus(look(world, AHEAD, blocked), "a");
    advance(world, 149);
    expect_focus(look(world, AHEAD, blocked), "a");
    expect_focus(look(world, AHEAD, ""), "a");
    advance(world, 100);
    expect_focus(look(world, AHEAD, blocked), "a");
    advance(world, 151);
    expect_focus(look(world, AHEAD, blocked), "b");

    expect_focus(look(world, AHEAD, ",'blocked':['b']"), "b");
    expect(call(world, "PUT objects/c {'preset':'door','position':[90,9,0],'priority':1}"), "{}");
    expect_focus(look(world, AHEAD, ",'blocked':['b','c']"), "b");
    expect_focus(look(world, AHEAD, ",'blocked':['b']"), "c");
}

TEST(the_focus_is_kept_until_it_is_old_enough_and_clearly_beaten) {
    client *world = level("", THING("l", "100,20,0", "") "," THING("r", "100,-20,0", ""), "");
    expect_focus(look(world, "1,0.2,0", ""), "l");
    advance(world, 149);
    expect_focus(look(world, "1,-0.2,0", ""), "l");
    advance(world, 1);
    expect_focus(look(world, "1,-0.02,0", ""), "l");
    expect_focus(look(world, "1,-0.03,0", ""), "r");
    set_state(world, "r", "'locked':true");
    expect(look(world, "1,-0.2,0", EXPLAIN), "{'focus':'l','explain':{'focusChanges':3}}");
    expect(call(world, "GET stats"), "{'focus':{'calls':5,'changes':3}}");
}

static const answer *explained(const answer *got, const char *object) {
    for (size_t index = 0; index < length_at(got, "explain.candidates"); index++) {
        const answer *candidate = part_at(got, text("explain.candidates.%zu", index));
        if (matches(candidate, "{'object':'%s'}", object)) {
            return candidate;
        }
    }
    FAIL("%s is not explained: %s", object, got->body);
}

TEST(explain_says_why_each_candidate_lost) {
    client *world = level(
        "",
        THING("walled", "100,0,0", "") "," THING("won", "100,40,0", "") "," THING(
            "second", "100,80,0",
            "") "," THING("far", "400,90,0",
                          "") "," THING("locked", "100,-40,0",
                                        ",'locked':true") "," THING("behind", "-100,0,0",
                                                                    "") "," THING("off", "90,0,0",
                                                                                  ",'enabled':"
                                                                                  "false"),
        "{'id':'w','center':[50,0,0],'size':[9,9,9]}");
    expect(look(world, AHEAD, ""), "{'explain':null}");
    advance(world, 100);
    const answer *got = look(world, AHEAD, EXPLAIN);
    expect(got, "{'focus':'won','explain':{'pool':7,'candidateCount':5,'microseconds':'*',"
                "'rejections':[{'reason':'*','count':'*'},'...']}}");
    expect(explained(got, "won"), "{'verdict':'focus','usable':true}");
    expect(explained(got, "second"), "{'verdict':'outranked','usable':true}");
    expect(explained(got, "locked"), "{'verdict':'outranked','usable':false,'reason':'locked'}");
    expect(explained(got, "walled"), "{'verdict':'no_line_of_sight','distance':100,'angle':0}");
    expect(explained(got, "far"), "{'verdict':'out_of_range','distance':410}");
    expect(explained(got, "behind"), "{'verdict':'out_of_cone'}");
    expect(explained(got, "off"), "{'verdict':'disabled'}");
}

TEST(at_debug_level_a_decision_is_logged) {
    client *world = world_on(server_start(.flags = "--log-level debug"),
                             THING("rusty-gate", "100,0,0", ",'locked':true"));
    expect_refused(press(world, "rusty-gate", "ada"), "locked");
    server_await_log(world->server, "locked");
    expect_contains(server_log(world->server), "rusty-gate");
}

TEST(a_far_marker_does_not_widen_the_gather_for_other_objects) {
    client *world = level("",
                          text(THING("quest", "400000,0,0", ",'markerRange':500000") ",%s",
                               repeated(200, THING("far#", "9000,#,0", ""), ",")),
                          "");
    expect(look(world, AHEAD, EXPLAIN), "{'focus':null,'visible':['quest'],'explain':{'pool':1}}");
}
