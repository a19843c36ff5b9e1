// Each entering and each leaving settles by itself, so that one who crosses a zone between two
// poses changes its word twice, and its effects on `changed` run for both.
#include "rules/areas.h"

#include "query/tags.h"
#include "rules/effects.h"
#include "rules/pipeline.h"
#include "rules/poses.h"
#include "rules/write.h"
#include "state/placements.h"

#include <stdlib.h>

// A player's own pose could otherwise lay one line across every area of the level.
enum { CLEARANCE_CM = 10, PLAYER_HEIGHT_CM_MAX = 500 };

// Rounding must not decide for one who stands exactly on a face, or exactly clear.
#define SLACK_CM 1e-4

static dt_body within_height(const dt_world *world, const dt_actor *actor, dt_body body) {
    dt_vector up = dt_subtract(body.eye, body.foot);
    double height_max = PLAYER_HEIGHT_CM_MAX * world->scale;
    if (actor->presence->is_players_own && dt_length(up) > height_max) {
        body.eye = dt_add(body.foot, dt_scale(up, height_max / dt_length(up)));
    }
    return body;
}

// Of one whose pose is known.
static dt_body body_of(const dt_world *world, const dt_actor *actor) {
    const dt_pose *pose = dt_known_pose(world, actor);
    return within_height(world, actor, (dt_body){pose->position, pose->eye});
}

// The margin forgives rounding.
static dt_start start_at(dt_body body, const dt_pose *next, double length_max) {
    return (dt_start){body, dt_distance(body.foot, next->position) <= length_max * (1 + 1e-9)};
}

dt_trail dt_trail_to(const dt_world *world, const dt_actor *actor, const dt_pose *next,
                     double max_speed) {
    const dt_pose *last = dt_known_pose(world, actor);
    if (!last) {
        return (dt_trail){0};
    }
    double length_max = max_speed * dt_seconds_since_pose(world, actor);
    dt_start start = start_at(body_of(world, actor), next, length_max);
    const dt_ride *ride = actor->presence->ride;
    if (!ride) {
        return (dt_trail){start};
    }
    dt_body sent = within_height(world, actor, (dt_body){ride->sent_position, ride->sent_eye});
    return (dt_trail){start_at(sent, next, length_max), start,
                      dt_root_of(world, dt_object_find(world, last->parent))};
}

static double gap_to(const dt_world *world, const dt_area *area, dt_body body) {
    dt_transform frame = dt_area_frame(world, area);
    return dt_volume_gap(&area->volume, dt_body_into_frame(&frame, body));
}

static bool is_clear_of(const dt_world *world, const dt_area *area, dt_body body) {
    return gap_to(world, area, body) >= (CLEARANCE_CM - SLACK_CM) * world->scale;
}

static dt_subject subject_named(const dt_world *world, dt_bytes actor) {
    return (dt_subject){.actor = actor, .pose = dt_known_pose(world, dt_actor_find(world, actor))};
}

// The effects are for `subject`, who may be nobody.
static void leave_as(dt_world *world, const dt_occupant *occupant, const dt_subject *subject) {
    dt_object *object = occupant->area->object;
    const dt_occupant_record stay = occupant->stored;
    dt_put(world, DT_RECORD_OCCUPANT, &(dt_occupant_record){stay.handle, stay.actor});
    dt_announce_passage(world, DT_EVENT_LEFT, object, stay.actor);
    const dt_actor *actor = dt_actor_find(world, stay.actor);
    dt_run *run = actor ? actor->run : NULL;
    if (run && run->object == object && run->stored.is_touch && dt_is_uncommitted(run)) {
        dt_cancel_run(world, run, DT_REASON_OUT_OF_RANGE, DT_REASON_NONE);
    }
    dt_write_value(world, object, object->value - stay.is_counted, subject->actor);
    dt_fire_reactions(world, DT_ON_LEFT, object, subject);
    dt_settle(world);
}

static void leave(dt_world *world, const dt_occupant *occupant) {
    dt_subject subject = subject_named(world, occupant->stored.actor);
    leave_as(world, occupant, &subject);
}

// Leaving cannot be refused, so there must be room for what that may give as well.
static bool may_enter(dt_world *world, const dt_object *object, dt_bytes actor) {
    const dt_heartbeat *heartbeat = dt_heartbeat_of(world, actor);
    bool has_room = !(heartbeat && (int64_t)heartbeat->stays.count >= world->limits->actor_areas) &&
                    dt_has_room_for_stay(world, object, actor);
    world->stats.dropped_entries += !has_room;
    return has_room;
}

// NULL if the actor stays outside.
static dt_occupant *enter(dt_world *world, const dt_area *area, dt_bytes actor) {
    dt_object *object = area->object;
    const dt_design *design = dt_design_of(object);
    dt_subject subject = subject_named(world, actor);
    dt_occupant_record stay = {
        object->handle, actor, world->counters.deadlines + 1,
        design->kind_row->counts_occupants &&
            dt_holds_for_input(world, design->fields.requirement, object, &subject, (dt_bytes){0})};
    if (!may_enter(world, object, actor) || !dt_put(world, DT_RECORD_OCCUPANT, &stay)) {
        return NULL;
    }
    dt_announce_passage(world, DT_EVENT_ENTERED, object, actor);
    dt_write_value(world, object, object->value + stay.is_counted, actor);
    dt_fire_reactions(world, DT_ON_ENTERED, object, &subject);
    dt_settle(world);
    dt_occupant *occupant = dt_occupant_of(world, object, actor);
    dt_try_touch(world, occupant);
    return occupant;
}

typedef struct meeting {
    const dt_area *area;
    dt_body from;
    double part; // Of the way, when the body first touched it.
} meeting;

typedef struct passage {
    dt_world *world;
    dt_bytes actor;
    const dt_trail *way;
    bool is_aboard; // Which of its two starts `from` is.
    dt_body from, to;
    dt_buffer meetings;
} passage;

static bool meet(void *context, const dt_bounds_leaf *leaf) {
    passage *p = context;
    const dt_area *area = DT_CONTAINER(leaf, const dt_area, leaf);
    if (p->way->vehicle &&
        p->is_aboard != (dt_root_of(p->world, area->object) == p->way->vehicle)) {
        return true;
    }
    dt_transform frame = dt_area_frame(p->world, area);
    if (!dt_volume_is_swept(&area->volume, dt_body_into_frame(&frame, p->from),
                            dt_body_into_frame(&frame, p->to), SLACK_CM * p->world->scale) ||
        dt_occupant_of(p->world, area->object, p->actor)) {
        return true;
    }
    if ((int64_t)DT_LENGTH(p->meetings, meeting) >= p->world->limits->actor_areas) {
        p->world->stats.dropped_entries++;
        return false;
    }
    dt_buffer_add(&p->meetings, &(meeting){area, p->from}, sizeof(meeting));
    return true;
}

static dt_vector middle_of(dt_body body) {
    return dt_scale(dt_add(body.foot, body.eye), 0.5);
}

// Ties go by id, since the tree's order is not the same after a restart.
static int by_part(const void *left, const void *right) {
    const meeting *a = left;
    const meeting *b = right;
    return a->part != b->part
               ? (a->part > b->part) - (a->part < b->part)
               : dt_bytes_compare(dt_object_id(a->area->object), dt_object_id(b->area->object));
}

static void sweep(passage *p, bool is_aboard) {
    const dt_start *start = is_aboard ? &p->way->aboard : &p->way->in_world;
    p->is_aboard = is_aboard;
    p->from = start->counts ? start->body : p->to;
    double height =
        dt_greater(dt_distance(p->from.foot, p->from.eye), dt_distance(p->to.foot, p->to.eye));
    dt_bounds_tree_visit(p->world->area_tree, middle_of(p->from), middle_of(p->to),
                         height / 2 + SLACK_CM * p->world->scale, meet, p);
}

// Returns how many areas the actor has newly met. They are in the order of its way.
static size_t find_meetings(passage *p) {
    const double slack = SLACK_CM * p->world->scale;
    sweep(p, false);
    if (p->way->vehicle) {
        sweep(p, true);
    }
    size_t count = dt_expect(p->world, !p->meetings.failed) ? DT_LENGTH(p->meetings, meeting) : 0;
    if (count > 1) {
        meeting *all = DT_ARRAY(p->meetings, meeting);
        for (size_t i = 0; i < count; i++) {
            dt_transform frame = dt_area_frame(p->world, all[i].area);
            all[i].part =
                dt_volume_first_touch(&all[i].area->volume, dt_body_into_frame(&frame, all[i].from),
                                      dt_body_into_frame(&frame, p->to), slack);
        }
        qsort(all, count, sizeof *all, by_part);
    }
    return count;
}

static void judge_stays(dt_world *world, dt_bytes actor, dt_body body) {
    const dt_heartbeat *heartbeat = dt_heartbeat_of(world, actor);
    if (!heartbeat) {
        return;
    }
    DT_LIST_EACH_REMOVABLE (link, &heartbeat->stays) {
        const dt_occupant *occupant = DT_CONTAINER(link, dt_occupant, actor_link);
        if (is_clear_of(world, occupant->area, body)) {
            leave(world, occupant);
        }
    }
    DT_LIST_EACH (link, &heartbeat->stays) {
        dt_try_touch(world, DT_CONTAINER(link, dt_occupant, actor_link));
    }
}

// The new areas are found first, or the way out of one would count as a way into it.
void dt_pass_through_areas(dt_world *world, const dt_actor *actor, const dt_trail *way) {
    const dt_body to = body_of(world, actor);
    passage p = {world, actor->named.id, way, .to = to};
    size_t count = find_meetings(&p);
    judge_stays(world, p.actor, to);
    for (size_t i = 0; i < count && !world->broken; i++) {
        const dt_area *area = DT_ARRAY(p.meetings, meeting)[i].area;
        // Its effects may move the area, which is then judged when that ends.
        bool has_crossed = is_clear_of(world, area, to);
        const dt_occupant *occupant = enter(world, area, p.actor);
        if (occupant && has_crossed) {
            leave(world, occupant);
        }
    }
    dt_buffer_free(&p.meetings);
}

void dt_leave_all_areas(dt_world *world, dt_bytes actor) {
    const dt_heartbeat *heartbeat = dt_heartbeat_of(world, actor);
    while (heartbeat && heartbeat->stays.first && !world->broken) {
        leave(world, DT_CONTAINER(heartbeat->stays.first, dt_occupant, actor_link));
    }
}

void dt_empty_area(dt_world *world, const dt_object *object) {
    const dt_area *area = dt_area_of(world, object);
    while (area && area->occupants.first && !world->broken) {
        leave(world, DT_CONTAINER(area->occupants.first, dt_occupant, area_link));
    }
}

void dt_refit_area(dt_world *world, const dt_object *object) {
    const dt_area *area = dt_area_of(world, object);
    if (!area) {
        return;
    }
    DT_LIST_EACH_REMOVABLE (link, &area->occupants) {
        const dt_occupant *occupant = DT_CONTAINER(link, dt_occupant, area_link);
        dt_bytes actor = occupant->stored.actor;
        if (!dt_tags_leave_room(world, actor, dt_holdings_of(dt_actor_find(world, actor)),
                                &(dt_problem){0})) {
            leave_as(world, occupant, &(dt_subject){0});
        }
    }
}

// An occupant with no pose, as after a restart, is taken to have come along.
static void judge_everyone(dt_world *world, const dt_area *area) {
    DT_LIST_EACH_REMOVABLE (link, &area->occupants) {
        const dt_occupant *occupant = DT_CONTAINER(link, dt_occupant, area_link);
        const dt_actor *actor = dt_actor_find(world, occupant->stored.actor);
        if (dt_known_pose(world, actor) && is_clear_of(world, area, body_of(world, actor))) {
            leave(world, occupant);
        }
    }
    const dt_transform frame = dt_area_frame(world, area);
    size_t searched = 0;
    DT_LIST_EACH (link, &world->presences) {
        if (dt_awaits_removal(world, area->object, &searched)) {
            return;
        }
        const dt_actor *actor = DT_CONTAINER(link, dt_presence, link)->actor;
        if (dt_known_pose(world, actor) &&
            dt_volume_gap(&area->volume, dt_body_into_frame(&frame, body_of(world, actor))) <=
                SLACK_CM * world->scale &&
            !dt_occupant_of(world, area->object, actor->named.id)) {
            enter(world, area, actor->named.id);
        }
    }
}

static void try_everyone(dt_world *world, const dt_area *area) {
    size_t searched = 0;
    DT_LIST_EACH (link, &area->occupants) {
        if (dt_awaits_removal(world, area->object, &searched)) {
            return;
        }
        dt_try_touch(world, DT_CONTAINER(link, dt_occupant, area_link));
    }
}

// One transaction serves many actors here, and a removal comes at its end. So whatever removes
// itself must stop at the first, or each would get what it gives.
int64_t dt_area_falls_due(dt_world *world, dt_area *area) {
    unsigned reasons = area->review_reasons;
    dt_heap_remove(&world->area_reviews, &area->review);
    area->review_reasons = 0;
    area->next_review_ms = dt_now(world) + 1;
    world->is_reviewing_area = true;
    if (reasons & DT_AREA_HAS_MOVED) {
        judge_everyone(world, area);
    }
    if (reasons & DT_AREA_IS_FREE) {
        try_everyone(world, area);
    }
    int64_t steps = world->chain.steps + (int64_t)area->occupants.count +
                    (reasons & DT_AREA_HAS_MOVED ? (int64_t)world->presences.count : 0);
    dt_end(world);
    world->is_reviewing_area = false;
    return steps;
}

DT_APART void dt_review_due_areas(dt_world *world) {
    for (dt_deadline *first; !world->broken && (first = dt_heap_first(&world->area_reviews)) &&
                             first->at_ms <= dt_now(world);
         dt_begin(world)) {
        dt_area_falls_due(world, DT_CONTAINER(first, dt_area, review));
    }
}
