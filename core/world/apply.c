#include "world/apply.h"

// Cursors from more restarts ago than this get a snapshot.
enum { TERMS_MAX = 1024 };

typedef union any_record {
    dt_event event;
    dt_counters counters;
    dt_term term;
    dt_settings_record settings;
    dt_named_record named;
    dt_design_record design;
    dt_object_record object;
    dt_marks_record marks;
    dt_run_record run;
    dt_timer_record timer;
    dt_memo_record memo;
    dt_consumer_record consumer;
    dt_grant_record grant;
} any_record;

static bool apply_counters(dt_world *world, const dt_counters *record) {
    dt_counters *counters = &world->counters;
    dt_raise(&counters->now, record->now);
    dt_raise(&counters->seq, record->seq);
    dt_raise(&counters->runs, record->runs);
    dt_raise(&counters->deadlines, record->deadlines);
    dt_raise(&counters->designs, record->designs);
    dt_raise(&counters->resumed_at, record->resumed_at);
    dt_raise(&counters->downtime, record->downtime);
    counters->life = record->life ? record->life : counters->life;
    return true;
}

// A checkpoint states every term again, oldest first, which leaves their order as it was.
static bool apply_term(dt_world *world, const dt_term *record) {
    dt_term *terms = DT_ARRAY(world->terms, dt_term);
    size_t count = DT_LENGTH(world->terms, dt_term);
    for (size_t i = 0; i < count; i++) {
        if (terms[i].id == record->id) {
            return true;
        }
    }
    if (count == TERMS_MAX) {
        world->terms.size -= sizeof *terms;
        memmove(terms, terms + 1, world->terms.size);
    }
    dt_buffer_add(&world->terms, record, sizeof *record);
    world->term = record->id;
    if (!world->counters.life) {
        world->counters.life = record->id + 1;
    }
    return !world->terms.failed;
}

static bool apply_settings(dt_world *world, const dt_settings_record *record) {
    if (!dt_block_set(world, &world->settings_bag, record->settings) ||
        !dt_block_set(world, &world->custom, record->custom) ||
        !dt_block_set(world, &world->public_json, record->public_json)) {
        return false;
    }
    dt_bytes bag = dt_block_bytes(world->settings_bag);
    dt_unpack(&dt_settings_shape, bag, 1, &world->settings);
    world->scale = world->settings.units_per_meter / 100;
    dt_unpack(&dt_settings_shape, bag, world->scale, &world->settings);
    world->file_hash = record->file_hash;
    world->exists = true;
    return true;
}

static bool apply_preset(dt_world *world, const dt_named_record *record) {
    if (record->removed) {
        dt_presets_remove(&world->presets, record->id);
        return true;
    }
    return dt_expect(world, dt_presets_put(&world->presets, record->content));
}

static bool apply_destroyed(dt_world *world, const dt_named_record *record) {
    dt_named *known = dt_registry_find(world, &world->destroyed, record->id);
    if (known && record->removed) {
        dt_registry_discard(world, &world->destroyed, known);
    }
    return known || record->removed ||
           dt_registry_add(world, &world->destroyed, record->id, sizeof(dt_named));
}

bool dt_apply_event(dt_world *world, const dt_event *event, dt_bytes record) {
    if (event->seq != world->counters.seq + 1) {
        return false;
    }
    world->counters.seq = event->seq;
    dt_raise(&world->counters.now, event->at);
    if (event->type == DT_EVENT_STATE) {
        dt_object *object = dt_object_at(world, event->handle);
        if (object) {
            dt_apply_state(object, &event->state, event->absence);
        }
        return true;
    }
    dt_raise(&world->counters.runs, event->run.id.number);
    return !event->item.size || dt_apply_grant(world, &(dt_grant_record){event->seq, record});
}

static bool apply(dt_world *world, dt_record_type type, const void *record) {
    switch (type) {
    case DT_RECORD_COUNTERS:
        return apply_counters(world, record);
    case DT_RECORD_TERM:
        return apply_term(world, record);
    case DT_RECORD_SETTINGS:
        return apply_settings(world, record);
    case DT_RECORD_PRESET:
        return apply_preset(world, record);
    case DT_RECORD_BLOCKER:
        return dt_apply_blocker(world, record);
    case DT_RECORD_DESIGN:
        return dt_apply_design(world, record);
    case DT_RECORD_OBJECT:
        return dt_apply_object(world, record);
    case DT_RECORD_MARKS:
        return dt_apply_marks(world, record);
    case DT_RECORD_REMOVAL:
        return dt_apply_removal(world, record);
    case DT_RECORD_DESTROYED:
        return apply_destroyed(world, record);
    case DT_RECORD_ACTOR:
        return dt_apply_actor(world, record);
    case DT_RECORD_RUN:
        return dt_apply_run(world, record);
    case DT_RECORD_TIMER:
        return dt_apply_timer(world, record);
    case DT_RECORD_MEMO:
        return world->is_replica || dt_apply_memo(world, record);
    case DT_RECORD_CONSUMER:
        return dt_apply_consumer(world, record);
    case DT_RECORD_GRANT:
        return dt_apply_grant(world, record);
    default:
        return false;
    }
}

void dt_restate(dt_world *world, dt_record_type type, const void *record) {
    size_t mark = dt_bag_open(&world->log, type);
    dt_layout_write(&world->log, &dt_record_layouts[type], record);
    dt_bag_close(&world->log, mark);
}

DT_APART bool dt_put(dt_world *world, dt_record_type type, const void *record) {
    dt_restate(world, type, record);
    return dt_expect(world, apply(world, type, record));
}

bool dt_world_replay(dt_world *world, dt_bytes *records) {
    world->loading |= !world->is_replica;
    dt_clear_litter(world);
    dt_bag_field field;
    any_record record;
    if (!dt_bag_next(records, &field) || field.wire != DT_WIRE_BYTES || field.tag == 0 ||
        field.tag >= DT_RECORD_TYPE_COUNT ||
        !dt_layout_read(&dt_record_layouts[field.tag], field.bytes, &record)) {
        return false;
    }
    return field.tag == DT_RECORD_EVENT ? dt_apply_event(world, &record.event, field.bytes)
                                        : apply(world, (dt_record_type)field.tag, &record);
}
