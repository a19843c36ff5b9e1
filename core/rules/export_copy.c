// An export shows the world as if every run had been cancelled and everyone had left. Either can
// set off any chain of effects, so where one might, the rules themselves do it in a copy.
#include "rules/effects.h"
#include "rules/pipeline.h"
#include "rules/poses.h"
#include "state/heartbeats.h"
#include "state/placements.h"

enum { ITEMS_PER_STEP = 256 };

typedef enum pass { LOOKING, COPYING, POSING, BURDENING, CANCELLING, LEAVING, PREPARED } pass;

static bool cancel_leaves_a_trace(const dt_run *run) {
    return run->object && run->stored.started && dt_is_uncommitted(run) &&
           (run->params.cooldown_on_cancel ||
            dt_has_effect_on(run->params.effects, DT_ON_CANCELLED) ||
            dt_has_effect_on(dt_design_of(run->object)->fields.effects, DT_ON_CANCELLED));
}

static bool copy_item(dt_walk *walk) {
    while (dt_collections[walk->row] && dt_collections[walk->row]->is_not_copied) {
        walk->row++;
    }
    return dt_walk_step(walk);
}

// A condition on `side` needs it.
static void copy_pose(const dt_world *world, dt_world *copy, const dt_presence *presence) {
    dt_bytes id = presence->actor->named.id;
    bool is_needed = presence->actor->run || dt_heartbeat_of(world, id);
    dt_actor *actor = is_needed ? dt_actor_ensure(copy, id) : NULL;
    if (actor && (actor->presence = dt_allocate(copy, sizeof *actor->presence))) {
        const dt_pose *known = dt_known_pose(world, presence->actor);
        *actor->presence = (dt_presence){
            .actor = actor, .pose = known ? *known : presence->pose, .at = presence->at};
        dt_list_append(&copy->presences, &actor->presence->link);
    }
}

// No record says where the things that an actor carries have got to.
static void copy_loads(const dt_world *world, dt_world *copy, dt_bytes carrier) {
    DT_EACH_MEMBER (load, &copy->loads, carrier) {
        dt_placement *placement = dt_placement_of(load->owner);
        placement->is_seen = true;
        placement->seen =
            dt_own_frame(world, dt_object_find(world, dt_object_id(load->owner))).position;
    }
}

static void end_unlogged(dt_world *copy) {
    dt_end(copy);
    dt_expect(copy, !copy->log.failed);
    dt_buffer_clear(&copy->log);
}

// Holders drop out without a regrouping, in which those who were left could commit.
static void cancel_run(dt_world *copy, dt_run *run) {
    if (run && run->stored.started && dt_is_uncommitted(run)) {
        dt_begin(copy);
        dt_drop_out(copy, run, DT_REASON_INTERRUPTED, DT_REASON_NONE);
        end_unlogged(copy);
    }
}

// Takes one more item, and returns false at the end of the pass.
static bool go_on(const dt_world *world, dt_export *export) {
    if (export->pass == COPYING) {
        return copy_item(&export->walk);
    }
    if (export->pass == POSING) {
        const dt_link *link = dt_walk_list(&export->walk, &world->presences);
        if (link) {
            copy_pose(world, export->copy, DT_CONTAINER(link, dt_presence, link));
        }
        return link != NULL;
    }
    if (export->pass == BURDENING) {
        const dt_link *link = dt_walk_list(&export->walk, &world->loads.list);
        if (link) {
            copy_loads(world, export->copy, DT_CONTAINER(link, dt_named, link)->id);
        }
        return link != NULL;
    }
    if (export->pass == LEAVING) {
        const dt_link *link = dt_walk_list(&export->walk, &world->heartbeats.list);
        if (link) {
            dt_begin(export->copy);
            dt_lose_sight_of(export->copy, DT_CONTAINER(link, dt_named, link)->id);
            end_unlogged(export->copy);
        }
        return link != NULL;
    }
    if (export->pass == LOOKING && world->heartbeats.list.count) {
        return false;
    }
    const dt_link *link = dt_walk_list(&export->walk, &world->runs.list);
    const dt_run *run = link ? DT_CONTAINER(link, dt_run, link) : NULL;
    if (export->pass == LOOKING) {
        export->pass = run ? LOOKING : PREPARED - 1;
        return run && !cancel_leaves_a_trace(run);
    }
    if (run) {
        cancel_run(export->copy, dt_run_find(export->copy, run->stored.view.id.number));
    }
    return run != NULL;
}

dt_progress dt_export_prepare(const dt_world *world, dt_export *export, dt_buffer *item) {
    for (int i = 0; export->pass != PREPARED && !item->failed; i++) {
        if (i == ITEMS_PER_STEP) {
            return DT_MORE;
        }
        if (!go_on(world, export)) {
            if (++export->pass == COPYING && (export->copy = dt_world_create(world->commons))) {
                export->copy->is_replica = true; // It must not spend the receipts' budget.
            }
            export->walk = (dt_walk){world, dt_put_in_copy, export->copy};
        }
        item->failed = export->copy ? dt_world_is_broken(export->copy) : export->pass == COPYING;
    }
    dt_raise(&export->rolls, (export->copy ? export->copy : world)->counters.rolls);
    return DT_DONE;
}

dt_progress dt_export_end(dt_export *export) {
    if (export->copy && dt_world_demolish(export->copy) == DT_MORE) {
        return DT_MORE;
    }
    export->copy = NULL;
    return DT_DONE;
}
