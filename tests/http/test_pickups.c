// A pickup's life: the take, the grace, and its three modes.
#include "blackbox.h"

static client *pickup_with(const char *fields) {
    return world_with("{'id':'gem','preset':'pickup','item':'ruby'%s}", fields);
}

static client *taken_pickup_with(const char *fields) {
    client *world = pickup_with(fields);
    expect(press(world, "gem", "ada"), "{'outcome':'committed','item':'ruby'}");
    expect(expect_story(world, "state:gem committed:ada"), "[{'value':3},{'item':'ruby'}]");
    return world;
}

TEST(it_is_taken_then_away_then_back) {
    client *world = taken_pickup_with("");
    advance(world, 249);
    expect(press(world, "gem", "bob"), "{'reason':'already_taken','item':null}");
    advance(world, 1);
    expect_events(world, "[{'type':'state','at':250,'previous':3,'value':2,'phase':'disabled',"
                         "'phaseStart':250,'phaseEnd':10250,'serial':3}]");
    advance(world, 9999);
    expect_refused(press(world, "gem", "bob"), "not_available");
    advance(world, 1);
    expect_events(world, "[{'at':10250,'value':2,'phase':'idle','phaseStart':10250,'phaseEnd':0}]");
    expect(press(world, "gem", "bob"), "{'item':'ruby','object':{'value':5}}");
    expect(call(world, "GET stats"), "{'pickups':{'taken':2,'alreadyTaken':1,'resolved':1,"
                                     "'respawned':1,'disabled':0,'destroyed':0,'healed':0}}");
}

TEST(disable_stays_until_it_is_enabled_by_hand) {
    client *world = taken_pickup_with(",'mode':'disable'");
    advance(world, 1000000);
    expect_events(world, "[{'at':250,'value':2,'phase':'disabled','phaseEnd':0}]");
    expect(call(world, "GET stats"), "{'pickups':{'resolved':1,'disabled':1,'respawned':0}}");
    set_state(world, "gem", "'enabled':true");
    expect_committed(press(world, "gem", "bob"));
}

TEST(destroy_shows_the_disabled_state_and_then_removes) {
    client *world = taken_pickup_with(",'mode':'destroy','graceMs':40");
    advance(world, 40);
    expect(expect_story(world, "state:gem removed:gem"),
           "[{'at':40,'value':2,'phase':'disabled'},{'at':40}]");
    expect_refused(press(world, "gem", "bob"), "not_available");
    expect(call(world, "GET stats"), "{'objects':0,'pickups':{'destroyed':1}}");
}

TEST(no_grace_and_no_respawn_time_still_grant_once_a_press) {
    client *world = pickup_with(",'graceMs':0,'respawnMs':0");
    expect(press(world, "gem", "ada"), "{'outcome':'committed','item':'ruby'}");
    advance(world, 1);
    expect_object(world, "gem", "{'value':2,'phase':'idle'}");
}

TEST(after_enabled_is_set_either_way_the_respawn_shows_nothing) {
    static const char *const rows[][2] = {{"true", "idle"}, {"false", "disabled"}};
    for (size_t row = 0; row < COUNT(rows); row++) {
        client *world = taken_pickup_with("");
        advance(world, 1000);
        expect(set_state(world, "gem", "'enabled':%s", rows[row][0]),
               "{'outcome':'changed','object':{'phase':'%s','phaseStart':1000,'phaseEnd':0}}",
               rows[row][1]);
        new_events(world);
        advance(world, 100000);
        expect_story(world, "");
    }
}

TEST(an_old_respawn_timer_does_not_cut_a_later_absence_short) {
    client *world = taken_pickup_with("");
    advance(world, 5000);
    set_state(world, "gem", "'enabled':true");
    expect_committed(press(world, "gem", "ada"));
    new_events(world);
    advance(world, 100000);
    expect_events(world, "[{'at':5250,'phase':'disabled'},{'at':15250,'phase':'idle'}]");
}

TEST(disabled_during_its_grace_it_clears_on_time_and_stays_disabled) {
    client *world = taken_pickup_with("");
    advance(world, 100);
    set_state(world, "gem", "'enabled':false");
    advance(world, 100000);
    expect_events(world, "[{'at':100,'value':3,'phase':'disabled'},"
                         "{'at':250,'value':2,'phase':'disabled','phaseStart':100,'phaseEnd':0}]");
}

TEST(the_taken_bit_never_sticks_however_it_came) {
    client *world = world_with(
        "{'id':'created','preset':'pickup','state':{'value':1}},{'id':'written','preset':'pickup'},"
        "{'id':'wired','preset':'pickup'},"
        "{'id':'button','preset':'instant','effects':[{'do':'set','value':1,'target':'wired'}]}");
    advance(world, 10);
    set_state(world, "written", "'value':5");
    advance(world, 10);
    expect_committed(press(world, "button", "ada"));
    expect_refused(press(world, "written", "ada"), "already_taken");
    new_events(world);
    advance(world, 1000);
    expect(expect_story(world, "state:created state:written state:wired"),
           "[{'at':250,'value':0,'phase':'disabled'},{'at':260,'value':4},{'at':270,'value':0}]");
    expect(call(world, "GET stats"), "{'pickups':{'taken':0,'healed':3}}");
}

TEST(no_write_clears_the_taken_bit_during_the_grace) {
    client *world = taken_pickup_with("");
    set_state(world, "gem", "'value':2");
    advance(world, 1000);
    expect_events(world, "[{'at':250,'value':2,'phase':'disabled'}]");
}

TEST(one_of_several_holders_wins_under_a_shared_claim) {
    static const char *const rows[] = {"", ",'cooldownMs':10,'cooldownPerActor':true",
                                       ",'graceMs':0", ",'graceMs':0,'mode':'destroy'"};
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("%s", rows[row]);
        client *world = pickup_with(text(",'claim':'shared','holdMs':100%s", rows[row]));
        const char *first = expect_started(press(world, "gem", "ada"));
        const char *second = expect_started(press(world, "gem", "bob"));
        advance(world, 100);
        expect_run(world, first, "{'result':'committed'}");
        expect_cancelled(world, second, "lost");
        expect(peek_events(world, "committed"), "[{'actor':'ada','item':'ruby'}]");
    }
}

TEST(the_grace_says_already_taken_even_under_a_cooldown) {
    client *world = taken_pickup_with(",'cooldownMs':5000");
    expect_refused(press(world, "gem", "bob"), "already_taken");
}

TEST(a_command_that_does_not_operate_grants_nothing) {
    client *world = pickup_with(",'commands':[{'id':'use'},{'id':'look','operates':false}]");
    expect(press(world, "gem", "ada", "'command':'look'"),
           "{'outcome':'committed','item':null,'object':{'value':0}}");
    expect_events(world, "[{'type':'committed','command':'look','item':null}]");
    expect_committed(press(world, "gem", "bob"));
    expect_committed(press(world, "gem", "ada", "'command':'look'"));
}
