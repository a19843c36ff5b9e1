#include "rules/transaction.h"

#include "rules/effects.h"
#include "rules/pipeline.h"

#define TOUCHES(world) DT_ARRAY((world)->transaction.touches, dt_touch)

void dt_begin(dt_world *world) {
    if (world->litter || world->object_litter) {
        dt_clear_litter(world);
    }
    world->transaction.has_event = world->transaction.has_causes = false;
}

dt_touch *dt_touch_object(dt_world *world, dt_object *object) {
    dt_transaction *transaction = &world->transaction;
    if (!object->touch) {
        // Its state event is applied by handle.
        __builtin_prefetch(DT_ARRAY(world->slots, dt_object *) + object->handle);
        dt_buffer_add(&transaction->touches, &(dt_touch){.object = object}, sizeof(dt_touch));
        if (!dt_expect(world, !transaction->touches.failed)) {
            return NULL;
        }
        object->touch = (uint32_t)DT_LENGTH(transaction->touches, dt_touch);
    }
    dt_touch *touch = &TOUCHES(world)[object->touch - 1];
    if (!touch->waiting && (object->activity || object->spec->shared->reacts)) {
        touch->waiting = true;
        dt_buffer_add(&transaction->worklist, &object->touch, sizeof object->touch);
        dt_expect(world, !transaction->worklist.failed);
    }
    return touch;
}

DT_APART void dt_drain(dt_world *world) {
    dt_transaction *transaction = &world->transaction;
    while (transaction->worked < DT_LENGTH(transaction->worklist, uint32_t) && !world->broken) {
        uint32_t place = DT_ARRAY(transaction->worklist, uint32_t)[transaction->worked++];
        dt_touch *entry = &TOUCHES(world)[place - 1];
        dt_touch touch = *entry;
        entry->waiting = entry->changed = entry->was_disabled = entry->lost_command = false;
        entry->has_retagged_run = false;
        if (touch.was_disabled || touch.lost_command) {
            dt_cancel_runs(world, touch.object, !touch.was_disabled);
        }
        if (touch.has_retagged_run) {
            dt_judge_retagged_runs(world, touch.object);
        }
        if (touch.changed && touch.object->spec->shared->reacts) {
            dt_fire_changed(world, touch.object, touch.actor);
        }
        // A queue moves last, once nothing more is going to happen to the object.
        if (!TOUCHES(world)[place - 1].waiting) {
            dt_move_queue(world, touch.object);
        }
    }
    transaction->worklist.size = transaction->worked = 0;
}

static bool is_with(const dt_run *run, const dt_run *own) {
    const dt_run_view *view = &run->stored.view;
    return run == own || (own && own->object == run->object && view->is_coop &&
                          own->stored.view.is_coop && own->stored.view.stage != DT_STAGE_QUEUED &&
                          dt_bytes_equal(view->command, own->stored.view.command));
}

// Under a claim on the whole object, the first run past the queue is the holder or in its group.
static const dt_run *holder_of(const dt_object *object, const dt_run *own) {
    DT_EACH_RUN (run, object) {
        if (run->stored.view.stage == DT_STAGE_QUEUED || is_with(run, own)) {
            continue;
        }
        if (run->stored.claims && run->stored.claim_scope == DT_SCOPE_OBJECT) {
            return run;
        }
        // Only a run that is finishing can have been started under another definition.
        if (run->stored.view.stage != DT_STAGE_FINISHING) {
            break;
        }
    }
    return NULL;
}

dt_phase dt_phase_now(const dt_object *object, const dt_run *own, int64_t *end) {
    *end = 0;
    if (!object->activity) {
        return object->absence ? DT_PHASE_DISABLED : DT_PHASE_IDLE;
    }
    // One that is switched off does not come back with its respawn.
    const dt_timer *timer =
        object->absence == DT_ABSENT_TAKEN ? dt_own_timer(object, DT_TIMER_RESPAWN) : NULL;
    dt_phase phase = DT_PHASE_DISABLED;
    if (!object->absence) {
        const dt_run *holder = holder_of(object, own);
        timer = dt_own_timer(object, DT_TIMER_TRAVEL);
        phase = holder || timer ? DT_PHASE_BUSY : DT_PHASE_IDLE;
        if (holder && !(*end = holder->stored.view.stage_end)) {
            return phase;
        }
        if (phase == DT_PHASE_IDLE && (timer = dt_own_timer(object, DT_TIMER_COOLDOWN))) {
            phase = DT_PHASE_COOLDOWN;
        }
    }
    if (timer) {
        dt_raise(end, timer->deadline.at_ms);
    }
    return phase;
}

// Gives the event its place in history, and starts its record.
static size_t open_event(dt_world *world, dt_event *event) {
    event->seq = world->counters.seq + 1;
    event->at = dt_now(world);
    event->opens = !world->transaction.has_event;
    world->transaction.has_event = true;
    return dt_bag_open(&world->log, DT_RECORD_EVENT);
}

// Applies the event, and ends its record.
static void close_event(dt_world *world, const dt_event *event, size_t mark) {
    dt_buffer *log = &world->log;
    if (!log->failed) {
        dt_expect(world,
                  dt_apply_event(world, event, (dt_bytes){log->data + mark, log->size - mark}));
    }
    dt_bag_close(log, mark);
}

void dt_emit_event(dt_world *world, dt_event *event) {
    if (!world->transaction.is_silent) {
        size_t mark = open_event(world, event);
        dt_layout_write(&world->log, &dt_record_layouts[DT_RECORD_EVENT], event);
        close_event(world, event, mark);
    }
}

// For a change that no subscriber can see.
DT_APART static void restate_object(dt_world *world, const dt_object *object) {
    dt_object_record record = dt_object_as_record(object);
    dt_design_log(world, object->spec->shared);
    dt_restate(world, DT_RECORD_OBJECT, &record);
}

static void publish_state(dt_world *world, const dt_touch *touch) {
    dt_object *object = touch->object;
    const dt_state *old = &object->state;
    int64_t end;
    dt_phase phase = dt_phase_now(object, NULL, &end);
    bool restamped = phase != old->phase || end != old->phase_end;
    if (!restamped && object->value == old->value) {
        if (touch->has_new_absence) {
            restate_object(world, object);
        }
        return;
    }
    // Only the members that a state event has are set, since clearing the rest shows in a profile.
    dt_event event;
    event.type = DT_EVENT_STATE;
    event.object = dt_spec_id(object->spec);
    event.object_tags = dt_design_of(object)->fields.tags;
    event.handle = object->handle;
    event.state = (dt_state){object->value, phase, restamped ? dt_now(world) : old->phase_start,
                             end, old->serial + 1};
    event.previous = old->value;
    event.absence = object->absence;
    event.restamped = restamped;
    size_t mark = open_event(world, &event);
    dt_state_event_write(&world->log, &event);
    close_event(world, &event, mark);
}

// What applying a late event needs to know, kept in front of its bag.
typedef struct late_head {
    int64_t run_number;
    size_t size;
    dt_event_type type;
    bool grants;
} late_head;

static void emit_late_events(dt_world *world) {
    dt_buffer *late = &world->transaction.late_events;
    for (size_t at = 0; at < late->size && !late->failed;) {
        late_head head;
        memcpy(&head, late->data + at, sizeof head);
        dt_bytes bag = {late->data + at + sizeof head, head.size};
        dt_event event;
        event.type = head.type;
        event.run.id.number = head.run_number;
        event.item = head.grants ? dt_bag_bytes(bag, DT_EVENT_TAG_ITEM) : (dt_bytes){0};
        size_t mark = open_event(world, &event);
        dt_event_head_write(&world->log, &event);
        dt_buffer_add_bytes(&world->log, bag);
        close_event(world, &event, mark);
        at += sizeof head + head.size;
    }
    dt_expect(world, !late->failed);
    late->size = 0;
}

DT_FLAT void dt_settle(dt_world *world) {
    dt_transaction *transaction = &world->transaction;
    if (transaction->worklist.size) {
        dt_drain(world);
    }
    for (size_t i = 0; i < DT_LENGTH(transaction->touches, dt_touch); i++) {
        dt_object *object = TOUCHES(world)[i].object;
        object->touch = 0;
        if (dt_first_run(object)) {
            dt_fix_headings(world, object);
        }
        publish_state(world, &TOUCHES(world)[i]);
    }
    transaction->touches.size = 0;
    emit_late_events(world);
}

static size_t open_late(dt_buffer *late) {
    dt_buffer_add(late, &(late_head){0}, sizeof(late_head));
    return late->size;
}

static void close_late(dt_buffer *late, size_t mark, late_head head) {
    if (!late->failed) {
        head.size = late->size - mark;
        memcpy(late->data + mark - sizeof head, &head, sizeof head);
    }
}

DT_FLAT void dt_announce_run(dt_world *world, dt_event_type type, const dt_run_view *run,
                             dt_bytes object_tags, const dt_commit_facts *facts) {
    dt_buffer *late = &world->transaction.late_events;
    size_t mark = open_late(late);
    dt_run_view_write(late, run, object_tags);
    if (facts && facts->value) {
        dt_bag_add_integer(late, DT_EVENT_TAG_VALUE, facts->value);
    }
    if (facts && facts->item.size) {
        dt_bag_add_bytes(late, DT_EVENT_TAG_ITEM, facts->item);
    }
    if (facts && facts->participants.size) {
        dt_bag_add_bytes(late, DT_EVENT_TAG_PARTICIPANTS, facts->participants);
    }
    if (world->settings.public_runs) {
        dt_bag_add_integer(late, DT_EVENT_TAG_PUBLIC, true);
    }
    close_late(late, mark, (late_head){run->id.number, 0, type, facts && facts->item.size});
}

void dt_announce_tags(dt_world *world, dt_bytes actor, dt_bytes tags) {
    dt_buffer *late = &world->transaction.late_events;
    size_t mark = open_late(late);
    dt_bag_add_bytes(late, DT_EVENT_TAG_ACTOR, actor);
    dt_bag_add_bytes(late, DT_EVENT_TAG_TAGS, tags);
    close_late(late, mark, (late_head){.type = DT_EVENT_TAGS});
}
