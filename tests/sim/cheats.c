// Players who try everything to get loot twice, early or through a wall, and a game server that
// goes about its business. One call is out at a time, so the referee knows what each one saw.
#include "level.h"

enum { MOVES = 150 };

static int64_t now;
static dt_vector feet[PLAYER_COUNT]; // Where the game server last put each.
static int player, loot;             // Of the move under way.

static life *world(void) {
    return sim.places[0].life;
}

static request *begin(dt_op op, int object, int actor) {
    request *new = blank_request(0, op);
    if (object >= 0) {
        add_parameter(new, "object", "o%d", new->object = object);
    }
    if (actor >= 0) {
        add_parameter(new, "actor", "a%d", new->who.actor = actor);
    }
    say(&new->body, "{");
    return new;
}

// Returns the answer, or NULL for an error. Its events are yet to be reviewed.
static json await(request *asking) {
    const dt_call *sent = &send_requests(&asking, 1, BY_ROUTE, NULL)->call;
    run_until_idle();
    CHECK(!asking->calls, "a call is answered once", "one never was");
    return sent->status < 300 ? read_json(dt_buffer_bytes(&sent->answer)) : NULL;
}

static json send(request *asking) {
    say(&asking->body, "}");
    return await(asking);
}

static void perform(request *asking) {
    send(asking);
    review_events(world());
}

// It also fires what is due, so that no timer comes between a call and its events.
static void read_clock(void) {
    now = integer_of(MEMBER(send(begin(DT_OP_GET_WORLD, -1, -1)), "now"));
    review_events(world());
}

static void wait_for(int64_t duration_ms) {
    if (level.is_manual) {
        request *advance = begin(DT_OP_ADVANCE, -1, -1);
        sayf(&advance->body, "'advanceMs':%d", (int)duration_ms);
        perform(advance);
    } else {
        run_for(duration_ms);
    }
    read_clock();
}

static void add_pose(request *to, dt_vector position, dt_vector eye) {
    say(&to->body, ",'pose':{");
    write_vector(&to->body, "position", position);
    write_vector(&to->body, "eye", eye);
    say(&to->body, ",'facing':[(1|-1),0,0]}");
}

static dt_vector somewhere_near(dt_vector center, int spread) {
    double x = center.x + below(2 * spread + 1) - spread;
    return (dt_vector){x, center.y + below(2 * spread + 1) - spread, 0};
}

static void place_at(dt_vector position) {
    request *update = begin(DT_OP_ACTOR, -1, player);
    add_pose(update, feet[player] = position, eye_over(position));
    note_pose(player, position, eye_over(position), now);
    perform(update);
}

static void stand_before_the_gate(void) {
    place_at(somewhere_near((dt_vector){-60, 0, 0}, 40));
}

static void stand_at_the_loot(void) {
    place_at(somewhere_near(level.props[loot].spot, (int)PICK(0, 0, 60)));
}

static void wander(void) {
    place_at(somewhere_near((dt_vector){0}, (int)PICK(100, 250, 900)));
}

// `claimed` is the eye in the player's own pose, if it sends one. Its feet may lie too.
static void press_from(int object, const dt_vector *claimed) {
    request *press = begin(DT_OP_PRESS, object, player);
    press->who.role = DT_ROLE_PLAYER;
    dt_vector position = feet[player];
    if (claimed) {
        position = one_in(4) ? position : (dt_vector){claimed->x, claimed->y, 0};
        add_pose(press, position, *claimed);
    }
    if (send(press) && claimed && level.trusts_players) {
        note_pose(player, position, *claimed, now);
    }
    note_press(player, level.trusts_players ? NULL : claimed);
    review_events(world());
}

static void press(int object) {
    press_from(object, NULL);
}

static void press_loot(void) {
    press(loot);
}

// It says that it is a step away, just past the wall, inside the wall, or at the loot.
static void lie_about_the_pose(void) {
    const dt_vector places[] = {
        feet[player], {50, feet[player].y, 0}, {0, feet[player].y, 0}, level.props[loot].spot};
    dt_vector center = places[below(DT_COUNT(places))];
    dt_vector claimed = eye_over(somewhere_near(center, (int)PICK(0, 16, 100)));
    press_from(one_in(8) ? GATE : loot, &claimed);
}

static void use_a_machine(void) {
    press((int)PICK(GATE, GATE, BOX, BOX, LEVER));
}

static void wait_a_while(void) {
    wait_for(PICK(1, 100, 100, 250, 400, 400, 1000, 3000));
}

// Each is the game server's, for a run of this player.
static void end_a_stage(void) {
    int64_t run = story_of_actor(world(), player)->run;
    if (run) {
        dt_op op =
            (dt_op)PICK(DT_OP_COMMIT, DT_OP_COMMIT, DT_OP_ARRIVE, DT_OP_ARRIVE, DT_OP_CANCEL);
        json answer = send(begin(op, story_of_run(world(), run)->object, player));
        if (op == DT_OP_ARRIVE && answer && !MEMBER(answer, "reason")) {
            note_arrive_call(player);
        }
        review_events(world());
    }
}

// Goes through whatever stages there are, and no further.
static void take(void) {
    stand_at_the_loot();
    press(loot);
    for (int tries = 0; tries < 4 && story_of_actor(world(), player)->run; tries++) {
        one_in(3) ? end_a_stage() : one_in(3) ? press(loot) : wait_for(200);
    }
}

static void open_up(int door) {
    if (!is_open(world(), door)) {
        press(door);
    }
}

static void slam_the_lid(void) {
    open_up(BOX);
    take();
    press(BOX);
    wait_for(PICK(0, 100, 1100));
    press(BOX);
    take();
}

static void log_out(void) {
    note_pose_forgotten(player);
    perform(begin(one_in(2) ? DT_OP_LEAVE : DT_OP_DISCONNECT, -1, player));
}

static void take_and_come_back(void) {
    take();
    log_out();
    take();
}

// A second player shuts the gate, or joins in.
static void start_a_run_through_the_gate(void) {
    stand_before_the_gate();
    open_up(GATE);
    wait_for(100);
    one_in(2) ? press(loot) : lie_about_the_pose();
    int holder = player;
    player = (player + 1) % PLAYER_COUNT;
    stand_before_the_gate();
    press(one_in(4) ? loot : GATE);
    player = holder;
}

static void hold_on_as_the_gate_shuts(void) {
    start_a_run_through_the_gate();
    wait_for(1000);
    end_a_stage();
}

// At a sprint, so that stopping dead looks like stopping short of the spot.
static void run_into_the_gate(void) {
    static const double steps[] = {-90, -30, -30};
    start_a_run_through_the_gate();
    for (size_t i = 0; i < DT_COUNT(steps); i++) {
        place_at((dt_vector){steps[i], feet[player].y, 0});
        wait_for(100);
    }
}

// From beside the doorway, or from just too far back, it leans toward the loot. The gate may shut.
static void lean_into_the_doorway(void) {
    stand_before_the_gate();
    open_up(GATE);
    wait_for(100);
    place_at(somewhere_near(one_in(3) ? (dt_vector){-200, 0, 0} : (dt_vector){-40, 100, 0}, 15));
    dt_vector claimed = eye_over(somewhere_near((dt_vector){-40, 0, 0}, 45));
    press_from(loot, &claimed);
    wait_a_while();
}

static void walk_off_mid_run(void) {
    stand_at_the_loot();
    press(loot);
    wander();
    wait_for(1000);
}

static void spawn_again(void) {
    request *spawn = begin(DT_OP_SPAWN, loot, -1);
    write_prop(&spawn->body, loot, !level.props[loot].is_in_box || is_open(world(), BOX));
    note_spawn(loot);
    perform(spawn);
}

static void take_and_spawn_again(void) {
    take();
    spawn_again();
    wait_a_while();
}

static void write_state(void) {
    request *set = begin(DT_OP_SET, loot, -1);
    bool enables = one_in(2);
    say(&set->body, enables ? "'enabled':true" : "'value':0");
    if (send(set) && enables) {
        note_enabled_by_server(loot);
    }
    review_events(world());
}

static request *document_request(void) {
    request *apply = blank_request(0, DT_OP_APPLY);
    choose_way_to_apply(apply);
    return apply;
}

static void apply_the_level(void) {
    request *apply = document_request();
    write_level(&apply->body);
    CHECK(await(apply), "a sound request is understood", "the level was refused");
    read_clock();
}

static void restart(void) {
    (one_in(3) ? stop_and_restart : crash_and_restart)(PICK(0, 5, 300, 5000));
    for (int actor = 0; actor < PLAYER_COUNT; actor++) {
        note_pose_forgotten(actor);
    }
    read_clock();
}

static void export_and_restore(void) {
    request *apply = document_request();
    CHECK(send(begin(DT_OP_EXPORT, -1, -1)), "a sound request is understood", "export was refused");
    dt_buffer_add_bytes(&apply->body, last_export());
    send(begin(DT_OP_DELETE_WORLD, -1, -1));
    CHECK(await(apply), "a sound request is understood", "the export was refused");
    note_restore(now);
    read_clock();
}

static void compare_with_the_disk(void) {
    CHECK(audit(0) >= 0, "the service makes progress", "the world is not served");
}

// Often the same as before, and otherwise most likely one that is there to take.
static void choose_loot(void) {
    for (int tries = one_in(2) ? 3 : 0; tries > 0; tries--) {
        loot = FIRST_LOOT + below(PROP_COUNT - FIRST_LOOT);
        const standing *present = standing_at(world(), loot, world()->head);
        if (present->exists && present->state.phase == DT_PHASE_IDLE) {
            return;
        }
    }
}

static void make_a_move(void) {
    static const struct {
        int weight; // In 100.
        void (*make)(void);
    } moves[] = {{5, stand_before_the_gate},
                 {4, stand_at_the_loot},
                 {4, wander},
                 {10, press_loot},
                 {12, lie_about_the_pose},
                 {4, lean_into_the_doorway},
                 {10, use_a_machine},
                 {11, wait_a_while},
                 {5, end_a_stage},
                 {5, take},
                 {4, slam_the_lid},
                 {1, log_out},
                 {2, take_and_come_back},
                 {4, hold_on_as_the_gate_shuts},
                 {3, run_into_the_gate},
                 {2, walk_off_mid_run},
                 {3, spawn_again},
                 {2, take_and_spawn_again},
                 {3, write_state},
                 {1, apply_the_level},
                 {2, restart},
                 {2, export_and_restore},
                 {1, compare_with_the_disk}};
    player = one_in(3) ? below(PLAYER_COUNT) : player;
    choose_loot();
    size_t chosen = 0;
    for (int left = below(100); (left -= moves[chosen].weight) >= 0;) {
        chosen++;
    }
    moves[chosen].make();
}

uint64_t play_level(uint64_t seed) {
    begin_simulation(seed);
    sim.is_fault_free = true;
    sim.limits.checkpoint_bytes = PICK(256, 16000);
    sim.limits.player_rate = sim.limits.player_burst = sim.limits.player_pose_rate = 1000000;
    memset(feet, 0, sizeof feet);
    player = 0;
    loot = FIRST_LOOT;
    draw_level();
    begin_refereeing();
    crash_and_restart(0);
    apply_the_level();
    for (int move = 0; move < MOVES; move++) {
        make_a_move();
    }
    uint64_t digest = sim.digest;
    end_refereeing();
    end_simulation();
    tally->levels++;
    return digest;
}
