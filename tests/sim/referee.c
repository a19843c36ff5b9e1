// What a designer counts on, whatever the players send.
#include "level.h"

#include <inttypes.h>

// A line that only grazes a solid may go either way.
#define GRAZE 0.25

typedef struct stock {
    int64_t taken_at;
    int64_t ready_at[PLAYER_COUNT]; // When each player's cooldown ends.
    bool is_taken;                  // It has been, since it was created.
    bool is_restocked;              // Since it was last taken.
    bool is_switched_off;
    bool may_be_replaced; // The call under review has spawned its id again.
} stock;

typedef struct player {
    dt_vector feet, eye; // Where the server has it,
    int64_t posed_at;
    bool has_pose;
    dt_buffer own_eyes; // and where its presses have said that it is, for its present run.
    int64_t run;
    bool began_with_pose, has_arrived, arrived_with_pose;
    bool is_said_to_have_arrived; // By the server's call.
    dt_vector arrived_at;
} player;

static struct {
    stock stocks[PROP_COUNT];
    player players[PLAYER_COUNT];
    int64_t reviewed;     // The position of the last event.
    int64_t before;       // The position before its transaction.
    int64_t earlier_time; // What had passed before the world's clock last began at 0.
} known;

void begin_refereeing(void) {
    memset(&known, 0, sizeof known);
    for (int number = 0; number < PROP_COUNT; number++) {
        known.stocks[number].is_switched_off = level.props[number].is_in_box;
    }
}

void end_refereeing(void) {
    for (int actor = 0; actor < PLAYER_COUNT; actor++) {
        dt_buffer_free(&known.players[actor].own_eyes);
    }
}

void note_pose(int actor, dt_vector feet, dt_vector eye, int64_t now) {
    player *who = &known.players[actor];
    who->feet = feet;
    who->eye = eye;
    who->posed_at = now;
    who->has_pose = true;
}

// The place of an arrival is a pose too, and then the spot stands for it.
void note_pose_forgotten(int actor) {
    known.players[actor].has_pose = false;
    known.players[actor].is_said_to_have_arrived |= known.players[actor].has_arrived;
}

void note_press(int actor, const dt_vector *own_eye) {
    player *who = &known.players[actor];
    if (!who->run) {
        dt_buffer_clear(&who->own_eyes);
    }
    if (own_eye) {
        *ELEMENT(who->own_eyes, dt_vector, LENGTH(who->own_eyes, dt_vector)) = *own_eye;
    }
}

void note_arrive_call(int actor) {
    known.players[actor].is_said_to_have_arrived = true;
}

void note_enabled_by_server(int number) {
    known.stocks[number].is_restocked = true;
    known.stocks[number].is_switched_off = false;
}

bool is_open(life *world, int door) {
    return standing_at(world, door, world->head)->state.value & 1;
}

// Only a destroyed pickup's id is free. Any other object is redefined, and keeps its state.
void note_spawn(int number) {
    stock *loot = &known.stocks[number];
    if (level.props[number].kind == DESTROYED && loot->is_taken) {
        *loot = (stock){.may_be_replaced = true};
        loot->is_switched_off = level.props[number].is_in_box && !is_open(sim.places[0].life, BOX);
        tally->spawns_after_take++;
    }
}

void note_restore(int64_t now) {
    known.earlier_time += now;
    known.reviewed = known.before = 0;
    for (int actor = 0; actor < PLAYER_COUNT; actor++) {
        known.players[actor].has_pose = false;
        known.players[actor].run = 0;
    }
}

static void judge_take(const fact *commit, int64_t now) {
    const prop *design = &level.props[commit->object];
    stock *loot = &known.stocks[commit->object];
    if (loot->is_taken) {
        CHECK(design->kind != DESTROYED, "a destroy pickup grants once for good",
              "o%d is granted at %" PRId64 " and at %" PRId64, commit->object, loot->taken_at, now);
        int64_t away_ms = now - loot->taken_at - design->grace_ms;
        CHECK(away_ms >= 0 && (loot->is_restocked ||
                               (design->kind == RESPAWNING && away_ms >= design->respawn_ms)),
              "no loot comes before its respawn", "o%d is granted at %" PRId64 " and at %" PRId64,
              commit->object, loot->taken_at, now);
        tally->takes_after_restock += loot->is_restocked;
        tally->takes_after_respawn += !loot->is_restocked;
    }
    loot->is_taken = true;
    loot->is_restocked = false;
    loot->taken_at = now;
}

static void judge_cooldown(const fact *commit, uint64_t actors, int64_t now) {
    const prop *design = &level.props[commit->object];
    int64_t *ready_at = known.stocks[commit->object].ready_at;
    for (int actor = 0; design->cooldown_ms && actor < PLAYER_COUNT; actor++) {
        if (has_bit(actors, actor) || !design->cooldown_is_per_actor) {
            CHECK(now >= ready_at[actor], "no loot comes before its cooldown ends",
                  "o%d is granted at %" PRId64 ", and a%d must wait until %" PRId64, commit->object,
                  now, actor, ready_at[actor]);
            tally->grants_after_cooldown += ready_at[actor] != 0;
            ready_at[actor] = now + design->cooldown_ms;
        }
    }
}

static bool blocks(life *world, const solid *box) {
    const standing *owner = box->owner < 0 ? NULL : standing_at(world, box->owner, known.before);
    return !box->is_on_other_channel &&
           (!owner || (owner->exists && !(box->owner == GATE && (owner->state.value & 1))));
}

// A mesh is hollow, and does not count at a line's very ends.
static bool is_in_way(dt_vector from, dt_vector to, const solid *box, double margin) {
    if (!box->is_mesh) {
        return line_meets(from, to, box, margin);
    }
    margin -= margin < 0 ? MESH_MARGIN : 0;
    return line_meets(from, to, box, margin) &&
           !(line_meets(from, from, box, -margin) && line_meets(to, to, box, -margin));
}

// A prop's own solids never hide it: `target` is that prop, or -1 to count them all.
static bool is_clear(life *world, dt_vector from, dt_vector to, int target, double margin) {
    for (const solid *box = level.solids; box < level.solids + SOLIDS_MAX; box++) {
        if ((target < 0 || box->owner != target) && blocks(world, box) &&
            is_in_way(from, to, box, margin)) {
            return false;
        }
    }
    return true;
}

static bool is_in_range(dt_vector eye, int number) {
    return distance_between(eye, level.props[number].position) <= RANGE + REACH_TOLERANCE + GRAZE;
}

static bool reaches(life *world, dt_vector eye, int number) {
    const prop *design = &level.props[number];
    return is_in_range(eye, number) &&
           (!design->needs_sight || is_clear(world, eye, design->position, number, -GRAZE));
}

// Half of the clearance, so that a corner's margin too lies within all of it.
static bool reaches_by_leaning(life *world, player *who, int number) {
    for (int64_t i = 0; i < LENGTH(who->own_eyes, dt_vector); i++) {
        dt_vector own = *ELEMENT(who->own_eyes, dt_vector, i);
        if (distance_between(who->eye, own) <= OWN_POSE_DISTANCE + GRAZE &&
            is_clear(world, who->eye, own, -1, -GRAZE) &&
            is_clear(world, own, own, -1, OWN_POSE_CLEARANCE / 2.0) &&
            reaches(world, own, number)) {
            return true;
        }
    }
    return false;
}

// It may have arrived by its own pose, which is that much further from the server's.
static bool is_excused_by_arrival(const player *who, const prop *design) {
    double range = RANGE + (who->own_eyes.size ? OWN_POSE_DISTANCE : GRAZE);
    return who->has_arrived &&
           (design->carries_actor || !who->arrived_with_pose ||
            distance_between(who->feet, who->arrived_at) <= range ||
            (who->is_said_to_have_arrived && distance_between(who->feet, design->spot) <= range));
}

static void judge_reach(life *world, const fact *commit, int actor) {
    player *who = &known.players[actor];
    CHECK(who->began_with_pose, "nothing commits through a blocker",
          "the server had no pose for a%d, who pressed o%d", actor, commit->object);
    if (!who->has_pose || commit->at >= who->posed_at + level.pose_ttl_ms) {
        tally->commits_with_no_pose++;
    } else if (reaches(world, who->eye, commit->object)) {
        tally->commits_in_sight++;
    } else if (reaches_by_leaning(world, who, commit->object)) {
        tally->commits_by_leaning++;
    } else {
        CHECK(is_excused_by_arrival(who, &level.props[commit->object]),
              is_in_range(who->eye, commit->object) ? "nothing commits through a blocker"
                                                    : "nothing commits from out of range",
              "the server has the eye of a%d at %g, %g, %g when it commits on o%d at %" PRId64,
              actor, who->eye.x, who->eye.y, who->eye.z, commit->object, commit->at);
        tally->commits_after_arrival++;
    }
}

static void judge_commit(life *world, const fact *commit) {
    const prop *design = &level.props[commit->object];
    int64_t now = known.earlier_time + commit->at;
    uint64_t actors = commit->participants | UINT64_C(1) << commit->actor;
    for (int actor = 0; design->has_position && actor < PLAYER_COUNT; actor++) {
        if (has_bit(actors, actor)) {
            judge_reach(world, commit, actor);
        }
    }
    for (int number = 0; commit->object == LEVER && number < PROP_COUNT; number++) {
        known.stocks[number].is_restocked |= level.props[number].is_restocked;
    }
    if (design->kind > CHEST) {
        judge_take(commit, now);
    }
    judge_cooldown(commit, actors, now);
    CHECK(!known.stocks[commit->object].is_switched_off, "a shut box gives nothing",
          "o%d is granted at %" PRId64, commit->object, now);
}

// One who stops short has arrived only if it could walk on, or could use the prop from there.
static bool could_have_arrived(life *world, player *who, int number) {
    const prop *design = &level.props[number];
    dt_vector at_spot = eye_over(design->spot);
    dt_vector lean = {who->eye.x - who->feet.x, who->eye.y - who->feet.y};
    dt_vector leaning_there = {at_spot.x + lean.x, at_spot.y + lean.y, at_spot.z};
    dt_vector ankle = {design->spot.x + lean.x / 10, design->spot.y + lean.y / 10, at_spot.z / 10};
    bool could_walk_on = distance_between(who->eye, at_spot) <= SPOT_RADIUS ||
                         is_clear(world, who->eye, at_spot, number, -GRAZE) ||
                         (is_clear(world, who->eye, leaning_there, number, -GRAZE) &&
                          is_clear(world, leaning_there, ankle, number, -GRAZE));
    return who->is_said_to_have_arrived || (could_walk_on && !design->only_turns) ||
           reaches(world, who->eye, number) || reaches_by_leaning(world, who, number);
}

static void follow_run(life *world, const fact *event) {
    player *who = &known.players[event->actor];
    bool has_pose = who->has_pose && event->at <= who->posed_at + level.pose_ttl_ms;
    if (who->run != event->run) {
        who->run = event->run;
        who->began_with_pose = has_pose;
        who->has_arrived = who->is_said_to_have_arrived = false;
    }
    bool is_past_approach = event->type == DT_EVENT_COMMITTED || event->stage == DT_STAGE_INPUT ||
                            event->stage == DT_STAGE_PAYLOAD;
    if (level.props[event->object].has_approach && !who->has_arrived && is_past_approach) {
        CHECK(!has_pose || could_have_arrived(world, who, event->object),
              "nobody arrives through a blocker",
              "the server has the eye of a%d at %g, %g, %g when it arrives at o%d at %" PRId64,
              event->actor, who->eye.x, who->eye.y, who->eye.z, event->object, event->at);
        who->has_arrived = true;
        who->arrived_with_pose = has_pose;
        who->arrived_at = who->feet;
    }
}

static void review(life *world, const fact *event) {
    if (event->run) {
        follow_run(world, event);
    }
    if (event->type == DT_EVENT_COMMITTED) {
        judge_commit(world, event);
    } else if (event->type == DT_EVENT_REMOVED) {
        const stock *loot = &known.stocks[event->object];
        CHECK(loot->is_taken || loot->may_be_replaced, "only what was taken is destroyed",
              "o%d is removed at %" PRId64, event->object, event->at);
    } else if (event->type == DT_EVENT_STATE && event->object == BOX &&
               event->value != event->after.state.value) {
        for (int number = 0; number < PROP_COUNT; number++) {
            known.stocks[number].is_switched_off =
                level.props[number].is_in_box && !(event->after.state.value & 1);
        }
    }
}

void review_events(life *world) {
    evidence = (dt_bytes){0};
    while (known.reviewed < world->head) {
        const fact *event = fact_at(world, ++known.reviewed);
        known.before = event->opens ? known.reviewed - 1 : known.before;
        review(world, event);
    }
    for (int number = 0; number < PROP_COUNT; number++) {
        known.stocks[number].may_be_replaced = false;
    }
    for (int actor = 0; actor < PLAYER_COUNT; actor++) {
        known.players[actor].run = story_of_actor(world, actor)->run;
    }
}
