// The walk up to an object, judged by poses or ended by the game.
#include "blackbox.h"

typedef struct walk {
    client *world;
    const char *run;
} walk;

// Ada starts 200 from the door, whose spot is at x = 50 and faces it.
static walk walk_with(const char *approach, const char *fields) {
    client *world = world_with("{'id':'o','preset':'door','position':[0,0,0],"
                               "'approach':{'spot':[50,0,0],'facing':[-1,0,0]%s}%s}",
                               approach, fields);
    const answer *got = press(world, "o", "ada", "'pose':{'position':[200,0,0],'facing':[0,1,0]}");
    expect(got, "{'outcome':'started','run':{'stage':'approach'}}");
    return (walk){world, run_id(got)};
}

static void report(walk under_way, int after_ms, const char *pose) {
    advance(under_way.world, after_ms);
    set_actor(under_way.world, "ada", "'pose':{%s}", pose);
}

TEST(the_run_reports_the_approach_with_zero_as_the_default) {
    walk under_way = walk_with(",'radius':0,'angle':0,'stallMs':0", "");
    expect_run(under_way.world, under_way.run,
               "{'approach':{'spot':{'x':50},'facing':{'x':-1},'mode':'move_and_face','radius':5,"
               "'angle':5,'stallMs':2000}}");
}

TEST(each_mode_judges_place_facing_or_both) {
    static const struct {
        const char *approach;
        const char *pose;
        bool arrives;
    } rows[] = {
        {"", "'position':[54,0,0],'facing':[-1,0.08,0]", true},
        {"", "'position':[54,0,0],'facing':[-1,0.1,0]", false},
        {"", "'position':[150,0,0],'facing':[-1,0,0]", false},
        {",'angle':50", "'position':[50,0,0],'facing':[-1,1,0]", true},
        {",'radius':110", "'position':[150,0,0],'facing':[-1,0,0]", true},
        {",'mode':'move_only'", "'position':[50,0,0],'facing':[1,0,0]", true},
        {",'mode':'move_only'", "'position':[150,0,0],'facing':[-1,0,0]", false},
        {",'mode':'face_only'", "'position':[200,0,0],'facing':[-1,0,0]", true},
        {",'mode':'face_only'", "'position':[50,0,0],'facing':[0,1,0]", false},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("%s at %s", rows[row].approach, rows[row].pose);
        walk under_way = walk_with(rows[row].approach, "");
        report(under_way, 1000, rows[row].pose);
        expect_stage(under_way.world, under_way.run, rows[row].arrives ? "ended" : "approach");
        expect_word(under_way.world, "o", rows[row].arrives);
    }
}

TEST(stopping_short_counts_within_a_moment_at_walking_speed) {
    static const struct {
        int x;
        bool arrives;
    } rows[] = {{84, true}, {86, false}};
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("stopping at %d", rows[row].x);
        walk under_way = walk_with(",'mode':'move_only'", "");
        report(under_way, 100, text("'position':[%d,0,0],'speed':100", rows[row].x));
        expect_stage(under_way.world, under_way.run, "approach");
        report(under_way, 100, text("'position':[%d,0,0],'speed':0", rows[row].x));
        expect_word(under_way.world, "o", rows[row].arrives);
    }
}

TEST(an_actor_who_is_already_there_does_not_wait) {
    client *world = world_with("{'id':'o','preset':'door','position':[0,0,0],"
                               "'approach':{'spot':[50,0,0]}}");
    expect_committed(press(world, "o", "ada", "'pose':{'position':[50,0,0],'facing':[-1,0,0]}"));
}

TEST(the_game_may_say_arrive_instead) {
    walk under_way = walk_with("", "");
    expect(arrive(under_way.world, "o", "ada"), "{'outcome':'committed','object':{'value':1}}");
    expect_story(under_way.world, "state:o started:ada state:o committed:ada ended:ada");

    under_way = walk_with("", ",'holdMs':300");
    advance(under_way.world, 100);
    expect(arrive(under_way.world, "o", "ada"),
           "{'outcome':'arrived','run':{'stage':'input','stageStart':100,'stageEnd':400}}");
    expect_outcome(arrive(under_way.world, "o", "ada"), "unchanged");
}

TEST(a_stall_is_judged_when_a_pose_comes) {
    walk under_way = walk_with("", "");
    report(under_way, 1900, "'position':[180,0,0],'facing':[0,1,0]");
    report(under_way, 1900, "'position':[180,0,0],'facing':[0,1,0]");
    advance(under_way.world, 5000);
    expect_stage(under_way.world, under_way.run, "approach");
    report(under_way, 1, "'position':[190,0,0],'facing':[0,1,0]");
    expect_cancelled(under_way.world, under_way.run, "could_not_reach");
}

TEST(turning_on_the_spot_is_progress) {
    walk under_way = walk_with("", "");
    report(under_way, 1500, "'position':[50,0,0],'facing':[1,0,0]");
    report(under_way, 1500, "'position':[50,0,0],'facing':[1,1,0]");
    report(under_way, 1500, "'position':[50,0,0],'facing':[0,1,0]");
    report(under_way, 1500, "'position':[50,0,0],'facing':[-1,0,0]");
    expect_word(under_way.world, "o", 1);
}

TEST(the_timeout_ends_even_a_walk_that_makes_progress) {
    walk under_way = walk_with("", ",'timeoutMs':1000");
    report(under_way, 999, "'position':[150,0,0]");
    advance(under_way.world, 1);
    expect_cancelled(under_way.world, under_way.run, "could_not_reach");
}

TEST(arrival_checks_the_gate_and_the_requirement_again) {
    walk under_way = walk_with("", ",'holdMs':100");
    set_state(under_way.world, "o", "'locked':true");
    expect(arrive(under_way.world, "o", "ada"),
           "{'outcome':'cancelled','run':{'reason':'lost','cause':'locked'}}");

    under_way = walk_with("", ",'holdMs':100,'requires':{'not':{'tag':'down'}}");
    set_actor(under_way.world, "ada", "'tags':['down']");
    report(under_way, 100, "'position':[50,0,0],'facing':[-1,0,0]");
    expect_run(under_way.world, under_way.run, "{'reason':'lost','cause':'requirement'}");
}

TEST(an_eye_that_trails_the_feet_does_not_arrive_through_a_wall) {
    walk under_way = walk_with("", "");
    call(under_way.world, "PUT blockers/wall {'center':[100,0,100],'size':[10,900,900]}");
    report(under_way, 200, "'position':[120,0,0],'eye':[220,0,160],'facing':[-1,0,0]");
    report(under_way, 200, "'position':[120,0,0],'eye':[220,0,160],'facing':[-1,0,0]");
    expect_run(under_way.world, under_way.run, "{'stage':'approach'}");
    call(under_way.world, "DELETE blockers/wall");
    report(under_way, 200, "'position':[120,0,0],'eye':[220,0,160],'facing':[-1,0,0]");
    expect_word(under_way.world, "o", 1);
}
