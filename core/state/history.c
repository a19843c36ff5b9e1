// Where a world stands in its history: its counters, its terms and its events.
#include "state/collections.h"

// Cursors from more restarts ago than this get a snapshot.
enum { TERMS_MAX = 1024 };

static bool apply_counters(dt_world *world, const void *stored) {
    const dt_counters *record = stored;
    dt_counters *counters = &world->counters;
    dt_raise(&counters->now, record->now);
    dt_raise(&counters->seq, record->seq);
    dt_raise(&counters->runs, record->runs);
    dt_raise(&counters->deadlines, record->deadlines);
    dt_raise(&counters->designs, record->designs);
    dt_raise(&counters->resumed_at, record->resumed_at);
    dt_raise(&counters->downtime, record->downtime);
    dt_raise(&counters->rolls, record->rolls);
    counters->life = record->life ? record->life : counters->life;
    counters->edition = record->edition ? record->edition : counters->edition;
    return true;
}

static void restate_counters(const void *item, dt_walk *walk) {
    const dt_world *world = item;
    walk->put(walk, DT_RECORD_COUNTERS, &world->counters);
}

const dt_collection dt_counters_collection = {&dt_counters_layout, apply_counters, dt_walk_once,
                                              restate_counters, .comes_first = true};

// A checkpoint states every term again, oldest first, which leaves their order as it was.
static bool apply_term(dt_world *world, const void *stored) {
    const dt_term *record = stored;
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

static const void *next_term(dt_walk *walk) {
    const dt_world *world = walk->world;
    return walk->index < DT_LENGTH(world->terms, dt_term)
               ? &DT_ARRAY(world->terms, dt_term)[walk->index++]
               : NULL;
}

static void restate_term(const void *item, dt_walk *walk) {
    walk->put(walk, DT_RECORD_TERM, item);
}

const dt_collection dt_terms_collection = {&dt_term_layout, apply_term, next_term, restate_term,
                                           .comes_first = true};

// A term's cursors are good up to where the next began. Past that they are from a history that a
// restored backup does not share.
bool dt_world_owns_cursor(const dt_world *world, dt_stamp cursor) {
    int64_t end = world->counters.seq;
    for (size_t i = DT_LENGTH(world->terms, dt_term); i-- > 0;) {
        const dt_term *term = &DT_ARRAY(world->terms, dt_term)[i];
        if (term->id == cursor.term) {
            return cursor.number <= end;
        }
        end = term->seq;
    }
    return false;
}

bool dt_apply_event(dt_world *world, const dt_event *event, dt_bytes grant) {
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
    return !grant.size || !world->consumers.list.count ||
           dt_grants_collection.apply(world, &(dt_grant_record){event->seq, grant});
}
