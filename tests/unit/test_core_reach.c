// Reach, sight, facing and focus, from a pose.
#include "core_play.h"

#include <stdio.h>

#define ADA "'object':'it','actor':'ada'"

static const char *focus_from(sandbox *box, double x) {
    static char id[DT_ID_BYTES_MAX + 1];
    play(box, "focus", "'actor':'ada','pose':{'position':[%g,0,0]}", x);
    snprintf(id, sizeof id, "%.*s", DT_PRINT(box->result.focus->object));
    return id;
}

static void with_no_facing_a_rival_must_be_a_centimetre_nearer(void **state) {
    (void)state;
    play_case("no facing");
    sandbox *box = play_objects("{'id':'west','preset':'instant','position':[-100,0,0]},"
                                "{'id':'east','preset':'instant','position':[100,0,0],"
                                "'lineOfSight':false}");
    play_apply(box, false, "{'blockers':[{'id':'glass','center':[50,0,0],'size':[9,9,9]}]}");
    EXPECT(focus_from(box, -1), "west");
    play_wait(box, 150);
    EXPECT(focus_from(box, 0.4), "west");
    EXPECT(focus_from(box, 0.6), "east");
    play_finish(box);
}

static void a_raised_object_is_faced_by_looking_at_it_or_level(void **state) {
    (void)state;
    static const char *const rows[][3] = {
        {"'spot':[0,0,0]", "'position':[0,0,0],'eye':[0,0,160],'facing':[100,0,-60]", "committed"},
        {"'spot':[0,0,0]", "'position':[0,0,0],'eye':[0,0,160],'facing':[1,0,0]", "committed"},
        {"'spot':[0,0,0]", "'position':[0,0,0],'eye':[0,40,160],'facing':[100,-40,-60]",
         "committed"},
        {"'spot':[0,0,0]", "'position':[0,0,0],'facing':[1,0,1]", "committed"},
        {"'spot':[0,0,0]", "'position':[0,0,0],'eye':[0,0,160],'facing':[1,0.1,0]", "started"},
        {"'spot':[0,0,0]", "'position':[0,0,0],'eye':[0,0,160],'facing':[-1,0,0]", "started"},
        {"'spot':[0,0,0]", "'position':[0,0,0],'eye':[0,0,160],'facing':[0,0,-1]", "started"},
        {"'spot':[0,0,0]", "'position':[0,0,0],'eye':[0,0,160]", "started"},
        {"'spot':[100,-99,0]", "'position':[100,-99,0],'eye':[100,61,0],'facing':[0,0,1]",
         "committed"},
        {"'mode':'face_only'", "'position':[100,90,0],'eye':[100,90,160],'facing':[0,-1,0]",
         "committed"},
        {"", "'position':[100,0,0],'eye':[100,0,160],'facing':[0,1,0]", "committed"},
        {"", "'position':[100,0,-200],'eye':[100,0,-40],'facing':[0,1,0]", "started"},
    };
    for (size_t i = 0; i < DT_COUNT(rows); i++) {
        play_case("{%s} at %s", rows[i][0], rows[i][1]);
        sandbox *box = play_objects(
            "{'id':'it','preset':'lever','position':[100,0,100],'approach':{%s}}", rows[i][0]);
        EXPECT(play(box, "press", ADA ",'pose':{%s}", rows[i][1]), "%s", rows[i][2]);
        play_finish(box);
    }
}

static void an_object_with_only_points_is_reached_at_the_nearest(void **state) {
    (void)state;
    play_case("no position");
    sandbox *box =
        play_objects("{'id':'it','preset':'hold','points':[{'id':'a','position':[0,0,0]},"
                     "{'id':'b','position':[200,0,0]}]}");
    EXPECT(play_as_player(box, "press", ADA), "refused no_pose");
    EXPECT(play_on(box, "press", "it", "ada"), "started");
    play(box, "actor", "'actor':'ada','pose':{'position':[450,0,0]}");
    EXPECT(play_state(box, "it"), "0 busy 1000");
    play(box, "actor", "'actor':'ada','pose':{'position':[100000,0,0]}");
    EXPECT(play_state(box, "it"), "0 idle");
    EXPECT(play_on(box, "press", "it", "ada"), "refused out_of_range");

    EXPECT(play(box, "press", ADA ",'pose':{'position':[150,0,0]}"), "started");
    EXPECT_THAT(dt_bytes_equal(box->result.run.point, DT_LITERAL("b")));
    play_on(box, "cancel", "it", "ada");
    play_apply(box, false, "{'blockers':[{'id':'wall','center':[175,0,0],'size':[9,9,9]}]}");
    EXPECT(play_on(box, "press", "it", "ada"), "started");
    EXPECT_THAT(dt_bytes_equal(box->result.run.point, DT_LITERAL("a")));
    play_finish(box);
}

static void a_blocker_goes_with_its_object(void **state) {
    (void)state;
    static const char *const ways[] = {"listed", "spawned", "pruned"};
    static const char scene[] =
        "{'blockers':[{'id':'leaf','center':[50,0,0],'size':[9,9,9],'object':'door'}],"
        "'objects':[{'id':'it','preset':'instant','position':[0,0,0]}";
    for (size_t i = 0; i < DT_COUNT(ways); i++) {
        play_case("a door that was %s", ways[i]);
        sandbox *box = play_objects("%s", i == 1 ? "" : "{'id':'door','preset':'door'}");
        play_apply(box, false, "%s]}", scene);
        if (i == 1) {
            play(box, "spawn", "'object':'door','preset':'door'");
        }
        EXPECT(play(box, "press", ADA ",'pose':{'position':[99,0,0]}"), "refused no_line_of_sight");
        if (i == 2) {
            play_apply(box, true, "%s]}", scene);
        } else {
            play(box, "remove", "'object':'door'");
        }
        play_wait(box, 120000);
        EXPECT(play(box, "press", ADA ",'pose':{'position':[99,0,0]}"), "committed");
        play_finish(box);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_no_facing_a_rival_must_be_a_centimetre_nearer),
        cmocka_unit_test(a_raised_object_is_faced_by_looking_at_it_or_level),
        cmocka_unit_test(an_object_with_only_points_is_reached_at_the_nearest),
        cmocka_unit_test(a_blocker_goes_with_its_object),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
