// What a commit does to the state word of each kind, and the timers of doors.
#include "blackbox.h"

TEST(each_kind_has_its_transition_for_any_word) {
    static const struct {
        const char *fields;
        int before;
        int after;
    } rows[] = {
        {"'instant'", 0, 0},
        {"'instant'", INT32_MIN, INT32_MIN},
        {"'toggle'", 0, 1},
        {"'toggle'", 1, 0},
        {"'toggle'", 6, 1},
        {"'toggle'", -1, 0},
        {"'door'", 0, 1},
        {"'door'", 1, 0},
        {"'door'", 12, 1},
        {"'door'", INT32_MIN, 1},
        {"'door'", INT32_MAX - 2, 0},
        {"'lever'", 0, 1},
        {"'lever'", 1, 0},
        {"'lever','positions':16", 14, 15},
        {"'lever','positions':16", 15, 0},
        {"'lever','positions':3", 3, 1},
        {"'lever','positions':3", -1, 1},
        {"'lever','positions':3", INT32_MAX, 1},
        {"'pickup'", 0, 3},
        {"'pickup'", 2, 5},
        {"'pickup'", INT32_MAX - 1, 1},
        {"'pickup'", INT32_MIN, 3},
        {"'pickup'", -2, 1},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("%s from %d", rows[row].fields, rows[row].before);
        client *world = world_with("{'id':'o','preset':%s,'state':{'value':%d}}", rows[row].fields,
                                   rows[row].before);
        expect(press(world, "o", "ada"), "{'outcome':'committed','object':{'value':%d}}",
               rows[row].after);
        bool changes = rows[row].before != rows[row].after;
        const answer *events =
            expect_story(world, changes ? "state:o committed:ada" : "committed:ada");
        expect(part_at(events, "-1"), "{'object':'o','command':'use','value':%d}", rows[row].after);
    }
}

TEST(initial_fields_give_the_first_word) {
    client *world = world_with(
        "{'id':'a','preset':'door','open':true},{'id':'b','preset':'door','locked':true},"
        "{'id':'c','preset':'door','open':true,'locked':true},"
        "{'id':'d','preset':'toggle','initial':1},"
        "{'id':'e','preset':'lever','positions':5,'initial':4,'enabled':false}");
    expect(call(world, "GET objects"), "{'objects':[{'value':1},{'value':2},{'value':3},"
                                       "{'value':1},{'value':4,'phase':'disabled'}]}");
}

TEST(a_locked_door_refuses_whether_open_or_shut) {
    static const int words[] = {2, 3, -1, INT32_MAX};
    for (size_t row = 0; row < COUNT(words); row++) {
        client *world = world_with("{'id':'o','preset':'door','state':{'value':%d}}", words[row]);
        expect_refused(press(world, "o", "ada"), "locked");
        expect_story(world, "");
    }
}

TEST(setting_open_or_locked_keeps_the_other_bits) {
    client *world = world_with("{'id':'o','preset':'door','state':{'value':-16}}");
    expect(set_state(world, "o", "'open':true"), "{'object':{'value':-15}}");
    expect(set_state(world, "o", "'locked':true"), "{'object':{'value':-13}}");
    expect(set_state(world, "o", "'open':false"), "{'object':{'value':-14}}");
    expect(set_state(world, "o", "'locked':false"), "{'object':{'value':-16}}");
}

TEST(a_door_locked_during_a_hold_opens_unless_a_requirement_forbids_it) {
    client *world = world_with("{'id':'plain','preset':'door','holdMs':100},{'id':'strict',"
                               "'preset':'door','holdMs':100,'requires':{'mask':2,'equals':0}}");
    expect_outcome(press(world, "plain", "ada"), "started");
    const char *run = expect_started(press(world, "strict", "bob"));
    set_state(world, "plain", "'locked':true");
    set_state(world, "strict", "'locked':true");
    advance(world, 100);
    expect_word(world, "plain", 3);
    expect_word(world, "strict", 2);
    expect_run(world, run, "{'result':'cancelled','reason':'lost','cause':'requirement'}");
}

TEST(auto_close_counts_from_the_latest_opening) {
    client *world = world_with("{'id':'o','preset':'door','autoCloseMs':1000}");
    expect_committed(press(world, "o", "ada"));
    advance(world, 300);
    expect_committed(press(world, "o", "ada"));
    advance(world, 300);
    set_state(world, "o", "'open':true");
    advance(world, 300);
    set_state(world, "o", "'locked':true");
    new_events(world);
    advance(world, 5000);
    expect_events(world, "[{'type':'state','at':1600,'previous':3,'value':2}]");
}

TEST(an_old_auto_lock_timer_does_not_fire_early) {
    client *world = world_with("{'id':'o','preset':'door','locked':true,'autoLockMs':10000}");
    set_state(world, "o", "'locked':false");
    advance(world, 3000);
    set_state(world, "o", "'locked':true");
    advance(world, 3000);
    set_state(world, "o", "'locked':false");
    new_events(world);
    advance(world, 60000);
    expect_events(world, "[{'type':'state','at':16000,'value':2}]");
}

TEST(opening_and_closing_do_not_restart_the_auto_lock) {
    client *world = world_with("{'id':'o','preset':'door','locked':true,'autoLockMs':1000}");
    set_state(world, "o", "'locked':false");
    advance(world, 600);
    expect_committed(press(world, "o", "ada"));
    expect_committed(press(world, "o", "ada"));
    new_events(world);
    advance(world, 2000);
    expect_events(world, "[{'at':1000,'value':2}]");
}

TEST(a_lever_without_wrap_latches_in_the_same_write) {
    client *world = world_with("{'id':'o','preset':'lever','positions':3,'wrap':false}");
    expect(press(world, "o", "ada"), "{'object':{'value':1,'phase':'idle'}}");
    new_events(world);
    expect_committed(press(world, "o", "ada"));
    expect(expect_story(world, "state:o committed:ada"),
           "[{'value':2,'phase':'disabled','phaseEnd':0,'serial':3},{}]");
    expect_refused(press(world, "o", "ada"), "not_available");

    set_state(world, "o", "'enabled':true");
    expect(press(world, "o", "ada"),
           "{'outcome':'committed','object':{'value':2,'phase':'disabled'}}");
    set_state(world, "o", "'enabled':true,'value':0");
    expect(press(world, "o", "ada"), "{'object':{'value':1,'phase':'idle'}}");
}

TEST(a_write_to_the_last_position_does_not_latch) {
    client *world = world_with("{'id':'o','preset':'lever','wrap':false}");
    expect(set_state(world, "o", "'value':1"), "{'object':{'phase':'idle'}}");
}

TEST(lowering_positions_leaves_a_live_value_alone) {
    client *world = world_with("{'id':'o','preset':'lever','positions':8,'initial':6}");
    expect(call(world, "PUT objects/o {'preset':'lever','positions':3}"),
           "{'object':{'value':6,'positions':3}}");
    expect(press(world, "o", "ada"), "{'object':{'value':1}}");
}
