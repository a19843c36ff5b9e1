// Phases, the phase clock, serials and travel.
#include "blackbox.h"

TEST(the_phase_clock_follows_a_hold_and_its_cooldown) {
    client *world = world_with("{'id':'o','preset':'toggle','holdMs':2000,'cooldownMs':500}");
    advance(world, 1200);
    const answer *started = press(world, "o", "ada");
    expect(started, "{'outcome':'started','now':1200,'cursor':'*','object':{'id':'o','value':0,"
                    "'phase':'busy','phaseStart':1200,'phaseEnd':3200,'serial':2},"
                    "'run':{'actor':'ada','object':'o','command':'use','stage':'input',"
                    "'stageStart':1200,'stageEnd':3200,'result':null}}");
    advance(world, 10000);
    expect(expect_story(world, "state:o started:ada state:o committed:ada ended:ada state:o"),
           "[{'seq':1,'at':1200,'phase':'busy','serial':2},"
           "{'seq':2,'run':'%s','object':'o','command':'use','stage':'input','stageEnd':3200},"
           "{'seq':3,'at':3200,'value':1,'previous':0,'phase':'cooldown','phaseStart':3200,"
           "'phaseEnd':3700,'serial':3},{'seq':4,'at':3200,'value':1},{'result':'committed'},"
           "{'seq':6,'at':3700,'value':1,'previous':1,'phase':'idle','phaseStart':3700,"
           "'phaseEnd':0,'serial':4}]",
           run_id(started));
}

TEST(a_change_of_value_alone_does_not_stamp_the_phase) {
    client *world = world_with("{'id':'o','preset':'door','cooldownMs':0},"
                               "{'id':'h','preset':'hold'}");
    advance(world, 70);
    expect(press(world, "o", "ada"), "{'object':{'phaseStart':0,'serial':2}}");
    expect_outcome(press(world, "h", "ada"), "started");
    advance(world, 30);
    expect(set_state(world, "h", "'value':9"),
           "{'object':{'phase':'busy','phaseStart':70,'phaseEnd':1070,'serial':3}}");
}

TEST(a_new_deadline_in_the_same_phase_stamps_it) {
    client *world = world_with("{'id':'o','preset':'hold','payload':{'kind':'delay'}}");
    expect_outcome(press(world, "o", "ada"), "started");
    advance(world, 1100);
    expect_object(world, "o", "{'phase':'busy','phaseStart':1000,'phaseEnd':1500,'serial':3}");
}

TEST(the_strongest_phase_shows_and_the_weaker_ones_run_on_beneath) {
    client *world = world_with("{'id':'o','preset':'door','travelMs':100,'cooldownMs':300}");
    expect(press(world, "o", "ada"), "{'object':{'phase':'busy','phaseEnd':100}}");
    expect(set_state(world, "o", "'enabled':false"),
           "{'object':{'phase':'disabled','phaseEnd':0}}");
    advance(world, 50);
    expect(set_state(world, "o", "'enabled':true"),
           "{'object':{'phase':'busy','phaseStart':50,'phaseEnd':100}}");
    new_events(world);
    advance(world, 1000);
    expect_events(world, "[{'at':100,'phase':'cooldown','phaseStart':100,'phaseEnd':300},"
                         "{'at':300,'phase':'idle'}]");
}

TEST(only_a_claim_on_the_whole_object_shows_as_busy) {
    static const char *const rows[][2] = {
        {"'claim':'exclusive'", "busy"},    {"'claim':'queue'", "busy"},
        {"'claim':'shared'", "idle"},       {"'claimScope':'point'", "idle"},
        {"'claimScope':'command'", "idle"}, {"'claim':'queue','claimScope':'command'", "idle"},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("%s", rows[row][0]);
        expect(press(world_with("{'id':'o','preset':'hold',%s}", rows[row][0]), "o", "ada"),
               "{'outcome':'started','object':{'phase':'%s'}}", rows[row][1]);
    }
}

TEST(a_stage_that_only_the_timeout_bounds_has_no_phase_end) {
    client *world = world_with("{'id':'a','preset':'door','payload':{'kind':'manual'}},"
                               "{'id':'b','preset':'door','approach':{'spot':[0,0,0]}}");
    expect(press(world, "a", "ada"),
           "{'object':{'phase':'busy','phaseEnd':0},'run':{'stage':'payload','stageEnd':0}}");
    expect(press(world, "b", "bob"),
           "{'object':{'phase':'busy','phaseEnd':0},'run':{'stage':'approach','stageEnd':0}}");
}

TEST(timers_fire_in_order_each_at_its_own_deadline) {
    client *world = world_with("{'id':'a','preset':'door','autoCloseMs':300},"
                               "{'id':'b','preset':'door','autoCloseMs':100},"
                               "{'id':'c','preset':'door','autoCloseMs':200}");
    set_state(world, "a", "'open':true");
    set_state(world, "b", "'open':true");
    set_state(world, "c", "'open':true");
    new_events(world);
    expect(call(world, "POST clock {'advanceMs':5000}"), "{'now':5000}");
    expect(expect_story(world, "state:b state:c state:a"), "[{'at':100},{'at':200},{'at':300}]");
}

TEST(each_moving_kind_travels_after_a_press) {
    static const char *const kinds[] = {"door", "lever", "toggle"};
    for (size_t row = 0; row < COUNT(kinds); row++) {
        trying("%s", kinds[row]);
        client *world = world_with("{'id':'o','preset':'%s','travelMs':400}", kinds[row]);
        expect(press(world, "o", "ada"),
               "{'outcome':'committed','object':{'value':1,'phase':'busy','phaseEnd':400}}");
        advance(world, 399);
        expect_refused(press(world, "o", "ada"), "in_use");
        advance(world, 1);
        expect_committed(press(world, "o", "ada"));
    }
}

TEST(any_cause_starts_travel_but_the_lock_bit_does_not) {
    client *world =
        world_with("{'id':'o','preset':'door','travelMs':100,'autoCloseMs':1000},"
                   "{'id':'button','preset':'instant','effects':[{'do':'open','target':'o'}]}");
    expect(set_state(world, "o", "'locked':true"), "{'object':{'phase':'idle'}}");
    expect(set_state(world, "o", "'open':true"), "{'object':{'phase':'busy','phaseEnd':100}}");
    advance(world, 1000);
    expect_object(world, "o", "{'value':2,'phase':'busy','phaseStart':1000,'phaseEnd':1100}");
    advance(world, 50);
    expect_committed(press(world, "button", "ada"));
    expect_object(world, "o", "{'value':3,'phase':'busy','phaseStart':1050,'phaseEnd':1150}");
}

TEST(travel_refuses_or_queues_under_any_claim) {
    static const char *const rows[][2] = {
        {"'claim':'shared'", "{'reason':'in_use'}"},
        {"'claimScope':'command'", "{'reason':'in_use'}"},
        {"'claim':'queue'", "{'outcome':'queued'}"},
        {"'claim':'queue','claimScope':'point'", "{'outcome':'queued'}"},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("%s", rows[row][0]);
        client *world = world_with("{'id':'o','preset':'door','travelMs':100,%s}", rows[row][0]);
        expect(press(world, "o", "ada"), "{'object':{'phase':'busy'}}");
        expect(press(world, "o", "bob"), "%s", rows[row][1]);
    }
}
