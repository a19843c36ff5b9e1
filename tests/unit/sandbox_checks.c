#include "sandbox_checks.h"

#include "api/present.h"
#include "rules/transaction.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { LINE_BYTES = 1024 };

static char fault[3 * LINE_BYTES];

static const char *blame(dt_bytes id, const char *what) {
    snprintf(fault, sizeof fault, "'%.*s' %s", DT_PRINT(id), what);
    return fault;
}

static const char *audit_runs(const dt_object *object) {
    bool has_deadline = object->activity && object->activity->timers.count;
    bool has_queue = false;
    DT_EACH_RUN (run, object) {
        dt_stage stage = run->stored.view.stage;
        if (run->actor->run != run || (stage == DT_STAGE_QUEUED) != !run->deadline.position) {
            return "has a run that its actor does not know, or that nothing will end";
        }
        if (stage < DT_STAGE_FINISHING &&
            !(!object->absence && dt_object_command_is_enabled(object, run->stored.view.command))) {
            return "is disabled, and has a run that has yet to commit";
        }
        has_queue |= stage == DT_STAGE_QUEUED;
        has_deadline |= stage != DT_STAGE_QUEUED;
    }
    return has_queue && !has_deadline ? "has a queue that waits for nothing" : NULL;
}

static const char *audit_object(const dt_object *object) {
    int64_t end;
    if (object->touch || object->value != object->state.value ||
        dt_phase_now(object, NULL, &end) != object->state.phase || end != object->state.phase_end) {
        return "has a state that no event has told of";
    }
    if (dt_design_of(object)->kind == DT_KIND_PICKUP &&
        (object->value & 1) != (dt_own_timer(object, DT_TIMER_GRACE) != NULL)) {
        return "is taken and has no grace, or the other way round";
    }
    return audit_runs(object);
}

const char *sandbox_audit(const sandbox *box) {
    const dt_world *world = box->world;
    size_t count = 0;
    for (const dt_object *object = dt_world_object_after(world, (dt_bytes){0}); object;
         object = dt_world_object_after(world, dt_object_id(object)), count++) {
        const char *what = audit_object(object);
        if (what) {
            return blame(dt_object_id(object), what);
        }
    }
    DT_LIST_EACH (link, &world->actors.list) {
        const dt_actor *actor = DT_CONTAINER(link, dt_actor, named.link);
        if (!actor->tags && !actor->run && !actor->timers.count && !actor->presence) {
            return blame(actor->named.id, "is an actor of whom nothing is known");
        }
    }
    if (world->transaction.touches.size || world->transaction.late_events.size) {
        return "a transaction is still open";
    }
    return count == world->objects.count ? NULL : "the list of objects leaves some out";
}

// The digest: one line for each thing that a world stores, sorted.

__attribute__((format(printf, 2, 3))) static void add_line(dt_buffer *lines, const char *format,
                                                           ...) {
    char *line = dt_buffer_reserve(lines, LINE_BYTES);
    MUST(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, LINE_BYTES, format, arguments);
    va_end(arguments);
    lines->size += LINE_BYTES;
}

static unsigned hash(dt_bytes bytes) {
    return (unsigned)dt_hash(bytes, 0);
}

static void add_object(dt_buffer *lines, const dt_object *object) {
    const dt_state *state = &object->state;
    const dt_design *design = dt_design_of(object);
    dt_marks_record marks = dt_object_marks(object);
    add_line(lines,
             "object %.*s handle %u value %d phase %d %" PRId64 "..%" PRId64 " serial %" PRId64
             " enabled %d origin %d listed %d bags %x %x %x scale %a marks %x %x indexes %d",
             DT_PRINT(dt_object_id(object)), object->handle, object->value, state->phase,
             state->phase_start, state->phase_end, state->serial, object->absence, object->origin,
             object->listed, hash(object->spec->shared->authored), hash(design->resolved),
             hash(dt_spec_own(object->spec)), design->scale, hash(marks.disabled_commands),
             hash(marks.progress), object->member_count);
}

static void add_run(dt_buffer *lines, const dt_run *run) {
    const dt_run_record *stored = &run->stored;
    dt_run_view view;
    dt_run_show(run, &view);
    dt_buffer json = {0};
    dt_present_run(&json, &view);
    add_line(lines,
             "run %" PRId64 " shown %x due %" PRId64 " order %" PRId64 " payload %" PRId64
             " held %" PRId64 " flags %d%d%d%d%d%d bags %x %x %x",
             view.id.number, hash(dt_buffer_bytes(&json)), stored->due, stored->order,
             stored->payload_start, stored->held_since, stored->claim_scope, stored->claims,
             stored->started, stored->arrived, stored->detached, run->object != NULL,
             hash(stored->terms), hash(stored->actor_tags), hash(stored->object_tags));
    dt_buffer_free(&json);
}

static void add_things(dt_buffer *lines, const dt_world *world) {
    for (size_t handle = 0; handle < DT_LENGTH(world->slots, dt_object *); handle++) {
        if (dt_object_at(world, handle)) {
            add_object(lines, dt_object_at(world, handle));
        }
    }
    DT_LIST_EACH (link, &world->presets.in_order) {
        add_line(lines, "preset %x", hash(dt_preset_bag(link)));
    }
    dt_bytes blocker;
    for (const void *place = NULL; dt_world_next_blocker(world, &place, &blocker);) {
        add_line(lines, "blocker %x", hash(blocker));
    }
    DT_LIST_EACH (link, &world->destroyed.list) {
        add_line(lines, "destroyed %.*s", DT_PRINT(DT_CONTAINER(link, dt_named, link)->id));
    }
    DT_LIST_EACH (link, &world->tag_groups.list) {
        const dt_group *group = DT_CONTAINER(link, dt_group, named.link);
        add_line(lines, "tag %.*s on %zu", DT_PRINT(group->named.id), group->members.count);
    }
}

static void add_activity(dt_buffer *lines, const dt_world *world) {
    DT_LIST_EACH (link, &world->actors.list) {
        const dt_actor *actor = DT_CONTAINER(link, dt_actor, named.link);
        if (actor->tags || actor->run || actor->timers.count) {
            add_line(lines, "actor %.*s tags %x run %d timers %zu", DT_PRINT(actor->named.id),
                     hash(dt_block_bytes(actor->tags)), actor->run != NULL, actor->timers.count);
        }
    }
    DT_LIST_EACH (link, &world->runs.list) {
        add_run(lines, DT_CONTAINER(link, dt_run, link));
    }
    DT_LIST_EACH (link, &world->timers.list) {
        const dt_timer *timer = DT_CONTAINER(link, dt_timer, link);
        add_line(lines, "timer %d on %.*s scope %x for %.*s due %" PRId64 " order %" PRIu64 " %d",
                 timer->key.kind, DT_PRINT(timer->key.object), hash(timer->key.scope),
                 DT_PRINT(timer->key.actor), timer->deadline.at_ms, timer->deadline.order,
                 timer->object != NULL);
    }
}

static void add_history(dt_buffer *lines, const dt_world *world, int64_t now) {
    for (size_t i = 0; i < DT_LENGTH(world->terms, dt_term); i++) {
        const dt_term *term = &DT_ARRAY(world->terms, dt_term)[i];
        add_line(lines, "term %zu is %" PRIx64 " from %" PRId64, i, term->id, term->seq);
    }
    DT_LIST_EACH (link, &world->memos.list) {
        dt_memo_record memo = dt_memo_as_record(world, DT_CONTAINER(link, dt_memo, link));
        if (memo.expires >= now) {
            add_line(lines, "memo %x is %x until %" PRId64, hash(memo.key), hash(memo.value),
                     memo.expires);
        }
    }
    DT_LIST_EACH (link, &world->consumers.list) {
        const dt_consumer *consumer = DT_CONTAINER(link, dt_consumer, named.link);
        add_line(lines, "consumer %.*s at %" PRId64, DT_PRINT(consumer->named.id), consumer->seq);
    }
    for (const dt_grant *grant = dt_grant_after(world, 0); grant;
         grant = dt_grant_after(world, grant->seq)) {
        add_line(lines, "grant %" PRId64 " %x", grant->seq, hash(dt_block_bytes(grant->event)));
    }
}

static int by_text(const void *a, const void *b) {
    return strcmp(a, b);
}

// A real clock moves without a record, so its time is left out.
static dt_buffer digest(const dt_world *world, int64_t now) {
    dt_buffer lines = {0};
    const dt_counters *counters = &world->counters;
    add_line(&lines,
             "world now %" PRId64 " seq %" PRId64 " runs %" PRId64 " deadlines %" PRId64
             " designs %" PRId64 " term %" PRIx64 " bags %x %x %x",
             world->settings.clock == DT_CLOCK_MANUAL ? counters->now : 0, counters->seq,
             counters->runs, counters->deadlines, counters->designs, world->term,
             hash(dt_block_bytes(world->settings_bag)), hash(dt_block_bytes(world->custom)),
             hash(dt_block_bytes(world->public_json)));
    add_things(&lines, world);
    add_activity(&lines, world);
    add_history(&lines, world, now);
    qsort(lines.data, lines.size / LINE_BYTES, LINE_BYTES, by_text);
    return lines;
}

// Each digest ends with its world's line, so two that differ do so before either is over.
const char *sandbox_compare_load(const sandbox *box, dt_bytes records) {
    sandbox *loaded = sandbox_load(records);
    if (!loaded) {
        return "the log does not load";
    }
    dt_buffer live = digest(box->world, dt_world_now(box->world));
    dt_buffer copy = digest(loaded->world, dt_world_now(box->world));
    const char *difference = NULL;
    for (size_t at = 0; at < live.size && !difference; at += LINE_BYTES) {
        if (strcmp(live.data + at, copy.data + at) != 0) {
            snprintf(fault, sizeof fault, "live: %s\nloaded: %s", live.data + at, copy.data + at);
            difference = fault;
        }
    }
    dt_buffer_free(&live);
    dt_buffer_free(&copy);
    sandbox_destroy(loaded);
    return difference;
}

void sandbox_present_events(dt_bytes records) {
    dt_buffer json = {0};
    for (dt_bytes record; dt_events_next(&records, &record); dt_buffer_clear(&json)) {
        dt_event event;
        MUST(dt_event_decode(record, &event));
        dt_present_event(&json, &event, &(dt_audience){.is_server = true});
    }
    MUST(records.size == 0);
    dt_buffer_free(&json);
}
