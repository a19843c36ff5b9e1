// Co-op holds. The object keeps the progress, so that it can outlast every holder; each holder's
// run shows a copy.
#include "query/claims.h"
#include "rules/pipeline.h"

enum { GROUP_MAX = 32 };

typedef struct group {
    dt_run *runs[GROUP_MAX]; // The longest holder first.
    size_t count;
    int64_t hold_ms;
} group;

static group gather(const dt_object *object, dt_bytes command, dt_stage stage) {
    group found = {.count = 0};
    DT_EACH_RUN (run, object) {
        const dt_run_view *view = &run->stored.view;
        if (!dt_is_in_group(run, command) || view->stage != stage ||
            view->taps < view->taps_needed || found.count == GROUP_MAX) {
            continue;
        }
        size_t place = found.count++;
        for (; place && found.runs[place - 1]->stored.held_since > run->stored.held_since;
             place--) {
            found.runs[place] = found.runs[place - 1];
        }
        found.runs[place] = run;
        dt_raise(&found.hold_ms, view->hold_ms);
    }
    return found;
}

static int64_t progress_now(const dt_world *world, const dt_object *object, dt_bytes command) {
    DT_EACH_ITEM (bag, dt_object_commands(object).progress) {
        dt_progress_record record;
        if (dt_layout_read(&dt_progress_layout, bag, &record) &&
            dt_bytes_equal(record.command, command)) {
            int64_t rate = (record.rate > 0) - (record.rate < 0);
            int64_t progress = record.progress_ms + rate * (dt_now(world) - record.at);
            return progress > 0 ? progress : 0;
        }
    }
    return 0;
}

static void store_progress(dt_world *world, dt_object *object, const dt_progress_record *record) {
    dt_commands_record commands = dt_object_commands(object);
    dt_buffer *list = &world->scratch;
    dt_buffer_clear(list);
    DT_EACH_ITEM (bag, commands.progress) {
        dt_progress_record other;
        if (dt_layout_read(&dt_progress_layout, bag, &other) &&
            !dt_bytes_equal(other.command, record->command)) {
            dt_items_add(list, bag);
        }
    }
    if (record->progress_ms || record->rate) {
        size_t mark = dt_items_open(list);
        dt_layout_write(list, &dt_progress_layout, record);
        dt_bag_close(list, mark);
    }
    if (dt_expect(world, !list->failed) &&
        !dt_bytes_equal(dt_buffer_bytes(list), commands.progress)) {
        commands.progress = dt_buffer_bytes(list);
        dt_put(world, DT_RECORD_COMMANDS, &commands);
    }
}

void dt_forget_progress(dt_world *world, dt_object *object, dt_bytes command) {
    store_progress(world, object, &(dt_progress_record){.command = command});
}

static void show_progress(dt_world *world, dt_run *run, const group *holders,
                          const dt_progress_record *progress) {
    dt_run_record next = run->stored;
    if (progress->rate > 0) {
        next.due = next.view.stage_end = dt_now(world) + holders->hold_ms - progress->progress_ms;
    } else if (next.view.rate > 0) {
        next.view.stage_end = 0;
        next.due = dt_now(world) + run->params.timeout_ms;
    }
    next.view.progress_ms = progress->progress_ms;
    next.view.progress_at = progress->at;
    next.view.rate = progress->rate;
    next.view.holders = (int64_t)holders->count;
    dt_store_run(world, &next);
}

void dt_regroup(dt_world *world, dt_object *object, const dt_definition *params, dt_run *joiner) {
    if (joiner) {
        // Ties within a millisecond go to whoever came first.
        dt_run_record next = joiner->stored;
        next.order = next.held_since = world->counters.deadlines + 1;
        dt_store_run(world, &next);
    }
    dt_coop coop = dt_coop_of(params);
    group holders = gather(object, params->id, DT_STAGE_INPUT);
    dt_progress_record progress = {params->id, progress_now(world, object, params->id),
                                   dt_now(world)};
    if ((int64_t)holders.count >= coop.min) {
        progress.rate = 1;
    } else if (coop.on_release == DT_RELEASE_RESET) {
        progress.progress_ms = 0;
    } else if (coop.on_release == DT_RELEASE_DECAY && progress.progress_ms) {
        progress.rate = -1;
    }
    store_progress(world, object, &progress);
    // Only the holders' copy stops at their hold: the rest is owed to any with a longer one.
    if (progress.rate > 0 && progress.progress_ms > holders.hold_ms) {
        progress.progress_ms = holders.hold_ms;
    }
    for (size_t i = 0; i < holders.count; i++) {
        show_progress(world, holders.runs[i], &holders, &progress);
    }
    for (size_t i = 0; i < holders.count; i++) {
        dt_mark_stage(world, holders.runs[i]);
    }
    if (progress.rate > 0 && progress.progress_ms == holders.hold_ms && holders.count) {
        dt_complete_group(world, holders.runs[0]);
    }
}

// One who drops out may set off effects that fail those who had passed, so all are judged again.
static void drop_those_who_fail(dt_world *world, group *members) {
    for (size_t before = 0; before != members->count;) {
        before = members->count;
        members->count = 0;
        for (size_t i = 0; i < before; i++) {
            dt_reason cause = dt_recheck(world, members->runs[i]);
            if (cause) {
                dt_drop_out(world, members->runs[i], DT_REASON_LOST, cause);
            } else {
                members->runs[members->count++] = members->runs[i];
            }
        }
    }
}

// The whole group plays the longest holder's payload times, so that it commits as one.
static bool start_payload(dt_world *world, const group *members, const dt_timing *timing) {
    bool is_manual = timing->kind == DT_PLAY_MANUAL;
    for (size_t i = 0; i < members->count; i++) {
        dt_run_record next = members->runs[i]->stored;
        next.view.progress_ms = members->hold_ms;
        next.view.progress_at = dt_now(world);
        next.view.rate = 0;
        dt_store_run(world, &next);
        dt_enter_stage(world, members->runs[i], DT_STAGE_PAYLOAD,
                       is_manual ? -1 : timing->commit_ms);
        dt_mark_stage(world, members->runs[i]);
    }
    return is_manual || timing->commit_ms;
}

void dt_complete_group(dt_world *world, dt_run *member) {
    dt_object *object = member->object;
    const dt_definition *params = &member->params;
    const dt_stage stage = member->stored.view.stage;
    group members = gather(object, params->id, stage);
    dt_timing timing = dt_timing_of(members.count ? &members.runs[0]->params : params);
    if (stage == DT_STAGE_INPUT && timing.is_timed) {
        dt_forget_progress(world, object, params->id);
        if (start_payload(world, &members, &timing)) {
            return;
        }
    }
    drop_those_who_fail(world, &members);
    if (members.count && (int64_t)members.count >= dt_coop_of(params).min) {
        dt_forget_progress(world, object, params->id);
        for (size_t i = 0; timing.kind == DT_PLAY_ABILITY && i < members.count; i++) {
            dt_hand_off(world, members.runs[i]);
        }
        if (timing.kind != DT_PLAY_ABILITY) {
            dt_commit_together(world, members.runs, members.count);
        }
    } else if (stage == DT_STAGE_INPUT && !timing.is_timed) {
        dt_regroup(world, object, params, NULL);
    } else {
        for (size_t i = 0; i < members.count; i++) {
            dt_drop_out(world, members.runs[i], DT_REASON_LOST, DT_REASON_NONE);
        }
    }
}
