// A checkpoint is written into the log itself. Each piece states things as they are at that place
// in the log, so live changes may come between pieces. Objects come before what refers to them.
#include "world/apply.h"

enum { ENTITY_BYTES = 32, RUN_BYTES = 128, TIMER_BYTES = 48 };

// Each states one more thing, and returns false when there is none.
typedef bool section(dt_world *world);

static dt_link *take(dt_list *list) {
    dt_link *link = list->cursor;
    if (link) {
        list->cursor = link->next;
    }
    return link;
}

static bool state_named(dt_world *world, dt_record_type type, dt_bytes id, dt_bytes content) {
    dt_restate(world, type, &(dt_named_record){id, content});
    return true;
}

static bool next_preset(dt_world *world) {
    dt_link *link = take(&world->presets.in_order);
    return link && state_named(world, DT_RECORD_PRESET, (dt_bytes){0}, dt_preset_bag(link));
}

static bool next_blocker(dt_world *world) {
    dt_link *link = take(&world->blockers.list);
    const dt_placed_blocker *blocker =
        link ? DT_CONTAINER(link, dt_placed_blocker, named.link) : NULL;
    return blocker &&
           state_named(world, DT_RECORD_BLOCKER, blocker->named.id, dt_block_bytes(blocker->bag));
}

static bool next_destroyed(dt_world *world) {
    dt_link *link = take(&world->destroyed.list);
    return link && state_named(world, DT_RECORD_DESTROYED, DT_CONTAINER(link, dt_named, link)->id,
                               (dt_bytes){0});
}

static bool next_object(dt_world *world) {
    if (world->checkpoint.handle >= DT_LENGTH(world->slots, dt_object *)) {
        return false;
    }
    dt_object *object = dt_object_at(world, world->checkpoint.handle++);
    if (object) {
        dt_design_log(world, object->spec->shared);
        dt_object_record record = dt_object_as_record(object);
        dt_restate(world, DT_RECORD_OBJECT, &record);
        dt_marks_record marks = dt_object_marks(object);
        if (marks.disabled_commands.size || marks.progress.size) {
            dt_restate(world, DT_RECORD_MARKS, &marks);
        }
    }
    return true;
}

static bool next_actor(dt_world *world) {
    dt_link *link = take(&world->actors.list);
    const dt_actor *actor = link ? DT_CONTAINER(link, dt_actor, named.link) : NULL;
    return actor && (!actor->tags || state_named(world, DT_RECORD_ACTOR, actor->named.id,
                                                 dt_block_bytes(actor->tags)));
}

static bool next_run(dt_world *world) {
    dt_link *link = take(&world->runs.list);
    if (link) {
        dt_restate(world, DT_RECORD_RUN, &DT_CONTAINER(link, dt_run, link)->stored);
    }
    return link != NULL;
}

static bool next_timer(dt_world *world) {
    dt_link *link = take(&world->timers.list);
    if (link) {
        const dt_timer *timer = DT_CONTAINER(link, dt_timer, link);
        dt_timer_record record = {timer->key, timer->deadline.at_ms,
                                  (int64_t)timer->deadline.order};
        dt_restate(world, DT_RECORD_TIMER, &record);
    }
    return link != NULL;
}

// Those made since the checkpoint began are in its log already, and stand last in the list.
static bool next_memo(dt_world *world) {
    dt_link *link = take(&world->memos.list);
    dt_memo *memo = link ? DT_CONTAINER(link, dt_memo, link) : NULL;
    if (!memo || memo->logged_in == (uint16_t)world->checkpoint.number) {
        return false;
    }
    memo->logged_in = (uint16_t)world->checkpoint.number;
    dt_memo_record record = dt_memo_as_record(world, memo);
    dt_restate(world, DT_RECORD_MEMO, &record);
    return true;
}

static bool next_grant(dt_world *world) {
    const dt_grant *grant = dt_grant_after(world, world->checkpoint.grant_seq);
    if (grant) {
        world->checkpoint.grant_seq = grant->seq;
        dt_restate(world, DT_RECORD_GRANT,
                   &(dt_grant_record){grant->seq, dt_block_bytes(grant->event)});
    }
    return grant != NULL;
}

// A section's walk starts when it is reached, so that it takes in what was made meanwhile.
static void start_section(dt_world *world, int index) {
    dt_list *lists[] = {&world->presets.in_order, &world->blockers.list, &world->destroyed.list,
                        &world->actors.list,      &world->runs.list,     &world->timers.list,
                        &world->memos.list};
    for (size_t i = 0; i < DT_COUNT(lists); i++) {
        lists[i]->cursor = lists[i]->first;
    }
    world->checkpoint.section = index;
}

void dt_world_begin_checkpoint(dt_world *world) {
    world->checkpoint = (dt_checkpoint){.number = world->checkpoint.number + 1};
    start_section(world, 0);
    dt_restate(world, DT_RECORD_COUNTERS, &world->counters);
    for (size_t i = 0; i < DT_LENGTH(world->terms, dt_term); i++) {
        dt_restate(world, DT_RECORD_TERM, &DT_ARRAY(world->terms, dt_term)[i]);
    }
    dt_restate(world, DT_RECORD_SETTINGS,
               &(dt_settings_record){dt_block_bytes(world->settings_bag),
                                     dt_block_bytes(world->custom),
                                     dt_block_bytes(world->public_json), world->file_hash});
    // Before any commit, since a commit is kept only if a consumer needs it.
    DT_LIST_EACH (link, &world->consumers.list) {
        const dt_consumer *consumer = DT_CONTAINER(link, dt_consumer, named.link);
        dt_restate(world, DT_RECORD_CONSUMER,
                   &(dt_consumer_record){consumer->named.id, consumer->seq});
    }
}

dt_progress dt_world_continue_checkpoint(dt_world *world, size_t bytes) {
    static section *const sections[] = {next_preset, next_blocker, next_destroyed,
                                        next_object, next_actor,   next_run,
                                        next_timer,  next_memo,    next_grant};
    size_t end = world->log.size + bytes;
    while (world->checkpoint.section < (int)DT_COUNT(sections)) {
        if (world->log.size >= end || world->log.failed) {
            return DT_MORE;
        }
        if (!sections[world->checkpoint.section](world)) {
            start_section(world, world->checkpoint.section + 1);
        }
    }
    return DT_DONE;
}

size_t dt_world_weight(const dt_world *world) {
    size_t entities = world->objects.count + world->destroyed.list.count +
                      world->actors.list.count + world->presets.in_order.count * 8;
    return world->content_bytes + (size_t)world->memo_bytes + world->terms.size +
           entities * ENTITY_BYTES + world->runs.list.count * RUN_BYTES +
           world->timers.list.count * TIMER_BYTES;
}
