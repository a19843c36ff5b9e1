#include "rules/transaction.h"

#include "rules/areas.h"
#include "rules/effects.h"
#include "rules/moves.h"
#include "rules/pipeline.h"
#include "rules/targets.h"
#include "rules/write.h"

#define DIRTY(world) DT_ARRAY((world)->transaction.dirty, dt_dirty)

void dt_begin(dt_world *world) {
    if (world->deferred_nodes || world->deferred_objects) {
        dt_free_deferred(world);
    }
    world->transaction.has_event = world->transaction.has_instigators = false;
}

dt_dirty *dt_mark_dirty(dt_world *world, dt_object *object) {
    dt_transaction *transaction = &world->transaction;
    if (!object->dirty_at) {
        // Its state event is applied by handle.
        __builtin_prefetch(DT_ARRAY(world->slots, dt_object *) + object->handle);
        dt_buffer_add(&transaction->dirty, &(dt_dirty){.object = object}, sizeof(dt_dirty));
        if (!dt_expect(world, !transaction->dirty.failed)) {
            return NULL;
        }
        object->dirty_at = (uint32_t)DT_LENGTH(transaction->dirty, dt_dirty);
    }
    dt_dirty *dirty = &DIRTY(world)[object->dirty_at - 1];
    if (!dirty->waiting && (object->activity || dt_reacts_to(object, DT_ON_CHANGED))) {
        dirty->waiting = true;
        dt_buffer_add(&transaction->worklist, &object->dirty_at, sizeof object->dirty_at);
        dt_expect(world, !transaction->worklist.failed);
    }
    if (world->sweeps.by_action.list.count) {
        dt_note_write(world, object);
    }
    return dirty;
}

DT_APART void dt_drain(dt_world *world) {
    dt_transaction *transaction = &world->transaction;
    while (transaction->worked < DT_LENGTH(transaction->worklist, uint32_t) && !world->broken) {
        uint32_t place = DT_ARRAY(transaction->worklist, uint32_t)[transaction->worked++];
        dt_dirty *entry = &DIRTY(world)[place - 1];
        dt_dirty dirty = *entry;
        entry->waiting = entry->changed = entry->was_disabled = entry->lost_command = false;
        entry->has_retagged_run = false;
        if (dirty.was_disabled || dirty.lost_command) {
            dt_cancel_runs(world, dirty.object, !dirty.was_disabled);
        }
        if (dirty.has_retagged_run) {
            dt_judge_retagged_runs(world, dirty.object);
        }
        if (dirty.changed && dt_reacts_to(dirty.object, DT_ON_CHANGED)) {
            dt_fire_changed(world, &dirty);
        }
        // A queue moves last, once nothing more is going to happen to the object.
        if (!DIRTY(world)[place - 1].waiting) {
            dt_move_queue(world, dirty.object);
        }
    }
    transaction->worklist.size = transaction->worked = 0;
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
static void close_event(dt_world *world, const dt_event *event, size_t mark, bool is_grant) {
    dt_buffer *log = &world->log;
    if (!log->failed) {
        dt_bytes grant = {log->data + mark, is_grant ? log->size - mark : 0};
        dt_expect(world, dt_apply_event(world, event, grant));
    }
    dt_bag_close(log, mark);
}

void dt_emit_event(dt_world *world, dt_event *event) {
    if (!world->transaction.is_silent) {
        size_t mark = open_event(world, event);
        dt_layout_write(&world->log, &dt_event_layout, event);
        close_event(world, event, mark, false);
    }
}

// For a change that no subscriber can see.
DT_APART static void restate_object(dt_world *world, const dt_object *object) {
    dt_object_record record = dt_object_as_record(object);
    dt_design_log(world, object->spec->shared);
    dt_restate(world, DT_RECORD_OBJECT, &record);
}

// To players, a secret that is enabled or disabled comes or goes. False if this one does neither.
DT_APART static bool publish_as_secret(dt_world *world, const dt_object *object,
                                       const dt_event *change) {
    bool conceals = change->state.phase == DT_PHASE_DISABLED;
    if (conceals == dt_conceals(object) || world->transaction.is_silent ||
        dt_object_is_concealed(dt_parent_of(world, object))) {
        return false;
    }
    dt_emit_about(world, object,
                  &(dt_event){.type = DT_EVENT_STATE,
                              .is_concealed = conceals,
                              .was_concealed = !conceals,
                              .state = change->state,
                              .previous = change->previous,
                              .absence = change->absence,
                              .restamped = change->restamped},
                  (dt_lineage){0});
    return true;
}

static void publish_state(dt_world *world, const dt_dirty *dirty) {
    dt_object *object = dirty->object;
    const dt_state *old = &object->state;
    int64_t end;
    dt_phase phase = dt_phase_now(object, NULL, &end);
    bool restamped = phase != old->phase || end != old->phase_end;
    if (!restamped && object->value == old->value) {
        if (dirty->has_new_absence) {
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
    bool is_secret = dt_design_of(object)->fields.secret;
    if (!is_secret || !publish_as_secret(world, object, &event)) {
        size_t mark = open_event(world, &event);
        dt_state_event_write(&world->log, &event);
        if (is_secret || world->children.list.count) {
            dt_log_kin(world, object);
        }
        close_event(world, &event, mark, false);
    }
    if (world->watchers.list.count) {
        dt_wake_watchers(world, object);
    }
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
        size_t mark = open_event(world, &event);
        dt_event_head_write(&world->log, &event);
        dt_buffer_add_bytes(&world->log, bag);
        if (world->settings.public_runs || head.type == DT_EVENT_ENTERED ||
            head.type == DT_EVENT_LEFT) {
            dt_log_concealment(world,
                               dt_object_find(world, dt_bag_bytes(bag, DT_EVENT_TAG_OBJECT)));
        }
        close_event(world, &event, mark, head.grants);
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
    for (size_t i = 0; i < DT_LENGTH(transaction->dirty, dt_dirty); i++) {
        dt_object *object = DIRTY(world)[i].object;
        object->dirty_at = 0;
        if (dt_first_run(object)) {
            dt_fix_headings(world, object);
        }
        if (world->occupants.list.count) {
            dt_notice_vacancy(world, object);
        }
        publish_state(world, &DIRTY(world)[i]);
    }
    transaction->dirty.size = 0;
    emit_late_events(world);
}

void dt_end(dt_world *world) {
    dt_settle(world);
    if (world->chain.steps) {
        dt_end_chain(world);
    }
}

void dt_begin_another(dt_world *world) {
    dt_end(world);
    world->transaction.has_event = world->transaction.has_instigators = false;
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

static void add_if_any(dt_buffer *bag, uint32_t tag, dt_bytes value) {
    if (value.size) {
        dt_bag_add_bytes(bag, tag, value);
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
    bool grants = facts && facts->trade;
    if (grants) {
        add_if_any(late, DT_EVENT_TAG_ITEM, facts->trade->item);
        add_if_any(late, DT_EVENT_TAG_ITEMS, facts->trade->items);
        add_if_any(late, DT_EVENT_TAG_COST, facts->trade->cost);
        add_if_any(late, DT_EVENT_TAG_CUSTOM, facts->fields->custom);
    }
    if (facts) {
        dt_bag_add_integer(late, DT_EVENT_TAG_UNIX_MS, world->commons->unix_ms);
    }
    if (type == DT_EVENT_COMMITTED && world->settings.audit_ms) {
        dt_bag_add_integer(late, DT_EVENT_TAG_AUDIT_MS, world->settings.audit_ms);
        world->stats.audited++;
    }
    if (facts && facts->participants.size) {
        dt_bag_add_bytes(late, DT_EVENT_TAG_PARTICIPANTS, facts->participants);
    }
    if (world->settings.public_runs) {
        dt_bag_add_integer(late, DT_EVENT_TAG_PUBLIC, true);
    }
    close_late(late, mark, (late_head){run->id.number, 0, type, grants});
}

void dt_announce_tags(dt_world *world, dt_bytes actor, dt_holdings holdings) {
    dt_buffer *late = &world->transaction.late_events;
    size_t mark = open_late(late);
    dt_bag_add_bytes(late, DT_EVENT_TAG_ACTOR, actor);
    dt_bag_add_bytes(late, DT_EVENT_TAG_TAGS, holdings.tags);
    add_if_any(late, DT_EVENT_TAG_COUNTS, holdings.counts);
    close_late(late, mark, (late_head){.type = DT_EVENT_TAGS});
}

void dt_announce_passage(dt_world *world, dt_event_type type, const dt_object *object,
                         dt_bytes actor) {
    dt_buffer *late = &world->transaction.late_events;
    size_t mark = open_late(late);
    dt_bag_add_bytes(late, DT_EVENT_TAG_OBJECT, dt_spec_id(object->spec));
    add_if_any(late, DT_EVENT_TAG_OBJECT_TAGS, dt_design_of(object)->fields.tags);
    if (world->settings.public_runs) {
        dt_bag_add_integer(late, DT_EVENT_TAG_PUBLIC, true);
    }
    dt_bag_add_bytes(late, DT_EVENT_TAG_ACTOR, actor);
    close_late(late, mark, (late_head){.type = type});
}
