// Where things are: parents, moves and carriers. Nothing ticks. A place is worked out when it is
// asked for, and the indexes hold each thing by bounds that contain the whole of its move.
#ifndef DT_STATE_PLACEMENTS_H
#define DT_STATE_PLACEMENTS_H

#include "scene/bounds_tree.h"
#include "state/world.h"

// What an object has once it has a parent or has been moved. Parents are found by id, so the order
// in which a load meets objects does not matter.
typedef struct dt_placement {
    const dt_world *world;
    dt_object *object;
    dt_placement_record live; // As authored, if it has not been moved.
    dt_transform authored;
    dt_member child; // In `world->children`,
    dt_member load;  // or in `world->loads`.
    dt_bounds_leaf leaf;
    bool is_restless; // Which of the world's two trees has the leaf.
    // Never stored: the carrier's last position since the pickup, if there has been one.
    bool is_seen;
    dt_vector seen;
} dt_placement;

// A pose in its parent's frame.
typedef struct dt_ride {
    dt_member rider; // In `world->riders`.
    dt_vector position, eye, facing;
    dt_vector sent_position, sent_eye; // Where those two were in the world when the pose came.
} dt_ride;

static inline dt_placement *dt_placement_of(const dt_object *object) {
    return object->activity ? object->activity->placement : NULL;
}

// frames.c

dt_transform dt_authored_frame(const dt_object *object);
// Its frame just now: within its parent's, and in the world.
dt_transform dt_own_frame(const dt_world *world, const dt_object *object);
dt_transform dt_object_frame(const dt_world *world, const dt_object *object);
// The same at a later time, for those who ask between a world's turns, and once all moves have
// ended.
dt_transform dt_object_frame_at(const dt_world *world, const dt_object *object, int64_t now);
dt_transform dt_frame_at_rest(const dt_world *world, const dt_object *object);
// Whether it can get elsewhere with no event: it, or an ancestor, is under way or is carried.
bool dt_is_restless(const dt_world *world, const dt_object *object);
// What takes its points, facing and approach, as they were authored, to where they are just now.
dt_transform dt_object_shift(const dt_world *world, const dt_object *object);
dt_vector dt_shifted(const dt_world *world, const dt_object *object, dt_vector authored);

static inline dt_vector dt_where_is(const dt_world *world, const dt_object *object,
                                    dt_vector authored) {
    return dt_placement_of(object) ? dt_shifted(world, object, authored) : authored;
}

// Bounds in the world that hold a box of the object's own frame until the present moves have ended.
dt_bounds dt_swept_bounds(const dt_world *world, const dt_object *object, dt_bounds own);
// False if there is nothing to show: it has no placement and no rotation.
bool dt_show_placing(const dt_object *object, dt_placing *placing);
// Lays that over what its spec says.
void dt_entry_place(dt_entry *entry);
// A run's approach as the world has it once the moves have ended. It is kept in the run.
dt_bytes dt_shown_approach(dt_run *run);
// Frames add up, and what is stored or exported must stay within a coordinate's bounds.
dt_vector dt_within_world(dt_vector at);

// families.c

// The parent as an object, or NULL.
dt_object *dt_parent_of(const dt_world *world, const dt_object *object);
// Its furthest ancestor, or itself.
const dt_object *dt_root_of(const dt_world *world, const dt_object *object);
// Returns false to stop.
typedef bool dt_family_visitor(void *context, dt_object *object);
// The object and then its descendants, none of which the visitor may add or take away. False if
// it was stopped.
bool dt_visit_family(const dt_world *world, dt_object *object, dt_family_visitor *visit,
                     void *context);
enum { DT_DEPTH_OF_CYCLE = 2 * DT_ANCESTORS_MAX };
// How many ancestors the object with this id would have under that parent, or at least
// DT_DEPTH_OF_CYCLE if it would be one of them.
int dt_depth_under(const dt_world *world, dt_bytes id, const dt_object *parent);
// How many generations there are below it.
int dt_height_of(const dt_world *world, dt_object *object);

// Room for an object's kin. Zero is empty.
typedef struct dt_kin_space {
    dt_buffer ids, tags, secret_ids, secret_tags;
    const dt_object *except; // Its family is left out.
    size_t count_max;        // 0 for all.
} dt_kin_space;

// False if there are too many, or memory ran out.
bool dt_gather_kin(const dt_world *world, const dt_object *object, dt_kin_space *space,
                   dt_kin *kin);
bool dt_kin_space_has_failed(const dt_kin_space *space);
void dt_kin_space_free(dt_kin_space *space);

// placements.c

// After its spec has changed. False if memory ran out.
bool dt_placement_follow_spec(dt_world *world, dt_object *object);
// Before it is removed.
void dt_placement_end(dt_world *world, dt_object *object);
// Brings the indexes up to date: for the object and the blockers on it, and for all that goes
// with it.
void dt_reindex(dt_world *world, dt_object *object);
void dt_reindex_family(dt_world *world, dt_object *object);
// Visits each object with a placement that may show from within `radius` of the centre.
void dt_visit_placed(const dt_world *world, dt_vector center, double radius,
                     dt_family_visitor *visit, void *context);
// The same for the restless alone, or for the others.
void dt_visit_placed_of(const dt_world *world, bool is_restless, dt_vector center, double radius,
                        dt_family_visitor *visit, void *context);

// rides.c

// Takes a pose out of its parent's frame, if it has one.
void dt_pose_to_world(const dt_world *world, dt_pose *pose);
// After the actor has been given such a pose.
void dt_note_pose(dt_world *world, dt_actor *actor);
// Brings the pose of one who rides up to now.
void dt_ride_along(const dt_world *world, dt_presence *presence);
// Leaves the actor's pose where it is, with no parent.
void dt_end_ride(dt_world *world, dt_actor *actor);

#endif
