#include "state/handover.h"

#include "state/placements.h"

// These are stored.
enum { POSE = 1, RUN };
enum { POSE_ACTOR = 1, POSE_AT, POSE_IS_PLAYERS_OWN, POSE_GIVEN, POSE_DERIVED };
enum { RUN_ACTOR = 1, RUN_FLAGS, RUN_PROGRESS_AT, RUN_MEASURES, RUN_ARRIVAL, RUN_OWN_EYE };

#define FLAGS_OF(run) \
    { \
        &(run)->approach.seen, &(run)->approach.has_arrival, &(run)->approach.was_judged, \
            &(run)->began_unseen, &(run)->has_own_eye \
    }

static void write_pose(const dt_presence *presence, dt_buffer *out) {
    const dt_pose *pose = &presence->pose;
    size_t mark = dt_bag_open(out, POSE);
    dt_bag_add_bytes(out, POSE_ACTOR, presence->actor->named.id);
    dt_bag_add_integer(out, POSE_AT, presence->at);
    dt_bag_add_integer(out, POSE_IS_PLAYERS_OWN, presence->is_players_own);
    size_t given = dt_bag_open(out, POSE_GIVEN);
    dt_pack(&dt_pose_shape, pose, out);
    dt_bag_close(out, given);
    dt_bag_add_numbers(out, POSE_DERIVED,
                       (double[]){pose->eye.x, pose->eye.y, pose->eye.z, pose->speed}, 4);
    dt_bag_close(out, mark);
}

static void write_run(const dt_run *run, dt_buffer *out) {
    const dt_approach_progress *approach = &run->approach;
    const bool *flags[] = FLAGS_OF(run);
    int64_t bits = 0;
    for (size_t i = 0; i < DT_COUNT(flags); i++) {
        bits |= (int64_t)*flags[i] << i;
    }
    size_t mark = dt_bag_open(out, RUN);
    dt_bag_add_bytes(out, RUN_ACTOR, run->actor->named.id);
    dt_bag_add_integer(out, RUN_FLAGS, bits);
    dt_bag_add_integer(out, RUN_PROGRESS_AT, approach->progress_at);
    dt_bag_add_numbers(out, RUN_MEASURES,
                       (double[]){approach->best_gap, approach->best_angle, approach->speed}, 3);
    dt_bag_add_vector(out, RUN_ARRIVAL, approach->arrival);
    dt_bag_add_vector(out, RUN_OWN_EYE, run->own_eye);
    dt_bag_close(out, mark);
}

void dt_write_handover(const dt_world *world, dt_buffer *handover) {
    DT_LIST_EACH (link, &world->presences) {
        const dt_presence *presence = DT_CONTAINER(link, dt_presence, link);
        if (dt_known_pose(world, presence->actor)) {
            write_pose(presence, handover);
        }
    }
    DT_LIST_EACH (link, &world->runs.list) {
        const dt_run *run = DT_CONTAINER(link, dt_run, link);
        if (run->actor && run->actor->run == run) {
            write_run(run, handover);
        }
    }
}

static void read_pose(dt_world *world, dt_bytes bag) {
    dt_pose pose = {0};
    double derived[4];
    dt_bytes id = dt_bag_bytes(bag, POSE_ACTOR);
    if (!id.size || !dt_bag_read_numbers(dt_bag_bytes(bag, POSE_DERIVED), derived, 4)) {
        return;
    }
    dt_unpack_over(&dt_pose_shape, dt_bag_bytes(bag, POSE_GIVEN), &pose);
    pose.eye = (dt_vector){derived[0], derived[1], derived[2]};
    pose.speed = derived[3];
    if (pose.parent.size && !dt_object_find(world, pose.parent)) {
        pose.parent = (dt_bytes){0};
    }
    dt_actor *actor = dt_actor_ensure(world, id);
    if (actor && dt_actor_set_pose(world, actor, &pose)) {
        actor->presence->at = dt_bag_integer(bag, POSE_AT);
        actor->presence->is_players_own = dt_bag_integer(bag, POSE_IS_PLAYERS_OWN) != 0;
    }
}

static void read_run(const dt_world *world, dt_bytes bag) {
    const dt_actor *actor = dt_actor_find(world, dt_bag_bytes(bag, RUN_ACTOR));
    double measures[3];
    if (!actor || !actor->run ||
        !dt_bag_read_numbers(dt_bag_bytes(bag, RUN_MEASURES), measures, 3)) {
        return;
    }
    dt_run *run = actor->run;
    run->approach = (dt_approach_progress){.best_gap = measures[0],
                                           .best_angle = measures[1],
                                           .speed = measures[2],
                                           .progress_at = dt_bag_integer(bag, RUN_PROGRESS_AT)};
    bool *flags[] = FLAGS_OF(run);
    for (size_t i = 0; i < DT_COUNT(flags); i++) {
        *flags[i] = dt_bag_integer(bag, RUN_FLAGS) >> i & 1;
    }
    dt_bag_read_vector(dt_bag_bytes(bag, RUN_ARRIVAL), &run->approach.arrival);
    dt_bag_read_vector(dt_bag_bytes(bag, RUN_OWN_EYE), &run->own_eye);
}

void dt_read_handover(dt_world *world, dt_bytes handover) {
    for (dt_bag_field field; dt_bag_next(&handover, &field);) {
        if (field.tag == POSE) {
            read_pose(world, field.bytes);
        } else if (field.tag == RUN) {
            read_run(world, field.bytes);
        }
    }
}
