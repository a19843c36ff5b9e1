// Poses that have a parent, and what a pose does to the things that its actor carries.
#include "state/placements.h"

#include <stdlib.h>

static void take_out_of(const dt_transform *frame, dt_pose *pose) {
    pose->position = dt_out_of_frame(frame, pose->position);
    pose->eye = dt_out_of_frame(frame, pose->eye);
    pose->facing = dt_rotate(frame->rotation, pose->facing);
}

DT_APART void dt_pose_to_world(const dt_world *world, dt_pose *pose) {
    const dt_object *parent = pose->parent.size ? dt_object_find(world, pose->parent) : NULL;
    if (parent) {
        dt_transform frame = dt_object_frame(world, parent);
        take_out_of(&frame, pose);
    } else {
        pose->parent = (dt_bytes){0};
    }
}

DT_APART void dt_ride_along(const dt_world *world, dt_presence *presence) {
    presence->pose.position = presence->ride->position;
    presence->pose.eye = presence->ride->eye;
    presence->pose.facing = presence->ride->facing;
    dt_pose_to_world(world, &presence->pose);
}

static void get_off(dt_world *world, dt_presence *presence) {
    if (presence->ride) {
        dt_group_leave(&world->riders, &presence->ride->rider);
        free(presence->ride);
        presence->ride = NULL;
    }
}

static void get_on(dt_world *world, dt_actor *actor) {
    dt_pose *pose = &actor->presence->pose;
    const dt_object *parent = dt_object_find(world, pose->parent);
    // Nobody rides on what they carry: each would lead the other on.
    if (dt_bytes_equal(dt_object_carrier(dt_root_of(world, parent)), actor->named.id)) {
        pose->parent = (dt_bytes){0};
        return;
    }
    dt_transform frame = dt_object_frame(world, parent);
    dt_ride *ride = dt_allocate(world, sizeof *ride);
    if (!ride ||
        !dt_expect(world, dt_group_join(&world->riders, pose->parent, &ride->rider, actor))) {
        free(ride);
        pose->parent = (dt_bytes){0};
        return;
    }
    ride->sent_position = pose->position;
    ride->sent_eye = pose->eye;
    ride->position = dt_into_frame(&frame, pose->position);
    ride->eye = dt_into_frame(&frame, pose->eye);
    ride->facing = dt_into_frame(&(dt_transform){.rotation = frame.rotation}, pose->facing);
    pose->parent = ride->rider.group->named.id;
    actor->presence->ride = ride;
}

static void bring_loads(dt_world *world, const dt_actor *actor, bool is_new) {
    DT_EACH_MEMBER (load, &world->loads, actor->named.id) {
        dt_placement *placement = dt_placement_of(load->owner);
        placement->is_seen |= is_new;
        placement->seen = actor->presence->pose.position;
        dt_reindex_family(world, load->owner);
    }
}

void dt_note_pose(dt_world *world, dt_actor *actor) {
    get_off(world, actor->presence);
    if (actor->presence->pose.parent.size) {
        get_on(world, actor);
    }
    if (world->loads.list.count) {
        bring_loads(world, actor, true);
    }
}

DT_APART void dt_end_ride(dt_world *world, dt_actor *actor) {
    if (actor->presence->ride) {
        dt_ride_along(world, actor->presence);
        actor->presence->pose.parent = (dt_bytes){0};
        get_off(world, actor->presence);
        bring_loads(world, actor, false);
    }
}
