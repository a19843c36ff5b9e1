// Storms and calms. In a storm actors and objects move, and anything may fail. In a calm each
// reader's copy is held against the world, of which every object is measured with no index.
#include "state/placements.h"
#include "watchers.h"

enum { STORMS = 12, FIELD = 5000, PARENTS = 12, FOLLOW_MS = 250, SAMPLE_MS = 10 };
enum { CATCH_UP_ROUNDS = 4 };

int view_distance;

dt_vector some_spot(void) {
    int x = below(FIELD);
    return (dt_vector){x, below(FIELD / 2)};
}

// The storm

static void write_spot(dt_buffer *out, const char *name, bool is_local) {
    dt_vector at = some_spot();
    int shrink = is_local && !one_in(3) ? 16 : 1;
    sayf(out, ",'%s':[%d,%d,0]", name, (int)at.x / shrink, (int)at.y / shrink);
}

// Only the first few are parents, each of those after it, and four deep at most.
static int some_parent(int object) {
    int end = object < PARENTS ? object / 3 * 3 : PARENTS;
    return end ? below(end) : -1;
}

static void write_definition(dt_buffer *out, int object) {
    int parent = one_in(2) ? some_parent(object) : -1;
    say(out, "(,'preset':'toggle'|,'preset':'toggle'|,'preset':'hold','holdMs':700),'range':9000"
             "?60(,'tags':['z~3'])?30(,'enabled':false)?8(,'effects':[{'do':'carry'}])");
    if (is_always_secret(object) || (object % 4 == 2 && one_in(2))) {
        say(out, ",'secret':true");
    }
    if (object >= PARENTS && one_in(20)) {
        return;
    }
    write_spot(out, "position", parent >= 0);
    if (parent >= 0) {
        sayf(out, ",'parent':'o%d'", parent);
    }
    if (one_in(10)) {
        say(out, ",'points':[{'id':'left'");
        write_spot(out, "position", false);
        say(out, "}]");
    }
}

static request *begin_request(dt_op op) {
    request *new = blank_request(0, op);
    say(&new->body, "{");
    // Parents come and go.
    new->is_wrong = true;
    return new;
}

static void send_request(request *new) {
    say(&new->body, "}");
    send_requests(&new, 1, BY_ROUTE, NULL);
}

static void create_world(void) {
    request *new = begin_request(DT_OP_APPLY);
    sayf(&new->body,
         "'settings':{'clock':('manual'|'real'),'viewDistance':%d,'publicRuns':(true|false),"
         "'poseTtlMs':600000},'objects':[",
         view_distance);
    for (int object = 0; object < sim.object_count; object++) {
        sayf(&new->body, ",{'id':'o%d'", object);
        write_definition(&new->body, object);
        say(&new->body, "}");
    }
    say(&new->body, "]");
    send_request(new);
    run_until_idle();
    CHECK(sim.places[0].life, "a sound request is understood", "the world was not made");
}

static void send_pose(int actor, dt_vector at, int parent) {
    request *new = begin_request(DT_OP_ACTOR);
    add_parameter(new, "actor", "a%d", new->who.actor = actor);
    sayf(&new->body, "'pose':{'position':[%d,%d,0]", (int)at.x, (int)at.y);
    if (parent >= 0) {
        sayf(&new->body, ",'parent':'o%d'", parent);
    }
    say(&new->body, "}");
    send_request(new);
}

static void walk(dt_vector *spots) {
    int actor = below(sim.actor_count);
    spots[actor].x += below(500) - 250;
    spots[actor] = one_in(4) ? some_spot() : spots[actor];
    if (one_in(6)) {
        send_pose(actor, (dt_vector){below(2500)}, below(PARENTS));
    } else {
        send_pose(actor, spots[actor], -1);
    }
}

static void write_move(dt_buffer *out, int object) {
    int parent = one_in(4) ? some_parent(object) : -1;
    if (one_in(8)) {
        sayf(out, "'carrier':'a%d'", below(2));
        return;
    }
    if (parent >= 0) {
        sayf(out, "'parent':'o%d'", parent);
    } else {
        say(out, "?30('detach':true)");
    }
    if (!one_in(5)) {
        write_spot(out, "position", parent >= 0 || one_in(4));
    }
    say(out, "?40(,'durationMs':(40|900|4000))?15(,'rotation':([0,0,1,0]|[0,0,0,1]))");
}

static void disturb(void) {
    dt_op op = (dt_op)PICK(DT_OP_PRESS, DT_OP_PRESS, DT_OP_PRESS, DT_OP_MOVE, DT_OP_MOVE,
                           DT_OP_MOVE, DT_OP_SET, DT_OP_SET, DT_OP_SPAWN, DT_OP_ADVANCE);
    request *new = begin_request(one_in(60) ? DT_OP_REMOVE : op);
    if (new->op == DT_OP_ADVANCE) {
        sayf(&new->body, "'advanceMs':%d", (int)(new->advance_ms = below(800)));
    } else {
        new->object = below(one_in(3) ? PARENTS : sim.object_count);
        add_parameter(new, "object", "o%d", new->object);
    }
    if (new->op == DT_OP_PRESS) {
        add_parameter(new, "actor", "a%d", new->who.actor = below(sim.actor_count));
    } else if (new->op == DT_OP_MOVE) {
        write_move(&new->body, new->object);
    } else if (new->op == DT_OP_SET) {
        say(&new->body, "'enabled':(true|true|false)");
    } else if (new->op == DT_OP_SPAWN) {
        write_definition(&new->body, new->object);
    }
    send_request(new);
}

// Some are a single call, so that no other can make up for a view that missed it.
static void storm(dt_vector *spots, bool has_faults) {
    sim.store_fault_odds = has_faults ? 100 : 0;
    sim.slow_step_odds = (int)PICK(0, 10);
    for (int64_t left = PICK(1, 1, 3, 20, 120); left > 0; left--) {
        one_in(4) ? walk(spots) : disturb();
        (void)(one_in(2) || step_loop());
        (void)(one_in(2) || step_store_thread());
        (void)(one_in(2) || finish_task());
        stir_watcher(below(WATCHERS));
        sim.now_us += below(30000);
        if (has_faults && one_in(150)) {
            crash_and_restart(PICK(0, 300));
        } else if (has_faults && one_in(100)) {
            allocator.until_failure = 1 + below(200);
        } else if (calls_under_way() > 20) {
            run_until_idle();
        }
    }
    sim.store_fault_odds = sim.slow_step_odds = 0;
    allocator.until_failure = 0;
}

// The calm

// It stays loaded while it has subscribers, and is read between its turns, as views read it.
static const dt_world *live;
static bool is_job_out;

static dt_progress find_live(dt_job *job, dt_turn *turn) {
    (void)job;
    live = turn->world;
    return DT_DONE;
}

static void forget_job(dt_job *job, dt_delivery delivery, dt_feed *feed) {
    (void)job, (void)delivery, (void)feed;
    is_job_out = false;
}

static void hurry_all(void) {
    for (int i = 0; i < WATCHERS; i++) {
        hurry_watcher(i);
    }
}

static void hurry_for(int64_t duration_ms) {
    for (int64_t left = duration_ms; left > 0; left -= SAMPLE_MS) {
        hurry_all();
        run_for(SAMPLE_MS);
    }
}

static const dt_actor *actor_numbered(int number) {
    return dt_actor_find(live, (dt_bytes){(const char[]){'a', (char)('0' + number)}, 2});
}

static bool is_hidden_from_players(const dt_object *object) {
    return object &&
           ((dt_design_of(object)->fields.secret && object->state.phase == DT_PHASE_DISABLED) ||
            is_hidden_from_players(dt_parent_of(live, object)));
}

// What one object is like at one moment.
typedef struct sample {
    const dt_object *object;
    dt_vector position, point;
} sample;

static void take_samples(sample *samples, int64_t now) {
    memset(samples, 0, VIEWED_MAX * sizeof *samples);
    for (size_t handle = 0; handle < DT_LENGTH(live->slots, dt_object *); handle++) {
        const dt_object *object = dt_object_at(live, handle);
        if (object) {
            dt_transform frame = dt_object_frame_at(live, object, now);
            dt_transform authored = dt_authored_frame(object);
            const dt_design *design = dt_design_of(object);
            dt_vector point = design->point_count ? design->points[0].position : authored.position;
            samples[object_named(dt_object_id(object))] = (sample){
                object, frame.position, dt_out_of_frame(&frame, dt_into_frame(&authored, point))};
        }
    }
}

static dt_vector center_of(const outlook *sight, int64_t now) {
    const dt_presence *presence =
        sight->is_fixed ? NULL : actor_numbered(sight->who.actor)->presence;
    if (presence && presence->ride) {
        dt_transform frame =
            dt_object_frame_at(live, dt_object_find(live, presence->pose.parent), now);
        return dt_out_of_frame(&frame, presence->ride->position);
    }
    return presence ? presence->pose.position : sight->around;
}

// A viewer is told no more by an actor than where it stands.
static bool is_actors_own(const outlook *sight, const dt_object *object) {
    dt_role role = sight->who.role;
    const dt_actor *actor = actor_numbered(sight->who.actor);
    return (role == DT_ROLE_PLAYER || (role == DT_ROLE_SERVER && !sight->is_fixed)) &&
           ((actor->run && actor->run->object == object) ||
            dt_bytes_equal(dt_object_carrier(object), actor->named.id) ||
            dt_bytes_equal(actor->presence->pose.parent, dt_object_id(object)));
}

// In how many of the samples an object had to be in a view, and in how many it could.
typedef struct verdicts {
    int must[VIEWED_MAX], may[VIEWED_MAX];
} verdicts;

static void judge_sample(const outlook *sight, const sample *samples, int64_t now, verdicts *sum) {
    dt_vector center = center_of(sight, now);
    bool must[VIEWED_MAX] = {0};
    bool may[VIEWED_MAX] = {0};
    for (int number = 0; number < sim.object_count; number++) {
        const dt_object *object = samples[number].object;
        if (!object || !wants_object(&sight->who, number,
                                     (uint8_t)numbers_in(dt_design_of(object)->fields.tags, 'z'))) {
            continue;
        }
        double distance =
            !sight->within || !object->spec->has_position || is_actors_own(sight, object)
                ? 0
                : fmin(dt_distance(center, samples[number].position),
                       dt_distance(center, samples[number].point));
        bool is_hidden = sight->who.role == DT_ROLE_PLAYER && is_hidden_from_players(object);
        tally->secrets_near += is_hidden && distance <= sight->within;
        for (; object && !is_hidden && distance <= 2 * sight->within;
             object = dt_parent_of(live, object)) {
            int above = object_named(dt_object_id(object));
            must[above] |= distance <= sight->within;
            may[above] = true;
            tally->far_parents += above != number && sight->within &&
                                  dt_distance(center, samples[above].position) > 2 * sight->within;
        }
    }
    for (int number = 0; number < sim.object_count; number++) {
        sum->must[number] += must[number];
        sum->may[number] += may[number];
    }
}

static void compare_object(int index, const known *held, const dt_object *object) {
    const reader who = outlook_of(index).who;
    dt_entry entry;
    dt_object_entry(object, &entry);
    dt_vector local = entry.placing.parent.size ? entry.placing.local.position : entry.position;
    CHECK(held->standing.handle == entry.handle &&
              (!wants_type(&who, DT_EVENT_STATE) ||
               is_same_state(&held->standing.state, &entry.state)) &&
              (who.types || (held->parent == number_in(entry.placing.parent, 'o') &&
                             held->carrier == number_in(entry.placing.carrier, 'a') &&
                             (!entry.has_position || dt_distance(held->local, local) < 0.01))),
          "a subscriber's view equals the world", "watcher %d has %.*s wrong", index,
          DT_PRINT(entry.id));
}

static void compare(int index, const sample *samples, const verdicts *sum, int sample_count) {
    const known *copy = level_copy(index);
    for (int number = 0; number < sim.object_count; number++) {
        bool has = copy[number].standing.exists;
        CHECK(has ? sum->may[number] && samples[number].object : sum->must[number] < sample_count,
              RIGHT_VIEW, "watcher %d %s o%d", index, has ? "has" : "lacks", number);
        if (has) {
            compare_object(index, &copy[number], samples[number].object);
        }
    }
    tally->view_checks++;
}

static bool knows_every_pose(void) {
    bool knows = true;
    for (int actor = 0; actor < sim.actor_count; actor++) {
        knows &= dt_known_pose(live, actor_numbered(actor)) != NULL;
    }
    return knows;
}

// After a fault the world may have to be loaded again, and has then forgotten the poses.
static void recover(const dt_vector *spots) {
    static dt_job job;
    dt_host_interface *host = dt_host_as_interface(sim.host);
    for (int tries = 0;; tries++) {
        CHECK(tries < 100, "the service recovers by itself", "the world is not served");
        run_until_idle();
        live = NULL;
        if (!is_job_out) {
            job = (dt_job){.world_id = world_id(0), .run = find_live, .deliver = forget_job};
            is_job_out = true;
            host->submit(host, &job);
        }
        wake_loop();
        hurry_for(tries ? 500 : SAMPLE_MS);
        if (live && knows_every_pose()) {
            return;
        }
        for (int actor = 0; live && actor < sim.actor_count; actor++) {
            send_pose(actor, spots[actor], -1);
        }
    }
}

// Things may still be moving. So an object must be in a view if it had to be all the while, and may
// be if it could at some time.
static void calm(const dt_vector *spots) {
    TRACE("calm");
    recover(spots);
    verdicts sums[WATCHERS] = {0};
    sample samples[VIEWED_MAX];
    int sample_count = 0;
    for (int waited = 0; waited < FOLLOW_MS && is_any_filter_changing(); waited += SAMPLE_MS) {
        hurry_for(SAMPLE_MS);
    }
    hurry_for(2 * (int64_t)SAMPLE_MS);
    for (int waited = 0; waited <= FOLLOW_MS; waited += SAMPLE_MS) {
        hurry_for(SAMPLE_MS);
        if (!waited || !sim.places[0].life->is_manual) {
            int64_t now = sim.places[0].life->is_manual ? dt_world_now(live) : time_on_disk(0);
            take_samples(samples, now);
            sample_count++;
            for (int i = 0; i < WATCHERS; i++) {
                outlook sight = outlook_of(i);
                judge_sample(&sight, samples, now, &sums[i]);
            }
        }
    }
    // A timer may have fired at the last moment, and a poller then needs its few calls.
    for (int round = 0; round < CATCH_UP_ROUNDS; round++) {
        hurry_all();
        run_until_idle();
    }
    evidence = (dt_bytes){0};
    for (int i = 0; i < WATCHERS; i++) {
        compare(i, samples, &sums[i], sample_count);
    }
}

uint64_t walk_among_views(uint64_t seed) {
    begin_simulation(seed);
    sim.has_parents = true;
    sim.object_count = (int)PICK(20, 40, VIEWED_MAX);
    sim.actor_count = 4;
    sim.limits.player_rate = sim.limits.player_burst = sim.limits.player_sockets = 1000000;
    sim.limits.history_events = PICK(16, 100000, 100000);
    sim.limits.checkpoint_bytes = PICK(2000, 128000);
    view_distance = (int)PICK(0, 1000);
    bool has_faults = one_in(2);
    dt_vector spots[4];
    for (int actor = 0; actor < sim.actor_count; actor++) {
        spots[actor] = some_spot();
    }
    crash_and_restart(0);
    create_world();
    for (int i = 0; i < STORMS; i++) {
        storm(spots, has_faults);
        calm(spots);
    }
    uint64_t digest = sim.digest;
    end_simulation();
    return digest;
}
