#include "inspect/inspect.h"

#include "query/phase.h"
#include "state/areas.h"
#include "state/placements.h"
#include "state/walls.h"

#include <stdio.h>

static const char *blame(dt_bytes id, const char *what) {
    static char fault[256];
    (void)snprintf(fault, sizeof fault, "'%.*s' %s", DT_PRINT(id), what);
    return fault;
}

static bool waits_for_something(const dt_run *queued) {
    const dt_activity *activity = queued->object ? queued->object->activity : NULL;
    if (!activity) {
        return false;
    }
    DT_EACH_RUN (run, queued->object) {
        if (run->stored.view.stage != DT_STAGE_QUEUED) {
            return true;
        }
    }
    return activity->own_timers[DT_TIMER_TRAVEL] || activity->own_timers[DT_TIMER_COOLDOWN] ||
           activity->scoped_cooldowns;
}

static const char *audit_run(int64_t now, const dt_run *run) {
    const dt_object *object = run->object;
    bool is_queued = run->stored.view.stage == DT_STAGE_QUEUED;
    if (run->actor->run != run || is_queued != !run->deadline.position ||
        (is_queued ? !waits_for_something(run) : run->deadline.at_ms < now)) {
        return "has a run that its actor does not know, or that nothing will end";
    }
    return object && dt_is_uncommitted(run) &&
                   (object->absence ||
                    !dt_object_command_is_enabled(object, run->stored.view.command))
               ? "is disabled, and has a run that has yet to commit"
               : NULL;
}

static const char *audit_object(int64_t now, const dt_object *object) {
    int64_t end;
    if (object->dirty_at || object->value != object->state.value ||
        dt_phase_now(object, NULL, &end) != object->state.phase || end != object->state.phase_end) {
        return "has a state that no event has told of";
    }
    if (dt_design_of(object)->kind == DT_KIND_PICKUP &&
        (object->value & 1) != (dt_own_timer(object, DT_TIMER_GRACE) != NULL)) {
        return "is taken and has no grace, or the other way round";
    }
    const dt_design *design = dt_design_of(object);
    if (dt_within_bounds(design->kind_row, &design->fields, object->value) != object->value) {
        return "is out of its bounds";
    }
    dt_phase phase = object->state.phase;
    bool needs_end =
        phase == DT_PHASE_COOLDOWN || (phase == DT_PHASE_BUSY && !dt_first_run(object));
    return (end ? end < now : needs_end) ? "is in a phase that will not end" : NULL;
}

static const char *audit_area(const dt_world *world, int64_t now, const dt_object *object) {
    const dt_design *design = dt_design_of(object);
    const dt_area *area = dt_area_of(world, object);
    if (!area != !design->fields.area.size || (area && !area->leaf.node.height)) {
        return "has an area that is not indexed, or the other way round";
    }
    int32_t counted = 0;
    for (const dt_link *link = area ? area->occupants.first : NULL; link; link = link->next) {
        const dt_occupant *occupant = DT_CONTAINER(link, dt_occupant, area_link);
        counted += occupant->stored.is_counted;
        // The wait starts with a term, which a world that is only loaded has not begun.
        const dt_deadline *expiry = &occupant->heartbeat->expiry;
        if (!expiry->position || (!world->loading && expiry->at_ms < now)) {
            return "has an occupant whose silence nothing will notice";
        }
    }
    DT_EACH_RUN (run, object) {
        if (run->stored.is_touch && dt_is_uncommitted(run) &&
            !dt_occupant_of(world, object, run->stored.view.actor)) {
            return "has a touch by an actor who is outside";
        }
    }
    return counted != (design->kind_row->counts_occupants ? object->value : 0)
               ? "has a word that is not the number of its occupants"
               : NULL;
}

static bool is_within(const dt_bounds *box, dt_vector at) {
    const double slack = 1e-3;
    return at.x >= box->low.x - slack && at.y >= box->low.y - slack && at.z >= box->low.z - slack &&
           at.x <= box->high.x + slack && at.y <= box->high.y + slack &&
           at.z <= box->high.z + slack;
}

static const char *audit_place(const dt_world *world, int64_t now, const dt_object *object) {
    const dt_placement *placement = dt_placement_of(object);
    if (!placement) {
        return NULL;
    }
    const dt_placement_record *live = &placement->live;
    if (live->parent.size && !dt_parent_of(world, object)) {
        return "hangs on something that is not there";
    }
    const dt_heartbeat *heartbeat = dt_heartbeat_of(world, live->carrier);
    if (live->is_watched && (!heartbeat || (!world->loading && heartbeat->expiry.at_ms < now))) {
        return "has a carrier whose silence nothing will notice";
    }
    const dt_area *area = dt_area_of(world, object);
    dt_vector at = dt_object_frame(world, object).position;
    return !world->loading && object->spec->has_position &&
                   !(is_within(&placement->leaf.node.bounds, at) &&
                     (!area || is_within(&area->leaf.node.bounds, at)))
               ? "is not where the indexes have it"
               : NULL;
}

static const char *audit_mounts(const dt_world *world, const dt_object *object) {
    const dt_transform frame = dt_object_frame(world, object);
    DT_EACH_MEMBER (mount, &world->mounts, dt_object_id(object)) {
        const dt_obstacle *wall = &((const dt_placed_blocker *)mount->owner)->obstacle;
        if (!wall->fields.mesh.size &&
            !(wall->leaf.node.height &&
              is_within(&wall->leaf.node.bounds, dt_out_of_frame(&frame, wall->fields.center)))) {
            return "has a blocker that is not where the index has it";
        }
    }
    return NULL;
}

const char *audit_world(const dt_world *world, int64_t now) {
    size_t count = 0;
    for (const dt_object *object = dt_world_object_after(world, (dt_bytes){0}); object;
         object = dt_world_object_after(world, dt_object_id(object)), count++) {
        const char *what = audit_object(now, object);
        what = what ? what : audit_area(world, now, object);
        what = what ? what : audit_place(world, now, object);
        what = what || world->loading ? what : audit_mounts(world, object);
        if (what) {
            return blame(dt_object_id(object), what);
        }
    }
    DT_LIST_EACH (link, &world->runs.list) {
        const dt_run *run = DT_CONTAINER(link, dt_run, link);
        const char *what = audit_run(now, run);
        if (what) {
            return blame(run->stored.view.object, what);
        }
    }
    DT_LIST_EACH (link, &world->timers.list) {
        const dt_timer *timer = DT_CONTAINER(link, dt_timer, link);
        if (!timer->deadline.position || timer->deadline.at_ms < now) {
            return blame(timer->key.object, "has a timer that is overdue");
        }
    }
    DT_LIST_EACH (link, &world->actors.list) {
        const dt_actor *actor = DT_CONTAINER(link, dt_actor, named.link);
        if (!actor->tags && !actor->run && !actor->timers.count && !actor->presence) {
            return blame(actor->named.id, "is an actor of whom nothing is known");
        }
    }
    if (world->transaction.dirty.size || world->transaction.late_events.size ||
        world->chain.steps) {
        return "a transaction is still open";
    }
    return count == world->objects.count ? NULL : "the list of objects leaves some out";
}
