// An export shows the world as if every run had been cancelled. A cancel can start a cooldown and
// set off any chain of effects, so where one would, the rules themselves cancel the runs in a copy.
#include "rules/effects.h"
#include "rules/pipeline.h"

enum { ITEMS_PER_STEP = 256 };

// Each takes one more thing, and returns false when there is none.
typedef bool pass(const dt_world *world, dt_export *export);

static bool cancel_leaves_a_trace(const dt_run *run) {
    return run->object && run->stored.started && dt_is_uncommitted(run) &&
           (run->terms.cooldown_on_cancel ||
            dt_has_effect_on(run->terms.effects, DT_ON_CANCELLED) ||
            dt_has_effect_on(dt_design_of(run->object)->fields.effects, DT_ON_CANCELLED));
}

static bool copy_settings(const dt_world *world, dt_export *export) {
    dt_world *copy = export->copy;
    copy->is_replica = true; // It must not spend the receipts' budget.
    dt_put(copy, DT_RECORD_COUNTERS, &world->counters);
    dt_put(copy, DT_RECORD_SETTINGS, &(dt_settings_record){dt_block_bytes(world->settings_bag)});
    return false;
}

static bool copy_design(const dt_world *world, dt_export *export) {
    const dt_link *link = dt_export_link(export, &world->designs);
    if (link) {
        const dt_shared_design *shared = DT_CONTAINER(link, dt_shared_design, link);
        dt_put(export->copy, DT_RECORD_DESIGN,
               &(dt_design_record){shared->number, shared->authored, shared->design->resolved,
                                   shared->design->scale});
    }
    return link != NULL;
}

static bool copy_object(const dt_world *world, dt_export *export) {
    const dt_object *object = dt_object_at(world, export->index);
    if (object) {
        dt_object_record record = dt_object_as_record(object);
        dt_marks_record marks = dt_object_marks(object);
        if (dt_put(export->copy, DT_RECORD_OBJECT, &record) && marks.disabled_commands.size) {
            dt_put(export->copy, DT_RECORD_MARKS, &marks);
        }
    }
    return export->index++ < DT_LENGTH(world->slots, dt_object *);
}

static bool copy_actor(const dt_world *world, dt_export *export) {
    const dt_link *link = dt_export_link(export, &world->actors.list);
    const dt_actor *actor = link ? DT_CONTAINER(link, dt_actor, named.link) : NULL;
    if (actor && actor->tags) {
        dt_put(export->copy, DT_RECORD_ACTOR,
               &(dt_named_record){actor->named.id, dt_block_bytes(actor->tags)});
    }
    return link != NULL;
}

static bool copy_timer(const dt_world *world, dt_export *export) {
    const dt_link *link = dt_export_link(export, &world->timers.list);
    if (link) {
        const dt_timer *timer = DT_CONTAINER(link, dt_timer, link);
        dt_put(
            export->copy, DT_RECORD_TIMER,
            &(dt_timer_record){timer->key, timer->deadline.at_ms, (int64_t)timer->deadline.order});
    }
    return link != NULL;
}

// With its actor's pose, which a condition on `side` needs.
static bool copy_run(const dt_world *world, dt_export *export) {
    const dt_link *link = dt_export_link(export, &world->runs.list);
    const dt_run *run = link ? DT_CONTAINER(link, dt_run, link) : NULL;
    dt_world *copy = export->copy;
    if (run && dt_put(copy, DT_RECORD_RUN, &run->stored) && run->actor->presence) {
        dt_actor *actor = dt_actor_find(copy, run->stored.view.actor);
        if ((actor->presence = dt_allocate(copy, sizeof *actor->presence))) {
            *actor->presence = (dt_presence){
                .actor = actor, .pose = run->actor->presence->pose, .at = run->actor->presence->at};
            dt_list_append(&copy->presences, &actor->presence->link);
        }
    }
    return link != NULL;
}

// Holders drop out without a regrouping, in which those who were left could commit.
static bool cancel_run(const dt_world *world, dt_export *export) {
    const dt_link *link = dt_export_link(export, &world->runs.list);
    dt_run *run =
        link ? dt_run_find(export->copy, DT_CONTAINER(link, dt_run, link)->stored.view.id.number)
             : NULL;
    if (run && run->stored.started && dt_is_uncommitted(run)) {
        dt_drop_out(export->copy, run, DT_REASON_INTERRUPTED, DT_REASON_NONE);
        dt_settle(export->copy);
    }
    return link != NULL;
}

static pass *const passes[] = {copy_settings, copy_design, copy_object, copy_actor,
                               copy_timer,    copy_run,    cancel_run};

// Makes the empty copy at the first run that calls for one. False if memory ran out.
static bool look_at_run(const dt_world *world, dt_export *export) {
    const dt_link *link = dt_export_link(export, &world->runs.list);
    if (link && !cancel_leaves_a_trace(DT_CONTAINER(link, dt_run, link))) {
        return true;
    }
    export->index = 0;
    if (!link) {
        export->pass = DT_COUNT(passes);
        return true;
    }
    return (export->copy = dt_world_create(world->commons)) != NULL;
}

// False if memory ran out.
static bool go_on(const dt_world *world, dt_export *export) {
    dt_begin(export->copy);
    dt_buffer_clear(&export->copy->log);
    if (!passes[export->pass](world, export)) {
        export->pass++;
        export->index = 0;
    }
    return !dt_world_is_broken(export->copy);
}

dt_progress dt_export_prepare(const dt_world *world, dt_export *export, dt_buffer *item) {
    for (int i = 0; export->pass < DT_COUNT(passes) && !item->failed; i++) {
        if (i == ITEMS_PER_STEP) {
            return DT_MORE;
        }
        item->failed = !(export->copy ? go_on(world, export) : look_at_run(world, export));
    }
    return DT_DONE;
}

dt_progress dt_export_end(dt_export *export) {
    if (export->copy && dt_world_demolish(export->copy) == DT_MORE) {
        return DT_MORE;
    }
    export->copy = NULL;
    return DT_DONE;
}
